//! Weighs an engine by counting what it allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use dalsegno::{Config, Engine};

use crate::goals::Goals;

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the ones that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        // SAFETY: likewise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let mut config = Config::default();
    config.voices = 256;
    let before = ALLOCATED.load(Relaxed);
    let _engine = Engine::new(&config)?;
    let bytes = ALLOCATED.load(Relaxed) - before;
    goals.at_most("The engine's own memory at 256 voices, in MiB", 4.0, bytes as f64 / f64::from(1 << 20));
    Ok(())
}
