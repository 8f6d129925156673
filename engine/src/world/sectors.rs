//! Stretches of arc: the cells of a path level.

use pcg_kernels::math;

use super::Coord;

/// A ruler cut into equal, half-open sectors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sectors {
    pub length: f64,
    pub closed: bool,
    pub count: i64,
    pub width: f64,
}

/// How far from the viewer cells count. On a grid both halves are the radius.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    pub ahead: f64,
    pub behind: f64,
}

impl Window {
    /// How much of itself it takes to cover the gap forward or the gap back.
    fn share(self, (forward, back): (f64, f64)) -> f64 {
        let share = |gap: f64, half: f64| if gap == 0.0 { 0.0 } else { gap / half.abs() };
        share(forward, self.ahead).min(share(back, self.behind))
    }
}

impl Sectors {
    pub fn new(length: f64, closed: bool, cell_size: f64) -> Self {
        let count = math::round(length / cell_size).max(1.0);
        Self { length, closed, count: count as i64, width: length / count }
    }

    /// Where a sector starts and ends. The last ends on the length itself, whatever the rounding.
    pub fn arc(self, sector: i64) -> [f64; 2] {
        [sector, sector + 1]
            .map(|k| if k == self.count { self.length } else { k as f64 * self.width })
    }

    /// The sector of `parent` that holds this one's middle.
    pub fn parent_of(self, sector: i64, parent: Self) -> Coord {
        let [start, end] = self.arc(sector);
        [(((start + end) / 2.0 / parent.width).floor() as i64).clamp(0, parent.count - 1)].into()
    }

    fn lap(self, arc: f64) -> f64 {
        let remainder = arc % self.length;
        if remainder < 0.0 { remainder + self.length } else { remainder }
    }

    fn on_path(self, anchor: f64) -> f64 {
        if self.closed { self.lap(anchor) } else { anchor }
    }

    /// How far it is to a sector, going forward and going back.
    fn gaps(self, sector: i64, anchor: f64) -> (f64, f64) {
        let ([start, end], anchor) = (self.arc(sector), self.on_path(anchor));
        match (start - anchor, anchor - end) {
            (until, since) if until <= 0.0 && since < 0.0 => (0.0, 0.0),
            (until, since) if self.closed => (self.lap(until), self.lap(since)),
            (until, _) if until > 0.0 => (until, f64::INFINITY),
            (_, since) => (f64::INFINITY, since),
        }
    }

    /// How far off a sector is, where 1 is either end of the window. It starts at half a sector and not
    /// at 0, so that the two sectors beside a viewer are never far apart in proportion.
    pub fn remoteness(self, sector: i64, anchor: f64, window: Window) -> f64 {
        let least = self.width / (2.0 * window.ahead.max(window.behind) + self.width);
        least + window.share(self.gaps(sector, anchor)).min(f64::MAX) * (1.0 - least)
    }

    /// A sector's rank, if the window holds it. Both halves fill at the same proportional rate.
    pub fn rank(self, sector: i64, anchor: f64, window: Window) -> Option<f64> {
        let (forward, back) = self.gaps(sector, anchor);
        (forward <= window.ahead || back < window.behind).then(|| window.share((forward, back)))
    }

    /// The sectors in the window, with their ranks.
    pub fn wanted(self, anchor: f64, window: Window) -> Vec<(f64, Coord)> {
        let at = self.on_path(anchor);
        let candidates = self.between(at - window.behind, at + window.ahead, 0.0);
        candidates.filter_map(|k| Some((self.rank(k, anchor, window)?, [k].into()))).collect()
    }

    /// The sectors that overlap the half-open arc from `start` to `end`. On a closed path it may
    /// run through the start line.
    pub fn overlapping(self, start: f64, end: f64) -> impl Iterator<Item = Coord> {
        let laps_before = start - self.on_path(start);
        let (start, end) = (self.on_path(start), end - laps_before);
        // Quotients can be one out, so the sectors' own ends decide.
        let overlaps = move |&sector: &i64| {
            let [low, high] = self.arc(sector);
            let next_lap = self.closed && low + self.length < end;
            start < end && (low < end && start < high || next_lap)
        };
        self.between(start, end, 1.0).filter(overlaps).map(|sector| [sector].into())
    }

    /// The sectors from the one at `start` to the one at `end` and `margin` more, each at most once.
    fn between(self, start: f64, end: f64, margin: f64) -> impl Iterator<Item = i64> {
        let first = (start / self.width).floor() - margin;
        let last = (end / self.width).floor() + margin;
        let range = match self.closed {
            false => (first as i64).max(0)..=(last as i64).min(self.count - 1),
            true if last - first + 1.0 >= self.count as f64 => 0..=self.count - 1,
            true => first as i64..=last as i64,
        };
        range.map(move |sector| sector.rem_euclid(self.count))
    }
}
