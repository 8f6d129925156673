//! A cook's outputs, measured from another origin.

use glam::DVec3;
use pcg_kernels::Exec;
use pcg_kernels::geometry::Frame;
use pcg_scheduler::FloatMode;

use super::Cooked;
use crate::{Error, Result};

impl Cooked {
    /// The same outputs as offsets from another [origin](Self::origin), so that several cells can
    /// share one frame. Each position is rounded once, and assets' meshes stay as they are.
    pub fn relative_to(&self, origin: [f64; 3]) -> Result<Self> {
        let (origin, _mode) = (DVec3::from(origin), FloatMode::standard());
        if !origin.is_finite() {
            return Err(Error::invalid(format!("the origin {origin} is not finite")));
        }
        let (mut cooked, frame) =
            (Self { origin, ..self.clone() }, Frame { origin, ..Frame::WORLD });
        for (place, (_, items)) in cooked.outputs.iter_mut().enumerate() {
            if origin != self.origin && !self.assets.contains(place) {
                for item in items {
                    *item = item.moved(&Exec::inline(), &frame)?;
                }
                // They are no longer what the cell's inputs cook to.
                cooked.footprint = None;
            }
        }
        Ok(cooked)
    }

    /// What one output's positions are offsets from. An asset's mesh is in an instance's own frame.
    pub(crate) fn origin_of(&self, output: &str) -> DVec3 {
        let place = self.outputs.iter().position(|(name, _)| name == output);
        if place.is_some_and(|it| self.assets.contains(it)) { DVec3::ZERO } else { self.origin }
    }
}
