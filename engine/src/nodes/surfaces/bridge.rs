//! `bridgePaths`: a surface between two paths.

use pcg_kernels::Result;
use pcg_kernels::surfaces::bridge;

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};

declare! {
    /// Spans a strip of triangles from each polyline of `from` to its partner in `to`, making a mesh
    /// with `normal` and `uv`. Partners must have as many points, and be both open or both closed.
    struct BridgePaths(
        "bridgePaths", Surface, [Pin::geometry("from"), Pin::geometry("to")], [Pin::OUT]
    ) as Kernel {
        /// If set, a primitive attribute on both inputs, a string or a whole number, that partners
        /// have in common. Otherwise the polylines pair up in order.
        pair_attr: String = "";
        /// Turns the strips over. Unless it is set, one faces the side from which `to` lies on the
        /// left as you go along `from`.
        flip: bool = false;
    }
}

impl Kernel for BridgePaths {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let sides = [cx.geometry_or_empty("from")?, cx.geometry_or_empty("to")?];
        one(bridge(cx.exec, sides, &self.pair_attr, self.flip)?)
    }
}
