//! An OBJ file as one geometry.

use glam::{DVec3, DVec4, Vec2, Vec3, Vec4};
use indexmap::IndexSet;
use pcg_kernels::geometry::Domain;

use super::records::{self, Record, at_least, number};
use crate::error::shortened;
use crate::io::flatten::with_primitives;
use crate::io::lines::Lines;
use crate::io::model_folder::ModelFolder;
use crate::io::part::unit;
use crate::io::pieces::Object;
use crate::polygon::triangulate;
use crate::{Element, Error, Geometry, GeometryBuilder, Result, srgb};

/// What a point or a corner takes, here and in the geometry that is built from it.
const BYTES_PER_ELEMENT: usize = 96;
/// A face's words are two bytes or more each, and it is cut up in doubles.
const BYTES_PER_LETTER: f64 = 64.0;

#[derive(Clone, Copy)]
struct Corner {
    point: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

#[derive(Default)]
pub(super) struct Mesh {
    positions: Vec<Vec3>,
    /// Parsed apart from those, since rounding twice could change a float's last bit.
    precise_positions: Vec<DVec3>,
    /// As the file has them, up to the last point that has one.
    colors: Vec<Option<DVec4>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    triangles: Vec<[Corner; 3]>,
    lines: Lines,
    /// What follows each `mtllib`.
    pub libraries: IndexSet<String>,
    /// Each `usemtl`, and how many triangles came before it.
    pub materials: Vec<(String, usize)>,
    /// The same for each `o`, and for each `g` that may be an object.
    pub objects: Vec<(Option<Object>, usize)>,
    is_in_object: bool,
}

pub(in crate::io) fn read_geometry(folder: &ModelFolder) -> Result<Geometry> {
    let mut mesh = Mesh::read(folder)?;
    Ok(mesh.geometry()?.with_precise_positions(mesh.precise_positions))
}

impl Mesh {
    pub fn read(folder: &ModelFolder) -> Result<Self> {
        let (text, mut mesh) = (records::decode(&folder.read_model()?), Self::default());
        records::each(&text, |record| {
            mesh.admit(record, folder).and_then(|()| mesh.record(record))
        })?;
        // An export of nothing has a comment at least. An empty file is what a failed one leaves.
        let is_comment = |line: &str| line.trim().is_empty() || line.starts_with('#');
        if mesh.positions.is_empty() && (text.trim().is_empty() || !text.lines().all(is_comment)) {
            return Err(Error::invalid("this is not an OBJ mesh: it has no \"v\" lines"));
        }
        Ok(mesh)
    }

    /// Holds what has been read to the limits, with room for the next record. The last is empty.
    fn admit(&self, next: Record, folder: &ModelFolder) -> Result<()> {
        let corners = 3 * self.triangles.len() + self.lines.segment_count();
        let (points, others) = (self.positions.len(), self.uvs.len() + self.normals.len());
        folder.exec.admit(points.max(corners) as f64, 0, "vertices")?;
        let held = (points + corners + self.materials.len() + self.objects.len())
            * BYTES_PER_ELEMENT
            + others * 24;
        folder.admit(held as f64 + next.len() as f64 * BYTES_PER_LETTER)
    }

    fn record(&mut self, record: Record) -> Result<()> {
        match record.keyword {
            "v" => self.point(record)?,
            "vt" => {
                let numbers = record.numbers(1)?;
                self.uvs.push(Vec2::new(numbers[0], numbers.get(1).copied().unwrap_or(0.0)));
            }
            "vn" => self.normals.push(Vec3::from_slice(&record.numbers(3)?)),
            "f" => {
                let corners = self.corners(record, 3)?;
                let outline: Vec<_> =
                    corners.iter().map(|it| self.positions[it.point as usize]).collect();
                let triangles = triangulate(&outline);
                let triangles = triangles.as_chunks().0.iter();
                self.triangles
                    .extend(triangles.map(|it| it.map(|corner| corners[corner as usize])));
            }
            "l" => self.lines.push(self.corners(record, 2)?.iter().map(|corner| corner.point)),
            "mtllib" => _ = self.libraries.insert(record.name().to_owned()),
            "usemtl" => self.materials.push((record.name().to_owned(), self.triangles.len())),
            "o" => {
                let object = Object::named(record.name());
                self.is_in_object = object.is_some();
                self.objects.push((object, self.triangles.len()));
            }
            "g" if !self.is_in_object => {
                self.objects.push((Object::named(record.name()), self.triangles.len()));
            }
            "curv" | "surf" => {
                return Err(Error::invalid("cannot read free-form curves; export them as a mesh"));
            }
            _ => {}
        }
        Ok(())
    }

    fn point(&mut self, record: Record) -> Result<()> {
        let numbers = record.numbers(3)?;
        if numbers.len() >= 6 {
            // A float would not hold enough digits of sRGB to give a linear float's bits back.
            let color = record.words().skip(3).map(number).collect::<Result<Vec<f64>>>()?;
            self.colors.resize(self.positions.len(), None);
            self.colors.push(Some(DVec3::from_slice(&color).extend(*color.get(3).unwrap_or(&1.0))));
        }
        self.positions.push(Vec3::from_slice(&numbers));
        let mut precise = DVec3::ZERO;
        for (axis, word) in record.words().take(3).enumerate() {
            precise[axis] = number(word)?;
        }
        self.precise_positions.push(precise);
        Ok(())
    }

