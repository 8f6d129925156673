//! Stacks that are deep enough, on our own threads and on the host's.

use std::thread;

/// Waiting workers steal jobs onto their own stacks, and loops nest. The pages are only reserved.
const THREAD_BYTES: usize = 64 << 20;

/// A thread with room to cook on.
pub fn cooking_thread(name: impl Into<String>) -> thread::Builder {
    thread::Builder::new().name(name.into()).stack_size(THREAD_BYTES)
}

/// Runs one level of a recursion that a ceiling bounds, however small the caller's stack is.
///
/// WebAssembly cannot switch stacks, so there the program must be linked with a large one.
#[inline]
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    if !segments::is_short() {
        return level();
    }
    let (mut level, mut result) = (Some(level), None);
    segments::run_on_another(&mut || result = level.take().map(|level| level()));
    result.expect("the level has run")
}

cfg_select! {
    all(
        any(target_os = "linux", target_os = "android", target_vendor = "apple", windows),
        any(target_arch = "x86_64", all(target_arch = "aarch64", not(windows))),
    ) => {
        mod segments;
    }
    _ => {
        mod segments {
            pub fn is_short() -> bool {
                false
            }

            pub fn run_on_another(level: &mut dyn FnMut()) {
                level();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;
    use crate::contain;

    fn descend(levels: usize, bottom: fn() -> usize) -> usize {
        deeper(|| {
            let frame = black_box([1u8; 4096]);
            let below = if levels == 0 { bottom() } else { descend(levels - 1, bottom) };
            below + usize::from(black_box(&frame)[0])
        })
    }

    #[test]
    fn a_small_stack_goes_deep_and_does_so_again_after_a_panic() {
        let small = thread::Builder::new().stack_size(64 << 10);
        let run = small.spawn(|| {
            let failure = contain(|| descend(2000, || panic!("at the bottom"))).unwrap_err();
            (failure.0, descend(2000, || 0))
        });
        assert_eq!(run.unwrap().join().unwrap(), ("at the bottom".to_owned(), 2001));
    }
}
