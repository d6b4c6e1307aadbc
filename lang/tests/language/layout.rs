//! Where labels, entries and the end of a sequence come to lie.

use dalsegno_format::bank::{Contents, Op};
use dalsegno_format::time::{QUARTER, Tick};
use dalsegno_lang::{Program, Registers, TextEvent};

use crate::bank::*;

fn with_markers(script: &str, markers: &[(Tick, &str)]) -> Contents {
    let events = markers.iter().map(|(number, text)| marker(1, bar(*number), text)).collect();
    clean(Program { events, ..file(MAIN, script) })
}

/// The first statement that runs from `pc`.
fn statement_at(bank: &Contents, pc: u32) -> &str {
    bank.scripts[0].sources.iter().find(|source| source.pc >= pc).map_or("nothing", |source| &source.text)
}

fn after_label<'b>(bank: &'b Contents, name: &str) -> &'b str {
    statement_at(bank, bank.sequences[0].markers.iter().find(|marker| marker.name.text() == name).expect(name).pc)
}

fn seeks(bank: &Contents) -> Vec<Tick> {
    bank.scripts[0]
        .code
        .iter()
        .filter_map(|op| if let Op::Seek { tick, .. } = op { Some(*tick) } else { None })
        .collect()
}

#[test]
fn a_marker_goes_after_what_ends_the_section_before_it_and_before_all_else() {
    for (script, first) in [
        ("at 9\nemit a", "emit a"),
        ("at 9\nif kills then goto calm\nemit a", "if kills then"),
        ("at 9\nif kills then goto battle else goto calm\nemit a", "emit a"),
        ("at 9\nemit b\ngoto calm\nemit a", "emit a"),
        ("loop\nat 9\nloop end\nemit a", "emit a"),
        ("if kills then\nat 9\nelse\nemit a\nat 10\nendif", "emit a"),
    ] {
        assert_eq!(after_label(&with_markers(script, &[(1, "calm"), (9, "battle")]), "battle"), first, "{script}");
    }
}

#[test]
fn events_of_one_track_keep_their_written_order() {
    assert_eq!(after_label(&with_markers("", &[(2, "#emit a"), (2, "#Verse 2"), (2, "#emit b")]), "Verse 2"), "emit b");
}

#[test]
fn a_marker_between_the_events_of_a_handler_is_no_part_of_it() {
    let bank = with_markers("", &[(1, "#when kills do"), (2, "verse"), (3, "#emit a"), (4, "#endwhen"), (5, "#end")]);
    assert_eq!(after_label(&bank, "verse"), "end");
}

#[test]
fn entries_reach_a_branch_through_its_if_and_skip_a_loop_that_ends_there() {
    let bank =
        clean(file(MAIN, "at 1\nloop\nat 2\nif kills then\nat 3\nemit a\nat 4\nendif\nemit b\nat 5\nloop end\nemit c"));
    let entries: Vec<_> = bank.scripts[0].entries.iter().map(|(tick, pc)| (*tick, statement_at(&bank, *pc))).collect();
    let through_if = [2, 3, 4].map(|number| (bar(number), "if kills then"));
    let expected = [&[(0, "loop")][..], &through_if, &[(bar(5) - 1, "loop end"), (bar(5), "emit c")]].concat();
    assert_eq!(entries, expected);
}

#[test]
fn loop_markers_pair_up_in_any_order_on_a_tick() {
    let bank = with_markers("", &[(2, "loopStart"), (4, "["), (4, "#LOOPEND"), (6, "]")]);
    assert_eq!(seeks(&bank), [bar(2), bar(4)]);
    let warned = |markers: &[(i64, &str)]| {
        let events = markers.iter().map(|(number, text)| marker(1, bar(*number), text)).collect();
        let (bank, compiled) = build(Program { events, ..file(MAIN, "") }, Registers::Declared);
        assert!(matches!(&compiled.messages[..], [warning] if !warning.is_error()));
        bank
    };
    assert_eq!(seeks(&warned(&[(5, "loopEnd")])), [0]);
    assert!(warned(&[(3, "loopEnd"), (5, "loopStart")]).scripts.is_empty());
    let lone = warned(&[(3, "loopstart=2")]);
    assert!(lone.scripts[0].code.contains(&Op::At(bar(17))) && lone.scripts[0].code.contains(&Op::Count(0)));
}

#[test]
fn loop_markers_may_be_written_as_two_words() {
    let code = |start, end| with_markers("", &[(2, start), (4, end)]).scripts.remove(0).code;
    for (start, end) in [("loop start", "loop end"), ("Loop Start", "Loop End"), ("loop-start", "LOOP_END")] {
        assert_eq!(code(start, end), code("loopStart", "loopEnd"), "{end}");
    }
}

#[test]
fn a_marker_track_that_is_copied_into_each_file_counts_once() {
    let track = [marker(1, 0, "top"), marker(1, bar(5), "#goto top")];
    let copy = track.clone().map(|event| TextEvent { file: "bass.mid".into(), ..event });
    let bank = clean(Program { events: [track, copy].concat(), ..Program::new(MAIN) });
    assert_eq!((bank.sequences[0].markers.len(), bank.scripts[0].sources.len()), (1, 1));
}

#[test]
fn a_command_lengthens_the_sequence_to_a_whole_beat() {
    let end = |place: &str| clean(file(MAIN, &format!("at {place}\nemit a"))).sequences[0].end - bar(17);
    assert_eq!(
        [end("end"), end("17:1:59"), end("17:1:60"), end("17:3"), end("17:3:59")],
        [0, 0, 1, 2, 2].map(|n| n * QUARTER)
    );
}

#[test]
fn markers_alone_need_no_script() {
    let bank = with_markers("", &[(1, "intro"), (2, "\0"), (3, "intro")]);
    assert_eq!((bank.sequences[0].script, bank.sequences[0].markers.len()), (None, 2));
}

#[test]
fn reach_and_registers_by_use_are_reported() {
    let (bank, compiled) = build(file(MAIN, "program 1 73; program 2 steps[danger]"), Registers::ByUse);
    assert_eq!((Vec::from_iter(compiled.reach.programs), compiled.reach.moves_keys), (vec![24, 40, 73], false));
    assert_eq!(bank.registers.last().unwrap().name.text(), "danger");
    let reach = build(file(MAIN, "program 1 kills; bind degrees 1 to kills"), Registers::Declared).1.reach;
    assert_eq!((reach.programs.len(), reach.moves_keys), (128, true));
}
