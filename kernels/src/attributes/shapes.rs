//! The corners of a mesh's triangles, in space or in UV space.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Triangles;
use crate::geometry::{Column, Domain, Numbers, Vectors};
use crate::memory::Buffer;
use crate::{Exec, Result};

/// What tells one mesh's shapes apart: a column's name and domain, and how many components count.
pub(super) type ShapesKey = (String, Domain, usize);

/// Every triangle's corners side by side, so that testing one reads one place in memory.
#[derive(Debug)]
pub(super) struct Shapes {
    pub key: ShapesKey,
    corners: Buffer<[Vec3; 3]>,
}

impl Shapes {
    /// The first `width` components of one of the mesh's f32 columns. The mesh keeps them.
    pub fn of(
        exec: &Exec,
        triangles: &Triangles,
        (column, domain): (&Column, Domain),
        width: usize,
    ) -> Result<Arc<Self>> {
        let key = (column.name().to_owned(), domain, width);
        triangles.geometry.derived().get(key.clone(), || {
            let (values, corners) = (leading(column, width), triangles.corners(domain));
            let shape = |t| corners(t).map(|corner| values.get(corner).as_vec3());
            Ok(Self { key, corners: exec.collect(triangles.primitives.len(), shape)? })
        })
    }

    pub fn len(&self) -> usize {
        self.corners.len()
    }

    #[inline]
    pub fn corners(&self) -> &[[Vec3; 3]] {
        &self.corners
    }

    #[inline]
    pub fn get(&self, triangle: u32) -> [DVec3; 3] {
        self.corners[triangle as usize].map(|corner| corner.as_dvec3())
    }
}

/// The first `width` components of a column, and zeros for the rest.
pub(super) fn leading(column: &Column, width: usize) -> Vectors<'_> {
    Vectors([0, 1, 2].map(|k| if k < width { column.numbers(k) } else { Numbers::Constant(0.0) }))
}
