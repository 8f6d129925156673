//! From the bytes of samples of any type, by way of 64-bit words, to a raster's.

use std::sync::Arc;

use half::f16;
use pcg_kernels::Exec;
use pcg_kernels::memory::Buffer;

use super::room;
use crate::Result;
use crate::image::ByteOrder;
use crate::image::raster::Samples;

/// Programs round the most extreme f32 in many ways when they write it as text.
const NEARLY_EXTREME: f64 = 3.4e38;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    /// Of 16, 32 or 64 bits.
    Float,
}

/// The type of a file's samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct SampleType {
    pub kind: Kind,
    /// From 1 to 64.
    pub bits: usize,
}

impl SampleType {
    /// The word of all ones.
    pub fn full(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// Whether a raster keeps such samples as integers.
    pub fn is_brightness(self) -> bool {
        self.kind == Kind::Unsigned && self.bits <= 16
    }

    /// The samples of one pixel of zeros, as a raster keeps this type.
    pub fn blank(self, bands: usize) -> Samples {
        match self.bits {
            _ if !self.is_brightness() => Samples::F32(Arc::new(vec![0.0; bands])),
            ..=8 => Samples::U8(Arc::new(vec![0; bands])),
            _ => Samples::U16(Arc::new(vec![0; bands])),
        }
    }

    /// Fills `words` from samples that follow one another. Other than whole machine words, they
    /// start with their highest bit.
    pub fn unpack(self, bytes: &[u8], order: ByteOrder, words: &mut [u64]) {
        fn whole<const N: usize>(bytes: &[u8], order: ByteOrder, words: &mut [u64]) {
            for (word, sample) in words.iter_mut().zip(bytes.as_chunks::<N>().0) {
                let mut padded = [0; 8];
                padded[..N].copy_from_slice(sample);
                *word = u64::from_le_bytes(padded);
            }
            if order == ByteOrder::Big {
                words.iter_mut().for_each(|word| *word = word.swap_bytes() >> (64 - 8 * N));
            }
        }
        match self.bits {
            8 => whole::<1>(bytes, ByteOrder::Little, words),
            16 => whole::<2>(bytes, order, words),
            32 => whole::<4>(bytes, order, words),
            64 => whole::<8>(bytes, order, words),
            bits => {
                let (mut bytes, mut window, mut held) = (bytes.iter(), 0_u128, 0);
                for word in words {
                    while held < bits {
                        window = window << 8 | bytes.next().map_or(0, |&it| u128::from(it));
                        held += 8;
                    }
                    held -= bits;
                    *word = (window >> held) as u64 & self.full();
                }
            }
        }
    }

    /// The word for a number in text, if this type can hold it.
    pub fn word_of(self, text: &str) -> Option<u64> {
        let number: f64 = text.parse().ok()?;
        if self.kind == Kind::Float {
            return Some(match self.bits {
                16 => f16::from_f64(number).to_bits().into(),
                32 => (number as f32).clamp(f32::MIN, f32::MAX).to_bits().into(),
                _ => number.to_bits(),
            });
        }
        let whole = text.parse().ok().or((number.fract() == 0.0).then_some(number as i128))?;
        let least = if self.kind == Kind::Signed { -(1_i128 << (self.bits - 1)) } else { 0 };
        (least..=least + i128::from(self.full()))
            .contains(&whole)
            .then(|| whole as u64 & self.full())
    }

    fn number(self, word: u64) -> f32 {
        let spare = 64 - self.bits;
        match (self.kind, self.bits) {
            (Kind::Unsigned, _) => word as f32,
            (Kind::Signed, _) => ((word << spare).cast_signed() >> spare) as f32,
            (Kind::Float, 16) => f16::from_bits(word as u16).to_f32(),
            (Kind::Float, 32) => f32::from_bits(word as u32),
            (Kind::Float, _) => f64::from_bits(word) as f32,
        }
    }
}

/// A raster's samples while they are being decoded.
pub(super) enum Target {
    U8(Buffer<u8>),
    U16(Buffer<u16>),
    /// With the type of the words, and the one that becomes NaN.
    F32(Buffer<f32>, SampleType, Option<u64>),
}

impl Target {
    pub fn new(
        exec: &Exec,
        size: [usize; 2],
        bands: usize,
        ty: SampleType,
        no_data: Option<u64>,
    ) -> Result<Self> {
        Ok(match ty.bits {
            _ if !ty.is_brightness() => Self::F32(room(exec, size, bands)?, ty, no_data),
            ..=8 => Self::U8(room(exec, size, bands)?),
            _ => Self::U16(room(exec, size, bands)?),
        })
    }

    /// Stores words as the samples at `start`, `start + stride` and so on.
    pub fn store(&mut self, start: usize, stride: usize, words: &[u64]) {
        fn spread<T>(slots: &mut [T], stride: usize, words: &[u64], sample: impl Fn(u64) -> T) {
            let store = |(slot, &word): (&mut T, _)| *slot = sample(word);
            match stride {
                1 => slots.iter_mut().zip(words).for_each(store),
                _ => slots.iter_mut().step_by(stride).zip(words).for_each(store),
            }
        }
        match *self {
            Self::U8(ref mut all) => spread(&mut all[start..], stride, words, |word| word as u8),
            Self::U16(ref mut all) => spread(&mut all[start..], stride, words, |word| word as u16),
            Self::F32(ref mut all, ty, None) => {
                spread(&mut all[start..], stride, words, |word| ty.number(word));
            }
            Self::F32(ref mut all, ty, Some(no_data)) => {
                let hole = f64::from(ty.number(no_data));
                let is_extreme = |number: f64| number * hole.signum() > NEARLY_EXTREME;
                let has_kin = is_extreme(hole);
                spread(&mut all[start..], stride, words, |word| {
                    let number = ty.number(word);
                    let is_hole = word == no_data
                        || (number == 0.0 && hole == 0.0)
                        || (has_kin && is_extreme(number.into()));
                    if is_hole { f32::NAN } else { number }
                });
            }
        }
    }

    pub fn finish(self) -> Samples {
        match self {
            Self::U8(all) => Samples::U8(Arc::new(all)),
            Self::U16(all) => Samples::U16(Arc::new(all)),
            Self::F32(all, ..) => Samples::F32(Arc::new(all)),
        }
    }
}
