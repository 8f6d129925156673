//! `pathSegments`: a posed point for each segment.

use pcg_kernels::geometry::{Domain, Geometry, Type};
use pcg_kernels::paths::{ArcTable, carry, pose};
use pcg_kernels::rotation::LocalAxis;
use pcg_kernels::{Result, ensure};

use super::columns::{carry_points, indexed_seeds, posed_cloud, write_optional};
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::Scalar;

declare! {
    /// Makes a point in the middle of each segment that has a length, turned and scaled so that a
    /// unit-sized asset spans it. It gets `tangent`, `curveU` and its polyline's primitive attributes.
    struct PathSegments("pathSegments", Sampler, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The asset's axis that lies along the segment.
        axis: LocalAxis = LocalAxis::PosY;
        /// The scale across the segment. A field is averaged over its two points.
        radius: Scalar = 0.05, at_least(0.0);
        /// Length added at each end, to close the gaps at bends. A field is averaged likewise.
        extend: Scalar = 0.0, at_least(0.0);
        /// If set, an i32 point attribute that numbers each polyline's points from 0.
        segment_index_attr: String = "";
        /// Point attributes to carry. Floats are averaged over the segment's two points, and the
        /// rest come from its first.
        point_attrs: Vec<String> = [], added();
    }
}

impl Kernel for PathSegments {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, input) = (cx.exec, cx.geometry_or_empty("in")?);
        if let Some(extend) = self.extend.plain() {
            let is_valid = extend >= 0.0 && extend.is_finite();
            ensure!(is_valid, "\"extend\" is {extend}, but must be finite and 0 or more");
        }
        let table = ArcTable::of_possibly_empty(exec, input)?;
        let radius = cx.scalar(&self.radius.rounded(), input, Domain::Point)?;
        let extend = cx.scalar(&self.extend, input, Domain::Point)?;
        let poses = pose::segments(exec, &table, self.axis, radius.numbers(), extend.numbers())?;
        let blocks = &poses.blocks;
        let mut points = posed_cloud(&poses, indexed_seeds(exec, cx.seed, blocks.total())?)?;
        let ranks = || blocks.collect(exec, |_, rank| rank as i32);
        write_optional(&mut points, &self.segment_index_attr, Type::I32, ranks)?;
        if !self.point_attrs.is_empty() {
            let written = ["rot", "scale", &self.segment_index_attr];
            let middles = pose::middles(exec, &table, &poses)?;
            carry_points(exec, input, (&self.point_attrs, &written), &middles, &mut points)?;
        }
        carry(exec, input, &mut points, blocks, |line| table.lines().get(line).primitive)?;
        one(Geometry::cloud(points))
    }
}
