//! The six noise functions.

use pcg_kernels::noise::{Noise, WorleyOutput};
use pcg_kernels::tape::{F32, F64, Trace, U32};
use smallvec::smallvec;

use super::{Number, Tuple};
use crate::field::{NoiseKind, NoiseTerm, Octaves};

/// Lowers a noise whose own seed and position are already values.
pub(super) fn noise<'t>(
    trace: &'t Trace,
    term: &NoiseTerm,
    seed: U32<'t>,
    position: [F64<'t>; 3],
) -> Tuple<'t> {
    let lattice = |noise: Noise, seed| U32::hash([trace.literal_word(noise.salt()), seed]);
    let sample = |noise, seed, frequency| {
        lattice(noise, seed).noise(noise, position, frequency, term.offset)
    };
    let (raw, [low, high]) = match term.kind {
        NoiseKind::Single(noise) => (sample(noise, seed, term.frequency), noise.range()),
        NoiseKind::Fbm(octaves) => {
            let octave = |number, frequency| {
                sample(octaves.base, U32::hash([seed, trace.literal_word(number)]), frequency)
            };
            (fbm(trace, octaves, term.frequency, octave), octaves.range())
        }
        NoiseKind::WorleyFeature { exact } => {
            let seed = lattice(Noise::Worley { output: WorleyOutput::F1, exact }, seed);
            let feature = seed.worley_feature(exact, position, term.frequency, term.offset);
            return feature.into_iter().map(Number::F32).collect();
        }
    };
    smallvec![Number::F32(if term.normalized {
        ((raw.widen() - low) / (high - low)).narrow()
    } else {
        raw
    })]
}

/// Sums the octaves in f32, with frequencies as running f64 products.
fn fbm<'t>(
    trace: &'t Trace,
    octaves: Octaves,
    frequency: f64,
    octave: impl Fn(u32, f64) -> F32<'t>,
) -> F32<'t> {
    let frequencies =
        std::iter::successors(Some(frequency), |frequency| Some(frequency * octaves.lacunarity));
    let terms = octaves.amplitudes().zip(frequencies).zip(0..);
    let terms =
        terms.map(|((amplitude, frequency), number)| octave(number, frequency) * amplitude as f32);
    terms.reduce(|sum, term| sum + term).unwrap_or_else(|| trace.literal_f32(0.0))
}
