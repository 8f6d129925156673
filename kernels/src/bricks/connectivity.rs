//! The pieces of a build, and an order in which it can be put together.

use glam::DVec3;

use super::cover::Cover;
use super::lattice::{Block, Grid};
use super::pieces::Pieces;
use super::{CornerColumns, Lattice};
use crate::boxes::Placements;
use crate::geometry::Attributes;
use crate::memory::Buffer;
use crate::meter::Meter;
use crate::sort::sort_by;
use crate::{Exec, MORSEL, Result, ensure};

/// How far an entry of a quarter turn's matrix may be from exact. Turns that are composed in f32 are
/// well within it.
const TURN_TOLERANCE: f64 = 1e-5;

/// How some bricks hold together. A point that covers no site has −1 in both lists.
#[derive(Debug)]
pub struct Connectivity {
    /// The piece of each point. They are numbered by the lowest rank among their bricks.
    pub pieces: Buffer<i32>,
    /// How many pieces there are.
    pub piece_count: usize,
    /// The step in which each point is placed, or −1 if its piece does not reach the ground.
    pub steps: Buffer<i32>,
    /// How many steps there are.
    pub step_count: usize,
}

impl Connectivity {
    /// Takes the box of each of `points`, under its transform, as a brick.
    pub fn of(
        exec: &Exec,
        lattice: Lattice,
        points: &Attributes,
        corners: CornerColumns,
    ) -> Result<Self> {
        let grid = grid(exec, lattice, points, corners)?;
        let (blocks, mut links) = (&*grid.blocks, Vec::new());
        let cover = Cover::of_disjoint(exec, blocks)?;
        Meter::work(exec, "steps of linking bricks")
            .run(|tally| cover.links(blocks, tally, |link| links.push(link)))?;
        drop(cover);
        let _charge = exec.charge(size_of_val(&*links) + blocks.len() * Pieces::BYTES_EACH)?;

        let (mut pieces, mut steps) =
            (exec.filled(points.len(), -1)?, exec.filled(points.len(), -1)?);
        let piece_count = number_pieces(exec, blocks, &links, &mut pieces)?;
        let step_count = number_steps(exec, blocks, &links, &mut steps)?;
        Ok(Self { pieces, piece_count, steps, step_count })
    }
}

fn grid(
    exec: &Exec,
    lattice: Lattice,
    points: &Attributes,
    corners: CornerColumns,
) -> Result<Grid> {
    if points.is_empty() {
        return Ok(Grid::default());
    }
    let placements = Placements::of(points)?;
    lattice.snap(exec, points, |point| {
        let placement = placements.get(point)?;
        let [across, up, _] = placement.rows;
        ensure!(
            up.abs_diff_eq(DVec3::Y, TURN_TOLERANCE)
                && across.x.abs().min(across.z.abs()) <= TURN_TOLERANCE,
            "the \"rot\" of point {point} is not a whole number of quarter turns about y, so its \
             brick is not on the lattice; turn the build after this node"
        );
        // Such a turn takes opposite corners to opposite corners.
        let [one, other] = corners.get(point).map(|corner| placement.world(corner).as_dvec3());
        let is_swapped = other.cmplt(one);
        Ok([DVec3::select(is_swapped, other, one), DVec3::select(is_swapped, one, other)])
    })
}

/// Writes each brick's piece, by point, and counts the pieces.
fn number_pieces(
    exec: &Exec,
    blocks: &[Block],
    links: &[[u32; 2]],
    out: &mut [i32],
) -> Result<usize> {
    let mut pieces = Pieces::new(blocks.len());
    for links in links.chunks(MORSEL) {
        exec.check()?;
        links.iter().for_each(|&[lower, upper]| pieces.join(lower, upper));
    }
    let roots = &*exec.collect(blocks.len(), |block| pieces.root(block as u32))?;
    let by_root = &mut *exec.filled(blocks.len(), u32::MAX)?;
    for (block, &root) in blocks.iter().zip(roots) {
        by_root[root as usize] = block.rank.min(by_root[root as usize]);
    }
    let mut order = exec.select(blocks.len(), |block| roots[block] as usize == block)?;
    sort_by(exec, &mut order, |&a, &b| by_root[a as usize].cmp(&by_root[b as usize]))?;
    order.iter().zip(0..).for_each(|(&root, number)| by_root[root as usize] = number);
    for (block, &root) in blocks.iter().zip(roots) {
        out[block.point as usize] = by_root[root as usize].cast_signed();
    }
    Ok(order.len())
}

/// Writes each brick's step, by point, and counts the steps. A step takes the bricks of one level
/// that have something to be joined to, and those lower ones that hang from them.
fn number_steps(
    exec: &Exec,
    blocks: &[Block],
    links: &[[u32; 2]],
    out: &mut [i32],
) -> Result<usize> {
    let starts = &mut *exec.filled(blocks.len() + 1, 0_usize)?;
    links.as_flattened().iter().for_each(|&block| starts[block as usize] += 1);
    (1..starts.len()).for_each(|block| starts[block] += starts[block - 1]);
    let linked = &mut *exec.buffer::<u32>(2 * links.len())?;
    for (own, other) in links.iter().flat_map(|&[lower, upper]| [(lower, upper), (upper, lower)]) {
        starts[own as usize] -= 1;
        linked[starts[own as usize]] = other;
    }
    let linked =
        |block: usize| linked[starts[block]..starts[block + 1]].iter().map(|&it| it as usize);

    let steps = &mut *exec.filled(blocks.len(), -1)?;
    let (mut step, mut end, mut placing) = (0, 0, Vec::new());
    for level in blocks.chunk_by(|a, b| a.low[1] == b.low[1]) {
        exec.check()?;
        let has_hold =
            |&block: &usize| level[0].low[1] == 0 || linked(block).any(|it| steps[it] >= 0);
        placing.extend((end..end + level.len()).filter(has_hold));
        end += level.len();
        placing.iter().for_each(|&block| steps[block] = step);
        let next = step + i32::from(!placing.is_empty());
        while let Some(block) = placing.pop() {
            for other in linked(block).filter(|&other| other < end) {
                if steps[other] < 0 {
                    steps[other] = step;
                    placing.push(other);
                }
            }
        }
        step = next;
    }
    blocks.iter().zip(&*steps).for_each(|(block, &step)| out[block.point as usize] = step);
    Ok(step as usize)
}
