//! Other people's decoders, which may panic on a damaged file.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local! {
    static IS_SILENCED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode` on this thread, and returns the message of its panic instead of printing it.
///
/// The panic hook is the process's, so it is wrapped once. Every other panic still reaches it.
pub(crate) fn silenced<T>(decode: impl FnOnce() -> T) -> Result<T, String> {
    static WRAP: Once = Once::new();
    if !std::thread::panicking() {
        WRAP.call_once(|| {
            let hook = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                // Where a panic aborts, its message is all that anyone will get.
                if cfg!(panic = "abort") || !IS_SILENCED.get() {
                    hook(panic);
                }
            }));
        });
    }
    let was_silenced = IS_SILENCED.replace(true);
    let result = pcg_scheduler::contain(decode);
    IS_SILENCED.set(was_silenced);
    result.map_err(|panic| panic.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_decoders_own_thread_is_silenced_and_only_meanwhile() {
        let result = silenced(|| {
            assert!(IS_SILENCED.get());
            assert!(!std::thread::spawn(|| IS_SILENCED.get()).join().unwrap());
            panic!("bad page")
        });
        assert_eq!(result, Err::<(), _>("bad page".to_owned()));
        assert!(!IS_SILENCED.get());
    }
}
