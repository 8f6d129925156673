//! Measuring a cook's outputs from one origin.

use glam::DVec3;
use pcg_kernels::geometry::Frame;
use pcg_kernels::{Exec, Result};

use super::coarse_offsets;
use crate::data::extent;
use crate::{Cooked, Graph, Item, Warning};

impl Cooked {
    /// In cell space, moves the outputs to the cell's origin, and the assets' meshes to the world's.
    pub(crate) fn move_to_origin(&mut self, graph: &Graph, exec: &Exec) -> Result<()> {
        let Some(space) = &graph.space else { return Ok(()) };
        let is_asset = |name: &str| graph.asset_outputs().any(|asset| asset == name);
        let placed = self.outputs().filter(|(name, _)| !is_asset(name)).flat_map(|it| it.1);
        let origin = space.origin.map_or_else(|| origin_among(exec, &space.cell, placed), Ok)?;
        self.origin = origin;
        let frame = Frame { origin: self.origin, ..space.cell };
        if space.origin.is_none() && !space.placed.is_empty() && origin != DVec3::ZERO {
            let cause = "the level takes its origin from its data, so one edit can change the \
                         rounding and the ids of all its points";
            let fix = format!(r#"give the level "origin": {origin}"#);
            self.warnings.push(Warning::new("unpinned-origin", cause, fix));
        }
        for (name, items) in &mut self.outputs {
            // Instances have no precise positions to keep.
            if !frame.snaps && items.iter().any(|item| item.as_instances().is_some()) {
                let what = || format!("output {name:?}");
                self.warnings.extend(coarse_offsets(exec, &frame, items, what)?);
            }
            for item in items {
                *item = match is_asset(name) {
                    true => item.moved(exec, &Frame::WORLD)?,
                    false if frame.snaps && item.is_at(space.cell.origin) => {
                        item.moved(exec, &frame)?
                    }
                    false => item.moved_losslessly(exec, &frame)?,
                };
            }
        }
        Ok(())
    }
}

/// The origin that suits the first item that is not around the world's own.
fn origin_among<'a>(
    exec: &Exec,
    home: &Frame,
    items: impl Iterator<Item = &'a Item>,
) -> Result<DVec3> {
    for item in items {
        let own = item.origin().unwrap_or_default();
        let found =
            extent(exec, std::slice::from_ref(item))?.map(|it| home.suiting(own, it).origin);
        if let Some(origin) = found.filter(|&it| it != DVec3::ZERO) {
            return Ok(origin);
        }
    }
    Ok(DVec3::ZERO)
}
