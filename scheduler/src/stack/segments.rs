//! Going on in a new stack when the thread's own is nearly used up.
//!
//! The `stacker` crate does the same, but it needs a C compiler to build.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};

/// The most that one level of any recursion takes.
const LEVEL_BYTES: usize = 256 << 10;
const SEGMENT_BYTES: usize = 2 << 20;

thread_local! {
    /// The lowest address of the stack in use.
    static END: Cell<usize> = Cell::new(end_of_thread_stack());
}

#[inline]
pub fn is_short() -> bool {
    let here = 0u8;
    (&raw const here).addr().saturating_sub(END.get()) < LEVEL_BYTES
}

#[cold]
pub fn run_on_another(level: &mut dyn FnMut()) {
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            END.set(self.0);
        }
    }
    let stack = DefaultStack::new(SEGMENT_BYTES).expect("the system gave no memory for a stack");
    let _restore = Restore(END.replace(stack.limit().get()));
    corosensei::on_stack(stack, level);
}

/// If the system will not say, the stack is taken to be used up.
#[cfg(any(target_os = "linux", target_os = "android"))]
#[allow(unsafe_code)]
fn end_of_thread_stack() -> usize {
    let (mut end, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once the first call has filled them in.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) != 0 {
            return usize::MAX;
        }
        libc::pthread_attr_getstack(&attributes, &mut end, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
    }
    end.addr()
}

#[cfg(target_vendor = "apple")]
#[allow(unsafe_code)]
fn end_of_thread_stack() -> usize {
    // SAFETY: both calls only read about the calling thread.
    unsafe {
        let thread = libc::pthread_self();
        libc::pthread_get_stackaddr_np(thread).addr() - libc::pthread_get_stacksize_np(thread)
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
fn end_of_thread_stack() -> usize {
    let (mut end, mut start) = (0, 0);
    // SAFETY: the call only writes the two numbers.
    unsafe {
        windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits(&mut end, &mut start);
    }
    end
}
