//! Finding the few neighbours that may cut each cell of a batch, a window at a time and in f32.

use std::ops::{Range, RangeInclusive};

use glam::{DVec2, Vec2};

use super::batch::SITES;
use super::nearby::{Patch, Window, larger};
use super::ring::{Cut, Ring, USUAL};
use crate::isa::{LANES, one_group_at_a_time};
use crate::spatial::signs;

/// With these radii no square overflows f32, and what underflows is far less than [`ROUNDING`].
const RADII: RangeInclusive<f64> = 1e-15..=1e15;
/// More than f32 can be wrong by in sifting, as a share of the squared radius. Corners are within
/// √2 radii and neighbours within one, so the errors come to about 4 epsilons.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// A site whose cell is being cut.
pub(super) struct Site {
    pub slot: usize,
    position: Vec2,
    pub radius: f64,
    /// Its square.
    reach: f32,
    pub windows: Range<usize>,
}

impl Site {
    /// It has no windows yet, and is `None` if f32 cannot sift for such a radius.
    pub fn new(slot: usize, position: Vec2, radius: f64) -> Option<Self> {
        let reach = (radius * radius) as f32;
        RADII.contains(&radius).then_some(Self { slot, position, radius, reach, windows: 0..0 })
    }

    pub fn added_to(&self, patch: Patch) -> Patch {
        patch.with(self.position, self.radius)
    }

    /// The lanes of a window that may cut off one of these corners. Other cuts only shrink the cell,
    /// so no other lane can cut after them, but for rounding in f64.
    #[inline(always)]
    fn sift(&self, [corner_xs, corner_zs]: &[[f32; USUAL]; 2], [xs, zs]: &Window) -> u16 {
        let (slack, mut lanes) = (self.reach * ROUNDING, [0; LANES]);
        for lane in 0..LANES {
            let (across, along) = (xs[lane] - self.position.x, zs[lane] - self.position.y);
            let mut dots = [0.0; USUAL];
            for corner in 0..USUAL {
                dots[corner] = corner_xs[corner] * across + corner_zs[corner] * along;
            }
            let [a, b, c, d, e, f, g, h] = dots;
            let furthest =
                larger(larger(larger(a, b), larger(c, d)), larger(larger(e, f), larger(g, h)));
            let squared = across * across + along * along;
            let is_other = (across != 0.0) | (along != 0.0);
            let may_cut = (squared < self.reach + slack) & (0.5 * squared - slack < furthest);
            lanes[lane] = -i8::from(is_other & may_cut);
        }
        signs(lanes) as u16
    }
}

/// A site's place in the batch, and the lanes of a window that it has yet to cut by.
#[derive(Clone, Copy, Default)]
struct Turn {
    place: u16,
    lanes: u16,
    window: u32,
}

/// The sites that have cuts to make from their present windows.
///
/// Work on them is split into short loops, so that the processor is at many sites at once.
pub(super) struct Turns {
    turns: [Turn; SITES],
    pub waiting: usize,
    rounded: [[[f32; USUAL]; 2]; SITES],
    cuts: [Cut; SITES],
}

impl Turns {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            turns: [Turn::default(); SITES],
            waiting: 0,
            rounded: [[[0.0; USUAL]; 2]; SITES],
            cuts: [Cut::default(); SITES],
        }
    }

    /// Moves each site to its window of this number. Returns about how many corners that tests.
    #[inline(always)]
    pub fn sift(
        &mut self,
        sites: &[Site],
        rings: &[Ring],
        windows: &[Window],
        step: usize,
    ) -> usize {
        for (rounded, ring) in self.rounded.iter_mut().zip(rings) {
            one_group_at_a_time();
            *rounded = ring.rounded::<0>();
        }
        let (mut sifted, mut tested) = (0, 0);
        for (place, (site, ring)) in sites.iter().zip(rings).enumerate() {
            let window = site.windows.start + step;
            if window < site.windows.end && ring.len > 0 {
                let mut lanes = site.sift(&self.rounded[place], &windows[window]);
                if ring.len > USUAL {
                    lanes |= site.sift(&ring.rounded::<USUAL>(), &windows[window]);
                }
                self.turns[sifted] = Turn { place: place as u16, lanes, window: window as u32 };
                sifted += 1;
            }
        }
        let mut waiting = 0;
        for index in 0..sifted {
            let turn = self.turns[index];
            self.turns[waiting % SITES] = turn;
            waiting += usize::from(turn.lanes != 0);
            tested += rings[usize::from(turn.place)].len * (1 + turn.lanes.count_ones() as usize);
        }
        self.waiting = waiting;
        tested
    }

    /// Takes one cut from each site that is waiting.
    #[inline(always)]
    pub fn next_cuts(&mut self, sites: &[Site], windows: &[Window]) -> &mut [Cut] {
        let (cuts, mut waiting) = (&mut self.cuts[..self.waiting], 0);
        for (index, cut) in cuts.iter_mut().enumerate() {
            let Turn { place, lanes, window } = self.turns[index];
            let (site, [xs, zs]) = (&sites[usize::from(place)], &windows[window as usize]);
            let (lane, lanes) = (lanes.trailing_zeros() as usize % LANES, lanes & (lanes - 1));
            self.turns[waiting % SITES] = Turn { place, lanes, window };
            waiting += usize::from(lanes != 0);
            cut.ring = place.into();
            cut.neighbour = Vec2::new(xs[lane], zs[lane]).as_dvec2() - site.position.as_dvec2();
            if cut.neighbour.length_squared() >= site.radius * site.radius {
                std::hint::cold_path();
                // Nothing is beyond the bisector of the site itself.
                cut.neighbour = DVec2::ZERO;
            }
        }
        self.waiting = waiting;
        cuts
    }
}
