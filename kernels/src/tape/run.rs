//! Feeding elements through a tape: morsels across threads, blocks within a morsel.

use std::cell::RefCell;
use std::ops::Range;

use glam::Mat4;

use super::lookup::{self, Operands};
use super::registers::{Arena, Register, Registers, lanes, lanes_mut};
use super::sink::Sink;
use super::survivors::{self, PartialPlane, Survivors};
use super::{Bindings, Class, Op, Tape, ValueId, compact, eval, matrices};
use crate::geometry::Plane;
use crate::isa::{BLOCK, Isa, LANES};
use crate::memory::prefetch;
use crate::{Exec, Fault, MORSEL, Result};

/// What a tape stored.
#[derive(Debug)]
pub struct Results {
    /// How many elements reached each stage. The first is the input's length.
    pub counts: Vec<usize>,
    /// The plane of each [`Op::Store`], as long as its stage's count.
    pub planes: Vec<Plane>,
    /// The matrices of [`Op::StoreTransform`], if there is one, as 16 words each.
    pub transforms: Option<Plane>,
    /// The key of each [`Op::Tally`].
    pub tallies: Vec<u32>,
}

/// Why a morsel stopped.
enum Stop {
    Unmet,
    Fault(Fault),
}

impl<T: Into<Fault>> From<T> for Stop {
    fn from(fault: T) -> Self {
        Self::Fault(fault.into())
    }
}

/// A morsel's elements, and its part of each result whose length is known beforehand.
struct Morsel<'a> {
    range: Range<usize>,
    planes: Vec<&'a mut [u32]>,
    transforms: &'a mut [Mat4],
    sink: Sink,
}

#[derive(Default)]
struct Scratch {
    arena: Arena,
    staged: Vec<Vec<u32>>,
    operands: Box<Operands>,
}

