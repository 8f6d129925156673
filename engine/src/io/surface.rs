//! A geometry as mesh formats see it: polygons, polylines or loose points, and the attributes that
//! shade them.

use glam::{Vec2, Vec3, Vec4};
use pcg_kernels::geometry::{self as planar, Column, Domain, Numbers, POLYLINE, PRIMTYPE, Type};

use crate::{Geometry, Result};

/// One use of a point. A loose point is its own vertex and primitive.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: usize,
    pub vertex: usize,
    pub primitive: usize,
}

impl Corner {
    pub fn loose(point: usize) -> Self {
        Self { point, vertex: point, primitive: point }
    }

    pub fn element(self, domain: Domain) -> usize {
        match domain {
            Domain::Point => self.point,
            Domain::Vertex => self.vertex,
            Domain::Primitive => self.primitive,
            Domain::Detail => 0,
        }
    }
}

/// A numeric attribute on whichever domain has it.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub column: &'a Column,
    pub domain: Domain,
}

impl Source<'_> {
    /// Its value at a corner. Components that it lacks are 1, which is what alpha wants.
    fn at<const N: usize>(self, corner: Corner) -> [f32; N] {
        std::array::from_fn(|component| match component < self.column.width() {
            true => self.column.numbers(component).get(corner.element(self.domain)) as f32,
            false => 1.0,
        })
    }

    /// Its values at many corners, a component at a time so that each loop reads one kind of plane.
    pub fn at_each<const N: usize>(self, corners: &[Corner]) -> Vec<[f32; N]> {
        let mut values = vec![[1.0; N]; corners.len()];
        for component in 0..N.min(self.column.width()) {
            let slots = values.iter_mut().map(|value| &mut value[component]);
            let elements = corners.iter().map(|corner| corner.element(self.domain));
            match self.column.numbers(component) {
                Numbers::Constant(value) => slots.for_each(|slot| *slot = value as f32),
                Numbers::F32(all) => slots.zip(elements).for_each(|(slot, it)| *slot = all[it]),
                all => slots.zip(elements).for_each(|(slot, it)| *slot = all.get(it) as f32),
            }
        }
        values
    }

    pub fn vec2(self, corner: Corner) -> Vec2 {
        self.at(corner).into()
    }

    pub fn vec3(self, corner: Corner) -> Vec3 {
        self.at(corner).into()
    }

    pub fn vec4(self, corner: Corner) -> Vec4 {
        self.at(corner).into()
    }

    /// Whether two corners on one point can differ.
    pub fn splits_points(self) -> bool {
        matches!(self.domain, Domain::Vertex | Domain::Primitive)
    }
}

pub(super) struct Surface<'a> {
    pub geometry: &'a planar::Geometry,
    pub positions: Source<'a>,
    pub normals: Option<Source<'a>>,
    pub uvs: Option<Source<'a>>,
    pub colors: Option<Source<'a>>,
    pub polygons: Vec<usize>,
    pub polylines: Vec<usize>,
}

impl<'a> Surface<'a> {
    /// Nothing, if there are no points.
    pub fn of(geometry: &'a Geometry) -> Result<Option<Self>> {
        let geometry = geometry.planar();
        if geometry.points().is_empty() {
            return Ok(None);
        }
        let kinds = geometry[Domain::Primitive].get(PRIMTYPE);
        let (mut polygons, mut polylines) = (Vec::new(), Vec::new());
        for (primitive, &count) in geometry.topology().counts.iter().enumerate() {
            let is_polyline = kinds.is_some_and(|kinds| kinds.text(primitive, 0) == POLYLINE);
            match count {
                0 | 1 => {}
                3.. if !is_polyline => polygons.push(primitive),
                _ => polylines.push(primitive),
            }
        }
        let is_cloud = polygons.is_empty() && polylines.is_empty();
        let find = |name, width| {
            let finest_first = [Domain::Vertex, Domain::Point, Domain::Primitive, Domain::Detail];
            let mut sources = finest_first
                .into_iter()
                .filter_map(|domain| Some(Source { column: geometry[domain].get(name)?, domain }));
            sources.find(|it| {
                let fits = it.column.ty() != Type::String && it.column.width() >= width;
                fits && !(is_cloud && it.splits_points())
            })
        };
        let positions = geometry.points().require_vector("P")?;
        Ok(Some(Self {
            geometry,
            positions: Source { column: positions, domain: Domain::Point },
            normals: find("normal", 3),
            uvs: find("uv", 2),
            colors: find("color", 3),
            polygons,
            polylines,
        }))
    }

    /// Whether its points are all there is to draw.
    pub fn is_cloud(&self) -> bool {
        self.polygons.is_empty() && self.polylines.is_empty()
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = Corner> + Clone + use<> {
        (0..self.geometry.points().len()).map(Corner::loose)
    }

    pub fn corners(
        &self,
        primitive: usize,
    ) -> impl ExactSizeIterator<Item = Corner> + Clone + use<'a> {
        let topology = self.geometry.topology();
        topology.vertices(primitive).map(move |vertex| Corner {
            point: topology.vertex_points[vertex] as usize,
            vertex,
            primitive,
        })
    }
}

/// Cuts a polygon, which may be concave, into triangles of its corners that keep its winding.
pub(super) fn triangulate(corners: &[Vec3]) -> Vec<u32> {
    let fan = || (2..corners.len() as u32).flat_map(|last| [0, last - 1, last]).collect();
    if corners.len() <= 3 || !corners.iter().all(|corner| corner.is_finite()) {
        return fan();
    }
    let wide: Vec<[f64; 3]> = corners.iter().map(|corner| corner.as_dvec3().into()).collect();
    let (mut flat, mut triangles) = (Vec::new(), Vec::new());
    if earcut::utils3d::project3d_to_2d(&wide, wide.len(), &mut flat) {
        earcut::Earcut::new().earcut(flat, &[], &mut triangles);
    }
    if triangles.is_empty() { fan() } else { triangles }
}
