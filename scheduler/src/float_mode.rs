//! The processor's floating-point mode, which belongs to the thread and so to the host.
//!
//! Games and audio code often flush subnormals to zero, and a library built with fast maths may do
//! so for the whole process. That, or another rounding, would change results.

use std::marker::PhantomData;

/// Holds the calling thread to IEEE 754's default mode: rounding to nearest, with subnormals and
/// without traps. Dropping it restores the mode that it found, whatever has been set since.
#[derive(Debug)]
#[must_use]
pub struct FloatMode {
    found: register::Bits,
    this_thread: PhantomData<*const ()>,
}

impl FloatMode {
    /// Sets the default mode. Where that is the mode already, it costs one read of a register.
    #[inline]
    pub fn standard() -> Self {
        Self::of(register::STANDARD)
    }

    /// Sets the mode that is furthest from the default, as a host might. It is for tests.
    pub fn flushing_toward_zero() -> Self {
        Self::of(register::FLUSHING_TOWARD_ZERO)
    }

    /// Whether the calling thread is in the default mode.
    pub fn is_standard() -> bool {
        same(register::read(), register::STANDARD)
    }

    #[inline]
    fn of(mode: register::Bits) -> Self {
        let found = register::read();
        if !same(found, mode) {
            register::write(mode);
        }
        Self { found, this_thread: PhantomData }
    }
}

impl Drop for FloatMode {
    #[inline]
    fn drop(&mut self) {
        if !same(register::read(), self.found) {
            register::write(self.found);
        }
    }
}

#[inline]
fn same(a: register::Bits, b: register::Bits) -> bool {
    (a ^ b) & register::CONTROL == 0
}

/// MXCSR.
#[cfg(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse")))]
#[allow(unsafe_code)]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// The low six bits only record which exceptions have happened.
    pub const CONTROL: Bits = !0x3F;
    pub const STANDARD: Bits = 0x1F80;
    pub const FLUSHING_TOWARD_ZERO: Bits = STANDARD | 1 << 15 | 3 << 13 | 1 << 6;

    #[inline]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: it writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[cold]
    pub fn write(bits: Bits) {
        // SAFETY: the value is one of the constants above or was read from the register, so it has
        // no reserved bit set.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// FPCR.
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    pub const CONTROL: Bits = !0;
    pub const STANDARD: Bits = 0;
    pub const FLUSHING_TOWARD_ZERO: Bits = 1 << 24 | 3 << 22;

    #[inline]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: it only reads a register that any program may.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[cold]
    pub fn write(bits: Bits) {
        // SAFETY: the value is one of the constants above or was read from the register.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// WebAssembly has one mode. Other processors are left as they are.
#[cfg(not(any(
    target_arch = "x86_64",
    all(target_arch = "x86", target_feature = "sse"),
    target_arch = "aarch64"
)))]
mod register {
    pub type Bits = u32;
    pub const CONTROL: Bits = !0;
    pub const STANDARD: Bits = 0;
    pub const FLUSHING_TOWARD_ZERO: Bits = 0;

    pub fn read() -> Bits {
        STANDARD
    }

    pub fn write(_: Bits) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use std::hint::black_box;

    use super::*;

    /// The bits of a subnormal result, of a subnormal operand's double, and of a rounded quotient.
    fn probe() -> [u32; 3] {
        let operands = [(f32::MIN_POSITIVE, 2.0), (f32::from_bits(1), 0.5), (1.0, 3.0)];
        black_box(black_box(operands).map(|(a, b)| (a / b).to_bits()))
    }

    #[test]
    fn the_default_mode_is_set_and_the_hosts_is_restored() {
        let (exact, flushed) = ([0x40_0000, 2, 0x3EAA_AAAB], [0, 0, 0x3EAA_AAAA]);
        let host = FloatMode::flushing_toward_zero();
        assert_eq!(probe(), flushed);
        let ours = FloatMode::standard();
        assert_eq!(probe(), exact);
        drop(ours);
        assert_eq!(probe(), flushed);
        drop(host);
        assert_eq!(probe(), exact);
    }
}
