//! `valueConstant` and `dataInput`: items that are given, not computed.

use std::sync::{Arc, LazyLock};

use pcg_kernels::Result;

use crate::nodes::{
    Context, Kernel, Outputs, Pin, PinKind, Placing, Reach, declare, file_fault, one,
};
use crate::{Geometry, Item, NodeType, Value};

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
    /// Brings a file, the host's items or another level's outputs into the graph. In a file that is
    /// a wrapper's body, it is an input of that wrapper.
    struct DataInput("dataInput", Io, [], [Pin::of("out", PinKind::Any)]) as Kernel {
        /// The items to emit. They are bound after loading; a graph file holds an empty list.
        items: Vec<Item> = [];
        /// A .glb, .gltf, .obj, .csv, .tsv, .parquet or .geojson file, relative to the graph's file, to
        /// emit if nothing else is bound.
        path: String = "", added(), naming_a_file();
    }
}

/// A `dataInput` with an input pin, for a wrapper to feed. A plan puts what is wired there in its place.
pub(crate) fn inlet() -> Arc<NodeType> {
    static INLET: LazyLock<Arc<NodeType>> = LazyLock::new(|| {
        let input = Pin { optional: true, ..Pin::of("in", PinKind::Any) };
        Arc::new(NodeType { inputs: vec![input], ..DataInput::node_type() })
    });
    Arc::clone(&INLET)
}

impl Kernel for DataInput {
    fn placing(&self) -> Placing<'_> {
        Placing { passes: true, ..Placing::default() }
    }

    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let items = match self.items.is_empty() && !self.path.is_empty() {
            true => vec![cx.files.geometry(&self.path).map_err(file_fault)?],
            false => self.items.clone(),
        };
        let geometries = items.iter().filter_map(Item::as_geometry);
        let holds = |it: &&crate::Warning| cx.exec.frame.is_none() || !it.is_about_rounding();
        geometries
            .flat_map(Geometry::warnings)
            .filter(holds)
            .for_each(|warning| cx.warn(warning.clone()));
        // In cell space, each node that reads them moves them to its own frame.
        match cx.exec.frame {
            Some(_) => Ok(vec![items]),
            None => Ok(vec![items.iter().map(|item| cx.in_frame(item)).collect::<Result<_>>()?]),
        }
    }
}
