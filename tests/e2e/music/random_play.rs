//! Random play, on the conductor itself so that its channels can be read.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use dalsegno_core::conductor::{Capacities, Conductor};
use dalsegno_core::link::Directory;
use dalsegno_core::output::Output;
use dalsegno_format::bank::{Bank, Duration, Entry, Grid, PartSource};
use dalsegno_format::channel::Channel;
use dalsegno_format::command::{Command, Subject, Switch};
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;
use dalsegno_format::time::Unit;
use proptest::prelude::*;

use super::*;

const SEQUENCES: [&str; 3] = ["a", "b", "c"];

/// Overlapping notes under both pedals, with controllers that keep changing and a label on every other beat.
fn tangle(seed: u64) -> Midi {
    let dice = noise(seed, 4000).channels.remove(0);
    let mut dice = dice.iter().map(|sample| ((sample + 0.25) * 32_768.0) as usize);
    let mut roll = move |sides: usize| dice.next().unwrap() % sides;
    let mut midi = (0..4).fold(Midi::new(), |midi, label| midi.marker(f64::from(label) * 2.0, &format!("l{label}")));
    for channel in [1, 2, 2, 10] {
        midi = midi.track("part", channel);
        for _ in 0..24 {
            midi = midi.note(roll(31) as f64 / 4.0, (1 + roll(12)) as f64 / 4.0, 36 + roll(8) as u8);
            midi = midi.control(roll(31) as f64 / 4.0, [1, 7, 10, 11, 64, 64, 66][roll(7)], roll(128) as u8);
            midi = midi.bend(roll(31) as f64 / 4.0, roll(8000) as i16);
        }
    }
    midi
}

static BANK: LazyLock<Arc<Bank>> = LazyLock::new(|| {
    let project = score(
        "[bank]\nvoices = 12\n[registers]\nhush = {}\nshift = {}\nstep = {}\nspeed = {}
        [pitchmaps.again]\nscale = 'major'\nheld = 'restrike'\n[pitchmaps.slide]\nscale = 'minor'\nheld = 'glide'
        [sequences.a]\nmidi = 'a.mid'\nloop = true\nbars = 2\n[sequences.b]\nmidi = 'b.mid'\npickup = 1\nloop = true
        [sequences.c]\nmidi = 'c.mid'\n[players.main]\nsequence = 'a'\nscript = 'main.dsg'",
    );
    let script = "pitchmap 1 again; pitchmap 2 slide; bind degrees all to step; bind transpose all to shift - 64
        bind mute 1, 10 to hush % 2; bind tempo to 60 + speed";
    let add = |project: Project, (name, seed)| project.midi(&format!("{name}.mid"), &tangle(seed));
    SEQUENCES.into_iter().zip(1..).fold(project.file("main.dsg", script), add).build().bank.clone()
});

/// Keeps count of the notes that are on.
struct Ledger {
    on: HashMap<(u8, u8), i32>,
    errors: usize,
}

impl Output for Ledger {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, event: &Event) {
        match event.kind {
            EventKind::NoteOn { channel, key, .. } => *self.on.entry((channel, key)).or_default() += 1,
            EventKind::NoteOff { channel, key, .. } => *self.on.entry((channel, key)).or_default() -= 1,
            EventKind::Error(_) => self.errors += 1,
            _ => {}
        }
    }
}

#[derive(Clone, Debug)]
enum Move {
    Command(Command),
    Save,
    Restore,
}

