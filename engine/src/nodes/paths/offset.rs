//! `pathOffset`: paths moved sideways, and outlines grown or shrunk.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;
use pcg_kernels::polygons::{Join, Offset};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, choice};

choice!(
    enum Corner {
        Miter = "miter",
        Round = "round",
    }
);

declare! {
    /// Moves each open polyline sideways in XZ, and grows or shrinks each closed one or face, with
    /// its `holeOf` holes. What would come nearer than the distance is cut away, so one may become
    /// several or none. Heights and attributes are kept.
    struct PathOffset("pathOffset", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// How far to the right of an open polyline, seen along it with Y up, or how far out of a
        /// closed one. It may be negative. A field is read on the points.
        distance: Scalar = 1.0;
        /// Whether the outside of a corner comes to a point or is an arc.
        join: Corner = Corner::Miter;
        /// A miter is cut off at this many distances from its corner.
        miter_limit: f64 = 4.0, at_least(1.0);
    }
}

impl Kernel for PathOffset {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let distance = cx.scalar(&self.distance, input, Domain::Point)?;
        let join = match self.join {
            Corner::Miter => Join::Miter(self.miter_limit),
            Corner::Round => Join::Round,
        };
        one(Offset { distance: distance.numbers(), join }.apply(cx.exec, input)?)
    }
}
