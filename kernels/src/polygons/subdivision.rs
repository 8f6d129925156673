//! What lies between the edges of a plane graph.

use std::ops::Range;

use glam::{DVec2, IVec2};

use super::arrangement::{Arrangement, Edge};
use super::front::{Crossed, Front};
use super::ring::turn;
use crate::sort::{counting_sort, sort_by};
use crate::{Exec, MORSEL, Result};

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

        let mut layers = vec![IVec2::ZERO; edges.len() + 1];
        let (mut hubs, mut endings) =
            (Vec::with_capacity(vertices.len()), Vec::with_capacity(edges.len()));
        let (mut front, mut started) = (Front::new(), 0);
        for (vertex, &(from, _)) in vertices.iter().enumerate() {
            if vertex % MORSEL == MORSEL - 1 {
                exec.check()?;
            }
            let own = edges[started..].iter().take_while(|edge| edge.from as usize == vertex);
            let starting = started..started + own.count();
            let crossed = |edge: usize| Crossed {
                from,
                to: vertices[edges[edge].to as usize].0,
                edge: edge as u32,
            };
            let beneath = front.pass(from, &mut endings, starting.clone().map(crossed));
            let beneath = beneath.unwrap_or(edges.len() as u32);
            started = starting.end;
            starting.fold(beneath as usize, |below, edge| {
                layers[edge] = layers[below] + edges[edge].layers;
                edge
            });
            hubs.push(Hub { beneath, started: started as u32, ended: endings.len() as u32 });
        }
        Ok(front.is_empty().then_some(Self { vertices, edges, layers, hubs, endings }))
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

/// The edges over the sorted `vertices`, in the order of a [`Subdivision`], and each only once.
fn sorted_edges(exec: &Exec, vertices: &[(DVec2, u32)], edges: &[Edge]) -> Result<Vec<Edge>> {
    let mut ranks = vec![0; vertices.len()];
    vertices.iter().zip(0..).for_each(|(&(_, vertex), rank)| ranks[vertex as usize] = rank);
    let rank = |vertex: u32| ranks[vertex as usize];
    let ranked: Vec<Edge> = edges.iter().map(|it| it.between(rank(it.from), rank(it.to))).collect();
    let mut sorted = vec![Edge::default(); ranked.len()];
    counting_sort([&*ranked].into_iter(), vertices.len(), |edge| edge.from as usize, &mut sorted);
    exec.check()?;
    let position = |vertex: u32| vertices[vertex as usize].0;
    for fan in sorted.chunk_by_mut(|a, b| a.from == b.from) {
        // Adding 0 makes one of the two zeros.
        let side =
            |a: &Edge, b: &Edge| turn(position(a.from), position(b.to), position(a.to)) + 0.0;
        fan.sort_unstable_by(|a, b| side(a, b).total_cmp(&0.0));
    }
    Edge::merge_runs(&mut sorted);
    Ok(sorted)
}
