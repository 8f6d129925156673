//! Lists of warnings.

use pcg_bindings::report;
use pcg_engine::Warning;
use serde_json::Value;

use crate::error::{PcgError, guard};
use crate::handles::get;
use crate::pointers::{PcgString, describe, nth, put};

/// Results that were probably not meant. Show them.
pub struct PcgWarnings(Vec<Value>);

impl From<&[Warning]> for PcgWarnings {
    fn from(warnings: &[Warning]) -> Self {
        Self(serde_json::from_value(report::warnings(warnings)).unwrap_or_default())
    }
}

/// All that a warning says.
#[repr(C)]
pub struct PcgWarning {
    pub size: usize,
    /// As the manual lists it.
    pub code: PcgString,
    pub message: PcgString,
    pub fix: PcgString,
    pub node: PcgString,
    pub level: PcgString,
    pub file: PcgString,
}

/// How many warnings there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_warnings_count(
    warnings: *const PcgWarnings,
    count: *mut usize,
) -> *mut PcgError {
    guard(|| put(count, get(warnings)?.0.len()))
}

/// Describes one of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcg_warnings_get(
    warnings: *const PcgWarnings,
    index: usize,
    warning: *mut PcgWarning,
) -> *mut PcgError {
    guard(|| {
        let warnings = get(warnings)?;
        let report = nth("warning", warnings.0.iter(), index)?;
        let [code, message, fix, node, level, file] =
            ["code", "message", "fix", "node", "level", "file"]
                .map(|it| report[it].as_str().into());
        describe(warning, |size| Ok(PcgWarning { size, code, message, fix, node, level, file }))
    })
}
