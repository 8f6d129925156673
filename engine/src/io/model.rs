//! Something to draw: indexed triangles, lines and points.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::materials::Materials;
use super::surface::{Corner, Source, Surface, Vertices};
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
    pub(super) normals: Vec<Vec3>,
    pub(super) tangents: Vec<Vec4>,
    pub(super) uv_sets: Vec<Vec<Vec2>>,
    pub(super) colors: Vec<Vec4>,
    pub(super) indices: Vec<u32>,
    /// Its place in the model's materials.
    pub(super) material: Option<usize>,
    pub(super) base_color: Vec4,
    /// Whether the backs of its triangles are known never to show.
    pub(super) is_closed: bool,
}

impl Part {
    pub(super) fn new(mode: Mode, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self {
            mode,
            positions,
            normals: Vec::new(),
            tangents: Vec::new(),
            uv_sets: Vec::new(),
            colors: Vec::new(),
            indices,
            material: None,
            base_color: Vec4::ONE,
            is_closed: false,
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

    /// A texture coordinate for each vertex, or none.
    pub fn uvs(&self) -> &[Vec2] {
        self.uv_sets.first().map_or(&[], Vec::as_slice)
    }

    /// A linear RGBA colour for each vertex, or none.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// The linear RGBA colour of its material, before any texture. White if it has none.
    pub fn base_color(&self) -> Vec4 {
        self.base_color
    }

    /// The lowest and the highest corner of its box.
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        bounds(self.positions.iter().copied())
    }

    /// Some of a surface's primitives. Points stay shared unless an attribute tells corners apart.
    fn of(surface: &Surface, mode: Mode, primitives: &[usize]) -> Self {
        let is_lit = mode != Mode::Lines;
        let (normals, uvs) = (surface.normals.filter(|_| is_lit), surface.uvs.filter(|_| is_lit));
        let is_split =
            [normals, uvs, surface.colors].into_iter().flatten().any(Source::splits_points);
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
            None if mode == Mode::Triangles => part.smooth_normals(surface, &vertices),
            None => Vec::new(),
        };
        part.uv_sets.extend(uvs.map(|uvs| each().map(|it| uvs.vec2(it)).collect()));
        if let Some(colors) = surface.colors {
            part.colors = colors.at_each(&vertices).into_iter().map(Vec4::from_array).collect();
        }
        part
    }

    /// For each vertex, the mean of the faces round its point, by area.
    fn smooth_normals(&self, surface: &Surface, vertices: &Vertices) -> Vec<Vec3> {
        let mut sums = vec![DVec3::ZERO; surface.points().len()];
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| self.positions[vertex as usize].as_dvec3());
            let face = (b - a).cross(c - a);
            triangle.iter().for_each(|&vertex| sums[vertices.get(vertex as usize).point] += face);
        }
        vertices.iter().map(|vertex| unit(sums[vertex.point])).collect()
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
pub struct Model(Arc<(Vec<Part>, Materials)>, Vec<Warning>);

impl Model {
    pub(super) fn new(parts: Vec<Part>, materials: Materials) -> Self {
        Self(Arc::new((parts, materials)), Vec::new())
    }

    pub(super) fn with_warning(mut self, warning: Warning) -> Self {
        self.1.push(warning);
        self
    }

    /// Names the file in its warnings.
    pub(super) fn read_from(self, path: &std::path::Path) -> Self {
        Self(self.0, self.1.into_iter().map(|warning| warning.in_file(path)).collect())
    }

    /// What was probably not meant in the file that it was read from.
    pub fn warnings(&self) -> &[Warning] {
        &self.1
    }

    /// A geometry's polygons as triangles and its polylines as segments, or else its points.
    ///
    /// The attributes `normal`, `uv` and `color` shade it. Triangles without normals are given some.
    pub fn from_geometry(geometry: &Geometry) -> Result<Self> {
        let mut parts = Vec::new();
        if let Some(surface) = Surface::of(geometry)? {
            let kinds = [(Mode::Triangles, &surface.polygons), (Mode::Lines, &surface.polylines)];
            let present = kinds.into_iter().filter(|(_, primitives)| !primitives.is_empty());
            parts.extend(present.map(|(mode, primitives)| Part::of(&surface, mode, primitives)));
            parts.extend(surface.is_cloud().then(|| Part::of(&surface, Mode::Points, &[])));
        }
        let model = Self::new(parts, Materials::default());
        Ok(geometry.warnings().iter().cloned().fold(model, Self::with_warning))
    }

    /// Its parts. None of them is empty.
    pub fn parts(&self) -> &[Part] {
        &self.0.0
    }

    pub(super) fn materials(&self) -> &Materials {
        &self.0.1
    }

    /// What stands in for an asset without a model: its [`Placeholder`], with a part for each colour.
    pub fn placeholder(asset_id: &str) -> Self {
        let faces: Vec<_> = Placeholder::of(asset_id).triangles().collect();
        let part = |faces: &[([Vec3; 3], Vec3)]| {
            let positions: Vec<_> = faces.iter().flat_map(|&(corners, _)| corners).collect();
            let normal = |&([a, b, c], _): &([Vec3; 3], _)| unit((b - a).cross(c - a).as_dvec3());
            let indices = (0..positions.len() as u32).collect();
            Part {
                normals: faces.iter().flat_map(|face| [normal(face); 3]).collect(),
                base_color: faces[0].1.extend(1.0),
                is_closed: true,
                ..Part::new(Mode::Triangles, positions, indices)
            }
        };
        Self::new(faces.chunk_by(|a, b| a.1 == b.1).map(part).collect(), Materials::default())
    }
}
