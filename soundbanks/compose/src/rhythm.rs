//! The song of the rhythm game: a count-in, three sections of four bars, and an ending. The track `chart` has only the
//! four notes of the game's lanes, and never two at once.

use crate::File;
use crate::gm::{drum::*, program::*};
use crate::harmony::Changes;
use crate::score::Score;

const CHANGES: &str = "Am | Am | Am | F | C | G | Am | F | C | G | F | G | Am | Em | Am";

const CHART: &str = "
    f r:16 | r:16 |
    a4:4 c5 e5:8 | c5:4 a4 c5:8 | e5:4 d5 c5:8 | d5:4 e5 d5:8 |
    a4:2 c5 e5:4 d5:2 c5 e5:4 | a4:2 c5 d5:4 c5:2 a4 c5:4 | e5:2 e5 d5 c5 e5:4 c5 | d5:2 e5 d5 c5 d5:4 a4 |
    a5:3 e5 c5:2 a4:4 c5 | d5:3 e5 d5:2 a4:4 d5 | e5:3 d5 c5:2 a4 c5 e5:4 | e5:3 d5 e5:2 d5:4 e5 |
    a4:16 |";

pub fn files() -> Vec<File> {
    let changes = Changes::new(CHANGES);
    let mut score = Score::new("song", 120, 4, 15);
    score.part("chart", MARIMBA).play(CHART);
    score.part("keys", TINE_PIANO).mix(80, -15).hold(&changes, "g3", 70);
    score.part("bass", FINGERED_BASS).mix(96, 0).follow(&changes, "e1", "mf 1:6 1:2 5:4 8:4 |");
    score
        .drums("drums")
        .mix(96, 0)
        .beat(2, &[(SIDE_STICK, "x...x...x...x...")])
        .beat(4, &[(KICK, "x.......x......."), (SNARE, "....x.......x..."), (HAT, "x...o...x...o...")])
        .beat(4, &[(KICK, "x.....x.x......."), (SNARE, "....X.......X..."), (HAT, "x.o.x.o.x.o.x.o.")])
        .beat(4, &[(KICK, "x..x..x.x...x..."), (CLAP, "....X.......X..."), (SHAKER, "xoooxoooxoooxooo")])
        .beat(1, &[(KICK, "X..............."), (CRASH, "X...............")]);
    vec![score.file("../examples/rhythm/score")]
}
