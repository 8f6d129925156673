//! Filling a subdivision with triangles, in the order of its sweep.

use super::ring::turn;
use super::subdivision::Subdivision;
use crate::{Exec, MORSEL, Result};

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Lower,
    Upper,
}

/// The part of a gap that is swept but not yet filled: a chain of vertices that bends away from it.
/// All but the first are on one side.
struct Funnel {
    chain: Vec<u32>,
    side: Side,
}

#[derive(Default)]
enum Gap {
    #[default]
    Empty,
    Open(Funnel),
    /// Two that met at the last vertex, the lower first.
    Joined(Funnel, Funnel),
}

struct Filling<'a> {
    subdivision: &'a Subdivision,
    triangles: Vec<[u32; 3]>,
}

/// Counter-clockwise triangles that cover the gaps with a layer of the first set. Every vertex
/// beside those gaps is used, so no triangle has a corner on another's side.
pub(super) fn fill(exec: &Exec, subdivision: &Subdivision) -> Result<Vec<[u32; 3]>> {
    fill_through(exec, subdivision, |_| false)
}

/// [`fill`], which also uses the vertices within those gaps that have no edge and are `wanted`.
pub(super) fn fill_through(
    exec: &Exec,
    subdivision: &Subdivision,
    wanted: impl Fn(u32) -> bool,
) -> Result<Vec<[u32; 3]>> {
    let mut filling =
        Filling { subdivision, triangles: Vec::with_capacity(subdivision.edges.len()) };
    let mut gaps: Vec<Gap> = subdivision.layers.iter().map(|_| Gap::Empty).collect();
    for vertex in 0..subdivision.vertices.len() as u32 {
        if vertex as usize % MORSEL == MORSEL - 1 {
            exec.check()?;
        }
        let (beneath, ending, starting) = subdivision.around(vertex as usize);
        if ending.is_empty() && starting.is_empty() && !wanted(vertex) {
            continue;
        }
        let mut take = |gap: u32| std::mem::take(&mut gaps[gap as usize]);
        let (lower, upper) = match ending.split_last() {
            None => filling.part(take(beneath), vertex).unzip(),
            Some((&top, between)) => {
                between.iter().for_each(|&gap| filling.close(take(gap), vertex));
                let lower = filling.advance(take(beneath), vertex, Side::Upper);
                (lower, filling.advance(take(top), vertex, Side::Lower))
            }
        };
        if starting.is_empty() {
            gaps[beneath as usize] =
                lower.zip(upper).map_or(Gap::Empty, |(a, b)| Gap::Joined(a, b));
            continue;
        }
        let top = starting.end - 1;
        gaps[beneath as usize] = lower.map_or(Gap::Empty, Gap::Open);
        gaps[top as usize] = upper.map_or(Gap::Empty, Gap::Open);
        for gap in (starting.start..top).filter(|&gap| subdivision.layers[gap as usize].x > 0) {
            gaps[gap as usize] = Gap::Open(Funnel { chain: vec![vertex], side: Side::Lower });
        }
    }
    Ok(filling.triangles)
}

impl Filling<'_> {
    /// Takes a gap on to a vertex on one of its sides.
    fn advance(&mut self, gap: Gap, vertex: u32, side: Side) -> Option<Funnel> {
        let going_on = match gap {
            Gap::Empty => return None,
            Gap::Open(funnel) => funnel,
            Gap::Joined(lower, upper) => {
                let (near, far) = if side == Side::Lower { (lower, upper) } else { (upper, lower) };
                self.fan(&near, vertex);
                far
            }
        };
        Some(self.extend(going_on, vertex, side))
    }

    /// Parts a gap at a vertex within it, into a lower and an upper.
    fn part(&mut self, gap: Gap, vertex: u32) -> Option<(Funnel, Funnel)> {
        let (lower, upper) = match gap {
            Gap::Empty => return None,
            Gap::Joined(lower, upper) => (lower, upper),
            Gap::Open(funnel) => {
                let fresh = Funnel { chain: vec![*funnel.chain.last()?], side: funnel.side };
                if funnel.side == Side::Lower { (fresh, funnel) } else { (funnel, fresh) }
            }
        };
        Some((self.extend(lower, vertex, Side::Upper), self.extend(upper, vertex, Side::Lower)))
    }

    /// Fills a gap whose two sides meet at a vertex.
    fn close(&mut self, gap: Gap, vertex: u32) {
        match gap {
            Gap::Empty => {}
            Gap::Open(funnel) => self.fan(&funnel, vertex),
            Gap::Joined(lower, upper) => [lower, upper].iter().for_each(|it| self.fan(it, vertex)),
        }
    }

    fn extend(&mut self, mut funnel: Funnel, vertex: u32, side: Side) -> Funnel {
        if side == funnel.side {
            while matches!(funnel.chain[..], [.., a, b] if self.cut([a, b, vertex], side)) {
                funnel.chain.pop();
            }
        } else {
            self.fan(&funnel, vertex);
            funnel.chain.drain(..funnel.chain.len() - 1);
        }
        funnel.chain.push(vertex);
        Funnel { side, ..funnel }
    }

    /// Joins a whole chain to a vertex across from it.
    fn fan(&mut self, funnel: &Funnel, vertex: u32) {
        for link in funnel.chain.windows(2) {
            self.cut([link[0], link[1], vertex], funnel.side);
        }
    }

    /// Makes a triangle of three vertices along one side, if they bend toward the gap.
    fn cut(&mut self, [a, b, c]: [u32; 3], side: Side) -> bool {
        let triangle = if side == Side::Lower { [a, b, c] } else { [a, c, b] };
        let [a, b, c] = triangle.map(|vertex| self.subdivision.position(vertex));
        let is_ear = turn(a, b, c) > 0.0;
        self.triangles.extend(is_ear.then_some(triangle));
        is_ear
    }
}
