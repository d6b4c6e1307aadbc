//! A small bank, and what the parts are lent, for their tests.

use std::sync::Arc;

use super::banks::{Asset, Banks};
use super::clock::Clock;
use super::context::{Context, Pending};
use super::random::Random;
use super::restoring::Restoring;
use super::sizes::Sizes;
use super::tree::Tree;
use super::voices::Voices;
use crate::link::{Capacities, Directory};
use crate::output::Output;
use dalsegno_format::bank::*;
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;
use dalsegno_format::save::{Record, Save};
use dalsegno_format::time::QUARTER;

pub const RATE: u32 = 48_000;
/// Frames in a beat of the sequences, and in the one sample.
pub const BEAT: u64 = 24_000;

pub fn id(name: &str) -> NameId {
    NameId::of(name)
}

/// The sounds `shot` and `bed`, which loops, and the sequences `a` and `b`: one looped bar, with a note on beat 1.
pub fn contents() -> Contents {
    let (frames, codec) = (BEAT as u32, Codec::Pcm16);
    let sample =
        Sample { name: "s".into(), rate: RATE.into(), channels: 1, frames, looped: None, codec, bytes: 0..2 * BEAT };
    let sound = |name: &str, repeat| Sound { name: name.into(), samples: vec![(0, 1.0)], repeat, ..Sound::default() };
    let sequence = |name: &str| Sequence {
        name: name.into(),
        end: 4 * QUARTER,
        looped: true,
        parts: vec![Part { name: "lead".into(), source: PartSource::Midi { channel: 0, lane: 0 } }],
        notes: vec![Note { tick: 0, length: QUARTER / 2, part: 0, key: 60, velocity: 100 }],
        bus: Bus::MUSIC,
        ..Sequence::default()
    };
    Contents {
        samples: vec![sample],
        instruments: vec![Instrument { zones: vec![Zone::new(0, 60.0, Envelope::default())], ..Instrument::default() }],
        sounds: vec![sound("shot", Repeat::Once), sound("bed", Repeat::Loop)],
        sequences: vec![sequence("a"), sequence("b")],
        buses: Bus::standard(),
        ..Contents::default()
    }
}

#[derive(Default)]
pub struct Events(pub Vec<Event>);

impl Output for Events {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, event: &Event) {
        self.0.push(*event);
    }
}

pub struct Rig {
    pub sizes: Sizes,
    pub banks: Banks,
    pub clock: Clock,
    pub pending: Pending,
    pub tree: Tree,
    pub voices: Voices,
    pub random: Random,
    pub events: Events,
}

impl Rig {
    pub fn new(contents: Contents) -> Self {
        let capacities = Capacities::default();
        let bank = Arc::new(Bank::new(contents, vec![0; 2 * BEAT as usize]).unwrap());
        let (sizes, mut banks) = (Sizes::new(&capacities), Banks::new(&capacities));
        banks.add(Directory::new(&capacities).link(bank).unwrap());
        let mut voices = Voices::new(&capacities, sizes.sounds);
        voices.adopt(&banks);
        let (pending, tree) = (Pending::new(sizes.sounds), Tree::new(&sizes, capacities.buses));
        let (clock, random) = (Clock::new(RATE), Random::new(1, sizes.decks));
        Self { sizes, banks, clock, pending, tree, voices, random, events: Events::default() }
    }

    pub fn cx(&mut self) -> Context<'_> {
        let Self { banks, clock, pending, tree, voices, random, events, .. } = self;
        Context { banks, clock, pending, tree, voices, random, out: events }
    }

    pub fn asset(&self, kind: Kind, name: &str) -> Asset {
        self.banks.find(kind, id(name), None).unwrap()
    }

    pub fn take_events(&mut self) -> Vec<EventKind> {
        self.events.0.drain(..).map(|event| event.kind).collect()
    }

    pub fn restoring(&self) -> Restoring {
        let mut restoring = Restoring::new(&self.sizes);
        restoring.begin(&self.clock);
        restoring
    }
}

pub fn captured(capture: impl FnOnce(&mut Save)) -> Vec<Record> {
    let mut save = Save::with_capacity(1 << 16);
    capture(&mut save);
    save.records().collect()
}
