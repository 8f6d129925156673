//! A geometry as mesh formats see it: polygons, polylines or loose points, and the attributes that
//! shade them.

use glam::{Vec2, Vec3, Vec4};
use pcg_kernels::geometry::{self as planar, Column, Domain, POLYLINE, PRIMTYPE, Type};

use super::interleave::interleave;
use crate::{Geometry, Result};

/// One use of a point. A loose point is its own vertex and primitive.
#[derive(Clone, Copy, Debug)]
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

/// The corners that a mesh has vertices for.
pub(super) enum Vertices {
    /// So many points, each once.
    Points(usize),
    Split(Vec<Corner>),
}

impl Vertices {
    pub fn len(&self) -> usize {
        match self {
            Self::Points(len) => *len,
            Self::Split(corners) => corners.len(),
        }
    }

    pub fn get(&self, vertex: usize) -> Corner {
        match self {
            Self::Points(_) => Corner::loose(vertex),
            Self::Split(corners) => corners[vertex],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Corner> {
        (0..self.len()).map(|vertex| self.get(vertex))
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

    /// Its values at many corners.
    pub fn at_each<const N: usize>(self, vertices: &Vertices) -> Vec<[f32; N]> {
        let elements = |corner: Corner| corner.element(self.domain);
        let is_in_order = matches!((vertices, self.domain), (Vertices::Points(_), Domain::Point));
        let len = match is_in_order {
            true => vertices.len(),
            false => vertices.iter().map(elements).max().map_or(0, |last| last + 1),
        };
        let mut values = vec![[0.0; N]; len];
        interleave(self.column, &mut values, |value| value);
        if is_in_order { values } else { vertices.iter().map(|it| values[elements(it)]).collect() }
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

    /// The attributes besides its positions, those that shade it, and its primitives' kinds. A cloud's
    /// ids are no part of them either.
    pub fn others(&self) -> impl Iterator<Item = Source<'a>> {
        let known = [Some(self.positions), self.normals, self.uvs, self.colors];
        let (geometry, is_cloud) = (self.geometry, self.is_cloud());
        let all = Domain::ALL.into_iter().flat_map(move |domain| {
            geometry[domain].columns().iter().map(move |column| Source { column, domain })
        });
        all.filter(move |source @ Source { column, domain }| {
            let is_kind = *domain == Domain::Primitive && column.name() == PRIMTYPE;
            let is_known = known.iter().flatten().any(|it| std::ptr::eq(it.column, *column));
            !(is_kind || is_known || (is_cloud && (column.is_ids() || source.splits_points())))
        })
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
