//! TIFF, as GDAL writes it: any number of bands of any real type, with holes.
//!
//! The `tiff` crate reads the directories. The strips and tiles are decoded here, since it misreads
//! absent ones and the edges of LZW tiles, and turns away palettes, planes and extra bands.

mod chunks;
mod codec;
mod geo;
mod layout;
mod tags;

use std::fmt::Display;

use pcg_kernels::Exec;
use tiff::TiffError;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use self::codec::Codec;
use self::layout::Layout;
use self::tags::Tags;
use super::{Source, damaged};
use crate::image::raster::{Declared, Samples, Window};
use crate::image::{ByteOrder, Georeference, Raster};
use crate::{Error, Result};

/// `NewSubfileType` for a mask at full resolution.
const MASK: u64 = 4;
/// `PhotometricInterpretation`s.
const WHITE_IS_ZERO: u64 = 0;
const PALETTE: u64 = 3;
const YCBCR: u64 = 6;
const GDAL_METADATA: Tag = Tag::Unknown(42112);
/// How far along the chain of directories a mask is looked for. The chain may be a loop.
const MOST_DIRECTORIES: usize = 256;

/// The directories of a file's first picture.
pub(super) struct Tiff {
    layout: Layout,
    mask: Option<Layout>,
    no_data: Option<u64>,
    declared: Declared,
}

impl Tiff {
    pub fn read(source: &mut Source) -> Result<Self> {
        let len = source.len;
        let mut file = Decoder::new(source).map_err(fault)?;
        let order = match file.byte_order() {
            tiff::tags::ByteOrder::LittleEndian => ByteOrder::Little,
            tiff::tags::ByteOrder::BigEndian => ByteOrder::Big,
        };
        let mut tags = Tags(file.image_ifd());
        let (layout, next) = (Layout::read(&mut tags, order)?, tags.0.directory().next());
        let (no_data, mut declared) = (no_data(&mut tags, &layout)?, declared(&mut tags, &layout)?);
        declared.no_data = no_data.filter(|_| layout.ty.is_brightness()).map(|word| word as u16);
        let mask = find_mask(&mut file, next, &layout)?;
        [&layout].into_iter().chain(&mask).try_for_each(|it| chunks::check_extents(it, len))?;
        Ok(Self { layout, mask, no_data, declared })
    }

    pub fn size(&self) -> [usize; 2] {
        self.layout.size
    }

    /// The smallest window that is decoded without any pixels around it.
    pub fn grain(&self) -> [usize; 2] {
        let [width, height] = self.layout.chunk_size;
        [
            width,
            if self.layout.codec == Codec::None && width >= self.size()[0] { 1 } else { height },
        ]
    }

    /// One blank pixel, with what the file declares.
    pub fn specimen(&self) -> Raster {
        let Layout { bands, ty, .. } = self.layout;
        Raster { declared: self.declared.clone(), ..Raster::new([1, 1], bands, ty.blank(bands)) }
    }

    pub fn decode(&self, mut source: Source, window: Window, exec: &Exec) -> Result<Raster> {
        let samples = chunks::read(&mut source, &self.layout, &window, self.no_data, exec)?;
        let mut declared = self.declared.clone();
        if let Some(mask) = &self.mask {
            match chunks::read(&mut source, mask, &window, None, exec)? {
                Samples::U8(all) if mask.bands == 1 => declared.mask = Some(all),
                _ => return Err(unsupported("a mask that is not one band of up to 8 bits")),
            }
        }
        Ok(Raster {
            declared,
            ..Raster::new(window.map(|it| it.len()), self.layout.bands, samples)
        })
    }
}

fn find_mask(
    file: &mut Decoder<&mut Source>,
    mut next: Option<tiff::tags::IfdPointer>,
    image: &Layout,
) -> Result<Option<Layout>> {
    for _ in 0..MOST_DIRECTORIES {
        let Some(pointer) = next else { break };
        let directory = file.read_directory(pointer).map_err(fault)?;
        let mut tags = Tags(file.read_directory_tags(&directory));
        match tags.number(Tag::NewSubfileType)?.unwrap_or(0) {
            MASK => {
                let mask = Layout::read(&mut tags, image.order)?;
                return Ok(Some(mask).filter(|mask| mask.size == image.size));
            }
            // Not an overview, so another picture, whose mask is its own.
            kind if kind & 1 == 0 => break,
            _ => next = directory.next(),
        }
    }
    Ok(None)
}

