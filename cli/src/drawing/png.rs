//! The shaded view, as PNG.

use anyhow::Result;
use pcg_engine::glam::Vec3;
use pcg_engine::{Domain, Item};
use png::{BitDepth, ColorType, Encoder, SrgbRenderingIntent};

use super::coloring::{Color, Coloring};
use super::drawable;

/// The item with the attribute's colours as its `color`, in place of any that it had.
pub fn painted(item: &Item, coloring: &Coloring) -> Result<Item> {
    let Some((geometry, _)) = drawable(item) else { return Ok(item.clone()) };
    let mut painted = geometry.to_builder();
    for domain in Domain::ALL {
        let (colors, len) = (coloring.of(geometry, domain), geometry.attributes(domain).len());
        let color = |element| colors.as_ref().map_or(Vec3::ONE, |color| linear(color(element)));
        painted = painted.attribute(domain, "color", (0..len).map(color));
    }
    Ok(painted.build()?.into())
}

/// Squaring is close enough to the sRGB curve for a surface that is then lit.
fn linear(Color(color): Color) -> Vec3 {
    let [_, red, green, blue] = color.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
    Vec3::new(red * red, green * green, blue * blue)
}

/// A file of opaque sRGB pixels, given as four bytes each.
pub fn encode(width: u32, height: u32, rgba: &[u8]) -> Result<Vec<u8>> {
    let rgb: Vec<_> = rgba.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(ColorType::Rgb);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    writer.finish()?;
    Ok(file)
}
