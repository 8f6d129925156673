//! `orientAlongVector` and `setBounds`: a point's rotation and box.

use glam::DVec3;
use pcg_kernels::boxes::CORNERS;
use pcg_kernels::rotation::{IDENTITY, LocalAxis};
use pcg_kernels::tape::F64;
use pcg_kernels::{Result, ensure, refuse};

use crate::lower::{Cloud, Number, dot};
use crate::nodes::{Pin, Placing, Pointwise, declare};
use crate::param::{Edition, Vector, choice};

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
        cloud.provide("rot", &IDENTITY);
        let old = cloud.floats::<4>("rot").into_iter().flatten();
        cloud.write_words(
            "rot",
            old.zip(aimed).map(|(old, new)| old.when(stays, new.narrow()).as_word()),
        );
        Ok(())
    }
}

choice!(
    enum Anchor {
        Corners = "corners",
        Center = "center",
        BaseCenter = "baseCenter",
        Min = "min",
    }
);

declare! {
    /// Writes each point's `boundsMin` and `boundsMax`, from two corners or from a size.
    struct SetBounds("setBounds", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The low corner. A field must have three components.
        bounds_min: Vector = [0.0, 0.0, 0.0];
        /// The high corner. A field must have three components.
        bounds_max: Vector = [1.0, 1.0, 1.0];
        /// `corners` takes the two corners. The others take `size`, and say where in the box the
        /// point lies: its middle, the middle of its floor, or its low corner.
        anchor: Anchor = Anchor::Corners, added(), since(Edition::Third);
        /// The length of the box along each axis, for any `anchor` but `corners`.
        size: Vector = [1.0, 1.0, 1.0], at_least(0), added(), since(Edition::Third);
    }
}

type Corners<'t> = [[F64<'t>; 3]; 2];

impl SetBounds {
    fn given<'t>(&self, cloud: &mut Cloud<'t>) -> Result<Corners<'t>> {
        ensure!(
            self.size.plain() == Some(DVec3::ONE),
            "param \"size\" is set, but anchor \"corners\" does not read it; set \"anchor\" to \
             \"center\", \"baseCenter\" or \"min\""
        );
        let mut corner = |param: &Vector| match cloud.tuple(param)?[..] {
            [x, y, z] => Ok([x, y, z].map(Number::wide)),
            ref other => {
                refuse!("param {:?} has tuple size {}, but takes 3", param.name, other.len())
            }
        };
        Ok([corner(&self.bounds_min)?, corner(&self.bounds_max)?])
    }

    /// The box that has these shares of its size `below` the point.
    fn sized<'t>(&self, cloud: &mut Cloud<'t>, below: [f64; 3]) -> Result<Corners<'t>> {
        for (corner, default) in [(&self.bounds_min, DVec3::ZERO), (&self.bounds_max, DVec3::ONE)] {
            ensure!(
                corner.plain() == Some(default),
                "param {:?} is set, but only anchor \"corners\" reads it; remove it, or set \
                 \"anchor\" to \"corners\"",
                corner.name
            );
        }
        let size = self.size.rounded();
        ensure!(
            size.plain().is_none_or(DVec3::is_finite),
            "param \"size\" is too large for an f32"
        );
        let (size, zero) = (cloud.param(&size)?.map(Number::wide), cloud.trace.literal(0.0));
        for (component, length) in size.into_iter().enumerate() {
            cloud.ensure(zero.le(length), [length.narrow()], move |element, [length]| {
                format!(
                    "param \"size\" is {length} at element {element}, component {component}, but \
                     must be 0 or more"
                )
            });
        }
        let low = [0, 1, 2].map(|axis| zero - size[axis] * below[axis]);
        let high = [0, 1, 2].map(|axis| size[axis] * (1.0 - below[axis]));
        // Adding zero drops the sign of −0.
        Ok([low, high].map(|corner| corner.map(|x| (x.narrow() + 0.0).widen())))
    }
}

impl Pointwise for SetBounds {
    fn placing(&self) -> Placing<'_> {
        /// A corner this far from its point was probably given as a place of the world.
        const FAR: f64 = 16384.0;
        let ends = [&self.bounds_min, &self.bounds_max].map(Vector::spans);
        let is_place = ends.as_flattened().iter().any(|it| it.is_exact() && it.magnitude() > FAR);
        Placing { stores_place: is_place.then_some("boundsMin"), ..Placing::default() }
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let corners = match self.anchor {
            Anchor::Corners => self.given(cloud)?,
            Anchor::Center => self.sized(cloud, [0.5; 3])?,
            Anchor::BaseCenter => self.sized(cloud, [0.5, 0.0, 0.5])?,
            Anchor::Min => self.sized(cloud, [0.0; 3])?,
        };
        for (name, corner) in CORNERS.into_iter().zip(corners) {
            cloud.provide(name, &[0.0; 3]);
            cloud.write(name, corner);
        }
        Ok(())
    }
}
