//! An image's samples as stored, and what its file declares about them.

use std::ops::{Deref, Range};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use bytemuck::Pod;
use pcg_kernels::Exec;
use pcg_kernels::geometry::Derived;
use pcg_kernels::memory::Buffer;

use super::Georeference;
use super::tiles::Tiles;
use crate::{Error, ErrorKind, Result};

/// The most that pixels may take when they are decoded at once.
pub(super) const MOST_BYTES: u64 = 4 << 30;

/// Some columns and some rows.
pub(super) type Window = [Range<usize>; 2];

/// A host's `Vec` or a decoder's `Buffer`.
pub(super) type Store<T> = Arc<dyn Deref<Target = [T]> + Send + Sync + RefUnwindSafe>;

/// Pixels, row by row, with the bands of each together.
#[derive(Clone)]
pub(super) enum Samples {
    U8(Store<u8>),
    U16(Store<u16>),
    /// Floats, and signed or wider integers. A decoder turns the no-data value into NaN.
    F32(Store<f32>),
}

/// An image of at least one pixel.
#[derive(Clone)]
pub(crate) struct Raster {
    /// The width and height of the pixels that are stored.
    pub(super) size: [usize; 2],
    /// 1 for grey, 2 for grey and alpha, 3 for RGB, and 4 or more for RGBA.
    pub bands: usize,
    /// Exactly width × height × bands of them.
    pub(super) samples: Samples,
    /// What patches have put in their place.
    pub(super) tiles: Option<Tiles>,
    pub declared: Declared,
    /// The least and the greatest sample that is data, where a decoder has looked for them. They
    /// are the file's, whatever is patched.
    pub extremes: Option<[f32; 2]>,
    pub(super) derived: Derived,
}

/// What a file says about its samples.
#[derive(Clone, Default)]
pub(crate) struct Declared {
    /// The greatest unsigned sample, where they have fewer bits than their type.
    pub(super) white: Option<u16>,
    pub(super) is_white_zero: bool,
    /// The colours that the first band's samples stand for. It has one for every sample, or none.
    pub(super) palette: Vec<[u16; 3]>,
    /// The unsigned sample that stands for no data.
    pub(super) no_data: Option<u16>,
    /// For each pixel, 0 if it has no data.
    pub(super) mask: Option<Store<u8>>,
    pub(super) frame: Option<Frame>,
    /// The scale and offset of each band, or of none.
    pub(super) scales: Vec<[f64; 2]>,
    /// Whether the last band is alpha, and not one more measurement.
    pub has_alpha: bool,
    pub georeference: Option<Arc<Georeference>>,
    /// Whether it asks to be turned or flipped, and has not been.
    pub is_turned: bool,
}

/// The whole picture, where the stored pixels are not exactly that. The rest of it is 0.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub size: [usize; 2],
    /// The column and row in it of the first stored pixel.
    pub origin: [i64; 2],
}

impl Samples {
    fn len(&self) -> usize {
        match self {
            Self::U8(all) => all.len(),
            Self::U16(all) => all.len(),
            Self::F32(all) => all.len(),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::U8(_) => "u8",
            Self::U16(_) => "u16",
            Self::F32(_) => "f32",
        }
    }

    pub fn bytes_each(&self) -> usize {
        match self {
            Self::U8(_) => 1,
            Self::U16(_) => 2,
            Self::F32(_) => 4,
        }
    }

    /// Their bytes in the machine's order.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::U8(all) => all,
            Self::U16(all) => bytemuck::cast_slice(all),
            Self::F32(all) => bytemuck::cast_slice(all),
        }
    }
}

impl Raster {
    pub(super) fn new(size: [usize; 2], bands: usize, samples: Samples) -> Self {
        Self {
            size,
            bands,
            samples,
            tiles: None,
            declared: Declared::default(),
            extremes: None,
            derived: Derived::default(),
        }
    }

    /// Grey or RGB, with or without alpha, if the samples make that at this size.
    pub(super) fn of_channels(
        size @ [width, height]: [usize; 2],
        samples: Samples,
    ) -> Result<Self> {
        let (len, pixels) = (samples.len(), width.saturating_mul(height));
        match len.checked_div(pixels) {
            Some(bands @ 1..=4) if len % pixels == 0 => {
                let mut raster = Self::new(size, bands, samples);
                raster.declared.has_alpha = bands % 2 == 0;
                Ok(raster)
            }
            _ => Err(Error::invalid(format!(
                "{len} samples do not make {width} × {height} pixels of 1 to 4 channels"
            ))),
        }
    }

    /// The width and height of the whole picture.
    pub fn size(&self) -> [usize; 2] {
        self.declared.frame.map_or(self.size, |frame| frame.size)
    }

    /// What samples like its own take for this width and height.
    pub(super) fn bytes_at(&self, [width, height]: [usize; 2]) -> u64 {
        (width as u64).saturating_mul(height as u64).saturating_mul(self.pixel_bytes() as u64)
    }

    /// The [extremes](Self::extremes) of two rasters together.
    pub(super) fn wider(a: Option<[f32; 2]>, b: Option<[f32; 2]>) -> Option<[f32; 2]> {
        a.into_iter().chain(b).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// The unsigned sample that stands for 1. Other samples stand for themselves.
    pub fn white(&self) -> Option<u16> {
        match self.samples {
            Samples::U8(_) => self.declared.white.or(Some(u8::MAX.into())),
            Samples::U16(_) => self.declared.white.or(Some(u16::MAX)),
            Samples::F32(_) => None,
        }
    }

    /// Whether an alpha of 0 marks ground that has no height, as a GIS does where a warped elevation
    /// model does not cover it.
    pub(super) fn has_cut_outs(&self) -> bool {
        self.bands == 2 && self.declared.has_alpha && self.declared.georeference.is_some()
    }

    /// Whether its samples are indices of colours.
    pub fn has_palette(&self) -> bool {
        !self.declared.palette.is_empty()
    }
}

/// Room for an image's samples, to be overwritten whole.
pub(super) fn room<T: Pod>(
    exec: &Exec,
    [width, height]: [usize; 2],
    bands: usize,
) -> Result<Buffer<T>> {
    let len = width.saturating_mul(height).saturating_mul(bands);
    if len.saturating_mul(size_of::<T>()) as u64 > MOST_BYTES {
        let message =
            format!("{width} × {height} pixels are over the limit of 4 GiB for one image");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    exec.buffer(len).map_err(|it| Error::from(it).within(format_args!("{width} × {height} pixels")))
}
