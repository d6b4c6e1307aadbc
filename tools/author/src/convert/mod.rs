//! Batch conversion of audio files on all cores. Only the files being worked on are in memory.

mod chain;
mod effect;
mod inputs;
mod job;
mod job_file;
mod ledger;
mod level;
mod process;
mod report;
#[cfg(test)]
mod tests;

use dalsegno_media::output::write_atomically;
use dalsegno_media::{audio, text};
use rayon::prelude::*;

use self::chain::Chain;
pub use self::effect::Effect;
use self::inputs::Task;
pub use self::job::{Format, Job, Loop, Settings};
use self::ledger::{Entry, Ledger, Stamp, stamp};
pub use self::report::{Figures, Report, Row, Status};
use crate::Message;

/// A job whose files have been found.
pub struct Batch<'a> {
    job: &'a Job,
    chain: Chain,
    ledger: Ledger,
    tasks: Vec<Task>,
    refused: Vec<Message>,
    /// Of all but the input that decides an output's bytes.
    recipe: Stamp,
}

impl<'a> Batch<'a> {
    /// Finds the files, and reads any recorded responses. The settings must have passed [`Settings::check`].
    pub fn new(job: &'a Job, warnings: &mut Vec<Message>) -> Result<Self, Message> {
        let chain = Chain::new(job.settings.effects.as_deref().unwrap_or_default(), warnings)?;
        let ledger = Ledger::open(&job.output);
        let (tasks, refused) = inputs::tasks(job, &ledger);
        // A response counts by its contents, and not by the path that led to it.
        let mut settings = job.settings.clone();
        settings.effects.iter_mut().flatten().filter_map(Effect::file).for_each(String::clear);
        let recipe = serde_json::json!([env!("CARGO_PKG_VERSION"), job.to, settings, stamp(&chain.responses())]);
        Ok(Self { job, chain, ledger, tasks, refused, recipe: stamp(recipe.to_string().as_bytes()) })
    }

    /// How often [`Self::run`] will report.
    pub fn size(&self) -> usize {
        self.tasks.len() + self.refused.len()
    }

    /// Converts every file that is not up to date, or with `force` every file. As each ends, well or badly, `ended`
    /// is given its warnings and error.
    pub fn run(self, force: bool, ended: impl Fn(&[Message]) + Sync) -> Report {
        self.refused.chunks(1).for_each(&ended);
        let mut files: Vec<_> = self.refused.iter().map(|error| failed(error.file.clone(), error)).collect();
        // One file at a time, so that a few long ones among many short are still shared out.
        files.par_extend(self.tasks.par_iter().with_max_len(1).map(|task| {
            let mut messages = Vec::new();
            let row = self.convert(task, force, &mut messages).unwrap_or_else(|error| {
                messages.push(error.clone());
                failed(task.input.display().to_string(), &error)
            });
            ended(&messages);
            row
        }));
        self.ledger.close(&self.job.output);
        Report { files }
    }

    fn convert(&self, task: &Task, force: bool, warnings: &mut Vec<Message>) -> Result<Row, Message> {
        let (input, output) = (task.input.display().to_string(), self.job.output.join(&task.name));
        let picture = (self.job.settings.pictures == Some(true)).then(|| output.with_extension("seam.svg"));
        let row = |status, figures| {
            let output = Some(output.display().to_string());
            Row { input: input.clone(), output, status, error: None, figures: Some(figures) }
        };
        let bytes = text::read_bytes(&task.input, audio::MAX_BYTES)?;
        let made_from = [self.recipe, stamp(&bytes)];
        let lacks_picture = |old: &Entry| old.figures.looped.is_some() && picture.as_ref().is_some_and(|p| !p.exists());
        let old = self.ledger.intact(&task.name, &output);
        if let Some(old) = old.filter(|old| !force && old.made_from == made_from && !lacks_picture(old)) {
            return Ok(row(Status::Skipped, old.figures.clone()));
        }

        let audio = audio::decode(&input, &bytes, warnings)?;
        drop(bytes);
        let stem = task.name.file_stem().unwrap_or_default().to_string_lossy();
        let mut warn = |text| warnings.push(Message::warning(&input, text));
        let converted = process::convert(&stem, audio, self.job.to, &self.job.settings, &self.chain, &mut warn);
        let process::Converted { bytes, figures, picture: svg } =
            converted.map_err(|text| Message::error(&input, text))?;
        let name = task.name.to_string_lossy().into_owned();
        if let Some((path, svg)) = picture.zip(svg) {
            write_atomically(&path, svg.as_bytes())?;
        }
        write_atomically(&output, &bytes)?;
        let entry = Entry { name, made_from, output: stamp(&bytes), figures };
        self.ledger.record(&entry);
        Ok(row(Status::Converted, entry.figures))
    }
}

fn failed(input: String, error: &Message) -> Row {
    Row { input, output: None, status: Status::Failed, error: Some(error.text.clone()), figures: None }
}
