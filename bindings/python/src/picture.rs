//! A result as a PNG.

use pcg_engine::preview::{Canvas, View};
use pcg_engine::{Cooked, Engine};

use crate::errors::Result;

pub fn png(
    cooked: &Cooked,
    [width, height]: [u32; 2],
    [yaw, pitch, zoom]: [f32; 3],
) -> Result<Vec<u8>> {
    let items = Vec::from_iter(cooked.scene()?.flat_map(|(_, items)| items).cloned());
    let view = View::new(width, height).with_yaw(yaw).with_pitch(pitch).with_zoom(zoom);
    let canvas = Canvas::framing(&Engine::new(), &view, &items)?;
    canvas.draw(&items)?;
    let (pixels, mut bytes) = (canvas.to_rgba()?, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
    written.map_err(|cause| format!("cannot encode the picture: {cause}"))?;
    Ok(bytes)
}