/// The word that GDAL's no-data value is stored as, if any sample can have it.
fn no_data(tags: &mut Tags, layout: &Layout) -> Result<Option<u64>> {
    let text = tags.text(Tag::GdalNodata)?;
    // Some writers use their locale's decimal mark.
    Ok(layout.ty.word_of(&text.trim().replace(',', ".")))
}

fn declared(tags: &mut Tags, layout: &Layout) -> Result<Declared> {
    let is_brightness = layout.ty.is_brightness();
    let metadata = tags.text(GDAL_METADATA)?;
    let units = band_items(&metadata, "unittype", layout.bands).filter(|(_, it)| !it.is_empty());
    let units = units.map(|(band, name)| (band, geo::unit(name))).collect();
    Ok(Declared {
        white: is_brightness.then(|| layout.ty.full() as u16),
        is_white_zero: is_brightness && layout.photometric == WHITE_IS_ZERO,
        palette: match layout.photometric {
            PALETTE if is_brightness => palette(tags, 1 << layout.ty.bits)?,
            _ => Vec::new(),
        },
        scales: scales(&metadata, layout.bands)?,
        has_alpha: matches!(tags.numbers(Tag::ExtraSamples)?[..], [.., 1 | 2]),
        georeference: geo::read(tags).map(|it| Georeference { units, ..it }.into()),
        is_turned: matches!(tags.number(Tag::Orientation), Ok(Some(2..=8))),
        ..Declared::default()
    })
}

fn palette(tags: &mut Tags, len: usize) -> Result<Vec<[u16; 3]>> {
    let map = tags.numbers(Tag::ColorMap)?;
    if map.len() != 3 * len {
        return Err(damaged("TIFF", "its palette does not have a colour for every index"));
    }
    // Some writers leave 8-bit colours as they are, and others shift them into the high byte.
    let widen: fn(u64) -> u64 = match map.iter().fold(0, |all, it| all | it) {
        ..256 => |it| it * 257,
        bits if bits & 0xFF == 0 => |it| it / 256 * 257,
        _ => |it| it,
    };
    Ok((0..len)
        .map(|index| [0, 1, 2].map(|color| widen(map[color * len + index]) as u16))
        .collect())
}

/// The band and the text of GDAL's items in one role, such as `<Item sample="0" role="scale">0.1</Item>`.
fn band_items<'a>(
    xml: &'a str,
    role: &'a str,
    bands: usize,
) -> impl Iterator<Item = (usize, &'a str)> {
    xml.split("<Item").filter_map(move |item| {
        let (attributes, rest) = item.split_once('>')?;
        let attribute = |name: &str| attributes.split_once(name)?.1.split(['"', '\'']).nth(1);
        let band = attribute("sample=")?.parse().ok().filter(|&it| it < bands)?;
        (attribute("role=")? == role).then_some((band, rest.split('<').next()?.trim()))
    })
}

/// Each band's scale and offset.
fn scales(xml: &str, bands: usize) -> Result<Vec<[f64; 2]>> {
    let mut scales = Vec::new();
    for (role, name) in ["scale", "offset"].into_iter().enumerate() {
        for (band, text) in band_items(xml, name, bands) {
            let number = text.parse::<f64>().ok();
            scales.resize(bands, [1.0, 0.0]);
            scales[band][role] = (number.filter(|it| it.is_finite()))
                .ok_or_else(|| damaged("TIFF", "a band's scale or offset is not a number"))?;
        }
    }
    Ok(scales)
}

fn fault(cause: TiffError) -> Error {
    match cause {
        TiffError::UnsupportedError(cause) => unsupported(cause),
        cause => damaged("TIFF", cause),
    }
}

fn unsupported(what: impl Display) -> Error {
    Error::invalid(format!(
        "cannot read a TIFF with {what}; save it as grey or RGB, with LZW, Deflate or ZSTD \
         compression or none"
    ))
}
