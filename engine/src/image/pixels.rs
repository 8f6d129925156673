//! An image in memory.

use std::fmt;
use std::sync::Arc;

use pcg_kernels::raster::{Raster, Samples};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Digest, Error, Result};

/// Pixels for [`Graph::set_image`](crate::Graph::set_image). Cloning shares them.
///
/// Samples go row by row, with the channels of each pixel together. Their number decides whether the
/// image is grey, grey and alpha, RGB or RGBA.
#[derive(Clone)]
pub struct Image {
    pub(super) raster: Arc<Raster>,
    pub(super) digest: Digest,
}

impl Image {
    /// An image in which 0 to 255 stand for 0 to 1.
    pub fn from_u8(width: usize, height: usize, samples: Vec<u8>) -> Result<Self> {
        Self::new([width, height], Samples::U8(samples))
    }

    /// An image in which 0 to 65535 stand for 0 to 1.
    pub fn from_u16(width: usize, height: usize, samples: Vec<u16>) -> Result<Self> {
        Self::new([width, height], Samples::U16(samples))
    }

    /// An image whose samples stand for themselves.
    pub fn from_f32(width: usize, height: usize, samples: Vec<f32>) -> Result<Self> {
        Self::new([width, height], Samples::F32(samples))
    }

    fn new(size: [usize; 2], samples: Samples) -> Result<Self> {
        let raster = raster(size, samples)?;
        let mut hasher = Xxh3Default::new();
        let shape = [size[0], size[1], raster.channels].map(|it| (it as u64).to_le_bytes());
        hasher.update(shape.as_flattened());
        hasher.update(raster.samples.raw().1);
        Ok(Self { raster: Arc::new(raster), digest: Digest(hasher.digest128()) })
    }
}

/// Samples as a raster of this size, if they fit it.
pub(super) fn raster(size @ [width, height]: [usize; 2], samples: Samples) -> Result<Raster> {
    let (len, pixels) = (samples.raw().0, width.saturating_mul(height));
    match len.checked_div(pixels) {
        Some(channels @ 1..=4) if len % pixels == 0 => Ok(Raster { size, channels, samples }),
        _ => Err(Error::invalid(format!(
            "{len} samples do not make {width} × {height} pixels of 1 to 4 channels"
        ))),
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Raster { size, channels, .. } = &*self.raster;
        f.debug_struct("Image").field("size", size).field("channels", channels).finish()
    }
}
