//! `roadSurface`: one mesh for a network of roads.

use pcg_kernels::Result;
use pcg_kernels::geometry::Domain;
use pcg_kernels::polygons::Roads;

use crate::Warning;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare};
use crate::param::Scalar;

declare! {
    /// Makes one triangle mesh of polylines as roads, joined wherever they meet, with `normal`, `uv`,
    /// `junction` and each road's primitive attributes. `edges` is its border, as closed polylines
    /// that have the road on their left.
    struct RoadSurface("roadSurface", Surface, [Pin::IN], [Pin::OUT, Pin::geometry("edges")]) as Kernel {
        /// The distance across a road. A field is read on the points.
        width: Scalar = 8.0, at_least(0.0);
        /// The radius that inner corners are rounded to, or less where there is no room for it.
        corner_radius: f64 = 0.0, at_least(0.0);
        /// Roads with more than this between their heights pass over each other, and do not join.
        clearance: f64 = 4.0, at_least(0.0);
    }
}

impl Kernel for RoadSurface {
    fn reach(&self) -> Reach {
        Reach::WHOLE
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let input = cx.geometry_or_empty("in")?;
        let width = cx.scalar(&self.width, input, Domain::Point)?;
        let Self { corner_radius, clearance, .. } = *self;
        let paved =
            Roads { width: width.numbers(), corner_radius, clearance }.pave(cx.exec, input)?;
        if let Some(place) = paved.tangle.map(|it| it + cx.exec.origin()) {
            cx.warn(Warning::new(
                "joined-overpass",
                format!(
                    "roads that pass over each other near x {:.0}, z {:.0} are joined there, as \
                     both run on into one junction",
                    place.x, place.z
                ),
                "leave more road between the overpass and the junction",
            ));
        }
        Ok(vec![vec![paved.surface.into()], vec![paved.edges.into()]])
    }
}
