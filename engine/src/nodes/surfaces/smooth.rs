//! `smoothNormals`: normals that are smooth across shallow creases and sharp across the rest.

use pcg_kernels::Result;
use pcg_kernels::surfaces::smooth_normals;

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};

declare! {
    /// Works out the point attribute `normal` from a mesh's polygons, averaging across shallow
    /// creases only. No point is split, so a crease stays sharp only if each side has its own.
    struct SmoothNormals("smoothNormals", Surface, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The widest crease that is smoothed, in degrees.
        angle: f64 = 35.0, at_least(0), at_most(180);
        /// Points this near, or joined by a chain of such steps, share their faces. At 0 none do.
        weld_distance: f64 = 0.0001, at_least(0);
    }
}

impl Kernel for SmoothNormals {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let mut mesh = cx.geometry_or_empty("in")?.clone();
        let normals = smooth_normals(cx.exec, &mesh, self.angle, self.weld_distance)?;
        mesh.points_mut().set(normals);
        one(mesh)
    }
}
