//! The field functions whose only key is `args`.
//!
//! Each runs in f64 on exact operands and rounds to its [`Precision`] once, except where it is built
//! from that type's operations, every one of which rounds.

use pcg_kernels::tape::{Arithmetic, Comparison, F64, Mask, Trace, Transcendental};
use pcg_kernels::{Result, ensure};
use smallvec::{SmallVec, smallvec};

use super::precision::Precision;
use super::{Number, Tuple};
use crate::field::Function;

/// The common width of operands, among which width 1 repeats.
pub(super) fn broadcast_width(operands: &[&Tuple]) -> Result<usize> {
    let mut widths = operands.iter().map(|operand| operand.len()).filter(|&width| width != 1);
    let width = widths.next().unwrap_or(1);
    let other = widths.find(|&other| other != width).unwrap_or(width);
    ensure!(
        other == width,
        "operands of widths {width} and {other} do not fit; only width 1 repeats"
    );
    Ok(width)
}

pub(super) fn call<'t>(
    trace: &'t Trace,
    precision: Precision,
    function: Function,
    operands: &[&Tuple<'t>],
) -> Result<Tuple<'t>> {
    if function == Function::Vec {
        return Ok(operands.iter().copied().flatten().map(|&x| precision.float(x)).collect());
    }
    if function == Function::Cross {
        return cross(precision, operands[0], operands[1]);
    }
    if function == Function::Choose {
        return choose(trace, precision, operands[0], &operands[1..]);
    }
    let width = broadcast_width(operands)?;
    let at = |k: usize| -> SmallVec<[_; 5]> {
        operands.iter().map(|tuple| tuple[k % tuple.len()]).collect()
    };
    let sum = |term: &dyn Fn(&[Number<'t>]) -> F64<'t>| {
        (0..width)
            .map(|k| term(&at(k)))
            .reduce(|sum, term| sum + term)
            .unwrap_or(trace.literal(0.0))
    };
    let square = |x: Number<'t>| x.wide() * x.wide();
    let scalar = |value: F64<'t>| smallvec![precision.round(value)];
    Ok(match function {
        // A sum starts from +0, which shows only where every term is −0. No square is.
        Function::Dot => scalar(sum(&|x| x[0].wide() * x[1].wide()) + 0.0),
        Function::Length => scalar(sum(&|x| square(x[0])).sqrt()),
        Function::Distance => {
            scalar(sum(&|x| square(precision.binary(Arithmetic::Sub, x[0], x[1]))).sqrt())
        }
        Function::Normalize => {
            let (squared, zero) = (sum(&|x| square(x[0])), trace.literal(0.0));
            let factor = (trace.literal(1.0) / squared.sqrt()).when(zero.lt(squared), zero);
            operands[0].iter().map(|x| precision.round(x.wide() * factor)).collect()
        }
        _ => (0..width).map(|k| elementwise(trace, precision, function, &at(k))).collect(),
    })
}

fn cross<'t>(precision: Precision, a: &Tuple<'t>, b: &Tuple<'t>) -> Result<Tuple<'t>> {
    ensure!(
        a.len() == 3 && b.len() == 3,
        "cross takes two operands of width 3, not {} and {}",
        a.len(),
        b.len()
    );
    let product = |i: usize, j: usize| precision.binary(Arithmetic::Mul, a[i], b[j]);
    Ok([(1, 2), (2, 0), (0, 1)]
        .map(|(i, j)| precision.binary(Arithmetic::Sub, product(i, j), product(j, i)))
        .into_iter()
        .collect())
}

fn choose<'t>(
    trace: &'t Trace,
    precision: Precision,
    k: &Tuple<'t>,
    cases: &[&Tuple<'t>],
) -> Result<Tuple<'t>> {
    ensure!(k.len() == 1, "choose takes a k of width 1, not {}", k.len());
    let component = |index: usize| {
        let case = |number: usize| precision.float(cases[number][index % cases[number].len()]);
        (1..cases.len()).fold(case(0), |earlier, number| {
            // The least k that rounds to this case. No expression has enough cases to make it inexact.
            let start = Number::F32(trace.literal_f32(number as f32 - 0.5));
            precision.select(start.compare(Comparison::Le, k[0]), case(number), earlier)
        })
    };
    Ok((0..broadcast_width(cases)?).map(component).collect())
}

