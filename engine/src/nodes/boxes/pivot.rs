//! `pivotBox`: moving each point to a place in its own box.

use pcg_kernels::Result;
use pcg_kernels::boxes::{Placement, Placements};
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::tape::{F32, F64};

use super::edit::{Edit, between};
use super::params::rounded_faithfully;
use crate::lower::{Cloud, Number, dot};
use crate::nodes::{Pin, Pointwise, Reach, declare};
use crate::param::{Scalar, Vector};

declare! {
    /// Moves each point to a place in its own box, and shifts the box's corners so that it stays where
    /// it is in the world. An instance spawned on the point then appears at that place.
    struct PivotBox("pivotBox", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The place on each box axis, from 0 at the low face to 1 at the high one.
        pivot: Vector = [0.5; 3];
        /// Where this is 0, a point stays as it is.
        r#where: Scalar = 1.0;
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
        let (trace, position) = (cloud.trace, cloud.position()?.map(Number::single));
        let rotation =
            cloud.floats("rot").unwrap_or_else(|| IDENTITY.map(|x| trace.literal_f32(x as f32)));
        let scale = cloud.floats("scale").unwrap_or_else(|| [trace.literal_f32(1.0); 3]);
        // Those that are often the same for every point come first, and are then tested once.
        let placement = rotation.iter().chain(&scale).chain(&position);
        let is_finite = placement.fold(trace.literal_mask(true), |all, x| all & x.is_finite());
        edit.ensure(cloud, is_finite, [], |point, []| Placements::not_finite(point));

        let pivot =
            [0, 1, 2].map(|axis| between(edit.span(axis), fractions[axis]).narrow().widen());
        let spans = [0, 1, 2].map(|k| edit.span(k).map(|face| (face - pivot[k]).narrow() + 0.0));
        let scaled = [0, 1, 2].map(|axis| scale[axis].widen() * pivot[axis]);
        let rows = rows(rotation.map(F32::widen));
        let moved = [0, 1, 2].map(|k| (position[k].widen() + dot(rows[k], scaled)).narrow() + 0.0);
        edit.ensure_finite(cloud, &[spans.as_flattened(), &moved].concat());
        edit.finish(cloud, spans);
        let written = |axis: usize| moved[axis].when(edit.is_picked, position[axis]).as_word();
        cloud.write_words("P", [0, 1, 2].map(written));
        Ok(())
    }
}

/// [`Placement::rows`], on the tape.
fn rows(rotation: [F64; 4]) -> [[F64; 3]; 3] {
    let length = F64::hypot(rotation);
    let [zero, one, within] = [0.0, 1.0, Placement::EXACT_WITHIN].map(|x| length.literal(x));
    let [x, y, z, w] = [0, 1, 2, 3]
        .map(|k| length.literal(IDENTITY[k]).when(length.eq(zero), rotation[k] / length));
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
