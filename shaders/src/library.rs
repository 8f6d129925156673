//! The hand-written WGSL, and which files an instruction needs.

use pcg_kernels::noise::Noise;
use pcg_kernels::tape::{Op, Question, Transcendental};

const JOB: &str = include_str!("wgsl/job.wgsl");
const CONSTANTS: &str = include_str!("wgsl/constants.wgsl");
const FIXED: &str = include_str!("wgsl/fixed.wgsl");

const SEARCH: &str = include_str!("wgsl/search.wgsl");

/// The searches of a cloud among itself.
pub const CROWD: &str = include_str!("wgsl/crowd.wgsl");

/// The shader that compacts the survivors of a filter.
pub const COMPACTION: [&str; 2] = [JOB, include_str!("wgsl/compact.wgsl")];

/// What every tape's shader starts with.
pub const CORE: [&str; 5] = [
    JOB,
    include_str!("wgsl/float.wgsl"),
    include_str!("wgsl/operators.wgsl"),
    include_str!("wgsl/single.wgsl"),
    include_str!("wgsl/hash.wgsl"),
];

/// The files beyond [`CORE`] that an instruction calls into.
pub fn files(op: Op) -> &'static [&'static str] {
    use Transcendental::*;
    match op {
        Op::Transcendental(Sin | Cos | Tan | SinCos) => {
            &[CONSTANTS, include_str!("wgsl/trig.wgsl")]
        }
        Op::Transcendental(Asin | Acos | Atan | Atan2) => {
            &[CONSTANTS, include_str!("wgsl/inverse_trig.wgsl")]
        }
        Op::Transcendental(Log | Log2) => &[CONSTANTS, include_str!("wgsl/logarithm.wgsl")],
        Op::Transcendental(Exp | Exp2 | FieldPow) => &[CONSTANTS, include_str!("wgsl/power.wgsl")],
        Op::Ramp(_) | Op::Entry(_) | Op::Rank(_) => &[include_str!("wgsl/table.wgsl")],
        Op::Noise(Noise::Worley { .. }) | Op::WorleyFeature { .. } => {
            &[FIXED, include_str!("wgsl/worley.wgsl")]
        }
        Op::Noise(_) => {
            &[FIXED, include_str!("wgsl/lattice.wgsl"), include_str!("wgsl/lattice_steps.wgsl")]
        }
        Op::Euler | Op::Rotate | Op::Product | Op::Orient(_) | Op::Matrix => {
            &[include_str!("wgsl/rotation.wgsl")]
        }
        Op::Lookup(Question::Path | Question::Area, _) => {
            &[SEARCH, include_str!("wgsl/proximity.wgsl")]
        }
        Op::Lookup(Question::Press, _) => &[SEARCH, include_str!("wgsl/press.wgsl")],
        Op::Lookup(..) => &[include_str!("wgsl/list.wgsl")],
        _ => &[],
    }
}
