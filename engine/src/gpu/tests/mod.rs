//! Whole cooks on a device, against the CPU.

mod cells;
mod searches;

use std::sync::Arc;

use pcg_shaders::{Gpu, testing, wgpu};

use super::{Accelerator, Settings};
use crate::lower::tests::{evaluate, random};
use crate::{Backend, Cooked, Engine, EngineBuilder, ErrorKind, Field, GpuJob, Graph};

const POINTS: u64 = 20_000;

/// A source, a field and a filter that fuse, then a spawner.
fn forest() -> Graph {
    let mut graph = Graph::new(7);
    let nodes = [
        ("scatter", "pointScatterInBounds"),
        ("density", "setAttribute"),
        ("keep", "filterByDensity"),
        ("spawn", "spawnInstances"),
    ];
    for (id, type_name) in nodes {
        graph.add_node(id, type_name).unwrap();
    }
    for pair in nodes.windows(2) {
        graph.connect((pair[0].0, "out"), (pair[1].0, "in")).unwrap();
    }
    graph.set("scatter.count", POINTS as f64).unwrap();
    graph.set("density.name", "density").unwrap();
    graph.set_text("density.value", "perlinNoise({ frequency: 3, normalized: true })").unwrap();
    graph.set("keep.mode", "probabilistic").unwrap();
    graph.add_output("trees", ("spawn", "instances")).unwrap();
    graph
}

/// The forest, and a CPU kernel on its points as a second output.
fn pruned_forest() -> Graph {
    let mut graph = forest();
    graph.add_node("prune", "selfPrune").unwrap();
    graph.set("prune.minDistance", 0.05).unwrap();
    graph.connect(("keep", "out"), ("prune", "in")).unwrap();
    graph.add_output("pruned", ("prune", "out")).unwrap();
    graph
}

fn cpu() -> Engine {
    Engine::builder().backend(Backend::Cpu).build()
}

fn on_device(limit: impl FnOnce(&mut wgpu::Limits)) -> Option<(EngineBuilder, wgpu::Device)> {
    let (device, queue) = testing::device(limit)?;
    Some((Engine::builder().backend(Backend::Gpu).device(device.clone(), queue), device))
}

fn gpu() -> Option<Engine> {
    Some(on_device(|_| ())?.0.build())
}

/// An `auto` engine that gives the device every job.
fn eager_auto(resident: bool) -> Option<(Engine, wgpu::Device)> {
    let (device, queue) = testing::device(|_| ())?;
    let (mut engine, gpu) = (Engine::new(), Gpu::adopt(device.clone(), queue).unwrap());
    let settings = Settings { resident, ..Settings::default() };
    engine.accelerator = Arc::new(Accelerator::eager(settings, gpu));
    Some((engine, device))
}

fn fallbacks(cooked: &Cooked) -> Vec<&str> {
    cooked.gpu_report().jobs().iter().filter_map(GpuJob::fallback).collect()
}

/// The bytes of some slices end to end, as a host would read them.
fn read_back<'a>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    slices: impl IntoIterator<Item = wgpu::BufferSlice<'a>>,
) -> Vec<u8> {
    let slices = Vec::from_iter(slices);
    let host = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: slices.iter().map(|it| it.size()).sum(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let (mut encoder, mut at) = (device.create_command_encoder(&Default::default()), 0);
    for slice in slices {
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &host, at, slice.size());
        at += slice.size();
    }
    queue.submit([encoder.finish()]);
    host.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    host.get_mapped_range(..).unwrap().to_vec()
}

#[track_caller]
fn assert_as_on_the_cpu(cooked: &Cooked, graph: &Graph) {
    let expected = cpu().cook(graph).unwrap();
    assert_eq!(cooked.size_in_bytes(), expected.size_in_bytes());
    assert_eq!(cooked.digest(), expected.digest());
    assert!(cooked.to_bytes() == expected.to_bytes());
}

#[test]
fn random_expressions_give_the_bits_of_the_cpu() {
    let Some(engine) = gpu() else { return };
    let cloud = random::awkward_cloud(275);
    let nan = "randomFrom(sqrt(-1 - abs(component(position(), 0))), 3)".to_owned();
    let mut on_the_device = 0;
    for text in std::iter::once(nan).chain(random::expressions(400)) {
        let finished = || {
            let report = engine.gpu_report();
            let jobs = report.jobs().iter().filter(|job| job.fallback().is_none());
            jobs.map(GpuJob::dispatches).sum::<u64>()
        };
        let (field, before) = (text.parse::<Field>().unwrap(), finished());
        let [found, expected] = [&engine, &cpu()].map(|engine| evaluate(engine, &field, &cloud));
        assert_eq!(found.iter().zip(&expected).find(|(a, b)| a != b), None, "{text}");
        on_the_device += usize::from(finished() > before);
        assert!(on_the_device > 0, "NaN into randomFrom must run on the device");
    }
    // The rest are the same for every point, or take the sine of a huge number.
    assert!(on_the_device > 300, "{on_the_device}");
}

