//! A block, cut along every line that could be the border of a lot.
//!
//! Lots are sets of these cells, so however the cells are shared out, they tile the block.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::claims::Claim;
use super::strips::Strips;
use crate::polygons::arrangement::{Arrangement, Crossings, Edge};
use crate::polygons::canonical::{Piece, Tidy};
use crate::polygons::monotone;
use crate::polygons::pieces::{self, NONE, Sides};
use crate::polygons::ring::{resolution, sides};
use crate::polygons::skeleton::Skeleton;
use crate::polygons::subdivision::Subdivision;
use crate::{Exec, Result};

/// The first set of layers has this many for the block, and one more in a corner that was handed
/// over. The second set has the number of the strip.
const BLOCK: i32 = 1 << 16;

/// A handover that crosses itself takes a layer away within its backward lobe.
fn is_in_block(layers: IVec2) -> bool {
    layers.x > BLOCK / 2
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub area: f64,
    /// A point well inside it.
    pub spot: DVec2,
    /// The strip whose land it is. Where handovers overlap, it may be any number.
    pub strip: usize,
    pub is_corner: bool,
    /// Each cell beside it, with the length of an edge between them.
    pub neighbours: Vec<(usize, f64)>,
}

pub(super) struct Cells {
    /// Some numbers are unused, and have no area.
    pub all: Vec<Cell>,
    /// The edges on the block's border, each with its cell.
    pub border: Vec<(usize, [DVec2; 2])>,
    /// The cell on the left of each edge and then on its right.
    of_side: Vec<u32>,
    subdivision: Subdivision,
    snap: f64,
}

impl Cells {
    /// Lines within `snap` of each other are one. There is no result if they cannot be untangled.
    pub fn of(
        exec: &Exec,
        skeleton: &Skeleton,
        strips: &Strips,
        claims: &[Claim],
        snap: f64,
    ) -> Result<Option<Self>> {
        let corners: Vec<_> = skeleton.nodes.iter().map(|node| node.truncate()).collect();
        let mut arrangement = Arrangement::new(exec, snap, 2 * corners.len() + 3 * claims.len())?;
        let nodes: Vec<_> = arrangement.vertices.weld_each(corners.iter().copied()).collect();
        let strip = |edge: usize| strips.of_edge[edge] as i32;
        let mut add = |from: usize, to: usize, layers| {
            let edge = Edge { layers, ..Edge::default() };
            arrangement.edges.push(edge.between(nodes[from], nodes[to]));
        };
        for (edge, line) in skeleton.lines.iter().enumerate() {
            add(edge, line.after, IVec2::new(BLOCK, strip(edge)));
        }
        for arc in &skeleton.arcs {
            add(arc.from, arc.to, IVec2::new(0, strip(arc.faces[0]) - strip(arc.faces[1])));
        }
        for handover in &strips.handovers {
            let ring: Vec<_> =
                arrangement.vertices.weld_each(handover.ring.iter().copied()).collect();
            arrangement.add_ring(&ring, IVec2::new(1, handover.to as i32 - handover.from as i32));
        }
        claims.iter().flat_map(Claim::lines).for_each(|line| arrangement.add_cut(line));
        if !arrangement.resolve(exec, Crossings::Split, resolution(&corners))? {
            return Ok(None);
        }
        let Some(mut subdivision) = Subdivision::of(exec, &arrangement)? else { return Ok(None) };
        subdivision.edges.iter_mut().for_each(|edge| edge.is_cut = true);
        let of_side = Sides::of(&subdivision, is_in_block).pieces;
        let all = vec![Cell::default(); subdivision.layers.len()];
        let mut cells = Self { all, border: Vec::new(), of_side, subdivision, snap };
        cells.measure(exec, corners[0]).map(|()| Some(cells))
    }

    fn measure(&mut self, exec: &Exec, origin: DVec2) -> Result<()> {
        let Self { all, border, of_side, subdivision, .. } = self;
        let mut beside = FxHashMap::default();
        for (side, &number) in of_side.iter().enumerate().filter(|&(_, &cell)| cell != NONE) {
            let (edge, above) = (subdivision.edges[side / 2], subdivision.layers[side / 2]);
            let (ends, layers) = match side % 2 {
                0 => ([edge.from, edge.to], above),
                _ => ([edge.to, edge.from], above - edge.layers),
            };
            beside.insert(ends, number as usize);
            let ([from, to], cell) =
                (ends.map(|it| subdivision.position(it)), &mut all[number as usize]);
            cell.area += 0.5 * (from - origin).perp_dot(to - origin);
            (cell.strip, cell.is_corner) = (layers.y as usize, layers.x > BLOCK);
            match of_side[side ^ 1] {
                NONE => border.push((number as usize, [from, to])),
                other => cell.neighbours.push((other as usize, from.distance(to))),
            }
        }
        let mut largest = vec![0.0; all.len()];
        for triangle in monotone::fill(exec, subdivision)? {
            let [a, b, c] = triangle.map(|vertex| subdivision.position(vertex));
            let size = (b - a).perp_dot(c - a);
            let cell = sides(&triangle).find_map(|(from, to)| beside.get(&[from, to]));
            if let Some(&cell) = cell.filter(|&&cell| size >= largest[cell]) {
                (largest[cell], all[cell].spot) = (size, (a + b + c) / 3.0);
            }
        }
        Ok(())
    }

    /// The connected pieces that cells of one owner make, each with that owner.
    pub fn pieces(
        mut self,
        exec: &Exec,
        owners: &[Option<usize>],
    ) -> Result<Vec<(Option<usize>, Piece)>> {
        let owner = |side: usize| owners.get(self.of_side[side] as usize).copied().flatten();
        for (number, edge) in self.subdivision.edges.iter_mut().enumerate() {
            edge.is_cut = owner(2 * number) != owner(2 * number + 1);
        }
        let tidy = Tidy { straight: self.snap / 2.0, speck: self.snap * self.snap };
        let pieces = pieces::trace_sides(exec, &self.subdivision, is_in_block, &tidy)?;
        Ok(pieces.map(|(side, piece)| (owner(side), piece)).collect())
    }
}
