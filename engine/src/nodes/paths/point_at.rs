//! `pathPointAt`: points slid along their own polylines.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;
use pcg_kernels::paths::{ArcTable, lookup};

use super::columns::write_samples;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, choice};

choice!(
    enum Unit {
        Fraction = "fraction",
        Distance = "distance",
    }
);

declare! {
    /// Moves each point of a polyline to a chosen place on that polyline as it was, and writes
    /// `tangent` and `curveU` there.
    struct PathPointAt("pathPointAt", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Whether `parameter` is a share of the length or a distance from the start.
        mode: Unit = Unit::Fraction;
        /// Where the point goes. It stops at the ends, of a closed polyline too.
        parameter: Scalar = 0.5;
    }
}

impl Kernel for PathPointAt {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let (table, points) = (ArcTable::of_possibly_empty(cx.exec, input)?, input.points());
        let targets = cx.scalar(&self.parameter.rounded(), input, Domain::Point)?;
        let (positions, as_share) = (points.require("P")?.planes(), self.mode == Unit::Fraction);
        let samples =
            lookup::slide(cx.exec, &table, positions, points.len(), targets.numbers(), as_share)?;
        let mut output = input.clone();
        write_samples(output.points_mut(), &samples)?;
        one(output)
    }
}
