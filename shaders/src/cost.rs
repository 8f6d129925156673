//! A rough price for a tape, which sizes submissions and says whether a device would pay.

use pcg_kernels::noise::Noise;
use pcg_kernels::tape::{Arithmetic, Class, Op, Question, Tape, Transcendental};

/// What a tape costs for each element, if every filter keeps half.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// About how long one CPU thread takes.
    pub cpu_nanoseconds: f64,
    /// How much of that goes to matrices.
    pub matrix_nanoseconds: f64,
    /// How much it writes, apart from matrices.
    pub bytes_stored: f64,
}

impl Cost {
    /// Of a search that takes this long, and gives one plane.
    pub fn of_search(cpu_nanoseconds: f64) -> Self {
        Self { cpu_nanoseconds, matrix_nanoseconds: 0.0, bytes_stored: 4.0 }
    }

    /// Prices a tape, which takes far less time than writing its shader.
    pub fn of(tape: &Tape) -> Self {
        let mut cost = Self::default();
        for scheduled in tape.schedule() {
            let Some(stage) = scheduled.stage else { continue };
            let (op, share) = (scheduled.instruction.op, 1.0 / f64::from(1 << stage.min(3)));
            cost.cpu_nanoseconds += share * price(op);
            cost.matrix_nanoseconds +=
                if matches!(op, Op::Matrix | Op::StoreTransform) { price(op) } else { 0.0 };
            cost.bytes_stored += if matches!(op, Op::Store(_)) { share * 4.0 } else { 0.0 };
        }
        cost
    }
}

fn price(op: Op) -> f64 {
    match op {
        Op::Noise(Noise::Worley { exact: true, .. }) | Op::WorleyFeature { exact: true } => 45.0,
        Op::Noise(Noise::Worley { .. }) | Op::WorleyFeature { .. } => 25.0,
        Op::Noise(Noise::Value) => 3.0,
        Op::Noise(Noise::Perlin | Noise::Simplex) => 5.0,
        Op::Transcendental(Transcendental::FieldPow) | Op::Orient(_) => 6.0,
        Op::Transcendental(_) | Op::Rank(_) => 2.0,
        Op::Lookup(Question::Word | Question::Id, _) => 1.0,
        Op::Lookup(Question::Pixels, _) => 4.0,
        Op::Lookup(..) => 20.0,
        Op::StoreTransform => 5.0,
        Op::Ramp(_) | Op::Matrix | Op::Keep => 1.0,
        Op::Arithmetic(Class::Wide, Arithmetic::Div | Arithmetic::Sqrt) | Op::Entry(_) => 0.5,
        Op::Euler | Op::Rotate | Op::Product | Op::Hash | Op::Load(_) | Op::Store(_) => 0.4,
        _ => 0.08,
    }
}
