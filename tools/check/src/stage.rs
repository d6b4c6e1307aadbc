//! Sets the engine's own conductor playing silently, on a bank cut down to what is being looked at.

use std::collections::HashMap;
use std::sync::Arc;

use dalsegno_core::conductor::{Capacities, Conductor, Playhead};
use dalsegno_core::link::Directory;
use dalsegno_core::output::Output;
use dalsegno_format::bank::{Bank, Contents, Grid, Index, Op, PartSource, Script, Sequence, Trigger};
use dalsegno_format::command::{Command, Handle};
use dalsegno_format::event::Event;
use dalsegno_format::run::Run;
use dalsegno_lang::Checks;

use super::code::Piece;
use super::score::Score;
use super::slice::Detail;

pub const RATE: u32 = 48_000;
/// More than any bank may ask for, so that no voice is stolen before it has been counted.
const VOICES: u32 = 8192;
/// A step where no music is playing, and the longest that it is made to reach the next event.
const SILENT_STEP: u64 = RATE as u64 / 4;
const LONGEST_STEP: u64 = RATE as u64 * 600;
/// States that lie nearer than this, or than a twelfth of a beat, may be taken for one. So no step is shorter.
pub const GRAIN: u32 = RATE / 40;
/// Events after which a step ends, even if jumps have kept the music from reaching a line.
const MOST_EVENTS: usize = 4096;
/// The ops that [`guard`] adds for each handler.
const GUARD: usize = 3;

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

/// Why an engine of the usual size would refuse a bank, if it would.
pub fn refusal(bank: &Arc<Bank>) -> Option<String> {
    Directory::new(&Capacities::default()).link(bank.clone()).err().map(|error| error.to_string())
}

/// The bank with other tables.
pub fn variant(bank: &Bank, contents: Contents) -> Result<Arc<Bank>, String> {
    bank.with_contents(contents).map(Arc::new).map_err(|error| error.to_string())
}

