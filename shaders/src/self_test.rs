//! Deciding whether a device's arithmetic can be trusted.
//!
//! A small tape of the operations that drivers are known to get wrong runs on both back ends. It
//! shows every bit of its f64 results, since rounding them to f32 would hide nearly every fault.
//! Some faults can be mended, and then the device must pass a second time.

use pcg_kernels::geometry::Plane;
use pcg_kernels::tape::{Arithmetic, Bindings, F32, F64, Results, Tape, Trace};
use pcg_kernels::{Exec, hash};

use crate::{
    Error, Gpu, Input, Mended, Outcome, Result, Shader, Stored, Task, Traffic, hard_cases,
};

/// Numbers at the edges of f64 and f32.
pub(crate) const AWKWARD: [f64; 20] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.3,
    3.0,
    5e-324,
    -3e-310,
    f64::MIN_POSITIVE,
    1e-45,
    -7e-46,
    3e-39,
    f32::MIN_POSITIVE as f64,
    16777217.0,
    3.5e38,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// A number of about this size with a random sign and 53 random bits.
pub(crate) fn random(key: &[u32], size: f64) -> f64 {
    let [upper, lower] = [0, 1].map(|half| hash::combine(&[hash::combine(key), half]));
    (f64::from(upper.cast_signed()) + f64::from(lower) / 4294967296.0) / 2147483648.0 * size
}

/// An f64 for each element, from a list.
pub(crate) fn column<'t>(trace: &'t Trace, values: &[f64]) -> F64<'t> {
    trace.index().unsigned().entry(trace.table(values))
}

/// Three f32 that together hold every bit of a number within f32's range.
pub(crate) fn digits(value: F64) -> [F32; 3] {
    let rest = value - value.narrow().widen();
    [value.narrow(), rest.narrow(), (rest - rest.narrow().widen()).narrow()]
}

/// The results of a tape on the device, read back. It is `None` unless the run got to its end.
pub(crate) fn results(
    gpu: &Gpu,
    tape: &Tape,
    len: usize,
    bindings: &Bindings,
    traffic: &mut Traffic,
) -> Result<Option<Results>> {
    let (exec, shader) = (Exec::inline(), Shader::new(tape));
    let task =
        Task::new(exec.isa, (Some(tape), &shader), len, bindings, |it| Input::Host(it.clone()));
    let Some(Outcome::Done(output)) = gpu.run(&exec, &shader, &[&task], traffic)?.pop() else {
        return Ok(None);
    };
    let mut dense = Vec::from_iter(&output.transforms);
    dense.extend(output.planes.iter().filter_map(|plane| match plane {
        Stored::Uniform(_) => None,
        Stored::Dense(words) => Some(words),
    }));
    let mut buffers = gpu.download(&exec, &dense, traffic)?.into_iter();
    let transforms = output.transforms.as_ref().and_then(|_| buffers.next()).map(Plane::from);
    let planes = output.planes.iter().map(|plane| match plane {
        Stored::Uniform(word) => Plane::Uniform(*word),
        Stored::Dense(_) => buffers.next().unwrap_or_default().into(),
    });
    let (counts, tallies) = (output.counts.clone(), output.tallies.clone());
    Ok(Some(Results { planes: planes.collect(), counts, transforms, tallies }))
}

const LOOSE_QUOTIENTS: &str = "divides loosely";
const LOOSE_ROOTS: &str = "takes square roots loosely";
const LOOSE_SINGLES: &str = "misrounds f32 sums or products";

/// Mends what it can. Fails, naming the kinds of operation, unless the device then gives what the
/// CPU gives.
pub(crate) fn run(gpu: &mut Gpu) -> Result<()> {
    let mut found = faults(gpu)?;
    let [division, square_root, singles] =
        [LOOSE_QUOTIENTS, LOOSE_ROOTS, LOOSE_SINGLES].map(|fault| found.contains(&fault));
    if division || square_root || singles {
        gpu.pipelines.mend(Mended { division, square_root, singles });
        found = faults(gpu)?;
    }
    match found.is_empty() {
        true => Ok(()),
        false => Err(Error::Unfit(format!("it failed the self-test: it {}", found.join(", ")))),
    }
}

fn faults(gpu: &Gpu) -> Result<Vec<&'static str>> {
    const LEN: usize = 6144;
    let awkward = AWKWARD.iter().flat_map(|&b| AWKWARD.map(|a| [a, b]));
    let ordinary = (0..3072).map(|index| [0, 1].map(|place| random(&[place, index], 4.0)));
    let hard = (0..).map(hard_cases::operands);
    let pairs: Vec<_> = awkward.chain(ordinary).chain(hard).take(LEN).collect();
    let trace = Trace::new();
    let each =
        |value: fn(&[f64; 2]) -> f64| column(&trace, &pairs.iter().map(value).collect::<Vec<_>>());
    let (a, b) = (each(|pair| pair[0]), each(|pair| pair[1]));
    // Beyond f32's range, digits show nothing.
    let (quotient, root) = (each(|[a, b]| a / b).eq(a / b), each(|[a, _]| a.sqrt()).eq(a.sqrt()));
    let (x, y, huge) = (a.narrow(), b.narrow(), f64::from_bits(0x7FE << 52));
    let checks: [(&str, &[F32]); _] = [
        ("fuses products into sums", &digits(a * b + a)),
        ("reorders sums", &digits((a + b) - a)),
        ("cancels infinities", &[(a * b - b * a).narrow()]),
        (LOOSE_QUOTIENTS, &[quotient.as_number(), (a / b).narrow()]),
        (LOOSE_ROOTS, &[root.as_number(), a.sqrt().narrow()]),
        ("flushes f64 subnormals", &digits(a * b * huge)),
        // Every other product by 1.5 is a tie.
        (LOOSE_SINGLES, &[x + y, x - y, x * y + x, x * y, x * trace.literal_f32(1.5)]),
        ("misrounds f32", &[x, x / y, x.sqrt()]),
        ("loses signed zeros", &[(a + 0.0).narrow(), (a * 0.0).narrow(), a.floor().narrow()]),
        ("miscompares", &[a.le(b).as_number(), a.binary(Arithmetic::Min, b).narrow()]),
    ];
    let mut stored = Vec::new();
    for (fault, values) in checks {
        stored.extend(values.iter().map(|value| (fault, 0, trace.store(value.bits()))));
    }
    trace.keep(a.lt(b));
    stored.push(("misplaces filtered elements", 1, trace.store(trace.index())));

    let (program, bindings) = trace.finish();
    let tape = Tape::compile(&program);
    let expected = tape.run(&Exec::inline(), LEN, &bindings)?;
    let found = results(gpu, &tape, LEN, &bindings, &mut Traffic::default())?;
    let plane = |results: &Option<Results>, stage: usize, plane: usize| {
        let Results { counts, planes, .. } = results.as_ref()?;
        Some((counts[stage], planes[plane].words().dense()?.to_vec()))
    };
    stored.retain(|&(_, stage, at)| plane(&expected, stage, at) != plane(&found, stage, at));
    let mut faults: Vec<_> = stored.iter().map(|check| check.0).collect();
    faults.dedup();
    Ok(faults)
}
