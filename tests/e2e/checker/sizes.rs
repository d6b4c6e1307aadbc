//! Scores of a real game's size are proven, with a fraction of the usual steps.

use super::*;

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn proven(text: &str) -> Report {
    let report = check(&score(text).build(), &dalsegno_check::Options { steps: 30_000 });
    assert!(report.proven && report.findings.is_empty(), "{:?} in\n{text}", names(&report));
    report
}

fn seconds(report: &Report) -> Vec<(f64, bool)> {
    report.waits.iter().map(|wait| (wait.seconds, wait.is_proven)).collect()
}

fn registers(count: usize) -> String {
    each(count, |n| format!("registers.r{n} = {{}}"))
}

#[test]
fn handlers_that_wait() {
    for tail in ["", "; emit b", "; switch other", "; set v 1 - v\nevery bar do if v then emit c"] {
        let other = "--- loop other\nwhen not r0 do switch main on 2 bars";
        let other = if tail.contains("other") {
            other.replace("when not r0 do", "at 3:1\nif r0 == 0 then")
        } else {
            String::new()
        };
        proven(&format!("{}--- loop main\nvar v\nwhen r0 > 3 do emit a; wait 2 bars{tail}\n{other}", registers(1)));
    }
}

#[test]
fn layers_that_start_and_stop_on_the_bar() {
    let handlers = each(12, |n| format!("when r{n} on bar do start l{n}\nwhen not r{n} on bar do stop l{n}"));
    let report =
        proven(&format!("{}--- loop main\n{handlers}{}", registers(12), each(12, |n| format!("--- loop l{n}"))));
    assert!(report.is_exhaustive && report.assumes.len() == 1 && seconds(&report) == [(2.0, true); 12], "{report:?}");
}

#[test]
fn stingers() {
    for verb in ["start s# on beat", "call s#"] {
        let handlers = each(8, |n| format!("when r{n} do {}", verb.replace('#', &n.to_string())));
        let report = proven(&format!("{}--- loop main\n{handlers}{}", registers(8), each(8, |n| format!("--- s{n}"))));
        assert_eq!(report.waits.len(), 8);
    }
}

#[test]
fn counters_that_grow_for_ever() {
    let counter = "--- loop main\nvar n\nevery bar do set n n + 1\n";
    assert!(proven(&format!("{counter}when n % 4 == 3 and n / 8 % 2 or n == 100 do emit fill")).is_exhaustive);
    let report = checked(&score(&format!("{counter}when n % 4 == 3 and n % 2 == 0 do emit fill")));
    assert_eq!(names(&report), ["always-false:main:when-n-4-3-and-n-2-0"]);
    let report =
        checked(&score(&format!("{counter}when n % 12 == 11 and n > 70 do\nlabel a\nif n then goto a\nendwhen")));
    assert!(report.findings[0].kind() == "spin" && report.findings[0].witness.is_some());
}

#[test]
fn a_glide_that_steers() {
    proven(
        "registers.x = {}\n--- loop main\nvar v\nbind v to x over 2 beats\nat 2:1\nif v > 100 then switch b\n--- loop b\nwhen x < 5 do switch main",
    );
}

#[test]
fn a_bound_transpose() {
    assert!(proven("registers.x = {}\n--- loop main\nbind transpose all to x").is_exhaustive);
    assert!(proven("# narrow\nregisters.x = {}\n--- loop main\nbind transpose all to x % 8 - 5").is_exhaustive);
}

#[test]
fn many_sequences_and_registers_have_their_waits() {
    let sequence = |n: usize| {
        let name = if n == 0 { "main".into() } else { format!("s{n}") };
        let (register, next) = (n % 30, if n == 49 { "main".into() } else { format!("s{}", n + 1) });
        format!("--- loop {name}\nbind volume 1 to r{register}\nat 4:1\nif r{register} > 64 then switch {next} on end")
    };
    let report = proven(&(registers(30) + &each(50, sequence)));
    assert!(report.is_exhaustive && report.waits.len() == 30, "{report:?}");
}

#[test]
fn a_player_that_listens_to_every_register_is_proven_without_its_states() {
    let tables = "players.main = { sequence = 's0', script = 'logic.dsg' }\n";
    let logic = each(30, |n| format!("when r{n} > 64 do switch s{n}"));
    let report =
        proven(&format!("{}{tables}--- logic\n{logic}{}", registers(30), each(30, |n| format!("--- loop s{n}"))));
    assert!(
        !report.is_exhaustive && report.waits.iter().all(|wait| !wait.is_proven && wait.seconds <= 2.0),
        "{report:?}"
    );
}
