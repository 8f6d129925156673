//! Testing sixteen points against a sphere at once, in f32.

use glam::DVec3;

use crate::isa::LANES;

/// How far, as a share of the squared radius, a point must be from a sphere's surface for f32 to
/// tell its side.
const DOUBT: f64 = 1.0 / (1 << 15) as f64;

/// One coordinate of each sorted point, rounded to f32 and padded to a whole window.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coordinates<'a> {
    values: &'a [f32],
    /// Zero if all the points share one window of one value.
    mask: usize,
}

impl<'a> Coordinates<'a> {
    pub fn new(values: &'a [f32]) -> Self {
        Self { values, mask: if values.len() == LANES { 0 } else { usize::MAX } }
    }

    #[inline(always)]
    pub fn get(self, slot: usize) -> f32 {
        self.values[slot & self.mask]
    }

    /// Every slot's value, unless they all share one.
    #[inline(always)]
    pub fn varying(self) -> Option<&'a [f32]> {
        (self.mask != 0).then_some(self.values)
    }

    /// The least and greatest of the first `len` values of a window.
    #[inline(always)]
    pub fn extent(self, start: usize, len: usize) -> (f64, f64) {
        let (window, mut low, mut high) = (self.window(start), i32::MAX, i32::MIN);
        for (lane, x) in window.iter().enumerate() {
            let key = ordered(x.to_bits() as i32);
            low = low.min(if lane < len { key } else { i32::MAX });
            high = high.max(if lane < len { key } else { i32::MIN });
        }
        let value = |key| f64::from(f32::from_bits(ordered(key) as u32));
        (value(low), value(high))
    }

    #[inline(always)]
    pub fn window(self, start: usize) -> &'a [f32; LANES] {
        window(self.values, start & self.mask)
    }
}

/// The window from a slot on, in values that are padded.
#[inline(always)]
pub(super) fn window(values: &[f32], start: usize) -> &[f32; LANES] {
    // A slot fits u32, so the end cannot overflow and one comparison checks both ends.
    let start = start as u32 as usize;
    values[start..start + LANES].first_chunk().expect("a whole window")
}

/// Turns a float's bits into an integer that compares as it does, and back. Integer folds vectorise.
#[inline(always)]
pub(super) fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// A sphere as f32 sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sieve {
    centre: [f32; 3],
    /// Squared distances below this are inside, and those above `outer` are not.
    pub inner: f32,
    pub outer: f32,
}

impl Sieve {
    /// `faithful` says that the centre and the points lose nothing as f32. If not, all is in doubt.
    #[inline(always)]
    pub fn new(centre: DVec3, radius: f64, faithful: bool) -> Self {
        // The fixed margin covers squares that underflow.
        let inner = (radius * radius * (1.0 - DOUBT) - 1e-40) as f32;
        let outer = (radius * radius * (1.0 + DOUBT) + 1e-40) as f32;
        let (inner, outer) = if faithful { (inner, outer) } else { (0.0, f32::INFINITY) };
        Self { centre: centre.as_vec3().to_array(), inner, outer }
    }

    /// A bit for each point from `start` on that is surely inside, and one for each that may be.
    #[inline(always)]
    pub fn sift(&self, axes: &[Coordinates; 3], start: usize) -> (u32, u32) {
        let (xs, ys, zs) = (axes[0].window(start), axes[1].window(start), axes[2].window(start));
        let ([x, y, z], mut sure, mut possible) = (self.centre, [0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let (dx, dy, dz) = (xs[lane] - x, ys[lane] - y, zs[lane] - z);
            let squared = dx * dx + dy * dy + dz * dz;
            sure[lane] = -i8::from(squared < self.inner);
            possible[lane] = -i8::from(squared <= self.outer);
        }
        (signs(sure), signs(possible))
    }
}

/// A bit for each negative lane.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn signs(lanes: [i8; LANES]) -> u32 {
    // SAFETY: every x86-64 machine has SSE2.
    unsafe { std::arch::x86_64::_mm_movemask_epi8(bytemuck::cast(lanes)) as u32 }
}

/// A bit for each negative lane.
#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn signs(lanes: [i8; LANES]) -> u32 {
    (0..LANES).fold(0, |bits, lane| bits | u32::from(lanes[lane] < 0) << lane)
}

/// The places of the set bits, ascending.
#[inline(always)]
pub(super) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}
