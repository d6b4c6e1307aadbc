//! The composer's own promises.

use super::*;

const BOSS: &str = "registers = { boss = {}, x = {} }\nplayers.main = { sequence = 'calm', script = 'logic.dsg' }
check.expect = [{ name = 'boss', when = 'boss == 1', playing = 'battle', within = WITHIN }]
TABLES\n--- loop calm\n--- loop battle\n--- logic\nwhen boss == 1 do switch battle\nwhen boss != 1 do switch calm\n";

fn boss(within: &str, tables: &str, more: &str) -> Project {
    score(&(BOSS.replace("WITHIN", within).replace("TABLES", tables) + more))
}

fn breach(report: &Report) -> Option<&str> {
    assert!(report.proven, "{:?}", names(report));
    let finding = report.findings.iter().find(|it| it.kind() == "expect")?;
    assert!(finding.message.is_error(), "{}", finding.message);
    finding.witness.as_deref()
}

#[test]
fn a_deadline_is_proven_or_broken_by_a_frame() {
    let (two_bars, fill) = ("transitions = [{ to = 'battle', on = '2 bars' }]", "--- fill\nat 2:1\nend");
    for (within, tables, more, holds) in [
        ("'1 bar'", "", "", true),
        ("'3 beats'", "", "", false),
        ("2.0", "", "", true),
        ("1.9", "", "", false),
        ("2.0", "", "tempo 80", false),
        ("'2 bars'", two_bars, "", true),
        ("'7 beats'", two_bars, "", false),
        ("'2 bars'", "", "when x do switch calm", false),
        ("'2 bars'", "", "when x and boss != 1 do switch calm", true),
        ("'2 bars'", "", &*format!("when x do call fill\n{fill}"), false),
        ("'1 bar'", "", "when x do start layer on bar\nwhen not x do stop layer\n--- loop layer\n", true),
    ] {
        let report = checked(&boss(within, tables, more));
        assert_eq!(breach(&report).is_none(), holds, "{within} {tables} {more}");
    }
}

#[test]
fn the_witness_of_a_missed_deadline_misses_it() {
    let project = boss("'1 bar'", "transitions = [{ to = 'battle', on = '2 bars' }]", "");
    let report = checked(&project);
    let play = replay(&project, breach(&report).unwrap());
    let asked = play.numbers("register", "value").last().unwrap().0;
    let (began, _) = *play.texts("sequence_start", "name").iter().find(|(_, name)| **name == *"battle").unwrap();
    assert!(began - asked > 2 * RATE, "{asked} to {began}");
    assert_eq!(report.findings[0].message.line_column.unwrap().0, 3);
}

#[test]
fn a_hold_counts_against_a_deadline() {
    let held = |within| {
        score(&BOSS.replace("WITHIN", within).replace("TABLES", "").replace("boss = {}", "boss = { hold = 1.0 }"))
    };
    assert!(breach(&checked(&held("3.0"))).is_none() && breach(&checked(&held("2.5"))).is_some());
}

#[test]
fn two_things_that_are_never_to_play_together() {
    let text = |guard: &str| {
        format!(
            "registers = {{ won = {{}}, lost = {{}} }}\ncheck.expect = [{{ never = 'playing(victory) and playing(defeat)' }}]
--- loop main\nwhen won do {guard}start victory\nwhen lost do stop victory; start defeat\n--- victory\n--- defeat\n"
        )
    };
    let (project, report) = (score(&text("")), checked(&score(&text(""))));
    assert_eq!(names(&report), ["expect:playing-victory-and-playing-defeat"]);
    assert_eq!(replay(&project, breach(&report).unwrap()).events("sequence_start").len(), 3);
    assert_eq!(breach(&checked(&score(&text("stop defeat; ")))), None);
}

#[test]
fn a_mistake_in_an_expectation_is_shown_in_its_place() {
    for (keys, message) in [
        ("never = 'plaing(main)'", "plaing"),
        ("never = 'playing(mian)'", "mian"),
        ("never = 'random(0, 1)'", "can read only global registers"),
        ("never = 'true; emit a'", "expected one condition"),
        ("when = 'true', playing = 'main'", "either `never`, or all of"),
        ("when = 'true', playing = 'mian', within = 1.0", "no sequence or player called `mian`"),
    ] {
        let messages = score(&format!("check.expect = [{{ {keys} }}]\n--- loop main\n")).messages();
        assert!(messages.contains(message) && messages.contains("dalsegno.toml:1:"), "{messages}");
    }
    assert!(score("check.goto = 'five'\n--- main\n").messages().contains("there is no label called `five`"));
}
