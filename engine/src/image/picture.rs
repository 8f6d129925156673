//! An image as a node reads it, however much of it is in memory.

use std::sync::Arc;

use pcg_kernels::Exec;
use pcg_kernels::raster::Rectangle;

use super::mosaic::Mosaic;
use super::{Direct, Probe, Raster, Sampled};
use crate::{Digest, Result};

#[derive(Clone)]
pub(crate) enum Picture {
    Whole(Arc<Raster>),
    /// Decoded block by block, as it is read.
    Paged(Arc<Mosaic>),
}

impl Picture {
    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        match self {
            Self::Whole(raster) => raster.size(),
            Self::Paged(mosaic) => mosaic.size(),
        }
    }

    /// A raster with its bands and type, and what it declares for all its pixels.
    pub fn specimen(&self) -> &Raster {
        match self {
            Self::Whole(raster) => raster,
            Self::Paged(mosaic) => &mosaic.specimen,
        }
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self.specimen(), other.specimen())
    }

    pub fn sample<'a>(&'a self, probe: &'a Probe, exec: &Exec) -> Result<Box<dyn Sampled + 'a>> {
        Ok(match self {
            Self::Whole(raster) => Box::new(Direct::new(raster, probe)),
            Self::Paged(mosaic) => mosaic.sample(probe, exec)?,
        })
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Self::Paged(mosaic) if mosaic.is_set)
    }

    /// Whether it is a set whose rows of tiles plainly fit better in the other order.
    pub fn seems_reversed(&self) -> bool {
        matches!(self, Self::Paged(mosaic) if mosaic.seems_reversed)
    }

    /// The numbers of the tile that would hold a pixel, if its set lacks that.
    pub fn missing_tile(&self, pixel: [usize; 2]) -> Option<[i32; 2]> {
        match self {
            Self::Whole(_) => None,
            Self::Paged(mosaic) => mosaic.missing_tile(pixel),
        }
    }

    /// Covers all that decides the values in some rectangles.
    pub fn digest_of(&self, rectangles: &[Rectangle], exec: &Exec) -> Result<Digest> {
        match self {
            Self::Whole(raster) => Ok(raster.digest_of(rectangles)),
            Self::Paged(mosaic) => mosaic.digest_of(rectangles, exec),
        }
    }

    /// All its pixels at once.
    pub fn into_raster(self, exec: &Exec) -> Result<Arc<Raster>> {
        match self {
            Self::Whole(raster) => Ok(raster),
            Self::Paged(mosaic) => mosaic.whole(exec),
        }
    }
}
