//! Cooks a forest on the host's own device and draws it from there, with no readback but the picture.
//!
//! `cargo run --release -p pcg-engine --example offscreen -- forest.png`

use std::error::Error;
use std::fs::File;

use pcg_engine::{Backend, Engine, GPU_FEATURES, Graph, InstanceBuffer, wgpu};
use pollster::block_on;

const SIZE: wgpu::Extent3d = wgpu::Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 };
const VERTICES: u32 = 12;
const DRAW_BYTES: u64 = size_of::<wgpu::util::DrawIndirectArgs>() as u64;
const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or("forest.png".to_owned());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let descriptor =
        wgpu::DeviceDescriptor { required_features: GPU_FEATURES, ..Default::default() };
    let (device, queue) = block_on(adapter.request_device(&descriptor))?;

    let engine = Engine::builder()
        .backend(Backend::Gpu)
        .device(device.clone(), queue.clone())
        .resident(true)
        .build();
    let cooked = engine.cook(&forest()?)?;
    let buffers: Vec<_> =
        cooked.instances("trees")?.filter_map(|it| it.buffers()).flatten().collect();

    let mut png = png::Encoder::new(File::create(&path)?, SIZE.width, SIZE.height);
    png.set_color(png::ColorType::Rgba);
    png.write_header()?.write_image_data(&draw(&device, &queue, &buffers)?)?;
    let trees: u32 = buffers.iter().map(InstanceBuffer::instances).sum();
    let read_back = cooked.gpu_report().bytes_downloaded();
    println!("drew {trees} trees to {path}; the cook read back {read_back} bytes");
    Ok(())
}

fn forest() -> pcg_engine::Result<Graph> {
    let mut graph = Graph::new(7);
    graph.add_node("scatter", "pointScatterInBounds")?;
    graph.set("scatter.count", 40_000)?;
    graph.set("scatter.boundsMin", [-50.0, 0.0, -50.0])?;
    graph.set("scatter.boundsMax", [50.0, 0.0, 50.0])?;
    graph.add_node("groves", "setAttribute")?;
    graph.set("groves.name", "density")?;
    graph.set_text("groves.value", "2.5 * fbm(perlinNoise, { frequency: 0.06 })")?;
    graph.add_node("thin", "filterByDensity")?;
    graph.set("thin.mode", "probabilistic")?;
    graph.add_node("grow", "setAttribute")?;
    graph.set("grow.name", "scale")?;
    graph.set("grow.tupleSize", 3)?;
    graph.set_text("grow.value", "0.6 + randomField()")?;
    graph.add_node("spawn", "spawnInstances")?;
    for pair in ["scatter", "groves", "thin", "grow", "spawn"].windows(2) {
        graph.connect((pair[0], "out"), (pair[1], "in"))?;
    }
    graph.add_output("trees", ("spawn", "instances"))?;
    Ok(graph)
}

/// A pipeline that reads one matrix for each instance, as four columns.
fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("offscreen.wgsl"));
    let matrices = wgpu::VertexBufferLayout {
        array_stride: 64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(matrices)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOR.into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// The picture's pixels.
fn draw(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    buffers: &[InstanceBuffer],
) -> Result<Vec<u8>, Box<dyn Error>> {
    let [color, depth] = [COLOR, DEPTH].map(|format| {
        device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: SIZE,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        })
    });
    let (store, ground) = (wgpu::StoreOp::Store, wgpu::Color { r: 0.75, g: 0.7, b: 0.55, a: 1.0 });
    let mut encoder = device.create_command_encoder(&Default::default());
    // Each draw is four words, of which the device fills in the second: the number of instances.
    let draws = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffers.len() as u64 * DRAW_BYTES,
        usage: wgpu::BufferUsages::INDIRECT | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    for (buffer, place) in buffers.iter().zip(0..) {
        let (count, start) = (buffer.count(), place * DRAW_BYTES);
        queue.write_buffer(&draws, start, &VERTICES.to_ne_bytes());
        encoder.copy_buffer_to_buffer(
            count.buffer(),
            count.offset(),
            &draws,
            start + 4,
            count.size(),
        );
    }
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &color.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(ground), store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline(device));
    for (buffer, place) in buffers.iter().zip(0..) {
        pass.set_vertex_buffer(0, buffer.slice());
        pass.draw_indirect(&draws, place * DRAW_BYTES);
    }
    drop(pass);

    let pixels = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIZE.width * SIZE.height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let bytes_per_row = Some(4 * SIZE.width);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
    let target = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
    encoder.copy_texture_to_buffer(color.as_image_copy(), target, SIZE);
    queue.submit([encoder.finish()]);
    // A failure to map shows when the range is asked for.
    pixels.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(pixels.get_mapped_range(..)?.to_vec())
}
