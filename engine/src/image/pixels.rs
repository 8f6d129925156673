//! An image in memory.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::raster::{Raster, Samples};
use crate::{Digest, Result};

/// Pixels for [`Graph::set_image`](crate::Graph::set_image). Cloning shares them.
///
/// Samples go row by row, with the channels of each pixel together. Their number decides whether the
/// image is grey, grey and alpha, RGB or RGBA.
#[derive(Clone)]
pub struct Image {
    pub(crate) raster: Arc<Raster>,
    /// Only bakes and sessions need it, and it takes every pixel.
    key: Arc<OnceLock<Digest>>,
}

impl Image {
    /// An image in which 0 to 255 stand for 0 to 1.
    pub fn from_u8(width: usize, height: usize, samples: Vec<u8>) -> Result<Self> {
        Self::new([width, height], Samples::U8(Arc::new(samples)))
    }

    /// An image in which 0 to 65535 stand for 0 to 1.
    pub fn from_u16(width: usize, height: usize, samples: Vec<u16>) -> Result<Self> {
        Self::new([width, height], Samples::U16(Arc::new(samples)))
    }

    /// An image whose samples stand for themselves. NaN and the infinities stand for no data.
    pub fn from_f32(width: usize, height: usize, samples: Vec<f32>) -> Result<Self> {
        Self::new([width, height], Samples::F32(Arc::new(samples)))
    }

    fn new(size: [usize; 2], samples: Samples) -> Result<Self> {
        Ok(Self::of(Arc::new(Raster::of_channels(size, samples)?)))
    }

    pub(crate) fn of(raster: Arc<Raster>) -> Self {
        Self { raster, key: Arc::default() }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.raster.size()[0]
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.raster.size()[1]
    }

    /// The number of samples in a pixel.
    pub fn channels(&self) -> usize {
        self.raster.bands
    }

    /// The samples of a rectangle, as [`from_u8`](Self::from_u8) takes them. `at` is its first column
    /// and row, and `size` its width and height. It fails if the samples are of another type.
    pub fn read_u8(&self, at: [usize; 2], size: [usize; 2]) -> Result<Vec<u8>> {
        self.raster.read("u8", at, size)
    }

    /// As [`read_u8`](Self::read_u8), for unsigned samples of 9 to 16 bits.
    pub fn read_u16(&self, at: [usize; 2], size: [usize; 2]) -> Result<Vec<u16>> {
        self.raster.read("u16", at, size)
    }

    /// As [`read_u8`](Self::read_u8), for floats, and a file's signed or wider integers.
    pub fn read_f32(&self, at: [usize; 2], size: [usize; 2]) -> Result<Vec<f32>> {
        self.raster.read("f32", at, size)
    }

    /// This image with the samples of `patch`, whose first pixel goes at this column and row. The cost
    /// follows the size of the patch: the rest is shared with this image, which stays as it is.
    ///
    /// The patch must fit, and have the same channels and type of sample. What a file declared, such
    /// as a palette, a mask or a no-data value, holds for the new samples too.
    ///
    /// ```
    /// use pcg_engine::Image;
    ///
    /// let ground = Image::from_u16(256, 256, vec![900; 256 * 256])?;
    /// let mut hole = ground.read_u16([40, 70], [8, 8])?;
    /// hole.iter_mut().for_each(|height| *height -= 100);
    /// let dug = ground.patched([40, 70], &Image::from_u16(8, 8, hole)?)?;
    /// assert_eq!(dug.read_u16([39, 70], [2, 1])?, [900, 800]);
    /// # Ok::<(), pcg_engine::Error>(())
    /// ```
    pub fn patched(&self, at: [usize; 2], patch: &Self) -> Result<Self> {
        Ok(Self::of(Arc::new(self.raster.patched(at, &patch.raster)?)))
    }

    /// Its content, for a key.
    pub(crate) fn digest(&self) -> Digest {
        *self.key.get_or_init(|| self.raster.key())
    }

    pub(crate) fn has_pixels_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.raster, &other.raster) || self.digest() == other.digest()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Raster { size, bands, .. } = &*self.raster;
        f.debug_struct("Image").field("size", size).field("channels", bands).finish()
    }
}
