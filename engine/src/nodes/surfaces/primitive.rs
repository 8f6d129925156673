//! `meshPrimitive`: a rectangle, box, cylinder or disc.

use glam::DVec3;
use pcg_kernels::surfaces::{Orientation, Slab};
use pcg_kernels::{Result, ensure};

use super::extrude::Caps;
use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::{Edition, choice};

choice!(
    enum MeshShape {
        Plane = "plane",
        Box = "box",
        Cylinder = "cylinder",
        Disc = "disc",
    }
);
choice!(impl Orientation { Xz = "xz", Xy = "xy", Yz = "yz" });

declare! {
    /// Makes a rectangle, box, cylinder or disc of triangles, with a `uv` across each face.
    struct MeshPrimitive("meshPrimitive", Source, [], [Pin::OUT]) as Kernel {
        /// What to make. A cylinder stands along Y. Faces share no points.
        shape: MeshShape = MeshShape::Plane;
        /// The length of the shape along each world axis.
        size: DVec3 = [10.0; 3], at_least(0);
        /// Where the middle of the shape lies.
        center: DVec3 = [0.0; 3];
        /// The two world axes that a plane or a disc spans.
        orientation: Orientation = Orientation::Xz;
        /// How many quads lie along each world axis, in whole numbers. A cylinder reads only Y,
        /// and a disc none.
        subdivisions: DVec3 = [1.0; 3], at_least(1);
        /// Turns every triangle to face the other way.
        flip: bool = false;
        /// How many flat sides stand for the circle of a cylinder or a disc.
        sides: i64 = 16, at_least(3), at_most(256), added(), since(Edition::Third);
        /// The ends of a cylinder to close.
        caps: Caps = Caps::Both, added(), since(Edition::Third);
        /// Whether to write a `normal` on each point.
        normals: bool = false, added(), since(Edition::Third);
    }
}

impl Kernel for MeshPrimitive {
    fn placing(&self) -> Placing<'_> {
        Placing::filling(self.center - self.size / 2.0, self.center + self.size / 2.0)
    }

    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let Self { center, size, subdivisions, flip, normals, .. } = *self;
        ensure!(
            subdivisions.floor() == subdivisions,
            "param \"subdivisions\" must be three whole numbers, not {subdivisions}"
        );
        let slab = Slab { center: center - cx.exec.origin(), size, subdivisions, flip, normals };
        one(match self.shape {
            MeshShape::Plane => slab.rectangle(cx.exec, self.orientation)?,
            MeshShape::Box => slab.cuboid(cx.exec)?,
            MeshShape::Cylinder => {
                let has = |end| self.caps == end || self.caps == Caps::Both;
                slab.cylinder(cx.exec, self.sides as usize, has(Caps::Top), has(Caps::Bottom))?
            }
            MeshShape::Disc => slab.disc(cx.exec, self.orientation, self.sides as usize)?,
        })
    }
}
