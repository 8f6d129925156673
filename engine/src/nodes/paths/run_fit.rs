//! `runFit`: a straight line through an attribute over each run of nearby points.

use pcg_kernels::geometry::{Column, Domain, Type};
use pcg_kernels::paths::ArcTable;
use pcg_kernels::paths::fit::{Fit, Splitting};
use pcg_kernels::{Result, ensure};

use super::columns::{forbid, require_apart, require_distinct, require_names, write_optional};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::Scalar;

declare! {
    /// Splits each polyline into runs wherever the arc jumps, fits a straight line to an attribute
    /// over each run, and writes the fit on the run's points.
    struct RunFit("runFit", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// A point attribute to use as the arc, which must never fall. Leave it empty to measure.
        arc_attr: String = "";
        /// The point attribute to fit. Values that are not finite are left out.
        value_attr: String = "density";
        /// The least jump in arc that starts a run. A field is read on the primitives.
        gap: Scalar = 1.0, at_least(0.0);
        /// The arc once round a closed polyline, or 0 for its measured length. A field is read on
        /// the primitives.
        period: Scalar = 0.0, at_least(0.0);
        /// Whether a run carries on across the place where a closed polyline starts.
        wrap: bool = true;
        /// The point attribute for the line's slope.
        slope_attr: String = "runSlope";
        /// The point attribute for the furthest that a value is from the line.
        residual_attr: String = "runResidual";
        /// The point attribute for the arc from the run's first point to its last.
        span_attr: String = "runSpan";
        /// If set, an i32 point attribute for the run's number, or −1 off the polylines.
        id_attr: String = "";
        /// If set, an i32 point attribute for the point's place in its run, or −1.
        index_attr: String = "";
        /// If set, an i32 point attribute for the number of values fitted.
        count_attr: String = "";
        /// If set, a point attribute for the arc at the run's first point.
        start_attr: String = "";
        /// If set, a point attribute for the line's value at the run's first point.
        intercept_attr: String = "";
    }
}

impl RunFit {
    fn check_params(&self) -> Result<()> {
        let written = [
            ("slopeAttr", self.slope_attr.as_str()),
            ("residualAttr", &self.residual_attr),
            ("spanAttr", &self.span_attr),
            ("idAttr", &self.id_attr),
            ("indexAttr", &self.index_attr),
            ("countAttr", &self.count_attr),
            ("startAttr", &self.start_attr),
            ("interceptAttr", &self.intercept_attr),
        ];
        require_names(&[("valueAttr", &self.value_attr)])?;
        require_names(&written[..3])?;
        require_distinct(&written)?;
        require_apart(&written, ("valueAttr", &self.value_attr))?;
        require_apart(&written, ("arcAttr", &self.arc_attr))?;
        let period = self.period.plain().unwrap_or(0.0);
        ensure!(period >= 0.0, "\"period\" is {period}, but must be 0 or more");
        forbid(&written, "P")
    }
}

impl Kernel for RunFit {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        self.check_params()?;
        let numbers =
            |name: &str| input.points().require_scalar(name).map(|column| column.numbers(0));
        let values = numbers(&self.value_attr)?;
        let arcs = (!self.arc_attr.is_empty()).then(|| numbers(&self.arc_attr)).transpose()?;
        let table = ArcTable::of_possibly_empty(exec, input)?;
        let gap = cx.scalar(&self.gap, input, Domain::Primitive)?;
        let period = cx.scalar(&self.period, input, Domain::Primitive)?;
        let splitting =
            Splitting { arcs, gap: gap.numbers(), period: period.numbers(), wrap: self.wrap };
        let runs = &splitting.fit(exec, &table, input.points().len(), values)?;

        let mut output = input.clone();
        let points = output.points_mut();
        let figure = |figure: fn(&Fit) -> f32| move || runs.figure(exec, figure);
        let place = |name, plane| Column::new(name, Type::I32, [plane]).with_default(&[-1.0]);
        write_optional(points, &self.slope_attr, Type::F32, figure(|fit| fit.slope))?;
        write_optional(points, &self.residual_attr, Type::F32, figure(|fit| fit.residual))?;
        write_optional(points, &self.span_attr, Type::F32, figure(|fit| fit.span))?;
        if !self.id_attr.is_empty() {
            points.set_slot(place(&self.id_attr, runs.numbers(exec)?))?;
        }
        if !self.index_attr.is_empty() {
            points.set_slot(place(&self.index_attr, runs.ranks(exec)?))?;
        }
        write_optional(points, &self.count_attr, Type::I32, || runs.figure(exec, |fit| fit.count))?;
        write_optional(points, &self.start_attr, Type::F32, figure(|fit| fit.start))?;
        write_optional(points, &self.intercept_attr, Type::F32, figure(|fit| fit.intercept))?;
        one(output)
    }
}
