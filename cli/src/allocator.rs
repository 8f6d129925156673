//! The allocator, and what happens when the system has no more memory.
//!
//! The engine's budget refuses a cook long before that. But reports and exports are outside it, and
//! the budget can be set too high. Rust would abort then, so this ends with an error instead.

use std::alloc::{GlobalAlloc, Layout};
use std::io::{self, Write};

use mimalloc::MiMalloc;

/// First-touch page faults can cost more than a cook, and mimalloc has far fewer.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

#[allow(unsafe_code)]
// SAFETY: every call goes to mimalloc unchanged, and what that returns is passed on or ends the
// process.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's duties are the same.
        granted(unsafe { MiMalloc.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's duties are the same.
        granted(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's duties are the same.
        granted(unsafe { MiMalloc.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() { out_of_memory(bytes) } else { block }
}

/// It allocates nothing, and runs no exit handler, as those might.
#[cold]
#[allow(unsafe_code)]
fn out_of_memory(bytes: usize) -> ! {
    // The lock is never released, so that threads which fail at once say so once.
    let mut stderr = io::stderr().lock();
    _ = writeln!(
        stderr,
        "error: out of memory: the system refused {bytes} more bytes; give the process more, or \
         lower --max-memory to see which node needs them"
    );
    // SAFETY: ending the process is always sound.
    unsafe { libc::_exit(1) }
}
