//! `realtime TIMELINE...` plays the project beside each timeline under RealtimeSanitizer. `.ci/realtime` builds it.

use std::path::Path;

use dalsegno_author::build;
use dalsegno_perform::{Input, Options, Performance, Timeline};
use dalsegno_tests::{built, or_fail};

fn sanitized(work: &mut dyn FnMut()) {
    rtsan_standalone::realtime_enter();
    work();
    rtsan_standalone::realtime_exit();
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rtsan_standalone::ensure_initialized();
    for argument in std::env::args().skip(1) {
        if argument == "--misbehave" {
            sanitized(&mut || drop(std::hint::black_box(vec![0_u8; 64])));
            continue;
        }
        let path = Path::new(&argument);
        let bank = built(path.parent().unwrap_or(path), &build::Options::default());
        let text = std::fs::read_to_string(path)? + "\n5 save slot\n6 restore slot\n";
        let timeline = Some(or_fail(Timeline::parse(&argument, &text)));
        let options = Options { timeline, impatient: true, guard: Some(sanitized), ..Options::default() };
        let performance = or_fail(Performance::new(&Input::bytes(&argument, bank.bytes().to_vec())?, &options));
        let report = performance.render(&mut |_| Ok(()), None)?;
        println!("{argument}: {} frames, peak {:.2}", report.frames, report.peak);
    }
    Ok(())
}
