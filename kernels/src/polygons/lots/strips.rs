//! The land behind each side of a block.
//!
//! A side starts with its faces of the straight skeleton, which reach to the middle of the block.
//! Those meet in a diagonal at a corner, so the lesser side hands its half of the corner to the
//! greater, along a line that is square to its own street.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::rim::{Joint, Rim, Side};
use crate::polygons::skeleton::{Arc, Skeleton};

/// The cosine of the turn beyond which two edges face each other across a block: 150°.
const OPPOSED: f64 = -0.87;
/// How much longer a side counts for running the way of the longest, which settles a square.
const ALIGNED: f64 = 0.1;

/// A side, and the part of it that has lots.
pub(super) struct Strip<'a> {
    pub rim: &'a Rim,
    pub side: &'a Side,
    /// The skeleton's number for the first edge of its rim.
    first_edge: usize,
    /// The places that its lots run between.
    pub span: [f64; 2],
    /// At each end where it has given up the corner, the way of that border into the block.
    pub borders: [Option<DVec2>; 2],
    /// How far its land reaches from it.
    pub depth: f64,
    /// The greater takes a corner.
    pub rank: f64,
}

/// A counter-clockwise part of a corner that one strip hands to another.
pub(super) struct Handover {
    pub ring: Vec<DVec2>,
    pub from: usize,
    pub to: usize,
}

/// A block's strips.
pub(super) struct Strips<'a> {
    pub all: Vec<Strip<'a>>,
    /// The strip of each edge of the skeleton.
    pub of_edge: Vec<usize>,
    pub handovers: Vec<Handover>,
}

impl<'a> Strips<'a> {
    /// No corner is handed over further back than `depth`.
    pub fn of(rims: &'a [(Rim, Vec<Side>)], skeleton: &Skeleton, depth: f64) -> Self {
        let (mut all, mut of_edge) = (Vec::new(), Vec::new());
        for (rim, sides) in rims {
            let first_edge = of_edge.len();
            for side in sides {
                of_edge.extend(side.edges.clone().map(|_| all.len()));
                let span = [side.edges.start, side.edges.end].map(|corner| rim.places[corner]);
                let rank = if side.is_frontage { span[1] - span[0] } else { 0.0 };
                all.push(Strip {
                    rim,
                    side,
                    first_edge,
                    span,
                    borders: [None; 2],
                    depth: 0.0,
                    rank,
                });
            }
        }
        let heading = |strip: &Strip| strip.rim.heading(strip.span[0], strip.span[1]);
        let longest = all.iter().max_by(|a, b| a.rank.total_cmp(&b.rank)).map_or(DVec2::X, heading);
        all.iter_mut().for_each(|it| it.rank *= 1.0 + ALIGNED * heading(it).dot(longest).abs());

        let mut rising = FxHashMap::default();
        for arc in &skeleton.arcs {
            let strips = arc.faces.map(|edge| of_edge[edge]);
            for strip in strips {
                all[strip].depth = all[strip].depth.max(skeleton.nodes[arc.to].z);
            }
            rising.extend((strips[0] != strips[1]).then_some(((arc.from, strips), *arc)));
        }
        let mut strips = Self { all, of_edge, handovers: Vec::new() };
        for later in 0..strips.all.len() {
            let Strip { side, first_edge, .. } = strips.all[later];
            let corner = first_edge + side.edges.start;
            let pair = [strips.of_edge[skeleton.lines[corner].before], later];
            if side.joints[0] == Joint::Convex && pair.iter().any(|&it| strips.all[it].rank > 0.0) {
                let onward = |node: usize| rising.get(&(node, pair)).copied();
                let diagonal = std::iter::successors(onward(corner), |arc| onward(arc.to));
                strips.hand_over(skeleton, pair, diagonal, depth);
            }
        }
        strips
    }

    /// Settles the corner between a `pair` of strips, whose faces meet along the `diagonal`.
    fn hand_over(
        &mut self,
        skeleton: &Skeleton,
        pair: [usize; 2],
        diagonal: impl Iterator<Item = Arc>,
        depth: f64,
    ) {
        let lesser = usize::from(self.all[pair[1]].rank <= self.all[pair[0]].rank);
        let (mut ring, mut reached) = (Vec::new(), None);
        for arc in diagonal {
            let [one, other] = arc.faces.map(|edge| skeleton.lines[edge].along);
            let (from, mut to) = (skeleton.nodes[arc.from], skeleton.nodes[arc.to]);
            if one.dot(other) < OPPOSED || from.z >= depth {
                break;
            }
            if to.z > depth {
                to = from + (to - from) * ((depth - from.z) / (to.z - from.z));
            }
            ring.push(from.truncate());
            reached = Some((to.truncate(), arc.faces[lesser]));
        }
        let Some((top, edge)) = reached else { return };
        let (strip, line) = (&mut self.all[pair[lesser]], skeleton.lines[edge]);
        let along = line.along.dot(top - line.start).clamp(0.0, line.length);
        let foot = strip.rim.places[edge - strip.first_edge] + along;
        let [start, end] =
            [strip.side.edges.start, strip.side.edges.end].map(|it| strip.rim.places[it]);
        ring.push(top);
        if lesser == 1 {
            ring.reverse();
            ring.extend(strip.rim.path(start, foot));
        } else {
            ring.extend(strip.rim.path(foot, end));
        }
        strip.span[1 - lesser] = foot;
        strip.borders[1 - lesser] = (top - strip.rim.at(foot)).try_normalize();
        self.handovers.push(Handover { ring, from: pair[lesser], to: pair[1 - lesser] });
    }
}
