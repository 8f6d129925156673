//! Text that a call has made.

use crate::error::{PcgError, guard};
use crate::handles::get;
use crate::pointers::{PcgString, put};

/// Text that a call has made, such as a graph's JSON.
pub struct PcgText(pub String);

/// A view of a text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_text_view(
    text: *const PcgText,
    view: *mut PcgString,
) -> *mut PcgError {
    guard(|| put(view, get(text)?.0.as_str().into()))
}
