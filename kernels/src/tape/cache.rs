//! Compiled tapes, kept by their structure.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::alloc::{Step, allocate};
use super::schedule::schedule;
use super::{Fold, Op, Program, Scheduled};
use crate::geometry::Derived;

/// An editor makes a new program for every keystroke. Past either of these, the cache starts afresh.
const MOST_TAPES: usize = 4096;
const MOST_BYTES: usize = 32 << 20;

/// A program that is ready to run.
#[derive(Debug)]
pub struct Tape {
    schedule: Vec<Scheduled>,
    pub(super) steps: Vec<Step>,
    /// How many steps at the front are the same for every element.
    pub(super) prologue: usize,
    /// How many chunks of words and of f64 the registers take.
    pub(super) chunks: [usize; 2],
    /// The stage of each stored plane, or `None` for a uniform one.
    pub(super) stores: Vec<Option<usize>>,
    pub(super) stages: usize,
    pub(super) stores_transforms: bool,
    /// How each tally is summed up.
    pub(super) folds: Vec<Fold>,
    derived: Derived,
}

impl Tape {
    /// Schedules a program and gives out its registers.
    pub fn compile(program: &Program) -> Self {
        let schedule = schedule(program);
        let (steps, chunks) = allocate(&schedule);
        let mut stores = Vec::new();
        for Scheduled { instruction, stage } in &schedule {
            if let Op::Store(plane) = instruction.op {
                stores.resize(stores.len().max(plane as usize + 1), None);
                stores[plane as usize] = *stage;
            }
        }
        let count = |op| steps.iter().filter(|step| step.op == op).count();
        let (stages, stores_transforms) = (count(Op::Keep) + 1, count(Op::StoreTransform) > 0);
        let prologue = schedule.partition_point(|scheduled| scheduled.stage.is_none());
        // Effects keep their order, which is that of their slots.
        let fold = |step: &Step| if let Op::Tally(fold, _) = step.op { Some(fold) } else { None };
        let (folds, derived) = (steps.iter().filter_map(fold).collect(), Derived::default());
        Self {
            schedule,
            steps,
            prologue,
            chunks,
            stores,
            stages,
            stores_transforms,
            folds,
            derived,
        }
    }

    /// What other back ends have made of it.
    pub fn derived(&self) -> &Derived {
        &self.derived
    }

    /// The live instructions, in the order they run.
    pub fn schedule(&self) -> &[Scheduled] {
        &self.schedule
    }

    /// Whether it has an [`Op::StoreTransform`].
    pub fn stores_transforms(&self) -> bool {
        self.stores_transforms
    }

    /// Whether it does nothing that differs between elements.
    pub fn is_uniform(&self) -> bool {
        self.prologue == self.schedule.len()
    }
}

/// Compiles each distinct program once.
#[derive(Debug, Default)]
pub struct TapeCache {
    tapes: RwLock<FxHashMap<Program, Arc<Tape>>>,
    compiled: AtomicUsize,
    /// It changes only while `tapes` is locked for writing.
    bytes: AtomicUsize,
}

impl TapeCache {
    /// The tape of a program.
    pub fn get(&self, program: Program) -> Arc<Tape> {
        if let Some(tape) = self.tapes.read().get(&program) {
            return Arc::clone(tape);
        }
        let tape = Arc::new(Tape::compile(&program));
        let bytes = room(&program.instructions) + room(&tape.schedule) + room(&tape.steps);
        let mut tapes = self.tapes.write();
        let is_full = self.size_in_bytes() + bytes > MOST_BYTES;
        if (tapes.len() >= MOST_TAPES || is_full) && !tapes.contains_key(&program) {
            tapes.clear();
            self.bytes.store(0, Ordering::Relaxed);
        }
        Arc::clone(tapes.entry(program).or_insert_with(|| {
            self.compiled.fetch_add(1, Ordering::Relaxed);
            self.bytes.fetch_add(bytes, Ordering::Relaxed);
            tape
        }))
    }

    /// How many tapes it has taken in.
    pub fn compiled(&self) -> usize {
        self.compiled.load(Ordering::Relaxed)
    }

    /// About how much memory its programs and tapes take.
    pub fn size_in_bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }
}

fn room<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tape::Trace;

    #[test]
    fn long_tapes_do_not_pile_up() {
        let cache = TapeCache::default();
        for program in 0..12_u8 {
            let trace = Trace::new();
            let sum = (0..20_000).fold(trace.index().unit(), |sum, _| sum + f32::from(program));
            trace.store(sum.as_word());
            cache.get(trace.finish().0);
            assert!((1..=MOST_BYTES).contains(&cache.size_in_bytes()));
        }
        assert!(cache.tapes.read().len() < cache.compiled());
    }
}
