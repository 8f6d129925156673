//! Sorting and searching the point index and the BVH on one thread, over even and awkward clouds.

use std::hint::black_box;
use std::ops::ControlFlow;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pcg_engine::glam::DVec3;
use pcg_kernels::Exec;
use pcg_kernels::geometry::{Attributes, Column, Domain, Geometry, Numbers};
use pcg_kernels::hash::{combine, unit};
use pcg_kernels::memory::BufferCacheGuard;
use pcg_kernels::spatial::{Aabb, Bvh, PointIndex, nearest};

const POINTS: usize = 100_000;
const RADIUS: f64 = 1.5;

/// Clouds with about one point for each unit of area, volume or length.
fn clouds(seed: u32) -> [(&'static str, Column); 4] {
    let cloud = |scale: &(dyn Fn(usize) -> DVec3 + Sync)| {
        let position = |point: usize| {
            let draws = [0, 1, 2].map(|axis| unit(combine(&[seed, point as u32, axis])));
            (DVec3::from(draws) * scale(point)).as_vec3().to_array()
        };
        Column::from_fn(&Exec::inline(), "P", POINTS, position).unwrap()
    };
    let square = DVec3::new(316.0, 0.0, 316.0);
    [
        ("flat", cloud(&|_| square)),
        ("solid", cloud(&|_| DVec3::splat(46.0))),
        ("line", cloud(&|_| DVec3::X * POINTS as f64)),
        ("outliers", cloud(&|point| square * if point < 8 { 1e6 } else { 1.0 })),
    ]
}

fn point_index(criterion: &mut Criterion) {
    let (exec, _buffer_cache) = (Exec::inline(), BufferCacheGuard::start());
    for ((name, cloud), (_, queries)) in clouds(1).into_iter().zip(clouds(2)) {
        let mut group = criterion.benchmark_group(format!("points/{name}"));
        group.throughput(Throughput::Elements(POINTS as u64)).sample_size(20);
        let sort = || PointIndex::new(&exec, cloud.vectors(), POINTS, RADIUS).unwrap();
        group.bench_function("sort", |bencher| bencher.iter(sort));

        let index = sort();
        let search = index.search();
        group.bench_function("within", |bencher| {
            bencher.iter(|| {
                exec.isa.run(
                    #[inline(always)]
                    || {
                        let mut pairs = 0_usize;
                        for slot in 0..POINTS {
                            search.within(search.position(slot), RADIUS, |_, _| pairs += 1);
                        }
                        pairs
                    },
                )
            });
        });
        let mut sources = Attributes::new(Domain::Point, POINTS);
        sources.set(cloud.clone());
        group.bench_function("nearest", |bencher| {
            bencher.iter(|| {
                // A new geometry has no index yet.
                let (source, queries) =
                    (Geometry::cloud(sources.clone()), (queries.vectors(), POINTS));
                nearest(&exec, &source, queries, Numbers::Constant(0.0)).unwrap()
            });
        });
    }
}

fn bvh(criterion: &mut Criterion) {
    let (exec, _buffer_cache) = (Exec::inline(), BufferCacheGuard::start());
    for (name, cloud) in clouds(1) {
        let mut group = criterion.benchmark_group(format!("bvh/{name}"));
        group.throughput(Throughput::Elements(POINTS as u64)).sample_size(20);
        let centres = cloud.vectors();
        let bounds = |item: usize| Aabb::at(centres.get(item)).grown(0.5);
        let build = || Bvh::new(&exec, POINTS, |item| Some(bounds(item))).unwrap();
        group.bench_function("build", |bencher| bencher.iter(build));

        let tree = build();
        let overlaps = |&item: &u32| {
            let own = bounds(item as usize);
            let _: ControlFlow<()> = tree.visit(
                |_, other| other.overlaps(&own),
                |other| {
                    black_box(other);
                    ControlFlow::Continue(())
                },
            );
        };
        group.bench_function("overlaps", |bencher| {
            bencher.iter(|| tree.items().iter().for_each(overlaps));
        });
    }
}

criterion_group!(benches, point_index, bvh);
criterion_main!(benches);
