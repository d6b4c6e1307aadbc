//! `dalsegno attach`

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use dalsegno_author::Message;
use dalsegno_author::build::Built;
use dalsegno_format::command::Handle;
use dalsegno_format::name::NameId;
use dalsegno_live::{Attachment, Mirror, News, Rebuilder, Rebuilt, Target};
use dalsegno_media::output::cannot_write;
use dalsegno_perform::{Cue, Input, Operation, Options, Performance, Timeline, write_event};

use crate::console::{Outcome, say, tell};
use crate::input::{InputArguments, check_outputs};

/// How often the game is asked for news, unless a call is due sooner.
const POLL: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    game: GameArguments,
    /// Calls to make in the game, one a line, with times from the moment of attaching
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Write every note, sound and decision of the game's as JSON Lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Detach after this long, or fail if no game is found in that time [default: at the timeline's `end`, or Ctrl-C]
    #[arg(long, value_name = "S", value_parser = crate::performance::seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct GameArguments {
    /// The game's name, or its HOST:PORT [default: the only one that is listening on this machine]
    #[arg(long, value_name = "GAME")]
    game: Option<String>,
    /// The token of a game on another machine [default: DALSEGNO_TOKEN, if GAME is an address]
    #[arg(long, value_name = "TOKEN")]
    token: Option<String>,
}

impl GameArguments {
    pub fn target(&self) -> Target {
        let is_address = self.game.as_deref().is_some_and(Target::is_address);
        let token = self.token.clone().or_else(|| std::env::var("DALSEGNO_TOKEN").ok().filter(|_| is_address));
        Target { game: self.game.clone(), token, folder: None }
    }
}

/// The timeline's calls that are still to be made.
#[derive(Default)]
struct Calls {
    cues: VecDeque<Cue>,
    /// Its frames a second, which need not be the game's.
    rate: f64,
    end: Option<u64>,
    names: Vec<String>,
    handles: HashMap<Handle, String>,
}

impl Calls {
    fn read(path: &Path, input: &Input) -> Outcome<Self> {
        let performance =
            Performance::new(input, &Options { timeline: Some(Timeline::read(path)?), ..Options::default() })?;
        tell(performance.warnings());
        // The game has done its own loading.
        let written = performance.cues().filter(|cue| !cue.as_ref().is_ok_and(|cue| cue.text().is_none()));
        let (cues, handles) = (written.collect::<Result<_, _>>()?, performance.handles().clone());
        Ok(Self { cues, rate: performance.rate().into(), end: performance.end(), names: performance.names(), handles })
    }

    /// Makes those that are due at a time. Commands of one frame land together.
    fn make(&mut self, seconds: f64, game: &mut Attachment) {
        let now = ((seconds * self.rate) as u64).min(self.end.unwrap_or(u64::MAX));
        let mut batch = Vec::new();
        while let Some(cue) = self.cues.pop_front_if(|cue| cue.frame <= now) {
            match cue.operation {
                Operation::Command(command) => batch.push(command),
                other => {
                    game.send(&std::mem::take(&mut batch));
                    game.carry_out(&other);
                }
            }
        }
        game.send(&batch);
    }

