//! `connectByIndex`: a tree from parent indices.

use pcg_kernels::geometry::Domain;
use pcg_kernels::networks::Parents;
use pcg_kernels::{Result, refuse};

use super::edges::{network, report_count};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, choice};

choice!(
    enum OutOfRange {
        Error = "error",
        Skip = "skip",
    }
);

declare! {
    /// Draws an edge from each point to the point that its index names.
    struct ConnectByIndex("connectByIndex", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The number of each point's parent. Any fraction is dropped.
        index: Scalar = -1.0;
        /// The index of a point that has no parent.
        root_value: f64 = -1.0;
        /// What to do with an index that names no point, or the point itself.
        out_of_range: OutOfRange = OutOfRange::Error;
        /// Names a u32 point attribute for how many edges touch each point.
        degree_attr: String = "";
        /// Names an f32 primitive attribute for the length of each edge.
        length_attr: String = "";
        /// Names a u32 detail attribute for how many indices were skipped.
        miss_count_attr: String = "";
    }
}

impl Kernel for ConnectByIndex {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let cloud = cx.geometry("in")?;
        let len = cloud.points().len();
        let index = cx.scalar(&self.index.rounded(), cloud, Domain::Point)?;
        let parents = Parents { index: index.numbers(), root: self.root_value, len };
        let misses = parents.misses(cx.exec)?;
        if let (Some(&point), OutOfRange::Error) = (misses.first(), self.out_of_range) {
            let (named, root) = (index.numbers().get(point as usize), self.root_value);
            refuse!(
                "point {point} has index {named}, which is neither another of the {len} points \
                 nor the rootValue {root}; set \"outOfRange\" to \"skip\" to give it no edge"
            );
        }
        let reports = [self.degree_attr.as_str(), &self.length_attr];
        let mut tree = network(cx.exec, cloud, parents.edges(cx.exec)?, reports)?;
        report_count(&mut tree, &self.miss_count_attr, misses.len())?;
        one(tree)
    }
}
