//! `pivotBox`: moving each point to a place in its own box.

use pcg_kernels::Result;
use pcg_kernels::boxes::{Placement, Placements};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::tape::{F32, F64};

use super::edit::{Edit, between};
use super::frame::{FaceAxes, Frame};
use super::params::rounded_faithfully;
use crate::lower::{Cloud, Number, dot};
use crate::nodes::{Pin, Pointwise, Reach, declare};
use crate::param::{Scalar, Vector};

declare! {
    /// Moves each point to a place in its own box, and shifts the box's corners so that it stays where
    /// it is in the world. An instance spawned on the point then appears at that place.
    struct PivotBox("pivotBox", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The place on each axis of `frame`, from 0 where the box starts to 1 where it ends.
        pivot: Vector = [0.5; 3];
        /// Where this is 0, a point stays as it is.
        r#where: Scalar = 1.0;
        /// `face` also turns each point so that its x, y and z run along, up and out of its face, as
        /// a window's model needs. It rewrites the three attributes below to say so.
        frame: Frame = Frame::Box, added();
        /// Under `face`, the attribute that holds the box axis along the face.
        along_axis_attr: String = "alongAxis", added();
        /// Under `face`, the attribute whose sign is the way along that axis.
        along_sign_attr: String = "alongSign", added();
        /// Under `face`, the attribute that holds the direction out of the face.
        outward_attr: String = "outward", added();
    }
}

impl Pointwise for PivotBox {
    fn reach(&self) -> Reach {
        Reach::OWN.moving(Reach::ANYWHERE)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let edit = Edit::begin(cloud, &self.r#where)?;
        Placements::check_shapes(cloud.attributes())?;
        let fractions = cloud.param(&rounded_faithfully(&self.pivot)?)?.map(Number::wide);
        edit.ensure_sound(cloud);
        let (trace, position) = (cloud.trace, cloud.offsets()?);
        let rotation =
            cloud.floats("rot").unwrap_or_else(|| IDENTITY.map(|x| trace.literal_f32(x as f32)));
        let scale = cloud.floats("scale").unwrap_or_else(|| [trace.literal_f32(1.0); 3]);
        // Those that are often the same for every point come first, and are then tested once.
        let placement = rotation.iter().chain(&scale).chain(&position);
        let is_finite = placement.fold(trace.literal_mask(true), |all, x| all & x.is_finite());
        edit.ensure(cloud, is_finite, [], |point, []| Placements::not_finite(point));

        let names = [&*self.along_axis_attr, &self.along_sign_attr, &self.outward_attr];
        let roles = self.frame.roles(cloud, &edit, names)?;
        let pivot = [0, 1, 2].map(|axis| {
            let (role, [low, high]) = (roles[axis], edit.span(axis));
            let span = role.directed([low, high], [high, low]);
            between(span, role.take(|k| fractions[k])).narrow().widen()
        });
        let mut spans =
            [0, 1, 2].map(|k| edit.span(k).map(|face| (face - pivot[k]).narrow() + 0.0));
        let scaled = [0, 1, 2].map(|axis| scale[axis].widen() * pivot[axis]);
        let unit = unit(rotation.map(F32::widen));
        let rows = rows(unit);
        let moved = [0, 1, 2].map(|k| (position[k].widen() + dot(rows[k], scaled)).narrow() + 0.0);
        edit.ensure_finite(cloud, &[spans.as_flattened(), &moved].concat());
        if self.frame == Frame::Face {
            let face = FaceAxes::of(trace, roles);
            spans = face.spans(spans);
            let turned = F64::product(unit, face.rotation()).map(F64::narrow);
            write(cloud, &edit, "rot", &IDENTITY, rotation, turned);
            write(cloud, &edit, "scale", &[1.0; 3], scale, face.reorder(scale));
            for (name, values) in names.into_iter().zip([&[0.0][..], &[1.0], &[0.0, 0.0, 1.0]]) {
                let value = |(component, &value)| {
                    Ok(trace
                        .literal(value)
                        .when(edit.is_picked, cloud.read(name, component)?.wide()))
                };
                let values = values.iter().enumerate().map(value).collect::<Result<Vec<_>>>()?;
                cloud.write(name, values);
            }
        }
        edit.finish(cloud, spans);
        let written = |axis: usize| moved[axis].when(edit.is_picked, position[axis]).as_word();
        cloud.write_words("P", [0, 1, 2].map(written));
        Ok(())
    }
}

/// Gives the picked points new values of a standard attribute, which is added if it is missing.
fn write<'t, const N: usize>(
    cloud: &mut Cloud<'t>,
    edit: &Edit<'t>,
    name: &str,
    default: &[f64],
    old: [F32<'t>; N],
    new: [F32<'t>; N],
) {
    cloud.provide(name, default);
    cloud.write_words(name, (0..N).map(|k| new[k].when(edit.is_picked, old[k]).as_word()));
}

/// A rotation at length 1, or none if its length is 0.
fn unit(rotation: [F64; 4]) -> [F64; 4] {
    let length = F64::hypot(rotation);
    let is_zero = length.eq(length.literal(0.0));
    [0, 1, 2, 3].map(|k| length.literal(IDENTITY[k]).when(is_zero, rotation[k] / length))
}

/// [`Placement::rows`], on the tape.
fn rows([x, y, z, w]: [F64; 4]) -> [[F64; 3]; 3] {
    let [one, within] = [1.0, Placement::EXACT_WITHIN].map(|value| x.literal(value));
    [
        [one - (y * y + z * z) * 2.0, (x * y - z * w) * 2.0, (x * z + y * w) * 2.0],
        [(x * y + z * w) * 2.0, one - (x * x + z * z) * 2.0, (y * z - x * w) * 2.0],
        [(x * z - y * w) * 2.0, (y * z + x * w) * 2.0, one - (x * x + y * y) * 2.0],
    ]
    .map(|row| {
        row.map(|entry| {
            let whole = (entry + 0.5).floor();
            whole.when((entry - whole).abs().lt(within), entry)
        })
    })
}
