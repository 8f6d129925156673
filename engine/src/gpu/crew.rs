//! How a leg's cells are shared out among drivers.

/// More than this only wait for each other at the device's queue.
const MOST_DRIVERS: usize = 16;
/// This many keep the pool busy, while some of them wait for the device.
const OVERLAPPING_DRIVERS: usize = 4;
/// Fewer cells than this are not worth another driver.
const FEW_CELLS: usize = 16;
/// With this many cells to a cohort, submitting them costs little beside tracing them.
const MANY_CELLS: usize = 128;
const MOST_CELLS: usize = 512;
/// A cohort's longest round has at most about so many elements, and all cohorts' together the second
/// figure. That is what bounds their memory.
const ELEMENTS: [usize; 2] = [1 << 21, 1 << 24];

pub(super) struct Crew {
    pub drivers: usize,
    /// How many parts a cohort is cut into for the pool. One stays on its driver.
    pub pieces: usize,
    cells: usize,
}

impl Crew {
    /// A caller that `is_alone` is the only driver.
    pub fn new(cells: usize, threads: usize, is_alone: bool) -> Self {
        let most = if is_alone { 1 } else { MOST_DRIVERS.min(threads) };
        if !is_alone && cells >= MANY_CELLS * most {
            // A cell that stays on one thread keeps its memory in that core's cache and allocator.
            return Self { drivers: most, pieces: threads.div_ceil(most), cells };
        }
        let drivers = cells.div_ceil(FEW_CELLS).clamp(1, OVERLAPPING_DRIVERS.min(most));
        Self { drivers, pieces: 4 * threads, cells }
    }

    /// The cells of a cohort, if each has so many elements. Until that is known they cook one at a time.
    pub fn cohort(&self, elements: Option<usize>) -> usize {
        let room = ELEMENTS[0].min(ELEMENTS[1] / self.drivers);
        let fitting = elements.map_or(1, |each| room / each.max(1));
        fitting.min(self.cells.div_ceil(self.drivers)).clamp(1, MOST_CELLS)
    }
}
