//! Tangents, normals and curvature at the points of polylines.

use glam::{DVec3, Vec3};

use super::visits::{ZEROS, encode};
use super::{ArcTable, Curve, Polylines, Visits};
use crate::geometry::{Geometry, Numbers, Plane, Type, Vectors};
use crate::memory::Buffer;
use crate::{Exec, MORSEL, Result, math};

/// The f32 unit direction from each point's previous neighbour to its next, or zero where there is
/// none. Refuses a geometry with points but no polyline, or with no f32 `P`.
pub fn tangents(exec: &Exec, geometry: &Geometry) -> Result<[Plane; 3]> {
    let lines = Polylines::unless_empty(exec, geometry)?;
    let positions = geometry.points().require_f32("P", 3)?.vectors();
    let visits = Visits::new(exec, &lines, geometry.points().len())?;
    tangents_along(exec, &lines, &visits, &positions)
}

fn tangents_along(
    exec: &Exec,
    lines: &Polylines,
    visits: &Visits,
    positions: &Vectors,
) -> Result<[Plane; 3]> {
    visits.vectors(exec, lines, |_, line| {
        move |step| {
            let position = |step: usize| positions.get(line.points[step] as usize);
            let (before, after) = line.neighbours(step);
            let mut span = position(after) - position(before);
            if span.dot(span) == 0.0 {
                span = position(after) - position(step);
            }
            (span.dot(span) != 0.0).then(|| span * (1.0 / span.length()))
        }
    })
}

/// The f32 axes that travel along polylines. A point that has none holds zero.
#[derive(Debug)]
pub struct Frames {
    /// As [`tangents`] gives them.
    pub tangents: [Plane; 3],
    /// Across the tangent, twisting as little as possible.
    pub normals: [Plane; 3],
    /// The tangent crossed with the normal.
    pub binormals: [Plane; 3],
    /// The tangent's change over the arc, if it was asked for.
    pub curvatures: Option<[Plane; 3]>,
}

impl Frames {
    /// Refuses a geometry with points but no polyline, or with no f32 `P`. With `closes_twist`, the
    /// frames of a closed polyline turn evenly along it, so that they meet where it starts.
    pub fn of(
        exec: &Exec,
        geometry: &Geometry,
        with_curvature: bool,
        closes_twist: bool,
    ) -> Result<Self> {
        let lines = Polylines::unless_empty(exec, geometry)?;
        let positions = geometry.points().require_f32("P", 3)?.vectors();
        let visits = Visits::new(exec, &lines, geometry.points().len())?;
        let tangents = tangents_along(exec, &lines, &visits, &positions)?;
        // Everything after this reads the tangents as they are stored.
        let stored = Vectors(tangents.each_ref().map(|plane| Numbers::new(Type::F32, plane)));
        let closes = |line| closes_twist && lines.get(line).is_closed();
        let [normals, binormals] = transport(exec, &visits, &positions, &stored, closes)?;
        let mut curvatures = None;
        if with_curvature {
            let (table, stored) = (ArcTable::new(exec, lines, positions)?, &stored);
            curvatures = Some(visits.vectors(exec, table.lines(), |line, _| {
                let curve = table.curve(line);
                move |step| curvature(&curve, stored, step)
            })?);
        }
        Ok(Self { tangents, normals, binormals, curvatures })
    }
}

/// A place on a path, with unit vectors along and across it.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub position: DVec3,
    pub tangent: DVec3,
    pub normal: DVec3,
}

impl Frame {
    /// Its normal at the next place, by double reflection.
    #[inline(always)]
    fn carried(self, position: DVec3, tangent: DVec3) -> Option<DVec3> {
        let stride = position - self.position;
        let turn = tangent - mirror(self.tangent, stride);
        let mirrored = mirror(mirror(self.normal, stride), turn);
        let across = mirrored - mirrored.dot(tangent) * tangent;
        let length = across.length();
        (length > 0.0).then(|| across * (1.0 / length))
    }

    /// The angle about the path from this frame to the next.
    pub fn twist_to(self, next: Self) -> f64 {
        self.carried(next.position, next.tangent).map_or(0.0, |carried| {
            math::atan2(carried.cross(next.normal).dot(next.tangent), carried.dot(next.normal))
        })
    }

    #[inline(always)]
    fn axes(self) -> [[u32; 3]; 2] {
        [encode(Some(self.normal)), encode(Some(self.tangent.cross(self.normal)))]
    }
}

