//! Keeps the standard library's reader of debugging information, 170 KB, out of the `small` library.
//!
//! That library has no unwind tables, so it could never print a backtrace. Once the optimiser sees that the walk
//! of the stack finds no frame, it drops all that would have named them.

use std::ffi::{c_int, c_void};

const END_OF_STACK: c_int = 5;

// SAFETY: it has the unwinder's signature, and is hidden below, so only this library's own calls come here.
#[unsafe(no_mangle)]
extern "C" fn _Unwind_Backtrace(_: *const c_void, _: *mut c_void) -> c_int {
    END_OF_STACK
}

std::arch::global_asm!(".hidden _Unwind_Backtrace");
