//! Evaluating one instruction over a block.

use std::hint::select_unpredictable as select;
use std::ops::Range;

use glam::DVec3;

use super::alloc::Step;
use super::registers::{CHUNKS, Lane, Register, Registers, first, lanes, lanes_mut};
use super::{Arithmetic, Bindings, Class, Comparison, Op, Transcendental, hashing, table};
use crate::isa::{Isa, LANES};
use crate::math::{self, block, rounded};
use crate::noise::{self, Axis, Sampling};
use crate::{hash, rotation};

#[inline(always)]
fn mask(set: bool) -> u32 {
    u32::from(set).wrapping_neg()
}

#[inline(always)]
fn single(word: u32) -> f32 {
    f32::from_bits(word)
}

#[inline(always)]
fn widen(word: u32) -> f64 {
    single(word).into()
}

#[inline(always)]
fn narrow(value: f64) -> u32 {
    (value as f32).to_bits()
}

/// Runs an instruction that depends on its operands alone.
pub(super) fn compute(
    isa: Isa,
    registers: &mut Registers,
    step: &Step,
    chunks: usize,
    bindings: &Bindings,
) {
    macro_rules! each {
        (|$words:pat_param, $wides:pat_param| $results:expr) => {
            registers.map(
                isa,
                step,
                chunks,
                #[inline(always)]
                |$words: [u32; _], $wides: [f64; _]| $results,
            )
        };
    }
    // One formula for both classes of float.
    macro_rules! float {
        ($class:expr, |$($x:ident),+| $single:expr, $wide:expr) => {
            match $class {
                Class::Word => each!(|[$($x),+], []| { $(let $x = single($x);)+ [$single] }),
                Class::Wide => each!(|[], [$($x),+]| [$wide]),
            }
        };
        ($class:expr, |$($x:ident),+| mask $test:expr) => { float!($class, |$($x),+| mask($test), mask($test)) };
        ($class:expr, |$($x:ident),+| $value:expr) => { float!($class, |$($x),+| $value.to_bits(), $value) };
    }

    match step.op {
        Op::Literal(class, bits) => broadcast(registers, step, class, bits),
        Op::Uniform(class, slot) => {
            broadcast(registers, step, class, bindings.uniforms[slot as usize])
        }

        Op::Arithmetic(class, op) => match op {
            Arithmetic::Add => float!(class, |a, b| a + b),
            Arithmetic::Sub => float!(class, |a, b| a - b),
            Arithmetic::Mul => float!(class, |a, b| a * b),
            Arithmetic::Div => float!(class, |a, b| a / b),
            Arithmetic::Min => float!(class, |a, b| math::min32(a, b).to_bits(), math::min(a, b)),
            Arithmetic::Max => float!(class, |a, b| math::max32(a, b).to_bits(), math::max(a, b)),
            Arithmetic::Abs => float!(class, |x| x.abs()),
            Arithmetic::Floor => float!(class, |x| x.floor()),
            Arithmetic::Trunc => float!(class, |x| x.trunc()),
            Arithmetic::Sqrt => float!(class, |x| x.sqrt()),
        },
        Op::Compare(class, comparison) => match comparison {
            Comparison::Eq => float!(class, |a, b| mask a == b),
            Comparison::Ne => float!(class, |a, b| mask a != b),
            Comparison::Lt => float!(class, |a, b| mask a < b),
            Comparison::Le => float!(class, |a, b| mask a <= b),
        },
        Op::Transcendental(function) if step.results[0].class() == Class::Word => {
            rounded_sine(isa, registers.lend(), step, chunks, function == Transcendental::Cos)
        }
        Op::Transcendental(function) => {
            transcendental(isa, registers.wides, step, chunks, function)
        }
        Op::Select(Class::Word) => each!(|[set, a, b], []| [set & a | !set & b]),
        Op::Select(Class::Wide) => each!(|[set], [a, b]| [select(set != 0, a, b)]),
        Op::And => each!(|[a, b], []| [a & b]),
        Op::Or => each!(|[a, b], []| [a | b]),
        Op::Not => each!(|[a], []| [!a]),
        Op::SameBits => each!(|[a, b], []| [mask(a == b)]),
        Op::IsFinite => each!(|[x], []| [mask(single(x).is_finite())]),

        Op::Widen => each!(|[x], []| [widen(x)]),
        Op::Narrow => each!(|[], [x]| [narrow(x)]),
        Op::FromU32 => each!(|[x], []| [f64::from(x)]),
        Op::FromI32 => each!(|[x], []| [f64::from(x.cast_signed())]),
        Op::Wrap => each!(|[], [x]| [hash::wrap(x)]),
        Op::Bits => each!(|[x], []| [hash::bits(single(x))]),
        Op::Unit => each!(|[x], []| [hash::unit_f32(x).to_bits()]),
        Op::Hash => hashing::combine(isa, registers, step, chunks),

        Op::Ramp(stops) => table::ramp(isa, registers, step, chunks, bindings.table(stops)),
        Op::Entry(entries) => {
            let entries = bindings.table(entries);
            each!(|[], [number]| [entries[(number as usize).min(entries.len() - 1)]]);
        }
        Op::Rank(entries) => {
            let entries = bindings.table(entries);
            each!(|[], [x]| [entries.partition_point(|&entry| entry <= x) as f64]);
        }

        Op::Noise(kind) => {
            let (position, sampling) =
                noise_operands(registers.words, registers.wides, step, chunks);
            let out = lanes_mut(registers.words, step.results[0], chunks);
            noise::sample(isa, kind, position, &sampling, bytemuck::cast_slice_mut(out));
        }
        Op::WorleyFeature { exact } => worley_feature(isa, registers, step, chunks, exact),

        Op::Euler => each!(|[], [a, b, c, d, e, f]| rotation::euler(
            DVec3::new(a, b, c),
            DVec3::new(d, e, f)
        )),
        Op::Rotate => {
            each!(|[], [x, y, z, w, a, b, c]| rotation::rotate([x, y, z, w], DVec3::new(a, b, c))
                .to_array());
        }
        Op::Product => {
            each!(|[], [x, y, z, w, a, b, c, d]| rotation::product([x, y, z, w], [a, b, c, d]))
        }
        Op::Orient(axis) => each!(|[], [x, y, z, a, b, c]| {
            rotation::orient(
                rotation::unit(DVec3::new(x, y, z)),
                rotation::unit(DVec3::new(a, b, c)),
                axis,
            )
        }),
        Op::Matrix => each!(|[x, y, z, w, a, b, c], []| {
            let quaternion = [widen(x), widen(y), widen(z), widen(w)];
            let basis = rotation::matrix(quaternion, DVec3::new(widen(a), widen(b), widen(c)));
            let [a, b, c, d, e, f, g, h, i] = basis;
            [
                narrow(a),
                narrow(b),
                narrow(c),
                narrow(d),
                narrow(e),
                narrow(f),
                narrow(g),
                narrow(h),
                narrow(i),
            ]
        }),

        Op::Load(_)
        | Op::Index
        | Op::Lookup(..)
        | Op::Tally(..)
        | Op::Require
        | Op::Keep
        | Op::Store(_)
        | Op::StoreTransform => {
            unreachable!("{:?} needs to know its block", step.op)
        }
    }
}

