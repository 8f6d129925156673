//! `transformPoints`, `jitterPoints` and `projectToPlane`: moving points.

use glam::DVec3;
use pcg_kernels::geometry::{Column, Domain, NORMAL, Shape};
use pcg_kernels::rotation::{IDENTITY, Quaternion, euler};
use pcg_kernels::tape::{F32, F64, U32};
use pcg_kernels::{Result, ensure, math};

use super::directions;
use crate::field::Span;
use crate::lower::{Cloud, Number, dot};
use crate::nodes::{PartUse, Pin, Placing, Pointwise, Reach, declare};
use crate::param::{Seed, Vector};

declare! {
    /// Scales, rotates and then moves each point about the world origin, and updates its `rot` and
    /// `scale` to match.
    struct TransformPoints("transformPoints", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The offset, applied last.
        translate: Vector = [0.0, 0.0, 0.0];
        /// Degrees about world X, then Y, then Z.
        rotate_euler: Vector = [0.0, 0.0, 0.0];
        /// The factor on each axis, applied first.
        scale: Vector = [1.0, 1.0, 1.0];
        /// The attributes that hold directions, such as `normal`, to turn and stretch with the points.
        /// Those on vertices and primitives follow too, unless the turn or the scale varies.
        rotate_attrs: Vec<String> = [], added();
    }
}

impl Pointwise for TransformPoints {
    fn placing(&self) -> Placing<'_> {
        Placing::moving()
    }

    fn reach(&self) -> Reach {
        let turns = self.rotate_euler.magnitudes() != [0.0; 3];
        let (scale, translate) = (self.scale.spans(), self.translate.magnitudes());
        let only_shifts = |axis: usize| !turns && scale[axis].ends() == [1.0; 2];
        let shift = self.translate.plain().filter(|_| (0..3).all(only_shifts));
        Reach::OWN.on_parts(PartUse { shift, ..PartUse::NONE }).moving(
            [0, 1, 2].map(|axis| if only_shifts(axis) { translate[axis] } else { f64::INFINITY }),
        )
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let offset =
            cloud.param(&self.translate.unrounded(cloud.exec()).rounded())?.map(Number::wide);
        let (turn, factor) = self.turn_and_factor(cloud)?;

        let position = cloud.position()?;
        let turned = F64::rotate(turn, [0, 1, 2].map(|k| position[k].wide() * factor[k]));
        cloud.write("P", [0, 1, 2].map(|k| turned[k] + offset[k]));
        if let Some(rotation) = cloud.floats::<4>("rot") {
            cloud.write("rot", F64::product(turn, rotation.map(F32::widen)));
        }
        if let Some(scale) = cloud.floats::<3>("scale") {
            cloud.write("scale", [0, 1, 2].map(|k| scale[k].widen() * factor[k]));
        }
        if !self.rotate_attrs.is_empty() {
            self.turn_directions(cloud, turn, factor)?;
        }
        if cloud.has_normals() {
            self.outdate_normals(cloud);
        }
        Ok(())
    }
}

/// Whether it is the same for every point.
fn is_fixed(param: &Vector) -> bool {
    param.spans().into_iter().all(Span::is_exact)
}

