//! `sweepProfile`: tubes, beams and ribbons along paths.

use pcg_kernels::geometry::{Domain, Numbers};
use pcg_kernels::surfaces::{Profile, SectionAxis, Sweep};
use pcg_kernels::{Exec, Result, ensure};

use crate::Warning;
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{Edition, Scalar, Vector, choice};

choice!(
    enum Section {
        Circle = "circle",
        Square = "square",
        Ribbon = "ribbon",
        Rect = "rect",
        Polygon = "polygon",
    }
);
choice!(
    enum Anchor {
        Center = "center",
        Bottom = "bottom",
        Top = "top",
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
        /// The distance across a ribbon or a `rect`, or the scale of a polygon's x.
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
        /// The distance from the bottom of a `rect` to its top, or the scale of a polygon's y.
        height: Scalar = 1.0, at_least(0), added(), since(Edition::Third);
        /// Where in a `rect` the path runs: its middle, or the middle of its bottom or top.
        anchor: Anchor = Anchor::Center, added(), since(Edition::Third);
        /// The corners of a polygon, each as x then y, with the path at the origin. They may run
        /// either way round and make a concave outline, but one that does not cross itself.
        section: Vec<f64> = [], added(), since(Edition::Third);
        /// Whether the caps of a circle or a square fan out from a point on the path. Without it
        /// they have only the points of their rim.
        cap_center: bool = true, added();
    }
}

impl SweepProfile {
    fn rect(&self, exec: &Exec) -> Result<Profile> {
        let (low, high) = match self.anchor {
            Anchor::Center => (-0.5, 0.5),
            Anchor::Bottom => (0.0, 1.0),
            Anchor::Top => (-1.0, 0.0),
        };
        Profile::polygon(exec, &[[0.5, low], [0.5, high], [-0.5, high], [-0.5, low]])
    }

    fn polygon(&self, exec: &Exec) -> Result<Profile> {
        let (corners, rest) = self.section.as_chunks();
        ensure!(
            rest.is_empty(),
            "\"section\" has {} numbers, but needs an x and a y for each corner",
            self.section.len()
        );
        Profile::polygon(exec, corners)
    }
}

impl Kernel for SweepProfile {
    fn reach(&self) -> Reach {
        Reach::OWN.moving(Reach::ANYWHERE)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let paths = cx.geometry_or_empty("in")?;
        let (profile, scale) = match self.profile {
            Section::Circle => {
                (Profile::circle(self.sides as usize, self.cap_center), &self.radius)
            }
            Section::Square => (Profile::square(self.cap_center), &self.radius),
            Section::Ribbon => (Profile::ribbon(), &self.width),
            Section::Rect => (self.rect(cx.exec)?, &self.width),
            Section::Polygon => (self.polygon(cx.exec)?, &self.width),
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
        let is_stretched = matches!(self.profile, Section::Rect | Section::Polygon);
        let height = is_stretched.then(|| scalar(&self.height.rounded())).transpose()?;
        let roll = scalar(&self.roll.rounded())?;
        let limit = (self.joint == Joint::Miter).then(|| scalar(&self.miter_limit)).transpose()?;
        let sweep = Sweep {
            profile,
            section_axis,
            scale: scale.numbers(),
            height: height.as_ref().map(|height| height.numbers()),
            up: up.vectors(),
            roll: roll.numbers(),
            miter_limit: limit.as_ref().map_or(Numbers::Constant(1.0), |limit| limit.numbers()),
            caps: self.caps,
        };
        let skin = sweep.skin(cx.exec, paths)?;
        // An up hint depends on the direction alone, so it always meets itself.
        if self.frame != Frame::UpHint
            && let Some((primitive, degrees)) = sweep.twisted_seam(cx.exec, paths)?
        {
            cx.warn(Warning::new(
                "twisted-seam",
                format!("closed polyline {primitive} twists by {degrees:.0}° in its closing segment alone"),
                r#"set "closeTwist" on the writeCurveFrame that makes its frame"#,
            ));
        }
        one(skin)
    }
}
