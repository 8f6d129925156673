//! `pointScatterOnPath`: points at random places on polylines.

use pcg_kernels::Result;
use pcg_kernels::geometry::{Attributes, Domain, Geometry};
use pcg_kernels::paths::lookup::{self, Scattered};
use pcg_kernels::paths::{ArcTable, carry};

use super::columns::{overwrite, require_names, write};
use crate::nodes::{Context, Kernel, Outputs, Pin, declare, one};
use crate::param::{Scalar, Seed};

declare! {
    /// Scatters points at random distances along each polyline, in no order. They get their
    /// polyline's primitive attributes.
    struct PointScatterOnPath("pointScatterOnPath", Sampler, [Pin::geometry("path")], [Pin::OUT]) as Kernel {
        /// The points on each polyline, rounded to a whole number. A field is read on the primitives.
        count: Scalar = 100.0, at_least(0.0);
        /// The point attribute for the distance from the polyline's start.
        arc_attr: String = "station";
        /// Gives another scatter.
        seed: Seed = 0;
    }
}

impl Kernel for PointScatterOnPath {
    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (exec, path, seed) =
            (cx.exec, cx.geometry_or_empty("path")?, self.seed.always(cx.seed));
        require_names(&[("arcAttr", &self.arc_attr)])?;
        let table = ArcTable::of_possibly_empty(exec, path)?;
        let counts = cx.with_seed(seed).scalar(&self.count.rounded(), path, Domain::Primitive)?;
        let Scattered { positions, arcs, seeds, blocks } =
            lookup::scatter(exec, &table, counts.numbers(), seed)?;
        let mut points = Attributes::standard(blocks.total());
        overwrite(&mut points, "P", positions);
        overwrite(&mut points, "seed", [seeds]);
        write(&mut points, &self.arc_attr, [arcs])?;
        carry(exec, path, &mut points, &blocks, |line| table.lines().get(line).primitive)?;
        one(Geometry::cloud(points))
    }
}
