//! Something to draw: indexed triangles, lines and points.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};
use parking_lot::Mutex;
use pcg_kernels::Charge;
use pcg_scheduler::FloatMode;
use rustc_hash::FxHashMap;

use super::materials::{Mapping, Material, Materials};
use super::pieces::{self, Object, Piece};
use super::surface::{Corner, Source, Surface, Vertices};
use super::{Axes, Importer, SharedFile};
use crate::placeholder::Placeholder;
use crate::polygon::triangulate;
use crate::{Geometry, Result, Warning};

/// What a [`Part`]'s indices join.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Each index is a point.
    Points,
    /// Each two are a segment.
    Lines,
    /// Each three are a triangle, anticlockwise from the front.
    Triangles,
}

/// The pieces of a [`Model`] that one draw call can take.
#[derive(Clone, Debug)]
pub struct Part {
    pub(super) mode: Mode,
    pub(super) positions: Vec<Vec3>,
    /// The same in f64, or none. Only a part that is read for a geometry, and was moved, has them.
    pub(super) precise_positions: Vec<DVec3>,
    pub(super) normals: Vec<Vec3>,
    pub(super) tangents: Vec<Vec4>,
    pub(super) uvs: Vec<Vec2>,
    /// The sets that its material and its tangents refer to, as glTF stores them, with v down.
    pub(super) texcoords: Vec<Vec<Vec2>>,
    pub(super) colors: Vec<Vec4>,
    pub(super) indices: Vec<u32>,
    /// Its place in the model's materials.
    pub(super) material: Option<usize>,
    pub(super) base_color: Vec4,
    /// Whether the backs of its triangles show.
    pub(super) is_double_sided: bool,
    /// Whether its segments are one polyline, in order.
    pub(super) is_strip: bool,
    /// The level of detail or the collider that it belongs to.
    pub(super) object: Option<Object>,
    /// The corner of a geometry that each vertex stands for, if that was asked for.
    pub(super) corners: Vec<Corner>,
}

impl Part {
    pub(super) fn new(mode: Mode, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self {
            mode,
            positions,
            precise_positions: Vec::new(),
            normals: Vec::new(),
            tangents: Vec::new(),
            uvs: Vec::new(),
            texcoords: Vec::new(),
            colors: Vec::new(),
            indices,
            material: None,
            base_color: Vec4::ONE,
            is_double_sided: true,
            is_strip: false,
            object: None,
            corners: Vec::new(),
        }
    }

    /// What its indices join.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// Places in the lists below.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The position of each vertex, in the model's own space.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// A unit normal for each vertex, or none.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// A texture coordinate for each vertex, or none. (0, 0) is the image's bottom left corner, and
    /// the transform of the material's texture has been applied.
    pub fn uvs(&self) -> &[Vec2] {
        &self.uvs
    }

    /// A linear RGBA colour for each vertex, or none.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// The linear RGBA colour of its material, before any texture. White if it has none.
    pub fn base_color(&self) -> Vec4 {
        self.base_color
    }

    fn bytes(&self) -> usize {
        let pairs = self.uvs.len() + self.texcoords.iter().map(Vec::len).sum::<usize>();
        let triples = self.positions.len() + self.normals.len();
        let quadruples = self.tangents.len() + self.colors.len();
        size_of::<Self>() + 4 * (self.indices.len() + 2 * pairs + 3 * triples + 4 * quadruples)
    }

