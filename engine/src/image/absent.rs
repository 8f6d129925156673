//! What stands for the decoders without the cargo feature `io`.

use pcg_kernels::Exec;

use super::raster::Window;
use super::{Decoding, Raster};
use crate::file::OpenFile;
use crate::{Error, Result};

pub(super) struct Header {
    pub size: [usize; 2],
    pub specimen: Raster,
}

impl Header {
    pub fn read<F>(_: F, _: u64, _: Decoding, _: &Exec) -> Result<Self> {
        Err(absent())
    }

    pub fn block_size(&self) -> [usize; 2] {
        self.size
    }

    pub fn decode<F>(&self, _: F, _: Window, _: Decoding, _: &Exec) -> Result<Raster> {
        Err(absent())
    }
}

pub(super) fn decode(_: OpenFile, _: Decoding, _: &Exec) -> Result<Raster> {
    Err(absent())
}

fn absent() -> Error {
    Error::invalid(
        "reading images needs the cargo feature \"io\"; or supply the pixels with Graph::set_image",
    )
}
