//! `mergePoints`: several clouds as one.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Domain, Geometry};

use crate::Item;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};

declare! {
    /// Joins point clouds end to end. A cloud that lacks an attribute gets its default, and
    /// topology is dropped.
    struct MergePoints("mergePoints", PointOp, [Pin::MULTI_IN], [Pin::OUT]) as Kernel {}
}

impl Kernel for MergePoints {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let parts: Vec<_> = cx.geometries("in").map(|(_, geometry)| geometry.points()).collect();
        let points = match parts.is_empty() {
            true => Attributes::standard(0),
            false => Attributes::join(cx.exec, Domain::Point, &parts)?,
        };
        let tags = cx.geometries("in").flat_map(|(item, _)| item.tags());
        one(Item::from(Geometry::cloud(points)).with_tags(tags))
    }
}
