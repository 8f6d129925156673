//! Reading and writing through the host's pointers, which must be as the crate's docs say.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use crate::error::Outcome;
use crate::handles::register;

/// A view of UTF-8 text, with no NUL at its end. `data` is NULL for a text that is absent.
#[repr(C)]
pub struct PcgString {
    pub data: *const c_char,
    pub length: usize,
}

impl From<&str> for PcgString {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr().cast(), length: text.len() }
    }
}

impl From<Option<&str>> for PcgString {
    fn from(text: Option<&str>) -> Self {
        text.map_or(Self { data: ptr::null(), length: 0 }, Self::from)
    }
}

/// Where a view's values start, or null if it has none.
pub fn start<T, U>(values: &[T]) -> *const U {
    if values.is_empty() { ptr::null() } else { values.as_ptr().cast() }
}

fn check<T>(what: &str, pointer: *const T, count: usize) -> Outcome<()> {
    let fault = if pointer.is_null() {
        "is NULL"
    } else if !pointer.is_aligned() {
        "is not aligned for its type"
    } else if count > isize::MAX.cast_unsigned() / size_of::<T>() {
        "has a count that no memory could hold"
    } else {
        return Ok(());
    };
    Err(format!("{what} {fault}").into())
}

pub unsafe fn text<'a>(what: &str, text: *const c_char) -> Outcome<&'a str> {
    check(what, text, 1)?;
    Ok(CStr::from_ptr(text).to_str().map_err(|cause| format!("{what} is not UTF-8: {cause}"))?)
}

pub unsafe fn texts<'a>(
    what: &str,
    all: *const *const c_char,
    count: usize,
) -> Outcome<Vec<&'a str>> {
    array(what, all, count)?.iter().map(|&one| text(&format!("one of {what}"), one)).collect()
}

/// An empty one may be null.
pub unsafe fn array<'a, T>(what: &str, values: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(what, values, count).map(|()| slice::from_raw_parts(values, count))
}

/// Fills a buffer, which must have room for exactly the `needed` values that `values` has.
pub unsafe fn fill<T>(
    (buffer, count): (*mut T, usize),
    needed: usize,
    values: impl Iterator<Item = T>,
) -> Outcome<()> {
    if count != needed {
        return Err(
            format!("the buffer has room for {count} values, but there are {needed}").into()
        );
    }
    if needed > 0 {
        check("the buffer", buffer, count)?;
    }
    values.take(needed).enumerate().for_each(|(place, value)| buffer.add(place).write(value));
    Ok(())
}

/// Stores a plain value.
pub unsafe fn put<T>(out: *mut T, value: T) -> Outcome<()> {
    check("the place for the result", out, 1).map(|()| out.write(value))
}

/// Stores a new handle, or null if `make` fails.
pub unsafe fn give<T: Send + Sync + 'static>(
    out: *mut *mut T,
    make: impl FnOnce() -> Outcome<T>,
) -> Outcome<()> {
    put(out, ptr::null_mut())?;
    put(out, register(make()?))
}

/// Checks the `size` that a struct starts with, before anything after it is touched. When a struct
/// gains a field, this is where its earlier sizes must stay welcome.
unsafe fn check_size<T>(place: *const T) -> Outcome<()> {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    check(&format!("the {name}"), place, 1)?;
    let (size, known) = (place.cast::<usize>().read(), size_of::<T>());
    if size != known {
        return Err(format!(
            "the size of the {name} is {size}, where this library's is {known}; set it to \
             sizeof({name}), with a pcg.h that is no newer than the library"
        )
        .into());
    }
    Ok(())
}

/// Reads a struct that starts with its size.
pub unsafe fn sized<T>(given: *const T) -> Outcome<T> {
    check_size(given).map(|()| given.read())
}

/// [`sized`], where null means none.
pub unsafe fn optional_sized<T>(given: *const T) -> Outcome<Option<T>> {
    (!given.is_null()).then(|| sized(given)).transpose()
}

/// Fills in a struct that starts with its size, which `make` is given.
pub unsafe fn describe<T>(out: *mut T, make: impl FnOnce(usize) -> Outcome<T>) -> Outcome<()> {
    check_size(out)?;
    put(out, make(size_of::<T>())?)
}

/// The one at `index`, or an error that says how many there are.
pub fn nth<T>(what: &str, mut all: impl ExactSizeIterator<Item = T>, index: usize) -> Outcome<T> {
    let count = all.len();
    Ok(all.nth(index).ok_or_else(|| format!("there is no {what} {index}, as there are {count}"))?)
}
