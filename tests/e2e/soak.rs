//! Random play on each demo, with reloads, saves and restores. `DALSEGNO_SOAK_HOURS=8` makes it long.

use std::sync::Arc;

use dalsegno::tools;
use dalsegno_format::bank::{Bank, Grid};
use dalsegno_format::command::{Command, Placement, Subject};
use dalsegno_format::event::EventKind;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Input, Operation, Rig};
use dalsegno_tests::*;

/// Each round is about a minute of play.
const MOVES_IN_A_ROUND: usize = 120;
/// The metronome's beat: 437,956 microseconds, in thousandths of a frame.
const BEAT: u64 = 437_956 * 48;

struct Game {
    rig: Rig,
    input: Input,
    dice: u64,
    now: u64,
    /// The frame on which the metronome would have begun, had nothing been restored; and that and `now` when saved.
    began: u64,
    saved: Option<(u64, u64)>,
    beats: usize,
}

impl Game {
    fn roll(&mut self, sides: usize) -> usize {
        self.dice = self.dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.dice >> 33) as usize % sides.max(1)
    }

    fn send(&mut self, command: Command) {
        self.rig.carry_out(&Operation::Command(command)).unwrap();
    }

    fn make_a_move(&mut self, bank: &Arc<Bank>) {
        let (main, emitter) = (Subject::Name(NameId::MAIN), NameId::of(["a", "b", "c"][self.roll(3)]));
        let register = &bank.registers[self.roll(bank.registers.len())];
        let sound = bank.sounds.get(self.roll(bank.sounds.len())).map(|sound| sound.name.id());
        let sides = [2, 8, 128][self.roll(3)];
        let (id, value) = (register.name.id(), self.roll(sides) as u8);
        match (self.roll(40), sound) {
            (0, _) => self.rig.carry_out(&Operation::Load(Box::new(self.input.clone()))).unwrap(),
            (1, _) => {
                self.rig.carry_out(&Operation::Save("slot".into())).unwrap();
                self.saved = Some((self.began, self.now));
            }
            (2, _) if let Some((began, then)) = self.saved => {
                self.rig.carry_out(&Operation::Restore("slot".into(), Vec::new())).unwrap();
                self.began = began + (self.now - then);
            }
            (3, _) => self.send(Command::Pause(main)),
            (4..=7, _) => self.send(Command::Resume(main)),
            (8, _) => self.send(Command::Stop { subject: main, fade: None }),
            (9..=11, _) => self.send(Command::Start { player: NameId::MAIN, on: Grid::Now }),
            (12..=16, Some(sound)) => {
                self.send(Command::Play { sound, handle: None, emitter: Some(emitter), options: Default::default() })
            }
            (17..=21, Some(sound)) => self.send(Command::Stop { subject: Subject::Name(sound), fade: None }),
            (22, Some(_)) => self.send(Command::Remove { emitter }),
            (23..=25, _) => {
                self.send(Command::Move {
                    forward: None,
                    emitter,
                    to: Placement { position: [value.into(), 0.0, 1.0], velocity: None },
                });
            }
            _ if register.local => {
                self.send(Command::SetLocal { of: Subject::Name(emitter), register: id, value: f32::from(value) })
            }
            _ => self.send(Command::Set { register: id, value: f32::from(value) }),
        }
    }

    /// Plays whole quanta, and checks every event.
    fn play(&mut self, quanta: usize) -> f32 {
        let (mut block, mut loudest) = ([0.0; 256], 0.0_f32);
        for _ in 0..quanta {
            assert_no_alloc::assert_no_alloc(|| self.rig.renderer.render(&mut block));
            assert!(block.iter().all(|sample| sample.abs() <= 1.0));
            loudest = loudest.max(peak(&block));
        }
        self.now += 128 * quanta as u64;
        for event in self.rig.events() {
            assert!(!matches!(event.kind, EventKind::Error(_)), "{event:?}");
            if matches!(event.kind, EventKind::Beat { .. }) && event.player == Some(NameId::of("metronome")) {
                let past_the_beat = (event.frame - self.began) * 1000 % BEAT;
                assert!(past_the_beat.min(BEAT - past_the_beat) <= 500, "the beat has drifted: {event:?}");
                self.beats += 1;
            }
        }
        while self.rig.engine.poll().is_some() {}
        loudest
    }
}

fn soak(demo: &str, rounds: usize) {
    let load = |built: dalsegno_author::build::Built| Input::bytes(demo, built.bytes().to_vec()).unwrap();
    let input = load(built(&in_repository(&format!("soundbanks/{demo}")), &Default::default()));
    let metronome = Project::new("[bank]\nname = 'clock'\n[sequences.metronome]\nmidi = 'beat.mid'\nloop = true");
    let metronome = load(metronome.midi("beat.mid", &Midi::new().tempo(0.0, 137.0).end(1.0)).build());
    let mut config = dalsegno::Config::default();
    (config.offline, config.quality) = (true, Some(dalsegno::Quality::Linear));
    let rig = Rig::new(&config, Some(|work| assert_no_alloc::assert_no_alloc(work))).unwrap();
    let (mut game, bank) =
        (Game { rig, input: input.clone(), dice: 1, now: 0, began: 0, saved: None, beats: 0 }, input.bank());
    game.rig.watch().unwrap();
    for input in [metronome, input.clone()] {
        game.rig.carry_out(&Operation::Load(Box::new(input))).unwrap();
    }
    for player in ["main", "metronome"] {
        game.send(Command::Start { player: NameId::of(player), on: Grid::Now });
    }
    let (mut memory, mut loudest) = (Vec::with_capacity(rounds), 0.0_f32);
    for _ in 0..rounds {
        for _ in 0..MOVES_IN_A_ROUND {
            game.make_a_move(bank);
            let quanta = game.roll(376);
            loudest = loudest.max(game.play(quanta));
        }
        tools::flush(&game.rig.engine);
        memory.push(memory_in_use());
    }
    assert!(loudest > 0.05 && game.beats as u64 > game.now * 900 / BEAT, "{demo} was not played");
    // Streams get their rings on first use, so the first half is a warm-up. The save in the slot varies in size.
    assert!(memory[rounds - 1] < memory[(rounds - 1) / 2] + (128 << 10), "{demo}: {memory:?}");
    game.send(Command::Stop { subject: Subject::Name(NameId::of("master")), fade: None });
    game.play(375 * 20);
    let counts = game.rig.view(NameId::MAIN).counts;
    assert_eq!(
        (counts.audible, counts.unheard, counts.sounds, counts.players, counts.notes),
        (0, 0, 0, 0, 0),
        "{demo}"
    );
    assert_eq!(game.play(10), 0.0);
}

#[test]
fn random_play_leaves_no_stuck_voice_no_drift_and_no_growth() {
    if !is_alone() {
        return;
    }
    let hours = std::env::var("DALSEGNO_SOAK_HOURS").map_or(0.05, |hours| hours.parse().unwrap());
    for demo in ["jungle", "haunted", "circuit", "duel", "airfield"] {
        soak(demo, f64::ceil(hours * 60.0) as usize);
    }
}
