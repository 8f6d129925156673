//! What a point filter does with everything that is not a point.

use pcg_kernels::geometry::Geometry;
use pcg_kernels::{Exec, Result};

use crate::param::choice;

choice! {
    /// The `topology` param of a point filter.
    pub(crate) enum PointTopology { Drop = "drop", Keep = "keep" }
}

impl PointTopology {
    /// The `survivors` (ascending) among the points, with or without the rest of the geometry.
    pub(crate) fn filter(
        self,
        exec: &Exec,
        input: &Geometry,
        survivors: &[u32],
    ) -> Result<Geometry> {
        match self {
            Self::Drop => input.keep_points(exec, survivors),
            Self::Keep => input.keep_points_and_topology(exec, survivors),
        }
    }
}
