//! Turning a job's panic into a value.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::FloatMode;

/// The message of a panic that was contained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic(pub String);

/// Runs `work` in the default [`FloatMode`], returning its panic instead of unwinding further.
///
/// Jobs publish their results only when they finish, so a panic leaves nothing half-written.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    let _mode = FloatMode::standard();
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Panic(text.unwrap_or("no message").to_owned())
    })
}
