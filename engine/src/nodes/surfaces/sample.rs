//! `surfaceSample`: points scattered over a mesh.

use pcg_kernels::geometry::Domain;
use pcg_kernels::{Result, surfaces};

use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::{Scalar, Seed};

declare! {
    /// Scatters points evenly over the area of a triangle mesh. Each gets its triangle's `normal`
    /// and primitive attributes.
    struct SurfaceSample("surfaceSample", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// How many points to place, before `densityField` thins them.
        count: i64 = 100, at_least(0);
        /// Picks another scatter.
        seed: Seed = 0;
        /// The chance that a point stays. A field reads the scattered points, not the mesh.
        density_field: Scalar = 1.0, at_least(0), at_most(1);
    }
}

impl Kernel for SurfaceSample {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (mesh, seed) = (cx.geometry("in")?, self.seed.always(cx.seed));
        let candidates = surfaces::scatter(cx.exec, mesh, self.count as f64, seed)?;
        let density = self.density_field.rounded();
        let density = cx.with_seed(seed).scalar(&density, &candidates.cloud, Domain::Point)?;
        one(candidates.thin(cx.exec, density.numbers())?)
    }
}
