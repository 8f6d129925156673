//! `attributeReduce`: a whole domain as one detail attribute.

use pcg_kernels::attributes::Totals;
use pcg_kernels::geometry::{Column, Domain, Plane, Type};
use pcg_kernels::{Result, ensure};

use super::columns::{name_or, require_tuple};
use crate::nodes::{Context, Kernel, Outputs, Pin, Placing, Reach, declare, one};
use crate::param::choice;

choice!(
    enum Fold {
        Sum = "sum",
        Min = "min",
        Max = "max",
        Average = "average",
        Count = "count",
    }
);

declare! {
    /// Folds an attribute over a whole domain into one detail attribute, each component on its own.
    /// NaNs are left out.
    struct AttributeReduce("attributeReduce", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The numeric attribute to fold.
        name: String = "density";
        /// The domain that holds it.
        domain: Domain = Domain::Point;
        /// The fold. `count` gives the number of elements and reads no attribute.
        mode: Fold = Fold::Max;
        /// The detail attribute to write. Empty reuses `name`.
        out_name: String = "";
    }
}

impl Kernel for AttributeReduce {
    fn placing(&self) -> Placing<'_> {
        let params: &[_] = if self.mode == Fold::Sum { &[] } else { &["name", "outName"] };
        Placing::naming(params).copying([(&*self.name, &*self.out_name)])
    }

    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, name) = (cx.geometry("in")?, name_or(&self.out_name, &self.name));
        ensure!(!name.is_empty(), "\"name\" and \"outName\" are both empty; set one");
        let (elements, mut output) = (&input[self.domain], input.clone());
        let pick: fn(Totals) -> f64 = match self.mode {
            Fold::Sum => |totals| totals.sum,
            Fold::Min => |totals| totals.min,
            Fold::Max => |totals| totals.max,
            Fold::Average => Totals::average,
            Fold::Count => {
                let count = Plane::uniform(elements.len() as u32);
                output[Domain::Detail].set_slot(Column::new(name, Type::U32, [count]))?;
                return one(output);
            }
        };
        let source =
            require_tuple(elements, &self.name)?.to_copy_as(cx.exec, name, elements.len())?;
        let fold = |k| Plane::uniform(pick(Totals::of(source.numbers(k), elements.len())) as f32);
        let folded = Column::new(name, Type::F32, (0..source.width()).map(fold));
        if self.domain != Domain::Detail || name != self.name {
            input[Domain::Detail].check_slot(name, folded.shape())?;
        }
        output[Domain::Detail].set(folded);
        one(output)
    }
}
