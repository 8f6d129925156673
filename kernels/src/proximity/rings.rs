//! How often a ring winds round a point.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::index::Shapes;
use crate::memory::Buffer;
use crate::paths::Blocks;
use crate::polygons::ring::turn;
use crate::spatial::{OrientedBox, Steps};
use crate::{Exec, Result};

/// A chain of up to this many edges is not divided.
const LEAF: usize = 16;

/// A place in plan, at height 0.
#[inline]
pub(super) fn lift(place: DVec2) -> DVec3 {
    DVec3::new(place.x, 0.0, place.y)
}

/// Rings in plan, each halved again and again into chains of edges. Chain 1 is a whole ring, and
/// chain `k` has the halves `2k` and `2k + 1`.
#[derive(Debug)]
pub(super) struct Rings {
    /// The corners of each.
    pub blocks: Blocks,
    corners: Buffer<DVec2>,
    chains: Blocks,
    boxes: Buffer<OrientedBox>,
}

/// The edges of one of the chains of a ring of `len`.
fn edges(len: usize, chain: usize) -> Range<usize> {
    let level = chain.ilog2();
    let start = |place: usize| ((place as u64 * len as u64) >> level) as usize;
    start(chain - (1 << level))..start(chain + 1 - (1 << level))
}

/// What an edge adds to the winding number, by crossing the ray from a point along +X.
#[inline]
fn crossing(from: DVec2, to: DVec2, point: DVec2) -> i32 {
    match (from.y <= point.y, to.y <= point.y) {
        (true, false) => i32::from(turn(from, to, point) > 0.0),
        (false, true) => -i32::from(turn(from, to, point) < 0.0),
        _ => 0,
    }
}

impl Rings {
    pub fn new(exec: &Exec, corners: &[impl AsRef<[DVec2]> + Sync]) -> Result<Self> {
        let corners = Vec::from_iter(corners.iter().map(AsRef::as_ref));
        let count = |ring: usize| {
            let leaves = corners[ring].len().div_ceil(LEAF).next_power_of_two();
            Ok((2 * leaves - 2) as f64)
        };
        let chains = Blocks::new(exec, corners.len(), size_of::<OrientedBox>(), "edges", count)?;
        let boxes = chains.collect(exec, |ring, rank| {
            let (ring, edges) = (corners[ring], edges(corners[ring].len(), rank + 2));
            let last = ring[edges.end % ring.len()];
            OrientedBox::around(ring[edges].iter().copied().chain([last]).map(lift))
        })?;
        let count = |ring: usize| Ok(corners[ring].len() as f64);
        let blocks = Blocks::new(exec, corners.len(), size_of::<[DVec2; 2]>(), "edges", count)?;
        Ok(Self { blocks, corners: exec.concat(&corners)?, chains, boxes })
    }

    #[inline]
    pub fn corners(&self, ring: usize) -> &[DVec2] {
        &self.corners[self.blocks.range(ring)]
    }

    /// The exact winding number. A point on an edge counts as just to its +X or +Z side.
    pub fn winding(&self, ring: usize, point: DVec2, steps: &mut Steps) -> i32 {
        let boxes = &self.boxes[self.chains.range(ring)];
        winding(self.corners(ring), boxes, 1, point, steps)
    }
}

/// Seen from outside its box, a chain winds as the one edge between its ends does.
fn winding(
    ring: &[DVec2],
    boxes: &[OrientedBox],
    chain: usize,
    point: DVec2,
    steps: &mut Steps,
) -> i32 {
    let edges = edges(ring.len(), chain);
    let corner = |corner: usize| *ring.get(corner).unwrap_or(&ring[0]);
    steps.taken += 1;
    if chain > 1 && boxes[chain - 2].distance_squared(lift(point)) > 0.0 {
        crossing(corner(edges.start), corner(edges.end), point)
    } else if 2 * chain - 2 < boxes.len() && steps.taken <= steps.allowed {
        [2 * chain, 2 * chain + 1].map(|half| winding(ring, boxes, half, point, steps)).iter().sum()
    } else if steps.taken <= steps.allowed {
        edges.map(|edge| crossing(corner(edge), corner(edge + 1), point)).sum()
    } else {
        0
    }
}

impl Shapes for Rings {
    fn count(&self) -> usize {
        self.blocks.len()
    }

    fn hull(&self, ring: usize) -> impl Iterator<Item = DVec3> + Clone {
        self.corners(ring).iter().copied().map(lift)
    }
}
