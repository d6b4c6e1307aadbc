//! Jungle: one theme in three places, on D at 112 beats a minute.

use crate::gm::{drum::*, program::*};
use crate::harmony::Changes;
use crate::score::Score;
use crate::{File, foley};

const TEMPO: u32 = 112;

/// A rising call and its answer, then a middle that climbs to the half close.
const THEME: &str = "
    mf r:4 a4:2 d5 f5:3 e5 d5:2 | a5:10 g5:2 f5 g5 | e5:6 g5:2 e5:3 d5 c5:2 | d5:4 b4:8 r:4 |
    r:4 a4:2 d5 f5:3 e5 d5:2 | ~f c6:6 a5 g5:2 f5 | g5:3 e5 c5:2 d5:3 b4 g4:2 | ~mf a4:2 d5:10 r:4 |
    r:2 d5 f5 bb5:6 a5:2 g5 | a5:6 f5:2 c5:8 | r:2 bb4 d5 g5:6 f5:2 e5 | f5:6 d5:2 a4:8 |
    mp bb4:3 d5 f5:2 bb5:3 a5 f5:2 | g5:3 e5 g5:2 c6:8 | ~f d6:6 a5:2 e5:4 d5 | ~mp c#5:12 r:4 |";

/// Moves where the theme rests, and mostly against it.
const COUNTER_THEME: &str = "
    mf d4:16 | f4:8 d4 | c4:8 e4 | d4:6 g4:2 b3:3 c4 d4:2 | f4:8 a4 | f4:8 c4 | e4:8 d4 | f4:6 e4:2 d4:3 e4 f4:2 |
    d4:16 | c4:8 f4:3 g4 a4:2 | bb4:8 d4 | d4:8 f4:3 e4 d4:2 | f4:8 d4 | e4:8 g4 | a4:16 | a4:6 g4:2 e4:8 |";

/// The theme's call, hardened.
const WAR_CRY: &str = "
    f d5:3> d5 a4:2 d5 f5 e5 d5 | a5:10> g5:2 f5 e5 | f5:3> f5 d5:2 bb4:4 d5:2 f5 | g5:6> e5:2 c5:4 e5 |
    d5:3> d5 a4:2 d5 f5 e5 d5 | ~ff bb5:10> g5:2 eb5 g5 | f f5:3 d5 f5:2 g5:3 e5 g5:2 | ~ff a5:8> e5:3 c#5 a4:2 |";

pub fn files() -> Vec<File> {
    let music = [jungle(), river(), cave(), fill(), stinger()].map(|score| score.file("jungle/music"));
    let hits = (1..=3).map(|take| foley::chop(take).file(&format!("jungle/sfx/hit{take}")));
    music.into_iter().chain(hits).collect()
}

/// What every area has: its handlers, and the three layers that they bring in.
fn area(name: &str, bars: u32, changes: &Changes) -> Score {
    let mut score = Score::new(name, TEMPO, 4, bars);
    score
        .mark(1, 2, "#every bar do if numberofenemies >= 1 then unmute bass,congas else mute bass,congas")
        .mark(1, 3, "#every bar do if numberofenemies >= 2 then unmute toms else mute toms")
        .mark(1, 4, "#every bar do if numberofenemies >= 3 then unmute horn else mute horn")
        .mark(2, 1, "#every 4 beats do switch areas[location] via fill")
        .mark(2, 2, "#when numberofenemies == 0 and kills == 1 on beat do set kills 0; call stinger");
    score.part("bass", FINGERED_BASS).mix(94, 0).follow(changes, "a1", "f 1:3 1:3. 5:2 1:3 8:3. 5:2");
    let congas = [
        (LOW_CONGA, "x..... x. ...... xx  x..... x. ..x... x."),
        (HIGH_CONGA, "...x.. .. ..xo.. ..  ...x.. .. x...xo .."),
        (MUTED_CONGA, ".o..X. .o o...X. .."),
    ];
    score.drums("congas").mix(108, 0).beat(changes.bars(), &congas);
    let toms = [
        (SURDO, "x..... o. x..... .."),
        (LOW_TOM, "........ ...o..x. ........ ..x.x.xo"),
        (CLAVES, "x..x..x. ..x.x..."),
    ];
    score.drums("toms").beat(changes.bars(), &toms);
    score
}

