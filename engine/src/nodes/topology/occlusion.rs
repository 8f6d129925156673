//! `occlusionCull`: keeping the view along a path clear.

use pcg_kernels::geometry::Domain;
use pcg_kernels::sight::{Blockers, Sightlines};
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, Pin, Reach, Sight, declare, one};
use crate::param::{Scalar, Vector};

const INPUTS: [Pin; 2] = [Pin::IN, Pin::geometry("sight")];

declare! {
    /// Clears the view ahead along the `sight` path. Each point is a box of its `scale` and `rot`,
    /// and one in the way is pushed aside or, failing that, removed.
    struct OcclusionCull("occlusionCull", Filter, INPUTS, [Pin::OUT]) as Kernel {
        /// Where this is 0, a point stays even if it is in the way.
        include: Scalar = 1.0;
        /// How much of the path ahead must be in view from each of its vertices.
        look_ahead: Scalar = 12.0, at_least(0);
        /// How many spots on that stretch each eye looks at.
        samples: u64 = 8, at_least(1), at_most(1024);
        /// Where the eye is, relative to its vertex.
        eye_offset: Vector = [0.0, 1.5, 0.0];
        /// A box in the way slides along this line, away from the nearest eye.
        push_axis: Vector = [1.0, 0.0, 0.0];
        /// How far a box may slide. At 0 it is simply removed.
        push_max: Scalar = 0.0, at_least(0);
        /// The distance between the places that a sliding box tries.
        push_step: f64 = 0.5, at_least(0);
        /// How far a box that slides must end up from the points already kept.
        push_clearance: Scalar = 0.0, at_least(0);
    }
}

impl Kernel for OcclusionCull {
    fn reach(&self) -> Reach {
        match self.push_clearance.literal() {
            Some(..=0.0) => Reach::whole("sight")
                .moving([self.push_max.magnitudes()[0]; 3])
                .of_consulted(&["lookAhead", "eyeOffset"]),
            _ => Reach::of(Sight::Chained("set pushClearance to 0")),
        }
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (boxes, sight) = (cx.geometry("in")?, cx.geometry_or_empty("sight")?);
        let push_step = self.push_step;
        ensure!(push_step > 0.0, "param \"pushStep\" must be above 0, not {push_step}");
        let include = cx.scalar(&self.include, boxes, Domain::Point)?;
        let look_ahead = cx.on_consulted(&self.look_ahead, sight)?;
        let eye_offset = cx.on_consulted(&self.eye_offset, sight)?;
        let push_axis = cx.vector(&self.push_axis, boxes, Domain::Point)?;
        let push_max = cx.scalar(&self.push_max, boxes, Domain::Point)?;
        let push_clearance = cx.scalar(&self.push_clearance, boxes, Domain::Point)?;
        let sightlines = Sightlines {
            path: sight,
            look_ahead: look_ahead.numbers(),
            eye_offset: eye_offset.vectors(),
            samples: self.samples as usize,
        };
        let blockers = Blockers {
            points: boxes.points(),
            include: include.numbers(),
            push_axis: push_axis.vectors(),
            push_max: push_max.numbers(),
            push_step,
            push_clearance: push_clearance.numbers(),
        };
        one(blockers.clear(cx.exec, &sightlines)?)
    }
}
