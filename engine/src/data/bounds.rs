//! The boxes around points and instances, for a renderer to cull by.

use glam::{DVec3, Vec3};
use pcg_kernels::geometry::Attributes;
use pcg_scheduler::FloatMode;

use super::{Batch, Geometry};

impl Geometry {
    /// The lowest and the highest corner of the box around its points, unless none has a finite `P`.
    /// Each call reads them all.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        of_points(self.planar().points())
    }
}

impl Batch {
    /// The lowest and the highest corner of the box around the instances' positions, unless none is
    /// finite. Each call reads them all.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        of_points(&self.pose)
    }

    /// The box around the instances themselves, given the box around the `asset` in its own frame, such
    /// as the [`bounds`](Geometry::bounds) of the [`mesh`](Self::mesh). Any that are not finite are
    /// left out.
    pub fn bounds_around(&self, asset: [[f32; 3]; 2]) -> Option<[[f32; 3]; 2]> {
        let _mode = FloatMode::standard();
        let [low, high] = asset.map(|corner| Vec3::from(corner).as_dvec3());
        enclose(self.transforms().iter().map(|transform| {
            let place = transform.w_axis.truncate().as_dvec3();
            (0..3).fold([place; 2], |[min, max], axis| {
                let step = transform.col(axis).truncate().as_dvec3();
                let [a, b] = [step * low[axis], step * high[axis]];
                [min + a.min(b), max + a.max(b)]
            })
        }))
        .filter(|_| low.is_finite() && high.is_finite())
    }
}

fn of_points(points: &Attributes) -> Option<[[f32; 3]; 2]> {
    let _mode = FloatMode::standard();
    let positions = points.require_vector("P").ok()?.vectors();
    enclose((0..points.len()).map(|point| [positions.get(point); 2]))
}

/// The smallest box in f32 that holds every finite one of these.
fn enclose(boxes: impl Iterator<Item = [DVec3; 2]>) -> Option<[[f32; 3]; 2]> {
    let finite = boxes.filter(|[min, max]| min.is_finite() && max.is_finite());
    let [min, max] = finite.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])?;
    // Which of two zeros is the lesser varies by platform, and adding zero drops the sign.
    let down =
        |x: f64| 0.0 + if f64::from(x as f32) > x { (x as f32).next_down() } else { x as f32 };
    Some([min.to_array().map(down), max.to_array().map(|x| 0.0 - down(-x))])
}
