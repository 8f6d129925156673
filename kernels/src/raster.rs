//! Sampling an image that is laid over a rectangle of the ground.
//!
//! A sample depends on the point's position alone, so cells that meet agree along their seam.

use glam::{DVec2, DVec3};

/// Pixels, row by row, with the channels of each together.
#[derive(Debug)]
pub enum Samples {
    /// 0 to 255 stand for 0 to 1.
    U8(Vec<u8>),
    /// 0 to 65535 stand for 0 to 1.
    U16(Vec<u16>),
    /// Each stands for itself.
    F32(Vec<f32>),
}

impl Samples {
    /// How many there are, and their bytes in the machine's order.
    pub fn raw(&self) -> (usize, &[u8]) {
        match self {
            Self::U8(all) => (all.len(), all),
            Self::U16(all) => (all.len(), bytemuck::cast_slice(all)),
            Self::F32(all) => (all.len(), bytemuck::cast_slice(all)),
        }
    }
}

/// An image of at least one pixel.
#[derive(Debug)]
pub struct Raster {
    /// Its width and height.
    pub size: [usize; 2],
    /// 1 for grey, 2 for grey and alpha, 3 for RGB and 4 for RGBA.
    pub channels: usize,
    /// Exactly width × height × channels of them.
    pub samples: Samples,
}

/// One of the four channels that every image can be read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// Red, or grey.
    Red,
    /// Green, or grey.
    Green,
    /// Blue, or grey.
    Blue,
    /// Alpha, or 1.
    Alpha,
}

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
pub struct Sampler<'a> {
    /// The image.
    pub raster: &'a Raster,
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

/// Two neighbouring columns or rows, and the weight of the second.
type Taps = (usize, usize, f64);

impl Sampler<'_> {
    /// One channel's value under a point.
    #[inline]
    pub fn value(&self, point: DVec3, channel: Channel) -> f64 {
        self.locate(point).map_or(self.constant, |place| self.blend(place, channel, self.filter))
    }

    /// How fast the value grows with x and with z, measured a pixel to either side. At an edge that
    /// nothing continues, it is measured inwards only.
    #[inline]
    pub fn slope(&self, point: DVec3, channel: Channel) -> DVec2 {
        let Some(place) = self.locate(point) else { return DVec2::ZERO };
        DVec2::from([0, 1].map(|axis| {
            let (mut before, mut after) = (place, place);
            (before[axis], after[axis]) = (place[axis] - 1.0, place[axis] + 1.0);
            if matches!(self.outside, Outside::Clamp | Outside::Constant) {
                let last = (self.raster.size[axis] - 1) as f64;
                if last == 0.0 || !(0.0..=self.span(axis)).contains(&(place[axis] + self.inset())) {
                    return 0.0;
                }
                (before[axis], after[axis]) = (before[axis].max(0.0), after[axis].min(last));
            }
            let [low, high] = [before, after].map(|it| self.blend(it, channel, Filter::Bilinear));
            let pixel = (self.end[axis] - self.start[axis]) / self.span(axis);
            (high - low) / ((after[axis] - before[axis]) * pixel)
        }))
    }

    /// A point in pixels, with the first pixel's centre at 0. Nothing if it takes the constant.
    #[inline]
    fn locate(&self, point: DVec3) -> Option<DVec2> {
        let fraction = (DVec2::new(point.x, point.z) - self.start) / (self.end - self.start);
        let is_inside = fraction.cmpge(DVec2::ZERO).all() && fraction.cmple(DVec2::ONE).all();
        let place = fraction * DVec2::new(self.span(0), self.span(1)) - self.inset();
        (place.is_finite() && (is_inside || self.outside != Outside::Constant)).then_some(place)
    }

    /// The rectangle's side in pixels.
    fn span(&self, axis: usize) -> f64 {
        (self.raster.size[axis] - usize::from(self.alignment == Alignment::Corners)).max(1) as f64
    }

    /// How far the first pixel's centre is inside the rectangle, in pixels.
    fn inset(&self) -> f64 {
        if self.alignment == Alignment::Cells { 0.5 } else { 0.0 }
    }

    #[inline]
    fn taps(&self, place: f64, axis: usize, filter: Filter) -> Taps {
        let (span, last) = (self.span(axis), self.raster.size[axis] - 1);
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

    #[inline]
    fn blend(&self, place: DVec2, channel: Channel, filter: Filter) -> f64 {
        let Raster { size: [width, _], channels, ref samples } = *self.raster;
        let offset = match (channel, channels) {
            (Channel::Alpha, 1 | 3) => return 1.0,
            (Channel::Alpha, _) => channels - 1,
            (_, 1 | 2) => 0,
            (color, _) => color as usize,
        };
        let sample = |column: usize, row: usize| {
            let index = (row * width + column) * channels + offset;
            match samples {
                Samples::U8(all) => f64::from(all[index]) / 255.0,
                Samples::U16(all) => f64::from(all[index]) / 65535.0,
                Samples::F32(all) => f64::from(all[index]),
            }
        };
        let (columns, rows) = (self.taps(place.x, 0, filter), self.taps(place.y, 1, filter));
        mix(rows, |row| mix(columns, |column| sample(column, row)))
    }
}

/// A pixel of no weight is not read, so a NaN that marks missing data spreads no further than it must.
#[inline(always)]
fn mix((first, second, weight): Taps, value: impl Fn(usize) -> f64) -> f64 {
    let start = value(first);
    if weight == 0.0 { start } else { start + (value(second) - start) * weight }
}
