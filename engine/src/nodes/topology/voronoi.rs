//! `voronoiCells`: the ground nearest to each point.

use pcg_kernels::geometry::{Column, Domain, Type};
use pcg_kernels::networks::Voronoi;
use pcg_kernels::{Result, refuse};

use super::edges::report_count;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare, one};
use crate::param::{Scalar, choice};

choice!(
    enum OnUncertified {
        Drop = "drop",
        Refuse = "refuse",
    }
);

declare! {
    /// Outlines, in XZ, the ground that is nearer to each point than to any other. A cell is made
    /// only if no point beyond `radius` could change it, which leaves out the rim of the cloud.
    struct VoronoiCells("voronoiCells", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// How far a point looks for neighbours. Its cell must lie within half of this.
        radius: Scalar = 1.0, at_least(0);
        /// What to do with a point whose cell is too large to be sure of.
        on_uncertified: OnUncertified = OnUncertified::Drop;
        /// Names an f32 primitive attribute for the area of each cell.
        area_attr: String = "";
        /// Names a u32 detail attribute for how many points have no cell.
        uncertified_attr: String = "";
    }
}

impl Kernel for VoronoiCells {
    fn reach(&self) -> Reach {
        // A graph can own an outline only by its first corner, up to half a radius from its site.
        Reach::near("in", "radius", Width::radius(&self.radius).scaled([1.5, 0.0, 1.5]))
            .numbering("uncertifiedAttr", &self.uncertified_attr)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let sites = cx.geometry("in")?;
        let radius = cx.scalar(&self.radius, sites, Domain::Point)?;
        let Voronoi { mut cells, areas, first_uncertified } =
            Voronoi::new(cx.exec, sites, radius.numbers())?;
        if let (Some(site), OnUncertified::Refuse) = (first_uncertified, self.on_uncertified) {
            refuse!(
                "the cell of point {site} is not within half its radius of {}; raise \"radius\", \
                 or set \"onUncertified\" to \"drop\", as the rim of a cloud never has cells",
                radius.numbers().get(site)
            );
        }
        let missing = sites.points().len() - areas.len();
        if !self.area_attr.is_empty() {
            cells[Domain::Primitive].set_slot(Column::new(&self.area_attr, Type::F32, [areas]))?;
        }
        report_count(&mut cells, &self.uncertified_attr, missing)?;
        one(cells)
    }
}
