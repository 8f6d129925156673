//! What a file says of its pixels before any is decoded, and decoding a window of them.

use std::io::{Read, Seek};

use pcg_kernels::Exec;

use super::words::SampleType;
use super::{
    IS_LIGHT, Raw, Source, Tiff, contained, exr, format, jpeg, measured, only_png, png, whole,
};
use crate::Result;
use crate::image::format::Format;
use crate::image::raster::Window;
use crate::image::{Decoding, Raster};

/// The least width of a block, and its height at that width.
const BLOCK_SIDE: usize = 512;
/// Points near the edge of a block cost more than others, so even a wide one has this many rows.
const LEAST_BLOCK_ROWS: usize = 64;
/// Each row of a raw file's block is a read of its own.
const RAW_BLOCK_WIDTH: usize = 8192;

pub(in crate::image) struct Header {
    /// The width and height of the whole picture.
    pub size: [usize; 2],
    /// One blank pixel with the file's bands and type, and what it declares for all its pixels.
    pub specimen: Raster,
    access: Access,
}

/// How pixels are reached.
enum Access {
    /// Only all at once.
    Whole,
    Raw(Raw),
    Tiff(Box<Tiff>),
}

impl Header {
    pub fn read(file: impl Read + Seek, len: u64, decoding: Decoding, exec: &Exec) -> Result<Self> {
        let mut source = Source::new(file, len, exec);
        contained(exec, || match format(&mut source, decoding)? {
            None => {
                let raw = Raw::new(decoding, len)?;
                Ok(Self { access: Access::Raw(raw), ..Self::of_channels(raw.size, raw.ty, 1)? })
            }
            Some(Format::Png) => png::header(source, decoding.keeps_codes),
            Some(_) if IS_LIGHT => Err(only_png()),
            Some(Format::Tiff) => {
                let tiff = Tiff::read(&mut source)?;
                let (size, specimen) = (tiff.size(), tiff.specimen());
                Ok(Self { size, specimen, access: Access::Tiff(tiff.into()) })
            }
            Some(Format::Exr) => exr::header(source),
            Some(Format::Jpeg) => jpeg::header(source),
        })
    }

    pub(super) fn of_channels(size: [usize; 2], ty: SampleType, bands: usize) -> Result<Self> {
        let specimen = Raster::of_channels([1, 1], ty.blank(bands))?;
        Ok(Self { size, specimen, access: Access::Whole })
    }

    /// The width and height of the windows that it is best decoded in.
    pub fn block_size(&self) -> [usize; 2] {
        let [across, down] = match &self.access {
            Access::Whole => return self.size,
            Access::Raw(_) => [RAW_BLOCK_WIDTH, 1],
            Access::Tiff(tiff) => tiff.grain(),
        };
        let width = BLOCK_SIDE.next_multiple_of(across).min(self.size[0]);
        let rows = (BLOCK_SIDE * BLOCK_SIDE / width).max(LEAST_BLOCK_ROWS);
        [width, rows.next_multiple_of(down).min(self.size[1])]
    }

    /// Decodes on the calling thread alone. Where a block is the whole picture, so must the window be.
    pub fn decode(
        &self,
        (file, len): (impl Read + Seek, u64),
        window: Window,
        decoding: Decoding,
        exec: &Exec,
    ) -> Result<Raster> {
        let source = Source::new(file, len, exec);
        match &self.access {
            Access::Whole => whole(source, decoding, exec),
            Access::Raw(raw) => measured(contained(exec, || raw.decode(source, window, exec))),
            Access::Tiff(_) if IS_LIGHT => Err(only_png()),
            Access::Tiff(tiff) => measured(contained(exec, || tiff.decode(source, window, exec))),
        }
    }
}
