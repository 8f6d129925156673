//! Choosing an instruction set at run time.
//!
//! Kernels are plain loops. [`Isa::run`] compiles one copy of a loop for each instruction set, and
//! every copy gives the same bytes, because Rust never fuses or reorders float operations.

/// Lanes that a kernel handles together. Block kernels take slices whose length is a multiple of it.
pub const LANES: usize = 16;

/// The most elements in a block: few enough that a tape's registers stay in the L1 cache.
pub const BLOCK: usize = 256;

/// Keeps the compiler from vectorising the enclosing loop over groups. Given a short body, it would
/// put a group in each lane, at the price of a gather for every value.
#[inline(always)]
pub(crate) fn one_group_at_a_time() {
    std::hint::black_box(());
}

/// A family of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// What the build's target guarantees: SSE2 on x86-64, NEON on AArch64.
    Baseline,
    /// SSE4.2.
    Sse42,
    /// AVX2 and FMA.
    Avx2,
    /// AVX-512 F, BW, DQ and VL.
    Avx512,
}

/// An instruction set that this machine has been seen to support.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Isa(Level);

impl Isa {
    /// Every instruction set of this machine, narrowest first.
    pub fn available() -> impl Iterator<Item = Isa> {
        let all = [Level::Baseline, Level::Sse42, Level::Avx2, Level::Avx512];
        all.into_iter().take_while(|&level| supported(level)).map(Isa)
    }

    /// The widest instruction set of this machine.
    pub fn best() -> Isa {
        Self::available().last().unwrap_or(Isa(Level::Baseline))
    }

    /// Which one this is.
    #[inline(always)]
    pub fn level(self) -> Level {
        self.0
    }

    /// Runs `kernel` compiled for this instruction set.
    ///
    /// Only what is inlined gets the wider instructions, so mark the closure and everything it
    /// calls `#[inline(always)]`. A debug build vectorises nothing, so it compiles only one copy.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn run<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
        // SAFETY: an `Isa` is only made by `available`, which has detected the level's features.
        unsafe {
            match self.0 {
                Level::Baseline => {}
                Level::Sse42 => return x86::sse42(kernel),
                Level::Avx2 => return x86::avx2(kernel),
                Level::Avx512 => return x86::avx512(kernel),
            }
        }
        baseline(kernel)
    }
}

#[inline(never)]
fn baseline<R>(kernel: impl FnOnce() -> R) -> R {
    kernel()
}

#[cfg(not(target_arch = "x86_64"))]
fn supported(level: Level) -> bool {
    level == Level::Baseline
}

#[cfg(target_arch = "x86_64")]
use x86::supported;

#[cfg(target_arch = "x86_64")]
#[cfg_attr(debug_assertions, allow(dead_code))]
mod x86 {
    use std::arch::is_x86_feature_detected as has;

    use super::Level;

    pub fn supported(level: Level) -> bool {
        match level {
            Level::Baseline => true,
            Level::Sse42 => has!("sse4.2") && has!("popcnt"),
            Level::Avx2 => has!("avx2") && has!("fma"),
            Level::Avx512 => {
                has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl")
            }
        }
    }

    /// Aligns the caller's stack frame to a cache line. Otherwise the compiler spills wide vectors
    /// across lines and pages, and a kernel's speed depends on where its thread's stack lies.
    #[inline(always)]
    fn align_frame() {
        #[repr(align(64))]
        struct Line(#[allow(dead_code)] u8);
        let line = std::mem::MaybeUninit::<Line>::uninit();
        std::hint::black_box(&line);
    }

    #[target_feature(enable = "sse4.2,popcnt")]
    pub fn sse42<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    #[target_feature(enable = "avx2,popcnt")]
    pub fn avx2<R>(kernel: impl FnOnce() -> R) -> R {
        align_frame();
        kernel()
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,popcnt")]
    pub fn avx512<R>(kernel: impl FnOnce() -> R) -> R {
        align_frame();
        kernel()
    }
}
