//! The two filters that keep or drop whole primitives.

use glam::{BVec3, DVec3};
use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Geometry};
use pcg_kernels::tape::Trace;

use super::conditions::{Boundary, Operator, Side, attribute_test};
use crate::lower::Cloud;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum Tested {
        First = "first",
        Last = "last",
        All = "all",
        Any = "any",
        BoundingBox = "boundingBox",
    }
);
choice!(
    enum Unreferenced {
        Keep = "keep",
        Drop = "drop",
    }
);

impl Unreferenced {
    fn filter(
        self,
        cx: &Context,
        input: &Geometry,
        stays: impl Fn(usize) -> bool + Sync,
    ) -> Result<Outputs> {
        let survivors = cx.exec.select(input[Domain::Primitive].len(), stays)?;
        one(match self {
            Self::Keep => input.keep_primitives(cx.exec, &survivors)?,
            Self::Drop => input.keep_primitives_and_their_points(cx.exec, &survivors)?,
        })
    }
}

declare! {
    /// Keeps whole primitives by where their vertices lie. Nothing is clipped.
    struct FilterPrimitivesByBounds("filterPrimitivesByBounds", Filter, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The low corner, which is inside the box.
        bounds_min: Vector = [0.0, 0.0, 0.0], or_infinite();
        /// The high corner.
        bounds_max: Vector = [1.0, 1.0, 1.0], or_infinite();
        /// Which vertices must be in the box. `first` and `last` give each primitive one owner
        /// among boxes that touch. `boundingBox` asks only that the box around them all meets it.
        vertex: Tested = Tested::First;
        /// Whether the primitives that pass stay, or the others.
        mode: Side = Side::Inside;
        /// Whether the high faces are in the box.
        boundary: Boundary = Boundary::HalfOpen;
        /// What becomes of points that no remaining primitive uses.
        unreferenced_points: Unreferenced = Unreferenced::Keep;
    }
}

impl Kernel for FilterPrimitivesByBounds {
    fn reach(&self) -> Reach {
        Reach::OWN
            .taking_lines(self.vertex != Tested::BoundingBox || self.mode != Side::Inside)
            .keeping_shapes(self.vertex == Tested::BoundingBox && self.mode == Side::Inside)
            .sharing_faces(self.boundary == Boundary::Inclusive, "set boundary to halfOpen")
            .sharing_faces(
                !matches!(self.vertex, Tested::First | Tested::Last),
                "set vertex to first",
            )
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let positions = input.points().require_vector("P")?.vectors();
        let corner = |param: &Vector| {
            cx.runner.evaluate_offsets(&param.unguarded(), input, Domain::Primitive, cx.seed)
        };
        let (low, high) = (corner(&self.bounds_min)?, corner(&self.bounds_max)?);
        let (low, high) = (low.vectors(), high.vectors());
        let below = if self.boundary == Boundary::HalfOpen { DVec3::cmplt } else { DVec3::cmple };
        self.unreferenced_points.filter(cx, input, |primitive| {
            let (low, high, points) =
                (low.get(primitive), high.get(primitive), input.topology().points(primitive));
            let inside = |&point: &u32| {
                let position = positions.get(point as usize);
                (low.cmple(position) & below(position, high)).all()
            };
            let passes = match self.vertex {
                Tested::First => points.first().is_some_and(inside),
                Tested::Last => points.last().is_some_and(inside),
                Tested::All => !points.is_empty() && points.iter().all(inside),
                Tested::Any => points.iter().any(inside),
                Tested::BoundingBox => {
                    // On each axis, some vertex is not below the box and some is not above it.
                    let (mut reaches, mut starts) = (BVec3::FALSE, BVec3::FALSE);
                    let mut has_nan = false;
                    for position in points.iter().map(|&point| positions.get(point as usize)) {
                        reaches |= low.cmple(position);
                        starts |= below(position, high);
                        has_nan |= position.is_nan();
                    }
                    !has_nan && (reaches & starts & below(low, high)).all()
                }
            };
            passes == (self.mode == Side::Inside)
        })
    }
}

declare! {
    /// Keeps whole primitives whose attribute passes a comparison.
    struct FilterPrimitivesByAttribute("filterPrimitivesByAttribute", Filter, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The primitive attribute to test. It must have one component.
        attribute: String = "edgeLength";
        /// The comparison. A string takes only `eq` and `ne`.
        comparison: Operator = Operator::Ge;
        /// What a number is compared with.
        value: Scalar = 0.0;
        /// What a string is compared with.
        string_value: String = "";
        /// What becomes of points that no remaining primitive uses.
        unreferenced_points: Unreferenced = Unreferenced::Keep;
    }
}

impl Kernel for FilterPrimitivesByAttribute {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, trace) = (cx.geometry_or_empty("in")?, Trace::new());
        if input.is_emptied() && input[Domain::Primitive].get(&self.attribute).is_none() {
            return self.unreferenced_points.filter(cx, input, |_| false);
        }
        let mut primitives = Cloud::new(&trace, cx.runner, input, Domain::Primitive);
        primitives.begin_node(cx.seed);
        primitives.diagnose();
        let passes = attribute_test(
            &mut primitives,
            &self.attribute,
            self.comparison,
            &self.value,
            &self.string_value,
        )?;
        let plane = trace.store(passes.gives(1));
        let results = cx.runner.run_unguarded(&trace, input[Domain::Primitive].len())?;
        let passes = results.planes[plane].words();
        self.unreferenced_points.filter(cx, input, |primitive| passes.get(primitive) != 0)
    }
}
