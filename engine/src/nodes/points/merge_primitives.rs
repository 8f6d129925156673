//! `mergePrimitives`: several geometries as one, topology included.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Geometry};

use crate::Item;
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};

declare! {
    /// Joins geometries end to end with their vertices and primitives, welding nothing. One that
    /// lacks an attribute gets its default, and detail attributes are dropped.
    struct MergePrimitives("mergePrimitives", PointOp, [Pin::MULTI_IN], [Pin::OUT]) as Kernel {}
}

impl Kernel for MergePrimitives {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let parts: Vec<_> = cx.geometries("in").map(|(_, geometry)| geometry).collect();
        let merged = match parts.is_empty() {
            true => Geometry::cloud(Attributes::standard(0)),
            false => Geometry::merge(cx.exec, &parts)?,
        };
        let tags = cx.geometries("in").flat_map(|(item, _)| item.tags());
        one(Item::from(merged).with_tags(tags))
    }
}
