//! The nearest point in a tree, for a packet of queries at a time with one in each lane.

use std::hint::select_unpredictable as select;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;

use super::nearest_points::{OPEN, squared_limit};
use super::points::point_tree;
use super::sieve::signs;
use super::{Aabb, Bvh, MISS, Steps};
use crate::geometry::Vectors;
use crate::isa::{Isa, LANES};
use crate::memory::Buffer;
use crate::{Exec, Result};

const LEAF: usize = 16;
/// So few points are one leaf, as measuring them all is as quick as any search.
pub(super) const TINY: usize = 64;
/// The most nodes that a block's searches start from.
const MOST_ROOTS: usize = 16;
/// Beside those, a search leaves at most two nodes waiting on each level of the tree.
const MOST_WAITING: usize = MOST_ROOTS + 64;

/// Nodes of one level that hold every point that some queries may find.
pub(super) type Roots = ArrayVec<u32, MOST_ROOTS>;

/// The root of the whole tree.
pub(super) fn top() -> Roots {
    Roots::from_iter([1])
}

/// A tree over the finite points of a cloud, with their positions in its order.
#[derive(Debug)]
pub(super) struct PointTree {
    pub bvh: Bvh,
    sites: Buffer<Site>,
}

/// The index is a float, so that a lane's distance and index are compared and selected alike.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Site {
    position: DVec3,
    point: f64,
}

impl PointTree {
    pub fn new(exec: &Exec, positions: Vectors, len: usize) -> Result<Self> {
        let bvh = point_tree(exec, positions, len, if len <= TINY { TINY } else { LEAF })?;
        let points = bvh.items();
        let sites = exec.collect(points.len(), |slot| Site {
            position: positions.get(points[slot] as usize),
            point: points[slot].into(),
        })?;
        Ok(Self { bvh, sites })
    }

    /// The lowest nodes that hold every point within a squared distance of a box, if they are few.
    pub fn roots_around(&self, queries: &Aabb, reach: f64) -> Roots {
        let (nodes, mut roots) = (self.bvh.nodes(), top());
        let bounds = |node: u32| nodes.get(node as usize).0;
        roots.retain(|root| bounds(*root).gap_squared(queries) <= reach);
        for _ in 0..self.bvh.depth() {
            // Roots are searched in no order, so a query should have few of them within its reach.
            let is_large =
                |&root: &u32| (bounds(root).max - bounds(root).min).length_squared() > reach;
            if !roots.iter().any(is_large) {
                return roots;
            }
            let mut lower = Roots::new();
            for child in roots.iter().flat_map(|root| [2 * root, 2 * root + 1]) {
                if bounds(child).gap_squared(queries) <= reach && lower.try_push(child).is_err() {
                    return roots;
                }
            }
            roots = lower;
        }
        let is_near = |site: &Site| queries.distance_squared(site.position) <= reach;
        roots.retain(|leaf| self.sites[self.bvh.places(*leaf as usize)].iter().any(is_near));
        roots
    }

    /// Answers the [`OPEN`] queries from the points below `roots`, and returns whether `allowed`
    /// steps were enough for all of them.
    pub fn settle<T: Copy + Into<f64>>(
        &self,
        isa: Isa,
        (roots, allowed): (&Roots, usize),
        (queries, limits): ([&[T]; 3], &[f64]),
        found: &mut [u32],
    ) -> bool {
        let mut steps = Steps { taken: 0, allowed };
        for (found, start) in found.chunks_mut(LANES).zip((0..).step_by(LANES)) {
            if !found.contains(&OPEN) {
                continue;
            }
            let mut packet = Packet::IDLE;
            for (centres, values) in packet.centres.iter_mut().zip(queries) {
                centres.iter_mut().zip(&values[start..]).for_each(|(x, &value)| *x = value.into());
            }
            for ((best, &limit), &found) in
                packet.best.iter_mut().zip(&limits[start..]).zip(&*found)
            {
                *best = select(found == OPEN, squared_limit(limit), *best);
            }
            let nearest = self.search(isa, &packet, roots, &mut steps);
            if steps.taken > steps.allowed {
                return false;
            }
            for (found, nearest) in found.iter_mut().zip(nearest) {
                *found = select(*found == OPEN, nearest, *found);
            }
        }
        true
    }

