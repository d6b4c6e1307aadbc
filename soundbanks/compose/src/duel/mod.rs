//! Duel: 220 segments. Each of five moods has 16 grounds and 24 melodies of two bars, and a bar bridges each of the 20
//! ways from one mood to another.

mod moods;

use self::moods::{MOODS, Mood};
use crate::File;
use crate::gm::{drum::*, program::*};
use crate::harmony::Changes;
use crate::score::Score;

const TEMPO: u32 = 132;

/// One way to play a mood's changes.
struct Texture {
    bass: &'static str,
    figure: (u8, &'static str),
    timpani: &'static str,
    snare: &'static str,
}

const TEXTURES: [Texture; 4] = [
    // A gallop.
    Texture {
        bass: "1:2> 1:1 1",
        figure: (PIZZICATO, "8:2 5 10 5"),
        timpani: "1:8 5:4 5 | 1:12 1:2 1 |",
        snare: "x.oo x.oo x.oo xoxo",
    },
    // A march.
    Texture {
        bass: "1:4> 5:4.",
        figure: (HORN, "r:2 x:1. x x:2. r"),
        timpani: "1:4 r:8 1:3 1:1",
        snare: "x..o x... x.oo x.o.",
    },
    // Three, three and two.
    Texture {
        bass: "1:3> 1:3 5:2",
        figure: (HARP, "1:1 5 8 10 12 10 8 5"),
        timpani: "1:6 1:10",
        snare: "x..x ..x. x..x ..xo",
    },
    // Circling.
    Texture {
        bass: "1:2> 1. 5. 1. 8> 1. 5. 3.",
        figure: (PIZZICATO, "r:4 x:6 x:2 x:4"),
        timpani: "1:16 | 1:8 5:2 5 1 1 |",
        snare: ".... x..o ..o. x.oo",
    },
];

pub fn files() -> Vec<File> {
    let mut files = Vec::new();
    for (rank, mood) in MOODS.iter().enumerate() {
        files.extend((0..16).map(|number| ground(rank, number).file("duel/grounds")));
        files.extend((0..24).map(|number| melody(mood, number).file("duel/melodies")));
        files.extend((0..MOODS.len()).filter(|to| *to != rank).map(|to| bridge(rank, to).file("duel/bridges")));
    }
    files
}

/// Bass, harmony and drums. Its markers lay a melody on top, and choose what comes next. The first of a mood is the
/// one that bridges lead to.
fn ground(rank: usize, number: usize) -> Score {
    let Mood { name, dynamic, .. } = MOODS[rank];
    let (changes, texture) = (Changes::new(MOODS[rank].changes[number % 4]), &TEXTURES[number / 4]);
    let title = if number == 0 { format!("{name}_opening") } else { format!("{name}_ground_{number:02}") };
    let mut score = Score::new(&title, TEMPO, 4, 2);
    score.mark(1, 1, &format!("#start pick({name}_melodies)")).mark(
        3,
        1,
        &format!("#if fight == {name} then switch pick({name}_grounds) on end else switch openings[fight] on end"),
    );
    let marked = |figure: &str| format!("{dynamic} {figure}");
    score.part("cellos", CELLO).mix(90, 24).follow(&changes, "g2", &marked(texture.bass));
    score.part("basses", STRINGS).mix(78, 10).follow(&changes, "g1", &marked("1:8"));
    score.part("harmony", MOODS[rank].harmony).mix(60, -8).hold(&changes, "g3", 80 + 3 * rank as u8);
    let level = if texture.figure.0 == HORN { 66 } else { 82 };
    score.part("figure", texture.figure.0).mix(level, -34).follow(&changes, "e3", &marked(texture.figure.1));
    score.part("timpani", TIMPANI).mix(88, 0).follow(&changes, "d2", &marked(texture.timpani));
    // The side that is losing has no snare drum, and the side that is ahead gains a tambourine.
    let drums = score.drums("drums").mix(84, 0).beat(2, &[(if rank == 0 { FLOOR_TOM } else { SNARE }, texture.snare)]);
    if rank > 2 {
        drums.at(1).beat(2, &[(TAMBOURINE, "o.x."), (KICK, "X.......")]);
    }
    if number == 0 {
        drums.at(1).beat(1, &[(if rank < 2 { SURDO } else { CRASH }, "X....... ........")]);
    }
    score
}

/// Each head is heard three times, with another tail and another soloist.
fn melody(mood: &Mood, number: usize) -> Score {
    let (head, turn) = (number % 8, number / 8);
    let (soloist, shift) = mood.soloists[(head + turn) % 3];
    let mut score = Score::new(&format!("{}_melody_{:02}", mood.name, number + 1), TEMPO, 4, 2);
    let line = format!("{} {} | {} |", mood.dynamic, mood.heads[head], mood.tails[(head + 2 * turn) % 6]);
    score.part("melody", soloist).mix(127, -6).singing().transposed(shift).play(&line);
    score
}

/// A soloist of the old mood runs through the new mood's scale, over the chord that announces it: up and swelling when
/// the fight turns for the better, down and fading when it turns for the worse. A turn of more than one step runs
/// twice as fast.
fn bridge(from: usize, to: usize) -> Score {
    let (mood, rises) = (&MOODS[to], to > from);
    let mut score = Score::new(&format!("from_{}_to_{}", MOODS[from].name, mood.name), TEMPO, 4, 1);
    let notes = if from.abs_diff(to) > 1 { 16 } else { 8 };
    // It ends a step away from the D that follows.
    let last = if notes == 16 { 1 } else { 8 };
    let degrees: Vec<usize> = if rises { (21 - notes..21).collect() } else { (last..last + notes).rev().collect() };
    let name = |degree: &usize| {
        let (letter, octave) = mood.scale[degree % 7].split_at(mood.scale[degree % 7].len() - 1);
        format!("{letter}{}:{}", usize::from(octave == "5") + 3 + degree / 7, 16 / notes)
    };
    let run = degrees.iter().map(name).collect::<Vec<_>>().join(" ");
    let shaped = |line: &str| if rises { format!("mp {line} ~ff") } else { format!("ff {line} ~mp") };
    let chord = Changes::new(mood.approach);
    let (soloist, shift) = MOODS[from].soloists[1];
    score.part("run", soloist).mix(120, -10).transposed(shift).play(&shaped(&run));
    let (brass, calls) = if rises { (BRASS, "x:4 x:3 x:1 x:4 x:2 x") } else { (TROMBONE, "x:6 x:10") };
    score.part("brass", brass).mix(66, 14).follow(&chord, if rises { "g3" } else { "d3" }, &shaped(calls));
    score.part("basses", STRINGS).mix(70, 10).follow(&chord, "g1", "f 1+8:16");
    score.part("timpani", TIMPANI).mix(74, 0).follow(&chord, "d2", &shaped("1:2 1 1 1 1 1 1:1 1 1 1"));
    let roll: &[_] = &[(SNARE, "oooo oooo xxxx xxXX")];
    let tumble: &[_] =
        &[(HIGH_TOM, "Xxx. .... .... ...."), (LOW_TOM, ".... Xxx. .... ...."), (FLOOR_TOM, ".... .... x.x. o.o.")];
    score.drums("drums").mix(84, 0).beat(1, if rises { roll } else { tumble });
    score
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::notation::STEP;

    /// The note to avoid over a chord is the one a semitone above any of its tones, unless it only passes.
    #[test]
    fn every_melody_fits_every_ground_of_its_mood() {
        for mood in &MOODS {
            for (number, changes) in (0..24).flat_map(|number| mood.changes.map(|changes| (number, changes))) {
                let score = melody(mood, number);
                let dwelt_on =
                    score.parts[0].notes.iter().filter(|n| n.start.is_multiple_of(4 * STEP) || n.length > 2 * STEP);
                for note in dwelt_on {
                    let chord = Changes::new(changes).at(note.start, 16 * STEP);
                    let clashes = chord.contains(note.key - 1) && !chord.contains(note.key);
                    assert!(!clashes, "key {} of {} clashes with {changes}", note.key, score.name);
                }
            }
        }
    }

    #[test]
    fn all_220_segments_differ_in_their_notes() {
        let notes = |file: &File| {
            let smf = midly::Smf::parse(&file.bytes).unwrap();
            format!("{:?}", &smf.tracks[1..])
        };
        assert_eq!(files().iter().map(notes).collect::<BTreeSet<_>>().len(), 220);
    }
}
