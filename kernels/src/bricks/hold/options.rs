//! The held placements that lie within a region.
//!
//! They are kept as one bit for each anchor and shape. Lists of those that contain each site would
//! be as long as all their areas together.

use std::ops::Range;

use super::Verdict;
use super::regions::{Cell, Region};
use crate::bricks::NONE;
use crate::bricks::build::{Build, Placement};
use crate::bricks::catalogue::Shape;
use crate::bricks::clearance::Clearance;
use crate::meter::Tally;
use crate::{Charge, Result};

/// One option. They are ordered by anchor, and then by shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Choice {
    /// The place of a cell in the region.
    pub anchor: u32,
    /// A place in [`Options::shapes`].
    pub shape: u32,
}

/// How a cell lies among the others.
#[derive(Clone, Copy)]
struct Links {
    /// How many cells follow each other to the west of it, and to the south.
    west: u32,
    south: u32,
    /// Its place in [`Options::by_lane`].
    lane: u32,
}

pub(super) struct Options<'a, 'b> {
    pub cells: &'b [Cell],
    /// The width and depth of the region's bounding rectangle.
    pub size: [u32; 2],
    /// The shapes that this has room for, by falling area.
    pub shapes: Vec<&'a Shape>,
    /// A bit for each shape, in [`words`](Self::words) for each anchor.
    pub masks: Vec<u64>,
    pub words: usize,
    /// How many options contain each cell, and the least area among them.
    pub counts: Vec<u32>,
    pub least_areas: Vec<u32>,
    /// The distinct areas of the options, ascending.
    pub areas: Vec<u64>,
    pub grips: Vec<bool>,
    links: Vec<Links>,
    /// The cells in an order in which each one's northern neighbour comes next.
    by_lane: Vec<u32>,
    /// For each number of sites, a mask of the shapes that are wider, and of those that are deeper.
    wider: Vec<u64>,
    deeper: Vec<u64>,
    /// For each number of sites, the greatest width among the shapes that are deeper.
    widest: Vec<u32>,
    _charge: Charge,
}

/// What lies north of a cell: how many cells, itself included, and how many of those come before
/// the first grip, the first marked site and the first site on a grounded piece.
type Ahead = [u32; 4];

impl<'a, 'b> Options<'a, 'b> {
    /// About what the options and the stages take for each cell, apart from its masks.
    const BYTES_EACH: usize = 96;

