//! The `delaunator` crate on a million points, as a peer for `voronoiCells`. It only triangulates,
//! and makes no cells. Prints one line of JSON for `peers/compare.py`.

use std::hint::black_box;
use std::time::Instant;

use delaunator::{Point, triangulate};
use pcg_kernels::hash::{combine, unit};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const POINTS: u32 = 1_000_000;
const SIDE: f64 = 1000.0;
const RUNS: usize = 5;

fn main() {
    let draw = |point, axis| f64::from((unit(combine(&[point, axis])) * SIDE) as f32);
    let points =
        Vec::from_iter((0..POINTS).map(|point| Point { x: draw(point, 0), y: draw(point, 1) }));
    let mut times = [(); RUNS].map(|()| {
        let began = Instant::now();
        black_box(triangulate(&points));
        began.elapsed()
    });
    times.sort();
    println!(r#"{{"medianMs": {}}}"#, times[RUNS / 2].as_secs_f64() * 1e3);
}
