//! Rings with their edges, and which of a source's polygons holds a point.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::index::{Index, Shapes};
use super::queries::Queries;
use super::rings::{Rings, lift};
use super::segments::Segments;
use super::source::SourceOutlines;
use super::table::Table;
use crate::spatial::{MISS, Steps};
use crate::{Exec, Result};

/// Rings, and their edges in the order of their corners.
#[derive(Debug)]
pub(super) struct Outlined {
    pub rings: Index<Rings>,
    pub edges: Index<Segments>,
}

impl Outlined {
    /// Given queries, it leaves out the edges that cannot matter to them.
    pub fn new(
        exec: &Exec,
        corners: &[impl AsRef<[DVec2]> + Sync],
        queries: Option<&Queries>,
    ) -> Result<Self> {
        let rings = Rings::new(exec, corners)?;
        let ends = rings.blocks.collect(exec, |ring, corner| {
            let ring = rings.corners(ring);
            [ring[corner], *ring.get(corner + 1).unwrap_or(&ring[0])]
        })?;
        let (len, ends) = (ends.len(), |edge: usize| ends[edge].map(lift));
        let edges = match queries {
            Some(queries) => Segments::near(exec, queries, len, ends)?,
            None => Segments::all(exec, len, ends)?,
        };
        Ok(Self { rings: Index::new(exec, rings)?, edges: Index::new(exec, edges)? })
    }
}

impl Index<Rings> {
    /// Whether a point is in the area that the rings have on their left.
    #[inline]
    pub fn holds(&self, point: DVec3, steps: &mut Steps) -> bool {
        let mut winding = 0;
        self.any(point, 0.0, steps, |ring, steps| {
            winding += self.shapes.winding(ring, point.xz(), steps);
            false
        });
        winding > 0
    }
}

/// A source's outlines. Searches prefer the lowest number, so they are numbered from the last.
#[derive(Debug)]
pub(super) struct Holders {
    pub rings: Outlined,
}

/// The number of a ring, or the ring of a number.
fn reversed(outlines: &SourceOutlines, number: usize) -> usize {
    outlines.len() - 1 - number
}

impl Holders {
    pub fn new(exec: &Exec, outlines: &SourceOutlines, queries: Option<&Queries>) -> Result<Self> {
        let corners = Vec::from_iter((0..outlines.len()).rev().map(|it| outlines.corners(it)));
        Ok(Self { rings: Outlined::new(exec, &corners, queries)? })
    }

    /// The last primitive that holds a point, or [`MISS`]. `index` is over such rings.
    #[inline]
    pub fn holder(
        outlines: &SourceOutlines,
        index: &Index<Rings>,
        point: DVec3,
        steps: &mut Steps,
    ) -> u32 {
        let ring_of = |number| reversed(outlines, number);
        let holds =
            |number, steps: &mut Steps| index.shapes.winding(number, point.xz(), steps) != 0;
        let mut tests = Steps { taken: 0, ..*steps };
        let holder = index.cheapest(point, 0.0, steps, |number| {
            let ring = ring_of(number);
            let is_its_hole = |other: usize, steps: &mut Steps| {
                other != number && outlines.outline(ring_of(other)) == ring && holds(other, steps)
            };
            let is_held = outlines.outline(ring) == ring
                && holds(number, &mut tests)
                && (outlines.holes_in(ring).is_empty()
                    || !index.any(point, 0.0, &mut tests, is_its_hole));
            is_held.then_some(0.0)
        });
        steps.taken += tests.taken;
        holder.map_or(MISS, |(number, _)| outlines.primitives[ring_of(number as usize)])
    }

    /// The primitive that an edge belongs to, or is a hole in.
    pub fn owner(&self, outlines: &SourceOutlines, edge: u32) -> u32 {
        let number = self.rings.rings.shapes.blocks.owner(edge as usize);
        outlines.primitives[outlines.outline(reversed(outlines, number))]
    }

    /// Adds six sections. It must have all its edges.
    pub fn write(&self, exec: &Exec, outlines: &SourceOutlines, table: &mut Table) -> Result<()> {
        let Outlined { rings, edges } = &self.rings;
        table.segments(exec, edges)?;
        table.section((0..edges.shapes.count() as u32).map(|edge| self.owner(outlines, edge)));
        table.tree(exec, rings)?;
        table.rings(&rings.shapes, |number| {
            let holes = outlines.holes_in(reversed(outlines, number));
            holes.iter().map(|&hole| reversed(outlines, hole as usize))
        });
        let primitive = |ring| match outlines.outline(ring) == ring {
            true => outlines.primitives[ring],
            false => MISS,
        };
        table.section((0..outlines.len()).rev().map(primitive));
        Ok(())
    }
}
