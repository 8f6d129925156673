//! A depth-first search for an exact cover, which jumps back to the brick that caused a dead end.

use std::collections::BTreeSet;

use super::options::{Choice, Options};
use super::{Cost, Verdict};
use crate::Result;
use crate::bricks::build::{Brick, Build};
use crate::meter::Tally;

/// Which free site gets the next brick.
#[derive(Clone, Copy)]
pub(super) enum Pick {
    First,
    FewestOptions,
}

/// The tries for one brick.
struct Frame {
    cell: usize,
    /// The moves that are left, the best last.
    moves: Vec<(f64, Choice)>,
    /// The move that is laid, and how many options were retired before it.
    current: Option<(Choice, usize)>,
    /// The earlier frames that its failures so far go back to.
    blame: BTreeSet<u32>,
}

struct Search<'a, 'b> {
    build: &'b mut Build<'a>,
    options: &'b Options<'a, 'b>,
    cost: &'b mut Cost,
    frames: Vec<Frame>,
    /// The options that no tried brick overlaps, and how many of them contain each cell. So a cell
    /// that has a brick has none, and a free cell has some unless the search is at a dead end.
    live: Vec<u64>,
    counts: Vec<u32>,
    retired: Vec<Choice>,
    /// The frame that retired each option, by anchor and shape.
    retired_by: Vec<u32>,
    found: Vec<Choice>,
}

/// Searches until the cost is over its limit. The build is left as it was.
pub(super) fn search<'a>(
    build: &mut Build<'a>,
    options: &Options<'a, '_>,
    pick: Pick,
    cost: &mut Cost,
    tally: &mut Tally,
) -> Result<Verdict<'a>> {
    // The cost starts at no less than this, so the limit bounds it.
    let slots = if cost.is_over() { 0 } else { options.cells.len() * options.shapes.len() };
    let laid = build.bricks.len();
    let mut search = Search {
        build,
        options,
        cost,
        frames: Vec::new(),
        live: options.masks.clone(),
        counts: options.counts.clone(),
        retired: Vec::new(),
        retired_by: vec![0; slots],
        found: Vec::new(),
    };
    let verdict = search.run(pick, tally);
    build.truncate(laid);
    verdict
}

impl<'a> Search<'a, '_> {
    fn run(&mut self, pick: Pick, tally: &mut Tally) -> Result<Verdict<'a>> {
        self.push_frame(pick, tally)?;
        while !self.cost.is_over() {
            let top = self.frames.len() - 1;
            self.undo(top);
            if let Some((_, choice)) = self.frames[top].moves.pop() {
                if let Some(stranded) = self.lay(top, choice, tally)? {
                    self.blame(top, stranded, tally)?;
                } else if !self.push_frame(pick, tally)? {
                    let tried = self.frames.iter().filter_map(|frame| Some(frame.current?.0));
                    return Ok(self.options.solved_by(tried.collect()));
                }
                continue;
            }
            self.blame(top, self.frames[top].cell, tally)?;
            let mut blame = std::mem::take(&mut self.frames[top].blame);
            let Some(latest) = blame.pop_last() else { return Ok(Verdict::Impossible) };
            let latest = latest as usize;
            (latest + 1..top).rev().for_each(|frame| self.undo(frame));
            self.frames.truncate(latest + 1);
            tally.add(blame.len() + self.frames[latest].blame.len())?;
            self.frames[latest].blame.append(&mut blame);
        }
        Ok(Verdict::Open)
    }

    /// Makes a frame for a free cell, if one is left.
    fn push_frame(&mut self, pick: Pick, tally: &mut Tally) -> Result<bool> {
        let (options, counts) = (self.options, &self.counts[..]);
        let cell = match pick {
            Pick::First => {
                let start = self.frames.last().map_or(0, |frame| frame.cell);
                (start..counts.len()).find(|&cell| counts[cell] > 0)
            }
            Pick::FewestOptions => {
                self.cost.spent += counts.len() as u64 / 16;
                tally.add(counts.len() / 16)?;
                let fewest = counts.iter().map(|count| count.wrapping_sub(1)).min();
                let fewest = fewest.and_then(|less_one| less_one.checked_add(1));
                fewest.and_then(|fewest| counts.iter().position(|&count| count == fewest))
            }
        };
        let Some(cell) = cell else { return Ok(false) };
        options.containing(cell, |word| self.live[word], usize::MAX, &mut self.found, tally)?;
        let mut moves = Vec::with_capacity(self.found.len());
        for &choice in self.found.iter().rev() {
            let placement = options.placement(choice);
            self.cost.spent +=
                1 + u64::from(placement.shape.width) + u64::from(placement.shape.depth);
            moves.push((self.build.score(placement, tally)?, choice));
        }
        moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.frames.push(Frame { cell, moves, current: None, blame: BTreeSet::new() });
        Ok(true)
    }

    /// Lays the top frame's move. Returns the first free cell that it leaves in no live option.
    fn lay(&mut self, top: usize, choice: Choice, tally: &mut Tally) -> Result<Option<usize>> {
        let (options, y, mut stranded) = (self.options, self.build.level.y, None);
        let placement = options.placement(choice);
        self.build.lay(Brick { placement, y, is_held: true, is_flagged: false })?;
        self.frames[top].current = Some((choice, self.retired.len()));
        for cell in options.rows(choice).flatten() {
            let left = self.counts[cell] as usize;
            options.containing(cell, |word| self.live[word], left, &mut self.found, tally)?;
            for &overlapping in &self.found {
                let ((word, bit), area) =
                    (options.bit(overlapping), options.shape(overlapping).area());
                self.live[word] &= !bit;
                self.retired_by[slot(options, overlapping)] = top as u32;
                self.cost.spent += area;
                tally.add(area as usize)?;
                for row in options.rows(overlapping) {
                    for (count, cell) in self.counts[row.clone()].iter_mut().zip(row) {
                        *count -= 1;
                        if *count == 0 && self.build.is_free(options.cells[cell].site as usize) {
                            stranded = stranded.or(Some(cell));
                        }
                    }
                }
            }
            self.retired.extend(&self.found);
        }
        Ok(stranded)
    }

    /// Takes back a frame's move, which must be the last that was laid, if it has one.
    fn undo(&mut self, frame: usize) {
        let Some((_, before)) = self.frames[frame].current.take() else { return };
        self.build.truncate(self.build.bricks.len() - 1);
        for choice in self.retired.drain(before..) {
            let (word, bit) = self.options.bit(choice);
            self.live[word] |= bit;
            for row in self.options.rows(choice) {
                self.counts[row].iter_mut().for_each(|count| *count += 1);
            }
        }
    }

    /// Has the top frame blame the earlier ones that retired an option containing a cell.
    fn blame(&mut self, top: usize, cell: usize, tally: &mut Tally) -> Result<()> {
        let options = self.options;
        let retired = |word: usize| options.masks[word] & !self.live[word];
        options.containing(cell, retired, usize::MAX, &mut self.found, tally)?;
        let mut last = top as u32;
        for &choice in &self.found {
            let frame = self.retired_by[slot(options, choice)];
            if frame != top as u32 && std::mem::replace(&mut last, frame) != frame {
                self.frames[top].blame.insert(frame);
            }
        }
        Ok(())
    }
}

fn slot(options: &Options, choice: Choice) -> usize {
    choice.anchor as usize * options.shapes.len() + choice.shape as usize
}
