//! `dalsegno render`

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use dalsegno_author::Message;
use dalsegno_media::audio::{Depth, WavSpec, WavWriter};
use dalsegno_media::output::{Output, cannot_write};
use dalsegno_perform::Performance;
use indicatif::{ProgressBar, ProgressFinish};

use crate::console::{Failure, Outcome, say, tell};
use crate::input::check_outputs;
use crate::performance;

/// A WAV file counts its bytes in 32 bits; this leaves room for the header.
const MAX_WAV_BYTES: u64 = u32::MAX as u64 - 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// The stereo WAV file to write
    #[arg(short, long, value_name = "FILE.wav")]
    output: PathBuf,
    /// Bits in a sample; 32 is floating point
    #[arg(long, default_value = "32")]
    bits: Bits,
    #[command(flatten)]
    performance: performance::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Bits {
    #[value(name = "16")]
    Sixteen = 16,
    #[value(name = "24")]
    TwentyFour = 24,
    #[value(name = "32")]
    Float = 32,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let prepared = arguments.performance.prepare()?;
    let trace = arguments.performance.trace.as_deref();
    check_outputs(trace.into_iter().chain([&*arguments.output]), &prepared.files)?;
    write(&prepared.performance()?, &arguments.output, arguments.bits, trace)
}

/// Renders to a WAV file and perhaps a trace. Neither appears unless both are whole.
pub fn write(performance: &Performance, path: &Path, bits: Bits, trace_path: Option<&Path>) -> Outcome {
    let (rate, frames) = (performance.rate(), performance.frames()?);
    let most = MAX_WAV_BYTES / (2 * bits as u64 / 8);
    if frames > most {
        let text =
            format!("a WAV file holds {} seconds at this rate and depth; give fewer --seconds", most / u64::from(rate));
        return Err(Message::error(path.display(), text).into());
    }
    let depth = match bits {
        Bits::Sixteen => Depth::Int16,
        Bits::TwentyFour => Depth::Int24,
        Bits::Float => Depth::Float,
    };
    let (mut audio, mut trace) = (Output::create(path)?, trace_path.map(Output::create).transpose()?);
    let spec = WavSpec { rate, channels: 2, depth, ..Default::default() };
    let mut wav = WavWriter::new(BufWriter::new(audio.file()), spec).map_err(|error| cannot_write(path, &error))?;
    let mut lines = trace.as_mut().map(|trace| BufWriter::new(trace.file()));
    let progress = ProgressBar::new(frames).with_finish(ProgressFinish::AndClear);
    let mut sink = |samples: &[f32]| wav.write(samples).inspect(|()| progress.inc(samples.len() as u64 / 2));
    let report = performance.render(&mut sink, lines.as_mut().map(|lines| lines as &mut dyn Write));
    drop(progress);
    let report = report.and_then(|report| {
        wav.finish().and_then(|mut file| file.flush()).map_err(dalsegno_perform::Failure::Audio)?;
        lines.map_or(Ok(()), |mut lines| lines.flush()).map_err(dalsegno_perform::Failure::Trace)?;
        Ok(report)
    });
    let report = report.map_err(|failure| explain(failure, path, trace_path))?;
    audio.finish()?;
    trace.map(Output::finish).transpose()?;
    tell(&report.faults);
    let peak = if report.peak > 0.0 { format!("peak {:.1} dB", 20.0 * report.peak.log10()) } else { "silent".into() };
    say(format_args!("wrote {} ({:.2} s, {peak})", path.display(), report.frames as f64 / f64::from(rate)));
    Ok(())
}

/// Names the file that a failure is about.
pub fn explain(failure: dalsegno_perform::Failure, audio: &Path, trace: Option<&Path>) -> Failure {
    Failure::from(match failure {
        dalsegno_perform::Failure::Input(message) => message,
        dalsegno_perform::Failure::Audio(error) => cannot_write(audio, &error),
        dalsegno_perform::Failure::Trace(error) => cannot_write(trace.unwrap_or(audio), &error),
        dalsegno_perform::Failure::NoDevice(why) => Message::error(audio.display(), why),
    })
}
