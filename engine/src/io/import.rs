//! Reading geometries and models from files.

use std::path::Path;

use glam::{Vec2, Vec3, Vec4};
use pcg_kernels::geometry::{Domain, POLY, POLYLINE, PRIMTYPE};

use super::gltf::{self, Wanted};
use super::{Importer, Mode, Model, Part, obj, table, text};
use crate::file::extension_of;
use crate::{Error, Geometry, GeometryBuilder, Result};

impl Geometry {
    /// Reads a file by its extension: a mesh or lines from `.glb`, `.gltf` or `.obj`, or points from
    /// `.csv`, `.tsv` or `.parquet`. It needs the cargo feature `io`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Importer::new().geometry(path)
    }
}

pub(super) fn read_geometry(path: &Path, importer: &Importer) -> Result<Geometry> {
    match &*extension_of(path) {
        "glb" | "gltf" => joined(gltf::read(path, Wanted::Shape, importer)?.parts()),
        "obj" => obj::read(&importer.read_whole(path)?, importer),
        "csv" | "tsv" => table::read_csv(&text::decode(&importer.read_whole(path)?)?, importer),
        "parquet" => table::read_parquet(path, importer),
        other => {
            let known = ["glb", "gltf", "obj", "csv", "tsv", "parquet"];
            Err(Error::unknown("file extension", other, known))
        }
    }
}

impl Model {
    /// Reads the scene of a `.glb` or `.gltf` file, with its materials and textures, or the shapes
    /// of an `.obj` file. Node transforms are applied; skins and animations are left behind.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Importer::new().model(path)
    }
}

impl Importer {
    /// [`Model::load`], with these settings.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Model> {
        let path = path.as_ref();
        let model = match &*extension_of(path) {
            "glb" | "gltf" => gltf::read(path, Wanted::Materials, self),
            "obj" => self.geometry(path).and_then(|geometry| Model::from_geometry(&geometry)),
            other => Err(Error::unknown("file extension", other, ["glb", "gltf", "obj"])),
        };
        let model = model.and_then(|model| match model.parts() {
            [] => Err(Error::invalid("the file has nothing to draw")),
            _ => Ok(model.read_from(path)),
        });
        model.map_err(|error| error.in_file(path))
    }
}

/// Sets triangles and polylines as the primitives, in that order. With neither, the points become a
/// standard cloud.
pub(super) fn with_primitives(
    builder: GeometryBuilder,
    triangles: &[[u32; 3]],
    polylines: &[Vec<u32>],
) -> GeometryBuilder {
    match (triangles, polylines) {
        ([], []) => builder.standard_attributes(),
        (_, []) => builder.polygons(triangles),
        ([], _) => builder.polylines(polylines),
        _ => {
            let all = triangles.iter().map(|it| (&it[..], POLY));
            let all = all.chain(polylines.iter().map(|it| (&it[..], POLYLINE)));
            let builder = builder.polygons(all.clone().map(|(points, _)| points));
            builder.text_attribute(Domain::Primitive, PRIMTYPE, all.map(|(_, kind)| kind))
        }
    }
}

/// Adds a segment to the last polyline if it starts where that ends, or else begins another.
pub(super) fn chain(polylines: &mut Vec<Vec<u32>>, [start, end]: [u32; 2]) {
    let is_open = |line: &Vec<u32>| line.first() != line.last();
    match polylines.last_mut() {
        Some(line) if line.last() == Some(&start) && is_open(line) => line.push(end),
        _ => polylines.push(vec![start, end]),
    }
}

/// All of a model's parts as one geometry.
fn joined(parts: &[Part]) -> Result<Geometry> {
    /// An attribute that some part has, with `filler` for the parts that lack it.
    fn gather<T: Copy>(parts: &[Part], of: impl Fn(&Part) -> &[T], filler: T) -> Option<Vec<T>> {
        let mut all = Vec::new();
        for part in parts {
            all.extend((0..part.positions.len()).map(|it| *of(part).get(it).unwrap_or(&filler)));
        }
        parts.iter().any(|part| !of(part).is_empty()).then_some(all)
    }
    let (mut triangles, mut polylines, mut first) = (Vec::new(), Vec::new(), 0);
    for part in parts {
        let indices: Vec<u32> = part.indices.iter().map(|index| first + index).collect();
        match part.mode {
            Mode::Triangles => triangles.extend(indices.as_chunks().0),
            Mode::Lines => indices.as_chunks().0.iter().for_each(|&it| chain(&mut polylines, it)),
            Mode::Points => {}
        }
        first += part.positions.len() as u32;
    }
    let mut builder = Geometry::builder(parts.iter().flat_map(Part::positions).copied());
    if let Some(normals) = gather(parts, Part::normals, Vec3::Y) {
        builder = builder.attribute(Domain::Point, "normal", normals);
    }
    if let Some(uvs) = gather(parts, Part::uvs, Vec2::ZERO) {
        builder = builder.attribute(Domain::Point, "uv", uvs);
    }
    if let Some(colors) = gather(parts, Part::colors, Vec4::ONE) {
        builder = builder.attribute(Domain::Point, "color", colors);
    }
    with_primitives(builder, &triangles, &polylines).build()
}
