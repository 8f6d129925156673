//! The part of an item that touches a box.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use pcg_kernels::crop::{Index, Options, Selection, Shapes, keep};
use pcg_kernels::geometry as planar;
use pcg_kernels::spatial::Aabb;
use pcg_kernels::{Exec, Result};
use pcg_scheduler::Workers;

use super::{Batch, Geometry, Item, ItemKind};

/// An item's indices: for each way that it has been cropped, one for its geometry or for each batch.
#[derive(Default)]
pub(super) struct Indices(Mutex<Vec<(Options, Arc<[Option<Index>]>)>>);

impl fmt::Debug for Indices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Indices")
    }
}

impl Item {
    /// What touches `bounds` widened by `reach`. A value, or a geometry without positions, stays whole.
    pub(crate) fn part(
        &self,
        exec: &Exec,
        options: Options,
        bounds: Aabb,
        reach: f64,
    ) -> Result<Self> {
        let kind = match self.kind() {
            ItemKind::Value(_) => return Ok(self.clone()),
            ItemKind::Geometry(whole) => {
                let indices = self.indexed(exec, options, std::slice::from_ref(whole.planar()))?;
                let Some((index, shapes)) = indices[0].as_ref().zip(Shapes::of(whole.planar()))
                else {
                    return Ok(self.clone());
                };
                let part = Geometry::new(index.select(shapes, bounds, reach).part(exec, shapes)?);
                let warnings = whole.warnings().iter().cloned();
                ItemKind::Geometry(warnings.fold(part, Geometry::with_warning))
            }
            ItemKind::Instances(batches) => {
                let cloud = |batch: &Batch| planar::Geometry::cloud(batch.pose.clone());
                let clouds: Vec<_> = batches.iter().map(cloud).collect();
                let (indices, mut parts) = (self.indexed(exec, options, &clouds)?, Vec::new());
                for ((batch, cloud), index) in batches.iter().zip(&clouds).zip(&*indices) {
                    let select = |(index, shapes): (&Index, _)| index.select(shapes, bounds, reach);
                    match index.as_ref().zip(Shapes::of(cloud)).map(select) {
                        Some(kept) if kept.points().is_empty() => {}
                        Some(kept) => parts.push(batch.part(exec, &kept)?),
                        None => parts.push(batch.clone()),
                    }
                }
                ItemKind::Instances(parts)
            }
        };
        Ok(Self::new(kind, self.tags()))
    }

    /// They are built on the calling thread. One that waited for others would take up another cell's
    /// work, and meet its own lock.
    fn indexed(
        &self,
        exec: &Exec,
        options: Options,
        geometries: &[planar::Geometry],
    ) -> Result<Arc<[Option<Index>]>> {
        let mut built = self.indices().0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, indices)) = built.iter().find(|(known, _)| *known == options) {
            return Ok(Arc::clone(indices));
        }
        let exec = Exec { workers: Workers::inline(), ..*exec };
        let index = |it| Shapes::of(it).map(|it| Index::new(&exec, it, options)).transpose();
        let indices: Arc<[_]> = geometries.iter().map(index).collect::<Result<_>>()?;
        built.push((options, Arc::clone(&indices)));
        Ok(indices)
    }
}

impl Batch {
    fn part(&self, exec: &Exec, kept: &Selection) -> Result<Self> {
        let (kept, words) = (kept.points(), self.transforms.words());
        let word = |place: usize| words.get(16 * kept[place / 16] as usize + place % 16);
        Ok(Self {
            transforms: exec.collect(16 * kept.len(), word)?.into(),
            pose: keep(exec, &self.pose, kept)?,
            channels: keep(exec, &self.channels, kept)?,
            ..self.clone()
        })
    }
}
