//! Giving each value a register.

use smallvec::SmallVec;

use super::registers::{CHUNKS, Register};
use super::{Class, Op, Scheduled, ValueId};

/// An instruction over registers.
#[derive(Debug)]
pub(super) struct Step {
    pub op: Op,
    /// Its word operands. After a filter's mask come the words that it must compact.
    pub words: SmallVec<[Register; 4]>,
    /// Its f64 operands, or those that a filter must compact.
    pub wides: SmallVec<[Register; 4]>,
    pub results: SmallVec<[Register; 4]>,
}

/// The registers of one class.
#[derive(Default)]
struct File {
    chunks: u32,
    /// The most recently freed is reused first, as it is still in the cache.
    free: Vec<Register>,
    live: Vec<Register>,
}

impl File {
    fn take(&mut self, uniform: bool) -> Register {
        if uniform {
            self.chunks += 1;
            return Register::uniform(self.chunks - 1);
        }
        let register = self.free.pop().unwrap_or_else(|| {
            self.chunks += CHUNKS as u32;
            Register::varying(self.chunks - CHUNKS as u32)
        });
        self.live.push(register);
        register
    }

    fn release(&mut self, register: Register) {
        if let Some(place) = self.live.iter().rposition(|&live| live == register) {
            self.free.push(self.live.swap_remove(place));
        }
    }
}

/// The steps, and how many chunks of words and of f64 they use.
pub(super) fn allocate(schedule: &[Scheduled]) -> (Vec<Step>, [usize; 2]) {
    let mut first_result = Vec::with_capacity(schedule.len());
    let mut last_use = Vec::new();
    for (place, Scheduled { instruction, .. }) in schedule.iter().enumerate() {
        first_result.push(last_use.len());
        last_use.extend(std::iter::repeat_n(place, instruction.op.results().1));
        for value in &instruction.operands {
            last_use[first_result[value.instruction()] + value.result()] = place;
        }
    }
    let last_use = |value: ValueId| last_use[first_result[value.instruction()] + value.result()];

    let mut files = [File::default(), File::default()];
    let mut steps: Vec<Step> = Vec::with_capacity(schedule.len());
    for (place, Scheduled { instruction, stage }) in schedule.iter().enumerate() {
        let op = instruction.op;
        let mut operands = [SmallVec::new(), SmallVec::new()];
        // The rest read a chunk before they write it, so that a result may replace an operand.
        let needs_own_results = matches!(op, Op::Transcendental(_));
        let mut spent = SmallVec::<[_; 2]>::new();
        for &value in &instruction.operands {
            let source = &steps[value.instruction()];
            let (class, register) =
                (source.op.results().0 as usize, source.results[value.result()]);
            operands[class].push(register);
            match last_use(value) == place {
                true if needs_own_results => spent.push(register),
                true => files[class].release(register),
                false => {}
            }
        }
        if op == Op::Keep {
            for class in [Class::Word, Class::Wide] {
                operands[class as usize].extend(files[class as usize].live.iter().copied());
            }
        }
        let (class, count) = op.results();
        let file = &mut files[class as usize];
        let results: SmallVec<_> = (0..count).map(|_| file.take(stage.is_none())).collect();
        spent.into_iter().for_each(|register| file.release(register));
        for (result, &register) in results.iter().enumerate() {
            if last_use(ValueId::new(place, result)) == place {
                file.release(register);
            }
        }
        let [words, wides] = operands;
        steps.push(Step { op, words, wides, results });
    }
    (steps, files.map(|file| file.chunks as usize))
}
