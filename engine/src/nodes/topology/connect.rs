//! `connectPoints`: edges between nearby points.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;
use pcg_kernels::networks::{Proximity, connect};

use super::edges::network;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare, one};
use crate::param::{Scalar, choice};

choice!(impl Proximity {
    Radius = "radius",
    RelativeNeighborhood = "relativeNeighborhood",
    Gabriel = "gabriel",
});

declare! {
    /// Draws an edge between points that are near each other. The order of the edges does not
    /// depend on the order of the points.
    struct ConnectPoints("connectPoints", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// `radius` joins every near pair. `gabriel` drops a pair with another point in the sphere
        /// between them, and `relativeNeighborhood` one with another point nearer to both.
        mode: Proximity = Proximity::Radius;
        /// Two points are near when closer than the larger of their radii.
        radius: Scalar = 1.0, at_least(0);
        /// Names a u32 point attribute for how many edges touch each point.
        degree_attr: String = "";
        /// Names an f32 primitive attribute for the length of each edge.
        length_attr: String = "";
    }
}

impl Kernel for ConnectPoints {
    fn reach(&self) -> Reach {
        Reach::near("in", "radius", Width::radius(&self.radius))
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let cloud = cx.geometry("in")?;
        let radius = cx.scalar(&self.radius, cloud, Domain::Point)?;
        let edges = connect(cx.exec, cloud.points(), radius.numbers(), self.mode)?;
        one(network(cx.exec, cloud, edges, [&self.degree_attr, &self.length_attr])?)
    }
}
