//! Statuses, the last error, and the wall that stops a panic.

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use dalsegno::ErrorKind;

/// What a function returns. Errors are negative. A refused call changes nothing.
#[repr(i32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum dsg_status {
    /// Done.
    DSG_OK = 0,
    /// Not an error: there is no event, no further device, or no save yet.
    DSG_EMPTY = 1,
    /// A pointer is NULL, text is not UTF-8, a struct's size is not set, or a number is NaN or out of range.
    DSG_ERROR_ARGUMENT = -1,
    /// The engine, batch or save has been destroyed, or is not of the kind that this function takes.
    DSG_ERROR_HANDLE = -2,
    /// No loaded bank has that name as that kind of thing.
    DSG_ERROR_UNKNOWN_NAME = -3,
    /// There is no room just now. The call may be made again.
    DSG_ERROR_FULL = -4,
    /// A file cannot be read, or an address cannot be listened on.
    DSG_ERROR_IO = -5,
    /// The bank is damaged, too new, too large for this engine, or at odds with one that is loaded.
    DSG_ERROR_BANK = -6,
    /// The save is damaged or too new.
    DSG_ERROR_SAVE = -7,
    /// There is no such sound device, or this engine or library has none of its own.
    DSG_ERROR_DEVICE = -8,
    /// No recording is being made, one is already, or it has a gap.
    DSG_ERROR_RECORDING = -9,
    /// A fault in Dalsegno itself.
    DSG_ERROR_INTERNAL = -10,
    /// An audio or MIDI file is damaged, of an unknown kind or past a limit, or this library reads none.
    DSG_ERROR_FILE = -11,
}

use dsg_status::*;

/// A status other than success. Making one from a fixed text does not allocate, so the audio thread may.
pub(crate) struct Refusal(pub dsg_status, pub Cow<'static, str>);

pub(crate) type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub(crate) const EMPTY: Self = Self(DSG_EMPTY, Cow::Borrowed(""));

    pub(crate) fn argument(message: impl Into<Cow<'static, str>>) -> Self {
        Self(DSG_ERROR_ARGUMENT, message.into())
    }
}

impl From<dalsegno::Error> for Refusal {
    #[inline(never)]
    fn from(error: dalsegno::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Argument => DSG_ERROR_ARGUMENT,
            ErrorKind::UnknownName => DSG_ERROR_UNKNOWN_NAME,
            ErrorKind::Full => DSG_ERROR_FULL,
            ErrorKind::Io => DSG_ERROR_IO,
            ErrorKind::Bank => DSG_ERROR_BANK,
            ErrorKind::Save => DSG_ERROR_SAVE,
            ErrorKind::File => DSG_ERROR_FILE,
            ErrorKind::Device => DSG_ERROR_DEVICE,
            ErrorKind::Recording => DSG_ERROR_RECORDING,
            _ => DSG_ERROR_INTERNAL,
        };
        Self(status, error.to_string().into())
    }
}

const ERROR_BYTES: usize = 1024;

thread_local! {
    /// Held in place, so that failing on the audio thread allocates nothing.
    static LAST_ERROR: Cell<[u8; ERROR_BYTES]> = const { Cell::new([0; ERROR_BYTES]) };
}

/// Runs the body of an exported function.
pub(crate) fn guarded(body: impl FnOnce() -> Outcome) -> dsg_status {
    conclude(catch_unwind(AssertUnwindSafe(body)))
}

#[inline(never)]
fn conclude(outcome: std::thread::Result<Outcome>) -> dsg_status {
    let panicked = |_| Err(Refusal(DSG_ERROR_INTERNAL, "Dalsegno panicked; the cause is on standard error".into()));
    let Err(Refusal(status, message)) = outcome.unwrap_or_else(panicked) else { return DSG_OK };
    if status != DSG_EMPTY {
        let (mut bytes, length) = ([0; ERROR_BYTES], message.floor_char_boundary(ERROR_BYTES - 1));
        bytes[..length].copy_from_slice(&message.as_bytes()[..length]);
        LAST_ERROR.set(bytes);
    }
    status
}

/// What went wrong in the calling thread's last call that failed, in words. Never NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_last_error() -> *const c_char {
    LAST_ERROR.with(|bytes| bytes.as_ptr().cast_const().cast())
}

/// The library's version, such as "1.2.3".
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
