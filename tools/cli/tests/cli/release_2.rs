//! The files that release 2 left in `tests/release-2` use all that it added to the formats. They open whole, and give
//! what it gave, which is in `heard` there.

use std::collections::BTreeSet;
use std::sync::Arc;

use dalsegno_format::bank::{Bank, EffectKind};
use dalsegno_format::container::{self, Kind, Section};
use dalsegno_format::save::Save;
use dalsegno_tests::{Project, in_repository};

use crate::stored::{assert_same_audio, copy_of, events, restoring};
use crate::succeed;

const FOLDER: &str = "tests/release-2";
const BANKS: [&str; 3] = ["every.dsb", "every.en.dsb", "every.fr.dsb"];
const SAVES: [&str; 2] = ["world.save", "music.save"];

fn file(name: &str) -> Vec<u8> {
    std::fs::read(in_repository(FOLDER).join(name)).unwrap()
}

fn bank(name: &str) -> Bank {
    Bank::from_bytes(Arc::new(file(name))).unwrap()
}

fn save(name: &str) -> Save {
    Save::from_bytes(&file(name)).unwrap()
}

fn sections(file: &[u8]) -> Vec<Section> {
    let kind = Kind { magic: *file.first_chunk().unwrap(), noun: "file" };
    container::read_table(&kind, file, file.len() as u64).unwrap()
}

fn tag(section: &Section) -> String {
    section.tag.escape_ascii().to_string()
}

/// The sections that release 1 could not read, though it knew their tags.
fn raised(name: &str) -> Vec<String> {
    sections(&file(name)).iter().filter(|it| !matches!(it.is_wanted(Some(1)), Ok(true))).map(tag).collect()
}