    fn corners(&self, record: Record, least: usize) -> Result<Vec<Corner>> {
        let corner = |word: &str| {
            let mut parts = word.split('/');
            let point = index(parts.next().unwrap_or_default(), self.positions.len(), "v")?;
            let mut optional = |len, keyword| {
                parts
                    .next()
                    .filter(|it| !it.is_empty())
                    .map(|it| index(it, len, keyword))
                    .transpose()
            };
            let uv = optional(self.uvs.len(), "vt")?;
            Ok(Corner { point, uv, normal: optional(self.normals.len(), "vn")? })
        };
        at_least(least, "vertices", record.words().map(corner).collect::<Result<_>>()?)
    }

    pub fn geometry(&mut self) -> Result<Geometry> {
        self.complete_normals();
        let mut builder = Geometry::builder(self.positions.iter().copied());
        if !self.colors.is_empty() {
            builder = builder.attribute(Domain::Point, "color", self.linear_colors());
        }
        let triangles: Vec<_> = self.triangles.iter().map(|it| it.map(|it| it.point)).collect();
        let polylines = self.lines.joined();
        builder = with_primitives(builder, &triangles, &polylines);
        let normal = |it: &Corner| Some(self.normals[it.normal? as usize]);
        builder = self.shade(builder, "normal", normal, Vec3::Y, &polylines);
        let uv = |it: &Corner| Some(self.uvs[it.uv? as usize]);
        self.shade(builder, "uv", uv, Vec2::ZERO, &polylines).build()
    }

    /// Each point's colour. They run from 0 to 1, or to 255 if all are whole and some are above 1.
    fn linear_colors(&self) -> impl Iterator<Item = Vec4> {
        let given = || self.colors.iter().flatten();
        let is_whole = given().all(|color| color.fract() == DVec4::ZERO);
        let most = given().fold(DVec4::ZERO, |most, &color| most.max(color));
        let full = |most: f64| if is_whole && most > 1.0 { 255.0 } else { 1.0 };
        let full = DVec3::splat(full(most.truncate().max_element())).extend(full(most.w));
        let linear = move |color: DVec4| {
            let color = color / full;
            Vec3::from(color.truncate().to_array().map(srgb::decode)).extend(color.w as f32)
        };
        let stored = (0..self.positions.len()).map(|point| *self.colors.get(point)?);
        stored.map(move |color| color.map_or(Vec4::ONE, linear))
    }

    /// Where only some faces have normals, a corner on a point that has none takes its face's.
    fn complete_normals(&mut self) {
        let mut has_normal = vec![false; self.positions.len()];
        let given = self.triangles.as_flattened().iter().filter(|it| it.normal.is_some());
        given.for_each(|corner| has_normal[corner.point as usize] = true);
        if !has_normal.contains(&true) {
            return;
        }
        for triangle in &mut self.triangles {
            let [a, b, c] = triangle.map(|it| self.positions[it.point as usize].as_dvec3());
            for corner in triangle.iter_mut().filter(|it| !has_normal[it.point as usize]) {
                corner.normal = Some(self.normals.len() as u32);
                self.normals.push(unit((b - a).cross(c - a)));
            }
        }
    }

    /// A point attribute if the corners on each point agree, and a vertex attribute if not.
    fn shade<T: Element + PartialEq>(
        &self,
        builder: GeometryBuilder,
        name: &str,
        value: impl Fn(&Corner) -> Option<T>,
        filler: T,
        polylines: &[Vec<u32>],
    ) -> GeometryBuilder {
        let corners = self.triangles.as_flattened();
        let mut given = corners.iter().filter_map(|it| Some((it.point, value(it)?))).peekable();
        if given.peek().is_none() {
            return builder;
        }
        let mut by_point = vec![None; self.positions.len()];
        if given.all(|(point, value)| *by_point[point as usize].get_or_insert(value) == value) {
            return builder.attribute(
                Domain::Point,
                name,
                by_point.iter().map(|it| it.unwrap_or(filler)),
            );
        }
        let on_lines = polylines.iter().flatten().map(|_| filler);
        let on_faces = corners.iter().map(|corner| value(corner).unwrap_or(filler));
        builder.attribute(Domain::Vertex, name, on_faces.chain(on_lines))
    }
}

/// Indices count from 1, or back from the latest record if they are negative.
fn index(word: &str, len: usize, keyword: &str) -> Result<u32> {
    let place = word.parse::<i64>().ok().map(|it| if it < 0 { len as i64 + it } else { it - 1 });
    let place = place.filter(|&place| (0..len as i64).contains(&place));
    place.map(|place| place as u32).ok_or_else(|| {
        let word = shortened(word);
        Error::invalid(format!(
            "{word:?} is not the index of one of the {len} {keyword:?} lines above"
        ))
    })
}
