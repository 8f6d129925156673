//! Laying levels again so that pieces in the air reach the ground.

use rustc_hash::FxHashMap;

use super::build::{Build, Placement};
use super::mason::{Mason, Outcome};
use super::sites::Level;
use crate::Result;
use crate::meter::Tally;

/// The most sites of the grid, covered or not, that all attempts together may lay again. It is part
/// of the result.
const ALLOWANCE: f64 = (1 << 20) as f64;

/// A finished build, and how the hold search of each level ended.
pub(super) struct Repair<'a, 'b> {
    pub mason: &'b mut Mason<'a>,
    pub levels: &'b [Level],
    pub outcomes: &'b mut [Outcome],
    pub grid_size: [u32; 3],
}

impl<'a> Repair<'a, '_> {
    /// If anything floats: the floating pieces and bricks before and after, the attempts and the
    /// successes.
    pub fn run(&mut self, tally: &mut Tally) -> Result<Option<[u32; 6]>> {
        let [pieces_before, bricks_before] = self.mason.build.floating();
        if pieces_before == 0 {
            return Ok(None);
        }
        let ([wide, high, deep], mut price) = (self.grid_size.map(f64::from), 0.0);
        let (mut attempts, mut successes) = (0, 0);
        'repair: loop {
            tally.add(self.mason.build.bricks.len())?;
            let floating = floating_bricks(&self.mason.build);
            for course in floating.chunk_by(|a, b| (a.piece, a.y) == (b.piece, b.y)) {
                let bricks = course.iter().map(|it| self.mason.build.bricks[it.brick as usize]);
                if bricks.clone().any(|brick| brick.is_flagged) {
                    continue;
                }
                price += wide * deep * (high - f64::from(course[0].y));
                if price > ALLOWANCE {
                    break;
                }
                attempts += 1;
                let marked: Vec<_> = bricks.map(|brick| brick.placement).collect();
                if self.attempt(course[0].y, &marked, tally)? {
                    successes += 1;
                    continue 'repair;
                }
            }
            break;
        }
        let [pieces, bricks] = self.mason.build.floating();
        let counts = [pieces_before, bricks_before, pieces, bricks, attempts, successes];
        Ok(Some(counts.map(|count| count as u32)))
    }

    /// Lays the levels from `y` up again, and keeps them if fewer bricks then float.
    fn attempt(&mut self, y: u32, marked: &[Placement], tally: &mut Tally) -> Result<bool> {
        let (build, first) = (&mut self.mason.build, self.levels.partition_point(|it| it.y < y));
        let (levels, kept) = (&self.levels[first..], build.bricks.partition_point(|it| it.y < y));
        let (removed, [_, floating]) = (build.bricks[kept..].to_vec(), build.floating());
        build.truncate(kept);

        let mut outcomes: Vec<Outcome> = Vec::new();
        for &level in levels {
            self.mason.build.begin(level);
            outcomes.push(self.mason.lay_level(if level.y == y { marked } else { &[] }, tally)?);
            if outcomes[0].failed_marks {
                break;
            }
        }
        let build = &mut self.mason.build;
        if !outcomes[0].failed_marks && build.floating()[1] < floating {
            self.outcomes[first..].copy_from_slice(&outcomes);
            return Ok(true);
        }

        build.truncate(kept);
        let mut removed = removed.into_iter().peekable();
        for &level in levels {
            tally.add(level.sites().len())?;
            build.begin(level);
            while let Some(brick) = removed.next_if(|brick| brick.y == level.y) {
                build.lay(brick)?;
            }
        }
        Ok(false)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Floating {
    /// The first brick of its piece.
    piece: u32,
    y: u32,
    brick: u32,
}

/// The bricks that are not grounded, piece by piece and in scan order.
fn floating_bricks(build: &Build) -> Vec<Floating> {
    let (mut floating, mut firsts) = (Vec::new(), FxHashMap::default());
    for (laid, brick) in build.bricks.iter().zip(0..) {
        if !build.is_grounded(brick) {
            let piece = *firsts.entry(build.piece(brick)).or_insert(brick);
            floating.push(Floating { piece, y: laid.y, brick });
        }
    }
    floating.sort_unstable();
    floating
}
