//! One channel of a raster, as the values that a node asks for.

use bytemuck::cast_slice;
use pcg_kernels::isa::Isa;
use pcg_kernels::raster::Pixel;

use super::Raster;
use super::georeference::Unit;
use super::raster::Samples;

/// What a node reads of each pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    /// Red, green or blue, from 0 to 2. Grey is all three.
    Color(usize),
    /// Alpha, or 1.
    Alpha,
    /// One of the bands that the raster has, from 0.
    Band(usize),
}

/// What number a sample stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Values {
    /// As `Normalized`, when nobody has chosen that.
    Auto,
    /// Unsigned samples of up to 16 bits are a brightness from 0 to 1. Others are as stored.
    Normalized,
    Stored,
    /// As stored, by the scale and offset that the file declares.
    Scaled,
}

impl Values {
    pub fn are_stored(self) -> bool {
        matches!(self, Self::Stored | Self::Scaled)
    }
}

/// How a node reads every channel.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub values: Values,
    /// Stored samples that stand for no data, besides those that the file declares.
    pub no_data: &'a [f64],
    /// The value of a pixel with no data. Without one, such a pixel's is not finite.
    pub fill: Option<f64>,
    pub makes_heights: bool,
    /// A further scale and offset for values that are `Scaled`, which a georeference may bring.
    pub conversion: Option<[f64; 2]>,
}

impl Reading<'_> {
    /// The value of a pixel with no data.
    pub fn lacking(&self) -> f64 {
        self.fill.unwrap_or(f64::NAN)
    }
}

/// The value of each pixel in one channel.
pub(crate) struct Band<'a> {
    raster: &'a Raster,
    reading: Reading<'a>,
    samples: Slice<'a>,
    /// The place of its sample among a pixel's.
    offset: usize,
    /// What an unsigned sample is divided by.
    divisor: f64,
    /// The component of the palette that a sample selects.
    color: Option<usize>,
    is_inverted: bool,
    /// Whether a pixel whose alpha is 0 has no data.
    is_cut_out: bool,
    /// Whether a value is its sample over the divisor, and no more.
    is_plain: bool,
    /// Whether it is plain, and no sample has been patched.
    is_direct: bool,
}

#[derive(Clone, Copy)]
enum Slice<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    F32(&'a [f32]),
    /// The alpha of an image without any.
    Opaque,
}

impl<'a> Band<'a> {
    #[inline]
    pub fn new(raster: &'a Raster, channel: Channel, reading: Reading<'a>) -> Self {
        let (declared, is_shown) = (&raster.declared, !reading.values.are_stored());
        let place = match (channel, raster.bands) {
            (Channel::Band(place), _) => Some(place),
            (Channel::Alpha, 1 | 3) => None,
            (Channel::Alpha, bands) => Some(bands.min(4) - 1),
            (Channel::Color(_), 1 | 2) => Some(0),
            (Channel::Color(color), _) => Some(color),
        };
        let samples = match &raster.samples {
            _ if place.is_none() => Slice::Opaque,
            Samples::U8(all) => Slice::U8(all),
            Samples::U16(all) => Slice::U16(all),
            Samples::F32(all) => Slice::F32(all),
        };
        let is_first = place == Some(0);
        let color = if let Channel::Color(color) = channel { color } else { 0 };
        let mut band = Self {
            raster,
            reading,
            samples,
            offset: place.unwrap_or_default(),
            divisor: raster.white().filter(|_| is_shown).map_or(1.0, f64::from),
            color: (is_shown && is_first && raster.has_palette()).then_some(color),
            is_inverted: is_shown && is_first && declared.is_white_zero,
            is_cut_out: reading.makes_heights && is_first && raster.has_cut_outs(),
            is_plain: false,
            is_direct: false,
        };
        let may_lack_data = declared.no_data.is_some()
            || declared.mask.is_some()
            || !reading.no_data.is_empty()
            || reading.fill.is_some()
            || band.is_cut_out;
        let is_mapped =
            band.color.is_some() || band.is_inverted || reading.values == Values::Scaled;
        band.is_plain =
            place.is_none() || !(may_lack_data || is_mapped || declared.frame.is_some());
        band.is_direct = band.is_plain && (place.is_none() || raster.tiles.is_none());
        band
    }

    /// The scale and offset that the file declares for it, unless they change nothing.
    pub fn scale(&self) -> Option<[f64; 2]> {
        self.raster.declared.scales.get(self.offset).copied().filter(|&it| it != [1.0, 0.0])
    }

