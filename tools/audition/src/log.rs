//! Events in plain words, with the statement behind each.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dalsegno::timeline::show_grid;
use dalsegno::tools::{Kind, Words};
use dalsegno_format::bank::{self, Bank, Bus, Index, Sound};
use dalsegno_format::command::Command;
use dalsegno_format::event::{Event, EventKind, Reason};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Tick;

/// Entries kept of each topic, so that a flood of one never pushes out the others.
const KEPT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Music,
    Sounds,
    /// What sounds start by themselves, which never stops coming.
    Ambience,
    Steals,
    Registers,
    Notes,
    Errors,
}

impl Topic {
    pub const ALL: [Self; 7] =
        [Self::Music, Self::Sounds, Self::Ambience, Self::Steals, Self::Registers, Self::Notes, Self::Errors];
}

#[derive(Debug)]
pub struct Entry {
    /// Counts up, across topics and logs.
    pub number: u64,
    pub frame: u64,
    pub topic: Topic,
    pub text: String,
    /// The script, and the first op of the statement.
    pub statement: Option<(Index, u32)>,
}

/// What a statement last did.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub frame: u64,
    /// For a condition.
    pub held: Option<bool>,
}

#[derive(Default)]
pub struct Log {
    pub topics: [VecDeque<Arc<Entry>>; Topic::ALL.len()],
    /// The number of the last entry, by which a copy knows whether it is out of date.
    pub latest: u64,
    /// By script and statement.
    pub branches: HashMap<(Index, u32), Outcome>,
    /// When a script last wrote each register.
    pub written: HashMap<NameId, u64>,
    /// What the game last wrote to each.
    pub said: HashMap<NameId, u8>,
    /// The languages of the voice and of the text that it last chose.
    pub languages: Option<[NameId; 2]>,
    /// When each sound last started.
    pub started: HashMap<NameId, u64>,
    /// The sounds that were last started as ambience, whose ends and refusals are ambience too.
    ambient: HashSet<NameId>,
}

impl Log {
    fn add(&mut self, frame: u64, topic: Topic, text: String, statement: Option<(Index, u32)>) {
        let entries = &mut self.topics[topic as usize];
        entries.drain(..(entries.len() + 1).saturating_sub(KEPT));
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.latest = NEXT.fetch_add(1, Ordering::Relaxed);
        entries.push_back(Arc::new(Entry { number: self.latest, frame, topic, text, statement }));
    }

    pub fn complain(&mut self, frame: u64, text: String) {
        self.add(frame, Topic::Errors, text, None);
    }

    /// The entries of some topics, oldest first.
    pub fn entries(&self, shown: [bool; Topic::ALL.len()]) -> Vec<Arc<Entry>> {
        let topics = self.topics.iter().zip(shown).filter(|(_, shown)| *shown);
        let mut entries: Vec<_> = topics.flat_map(|(entries, _)| entries).cloned().collect();
        entries.sort_by_key(|entry| entry.number);
        entries
    }

    pub fn note_command(&mut self, command: &Command) {
        if let Command::Language { voice, text } = *command {
            self.languages = Some([voice, text]);
        }
        if let Command::Set { register, value } = *command {
            self.said.insert(register, value.round() as u8);
        }
    }

    pub fn note(&mut self, event: &Event, origin: u64, words: &Words) {
        let frame = origin + event.frame;
        let statement = event.source.and_then(|place| {
            let bank = words.bank(place.bank)?;
            Some((place.script, bank.scripts.get(place.script as usize)?.source_at(place.pc)?.pc))
        });
        if let Some(statement) = statement {
            let outcome = self.branches.entry(statement).or_insert(Outcome { frame, held: None });
            outcome.frame = frame;
            if let EventKind::Branch { taken } = event.kind {
                outcome.held = Some(taken);
            }
        }
        match event.kind {
            EventKind::Register { name, .. } if event.reason != Some(Reason::Game) => {
                _ = self.written.insert(name, frame)
            }
            EventKind::SoundStart { sound, .. } => _ = self.started.insert(sound, frame),
            _ => {}
        }
        if let Some((topic, text)) = describe(event, words) {
            let topic = if self.is_ambience(event, words) { Topic::Ambience } else { topic };
            self.add(frame, topic, text + &because(event, words), statement);
        }
    }

    fn is_ambience(&mut self, event: &Event, words: &Words) -> bool {
        match event.kind {
            EventKind::SoundStart { sound, .. } => {
                let is_ambient = starts_as_ambience(event, sound, words);
                _ = if is_ambient { self.ambient.insert(sound) } else { self.ambient.remove(&sound) };
                is_ambient
            }
            EventKind::SoundEnd { sound, .. }
            | EventKind::SoundStolen { sound, .. }
            | EventKind::SoundBlocked { sound, .. } => self.ambient.contains(&sound),
            EventKind::Emit { .. } => is_from_ambience(event, words),
            _ => false,
        }
    }
}

fn is_on_ambience(bank: &Bank, sound: &Sound) -> bool {
    sound.bus.is_some_and(|own| Bus::lineage(&bank.buses, own).any(|bus| bus == Bus::AMBIENCE))
}

