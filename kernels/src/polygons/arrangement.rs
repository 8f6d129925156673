//! Splitting edges until they meet only at their ends.

use glam::{DVec2, IVec2};

use super::meetings::{Crossing, Meetings, Stop};
use super::ring::sides;
use super::strokes::{Stroke, StrokeIndex};
use super::weld::Vertices;
use crate::sort::{counting_sort, sort_by};
use crate::{Charge, Exec, Fault, Result};

/// Edges that one task compares with their neighbours.
pub(super) const EDGES_PER_TASK: usize = 1 << 12;
/// What an edge costs in all, from here to the rings that it ends in.
pub(super) const EDGE_BYTES: usize = 160;
/// Corners about one tolerance apart can hand an edge back and forth for ever. After this many
/// passes the tolerance shrinks, and crossings are no longer avoided.
const PATIENCE: usize = 12;
const MOST_PASSES: usize = 64;

/// A straight edge between two vertices.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Edge {
    pub from: u32,
    pub to: u32,
    /// How many more layers of each of two sets lie on its left than on its right.
    pub layers: IVec2,
    /// Whether it parts what lies on its two sides.
    pub is_cut: bool,
    /// One more than the number of an edge of the first pass that it is a part of, or else 0.
    pub origin: u32,
}

impl Edge {
    /// The same edge between other vertices, from the lower number to the higher.
    #[inline]
    pub fn between(self, from: u32, to: u32) -> Self {
        let layers = if from < to { self.layers } else { -self.layers };
        Self { from: from.min(to), to: from.max(to), layers, ..self }
    }

    #[inline]
    fn ends(&self) -> u64 {
        u64::from(self.from) << 32 | u64::from(self.to)
    }

    /// Adds up neighbours in the list that have the same ends, and drops what changes nothing.
    pub fn merge_runs(edges: &mut Vec<Self>) {
        edges.dedup_by(|later, first| {
            let is_same = later.ends() == first.ends();
            if is_same {
                first.layers += later.layers;
                first.is_cut |= later.is_cut;
            }
            is_same
        });
        edges.retain(|edge| edge.from != edge.to && (edge.is_cut || edge.layers != IVec2::ZERO));
    }
}

/// What to do where two edges cross.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Crossings {
    /// Give both a vertex there.
    Split,
    /// Lead one round an end of the other, and give up if more than so many cross.
    Avoid { most: usize },
}

/// Vertices and edges, which [`resolve`](Self::resolve) makes into a plane graph.
pub(super) struct Arrangement {
    pub vertices: Vertices,
    pub edges: Vec<Edge>,
    /// This many edges, at the front, are known to meet each other only at their ends.
    pub settled: usize,
    charge: Charge,
}

impl Arrangement {
    /// No edges yet, and room for some.
    pub fn new(exec: &Exec, tolerance: f64, room: usize) -> Result<Self> {
        exec.admit(room as f64, EDGE_BYTES, "polygon edges")?;
        let charge = exec.charge(room * EDGE_BYTES)?;
        let (vertices, edges) = (Vertices::new(tolerance, room), Vec::with_capacity(room));
        Ok(Self { vertices, edges, settled: 0, charge })
    }

    /// Adds a ring of vertices that has `layers` more on its left.
    pub fn add_ring(&mut self, ring: &[u32], layers: IVec2) {
        let side = Edge { layers, ..Edge::default() };
        self.edges.extend(sides(ring).map(|(from, to)| side.between(from, to)));
    }

    pub fn add_cut(&mut self, ends: [DVec2; 2]) {
        let [from, to] = ends.map(|end| self.vertices.weld(end));
        self.edges.push(Edge { is_cut: true, ..Edge::default() }.between(from, to));
    }

    /// Leads every edge through the vertices near it, and deals with crossings, until nothing
    /// changes. The tolerance starts no lower than `resolution`, and never falls far below it.
    /// Returns false if it gave up.
    pub fn resolve(&mut self, exec: &Exec, crossings: Crossings, resolution: f64) -> Result<bool> {
        let mut pending = std::mem::take(&mut self.edges);
        let mut first = None;
        for pass in 0..MOST_PASSES {
            sort_by(exec, &mut pending, |a, b| a.ends().cmp(&b.ends()))?;
            Edge::merge_runs(&mut pending);
            if pending.is_empty() {
                return Ok(true);
            }
            if pass >= PATIENCE {
                self.vertices.tolerance = (resolution / 32.0).max(0.25 * self.vertices.tolerance);
            }
            self.settled = self.edges.len();
            let index = pending.iter().map(|edge| self.stroke(edge, 0.0)).collect();
            let index = StrokeIndex::new(exec, index)?;
            self.edges.append(&mut pending);
            let (most, detours) = match crossings {
                Crossings::Split => (usize::MAX, false),
                Crossings::Avoid { most } => (most, pass < PATIENCE),
            };
            let disturbed = first.as_ref().map(|first| self.disturbed(exec, first, &index));
            let disturbed = disturbed.transpose()?.unwrap_or_default();
            let Some(found) = self.meetings(exec, &index, &disturbed, most)? else {
                return Ok(false);
            };
            let stops = self.stops(exec, found, detours)?;
            if stops.is_empty() {
                return Ok(true);
            }
            if first.is_none() {
                self.edges.iter_mut().zip(1..).for_each(|(edge, origin)| edge.origin = origin);
                first = Some(index);
            }
            pending = self.reroute(exec, &stops)?;
        }
        Ok(false)
    }