fn moves() -> impl Strategy<Value = Move> {
    let name = |names: &[&str]| prop::sample::select(names.iter().map(|name| NameId::of(name)).collect::<Vec<_>>());
    let (label, sequence) = (name(&["l0", "l1", "l2", "l3"]), name(&SEQUENCES));
    let grids = vec![Grid::Now, Grid::Every(1, Unit::Beat), Grid::Every(1, Unit::Bar), Grid::Marker(None), Grid::End];
    let fade = prop::option::of((0.0..2.0).prop_map(Duration::from_seconds));
    let entry =
        prop::option::of(prop_oneof![Just(Entry::Same), Just(Entry::Last), label.clone().prop_map(Entry::Label)]);
    let switch =
        (sequence.clone(), prop::sample::select(grids), prop::option::of(sequence.clone()), fade.clone(), entry);
    let switch =
        switch.prop_map(|(to, on, via, fade, at)| Switch { to, on: Some(on), via, fade, fades: [None; 2], at });
    let subject = name(&["main", "music", "a", "c"]).prop_map(Subject::Name);
    let command = prop_oneof![
        6 => label.prop_map(|label| Command::Goto { player: None, label }),
        6 => (name(&["hush", "shift", "step", "speed"]), 0..128_u8).prop_map(|(register, value)| Command::Set { register, value: value.into() }),
        5 => switch.prop_map(|switch| Command::Switch { player: None, switch }),
        2 => sequence.prop_map(|sequence| Command::Call { player: None, sequence }),
        1 => subject.clone().prop_map(Command::Pause),
        4 => subject.clone().prop_map(Command::Resume),
        1 => (subject, fade).prop_map(|(subject, fade)| Command::Stop { subject, fade }),
        2 => Just(Command::Start { player: NameId::of("main"), on: Grid::Now }),
    ];
    prop_oneof![20 => command.prop_map(Move::Command), 1 => Just(Move::Save), 1 => Just(Move::Restore)]
}

fn play(conductor: &mut Conductor, ledger: &mut Ledger, frames: u64) {
    let end = conductor.frame() + frames;
    while conductor.frame() < end {
        conductor.advance(end, ledger);
    }
}

/// Checks each channel against the file's changes, applied one by one from the start.
fn check_channels(conductor: &Conductor) {
    for player in conductor.players().filter(|player| !player.paused) {
        let sequence = &player.bank.sequences[player.sequence as usize];
        for (part, index) in sequence.parts.iter().zip(0..) {
            let PartSource::Midi { channel, lane } = part.source else { continue };
            let mut straight = Channel::new(channel == 9);
            let changes = sequence.controls.iter().filter(|change| change.lane == lane && change.tick <= player.tick);
            changes.for_each(|change| straight.apply(change.control, change.value));
            assert_eq!(conductor.part_channel(&player, index), Some(&straight));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_note_hangs_and_controllers_are_those_of_playing_straight(
        moves in prop::collection::vec((moves(), prop_oneof![Just(0), 1..300_u64, 1..40_000_u64, Just(24_000)]), 1..40),
    ) {
        let capacities = Capacities::default();
        let (mut conductor, mut directory) = (Conductor::new(48_000, 0, &capacities), Directory::new(&capacities));
        let mut ledger = Ledger { on: HashMap::with_capacity(4096), errors: 0 };
        conductor.install(directory.link(BANK.clone()).unwrap(), &mut ledger);
        let mut save = Conductor::empty_save(&directory);
        conductor.command(Command::Start { player: NameId::of("main"), on: Grid::Now }, &mut ledger);
        conductor.capture(&mut save);
        for (step, frames) in moves {
            assert_no_alloc::assert_no_alloc(|| {
                match step {
                    Move::Command(command) => conductor.command(command, &mut ledger),
                    Move::Save => conductor.capture(&mut save),
                    Move::Restore => conductor.restore(&save, &mut ledger),
                }
                play(&mut conductor, &mut ledger, frames);
            });
            if frames > 0 {
                check_channels(&conductor);
            }
        }
        // Nothing is stopped: the music is only steered to an end, and must then fall silent by itself.
        for name in ["main", "music", "a", "c"] {
            conductor.command(Command::Resume(Subject::Name(NameId::of(name))), &mut ledger);
        }
        let switch = Switch { to: NameId::of("c"), on: Some(Grid::End), ..Switch::default() };
        conductor.command(Command::Switch { player: None, switch }, &mut ledger);
        conductor.skip(48_000 * 600, &mut ledger);
        let counts = conductor.counts();
        prop_assert_eq!((counts.notes, counts.audible, counts.unheard, ledger.errors), (0, 0, 0, 0));
        prop_assert!(conductor.is_idle() && ledger.on.values().all(|count| *count == 0), "{:?}", ledger.on);
    }
}