/// Whether the script of a sound on the ambience bus caused it.
fn is_from_ambience(event: &Event, words: &Words) -> bool {
    let place = event.source.filter(|_| event.player.is_none());
    place.and_then(|place| Some((words.bank(place.bank)?, place.script))).is_some_and(|(bank, script)| {
        bank.sounds.iter().any(|sound| sound.script == Some(script) && is_on_ambience(bank, sound))
    })
}

/// A layer, a scattered sound or a link of a chain is ambience, and so is whatever plays on that bus unasked.
fn starts_as_ambience(event: &Event, sound: NameId, words: &Words) -> bool {
    let bank = event.sample.and_then(|(bank, _)| words.bank(bank));
    let own = || bank.and_then(|bank| Some((bank, &bank.sounds[bank.find(bank::Kind::Sound, sound)? as usize])));
    match event.reason {
        Some(Reason::PickedBy(_)) => true,
        Some(Reason::Game) => false,
        _ => own().is_some_and(|(bank, sound)| is_on_ambience(bank, sound)) || is_from_ambience(event, words),
    }
}

fn describe(event: &Event, words: &Words) -> Option<(Topic, String)> {
    let [sequence, sound, marker] =
        [Kind::Sequence, Kind::Sound, Kind::Marker].map(|kind| move |id| words.name(kind, id));
    let place = |tick: Tick| {
        let at = event.sequence.and_then(|id| words.sequence(id)).map(|it| it.time.bar_beat(tick));
        at.map_or("?".to_owned(), |at| format!("{}:{}", at.bar, at.beat))
    };
    Some(match event.kind {
        EventKind::Jump { label: Some(label), from, .. } => {
            (Topic::Music, format!("jumped to {} at {}", marker(label), place(from)))
        }
        EventKind::Jump { from, to, .. } => (Topic::Music, format!("went from {} to {}", place(from), place(to))),
        EventKind::SequenceStart { name } => (Topic::Music, format!("{} started", sequence(name))),
        EventKind::SequenceEnd { name } => (Topic::Music, format!("{} ended", sequence(name))),
        EventKind::SwitchWaiting { to, on } => {
            (Topic::Music, format!("will switch to {} on {}", sequence(to), show_grid(on, words)))
        }
        EventKind::Marker { name } => (Topic::Music, format!("passed {}", marker(name))),
        EventKind::Emit { name } => (Topic::Music, format!("emitted {}", words.name(Kind::Symbol, name))),
        EventKind::Subtitle { caption, seconds, .. } => {
            let [speaker, text] = words.caption(caption)?;
            (Topic::Sounds, format!("{speaker} says “{text}” for {seconds:.1} s").trim().replace('\n', " "))
        }
        EventKind::Interrupted { sound: name, .. } => (Topic::Steals, format!("{} interrupted", sound(name))),
        EventKind::SampleMarker { number, .. } => {
            let (bank, sample) = event.sample?;
            (
                Topic::Sounds,
                format!("{} passed {}", words.sample(bank, sample)?, words.sample_marker((bank, sample), number)?),
            )
        }
        EventKind::SoundStart { sound: name, .. } => {
            let sample = event.sample.and_then(|(bank, index)| words.sample(bank, index));
            (Topic::Sounds, format!("{} played{}", sound(name), sample.map(|it| format!(" {it}")).unwrap_or_default()))
        }
        EventKind::SoundEnd { sound: name, .. } => (Topic::Sounds, format!("{} ended", sound(name))),
        EventKind::SoundStolen { sound: name, .. } => (Topic::Steals, format!("{} stolen", sound(name))),
        EventKind::SoundBlocked { sound: name, .. } => (Topic::Steals, format!("{} refused", sound(name))),
        EventKind::VoiceStolen => (Topic::Steals, format!("a voice of {} stolen", sequence(event.sequence?))),
        EventKind::Register { name, value, .. } => {
            (Topic::Registers, format!("{} = {value}", words.name(Kind::Register, name)))
        }
        EventKind::NoteOn { channel, key, voices: 0, .. } => {
            (Topic::Errors, format!("no zone can play key {key} on channel {}", u32::from(channel) + 1))
        }
        EventKind::NoteOn { channel, key, written, velocity, .. } => {
            let moved = if key == written { String::new() } else { format!(", written as {written}") };
            (Topic::Notes, format!("channel {}: key {key} at velocity {velocity}{moved}", u32::from(channel) + 1))
        }
        EventKind::Error(fault) => (Topic::Errors, words.fault(fault)),
        EventKind::NoteOff { .. } | EventKind::Beat { .. } | EventKind::Branch { .. } => return None,
    })
}

fn because(event: &Event, words: &Words) -> String {
    match event.reason {
        None | Some(Reason::Game | Reason::Finished) => String::new(),
        Some(Reason::Polyphony(limit)) => format!(": polyphony {limit}"),
        Some(Reason::Script(readings)) => {
            let read: Vec<_> =
                readings.iter().map(|(id, value)| format!("{} = {value}", words.name(Kind::Register, id))).collect();
            if read.is_empty() { String::new() } else { format!(" because {}", read.join(" and ")) }
        }
        Some(reason) => format!(": {}", words.reason(reason)),
    }
}