    /// The options of a region, unless some cell is in none.
    pub fn new(
        build: &Build<'a>,
        region: &'b Region<'a>,
        clearance: &Clearance,
        marks: &[usize],
        tally: &mut Tally,
    ) -> Result<Option<Self>> {
        let (exec, cells, size) = (build.exec, &region.cells[..], region.size);
        let has_room = |shape: &&Shape| shape.width <= size[0] && shape.depth <= size[1];
        let shapes: Vec<_> = region.tier.shapes.iter().filter(has_room).collect();
        let (len, words) = (cells.len(), shapes.len().div_ceil(64));
        tally.add(region.tier.shapes.len() + len.saturating_mul(shapes.len()))?;
        let bytes = len.saturating_mul(Self::BYTES_EACH + 4 * words * size_of::<u64>());
        exec.admit_result(bytes as f64)?;
        let _charge = exec.charge(bytes)?;

        let lanes = &*clearance.lanes;
        let lane = |cell: &Cell| lanes[cell.site as usize - clearance.first];
        let (links, by_lane) = link(cells, |cell| lane(cell).depth);
        let mut ahead: Vec<Ahead> =
            cells.iter().map(lane).map(|it| [it.depth, it.to_grip, NONE, NONE]).collect();
        if region.has_marks {
            let mut north = [NONE; 2];
            for cell in by_lane.iter().rev().map(|&cell| cell as usize) {
                let (site, [depth, _, to_mark, to_ground]) =
                    (cells[cell].site as usize, &mut ahead[cell]);
                let steps = |is_here: bool, north: u32| match (is_here, *depth) {
                    (true, _) => 0,
                    (false, 1) => NONE,
                    (false, _) => north.saturating_add(1),
                };
                let is_grounded = build.under(site) != NONE && build.is_grounded(build.under(site));
                *to_mark = steps(marks.binary_search(&site).is_ok(), north[0]);
                *to_ground = steps(is_grounded, north[1]);
                north = [*to_mark, *to_ground];
            }
        }

        let (mut wider, mut deeper, mut widest) = (Vec::new(), Vec::new(), Vec::new());
        for (place, shape) in shapes.iter().enumerate() {
            for (masks, side) in [(&mut wider, shape.width), (&mut deeper, shape.depth)] {
                masks.resize(masks.len().max(side as usize * words), 0);
                (0..side as usize).for_each(|k| masks[k * words + place / 64] |= 1 << (place % 64));
            }
            widest.resize(widest.len().max(shape.depth as usize), 0);
            widest[..shape.depth as usize].iter_mut().for_each(|it| *it = shape.width.max(*it));
        }
        let mut options = Self {
            cells,
            size,
            shapes,
            masks: vec![0; len * words],
            words,
            counts: vec![0; len],
            least_areas: vec![0; len],
            areas: Vec::new(),
            grips: ahead.iter().map(|it| it[1] == 0).collect(),
            links,
            by_lane,
            wider,
            deeper,
            widest,
            _charge,
        };
        let mut sums = vec![0; len];
        for shape in (0..options.shapes.len()).rev() {
            exec.check()?;
            if options.find_anchors(shape, &ahead) {
                options.count(shape, &mut sums);
            }
        }
        options.areas.dedup();
        Ok((!options.counts.contains(&0)).then_some(options))
    }

    /// Sets a shape's bits, and says whether there are any.
    fn find_anchors(&mut self, shape: usize, ahead: &[Ahead]) -> bool {
        let Shape { width, depth, .. } = *self.shapes[shape];
        // The nearest cells, from this one on, where the row ends or is too shallow, and whose lanes
        // have a grip, a mark and ground within the shape's depth.
        let (mut next, mut has_any) = ([ahead.len(); 4], false);
        for (cell, ahead) in ahead.iter().enumerate().rev() {
            let end = cell + width as usize;
            for (next, &steps) in next.iter_mut().zip(ahead) {
                *next = if steps < depth { cell } else { *next };
            }
            let is_option = next[0] >= end && next[1] < end && (next[2] >= end || next[3] < end);
            self.masks[cell * self.words + shape / 64] |= u64::from(is_option) << (shape % 64);
            has_any |= is_option;
            if self.links[cell].west == 0 {
                next[0] = cell;
            }
        }
        has_any
    }

    /// Adds a shape's options to the counts, by running sums along the rows and then the lanes.
    fn count(&mut self, shape: usize, sums: &mut [u32]) {
        let (&Shape { width, depth, .. }, area) = (self.shapes[shape], self.shapes[shape].area());
        let (width, mut in_row) = (width as usize, 0);
        let bit =
            |cell: usize| (self.masks[cell * self.words + shape / 64] >> (shape % 64) & 1) as u32;
        for (cell, links) in self.links.iter().enumerate() {
            in_row = in_row + bit(cell) - if cell >= width { bit(cell - width) } else { 0 };
            let lane = links.lane as usize;
            let sum = |back: u32| if links.south >= back { sums[lane - back as usize] } else { 0 };
            let (total, beyond) = (sum(1).wrapping_add(in_row), sum(depth));
            sums[lane] = total;
            if self.counts[cell] == 0 {
                self.least_areas[cell] = area as u32;
            }
            self.counts[cell] = self.counts[cell].saturating_add(total.wrapping_sub(beyond));
        }
        self.areas.push(area);
    }

