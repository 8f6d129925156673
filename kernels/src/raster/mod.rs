//! Sampling an image that is laid over a rectangle of the ground.
//!
//! A sample depends on the point's position alone, so cells that meet agree along their seam.

mod cover;
mod traced;

pub use cover::{Rectangle, area, overlap, simplified};
use glam::{DVec2, DVec3};
pub use traced::TracedSampler;

/// One channel of an image: the value at a column and a row. Where there is no data it is not finite.
pub trait Pixel: Fn(usize, usize) -> f64 {}

impl<F: Fn(usize, usize) -> f64> Pixel for F {}

/// How values between pixel centres are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// A blend of the four pixels around.
    Bilinear,
    /// The nearest pixel.
    Nearest,
}

/// Where the outermost pixels lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// Their centres are on the rectangle's edges, as a heightmap's are.
    Corners,
    /// Pixels tile the rectangle, as a texture's do.
    Cells,
}

/// What lies beyond the rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outside {
    /// The nearest edge.
    Clamp,
    /// Copies of the image.
    Repeat,
    /// Copies, every other one reversed.
    Mirror,
    /// One value.
    Constant,
}

/// An image in its place in the world.
#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// The image's width and height. Neither is 0.
    pub size: [usize; 2],
    /// The x and z that the world's origin has among the points.
    pub zero: DVec2,
    /// The x and z of the first column and row.
    pub start: DVec2,
    /// The x and z of the last. Each differs from the start's, either way.
    pub end: DVec2,
    /// How values between pixel centres are found.
    pub filter: Filter,
    /// Where the outermost pixels lie.
    pub alignment: Alignment,
    /// What lies beyond the rectangle.
    pub outside: Outside,
    /// The value of [`Outside::Constant`], and of a position that is not finite.
    pub constant: f64,
}

/// In pixels: more than locating a point can be off by, and less than an f32 position can tell apart.
const ROUNDING: f64 = 1e-9;

/// Two neighbouring columns or rows, and the weight of the second.
type Taps = (usize, usize, f64);

impl Sampler {
    /// One channel's value under a point.
    #[inline(always)]
    pub fn value(&self, point: DVec3, pixel: &impl Pixel) -> f64 {
        let Some(place) = self.locate(point) else { return self.constant };
        self.blend(place, pixel, self.filter)
    }

    /// How fast the value grows with x and with z, measured a pixel to either side. At an edge that
    /// nothing continues, it is measured inwards only.
    #[inline]
    pub fn slope(&self, point: DVec3, pixel: &impl Pixel) -> DVec2 {
        let Some(place) = self.locate(point) else { return DVec2::ZERO };
        DVec2::from([0, 1].map(|axis| {
            let (mut before, mut after) = (place, place);
            (before[axis], after[axis]) = (place[axis] - 1.0, place[axis] + 1.0);
            if matches!(self.outside, Outside::Clamp | Outside::Constant) {
                let last = (self.size[axis] - 1) as f64;
                if last == 0.0 || !(0.0..=self.span(axis)).contains(&(place[axis] + self.inset())) {
                    return 0.0;
                }
                (before[axis], after[axis]) = (before[axis].max(0.0), after[axis].min(last));
            }
            let [low, high] = [before, after].map(|it| self.blend(it, pixel, Filter::Bilinear));
            let spacing = (self.end[axis] - self.start[axis]) / self.span(axis);
            (high - low) / ((after[axis] - before[axis]) * spacing)
        }))
    }

    /// A point in pixels, with the first pixel's centre at 0. Nothing if it takes the constant.
    #[inline]
    fn locate(&self, point: DVec3) -> Option<DVec2> {
        let fraction =
            (DVec2::new(point.x, point.z) - self.zero - self.start) / (self.end - self.start);
        let is_inside = fraction.cmpge(DVec2::ZERO).all() && fraction.cmple(DVec2::ONE).all();
        let place = fraction * DVec2::new(self.span(0), self.span(1)) - self.inset();
        (place.is_finite() && (is_inside || self.outside != Outside::Constant)).then_some(place)
    }

    /// The rectangle's side in pixels.
    fn span(&self, axis: usize) -> f64 {
        (self.size[axis] - usize::from(self.alignment == Alignment::Corners)).max(1) as f64
    }

    /// How far the first pixel's centre is inside the rectangle, in pixels.
    fn inset(&self) -> f64 {
        if self.alignment == Alignment::Cells { 0.5 } else { 0.0 }
    }

    /// Between the outermost pixels nothing wraps, and truncating is a cheaper floor.
    #[inline(always)]
    fn taps(&self, place: f64, axis: usize, filter: Filter) -> Taps {
        if !(0.0..(self.size[axis] - 1) as i64 as f64).contains(&place) {
            return self.outer_taps(place, axis, filter);
        }
        let is_nearest = filter == Filter::Nearest;
        let first = (if is_nearest { place + 0.5 } else { place }) as i64;
        (first as usize, first as usize + 1, if is_nearest { 0.0 } else { place - first as f64 })
    }

    #[inline(never)]
    fn outer_taps(&self, place: f64, axis: usize, filter: Filter) -> Taps {
        let (span, last) = (self.span(axis), self.size[axis] - 1);
        let from_edge = place + self.inset();
        let place = match self.outside {
            _ if (0.0..=span).contains(&from_edge) => place,
            Outside::Repeat => from_edge.rem_euclid(span) - self.inset(),
            Outside::Mirror => {
                span - (from_edge.rem_euclid(2.0 * span) - span).abs() - self.inset()
            }
            Outside::Clamp | Outside::Constant => place.clamp(0.0, last as f64),
        };
        let place = if filter == Filter::Nearest { (place + 0.5).floor() } else { place };
        let wraps = self.outside == Outside::Repeat && self.alignment == Alignment::Cells;
        let pixel = |index: f64| match wraps {
            true => index.rem_euclid(span) as usize,
            false => (index as usize).min(last),
        };
        let first = place.floor();
        (pixel(first), pixel(first + 1.0), place - first)
    }

    #[inline(always)]
    fn blend(&self, place: DVec2, pixel: &impl Pixel, filter: Filter) -> f64 {
        let value = self.blend_at(place, pixel, filter);
        if value.is_finite() { value } else { self.blend_snapped(place, pixel, filter) }
    }

    /// A point on a pixel's centre must not touch the hole next to it through a rounding error.
    #[cold]
    fn blend_snapped(&self, place: DVec2, pixel: &impl Pixel, filter: Filter) -> f64 {
        let centre = (place + 0.5).floor();
        let is_on_centre = (place - centre).abs().cmplt(DVec2::splat(ROUNDING));
        self.blend_at(DVec2::select(is_on_centre, centre, place), pixel, filter)
    }

    #[inline(always)]
    fn blend_at(&self, place: DVec2, pixel: &impl Pixel, filter: Filter) -> f64 {
        let (columns, rows) = (self.taps(place.x, 0, filter), self.taps(place.y, 1, filter));
        mix(
            rows,
            #[inline(always)]
            |row| {
                mix(
                    columns,
                    #[inline(always)]
                    |column| pixel(column, row),
                )
            },
        )
    }
}

/// A pixel of no weight is not read, so a NaN that marks missing data spreads no further than it must.
#[inline(always)]
fn mix((first, second, weight): Taps, value: impl Fn(usize) -> f64) -> f64 {
    let start = value(first);
    if weight == 0.0 { start } else { start + (value(second) - start) * weight }
}
