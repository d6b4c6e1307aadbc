//! `dalsegno render`

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use dalsegno_author::Message;
use dalsegno_media::audio::{Depth, Dither, WavSpec, WavWriter};
use dalsegno_media::output::{Output, cannot_write};
use dalsegno_perform::Performance;
use indicatif::{ProgressBar, ProgressFinish};

use crate::console::{Failure, Outcome, print, say, tell};
use crate::input::check_outputs;
use crate::loudness::{Measures, Meter};
use crate::performance;

/// A WAV file counts its bytes in 32 bits; this leaves room for the header.
const MAX_WAV_BYTES: u64 = u32::MAX as u64 - 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// The WAV file to write
    #[arg(short, long, value_name = "FILE.wav")]
    output: PathBuf,
    /// Bits in a sample; 32 is floating point
    #[arg(long, default_value = "32")]
    bits: Bits,
    /// Add triangular dither before rounding to 16 or 24 bits
    #[arg(long)]
    dither: bool,
    /// Print the length, peaks, loudness and gain reduction as JSON
    #[arg(long)]
    json: bool,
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
    if arguments.dither && matches!(arguments.bits, Bits::Float) {
        return Err(Failure::Usage("floating point is not rounded, so --dither needs --bits 16 or 24".into()));
    }
    let prepared = arguments.performance.prepare()?;
    let trace = arguments.performance.trace.as_deref();
    check_outputs(trace.into_iter().chain([&*arguments.output]), &prepared.files)?;
    let measures = write(&prepared.performance()?, &arguments.output, arguments.bits, arguments.dither, trace)?;
    if arguments.json { print(format_args!("{:#}", serde_json::json!(measures))) } else { Ok(()) }
}

/// Renders to a WAV file and perhaps a trace. Neither appears unless both are whole.
pub fn write(
    performance: &Performance,
    path: &Path,
    bits: Bits,
    dither: bool,
    trace_path: Option<&Path>,
) -> Outcome<Measures> {
    let (rate, frames) = (performance.rate(), performance.frames()?);
    let (layout, channels) = (performance.config().speakers, performance.config().speakers.channels());
    let most = MAX_WAV_BYTES / (channels as u64 * bits as u64 / 8);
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
    // Every reader knows where one or two channels go, and not all can read a mask.
    let speakers = (channels > 2).then_some(layout.mask());
    let spec = WavSpec { rate, channels: channels as u16, depth, speakers, ..Default::default() };
    let mut wav = WavWriter::new(BufWriter::new(audio.file()), spec).map_err(|error| cannot_write(path, &error))?;
    let mut lines = trace.as_mut().map(|trace| BufWriter::new(trace.file()));
    let progress = ProgressBar::new(frames).with_finish(ProgressFinish::AndClear);
    let mut meter =
        Meter::new(channels as u32, rate).map_err(|error| Message::error(path.display(), error.to_string()))?;
    let (mut dither, mut block) = (dither.then(|| Dither::new(bits as u8)), Vec::new());
    let mut sink = |samples: &[f32]| {
        meter.add(samples);
        progress.inc((samples.len() / channels) as u64);
        samples.clone_into(&mut block);
        dither.iter_mut().for_each(|dither| dither.add(&mut block));
        wav.write(&block)
    };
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
    let measures = meter.finish(&report);
    say(format_args!("wrote {} ({measures})", path.display()));
    Ok(measures)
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
