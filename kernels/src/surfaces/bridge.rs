//! Strips of triangles between pairs of polylines.
//!
//! A *rung* joins the two points at one step of a pair's walks, and a quad lies between two rungs.

use glam::{DVec3, Vec3};

use super::mesh;
use super::pairs::Rails;
use crate::geometry::{Attributes, Column, Domain, Geometry, Shape, Type};
use crate::memory::Buffer;
use crate::paths::{Blocks, Curve, Polyline, carry};
use crate::rotation::unit;
use crate::{Exec, Result, ensure};

/// The planes that every bridge has: position, normal and uv.
const PLANES: usize = 8;
/// A rung whose quads' normals sum to no more than this squared length has no normal of its own.
const CANCELLED: f64 = 1e-24;

/// Spans each polyline of `from` to its partner in `to`. Partners have the same value of the
/// primitive attribute `pair_attr`, or the same place if that is empty.
pub fn bridge(
    exec: &Exec,
    [from, to]: [&Geometry; 2],
    pair_attr: &str,
    flip: bool,
) -> Result<Geometry> {
    let sides = [Rails::of(exec, "from", from)?, Rails::of(exec, "to", to)?];
    let partners = sides[0].partners(exec, &sides[1], pair_attr)?;
    let (sides, partners) = (&sides, &*partners);
    let size =
        |pair: usize| count_rungs(sides[0].line(pair), sides[1].line(partners[pair] as usize));
    let rungs = Blocks::new(exec, partners.len(), 0, "mesh points", size)?;
    Bridge { sides, partners, rungs, flip }.mesh(exec)
}

fn count_rungs(from: Polyline, to: Polyline) -> Result<f64> {
    let pair = || format!("polyline {} of \"from\" and {} of \"to\"", from.primitive, to.primitive);
    let (rungs, others) = (from.walk().len(), to.walk().len());
    ensure!(
        from.is_closed() == to.is_closed(),
        "{} must be both closed or both open, but only the one of {:?} is closed",
        pair(),
        if from.is_closed() { "from" } else { "to" }
    );
    ensure!(
        rungs == others,
        "{} have {rungs} and {others} points; give them the same count with pathResample",
        pair()
    );
    ensure!(
        !from.is_closed() || rungs >= 3,
        "{} are closed with {rungs} points each, but need 3 or more",
        pair()
    );
    Ok(rungs as f64)
}

struct Bridge<'a> {
    sides: &'a [Rails<'a>; 2],
    partners: &'a [u32],
    /// The rungs of each pair. The points are their `from` ends, and then their `to` ends.
    rungs: Blocks,
    flip: bool,
}

