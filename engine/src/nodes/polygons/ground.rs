//! `polygonsToMesh`: outlines filled with triangles.

use pcg_kernels::Result;
use pcg_kernels::polygons::ground_mesh;

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};

declare! {
    /// Fills each closed polyline or face, less its `holeOf` holes, with triangles that face up.
    /// They have `normal`, a `uv` of (x, -z), and their polygon's primitive attributes.
    struct PolygonsToMesh("polygonsToMesh", Surface, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Above 0, also cuts along the world's grid of this size in XZ, so that the mesh can be
        /// draped over terrain.
        spacing: f64 = 0.0, at_least(0);
    }
}

impl Kernel for PolygonsToMesh {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        one(ground_mesh(cx.exec, &super::outlines(cx)?, self.spacing)?)
    }
}