    /// The word of the masks that has an option's bit, and that bit.
    #[inline]
    pub fn bit(&self, choice: Choice) -> (usize, u64) {
        (choice.anchor as usize * self.words + choice.shape as usize / 64, 1 << (choice.shape % 64))
    }

    #[inline]
    pub fn contains(&self, choice: Choice) -> bool {
        let (word, bit) = self.bit(choice);
        self.masks[word] & bit != 0
    }

    #[inline]
    pub fn shape(&self, choice: Choice) -> &'a Shape {
        self.shapes[choice.shape as usize]
    }

    pub fn placement(&self, choice: Choice) -> Placement<'a> {
        let anchor = self.cells[choice.anchor as usize].site as usize;
        Placement { anchor, shape: self.shape(choice) }
    }

    /// The verdict that these options fill the region.
    pub fn solved_by(&self, mut plan: Vec<Choice>) -> Verdict<'a> {
        plan.sort_unstable();
        Verdict::Solved(plan.into_iter().map(|choice| self.placement(choice)).collect())
    }

    /// An option's cells, row by row.
    #[inline]
    pub fn rows(&self, choice: Choice) -> impl Iterator<Item = Range<usize>> {
        let (shape, lane) = (self.shape(choice), self.links[choice.anchor as usize].lane as usize);
        let firsts = self.by_lane[lane..lane + shape.depth as usize].iter();
        firsts.map(move |&first| first as usize..(first + shape.width) as usize)
    }

    /// Lists, in order, the options that contain a cell and have their bit in `mask(word)`. It may
    /// stop once it has found `enough`.
    #[inline]
    pub fn containing(
        &self,
        cell: usize,
        mask: impl Fn(usize) -> u64,
        enough: usize,
        found: &mut Vec<Choice>,
        tally: &mut Tally,
    ) -> Result<()> {
        let (Links { south, lane, .. }, words) = (self.links[cell], self.words);
        let (wider, deeper, mut steps) = (&self.wider[..], &self.deeper[..], 0);
        found.clear();
        'rows: for back in (0..self.widest.len().min(south as usize + 1)).rev() {
            let middle = self.by_lane[lane as usize - back] as usize;
            let reach = self.links[middle].west.min(self.widest[back] - 1) as usize;
            for anchor in middle - reach..middle + 1 {
                steps += words;
                for word in 0..words {
                    let covering =
                        wider[(middle - anchor) * words + word] & deeper[back * words + word];
                    let mut bits = mask(anchor * words + word) & covering;
                    while bits != 0 {
                        let shape = 64 * word as u32 + bits.trailing_zeros();
                        found.push(Choice { anchor: anchor as u32, shape });
                        bits &= bits - 1;
                    }
                }
                if found.len() >= enough {
                    break 'rows;
                }
            }
        }
        tally.add(steps + found.len())
    }
}

/// The links of each cell, and the cells lane by lane. `depth` counts a cell and those north of it.
fn link(cells: &[Cell], depth: impl Fn(&Cell) -> u32) -> (Vec<Links>, Vec<u32>) {
    let (mut links, mut by_lane) = (Vec::<Links>::with_capacity(cells.len()), vec![0; cells.len()]);
    let (mut behind, mut next_lane) = (0, 0);
    for (place, cell) in cells.iter().enumerate() {
        let is_east_of = |west: &Cell| (west.z, west.x + 1) == (cell.z, cell.x);
        let west = if cells[..place].last().is_some_and(is_east_of) {
            links[place - 1].west + 1
        } else {
            0
        };
        while (cells[behind].z + 1, cells[behind].x) < (cell.z, cell.x) {
            behind += 1;
        }
        let (south, lane) = if (cells[behind].z + 1, cells[behind].x) == (cell.z, cell.x) {
            (links[behind].south + 1, links[behind].lane + 1)
        } else {
            next_lane += depth(cell);
            (0, next_lane - depth(cell))
        };
        by_lane[lane as usize] = place as u32;
        links.push(Links { west, south, lane });
    }
    (links, by_lane)
}
