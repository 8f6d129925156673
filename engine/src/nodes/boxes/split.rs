//! `splitBox`: cutting each box along one axis.

use glam::DVec3;
use pcg_kernels::boxes::{Fit, Rounding, Segment, Split, SplitAxis, Unit};
use pcg_kernels::geometry::{Domain, Numbers};
use pcg_kernels::{Result, ensure};

use super::params::{meanings, rounded};
use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, declare, one};
use crate::param::{List, Scalar, choice};

choice!(
    enum Axis {
        X = "x",
        Y = "y",
        Z = "z",
        PerCell = "perCell",
        Longest = "longest",
    }
);
choice!(
    enum Candidates {
        Xyz = "xyz",
        Xy = "xy",
        Xz = "xz",
        Yz = "yz",
    }
);
choice!(impl Rounding { Floor = "floor", Round = "round", Ceil = "ceil" });

const UNITS: [(&str, Unit); 3] =
    [("absolute", Unit::Absolute), ("relative", Unit::Relative), ("repeat", Unit::Repeat)];

declare! {
    /// Cuts each point's box along one axis into labelled pieces. A piece is a copy of its point with
    /// a smaller box and a seed of its own.
    struct SplitBox("splitBox", PointOp, [Pin::IN], [Pin::OUT]) as Kernel {
        /// The box axis to cut along. `perCell` reads `axisIndex`. `longest` takes the longest axis,
        /// or a shorter one if only that gives two pieces or more.
        axis: Axis = Axis::X;
        /// The axes that `longest` chooses among.
        longest_of: Candidates = Candidates::Xyz;
        /// The axis under `perCell`: 0, 1 or 2 for x, y or z.
        axis_index: Scalar = 0.0, at_least(0), at_most(2);
        /// A label for each segment. An empty one makes a gap, which takes room but gives no piece.
        labels: Box<[String]> = &["a", "b"];
        /// A size for each segment. A field gives them as the components of one tuple.
        sizes: List = &[1.0, 1.0];
        /// What each size means: `absolute` is a length, and `relative` a share of what the lengths
        /// leave. One `repeat` may fill that instead, with equal pieces of about its size.
        units: Box<[String]> = &["relative", "relative"];
        /// How the number of pieces in a repeat becomes whole. Any room at all gets one piece.
        repeat_round: Rounding = Rounding::Floor;
        /// On each box axis, cuts lie on multiples of this step. 0 leaves them where they fall.
        snap: DVec3 = [0.0; 3], at_least(0);
        /// Which multiple a cut moves to.
        snap_mode: Rounding = Rounding::Round;
        /// What happens when the lengths overrun a box, or nothing fills the rest of it: `clip` keeps
        /// them as far as they go, and `scale` stretches them to fit.
        fit: Fit = Fit::Error;
        /// Where this is below 0, the segments start at the high end.
        direction: Scalar = 1.0;
        /// Where this is 0, a point comes out as it is.
        r#where: Scalar = 1.0;
        /// The string attribute for a piece's label, or empty for none.
        label_attr: String = "piece";
        /// The attribute for a piece's place in its box, counting gaps, or empty for none.
        index_attr: String = "pieceIndex";
        /// The attribute for how many places its box has, or empty for none.
        count_attr: String = "";
    }
}

impl Kernel for SplitBox {
    fn reach(&self) -> Reach {
        Reach::OWN
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, units) = (cx.geometry("in")?, self.units()?);
        let scalar = |param| cx.scalar(param, input, Domain::Point);
        let sizes = cx.list(&rounded(&self.sizes)?, input, Domain::Point)?;
        ensure!(
            sizes.width() == units.len(),
            "param \"sizes\" has {} numbers, but there are {} labels; give one for each",
            sizes.width(),
            units.len()
        );
        let segments = self.labels.iter().zip(units).enumerate();
        let segments: Vec<_> = segments
            .map(|(place, (label, unit))| Segment { label, size: sizes.component(place), unit })
            .collect();
        let (axis_index, indices);
        let axis = match (self.axis, self.longest_of) {
            (Axis::PerCell, _) => {
                axis_index = self.axis_index.rounded();
                indices = scalar(&axis_index)?;
                SplitAxis::Given(indices.numbers())
            }
            (Axis::Longest, Candidates::Xyz) => SplitAxis::Longest(&[0, 1, 2]),
            (Axis::Longest, Candidates::Xy) => SplitAxis::Longest(&[0, 1]),
            (Axis::Longest, Candidates::Xz) => SplitAxis::Longest(&[0, 2]),
            (Axis::Longest, Candidates::Yz) => SplitAxis::Longest(&[1, 2]),
            (fixed, _) => SplitAxis::Given(Numbers::Constant(f64::from(fixed as u8))),
        };
        let (direction, picked) = (scalar(&self.direction)?, scalar(&self.r#where)?);
        let split = Split {
            axis,
            segments: &segments,
            repeat_rounding: self.repeat_round,
            snap: self.snap,
            snap_rounding: self.snap_mode,
            fit: self.fit,
            direction: direction.numbers(),
            picked: picked.numbers(),
            label_attr: &self.label_attr,
            index_attr: &self.index_attr,
            count_attr: &self.count_attr,
        };
        one(split.cut(cx.exec, input)?)
    }
}

impl SplitBox {
    fn units(&self) -> Result<Vec<Unit>> {
        let (labels, units) = (self.labels.len(), meanings("units", &self.units, &UNITS)?);
        ensure!(labels > 0, "param \"labels\" is empty; give one for each segment");
        ensure!(
            units.len() == labels,
            "param \"units\" has {} entries, but there are {labels} labels; give one for each",
            units.len()
        );
        let flexible = units.iter().filter(|&&unit| unit != Unit::Absolute).count();
        ensure!(
            flexible == 1 || !units.contains(&Unit::Repeat),
            "a repeat segment takes all that the lengths leave, so the other entries of param \
             \"units\" must be \"absolute\"; cut again for more"
        );
        Ok(units)
    }
}