    /// Every lane meets the nodes in the order that it would alone, the nearer child first. So a
    /// packet that is spread out takes no more steps than its queries would one by one.
    fn search(&self, isa: Isa, packet: &Packet, roots: &Roots, steps: &mut Steps) -> [u32; LANES] {
        let (bvh, sites) = (&self.bvh, &*self.sites);
        isa.run(
            #[inline(always)]
            || {
                let (mut packet, nodes) = (packet.without_strays(), bvh.nodes());
                let (mut waiting, mut height) = ([(0_u32, 0_u32); MOST_WAITING], 0);
                for &root in roots {
                    waiting[height] =
                        (root, packet.gains(&packet.floors(nodes.get(root as usize))));
                    height += usize::from(waiting[height].1 != 0);
                }
                while height > 0 && steps.taken <= steps.allowed {
                    height -= 1;
                    let (mut node, mut lanes) = (waiting[height].0 as usize, waiting[height].1);
                    lanes &= packet.gains(&packet.floors(nodes.get(node)));
                    while lanes != 0 && !bvh.is_leaf(node) {
                        let left = packet.floors(nodes.get(2 * node));
                        let right = packet.floors(nodes.get(2 * node + 1));
                        let wanted = [lanes & packet.gains(&left), lanes & packet.gains(&right)];
                        let goes_left = left.below(&right.squared, &[right.lowest; LANES]);
                        let firsts = [wanted[0] & goes_left, wanted[1] & !goes_left];
                        let side = usize::from(firsts[0].count_ones() < firsts[1].count_ones());
                        (node, lanes) = (2 * node + side, firsts[side]);
                        // A leaf is measured in every lane, so none has to come back to it.
                        let later = if bvh.is_leaf(node) { 0 } else { wanted[side] & !lanes };
                        for (node, lanes) in [(node, later), (node ^ 1, wanted[1 - side])] {
                            waiting[height] = (node as u32, lanes);
                            height += usize::from(lanes != 0);
                        }
                        steps.taken += 2;
                    }
                    if lanes != 0 {
                        let leaf = &sites[bvh.places(node)];
                        for site in leaf {
                            packet.measure(site);
                        }
                        steps.taken += leaf.len();
                    }
                }
                // The low bits of a whole number plus 2^52 are that number.
                packet.found.map(|point| (point + (1_u64 << 52) as f64).to_bits() as u32)
            },
        )
    }
}

#[derive(Clone, Copy)]
struct Packet {
    centres: [[f64; LANES]; 3],
    /// The squared distance to beat, which is negative in an idle lane.
    best: [f64; LANES],
    found: [f64; LANES],
}

/// What no point in a node is below: a squared distance for each lane, and an index.
struct Floors {
    squared: [f64; LANES],
    lowest: f64,
}

#[allow(clippy::needless_range_loop)]
impl Packet {
    const IDLE: Self =
        Self { centres: [[0.0; LANES]; 3], best: [-1.0; LANES], found: [MISS as f64; LANES] };

    /// With the lanes idle whose queries are not finite.
    #[inline(always)]
    fn without_strays(mut self) -> Self {
        let [xs, ys, zs] = &self.centres;
        for lane in 0..LANES {
            let is_finite = (xs[lane] + ys[lane] + zs[lane]).is_finite();
            self.best[lane] = select(is_finite, self.best[lane], -1.0);
        }
        self
    }

    /// As [`Aabb::distance_squared`].
    #[inline(always)]
    fn floors(&self, (bounds, lowest): (&Aabb, u32)) -> Floors {
        let ([xs, ys, zs], mut squared) = (&self.centres, [0.0; LANES]);
        for lane in 0..LANES {
            let dx = outside(xs[lane], bounds.min.x, bounds.max.x);
            let dy = outside(ys[lane], bounds.min.y, bounds.max.y);
            let dz = outside(zs[lane], bounds.min.z, bounds.max.z);
            squared[lane] = dx * dx + dy * dy + dz * dz;
        }
        Floors { squared, lowest: lowest.into() }
    }

    /// A bit for each lane that a node may hold a better point for.
    #[inline(always)]
    fn gains(&self, floors: &Floors) -> u32 {
        floors.below(&self.best, &self.found)
    }

    #[inline(always)]
    fn measure(&mut self, &Site { position, point }: &Site) {
        let [xs, ys, zs] = &self.centres;
        for lane in 0..LANES {
            let (dx, dy, dz) =
                (position.x - xs[lane], position.y - ys[lane], position.z - zs[lane]);
            let (squared, best) = (dx * dx + dy * dy + dz * dz, self.best[lane]);
            let wins = precedes((squared, point), (best, self.found[lane]));
            self.found[lane] = select(wins, point, self.found[lane]);
            self.best[lane] = select(squared < best, squared, best);
        }
    }
}

impl Floors {
    #[inline(always)]
    fn below(&self, squared: &[f64; LANES], points: &[f64; LANES]) -> u32 {
        let mut lanes = [0; LANES];
        for lane in 0..LANES {
            let own = (self.squared[lane], self.lowest);
            lanes[lane] = -i8::from(precedes(own, (squared[lane], points[lane])));
        }
        signs(lanes)
    }
}

/// Whether one squared distance and index comes before another, without a branch.
#[inline(always)]
fn precedes(one: (f64, f64), other: (f64, f64)) -> bool {
    (one.0 < other.0) | (one.0 == other.0) & (one.1 < other.1)
}

/// The step from `x` to the nearest number in `low..=high`.
#[inline(always)]
fn outside(x: f64, low: f64, high: f64) -> f64 {
    let raised = select(x > low, x, low);
    select(raised < high, raised, high) - x
}