/// Turned walls with faces, through each box node that lowers to the tape.
fn walls() -> Graph {
    let mut graph = Graph::new(7);
    let chain = [
        "pointScatterInBounds",
        "transformPoints",
        "setBounds",
        "shellSplit",
        "offsetBox",
        "transformBox",
        "placeBox",
        "pivotBox",
    ];
    for name in chain {
        graph.add_node(name, name).unwrap();
    }
    for pair in chain.windows(2) {
        graph.connect((pair[0], "out"), (pair[1], "in")).unwrap();
    }
    let params = [
        ("transformPoints.rotateEuler", "vec(0, floor(randomField() * 8) * 45, 0)"),
        ("setBounds.boundsMax", "vec(3, 4, 5) + randomField()"),
        ("offsetBox.frame", "face"),
        ("offsetBox.marginMin", "randomField() * 4 - 3"),
        ("offsetBox.snap", "[0.1, 0, 0.7]"),
        ("offsetBox.snapMode", "in"),
        ("offsetBox.fit", "scale"),
        ("transformBox.scale", "randomField() * 4 - 2"),
        ("placeBox.frame", "face"),
        ("placeBox.snap", "[0, 0.3, 0]"),
        ("placeBox.snapTo", "size"),
        ("placeBox.fit", "clamp"),
    ];
    for (address, text) in params {
        graph.set_text(address, text).unwrap();
    }
    graph.add_output("out", ("pivotBox", "out")).unwrap();
    graph
}

#[test]
fn boxes_are_edited_and_refused_as_on_the_cpu() {
    let Some(engine) = gpu() else { return };
    let mut graph = walls();
    let cooked = engine.cook(&graph).unwrap();
    assert_as_on_the_cpu(&cooked, &graph);
    assert!(fallbacks(&cooked).is_empty(), "{:?}", fallbacks(&cooked));
    graph.set("placeBox.fit", "error").unwrap();
    let [found, expected] = [&engine, &cpu()].map(|it| it.cook(&graph).map(drop).unwrap_err());
    assert_eq!(found.to_string(), expected.to_string());
}

#[test]
fn planes_stay_on_the_device_between_jobs() {
    let Some(engine) = gpu() else { return };
    let cooked = engine.cook(&forest()).unwrap();
    assert_as_on_the_cpu(&cooked, &forest());
    let report = cooked.gpu_report();
    let nodes = |job: &GpuJob| job.nodes().map(<[_]>::concat).collect::<Vec<_>>().join(" ");
    let jobs: Vec<_> = report.jobs().iter().map(|job| (nodes(job), job.dispatches())).collect();
    assert_eq!(jobs, [("scatter density keep spawn".to_owned(), 4)]);

    // Only the positions come back, since the host makes the matrices, and nothing goes up.
    let batch = cooked.instances("trees").unwrap().next().unwrap();
    assert_eq!(report.bytes_downloaded(), batch.len() as u64 * 12);
    assert_eq!(report.bytes_uploaded(), 0);
    assert!(batch.buffers().is_none());
    assert_eq!(engine.accelerator.opened().unwrap().bytes_in_use(), 0);
}

#[test]
fn a_cpu_kernel_and_a_session_mix_with_the_device() {
    let Some(engine) = gpu() else { return };
    let mut session = engine.session(pruned_forest());
    for (address, value) in [("scatter.count", "5000"), ("keep.mode", "\"threshold\"")] {
        session.graph_mut().set_text(address, value).unwrap();
        let cooked = session.cook().unwrap();
        assert!(cooked.gpu_report().dispatches() > 0);
        assert_eq!(cooked.gpu_report().bytes_uploaded(), 0);
        assert_as_on_the_cpu(&cooked, session.graph());
    }
}

#[test]
fn resident_batches_are_buffers_however_large_until_dropped() {
    let small = |limits: &mut wgpu::Limits| {
        (limits.max_storage_buffer_binding_size, limits.max_buffer_size) = (1 << 18, 1 << 19);
    };
    let Some((builder, _)) = on_device(small) else { return };
    let engine = builder.resident(true).build();
    let cooked = engine.cook(&forest()).unwrap();
    assert_eq!(cooked.gpu_report().bytes_downloaded(), 0);
    assert!(cooked.gpu_report().dispatches() > 10);

    let batch = cooked.instances("trees").unwrap().next().unwrap();
    let buffers = batch.buffers().unwrap();
    assert!(buffers.len() > 1);
    assert_eq!(buffers.iter().map(|it| it.instances() as usize).sum::<usize>(), batch.len());
    assert!(buffers.iter().all(|it| it.slice().size() == u64::from(it.instances()) * 64));
    assert_as_on_the_cpu(&cooked, &forest());

    let in_use = || engine.accelerator.opened().unwrap().bytes_in_use();
    drop(cooked);
    assert!(in_use() > 0);
    drop(buffers);
    assert_eq!(in_use(), 0);
}

