//! Voronoi cells in XZ, each cut from a square by the neighbours of its site.
//!
//! The order of the cuts decides the corners' last bits, and which comes first, so every cut that
//! changes a cell is made, in canonical order. A `batch` of sites shares lists of those `nearby`,
//! and takes `turns` to cut, each on a `ring` of a few corners. A site that does not fit there is
//! cut `alone`, on an `outline`.

mod alone;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod batch;
mod nearby;
mod outline;
mod ring;
#[cfg(test)]
mod tests;
mod turns;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3Swizzles;

use self::alone::{Neighbours, RankTree};
use self::batch::Batch;
use self::outline::Outline;
use super::ranks::RankedCloud;
use crate::geometry::{Domain, Geometry, Numbers, POLYLINE, Plane, Topology, Type, Vectors};
use crate::memory::{Buffer, prefetch};
use crate::meter::{Meter, Tally};
use crate::paths::Blocks;
use crate::{Exec, Result};

/// Searches that compare more points than this are slower than passing over what cannot cut.
const WIDE: usize = 2048;
/// Searches that compare no more points than this leave a batch too little to do.
const NARROW: usize = 8;
/// How many cells early their corners are fetched into the cache.
const AHEAD: usize = 16;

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

/// How the neighbours of the sites are found.
#[derive(Clone, Copy)]
enum Method<'a> {
    Lists,
    /// Only for positions that f32 holds.
    Batches,
    Walks(&'a RankTree),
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
                cut_all(exec, cloud, Method::Walks(&RankTree::new(exec, cloud)?), position.ty())?
            }
            Some(cloud) => {
                cloud.admit_searches(exec)?;
                let batches = position.ty() == Type::F32 && cloud.has_wide_searches(NARROW)?;
                let method = if batches { Method::Batches } else { Method::Lists };
                cut_all(exec, cloud, method, position.ty())?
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
        let corners: Vec<&[Corner]> = corners.iter().map(|corners| &**corners).collect();
        let corners_of = |cell: Cell| {
            &corners[cell.task as usize][cell.start as usize..][..cell.corners as usize]
        };
        let [x, z] = rings.fill(exec, |index| {
            // Cells that follow each other were cut far apart.
            let ahead = corners_of(cell((index + AHEAD).min(len - 1)));
            ahead.first().into_iter().chain(ahead.last()).for_each(prefetch);
            let corners = corners_of(cell(index));
            move |corner| corners[corner]
        })?;
        // By way of one copy for each cell, so that the many for its corners read in order.
        let sources = exec.collect(len, |cell| order[certified[cell] as usize])?;
        let y = position.planes()[1].gather(exec, &sources)?;
        let at_zero = [0; 3].map(Plane::Uniform);
        let owners = sites.points().clone().gather_to(exec, &sources, at_zero)?;
        let sources = rings.repeat(exec, |cell| cell as u32)?;
        let points =
            owners.gather_to(exec, &sources, [x.into(), y.gather(exec, &sources)?, z.into()])?;

        let mut cells = Geometry::cloud(points);
        cells.set_primitives(Topology::closed_rings(exec, &rings)?, POLYLINE);
        cells[Domain::Detail] = sites[Domain::Detail].gather(exec, &[0])?;
        Ok(Self { cells, areas: exec.collect(len, |index| cell(index).area)?, first_uncertified })
    }
}

/// The cell of each rank, and the corners that each task made.
fn cut_all(
    exec: &Exec,
    cloud: &RankedCloud,
    method: Method,
    ty: Type,
) -> Result<(Buffer<Cell>, Vec<Buffer<Corner>>)> {
    let (tests, size) = (Meter::work(exec, "tests of a cell's corners"), cloud.task_size());
    let made = Meter::elements(exec, size_of::<Corner>(), "cell corners");
    let parts = exec.workers.morsels(cloud.ranks.len(), size, |slots| {
        made.run(|made| tests.run(|tests| cut_cells(exec, cloud, method, slots, ty, made, tests)))
    })?;
    let mut by_rank = exec.filled(cloud.order.len(), Cell::zeroed())?;
    let places = &mut *by_rank;
    for (task, ((cells, _), ranks)) in (0..).zip(parts.iter().zip(cloud.ranks.chunks(size))) {
        for (&cell, &rank) in cells.iter().zip(ranks) {
            places[rank as usize] = Cell { task, ..cell };
        }
    }
    if let Method::Walks(wide) = method {
        let ranks = &*cloud.ranks;
        for (&rank, &first) in ranks.iter().zip(wide.firsts.iter()) {
            places[rank as usize] = places[ranks[first as usize] as usize];
        }
    }
    Ok((by_rank, parts.into_iter().map(|(_, corners)| corners).collect()))
}

fn cut_cells(
    exec: &Exec,
    cloud: &RankedCloud,
    method: Method,
    slots: Range<usize>,
    ty: Type,
    made: &mut Tally,
    tests: &mut Tally,
) -> Result<(Vec<Cell>, Buffer<Corner>)> {
    let (search, radii) = (cloud.index.search(), cloud.radii());
    // A cell has six corners on average.
    let (mut cells, mut corners) =
        (Vec::with_capacity(slots.len()), Vec::with_capacity(slots.len() * 25 / 4));
    let (mut outline, mut neighbours) = (Outline::default(), Neighbours::new(method));
    // Sites on one spot do not cut each other, so a pile of them needs one cell.
    let key = |slot| search.position(slot).with_y(radii(slot)).to_array().map(f64::to_bits);
    let is_repeat = |slot: usize| match method {
        Method::Walks(wide) => wide.firsts[slot] as usize != slot,
        _ => slot > slots.start && key(slot) == key(slot - 1),
    };
    let mut batch = Batch::default();
    for start in slots.clone().step_by(batch::SITES) {
        let part = start..slots.end.min(start + batch::SITES);
        if let Method::Batches = method {
            batch.cut(exec, cloud, part.clone().filter(|&slot| !is_repeat(slot)), tests)?;
        }
        let mut rings = batch.rings().peekable();
        for slot in part {
            if let Some((_, ring)) = rings.next_if(|&(next, _)| next == slot) {
                ring.copy_to(&mut outline);
            } else if is_repeat(slot) {
                cells.push(cells.last().copied().unwrap_or(Cell::zeroed()));
                continue;
            } else {
                neighbours.cut(cloud, slot, &mut outline, tests)?;
            }
            let site = search.position(slot).xz();
            outline.merge(site);
            let kept = if outline.is_certified(radii(slot)) { &outline.corners[..] } else { &[] };
            made.add(kept.len())?;
            let (start, area) = (corners.len() as u32, outline.area() as f32);
            cells.push(Cell { task: 0, start, corners: kept.len() as u32, area });
            corners.extend(
                kept.iter().map(|&corner| (site + corner).to_array().map(|x| ty.encode(x))),
            );
        }
    }
    Ok((cells, Buffer::copy_of(&corners)?))
}
