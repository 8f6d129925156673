//! The nearest point of a small cloud, by measuring every one, with a query in each lane.

use std::hint::select_unpredictable as select;

use glam::DVec3;

use super::MISS;
use crate::isa::{Isa, LANES};

/// With more sources than this, a tree is quicker.
pub(super) const SMALL: usize = 1024;

/// For each query, the nearest of `sources` within its squared limit (the lowest on a tie) or
/// [`MISS`]. The sources are finite and in ascending order.
#[allow(clippy::needless_range_loop)]
pub(super) fn nearest(
    isa: Isa,
    sources: &[(DVec3, u32)],
    queries: [[f64; LANES]; 3],
    limits: [f64; LANES],
) -> [u32; LANES] {
    let [xs, ys, zs] = queries;
    isa.run(
        #[inline(always)]
        move || {
            // Indices are as wide as distances, so that one comparison selects both.
            let (mut best, mut found) = (limits, [u64::from(MISS); LANES]);
            for &(source, index) in sources.iter().rev() {
                for lane in 0..LANES {
                    let squared =
                        (source - DVec3::new(xs[lane], ys[lane], zs[lane])).length_squared();
                    found[lane] = select(squared <= best[lane], index.into(), found[lane]);
                    best[lane] = select(squared <= best[lane], squared, best[lane]);
                }
            }
            found.map(|index| index as u32)
        },
    )
}
