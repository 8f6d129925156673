//! The count of f64 operations.

use pcg_kernels::noise::{Noise, WorleyOutput};
use pcg_kernels::tape::{F32, F64, Tape, Trace, Transcendental};

use crate::{Shader, census};

fn operations(record: impl for<'t> Fn(&'t Trace, [F32<'t>; 3]) -> F32<'t>) -> Vec<u32> {
    let trace = Trace::new();
    let operands = [1.0, 2.0, 3.0].map(|it| trace.index().as_f32() + trace.literal_f32(it));
    trace.store(record(&trace, operands).as_word());
    Shader::new(&Tape::compile(&trace.finish().0)).f64_operations().unwrap()
}

#[test]
fn calls_loops_and_branches_are_counted_by_the_rule() {
    let source = "
        fn rarely(condition: bool) -> bool { return condition; }
        fn step(x: f64, n: u32) -> f64 {
            if rarely(n == 9u) { return sqrt(x) / x; }
            if n == 1u { return x / 3.0; }
            return x * x;
        }
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) n: u32) {
            var v = vec3(f64(n)) * 2.0;
            if v.x > 4.0 { return; }
            for (var i = 0; i < 2; i++) { for (var j = -1; j <= 1; j++) { v.x = step(v.x, n); } }
            for (var i = 0u; i < n; i++) { v.y += 1.0; }
        }";
    assert_eq!(census::between_returns(source).unwrap(), [1 + 3 + 1, 2 * 3 * 9 + 1]);
}

#[test]
fn each_stage_has_its_own_count() {
    let stages = operations(|trace, [x, y, z]| {
        trace.keep((x.widen() * y.widen()).lt(z.widen()));
        x.widen().sqrt().narrow()
    });
    assert_eq!(stages, [1, 9]);
}

#[test]
fn f32_arithmetic_takes_none() {
    assert_eq!(operations(|_, [x, y, z]| x.when(y.lt(z), (x * y - z).floor() / y.sqrt())), [0]);
}

#[test]
fn noises_and_sines_take_few() {
    let worley = |output| Noise::Worley { output, exact: true };
    for (noise, count) in [
        (Noise::Value, 6),
        (Noise::Perlin, 6),
        (Noise::Simplex, 21),
        (worley(WorleyOutput::F1), 26),
        (worley(WorleyOutput::Gap), 47),
    ] {
        let found = operations(|trace, position| {
            trace.uniform_word(7).noise(noise, position.map(F32::widen), 0.3, [0.5; 3])
        });
        assert_eq!(found, [count], "{noise:?}");
    }
    let sine =
        operations(|_, [x, ..]| F64::transcendental(Transcendental::Sin, &[x.widen()]).narrow());
    assert_eq!(sine, [41]);
}
