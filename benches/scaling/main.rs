//! How each spatial, path and surface node's time and memory grow from 100 thousand to 1 million
//! elements: at constant density, and in shapes that are hard to search.
//!
//! `cargo bench --bench scaling [-- NAME…]` prints a table, and exits 1 if ten times the input costs
//! more than 15 times the time or 12 times the memory. Inputs are cooked beforehand, so only the
//! node is measured. Time is the best of several warm cooks; memory is the peak of a cold one.

mod awkward;
mod boxes;
mod bricks;
mod building;
mod grammars;
mod ids;
mod land;
mod paths;
mod polygons;
mod proximity;
mod roads;
mod setup;
mod spacing;
mod spatial;
mod surfaces;
mod terrain;

use std::process::ExitCode;

use pcg_engine::{Backend, Engine};
use peak_alloc::PeakAlloc;

use setup::Setup;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SIZES: [usize; 2] = [100_000, 1_000_000];
const TURNS: usize = 5;
const COOKS_A_TURN: usize = 3;
const MOST_TIME_GROWTH: f64 = 15.0;
const MOST_MEMORY_GROWTH: f64 = 12.0;

/// A name, and the node set up for about this many elements.
type Case = (&'static str, fn(usize) -> Setup);

/// Milliseconds and MiB at each size. The sizes take turns, so that a busy moment falls on both.
fn measure(setups: &[Setup; 2]) -> [[f64; 2]; 2] {
    let engine = Engine::builder().backend(Backend::Cpu).build();
    let cook = |setup: &Setup| {
        engine.cook(&setup.graph).expect("the case cooks").elapsed().as_secs_f64() * 1e3
    };
    let mut figures = setups.each_ref().map(|setup| {
        engine.release_memory();
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        [cook(setup), (HEAP.peak_usage() - before) as f64 / f64::from(1 << 20)]
    });
    for _ in 0..TURNS {
        for (setup, [best, _]) in setups.iter().zip(&mut figures) {
            *best = (0..COOKS_A_TURN).map(|_| cook(setup)).fold(*best, f64::min);
        }
    }
    figures
}

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let mut all_within = true;
    println!("| node | ms at 100k | ms at 1M | growth | MiB at 100k | MiB at 1M | growth |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let families = [
        spatial::CASES,
        spacing::CASES,
        paths::CASES,
        proximity::CASES,
        surfaces::CASES,
        terrain::CASES,
        building::CASES,
        polygons::CASES,
        roads::CASES,
        land::CASES,
        boxes::CASES,
        grammars::CASES,
        bricks::CASES,
        ids::CASES,
        awkward::CASES,
    ];
    for (name, setup) in families.concat() {
        if !wanted.is_empty() && !wanted.iter().any(|part| name.contains(part)) {
            continue;
        }
        let [[small_ms, small_mib], [large_ms, large_mib]] = measure(&SIZES.map(setup));
        let (time, memory) = (large_ms / small_ms, large_mib / small_mib);
        let within = time <= MOST_TIME_GROWTH && memory <= MOST_MEMORY_GROWTH;
        all_within &= within;
        let mark = if within { "" } else { " (over)" };
        println!(
            "| {name}{mark} | {small_ms:.2} | {large_ms:.2} | {time:.1} | {small_mib:.1} | {large_mib:.1} | {memory:.1} |"
        );
    }
    if all_within { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
