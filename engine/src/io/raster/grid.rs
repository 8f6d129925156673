//! The rows and columns that a geometry's points lie in.

use glam::DVec2;
use rustc_hash::FxHashSet;

const NO_POINT: u32 = u32::MAX;

/// Fewer points than this may lie in rows and columns by chance.
const LEAST_WITH_HOLES: usize = 9;

/// Why some points are no grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Uneven,
    Stacked,
    Holes,
}

impl Flaw {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Uneven => "its points are not in evenly spaced rows and columns along X and Z",
            Self::Stacked => "it has several points over one place",
            Self::Holes => "some of its rows and columns lack points",
        }
    }
}

/// The lines of a lattice along one axis.
#[derive(Clone, Copy)]
struct Lines {
    first: f64,
    last: f64,
    /// How many gaps they have between them.
    gaps: usize,
}

impl Lines {
    /// Evenly spaced ones that every coordinate lies on, if there are at most `most`. Some may have none.
    fn through(coordinates: impl Iterator<Item = f64>, most: usize) -> Option<Self> {
        let distinct = FxHashSet::from_iter(coordinates.map(f64::to_bits));
        let mut sorted = Vec::from_iter(distinct.into_iter().map(f64::from_bits));
        sorted.sort_unstable_by(f64::total_cmp);
        let (first, last) = (*sorted.first()?, *sorted.last()?);
        let rounding = 2.0 * f64::from(f32::EPSILON) * first.abs().max(last.abs());
        let gaps = || sorted.windows(2).map(|it| it[1] - it[0]).filter(|&gap| gap > rounding);
        let least = gaps().reduce(f64::min)?;
        // Gap by gap, so that the error in the least does not add up.
        let count: f64 = gaps().map(|gap| (gap / least).round()).sum();
        let lines = Self { first, last, gaps: count as usize };
        let is_on_one = |&at: &f64| {
            let line = first + lines.nearest(at) as f64 * lines.step();
            (at - line).abs() <= lines.step() / 100.0 + rounding
        };
        (count < most as f64 && sorted.iter().all(is_on_one)).then_some(lines)
    }

    fn step(self) -> f64 {
        (self.last - self.first) / self.gaps as f64
    }

    fn nearest(self, coordinate: f64) -> usize {
        (((coordinate - self.first) / self.step()).round() as usize).min(self.gaps)
    }
}

pub(super) struct Grid {
    /// Columns and rows.
    pub size: [usize; 2],
    /// The places of the first and the last point.
    pub corners: [DVec2; 2],
    /// Row by row.
    pub points: Vec<u32>,
}

impl Grid {
    /// A terrain tile whose borders are cut finely has other points besides, which are passed over.
    pub fn of(places: &[DVec2]) -> Result<Self, Flaw> {
        let lines = |axis| Lines::through(places.iter().map(|it| it[axis]), 2 * places.len());
        let (Some(across), Some(down)) = (lines(0), lines(1)) else {
            return Err(Flaw::Uneven);
        };
        let nodes =
            Vec::from_iter(places.iter().map(|it| [across.nearest(it.x), down.nearest(it.y)]));
        let corners = [DVec2::new(across.first, down.first), DVec2::new(across.last, down.last)];
        let gaps = [across.gaps, down.gaps];
        for stride in (1..=gaps[0].min(gaps[1])).filter(|&it| gaps.map(|all| all % it) == [0; 2]) {
            let size @ [columns, rows] = gaps.map(|gaps| gaps / stride + 1);
            if columns.saturating_mul(rows) > places.len() {
                continue;
            }
            let mut points = vec![NO_POINT; columns * rows];
            let mut is_cut = size.map(|lines| vec![false; lines]);
            for (point, &[column, row]) in (0..).zip(&nodes) {
                match [column, row].map(|line| line % stride == 0) {
                    [true, true] => match &mut points[row / stride * columns + column / stride] {
                        slot @ &mut NO_POINT => *slot = point,
                        _ => return Err(Flaw::Stacked),
                    },
                    [true, false] => is_cut[0][column / stride] = true,
                    [false, true] => is_cut[1][row / stride] = true,
                    [false, false] => {}
                }
            }
            // A finer grid that has lost some points would cut every line.
            if !points.contains(&NO_POINT) && is_cut.iter().all(|lines| lines.contains(&false)) {
                return Ok(Self { size, corners, points });
            }
        }
        Err(if places.len() < LEAST_WITH_HOLES { Flaw::Uneven } else { Flaw::Holes })
    }
}
