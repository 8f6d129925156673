//! `polygonBoolean`: the union, intersection or difference of outlines.

use pcg_kernels::Result;
use pcg_kernels::polygons::{Boolean, Operation, Projection};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare};
use crate::param::choice;

choice!(impl Operation { Union = "union", Intersection = "intersection", Difference = "difference" });

declare! {
    /// Combines the closed outlines of `in` with those of `clip`, or without `clip` merges those
    /// that overlap. Each ring of the result is a closed polyline, whose `holeOf` is -1 on an
    /// outline and the outline's index on a hole.
    struct PolygonBoolean("polygonBoolean", Surface, [Pin::IN, Pin::optional("clip")], [Pin::OUT]) as Kernel {
        /// What to keep: what is in either input, in both, or in `in` alone.
        operation: Operation = Operation::Difference;
        /// The plane that outlines are flattened on. The result takes the height of the first.
        plane: Projection = Projection::Xz;
        /// Names a primitive attribute. Only rings with the same value are combined, and the
        /// result keeps it. Other attributes are lost.
        group_attr: String = "";
        /// Corners this near to each other or to an edge are joined to it. It must be above 0.
        snap_distance: f64 = 0.0001;
    }
}

impl Kernel for PolygonBoolean {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let boolean = Boolean {
            operation: self.operation,
            projection: self.plane,
            group: &self.group_attr,
            snap: self.snap_distance,
        };
        super::finish(
            cx,
            self.plane,
            boolean.apply(cx.exec, cx.geometry_or_empty("in")?, cx.optional_geometry("clip")?)?,
        )
    }
}
