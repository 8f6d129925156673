//! `transformBox`: scaling and shifting each box within its point's frame.

use pcg_kernels::Result;
use pcg_kernels::boxes::union;
use pcg_kernels::geometry::Domain;

use super::edit::{Edit, between};
use super::params::rounded_faithfully;
use crate::lower::{Cloud, Number};
use crate::nodes::{Context, Either, Kernel, Outputs, Pin, Pointwise, Reach, declare, one};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum PivotIn {
        Origin = "origin",
        Cell = "cell",
        Union = "union",
    }
);

declare! {
    /// Scales each point's box about a pivot and then shifts it. The point itself stays.
    struct TransformBox("transformBox", PointOp, [Pin::IN], [Pin::OUT]) as either {
        /// The factor on each box axis. A negative one mirrors the box about the pivot.
        scale: Vector = [1.0; 3];
        /// The place that scaling leaves where it is.
        pivot: Vector = [0.0; 3];
        /// How `pivot` is read: as box coordinates from the `origin`, as fractions of each box, `cell`,
        /// or as fractions of the `union` of the boxes, which must share a `P`, `rot` and `scale`.
        pivot_in: PivotIn = PivotIn::Origin;
        /// The shift on each box axis, applied last.
        translate: Vector = [0.0; 3];
        /// Where this is 0, a point stays as it is.
        r#where: Scalar = 1.0;
    }
}

impl Either for TransformBox {
    fn is_pointwise(&self) -> bool {
        self.pivot_in != PivotIn::Union
    }
}

impl Pointwise for TransformBox {
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        self.transform(cloud, None)
    }
}

impl Kernel for TransformBox {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry("in")?;
        let picked = cx.scalar(&self.r#where, input, Domain::Point)?;
        let union = union(cx.exec, input.points(), picked.numbers())?;
        one(cx.runner.rewrite(input, cx.seed, |cloud| self.transform(cloud, Some(union)))?)
    }
}

impl TransformBox {
    /// `union` is the span of all the picked boxes on each axis, if the pivot is a fraction of that.
    fn transform(&self, cloud: &mut Cloud, union: Option<[[f64; 2]; 3]>) -> Result<()> {
        let edit = Edit::begin(cloud, &self.r#where)?;
        let factors = cloud.param(&rounded_faithfully(&self.scale)?)?.map(Number::wide);
        let pivots = cloud.param(&rounded_faithfully(&self.pivot)?)?.map(Number::wide);
        let shifts = cloud.param(&rounded_faithfully(&self.translate)?)?.map(Number::wide);
        edit.ensure_sound(cloud);
        let spans = [0, 1, 2].map(|axis| {
            let (span, pivot) = (edit.span(axis), pivots[axis]);
            let pivot = match (union, self.pivot_in) {
                (Some(union), _) => between(union[axis].map(|face| pivot.uniform(face)), pivot),
                (None, PivotIn::Cell) => between(span, pivot),
                (None, _) => pivot,
            };
            let [a, b] = span.map(|face| (face - pivot) * factors[axis] + pivot + shifts[axis]);
            [a.min(b), a.max(b)].map(|face| face.narrow() + 0.0)
        });
        edit.ensure_finite(cloud, spans.as_flattened());
        edit.finish(cloud, spans);
        Ok(())
    }
}
