//! The four filters that judge each point alone.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Domain, Shape};
use pcg_kernels::tape::{Comparison, U32};

use super::PointTopology;
use super::conditions::{Boundary, Operator, Side, attribute_test, box_test};
use crate::lower::{Cloud, Number};
use crate::nodes::{Context, Fusion, Outputs, Pin, Pointwise, Reach, declare};
use crate::param::{Scalar, Seed, Vector, choice};

choice!(
    enum Thinning {
        Threshold = "threshold",
        Probabilistic = "probabilistic",
    }
);

declare! {
    /// Thins points by their `density` attribute.
    struct FilterByDensity("filterByDensity", Filter, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// Whether density is compared with `threshold`, or is each point's chance of staying.
        mode: Thinning = Thinning::Threshold;
        /// The lowest density that stays in `threshold` mode.
        threshold: Scalar = 0.5;
        /// Mixed into the node's seed in `probabilistic` mode.
        seed: Seed = 0;
        /// Whether the result is a bare cloud, or keeps the primitives whose points all stay.
        topology: PointTopology = PointTopology::Drop;
    }
}

impl Pointwise for FilterByDensity {
    fn reach(&self) -> Reach {
        Reach::OWN.seeded(self.mode == Thinning::Probabilistic)
    }

    fn fusion(&self) -> Fusion {
        Fusion::Filter(self.topology)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        cloud.attributes().require_shaped("density", Shape::f32(1))?;
        let density = cloud.read("density", 0)?;
        let stays = match self.mode {
            Thinning::Threshold => {
                cloud.param(&self.threshold)?[0].compare(Comparison::Le, density)
            }
            Thinning::Probabilistic => {
                cloud.reseed(self.seed.always(cloud.seed_bits()));
                U32::hash([cloud.seed(), cloud.identity()?]).unit().lt(density.single())
            }
        };
        cloud.keep(stays, self.topology);
        Ok(())
    }
}

declare! {
    /// Keeps the points inside, or outside, an axis-aligned box.
    struct FilterByBounds("filterByBounds", Filter, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The low corner, which is inside the box.
        bounds_min: Vector = [0.0, 0.0, 0.0], or_infinite();
        /// The high corner.
        bounds_max: Vector = [1.0, 1.0, 1.0], or_infinite();
        /// Which side stays.
        mode: Side = Side::Inside;
        /// Whether the high faces are in the box. With `halfOpen`, boxes that touch share no point.
        boundary: Boundary = Boundary::HalfOpen;
        /// Whether the result is a bare cloud, or keeps the primitives whose points all stay.
        topology: PointTopology = PointTopology::Drop;
    }
}

impl Pointwise for FilterByBounds {
    fn reach(&self) -> Reach {
        Reach::OWN.sharing_faces(self.boundary == Boundary::Inclusive, "set boundary to halfOpen")
    }

    fn fusion(&self) -> Fusion {
        Fusion::Filter(self.topology)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let position = cloud.position()?;
        let corners = [
            cloud.param(&self.bounds_min.unrounded(cloud.exec()).unguarded())?,
            cloud.param(&self.bounds_max.unrounded(cloud.exec()).unguarded())?,
        ];
        let inside = box_test(position, corners, self.boundary);
        cloud.keep(if self.mode == Side::Inside { inside } else { !inside }, self.topology);
        Ok(())
    }
}

declare! {
    /// Keeps the points whose attribute passes a comparison.
    struct FilterByAttribute("filterByAttribute", Filter, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The point attribute to test. It must have one component.
        attribute: String = "density";
        /// The comparison. A string takes only `eq` and `ne`.
        comparison: Operator = Operator::Ge;
        /// What a number is compared with.
        value: Scalar = 0.0;
        /// What a string is compared with.
        string_value: String = "";
        /// Whether the result is a bare cloud, or keeps the primitives whose points all stay.
        topology: PointTopology = PointTopology::Drop;
    }
}

impl Pointwise for FilterByAttribute {
    fn fusion(&self) -> Fusion {
        Fusion::Filter(self.topology)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let stays = attribute_test(
            cloud,
            &self.attribute,
            self.comparison,
            &self.value,
            &self.string_value,
        )?;
        cloud.keep(stays, self.topology);
        Ok(())
    }
}

declare! {
    /// Keeps the points where a field is neither zero nor NaN. The others are on `rest`.
    struct FilterByExpression("filterByExpression", Filter, [Pin::IN], [Pin::OUT, Pin::geometry("rest")]) as Pointwise {
        /// The test.
        predicate: Scalar = 1.0;
        /// Mixed into the seed that `predicate` sees, unless it is 0.
        seed: Seed = 0;
        /// Whether the result is a bare cloud, or keeps the primitives whose points all stay.
        topology: PointTopology = PointTopology::Drop;
    }
}

impl Pointwise for FilterByExpression {
    fn fusion(&self) -> Fusion {
        Fusion::Filter(self.topology)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        cloud.reseed(self.seed.when_set(cloud.seed_bits()));
        let ([value], zero) =
            (cloud.param(&self.predicate.rounded().unguarded())?, Number::zero(cloud.trace));
        cloud.keep(
            zero.compare(Comparison::Lt, value) | value.compare(Comparison::Lt, zero),
            self.topology,
        );
        Ok(())
    }

    fn cook_every_output(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry("in")?);
        let (seeded, predicate) =
            (cx.with_seed(self.seed.when_set(cx.seed)), self.predicate.rounded().unguarded());
        let values = seeded.scalar(&predicate, input, Domain::Point)?;
        let values = values.numbers();
        let side = |passes: bool| {
            let is_here = |point| (values.get(point).abs() > 0.0) == passes;
            let points = exec.select(input.points().len(), is_here)?;
            match self.topology {
                PointTopology::Drop => input.keep_points(exec, &points),
                PointTopology::Keep => input.keep_points_and_topology(exec, &points),
            }
        };
        let (kept, mut rest) = (side(true)?, side(false)?);
        // A primitive without vertices is whole on both sides, and belongs to the first.
        let counts = &*rest.topology().counts;
        if counts.contains(&0) {
            rest = rest.keep_primitives(exec, &exec.select(counts.len(), |it| counts[it] > 0)?)?;
        }
        Ok(vec![vec![kept.into()], vec![rest.into()]])
    }
}
