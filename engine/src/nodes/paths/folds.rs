//! `pathScan` and `pathRuns`: running values along polylines.

use pcg_kernels::geometry::{Column, Domain, Geometry, Numbers, Plane, Type};
use pcg_kernels::paths::fold::{Fold, Own, running_shares, visits_from_flags};
use pcg_kernels::paths::{Polylines, Visits};
use pcg_kernels::{Result, ensure};

use super::columns::{forbid, require_apart, require_names};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Edition, choice};

choice!(impl Fold { Sum = "sum", Min = "min", Max = "max" });
choice!(impl Own { Inclusive = "inclusive", Exclusive = "exclusive" });
choice!(
    enum Direction {
        Forward = "forward",
        Backward = "backward",
    }
);

const NO_FLAGS: Numbers = Numbers::Constant(0.0);

declare! {
    /// Writes a running sum, minimum or maximum of a point attribute along each polyline.
    struct PathScan("pathScan", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attribute to read: up to 4 numbers, each taken on its own.
        name: String = "density";
        /// The point attribute for the running value.
        out_name: String = "scan";
        /// How values are combined. NaN is passed over.
        reduce: Fold = Fold::Sum;
        /// Whether a point's own value is part of its result.
        mode: Own = Own::Inclusive;
        /// If set, a primitive attribute for the result over the whole polyline.
        total_attr: String = "";
        /// Divides each running sum by its polyline's total, so that it ends at 1. A total of 0 gives
        /// 0. `totalAttr` is not divided.
        normalize: bool = false, added(), since(Edition::Third);
    }
}

impl Kernel for PathScan {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input, fold) = (cx.exec, cx.geometry_or_empty("in")?, self.reduce);
        ensure!(
            !self.normalize || fold == Fold::Sum,
            "\"normalize\" divides by a sum; turn it off, or set \"reduce\" to \"sum\""
        );
        require_apart(&[("totalAttr", &self.total_attr)], ("outName", &self.out_name))?;
        let source = source(input, &self.name, &self.out_name)?;
        let lines = Polylines::unless_empty(exec, input)?;
        let visits = Visits::new(exec, &lines, input.points().len())?;

        let mut output = input.clone();
        let scan = |values: Numbers| match self.normalize {
            true => running_shares(exec, &visits, values, self.mode),
            false => fold.scan(exec, &visits, values, NO_FLAGS, self.mode),
        };
        output.points_mut().set_slot(folded(&self.out_name, source, fold, scan)?)?;
        if !self.total_attr.is_empty() {
            let primitives = input[Domain::Primitive].len();
            let totals = |values: Numbers| fold.totals(exec, &lines, &visits, values, primitives);
            output[Domain::Primitive].set_slot(folded(&self.total_attr, source, fold, totals)?)?;
        }
        one(output)
    }
}

declare! {
    /// Writes a running sum, minimum or maximum along each polyline that starts afresh at every
    /// flagged point, such as the distance since the last junction.
    struct PathRuns("pathRuns", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attribute to read: up to 4 numbers, each taken on its own.
        name: String = "density";
        /// The point attribute that flags a run's first point, by being neither 0 nor NaN.
        boundary: String = "boundary";
        /// The point attribute for the running value.
        out_name: String = "run";
        /// How values are combined. NaN is passed over.
        reduce: Fold = Fold::Sum;
        /// Whether a point's own value is part of its result.
        mode: Own = Own::Exclusive;
        /// Whether runs go with the polyline or against it.
        direction: Direction = Direction::Forward;
        /// Whether a run carries on across the place where a closed polyline starts.
        wrap: bool = true;
    }
}

impl Kernel for PathRuns {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input, fold) = (cx.exec, cx.geometry_or_empty("in")?, self.reduce);
        require_names(&[("boundary", &self.boundary)])?;
        require_apart(&[("boundary", &self.boundary)], ("outName", &self.out_name))?;
        let source = source(input, &self.name, &self.out_name)?;
        let flags = input.points().require_scalar(&self.boundary)?.numbers(0);
        let lines = Polylines::unless_empty(exec, input)?;
        let seams = if self.wrap { flags } else { NO_FLAGS };
        let backward = self.direction == Direction::Backward;
        let visits = visits_from_flags(exec, &lines, input.points().len(), seams, backward)?;

        let mut output = input.clone();
        let scan = |values: Numbers| fold.scan(exec, &visits, values, flags, self.mode);
        output.points_mut().set_slot(folded(&self.out_name, source, fold, scan)?)?;
        one(output)
    }
}

/// The column to fold, once its name and the result's have been checked.
fn source<'a>(input: &'a Geometry, name: &str, out_name: &str) -> Result<&'a Column> {
    require_names(&[("name", name), ("outName", out_name)])?;
    require_apart(&[("name", name)], ("outName", out_name))?;
    forbid(&[("outName", out_name)], "P")?;
    input.points().require_where(name, "1 to 4 numbers", |s| s.ty != Type::String && s.width <= 4)
}

/// An f32 column with a `plane` for each component of `source`, whose default is the empty fold.
fn folded(
    name: &str,
    source: &Column,
    fold: Fold,
    plane: impl Fn(Numbers) -> Result<Plane>,
) -> Result<Column> {
    let planes = (0..source.width()).map(|component| plane(source.numbers(component)));
    let planes = planes.collect::<Result<Vec<_>>>()?;
    Ok(Column::new(name, Type::F32, planes).with_default(&[fold.start()]))
}
