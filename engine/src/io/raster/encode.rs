//! A raster as the bytes of an image.

use std::fmt::Display;
use std::io::{Cursor, Seek, Write};

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use glam::{DVec2, Vec3Swizzles};
use tiff::TiffResult;
use tiff::encoder::colortype::{ColorType, Gray32Float, RGB32Float, RGBA32Float};
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKindStandard};
use tiff::tags::Tag;

use super::Pixels;
use crate::file::cannot_write;
use crate::io::{Axes, Exporter, Format};
use crate::map::GeoTags;
use crate::{Error, Result};

impl Pixels {
    pub(crate) fn write(
        &self,
        format: Format,
        options: &Exporter,
        out: &mut dyn Write,
    ) -> Result<()> {
        let bytes = self.raster.check(format).and_then(|()| match (format, self.channels) {
            (Format::Png, _) => self.png(),
            (Format::R16, 1) => Ok(self.steps().flat_map(u16::to_le_bytes).collect()),
            (Format::R16, channels) => Err(self.raster.blame(Error::invalid(format!(
                "it has {channels} components, and an R16 holds one; name it, as in \"{}_x\"",
                self.raster.attribute
            )))),
            (Format::Tiff, 1) => self.tiff::<Gray32Float>(options),
            (Format::Tiff, 4) => self.tiff::<RGBA32Float>(options),
            (Format::Tiff, _) => self.tiff::<RGB32Float>(options),
            _ => self.exr(),
        })?;
        out.write_all(&bytes).map_err(cannot_write)
    }

    /// Two channels would be taken for grey and alpha, so they get a third, which repeats the second.
    fn padded(&self) -> impl Iterator<Item = f64> {
        let pixels = self.samples.chunks(self.channels);
        pixels
            .flat_map(|pixel| pixel.iter().chain(pixel.get(1).filter(|_| pixel.len() == 2)))
            .copied()
    }

    fn steps(&self) -> impl Iterator<Item = u16> {
        let [min, max] = self.range();
        self.padded().map(move |sample| ((sample - min) / (max - min) * 65535.0).round() as u16)
    }

    fn png(&self) -> Result<Vec<u8>> {
        let (mut bytes, [width, height]) = (Vec::new(), self.size.map(|side| side as u32));
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_color(match self.channels {
            1 => png::ColorType::Grayscale,
            4 => png::ColorType::Rgba,
            _ => png::ColorType::Rgb,
        });
        let mut writer = encoder.write_header().map_err(cannot_encode)?;
        let samples = Vec::from_iter(self.steps().flat_map(u16::to_be_bytes));
        writer.write_image_data(&samples).and_then(|()| writer.finish()).map_err(cannot_encode)?;
        Ok(bytes)
    }

    fn tiff<Color: ColorType<Inner = f32>>(&self, options: &Exporter) -> Result<Vec<u8>> {
        let (mut bytes, [width, height]) =
            (Cursor::new(Vec::new()), self.size.map(|side| side as u32));
        let [first, last] = self.corners.map(|corner| corner.xz());
        let size = (last - first) / DVec2::from(self.size.map(|side| (side - 1) as f64));
        // A tie point is a pixel's corner, and a grid's point its middle.
        let place = GeoTags::new(options.site.as_deref(), first - size / 2.0, size)?;
        let mut write = || {
            let mut encoder = TiffEncoder::new(&mut bytes)?;
            let mut image = encoder.new_image::<Color>(width, height)?;
            if options.axes == Axes::default() {
                write_place(image.encoder(), &place)?;
            }
            image.write_data(&Vec::from_iter(self.padded().map(|sample| sample as f32)))
        };
        write().map_err(cannot_encode).map(|()| bytes.into_inner())
    }

    fn exr(&self) -> Result<Vec<u8>> {
        let names = if self.channels == 1 {
            &["Y"][..]
        } else {
            &["R", "G", "B", "A"][..self.channels.max(3)]
        };
        let channel = |(place, &name): (usize, &&str)| {
            let samples = self.padded().skip(place).step_by(names.len());
            AnyChannel::new(name, FlatSamples::F32(samples.map(|it| it as f32).collect()))
        };
        let channels = AnyChannels::sort(names.iter().enumerate().map(channel).collect());
        let (mut bytes, [width, height]) = (Cursor::new(Vec::new()), self.size);
        let image =
            Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channels);
        image.write().non_parallel().to_buffered(&mut bytes).map_err(cannot_encode)?;
        Ok(bytes.into_inner())
    }
}

fn write_place<W: Write + Seek>(
    tags: &mut DirectoryEncoder<W, TiffKindStandard>,
    place: &GeoTags,
) -> TiffResult<()> {
    let GeoTags { corner: DVec2 { x, y }, steps: [across, down], ref keys, ref doubles } = *place;
    if across.x > 0.0 && down.y < 0.0 {
        tags.write_tag(Tag::ModelPixelScaleTag, &[across.x, -down.y, 0.0][..])?;
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
    } else {
        let rows = [
            [across.x, down.x, 0.0, x],
            [across.y, down.y, 0.0, y],
            [0.0; 4],
            [0.0, 0.0, 0.0, 1.0],
        ];
        tags.write_tag(Tag::ModelTransformationTag, rows.as_flattened())?;
    }
    if !keys.is_empty() {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys[..])?;
    }
    if !doubles.is_empty() {
        tags.write_tag(Tag::GeoDoubleParamsTag, &doubles[..])?;
    }
    Ok(())
}

fn cannot_encode(cause: impl Display) -> Error {
    Error::invalid(format!("cannot encode the image: {cause}"))
}
