//! `extrudePolygon`: prisms from outlines.

use glam::DVec3;
use pcg_kernels::geometry::{Domain, Vectors};
use pcg_kernels::surfaces::{Extrusion, Heading};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum Direction {
        Up = "+y",
        Given = "vector",
        Normal = "polygonNormal",
    }
);
choice!(
    pub(super) enum Caps {
        None = "none",
        Top = "top",
        Bottom = "bottom",
        Both = "both",
    }
);

declare! {
    /// Raises each closed polyline into a prism with `normal` and `uv`. It may be concave,
    /// and one whose `holeOf` is another's index is a hole through that one.
    struct ExtrudePolygon("extrudePolygon", Surface, [Pin::IN], [Pin::OUT]) as Kernel {
        /// How far each corner rises. Below 0 it sinks.
        distance: Scalar = 3.0;
        /// Which way is up: world +Y, `vector`, or each outline's own normal.
        direction: Direction = Direction::Up;
        /// The way to rise under direction `vector`. A field gives one for each polyline.
        vector: Vector = [0.0, 1.0, 0.0];
        /// The ends to close.
        caps: Caps = Caps::Both;
        /// Whether to make the walls.
        sides: bool = true;
    }
}

impl Kernel for ExtrudePolygon {
    fn reach(&self) -> Reach {
        Reach::OWN.moving(if self.direction == Direction::Up {
            [0.0, self.distance.magnitudes()[0], 0.0]
        } else {
            [self.distance.magnitudes()[0]; 3]
        })
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let outlines = cx.geometry_or_empty("in")?;
        ensure!(
            self.sides || self.caps != Caps::None,
            "with \"sides\" false and \"caps\" \"none\" there is nothing to make; turn one on"
        );
        let distance = cx.scalar(&self.distance.rounded(), outlines, Domain::Point)?;
        let vector;
        let heading = match self.direction {
            Direction::Up => Heading::Along(Vectors::constant(DVec3::Y)),
            Direction::Normal => Heading::Normal,
            Direction::Given => {
                vector = cx.vector(&self.vector, outlines, Domain::Primitive)?;
                Heading::Along(vector.vectors())
            }
        };
        let extrusion = Extrusion {
            distance: distance.numbers(),
            heading,
            walls: self.sides,
            bottom: matches!(self.caps, Caps::Bottom | Caps::Both),
            top: matches!(self.caps, Caps::Top | Caps::Both),
        };
        one(extrusion.skin(cx.exec, outlines)?)
    }
}
