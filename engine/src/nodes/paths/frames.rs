//! `writeTangents` and `writeCurveFrame`: directions at the points of polylines.

use pcg_kernels::Result;
use pcg_kernels::paths::{Frames, tangents};

use super::columns::{forbid, require_distinct, require_names, write};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};

declare! {
    /// Writes the unit direction from each polyline point's previous neighbour to its next. Other
    /// points get zero.
    struct WriteTangents("writeTangents", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attribute to write.
        name: String = "tangent";
    }
}

impl Kernel for WriteTangents {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        require_names(&[("name", &self.name)])?;
        forbid(&[("name", &self.name)], "P")?;
        let mut output = input.clone();
        write(output.points_mut(), &self.name, tangents(cx.exec, input)?)?;
        one(output)
    }
}

declare! {
    /// Writes a tangent, a normal that twists as little as possible along each polyline, and their
    /// binormal. A closed polyline is left with a twist where it starts, unless `closeTwist` is set.
    struct WriteCurveFrame("writeCurveFrame", Attribute, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The point attribute for the tangent.
        tangent_name: String = "tangent";
        /// The point attribute for the normal.
        normal_name: String = "curveNormal";
        /// The point attribute for the tangent crossed with the normal.
        binormal_name: String = "curveBinormal";
        /// If set, a point attribute for the curvature: towards the bend's centre, and as long as
        /// one over its radius.
        curvature_name: String = "";
        /// Spreads the twist that a closed polyline is left with evenly along it, so that its
        /// frames meet.
        close_twist: bool = false, added();
    }
}

impl Kernel for WriteCurveFrame {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let names = [
            ("tangentName", self.tangent_name.as_str()),
            ("normalName", &self.normal_name),
            ("binormalName", &self.binormal_name),
            ("curvatureName", &self.curvature_name),
        ];
        require_names(&names[..3])?;
        require_distinct(&names)?;
        forbid(&names, "P")?;
        let Frames { tangents, normals, binormals, curvatures } =
            Frames::of(cx.exec, input, !self.curvature_name.is_empty(), self.close_twist)?;
        let mut output = input.clone();
        let vectors = [tangents, normals, binormals].into_iter().chain(curvatures);
        for ((_, name), planes) in names.into_iter().zip(vectors) {
            write(output.points_mut(), name, planes)?;
        }
        one(output)
    }
}