impl TransformPoints {
    fn turn_and_factor<'t>(&self, cloud: &mut Cloud<'t>) -> Result<([F64<'t>; 4], [F64<'t>; 3])> {
        let turn = F64::euler(
            cloud.param(&self.rotate_euler.unrounded(cloud.exec()).rounded())?.map(Number::wide),
        );
        Ok((turn, cloud.param(&self.scale.unrounded(cloud.exec()).rounded())?.map(Number::wide)))
    }

    fn turn_directions<'t>(
        &self,
        cloud: &mut Cloud<'t>,
        turn: [F64<'t>; 4],
        factor: [F64<'t>; 3],
    ) -> Result<()> {
        let holders = [Domain::Point, Domain::Vertex, Domain::Primitive].map(|it| cloud.domain(it));
        directions::check(&self.rotate_attrs, &holders, "the points, vertices or primitives")?;
        directions::transform(cloud, &self.rotate_attrs, turn, factor);
        for domain in [Domain::Vertex, Domain::Primitive] {
            let is_here = |name: &&String| cloud.domain(domain).get(name).is_some();
            let Some(name) = self.rotate_attrs.iter().find(is_here) else { continue };
            ensure!(
                is_fixed(&self.rotate_euler) && is_fixed(&self.scale),
                "\"rotateAttrs\" names the {domain} attribute {name:?}, which cannot follow a turn or \
                 a scale that differs from point to point; promote it to the points first"
            );
            cloud.rewrite(domain, |other| {
                let (turn, factor) = self.turn_and_factor(other)?;
                directions::transform(other, &self.rotate_attrs, turn, factor);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn outdate_normals(&self, cloud: &mut Cloud) {
        let bends = ![&self.translate, &self.rotate_euler, &self.scale].into_iter().all(is_fixed);
        let [x, y, z] = self.scale.spans();
        let (turn, stretches) = match self.rotate_attrs.iter().any(|name| name == NORMAL) {
            true => (IDENTITY, false),
            false => (self.typical_turn(), x != y || y != z),
        };
        if bends || stretches || turn != IDENTITY {
            cloud.outdate_normals(turn);
        }
    }

    /// The rotation itself, unless it varies. A full turn would look like none, so a range is cut short.
    fn typical_turn(&self) -> Quaternion {
        let halves = self.rotate_euler.spans().map(|span| {
            let degrees = if span.is_exact() { span.ends()[0] } else { span.magnitude().min(45.0) };
            math::sin_cos(degrees.to_radians() / 2.0)
        });
        euler(DVec3::from(halves.map(|it| it.0)), DVec3::from(halves.map(|it| it.1)))
    }
}

declare! {
    /// Moves each point by a random offset that is its own, whatever its place in the list.
    struct JitterPoints("jitterPoints", PointOp, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// The largest offset on each axis.
        amount: Vector = [0.1, 0.1, 0.1];
        /// Mixed into the node's seed.
        seed: Seed = 0;
    }
}

impl Pointwise for JitterPoints {
    fn placing(&self) -> Placing<'_> {
        Placing::moving()
    }

    fn reach(&self) -> Reach {
        Reach::OWN.moving(self.amount.magnitudes()).seeded(true)
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        cloud.reseed(self.seed.always(cloud.seed_bits()));
        let amount = cloud.param(&self.amount.rounded())?;
        let (position, identity) = (cloud.position()?, cloud.identity()?);
        let moved = [0, 1, 2].map(|k| {
            let draw =
                U32::hash([cloud.seed(), identity, cloud.trace.literal_word(k as u32)]).unit();
            position[k].wide() + (draw.widen() * 2.0 - 1.0) * amount[k].wide()
        });
        cloud.write("P", moved);
        cloud.outdate_normals(IDENTITY);
        Ok(())
    }
}

const PLANE_OFFSET: &str = "planeOffset";

declare! {
    /// Drops each point straight onto a plane.
    struct ProjectToPlane("projectToPlane", Filter, [Pin::IN], [Pin::OUT]) as Pointwise {
        /// A point of the plane.
        origin: Vector = [0.0, 0.0, 0.0];
        /// The plane's normal, of any length. Where a field gives zero, the point stays.
        normal: Vector = [0.0, 1.0, 0.0];
        /// Whether to record each point's signed distance in `planeOffset`.
        keep_offset: bool = false;
    }
}

impl Pointwise for ProjectToPlane {
    fn placing(&self) -> Placing<'_> {
        Placing::moving()
    }

    fn reach(&self) -> Reach {
        Reach::OWN.moving(
            self.normal.magnitudes().map(|part| if part == 0.0 { 0.0 } else { f64::INFINITY }),
        )
    }

    fn lower(&self, cloud: &mut Cloud) -> Result<()> {
        let has_length = self.normal.plain().is_none_or(|normal| normal.length() != 0.0);
        ensure!(has_length, "param \"normal\" has no length, so it gives no plane");
        let origin = cloud.param(&self.origin.unrounded(cloud.exec()))?.map(Number::wide);
        let normal = cloud.param(&self.normal.unrounded(cloud.exec()))?.map(Number::wide);
        let position = cloud.position()?.map(Number::wide);

        let (length, zero) = (dot(normal, normal).sqrt(), cloud.trace.literal(0.0));
        let (normal, stays) = (normal.map(|axis| axis / length), length.eq(zero));
        let distance = dot([0, 1, 2].map(|k| position[k] - origin[k]), normal);
        cloud.write(
            "P",
            [0, 1, 2].map(|k| position[k].when(stays, position[k] - distance * normal[k])),
        );
        cloud.outdate_normals(IDENTITY);
        if self.keep_offset {
            cloud.remove(PLANE_OFFSET);
            cloud.set(Column::zeroed(PLANE_OFFSET, Shape::f32(1)));
            cloud.write(PLANE_OFFSET, [zero.when(stays, distance)]);
        }
        Ok(())
    }
}
