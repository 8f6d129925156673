//! Worley noise: distances to feature points, one in each cell.
//!
//! The [`sieve`] picks each point's nearest cells by cheap estimates, and only those are measured
//! in f64. The few points that the estimates leave in doubt go to the full [`search`].

mod search;
mod sieve;

use super::WorleyOutput;
use super::points::{Groups, Lanes, Points, store};
use crate::hash::{absorb, finish, scramble, start, unit};
use crate::isa::{Isa, LANES};

/// A group's nearest feature points.
#[repr(align(64))]
#[derive(Default)]
struct Nearest {
    first: Lanes<f64>,
    /// Only found when the [`Query`] asks for it, and then `feature` and `state` are not.
    second: Lanes<f64>,
    feature: [Lanes<f64>; 3],
    /// The hash state of the nearest's cell.
    state: Lanes<u32>,
}

#[derive(Clone, Copy)]
struct Query {
    needs_second: bool,
    exact: bool,
}

/// The hash state before a cell's coordinates are taken in.
#[inline(always)]
fn seeded(seed: u32) -> u32 {
    absorb(start(5), scramble(seed))
}

/// One of a cell's hashes: channels 0 to 2 place its feature point, and 3 is its value.
#[inline(always)]
fn channel_hash(state: u32, channel: usize) -> u32 {
    finish(absorb(state, scramble(channel as u32)))
}

pub fn sample(isa: Isa, output: WorleyOutput, exact: bool, points: &Points, out: &mut [f32]) {
    let out = out.as_chunks_mut::<LANES>().0;
    let needs_second = matches!(output, WorleyOutput::F2 | WorleyOutput::Gap);
    let mut found = Groups::new();
    find(isa, Query { needs_second, exact }, points, out.len(), &mut found);
    isa.run(
        #[inline(always)]
        || {
            for (&Nearest { first, second, state, .. }, out) in found.iter().zip(out) {
                match output {
                    WorleyOutput::F1 => store(out, |lane| first[lane]),
                    WorleyOutput::F2 => store(out, |lane| second[lane]),
                    WorleyOutput::Gap => store(out, |lane| second[lane] - first[lane]),
                    WorleyOutput::Cell => store(out, |lane| {
                        if first[lane].is_finite() {
                            unit(channel_hash(state[lane], 3))
                        } else {
                            f64::NAN
                        }
                    }),
                }
            }
        },
    );
}

pub fn feature(isa: Isa, exact: bool, points: &Points, out: [&mut [f32]; 3]) {
    let mut found = Groups::new();
    find(isa, Query { needs_second: false, exact }, points, out[0].len() / LANES, &mut found);
    isa.run(
        #[inline(always)]
        || {
            for (axis, out) in out.into_iter().enumerate() {
                let (offset, frequency) = (points.sampling.offset[axis], points.sampling.frequency);
                for (nearest, out) in found.iter().zip(out.as_chunks_mut().0) {
                    store(out, |lane| (nearest.feature[axis][lane] - offset) / frequency);
                }
            }
        },
    );
}

fn find(isa: Isa, query: Query, points: &Points, groups: usize, found: &mut Groups<Nearest>) {
    let mut doubtful = sieve::Doubtful::new();
    if query.needs_second {
        sieve::sift::<2>(isa, query.exact, points, groups, found, &mut doubtful);
    } else {
        sieve::sift::<1>(isa, query.exact, points, groups, found, &mut doubtful);
    }
    for indices in doubtful.chunks(LANES) {
        let mut gathered = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            let point = points.at(indices[lane % indices.len()]);
            (0..3).for_each(|axis| gathered[axis][lane] = point[axis]);
        }
        let searched = search::search(isa, query, points.sampling.seed, &gathered);
        for (from, index) in indices.iter().enumerate() {
            let (nearest, to) = (&mut found[index / LANES], index % LANES);
            nearest.first[to] = searched.first[from];
            nearest.second[to] = searched.second[from];
            nearest.state[to] = searched.state[from];
            (0..3).for_each(|axis| nearest.feature[axis][to] = searched.feature[axis][from]);
        }
    }
}