    /// The lowest and the highest corner of its box.
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        bounds(self.positions.iter().copied())
    }

    /// Takes on the material at this place among its model's.
    pub(super) fn set_material(&mut self, place: usize, material: Material) {
        (self.material, self.base_color) = (Some(place), material.base_color());
        self.is_double_sided = material.0["doubleSided"] == true;
        if let Some(&main) = material.mappings().first().filter(|&&it| it != Mapping::default()) {
            self.uvs = main.uvs(self);
        }
    }

    /// The part that these indices draw, with no other vertices.
    pub(super) fn select(&self, indices: impl Iterator<Item = u32>) -> Self {
        fn pick<T: Copy>(values: &[T], kept: &[u32]) -> Vec<T> {
            kept.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect()
        }
        let (mut places, mut kept) = (FxHashMap::default(), Vec::new());
        let renumber = |vertex| {
            *places.entry(vertex).or_insert_with(|| {
                kept.push(vertex);
                kept.len() as u32 - 1
            })
        };
        Self {
            indices: indices.map(renumber).collect(),
            positions: pick(&self.positions, &kept),
            precise_positions: pick(&self.precise_positions, &kept),
            normals: pick(&self.normals, &kept),
            tangents: pick(&self.tangents, &kept),
            uvs: pick(&self.uvs, &kept),
            texcoords: self.texcoords.iter().map(|set| pick(set, &kept)).collect(),
            colors: pick(&self.colors, &kept),
            object: self.object.clone(),
            corners: pick(&self.corners, &kept),
            ..*self
        }
    }

    /// Some of a surface's primitives. Points stay shared unless an attribute tells corners apart, be it
    /// one of `others`, for which it keeps its corners.
    fn of(surface: &Surface, mode: Mode, primitives: &[usize], others: &[Source]) -> Self {
        let is_lit = mode != Mode::Lines;
        let (normals, uvs) = (surface.normals.filter(|_| is_lit), surface.uvs.filter(|_| is_lit));
        let shading = [normals, uvs, surface.colors].into_iter().flatten();
        let is_split = shading.chain(others.iter().copied()).any(Source::splits_points);
        let corners = primitives.iter().flat_map(|&primitive| surface.corners(primitive));
        let vertices = match is_split {
            true => Vertices::Split(corners.collect()),
            false => Vertices::Points(surface.points().len()),
        };
        let positions: Vec<Vec3> = bytemuck::cast_vec(surface.positions.at_each::<3>(&vertices));

        let (mut indices, mut ring, mut next) = (Vec::new(), Vec::new(), 0..);
        for &primitive in primitives {
            let place =
                |(corner, own): (Corner, u32)| if is_split { own } else { corner.point as u32 };
            ring.clear();
            ring.extend(surface.corners(primitive).zip(&mut next).map(place));
            match (mode, ring.len()) {
                (Mode::Lines, _) => indices.extend(ring.windows(2).flatten()),
                (_, 3) => indices.extend(&ring),
                _ => {
                    let outline: Vec<_> = ring.iter().map(|&it| positions[it as usize]).collect();
                    indices.extend(triangulate(&outline).into_iter().map(|it| ring[it as usize]));
                }
            }
        }
        if mode == Mode::Points {
            indices.extend(0..positions.len() as u32);
        }

        let mut part = Self::new(mode, positions, indices);
        let each = || vertices.iter();
        part.normals = match normals {
            Some(normals) => each().map(|it| unit(normals.vec3(it).as_dvec3())).collect(),
            None if mode == Mode::Triangles => {
                part.smooth_normals(surface.points().len(), &vertices)
            }
            None => Vec::new(),
        };
        part.corners.extend(each().take(if others.is_empty() { 0 } else { usize::MAX }));
        part.uvs = uvs.map_or(Vec::new(), |uvs| each().map(|it| uvs.vec2(it)).collect());
        if let Some(colors) = surface.colors {
            part.colors = colors.at_each(&vertices).into_iter().map(Vec4::from_array).collect();
        }
        part
    }

    /// Its normals, or smooth ones if it has none.
    pub(super) fn normals_or_smooth(&self) -> Cow<'_, [Vec3]> {
        match (self.normals.len(), self.positions.len()) {
            (0, len) => self.smooth_normals(len, &Vertices::Points(len)).into(),
            _ => self.normals().into(),
        }
    }

    /// For each vertex, the mean of the faces round its point, by area.
    pub(super) fn smooth_normals(&self, points: usize, vertices: &Vertices) -> Vec<Vec3> {
        let mut sums = vec![DVec3::ZERO; points];
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize].as_dvec3());
            let face = (b - a).cross(c - a);
            triangle.iter().for_each(|&vertex| sums[vertices.get(vertex as usize).point] += face);
        }
        vertices.iter().map(|vertex| unit(sums[vertex.point])).collect()
    }
}

impl Surface<'_> {
    /// Its polygons and its polylines, or else its points. See [`Part::of`] for `others`.
    pub(super) fn parts(&self, others: &[Source]) -> Vec<Part> {
        let kinds = [(Mode::Triangles, &self.polygons), (Mode::Lines, &self.polylines)];
        let present = kinds.into_iter().filter(|(_, primitives)| !primitives.is_empty());
        let cloud = self.is_cloud().then(|| Part::of(self, Mode::Points, &[], others));
        present
            .map(|(mode, primitives)| Part::of(self, mode, primitives, others))
            .chain(cloud)
            .collect()
    }
}

/// The lowest and the highest corner of the box round some points.
pub(super) fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    let (min, max) = points.fold(empty, |(min, max), point| (point.min(min), point.max(max)));
    // Which of two zeros is the lesser varies by platform, and adding zero drops the sign.
    (min + Vec3::ZERO, max + Vec3::ZERO)
}

/// A direction at unit length, or up if it has none. One that is unit already keeps its bits.
pub(super) fn unit(direction: DVec3) -> Vec3 {
    let is_unit = (direction.length_squared() - 1.0).abs() < 1e-6;
    if is_unit { direction } else { direction.normalize_or(DVec3::Y) }.as_vec3()
}

/// The triangles behind an asset id, with their materials. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Model {
    contents: Arc<Contents>,
    warnings: Vec<Warning>,
}

#[derive(Debug)]
struct Contents {
    /// Those that are drawn come first.
    parts: Vec<Part>,
    pieces: Vec<Piece>,
    materials: Arc<Materials>,
    charge: Charge,
    /// What every cell of a bake would otherwise make of it again.
    files: Mutex<FxHashMap<String, Vec<Arc<SharedFile>>>>,
    converted: Mutex<Option<(Axes, Model)>>,
}

impl Model {
    pub(super) fn new(parts: Vec<Part>, materials: Materials) -> Self {
        Self::sharing(parts, materials.into())
    }