fn jungle() -> Score {
    let calm = Changes::new("Dm | Dm | C | G | Dm | F | C G | Dm | Bb | F | Gm | Dm | Bb | C | Asus4 | A");
    let battle = Changes::new("Dm | Dm | Bb | C | Dm | Eb | Bb C | A");
    let mut score = area("jungle", 24, &calm);
    score.mark(1, 1, "calm");
    for bar in (3..17).step_by(2) {
        score.mark(bar, 1, "#if numberofenemies > 3 then goto battle");
    }
    for bar in (17..25).step_by(2) {
        let label = if bar == 17 { "label battle; " } else { "" };
        score.mark(bar, 1, &format!("#{label}if numberofenemies <= 3 then goto calm"));
    }
    score.mark(25, 1, "#goto battle");

    score.part("pan flute", PAN_FLUTE).mix(127, 8).singing().play(THEME);
    score.part("horn", HORN).mix(98, -22).singing().play(COUNTER_THEME);
    score
        .part("marimba", MARIMBA)
        .mix(86, -30)
        .follow(&calm, "c3", "mf 1:2> 5:1 8:2> 5:1 10:2> 1 5:1 8:2> 10:1 8:2")
        .follow(&battle, "g3", "mf 8:1> 5 3 8> 5 3 8> 5");
    score.part("strings", SLOW_STRINGS).mix(72, 0).hold(&calm, "f3", 72).hold(&battle, "a3", 90);
    score.drums("shaker").beat(24, &[(SHAKER, "xoox ooxo")]);

    score.part("brass", BRASS).mix(114, 10).singing().at(17).play(WAR_CRY);
    score.part("trombones", TROMBONE).mix(70, -26).at(17).follow(&battle, "d3", "f x:3> x:3. x:2. r:2 x:2. x:4");
    score.part("cellos", CELLO).mix(88, 28).at(17).follow(&battle, "a2", "f 1:2> 1:1 1:2> 1:1 5:1> 1");
    score.part("battle bass", FINGERED_BASS).mix(96, 0).at(17).follow(&battle, "a1", "f 1:3> 1 1:2 1:3 8 5:2");
    let war_drums = [
        (KICK, "X..x..x. x..x..x."),
        (SNARE, "....x... ....x..o ....x... ..o.x.xx"),
        (FLOOR_TOM, "..o..... ..x....."),
        (HIGH_CONGA, ".x...x.x .x...xo."),
    ];
    score.drums("war drums").at(17).beat(8, &war_drums).at(17).beat(1, &[(CRASH, "X....... ........")]);
    score
}

/// The call turns to F major, over running water.
fn river() -> Score {
    let changes = Changes::new("Fmaj7 | G | Am7 | Em7 | Dm7 | G | Bbmaj7 | C");
    let mut score = area("river", 8, &changes);
    score.mark(1, 1, "top").mark(9, 1, "#goto top");
    score.part("flute", FLUTE).mix(127, 10).singing().play(
        "mf r:4 c5:2 f5 a5:3 g5 f5:2 | d6:10 b5:2 a5 g5 | ~f c6:6 e6:2 c6:3 b5 a5:2 | b5:4 g5:8 r:4 |
         mf r:4 a5:2 c6 a5:3 f5 d5:2 | b5:6 a5:2 g5:8 | f5:3 a5 d6:2 c6:3 a5 f5:2 | ~mp g5:12 r:4 |",
    );
    let counter_theme = "mf a3:8 c4 | b3:8 d4 | e4:16 | g4:6 e4:2 d4:3 e4 g4:2 | f4:16 | d4:8 b3 | d4:8 f4 | e4:16 |";
    score.part("horn", HORN).mix(98, -22).singing().play(counter_theme);
    score.part("harp", HARP).mix(88, -30).follow(
        &changes,
        "d2",
        "mp 1:1> 5 8 10 12 14 17 ~mf 19 17 14 12 10 12 10 8 ~mp 5",
    );
    score.part("kalimba", KALIMBA).mix(94, 36).follow(&changes, "e3", "mf r:2 5:3 8 7:2 10:3 5");
    score.part("strings", SLOW_STRINGS).mix(68, 0).hold(&changes, "g3", 70);
    score.drums("shaker").beat(8, &[(SHAKER, "o.xo"), (BONGO, "...... o. ........ ...... o. ...o.o..")]);
    score
}

