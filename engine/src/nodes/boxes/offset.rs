//! `offsetBox`: moving each box's faces.

use glam::DVec3;
use pcg_kernels::Result;
use pcg_kernels::boxes::AXIS_NAMES;
use pcg_kernels::tape::F64;

use super::edit::{Edit, Span, either, tolerance};
use super::frame::Frame;
use super::snap::{SnapMode, SnapTo, snapped};
use crate::lower::{Cloud, Number};
use crate::nodes::{Pin, Pointwise, declare};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum Crossing {
        Error = "error",
        Scale = "scale",
        Allow = "allow",
    }
);

declare! {
    /// Moves the faces of each point's box outward, or inward by negative amounts.
    struct OffsetBox("offsetBox", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// How far both faces move on each axis.
        margin: Vector = [0.0; 3];
        /// How much further the face moves at which each axis starts.
        margin_min: Vector = [0.0; 3];
        /// How much further the face moves at which each axis ends.
        margin_max: Vector = [0.0; 3];
        /// What the components of the margins mean: the box's x, y and z, or along, up and out of its
        /// `face`.
        frame: Frame = Frame::Box;
        /// Under `face`, the attribute that holds the box axis along the face.
        along_axis_attr: String = "alongAxis";
        /// Under `face`, the attribute whose sign is the way along that axis.
        along_sign_attr: String = "alongSign";
        /// Under `face`, the attribute that holds the direction out of the face.
        outward_attr: String = "outward";
        /// The step that the new box snaps to on each box axis, or 0 for none.
        snap: DVec3 = [0.0; 3], at_least(0);
        /// Whether its faces move to multiples of the step, or its size does, about its middle.
        snap_to: SnapTo = SnapTo::Lattice;
        /// Which multiple they move to. `out` grows the box and `in` shrinks it.
        snap_mode: SnapMode = SnapMode::Round;
        /// What happens when opposite faces cross: `scale` stops them where they meet, and `allow`
        /// leaves the box inside out.
        fit: Crossing = Crossing::Error;
        /// Where this is 0, a point stays as it is.
        r#where: Scalar = 1.0;
    }
}

impl Pointwise for OffsetBox {
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let edit = Edit::begin(cloud, &self.r#where)?;
        let both = cloud.param(&self.margin.rounded())?.map(Number::wide);
        let at_start = cloud.param(&self.margin_min.rounded())?.map(Number::wide);
        let at_end = cloud.param(&self.margin_max.rounded())?.map(Number::wide);
        let is_checked = self.fit != Crossing::Allow;
        if is_checked {
            edit.ensure_sound(cloud);
        }
        let names = [&*self.along_axis_attr, &self.along_sign_attr, &self.outward_attr];
        let roles = self.frame.roles(cloud, &edit, names)?;

        let spans = [0, 1, 2].map(|axis| {
            let (role, [low, high]) = (roles[axis], edit.span(axis));
            let [start, end] = [at_start, at_end].map(|extra| role.take(|k| both[k] + extra[k]));
            let [below, above] = role.directed([start, end], [end, start]);
            let mut span = [low - below, high + above];
            if is_checked {
                edit.ensure_finite(cloud, &span.map(F64::narrow));
            }
            if self.snap[axis] > 0.0 {
                span = snapped(span, self.snap[axis], self.snap_to, self.snap_mode);
            }
            if is_checked {
                span = self.uncrossed(cloud, &edit, axis, span);
            }
            span.map(|face| (face + 0.0).narrow())
        });
        edit.finish(cloud, spans);
        Ok(())
    }
}

impl OffsetBox {
    /// The span, with faces that have crossed put back to where they met.
    fn uncrossed<'t>(
        &self,
        cloud: &mut Cloud<'t>,
        edit: &Edit<'t>,
        axis: usize,
        span: Span<'t>,
    ) -> Span<'t> {
        let ([low, high], old, zero) = (span, edit.span(axis), cloud.trace.literal(0.0));
        let (have_crossed, excess) = (high.narrow().lt(low.narrow()), low - high);
        let (risen, fallen) = (zero.max(low - old[0]), zero.max(old[1] - high));
        if self.fit == Crossing::Error {
            let slack = match self.snap[axis] > 0.0 && self.snap_to == SnapTo::Lattice {
                true => zero,
                false => tolerance(span) + risen.ulp() / 2.0 + fallen.ulp() / 2.0,
            };
            let is_refused = have_crossed & slack.lt(excess);
            edit.ensure(cloud, !is_refused, span.map(F64::narrow), move |point, [low, high]| {
                format!(
                    "the faces of point {point} cross on {}, ending at {low} and {high}; move them \
                     less, or set \"fit\" to \"scale\" or \"allow\"",
                    AXIS_NAMES[axis]
                )
            });
        }
        either(have_crossed, [low - (excess * risen) / (risen + fallen); 2], span)
    }
}