/// The bank with the names that expectations use, and with each line as a plain sound, which is its silence: as long
/// as the longest language makes it.
pub fn prepared(bank: &Arc<Bank>, checks: &Checks) -> Arc<Bank> {
    let more = checks.symbols.get(bank.symbols.len()..).unwrap_or_default();
    let differs = !bank.dialogue.lines.is_empty() || !bank.sample_markers.is_empty() || !more.is_empty();
    let plain = || Contents {
        dialogue: Default::default(),
        sample_markers: Vec::new(),
        symbols: [&bank.symbols, more].concat(),
        ..Contents::clone(bank)
    };
    differs.then(|| variant(bank, plain()).ok()).flatten().unwrap_or_else(|| bank.clone())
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

/// The same, with music that makes no sound.
pub fn without_notes(bank: &Bank) -> Contents {
    let mut contents = unhindered(bank);
    contents.instruments.clear();
    for sequence in &mut contents.sequences {
        (sequence.notes, sequence.controls) = (Vec::new(), Vec::new());
        for part in sequence.parts.iter_mut().filter(|part| matches!(part.source, PartSource::Stem { .. })) {
            part.source = PartSource::Midi { channel: u8::MAX, lane: u16::MAX };
        }
    }
    contents
}

/// A conductor at rest, on which any slice can be explored.
pub struct Stage {
    pub conductor: Conductor,
    /// For the symbol of each piece that a script starts, that of its stub: a sequence that ends as it begins.
    pub stubs: HashMap<i32, i32>,
}

impl Stage {
    /// Leaves out what no script can feel. A sound that is waited for lasts as long as its longest sample.
    pub fn new(score: &Score, detail: Detail) -> Result<Self, String> {
        let bank = score.bank;
        let mut contents = if detail == Detail::Flow { without_notes(bank) } else { unhindered(bank) };
        for sound in &mut contents.sounds {
            let seconds = |(index, _): &(u32, f32)| bank.samples[*index as usize].seconds();
            sound.samples =
                sound.samples.iter().copied().max_by(|a, b| seconds(a).total_cmp(&seconds(b))).into_iter().collect();
            (sound.pitch, sound.cooldown) = ([sound.pitch[0]; 2], 0.0);
            (sound.offset, sound.tuning) = ([sound.offset[0]; 2], None);
            // These keep a sound alive, which a silent one does as well.
            sound.scatter.iter_mut().for_each(|scatter| scatter.density = 0.0);
        }
        let notes = contents.sequences.iter_mut().flat_map(|sequence| &mut sequence.notes);
        notes.filter(|_| detail == Detail::Keys).for_each(|note| note.length = note.length.min(1));
        for sequence in contents.sequences.iter_mut().filter(|_| detail == Detail::Flow) {
            sequence.register_curves.retain(|(register, _)| score.program.may_steer(*register));
        }
        contents.scripts.iter_mut().zip(0..).for_each(|(script, index)| guard(score, script, index));
        let mut stubs = HashMap::new();
        for (name, symbol) in bank.symbols.iter().zip(0..) {
            let Some(piece) = Piece::started(bank, name.id()).filter(|piece| score.ties.contains_key(piece)) else {
                continue;
            };
            stubs.insert(symbol, contents.symbols.len() as i32);
            contents.sequences.push(stub_for(bank, piece));
            contents.symbols.extend(contents.sequences.last().map(|stub| stub.name.clone()));
        }
        Ok(Self { conductor: load(variant(bank, contents)?, 0)?, stubs })
    }
}

/// It keeps the pickup, which decides when a start on a grid is made.
fn stub_for(bank: &Bank, piece: Piece) -> Sequence {
    let first = match piece {
        Piece::Player(index) => bank.players[index as usize].sequence,
        Piece::Sequence(index) | Piece::Sound(index) => Some(index),
    };
    let time = first.map(|index| bank.sequences[index as usize].time.clone()).unwrap_or_default();
    let name = format!("\"{}' stub", piece.name(bank)).as_str().into();
    Sequence { name, end: time.origin(), time, ..Sequence::default() }
}

/// Puts a test ahead of each handler that may be left out, by which a probe can do that. A `when` has its own.
fn guard(score: &Score, script: &mut Script, index: Index) {
    for (handler, routine) in script.handlers.iter_mut().zip(score.program.routines_in(index).iter().skip(1)) {
        if matches!(handler.trigger, Trigger::When { .. }) || score.is_indispensable(routine) {
            script.code.extend([Op::Halt; GUARD]);
        } else {
            let body = std::mem::replace(&mut handler.body, script.code.len() as u32);
            script.code.extend([Op::Push(0), Op::JumpUnless(body), Op::Halt]);
        }
    }
}

/// The number of the handler that an op guards, if it lies past the end of a script as that was written.
pub fn guarded(bank: &Bank, script: Index, pc: u32) -> Option<usize> {
    Some((pc as usize).checked_sub(bank.scripts[script as usize].code.len())? / GUARD)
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

/// An output that is also shown what plays after each event.
pub trait Follower: Output {
    fn follow(&mut self, conductor: &mut Conductor, playheads: &[Playhead]);
}

/// How far a step goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Frames(u32),
    /// To the leading music's next beat, statement or end; or to its next half beat.
    Line {
        half: bool,
    },
}

/// Plays one step, which `stops_early` at any event on the way. Says how many beats that took, and how far it went.
pub fn step(conductor: &mut Conductor, length: Length, stops_early: bool, out: &mut impl Follower) -> (f32, Length) {
    let (start, half, mut beats) = (conductor.frame(), length == Length::Line { half: true }, 0.0);
    for events in 0.. {
        let from = conductor.frame();
        conductor.skip(1, out);
        let playheads = conductor.playheads(half);
        out.follow(conductor, &playheads);
        let (lead, event) = (playheads.first(), conductor.next_event());
        let beat_frames = lead.map_or(RATE as f32 / 2.0, |lead| lead.beat_frames);
        let end = match (length, lead, event) {
            (Length::Frames(frames), ..) => start + u64::from(frames),
            (_, Some(lead), _) => lead.next_line.min(start + LONGEST_STEP),
            (_, _, Some(event)) if stops_early && !half => event.clamp(start + SILENT_STEP, start + LONGEST_STEP),
            _ => start + SILENT_STEP,
        };
        let until = event.map_or(end, |event| event.min(end)).max(conductor.frame());
        conductor.skip(until - conductor.frame(), out);
        beats += (until - from) as f32 / beat_frames;
        let is_far_enough = stops_early && (until - start) as f32 >= (GRAIN as f32).max(beat_frames / 12.0);
        if until >= end && lead.is_some_and(|lead| lead.next_line <= until) {
            return (beats, length);
        } else if until >= end || is_far_enough || events >= MOST_EVENTS && !matches!(length, Length::Frames(_)) {
            break;
        }
    }
    (beats, Length::Frames((conductor.frame() - start) as u32))
}
