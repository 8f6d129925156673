//! One octave of each noise, and each transcendental function, on one thread.
//!
//! `fastnoise-lite` and `noise` sample the same points with their nearest counterparts, which give
//! other values.

use std::array::from_fn;
use std::hint::black_box;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use fastnoise_lite::{CellularDistanceFunction, CellularReturnType, FastNoiseLite, NoiseType};
use noise::NoiseFn;
use noise::core::worley::ReturnType;
use pcg_kernels::hash::{combine, unit};
use pcg_kernels::isa::{BLOCK, Isa};
use pcg_kernels::math::block;
use pcg_kernels::noise::{Axis, Noise, Sampling, WorleyOutput, sample};

/// Too many for the branch predictor to learn, and few enough to stay in the L2 cache.
const POINTS: usize = 1 << 14;

/// A block of points spans thousands of cells, so that it can share no hashes.
const SAMPLING: Sampling = Sampling { frequency: 0.3, offset: [0.0; 3], seed: 1 };

type Columns = [Vec<f64>; 3];
type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn column(seed: u32, low: f64, high: f64) -> Vec<f64> {
    (0..POINTS as u32).map(|index| low + (high - low) * unit(combine(&[seed, index]))).collect()
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(POINTS as u64));
    group
}

/// Times `kernel` over every block, given its first index, once for each instruction set.
fn by_block<T: Copy + Default>(group: &mut Group, kernel: impl Fn(Isa, usize, &mut [T])) {
    for isa in Isa::available() {
        let mut out = [T::default(); BLOCK];
        group.bench_function(format!("{:?}", isa.level()), |bencher| {
            bencher.iter(|| {
                for first in (0..POINTS).step_by(BLOCK) {
                    kernel(isa, first, black_box(&mut out));
                }
            });
        });
    }
}

fn by_point<T>(group: &mut Group, name: &str, kernel: impl Fn(usize) -> T) {
    group.bench_function(name, |bencher| {
        bencher.iter(|| (0..POINTS).for_each(|index| drop(black_box(kernel(index)))));
    });
}

fn fastnoise(kind: NoiseType, output: Option<CellularReturnType>) -> FastNoiseLite {
    let mut peer = FastNoiseLite::new();
    peer.set_noise_type(Some(kind));
    peer.set_frequency(Some(SAMPLING.frequency as f32));
    peer.set_cellular_distance_function(Some(CellularDistanceFunction::Euclidean));
    peer.set_cellular_return_type(output);
    peer
}

fn compare(
    mut group: Group,
    columns: &Columns,
    ours: Noise,
    lite: FastNoiseLite,
    classic: Option<impl NoiseFn<f64, 3>>,
) {
    by_block(&mut group, |isa, first, out| {
        let position = columns.each_ref().map(|column| Axis::Varying(&column[first..][..BLOCK]));
        sample(isa, ours, position, &SAMPLING, out);
    });
    let point = |index: usize| columns.each_ref().map(|column| column[index]);
    by_point(&mut group, "fastnoise-lite", |index| {
        let [x, y, z] = point(index);
        lite.get_noise_3d(x as f32, y as f32, z as f32)
    });
    if let Some(classic) = classic {
        by_point(&mut group, "noise", |index| {
            classic.get(point(index).map(|x| x * SAMPLING.frequency))
        });
    }
}

fn noises(criterion: &mut Criterion) {
    let columns: Columns = from_fn(|axis| column(axis as u32, -40.0, 40.0));

    let lite = fastnoise(NoiseType::Value, None);
    compare(group(criterion, "value"), &columns, Noise::Value, lite, Some(noise::Value::new(1)));
    let lite = fastnoise(NoiseType::Perlin, None);
    compare(group(criterion, "perlin"), &columns, Noise::Perlin, lite, Some(noise::Perlin::new(1)));
    let (lite, classic) = (fastnoise(NoiseType::OpenSimplex2, None), noise::Simplex::new(1));
    compare(group(criterion, "simplex"), &columns, Noise::Simplex, lite, Some(classic));

    let worleys = [
        ("worley-f1", WorleyOutput::F1, CellularReturnType::Distance, Some(ReturnType::Distance)),
        ("worley-gap", WorleyOutput::Gap, CellularReturnType::Distance2Sub, None),
        ("worley-cell", WorleyOutput::Cell, CellularReturnType::CellValue, Some(ReturnType::Value)),
    ];
    for (name, output, lite, classic) in worleys {
        let ours = Noise::Worley { output, exact: output == WorleyOutput::Cell };
        let lite = fastnoise(NoiseType::Cellular, Some(lite));
        let classic = classic.map(|output| noise::Worley::new(1).set_return_type(output));
        compare(group(criterion, name), &columns, ours, lite, classic);
    }

    by_block(&mut group(criterion, "perlin-flat"), |isa, first, out| {
        let [x, _, z] = columns.each_ref().map(|column| Axis::Varying(&column[first..][..BLOCK]));
        sample(isa, Noise::Perlin, [x, Axis::Uniform(0.0), z], &SAMPLING, out);
    });
}

fn transcendentals(criterion: &mut Criterion) {
    type Unary = fn(Isa, &[f64], &mut [f64]);
    type Binary = fn(Isa, &[f64], &[f64], &mut [f64]);
    type Scalar = fn(f64) -> f64;
    type ScalarPair = fn(f64, f64) -> f64;

    let (wide, narrow) = (column(0, 0.0, 20.0), column(1, -1.0, 1.0));
    let unary: [(&str, Unary, Scalar, &[f64]); 10] = [
        ("sin", block::sin, libm::sin, &wide),
        ("cos", block::cos, libm::cos, &wide),
        ("tan", block::tan, libm::tan, &wide),
        ("asin", block::asin, libm::asin, &narrow),
        ("acos", block::acos, libm::acos, &narrow),
        ("atan", block::atan, libm::atan, &wide),
        ("exp", block::exp, libm::exp, &wide),
        ("exp2", block::exp2, libm::exp2, &wide),
        ("log", block::log, libm::log, &wide),
        ("log2", block::log2, libm::log2, &wide),
    ];
    for (name, ours, peer, x) in unary {
        let mut group = group(criterion, name);
        by_block(&mut group, |isa, first, out| ours(isa, &x[first..][..BLOCK], out));
        by_point(&mut group, "libm", |index| peer(x[index]));
    }
    let binary: [(&str, Binary, ScalarPair); 2] =
        [("atan2", block::atan2, libm::atan2), ("pow", block::field_pow, libm::pow)];
    for (name, ours, peer) in binary {
        let mut group = group(criterion, name);
        by_block(&mut group, |isa, first, out| {
            ours(isa, &wide[first..][..BLOCK], &narrow[first..][..BLOCK], out);
        });
        by_point(&mut group, "libm", |index| peer(wide[index], narrow[index]));
    }
}

criterion_group!(benches, noises, transcendentals);
criterion_main!(benches);
