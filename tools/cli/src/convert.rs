//! `dalsegno convert`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use dalsegno_author::convert::{Batch, Effect, Format, Job, Loop, Settings, Status};
use dalsegno_media::ps1::{Decoder, Effort, Fit};

use crate::console::{Failure, Outcome, print, progress_bar, say, tell};
use crate::number::decimal;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// Audio files, folders and globs
    #[arg(value_name = "FILE_OR_DIR", required_unless_present = "job")]
    inputs: Vec<PathBuf>,
    /// The folder to write in; each file keeps its stem
    #[arg(short, long, value_name = "DIR", required_unless_present = "job")]
    output: Option<PathBuf>,
    /// The format to write
    #[arg(long, ignore_case = true, required_unless_present = "job")]
    #[arg(value_parser = choice(FORMATS))]
    to: Option<Format>,
    /// With inputs, -o and --to, save the call in this file; otherwise run what the file holds
    #[arg(long, value_name = "FILE")]
    job: Option<PathBuf>,
    /// Convert files that are up to date, too
    #[arg(long)]
    force: bool,
    /// Print the table as JSON
    #[arg(long)]
    json: bool,

    /// The sample rate; fitting an ADPCM loop may raise it by up to 3%
    #[arg(long, value_name = "HZ", help_heading = "Sound")]
    rate: Option<u32>,
    /// 1 or 2
    #[arg(long, value_name = "N", help_heading = "Sound")]
    channels: Option<u8>,
    /// Cut silence from both ends, below this level [default: -60]
    #[arg(long, value_name = "DB", num_args = 0..=1, default_missing_value = "-60", help_heading = "Sound")]
    #[arg(value_parser = decimal)]
    trim: Option<f64>,
    /// Put it through an effect, such as "highpass hz=300"; may be repeated
    #[arg(long = "effect", value_name = "EFFECT", help_heading = "Sound")]
    effects: Vec<Effect>,
    /// Normalise to this loudness (EBU R128)
    #[arg(long, value_name = "LUFS", value_parser = decimal, help_heading = "Sound")]
    loudness: Option<f64>,
    /// Normalise to this peak
    #[arg(long, value_name = "DB", value_parser = decimal, help_heading = "Sound")]
    peak: Option<f64>,
    /// Limit peaks to this ceiling
    #[arg(long, value_name = "DB", value_parser = decimal, help_heading = "Sound")]
    limit: Option<f64>,
    /// Limit true peaks, those between samples too, to this ceiling
    #[arg(long, value_name = "DBTP", value_parser = decimal, help_heading = "Sound")]
    ceiling: Option<f64>,
    /// Ogg Vorbis's quality, from -1 to 10 [default: 4]
    #[arg(long, value_name = "Q", value_parser = decimal, help_heading = "Sound")]
    quality: Option<f64>,
    /// Add triangular dither
    #[arg(long, help_heading = "Sound")]
    dither: bool,
    /// The depth of WAV and FLAC: 16, 24, or 32 for WAV's floats [default: 16]
    #[arg(long, value_name = "N", help_heading = "Sound")]
    bits: Option<u8>,
    /// The root key to write in a WAV; 60 is middle C [default: the file's own]
    #[arg(long, value_name = "KEY", value_parser = decimal, help_heading = "Sound")]
    root: Option<f64>,

    /// auto, none, whole, or START:END in the input's frames [default: own, the file's own]
    #[arg(long = "loop", value_name = "LOOP", help_heading = "Loops")]
    looped: Option<Loop>,
    /// Smooth the seam with an equal-power cross-fade
    #[arg(long, value_name = "SECONDS", value_parser = decimal, help_heading = "Loops")]
    crossfade: Option<f64>,
    /// Smooth a long ambience by summing this many rotations of its loop
    #[arg(long, value_name = "N", help_heading = "Loops")]
    rotations: Option<u32>,
    /// Draw each seam in NAME.seam.svg
    #[arg(long, help_heading = "Loops")]
    pictures: bool,

    /// How hard the encoder searches [default: normal]
    #[arg(long, ignore_case = true, help_heading = "ADPCM")]
    #[arg(value_parser = choice(&[("fast", Effort::Fast), ("normal", Effort::Normal), ("max", Effort::Max)]))]
    effort: Option<Effort>,
    /// Whose rounding to tune for [default: console]
    #[arg(long, ignore_case = true, help_heading = "ADPCM", value_parser = choice(DECODERS))]
    decoder: Option<Decoder>,
    /// How to fit a loop to whole blocks; unroll never changes the rate [default: smallest]
    #[arg(long, ignore_case = true, help_heading = "ADPCM")]
    #[arg(value_parser = choice(&[("smallest", Fit::Smallest), ("unroll", Fit::Unroll)]))]
    fit: Option<Fit>,
    /// The size of each chunk of a VAGi [default: 2048]
    #[arg(long, value_name = "BYTES", help_heading = "ADPCM")]
    interleave: Option<u32>,
}

