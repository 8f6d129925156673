//! The device against the CPU, on the same tapes.

mod counting;
mod estimates;
mod instructions;
mod mending;
mod running;

use pcg_kernels::Exec;
use pcg_kernels::tape::{Tape, Trace};

use crate::{Gpu, Traffic, self_test, testing};

fn limited(limit: impl FnOnce(&mut wgpu::Limits)) -> Option<Gpu> {
    let (device, queue) = testing::device(limit)?;
    Some(Gpu::adopt(device, queue).unwrap())
}

fn gpu() -> Option<Gpu> {
    limited(|_| ())
}

/// Runs a trace on both back ends. `describe` names a plane's element that differs.
fn assert_same(
    gpu: &Gpu,
    trace: &Trace,
    len: usize,
    describe: impl Fn(usize, usize) -> String,
) -> Traffic {
    let (program, bindings) = trace.finish();
    let (tape, mut traffic) = (Tape::compile(&program), Traffic::default());
    let expected = tape.run(&Exec::inline(), len, &bindings).unwrap().unwrap();
    let found = self_test::results(gpu, &tape, len, &bindings, &mut traffic).unwrap().unwrap();
    assert_eq!(found.counts, expected.counts);
    assert_eq!(found.tallies, expected.tallies);
    assert_eq!(found.planes.len(), expected.planes.len());
    let mut differences = Vec::new();
    for (plane, (found, expected)) in found.planes.iter().zip(&expected.planes).enumerate() {
        assert_eq!(found.as_uniform(), expected.as_uniform());
        let [found, expected] = [found, expected].map(|plane| plane.words().dense().unwrap_or(&[]));
        assert_eq!(found.len(), expected.len());
        let mut wrong = (0..found.len()).filter(|&index| found[index] != expected[index]);
        if let Some(index) = wrong.next() {
            let (what, others) = (describe(plane, index), wrong.count());
            let (found, expected) = (found[index], expected[index]);
            differences.push(format!("{what}: {found:#x}, not {expected:#x}; and {others} more"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    let [found, expected] = [&found, &expected].map(|results| {
        let entries: &[f32] = bytemuck::cast_slice(
            results.transforms.as_ref().map_or(&[][..], |it| it.words().dense().unwrap()),
        );
        entries.iter().map(|&entry| pcg_kernels::hash::bits(entry)).collect::<Vec<_>>()
    });
    assert!(found == expected, "the transforms differ");
    assert_eq!(traffic.dispatches > 0, len > 0);
    traffic
}
