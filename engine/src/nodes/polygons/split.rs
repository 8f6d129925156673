//! `splitPolygons`: outlines cut along lines.

use pcg_kernels::geometry::{Domain, Numbers};
use pcg_kernels::polygons::{Projection, Split};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare};
use crate::param::Scalar;

declare! {
    /// Cuts each polygon along the lines of `cutters`, as streets cut a district into blocks. The
    /// pieces are closed polylines with `holeOf` and their polygon's primitive attributes.
    struct SplitPolygons("splitPolygons", Surface, [Pin::IN, Pin::geometry("cutters")], [Pin::OUT]) as Kernel {
        /// The width of the gap that a cut leaves. At 0 the pieces touch. A field gives one for
        /// each cutter.
        kerf: Scalar = 0.05;
        /// The plane that polygons and cutters are flattened on. Each polygon keeps its height.
        plane: Projection = Projection::Xz;
        /// Names a primitive attribute of both inputs. A cutter then cuts only the polygons that
        /// have its value.
        group_attr: String = "";
        /// Corners this near to each other or to an edge are joined to it. It must be above 0.
        snap_distance: f64 = 0.0001;
    }
}

impl Kernel for SplitPolygons {
    fn reach(&self) -> Reach {
        Reach::near("cutters", "kerf", Width::UNKNOWN).of_consulted(&["kerf"])
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (polygons, cutters) = (cx.geometry_or_empty("in")?, cx.geometry_or_empty("cutters")?);
        let kerf = self.kerf.rounded();
        if let Some(kerf) = kerf.plain() {
            ensure!(
                kerf >= 0.0 && kerf.is_finite(),
                "\"kerf\" is {kerf}, but must be finite and 0 or more"
            );
        }
        let evaluate = || cx.runner.evaluate_any(&kerf, cutters, Domain::Primitive, cx.seed);
        let kerf = (!cutters[Domain::Primitive].is_empty()).then(evaluate).transpose()?;
        let split = Split {
            kerf: kerf.as_ref().map_or(Numbers::Constant(0.0), |kerf| kerf.numbers()),
            projection: self.plane,
            group: &self.group_attr,
            snap: self.snap_distance,
        };
        super::finish(cx, self.plane, split.apply(cx.exec, polygons, cutters)?)
    }
}
