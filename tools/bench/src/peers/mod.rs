//! The other mixers and synths, each driven offline. Those in C are loaded while running, so none is needed to build.

/// Calls a function of a loaded library, whose types are those of the arguments given.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),*) $(-> $result:ty)?) => {
        $crate::peers::function::<unsafe extern "C" fn($(call!(@type $argument)),*) $(-> $result)?>($library, stringify!($name))($($argument),*)
    };
    (@type $argument:expr) => { _ };
}

pub mod fluidsynth;
pub mod kira;
pub mod openal;
pub mod rustysynth;

use std::ffi::{OsStr, c_void};

use libloading::Library;

type Handle = *mut c_void;

/// Loads a library for good.
fn open(path: impl AsRef<OsStr>) -> anyhow::Result<&'static Library> {
    // SAFETY: the peers' initialisers do nothing but set up their own state.
    Ok(Box::leak(Box::new(unsafe { Library::new(path) }?)))
}

/// # Safety
/// `F` is the type of the function.
unsafe fn function<F: Copy>(library: &'static Library, name: &str) -> F {
    // SAFETY: the caller's promise; and the library is never unloaded.
    *unsafe { library.get::<F>(name.as_bytes()) }.unwrap_or_else(|error| panic!("{error}"))
}

/// Runs a closure when it is dropped.
struct Cleanup<F: FnMut()>(F);

impl<F: FnMut()> Drop for Cleanup<F> {
    fn drop(&mut self) {
        self.0();
    }
}
