//! Moving every edge inward at one speed, until nothing is left.
//!
//! The corners must be in general position, so that one thing happens at a time. Every vertex that
//! an event makes is then convex, and only the outline's own reflex corners can split an edge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::{Arc, Line};
use crate::Result;
use crate::meter::Tally;

/// A corner of the wavefront. The first ones are the outline's, and have their edges' numbers.
#[derive(Clone, Copy)]
struct Vertex {
    /// Where it set out.
    node: usize,
    /// The edge that arrives at it, and the one that leaves.
    edges: [usize; 2],
    /// How fast it eats into each of the two. It is below 0 at a reflex corner.
    slide: f64,
    before: usize,
    after: usize,
    is_moving: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// The edge between two vertices shrinks to nothing.
    Collapse { from: usize, to: usize },
    /// A reflex vertex reaches the line of an edge, and splits the edge if that is still there.
    Split { vertex: usize, edge: usize },
}

struct Wavefront<'a> {
    lines: &'a [Line],
    /// How fast each edge can grow at its start and at its end.
    growth: Vec<[f64; 2]>,
    vertices: Vec<Vertex>,
    /// For each edge, the moving vertices that its parts start at.
    parts: Vec<Vec<usize>>,
    /// By the bits of their times, which are never negative.
    events: BinaryHeap<Reverse<(u64, Event)>>,
    nodes: Vec<DVec3>,
    arcs: Vec<Arc>,
}

/// The nodes and arcs that the corners trace, unless rounding left some of them moving.
pub(super) fn propagate(
    lines: &[Line],
    work: &mut Tally,
) -> Result<Option<(Vec<DVec3>, Vec<Arc>)>> {
    let corner = |(edge, line): (usize, &Line)| {
        let (before, after) = (line.before, line.after);
        let slide = half_turn_tangent(lines[before].along, line.along);
        Vertex { node: edge, edges: [before, edge], slide, before, after, is_moving: true }
    };
    let vertices: Vec<_> = lines.iter().enumerate().map(corner).collect();
    let growth = |start: &Vertex| [start, &vertices[start.after]].map(|end| (-end.slide).max(0.0));
    let mut front = Wavefront {
        lines,
        growth: vertices.iter().map(growth).collect(),
        vertices,
        parts: (0..lines.len()).map(|edge| vec![edge]).collect(),
        events: BinaryHeap::new(),
        nodes: lines.iter().map(|line| line.start.extend(0.0)).collect(),
        arcs: Vec::with_capacity(2 * lines.len()),
    };
    for vertex in 0..lines.len() {
        front.foresee_collapse(vertex, 0.0);
        if front.vertices[vertex].slide < 0.0 {
            front.foresee_split(vertex, (0.0, 0), work)?;
        }
    }
    while let Some(Reverse((time, event))) = front.events.pop() {
        let time = f64::from_bits(time);
        match event {
            Event::Collapse { from, to } => front.collapse(from, to, time),
            Event::Split { vertex, edge } if front.vertices[vertex].is_moving => {
                work.add(front.parts[edge].len())?;
                if !front.split(vertex, edge, time) {
                    front.foresee_split(vertex, (time, edge), work)?;
                }
            }
            Event::Split { .. } => {}
        }
    }
    let is_over = front.arcs.len() == front.vertices.len();
    Ok(is_over.then_some((front.nodes, front.arcs)))
}

/// The tangent of half the turn between two unit vectors, in the form that does not cancel.
fn half_turn_tangent(arriving: DVec2, leaving: DVec2) -> f64 {
    let (sin, cos) = (arriving.perp_dot(leaving), arriving.dot(leaving));
    if cos > 0.0 { sin / (1.0 + cos) } else { (1.0 - cos) / sin.abs().max(1e-18).copysign(sin) }
}

