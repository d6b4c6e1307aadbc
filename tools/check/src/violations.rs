//! Puts a violation into words.

use std::collections::BTreeSet;

use dalsegno_format::bank::{Index, Kind, PartSource};
use dalsegno_format::event::Fault;

use super::code::Piece;
use super::formula::Overrun;
use super::report::{Diagnosis, Findings, Place, slug};
use super::trace::{Study, Violation};

pub fn describe<'b>(
    findings: &Findings,
    study: &Study<'b>,
    root: Piece,
    violation: Violation,
    near: Option<(Index, i64)>,
) -> Diagnosis<'b> {
    let bank = study.score.bank;
    let near = near.map_or(Place::Project, |(sequence, tick)| Place::Music(sequence, tick));
    let statement =
        |(script, pc): (Index, u32)| bank.scripts[script as usize].source_at(pc).map(|it| Place::Statement(script, it));
    let root_name = slug(root.name(bank).text());
    match violation {
        Violation::Fault(failure, at) => {
            let (kind, text, help) = match failure {
                Fault::Spin => ("spin", "this can loop with no time passing".into(), "the engine stops the script"),
                Fault::Full(noun) => (
                    "overflow",
                    format!("this can use up all the engine's {noun}"),
                    "they are opened faster than they end",
                ),
                Fault::Unknown(noun, name) => {
                    let name = bank.symbols.iter().find(|symbol| symbol.id() == name).map_or("", |it| it.text());
                    (
                        "missing",
                        format!("this can run when there is no {noun} `{name}`"),
                        "the sequence then playing lacks it",
                    )
                }
            };
            let subject = at.map_or(root_name, |(script, _)| findings.owner(script));
            Diagnosis { kind, subject, place: at.and_then(statement).unwrap_or(near), text, help: help.into() }
        }
        Violation::Overrun(script, pc, Overrun { list, index }) => {
            let list = &bank.lists[list as usize];
            Diagnosis {
                kind: "past-end",
                subject: format!("{}:{}", findings.owner(script), slug(list.name.text())),
                place: statement((script, pc)).unwrap_or(near),
                text: format!(
                    "the index can be {index}, but `{}` runs from 0 to {}",
                    list.name,
                    list.elements.len() - 1
                ),
                help: "the nearest end is taken. If that is meant, say so with `min`; or name the register's values"
                    .into(),
            }
        }
        Violation::Flooded(script, pc, sound) => {
            let name = bank.find(Kind::Sound, sound).map_or("", |index| bank.sounds[index as usize].name.text());
            Diagnosis {
                kind: "pile-up",
                subject: format!("{}:{}", findings.owner(script), slug(name)),
                place: statement((script, pc)).unwrap_or(near),
                text: format!("this can play `{name}` again and again, and the copies do not end or get stopped"),
                help: "they fill the engine; give it a `polyphony`, or `stop` it".into(),
            }
        }
        Violation::NoZone { sequence: index, part } => {
            let (sequence, lost) = (&bank.sequences[index as usize], &study.seen.lost_keys[&(index, part)]);
            let channel = match sequence.parts[usize::from(part)].source {
                PartSource::Midi { channel, .. } => u32::from(channel) + 1,
                PartSource::Stem { .. } => 0,
            };
            let first =
                sequence.notes.iter().find(|it| it.part == part && lost.iter().any(|(written, _)| *written == it.key));
            let moved =
                if lost.iter().all(|(written, key)| written == key) { "" } else { " once scripts have moved them" };
            let keys = runs(&lost.iter().map(|(_, key)| *key).collect());
            Diagnosis {
                kind: "no-zone",
                subject: format!("{}:{channel}", slug(sequence.name.text())),
                place: Place::Music(index, first.map_or(0, |note| note.tick)),
                text: format!("no zone can play some notes of channel {channel}{moved}: key {keys}"),
                help: "they are silent; widen the keys or velocities of the instrument's zones".into(),
            }
        }
        Violation::Crowded => Diagnosis {
            kind: "voices",
            subject: root_name,
            place: near,
            text: format!(
                "the music can hold {} voices at once, and the bank has {}",
                study.seen.most_voices, bank.about.voices
            ),
            help: "notes are cut short; thin the music, or raise `voices` under `[bank]`".into(),
        },
    }
}

/// Such as `3, 60 to 72`.
fn runs(keys: &BTreeSet<u8>) -> String {
    let keys: Vec<_> = keys.iter().collect();
    let run = |run: &[&u8]| if let [first, .., last] = run { format!("{first} to {last}") } else { run[0].to_string() };
    keys.chunk_by(|a, b| **a + 1 == **b).map(run).collect::<Vec<_>>().join(", ")
}
