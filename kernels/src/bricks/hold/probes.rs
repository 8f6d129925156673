//! Refuting a region by following what each option of one site would force.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Cost;
use super::options::{Choice, Options};
use super::regions::Cell;
use crate::Result;
use crate::meter::Tally;

/// How many sites are examined.
const SITES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rectangle {
    x: u32,
    z: u32,
    end_x: u32,
    end_z: u32,
}

/// What is left for a site that nothing taken covers.
enum Left {
    Nothing,
    One(Rectangle),
    /// Several options, or the site is covered.
    Enough,
}

struct Probes<'a, 'b> {
    options: &'b Options<'a, 'b>,
    cost: &'b mut Cost,
    /// The first options of each cell, as many as have been needed.
    listed: Vec<Vec<Rectangle>>,
    taken: Vec<Rectangle>,
    /// The last cell that refuted an option, which is likely to refute the next.
    witness: Option<usize>,
    found: Vec<Choice>,
}

/// Whether the region surely has no cover.
pub(super) fn refute(options: &Options, cost: &mut Cost, tally: &mut Tally) -> Result<bool> {
    let (len, [width, depth]) = (options.cells.len(), options.size.map(u64::from));
    let greatest = options.least_areas.iter().copied().max().unwrap_or_default();
    let areas = options.areas.partition_point(|&area| area <= greatest.into()) as u64;
    cost.spent = ((width + 1) * (depth + 1)).saturating_mul(areas).saturating_add(4 * len as u64);
    if cost.is_over() {
        return Ok(false);
    }
    let (listed, mut answers) = (vec![Vec::new(); len], FxHashMap::default());
    let mut probes =
        Probes { options, cost, listed, taken: Vec::new(), witness: None, found: Vec::new() };
    'cells: for cell in suspects(options) {
        if probes.cost.is_over() {
            break;
        }
        for place in 0..options.counts[cell] as usize {
            let option = probes.option(cell, place, tally)?;
            let is_refuted =
                answers.get(&option).map_or_else(|| probes.ask(option, tally), |&it| Ok(it))?;
            answers.insert(option, is_refuted);
            if !is_refuted {
                continue 'cells;
            }
        }
        return Ok(!probes.cost.is_over());
    }
    Ok(false)
}

/// The cells to examine: those that only large bricks can hold, by turns with such cells that are
/// spread over the region.
fn suspects(options: &Options) -> Vec<usize> {
    let mut hardest: Vec<usize> = (0..options.cells.len()).collect();
    hardest.sort_by_key(|&cell| (Reverse(options.least_areas[cell]), options.counts[cell]));
    let mut spread = hardest.clone();
    spread.sort_by_key(|&cell| match options.cells[cell].x | options.cells[cell].z {
        0 => 0,
        bits => 5 - bits.trailing_zeros().min(4),
    });
    let mut seen = vec![false; hardest.len()];
    let by_turns = hardest.into_iter().zip(spread).flat_map(<[usize; 2]>::from);
    by_turns.filter(|&cell| !std::mem::replace(&mut seen[cell], true)).take(SITES).collect()
}

impl Probes<'_, '_> {
    /// One of the options that contain a cell.
    #[inline]
    fn option(&mut self, cell: usize, place: usize, tally: &mut Tally) -> Result<Rectangle> {
        if place >= self.listed[cell].len() {
            let (options, enough) = (self.options, 2 * place + 4);
            options.containing(cell, |word| options.masks[word], enough, &mut self.found, tally)?;
            let rectangle = |&choice: &Choice| {
                let (Cell { x, z, .. }, shape) =
                    (options.cells[choice.anchor as usize], options.shape(choice));
                Rectangle { x, z, end_x: x + shape.width, end_z: z + shape.depth }
            };
            self.listed[cell] = self.found.iter().take(enough).map(rectangle).collect();
        }
        Ok(self.listed[cell][place])
    }

    /// Whether taking an option, and all that it forces, leaves a site with none.
    fn ask(&mut self, option: Rectangle, tally: &mut Tally) -> Result<bool> {
        self.taken.clear();
        self.taken.push(option);
        if let Some(witness) = self.witness
            && matches!(self.look(witness, tally)?, Left::Nothing)
        {
            return Ok(true);
        }
        loop {
            let (mut forced, before) = (Vec::new(), self.cost.spent);
            for cell in 0..self.options.cells.len() {
                if self.cost.is_over() {
                    return Ok(false);
                }
                match self.look(cell, tally)? {
                    Left::Nothing => {
                        self.witness = Some(cell);
                        return Ok(true);
                    }
                    Left::One(only) => {
                        self.cost.spent += forced.len() as u64;
                        if !forced.contains(&only) {
                            forced.push(only);
                        }
                    }
                    Left::Enough => {}
                }
            }
            tally.add((self.cost.spent - before) as usize)?;
            if forced.is_empty() {
                return Ok(false);
            }
            for only in forced {
                if !self.is_clear(only) {
                    return Ok(true);
                }
                self.taken.push(only);
            }
        }
    }

    fn look(&mut self, cell: usize, tally: &mut Tally) -> Result<Left> {
        let Cell { x, z, .. } = self.options.cells[cell];
        if !self.is_clear(Rectangle { x, z, end_x: x + 1, end_z: z + 1 }) {
            return Ok(Left::Enough);
        }
        let mut left = Left::Nothing;
        for place in 0..self.options.counts[cell] as usize {
            let option = self.option(cell, place, tally)?;
            if self.is_clear(option) {
                let Left::Nothing = left else { return Ok(Left::Enough) };
                left = Left::One(option);
            }
        }
        Ok(left)
    }

    /// Whether nothing taken overlaps a rectangle.
    #[inline]
    fn is_clear(&mut self, own: Rectangle) -> bool {
        for other in &self.taken {
            self.cost.spent += 1;
            if own.x < other.end_x
                && other.x < own.end_x
                && own.z < other.end_z
                && other.z < own.end_z
            {
                return false;
            }
        }
        true
    }
}
