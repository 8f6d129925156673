//! `volumeSample`: a grid of points through a box.

use glam::DVec3;
use pcg_kernels::geometry::{Attributes, Domain, Geometry};
use pcg_kernels::surfaces::{Volume, finite_bounds};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, declare, one};
use crate::param::{Scalar, Seed};

declare! {
    /// Cuts a box into equal cells and puts a point in each. The box is that of the input's
    /// points, if there is an input.
    struct VolumeSample("volumeSample", Sampler, [Pin::optional("in")], [Pin::OUT]) as Kernel {
        /// The box's lowest corner, when there is no input.
        bounds_min: DVec3 = [0.0; 3];
        /// The box's highest corner, when there is no input.
        bounds_max: DVec3 = [1.0; 3];
        /// The edge of a cell, which grows until a whole number of cells fills the box.
        cell_size: f64 = 1.0;
        /// How much of its cell a point may stray over: 0 keeps it at the centre.
        jitter: Scalar = 0.0, at_least(0), at_most(1);
        /// Picks other point seeds and another jitter.
        seed: Seed = 0;
    }
}

impl Kernel for VolumeSample {
    fn placing(&self) -> Placing<'_> {
        Placing::filling(self.bounds_min, self.bounds_max)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (cell_size, seed) = (self.cell_size, self.seed.always(cx.seed));
        ensure!(cell_size > 0.0, "param \"cellSize\" must be above 0, not {cell_size}");
        let Some(bounds) = bounds(cx, [self.bounds_min, self.bounds_max])? else {
            return one(Geometry::cloud(Attributes::standard(0)));
        };
        let volume = Volume::fit(cx.exec, bounds.map(|it| it - cx.exec.origin()), cell_size, seed)?;
        let mut cloud = Geometry::cloud(volume.centres(cx.exec)?);
        let jitter = cx.with_seed(seed).scalar(&self.jitter.rounded(), &cloud, Domain::Point)?;
        volume.jitter(cx.exec, cloud.points_mut(), jitter.numbers())?;
        one(cloud)
    }
}

/// The box in the world around the optional input, or else the node's `own`. An empty input has none.
pub(super) fn bounds(cx: &Context, own: [DVec3; 2]) -> Result<Option<[DVec3; 2]>> {
    match cx.optional_geometry("in")?.map(Geometry::points) {
        Some(points) if points.is_empty() => Ok(None),
        Some(points) => {
            let zero = 0.0 - cx.exec.origin();
            Ok(Some(finite_bounds(cx.exec, points)?.map(|corner| corner - zero)))
        }
        None => Ok(Some(own)),
    }
}
