//! `dalsegno play`

use std::fs::File;
use std::io::{LineWriter, Write};
use std::path::Path;

use dalsegno_media::output::cannot_write;
use dalsegno_perform::Performance;

use crate::console::{Outcome, say, tell};
use crate::input::check_outputs;
use crate::performance::{self, Prepared};
use crate::render::{self, Bits};

/// How much of an endless piece goes to a file when there is no device.
const EXCERPT_SECONDS: f64 = 60.0;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    performance: performance::Arguments,
    /// The output to play through [default: the system's; with none, a WAV file is written instead]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let prepared = arguments.performance.prepare()?;
    let (device, trace_path) = (arguments.device.as_deref(), arguments.performance.trace.as_deref());
    check_outputs(trace_path, &prepared.files)?;
    let performance = prepared.performance()?;
    // Written line by line and in place, since playing often ends with Ctrl-C.
    let open = |path| File::create(path).map(LineWriter::new).map_err(|error| cannot_write(path, &error));
    let mut trace = trace_path.map(open).transpose()?;
    say("playing; Ctrl-C stops");
    let outcome = performance.play(device, trace.as_mut().map(|trace| trace as &mut dyn Write));
    drop(trace);
    match outcome {
        Ok(report) => tell(&report.faults),
        Err(dalsegno_perform::Failure::NoDevice(why)) if device.is_none() => {
            say(format_args!("{why}; writing a WAV file instead"));
            write_instead(prepared, &performance, trace_path)?;
        }
        Err(failure) => {
            return Err(render::explain(failure, Path::new(device.unwrap_or("the sound device")), trace_path));
        }
    }
    Ok(())
}

fn write_instead(mut prepared: Prepared, performance: &Performance, trace: Option<&Path>) -> Outcome {
    let path = std::env::temp_dir().join(format!("dalsegno-{}.wav", std::process::id()));
    if performance.frames().is_ok() {
        return render::write(performance, &path, Bits::Float, false, trace).map(drop);
    }
    prepared.options.seconds = Some(EXCERPT_SECONDS);
    render::write(&Performance::new(&prepared.input, &prepared.options)?, &path, Bits::Float, false, trace).map(drop)
}
