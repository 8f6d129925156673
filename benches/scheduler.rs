//! What the scheduler adds to a job or a morsel that does nothing, beside bare rayon. Also the
//! memory bandwidth that bounds the cooks.
#![allow(missing_docs)]

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pcg_engine::rayon::ThreadPoolBuilder;
use pcg_engine::rayon::prelude::*;
use pcg_scheduler::{Cancel, Cancelled, Job, JobGraph, Pool, Start, Workers};

const JOBS: usize = 1000;

fn overheads(criterion: &mut Criterion) {
    let rayon = Arc::new(ThreadPoolBuilder::new().build().unwrap());
    let (pool, cancel) = (Pool::shared(Arc::clone(&rayon)), Cancel::new());
    let workers = Workers::new(&pool, &cancel);
    let mut group = criterion.benchmark_group("scheduler");
    group.throughput(Throughput::Elements(JOBS as u64));

    for (name, chained) in [("independent jobs", false), ("chained jobs", true)] {
        let job = |rank: usize| Job {
            after: rank.checked_sub(1).filter(|_| chained).into_iter().collect(),
            rank,
            cost: 1,
        };
        let graph = JobGraph::new((0..JOBS).map(job).collect());
        let nothing = |job, _: Workers| Ok::<_, (usize, ())>(_ = black_box(job));
        group.bench_function(name, |bencher| {
            bencher.iter(|| graph.run(workers, Start::Pool, nothing))
        });
    }
    group.bench_function("rayon spawns", |bencher| {
        bencher.iter(|| {
            rayon.scope(|scope| (0..JOBS).for_each(|job| scope.spawn(move |_| _ = black_box(job))))
        });
    });
    group.bench_function("morsels", |bencher| {
        bencher.iter(|| workers.morsels(JOBS, 1, |range| Ok::<_, Cancelled>(range.start)))
    });
    group.bench_function("rayon items", |bencher| {
        bencher.iter(|| {
            rayon.install(|| {
                (0..JOBS).into_par_iter().with_max_len(1).map(black_box).collect::<Vec<_>>()
            })
        });
    });
    group.finish();

    let mut memory = vec![1_u32; 32 << 20];
    let mut group = criterion.benchmark_group("memory");
    group.throughput(Throughput::Bytes(size_of_val(&*memory) as u64));
    group.bench_function("write", |bencher| {
        bencher.iter(|| {
            rayon.install(|| {
                memory.par_chunks_mut(1 << 18).for_each(|part| part.fill(black_box(0x0102_0304)))
            })
        });
    });
}

criterion_group!(benches, overheads);
criterion_main!(benches);