fn broadcast(registers: &mut Registers, step: &Step, class: Class, bits: u64) {
    let chunk = step.results[0].chunk(0);
    match class {
        Class::Word => registers.words[chunk] = [bits as u32; LANES],
        Class::Wide => registers.wides[chunk] = [f64::from_bits(bits); LANES],
    }
}

#[inline(never)]
fn transcendental(
    isa: Isa,
    wides: &mut [[f64; LANES]],
    step: &Step,
    chunks: usize,
    function: Transcendental,
) {
    let (operand, result) = (step.wides[0].range(chunks), step.results[0].range(chunks));
    let unary = match function {
        Transcendental::Sin => block::sin,
        Transcendental::Cos => block::cos,
        Transcendental::Tan => block::tan,
        Transcendental::Asin => block::asin,
        Transcendental::Acos => block::acos,
        Transcendental::Atan => block::atan,
        Transcendental::Exp => block::exp,
        Transcendental::Exp2 => block::exp2,
        Transcendental::Log => block::log,
        Transcendental::Log2 => block::log2,
        Transcendental::SinCos => {
            let [x, sin, cos] = disjoint(wides, [operand, result, step.results[1].range(chunks)]);
            return block::sin_cos(isa, x, sin, cos);
        }
        Transcendental::Atan2 | Transcendental::FieldPow => {
            let binary =
                if function == Transcendental::Atan2 { block::atan2 } else { block::field_pow };
            let [a, b] = first(&step.wides);
            if a == b || a.is_uniform() || b.is_uniform() {
                return on_copies(isa, wides, step, chunks, binary);
            }
            let [a, b, out] = disjoint(wides, [operand, b.range(chunks), result]);
            return binary(isa, a, b, out);
        }
    };
    let [x, out] = disjoint(wides, [operand, result]);
    unary(isa, x, out);
}

