//! `meshPrimitive`: a rectangle or a box.

use glam::DVec3;
use pcg_kernels::surfaces::{Orientation, Slab};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::choice;

choice!(
    enum MeshShape {
        Plane = "plane",
        Box = "box",
    }
);
choice!(impl Orientation { Xz = "xz", Xy = "xy", Yz = "yz" });

declare! {
    /// Makes a subdivided rectangle or box of triangles, with a `uv` across each face.
    struct MeshPrimitive("meshPrimitive", Source, [], [Pin::OUT]) as Kernel {
        /// A single face, or six that share no points.
        shape: MeshShape = MeshShape::Plane;
        /// The length of the shape along each world axis.
        size: DVec3 = [10.0; 3], at_least(0);
        /// Where the middle of the shape lies.
        center: DVec3 = [0.0; 3];
        /// The two world axes that a plane spans. A box ignores it.
        orientation: Orientation = Orientation::Xz;
        /// How many quads lie along each world axis, in whole numbers.
        subdivisions: DVec3 = [1.0; 3], at_least(1);
        /// Turns every triangle to face the other way.
        flip: bool = false;
    }
}

impl Kernel for MeshPrimitive {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let Self { center, size, subdivisions, flip, .. } = *self;
        ensure!(
            subdivisions.floor() == subdivisions,
            "param \"subdivisions\" must be three whole numbers, not {subdivisions}"
        );
        let slab = Slab { center, size, subdivisions, flip };
        one(match self.shape {
            MeshShape::Plane => slab.rectangle(cx.exec, self.orientation)?,
            MeshShape::Box => slab.cuboid(cx.exec)?,
        })
    }
}
