//! Instructions that read a table.

use std::hint::select_unpredictable as select;

use super::alloc::Step;
use super::registers::Registers;
use super::{Bindings, Table};
use crate::isa::{Isa, LANES};

/// Up to this many stops, trying every segment on all lanes beats a search for each lane.
const FEW_STOPS: usize = 24;

impl Bindings {
    /// The entries of a table.
    pub fn table(&self, table: Table) -> &[f64] {
        &self.tables[table.start as usize..][..table.len as usize]
    }
}

/// Evaluates [`Op::Ramp`](super::Op::Ramp).
#[allow(clippy::needless_range_loop)]
pub(super) fn ramp(isa: Isa, registers: &mut Registers, step: &Step, chunks: usize, table: &[f64]) {
    let (stops, _) = table.as_chunks::<2>();
    let (first, second, last) = (stops[0], stops[1.min(stops.len() - 1)], stops[stops.len() - 1]);
    let (wides, operand, result) = (&mut *registers.wides, step.wides[0], step.results[0]);
    isa.run(
        #[inline(always)]
        move || {
            for chunk in 0..chunks {
                let t = wides[operand.chunk(chunk)];
                let [mut from, mut low] = [[first[0]; LANES], [first[1]; LANES]];
                let [mut to, mut high] = [[second[0]; LANES], [second[1]; LANES]];
                if stops.len() <= FEW_STOPS {
                    for end in 2..stops.len() {
                        let (start, end) = (stops[end - 1], stops[end]);
                        for i in 0..LANES {
                            let reached = start[0] < t[i];
                            from[i] = select(reached, start[0], from[i]);
                            low[i] = select(reached, start[1], low[i]);
                            to[i] = select(reached, end[0], to[i]);
                            high[i] = select(reached, end[1], high[i]);
                        }
                    }
                } else {
                    for i in 0..LANES {
                        let end =
                            stops.partition_point(|stop| stop[0] < t[i]).clamp(1, stops.len() - 1);
                        ([from[i], low[i]], [to[i], high[i]]) = (stops[end - 1], stops[end]);
                    }
                }
                let mut out = [0.0; LANES];
                for i in 0..LANES {
                    let between =
                        low[i] + (high[i] - low[i]) * ((t[i] - from[i]) / (to[i] - from[i]));
                    out[i] = select(
                        t[i] <= first[0],
                        first[1],
                        select(t[i] >= last[0], last[1], between),
                    );
                }
                wides[result.chunk(chunk)] = out;
            }
        },
    );
}
