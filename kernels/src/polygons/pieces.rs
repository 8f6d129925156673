//! Tracing the rings round each connected part of a region.

use glam::IVec2;

use super::canonical::{Corner, Piece, Tidy};
use super::clusters::Sets;
use super::ring::turn;
use super::subdivision::Subdivision;
use crate::{Exec, Result};

pub(super) const NONE: u32 = u32::MAX;

/// The two sides of each edge: side `2e` runs along edge `e` and side `2e + 1` back. Each has its
/// piece on its left.
pub(super) struct Sides {
    /// The piece of each side, or `NONE` if it borders none.
    pub pieces: Vec<u32>,
    /// The side that follows it round its piece.
    next: Vec<u32>,
}

impl Sides {
    pub fn of(subdivision: &Subdivision, keeps: impl Fn(IVec2) -> bool) -> Self {
        let Subdivision { vertices, edges, layers, .. } = subdivision;
        let is_kept = |gap: u32| keeps(layers[gap as usize]);
        let (mut sets, mut gaps) = (Sets::new(layers.len()), Vec::with_capacity(2 * edges.len()));
        for vertex in 0..vertices.len() {
            let (mut below, ending, starting) = subdivision.around(vertex);
            let above = ending.last().copied().unwrap_or(below);
            for edge in starting {
                if !edges[edge as usize].is_cut && is_kept(edge) && is_kept(below) {
                    sets.join(edge, below);
                }
                gaps.extend([edge, below]);
                below = edge;
            }
            sets.join(below, above);
        }
        let (labels, mut pieces) = (sets.labels(), gaps);
        for sides in pieces.as_chunks_mut::<2>().0 {
            let [left, right] =
                sides.map(|gap| if is_kept(gap) { labels[gap as usize] } else { NONE });
            *sides = if left == right { [NONE; 2] } else { [left, right] };
        }

        let (mut next, mut leaving) = (vec![NONE; pieces.len()], Vec::new());
        for vertex in 0..vertices.len() {
            let (_, ending, starting) = subdivision.around(vertex);
            let counter_clockwise =
                starting.map(|edge| 2 * edge).chain(ending.iter().rev().map(|edge| 2 * edge + 1));
            let is_border = |&side: &u32| pieces[side as usize] != pieces[side as usize ^ 1];
            leaving.clear();
            leaving.extend(counter_clockwise.filter(is_border));
            for (onward, back) in super::ring::sides(&leaving) {
                next[back as usize ^ 1] = onward;
            }
        }
        Self { pieces, next }
    }
}

/// The pieces of the region whose layers `keeps` accepts, in no stated order.
pub(super) fn trace(
    exec: &Exec,
    subdivision: &Subdivision,
    keeps: impl Fn(IVec2) -> bool,
    tidy: &Tidy,
) -> Result<Vec<Piece>> {
    Ok(trace_sides(exec, subdivision, keeps, tidy)?.map(|(_, piece)| piece).collect())
}

/// [`trace`], with one of the [`Sides`] round each piece.
pub(super) fn trace_sides(
    exec: &Exec,
    subdivision: &Subdivision,
    keeps: impl Fn(IVec2) -> bool,
    tidy: &Tidy,
) -> Result<impl Iterator<Item = (usize, Piece)>> {
    let Sides { mut pieces, next } = Sides::of(subdivision, keeps);
    let start = |side: usize| {
        let edge = subdivision.edges[side / 2];
        if side.is_multiple_of(2) { edge.from } else { edge.to }
    };
    let (mut traced, mut numbers) = (Vec::new(), vec![NONE; subdivision.layers.len()]);
    // Where each vertex is on the path. A walk that comes back to one has closed a ring.
    let mut places = vec![NONE; subdivision.vertices.len()];
    let (mut path, mut corners) = (Vec::<(u32, bool)>::new(), Vec::new());
    for first in 0..pieces.len() {
        let (piece, mut side) = (pieces[first], first);
        if piece == NONE {
            continue;
        }
        exec.check()?;
        if numbers[piece as usize] == NONE {
            numbers[piece as usize] = traced.len() as u32;
            traced.push((first, Piece::default()));
        }
        let (_, traced) = &mut traced[numbers[piece as usize] as usize];
        loop {
            let (vertex, is_over) = (start(side), pieces[side] == NONE);
            let place = places[vertex as usize] as usize;
            if let Some((_, is_shared)) = path.get_mut(place) {
                *is_shared |= !is_over;
                let ring = &path[place..];
                corners.extend(ring.iter().map(|&(vertex, is_shared)| Corner {
                    position: subdivision.position(vertex),
                    is_shared,
                }));
                // A ring turns its own way at its least vertex.
                let least = (0..ring.len()).min_by_key(|&corner| ring[corner].0).unwrap_or(0);
                let [a, b, c] = [ring.len() - 1, 0, 1]
                    .map(|step| corners[(least + step) % ring.len()].position);
                traced.add(tidy, &corners, turn(a, b, c) > 0.0);
                corners.clear();
                path.drain(place + 1..).for_each(|(vertex, _)| places[vertex as usize] = NONE);
            } else {
                places[vertex as usize] = path.len() as u32;
                path.push((vertex, false));
            }
            if is_over {
                break;
            }
            pieces[side] = NONE;
            side = next[side] as usize;
        }
        path.drain(..).for_each(|(vertex, _)| places[vertex as usize] = NONE);
    }
    Ok(traced.into_iter().filter_map(|(side, piece)| Some((side, piece.finished()?))))
}
