//! Giving each value a register.

use smallvec::SmallVec;

use super::registers::{CHUNKS, Register};
use super::{Class, Op, Scheduled, ValueId, conversions};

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
struct File {
    class: Class,
    chunks: u32,
    /// The most recently freed is reused first, as it is still in the cache.
    free: Vec<Register>,
    live: Vec<Register>,
}

impl File {
    fn new(class: Class) -> Self {
        Self { class, chunks: 0, free: Vec::new(), live: Vec::new() }
    }

    fn take(&mut self, uniform: bool) -> Register {
        if uniform {
            self.chunks += 1;
            return Register::uniform(self.class, self.chunks - 1);
        }
        let register = self.free.pop().unwrap_or_else(|| {
            self.chunks += CHUNKS as u32;
            Register::varying(self.class, self.chunks - CHUNKS as u32)
        });
        self.live.push(register);
        register
    }

    fn release(&mut self, register: Register) {
        if register.is_uniform() {
            return;
        }
        if let Some(place) = self.live.iter().rposition(|&live| live == register) {
            self.free.push(self.live.swap_remove(place));
        }
    }
}

/// One result of one instruction.
#[derive(Clone, Copy)]
struct Value {
    /// What its readers take it for.
    class: Class,
    /// The value whose register it is in: itself, unless it is an absorbed conversion.
    home: usize,
    last_use: usize,
    /// Until the value is made, this only says which class of register it will have.
    register: Register,
}

/// The steps, and how many chunks of words and of f64 they use. The steps that are the same for
/// every element keep their places in the schedule.
pub(super) fn allocate(schedule: &[Scheduled]) -> (Vec<Step>, [usize; 2]) {
    let mut first_result = Vec::with_capacity(schedule.len());
    let mut values = Vec::with_capacity(2 * schedule.len());
    for (last_use, Scheduled { instruction, .. }) in schedule.iter().enumerate() {
        let (first, (class, count)) = (values.len(), instruction.op.results());
        first_result.push(first);
        for home in first..first + count {
            values.push(Value { class, home, last_use, register: Register::uniform(class, 0) });
        }
    }
    let number = |value: ValueId| first_result[value.instruction()] + value.result();
    let absorbed = conversions::absorbed(schedule, values.len(), number);
    for (place, Scheduled { instruction, .. }) in schedule.iter().enumerate() {
        for &operand in &instruction.operands {
            let home = values[number(operand)].home;
            values[home].last_use = place;
            if absorbed[place] {
                values[first_result[place]].home = home;
                values[home].register = Register::uniform(Class::Word, 0);
            }
        }
    }

    let mut files = [Class::Word, Class::Wide].map(File::new);
    let mut steps: Vec<Step> = Vec::with_capacity(schedule.len());
    for (place, Scheduled { instruction, stage }) in schedule.iter().enumerate() {
        if absorbed[place] {
            continue;
        }
        let op = instruction.op;
        let empty = SmallVec::new;
        steps.push(Step { op, words: empty(), wides: empty(), results: empty() });
        let Some(Step { words, wides, results, .. }) = steps.last_mut() else { continue };
        let release_spent = |files: &mut [File; 2], values: &[Value]| {
            for &operand in &instruction.operands {
                let Value { last_use, register, .. } = values[values[number(operand)].home];
                if last_use == place {
                    files[register.class() as usize].release(register);
                }
            }
        };
        for &operand in &instruction.operands {
            let Value { class, home, .. } = values[number(operand)];
            if class == Class::Word { &mut *words } else { &mut *wides }
                .push(values[home].register);
        }
        // The rest read a chunk before they write it, so that a result may replace an operand.
        let needs_own_results = matches!(op, Op::Transcendental(_));
        if !needs_own_results {
            release_spent(&mut files, &values);
        }
        if op == Op::Keep {
            words.extend_from_slice(&files[Class::Word as usize].live);
            wides.extend_from_slice(&files[Class::Wide as usize].live);
        }
        let own = first_result[place]..first_result[place] + op.results().1;
        for Value { register, .. } in &mut values[own.clone()] {
            *register = files[register.class() as usize].take(stage.is_none());
            results.push(*register);
        }
        if needs_own_results {
            release_spent(&mut files, &values);
        }
        for unread in values[own].iter().filter(|value| value.last_use == place) {
            files[unread.register.class() as usize].release(unread.register);
        }
    }
    (steps, files.map(|file| file.chunks as usize))
}
