//! Drivers that divide, take roots or round f32 loosely.

use pcg_kernels::tape::Trace;

use super::assert_same;
use super::instructions::Checks;
use crate::self_test::column;
use crate::testing::{Looseness, loose_gpu};
use crate::{Gpu, Mended, hard_cases};

#[test]
fn the_self_test_mends_what_is_loose_and_nothing_else() {
    let Some(gpu) = super::gpu() else { return };
    let Mended { square_root, singles, .. } = gpu.mended();
    for (looseness, expected) in [
        (Looseness::Reciprocal, Mended { division: true, square_root: true, singles }),
        (Looseness::Single, Mended { division: true, square_root: true, singles: true }),
        (Looseness::NearTies, Mended { division: true, square_root: true, singles }),
        (Looseness::Subnormal, Mended { division: true, square_root, singles }),
    ] {
        assert_eq!(loose_gpu(looseness).unwrap().mended(), expected, "{looseness:?}");
    }
}

fn assert_exact_on_hard_cases(gpu: &Gpu, indices: std::ops::Range<u32>) {
    let cases: Vec<_> = indices.map(hard_cases::operands).collect();
    let trace = Trace::new();
    let [a, b] = [0, 1]
        .map(|place| column(&trace, &cases.iter().map(|case| case[place]).collect::<Vec<_>>()));
    let mut checks = Checks::new(&trace);
    checks.wide("quotient", a / b);
    checks.wide("root", a.sqrt());
    // Every pattern of bits is as likely, so estimates meet every significand.
    let [x, y] = [1, 2].map(|salt| checks.random_word(salt).as_f32());
    checks.single("f32 quotient", x / y);
    checks.single("f32 root", x.sqrt());
    checks.single("f32 sum", x + y);
    checks.single("f32 product", x * y);
    assert_same(gpu, &trace, cases.len(), |plane, index| {
        format!("{} of {:?}, at {index}", checks.names[plane], cases[index])
    });
}

#[test]
fn our_quotients_and_roots_are_exact_near_ties_and_at_the_extremes() {
    for (round, looseness) in (1..).zip([Looseness::Reciprocal, Looseness::Single]) {
        let Some(gpu) = loose_gpu(looseness) else { return };
        assert_exact_on_hard_cases(&gpu, round << 17..(round + 1) << 17);
    }
}
