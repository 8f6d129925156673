//! The table of live handles.
//!
//! A handle is a number that is never used twice. So one that is freed, of another type or made up
//! is found out, and a call keeps what it works on alive whatever other threads free.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::{Outcome, PcgError, guard};

type Object = Arc<dyn Any + Send + Sync>;

struct Table {
    live: BTreeMap<usize, (&'static str, Object)>,
    last: usize,
}

/// A handle looks like an aligned address, to hosts that check.
const STEP: usize = 16;

static TABLE: Mutex<Table> = Mutex::new(Table { live: BTreeMap::new(), last: 0 });

fn name_of<T>() -> &'static str {
    type_name::<T>().rsplit("::").next().unwrap_or_default()
}

pub fn register<T: Any + Send + Sync>(object: T) -> *mut T {
    let (object, mut table) = (Arc::new(object), TABLE.lock());
    // Only 32 bits can wrap around.
    loop {
        table.last = table.last.wrapping_add(STEP);
        let handle = table.last;
        if handle != 0 && !table.live.contains_key(&handle) {
            table.live.insert(handle, (name_of::<T>(), object));
            return std::ptr::without_provenance_mut(handle);
        }
    }
}

pub fn get<T: Any + Send + Sync>(handle: *const T) -> Outcome<Arc<T>> {
    let found = TABLE.lock().live.get(&handle.addr()).cloned();
    let refuse = |what: &str| format!("expected a {}, but got {what}", name_of::<T>()).into();
    match found {
        Some((name, object)) => object.downcast().map_err(|_| refuse(&format!("a {name}"))),
        None if handle.is_null() => Err(refuse("NULL")),
        None => Err(refuse("a handle that was freed, or no handle at all")),
    }
}

/// [`get`], where null means none.
pub fn optional<T: Any + Send + Sync>(handle: *const T) -> Outcome<Option<Arc<T>>> {
    (!handle.is_null()).then(|| get(handle)).transpose()
}

pub fn free_all() {
    let all = std::mem::take(&mut TABLE.lock().live);
    drop(all);
}

/// Frees a handle of any type, and ends the views that it gave. Other handles that were made from
/// it stay whole. It does nothing for NULL, or for a handle that has been freed.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_free(handle: *const c_void) {
    let object = TABLE.lock().live.remove(&handle.addr());
    let error: *mut PcgError = guard(|| {
        drop(object);
        Ok(())
    });
    if !error.is_null() {
        TABLE.lock().live.remove(&error.addr());
    }
}

/// How many handles have not been freed, to find leaks with.
#[unsafe(no_mangle)]
pub extern "C" fn pcg_live_handles() -> usize {
    TABLE.lock().live.len()
}
