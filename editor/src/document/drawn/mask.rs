//! Painting the image that a `sampleImage` node lays over the ground.

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageFormat};
use pcg_engine::NodeView;
use pcg_engine::glam::{DVec2, dvec2};

use super::{on_ground, text};
use crate::document::Files;
use crate::document::paths::name_of;

const BLANK_SIDE: u32 = 513;

#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    pub file: PathBuf,
    /// The X and Z of its top left corner, and of its bottom right.
    pub corners: [DVec2; 2],
    /// Whether the outermost pixels are centred on its edges.
    is_on_edges: bool,
    /// The letters of the channels that are read.
    channels: String,
}

/// One stretch of a stroke.
#[derive(Clone, Debug)]
pub struct Brush {
    pub ends: [DVec2; 2],
    pub radius: f64,
    /// What it paints, from 0 to 1.
    pub value: f64,
    /// How far toward that its middle brings a pixel, from 0 to 1.
    pub strength: f64,
}

impl Mask {
    pub(super) fn of(file: PathBuf, node: NodeView) -> Option<Self> {
        let corners = [on_ground(node, "boundsMin")?, on_ground(node, "boundsMax")?];
        let is_on_edges = text(node, "alignment")? == "corners";
        // A set of tiles is no one file.
        let is_one = !name_of(&file).contains('{');
        Some(Self { file, corners, is_on_edges, channels: text(node, "channel")? })
            .filter(|_| is_one)
    }

    /// A white one, which takes nothing away.
    pub(in crate::document) fn blank() -> Result<Vec<u8>> {
        encode(&image::GrayImage::from_pixel(BLANK_SIDE, BLANK_SIDE, [u8::MAX].into()).into())
    }

    pub(in crate::document) fn paint(&self, files: &mut Files, brush: &Brush) -> Result<()> {
        let image = image::load(Cursor::new(files.require(&self.file)?), ImageFormat::Png);
        let mut image = image.with_context(|| name_of(&self.file))?;
        let (size, colour) = (dvec2(image.width().into(), image.height().into()), image.color());
        let (width, count) = (image.width() as usize, usize::from(colour.channel_count()));
        let channel = |letter| match (letter, colour.has_color()) {
            ('a', _) => colour.has_alpha().then_some(count - 1),
            (_, true) => "rgb".find(letter),
            (_, false) => Some(0),
        };
        let mut channels = Vec::from_iter(self.channels.chars().filter_map(channel));
        channels.dedup();
        ensure!(!channels.is_empty(), "{} has no alpha to paint", name_of(&self.file));
        let touched = self.weights(brush, size).flat_map(|([x, y], weight)| {
            channels.iter().map(move |channel| ((y * width + x) * count + channel, weight))
        });
        let mut is_changed = false;
        let mut blend = |old: f64, most: f64, weight: f64| {
            let step = (brush.value.clamp(0.0, 1.0) * most).round() - old;
            // Rounding toward the goal lets a light brush get all the way there.
            let step = (step.abs() * weight).ceil().copysign(step);
            is_changed |= step != 0.0;
            old + step
        };
        if let Some(samples) = bytes_of(&mut image) {
            touched.for_each(|(at, it)| samples[at] = blend(samples[at].into(), 255.0, it) as u8);
        } else if let Some(samples) = words_of(&mut image) {
            touched
                .for_each(|(at, it)| samples[at] = blend(samples[at].into(), 65535.0, it) as u16);
        } else {
            bail!("{} has samples that cannot be painted", name_of(&self.file));
        }
        if is_changed { files.write(&self.file, encode(&image)?) } else { Ok(()) }
    }

    /// The pixels under a stretch of a stroke, and how much of it each gets.
    fn weights(&self, brush: &Brush, size: DVec2) -> impl Iterator<Item = ([usize; 2], f64)> {
        let ([from, to], [first, last]) = (brush.ends, self.corners);
        let (inset, steps) =
            if self.is_on_edges { (0.0, (size - 1.0).max(DVec2::ONE)) } else { (0.5, size) };
        let pitch = (last - first) / steps;
        // A brush finer than a pixel would miss them all.
        let (radius, strength) =
            (brush.radius.max(pitch.abs().max_element()), brush.strength.clamp(0.0, 1.0));
        let [a, b] =
            [from.min(to) - radius, from.max(to) + radius].map(|it| (it - first) / pitch - inset);
        let [low, high] = [a.min(b).floor(), a.max(b).ceil() + 1.0]
            .map(|it| it.clamp(DVec2::ZERO, size).as_usizevec2());
        let pixels = (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| [x, y]));
        pixels.filter_map(move |[x, y]| {
            let at = first + (dvec2(x as f64, y as f64) + inset) * pitch;
            let along =
                ((at - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0);
            // It is full over the inner half, and fades to its edge.
            let share = (2.0 - 2.0 * at.distance(from.lerp(to, along)) / radius).min(1.0);
            (share > 0.0).then_some(([x, y], share * share * (3.0 - 2.0 * share) * strength))
        })
    }
}

fn bytes_of(image: &mut DynamicImage) -> Option<&mut [u8]> {
    match image {
        DynamicImage::ImageLuma8(it) => Some(it),
        DynamicImage::ImageLumaA8(it) => Some(it),
        DynamicImage::ImageRgb8(it) => Some(it),
        DynamicImage::ImageRgba8(it) => Some(it),
        _ => None,
    }
}

fn words_of(image: &mut DynamicImage) -> Option<&mut [u16]> {
    match image {
        DynamicImage::ImageLuma16(it) => Some(it),
        DynamicImage::ImageLumaA16(it) => Some(it),
        DynamicImage::ImageRgb16(it) => Some(it),
        DynamicImage::ImageRgba16(it) => Some(it),
        _ => None,
    }
}

fn encode(image: &DynamicImage) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    image.write_with_encoder(encoder)?;
    Ok(bytes)
}