    /// The unit that a GeoTIFF names for it.
    pub fn unit(&self) -> Option<&'a Unit> {
        self.raster.declared.georeference.as_ref()?.units.get(&self.offset)
    }

    /// The value at a column and a row of the whole picture.
    #[inline(always)]
    pub fn at(&self, column: usize, row: usize) -> f64 {
        if !self.is_direct {
            return match self.is_plain {
                true => self.patched(column, row),
                false => self.interpreted(column, row).unwrap_or(self.reading.lacking()),
            };
        }
        let index = (row * self.raster.size[0] + column) * self.raster.bands + self.offset;
        match self.samples {
            Slice::U8(all) => f64::from(all[index]) / self.divisor,
            Slice::U16(all) => f64::from(all[index]) / self.divisor,
            Slice::F32(all) => f64::from(all[index]),
            Slice::Opaque => 1.0,
        }
    }

    /// [`at`](Self::at), for each column with its row.
    pub(super) fn read(&self, isa: Isa, columns: &[u32], rows: &[u32], values: &mut [f64]) {
        let places = values.iter_mut().zip(columns.iter().zip(rows));
        let places = places.map(|(value, (&column, &row))| (value, column as usize, row as usize));
        let (width, bands, divisor) = (self.raster.size[0], self.raster.bands, self.divisor);
        let index = |column, row| (row * width + column) * bands + self.offset;
        match Some(self.samples).filter(|_| self.is_direct) {
            Some(Slice::U8(all)) => places.for_each(|(it, x, y)| *it = all[index(x, y)].into()),
            Some(Slice::U16(all)) => places.for_each(|(it, x, y)| *it = all[index(x, y)].into()),
            Some(Slice::F32(all)) => {
                return places.for_each(|(it, x, y)| *it = all[index(x, y)].into());
            }
            _ => return places.for_each(|(it, x, y)| *it = self.at(x, y)),
        }
        isa.run(
            #[inline(always)]
            || values.iter_mut().for_each(|value| *value /= divisor),
        );
    }

    pub(super) fn is_cut_out(&self) -> bool {
        self.is_cut_out
    }

    #[inline(always)]
    pub fn pixels(&self) -> impl Pixel {
        #[inline(always)]
        |column, row| self.at(column, row)
    }

    /// [`pixels`](Self::pixels), for a block whose first is at this column and row of the picture.
    #[inline(always)]
    pub(super) fn pixels_from(&self, [left, top]: [usize; 2]) -> impl Pixel {
        #[inline(always)]
        move |column: usize, row: usize| self.at(column - left, row - top)
    }

    /// One sample of a stored pixel.
    #[inline(always)]
    fn stored(&self, column: usize, row: usize, offset: usize) -> f32 {
        let Raster { size: [width, _], bands, ref tiles, .. } = *self.raster;
        if let Some((tile, pixel)) = tiles.as_ref().and_then(|tiles| tiles.find(column, row)) {
            let index = pixel * bands + offset;
            return match self.samples {
                Slice::U8(_) => cast_slice::<_, u8>(tile)[index].into(),
                Slice::U16(_) => cast_slice::<_, u16>(tile)[index].into(),
                Slice::F32(_) => f32::from_bits(tile[index]),
                Slice::Opaque => 1.0,
            };
        }
        let index = (row * width + column) * bands + offset;
        match self.samples {
            Slice::U8(all) => all[index].into(),
            Slice::U16(all) => all[index].into(),
            Slice::F32(all) => all[index],
            Slice::Opaque => 1.0,
        }
    }

    #[inline(never)]
    fn patched(&self, column: usize, row: usize) -> f64 {
        f64::from(self.stored(column, row, self.offset)) / self.divisor
    }

    /// Nothing where there is no data.
    #[inline(never)]
    fn interpreted(&self, column: usize, row: usize) -> Option<f64> {
        let Raster { size: [width, height], ref declared, .. } = *self.raster;
        let [left, top] = declared.frame.map_or([0; 2], |frame| frame.origin);
        let (column, row) = (column as i64 - left, row as i64 - top);
        if !(0..width as i64).contains(&column) || !(0..height as i64).contains(&row) {
            return Some(0.0);
        }
        let (column, row) = (column as usize, row as usize);
        let sample = self.stored(column, row, self.offset);
        let lacks_data = !sample.is_finite()
            || declared.no_data.is_some_and(|it| f32::from(it) == sample)
            || declared.mask.as_ref().is_some_and(|mask| mask[row * width + column] == 0)
            || self.reading.no_data.iter().any(|&it| it as f32 == sample)
            || (self.is_cut_out && self.stored(column, row, 1) == 0.0);
        let sample = f64::from(sample);
        let value = (!lacks_data).then(|| match (self.color, self.scale()) {
            (Some(color), _) => f64::from(declared.palette[sample as usize][color]) / 65535.0,
            (_, Some([scale, offset])) if self.reading.values == Values::Scaled => {
                sample * scale + offset
            }
            _ if self.is_inverted => (self.divisor - sample) / self.divisor,
            _ => sample / self.divisor,
        })?;
        Some(self.reading.conversion.map_or(value, |[scale, offset]| value * scale + offset))
    }
}
