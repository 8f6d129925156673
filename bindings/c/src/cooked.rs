//! What a cook returned.

use std::ffi::c_char;

use pcg_engine::Cooked;

use crate::error::{PcgError, guard};
use crate::handles::get;
use crate::item::PcgItem;
use crate::pointers::{PcgString, describe, fill, give, nth, put, text};
use crate::warnings::PcgWarnings;

/// The room that a digest takes: 32 hex digits and a NUL.
pub const PCG_DIGEST_SIZE: usize = 33;

/// Outputs, each a list of items. They never change.
pub struct PcgCooked(pub Cooked);

#[repr(C)]
pub struct PcgCookedInfo {
    pub size: usize,
    pub output_count: usize,
    pub nodes_cooked: usize,
    pub nodes_cached: usize,
    pub size_in_bytes: usize,
    /// What its positions are offsets from. It is zero but for a cell in cell space.
    pub origin: [f64; 3],
}

#[repr(C)]
pub struct PcgOutputInfo {
    pub size: usize,
    pub name: PcgString,
    pub item_count: usize,
    /// 0 for an asset's own mesh, which is drawn through its batches.
    pub is_drawn: u32,
}

/// Describes a cook.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cooked_info(
    cooked: *const PcgCooked,
    info: *mut PcgCookedInfo,
) -> *mut PcgError {
    guard(|| {
        let cooked = &get(cooked)?.0;
        describe(info, |size| {
            Ok(PcgCookedInfo {
                size,
                output_count: cooked.outputs().len(),
                nodes_cooked: cooked.nodes_cooked(),
                nodes_cached: cooked.nodes_cached(),
                size_in_bytes: cooked.size_in_bytes(),
                origin: cooked.origin(),
            })
        })
    })
}

/// Writes the digest that `pcg hash` prints. `size` must be `PCG_DIGEST_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cooked_digest(
    cooked: *const PcgCooked,
    digest: *mut c_char,
    size: usize,
) -> *mut PcgError {
    guard(|| {
        let digits = format!("{}\0", get(cooked)?.0.digest());
        fill((digest.cast(), size), PCG_DIGEST_SIZE, digits.bytes())
    })
}

/// What cooked, but was probably not meant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cooked_warnings(
    cooked: *const PcgCooked,
    warnings: *mut *mut PcgWarnings,
) -> *mut PcgError {
    guard(|| give(warnings, || Ok(get(cooked)?.0.warnings().into())))
}

/// Describes an output. It fails if an asset's output is not a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cooked_output(
    cooked: *const PcgCooked,
    index: usize,
    info: *mut PcgOutputInfo,
) -> *mut PcgError {
    guard(|| {
        let cooked = &get(cooked)?.0;
        let (name, items) = nth("output", cooked.outputs(), index)?;
        let is_drawn = cooked.scene()?.any(|(drawn, _)| drawn == name).into();
        let item_count = items.len();
        describe(info, |size| Ok(PcgOutputInfo { size, name: name.into(), item_count, is_drawn }))
    })
}

/// The index of the output of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cooked_find(
    cooked: *const PcgCooked,
    name: *const c_char,
    index: *mut usize,
) -> *mut PcgError {
    guard(|| {
        let (cooked, name) = (&get(cooked)?.0, text("name", name)?);
        cooked.output(name)?;
        put(index, cooked.outputs().take_while(|it| it.0 != name).count())
    })
}

/// One item of an output. Nothing is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_cooked_item(
    cooked: *const PcgCooked,
    output: usize,
    index: usize,
    item: *mut *mut PcgItem,
) -> *mut PcgError {
    guard(|| {
        give(item, || {
            let cooked = &get(cooked)?.0;
            let (_, items) = nth("output", cooked.outputs(), output)?;
            Ok(PcgItem(nth("item", items.iter(), index)?.clone()))
        })
    })
}
