//! `orientAlongVector` and `setBounds`: a point's rotation and box.

use pcg_kernels::geometry::{Column, Shape, Type};
use pcg_kernels::rotation::{IDENTITY, LocalAxis};
use pcg_kernels::tape::F64;
use pcg_kernels::{Result, refuse};

use crate::lower::{Cloud, Number, dot};
use crate::nodes::{Pin, Pointwise, declare};
use crate::param::Vector;

/// Makes sure that an f32 attribute as wide as `default` exists. One that does is left as it is.
fn provide(cloud: &mut Cloud, name: &str, default: &[f64]) {
    if cloud.attributes().shaped(name, Shape::f32(default.len())).is_none() {
        cloud.set(Column::filled(name, Type::F32, default));
    }
}

declare! {
    /// Sets each point's `rot` so that one of its local axes points along a direction.
    struct OrientAlongVector("orientAlongVector", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// Where the axis points, of any length. Where it is zero, `rot` stays as it is.
        direction: Vector = [0.0, 0.0, 1.0];
        /// A hint that fixes the roll, of any length.
        up: Vector = [0.0, 1.0, 0.0];
        /// The local axis to aim.
        axis: LocalAxis = LocalAxis::PosZ;
    }
}

impl Pointwise for OrientAlongVector {
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let direction = cloud.param(&self.direction.rounded())?.map(Number::wide);
        let aimed = F64::orient(direction, cloud.param(&self.up)?.map(Number::wide), self.axis);
        let stays = dot(direction, direction).eq(cloud.trace.literal(0.0));
        provide(cloud, "rot", &IDENTITY);
        let old = cloud.floats::<4>("rot").into_iter().flatten();
        cloud.write_words(
            "rot",
            old.zip(aimed).map(|(old, new)| old.when(stays, new.narrow()).as_word()),
        );
        Ok(())
    }
}

declare! {
    /// Writes each point's `boundsMin` and `boundsMax`.
    struct SetBounds("setBounds", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The low corner. A field must have three components.
        bounds_min: Vector = [0.0, 0.0, 0.0];
        /// The high corner. A field must have three components.
        bounds_max: Vector = [1.0, 1.0, 1.0];
    }
}

impl Pointwise for SetBounds {
    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let mut corner = |param: &Vector| match cloud.tuple(param)?[..] {
            [x, y, z] => Ok([x, y, z].map(Number::wide)),
            ref other => {
                refuse!("param {:?} has tuple size {}, but takes 3", param.name, other.len())
            }
        };
        for (name, corner) in
            [("boundsMin", corner(&self.bounds_min)?), ("boundsMax", corner(&self.bounds_max)?)]
        {
            provide(cloud, name, &[0.0; 3]);
            cloud.write(name, corner);
        }
        Ok(())
    }
}
