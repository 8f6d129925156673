//! `pointsToPath`: polylines through the points of a cloud.

use pcg_kernels::geometry::POLYLINE;
use pcg_kernels::paths::thread::Threading;
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::choice;

choice!(
    enum ShortGroups {
        Error = "error",
        Skip = "skip",
    }
);

declare! {
    /// Threads polylines through the points of a cloud, in place of any topology that it had. No
    /// point is moved or removed.
    struct PointsToPath("pointsToPath", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Whether each path returns to its first point.
        closed: bool = false;
        /// A point attribute of strings or whole numbers: each value gets a path, in ascending
        /// order. Leave it empty for one path through all points.
        group_attr: String = "";
        /// A numeric point attribute that ascends along each path. Leave it empty for point order.
        order_attr: String = "";
        /// Whether a group of fewer than 2 points, or 3 if closed, is refused or gets no path.
        short_groups: ShortGroups = ShortGroups::Error;
    }
}

impl Kernel for PointsToPath {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry("in").or_else(|_| cx.geometry_or_empty("in"))?;
        let (points, mut output) = (input.points(), input.clone());
        let (len, skip_short) = (points.len(), self.short_groups == ShortGroups::Skip);
        ensure!(
            len != 1 || skip_short,
            "a path needs 2 or more points, but the input has {len}; set \"shortGroups\" to \
             \"skip\" to pass it through"
        );
        if len >= 2 {
            let group = (!self.group_attr.is_empty())
                .then(|| points.require_where(&self.group_attr, "one value", |s| s.width == 1));
            let order =
                (!self.order_attr.is_empty()).then(|| points.require_scalar(&self.order_attr));
            let (group, order) = (group.transpose()?, order.transpose()?);
            let threading = Threading { group, order, closed: self.closed, skip_short };
            output.set_primitives(threading.thread(cx.exec, len)?, POLYLINE);
        } else if !skip_short {
            output.set_primitives(Default::default(), POLYLINE);
        }
        one(output)
    }
}
