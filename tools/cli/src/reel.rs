//! `dalsegno reel`

use std::path::{Path, PathBuf};

use dalsegno_media::audio::{Depth, WavSpec, WavWriter};
use dalsegno_media::output::{cannot_write, write_atomically};
use dalsegno_perform::{Clip, Input, Reel};
use serde_json::json;

use crate::console::{Outcome, print, progress_bar, say};
use crate::input::{InputArguments, check_outputs};

/// The clips that are named on the console. The page has them all.
const MOST_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// The folder for index.html, and for a WAV file and a timeline of each clip
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Print the list as JSON, on standard output
    #[arg(long)]
    json: bool,
    /// Steps that one exploration may take before it gives up
    #[arg(long, value_name = "N", default_value_t = dalsegno_check::Options::default().steps)]
    steps: u64,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (built, folder) = (arguments.input.build()?, &arguments.output);
    let input = Input::built(&built.name, &built.bank, &built.languages, None)?;
    std::fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    say("finding every transition, jump and loop seam");
    let bar = progress_bar(0, "places");
    let reel = Reel::make(&input, &built.checks, &dalsegno_check::Options { steps: arguments.steps }, &|done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    })?;
    drop(bar);

    let files = |(rank, clip): (usize, &Clip)| {
        ["wav", "timeline"].map(|it| folder.join(clip.file_stem(rank)).with_extension(it))
    };
    let (files, page): (Vec<_>, _) = (reel.clips.iter().enumerate().map(files).collect(), folder.join("index.html"));
    check_outputs(files.iter().flatten().chain([&page]).map(PathBuf::as_path), &built.files)?;
    for (clip, [audio, timeline]) in progress_bar(files.len(), "clips").wrap_iter(reel.clips.iter().zip(&files)) {
        write_audio(audio, clip.rate, &clip.render(&input)?)?;
        write_atomically(timeline, clip.passage.timeline.as_bytes())?;
    }
    write_atomically(&page, reel.page(built.bank.about.name.text()).as_bytes())?;

    let noticed: Vec<_> = reel.clips.iter().filter(|clip| clip.flaws.is_noticed()).collect();
    if arguments.json {
        let clips: Vec<_> = reel.clips.iter().zip(&files).map(|(clip, files)| as_json(clip, files)).collect();
        print(format_args!("{:#}", json!({ "complete": reel.is_complete, "clips": clips })))?;
    } else {
        noticed.iter().take(MOST_NAMED).try_for_each(|clip| print(format_args!("{}: {}", clip.title(), clip.flaws)))?;
    }
    say(format_args!("wrote {} (clips: {}, worth a close listen: {})", page.display(), files.len(), noticed.len()));
    if !reel.is_complete {
        say("the score could not be explored in full, so there may be more; `dalsegno check` says why");
    }
    Ok(())
}

fn write_audio(path: &Path, rate: u32, samples: &[f32]) -> Outcome {
    let spec = WavSpec { rate, channels: 2, depth: Depth::Int16, ..Default::default() };
    let encode = || {
        let mut wav = WavWriter::new(std::io::Cursor::new(Vec::new()), spec)?;
        wav.write(samples)?;
        wav.finish()
    };
    Ok(write_atomically(path, encode().map_err(|error| cannot_write(path, &error))?.get_ref())?)
}

fn as_json(clip: &Clip, [audio, timeline]: &[PathBuf; 2]) -> serde_json::Value {
    let place = |(sequence, at): &(String, String)| json!({ "sequence": sequence, "at": at });
    json!({
        "kind": clip.kind,
        "from": place(&clip.from),
        "to": place(&clip.to),
        "places": clip.places,
        "seconds": clip.passage.frame as f64 / f64::from(clip.rate),
        "click": clip.flaws.click,
        "step": clip.flaws.step,
        "gap": clip.flaws.gap,
        "clash": clip.flaws.clash,
        "audio": audio.display().to_string(),
        "timeline": timeline.display().to_string(),
    })
}
