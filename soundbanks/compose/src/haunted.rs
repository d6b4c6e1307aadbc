//! Haunted: a slow waltz for two strings, harpsichord and music box.
//!
//! Every note lies in the diminished scale on C, so the pitch map changes nothing until an enemy appears. That scale
//! holds four minor chords a minor third apart, and the piece wanders among them with D minor as its home.

use dalsegno_author::starter;

use crate::File;
use crate::foley::{self, wav};
use crate::gm::{drum::*, program::*};
use crate::harmony::Changes;
use crate::score::Score;

const CHANGES: &str = "Dm | Dm | Fm | Fm | Dm | Bm | Abm | Adim7 | Dm | D7 | Fm | F7 | Bm | Abm | Ddim7 | Adim7";

const THEME: &str = "
    mp a4:8 d5:4 | f5:6 eb5:2 d5:4 | ~mf c5:8 ab4:4 | ~mp f4:8 r:4 |
    a4:4 d5 f5 | ~mf f#5:6 d5:2 b4:4 | eb5:6 b4:2 ab4:4 | ~p a4:8 r:4 |
    mf a5:8 f5:4 | f#5:6 a5:2 c6:4 | ~f c6:6 ab5:2 f5:4 | a5:4 f5 eb5 |
    mf d5:6 f#5:2 b5:4 | ~f b5:6 ab5:2 eb5:4 | f5:4 d5 b4 | ~p c5:6 eb5:2 a4:4 |";

const BASS_LINE: &str = "
    mp d3:12 | a2:8 d3:4 | f3:12 | c3:4 ab2 f2 | d3:12 | b2:8 d3:4 | ab2:12 | f#2:4 a2 c3 |
    mf d3:12 | c3:8 a2:4 | ab2:8 f2:4 | f3:8 c3:4 | b2:12 | ab2:8 b2:4 | d3:8 f3:4 | ~p f#3:8 eb3:4 |";

/// Over the theme when the cello has it.
const DESCANT: &str = "
    p r:12 | r:4 a5:8 | ab5:12 | r:4 c6 ab5 | f5:12 | d5:8 f#5:4 | ab5:12 | f#5:4 eb5 c5 |
    mp d5:12 | d5:8 a4:4 | ~mf f5:8 ab5:4 | c6:12 | b5:8 f#5:4 | eb5:8 b5:4 | ab5:12 | ~pp f#5:8 r:4 |";

/// The console has room for only a few samples, so each instrument takes the keys that it needs from the starter set.
const SAMPLES: [(&str, &[u8]); 4] =
    [("violin", &[68, 76, 84]), ("cello", &[44, 52, 60, 68]), ("harpsichord", &[44, 60, 68]), ("music box", &[84, 92])];

pub fn files() -> Vec<File> {
    let mut files = vec![
        waltz().file("haunted/music"),
        foley::breathing().file("haunted/ambience/breathing"),
        foley::heartbeat().file("haunted/ambience/heartbeat"),
    ];
    let lines = ["hei ki sau", "su hia", "ta sei ho ku"].into_iter().zip(1..);
    files.extend(lines.map(|(line, take)| foley::whisper(line).file(&format!("haunted/ambience/whisper{take}"))));
    let library = starter::library();
    for (instrument, root) in SAMPLES.iter().flat_map(|(name, roots)| roots.iter().map(move |root| (name, root))) {
        let found = library.samples.iter().find(|(name, _)| *name == format!("starter/{instrument} {root}"));
        let audio = found.and_then(|(_, audio)| audio.load().ok()).expect("the starter set samples this key");
        files.push(wav(&format!("haunted/instruments/{}{root}", instrument.replace(' ', "")), &audio));
    }
    files
}

fn waltz() -> Score {
    let changes = Changes::new(CHANGES);
    let mut score = Score::new("waltz", 92, 3, 34);
    score
        .mark(
            1,
            1,
            "#play breathing; play heartbeat; play ghosts; pitchmap 1..4 dread; bind degrees 1..4 to min(numberofenemies, 8)",
        )
        .mark(2, 1, "#every bar do sweep tempo to hurry(numberofenemies) over 1 bar")
        .mark(3, 1, "waltz")
        .mark(19, 1, "cello takes the tune")
        .mark(35, 1, "#goto waltz");
    const VIBRATO: u8 = 1;
    score.part("violin", VIOLIN).mix(127, -24).control(VIBRATO, 32).singing().at(3).play(THEME).play(DESCANT);
    score
        .part("cello", CELLO)
        .mix(116, 24)
        .control(VIBRATO, 26)
        .singing()
        .at(3)
        .play(BASS_LINE)
        .transposed(-12)
        .play(THEME);
    score.part("harpsichord", HARPSICHORD).mix(86, -6).at(3).follow(&changes, "g#3", "mp r:4 x:4 x:4.").follow(
        &changes,
        "d2",
        "mf 1:2> 5 10 12 10 8",
    );
    score
        .part("music box", MUSIC_BOX)
        .mix(104, 36)
        .play("mf a5:2 d6 f6 a6 f6 d6 | ab5 d6 f6 ab6 f6 eb6 |")
        .at(11)
        .follow(&changes_from(8), "f4", "mp r:6 5:2 8 10 | 12:4 r:8 |")
        .at(27)
        .follow(&changes_from(8), "f4", "mp 8:2 5 3 r:6");
    let clock = [(HIGH_BLOCK, "o... .... o... .... o... ...."), (LOW_BLOCK, ".... o... .... o... .... o...")];
    score.drums("clock").mix(127, 0).beat(34, &clock);
    score
}

fn changes_from(bar: usize) -> Changes {
    Changes::new(&CHANGES.split('|').skip(bar).collect::<Vec<_>>().join("|"))
}

#[test]
fn the_waltz_keeps_to_the_diminished_scale() {
    for part in waltz().parts.iter().filter(|part| part.channel != 10) {
        assert!(part.notes.iter().all(|note| note.key % 3 != 1), "{} leaves the scale", part.name);
    }
}