    #[inline]
    pub fn stroke(&self, edge: &Edge, radius: f64) -> Stroke {
        let [from, to] = [edge.from, edge.to].map(|end| self.vertices.positions[end as usize]);
        Stroke { from, to, radius }
    }

    /// All the stops, by edge, with those that the crossings make.
    fn stops(&mut self, exec: &Exec, found: Vec<Meetings>, detours: bool) -> Result<Vec<Stop>> {
        let count = |found: &Meetings| found.stops.len() + 2 * found.crossings.len();
        let count: usize = found.iter().map(count).sum();
        if count == 0 {
            return Ok(Vec::new());
        }
        let edges = exec.admit((self.edges.len() + count) as f64, EDGE_BYTES, "polygon edges")?;
        drop(std::mem::take(&mut self.charge));
        self.charge = exec.charge(edges * EDGE_BYTES)?;
        let (mut stops, known) = (Vec::with_capacity(count), self.vertices.positions.len());
        self.vertices.reserve(found.iter().map(|found| found.crossings.len()).sum());
        for found in found {
            exec.check()?;
            stops.extend(found.stops);
            if detours {
                stops.extend(found.crossings.iter().map(|crossing| self.detour(crossing.edges)));
                continue;
            }
            let vertices = self.vertices.weld_each(found.crossings.iter().map(|it| it.position));
            for (vertex, Crossing { edges, is_lone, .. }) in vertices.zip(&found.crossings) {
                let is_plain = *is_lone && vertex as usize >= known;
                stops.extend(edges.map(|edge| Stop { edge, vertex, is_plain }));
            }
        }
        // After the first pass, stops are far fewer than edges.
        if self.settled > 0 {
            sort_by(exec, &mut stops, |a, b| {
                (a.edge, a.vertex, a.is_plain).cmp(&(b.edge, b.vertex, b.is_plain))
            })?;
            return Ok(stops);
        }
        let mut sorted = vec![Stop::default(); stops.len()];
        counting_sort([&*stops].into_iter(), self.edges.len(), |it| it.edge as usize, &mut sorted);
        Ok(sorted)
    }

    /// Breaks the edges at their stops. Keeps the parts that are settled, and returns the rest.
    fn reroute(&mut self, exec: &Exec, stops: &[Stop]) -> Result<Vec<Edge>> {
        let routes: Vec<&[Stop]> = stops.chunk_by(|a, b| a.edge == b.edge).collect();
        let parts = exec.workers.map(routes.chunks(EDGES_PER_TASK), |routes| {
            let (mut settled, mut pending, mut route) = (Vec::new(), Vec::new(), Vec::new());
            for stops in routes {
                let edge = self.edges[stops[0].edge as usize];
                let Stroke { from, to, .. } = self.stroke(&edge, 0.0);
                let ahead =
                    |vertex: u32| (self.vertices.positions[vertex as usize] - from).dot(to - from);
                let inner =
                    stops.iter().filter(|stop| ![edge.from, edge.to].contains(&stop.vertex));
                route.extend(inner.map(|stop| (ahead(stop.vertex), stop.vertex, stop.is_plain)));
                route
                    .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
                route.dedup_by_key(|stop| stop.1);
                let (mut last, mut was_plain) = (edge.from, true);
                for (_, next, is_plain) in route.drain(..).chain([(0.0, edge.to, true)]) {
                    match was_plain && is_plain {
                        true => settled.push(edge.between(last, next)),
                        false => pending.push(Edge { origin: 0, ..edge.between(last, next) }),
                    }
                    (last, was_plain) = (next, is_plain);
                }
            }
            Ok::<_, Fault>((settled, pending))
        })?;
        let (mut broken, mut numbers) = (routes.iter().map(|stops| stops[0].edge).peekable(), 0..);
        self.edges
            .retain(|_| numbers.next().and_then(|number| broken.next_if_eq(&number)).is_none());
        let (settled, pending): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        self.edges.reserve(settled.iter().chain(&pending).map(Vec::len).sum());
        settled.into_iter().for_each(|part| self.edges.extend(part));
        Ok(pending.concat())
    }
}