    /// How long it is until the next.
    fn wait(&self, seconds: f64) -> Duration {
        let next = self.cues.front().map_or(f64::MAX, |cue| cue.frame as f64 / self.rate - seconds);
        Duration::from_secs_f64(next.clamp(0.002, POLL.as_secs_f64()))
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let Arguments { input: source, game, timeline, trace: trace_path, seconds } = arguments;
    let (rebuilder, built) = Rebuilder::start(&source.path, &source.options()?)?;
    tell(&built.warnings);
    let name = source.path.display().to_string();
    let input = Input::built(&name, &built.bank, &built.languages, None)?;
    let mut calls = timeline.as_deref().map(|path| Calls::read(path, &input)).transpose()?.unwrap_or_default();
    check_outputs(trace_path.as_deref(), &built.files.iter().chain(timeline).cloned().collect::<Vec<_>>())?;
    let (trace, bank) = (trace_path.as_deref().map(|path| (path, None)), built.bank.about.name.text().to_owned());
    let mut teller = Teller { trace, bank, is_lacking: false };
    drop(built);
    let (mut attachment, mut mirror) = (Attachment::new(game.target(), input), Mirror::default());
    let (mut began, mut is_over) = (Instant::now(), false);
    loop {
        for news in attachment.poll(None) {
            if mirror.game.is_none() && matches!(news, News::Attached(_)) {
                began = Instant::now();
            }
            mirror.note(&news);
            teller.tell(&news, &mut mirror, &calls, &name)?;
        }
        if is_over {
            let none =
                || Message::error(&name, format!("cannot attach: {}", mirror.waiting.as_deref().unwrap_or_default()));
            return mirror
                .game
                .as_ref()
                .map(drop)
                .ok_or_else(|| none().with_help("a game lets tools in with `dsg_listen`").into());
        }
        let played = mirror.game.as_ref().map_or(0.0, |game| mirror.frame as f64 / f64::from(game.config.rate));
        // A game may listen before it has loaded what the calls name.
        let loads = calls.cues.front().is_some_and(|cue| matches!(cue.operation, Operation::Load(_)));
        if mirror.is_attached() && (loads || !teller.is_lacking) {
            calls.make(played, &mut attachment);
        }
        is_over = match seconds {
            Some(seconds) => began.elapsed().as_secs_f64() >= *seconds,
            None => mirror.game.is_some() && calls.end.is_some_and(|end| played * calls.rate >= end as f64),
        };
        if let Some(built) = rebuilder.results.recv_timeout(calls.wait(played)).ok().and_then(good_build) {
            teller.bank = built.bank.about.name.text().to_owned();
            match Input::built(&name, &built.bank, &built.languages, Some(attachment.input())) {
                Ok(input) => attachment.set_input(input),
                Err(error) => tell(&[error]),
            }
        }
    }
}

fn good_build(Rebuilt { outcome, half_written, .. }: Rebuilt) -> Option<Built> {
    match (outcome, half_written) {
        (Ok(built), None) => return Some(built).inspect(|built| tell(&built.warnings)),
        (Ok(_), Some(file)) => say(format_args!("{} looks half written; the last good bank plays on", file.display())),
        (Err(errors), _) => {
            tell(&errors);
            say("the build failed; the last good bank plays on");
        }
    }
    None
}

/// Tells the user the news, and writes the trace.
struct Teller<'a> {
    /// It is opened once there is a game, so that a failure to attach leaves an earlier trace alone.
    trace: Option<(&'a Path, Option<BufWriter<File>>)>,
    /// The name of the project's bank, and whether the game is known to be without it.
    bank: String,
    is_lacking: bool,
}

impl Teller<'_> {
    fn tell(&mut self, news: &News, mirror: &mut Mirror, calls: &Calls, name: &str) -> Outcome {
        match news {
            News::Attached(game) => {
                calls.names.iter().for_each(|name| mirror.words.remember(NameId::of(name), name));
                if let Some((path, file @ None)) = &mut self.trace {
                    *file = Some(BufWriter::new(File::create(&path).map_err(|error| cannot_write(path, &error))?));
                }
                say(format_args!("attached to {} on {}", game.name, game.address));
            }
            News::Waiting { why, is_refusal: true } if mirror.game.is_none() => {
                return Err(Message::error(name, format!("cannot attach: {why}")).into());
            }
            News::Waiting { why, .. } => say(format_args!("{why}; waiting")),
            News::Sent(sent) => say(sent),
            News::Trouble(text) => say(format_args!("warning: {text}")),
            News::Report(report, _) => {
                let is_lacking = !mirror.banks.contains(&NameId::of(&self.bank));
                if !std::mem::replace(&mut self.is_lacking, is_lacking) && is_lacking {
                    say(format_args!("the game has not loaded `{}`; it is sent once it has", self.bank));
                }
                if let Some((path, Some(file))) = &mut self.trace {
                    // Flushed as it goes, since this often ends with Ctrl-C.
                    let written =
                        report.events.iter().try_for_each(|it| write_event(file, it, &mirror.words, &calls.handles));
                    written.and_then(|()| file.flush()).map_err(|error| cannot_write(path, &error))?;
                }
            }
            News::Bank(..) | News::Name(..) => {}
        }
        Ok(())
    }
}
