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
    pixels(gpu, Renderer::new(gpu.clone()).render(&settings(target), &drawings).texture())
}

fn settings(target: DVec3) -> RenderSettings {
    RenderSettings {
        size: UVec2::splat(SIDE),
        pixels_per_point: 1.0,
        camera: Camera::looking(target + dvec3(0.03125, 0.25, 0.125), target),
        lens: Lens::new(1.0, 0.5),
        shading: Shading::Normals,
        sky: Sky::Studio,
        shadows: (target, 1.0),
        haze: None,
        grids: vec![Grid { spacing: 0.125, reach: 9.0, colour: Vec3::ONE }],
        shows_ground: false,
        shows_strokes: true,
    }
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

#[test]
fn a_model_shows_its_texture_and_what_is_behind_its_holes() {
    let Some(gpu) = crate::testing::gpu() else { return };
    // A card whose left half is green above and red below, and whose right half is cut out.
    let colour =
        |x, y| [255 * u8::from(y >= 16), 255 * u8::from(y < 16), 0, 255 * u8::from(x < 16)].into();
    let folder = tempfile::tempdir().unwrap();
    image::RgbaImage::from_fn(32, 32, colour).save(folder.path().join("leaf.png")).unwrap();
    let card = "mtllib leaf.mtl\nusemtl leaf\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n\
        vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    std::fs::write(folder.path().join("leaf.obj"), card).unwrap();
    std::fs::write(
        folder.path().join("leaf.mtl"),
        "newmtl leaf\nKd 1 1 1\nmap_Kd leaf.png\nmap_d leaf.png\n",
    )
    .unwrap();
    let model = crate::importing::importer().model(folder.path().join("leaf.obj")).unwrap();

    let mut graph = pcg_engine::Graph::new(1);
    graph
        .add_node("point", "pointScatterInBounds")
        .and_then(|()| graph.add_node("spawn", "spawnInstances"))
        .unwrap();
    graph.set("point.count", 1).and_then(|()| graph.set("point.boundsMax", [0.0; 3])).unwrap();
    graph.connect(("point", "out"), ("spawn", "in")).unwrap();
    graph.add_output("leaves", ("spawn", "instances")).unwrap();
    let cooked = pcg_engine::Engine::new().cook(&graph).unwrap();
    let mut uploader = Uploader::new(gpu.clone(), Arc::new([("asset".to_owned(), model)].into()));
    let drawing = uploader.draw(cooked.output("leaves").unwrap().iter(), None).unwrap();
    let settings = RenderSettings {
        camera: Camera::looking(DVec3::Z * 2.0, DVec3::ZERO),
        shading: Shading::Lit,
        sky: Sky::Night,
        grids: Vec::new(),
        ..settings(DVec3::ZERO)
    };
    let picture =
        pixels(&gpu, Renderer::new(gpu.clone()).render(&settings, &[drawing.into()]).texture());
    let lit = |x: u32, y: u32| {
        [0, 1, 2].map(|channel| picture[((y * SIDE + x) * 4 + channel) as usize] > 100)
    };
    assert_eq!(
        [lit(16, 16), lit(16, 48), lit(48, 32)],
        [[false, true, false], [true, false, false], [false; 3]]
    );
}