/// Carries a normal along each walk by double reflection, and gives the normals and binormals.
fn transport(
    exec: &Exec,
    visits: &Visits,
    positions: &Vectors,
    tangents: &Vectors,
    closes: impl Fn(usize) -> bool + Sync,
) -> Result<[[Plane; 3]; 2]> {
    let (blocks, points) = (visits.blocks(), visits.points());
    let mut axes: Buffer<[[u32; 3]; 2]> = exec.buffer(points.len())?;
    blocks.for_each(exec, &mut axes, |line, axes| {
        let (mut first, mut previous) = (None, None::<Frame>);
        for (step, (slot, &point)) in axes.iter_mut().zip(&points[blocks.range(line)]).enumerate() {
            if step % MORSEL == MORSEL - 1 {
                exec.check()?;
            }
            let (position, tangent) = (positions.get(point as usize), tangents.get(point as usize));
            if tangent == DVec3::ZERO {
                *slot = [encode(None); 2];
                continue;
            }
            let carried = previous.and_then(|previous| previous.carried(position, tangent));
            let frame = Frame {
                position,
                tangent,
                normal: carried.unwrap_or_else(|| first_normal(tangent)),
            };
            *slot = frame.axes();
            (first, previous) = (first.or(Some(frame)), Some(frame));
        }
        if let Some((last, first)) = previous.zip(first).filter(|_| closes(line)) {
            let walk = &points[blocks.range(line)];
            spread_twist(axes, walk, positions, tangents, last.twist_to(first));
        }
        Ok(())
    })?;
    let axes = &*axes;
    let planes = |axis: usize| {
        let words = blocks.fill(exec, |line| {
            let axes = &axes[blocks.range(line)];
            move |step| axes[step][axis]
        });
        visits.write_vectors(exec, words?, &ZEROS)
    };
    Ok([planes(0)?, planes(1)?])
}

/// Turns the axes of a closed walk by a share of `twist` that grows with the arc.
fn spread_twist(
    axes: &mut [[[u32; 3]; 2]],
    walk: &[u32],
    positions: &Vectors,
    tangents: &Vectors,
    twist: f64,
) {
    let position = |step: usize| positions.get(walk[step % walk.len()] as usize);
    let stride = |step: usize| position(step).distance(position(step + 1));
    let (length, mut arc) = ((0..walk.len()).map(stride).sum::<f64>(), 0.0);
    for (step, slot) in axes.iter_mut().enumerate() {
        let tangent = tangents.get(walk[step] as usize);
        if tangent != DVec3::ZERO {
            let [normal, binormal] =
                slot.map(|axis| Vec3::from(axis.map(f32::from_bits)).as_dvec3());
            let (sin, cos) = math::sin_cos(twist * (arc / length));
            *slot =
                Frame { position: position(step), tangent, normal: normal * cos + binormal * sin }
                    .axes();
        }
        arc += stride(step);
    }
}

/// The world axis least along the tangent, made perpendicular to it.
fn first_normal(tangent: DVec3) -> DVec3 {
    let size = tangent.abs();
    let axis = match (size.x <= size.y && size.x <= size.z, size.y <= size.z) {
        (true, _) => DVec3::X,
        (_, true) => DVec3::Y,
        _ => DVec3::Z,
    };
    let across = axis - axis.dot(tangent) * tangent;
    across * (1.0 / across.length())
}

/// Reflects a vector in the plane that faces `facing`.
#[inline(always)]
fn mirror(vector: DVec3, facing: DVec3) -> DVec3 {
    let squared = facing.dot(facing);
    if squared > 0.0 { vector - ((2.0 / squared) * facing.dot(vector)) * facing } else { vector }
}

fn curvature(curve: &Curve, tangents: &Vectors, step: usize) -> Option<DVec3> {
    let (line, last) = (curve.line, curve.line.segments());
    let (before, after) = line.neighbours(step);
    let length = |segment| curve.segment(segment).length();
    // An end's tangent is that of its one segment, so it counts as standing at that one's middle.
    let station = |step| match step {
        0 => length(0) / 2.0,
        _ if step == last => curve.length() - length(last - 1) / 2.0,
        _ => curve.arc(step),
    };
    let arc = match line.is_closed() {
        true => length(before) + length(step),
        false => station(after) - station(before),
    };
    let around = [before, step, after].map(|step| tangents.get(line.points[step] as usize));
    let is_defined = before != after && arc > 0.0 && !around.contains(&DVec3::ZERO);
    is_defined.then(|| (around[2] - around[0]) * (1.0 / arc))
}