const FORMATS: &[(&str, Format)] = &[
    ("vag", Format::Vag),
    ("vagi", Format::Vagi),
    ("wav", Format::Wav),
    ("ogg", Format::Ogg),
    ("vorbis", Format::Ogg),
    ("flac", Format::Flac),
];

const DECODERS: &[(&str, Decoder)] =
    &[("console", Decoder::Console), ("duckstation", Decoder::Duckstation), ("ffmpeg", Decoder::Ffmpeg)];

fn choice<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name)).try_map(|typed| {
        choices.iter().find(|(name, _)| typed.eq_ignore_ascii_case(name)).map(|&(_, value)| value).ok_or("unknown")
    })
}

impl Arguments {
    fn settings(&self) -> Settings {
        Settings {
            rate: self.rate,
            channels: self.channels,
            trim: self.trim,
            looped: self.looped,
            crossfade: self.crossfade,
            rotations: self.rotations,
            loudness: self.loudness,
            peak: self.peak,
            limit: self.limit,
            effects: Some(self.effects.clone()).filter(|effects| !effects.is_empty()),
            ceiling: self.ceiling,
            quality: self.quality,
            dither: self.dither.then_some(true),
            bits: self.bits,
            root: self.root,
            effort: self.effort,
            decoder: self.decoder,
            fit: self.fit,
            interleave: self.interleave,
            pictures: self.pictures.then_some(true),
        }
    }

    /// A whole call is a job, and is saved if it names a file. Part of one changes the file's job for this run only.
    fn job(&self) -> Outcome<Job> {
        let (settings, inputs) = (self.settings(), Some(self.inputs.clone()).filter(|inputs| !inputs.is_empty()));
        check(&settings, self.to)?;
        match (inputs, self.output.clone(), self.to, &self.job) {
            (Some(inputs), Some(output), Some(to), file) => {
                let job = Job { inputs, output, to, settings };
                if let Some(file) = file {
                    job.save(file)?;
                    say(format_args!("saved the job in {}", file.display()));
                }
                Ok(job)
            }
            (inputs, output, to, Some(file)) => {
                let saved = Job::read(file)?;
                Ok(Job {
                    inputs: inputs.unwrap_or(saved.inputs),
                    output: output.unwrap_or(saved.output),
                    to: to.unwrap_or(saved.to),
                    settings: settings.or(saved.settings),
                })
            }
            _ => Err(Failure::Usage("give inputs, -o and --to, or else --job".into())),
        }
    }
}

fn check(settings: &Settings, to: Option<Format>) -> Outcome {
    settings.check(to).map_err(|(key, fault)| Failure::Usage(format!("--{key} {fault}")))
}

pub fn run(arguments: &Arguments) -> Outcome {
    let job = arguments.job()?;
    check(&job.settings, Some(job.to))?;
    if job.output.is_file() {
        return Err(Failure::Usage(format!("{} is a file, and the output must be a folder", job.output.display())));
    }
    let mut warnings = Vec::new();
    let batch = Batch::new(&job, &mut warnings)?;
    tell(&warnings);
    let bar = progress_bar(batch.size(), "files");
    let report = batch.run(arguments.force, |messages| {
        if !messages.is_empty() {
            bar.suspend(|| tell(messages));
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    if arguments.json { print(format_args!("{:#}", serde_json::json!(report))) } else { print(&report) }?;
    if report.count(Status::Failed) == 0 { Ok(()) } else { Err(Failure::Input(Vec::new())) }
}
