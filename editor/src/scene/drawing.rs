//! Cooked items on the device, ready to draw.

use std::iter::Sum;
use std::ops::Range;
use std::sync::Arc;

use pcg_engine::InstanceBuffer;
use pcg_engine::glam::{DVec3, Vec3};

use super::{Bounds, Camera};

/// It keeps what it draws from alive, the engine's buffers included.
pub struct Drawing {
    /// What its positions and its bounds are offsets from.
    pub origin: DVec3,
    pub(super) solids: Vec<Solid>,
    /// Each buffer of strokes, and how many it holds.
    pub(super) strokes: Vec<(wgpu::Buffer, u32)>,
    /// Round everything but the instances that were never read back.
    pub bounds: Bounds,
    /// Whether `bounds` leaves nothing out.
    pub(super) is_bounded: bool,
    pub counts: DrawCounts,
}

/// Copies of a shape. A geometry's own polygons are one copy.
pub(super) struct Solid {
    pub shape: Arc<Shape>,
    pub transforms: Transforms,
    /// The red, green and blue of each copy's tint.
    pub tints: [wgpu::Buffer; 3],
    /// The part of the tints that belongs to these transforms.
    pub copies: Range<u32>,
    pub is_instances: bool,
}

#[derive(Clone)]
pub(super) enum Transforms {
    Uploaded(wgpu::Buffer),
    Resident(InstanceBuffer),
}

pub(super) struct Shape {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    pub bounds: Bounds,
    /// The tint of a copy that has none of its own.
    pub tint: Vec3,
    /// Its vertices' [uvs](super::mesh::Mesh::uvs), and the image that those lay on it.
    pub texture: Option<(wgpu::Buffer, wgpu::BindGroup)>,
}

/// What a drawing holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DrawCounts {
    pub triangles: usize,
    pub strokes: usize,
    pub instances: usize,
    /// The instances that are drawn from the engine's own buffers.
    pub resident: usize,
    /// The points and instances that were too many to draw.
    pub left_out: usize,
}

impl Drawing {
    pub const EMPTY: Self = Self {
        origin: DVec3::ZERO,
        solids: Vec::new(),
        strokes: Vec::new(),
        bounds: Bounds::EMPTY,
        is_bounded: true,
        counts: DrawCounts { triangles: 0, strokes: 0, instances: 0, resident: 0, left_out: 0 },
    };

    /// Its bounds, as offsets from the eye.
    pub fn bounds_from(&self, camera: &Camera) -> Bounds {
        self.bounds.moved(camera.offset_to(self.origin))
    }

    pub fn has_solids(&self) -> bool {
        !self.solids.is_empty()
    }
}

impl Transforms {
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        match self {
            Self::Uploaded(buffer) => buffer.slice(..),
            Self::Resident(buffer) => buffer.slice(),
        }
    }
}

impl Sum for DrawCounts {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self {
            triangles: a.triangles + b.triangles,
            strokes: a.strokes + b.strokes,
            instances: a.instances + b.instances,
            resident: a.resident + b.resident,
            left_out: a.left_out + b.left_out,
        })
    }
}
