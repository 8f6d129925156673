//! `pathSmooth`: a smooth curve through each polyline's points.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry, POLYLINE};
use pcg_kernels::paths::{ArcTable, Blend, Corners, Smoothed, sample};

use super::columns::{keep_primitives, overwrite, write};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::Scalar;

declare! {
    /// Replaces each polyline by a centripetal Catmull–Rom curve through its points, which stay
    /// vertices. The points between get interpolated attributes, and all get `tangent`.
    struct PathSmooth("pathSmooth", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The longest step along the curve.
        spacing: f64 = 1.0, at_least(0.0);
        /// The curve keeps a sharp corner at each point where this is not 0.
        corner: Scalar = 0.0;
        /// It also keeps each turn of more than this many degrees.
        corner_angle: f64 = 180.0, at_least(0.0), at_most(180.0);
    }
}

impl Kernel for PathSmooth {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        let table = ArcTable::of_possibly_empty(exec, input)?;
        let marks = cx.scalar(&self.corner, input, Domain::Point)?;
        let corners = Corners { marks: marks.numbers(), angle: self.corner_angle };
        let Smoothed { positions, tangents, blends, blocks } =
            Smoothed::of(exec, &table, corners, self.spacing)?;

        let mut points = Blend::points(exec, input.points(), &blends)?;
        overwrite(&mut points, "P", positions);
        write(&mut points, "tangent", tangents)?;
        let mut output = Geometry::cloud(points);
        output.set_primitives(sample::polylines_through(exec, table.lines(), &blocks)?, POLYLINE);
        keep_primitives(exec, input, table.lines(), &mut output)?;
        output[Domain::Detail] = input[Domain::Detail].gather(exec, &[0])?;
        one(output)
    }
}
