//! `promoteAttribute`: an attribute on another domain.

use pcg_kernels::attributes::{Combine, promote};
use pcg_kernels::geometry::{Domain, Type};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::choice;

choice!(impl Combine { First = "first", Average = "average", Sum = "sum", Min = "min", Max = "max" });

declare! {
    /// Carries an attribute to another domain through the topology, keeping its name and type. The
    /// original stays.
    struct PromoteAttribute("promoteAttribute", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The attribute to carry.
        name: String = "density";
        /// The domain that holds it.
        from: Domain = Domain::Point;
        /// The domain to write it on.
        to: Domain = Domain::Primitive;
        /// How several values that reach one element become one. Strings take only `first`.
        mode: Combine = Combine::Average;
    }
}

impl Kernel for PromoteAttribute {
    fn placing(&self) -> Placing<'_> {
        Placing::naming(if self.mode == Combine::Sum { &[] } else { &["name"] })
    }

    fn reach(&self) -> Reach {
        let picks_one = matches!(self.mode, Combine::First) && self.to != Domain::Detail;
        if picks_one || self.from == Domain::Detail {
            Reach::OWN.taking_lines(self.from < self.to)
        } else {
            Reach::WHOLE
        }
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let (from, mut output) = (&input[self.from], input.clone());
        if from.is_empty() && input.is_emptied() && from.get(&self.name).is_none() {
            if !input[self.to].is_empty() {
                output[self.to].set_missed(&self.name, &self.name, None);
            }
            return one(output);
        }
        let column = from.require(&self.name)?;
        if column.is_placeholder() {
            output[self.to].set(column.clone());
        } else if self.from != self.to {
            ensure!(
                column.ty() != Type::String || self.mode == Combine::First,
                "{} attribute {:?} holds strings, so \"mode\" must be \"first\"",
                self.from,
                self.name
            );
            output[self.to].set(promote(cx.exec, input, column, (self.from, self.to), self.mode)?);
        }
        one(output)
    }
}