#[test]
fn a_resident_channel_is_on_the_device_with_the_words_of_the_cpu() {
    let Some((device, queue)) = testing::device(|it| it.max_storage_buffer_binding_size = 1 << 18)
    else {
        return;
    };
    let builder = Engine::builder().backend(Backend::Gpu).device(device.clone(), queue.clone());
    let mut graph = forest();
    graph.set_json("spawn.instanceAttrs", r#"["density"]"#).unwrap();
    let [found, expected] = [builder.resident(true).build(), cpu()].map(|engine| {
        engine.cook(&graph).unwrap().instances("trees").unwrap().next().unwrap().clone()
    });
    let [found, expected] = [&found, &expected].map(|it| it.channels().get("density").unwrap());
    assert!(expected.buffer(0).is_none() && found.buffer(1).is_none());

    let words = read_back(&device, &queue, found.buffer(0).unwrap().slices());
    let expected: Vec<f32> = expected.iter().unwrap().collect();
    assert_eq!(words, bytemuck::cast_slice::<_, u8>(&expected));
}

#[test]
fn a_huge_angle_falls_back_with_its_reason() {
    let Some(engine) = gpu() else { return };
    let mut graph = forest();
    graph.set_text("density.value", "abs(sin(1e9 * randomField()))").unwrap();
    let cooked = engine.cook(&graph).unwrap();
    assert_as_on_the_cpu(&cooked, &graph);
    assert!(matches!(fallbacks(&cooked)[..], [reason] if reason.contains("angle")));
}

#[test]
fn a_refusal_reads_as_on_the_cpu() {
    let Some(engine) = gpu() else { return };
    let mut graph = forest();
    graph.add_node("jitter", "jitterPoints").unwrap();
    graph.set_text("jitter.amount", "1 / (index() - 77)").unwrap();
    graph.connect(("keep", "out"), ("jitter", "in")).unwrap();
    graph.add_output("moved", ("jitter", "out")).unwrap();
    assert_eq!(engine.cook(&graph).unwrap_err(), cpu().cook(&graph).unwrap_err());
}

#[test]
fn a_lost_device_is_an_error_under_gpu() {
    let Some((builder, device)) = on_device(|_| ()) else { return };
    let mut session = builder.build().session(forest());
    session.cook().unwrap();
    device.destroy();
    session.graph_mut().set("keep.mode", "threshold").unwrap();
    for _ in 0..2 {
        assert_eq!(session.cook().unwrap_err().kind(), ErrorKind::Gpu);
    }
}

#[test]
fn a_lost_device_gives_the_result_of_the_cpu_under_auto() {
    let Some((engine, device)) = eager_auto(false) else { return };
    let mut session = engine.session(pruned_forest());
    assert_eq!(fallbacks(&session.cook().unwrap()), [""; 0]);
    device.destroy();
    // The filter's cached input was only on the device.
    session.graph_mut().set("keep.mode", "threshold").unwrap();
    let cooked = session.cook().unwrap();
    assert!(fallbacks(&cooked).iter().any(|reason| reason.contains("reading back")));
    assert_as_on_the_cpu(&cooked, session.graph());
}

#[test]
fn resident_outputs_can_be_read_after_the_device_is_lost() {
    let Some((engine, device)) = eager_auto(true) else { return };
    let cooked = engine.cook(&forest()).unwrap();
    assert_eq!(cooked.gpu_report().bytes_downloaded(), 0);
    device.destroy();
    assert_as_on_the_cpu(&cooked, &forest());
}

#[test]
fn a_device_without_f64_is_refused_with_the_reason() {
    let Some((device, queue)) = testing::device_without_f64() else { return };
    let builder = || Engine::builder().device(device.clone(), queue.clone()).resident(true);
    let error = builder().backend(Backend::Gpu).build().cook(&forest()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Gpu);
    assert!(error.to_string().contains("SHADER_F64"), "{error}");

    let cooked = builder().build().cook(&forest()).unwrap();
    assert!(matches!(fallbacks(&cooked)[..], [reason] if reason.contains("not fit")));
    assert_as_on_the_cpu(&cooked, &forest());
}

#[test]
fn small_cooks_never_open_a_device() {
    let engine = Engine::new();
    for _ in 0..20 {
        assert_eq!(engine.cook(&forest()).unwrap().gpu_report().jobs(), []);
    }
    assert!(engine.accelerator.opened().is_none());
}

#[test]
fn shaders_are_listed_without_a_device() {
    let engine = Engine::builder().backend(Backend::Gpu).build();
    let shaders = engine.shaders(&forest()).unwrap();
    assert_eq!(shaders.iter().map(|it| it.nodes().len()).collect::<Vec<_>>(), [4, 4]);
    assert!(shaders[0].source().contains("perlin_noise("));
    assert!(engine.accelerator.opened().is_none());
}
