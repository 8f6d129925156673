//! Voronoi cells in XZ, each cut from a square by the neighbours of its site.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec3Swizzles};

use super::ranks::RankedCloud;
use crate::geometry::{Domain, Geometry, Numbers, POLYLINE, Topology, Type, Vectors};
use crate::memory::Buffer;
use crate::meter::{Meter, Tally};
use crate::paths::Blocks;
use crate::spatial::effort::first_alike;
use crate::spatial::{Aabb, AscendingWalk, Bvh, MISS};
use crate::{Exec, Result};

/// Searches that compare more points than this are slower than passing over what cannot cut.
const WIDE: usize = 2048;

/// The cells that no site beyond their own radius could change.
#[derive(Debug)]
pub struct Voronoi {
    /// A closed polyline for each, over copies of its site, in the sites' canonical order.
    pub cells: Geometry,
    /// The area of each.
    pub areas: Buffer<f32>,
    /// The first site in that order that has a radius but no cell.
    pub first_uncertified: Option<usize>,
}

/// A corner's X and Z, as `P` stores them.
type Corner = [u32; 2];

/// One site's result. It has no corners unless it is certified.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    task: u32,
    /// Its place among that task's corners.
    start: u32,
    corners: u32,
    area: f32,
}

impl Voronoi {
    /// The cells of the points of `sites`.
    pub fn new(exec: &Exec, sites: &Geometry, radius: Numbers) -> Result<Self> {
        let position = sites.points().require_vector("P")?;
        let Vectors([x, _, z]) = position.vectors();
        let flat = Vectors([x, Numbers::Constant(0.0), z]);
        let cloud = RankedCloud::new(exec, sites.points(), flat, radius)?;
        let (by_rank, corners) = match &cloud {
            Some(cloud) if cloud.has_wide_searches(WIDE)? => {
                cut_all(exec, cloud, Some(&RankTree::new(exec, cloud)?), position.ty())?
            }
            Some(cloud) => {
                cloud.admit_searches(exec)?;
                cut_all(exec, cloud, None, position.ty())?
            }
            None => Default::default(),
        };
        let order = cloud.map(|cloud| cloud.order).unwrap_or_default();
        let (by_rank, order) = (&*by_rank, &*order);
        let missing = order.iter().zip(by_rank).filter(|(_, cell)| cell.corners == 0);
        let first_uncertified =
            missing.map(|(&site, _)| site as usize).find(|&site| radius.get(site) > 0.0);

        let certified = exec.select(by_rank.len(), |rank| by_rank[rank].corners > 0)?;
        let (len, certified) = (certified.len(), &*certified);
        let cell = |cell: usize| by_rank[certified[cell] as usize];
        let rings = Blocks::new(exec, len, 16, "cell corners", |i| Ok(cell(i).corners.into()))?;
        let corners: Vec<&[Corner]> = corners.iter().map(Vec::as_slice).collect();
        let [x, z] = rings.fill(exec, |index| {
            let Cell { task, start, .. } = cell(index);
            let corners = &corners[task as usize][start as usize..];
            move |corner| corners[corner]
        })?;
        let sources = rings.repeat(exec, |cell| order[certified[cell] as usize])?;
        let y = position.planes()[1].gather(exec, &sources)?;
        let points = sites.points().clone().gather_to(exec, &sources, [x.into(), y, z.into()])?;

        let mut cells = Geometry::cloud(points);
        cells.set_primitives(Topology::closed_rings(exec, &rings)?, POLYLINE);
        cells[Domain::Detail] = sites[Domain::Detail].gather(exec, &[0])?;
        Ok(Self { cells, areas: exec.collect(len, |index| cell(index).area)?, first_uncertified })
    }
}

/// The sites, sorted for searches that would each list too many.
struct RankTree {
    /// Its items are ranks.
    tree: Bvh,
    /// The slot of each rank, or [`MISS`].
    slots: Buffer<u32>,
    /// For each slot, the first on the same spot with the same radius, which has the same cell.
    firsts: Buffer<u32>,
}

