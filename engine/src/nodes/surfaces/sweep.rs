//! `sweepProfile`: tubes, beams and ribbons along paths.

use pcg_kernels::geometry::{Domain, Numbers};
use pcg_kernels::surfaces::{Profile, SectionAxis, Sweep};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum Section {
        Circle = "circle",
        Square = "square",
        Ribbon = "ribbon",
    }
);
choice!(
    enum Frame {
        UpHint = "upHint",
        Curve = "curveFrame",
        Rot = "rot",
    }
);
choice!(
    enum Joint {
        Miter = "miter",
        Perpendicular = "perpendicular",
    }
);

declare! {
    /// Sweeps a cross-section along every polyline, with one ring at each vertex, to make a mesh
    /// with `normal` and `uv`.
    struct SweepProfile("sweepProfile", Surface, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The shape of the cross-section.
        profile: Section = Section::Circle;
        /// How many flat sides stand for a circle.
        sides: i64 = 8, at_least(3), at_most(256);
        /// The distance from the path to a circle, or to a square's sides.
        radius: Scalar = 0.05, at_least(0);
        /// The distance across a ribbon.
        width: Scalar = 1.0, at_least(0);
        /// What turns the section about the path: `up`, the points' `curveNormal`, or their `rot`.
        frame: Frame = Frame::UpHint;
        /// The way that the top of the section leans. The other frames fall back on it.
        up: Vector = [0.0, 1.0, 0.0];
        /// A further twist about the path, where 1 is a full turn.
        roll: Scalar = 0.0;
        /// A miter widens the ring at a bend, so that the skin keeps its thickness.
        joint: Joint = Joint::Miter;
        /// A bend that would widen its ring by more than this factor is not widened.
        miter_limit: Scalar = 4.0, at_least(1);
        /// Fills the ends of open tubes and beams.
        caps: bool = true;
    }
}

impl Kernel for SweepProfile {
    fn reach(&self) -> Reach {
        Reach::OWN.moving(Reach::ANYWHERE)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let paths = cx.geometry("in")?;
        let (profile, scale) = match self.profile {
            Section::Circle => (Profile::circle(self.sides as usize), &self.radius),
            Section::Square => (Profile::square(), &self.radius),
            Section::Ribbon => (Profile::ribbon(), &self.width),
        };
        let section_axis = match self.frame {
            Frame::UpHint => SectionAxis::Up,
            Frame::Curve => {
                ensure!(
                    paths.points().get("curveNormal").is_some(),
                    "frame \"curveFrame\" needs the point attribute \"curveNormal\"; \
                     put a writeCurveFrame before this node"
                );
                SectionAxis::Along(paths.points().require_f32("curveNormal", 3)?)
            }
            Frame::Rot => SectionAxis::Rotation(paths.points().require_f32("rot", 4)?),
        };
        let scalar = |param: &Scalar| cx.scalar(param, paths, Domain::Point);
        let (scale, up) = (scalar(&scale.rounded())?, cx.vector(&self.up, paths, Domain::Point)?);
        let roll = scalar(&self.roll.rounded())?;
        let limit = (self.joint == Joint::Miter).then(|| scalar(&self.miter_limit)).transpose()?;
        let sweep = Sweep {
            profile,
            section_axis,
            scale: scale.numbers(),
            up: up.vectors(),
            roll: roll.numbers(),
            miter_limit: limit.as_ref().map_or(Numbers::Constant(1.0), |limit| limit.numbers()),
            caps: self.caps,
        };
        one(sweep.skin(cx.exec, paths)?)
    }
}
