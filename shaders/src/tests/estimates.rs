//! The noises' estimates, seen through shaders that are changed to show them.

use pcg_kernels::noise::{Noise, WorleyOutput};
use pcg_kernels::tape::{Tape, Trace, U32};

use super::gpu;
use crate::pipelines::Parse;
use crate::{Traffic, fence, self_test};

const LEN: usize = 1 << 17;
const LATTICES: [Noise; 3] = [Noise::Value, Noise::Perlin, Noise::Simplex];

/// What a changed shader stores for a noise, at points within `reach` cells of the origin.
fn samples(parse: Parse, noise: Noise, reach: f64) -> Option<Vec<u32>> {
    let mut gpu = gpu()?;
    gpu.pipelines.parse = parse;
    let trace = Trace::new();
    let position = [1, 2, 3].map(|salt| U32::hash([trace.index(), trace.literal_word(salt)]));
    let frequency = reach / 2147483647.0;
    let value = trace.uniform_word(7).noise(noise, position.map(U32::signed), frequency, [0.1; 3]);
    trace.store(value.bits());
    let (program, bindings) = trace.finish();
    let tape = Tape::compile(&program);
    let found = self_test::results(&gpu, &tape, LEN, &bindings, &mut Traffic::default());
    Some(found.unwrap().unwrap().planes[0].words().dense().unwrap().to_vec())
}

#[test]
fn few_points_take_the_steps_in_f64() {
    let stores_whether: Parse = |source, mended| {
        let source = source
            .replace("return condition;", "strayed |= condition; return condition;")
            .replace("select(word, CANONICAL_NAN, word_is_nan(word))", "u32(strayed)");
        fence::parse(&format!("var<private> strayed: bool;{source}"), mended)
    };
    let worley = |output, exact| Noise::Worley { output, exact };
    let worleys = [worley(WorleyOutput::F1, false), worley(WorleyOutput::Gap, true)];
    for noise in LATTICES.into_iter().chain(worleys) {
        let Some(strayed) = samples(stores_whether, noise, 300.0) else { return };
        let count = strayed.iter().filter(|&&word| word != 0).count();
        assert!((1..LEN / 500).contains(&count), "{noise:?}: {count}");
    }
}

/// A fault here would change too few results for a comparison with the CPU to find it.
#[test]
fn estimates_are_well_within_their_margin() {
    let stores_error: Parse = |source, mended| {
        let source = source
            .replace("let word = settle(", "let word = UNSETTLED; let estimate = (")
            .replace("return narrow(blend_by", "return error(estimate, blend_by")
            .replace("return narrow(simplex_by", "return error(estimate, simplex_by")
            .replace("return narrow(0.8", "return error(estimate, 0.8");
        let error = "fn error(estimate: u64, x: f64) -> u32 {
            return u32(min(fixed_magnitude(estimate - to_fixed(x, 60)), 0xFFFFFFFlu));
        }";
        fence::parse(&format!("{error}{source}"), mended)
    };
    for noise in LATTICES {
        for reach in [2.0, 4e8] {
            let Some(errors) = samples(stores_error, noise, reach) else { return };
            let worst = errors.into_iter().max().unwrap();
            assert!((1..1 << (60 - 44)).contains(&worst), "{noise:?} within {reach}: {worst}");
        }
    }
}