/// The writer's own lists are private, so they are read from its source.
fn source(name: &str) -> String {
    std::fs::read_to_string(in_repository("engine/format/src").join(name)).unwrap()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[track_caller]
fn assert_has_words(value: impl std::fmt::Debug, wanted: &str) {
    let shown = format!("{value:?}");
    let missing: Vec<_> = words(wanted).filter(|wanted| !words(&shown).any(|word| word == *wanted)).collect();
    assert!(missing.is_empty(), "nothing uses {missing:?}");
}

#[track_caller]
fn assert_renders_as(project: &Project, arguments: &str, heard: &str) {
    let run = succeed(project, &format!("render {arguments} -o now.wav --trace now.jsonl"));
    assert!(!run.errors.contains("warning"), "{}", run.errors);
    assert_eq!(events(project, "now.jsonl"), events(project, &format!("heard/{heard}.jsonl")));
    assert_same_audio(project, "now.wav", &format!("heard/{heard}.wav"));
}

#[test]
fn its_banks_and_its_project_play_the_same() {
    let project = copy_of(FOLDER);
    for input in ["every.dsb", "project"] {
        assert_renders_as(&project, &format!("{input} --timeline game.timeline"), "game");
    }
}

#[test]
fn its_saves_go_on_the_same() {
    for name in SAVES {
        let project = copy_of(FOLDER);
        let timeline = format!("0 load every.fr.dsb\n{}", restoring(&project, name));
        let project = project.file("save.timeline", timeline);
        let arguments = "every.dsb --timeline save.timeline --rate 8000 --seconds 1.5";
        assert_renders_as(&project, arguments, name.trim_end_matches(".save"));
    }
}

#[test]
fn its_recording_replays_the_same() {
    assert_renders_as(&copy_of(FOLDER), "every.dsb --timeline recording.timeline", "recording");
}

/// This holds the fields that are too slight to hear.
#[test]
fn its_tables_and_records_are_written_again_as_they_were_read() {
    let tables = |file: &[u8]| -> Vec<_> {
        let tables = sections(file).into_iter().filter(|it| ![b"AUDI", b"STRM"].contains(&&it.tag));
        tables.map(|it| (tag(&it), it.checksum)).collect()
    };
    for name in BANKS {
        assert_eq!(tables(&bank(name).tables()), tables(&file(name)), "{name}");
    }
    for name in SAVES {
        // Renaming takes each record through its working type.
        assert!(save(name).renamed(&|id| id).to_bytes() == file(name), "{name}");
    }
}

#[test]
fn its_banks_have_every_section_that_the_writer_knows() {
    let writer = source("bank_file.rs");
    let literals = writer.split(['*', ' ']).filter_map(|it| it.strip_prefix("b\"")?.split('"').next());
    let known: BTreeSet<_> = literals.filter(|it| it.len() == 4).collect();
    let stored: Vec<_> = BANKS.iter().flat_map(|name| sections(&file(name))).map(|it| tag(&it)).collect();
    assert_eq!(stored.iter().map(String::as_str).collect::<BTreeSet<_>>(), known);
}

#[test]
fn its_bank_has_every_new_variant_of_the_old_tables() {
    assert_eq!(raised("every.dsb"), ["SMPL", "INST", "SEQS", "TRAN", "CODE"]);
    let bank = bank("every.dsb");
    assert_has_words(&bank.samples, "SharedVorbis");
    assert_has_words(&bank.instruments, "KeyUp KeyPressure");
    assert_has_words(&bank.sequences, "KeySwitch HeldSwitch Mono Tone Key NoteOn NoteOff SoundOff SostenutoOnHeldKeys");
    assert_has_words(&bank.transitions, "Last");
    assert_has_words(&bank.scripts, "Last Knob InParts Decibels SwitchFading Move");
}

#[test]
fn its_bank_has_every_kind_of_effect() {
    let bank = bank("every.dsb");
    let kinds: Vec<_> = bank.buses.iter().flat_map(|bus| &bus.effects).map(|effect| effect.kind).collect();
    assert_has_words(&kinds, "Ps1Reverb");
    for (name, kind) in EffectKind::NAMED {
        assert!(kinds.contains(&kind), "{name}");
    }
}

#[test]
fn its_saves_have_every_new_kind_of_record() {
    let declared = source("v1/record.rs");
    let variants = declared.split_once("enum Record {").unwrap().1.split_once("};").unwrap().0;
    let new: Vec<_> = variants.lines().filter(|it| it.ends_with("since 2,")).flat_map(|it| words(it).next()).collect();
    assert_eq!(new.len(), 34);
    let records: Vec<_> = SAVES.map(save).iter().flat_map(Save::records).map(|it| format!("{it:?}")).collect();
    assert_has_words(records.iter().flat_map(|it| words(it).next()).collect::<Vec<_>>(), &new.join(" "));

    // The new variants inside old kinds of record.
    assert_eq!(raised("world.save"), ["RECS", "MORE"]);
    let old = records.iter().filter(|it| words(it).next().is_some_and(|kind| !new.contains(&kind)));
    assert_has_words(old.collect::<Vec<_>>(), "Knob Flight GameSound Last");
}

#[test]
fn its_recording_has_every_new_line() {
    // The words of each come in this order on some line.
    const LINES: &str = "engine speakers, engine axes z up, engine unit, speakers headphones, language text, aim, \
        occlude, send, note for, seek s, seek main beats, play gain pitch lowpass fade, play pan from loop next, \
        play once, switch fade out fade in at last, set danger 70 25, set rpm 40 5, sound pitch over, \
        bus presence hz over, bus sends console, listener 1 from, listener 1 off, on main beat play, \
        restore bytes keep, data, load sound pcm points bus like loop, load sequence data, load feed pcm, unload beep";
    let recording = String::from_utf8(file("recording.timeline")).unwrap();
    for wanted in LINES.split(", ") {
        let is_it = |line| {
            let mut rest = words(line);
            words(wanted).all(|wanted| rest.any(|word| word == wanted))
        };
        assert!(recording.lines().any(is_it), "no line has `{wanted}`");
    }
}
