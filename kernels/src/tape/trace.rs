//! Recording instructions.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Class, F32, F64, Instruction, Lookup, Mask, Op, Table, U32, ValueId};
use crate::geometry::Plane;

/// The structure of a trace. Cooks that differ only in their [`Bindings`] have equal programs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// Of all the instructions, which are each hashed once, as they are recorded.
    digest: u64,
    pub(super) instructions: Vec<Instruction>,
}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

/// What a program reads in one cook.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// The bits of each [`Op::Uniform`].
    pub uniforms: Vec<u64>,
    /// The entries of every [`Table`].
    pub tables: Vec<f64>,
    /// The dense plane of each [`Op::Load`].
    pub planes: Vec<Plane>,
    /// What each [`Op::Lookup`] asks.
    pub lookups: Vec<Arc<dyn Lookup>>,
}

/// Records what is computed from its values. An instruction that repeats an earlier one, operands
/// included, gives the earlier result.
#[derive(Debug, Default)]
pub struct Trace(RefCell<State>);

#[derive(Debug, Default)]
struct State {
    program: Program,
    /// The first instruction with each hash.
    known: FxHashMap<u64, usize>,
    bindings: Bindings,
    tables: FxHashMap<Vec<u64>, Table>,
    /// The values stored since the last filter, with their planes.
    stored: FxHashMap<ValueId, u32>,
    stores: u32,
    tallies: u32,
    stage: usize,
    literals_vary: bool,
}

impl Trace {
    /// An empty trace, with room for a typical pipeline.
    pub fn new() -> Self {
        let trace = Self::default();
        let mut state = trace.0.borrow_mut();
        state.program.instructions.reserve(96);
        state.known.reserve(96);
        drop(state);
        trace
    }

    /// Records an instruction and returns its results.
    pub(super) fn emit<const N: usize>(&self, op: Op, operands: &[ValueId]) -> [ValueId; N] {
        debug_assert_eq!(op.results().1, N);
        let place = self.record(op, operands);
        std::array::from_fn(|result| ValueId::new(place, result))
    }

    fn record(&self, op: Op, operands: &[ValueId]) -> usize {
        let State { program: Program { digest, instructions }, known, .. } =
            &mut *self.0.borrow_mut();
        let (hash, next) = (FxBuildHasher.hash_one((op, operands)), instructions.len());
        if !matches!(op, Op::Keep | Op::Store(_) | Op::Uniform(..) | Op::Load(_) | Op::Lookup(..)) {
            // Where two instructions have one hash, the second merely goes unshared.
            let first = *known.entry(hash).or_insert(next);
            if instructions.get(first).is_some_and(|it| it.op == op && *it.operands == *operands) {
                return first;
            }
        }
        *digest = FxBuildHasher.hash_one((*digest, hash));
        instructions.push(Instruction::new(op, operands));
        next
    }

    /// The operand of the instruction that made `value`, if that was `op`.
    pub(super) fn undo(&self, op: Op, value: ValueId) -> Option<ValueId> {
        let instruction = &self.0.borrow().program.instructions[value.instruction()];
        (instruction.op == op).then(|| instruction.operands[0])
    }

    pub(super) fn op(&self, value: ValueId) -> Op {
        self.0.borrow().program.instructions[value.instruction()].op
    }

    pub(super) fn bind_lookup(&self, lookup: Arc<dyn Lookup>) -> u32 {
        push(&mut self.0.borrow_mut().bindings.lookups, lookup)
    }

    pub(super) fn next_tally(&self) -> u32 {
        let tallies = &mut self.0.borrow_mut().tallies;
        std::mem::replace(tallies, *tallies + 1)
    }

    fn leaf(&self, op: Op) -> ValueId {
        self.emit::<1>(op, &[])[0]
    }

    fn slot(&self, class: Class, bits: u64) -> ValueId {
        let slot = push(&mut self.0.borrow_mut().bindings.uniforms, bits);
        self.leaf(Op::Uniform(class, slot))
    }

    fn constant(&self, class: Class, bits: u64) -> ValueId {
        let varies = self.0.borrow().literals_vary;
        if varies { self.slot(class, bits) } else { self.leaf(Op::Literal(class, bits)) }
    }

