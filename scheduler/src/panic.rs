//! Turning a job's panic into a value.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message of a panic that was contained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic(pub String);

/// Runs `work`, returning its panic instead of unwinding further.
///
/// Jobs publish their results only when they finish, so a panic leaves nothing half-written.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        Panic(text.unwrap_or("no message").to_owned())
    })
}
