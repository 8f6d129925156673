//! A cook's outputs, measured from another origin.

use glam::{DVec3, Mat4};
use pcg_kernels::Exec;
use pcg_kernels::geometry::{Attributes, Type};
use pcg_scheduler::FloatMode;

use super::Cooked;
use crate::{Batch, Error, Geometry, Item, ItemKind, Result};

impl Cooked {
    /// The same outputs as offsets from another [origin](Self::origin), so that several cells can
    /// share one frame. Each position is rounded once, and assets' meshes stay as they are.
    pub fn relative_to(&self, origin: [f64; 3]) -> Result<Self> {
        let (origin, _mode) = (DVec3::from(origin), FloatMode::standard());
        if !origin.is_finite() {
            return Err(Error::invalid(format!("the origin {origin} is not finite")));
        }
        let (mut cooked, shift) = (Self { origin, ..self.clone() }, self.origin - origin);
        for (place, (_, items)) in cooked.outputs.iter_mut().enumerate() {
            if shift != DVec3::ZERO && !self.assets.contains(place) {
                *items = items.iter().map(|item| shifted(item, shift)).collect::<Result<_>>()?;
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

fn shifted(item: &Item, shift: DVec3) -> Result<Item> {
    let kind = match item.kind() {
        ItemKind::Geometry(geometry) => {
            let mut planar = geometry.planar().clone();
            shift_points(planar.points_mut(), shift)?;
            ItemKind::Geometry(Geometry::new(planar))
        }
        ItemKind::Instances(batches) => {
            let batches = batches.iter().map(|batch| shifted_batch(batch, shift));
            ItemKind::Instances(batches.collect::<Result<_>>()?)
        }
        ItemKind::Value(_) => return Ok(item.clone()),
    };
    Ok(Item::new(kind, item.tags()))
}

fn shifted_batch(batch: &Batch, shift: DVec3) -> Result<Batch> {
    let mut pose = batch.pose.clone();
    shift_points(&mut pose, shift)?;
    let transforms = batch.transforms();
    let transforms = Exec::inline().collect(transforms.len(), |instance| {
        let transform = transforms[instance];
        let place = transform.w_axis.truncate().as_dvec3() + shift;
        Mat4 { w_axis: place.as_vec3().extend(transform.w_axis.w), ..transform }
    })?;
    Ok(Batch { pose, transforms: transforms.cast::<u32>().into(), ..batch.clone() })
}

fn shift_points(points: &mut Attributes, shift: DVec3) -> Result<()> {
    let len = points.len();
    let position = points.get_mut("P").filter(|it| it.ty() == Type::F32 && it.width() >= 3);
    let planes = position.into_iter().flat_map(|it| it.planes_mut());
    for (plane, shift) in planes.zip(shift.to_array()).filter(|(_, shift)| *shift != 0.0) {
        let words = plane.words();
        let moved = |point| Type::F32.encode(Type::F32.decode(words.get(point)) + shift);
        *plane = Exec::inline().collect(len, moved)?.into();
    }
    Ok(())
}