    /// Says whether literals are recorded as uniforms, and tables kept apart, so that the program
    /// depends neither on their numbers nor on which of them are equal. It returns what held before.
    pub fn vary_literals(&self, vary: bool) -> bool {
        std::mem::replace(&mut self.0.borrow_mut().literals_vary, vary)
    }

    /// A word that is part of the program, shared with every other of the same bits.
    pub fn literal_word(&self, word: u32) -> U32<'_> {
        U32::new(self, self.constant(Class::Word, word.into()))
    }

    /// An f32 that is part of the program.
    pub fn literal_f32(&self, value: f32) -> F32<'_> {
        self.literal_word(value.to_bits()).as_f32()
    }

    /// An f64 that is part of the program.
    pub fn literal(&self, value: f64) -> F64<'_> {
        F64::new(self, self.constant(Class::Wide, value.to_bits()))
    }

    /// A mask that is part of the program.
    pub fn literal_mask(&self, set: bool) -> Mask<'_> {
        Mask::new(self, self.literal_word(if set { u32::MAX } else { 0 }).id)
    }

    /// A word that may differ in the next cook, in a slot of its own.
    pub fn uniform_word(&self, word: u32) -> U32<'_> {
        U32::new(self, self.slot(Class::Word, word.into()))
    }

    /// An f64 that may differ in the next cook, in a slot of its own.
    pub fn uniform(&self, value: f64) -> F64<'_> {
        F64::new(self, self.slot(Class::Wide, value.to_bits()))
    }

    /// Each input element's word of a plane.
    pub fn load(&self, plane: &Plane) -> U32<'_> {
        if let Some(word) = plane.as_uniform() {
            return self.uniform_word(word);
        }
        let slot = push(&mut self.0.borrow_mut().bindings.planes, plane.clone());
        U32::new(self, self.leaf(Op::Load(slot)))
    }

    /// Each element's index in the input.
    pub fn index(&self) -> U32<'_> {
        U32::new(self, self.leaf(Op::Index))
    }

    /// A table of numbers, shared with every other of the same entries.
    pub fn table(&self, entries: &[f64]) -> Table {
        let State { bindings, tables, literals_vary, .. } = &mut *self.0.borrow_mut();
        let mut add = || {
            let start = bindings.tables.len() as u32;
            bindings.tables.extend(entries);
            Table { start, len: entries.len() as u32 }
        };
        if *literals_vary {
            return add();
        }
        *tables.entry(bytemuck::cast_slice(entries).to_vec()).or_insert_with(add)
    }

    /// Fails the run unless `condition` holds for every element that has survived so far.
    pub fn require(&self, condition: Mask) {
        let [] = self.emit(Op::Require, &[condition.id]);
    }

    /// Drops the elements for which `condition` does not hold, and starts the next stage.
    pub fn keep(&self, condition: Mask) {
        let [] = self.emit(Op::Keep, &[condition.id]);
        let mut state = self.0.borrow_mut();
        state.stage += 1;
        state.stored.clear();
    }

    /// How many filters there have been.
    pub fn stage(&self) -> usize {
        self.0.borrow().stage
    }

    /// Asks for a plane of the survivors' words, and returns its place in the results.
    pub fn store(&self, word: U32) -> usize {
        let mut state = self.0.borrow_mut();
        let next = state.stores;
        let plane = *state.stored.entry(word.id).or_insert(next);
        state.stores += u32::from(plane == next);
        drop(state);
        if plane == next {
            let [] = self.emit(Op::Store(plane), &[word.id]);
        }
        plane as usize
    }

    /// Asks for each element's translation · rotation · scale as a matrix.
    pub fn store_transform(&self, position: [F32; 3], rotation: [F32; 4], scale: [F32; 3]) {
        assert_eq!(
            self.stage(),
            0,
            "transforms are written in place, so their count must be known"
        );
        let pose: Vec<_> = rotation.iter().chain(&scale).map(|value| value.id).collect();
        let basis: [_; 9] = self.emit(Op::Matrix, &pose);
        let [] =
            self.emit(Op::StoreTransform, &[&basis[..], &position.map(|axis| axis.id)].concat());
    }

    /// Takes what has been recorded.
    pub fn finish(&self) -> (Program, Bindings) {
        let state = self.0.take();
        (state.program, state.bindings)
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