fn elementwise<'t>(
    trace: &'t Trace,
    precision: Precision,
    function: Function,
    x: &[Number<'t>],
) -> Number<'t> {
    use Arithmetic as A;
    let zero = Number::zero(trace);
    let unary = |op| precision.unary(op, x[0]);
    let binary = |op| precision.binary(op, x[0], x[1]);
    let test = |comparison, left: usize, right: usize| {
        Number::F32(precision.compare(comparison, x[left], x[right]).as_number())
    };
    let transcendental = |function| {
        let operands: SmallVec<[_; 2]> = x.iter().map(|operand| operand.wide()).collect();
        precision.round(F64::transcendental(function, &operands))
    };
    let remainder = |rounding| {
        let quotient = precision.unary(rounding, binary(A::Div));
        precision.binary(A::Sub, x[0], precision.binary(A::Mul, x[1], quotient))
    };
    match function {
        Function::Add => binary(A::Add),
        Function::Sub => binary(A::Sub),
        Function::Mul => binary(A::Mul),
        Function::Div => binary(A::Div),
        Function::Min => binary(A::Min),
        Function::Max => binary(A::Max),
        Function::Abs => unary(A::Abs),
        Function::Floor => unary(A::Floor),
        Function::Trunc => unary(A::Trunc),
        Function::Sqrt => unary(A::Sqrt),
        // An integer's rounding is whole too, so its fraction is 0 either way.
        Function::Fract => {
            let x = precision.float(x[0]);
            precision.binary(A::Sub, x, precision.unary(A::Floor, x))
        }
        Function::Sign => {
            let below = x[0].compare(Comparison::Lt, zero);
            let above = zero.compare(Comparison::Lt, x[0]);
            Number::F32(trace.literal_f32(-1.0).when(below, above.as_number()))
        }
        Function::Mod => remainder(A::Floor),
        Function::Rem => remainder(A::Trunc),
        Function::Pow => transcendental(Transcendental::FieldPow),
        Function::Exp => transcendental(Transcendental::Exp),
        Function::Exp2 => transcendental(Transcendental::Exp2),
        Function::Log => transcendental(Transcendental::Log),
        Function::Log2 => transcendental(Transcendental::Log2),
        Function::Sin => transcendental(Transcendental::Sin),
        Function::Cos => transcendental(Transcendental::Cos),
        Function::Tan => transcendental(Transcendental::Tan),
        Function::Asin => transcendental(Transcendental::Asin),
        Function::Acos => transcendental(Transcendental::Acos),
        Function::Atan => transcendental(Transcendental::Atan),
        Function::Atan2 => transcendental(Transcendental::Atan2),
        // Rounding keeps order, so it may come before a choice between operands.
        Function::Clamp => precision.binary(A::Min, binary(A::Max), precision.float(x[2])),
        Function::Lerp => precision.round(x[0].wide() + (x[1].wide() - x[0].wide()) * x[2].wide()),
        Function::Remap => {
            let [value, from, to, low, high] = [0, 1, 2, 3, 4].map(|k| x[k].wide());
            let mapped = low + (value - from) / (to - from) * (high - low);
            precision.round(low.when((to - from).eq(trace.literal(0.0)), mapped))
        }
        Function::Smoothstep => smoothstep(trace, precision, [x[0], x[1], x[2]]),
        Function::Step => test(Comparison::Le, 0, 1),
        Function::Select => precision.select(is_nonzero(trace, x[0]), x[1], x[2]),
        Function::Lt => test(Comparison::Lt, 0, 1),
        Function::Le => test(Comparison::Le, 0, 1),
        Function::Gt => test(Comparison::Lt, 1, 0),
        Function::Ge => test(Comparison::Le, 1, 0),
        Function::Eq => test(Comparison::Eq, 0, 1),
        Function::Ne => test(Comparison::Ne, 0, 1),
        Function::Dot
        | Function::Length
        | Function::Distance
        | Function::Normalize
        | Function::Cross
        | Function::Choose
        | Function::Vec => {
            unreachable!("{function:?} reads whole tuples")
        }
    }
}

fn is_nonzero<'t>(trace: &'t Trace, x: Number<'t>) -> Mask<'t> {
    x.compare(Comparison::Ne, Number::zero(trace))
}

fn smoothstep<'t>(
    trace: &'t Trace,
    precision: Precision,
    [from, to, x]: [Number<'t>; 3],
) -> Number<'t> {
    use Arithmetic::{Div, Max, Min, Mul, Sub};
    let (of, whole) = (|op, a, b| precision.binary(op, a, b), |x| precision.literal(trace, x));
    let along = of(Div, of(Sub, x, from), of(Sub, to, from));
    let t = of(Min, of(Max, along, whole(0.0)), whole(1.0));
    let curve = of(Mul, of(Mul, t, t), of(Sub, whole(3.0), of(Mul, t, whole(2.0))));
    let step = Number::F32(precision.compare(Comparison::Le, from, x).as_number());
    precision.select(precision.compare(Comparison::Eq, from, to), step, curve)
}
