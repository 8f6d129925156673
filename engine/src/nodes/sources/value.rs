//! `valueConstant` and `dataInput`: items that are given, not computed.

use pcg_kernels::Result;

use crate::nodes::{Context, Kernel, Outputs, Pin, PinKind, Reach, declare, one};
use crate::{Geometry, Item, Value};

declare! {
    /// Emits one number as a value item.
    struct ValueConstant("valueConstant", Value, [], [Pin::of("out", PinKind::Value)]) as Kernel {
        /// The number. It is not rounded.
        value: f64 = 0.0;
    }
}

impl Kernel for ValueConstant {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, _: &Context) -> Result<Outputs> {
        one(Value::Number(self.value))
    }
}

declare! {
    /// Brings the host's items, such as a mesh or a parent cell's outputs, into the graph.
    struct DataInput("dataInput", Io, [], [Pin::of("out", PinKind::Any)]) as Kernel {
        /// The items to emit. They are bound after loading; a graph file holds an empty list.
        items: Vec<Item> = [];
    }
}

impl Kernel for DataInput {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let geometries = self.items.iter().filter_map(Item::as_geometry);
        geometries.flat_map(Geometry::warnings).for_each(|warning| cx.warn(warning.clone()));
        Ok(vec![self.items.clone()])
    }
}
