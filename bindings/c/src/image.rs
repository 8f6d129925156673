//! The host's images.

use std::ffi::c_void;

use pcg_engine::Image;

use crate::error::{PcgError, guard};
use crate::pointers::{array, give};

/// 0 to 255 stand for 0 to 1.
pub const PCG_SAMPLE_U8: u32 = 0;
/// 0 to 65535 stand for 0 to 1.
pub const PCG_SAMPLE_U16: u32 = 1;
/// Each stands for itself, and NaN for no data.
pub const PCG_SAMPLE_F32: u32 = 2;

/// Pixels, which never change.
pub struct PcgImage(pub Image);

/// Copies samples of a `PCG_SAMPLE_` type in. They go row by row from the top, with each pixel's
/// channels together. Their number decides whether it is grey, grey and alpha, RGB or RGBA.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_image_new(
    width: usize,
    height: usize,
    sample_type: u32,
    samples: *const c_void,
    sample_count: usize,
    image: *mut *mut PcgImage,
) -> *mut PcgError {
    unsafe fn copy<T: Clone>(samples: *const c_void, count: usize) -> Result<Vec<T>, PcgError> {
        array("samples", samples.cast(), count).map(<[T]>::to_vec)
    }
    guard(|| {
        give(image, || {
            Ok(PcgImage(match sample_type {
                PCG_SAMPLE_U8 => Image::from_u8(width, height, copy(samples, sample_count)?)?,
                PCG_SAMPLE_U16 => Image::from_u16(width, height, copy(samples, sample_count)?)?,
                PCG_SAMPLE_F32 => Image::from_f32(width, height, copy(samples, sample_count)?)?,
                other => Err(format!("{other} is not a PCG_SAMPLE_ value"))?,
            }))
        })
    })
}
