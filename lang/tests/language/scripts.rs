//! Each script in `tests/messages` ends by stating, after `//=`, exactly what the compiler says about it.
//!
//! `//: sound` and `//: player` choose its owner, `//: bare` declares registers by use, `//: fixed` fixes its length,
//! and `//: marker BAR TEXT` and `//: text BAR TEXT` add MIDI events.

use std::path::Path;

use dalsegno_lang::{Message, Registers, TextEvent};

use crate::bank::*;

fn describe(message: &Message) -> String {
    let (line, span) = message.excerpt.clone().unwrap_or_default();
    let severity = if message.is_error() { "error" } else { "warning" };
    let help = message.help.as_ref().map_or(String::new(), |help| format!("//=   help: {help}\n"));
    format!("//= {severity} at {}, under `{}`\n//=   {}\n{help}", message.location(), &line[span], message.text)
}

fn outcome(script: &str) -> String {
    let (mut program, mut registers) = (file(MAIN, script), Registers::Declared);
    for setting in script.lines().filter_map(|line| line.strip_prefix("//: ")) {
        match setting.splitn(3, ' ').collect::<Vec<_>>()[..] {
            ["sound"] => program.owner = SOUND,
            ["player"] => program.owner = PLAYER,
            ["bare"] => registers = Registers::ByUse,
            ["fixed"] => program.fixed_length = true,
            [kind @ ("marker" | "text"), number, text] => {
                let event = marker(2, bar(number.parse().expect("a bar's number")), text);
                program.events.push(TextEvent { marker: kind == "marker", ..event });
            }
            _ => panic!("unknown setting `{setting}`"),
        }
    }
    let said: String = build(program, registers).1.messages.iter().map(describe).collect();
    if said.is_empty() { "//= nothing\n".into() } else { said }
}

#[test]
fn each_script_gets_the_messages_that_it_states() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/messages");
    let (mut count, mut wrong) = (0, String::new());
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let (script, stated) = text.split_at(text.find("//=").unwrap_or(text.len()));
        let said = outcome(script);
        if said != stated {
            wrong += &format!("### {}\n{said}", path.display());
        }
        count += 1;
    }
    assert!(count > 0 && wrong.is_empty(), "these scripts got other messages:\n{wrong}###");
}

#[test]
fn a_message_shows_its_place_its_text_and_a_suggestion() {
    let mut program = file(MAIN, "");
    program.events.push(marker(3, bar(9) + dalsegno_format::time::QUARTER * 3 / 2, "#if numberofenemys > 3 then end"));
    let shown = build(program, Registers::Declared).1.messages[0].to_string();
    for part in ["test.mid, track 3, 9:2:240", "#if numberofenemys > 3", "^^^^^^^^^^^^^^", "`numberofenemies`?"] {
        assert!(shown.contains(part), "{shown}");
    }
}
