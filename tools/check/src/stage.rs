//! Sets the engine's own conductor playing silently, on a bank cut down to what is being looked at.

use std::sync::Arc;

use dalsegno_core::conductor::{Capacities, Conductor, Playhead};
use dalsegno_core::link::Directory;
use dalsegno_core::output::Output;
use dalsegno_format::bank::{Bank, Contents, Grid, PartSource};
use dalsegno_format::command::{Command, Handle, Subject};
use dalsegno_format::event::Event;
use dalsegno_format::run::Run;

use super::code::Piece;
use super::plan::Detail;

pub const RATE: u32 = 48_000;
/// More than any bank may ask for, so that no voice is stolen before it has been counted.
const VOICES: u32 = 8192;
/// A step where no music is playing.
const SILENT_STEP: u64 = RATE as u64 / 4;
/// Events after which a step ends, even if jumps have kept the music from reaching a line.
const MOST_EVENTS: usize = 4096;

/// An output that hands each event to a closure.
pub struct Events<F>(pub F);

impl<F: FnMut(&Event)> Output for Events<F> {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, event: &Event) {
        self.0(event);
    }
}

/// A conductor at rest with this bank, or why it cannot have it.
pub fn load(bank: Arc<Bank>, seed: u64) -> Result<Conductor, String> {
    let usual = Capacities::default();
    let capacities = Capacities {
        voices: usual.voices.max(bank.about.voices.min(VOICES) as usize),
        registers: usual.registers.max(bank.registers.len()),
        buses: usual.buses.max(bank.buses.len()),
        ..usual
    };
    let linked = Directory::new(&capacities).link(bank).map_err(|error| error.to_string())?;
    let mut conductor = Conductor::new(RATE, seed, &capacities);
    conductor.install(linked, &mut Events(|_: &Event| {}));
    // A clone has only the capacity that it uses.
    Ok(conductor.clone())
}

/// The bank with other tables.
pub fn variant(bank: &Bank, contents: Contents) -> Result<Arc<Bank>, String> {
    bank.with_contents(contents).map(Arc::new).map_err(|error| error.to_string())
}

/// The bank with each line as a plain sound, which is its silence: as long as the longest language makes it.
pub fn without_speech(bank: &Arc<Bank>) -> Arc<Bank> {
    let has_any = !bank.dialogue.lines.is_empty() || !bank.sample_markers.is_empty();
    let plain = || Contents { dialogue: Default::default(), sample_markers: Vec::new(), ..Contents::clone(bank) };
    has_any.then(|| variant(bank, plain()).ok()).flatten().unwrap_or_else(|| bank.clone())
}

/// The bank's tables with every write seen at once, and no limit on voices.
pub fn unhindered(bank: &Bank) -> Contents {
    let mut contents = Contents::clone(bank);
    (contents.about.voices, contents.about.music_voices) = (VOICES, VOICES);
    contents
        .registers
        .iter_mut()
        .for_each(|register| (register.hold, register.hysteresis, register.smooth) = (0.0, 0, 0.0));
    contents
}

/// The same, without what no script can feel. A sound that is waited for lasts as long as its longest sample.
pub fn reduced(bank: &Bank, detail: Detail) -> Contents {
    let mut contents = unhindered(bank);
    for sound in &mut contents.sounds {
        (sound.offset, sound.tuning) = ([sound.offset[0]; 2], None);
        let seconds = |(index, _): &(u32, f32)| {
            let sample = &bank.samples[*index as usize];
            f64::from(sample.frames) / sample.rate
        };
        sound.samples =
            sound.samples.iter().copied().max_by(|a, b| seconds(a).total_cmp(&seconds(b))).into_iter().collect();
        (sound.pitch, sound.cooldown) = ([sound.pitch[0]; 2], 0.0);
        // These keep a sound alive, which a silent one does as well.
        sound.scatter.iter_mut().for_each(|scatter| scatter.density = 0.0);
    }
    if detail == Detail::Flow {
        contents.instruments.clear();
        for sequence in &mut contents.sequences {
            (sequence.notes, sequence.controls) = (Vec::new(), Vec::new());
            for part in sequence.parts.iter_mut().filter(|part| matches!(part.source, PartSource::Stem { .. })) {
                part.source = PartSource::Midi { channel: u8::MAX, lane: u16::MAX };
            }
        }
    }
    contents
}

pub fn start(bank: &Bank, piece: Piece) -> Command {
    let name = piece.name(bank).id();
    match piece {
        Piece::Sound(_) => {
            Command::Play { sound: name, handle: Some(Handle(1)), emitter: None, options: Default::default() }
        }
        Piece::Player(_) | Piece::Sequence(_) => Command::Start { player: name, on: Grid::Now },
    }
}

pub fn stop(bank: &Bank, piece: Piece) -> Command {
    Command::Stop { subject: Subject::Name(piece.name(bank).id()), fade: None }
}

/// An output that is also shown what plays after each event.
pub trait Follower: Output {
    fn follow(&mut self, conductor: &Conductor, playheads: &[Playhead]);
}

/// Plays up to the next moment at which the game's writes are tried, and says how many beats that took.
pub fn step(conductor: &mut Conductor, half_beats: bool, out: &mut impl Follower) -> f32 {
    let (silent_end, mut beats) = (conductor.frame() + SILENT_STEP, 0.0);
    for _ in 0..MOST_EVENTS {
        let from = conductor.frame();
        conductor.skip(1, out);
        let playheads = conductor.playheads(half_beats);
        out.follow(conductor, &playheads);
        let line = playheads.first().map_or(silent_end, |lead| lead.next_line).max(conductor.frame());
        let until = conductor.next_event().map_or(line, |event| event.clamp(conductor.frame(), line));
        conductor.skip(until - conductor.frame(), out);
        beats += (until - from) as f32 / playheads.first().map_or(RATE as f32 / 2.0, |lead| lead.beat_frames);
        if until == line {
            break;
        }
    }
    beats
}
