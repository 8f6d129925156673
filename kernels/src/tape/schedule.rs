//! Deciding which instructions run, and when.

use super::{Instruction, Op, Program, ValueId};
use crate::sort::counting_sort;

/// A live instruction, and when it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scheduled {
    /// Its operands refer to places in the schedule.
    pub instruction: Instruction,
    /// How many filters come before it. `None` if it is the same for every element, and so runs
    /// once, before the rest.
    pub stage: Option<usize>,
}

/// Drops dead instructions and puts each live one in the first stage that needs it, so that work
/// which only survivors use is only done for them.
pub(super) fn schedule(program: &Program) -> Vec<Scheduled> {
    const DEAD: usize = usize::MAX;
    let instructions = &program.instructions;
    let mut uniform = Vec::with_capacity(instructions.len());
    let mut needed = Vec::with_capacity(instructions.len());
    let mut stage = 0;
    for Instruction { op, operands } in instructions {
        // A guard on a uniform value must still pass when no element reaches it.
        let per_element = op.reads_input()
            || matches!(op, Op::Lookup(..))
            || (op.is_effect() && !matches!(op, Op::Store(_)));
        uniform.push(!per_element && operands.iter().all(|value| uniform[value.instruction()]));
        needed.push(if op.is_effect() { stage } else { DEAD });
        stage += usize::from(*op == Op::Keep);
    }
    for (place, Instruction { op, operands }) in instructions.iter().enumerate().rev() {
        if op.reads_input() && needed[place] != DEAD {
            needed[place] = 0;
        }
        for value in operands {
            needed[value.instruction()] = needed[value.instruction()].min(needed[place]);
        }
    }

    let stage_of = |place: usize| (!uniform[place]).then_some(needed[place]);
    // The uniform ones, then each stage followed by its filter.
    let rank = |&place: &usize| match stage_of(place) {
        None => 0,
        Some(stage) => 1 + 2 * stage + usize::from(matches!(instructions[place].op, Op::Keep)),
    };
    let mut live = Vec::with_capacity(instructions.len());
    live.extend((0..instructions.len()).filter(|&place| needed[place] != DEAD));
    let mut order = vec![0; live.len()];
    counting_sort(std::iter::once(&live[..]), 2 * stage + 2, rank, &mut order);
    let mut moved_to = vec![0; instructions.len()];
    let scheduled = order.iter().enumerate().map(|(new, &old)| {
        moved_to[old] = new;
        let Instruction { op, operands } = &instructions[old];
        let mut instruction = Instruction::new(*op, operands);
        for value in &mut instruction.operands {
            *value = ValueId::new(moved_to[value.instruction()], value.result());
        }
        Scheduled { instruction, stage: stage_of(old) }
    });
    scheduled.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tape::{Trace, U32};

    #[test]
    fn repeats_are_shared_dead_values_dropped_and_late_work_follows_the_filter() {
        let trace = Trace::new();
        let [seed, index] = [trace.uniform_word(1), trace.index()];
        let draw = || U32::hash([U32::hash([seed]), index]);
        let _dead = draw().unit();
        let late = draw().unsigned().narrow();
        trace.keep(draw().eq(seed));
        trace.store(late.as_word());

        let scheduled = schedule(&trace.finish().0);
        let ops_at = |stage| {
            let here = scheduled.iter().filter(|s| s.stage == stage);
            here.map(|s| s.instruction.op).collect::<Vec<_>>()
        };
        assert_eq!(ops_at(None), [Op::Uniform(crate::tape::Class::Word, 0), Op::Hash]);
        assert_eq!(ops_at(Some(0)), [Op::Index, Op::Hash, Op::SameBits, Op::Keep]);
        assert_eq!(ops_at(Some(1)), [Op::FromU32, Op::Narrow, Op::Store(0)]);
    }
}
