//! All of a source's roads and pads, for tapes to ask.

use std::sync::Arc;

use glam::DVec3;

use super::blend::{TOUCHING, Target};
use super::pieces::{Incline, Piece, Pieces, Shape};
use super::{ClosedAs, Layout};
use crate::geometry::{Geometry, Numbers};
use crate::isa::Isa;
use crate::proximity::index::Index;
use crate::proximity::runs::{self, Finder};
use crate::proximity::source::Source;
use crate::proximity::table::{Table, serial_for};
use crate::spatial::Steps;
use crate::tape::{Asked, Lookup, Serial};
use crate::{Exec, Result};

/// Answers [`Question::Press`](crate::tape::Question::Press) with where [`Press`](super::Press) puts
/// bare points, before their depth. Places must be at height 0, and share one shoulder.
#[derive(Debug)]
pub struct PressIndex {
    pieces: Index<Pieces>,
    serial: Option<Serial>,
}

impl PressIndex {
    /// The one that is kept with a source, whose `P` is f32, for these widths at its points.
    pub fn of(
        exec: &Exec,
        geometry: &Geometry,
        closed_as: ClosedAs,
        widths: Numbers,
    ) -> Result<Arc<Self>> {
        let len = if widths.as_constant().is_some() { 1 } else { geometry.points().len() };
        let key = Vec::from_iter((0..len).map(|point| widths.get(point).to_bits()));
        let is_tame = key.iter().all(|&width| f64::from_bits(width) < 1e15);
        geometry.derived().get((closed_as, key), || {
            let source = Source::of(exec, geometry)?;
            let layout = Layout::of(exec, &source, closed_as, None)?;
            let roads = exec.select(layout.edges.len(), |_| true)?;
            let outlines = &layout.outlines;
            let pads = exec.select(outlines.len(), |ring| outlines.outline(ring) == ring)?;
            let pieces = layout.pieces(exec, &source, widths, [&roads, &pads])?;
            Ok(Self { pieces, serial: serial_for(geometry).filter(|_| is_tame) })
        })
    }
}

struct Pressing<'a> {
    pieces: &'a Index<Pieces>,
    shoulder: f64,
}

impl Finder for Pressing<'_> {
    type Answer = [f64; 6];

    const MISSED: [f64; 6] = [0.0; 6];

    fn settle(&self, centre: DVec3, radius: f64, [_, margin]: [f64; 2]) -> Option<[f64; 6]> {
        let reach = radius + margin + self.shoulder + TOUCHING;
        self.pieces.is_clear(centre, reach).then_some(Self::MISSED)
    }

    fn find(&self, place: DVec3, margin: f64, steps: &mut Steps) -> [f64; 6] {
        bytemuck::cast(Target::at(self.pieces, place, margin, self.shoulder, steps))
    }
}

impl Lookup for PressIndex {
    fn answer(&self, _: Isa, asked: Asked) -> bool {
        runs::answer_numbers(&Pressing { pieces: &self.pieces, shoulder: asked.wides[1][0] }, asked)
    }

    fn serial(&self) -> Option<Serial> {
        self.serial
    }

    /// The tree, the pieces and the rings.
    fn table(&self, exec: &Exec) -> Result<Vec<u32>> {
        let (Pieces { all, rings }, mut table) = (&*self.pieces.shapes, Table::new(3));
        table.tree(exec, &self.pieces)?;
        table.section(all.iter().flat_map(Piece::words));
        let outlines = Vec::from_iter(all.iter().filter_map(|piece| match piece.shape {
            Shape::Ring { outline, .. } => Some(outline),
            _ => None,
        }));
        // An outline's holes follow it.
        let outlines = &outlines;
        table.rings(rings, |ring| {
            (ring + 1..outlines.len()).take_while(move |&hole| outlines[hole] == ring)
        });
        Ok(table.words)
    }
}

impl Piece {
    /// As `press.wgsl` reads it: a kind, a ring, and twelve f64.
    fn words(&self) -> impl Iterator<Item = u32> {
        let (kind, shape) = match self.shape {
            Shape::Strip { from, heading, length, radii: [near, far] } => {
                ([0, 0], [from.x, from.y, heading.x, heading.y, length, near, far])
            }
            Shape::Wedge { apex, ways: [first, second], radius } => {
                ([1, 0], [apex.x, apex.y, first.x, first.y, second.x, second.y, radius])
            }
            Shape::Ring { ring, outline } => {
                ([2 + u32::from(ring != outline), ring as u32], [0.0; 7])
            }
        };
        let Incline { through, slope } = self.incline;
        let numbers = shape.into_iter().chain(through.to_array()).chain(slope.to_array());
        kind.into_iter().chain(numbers.flat_map(bytemuck::cast::<_, [u32; 2]>))
    }
}