/// The call at half speed and an octave down, with a flattened second.
fn cave() -> Score {
    let changes = Changes::new("Dm | Dm | Eb | Eb | Gm | Cm | Eb | Asus4 A");
    let mut score = area("cave", 8, &changes);
    score.mark(1, 1, "top").mark(9, 1, "#goto top");
    score.part("clarinet", CLARINET).mix(124, 8).singing().play(
        "mf r:4 a3 d4:8 | f4:6 eb4 d4:4 | ~f bb4:12 a4:2 g4 | g4:12 r:4 |
         mf r:4 d4 g4:8 | eb4:6 d4 c4:4 | bb3:8 g3 | ~mp a3:14 r:2 |",
    );
    score.part("horn", HORN).mix(98, -22).singing().play("mf d3:16 | a3 | g3 | bb3:8 eb4 | bb3:16 | g3 | eb3 | e3 |");
    let drips = "mf 8:3 12 r:4 10:6 | r:2 15:3 12:5 r:2 mp 10:4 |";
    score.part("vibraphone", VIBRAPHONE).mix(98, 34).follow(&changes, "g3", drips);
    score.part("voices", VOICES).mix(74, 0).hold(&changes, "g3", 76);
    score.part("pizzicato", PIZZICATO).mix(100, -26).follow(&changes, "a1", "f 1:6 8 5:4");
    score
        .drums("drips")
        .beat(8, &[(HIGH_BLOCK, "......o. ........ ........ ..o....."), (LOW_BLOCK, "........ .....o..")]);
    score
}

/// Drums alone, so that it can follow any chord and lead to any.
fn fill() -> Score {
    let mut score = Score::new("fill", TEMPO, 4, 1);
    let strokes = [
        (SURDO, "X..... x. x..... .."),
        (BONGO, "Xox... .. ...... .."),
        (HIGH_CONGA, "...Xox .. ...... .."),
        (HIGH_TOM, "...... Xx o..... .."),
        (LOW_TOM, "...... .. .xXx.. .."),
        (FLOOR_TOM, "...... .. ....Xx XX"),
    ];
    score.drums("drums").mix(108, 0).beat(1, &strokes);
    score
}

/// The call's rhythm, rising through B flat and C to D major.
fn stinger() -> Score {
    let mut score = Score::new("stinger", TEMPO, 4, 1);
    score.part("brass", BRASS).mix(84, 0).play("f bb4+d5+f5:3 c5+e5+g5 ff d5+f#5+a5:8> r:2");
    score.part("trombones", TROMBONE).mix(76, -24).play("f bb2+f3:3 c3+g3 ff d3+a3:8> r:2");
    score.part("timpani", TIMPANI).mix(98, 16).play("f bb2:3 c3 ff d3:10");
    score.part("glockenspiel", GLOCKENSPIEL).mix(76, 34).play("mf r:6 d6:1 f#6 a6 d7:7");
    score.drums("cymbal").mix(100, 0).beat(1, &[(CRASH, "......X. ........"), (SURDO, "x..x..X. ........")]);
    score
}
