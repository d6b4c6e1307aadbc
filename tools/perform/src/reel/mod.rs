//! A few seconds round each transition, jump and loop seam of a score, the worst first.

mod clash;
mod flaws;
mod page;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use dalsegno::inspect::View;
use dalsegno_check::Passage;
use dalsegno_format::bank::Bank;
use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_lang::{Checks, Message};
use rayon::prelude::*;

pub use self::flaws::Flaws;
use crate::excerpt::Rehearsal;
use crate::{Input, Options, Performance, Timeline};

/// Seconds on each side of a turn.
const SIDE: u64 = 2;
/// Peaks in a clip's waveform.
const COLUMNS: usize = 240;

/// Every turn that the music can take.
#[derive(Clone, Debug, Default)]
pub struct Reel {
    /// The worst first.
    pub clips: Vec<Clip>,
    /// No other turn can happen.
    pub is_complete: bool,
}

/// One turn, taken from the place where it sounds worst.
#[derive(Clone, Debug)]
pub struct Clip {
    /// `transition`, `jump` or `loop`.
    pub kind: &'static str,
    /// The sequence that is left, with the bar and beat.
    pub from: (String, String),
    /// The same of where the music goes on.
    pub to: (String, String),
    /// From how many places it was tried.
    pub places: usize,
    /// The way to get there.
    pub passage: Passage,
    /// What was measured.
    pub flaws: Flaws,
    /// Frames a second.
    pub rate: u32,
    /// The frames of the timeline that it holds.
    pub frames: Range<u64>,
    /// The peak of each of its stretches.
    pub waveform: Vec<f32>,
}

impl Reel {
    /// Finds, renders and measures every turn. `progress` is told how many are done, and of how many.
    pub fn make(
        input: &Input,
        checks: &Checks,
        options: &dalsegno_check::Options,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Self, Vec<Message>> {
        let found = dalsegno_check::passages(input.bank(), checks, options)
            .map_err(|why| vec![Message::error(&input.name, why)])?;
        // One sequence's end and the next one's start are the same turn.
        let mut seen = HashSet::new();
        let passages: Vec<_> = found.all.iter().filter(|it| seen.insert((it.player, it.frame, &it.timeline))).collect();
        let done = AtomicUsize::new(0);
        progress(0, passages.len());
        let tried = passages.par_iter().map(|passage| {
            let clip = Clip::of(input, passage);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, passages.len());
            clip
        });
        let mut turns = BTreeMap::<_, Vec<Clip>>::new();
        for clip in tried.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            let label = (clip.kind != "transition" || is_at_label(input.bank(), &clip.to)).then(|| clip.to.1.clone());
            turns.entry((clip.from.0.clone(), clip.to.0.clone(), label, clip.kind)).or_default().push(clip);
        }
        let worst_first = |a: &Clip, b: &Clip| b.flaws.badness().total_cmp(&a.flaws.badness());
        let worst = |tries: Vec<Clip>| {
            let places = tries.iter().map(|clip| &clip.from.1).collect::<HashSet<_>>().len();
            tries.into_iter().min_by(worst_first).map(|clip| Clip { places, ..clip })
        };
        let mut clips: Vec<_> = turns.into_values().filter_map(worst).collect();
        clips.sort_by(worst_first);
        Ok(Self { clips, is_complete: found.is_complete })
    }

    /// One page of HTML, for a folder that has each clip's WAV file and timeline under its [`Clip::file_stem`].
    pub fn page(&self, project: &str) -> String {
        page::write(self, project)
    }
}

fn perform(input: &Input, passage: &Passage) -> Result<Performance, Vec<Message>> {
    let timeline = Some(Timeline::parse("the reel", &passage.timeline)?);
    Performance::new(input, &Options { timeline, ..Options::default() })
}

/// What a player is playing, and its bar and beat.
fn place(bank: &Bank, view: &View, player: NameId) -> Option<(String, String)> {
    let player = view.players.iter().find(|it| it.name == player)?;
    let sequence = bank.sequences.get(player.sequence.1 as usize)?;
    Some((sequence.name.to_string(), format!("{}:{}", player.place.bar, player.place.beat)))
}

fn is_at_label(bank: &Bank, (name, at): &(String, String)) -> bool {
    let Some(sequence) = bank.sequences.iter().find(|it| it.name.text() == name) else { return false };
    let mut places = sequence.markers.iter().map(|marker| sequence.time.bar_beat(marker.tick));
    places.any(|place| format!("{}:{}", place.bar, place.beat) == *at)
}