impl RankTree {
    fn new(exec: &Exec, cloud: &RankedCloud) -> Result<Self> {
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

/// The cell of each rank, and the corners that each task made.
fn cut_all(
    exec: &Exec,
    cloud: &RankedCloud,
    wide: Option<&RankTree>,
    ty: Type,
) -> Result<(Buffer<Cell>, Vec<Vec<Corner>>)> {
    let (tests, size) = (Meter::work(exec, "tests of a cell's corners"), cloud.task_size());
    let made = Meter::elements(exec, size_of::<Corner>(), "cell corners");
    let parts = exec.workers.morsels(cloud.ranks.len(), size, |slots| {
        made.run(|made| {
            tests.run(|tests| {
                exec.isa.run(
                    #[inline(always)]
                    || cut_cells(cloud, wide, slots, ty, made, tests),
                )
            })
        })
    })?;
    let mut by_rank = exec.filled(cloud.order.len(), Cell::zeroed())?;
    let places = &mut *by_rank;
    for (task, ((cells, _), ranks)) in (0..).zip(parts.iter().zip(cloud.ranks.chunks(size))) {
        for (&cell, &rank) in cells.iter().zip(ranks) {
            places[rank as usize] = Cell { task, ..cell };
        }
    }
    if let Some(wide) = wide {
        let ranks = &*cloud.ranks;
        for (&rank, &first) in ranks.iter().zip(wide.firsts.iter()) {
            places[rank as usize] = places[ranks[first as usize] as usize];
        }
    }
    Ok((by_rank, parts.into_iter().map(|(_, corners)| corners).collect()))
}

#[inline(always)]
fn cut_cells(
    cloud: &RankedCloud,
    wide: Option<&RankTree>,
    slots: Range<usize>,
    ty: Type,
    made: &mut Tally,
    tests: &mut Tally,
) -> Result<(Vec<Cell>, Vec<Corner>)> {
    let (search, ranks, radii) = (cloud.index.search(), &*cloud.ranks, cloud.radii());
    let (mut cells, mut corners) = (Vec::with_capacity(slots.len()), Vec::new());
    let (mut outline, mut neighbours, mut previous) = (Outline::default(), Vec::new(), None);
    let mut walk = wide.map(|wide| (AscendingWalk::new(&wide.tree), &*wide.slots));
    for slot in slots {
        if wide.is_some_and(|wide| wide.firsts[slot] as usize != slot) {
            cells.push(Cell::zeroed());
            continue;
        }
        let (centre, radius) = (search.position(slot), radii(slot));
        let site = centre.xz();
        // Sites on one spot do not cut each other, so a pile of them needs one search.
        let key = Some([site.x, site.y, radius].map(f64::to_bits));
        if let (true, Some(&same)) = (std::mem::replace(&mut previous, key) == key, cells.last()) {
            cells.push(same);
            continue;
        }
        // The order of the cuts decides the corners' last bits, and which comes first.
        outline.start(radius);
        let is_neighbour = |squared: f64| 0.0 < squared && squared < radius * radius;
        if let Some((walk, slots)) = &mut walk {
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
                if is_neighbour(offset.length_squared()) {
                    outline.cut(offset.xz());
                }
            }
        } else if radius > 0.0 {
            neighbours.clear();
            tests.add(
                search.within(centre, radius, |other, squared| {
                    if is_neighbour(squared) {
                        neighbours.push(u64::from(ranks[other]) << 32 | other as u64);
                    }
                }) / 16,
            )?;
            neighbours.sort_unstable();
            for &neighbour in &neighbours {
                if outline.corners.len() < 3 {
                    break;
                }
                tests.add(outline.corners.len())?;
                outline.cut(search.position(neighbour as u32 as usize).xz() - site);
            }
        }
        outline.merge(site);
        let kept = if outline.is_certified(radius) { &outline.corners[..] } else { &[] };
        made.add(kept.len())?;
        let (start, area) = (corners.len() as u32, outline.area() as f32);
        cells.push(Cell { task: 0, start, corners: kept.len() as u32, area });
        corners.extend(kept.iter().map(|&corner| (site + corner).to_array().map(|x| ty.encode(x))));
    }
    Ok((cells, corners))
}

/// A cell being cut, relative to its site.
#[derive(Default)]
struct Outline {
    corners: Vec<DVec2>,
    spare: Vec<DVec2>,
}

impl Outline {
    #[inline(always)]
    fn start(&mut self, radius: f64) {
        let square = [[-radius, -radius], [-radius, radius], [radius, radius], [radius, -radius]];
        self.corners.clear();
        self.corners.extend(square.map(DVec2::from));
    }

