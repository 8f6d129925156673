//! Covering a small region by cutting its bounding rectangle in two, again and again.

use rustc_hash::FxHashMap;

use super::options::{Choice, Options};
use super::{Cost, Verdict};
use crate::Result;
use crate::bricks::NONE;
use crate::meter::Tally;

/// The largest bounding rectangle that is tried.
const LARGEST_AREA: u64 = 2048;

/// A corner, as x and z, and a width and depth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rectangle([u16; 2], [u16; 2]);

#[derive(Clone, Copy)]
enum Tiling {
    None,
    Empty,
    Brick(Choice),
    Cut(u16),
}

impl Rectangle {
    /// Its low and high part, for each cut across x and then each across z.
    fn parts(self, cut: u16) -> Option<[Self; 2]> {
        let Self([x, z], [width, depth]) = self;
        match (cut + 1).checked_sub(width) {
            None => Some([
                Self([x, z], [cut + 1, depth]),
                Self([x + cut + 1, z], [width - cut - 1, depth]),
            ]),
            Some(past) => (past + 1 < depth).then(|| {
                [
                    Self([x, z], [width, past + 1]),
                    Self([x, z + past + 1], [width, depth - past - 1]),
                ]
            }),
        }
    }
}

/// The region laid out on its bounding rectangle. Each table has a row and a column more than that.
struct Map<'a, 'b> {
    options: &'b Options<'a, 'b>,
    stride: usize,
    cells: Vec<u32>,
    /// How many cells, and how many grips, are at a lower x and z.
    sums: Vec<[i32; 2]>,
    /// By width and depth: the shape of that size, and the largest area of one that is no larger.
    shapes: Vec<(u32, u64)>,
}

/// A cover, if cuts find one before the cost is over its limit.
pub(super) fn tile<'a>(
    options: &Options<'a, '_>,
    cost: &mut Cost,
    tally: &mut Tally,
) -> Result<Verdict<'a>> {
    if u64::from(options.size[0]) * u64::from(options.size[1]) > LARGEST_AREA {
        return Ok(Verdict::Open);
    }
    let (map, whole) = (Map::new(options), Rectangle([0; 2], options.size.map(|side| side as u16)));
    let mut known = FxHashMap::default();
    // The rectangles that wait for an answer, each with the cut that it is trying.
    let mut waiting = vec![(whole, None)];
    while let Some((rectangle, trying)) = waiting.pop() {
        let next_cut = match trying.and_then(|cut| Some((cut, rectangle.parts(cut)?))) {
            None => {
                cost.spent += 1;
                map.without_cuts(rectangle).ok_or(0)
            }
            Some((cut, parts)) => {
                let mut answers = parts.into_iter().map(|part| (part, known.get(&part)));
                match answers.find(|(_, tiling)| matches!(tiling, None | Some(Tiling::None))) {
                    None => Ok(Tiling::Cut(cut)),
                    Some((_, Some(_))) => Err(cut + 1),
                    Some((part, None)) => {
                        waiting.extend([(rectangle, trying), (part, None)]);
                        continue;
                    }
                }
            }
        };
        match next_cut {
            Err(cut) if rectangle.parts(cut).is_some() && !cost.is_over() => {
                cost.spent += 1;
                waiting.push((rectangle, Some(cut)));
            }
            settled => drop(known.insert(rectangle, settled.unwrap_or(Tiling::None))),
        }
        tally.add(1)?;
        if cost.is_over() {
            return Ok(Verdict::Open);
        }
    }

    let (mut plan, mut left) = (Vec::new(), vec![whole]);
    while let Some(rectangle) = left.pop() {
        match known[&rectangle] {
            Tiling::None => return Ok(Verdict::Open),
            Tiling::Empty => {}
            Tiling::Brick(choice) => plan.push(choice),
            Tiling::Cut(cut) => left.extend(rectangle.parts(cut).into_iter().flatten()),
        }
    }
    Ok(options.solved_by(plan))
}

impl<'a, 'b> Map<'a, 'b> {
    fn new(options: &'b Options<'a, 'b>) -> Self {
        let [stride, rows] = options.size.map(|side| side as usize + 1);
        let len = stride * rows;
        let (mut cells, mut sums, mut shapes) =
            (vec![NONE; len], vec![[0; 2]; len], vec![(NONE, 0); len]);
        for (place, cell) in options.cells.iter().enumerate() {
            let slot = cell.z as usize * stride + cell.x as usize;
            cells[slot] = place as u32;
            sums[slot + stride + 1] = [1, options.grips[place].into()];
        }
        for (shape, place) in options.shapes.iter().zip(0..) {
            shapes[shape.depth as usize * stride + shape.width as usize] = (place, shape.area());
        }
        for slot in (stride..len).filter(|slot| slot % stride != 0) {
            let (west, south, both) = (slot - 1, slot - stride, slot - stride - 1);
            sums[slot] =
                [0, 1].map(|k| sums[slot][k] + sums[west][k] + sums[south][k] - sums[both][k]);
            shapes[slot].1 = shapes[slot].1.max(shapes[west].1).max(shapes[south].1);
        }
        Self { options, stride, cells, sums, shapes }
    }

    /// A rectangle's tiling, if that can be told without cutting it.
    fn without_cuts(&self, Rectangle([x, z], [width, depth]): Rectangle) -> Option<Tiling> {
        let slot = |x: u16, z: u16| usize::from(z) * self.stride + usize::from(x);
        let [cells, grips] = [0, 1].map(|k| {
            let sum = |x, z| self.sums[slot(x, z)][k];
            (sum(x + width, z + depth) - sum(x, z + depth) - sum(x + width, z) + sum(x, z)) as u64
        });
        let ((shape, largest), anchor) = (self.shapes[slot(width, depth)], self.cells[slot(x, z)]);
        if cells == 0 {
            Some(Tiling::Empty)
        } else if cells > grips * largest {
            Some(Tiling::None)
        } else {
            let choice = Choice { anchor, shape };
            let is_option = anchor != NONE && shape != NONE && self.options.contains(choice);
            is_option.then_some(Tiling::Brick(choice))
        }
    }
}