thread_local! {
    /// A morsel starts no parallel work, so nothing can re-enter this while it is borrowed.
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Tape {
    /// Runs the tape over `len` elements. It is `None` if an [`Op::Require`] was not met, or a
    /// lookup gave up.
    pub fn run(&self, exec: &Exec, len: usize, bindings: &Bindings) -> Result<Option<Results>> {
        let len_if = |wanted| if wanted { len } else { 0 };
        let words = self.stores.iter().filter(|&&stage| stage == Some(0)).count();
        let bytes =
            len_if(self.stores_transforms) * size_of::<Mat4>() + len * words * size_of::<u32>();
        exec.admit_result(bytes as f64)?;
        let in_place =
            self.stores.iter().map(|&stage| exec.buffer::<u32>(len_if(stage == Some(0))));
        let mut in_place = in_place.collect::<Result<Vec<_>>>()?;
        let mut transforms = exec.buffer::<Mat4>(len_if(self.stores_transforms))?;

        let mut plane_parts: Vec<_> =
            in_place.iter_mut().map(|plane| plane.chunks_mut(MORSEL)).collect();
        let mut transform_parts = transforms.chunks_mut(MORSEL);
        // With no elements there is still one morsel, for the uniform planes.
        let mut morsels = (0..len.max(1)).step_by(MORSEL).map(|start| Morsel {
            range: start..len.min(start + MORSEL),
            planes: plane_parts.iter_mut().map(|parts| parts.next().unwrap_or_default()).collect(),
            transforms: transform_parts.next().unwrap_or_default(),
            sink: Sink::new(bytes),
        });
        let run = |morsel| {
            SCRATCH.with_borrow_mut(|scratch| self.morsel(exec.isa, bindings, morsel, scratch))
        };
        let (mut counts, mut tallies) = (vec![0; self.stages], vec![0; self.folds.len()]);
        let mut filtered: Vec<PartialPlane> =
            self.stores.iter().map(|_| PartialPlane::default()).collect();
        let wave = if self.stages > 1 { survivors::wave(exec) } else { usize::MAX };
        let last = loop {
            let parts = match exec.workers.map(morsels.by_ref().take(wave), run) {
                Ok(parts) => parts,
                Err(Stop::Unmet) => return Ok(None),
                Err(Stop::Fault(fault)) => return Err(fault),
            };
            let (mut parts, keys): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
            for (slot, (tally, fold)) in tallies.iter_mut().zip(&self.folds).enumerate() {
                *tally = keys.iter().fold(*tally, |all, keys| fold.join(all, keys[slot]));
            }
            for part in &parts {
                counts.iter_mut().zip(&part.counts).for_each(|(count, more)| *count += more);
            }
            for (plane, growing) in filtered.iter_mut().enumerate() {
                if let Some(1..) = self.stores[plane] {
                    let parts: Vec<_> = parts.iter().map(|part| part.plane(plane)).collect();
                    growing.extend(exec, &parts, counts[0], len)?;
                }
            }
            if counts[0] == len {
                break parts.swap_remove(0);
            }
        };

        let planes = in_place.into_iter().zip(filtered).enumerate();
        let planes = planes.map(|(plane, (written, filtered))| match self.stores[plane] {
            None => Ok(Plane::Uniform(last.plane(plane)[0])),
            Some(0) => Ok(written.into()),
            Some(_) => filtered.finish(exec).map(Plane::from),
        });
        let planes = planes.collect::<Result<_>>()?;
        let transforms = self.stores_transforms.then(|| transforms.cast::<u32>().into());
        Ok(Some(Results { counts, planes, transforms, tallies }))
    }

    /// The bits of values that are the same for every element, for a back end that runs the rest.
    pub fn uniform_bits(&self, isa: Isa, bindings: &Bindings, values: &[ValueId]) -> Vec<u64> {
        SCRATCH.with_borrow_mut(|scratch| {
            let mut registers = scratch.arena.registers(self.chunks);
            self.run_prologue(isa, bindings, &mut registers, |_, _| ());
            let bits = |value: &ValueId| {
                let step = &self.steps[value.instruction()];
                let chunk = step.results[value.result()].chunk(0);
                match step.op.results().0 {
                    Class::Word => registers.words[chunk][0].into(),
                    Class::Wide => registers.wides[chunk][0].to_bits(),
                }
            };
            values.iter().map(bits).collect()
        })
    }

    fn run_prologue(
        &self,
        isa: Isa,
        bindings: &Bindings,
        registers: &mut Registers,
        mut store: impl FnMut(usize, u32),
    ) {
        for step in &self.steps[..self.prologue] {
            match step.op {
                Op::Store(plane) => {
                    store(plane as usize, registers.words[step.words[0].chunk(0)][0])
                }
                _ => eval::compute(isa, registers, step, 1, bindings),
            }
        }
    }

    fn morsel(
        &self,
        isa: Isa,
        bindings: &Bindings,
        mut morsel: Morsel,
        scratch: &mut Scratch,
    ) -> Result<(Survivors, Vec<u32>), Stop> {
        scratch.staged.resize_with(scratch.staged.len().max(self.stores.len()), Vec::new);
        let staged = &mut scratch.staged[..self.stores.len()];
        staged.iter_mut().for_each(Vec::clear);
        let registers = &mut scratch.arena.registers(self.chunks);
        self.run_prologue(isa, bindings, registers, |plane, word| staged[plane].push(word));

        let (mut counts, mut tallies) = (vec![0; self.stages], vec![0; self.folds.len()]);
        counts[0] = morsel.range.len();
        for start in morsel.range.clone().step_by(BLOCK) {
            let (offset, mut stage) = (start - morsel.range.start, 0);
            let mut len = BLOCK.min(morsel.range.end - start);
            for step in &self.steps[self.prologue..] {
                let chunks = len.div_ceil(LANES);
                match step.op {
                    Op::Load(plane) => {
                        let (present, padding) =
                            lanes_mut(registers.words, step.results[0], chunks).split_at_mut(len);
                        let words = bindings.planes[plane as usize].words();
                        words.read(start, present);
                        // A tape reads too many planes in turn for the hardware to guess the next block.
                        let next = words.dense().and_then(|words| words.get(start + BLOCK..));
                        next.unwrap_or_default()
                            .iter()
                            .take(BLOCK)
                            .step_by(LANES)
                            .for_each(prefetch);
                        // Stale lanes would send whole chunks down the kernels' rare, slow paths.
                        padding.fill(0);
                    }
                    Op::Index => number(
                        isa,
                        lanes_mut(registers.words, step.results[0], chunks),
                        start as u32,
                    ),
                    Op::Lookup(_, slot) => {
                        let asked = &*bindings.lookups[slot as usize];
                        if !lookup::answer(
                            isa,
                            asked,
                            (registers, &mut scratch.operands),
                            step,
                            len,
                        ) {
                            return Err(Stop::Unmet);
                        }
                    }
                    Op::Tally(fold, slot) => {
                        let key = fold.key(isa, distinct_lanes(registers, step.words[0], len));
                        tallies[slot as usize] = fold.join(tallies[slot as usize], key);
                    }
                    Op::Require if all_set(isa, registers, step.words[0], len) => {}
                    Op::Require => return Err(Stop::Unmet),
                    Op::Keep => {
                        (len, stage) = (compact::keep(isa, registers, step, len), stage + 1);
                        counts[stage] += len;
                        if len == 0 {
                            break;
                        }
                    }
                    Op::Store(plane) => {
                        let words = &lanes(registers.words, step.words[0], chunks)[..len];
                        match stage {
                            0 => morsel
                                .sink
                                .copy(&mut morsel.planes[plane as usize][offset..][..len], words),
                            _ => staged[plane as usize].extend_from_slice(words),
                        }
                    }
                    Op::StoreTransform => matrices::store(
                        isa,
                        registers,
                        step,
                        &morsel.sink,
                        &mut morsel.transforms[offset..][..len],
                    ),
                    _ => eval::compute(isa, registers, step, chunks, bindings),
                }
            }
        }
        Ok((Survivors::new(counts, staged)?, tallies))
    }
}

fn number(isa: Isa, lanes: &mut [u32], first: u32) {
    isa.run(
        #[inline(always)]
        || lanes.iter_mut().enumerate().for_each(|(lane, index)| *index = first + lane as u32),
    );
}

/// The first `len` words of a register, or one if it is uniform.
fn distinct_lanes<'a>(registers: &'a Registers, register: Register, len: usize) -> &'a [u32] {
    let len = if register.is_uniform() { 1 } else { len };
    &lanes(registers.words, register, len.div_ceil(LANES))[..len]
}

fn all_set(isa: Isa, registers: &Registers, mask: Register, len: usize) -> bool {
    let lanes = distinct_lanes(registers, mask, len);
    isa.run(
        #[inline(always)]
        || lanes.iter().fold(u32::MAX, |all, &set| all & set) != 0,
    )
}
