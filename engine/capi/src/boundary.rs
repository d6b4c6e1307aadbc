//! Reads C's text and structs, and writes ours for it.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use dalsegno::{Id, Name};

use crate::status::{Outcome, Refusal};

/// UTF-8 that ends in a NUL. It is read during the call and not kept.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct dsg_text(*const c_char);

impl dsg_text {
    #[inline(never)]
    pub(crate) fn optional(&self, what: &str) -> Outcome<Option<&str>> {
        // SAFETY: only C makes a `dsg_text`, and the header binds it to pass NULL or a string that outlasts the call.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(CStr::to_str).transpose().map_err(|_| Refusal::argument(format!("`{what}` is not UTF-8")))
    }

    pub(crate) fn text(&self, what: &str) -> Outcome<&str> {
        self.optional(what)?.ok_or_else(|| null(what))
    }

    #[inline(never)]
    pub(crate) fn name(&self, what: &str) -> Outcome<Name<'_>> {
        self.text(what).map(name)
    }

    pub(crate) fn optional_name(&self, what: &str) -> Outcome<Option<Name<'_>>> {
        Ok(self.optional(what)?.map(name))
    }
}

/// The hash that `#` and sixteen hex digits spell.
pub(crate) fn spelt_id(text: &str) -> Option<Id> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 16)?;
    u64::from_str_radix(digits, 16).ok().map(Id::from_bits)
}

pub(crate) fn name(text: &str) -> Name<'_> {
    spelt_id(text).map_or_else(|| text.into(), Name::from)
}

#[cold]
pub(crate) fn null(what: &str) -> Refusal {
    Refusal::argument(format!("`{what}` is NULL"))
}

/// Writes a result that the caller may not want.
pub(crate) fn offer<T>(out: Option<&mut MaybeUninit<T>>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// A `repr(C)` struct that begins with its size as a `u32`.
///
/// # Safety
/// If it is ever read, any bytes at all must make a valid value of it.
pub(crate) unsafe trait Versioned: Sized {}

/// A caller's struct, which may be older and shorter than ours, or newer and longer.
pub(crate) struct Foreign<T> {
    start: *mut T,
    /// How many bytes both know of.
    shared: usize,
}

/// Larger than any of our structs will ever be, so a size past it was never set.
const MAX_SIZE: usize = 4096;

impl<T: Versioned> Foreign<T> {
    /// # Safety
    /// `start` is NULL, or points to as many bytes as its first field says, for as long as the result is used.
    pub(crate) unsafe fn new(start: *const T, what: &str) -> Outcome<Self> {
        // SAFETY: the caller vouches for the first field.
        let size = unsafe { start.cast::<u32>().as_ref() }.copied().ok_or_else(|| null(what))? as usize;
        if !(2 * size_of::<u32>()..=MAX_SIZE).contains(&size) {
            return Err(Refusal::argument(format!("the `size` of `{what}` is not set; begin it with DSG_INIT")));
        }
        Ok(Self { start: start.cast_mut(), shared: size.min(size_of::<T>()) })
    }

    /// Fields that the caller does not know of are zero.
    pub(crate) fn read(&self) -> T {
        let mut value = MaybeUninit::<T>::zeroed();
        // SAFETY: both have `shared` bytes, and any bytes make a `T`.
        unsafe {
            value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(self.start.cast(), self.shared);
            value.assume_init()
        }
    }

    /// Leaves the caller's size as it is. Only for a struct that was passed to be written.
    pub(crate) fn write(&self, value: T) {
        let skip = size_of::<u32>();
        // SAFETY: both have `shared` bytes, which is more than `skip`.
        unsafe {
            let from = (&raw const value).cast::<u8>().add(skip);
            self.start.cast::<u8>().add(skip).copy_from_nonoverlapping(from, self.shared - skip);
        }
    }
}

/// # Safety
/// `start` is NULL, or points to `length` bytes that last for `'a`.
pub(crate) unsafe fn bytes<'a>(start: *const u8, length: usize) -> Outcome<&'a [u8]> {
    if start.is_null() {
        return Err(null("bytes"));
    }
    isize::try_from(length).map_err(|_| Refusal::argument("`length` is larger than any memory"))?;
    // SAFETY: the caller vouches for it.
    Ok(unsafe { std::slice::from_raw_parts(start, length) })
}
