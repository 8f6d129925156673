//! `roofPolygon`: a pitched roof on any footprint.

use pcg_kernels::Result;
use pcg_kernels::polygons::Roof;

use super::{outlines, per_primitive};
use crate::Warning;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, choice};

choice!(
    enum Style {
        Hipped = "hipped",
        Gabled = "gabled",
    }
);

declare! {
    /// Roofs each closed polyline or face, which may be concave and have `holeOf` holes. The
    /// triangles have `normal`, `uv`, their footprint's primitive attributes and a flag `gable`.
    struct RoofPolygon("roofPolygon", Surface, [Pin::IN], [Pin::OUT]) as Kernel {
        /// Whether the roof slopes up from every wall, or each wing ends in an upright gable.
        style: Style = Style::Hipped;
        /// The slope in degrees, below 90. A field gives one for each footprint.
        pitch: Scalar = 35.0, at_least(0), at_most(90);
        /// How far the roof runs on, out and down, beyond the walls. It is measured level.
        overhang: f64 = 0.0, at_least(0);
        /// The height of the walls above the footprint. A field gives one for each.
        lift: Scalar = 0.0;
    }
}

impl Kernel for RoofPolygon {
    fn reach(&self) -> Reach {
        let out = Roof::furthest_eaves(self.overhang);
        Reach::OWN.moving([out, f64::INFINITY, out])
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let footprints = outlines(cx)?;
        let pitch = per_primitive(cx, &self.pitch, &footprints)?;
        let lift = per_primitive(cx, &self.lift, &footprints)?;
        let roof = Roof {
            is_gabled: self.style == Style::Gabled,
            pitch: pitch.numbers(),
            lift: lift.numbers(),
            overhang: self.overhang,
        };
        let (roofs, uneven) = roof.cover(cx.exec, &footprints)?;
        if let Some(primitive) = uneven {
            let cause = format!(
                "the corners of primitive {primitive} are not in one plane, so its roof cannot \
                 meet all its walls"
            );
            cx.warn(Warning::new("uneven-footprint", cause, "give them one height").about("in"));
        }
        one(roofs)
    }
}
