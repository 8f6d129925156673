//! The full search: every cell in order, in f64, for any point at all.

use super::{Nearest, Query, channel_hash, seeded};
use crate::hash::{absorb, scramble, unit, wrap};
use crate::isa::{Isa, LANES};
use crate::noise::points::Lanes;

/// The outermost shell of cells that an exact search visits.
const MAX_RADIUS: usize = 3;

/// A slab of cells across one axis, at some step from each point's own.
#[derive(Clone, Copy, Default)]
struct Slab {
    floor: Lanes<f64>,
    scrambled: Lanes<u32>,
}

/// Visits shells of cells outwards, each with x fastest. Of equally near cells the first wins.
pub fn search(isa: Isa, query: Query, seed: u32, points: &[Lanes<f64>; 3]) -> Nearest {
    isa.run(
        #[inline(always)]
        || {
            let mut nearest = Nearest {
                first: [f64::INFINITY; LANES],
                second: [f64::INFINITY; LANES],
                feature: [[f64::NAN; LANES]; 3],
                state: [0; LANES],
            };
            let mut slabs = [[Slab::default(); 2 * MAX_RADIUS + 1]; 3];
            // A point that has stopped searching is made NaN, so that no cell is nearer.
            let mut searching = *points;
            for radius in 1..=if query.exact { MAX_RADIUS } else { 1 } {
                let width = 2 * radius + 1;
                for (slabs, coordinates) in slabs.iter_mut().zip(points) {
                    for (place, slab) in slabs[..width].iter_mut().enumerate() {
                        for (lane, coordinate) in coordinates.iter().enumerate() {
                            slab.floor[lane] = coordinate.floor() + (place as f64 - radius as f64);
                            slab.scrambled[lane] = scramble(wrap(slab.floor[lane]));
                        }
                    }
                }
                for z in 0..width {
                    for y in 0..width {
                        let inside = |place| 0 < place && place < width - 1;
                        let hollow = radius > 1 && inside(y) && inside(z);
                        for x in (0..width).step_by(if hollow { width - 1 } else { 1 }) {
                            let cell = [&slabs[0][x], &slabs[1][y], &slabs[2][z]];
                            visit(seed, cell, &searching, &mut nearest);
                        }
                    }
                }
                let needed = if query.needs_second { nearest.second } else { nearest.first };
                for (x, needed) in searching[0].iter_mut().zip(needed) {
                    *x = if needed > radius as f64 { *x } else { f64::NAN };
                }
                if searching[0].iter().all(|x| x.is_nan()) {
                    break;
                }
            }
            nearest
        },
    )
}

#[inline(always)]
fn visit(seed: u32, cell: [&Slab; 3], points: &[Lanes<f64>; 3], nearest: &mut Nearest) {
    for lane in 0..LANES {
        let mut state = seeded(seed);
        for slab in cell {
            state = absorb(state, slab.scrambled[lane]);
        }
        let (mut feature, mut square) = ([0.0; 3], 0.0);
        for axis in 0..3 {
            feature[axis] = cell[axis].floor[lane] + unit(channel_hash(state, axis));
            let delta = feature[axis] - points[axis][lane];
            square += delta * delta;
        }
        let (distance, first, second) =
            (f64::sqrt(square), nearest.first[lane], nearest.second[lane]);
        let wins = distance < first;
        let loser = if wins { first } else { distance };
        nearest.first[lane] = if wins { distance } else { first };
        nearest.second[lane] = if loser < second { loser } else { second };
        nearest.state[lane] = if wins { state } else { nearest.state[lane] };
        for (best, feature) in nearest.feature.iter_mut().zip(feature) {
            best[lane] = if wins { feature } else { best[lane] };
        }
    }
}
