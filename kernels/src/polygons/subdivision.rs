//! What lies between the edges of a plane graph.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::arrangement::{Arrangement, Edge};
use super::front::{Crossed, Front};
use super::ring::turn;
use crate::sort::{counting_sort, sort_by};
use crate::{Exec, Fault, MORSEL, Result, split_by};

/// A large graph is swept in this many slabs at once. Each repeats the edges that reach into it.
const SLABS: usize = 4;

/// A vertex, and the edges about it.
#[derive(Clone, Copy)]
struct Hub {
    /// The gap that lies beneath it.
    beneath: u32,
    /// Where its runs end in the lists of starting and of ending edges.
    started: u32,
    ended: u32,
}

/// A plane graph, swept by u and then v. Vertices are numbered in that order, and each edge runs
/// forward in it, so that its left is above it.
///
/// A *gap* is the space above an edge, up to the next, and has that edge's number. One more gap,
/// the last, lies below them all.
pub(super) struct Subdivision {
    /// Each vertex's position, and its number in the arrangement.
    pub vertices: Vec<(DVec2, u32)>,
    /// By their first vertex, and then from the bottom up.
    pub edges: Vec<Edge>,
    /// The layers of each set in each gap.
    pub layers: Vec<IVec2>,
    hubs: Vec<Hub>,
    endings: Vec<u32>,
}

impl Subdivision {
    /// Sweeps a resolved arrangement. There is no result if its edges prove to cross.
    pub fn of(exec: &Exec, arrangement: &Arrangement) -> Result<Option<Self>> {
        let positions = arrangement.vertices.positions.iter().copied();
        let mut vertices: Vec<(DVec2, u32)> = positions.zip(0..).collect();
        sort_by(exec, &mut vertices, |(a, _), (b, _)| {
            a.x.total_cmp(&b.x).then_with(|| a.y.total_cmp(&b.y))
        })?;
        let edges = sorted_edges(exec, &vertices, &arrangement.edges)?;

        let slab = vertices.len().div_ceil(SLABS).max(MORSEL);
        let slabs = exec
            .workers
            .morsels(vertices.len(), slab, |slab| sweep(exec, &vertices, &edges, slab))?;
        let mut slabs = slabs.into_iter();
        let (mut hubs, mut endings) = slabs.next().unwrap_or_default();
        for (more, ended) in slabs {
            let before = endings.len() as u32;
            hubs.extend(more.into_iter().map(|hub| Hub { ended: before + hub.ended, ..hub }));
            endings.extend(ended);
        }

        let (mut layers, mut started) = (vec![IVec2::ZERO; edges.len() + 1], 0);
        for hub in &hubs {
            let starting = std::mem::replace(&mut started, hub.started as usize)..started;
            starting.fold(hub.beneath as usize, |below, edge| {
                layers[edge] = layers[below] + edges[edge].layers;
                edge
            });
        }
        Ok((endings.len() == edges.len()).then_some(Self {
            vertices,
            edges,
            layers,
            hubs,
            endings,
        }))
    }

    #[inline]
    pub fn position(&self, vertex: u32) -> DVec2 {
        self.vertices[vertex as usize].0
    }

    /// The gap beneath a vertex, and the edges that end and start there, from the bottom up.
    #[inline]
    pub fn around(&self, vertex: usize) -> (u32, &[u32], Range<u32>) {
        let hub = self.hubs[vertex];
        let before = vertex.checked_sub(1).map(|before| self.hubs[before]);
        let (started, ended) = before.map_or((0, 0), |before| (before.started, before.ended));
        (hub.beneath, &self.endings[ended as usize..hub.ended as usize], started..hub.started)
    }
}

/// The hubs of a `slab` of the vertices, and the edges that end at them.
fn sweep(
    exec: &Exec,
    vertices: &[(DVec2, u32)],
    edges: &[Edge],
    slab: Range<usize>,
) -> Result<(Vec<Hub>, Vec<u32>)> {
    let position = |vertex: u32| vertices[vertex as usize].0;
    let crossed = |edge: usize| {
        let Edge { from, to, .. } = edges[edge];
        Crossed { from: position(from), to: position(to), edge: edge as u32 }
    };
    let (mut hubs, mut endings) = (Vec::with_capacity(slab.len()), Vec::with_capacity(slab.len()));
    let mut front = Front::new();
    let mut started = edges.partition_point(|edge| (edge.from as usize) < slab.start);
    let entering: Vec<_> = (0..started).filter(|&it| edges[it].to as usize >= slab.start).collect();
    for fan in entering.chunk_by(|&a, &b| edges[a].from == edges[b].from) {
        exec.check()?;
        front.pass(position(edges[fan[0]].from), &mut endings, fan.iter().copied().map(crossed));
    }
    for vertex in slab {
        if vertex % MORSEL == MORSEL - 1 {
            exec.check()?;
        }
        let own = edges[started..].iter().take_while(|edge| edge.from as usize == vertex);
        let starting = started..started + own.count();
        started = starting.end;
        let beneath = front.pass(vertices[vertex].0, &mut endings, starting.map(crossed));
        let beneath = beneath.unwrap_or(edges.len() as u32);
        hubs.push(Hub { beneath, started: started as u32, ended: endings.len() as u32 });
    }
    Ok((hubs, endings))
}

/// The edges over the sorted `vertices`, in the order of a [`Subdivision`], and each only once.
fn sorted_edges(exec: &Exec, vertices: &[(DVec2, u32)], edges: &[Edge]) -> Result<Vec<Edge>> {
    let mut ranks = vec![0; vertices.len()];
    vertices.iter().zip(0..).for_each(|(&(_, vertex), rank)| ranks[vertex as usize] = rank);
    let rank = |vertex: u32| ranks[vertex as usize];
    let ranked = exec.workers.map(edges.chunks(MORSEL), |edges| {
        let ranked = edges.iter().map(|it| it.between(rank(it.from), rank(it.to)));
        Ok::<_, Fault>(ranked.collect::<Vec<_>>())
    })?;
    let (ranked, mut sorted) =
        (ranked.iter().map(Vec::as_slice), vec![Edge::default(); edges.len()]);
    let starts = counting_sort(ranked, vertices.len(), |edge| edge.from as usize, &mut sorted);
    let firsts = (0..vertices.len()).step_by(MORSEL);
    let sizes = firsts.map(|first| starts[vertices.len().min(first + MORSEL)] - starts[first]);
    let position = |vertex: u32| vertices[vertex as usize].0;
    exec.workers.map(split_by(&mut sorted, sizes), |part| {
        for fan in part.chunk_by_mut(|a, b| a.from == b.from) {
            // Adding 0 makes one of the two zeros.
            let side =
                |a: &Edge, b: &Edge| turn(position(a.from), position(b.to), position(a.to)) + 0.0;
            fan.sort_unstable_by(|a, b| side(a, b).total_cmp(&0.0));
        }
        Ok::<_, Fault>(())
    })?;
    Edge::merge_runs(&mut sorted);
    Ok(sorted)
}
