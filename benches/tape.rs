//! The tape on one thread: tracing, compiling, plain arithmetic and compaction, per instruction set.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pcg_kernels::Exec;
use pcg_kernels::isa::Isa;
use pcg_kernels::memory::BufferCacheGuard;
use pcg_kernels::tape::{Bindings, Program, Tape, Trace, U32};

const LEN: usize = 1 << 16;

/// 64 dependent f64 operations on each index.
fn arithmetic() -> (Program, Bindings) {
    let trace = Trace::new();
    let x = trace.index().unsigned();
    trace.store(
        (0..32).fold(x, |sum, step| sum * trace.uniform(f64::from(step)) + x).narrow().as_word(),
    );
    trace.finish()
}

/// Four words a point, of which the given share are kept, or all with no filter.
fn compaction(share: Option<f64>) -> (Program, Bindings) {
    let trace = Trace::new();
    let words = [0, 1, 2, 3].map(|salt| U32::hash([trace.index(), trace.literal_word(salt)]));
    let draw = U32::hash(words).unit();
    match share {
        Some(share) => trace.keep(draw.widen().lt(trace.uniform(share))),
        None => trace.require(draw.is_finite()),
    }
    words.into_iter().for_each(|word| _ = trace.store(word));
    trace.finish()
}

fn tapes(criterion: &mut Criterion) {
    let _buffer_cache = BufferCacheGuard::start();
    criterion.bench_function("tape/trace", |bencher| bencher.iter(arithmetic));
    let (program, _) = arithmetic();
    criterion.bench_function("tape/compile", |bencher| bencher.iter(|| Tape::compile(&program)));

    let mut group = criterion.benchmark_group("tape");
    group.throughput(Throughput::Elements(LEN as u64));
    let cases = [
        ("arithmetic", arithmetic()),
        ("no filter", compaction(None)),
        ("keep a tenth", compaction(Some(0.1))),
        ("keep half", compaction(Some(0.5))),
    ];
    for (name, (program, bindings)) in cases {
        let tape = Tape::compile(&program);
        for isa in Isa::available() {
            let exec = Exec { isa, ..Exec::inline() };
            group.bench_function(format!("{name}/{:?}", isa.level()), |bencher| {
                bencher.iter(|| tape.run(&exec, LEN, &bindings).unwrap())
            });
        }
    }
}

criterion_group!(benches, tapes);
criterion_main!(benches);
