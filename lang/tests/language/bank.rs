//! A small bank for scripts to name things in.

use dalsegno_format::bank::*;
use dalsegno_format::time::{QUARTER, Tick};
use dalsegno_lang::{Compiled, Owner, Program, Registers, ScriptFile, TextEvent, compile};

pub const MAIN: Owner = Owner::Sequence(0);
pub const PLAYER: Owner = Owner::Player(0);
pub const SOUND: Owner = Owner::Sound(0);

pub const fn bar(number: Tick) -> Tick {
    (number - 1) * 4 * QUARTER
}

pub fn contents() -> Contents {
    let register = |name: &str, values: &[&str]| Register {
        name: name.into(),
        values: values.iter().map(|value| (*value).into()).zip(0..).collect(),
        ..Register::default()
    };
    let part = |(name, channel): (&str, u8)| Part { name: name.into(), source: PartSource::Midi { channel, lane: 0 } };
    let parts = [("lead", 0), ("bass", 1), ("French horn", 2), ("pad", 3), ("drums", 9)].map(part).to_vec();
    let sequence =
        |name: &str| Sequence { name: name.into(), end: bar(17), parts: parts.clone(), ..Sequence::default() };
    let list =
        |name: &str, holds_names, elements: &[i32]| List { name: name.into(), holds_names, elements: elements.into() };
    let plain = ["numberofenemies", "kills", "beats", "rpm", "health", "forêt"].map(|name| register(name, &[]));
    let named = [register("location", &["jungle", "cave", "calm"]), register("mood", &["calm", "angry"])];
    Contents {
        registers: plain.into_iter().chain(named).collect(),
        sequences: ["main", "jungle", "cave", "fill", "stinger", "boss-2"].map(sequence).into(),
        players: vec![Player { name: "level".into(), ..Player::default() }],
        sounds: ["engine", "hit", "miss"].map(|name| Sound { name: name.into(), ..Sound::default() }).into(),
        buses: Bus::standard(),
        snapshots: vec![Snapshot { name: "underwater".into(), ..Snapshot::default() }],
        pitch_maps: vec![PitchMap { name: "dread".into(), tones: Tones::Scale(vec![0, 3, 6, 9]), held: Held::Keep }],
        curves: vec![Curve { name: "tension".into(), points: vec![[0.0, 0.0], [12.0, 127.0]] }],
        symbols: ["jungle", "cave", "hit", "miss"].map(Into::into).into(),
        lists: vec![list("areas", true, &[0, 1]), list("hits", true, &[2, 3]), list("steps", false, &[24, 40])],
        ..Contents::default()
    }
}

pub fn file(owner: Owner, text: &str) -> Program {
    Program { files: vec![ScriptFile::whole("test.dsg".into(), text.into())], ..Program::new(owner) }
}

pub fn marker(track: u32, tick: Tick, text: &str) -> TextEvent {
    TextEvent { file: "test.mid".into(), track, tick, marker: true, text: text.into() }
}

/// Compiles one program beside a sequence `cave` that has the label `deep`. What compiles must make a valid bank.
pub fn build(program: Program, registers: Registers) -> (Contents, Compiled) {
    let mut contents = contents();
    let cave = Program { events: vec![marker(1, bar(3), "deep")], ..Program::new(Owner::Sequence(2)) };
    let compiled = compile(&mut contents, &[program, cave], registers);
    if !compiled.messages.iter().any(|message| message.is_error()) {
        Bank::new(contents.clone(), Vec::new()).expect("compiled scripts make a valid bank");
    }
    (contents, compiled)
}

/// The bank of a program that compiles with no message.
pub fn clean(program: Program) -> Contents {
    let (contents, compiled) = build(program, Registers::Declared);
    assert!(compiled.messages.is_empty(), "{}", compiled.messages[0]);
    contents
}

pub fn messages(owner: Owner, text: &str) -> Vec<String> {
    build(file(owner, text), Registers::Declared).1.messages.iter().map(|message| message.text.clone()).collect()
}
