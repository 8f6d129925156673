//! `attributeRemap`: an attribute from one interval to another.

use pcg_kernels::Result;
use pcg_kernels::attributes::Remap;
use pcg_kernels::geometry::{Column, Domain, Shape, Type};

use super::columns::{name_or, require_tuple};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, choice};

choice!(
    enum Interval {
        Given = "range",
        Measured = "fit",
    }
);

declare! {
    /// Maps a numeric attribute linearly from one interval to another, giving f32.
    struct AttributeRemap("attributeRemap", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The attribute to read.
        name: String = "density";
        /// The attribute to write. Empty overwrites `name`.
        out_name: String = "";
        /// The domain of both.
        domain: Domain = Domain::Point;
        /// `range` maps from `inMin` and `inMax`; `fit` from the least and greatest value found.
        mode: Interval = Interval::Given;
        /// The value that becomes `outMin`.
        in_min: Scalar = -1.0;
        /// The value that becomes `outMax`.
        in_max: Scalar = 1.0;
        /// Where the new interval starts.
        out_min: Scalar = 0.0;
        /// Where the new interval ends. It may be below `outMin`.
        out_max: Scalar = 1.0;
        /// Holds results inside the new interval.
        clamp: bool = false;
    }
}

impl Kernel for AttributeRemap {
    fn reach(&self) -> Reach {
        let writes_position = self.out_name == "P" || self.out_name.is_empty() && self.name == "P";
        match self.mode {
            Interval::Measured => Reach::WHOLE,
            Interval::Given if writes_position => Reach::OWN.moving(Reach::ANYWHERE),
            Interval::Given => Reach::OWN,
        }
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, name) = (cx.geometry("in")?, name_or(&self.out_name, &self.name));
        let elements = &input[self.domain];
        let (source, len) = (require_tuple(elements, &self.name)?, elements.len());
        if name != self.name {
            elements.check_slot(name, Shape::f32(source.width()))?;
        }
        let end = |param| cx.scalar(param, input, self.domain);
        let given = match self.mode {
            Interval::Given => Some([end(&self.in_min)?, end(&self.in_max)?]),
            Interval::Measured => None,
        };
        let to = [end(&self.out_min)?, end(&self.out_max)?];
        let from = match &given {
            Some([start, end]) => [start.numbers(), end.numbers()],
            None => Remap::extent(source, len),
        };
        let remap = Remap { from, to: [to[0].numbers(), to[1].numbers()], clamp: self.clamp };
        let planes = (0..source.width()).map(|k| remap.apply(cx.exec, source.numbers(k), len));
        let mut output = input.clone();
        output[self.domain].set(Column::new(name, Type::F32, planes.collect::<Result<Vec<_>>>()?));
        one(output)
    }
}