impl Wavefront<'_> {
    fn velocity(&self, vertex: usize) -> DVec2 {
        let Vertex { edges, slide, .. } = self.vertices[vertex];
        let along = self.lines[edges[1]].along;
        along.perp() + along * slide
    }

    fn position(&self, vertex: usize, time: f64) -> DVec2 {
        let start = self.nodes[self.vertices[vertex].node];
        start.truncate() + self.velocity(vertex) * (time - start.z)
    }

    fn foresee_collapse(&mut self, from: usize, now: f64) {
        let Vertex { edges, slide, after: to, .. } = self.vertices[from];
        let shrinking = slide + self.vertices[to].slide;
        if shrinking > 0.0 {
            let way = self.position(to, now) - self.position(from, now);
            let time = now + way.dot(self.lines[edges[1]].along).max(0.0) / shrinking;
            self.events.push(Reverse((time.to_bits(), Event::Collapse { from, to })));
        }
    }

    /// Queues the first edge that a reflex vertex may meet after the time and edge of `last`.
    fn foresee_split(&mut self, vertex: usize, last: (f64, usize), work: &mut Tally) -> Result<()> {
        let (start, velocity) = (self.lines[vertex].start, self.velocity(vertex));
        let (own, mut first) = (self.vertices[vertex].edges, (f64::INFINITY, 0));
        for (edge, (line, [early, late])) in self.lines.iter().zip(&self.growth).enumerate() {
            let (gap, closing) = (line.distance(start), 1.0 - line.along.perp_dot(velocity));
            if gap <= 0.0 || gap >= first.0 * closing || closing <= 0.0 {
                continue;
            }
            let time = gap / closing;
            let place = line.along.dot(start + velocity * time - line.start);
            if (-early * time..=line.length + late * time).contains(&place)
                && (time, edge) > last
                && !own.contains(&edge)
                && !self.parts[edge].is_empty()
            {
                first = (time, edge);
            }
        }
        let (time, edge) = first;
        let event = Reverse((time.to_bits(), Event::Split { vertex, edge }));
        self.events.extend(time.is_finite().then_some(event));
        work.add(self.lines.len())
    }

    fn collapse(&mut self, from: usize, to: usize, time: f64) {
        let [first, second] = [from, to].map(|vertex| self.vertices[vertex]);
        if !first.is_moving || first.after != to {
            return;
        }
        // The slower one's place depends less on the rounding of the time.
        let slower = if first.slide.abs() < second.slide.abs() { from } else { to };
        self.nodes.push(self.position(slower, time).extend(time));
        self.stop(from);
        self.stop(to);
        match first.before == second.after {
            true => self.stop(first.before),
            false => self.start(first.before, second.after, time),
        }
    }

    /// Whether the vertex does meet a part of the edge.
    fn split(&mut self, vertex: usize, edge: usize, time: f64) -> bool {
        let (Vertex { before, after, .. }, at) =
            (self.vertices[vertex], self.position(vertex, time));
        let ahead = |end: usize| (self.position(end, time) - at).dot(self.lines[edge].along);
        let mut parts = self.parts[edge].iter().map(|&from| (from, self.vertices[from].after));
        // Meeting the next edge but one is the collapse of the edge between.
        let is_met = |&(from, to): &(usize, usize)| {
            from != after && to != before && ahead(from) <= 0.0 && ahead(to) >= 0.0
        };
        let Some((from, to)) = parts.find(is_met) else { return false };
        self.nodes.push(at.extend(time));
        self.stop(vertex);
        self.start(before, to, time);
        self.start(from, after, time);
        true
    }

    /// Ends a vertex at the newest node.
    fn stop(&mut self, vertex: usize) {
        let Vertex { node, edges, .. } = self.vertices[vertex];
        self.vertices[vertex].is_moving = false;
        self.parts[edges[1]].retain(|&start| start != vertex);
        self.arcs.push(Arc { from: node, to: self.nodes.len() - 1, faces: edges });
    }

    /// Sends a vertex out from the newest node, between two others.
    fn start(&mut self, before: usize, after: usize, time: f64) {
        let edges = [self.vertices[before].edges[1], self.vertices[after].edges[0]];
        let slide = half_turn_tangent(self.lines[edges[0]].along, self.lines[edges[1]].along).abs();
        let (vertex, node) = (self.vertices.len(), self.nodes.len() - 1);
        self.vertices.push(Vertex { node, edges, slide, before, after, is_moving: true });
        (self.vertices[before].after, self.vertices[after].before) = (vertex, vertex);
        self.parts[edges[1]].push(vertex);
        self.foresee_collapse(before, time);
        self.foresee_collapse(vertex, time);
    }
}
