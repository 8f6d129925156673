//! Which component of a vector param each box axis takes, and which way it runs.

use pcg_kernels::geometry::Type;
use pcg_kernels::rotation::LocalAxis;
use pcg_kernels::tape::{F32, F64, Mask, Trace};
use pcg_kernels::{Fault, Result};

use super::edit::{Edit, Span, either};
use crate::lower::Cloud;
use crate::param::choice;

choice!(
    pub(super) enum Frame {
        Box = "box",
        Face = "face",
    }
);

/// What one box axis is in a frame.
#[derive(Clone, Copy)]
pub(super) enum Role<'t> {
    /// The component of its own number, running forward.
    Own(usize),
    /// Along a face, out of it, or else up it.
    OfFace { is_along: Mask<'t>, is_out: Mask<'t>, is_reversed: Mask<'t> },
}

impl<'t> Role<'t> {
    /// The value for the component that this axis takes.
    pub fn take(self, value: impl Fn(usize) -> F64<'t>) -> F64<'t> {
        match self {
            Self::Own(component) => value(component),
            Self::OfFace { is_along, is_out, .. } => {
                value(0).when(is_along, value(2).when(is_out, value(1)))
            }
        }
    }

    /// `forward` where the component runs toward the high face, and `reversed` where it does not.
    pub fn directed(self, forward: Span<'t>, reversed: Span<'t>) -> Span<'t> {
        match self {
            Self::Own(_) => forward,
            Self::OfFace { is_reversed, .. } => either(is_reversed, reversed, forward),
        }
    }
}

/// A face's along, up and out directions, each as a unit vector in the box's axes.
pub(super) struct FaceAxes<'t>([[F64<'t>; 3]; 3]);

impl<'t> FaceAxes<'t> {
    pub fn of(trace: &'t Trace, roles: [Role<'t>; 3]) -> Self {
        let [zero, forward, back] = [0.0, 1.0, -1.0].map(|x| trace.literal(x));
        Self([0, 1, 2].map(|component| {
            roles.map(|role| {
                let [sign, _] = role.directed([forward; 2], [back; 2]);
                role.take(|k| if k == component { sign } else { zero })
            })
        }))
    }

    /// The turn that takes x, y and z to them.
    pub fn rotation(&self) -> [F64<'t>; 4] {
        F64::orient(self.0[2], self.0[1], LocalAxis::PosZ)
    }

    /// For each direction, the value of the box axis that it lies on.
    pub fn reorder(&self, [x, y, z]: [F32<'t>; 3]) -> [F32<'t>; 3] {
        self.0.map(|direction| {
            let [off_x, off_y, _] = direction.map(|it| it.eq(it.literal(0.0)));
            z.when(off_y, y).when(off_x, x)
        })
    }

    /// A box's faces, measured in these directions.
    pub fn spans(&self, spans: [[F32<'t>; 2]; 3]) -> [[F32<'t>; 2]; 3] {
        let [lows, highs] = [0, 1].map(|side| self.reorder(spans.map(|span| span[side])));
        [0, 1, 2].map(|k| {
            let sign = self.0[k][0] + self.0[k][1] + self.0[k][2];
            let [low, high] = [lows[k], highs[k]].map(|face| face.widen() * sign + 0.0);
            [low.min(high), low.max(high)].map(F64::narrow)
        })
    }
}

impl Frame {
    /// The role of each box axis. `names` are the attributes for a face's along axis, the sign of
    /// that, and its outward direction.
    pub fn roles<'t>(
        self,
        cloud: &mut Cloud<'t>,
        edit: &Edit<'t>,
        names: [&str; 3],
    ) -> Result<[Role<'t>; 3]> {
        if self == Self::Box {
            return Ok([0, 1, 2].map(Role::Own));
        }
        let [along] = read(cloud, "alongAxisAttr", names[0])?;
        let [sign] = read(cloud, "alongSignAttr", names[1])?;
        let outward: [_; 3] = read(cloud, "outwardAttr", names[2])?;
        let zero = along.literal(0.0);
        let is_along = [0.0, 1.0, 2.0].map(|axis| along.eq(along.literal(axis)));
        let is_out = outward.map(|component| !component.eq(zero));
        let any = |holds: &dyn Fn(usize) -> Mask<'t>| holds(0) | holds(1) | holds(2);
        let out = outward[0] + outward[1] + outward[2];

        let has_direction = any(&|axis| is_along[axis]) & !sign.eq(zero) & sign.is_finite();
        edit.ensure(cloud, has_direction, [along.narrow(), sign.narrow()], |point, [axis, sign]| {
            format!(
                "point {point} is no face: its along axis is {axis} and its along sign {sign}, but \
                 they must be 0, 1 or 2 and a number other than 0; leave it out with \"where\""
            )
        });
        let is_square = any(&|axis| {
            is_out[axis] & !is_along[axis] & !is_out[(axis + 1) % 3] & !is_out[(axis + 2) % 3]
        });
        let shown = [outward[0], outward[1], outward[2], along].map(F64::narrow);
        edit.ensure(cloud, is_square & out.is_finite(), shown, |point, [x, y, z, along]| {
            format!(
                "point {point} is no face: its outward direction is ({x}, {y}, {z}), but must lie \
                 on one box axis other than its along axis, {along}; leave it out with \"where\""
            )
        });

        // Up is outward × along.
        let differ = |a: Mask<'t>, b: Mask<'t>| (!a).when(b, a);
        let is_cyclic = any(&|axis| is_out[axis] & is_along[(axis + 1) % 3]);
        let (along_reversed, out_reversed) = (sign.lt(zero), out.lt(zero));
        let up_reversed = differ(differ(along_reversed, out_reversed), !is_cyclic);
        Ok([0, 1, 2].map(|axis| {
            let (is_along, is_out) = (is_along[axis], is_out[axis]);
            let is_reversed = along_reversed.when(is_along, out_reversed.when(is_out, up_reversed));
            Role::OfFace { is_along, is_out, is_reversed }
        }))
    }
}

fn read<'t, const WIDTH: usize>(
    cloud: &mut Cloud<'t>,
    param: &str,
    name: &str,
) -> Result<[F64<'t>; WIDTH]> {
    let wanted = format_args!("numeric with tuple size {WIDTH}");
    let column = cloud
        .attributes()
        .require_where(name, wanted, |shape| shape.ty != Type::String && shape.width == WIDTH);
    column.map_err(|fault| {
        Fault::Refused(format!(
            "frame \"face\" reads param {param:?}, as shellSplit and boxContact write it: {fault}"
        ))
    })?;
    let mut values = [cloud.trace.literal(0.0); WIDTH];
    for (component, value) in values.iter_mut().enumerate() {
        *value = cloud.read(name, component)?.wide();
    }
    Ok(values)
}
