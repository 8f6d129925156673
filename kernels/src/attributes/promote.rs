//! Carrying a column to another domain through the topology.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{Column, Domain, Geometry, Plane, Type, Words};
use crate::{Exec, Result};

/// How the values that reach one element become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// The first.
    First,
    /// Their mean.
    Average,
    /// Their sum.
    Sum,
    /// The first of the smallest.
    Min,
    /// The first of the largest.
    Max,
}

/// The values that have reached an element so far.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Partial {
    value: f64,
    count: u32,
    /// The first as it was stored, so that copying it is exact.
    first: u32,
}

/// Folds one plane.
#[derive(Clone, Copy)]
struct Folder<'a> {
    combine: Combine,
    ty: Type,
    words: Words<'a>,
    default: u32,
}

impl Folder<'_> {
    #[inline]
    fn add(&self, so_far: Partial, element: usize) -> Partial {
        let word = self.words.get(element);
        let (x, is_first) = (self.ty.decode(word), so_far.count == 0);
        let takes = |beats: bool| if is_first || beats || x.is_nan() { x } else { so_far.value };
        let value = match self.combine {
            Combine::First | Combine::Average | Combine::Sum => so_far.value + x,
            Combine::Min => takes(x < so_far.value),
            Combine::Max => takes(x > so_far.value),
        };
        let first = if is_first { word } else { so_far.first };
        Partial { value, count: so_far.count.saturating_add(1), first }
    }

    #[inline]
    fn finish(&self, all: Partial) -> u32 {
        match self.combine {
            _ if all.count == 0 => self.default,
            Combine::First => all.first,
            Combine::Average => self.ty.encode(all.value / f64::from(all.count)),
            Combine::Sum | Combine::Min | Combine::Max => self.ty.encode(all.value),
        }
    }

    #[inline]
    fn fold(&self, elements: impl IntoIterator<Item = usize>) -> u32 {
        self.finish(elements.into_iter().fold(Partial::default(), |all, next| self.add(all, next)))
    }

    /// Folds `(target, source)` links, in their order, onto `len` targets.
    fn scatter(
        &self,
        exec: &Exec,
        len: usize,
        links: impl Iterator<Item = (usize, usize)>,
    ) -> Result<Plane> {
        let mut partials = exec.filled(len, Partial::default())?;
        let partials = &mut *partials;
        links.for_each(|(target, source)| partials[target] = self.add(partials[target], source));
        Ok(exec.collect(len, |target| self.finish(partials[target]))?.into())
    }
}

/// A column of domain `from` as one of domain `to`. An element that nothing reaches has the default.
pub fn promote(
    exec: &Exec,
    geometry: &Geometry,
    column: &Column,
    (from, to): (Domain, Domain),
    combine: Combine,
) -> Result<Column> {
    let (topology, len) = (geometry.topology(), geometry[to].len());
    let vertex_points = &*topology.vertex_points;
    let point = |vertex: usize| vertex_points[vertex] as usize;
    let corners = || {
        let primitives = 0..topology.starts.len();
        primitives.flat_map(|primitive| topology.vertices(primitive).map(move |v| (v, primitive)))
    };
    let plane = |(plane, &default): (&Plane, &u32)| {
        let folder = Folder { combine, ty: column.ty(), words: plane.words(), default };
        let each = |word: &(dyn Fn(usize) -> u32 + Sync)| exec.collect(len, word).map(Plane::from);
        match (from, to) {
            (Domain::Detail, _) => Ok(Plane::Uniform(folder.fold([0]))),
            (_, Domain::Detail) => Ok(Plane::Uniform(folder.fold(0..geometry[from].len()))),
            (Domain::Point, Domain::Vertex) => each(&|vertex| folder.fold([point(vertex)])),
            (Domain::Point, Domain::Primitive) => {
                each(&|primitive| folder.fold(topology.vertices(primitive).map(point)))
            }
            (Domain::Vertex, Domain::Primitive) => {
                each(&|primitive| folder.fold(topology.vertices(primitive)))
            }
            (Domain::Vertex, Domain::Point) => {
                folder.scatter(exec, len, (0..vertex_points.len()).map(|v| (point(v), v)))
            }
            (Domain::Primitive, Domain::Point) => {
                folder.scatter(exec, len, corners().map(|(v, primitive)| (point(v), primitive)))
            }
            (Domain::Primitive, Domain::Vertex) => folder.scatter(exec, len, corners()),
            (Domain::Point, Domain::Point)
            | (Domain::Vertex, Domain::Vertex)
            | (Domain::Primitive, Domain::Primitive) => Ok(plane.clone()),
        }
    };
    let planes = column.planes().iter().zip(column.default_words()).map(plane);
    Ok(column.with_planes(planes.collect::<Result<Vec<_>>>()?))
}
