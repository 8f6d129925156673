//! Chunks, filters, residency and failures.

use pcg_kernels::geometry::Plane;
use pcg_kernels::tape::{F64, Fold, Tape, Trace, Transcendental, U32};
use pcg_kernels::{Exec, hash};

use super::{assert_same, gpu, limited};
use crate::pipelines::Pipelines;
use crate::{
    Error, Gpu, Input, Outcome, Resident, Result, Shader, Stored, Task, Traffic, self_test,
};

fn place(plane: usize, index: usize) -> String {
    format!("plane {plane} at {index}")
}

fn random_plane(len: usize, salt: u32) -> Plane {
    Exec::inline().collect(len, |index| hash::combine(&[salt, index as u32])).unwrap().into()
}

/// Twelve planes in, matrices, and planes out before, between and after two filters.
fn record_pipeline(trace: &Trace, len: usize, share: f32) {
    let loaded: Vec<_> = (0..12).map(|salt| trace.load(&random_plane(len, salt))).collect();
    let draw = |plane: usize| U32::hash([loaded[plane], trace.index()]).unit();
    trace.store(trace.uniform_word(9));
    trace.store(draw(0).as_word());
    trace.store_transform([1, 2, 3].map(draw), [4, 5, 6, 7].map(draw), [8, 9, 10].map(draw));
    trace.keep(draw(11).lt(trace.uniform(share.into()).narrow()));
    trace.store(trace.index());
    for fold in [Fold::Least, Fold::Greatest, Fold::First, Fold::Union] {
        trace.tally(fold, (draw(2) - 0.5).as_word());
    }
    trace.keep(draw(0).lt(draw(1)));
    loaded.iter().for_each(|&word| _ = trace.store(word));
}

fn run(gpu: &Gpu, trace: &Trace, len: usize, input: &Resident) -> Result<Outcome> {
    let (program, bindings) = trace.finish();
    let tape = Tape::compile(&program);
    let (shader, traffic) = (Shader::new(&tape), &mut Traffic::default());
    let (exec, input) = (Exec::inline(), |_: &Plane| Input::Device(input.clone()));
    let task = Task::new(exec.isa, (Some(&tape), &shader), len, &bindings, input);
    Ok(gpu.run(&exec, &shader, &[&task], traffic)?.remove(0))
}

fn first_plane(outcome: Result<Outcome>) -> Resident {
    let Ok(Outcome::Done(mut output)) = outcome else { panic!("{outcome:?}") };
    let Stored::Dense(words) = output.planes.remove(0) else { panic!("the plane is uniform") };
    words
}

fn odd_numbers(gpu: &Gpu, len: usize) -> Result<Outcome> {
    let trace = Trace::new();
    let half = trace.index().unsigned() * 0.5;
    trace.keep(half.floor().lt(half));
    trace.store(trace.index());
    run(gpu, &trace, len, &Resident::default())
}

fn small_buffers(limits: &mut wgpu::Limits) {
    limits.max_storage_buffer_binding_size = 1 << 18;
    limits.max_buffer_size = 1 << 20;
    limits.max_storage_buffers_per_shader_stage = 7;
    limits.max_compute_workgroups_per_dimension = 12;
}

#[test]
fn filters_keep_order_at_every_length_and_share() {
    let Some(gpu) = gpu() else { return };
    for (len, share) in [(0, 0.5), (1, 1.0), (255, 0.5), (257, 1.0), (999, 0.0), (150_001, 0.7)] {
        let trace = Trace::new();
        record_pipeline(&trace, len, share);
        assert_same(&gpu, &trace, len, place);
    }
}

#[test]
fn a_job_larger_than_a_binding_and_a_buffer_is_split() {
    let Some(gpu) = limited(small_buffers) else { return };
    let (trace, len) = (Trace::new(), 70_003);
    record_pipeline(&trace, len, 0.6);
    let traffic = assert_same(&gpu, &trace, len, place);
    assert!(traffic.dispatches > 20 * 5, "{traffic:?}");
    assert_eq!(traffic.uploaded, 12 * 4 * len as u64);
}

#[test]
fn a_plane_in_pieces_feeds_the_next_run_and_is_freed_when_dropped() {
    let Some(gpu) = limited(small_buffers) else { return };
    let odd = first_plane(odd_numbers(&gpu, 20_001));
    let trace = Trace::new();
    trace.store((trace.load(&random_plane(1, 0)).unsigned() + trace.index().unsigned()).wrap());
    let sums = first_plane(run(&gpu, &trace, odd.words(), &odd));
    let read = gpu.download(&Exec::inline(), &[&sums], &mut Traffic::default()).unwrap();
    assert!(read[0].iter().copied().eq((0..10_000).map(|index| 3 * index + 1)));

    assert!(gpu.bytes_in_use() > 0);
    drop((odd, sums));
    assert_eq!(gpu.bytes_in_use(), 0);
}