    /// Whether a neighbour between `low` and `high` may cut the cell, now or after other cuts. Those
    /// only shrink it, but for rounding.
    fn may_be_cut(&self, low: DVec2, high: DVec2) -> bool {
        const ROUNDING: f64 = 1e-11;
        /// In a larger cell a cut may overflow, and leave corners that anything cuts.
        const LARGEST: f64 = 1e100;
        let size: f64 = self.corners.iter().map(|corner| corner.abs().element_sum()).sum();
        let furthest = high.max(-low).element_sum();
        let is_safe = |&corner: &DVec2| {
            let worst = corner.max(low).min(high);
            2.0 * corner.dot(worst) - worst.length_squared()
                < -ROUNDING * (size + furthest) * furthest
        };
        furthest > 0.0 && !(size < LARGEST && self.corners.iter().all(is_safe))
    }

    /// Removes what is nearer to the neighbour than to the site.
    #[inline(always)]
    fn cut(&mut self, neighbour: DVec2) {
        let squared = neighbour.length_squared();
        let excess = |corner: DVec2| 2.0 * corner.dot(neighbour) - squared;
        if self.corners.iter().fold(true, |all, &corner| all & (excess(corner) <= 0.0)) {
            return;
        }
        // Both candidates are written, and kept or not without a branch to mispredict.
        self.spare.resize(2 * self.corners.len(), DVec2::ZERO);
        let (mut kept, mut from) = (0, self.corners[0]);
        let mut at_from = excess(from);
        for next in 1..=self.corners.len() {
            let to = self.corners[if next == self.corners.len() { 0 } else { next }];
            let at_to = excess(to);
            self.spare[kept] = from;
            kept += usize::from(at_from <= 0.0);
            self.spare[kept] = from + (to - from) * (at_from / (at_from - at_to));
            kept += usize::from((at_from < 0.0) & (at_to > 0.0) | (at_from > 0.0) & (at_to < 0.0));
            (from, at_from) = (to, at_to);
        }
        self.spare.truncate(kept);
        std::mem::swap(&mut self.corners, &mut self.spare);
    }

    /// Drops corners that would be stored on top of the one before.
    #[inline(always)]
    fn merge(&mut self, site: DVec2) {
        let stored = |corner: DVec2| (site + corner).as_vec2();
        self.corners.dedup_by_key(|corner| stored(*corner));
        if matches!(self.corners[..], [first, .., last] if stored(first) == stored(last)) {
            self.corners.pop();
        }
    }

    /// A site beyond the radius has its bisector beyond half of it, so could not cut such a cell.
    #[inline(always)]
    fn is_certified(&self, radius: f64) -> bool {
        let is_inside = |corner: &DVec2| corner.length_squared() < radius * radius * 0.25;
        self.corners.len() >= 3 && self.corners.iter().all(is_inside)
    }

    #[inline(always)]
    fn area(&self) -> f64 {
        let edges =
            self.corners.iter().zip(self.corners.iter().skip(1).chain(self.corners.first()));
        edges.map(|(from, to)| from.x * to.y - to.x * from.y).sum::<f64>().abs() * 0.5
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spatial::tests::awkward_clouds;

    #[test]
    fn a_tree_makes_the_cuts_that_listing_every_neighbour_does() {
        let (exec, varied) = (Exec::inline(), [3e38, 3.0, 0.0, 50.0, 1e7].repeat(24));
        for (name, points) in awkward_clouds(1, varied.len()) {
            let Vectors([x, _, z]) = points.require_vector("P").unwrap().vectors();
            for radius in [Numbers::F32(&varied), Numbers::Constant(1e200)] {
                let flat = Vectors([x, Numbers::Constant(0.0), z]);
                let cloud = RankedCloud::new(&exec, &points, flat, radius).unwrap().unwrap();
                let [listed, searched] =
                    [None, Some(&RankTree::new(&exec, &cloud).unwrap())].map(|wide| {
                        let (cells, corners) = cut_all(&exec, &cloud, wide, Type::F32).unwrap();
                        let outline = |cell: &Cell| {
                            let corners = &corners[cell.task as usize][cell.start as usize..];
                            (
                                corners[..cell.corners as usize].to_vec(),
                                crate::hash::bits(cell.area),
                            )
                        };
                        Vec::from_iter(cells.iter().map(outline))
                    });
                assert_eq!(listed, searched, "{name}");
            }
        }
    }
}
