//! `repeatPoints`: each point several times, in place.

use pcg_kernels::geometry::{Column, Domain, Geometry, STANDARD_NAMES, Shape, Type};
use pcg_kernels::stamp::Repeats;
use pcg_kernels::{Result, ensure};

use crate::nodes::paths::require_distinct;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::Scalar;

declare! {
    /// Emits each point several times where it stands, each copy with a seed of its own. Later
    /// nodes can move the copies apart by their number. Topology is dropped.
    struct RepeatPoints("repeatPoints", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The copies of each point, rounded to a whole number. At 0 or less the point is dropped.
        count: Scalar = 2.0, at_least(0.0);
        /// If set, an i32 point attribute that numbers each point's copies from 0.
        index_attr: String = "copy";
        /// If set, an i32 point attribute for how many copies the point has.
        count_attr: String = "";
    }
}

impl Kernel for RepeatPoints {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry("in")?);
        let (index_attr, count_attr) = (self.index_attr.as_str(), self.count_attr.as_str());
        let names = [("indexAttr", index_attr), ("countAttr", count_attr)];
        for (param, name) in names {
            ensure!(
                !STANDARD_NAMES.contains(&name),
                "{param:?} cannot be {name:?}, which is a standard attribute; choose another name"
            );
            if !name.is_empty() {
                input.points().check_slot(name, Shape::I32)?;
            }
        }
        require_distinct(&names)?;

        let counts = cx.scalar(&self.count.rounded(), input, Domain::Point)?;
        let repeats = Repeats::new(exec, input.points(), counts.numbers())?;
        let counts = (!count_attr.is_empty()).then(|| repeats.counts(exec, count_attr));
        let mut output = Geometry::cloud(repeats.points);
        if !index_attr.is_empty() {
            let numbers = Column::new(index_attr, Type::I32, [repeats.numbers]);
            output.points_mut().set(numbers.with_default(&[-1.0]));
        }
        if let Some(counts) = counts {
            output.points_mut().set(counts?);
        }
        output[Domain::Detail] = input[Domain::Detail].gather(exec, &[0])?;
        one(output)
    }
}
