//! Airfield: three places, their birds, an engine, two characters, and a tune from the hangar.

use crate::File;
use crate::foley::{self, Place, Speaker, Whistle};
use crate::gm::{drum::*, program::*};
use crate::harmony::Changes;
use crate::score::Score;

const PLACES: [(&str, Place); 3] = [
    ("deep_forest", Place { wind: 210.0, leaves: 0.02, insect: (3900.0, 17.0, 0.012) }),
    ("leafy_forest", Place { wind: 380.0, leaves: 0.3, insect: (4400.0, 7.0, 0.006) }),
    ("meadow", Place { wind: 720.0, leaves: 0.07, insect: (6300.0, 29.0, 0.03) }),
];

const BIRDS: [(&str, &[Whistle]); 6] = [
    ("cuckoo", &[(700.0, 690.0, 0.2, 0.12), (585.0, 560.0, 0.32, 0.0)]),
    ("dove", &[(470.0, 540.0, 0.25, 0.06), (560.0, 500.0, 0.5, 0.2), (490.0, 470.0, 0.3, 0.0)]),
    (
        "song1",
        &[
            (2300.0, 3100.0, 0.14, 0.05),
            (3300.0, 2500.0, 0.1, 0.04),
            (2600.0, 2650.0, 0.22, 0.08),
            (3600.0, 4300.0, 0.07, 0.0),
        ],
    ),
    ("song2", &[(4300.0, 2900.0, 0.05, 0.035); 9]),
    (
        "song3",
        &[
            (4100.0, 4000.0, 0.1, 0.04),
            (3100.0, 3050.0, 0.15, 0.1),
            (4100.0, 4000.0, 0.1, 0.04),
            (3100.0, 3050.0, 0.15, 0.0),
        ],
    ),
    ("song4", &[(2400.0, 4200.0, 0.16, 0.14); 3]),
];

const MECHANIC: Speaker = Speaker { hertz: 98.0, throat: 0.94 };
const PILOT: Speaker = Speaker { hertz: 190.0, throat: 1.15 };

/// `(who, the name of a vocabulary, its temper, its lines)`
const VOCABULARIES: [(&Speaker, &str, f64, &[&str]); 5] = [
    (&MECHANIC, "mechanic_calm", 0.0, &["he+3 lou-1", "mo+4 ni-1 da+1", "hai+2 dea+5"]),
    (&MECHANIC, "mechanic_annoyed", 0.4, &["wa+2 nau-3", "ba+1 du+3 si-2 mo-4", "no+3 ta-1 ge-1 nee-4"]),
    (&MECHANIC, "mechanic_angry", 1.0, &["go+3 da+2 wei+6", "sto+5 ta+5 tii+7", "ge+2 tau+6 da+1 hia-2"]),
    (&PILOT, "pilot_calm", 0.1, &["ro+3 da-1", "kli+2 a+1 tu-1 gou+4", "o+1 kei+4 de-1 na-3"]),
    (&PILOT, "pilot_annoyed", 0.7, &["se+2 ge+1 nee+6", "no+4 nau-2"]),
];

pub fn files() -> Vec<File> {
    let mut files = vec![hangar().file("airfield/music")];
    files.extend(PLACES.iter().map(|(name, place)| foley::bed(place).file(&format!("airfield/beds/{name}"))));
    files.extend(BIRDS.iter().map(|(name, call)| foley::bird(call).file(&format!("airfield/birds/{name}"))));
    for (name, load) in [("idle", 0.0), ("cruise", 0.5), ("roar", 1.0)] {
        files.push(foley::engine(load).file(&format!("airfield/engine/{name}")));
    }
    for (speaker, name, temper, lines) in VOCABULARIES {
        let take = |(number, line)| foley::say(speaker, line, temper).file(&format!("airfield/voices/{name}{number}"));
        files.extend((1..).zip(lines.iter().copied()).map(take));
    }
    files
}

/// A café waltz in G.
fn hangar() -> Score {
    let changes = Changes::new("G | Gmaj7 | G6 | E7 | Am | Am7 | D7 | D7 | G | G7 | C | Cm | G | E7 | Am7 D7 | G");
    let mut score = Score::new("hangar", 126, 3, 32);
    score.mark(1, 1, "#bind lowpass all to through_trees(openness)").mark(17, 1, "clarinet");
    let tune = "
        mf d5:6 b4:2 d5 g5 | f#5:8 d5:4 | e5:6 b4:2 d5 e5 | g#5:8 e5:4 |
        a5:6 e5:2 c5 e5 | g5:8 e5:4 | f#5:2 e5 d5 c5 b4 c5 | ~mp a4:8 r:4 |
        mf d5:6 b4:2 d5 g5 | b5:8 f5:4 | ~f e5:2 g5 c6:6 b5:2 | g5:8 eb5:4 |
        mf d5:6 g5:2 b5:4 | g#5:4 e5 d5 | c5:2 e5 a5 f#5 d5 f#5 | ~mp g5:8 r:4 |";
    score.part("accordion", ACCORDION).mix(116, -14).singing().play(tune).follow(&changes, "g3", "pp x:12");
    score.part("clarinet", CLARINET).mix(120, 16).singing().at(17).play(tune);
    let guitar = score.part("guitar", NYLON_GUITAR).mix(84, 30);
    guitar.follow(&changes, "e3", "mp r:4 x:4. x:4.").follow(&changes, "e3", "mp r:4 x:2. x x:4.");
    let steps = "mf 1:8 r:4 | 1:8 5:4 |";
    score.part("bass", UPRIGHT_BASS).mix(102, 0).follow(&changes, "g1", steps).follow(&changes, "g1", steps);
    score.drums("shaker").mix(120, 0).beat(32, &[(SHAKER, ".... x.o. x...")]);
    score
}
