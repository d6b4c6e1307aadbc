//! Ctrl-C and SIGTERM end the command as they would any other, but leave no unfinished file behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dalsegno_media::output::abandon_all;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// A handler may only set a flag, and Windows has no way to wait for one.
const POLL: Duration = Duration::from_millis(20);

/// The signal that has come, or 0.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// Begins to watch. A signal that cannot be watched for keeps its usual effect.
    pub fn watch() -> Self {
        let interrupt = Self::default();
        let watched = interrupt.clone();
        let watcher = std::thread::Builder::new().spawn(move || {
            loop {
                std::thread::sleep(POLL);
                watched.obey();
            }
        });
        if watcher.is_ok() {
            for signal in [SIGINT, SIGTERM] {
                let _ = flag::register_usize(signal, interrupt.0.clone(), signal as usize);
            }
        }
        interrupt
    }

    /// Ends the process if a signal has come. It dies of that signal, so that a shell's loop stops too.
    pub fn obey(&self) {
        let signal = self.0.load(Ordering::SeqCst) as i32;
        if signal != 0 {
            abandon_all(|| {
                let _ = low_level::emulate_default_handler(signal);
                std::process::exit(128 + signal);
            });
        }
    }
}