    fn sharing(parts: Vec<Part>, materials: Arc<Materials>) -> Self {
        let (parts, pieces) = pieces::sorted(parts);
        let (charge, files, converted) = Default::default();
        let contents = Arc::new(Contents { parts, pieces, materials, charge, files, converted });
        Self { contents, warnings: Vec::new() }
    }

    pub(super) fn in_axes(self, axes: Axes) -> Self {
        if axes == Axes::default() {
            return self;
        }
        let Contents { parts, materials, converted, .. } = &*self.contents;
        let mut converted = converted.lock();
        converted.take_if(|(last, _)| *last != axes);
        let parts = || parts.iter().map(|part| axes.part(part)).collect();
        converted
            .get_or_insert_with(|| (axes, Self::sharing(parts(), Arc::clone(materials))))
            .1
            .clone()
    }

    /// The files that were made of it under this key, or else those that `make` gives.
    pub(super) fn files(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<Vec<Arc<SharedFile>>>,
    ) -> Result<Vec<Arc<SharedFile>>> {
        // Making a model's file makes its textures', so the lock is not held meanwhile.
        let known = self.contents.files.lock().get(key).cloned();
        let files = known.map_or_else(make, Ok)?;
        Ok(self.contents.files.lock().entry(key.to_owned()).or_insert(files).clone())
    }

    /// Counts it against the importer's memory budget for as long as it lives.
    pub(super) fn charged(self, importer: &Importer) -> Result<Self> {
        let images = self.materials().images.iter().map(|image| image.bytes.len());
        let bytes = images.chain(self.contents.parts.iter().map(Part::bytes)).sum();
        self.contents.charge.set(&importer.exec(), || Ok(bytes))?;
        Ok(self)
    }

    pub(super) fn with_warning(mut self, warning: Warning) -> Self {
        self.warnings.push(warning);
        self
    }

    /// Names the file in its warnings.
    pub(super) fn read_from(self, path: &std::path::Path) -> Self {
        Self { warnings: self.warnings.into_iter().map(|it| it.in_file(path)).collect(), ..self }
    }

    /// What was probably not meant in the file that it was read from.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A geometry's polygons as triangles and its polylines as segments, or else its points.
    ///
    /// The attributes `normal`, `uv` and `color` shade it. Triangles without normals are given some.
    pub fn from_geometry(geometry: &Geometry) -> Result<Self> {
        let _mode = FloatMode::standard();
        let parts = Surface::of(geometry)?.map_or(Vec::new(), |surface| surface.parts(&[]));
        let model = Self::new(parts, Materials::default());
        Ok(geometry.warnings().iter().cloned().fold(model, Self::with_warning))
    }

    /// The parts to draw. None of them is empty. Colliders, and every level of detail but the finest,
    /// are left out.
    pub fn parts(&self) -> &[Part] {
        let drawn = self.contents.pieces.iter().rfind(|piece| piece.is_drawn);
        &self.contents.parts[..drawn.map_or(0, |piece| piece.parts.end)]
    }

    /// Its body, levels of detail and colliders, each with its parts.
    pub(super) fn pieces(&self) -> impl ExactSizeIterator<Item = (&Piece, &[Part])> {
        let Contents { parts, pieces, .. } = &*self.contents;
        pieces.iter().map(|piece| (piece, &parts[piece.parts.clone()]))
    }

    /// That of its finest level of detail, or else the asset's.
    pub(super) fn name<'a>(&'a self, asset: &'a str) -> &'a str {
        let mut drawn = self.contents.pieces.iter().filter(|piece| piece.is_drawn);
        drawn.find(|piece| piece.object.is_some()).map_or(asset, |piece| piece.name(asset))
    }

    pub(super) fn material(&self, part: &Part) -> Option<Material<'_>> {
        self.materials().materials.get(part.material?).map(Material)
    }

    pub(super) fn materials(&self) -> &Materials {
        &self.contents.materials
    }

    /// What stands in for an asset without a model: its [`Placeholder`], with a part for each colour.
    pub fn placeholder(asset_id: &str) -> Self {
        Self::of_placeholder(&Placeholder::of(asset_id))
    }

    pub(super) fn of_placeholder(placeholder: &Placeholder) -> Self {
        let _mode = FloatMode::standard();
        let faces: Vec<_> = placeholder.triangles().collect();
        let part = |faces: &[([Vec3; 3], Vec3)]| {
            let positions: Vec<_> = faces.iter().flat_map(|&(corners, _)| corners).collect();
            let normal = |&([a, b, c], _): &([Vec3; 3], _)| unit((b - a).cross(c - a).as_dvec3());
            let indices = (0..positions.len() as u32).collect();
            Part {
                normals: faces.iter().flat_map(|face| [normal(face); 3]).collect(),
                base_color: faces[0].1.extend(1.0),
                is_double_sided: false,
                ..Part::new(Mode::Triangles, positions, indices)
            }
        };
        Self::new(faces.chunk_by(|a, b| a.1 == b.1).map(part).collect(), Materials::default())
    }
}
