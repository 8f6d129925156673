//! All of a source's paths, for tapes to ask.

use std::sync::Arc;

use glam::DVec3;

use super::index::Index;
use super::queries::Measure;
use super::runs::{self, Finder};
use super::segments::{Segments, share};
use super::source::{Edge, Source};
use super::table::{Table, serial_for};
use crate::geometry::{Domain, Geometry};
use crate::isa::Isa;
use crate::spatial::Steps;
use crate::tape::{Asked, Lookup, Serial, WordList};
use crate::{Exec, Result};

/// Answers [`Question::Path`](crate::tape::Question::Path) as [`NearestPaths`](super::NearestPaths)
/// does. Places that are measured in plan must be at height 0.
#[derive(Debug)]
pub struct PathIndex {
    segments: Index<Segments>,
    /// For each edge, the points at its ends, its vertices and its primitive.
    elements: [Arc<WordList>; 5],
    serial: Option<Serial>,
}

impl PathIndex {
    /// The one that is kept with a source, whose `P` is f32.
    pub fn of(exec: &Exec, geometry: &Geometry, measure: Measure) -> Result<Arc<Self>> {
        geometry.derived().get(measure, || {
            let source = Source::of(exec, geometry)?;
            let edges = &*source.edges(exec, measure, None, |_| true)?;
            let ends = |edge: usize| source.ends(edges[edge]).map(|end| measure.flatten(end));
            let elements = exec.planes(edges.len(), |edge| {
                let Edge { primitive, vertices: [from, to] } = edges[edge];
                let [start, end] = [from, to].map(|vertex| source.point(vertex as usize) as u32);
                [start, end, from, to, primitive]
            })?;
            Ok(Self {
                segments: Index::new(exec, Segments::all(exec, edges.len(), ends)?)?,
                elements: elements.map(|plane| WordList::new(plane, edges.len())),
                serial: serial_for(geometry),
            })
        })
    }

    /// Whether the source has any path.
    pub fn has_paths(&self) -> bool {
        !self.segments.tree.items().is_empty()
    }

    /// For each edge, the element of the points, vertices or primitives that either end reads.
    pub fn ends_on(&self, domain: Domain) -> [Arc<WordList>; 2] {
        let places = match domain {
            Domain::Point => [0, 1],
            Domain::Vertex => [2, 3],
            Domain::Primitive | Domain::Detail => [4, 4],
        };
        places.map(|place| Arc::clone(&self.elements[place]))
    }
}

impl Finder for PathIndex {
    type Answer = [f64; 3];

    const MISSED: [f64; 3] = [-1.0, 0.0, f64::INFINITY];

    fn settle(&self, centre: DVec3, radius: f64, limits: [f64; 2]) -> Option<[f64; 3]> {
        self.segments.is_clear(centre, radius + runs::furthest(limits)).then_some(Self::MISSED)
    }

    fn find(&self, place: DVec3, limit: f64, steps: &mut Steps) -> [f64; 3] {
        self.segments.nearest_to(place, limit, steps).map_or(Self::MISSED, |(edge, distance)| {
            [edge.into(), share(self.segments.shapes.ends(edge as usize), place), distance]
        })
    }
}

impl Lookup for PathIndex {
    fn answer(&self, _: Isa, asked: Asked) -> bool {
        runs::answer_numbers(self, asked)
    }

    fn serial(&self) -> Option<Serial> {
        self.serial
    }

    fn table(&self, exec: &Exec) -> Result<Vec<u32>> {
        let mut table = Table::new(2);
        table.segments(exec, &self.segments).map(|()| table.words)
    }
}
