//! Errors, and the guard that turns a panic into one.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use pcg_bindings::report;
use pcg_engine::{Error, ErrorKind};
use serde_json::{Value, json};

use crate::handles::{get, register};
use crate::pointers::{PcgString, describe};

/// What went wrong. A function that returns one gives NULL on success.
pub struct PcgError(Box<(Value, CString, String)>);

pub type Outcome<T> = Result<T, PcgError>;

impl PcgError {
    fn new(report: Value) -> Self {
        let message = report["message"].as_str().unwrap_or_default().replace('\0', "\\0");
        let json = report.to_string();
        Self(Box::new((report, CString::new(message).unwrap_or_default(), json)))
    }

    fn of(kind: ErrorKind, message: &str) -> Self {
        Self::new(json!({ "kind": kind.name(), "message": message }))
    }
}

impl From<Error> for PcgError {
    fn from(error: Error) -> Self {
        Self::new(report::error(&error))
    }
}

/// A fault in an argument.
impl From<String> for PcgError {
    fn from(message: String) -> Self {
        Self::of(ErrorKind::Invalid, &message)
    }
}

/// Runs the body of an exported function.
pub fn guard(body: impl FnOnce() -> Outcome<()>) -> *mut PcgError {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(PcgError::of(ErrorKind::Panic, &format!("the library panicked: {text}")))
    });
    outcome.err().map_or(std::ptr::null_mut(), register)
}

/// All that an error says.
#[repr(C)]
pub struct PcgErrorInfo {
    pub size: usize,
    /// "io", "invalid", "refused", "limit", "out-of-memory", "gpu", "cancelled", "panic", "world" or
    /// "shut-down". A later version may add more.
    pub kind: PcgString,
    pub message: PcgString,
    pub node: PcgString,
    pub file: PcgString,
    /// From 1, or 0 if it has no place in a text.
    pub line: usize,
    pub column: usize,
    /// The nearest spelling of an unknown name.
    pub suggestion: PcgString,
    /// All of the above as a JSON object, with the valid "choices" for an unknown name.
    pub json: PcgString,
}

/// An error's message, with a NUL at its end, until the error is freed. It is never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_error_message(error: *const PcgError) -> *const c_char {
    get(error).map_or(c"(this is not an error)".as_ptr(), |error| error.0.1.as_ptr())
}

/// Describes an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_error_info(
    error: *const PcgError,
    info: *mut PcgErrorInfo,
) -> *mut PcgError {
    guard(|| {
        let error = get(error)?;
        let (report, _, json) = &*error.0;
        let text = |key: &str| report[key].as_str().into();
        let number = |key: &str| report[key].as_u64().unwrap_or(0) as usize;
        describe(info, |size| {
            Ok(PcgErrorInfo {
                size,
                kind: text("kind"),
                message: text("message"),
                node: text("node"),
                file: text("file"),
                line: number("line"),
                column: number("column"),
                suggestion: text("suggestion"),
                json: json.as_str().into(),
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error = get(guard(|| panic!("out of {}", "luck"))).ok().unwrap();
        assert_eq!(error.0.0["kind"], "panic");
        assert_eq!(error.0.1, c"the library panicked: out of luck");
    }
}
