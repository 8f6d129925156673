//! `pressGround`: ground that is cut and filled to fit roads and pads.

use pcg_kernels::geometry::{Domain, Numbers, Shape};
use pcg_kernels::proximity::{ClosedAs, Press};
use pcg_kernels::surfaces::QUAD_SIZE;
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, PartUse, Pin, Reach, Width, declare, one};
use crate::param::{Scalar, choice};

choice!(impl ClosedAs { Road = "road", Pad = "pad" });

/// A little more than the diagonal of a unit square.
pub(crate) const QUAD_SPAN: f64 = 1.5;

declare! {
    /// Raises and lowers a mesh or bare points to lie just under the roads (polylines) and pads
    /// (faces) of `source`, with a shoulder back to the ground. A `normal` follows.
    struct PressGround(
        "pressGround", PointOp, [Pin::IN, Pin::geometry("source")], [Pin::OUT]
    ) as Kernel {
        /// A road's full width. A field is read on the source's points.
        width: Scalar = 8.0, at_least(0.0);
        /// The distance past the flat over which the ground blends back to its own height.
        shoulder: f64 = 6.0, at_least(0.0);
        /// How far under the surface the ground ends up.
        depth: f64 = 0.05;
        /// How far the flat goes past an edge. No triangle whose edges are within it pokes through.
        /// 0 takes 1.5 times a terrain tile's `quadSize`, or else the longest edge in plan of the
        /// polygons of `in`, rounded up, or none for bare points.
        margin: Scalar = 0.0, at_least(0.0);
        /// Whether a closed polyline is a road that goes round, or the outline of a pad.
        closed_as: ClosedAs = ClosedAs::Road;
        /// An f32 attribute that is 1 on the flat and 0 past the shoulder. Empty writes none.
        weight_attr: String = "";
    }
}

impl Kernel for PressGround {
    fn reach(&self) -> Reach {
        let (road, margin) = (Width::radius(&self.width), Width::cap(&self.margin));
        let total = |road: f64, margin: f64| 0.5 * road + margin + self.shoulder;
        let width = Width { most: [total(road.most[0], margin.most[0]); 3], ..margin };
        let param = if margin.most[0].is_finite() { "width" } else { "margin" };
        Reach::near_shapes("source", param, width.scaled(super::IN_PLAN))
            .moving([0.0, f64::INFINITY, 0.0])
            .of_consulted(&["width"])
            .on_parts(PartUse {
                margin: Some("margin"),
                fills_loops: self.closed_as == ClosedAs::Pad,
                ..PartUse::NONE
            })
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, source) = (cx.geometry_or_empty("in")?, cx.geometry_or_empty("source")?);
        ensure!(
            !["P", "normal"].contains(&&*self.weight_attr),
            "\"weightAttr\" cannot be {:?}; choose another name",
            self.weight_attr
        );
        if source.topology().counts.iter().all(|&count| count < 2) {
            super::warn_unusable(cx, source, "has no line of two points", "give its paths more");
        }
        let widths = cx.on_consulted(&self.width, source).map_err(|it| it.on_input("source"))?;
        let margins = cx.scalar(&self.margin, input, Domain::Point)?;
        // Tiles of different spacings agree on their borders' `quadSize`, but not on their longest edge.
        let quads = input.points().shaped(QUAD_SIZE, Shape::f32(1)).map(|it| it.numbers(0));
        let given = margins.numbers();
        let spanning = |quads: Numbers| {
            cx.exec.collect(input.points().len(), |point| match given.get(point) {
                margin if margin > 0.0 => margin as f32,
                _ => (QUAD_SPAN * quads.get(point)) as f32,
            })
        };
        let may_be_zero = given.as_constant().is_none_or(|margin| margin <= 0.0);
        let spans = quads.filter(|_| may_be_zero).map(spanning).transpose()?;
        let press = Press {
            widths: widths.numbers(),
            margins: spans.as_deref().map_or(given, Numbers::F32),
            shoulder: self.shoulder,
            depth: self.depth,
            closed_as: self.closed_as,
            weight: &self.weight_attr,
        };
        one(press.apply(cx.exec, input, source)?)
    }
}
