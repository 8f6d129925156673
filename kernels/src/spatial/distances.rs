//! How far each point is from the one that it picked.

use glam::DVec3;

use super::MISS;
use crate::geometry::{Numbers, Vectors};
use crate::isa::BLOCK;
use crate::memory::Buffer;
use crate::{Exec, Fault, MORSEL, Result};

/// The distance from each query to the source that it picked, or infinity for a [`MISS`].
pub fn distances(
    exec: &Exec,
    sources: Vectors,
    queries: Vectors,
    picks: &[u32],
) -> Result<Buffer<f32>> {
    let mut distances = exec.buffer(picks.len())?;
    exec.workers.chunks(&mut distances, MORSEL, |first, part| {
        let mut steps = [[0.0; BLOCK]; 3];
        for (block, start) in part.chunks_mut(BLOCK).zip((first..).step_by(BLOCK)) {
            let picks = &picks[start..][..block.len()];
            exec.isa.run(
                #[inline(always)]
                || measure([sources, queries], start, picks, &mut steps, block),
            );
        }
        Ok::<_, Fault>(())
    })?;
    Ok(distances)
}

/// Each step is a short loop of its own, so that many cache misses overlap.
#[inline(always)]
fn measure(
    [sources, queries]: [Vectors; 2],
    start: usize,
    picks: &[u32],
    steps: &mut [[f64; BLOCK]; 3],
    distances: &mut [f32],
) {
    for (axis, steps) in steps.iter_mut().enumerate() {
        let (steps, source, query) = (&mut steps[..picks.len()], sources.0[axis], queries.0[axis]);
        let picked = steps.iter_mut().zip(picks);
        match source {
            Numbers::Constant(value) => steps.fill(value),
            Numbers::F32(values) => picked.for_each(|(step, &pick)| {
                *step = values.get(pick as usize).copied().unwrap_or_default().into();
            }),
            _ => picked
                .filter(|&(_, &pick)| pick != MISS)
                .for_each(|(step, &pick)| *step = source.get(pick as usize)),
        }
        match query {
            Numbers::Constant(value) => steps.iter_mut().for_each(|step| *step -= value),
            Numbers::F32(values) => {
                steps.iter_mut().zip(&values[start..]).for_each(|(step, &x)| *step -= f64::from(x));
            }
            _ => steps.iter_mut().zip(start..).for_each(|(step, point)| *step -= query.get(point)),
        }
    }
    let [xs, ys, zs] = &*steps;
    for ((distance, &pick), ((&x, &y), &z)) in
        distances.iter_mut().zip(picks).zip(xs.iter().zip(ys).zip(zs))
    {
        let length = DVec3::new(x, y, z).length() as f32;
        *distance = if pick == MISS { f32::INFINITY } else { length };
    }
}
