//! Hashing words, of which the seed and the salt are usually the same for every element.

use super::alloc::Step;
use super::registers::{Lane, Registers};
use crate::hash::{absorb, finish, scramble, start};
use crate::isa::{Isa, LANES};

/// Evaluates [`Op::Hash`](super::Op::Hash), doing the uniform words' share once for the block.
#[allow(clippy::needless_range_loop)]
pub(super) fn combine(isa: Isa, registers: &mut Registers, step: &Step, chunks: usize) {
    let (mut operands, result) = (&step.words[..], step.results[0]);
    let mut seeded = start(operands.len() as u32);
    while let Some(seed) = operands.first().filter(|operand| operand.is_uniform()) {
        seeded = absorb(seeded, scramble(registers.words[seed.chunk(0)][0]));
        operands = &operands[1..];
    }
    let mut salts = [0; 4];
    for (salt, operand) in salts.iter_mut().zip(operands) {
        *salt = scramble(registers.words[operand.chunk(0)][0]);
    }
    let registers = registers.lend();
    isa.run(
        #[inline(always)]
        move || {
            let registers = &mut { registers };
            for chunk in 0..chunks {
                let mut states = [seeded; LANES];
                for k in 0..operands.len().min(salts.len()) {
                    let mut scrambled = [salts[k]; LANES];
                    if !operands[k].is_uniform() {
                        let words = u32::read(registers, operands[k], chunk);
                        for i in 0..LANES {
                            scrambled[i] = scramble(words[i]);
                        }
                    }
                    for i in 0..LANES {
                        states[i] = absorb(states[i], scrambled[i]);
                    }
                }
                for i in 0..LANES {
                    states[i] = finish(states[i]);
                }
                u32::write(registers, result, chunk, states);
            }
        },
    );
}
