//! Joins libFuzzer to the targets in `dalsegno_tests::fuzz`.

use std::path::Path;

pub use dalsegno_tests::fuzz::Target;
pub use libfuzzer_sys::fuzz_target;

/// Makes a binary of the target of this name.
#[macro_export]
macro_rules! target {
    ($name:literal) => {
        $crate::fuzz_target!(init: $crate::prepare($name), |bytes: &[u8]| {
            $crate::Target::named($name).run(bytes);
        });
    };
}

/// Puts the target's seeds into its corpus.
pub fn prepare(name: &str) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    std::fs::create_dir_all(&corpus).expect("the corpus can be written");
    for (index, seed) in Target::named(name).seeds().iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).expect("the corpus can be written");
    }

    // libFuzzer aborts on any panic, but we turn symphonia's into messages. One that we miss still aborts.
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("symphonia")) {
            abort(panic);
        }
    }));
}
