//! Circuit: a slow piece in A minor, and seven charged ones. Eight bars at 128 beats a minute last 15 seconds.

use crate::File;
use crate::gm::{drum::*, program::*};
use crate::harmony::Changes;
use crate::score::Score;

/// A sequence's handlers rest while it calls another, so every piece counts for itself.
const COUNT: &str = "#every beat do set beats beat";

const THEME: &str = "
    mf r:4 e5:2 g5 b5:6 a5:2 | e5:12 r:4 | r:4 c5:2 e5 g5:6 f5:2 | c5:12 r:4 |
    r:4 f5:2 a5 ~f c6:6 a5:2 | b5:6 g5:2 e5:4 d5 | ~mf e5:6 c5:2 a4:4 c5 | ~mp b4:12 r:4 |";

/// One place's charged piece. Its hook is four bars, played twice with another last bar.
struct Charge {
    name: &'static str,
    changes: &'static str,
    lead: u8,
    hook: &'static str,
    endings: [&'static str; 2],
    bass: (u8, &'static str),
    chords: (u8, &'static str),
    kick: &'static str,
    snare: (u8, &'static str),
    hats: &'static str,
}

const CHARGES: [Charge; 7] = [
    Charge {
        name: "grid",
        changes: "Am | F | C | G | Am | F | C | Esus4 E",
        lead: SAWTOOTH_LEAD,
        hook: "e5:3 g5 b5:2 a5:4 e5:2 a5 | c6:3 a5 f5:2 a5:4 g5:2 f5 | e5:3 g5 c6:2 g5:4 e5:2 c5",
        endings: ["d5:6 g5:2 b4:4 d5", "a5:6 b5:2 g#5:8"],
        bass: (SAWTOOTH_BASS, "r:2 1:2"),
        chords: (POLYSYNTH, "x:3. x x:2. r:2 x:3. x"),
        kick: "X...",
        snare: (CLAP, "....X..."),
        hats: "oo.o",
    },
    Charge {
        name: "tunnel",
        changes: "Em | Em | F | Em | Em | Em | F | Dm E",
        lead: SQUARE_LEAD,
        hook: "e4:2 e5:1 e4:2 b4:1 e5:2 f5 e5 b4 g4 | e4:2 e5:1 e4:2 b4:1 e5:2 g5 f5 e5:4 | f4:2 f5:1 f4:2 c5:1 f5:2 a5 g5 f5 c5",
        endings: ["e5:6 b4:2 g4:4 b4", "d5:3 f5 a5:2 g#5:8"],
        bass: (SAWTOOTH_BASS, "1:1> 1 8 1"),
        chords: (SYNTH_STRINGS, "x:8"),
        kick: "X...",
        snare: (SNARE, "....x... ....x..o"),
        hats: "xo.o",
    },
    Charge {
        name: "skyway",
        changes: "C | D | Em7 | G | C | D | Fmaj7 | G",
        lead: CHIFF_LEAD,
        hook: "g5:6 e5:2 g5:4 c6 | a5:6 f#5:2 a5:4 d6 | e6:6 d6:2 a5:4 g5",
        endings: ["b5:12 r:4", "d6:4 b5 g5 b5"],
        bass: (SQUARE_BASS, "1:2 8"),
        chords: (CRYSTAL, "8:1 5 10 5 12 8 10 5"),
        kick: "X...",
        snare: (CLAP, "....x..."),
        hats: "o..o",
    },
    Charge {
        name: "foundry",
        changes: "Dm | Dm | Bb | C | Dm | Dm | Bb | A",
        lead: CHARANG,
        hook: "d4:2> d4:1 d4 f4:2 d4 g4:3> ab4:1 a4:4 | c5:3> a4 g4:2 f4 g4 d4:4 | d4:2> d4:1 d4 f4:2 d4 bb4:3> a4:1 f4:4",
        endings: ["g4:3 e4 c4:2 e4:4 g4", "a4:3 c#5 e5:2 a5:8"],
        bass: (SAWTOOTH_BASS, "1:2> 1:1 1 r:2 1:2"),
        chords: (SYNTH_BRASS, "x:2> r:4 x:2. r:8"),
        kick: "X.x...x. ..x....x",
        snare: (SNARE, "....X..."),
        hats: "x...",
    },
    Charge {
        name: "arcade",
        changes: "C | Am | F | G | C | Am | Dm | G",
        lead: SQUARE_LEAD,
        hook: "c5:1 e5 g5 c6 r:2 g5. c6:3 d6:1 e6:4 | e6:2. c6. a5. c6. e6:3 d6:1 c6:4 | a5:1 f5 a5 c6 r:2 a5. f5:3 g5:1 a5:4",
        endings: ["b5:2. g5. d5. g5. b5:4 r", "g5:1 a5 b5 c6 d6:2. b5. g6:8"],
        bass: (SQUARE_BASS, "1:2. 8. 5. 8."),
        chords: (POLYSYNTH, "r:2 x:2."),
        kick: "X.....x. X.......",
        snare: (SNARE, "....X..o ....X..."),
        hats: "xo.o",
    },
    Charge {
        name: "reactor",
        changes: "Cm | Ab | Fm | G | Cm | Ab | Fm | Bdim7",
        lead: SYNTH_BRASS,
        hook: "c5:3> eb5 g5 eb5 d5:2 c5 | c5:3> eb5 ab5 eb5 g5:2 ab5 | c6:3> ab5 f5 ab5 g5:2 f5",
        endings: ["g5:6 d5 b4:4", "f5:4 ab5 b5 d6"],
        bass: (SAWTOOTH_BASS, "r:1 1 1 1"),
        chords: (POLYSYNTH, "1:1 5 8 10 8 5 8 12"),
        kick: "X...",
        snare: (CLAP, "....X... ....X.x."),
        hats: "ox.x",
    },
    Charge {
        name: "summit",
        changes: "F | G | A | A | F | G | A | Esus4 E",
        lead: VOICE_LEAD,
        hook: "r:2 c5 f5 g5 a5:8 | r:2 d5 g5 a5 b5:8 | c#6:6 b5:2 a5:4 e5",
        endings: ["a5:12 r:4", "b5:4 a5 g#5:8"],
        bass: (SAWTOOTH_BASS, "1:3 1 8:2"),
        chords: (SYNTH_BRASS, "x:3 x x:2."),
        kick: "X...",
        snare: (SNARE, "....X..."),
        hats: "xo.o",
    },
];

pub fn files() -> Vec<File> {
    let charged = CHARGES.iter().map(|charge| charge.score().file("circuit/music/charged"));
    charged.chain([cruise().file("circuit/music")]).collect()
}

fn cruise() -> Score {
    let verse = Changes::new("Am7 | Am7 | Fmaj7 | Fmaj7 | Dm7 | Em7 | Fmaj7 | Esus4");
    let lift = Changes::new("Fmaj7 | G6 | Am7 | Cmaj7 | Dm7 | Fmaj7 | Esus4 | E");
    let mut score = Score::new("cruise", 96, 4, 16);
    score.mark(1, 1, "#when chargedup on bar do call charged[location]").mark(2, 1, COUNT).mark(9, 1, "lift");
    let answer = "mf a5:6 g5:2 e5:4 c5 | d5:6 e5:2 b5:8 | ~f c6:6 b5:2 g5:4 e5 | g5:12 r:4 |
                  mf f5:6 a5:2 c6:4 d6 | ~f e6:6 c6:2 a5:8 | b5:8 a5 | ~mp g#5:12 r:4 |";
    score.part("piano", TINE_PIANO).mix(127, 6).play(THEME).play(answer);
    // The tune again, a dotted eighth late and far to the left, as a delay pedal would give it.
    let echo = score.part("echo", TINE_PIANO).mix(72, -48).play(THEME).play(answer);
    echo.notes.iter_mut().for_each(|note| note.start += 3 * crate::notation::STEP);
    score.part("pad", WARM_PAD).mix(68, 0).hold(&verse, "g3", 84).hold(&lift, "a3", 94);
    let ripple = "p 1:1 5 8 5 7 ~mf 10 5 8 12 8 7 5 10 ~p 8 5 7";
    score.part("ripple", SQUARE_BASS).mix(90, 38).follow(&verse, "e3", ripple).follow(&lift, "e3", ripple);
    let bass = "mf 1:6 1:1. r:3 1:4 5:2 | 1:6 1:1. r:3 8:3 5 |";
    score.part("bass", SQUARE_BASS).mix(108, 0).follow(&verse, "g1", bass).follow(&lift, "g1", bass);
    let kick = (KICK, "X.....o. ..x..... X.....o. ..x....o");
    score
        .drums("drums")
        .mix(104, 0)
        .beat(8, &[kick, (SIDE_STICK, "....x..."), (HAT, "x.o. x.oo")])
        .beat(8, &[kick, (CLAP, "....x..."), (HAT, "xoxo xoxo xoxo xo.."), (OPEN_HAT, "........ ......x.")]);
    score
}

impl Charge {
    fn score(&self) -> Score {
        let changes = Changes::new(self.changes);
        let mut score = Score::new(self.name, 128, 4, 8);
        score.mark(1, 1, COUNT);
        let tune = format!("mf {0} | {1} | f {0} | {2} |", self.hook, self.endings[0], self.endings[1]);
        score.part("lead", self.lead).mix(118, 6).play(&tune);
        score.part("bass", self.bass.0).mix(102, 0).follow(&changes, "g1", &format!("f {}", self.bass.1));
        score.part("chords", self.chords.0).mix(78, -26).follow(&changes, "g3", self.chords.1);
        score.part("pad", WARM_PAD).mix(62, 18).hold(&changes, "e4", 90);
        let groove = [(KICK, self.kick), self.snare, (HAT, self.hats), (OPEN_HAT, "..x.")];
        let roll = [(KICK, "X..."), (SNARE, "o.o. oooo xxxx XxXX")];
        let drums = score.drums("drums").mix(98, 0).beat(7, &groove).beat(1, &roll);
        for bar in [1, 5] {
            drums.at(bar).beat(1, &[(CRASH, "X....... ........")]);
        }
        score
    }
}