/// Runs a function of two operands that do not each have a whole register to themselves.
#[inline(never)]
fn on_copies(
    isa: Isa,
    wides: &mut [[f64; LANES]],
    step: &Step,
    chunks: usize,
    binary: fn(Isa, &[f64], &[f64], &mut [f64]),
) {
    let mut operands = [[[0.0; LANES]; CHUNKS]; 2];
    for (copy, register) in operands.iter_mut().zip(&step.wides) {
        (0..chunks).for_each(|chunk| copy[chunk] = wides[register.chunk(chunk)]);
    }
    let (a, b) = (operands[0][..chunks].as_flattened(), operands[1][..chunks].as_flattened());
    binary(isa, a, b, lanes_mut(wides, step.results[0], chunks));
}

/// A sine or a cosine that has absorbed the narrowing of its result.
fn rounded_sine(isa: Isa, registers: Registers, step: &Step, chunks: usize, is_cosine: bool) {
    let (operand, result) = (step.wides[0], step.results[0]);
    isa.run(
        #[inline(always)]
        move || {
            let registers = &mut { registers };
            for chunk in 0..chunks {
                let angles = registers.wides[operand.chunk(chunk)];
                let sines = if is_cosine { rounded::cos(angles) } else { rounded::sin(angles) };
                u32::write(registers, result, chunk, bytemuck::cast(sines));
            }
        },
    );
}

#[inline(always)]
fn disjoint<T, const N: usize>(
    file: &mut [[T; LANES]],
    registers: [Range<usize>; N],
) -> [&mut [T]; N] {
    let registers = file.get_disjoint_mut(registers).expect("results have registers of their own");
    registers.map(<[[T; LANES]]>::as_flattened_mut)
}

fn noise_operands<'a>(
    words: &[[u32; LANES]],
    wides: &'a [[f64; LANES]],
    step: &Step,
    chunks: usize,
) -> ([Axis<'a>; 3], Sampling) {
    let [x, y, z, frequency, dx, dy, dz] = first(&step.wides);
    let uniform = |operand: Register| wides[operand.chunk(0)][0];
    let axis = |axis: Register| match axis.is_uniform() {
        true => Axis::Uniform(uniform(axis)),
        false => Axis::Varying(lanes(wides, axis, chunks)),
    };
    let (seed, offset) =
        (words[step.words[0].chunk(0)][0], [uniform(dx), uniform(dy), uniform(dz)]);
    ([axis(x), axis(y), axis(z)], Sampling { frequency: uniform(frequency), offset, seed })
}

fn worley_feature(isa: Isa, registers: &mut Registers, step: &Step, chunks: usize, exact: bool) {
    let (position, sampling) = noise_operands(registers.words, registers.wides, step, chunks);
    let axes = disjoint(registers.words, first::<3>(&step.results).map(|axis| axis.range(chunks)));
    noise::worley_feature(isa, exact, position, &sampling, axes.map(bytemuck::cast_slice_mut));
}
