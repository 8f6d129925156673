//! A picture in the making.

use std::fmt;

use glam::{Vec3, Vec3A};
use pcg_scheduler::{Cancel, FloatMode, Workers};

use super::framebuffer::Framebuffer;
use super::items::{ItemRenderer, outline};
use super::projections::{Outline, Projections, corners};
use super::{View, shade};
use crate::{Engine, Item, Result};

/// Collects any number of items into one picture, in memory that depends only on its size.
///
/// It may be drawn on from several threads at once, and the order of drawing changes nothing.
pub struct Canvas {
    engine: Engine,
    view: View,
    framebuffer: Framebuffer,
    /// In pixels.
    point_radius: f32,
}

impl Canvas {
    /// An empty picture of the box from `min` to `max`, for items that are not at hand yet.
    pub fn new(engine: &Engine, view: &View, min: Vec3, max: Vec3) -> Result<Self> {
        let hull = corners([min, max].map(Vec3A::from));
        Self::around(engine, view, &|visit| hull.into_iter().for_each(visit), usize::MAX)
    }

    /// An empty picture, framed closely around these items.
    pub fn framing(engine: &Engine, view: &View, items: &[Item]) -> Result<Self> {
        let geometries = items.iter().filter_map(Item::as_geometry);
        let points = geometries.map(|geometry| geometry.points().len()).sum();
        Self::around(engine, view, &|visit| outline(items, visit), points)
    }

    fn around(engine: &Engine, view: &View, outline: Outline, points: usize) -> Result<Self> {
        let _mode = FloatMode::standard();
        view.check()?;
        let side = view.size[0].min(view.size[1]) as f32 * view.zoom;
        let spread = (0.3 / (points as f32).sqrt()).clamp(0.0012, 0.013);
        Ok(Self {
            engine: engine.clone(),
            view: view.clone(),
            framebuffer: Framebuffer::new(Projections::new(view, outline))?,
            point_radius: view.point_radius.unwrap_or(side * spread),
        })
    }

    /// Adds items to the picture. Values, and whatever has no finite position, are passed over.
    pub fn draw(&self, items: &[Item]) -> Result<()> {
        let _mode = FloatMode::standard();
        let cancel = Cancel::default();
        let pixel =
            self.framebuffer.projections.camera.sample_length() * self.view.supersampling() as f32;
        let side = self.view.size[0].min(self.view.size[1]) as f32;
        let renderer = ItemRenderer {
            framebuffer: &self.framebuffer,
            workers: Workers::new(&self.engine.pool, &cancel),
            point_radius: self.point_radius * pixel,
            line_radius: (side * 0.0017).max(0.6) * pixel,
        };
        items.iter().try_for_each(|item| renderer.item(item))
    }

    /// Lights what has been drawn so far. The pixels are opaque sRGB, four bytes each, row by row
    /// from the top.
    pub fn to_rgba(&self) -> Result<Vec<u8>> {
        let _mode = FloatMode::standard();
        let cancel = Cancel::default();
        shade::pixels(&self.framebuffer, &self.view, Workers::new(&self.engine.pool, &cancel))
    }
}

impl fmt::Debug for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("view", &self.view).finish_non_exhaustive()
    }
}
