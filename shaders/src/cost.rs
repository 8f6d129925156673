//! A rough price for a tape, which sizes submissions and says whether a device would pay.

use pcg_kernels::noise::Noise;
use pcg_kernels::tape::{Arithmetic, Class, Op, Tape, Transcendental};

/// About how long one CPU thread takes over an element, if every filter keeps half.
pub fn cpu_nanoseconds(tape: &Tape) -> f64 {
    let prices = tape.schedule().iter().filter_map(|scheduled| {
        Some(price(scheduled.instruction.op) / f64::from(1 << scheduled.stage?.min(3)))
    });
    prices.sum()
}

fn price(op: Op) -> f64 {
    match op {
        Op::Noise(Noise::Worley { exact: true, .. }) | Op::WorleyFeature { exact: true } => 45.0,
        Op::Noise(Noise::Worley { .. }) | Op::WorleyFeature { .. } => 25.0,
        Op::Noise(Noise::Value) => 3.0,
        Op::Noise(Noise::Perlin | Noise::Simplex) => 5.0,
        Op::Transcendental(Transcendental::FieldPow) | Op::Orient(_) => 6.0,
        Op::Transcendental(_) | Op::Rank(_) => 2.0,
        Op::StoreTransform => 5.0,
        Op::Ramp(_) | Op::Matrix | Op::Keep => 1.0,
        Op::Arithmetic(Class::Wide, Arithmetic::Div | Arithmetic::Sqrt) | Op::Entry(_) => 0.5,
        Op::Euler | Op::Rotate | Op::Product | Op::Hash | Op::Load(_) | Op::Store(_) => 0.4,
        _ => 0.08,
    }
}
