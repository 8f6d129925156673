use std::sync::Arc;

use pcg_engine::glam::{DVec3, UVec2, Vec3, dvec3, vec3};
use pcg_engine::{Geometry, Item};

use super::{Assets, Camera, Grid, Lens, RenderSettings, Renderer, Shading, Sky, Uploader};
use crate::gpu::Gpu;

const SIDE: u32 = 64;

/// A small triangle and a point beside it, in two drawings whose origins differ.
fn picture(gpu: &Gpu, origin: DVec3, sidestep: f64) -> Vec<u8> {
    let corners = [Vec3::ZERO, vec3(0.0, 0.0, 0.1), vec3(0.1, 0.02, 0.0)];
    let face = (Geometry::builder(corners).polygons([[0, 1, 2]]), origin);
    let point = (Geometry::builder([vec3(-8.05, 0.0, 0.0)]), origin + DVec3::X * 8.0);
    let mut uploader = Uploader::new(gpu.clone(), Assets::default());
    let drawings = [face, point].map(|(geometry, origin)| {
        let item = Item::from(geometry.build().unwrap());
        let mut drawing = uploader.draw([&item].into_iter(), None).unwrap();
        drawing.origin = origin;
        Arc::new(drawing)
    });
    let target = origin + DVec3::X * sidestep;
    let settings = RenderSettings {
        size: UVec2::splat(SIDE),
        pixels_per_point: 1.0,
        camera: Camera::looking(target + dvec3(0.03125, 0.25, 0.125), target),
        lens: Lens::new(1.0, 0.5),
        shading: Shading::Normals,
        sky: Sky::Studio,
        shadows: (target, 1.0),
        haze: None,
        grids: vec![Grid { spacing: 0.125, reach: 9.0, colour: Vec3::ONE }],
        shows_strokes: true,
    };
    pixels(gpu, Renderer::new(gpu.clone()).render(&settings, &drawings).texture())
}

fn pixels(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<u8> {
    let buffer = gpu.allocate(u64::from(SIDE * SIDE * 4), wgpu::BufferUsages::MAP_READ).unwrap();
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIDE * 4), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let into = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), into, texture.size());
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    buffer.get_mapped_range(..).unwrap().to_vec()
}

#[test]
fn a_far_scene_looks_as_it_does_at_the_origin() {
    let Some(gpu) = crate::testing::gpu() else { return };
    let far = dvec3(6e6, 0.0, -4e6);
    let [here, aside] = [0.0, 0.015625].map(|sidestep| picture(&gpu, DVec3::ZERO, sidestep));
    assert!(here != aside);
    assert!(picture(&gpu, far, 0.0) == here && picture(&gpu, far, 0.015625) == aside);
}