#[test]
fn many_tasks_share_their_dispatches_and_each_ends_by_itself() {
    let Some(gpu) = gpu() else { return };
    let (exec, traffic, mut shaders) = (Exec::inline(), &mut Traffic::default(), Vec::new());
    let task = |cell: usize| {
        let (trace, len) = (Trace::new(), cell * cell * 7 % 1500);
        let index = trace.index().unsigned();
        trace.require(!trace.uniform(cell as f64).eq(trace.literal(9.0)));
        trace.keep(trace.uniform(cell as f64).le(index));
        trace.store(trace.load(&random_plane(len, cell as u32)));
        let (program, bindings) = trace.finish();
        let tape = Tape::compile(&program);
        let expected = tape.run(&exec, len, &bindings).unwrap();
        shaders.push(Shader::new(&tape));
        let code = (Some(&tape), &shaders[0]);
        (Task::new(exec.isa, code, len, &bindings, |it| Input::Host(it.clone())), expected)
    };
    let (tasks, expected): (Vec<_>, Vec<_>) = (0..60).map(task).unzip();
    let outcomes = gpu.run(&exec, &shaders[0], &Vec::from_iter(&tasks), traffic).unwrap();
    assert_eq!(traffic.dispatches, 4);
    assert!(matches!(outcomes[9], Outcome::Unmet));
    let done = outcomes.into_iter().zip(expected).filter_map(|(it, results)| Some((it, results?)));
    let (found, expected): (Vec<_>, Vec<_>) = done.map(|it| (first_plane(Ok(it.0)), it.1)).unzip();
    let found = gpu.download(&exec, &Vec::from_iter(&found), traffic).unwrap();
    assert_eq!(found.len(), 59);
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(Some(&**found), expected.planes[0].words().dense());
    }
}

#[test]
fn tapes_that_differ_in_their_numbers_share_a_pipeline() {
    let Some(gpu) = gpu() else { return };
    for (factor, seed, compiled) in [(2.0, 1, false), (3.0, 2, true)] {
        let record = |trace: &Trace| {
            trace.store(U32::hash([
                (trace.index().unsigned() * factor).wrap(),
                trace.uniform_word(seed),
            ]));
        };
        let trace = Trace::new();
        record(&trace);
        assert_eq!(gpu.has_compiled(&Shader::new(&Tape::compile(&trace.finish().0))), compiled);
        record(&trace);
        assert_same(&gpu, &trace, 100, place);
    }
}

#[test]
fn a_guard_fails_only_for_elements_that_reach_it() {
    let Some(gpu) = gpu() else { return };
    for (kept, met) in [(500.0, true), (501.0, false)] {
        let trace = Trace::new();
        let index = trace.index().unsigned();
        trace.keep(index.lt(trace.uniform(kept)));
        trace.require(index.lt(trace.literal(500.0)));
        let outcome = run(&gpu, &trace, 1000, &Resident::default()).unwrap();
        assert!(matches!((&outcome, met), (Outcome::Done(_), true) | (Outcome::Unmet, false)));
    }
}

#[test]
fn a_huge_angle_is_handed_back() {
    let Some(gpu) = gpu() else { return };
    let trace = Trace::new();
    let angle = trace.index().unsigned() * 1e5;
    trace.store(F64::transcendental(Transcendental::Sin, &[angle]).narrow().as_word());
    assert!(matches!(run(&gpu, &trace, 100, &Resident::default()), Ok(Outcome::HandedBack(_))));
}

#[test]
fn a_lost_device_gives_errors_and_no_results() {
    let Some(gpu) = gpu() else { return };
    let odd = first_plane(odd_numbers(&gpu, 1000));
    gpu.device.destroy();
    let read = gpu.download(&Exec::inline(), &[&odd], &mut Traffic::default());
    assert!(matches!(read, Err(Error::Device(_))), "{read:?}");
    assert!(matches!(odd_numbers(&gpu, 1000), Err(Error::Device(_))));
}

#[test]
fn a_refused_allocation_is_an_error_that_leaves_the_device_usable() {
    let Some(gpu) = limited(small_buffers) else { return };
    let trace = Trace::new();
    trace.store(trace.index().unsigned().entry(trace.table(&vec![1.0; 1 << 18])).wrap());
    assert!(matches!(run(&gpu, &trace, 10, &Resident::default()), Err(Error::Device(_))));
    assert_eq!(first_plane(odd_numbers(&gpu, 1000)).words(), 500);
}

/// Both Mesa's driver and NVIDIA's rewrite arithmetic when nothing stops them.
#[test]
fn the_self_test_fails_a_driver_that_is_not_fenced() {
    let Some(mut gpu) = gpu() else { return };
    gpu.pipelines = Pipelines::new(&gpu.device);
    gpu.pipelines.parse = |source, _| Ok(naga::front::wgsl::parse_str(source).unwrap());
    let verdict = self_test::run(&mut gpu);
    println!("{verdict:?}");
    assert!(matches!(verdict, Err(Error::Unfit(_))));
}
