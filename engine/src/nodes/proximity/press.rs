//! `pressGround`: ground that is cut and filled to fit roads and pads.

use pcg_kernels::geometry::{Column, Domain, Geometry, NORMAL, Numbers, Shape};
use pcg_kernels::proximity::{ClosedAs, Press, PressIndex};
use pcg_kernels::surfaces::QUAD_SIZE;
use pcg_kernels::tape::Question;
use pcg_kernels::{Result, ensure};

use crate::lower::{Cloud, Evaluated};
use crate::nodes::{
    Context, Kernel, LooksUp, Lowered, Outputs, PartUse, Pin, Reach, Width, declare, one,
};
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

impl PressGround {
    /// Checks its params and its source, and reads the widths there.
    fn widths(&self, cx: &Context, source: &Geometry) -> Result<Evaluated> {
        ensure!(
            !["P", NORMAL].contains(&&*self.weight_attr),
            "\"weightAttr\" cannot be {:?}; choose another name",
            self.weight_attr
        );
        if source.topology().counts.iter().all(|&count| count < 2) {
            super::warn_unusable(cx, source, "has no line of two points", "give its paths more");
        }
        cx.on_consulted(&self.width, source).map_err(|it| it.on_input("source"))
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

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        Some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, source) = (cx.geometry_or_empty("in")?, cx.geometry_or_empty("source")?);
        let widths = self.widths(cx, source)?;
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

/// For bare points. A mesh may need its polygons measured, and has normals on its vertices.
impl LooksUp for PressGround {
    fn lower<'a>(&'a self, cx: &Context<'a>, cloud: &mut Cloud) -> Result<Lowered<'a>> {
        if cloud.has_topology() || cloud.attributes().get(QUAD_SIZE).is_some() {
            return Ok(Lowered::Declined);
        }
        let Some(source) = cx.searched_shapes(cloud)? else { return Ok(Lowered::Declined) };
        let index =
            PressIndex::of(cx.exec, source, self.closed_as, self.widths(cx, source)?.numbers())?;
        let (trace, (place, margin)) = (cloud.trace, cloud.query(true, &self.margin)?);
        let [zero, one] = [0.0, 1.0].map(|it| trace.literal(it));
        trace.require(zero.le(margin));
        let reach = [margin, trace.uniform(self.shoulder)];
        let [target, weight, slopes @ ..] =
            trace.ask_numbers::<6>((Question::Press, index), &place, &reach);
        let (target, own) = (target - trace.uniform(self.depth), cloud.offsets()?[1]);
        let (is_pressed, height) = (own.is_finite() & zero.lt(weight), own.widen());

        if !self.weight_attr.is_empty() {
            let weight = weight.when(is_pressed, zero).narrow().as_word();
            cloud.set_slot(Column::zeroed(&self.weight_attr, Shape::f32(1)), [weight])?;
        }
        let pressed = (target + (one - weight) * (height - target)).narrow();
        cloud.write_word("P", 1, pressed.when(is_pressed, own).as_word());
        if let Some(old) = cloud.floats::<3>(NORMAL) {
            let [x, y, z] = old.map(|it| it.widen());
            let lean = |own, k: usize| {
                (one - weight) * own - y * (weight * slopes[k] + (target - height) * slopes[2 + k])
            };
            let [x, z] = [lean(x, 0), lean(z, 1)];
            let scale = one / (x * x + y * y + z * z).sqrt();
            let is_turned = is_pressed & zero.lt(scale) & scale.lt(trace.literal(f64::INFINITY));
            let turned = [x, y, z].into_iter().zip(old);
            cloud.write_words(
                NORMAL,
                turned.map(|(it, old)| (it * scale).narrow().when(is_turned, old).as_word()),
            );
        }
        Ok(Lowered::Done)
    }
}
