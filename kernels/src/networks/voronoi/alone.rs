//! Cutting one cell at a time, which serves any site.

use glam::Vec3Swizzles;

use super::Method;
use super::outline::{Outline, is_neighbour};
use crate::memory::Buffer;
use crate::meter::Tally;
use crate::networks::ranks::RankedCloud;
use crate::spatial::effort::first_alike;
use crate::spatial::{Aabb, AscendingWalk, Bvh, MISS};
use crate::{Exec, Result};

/// The sites, sorted for searches that would each list too many.
pub(super) struct RankTree {
    /// Its items are ranks.
    tree: Bvh,
    /// The slot of each rank, or [`MISS`].
    slots: Buffer<u32>,
    /// For each slot, the first on the same spot with the same radius, which has the same cell.
    pub firsts: Buffer<u32>,
}

impl RankTree {
    pub fn new(exec: &Exec, cloud: &RankedCloud) -> Result<Self> {
        let (search, radii) = (cloud.index.search(), cloud.radii());
        let mut slots = exec.filled(cloud.order.len(), MISS)?;
        let by_rank = &mut *slots;
        cloud.ranks.iter().zip(0..).for_each(|(&rank, slot)| by_rank[rank as usize] = slot);
        let site =
            |rank: usize| (by_rank[rank] != MISS).then(|| search.position(by_rank[rank] as usize));
        let tree = Bvh::new(exec, by_rank.len(), |rank| site(rank).map(Aabb::at))?;
        let key = |slot| search.position(slot).with_y(radii(slot)).to_array().map(f64::to_bits);
        Ok(Self { tree, slots, firsts: first_alike(exec, cloud.ranks.len(), key)? })
    }
}

/// How a site's neighbours are found in canonical order.
pub(super) enum Neighbours<'a> {
    /// All of them are listed and sorted, each as its rank and then its slot.
    Listed(Vec<u64>),
    /// A walk passes over those that cannot cut. With it is the slot of each rank.
    Walked(AscendingWalk<'a>, &'a [u32]),
}

impl<'a> Neighbours<'a> {
    pub fn new(method: Method<'a>) -> Self {
        match method {
            Method::Walks(wide) => Self::Walked(AscendingWalk::new(&wide.tree), &wide.slots),
            Method::Lists | Method::Batches => Self::Listed(Vec::new()),
        }
    }

    /// Makes `outline` the cell of the site in a slot.
    pub fn cut(
        &mut self,
        cloud: &RankedCloud,
        slot: usize,
        outline: &mut Outline,
        tests: &mut Tally,
    ) -> Result<()> {
        let (search, ranks) = (cloud.index.search(), &*cloud.ranks);
        let (centre, radius) = (search.position(slot), cloud.radii()(slot));
        let site = centre.xz();
        outline.start(radius);
        match self {
            Self::Walked(walk, slots) => {
                walk.restart();
                while outline.corners.len() >= 3 {
                    let mut boxes = 1;
                    let next = walk.next(|bounds| {
                        boxes += 1;
                        bounds.distance_squared(centre) < radius * radius
                            && outline.may_be_cut(bounds.min.xz() - site, bounds.max.xz() - site)
                    });
                    tests.add(boxes * outline.corners.len())?;
                    let Some(rank) = next else { break };
                    let offset = search.position(slots[rank as usize] as usize) - centre;
                    if is_neighbour(offset.length_squared(), radius) {
                        outline.cut(offset.xz());
                    }
                }
            }
            Self::Listed(neighbours) if radius > 0.0 => {
                neighbours.clear();
                tests.add(
                    search.within(centre, radius, |other, squared| {
                        if is_neighbour(squared, radius) {
                            neighbours.push(u64::from(ranks[other]) << 32 | other as u64);
                        }
                    }) / 16,
                )?;
                neighbours.sort_unstable();
                for &neighbour in &*neighbours {
                    if outline.corners.len() < 3 {
                        break;
                    }
                    tests.add(outline.corners.len())?;
                    outline.cut(search.position(neighbour as u32 as usize).xz() - site);
                }
            }
            Self::Listed(_) => {}
        }
        Ok(())
    }
}
