//! What one draw call takes: indexed triangles, lines or points.

use std::borrow::Cow;

use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::materials::{Mapping, Material};
use super::pieces::Object;
use super::surface::{Corner, Source, Surface, Vertices};
use crate::polygon::triangulate;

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

/// The pieces of a [`Model`](super::Model) that one draw call can take.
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

    pub(super) fn bytes(&self) -> usize {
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
    fn smooth_normals(&self, points: usize, vertices: &Vertices) -> Vec<Vec3> {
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
