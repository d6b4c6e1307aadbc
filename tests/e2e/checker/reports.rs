//! What the checker says where it cannot decide or is told to be quiet, and its picture.

use dalsegno_author::build;
use dalsegno_check::{RowKind, ScoreGraph};

use super::*;

fn briefly(text: &str) -> Report {
    check(&score(text).build(), &dalsegno_check::Options { steps: 5000 })
}

#[test]
fn a_doubt_behind_a_counter_of_32_bits_is_not_proven_and_the_counter_is_named() {
    let counter = "--- loop main\nvar beats\nevery beat do set beats beats + 1\nwhen beats == 1000000 do";
    let report = briefly(&format!("{counter} emit late"));
    assert!(report.proven && report.findings.is_empty() && !report.is_exhaustive);
    let report = briefly(&format!("{counter}\nlabel a\nif beats then goto a\nendwhen"));
    assert_eq!((report.proven, names(&report)), (false, vec!["not-proven:main"]));
    let message = report.findings[0].message.to_string();
    for words in ["`goto a` may loop", "`beats` had run from 0 to", "`set beats beats + 1` (main.dsg:2)", "with `%`"] {
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_counter_that_steers_nothing_is_no_obstacle() {
    assert!(briefly("--- loop main\nvar beats\nevery beat do set beats beats + 1; pan 1 beats % 128").is_exhaustive);
}

#[test]
fn a_doubt_behind_a_sum_of_too_many_registers_is_not_proven_and_the_sum_is_named() {
    let registers = "registers = { a = {}, b = {}, c = {}, d = {} }";
    let report = briefly(&format!(
        "{registers}\n--- loop main\nat 2:1\nlabel l\nif a + b + c + d == 9 and a * b == 23 then goto l"
    ));
    assert_eq!((report.proven, names(&report)), (false, vec!["not-proven:main"]));
    let message = report.findings[0].message.to_string();
    assert!(
        message.contains("`if a + b + c + d == 9 and a * b == 23` (main.dsg:3) can come out")
            && message.contains("fewer registers"),
        "{message}"
    );
}

#[test]
fn many_independent_layers_do_not_multiply_the_states() {
    let registers: String = (0..24).map(|n| format!("registers.r{n} = {{}}\n")).collect();
    let layers: String =
        (0..24).map(|n| format!("when r{n} > 5 on bar do mute 1\nwhen r{n} <= 5 do unmute 1\n")).collect();
    let report = briefly(&format!("{registers}--- loop main\n{layers}"));
    assert!(report.proven && report.findings.is_empty() && report.waits.len() == 24, "{:?}", names(&report));
}

#[test]
fn drawing_again_until_a_number_differs_is_proven() {
    let report = briefly(
        "--- loop main\nvar last; var next\nevery bar do\nlabel again\nset next random(0, 2)\nif next == last then goto again\nset last next\nendevery",
    );
    assert!(report.proven && report.findings.is_empty(), "{:?}", names(&report));
}

#[test]
fn a_finding_can_be_allowed_by_name_and_a_stale_allowance_is_reported() {
    let report =
        briefly("registers = { a = {}, b = {}, c1 = {} }\ncheck.allow = ['unread:A', 'unread:c*', 'trap']\n--- main");
    assert_eq!((names(&report), report.allowed.len()), (vec!["unread:b", "unused-allow:trap"], 2));
}

#[test]
fn the_demos_are_clean_and_proven() {
    for demo in ["airfield", "circuit", "duel", "haunted", "jungle"] {
        let built = built(&in_repository("soundbanks").join(demo), &build::Options::default());
        let report = check(&built, &Default::default());
        assert!(
            report.proven && report.findings.is_empty() && !report.waits.is_empty(),
            "{demo}: {:?}",
            names(&report)
        );
    }
}

#[test]
fn the_graph_shows_sections_and_conditions_and_keeps_text_as_text() {
    let project = score(
        "registers.x = {}\n--- main\nat 2:1\nlabel \"<b>&\"\nat 3:1\nif x < 3 then goto two else switch other on now\ngoto one\n--- loop other",
    );
    let (graph, report) = (ScoreGraph::of(&project.build().bank), checked(&project));
    let arrows: Vec<_> = graph.arrows.iter().map(|it| (&*graph.rows[it.from].text, &*graph.rows[it.to].text)).collect();
    assert!(
        arrows.contains(&("if x < 3: goto two", "2:1 two, <b>&"))
            && arrows.contains(&("else: switch other on now", "other")),
        "{arrows:?}"
    );
    let lit: Vec<_> = graph.rows_at(0, 5 * dalsegno_format::time::QUARTER).map(|row| graph.rows[row].kind).collect();
    assert_eq!(lit, [RowKind::Title, RowKind::Section]);
    let unheard: Vec<_> = graph.rows.iter().filter(|row| report.is_unheard(row)).map(|row| &row.text).collect();
    assert_eq!(unheard, ["3:1 three", "4:1 four"]);
    assert!(graph.to_svg(|_| false).contains("two, &lt;b&gt;&amp;</text>"));
}

#[test]
fn a_stinger_in_a_players_script_is_proven() {
    let text = "registers.x = {}\nplayers.level = { sequence = 'main', script = 'level.dsg' }
--- level\nwhen x on beat do call sting\n--- loop main\n--- sting\n";
    let report = checked(&score(text));
    assert!(report.proven && report.findings.is_empty(), "{:?}", names(&report));
}

#[test]
fn there_is_a_passage_to_each_turn_from_each_place() {
    let text = "registers.x = { hold = 0.3 }\ncheck.call = 'sting'\n--- loop main\nwhen x do switch other; start layer
--- other\n--- sting\nat 1:2\nend\n--- loop layer\n";
    let (project, options) = (score(text), dalsegno_check::Options { steps: 20_000 });
    let built = project.build();
    let passages = dalsegno_check::passages(&built.bank, &built.checks, &options).unwrap();
    let has = |words: &str| passages.all.iter().filter(|it| it.timeline.contains(words)).count();
    assert!(passages.is_complete && has("set x 1") >= 4 && has("call sting in main") >= 16 && has("start layer") >= 1);
    let switch = passages.all.iter().rfind(|it| it.values == "x = 1" && !it.timeline.contains("call")).unwrap();
    let play = replay(&project, &switch.timeline);
    assert!([play.frames("sequence_start"), play.frames("sequence_end")].concat().contains(&(switch.frame as usize)));
}

#[test]
fn a_loop_whose_bars_are_alike_is_heard_throughout_unless_it_is_always_left() {
    assert_eq!(
        names(&checked(&score("--- loop main\nevery beat do call fill\n--- fill\nat 1:2\nend"))),
        ["unheard:fill:two"]
    );
    let left = "--- loop main\nvar n\nevery bar do set n n + 1; if n == 3 then switch other\n--- loop other";
    assert_eq!(names(&checked(&score(left))), ["unheard:main:three"]);
}

#[test]
fn unheard_music_begins_where_the_loop_ends() {
    let report = checked(&score("--- main\nat 1:1\nloop\nat 2:3\nloop end"));
    assert!(report.findings[0].message.to_string().contains("from 2:3 to 5:1"), "{}", report.findings[0].message);
}
