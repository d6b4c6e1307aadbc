use std::collections::BTreeSet;

use dalsegno::{Config, Engine, EventKind, Parts};

use super::Game;

/// Low, so that a minute of music is quick to render.
const RATE: u32 = 8000;

/// What became of one playing.
#[derive(Default)]
struct Outcome {
    /// The frame and key of each note that was ever in view, that the chart played, and that the player played.
    shown: BTreeSet<(u64, u8)>,
    charted: BTreeSet<(u64, u8)>,
    struck: BTreeSet<(u64, u8)>,
    sections: Vec<String>,
}

/// Plays the whole song at about 30 frames a second, hitting every note until `skill` seconds have passed.
fn play(skill: u64) -> Outcome {
    let score = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("score");
    let built = dalsegno_author::build::build(&score, &Default::default()).unwrap();
    assert!(built.warnings.is_empty(), "{:?}", built.warnings);
    let mut config = Config::default();
    (config.rate, config.offline, config.dry) = (RATE, true, true);
    let (engine, mut renderer) = Engine::new(&config).unwrap();
    engine.load_bytes(built.bytes().to_vec()).unwrap();
    engine.report_notes(Parts::All, true).unwrap();
    let (mut game, mut outcome) = (Game::new(engine.clone()).unwrap(), Outcome::default());
    for _ in 0..60 * 31 {
        renderer.render(&mut [0.0; 2 * 256]);
        game.update().unwrap();
        for (note, wait) in game.in_view().collect::<Vec<_>>() {
            let is_new = outcome.shown.insert((note.frame, note.key));
            assert!(!is_new || wait > 1.7, "a note appeared {wait} s before it was due");
            if wait < 0.08 && note.frame < skill * u64::from(RATE) {
                game.press(note.lane).unwrap();
            }
        }
        while let Some(event) = engine.poll() {
            match (event.kind, event.name.as_str()) {
                (EventKind::NoteOn, "chart") => _ = outcome.charted.insert((event.frame, event.key)),
                (EventKind::NoteOn, "marimba") => _ = outcome.struck.insert((event.frame, event.key)),
                (EventKind::Jump, _) => outcome.sections.push(event.name),
                (kind, _) => assert_ne!(kind, EventKind::Error, "{event:?}"),
            }
        }
    }
    assert_eq!(engine.song("main"), None, "the song has ended");
    assert_eq!(outcome.shown, outcome.charted);
    outcome
}

#[test]
fn good_playing_earns_the_hard_sections_and_every_note_was_shown_in_time() {
    let outcome = play(60);
    assert_eq!(outcome.struck, outcome.charted);
    assert_eq!(outcome.sections.len(), 6);
    assert!(outcome.sections[..5].iter().all(|name| name == "hard" || name == "wild"), "{:?}", outcome.sections);
}

#[test]
fn misses_lead_back_to_the_easy_section() {
    let outcome = play(14);
    assert_ne!(outcome.sections[0], "easy");
    assert_eq!(outcome.sections[1..], ["easy", "easy", "easy", "easy", "ending"]);
}
