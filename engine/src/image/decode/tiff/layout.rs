//! How one directory's samples lie in the file.

use tiff::tags::Tag;

use super::codec::Codec;
use super::{Tags, YCBCR, damaged, unsupported};
use crate::Result;
use crate::image::ByteOrder;
use crate::image::decode::words::{Kind, SampleType};
use crate::image::raster::Window;

/// What each sample of a row was replaced with, to compress better.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Predictor {
    None,
    /// Its difference from the one on its left.
    Horizontal,
    /// The same for each of its bytes, with the bytes of each significance together.
    FloatingPoint,
}

/// A grid of chunks, which are strips or tiles.
pub(super) struct Layout {
    pub size: [usize; 2],
    pub bands: usize,
    pub ty: SampleType,
    pub order: ByteOrder,
    pub photometric: u64,
    pub codec: Codec,
    pub predictor: Predictor,
    pub jpeg_tables: Vec<u8>,
    pub chunk_size: [usize; 2],
    /// All the bands, or 1 where each band has a grid of its own.
    pub chunk_bands: usize,
    offsets: Vec<u64>,
    lens: Vec<u64>,
}

/// One strip or tile.
pub(super) struct Chunk {
    /// The column and row of its first pixel.
    pub origin: [usize; 2],
    /// How much of it is within the image.
    pub size: [usize; 2],
    pub first_band: usize,
    /// Its offset and length in the file, unless it is absent from a sparse one.
    pub extent: Option<[u64; 2]>,
}

impl Layout {
    pub fn read(tags: &mut Tags, order: ByteOrder) -> Result<Self> {
        let size = [tags.count(Tag::ImageWidth, None)?, tags.count(Tag::ImageLength, None)?];
        let (bands, ty) = (tags.count(Tag::SamplesPerPixel, Some(1))?, sample_type(tags)?);
        let codec = Codec::of(tags.number(Tag::Compression)?.unwrap_or(1))?;
        let photometric = tags.number(Tag::PhotometricInterpretation)?.unwrap_or(1);
        match photometric {
            _ if codec == Codec::Jpeg && ty.bits != 8 => {
                return Err(unsupported(format_args!("{}-bit JPEG compression", ty.bits)));
            }
            _ if tags.number(Tag::FillOrder)? == Some(2) => {
                return Err(unsupported("its bits in reverse order"));
            }
            0..=4 => {}
            YCBCR if codec == Codec::Jpeg => {}
            YCBCR => return Err(unsupported("YCbCr colours but no JPEG compression")),
            5 => return Err(unsupported("CMYK colours")),
            8..=10 => return Err(unsupported("Lab colours")),
            other => return Err(unsupported(format_args!("photometric interpretation {other}"))),
        }
        let (chunk_size, offsets, lens) = if tags.has(Tag::TileOffsets) {
            let tile = [tags.count(Tag::TileWidth, None)?, tags.count(Tag::TileLength, None)?];
            (tile, Tag::TileOffsets, Tag::TileByteCounts)
        } else {
            let rows = tags.count(Tag::RowsPerStrip, Some(size[1] as u64))?.min(size[1]);
            ([size[0], rows], Tag::StripOffsets, Tag::StripByteCounts)
        };
        let is_planar = tags.number(Tag::PlanarConfiguration)? == Some(2);
        let layout = Self {
            size,
            bands,
            ty,
            order,
            photometric,
            codec,
            predictor: predictor(tags, ty)?,
            jpeg_tables: tags.bytes(Tag::JPEGTables)?,
            chunk_size,
            chunk_bands: if is_planar { 1 } else { bands },
            offsets: tags.numbers(offsets)?,
            lens: tags.numbers(lens)?,
        };
        let [across, down] = layout.grid();
        let count = across.saturating_mul(down).saturating_mul(bands / layout.chunk_bands);
        if layout.offsets.len() != count || layout.lens.len() != count {
            return Err(damaged("TIFF", "its strips or tiles do not cover it"));
        }
        Ok(layout)
    }

    fn grid(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.size[axis].div_ceil(self.chunk_size[axis]))
    }

    /// The samples in a row of a chunk, with those beyond the image's edge.
    pub fn row_samples(&self) -> usize {
        self.chunk_size[0].saturating_mul(self.chunk_bands)
    }

    pub fn row_bytes(&self) -> usize {
        self.row_samples().saturating_mul(self.ty.bits).div_ceil(8)
    }

    /// Those that have pixels in a window, in the file's order.
    pub fn chunks(&self, window: &Window) -> impl Iterator<Item = Chunk> + use<'_> {
        let [across, down] = self.grid();
        let [columns, rows] = [0, 1].map(|axis| {
            let (pixels, side) = (&window[axis], self.chunk_size[axis]);
            pixels.start / side..pixels.end.div_ceil(side)
        });
        let rows = (0..self.bands / self.chunk_bands)
            .flat_map(move |plane| rows.clone().map(move |row| plane * down + row));
        rows.flat_map(move |row| columns.clone().map(move |it| row * across + it)).map(
            move |place| {
                let (offset, len) = (self.offsets[place], self.lens[place]);
                let cell = [place % across, place / across % down];
                let origin = [0, 1].map(|axis| cell[axis] * self.chunk_size[axis]);
                // Some writers give no length for what is not compressed.
                let is_absent = len == 0 && (offset == 0 || self.codec != Codec::None);
                Chunk {
                    origin,
                    size: [0, 1]
                        .map(|axis| self.chunk_size[axis].min(self.size[axis] - origin[axis])),
                    first_band: place / (across * down),
                    extent: (!is_absent).then_some([offset, len]),
                }
            },
        )
    }
}

fn sample_type(tags: &mut Tags) -> Result<SampleType> {
    let bits = tags.count(Tag::BitsPerSample, Some(1))?;
    let kind = match (tags.number(Tag::SampleFormat)?.unwrap_or(1), bits) {
        (1 | 4, ..=64) => Kind::Unsigned,
        (2, ..=64) => Kind::Signed,
        (3, 16 | 32 | 64) => Kind::Float,
        (3, _) => return Err(unsupported(format_args!("{bits}-bit floats"))),
        (5 | 6, _) => return Err(unsupported("complex numbers")),
        (format, _) => {
            return Err(unsupported(format_args!("{bits}-bit samples of format {format}")));
        }
    };
    Ok(SampleType { kind, bits })
}

fn predictor(tags: &mut Tags, ty: SampleType) -> Result<Predictor> {
    match (tags.number(Tag::Predictor)?.unwrap_or(1), ty.bits) {
        (1, _) => Ok(Predictor::None),
        (2, 8 | 16 | 32 | 64) => Ok(Predictor::Horizontal),
        (3, _) if ty.kind == Kind::Float => Ok(Predictor::FloatingPoint),
        (code, bits) => {
            Err(unsupported(format_args!("predictor {code} on these {bits}-bit samples")))
        }
    }
}