impl Clip {
    /// Nothing comes of a turn from silence or into it.
    fn of(input: &Input, passage: &Passage) -> Result<Option<Self>, Vec<Message>> {
        let (performance, turn) = (perform(input, passage)?, passage.frame);
        let (rate, side) = (performance.rate(), SIDE * u64::from(performance.rate()));
        let frames = turn.saturating_sub(side)..turn + side;
        let measure = || {
            let mut rehearsal = Rehearsal::new(&performance)?;
            let samples = rehearsal.render(frames.clone())?;
            let mut places = Vec::new();
            // A place is known only to the frame, so these keep clear of the beat.
            for frame in [turn.saturating_sub(2), turn + 2] {
                places.push(place(input.bank(), &rehearsal.play_to(frame)?, passage.player));
            }
            rehearsal.play_to(frames.end + 1)?;
            Ok((samples, places, rehearsal.events))
        };
        let (samples, places, events) = measure().map_err(|message: Message| vec![message])?;
        let [Some(from), Some(to)] = &places[..] else { return Ok(None) };
        let here = events.iter().filter(|event| event.frame == turn && event.player == Some(passage.player));
        let kind_of = |event: &Event| match event.kind {
            EventKind::Jump { .. } if from.0 != to.0 => Some("transition"),
            EventKind::Jump { .. } => Some(if event.reason == Some(Reason::Loop) { "loop" } else { "jump" }),
            EventKind::SequenceStart { .. } | EventKind::SequenceEnd { .. } => Some("transition"),
            _ => None,
        };
        let Some(kind) = here.filter_map(kind_of).next_back() else { return Ok(None) };
        let turns = events.iter().filter(|event| kind_of(event).is_some() && event.frame >= frames.start);
        let others: Vec<_> = turns.map(|event| (event.frame - frames.start) as usize).collect();
        let clash = clash::measure(&events, passage.player, turn..frames.end, rate);
        Ok(Some(Self {
            kind,
            from: from.clone(),
            to: to.clone(),
            places: 1,
            passage: passage.clone(),
            flaws: Flaws::measure(&samples, (turn - frames.start) as usize, &others, rate, clash),
            rate,
            frames,
            waveform: samples.chunks(samples.len().div_ceil(COLUMNS)).map(flaws::peak).collect(),
        }))
    }

    /// Its interleaved stereo, with both ends faded so that they are not taken for flaws.
    pub fn render(&self, input: &Input) -> Result<Vec<f32>, Vec<Message>> {
        let performance = perform(input, &self.passage)?;
        let rendered = Rehearsal::new(&performance).and_then(|mut it| it.render(self.frames.clone()));
        let mut samples = rendered.map_err(|message| vec![message])?;
        let (frames, ramp) = (samples.len() / 2, self.rate as f32 / 50.0);
        for (at, frame) in samples.chunks_mut(2).enumerate() {
            frame.iter_mut().for_each(|sample| *sample *= (at.min(frames - 1 - at) as f32 / ramp).min(1.0));
        }
        Ok(samples)
    }

    /// Such as `explore 8:4 to battle 1:1`.
    pub fn title(&self) -> String {
        format!("{} {} to {} {}", self.from.0, self.from.1, self.to.0, self.to.1)
    }

    /// Such as `transition, the worst of 8 places`.
    pub fn summary(&self) -> String {
        if self.places > 1 { format!("{}, the worst of {} places", self.kind, self.places) } else { self.kind.into() }
    }

    /// Such as `At 12.50 s, with kills = 1`.
    pub fn way(&self) -> String {
        let Passage { frame, values, .. } = &self.passage;
        let with = if values.is_empty() { "" } else { ", with " };
        format!("At {:.2} s{with}{values}", *frame as f64 / f64::from(self.rate))
    }

    /// How far through the clip its turn is, from 0 to 1.
    pub fn turn(&self) -> f32 {
        (self.passage.frame - self.frames.start) as f32 / (self.frames.end - self.frames.start) as f32
    }

    /// A name for its files that any system takes, given its rank from 0.
    pub fn file_stem(&self, rank: usize) -> String {
        let plain = |name: &str| -> String {
            name.chars().take(40).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect()
        };
        format!("{:03}-{}-{}", rank + 1, plain(&self.from.0), plain(&self.to.0))
    }
}
