//! Joining the triangles that were made of each polygon into one mesh.

use glam::{DVec2, DVec3};

use super::outlines::{Outlines, unflattened};
use crate::geometry::{Attributes, Column, Domain, Geometry, Type};
use crate::paths::Blocks;
use crate::surfaces::mesh;
use crate::{Exec, Result};

/// Position, normal and uv.
const PLANES: usize = 8;

/// One polygon's points and triangles.
#[derive(Default)]
pub(super) struct Patch {
    pub points: Vec<[f32; PLANES]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Patch {
    /// Adds a point, whose position and normal are flattened, and returns its number.
    pub fn add(&mut self, position: DVec3, normal: DVec3, uv: DVec2) -> u32 {
        let ([x, y, z], [nx, ny, nz]) = (unflattened(position), unflattened(normal));
        self.points.push([x, y, z, nx, ny, nz, uv.x as f32 + 0.0, uv.y as f32 + 0.0]);
        self.points.len() as u32 - 1
    }

    /// The mesh of a patch for each polygon, and the blocks of its triangles.
    pub fn join(exec: &Exec, outlines: &Outlines, patches: &[&Self]) -> Result<(Geometry, Blocks)> {
        let blocks = |what, size: fn(&Self) -> usize| {
            Blocks::new(exec, patches.len(), 0, what, |patch| Ok(size(patches[patch]) as f64))
        };
        let points = blocks("mesh points", |patch| patch.points.len())?;
        let triangles = blocks("triangles", |patch| patch.triangles.len())?;
        mesh::admit(exec, points.total() as f64, PLANES, triangles.total() as f64)?;

        let [x, y, z, nx, ny, nz, u, v] =
            points.fill(exec, |patch| move |rank| patches[patch].points[rank])?;
        let [vertices] = triangles.fill(exec, |patch| {
            let first = points.range(patch).start as u32;
            move |rank| [patches[patch].triangles[rank].map(|corner| first + corner)]
        })?;
        let mut columns = Attributes::new(Domain::Point, points.total());
        columns.set(Column::new("P", Type::F32, [x, y, z]));
        columns.set(Column::new("normal", Type::F32, [nx, ny, nz]));
        columns.set(Column::new("uv", Type::F32, [u, v]));
        let mut mesh = mesh::assemble(exec, columns, vertices.cast())?;
        outlines.carry(exec, &triangles, &mut mesh[Domain::Primitive])?;
        mesh[Domain::Detail] = outlines.geometry()[Domain::Detail].gather(exec, &[0])?;
        Ok((mesh, triangles))
    }
}
