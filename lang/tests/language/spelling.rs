//! Text as people type and save it compiles to the same code as clean text.

use dalsegno_format::bank::{Duration, Grid, Op, TimeUnit};
use dalsegno_format::time::Unit;
use dalsegno_lang::{Program, parse_grid, parse_time};

use crate::bank::*;

fn code(text: &str) -> Vec<Op> {
    clean(file(PLAYER, text)).scripts.remove(0).code
}

#[test]
fn other_spellings_mean_the_same() {
    let pairs = [
        ("transpose\u{a0}1\t−12", "transpose 1 -12"),
        ("transpose 1 –12\u{200b}\0", "transpose 1 -12"),
        ("mute “French horn”; mute ‘French horn’", "mute \"French horn\"; mute \"french HORN\""),
        ("mute 2…4", "mute 2,3, 4"),
        ("\u{feff}play hit\r\nplay miss\rplay hit", "play hit; play miss; play hit"),
        ("IF KILLS = 1 && FORÊT <> 2 THEN PLAY HIT", "if kills == 1 and forêt != 2 then\nplay hit\nendif"),
        ("if !kills || kills ≥ 2 then end", "if not kills or kills >= 2 then end"),
        ("#set kills = 2 // two", "set kills 2"),
        ("channel volume 3 100; set volume 3 100", "volume 3 100; volume 3 100"),
        ("wait 1.5s; wait 1500 ms; wait 1/2 beat", "wait 3/2 s; wait 1.50 seconds; wait .5 beats"),
        ("loop 2; play hit; endloop", "loop 2\nplay hit\nloop end"),
        ("if kills then\nend\nelif rpm then\nplay hit\nend if", "if kills then end else if rpm then play hit"),
        ("switch boss-2 fade 1 s on bar", "switch \"boss-2\" on 1 bars fade 1 s"),
        ("set location cave; set mood calm; set kills location.calm", "set location 1; set mood 0; set kills 2"),
        ("if calm == location then end", "if 2 == location then end"),
        ("set kills 1 + 2 * 3 - -4 % 3", "set kills 8"),
        ("set kills min(3, 9, 2) + count(areas)", "set kills 4"),
    ];
    for (typed, plain) in pairs {
        assert_eq!(code(typed), code(plain), "{typed}");
    }
}

#[test]
fn a_one_line_form_takes_the_rest_of_its_line() {
    let nested = "if kills then\nplay hit\nif rpm then\nplay miss\nelse\nend\nendif\nelse\nemit a\nemit b\nendif";
    assert_eq!(code("if kills then play hit; if rpm then play miss else end else emit a; emit b"), code(nested));
}

#[test]
fn events_and_files_give_the_same_code() {
    let events = vec![marker(1, bar(2), " #\u{a0}transpose “French horn” −2\0"), marker(2, bar(3), "#end")];
    let from_events = clean(Program { events, ..Program::new(MAIN) });
    let from_file = clean(file(MAIN, "at 3:1 end\nat 2\ntranspose \"French horn\" -2"));
    assert_eq!(from_events.scripts[0].code, from_file.scripts[0].code);
}

#[test]
fn grids_and_times_parse_on_their_own() {
    assert_eq!(parse_grid("2 Bars"), Ok(Grid::Every(2, Unit::Bar)));
    assert_eq!(parse_time("250 ms"), Ok(Duration { numerator: 1, denominator: 4, unit: TimeUnit::Seconds }));
    assert!(parse_grid("baar").unwrap_err().contains("did you mean `bar`"));
    assert!(parse_time("1,5 s").unwrap_err().contains("decimal comma"));
    assert!(parse_time("x s").is_err() && parse_time("1 s more").is_err());
}
