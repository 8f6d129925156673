//! Normals that are averaged across shallow creases only.
//!
//! `faces` cuts the polygons into triangles and weighs each corner by its angle. Points near each
//! other form a group, and `creases` gives each member the sum over those of the group's corners
//! that face its own way.

mod creases;
mod faces;

use std::f64::consts::PI;

use glam::Vec3;

use crate::geometry::{Column, Geometry, NORMAL, Shape, Type, identity};
use crate::groups::Groups;
use crate::meter::Meter;
use crate::spatial::clusters;
use crate::{Exec, Result, math};
use creases::{BELOW_ANY_COSINE, Creases};
use faces::Faces;

/// Keeps a crease of just the widest angle from being split by rounding.
const SLACK: f64 = 1e-9;

/// The `normal` column of a mesh, smooth across creases of up to `angle` degrees. A point that is on
/// no face, or whose faces cancel, keeps the normal that it has.
pub fn smooth_normals(
    exec: &Exec,
    mesh: &Geometry,
    angle: f64,
    weld_distance: f64,
) -> Result<Column> {
    let (len, positions) = (mesh.points().len(), mesh.points().require_f32("P", 3)?.vectors());
    mesh.points().check_slot(NORMAL, Shape::f32(3))?;
    let faces = Faces::of(exec, mesh, positions)?;
    let groups = if weld_distance > 0.0 {
        let lowest = &*clusters(exec, positions, len, weld_distance)?;
        Groups::by_key(exec, len, |point| lowest[point])?
    } else {
        Groups::by_key(exec, len, |point| point as u32)?
    };
    let places = &*identity::ranks(exec, groups.all_members())?;
    let (by_member, corners) = faces.corners_by(exec, places)?;

    let creases = Creases {
        exec,
        meter: &Meter::work(exec, "pairs of welded points and their faces to compare"),
        faces: faces.all(),
        by_member: &by_member,
        corners: &corners,
        least_cosine: match angle == 180.0 {
            true => BELOW_ANY_COSINE,
            false => math::cos((angle * PI) / 180.0) - SLACK,
        },
    };
    let mut normals = exec.buffer::<Vec3>(len)?;
    groups.blocks().for_each(exec, &mut normals, |group, normals| {
        creases.smooth(groups.blocks().range(group), normals)
    })?;

    let (normals, blank) = (&*normals, Column::zeroed(NORMAL, Shape::f32(3)));
    let incoming = mesh.points().get(NORMAL).unwrap_or(&blank);
    let incoming = [0, 1, 2].map(|axis| incoming.planes()[axis].words());
    let planes = exec.planes(len, |point| match normals[places[point] as usize] {
        normal if normal == Vec3::ZERO => incoming.map(|words| words.get(point)),
        normal => normal.to_array().map(f32::to_bits),
    })?;
    Ok(Column::new(NORMAL, Type::F32, planes))
}
