//! Where `auto` cooks a level's cells: on whichever side it has timed as faster.
//!
//! No estimate covers a whole cell on an unknown card, so the device is tried, once the CPU has spent
//! as long on a level as opening the device and compiling may take.

use rustc_hash::FxHashMap;

use super::LevelKey;
use super::policy::{COMPILING, OPENING};

const NODES_A_SHADER: f64 = 2.0;
/// The first legs on a device allocate, at its idle clock.
const TRIALS: u32 = 4;
/// A device that is this many times slower on its second leg is not given the others.
const HOPELESS: f64 = 3.0;
/// The slower side is tried again after the faster has run for this many times what that will cost.
const RETRY: f64 = 40.0;
/// A leg has at least this many cells for each thread, so that few wait at its end.
const CELLS_A_THREAD: usize = 32;
const LEG_SECONDS: f64 = 0.25;
/// An editor makes new levels all day. Past this many, all are forgotten.
const MOST_LEVELS: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Paces(FxHashMap<LevelKey, LevelPace>);

#[derive(Debug)]
struct LevelPace {
    /// A few cells at a time are bound by latency, and many by throughput, so each is timed apart.
    by_count: [Pace; 4],
    /// The most elements that a cell has asked the device for at once, on average.
    elements: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Pace {
    /// The seconds that the CPU spends on the level before the device is first tried.
    patience: f64,
    /// The seconds that a cell takes on the CPU and on the device.
    seconds: [Option<f64>; 2],
    trials: u32,
    /// The seconds since the other side last ran.
    streak: f64,
    was_on_device: bool,
}

impl Paces {
    fn level(&mut self, level: LevelKey) -> &mut LevelPace {
        if self.0.len() >= MOST_LEVELS && !self.0.contains_key(&level) {
            self.0.clear();
        }
        let pace = || Pace {
            patience: OPENING + COMPILING * level.nodes as f64 / NODES_A_SHADER,
            ..Pace::default()
        };
        let unknown = || LevelPace { by_count: std::array::from_fn(|_| pace()), elements: None };
        self.0.entry(level).or_insert_with(unknown)
    }

    /// For when so many cells are due.
    pub fn of(&mut self, level: LevelKey, due: usize) -> &mut Pace {
        &mut self.level(level).by_count[(due.max(1).ilog(8) as usize).min(3)]
    }

    pub fn elements(&mut self, level: LevelKey) -> Option<usize> {
        self.level(level).elements
    }

    /// An empty stretch of the world says little about the next, so the figure falls slowly.
    pub fn note_elements(&mut self, level: LevelKey, elements: usize) {
        let known = &mut self.level(level).elements;
        *known = Some(known.map_or(elements, |it| elements.max(it - it / 8)));
    }
}

impl Pace {
    /// How many of the cells that are due to cook next, and whether on the device.
    pub fn next(&self, due: usize, threads: usize, may_try: bool) -> (usize, bool) {
        let [host, device] = self.seconds;
        let quickest = host.map(|host| device.map_or(host, |it| it.min(host)));
        let count =
            quickest.map_or(0, |it| (LEG_SECONDS / it) as usize).max(CELLS_A_THREAD * threads);
        let count = if may_try && due / 2 > count { count } else { due };
        let on_device = match (host, device) {
            (None, _) => false,
            (Some(_), None) => may_try && self.streak >= self.patience,
            (Some(host), Some(device)) if self.trials < TRIALS => {
                may_try && (self.trials < 2 || device < HOPELESS * host)
            }
            (Some(host), Some(device)) => {
                let is_retried = may_try
                    && self.streak > RETRY * (host - device).abs() * count as f64
                    && self.streak > self.patience
                    && self.was_on_device == (device < host);
                (device < host) != is_retried
            }
        };
        (count, on_device)
    }

    /// Notes a leg in which nothing was compiled.
    pub fn timed(&mut self, on_device: bool, cells: usize, seconds: f64) {
        let (each, is_trial) = (seconds / cells as f64, on_device && self.trials < TRIALS);
        let known = &mut self.seconds[usize::from(on_device)];
        *known = Some(match *known {
            None => each,
            Some(known) if is_trial => known.min(each),
            Some(known) => known + (each - known) / 4.0,
        });
        self.trials += u32::from(is_trial);
        self.streak = seconds + if on_device == self.was_on_device { self.streak } else { 0.0 };
        self.was_on_device = on_device;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that a million cells take, if one takes so long on the CPU and on the device.
    fn total(each: [f64; 2], may_try: bool) -> f64 {
        let (mut pace, mut due, mut total) =
            (Pace { patience: 3.0, ..Pace::default() }, 1_000_000, 0.0);
        while due > 0 {
            let (cells, on_device) = pace.next(due, 16, may_try);
            let seconds = each[usize::from(on_device)] * cells as f64;
            pace.timed(on_device, cells, seconds);
            (due, total) = (due - cells, total + seconds);
        }
        total
    }

    #[test]
    fn a_long_job_takes_little_more_than_on_the_faster_side() {
        for device in [1e-4, 3e-4, 5e-4, 1e-2] {
            let best = 1e6 * f64::min(4e-4, device);
            assert!((best * 0.999..1.1 * best).contains(&total([4e-4, device], true)), "{device}");
        }
    }

    #[test]
    fn the_device_is_not_tried_for_a_short_job_or_a_caller_that_cannot_wait() {
        assert!(total([2e-6, 1.0], true) < 2.1);
        assert!(total([4e-4, 1.0], false) < 401.0);
    }
}
