//! The waits that the checker reports: exact where they can be worked out by hand, and never beaten by a play.

use dalsegno_author::build::Built;
use dalsegno_core::conductor::{Capacities, Conductor};
use dalsegno_core::link::Directory;
use dalsegno_core::output::Output;
use dalsegno_format::bank::{Bank, Grid};
use dalsegno_format::command::Command;
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;
use dalsegno_format::run::Run;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn waits_are_what_a_musician_would_count() {
    for (register, script, beats, seconds) in [
        ("", "bind volume all to x", 0.0, 0.0),
        ("", "when x do emit a", 0.0, 0.0),
        ("", "when x do wait 1 s; emit a", 2.0, 1.0),
        ("", "every beat do if x then mute 1 else unmute 1", 1.0, 0.5),
        ("", "when x > 3 on bar do emit a", 4.0, 2.0),
        ("hold = 1.0", "when x > 3 on bar do emit a", 6.0, 3.0),
        ("", "tempo 50\nwhen x > 3 on bar do emit a", 4.0, 4.0),
        ("", "at 1:1\nif x == 1 then emit a\nat 3:1\nif x == 2 then emit b", 16.0, 8.0),
        ("", "at 1:1\nif x then\nat 2:1\nemit a\nendif", 20.0, 10.0),
        ("", "when x do play blip on bar", 4.0, 2.0),
        ("smooth = 1.0", "when x == 127 on bar do emit a", 6.0, 3.0),
        ("", "var v\nwhen x do set v 1\nevery bar do if v then emit a", 4.0, 2.0),
        ("", "var v\nwhen x do set v 100\nevery bar do volume 1 v", 4.0, 2.0),
        ("", "every bar do if x and random(0, 1) then emit a", f64::INFINITY, f64::INFINITY),
    ] {
        let report = checked(&score(&format!(
            "registers.x = {{ {register} }}\nsounds.blip = {{ samples = 'tone.wav', polyphony = 1 }}\n--- loop main\n{script}"
        )));
        let is_proven = !script.contains("wait");
        assert_eq!(
            report.waits,
            [dalsegno_check::Wait { register: "x".into(), beats, seconds, is_proven }],
            "{script}"
        );
    }
}

#[test]
fn an_answer_at_once_is_no_slower_in_a_piece_that_ends() {
    let report = checked(&score("registers.x = {}\n--- main\nwhen x == 1 do emit a"));
    assert_eq!(
        report.waits,
        [dalsegno_check::Wait { register: "x".into(), beats: 0.0, seconds: 0.0, is_proven: true }]
    );
}

#[derive(Clone, Default)]
struct Heard(Vec<(u64, u64)>);

impl Output for Heard {
    fn run(&mut self, _: &Run, _: &Bank) {}

    fn event(&mut self, event: &Event) {
        match event.kind {
            EventKind::Emit { name } | EventKind::SequenceStart { name } => self.0.push((event.frame, name.0)),
            EventKind::Jump { to, .. } => self.0.push((event.frame, to as u64)),
            _ => {}
        }
    }
}

/// Frames to wait, then the register and the value.
type Write = (u64, &'static str, u8);

/// Plays the writes, and after each finds how long the score would take to answer it if no more came.
fn answers(built: &Built, writes: &[Write]) -> Vec<(&'static str, f64)> {
    let capacities = Capacities::default();
    let (mut conductor, out) = (Conductor::new(RATE as u32, 0, &capacities), &mut Heard::default());
    conductor.install(Directory::new(&capacities).link(built.bank.clone()).unwrap(), out);
    conductor.command(Command::Start { player: NameId::of("main"), on: Grid::Now }, out);
    let left_alone = |conductor: &Conductor| {
        let mut heard = Heard::default();
        conductor.clone().skip(24 * RATE as u64, &mut heard);
        heard.0
    };
    let answer = |&(frames, register, value): &Write| {
        conductor.skip(frames, out);
        let without = left_alone(&conductor);
        conductor.command(Command::Set { register: NameId::of(register), value: f32::from(value) }, out);
        let with = left_alone(&conductor);
        let same = with.iter().zip(&without).take_while(|(a, b)| a == b).count();
        let frame = [with, without].iter().filter_map(|heard| Some(heard.get(same)?.0)).min()?;
        Some((register, (frame - conductor.frame()) as f64 / RATE as f64))
    };
    writes.iter().filter_map(answer).collect()
}

fn script(other: &'static str) -> impl Strategy<Value = String> {
    let condition = select(&["x > 1", "x == 1", "y", "x and not y", "x < 2"][..]);
    let action = select(
        &[
            "emit a",
            "goto one",
            "switch OTHER",
            "switch OTHER on end",
            "switch OTHER via fill",
            "switch OTHER on beat at same",
        ][..],
    );
    let form = select(
        &[
            "when C do A",
            "when C on bar do A",
            "every 2 beats do if C then A",
            "at 3:2\nif C then A",
            "at 2:1\nif C then A",
        ][..],
    );
    let line = (form, condition, action)
        .prop_map(move |(form, c, a)| form.replace('A', a).replace('C', c).replace("OTHER", other));
    prop::collection::vec(line, 1..3).prop_map(|lines| lines.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_play_beats_the_reported_worst_case(
        main in script("other"),
        other in script("main"),
        writes in prop::collection::vec((prop_oneof![1..150_000_u64, 1..2000_u64], select(&["x", "y"][..]), 0..3_u8), 40),
    ) {
        let built = score(&format!("registers = {{ x = {{}}, y = {{}} }}\n--- loop main\n{main}\n--- loop other\n{other}\n--- fill\nat 1:3\nend")).build();
        let report = check(&built, &Default::default());
        for (register, seconds) in answers(&built, &writes).into_iter().filter(|_| report.proven) {
            let reported = report.waits.iter().find(|wait| wait.register == register).map(|wait| wait.seconds);
            prop_assert!(reported >= Some(seconds - 0.001), "`{}` took {} s, not {:?}", register, seconds, reported);
        }
    }
}

#[test]
fn a_wait_that_hangs_on_what_is_playing_names_that() {
    let tables = "registers.x.max_wait = '9 bars'\nsounds.hum = { script = 'hum.dsg', polyphony = 1 }\n--- loop main";
    for (scripts, assumed) in [
        ("at 4:1\nplay hum\n--- hum\nwhen x do emit heard", "`hum` is already playing"),
        ("at 4:1\nstart layer\n--- hum\n--- loop layer\nwhen x do emit heard", "`layer` is already playing"),
        ("at 4:1\nif x then start layer\n--- hum\n--- layer", "`layer` is not still playing"),
    ] {
        let report = checked(&score(&format!("{tables}\n{scripts}")));
        assert!(!report.waits[0].is_proven && report.assumes.iter().any(|it| it.contains(assumed)), "{report:?}");
    }
}