impl Bridge<'_> {
    fn curve(&self, side: usize, pair: usize) -> Curve<'_> {
        self.sides[side].table.curve(if side == 0 { pair } else { self.partners[pair] as usize })
    }

    fn mesh(&self, exec: &Exec) -> Result<Geometry> {
        let (from, rungs) = (&self.sides[0], self.rungs.total());
        let size = |pair| Ok(2.0 * from.line(pair).segments() as f64);
        let triangles = Blocks::new(exec, self.rungs.len(), 0, "triangles", size)?;
        mesh::admit(exec, 2.0 * rungs as f64, PLANES, triangles.total() as f64)?;

        let ends = [self.ends(exec, 0)?, self.ends(exec, 1)?];
        let mut points = Attributes::join(exec, Domain::Point, &ends.each_ref())?;
        drop(ends);
        let normals = &*self.normals(exec)?;
        points.set(Column::from_fn(exec, "normal", 2 * rungs, |point| {
            normals[point.checked_sub(rungs).unwrap_or(point)].to_array()
        })?);
        let along = exec.concat(&[self.shares(exec, 0)?, self.shares(exec, 1)?])?;
        let across = exec.collect(2 * rungs, |point| f32::from(point >= rungs))?;
        points.set(Column::new("uv", Type::F32, [along, across]));

        let [corners] = triangles.fill(exec, |pair| {
            let (own, far, flip) = (self.rungs.range(pair), rungs as u32, self.flip);
            move |rank| {
                let this = own.start + rank / 2;
                let next = if this + 1 < own.end { this + 1 } else { own.start } as u32;
                let this = this as u32;
                let [a, b, c] = match rank % 2 {
                    0 => [this, next, far + this],
                    _ => [next, far + next, far + this],
                };
                [if flip { [a, c, b] } else { [a, b, c] }]
            }
        })?;
        let mut mesh = mesh::assemble(exec, points, corners.cast())?;
        let primitive = |pair| from.line(pair).primitive;
        carry(exec, from.geometry, &mut mesh[Domain::Primitive], &triangles, primitive)?;
        mesh[Domain::Detail] = from.geometry[Domain::Detail].gather(exec, &[0])?;
        Ok(mesh)
    }

    /// One side's end of every rung.
    fn ends(&self, exec: &Exec, side: usize) -> Result<Attributes> {
        let Rails { pin, geometry, .. } = self.sides[side];
        let mut points = geometry.points().clone();
        points.mark_ids(false);
        for (name, width) in [("normal", 3), ("uv", 2)] {
            points.check_slot(name, Shape::f32(width)).map_err(|fault| fault.on_input(pin))?;
            if let Some(replaced) = points.get_mut(name) {
                *replaced = replaced.at_default();
            }
        }
        let [sources] = self.rungs.fill(exec, |pair| {
            let walk = self.curve(side, pair).line.points;
            move |rung| [walk[rung]]
        })?;
        let is_every_point = sources.iter().copied().eq(0..points.len() as u32);
        if is_every_point { Ok(points) } else { points.gather(exec, &sources) }
    }

    /// How far along its polyline each of one side's points is, from 0 to 1.
    fn shares(&self, exec: &Exec, side: usize) -> Result<Buffer<f32>> {
        let [shares] = self.rungs.fill(exec, |pair| {
            let curve = self.curve(side, pair);
            let factor = if curve.length() > 0.0 { 1.0 / curve.length() } else { 0.0 };
            move |rung| [(curve.arc(rung) * factor) as f32]
        })?;
        Ok(shares)
    }

    /// The normal of each rung.
    fn normals(&self, exec: &Exec) -> Result<Buffer<Vec3>> {
        let (sign, [from, to]) = (if self.flip { -1.0 } else { 1.0 }, self.sides);
        let [mut normals] = self.rungs.fill(exec, |pair| {
            let (near, far) = (from.line(pair), to.line(self.partners[pair] as usize));
            let near_at = move |vertex: usize| from.table.positions().get(near.points[vertex] as _);
            let far_at = move |vertex: usize| to.table.positions().get(far.points[vertex] as _);
            // A missing quad adds +0, which changes no sum that began at +0.
            let quad = move |quad: Option<usize>| {
                let Some(i) = quad.filter(|&i| i < near.segments()) else { return DVec3::ZERO };
                let normal = (far_at(i + 1) - near_at(i)).cross(far_at(i) - near_at(i + 1)) * sign;
                if normal.length_squared() > 0.0 { unit(normal) } else { normal }
            };
            let (seam, mut last) = (near.is_closed().then(|| near.segments() - 1), None);
            move |rung: usize| {
                let before = last.unwrap_or_else(|| quad(rung.checked_sub(1).or(seam)));
                let sum = DVec3::ZERO + before + *last.insert(quad(Some(rung)));
                [if sum.length_squared() > CANCELLED { unit(sum).as_vec3() } else { Vec3::ZERO }]
            }
        })?;
        self.rungs.for_each(exec, &mut normals, |_, normals| {
            let first = normals.iter().find(|&&normal| normal != Vec3::ZERO);
            let mut last = first.copied().unwrap_or_default();
            for normal in normals {
                if *normal == Vec3::ZERO { *normal = last } else { last = *normal }
            }
            Ok(())
        })?;
        Ok(normals)
    }
}
