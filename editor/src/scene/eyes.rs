//! Where the eye is in each drawing's own frame.

use std::sync::Arc;

use pcg_engine::glam::{DVec3, Vec3};

use super::Drawing;
use crate::gpu::Gpu;

/// `Eye` in `frame.wgsl`: the nearest f32, and what that leaves over.
type Eye = [Vec3; 2];

/// A vertex buffer with an entry for each drawing of a frame.
pub(super) struct Eyes(wgpu::Buffer);

impl Eyes {
    pub fn new(device: &wgpu::Device, room: usize) -> Self {
        Self(device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (room.next_power_of_two() * size_of::<Eye>()) as u64,
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    pub fn write(&mut self, gpu: &Gpu, eye: DVec3, drawings: &[Arc<Drawing>]) {
        let split = |eye: DVec3| [eye.as_vec3(), (eye - eye.as_vec3().as_dvec3()).as_vec3()];
        let eyes: Vec<Eye> = drawings.iter().map(|it| split(eye - it.origin)).collect();
        if size_of_val(&*eyes) as u64 > self.0.size() {
            *self = Self::new(&gpu.device, eyes.len());
        }
        gpu.queue.write_buffer(&self.0, 0, bytemuck::cast_slice(&eyes));
    }

    /// Gives the draws that follow the eye of the drawing at this place.
    pub fn bind(&self, pass: &mut wgpu::RenderPass, place: usize) {
        pass.set_vertex_buffer(0, self.0.slice((place * size_of::<Eye>()) as u64..));
    }
}
