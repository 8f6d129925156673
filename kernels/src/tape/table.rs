//! Instructions that read a table.

use std::hint::select_unpredictable as select;

use super::alloc::Step;
use super::registers::{Lane, Registers};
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
pub(super) fn ramp(isa: Isa, registers: &mut Registers, step: &Step, chunks: usize, table: &[f64]) {
    let (stops, _) = table.as_chunks::<2>();
    // Apart, so that the search's indexing does not push the other's lanes out to memory.
    let follow = if stops.len() <= FEW_STOPS { follow::<true> } else { follow::<false> };
    follow(isa, registers.lend(), step, chunks, stops);
}

#[allow(clippy::needless_range_loop)]
fn follow<const FEW: bool>(
    isa: Isa,
    registers: Registers,
    step: &Step,
    chunks: usize,
    stops: &[[f64; 2]],
) {
    let (first, second, last) = (stops[0], stops[1.min(stops.len() - 1)], stops[stops.len() - 1]);
    let (operand, result) = (step.wides[0], step.results[0]);
    isa.run(
        #[inline(always)]
        move || {
            let registers = &mut { registers };
            for chunk in 0..chunks {
                let t = f64::read(registers, operand, chunk);
                let [mut from, mut low] = [[first[0]; LANES], [first[1]; LANES]];
                let [mut to, mut high] = [[second[0]; LANES], [second[1]; LANES]];
                if FEW {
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
                f64::write(registers, result, chunk, out);
            }
        },
    );
}
