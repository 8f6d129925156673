//! Conversions between f32 and f64 that need no step of their own.
//!
//! Most instructions can widen an operand as they read it and narrow a result as they write it.
//! That saves a pass over the block, and the value takes half the room in the cache.

use super::{Class, Op, Scheduled, Transcendental, ValueId};

/// With more readers than this, widening once is less work than widening in each.
const FEW_READS: usize = 2;

/// How a value is read.
#[derive(Clone, Copy, Default)]
struct Reads {
    count: usize,
    /// Whether any reader cannot widen it.
    needs_wide: bool,
}

/// For each instruction, whether it is a conversion that its neighbours will do instead. `number`
/// gives each result its place among all the `values`.
pub(super) fn absorbed(
    schedule: &[Scheduled],
    values: usize,
    number: impl Fn(ValueId) -> usize,
) -> Vec<bool> {
    let mut reads = vec![Reads::default(); values];
    for Scheduled { instruction, .. } in schedule {
        let needs_wide = !converts(instruction.op);
        for &value in &instruction.operands {
            let reads = &mut reads[number(value)];
            *reads = Reads { count: reads.count + 1, needs_wide: reads.needs_wide | needs_wide };
        }
    }
    let is_absorbed = |(place, Scheduled { instruction, stage }): (usize, &Scheduled)| match (
        instruction.op,
        stage,
    ) {
        (Op::Widen, Some(_)) => {
            let reads = reads[number(ValueId::new(place, 0))];
            !reads.needs_wide && reads.count <= FEW_READS
        }
        (Op::Narrow, Some(_)) => {
            let value = instruction.operands[0];
            let source = schedule[value.instruction()].instruction.op;
            reads[number(value)].count == 1 && narrows(source)
        }
        _ => false,
    };
    schedule.iter().enumerate().map(is_absorbed).collect()
}

/// Whether an instruction's f64 operands and results may all be in registers of words.
fn converts(op: Op) -> bool {
    use Op::*;
    match op {
        Arithmetic(class, _) | Compare(class, _) | Select(class) => class == Class::Wide,
        FromU32 | FromI32 | Wrap | Ramp(_) | Entry(_) | Rank(_) => true,
        Euler | Rotate | Product | Orient(_) => true,
        _ => false,
    }
}

/// Whether its results may.
fn narrows(op: Op) -> bool {
    converts(op) || matches!(op, Op::Transcendental(Transcendental::Sin | Transcendental::Cos))
}
