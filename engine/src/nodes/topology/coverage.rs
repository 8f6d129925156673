//! `pathCoverage`: which points of a path have boxes overhead.

use pcg_kernels::geometry::{Column, Domain, Shape, Type};
use pcg_kernels::sight::{Across, Fans};
use pcg_kernels::{Result, ensure, paths};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Width, declare, one};
use crate::param::{Scalar, Vector};

const INPUTS: [Pin; 2] = [Pin::geometry("path"), Pin::geometry("boxes")];

declare! {
    /// Casts a row of parallel rays from each point of `path` and counts those that meet `boxes`,
    /// to find tunnels, canopies and walls.
    struct PathCoverage("pathCoverage", Attribute, INPUTS, [Pin::OUT]) as Kernel {
        /// The way that the rays go.
        direction: Vector = [0.0, 1.0, 0.0];
        /// How far from the path a ray begins.
        near: Scalar = 0.0;
        /// How far from the path a ray stops.
        far: Scalar = 10.0;
        /// How many rays each point casts.
        ray_count: i64 = 6, at_least(1);
        /// How far to either side of the point the outermost rays are.
        spread: Scalar = 1.5, at_least(0);
        /// How many of its rays must hit for a point to count as covered.
        min_hits: i64 = 3, at_least(1);
        /// A point attribute that gives the way the row runs. Left empty, it runs across the path.
        across_attr: String = "";
        /// The size of each box, which its `scale` multiplies.
        box_size: Vector = [1.0; 3];
        /// Names a bool point attribute for whether each point is covered.
        covered_attr: String = "covered";
        /// Names a u32 point attribute for how many rays hit.
        hits_attr: String = "";
    }
}

impl PathCoverage {
    fn check_params(&self) -> Result<()> {
        let Self { covered_attr, hits_attr, min_hits, ray_count, .. } = self;
        ensure!(
            !covered_attr.is_empty() || !hits_attr.is_empty(),
            "\"coveredAttr\" and \"hitsAttr\" are both empty, so nothing would be written; name one"
        );
        ensure!(
            covered_attr != hits_attr,
            "\"coveredAttr\" and \"hitsAttr\" are both {hits_attr:?}; give each its own name"
        );
        ensure!(
            min_hits <= ray_count,
            "\"minHits\" is {min_hits}, more than the \"rayCount\" of {ray_count}, so nothing \
             could be covered"
        );
        Ok(())
    }
}

impl Kernel for PathCoverage {
    fn reach(&self) -> Reach {
        // The boxes' own sizes add to the rays' length, and no param bounds them.
        Reach::near("boxes", "boxSize", Width::UNKNOWN).of_consulted(&["boxSize"])
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (path, boxes) = (cx.geometry_or_empty("path")?, cx.geometry_or_empty("boxes")?);
        self.check_params()?;
        let tangents;
        let across = if self.across_attr.is_empty() {
            tangents = Column::new("tangent", Type::F32, paths::tangents(cx.exec, path)?);
            Across::Tangent(tangents.vectors())
        } else {
            let fits = |shape: Shape| shape.ty != Type::String && shape.width == 3;
            Across::Given(
                path.points().require_where(&self.across_attr, "3 numbers", fits)?.vectors(),
            )
        };
        let scalar = |param: &Scalar| cx.scalar(&param.rounded(), path, Domain::Point);
        let direction = cx.vector(&self.direction.rounded(), path, Domain::Point)?;
        let (near, far, spread) = (scalar(&self.near)?, scalar(&self.far)?, scalar(&self.spread)?);
        let box_size = cx.on_consulted(&self.box_size.rounded(), boxes)?;
        let fans = Fans {
            points: path.points(),
            direction: direction.vectors(),
            across,
            near: near.numbers(),
            far: far.numbers(),
            spread: spread.numbers(),
            rays: self.ray_count as u64,
        };
        let hits = fans.hits(cx.exec, boxes.points(), box_size.vectors())?;

        let mut measured = path.clone();
        if !self.covered_attr.is_empty() {
            let hits = &*hits;
            let is_covered = |point: usize| u32::from(i64::from(hits[point]) >= self.min_hits);
            let covered = cx.exec.collect(hits.len(), is_covered)?;
            measured.points_mut().set_slot(Column::new(
                &self.covered_attr,
                Type::Bool,
                [covered],
            ))?;
        }
        if !self.hits_attr.is_empty() {
            measured.points_mut().set_slot(Column::new(&self.hits_attr, Type::U32, [hits]))?;
        }
        one(measured)
    }
}
