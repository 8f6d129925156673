//! An image in memory.

use std::fmt;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::raster::{Raster, Samples};
use crate::{Digest, Result};

/// Pixels for [`Graph::set_image`](crate::Graph::set_image). Cloning shares them.
///
/// Samples go row by row, with the channels of each pixel together. Their number decides whether the
/// image is grey, grey and alpha, RGB or RGBA.
#[derive(Clone)]
pub struct Image {
    pub(crate) raster: Arc<Raster>,
    pub(crate) digest: Digest,
}

impl Image {
    /// An image in which 0 to 255 stand for 0 to 1.
    pub fn from_u8(width: usize, height: usize, samples: Vec<u8>) -> Result<Self> {
        Self::new([width, height], Samples::U8(Box::new(samples)))
    }

    /// An image in which 0 to 65535 stand for 0 to 1.
    pub fn from_u16(width: usize, height: usize, samples: Vec<u16>) -> Result<Self> {
        Self::new([width, height], Samples::U16(Box::new(samples)))
    }

    /// An image whose samples stand for themselves. NaN and the infinities stand for no data.
    pub fn from_f32(width: usize, height: usize, samples: Vec<f32>) -> Result<Self> {
        Self::new([width, height], Samples::F32(Box::new(samples)))
    }

    fn new(size: [usize; 2], samples: Samples) -> Result<Self> {
        let raster = Raster::of_channels(size, samples)?;
        let mut hasher = Xxh3Default::new();
        let shape = [size[0], size[1], raster.bands].map(|it| (it as u64).to_le_bytes());
        hasher.update(shape.as_flattened());
        hasher.update(raster.samples.bytes());
        Ok(Self { raster: Arc::new(raster), digest: Digest(hasher.digest128()) })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Raster { size, bands, .. } = &*self.raster;
        f.debug_struct("Image").field("size", size).field("channels", bands).finish()
    }
}
