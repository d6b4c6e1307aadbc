//! The banks of dialogue, as files.

use dalsegno_tests::*;
use serde_json::{Value, json};

use crate::{fail, succeed};

#[test]
fn each_language_is_written_beside_the_bank_found_there_and_checked() {
    let toml = "dialogue = { lines = 'lines.csv', audio = '{language}/{key}.wav', languages = ['en', 'pt-BR'] }";
    let folder = Project::new(toml).file("lines.csv", "key,speaker,en,pt_BR\nhi,Ann,Hi,Oi\nbye,Ann,Bye,");
    let folder =
        ["en/hi", "en/bye", "pt-BR/hi"].iter().fold(folder, |it, name| it.wav(&format!("{name}.wav"), &impulse()));
    let folder = folder.file("a.timeline", "0 language pt-br\n0 play hi");
    succeed(&folder, "build . -o out/game.dsb --header out/game.h");
    succeed(&folder, "render out/game.dsb --timeline a.timeline -o a.wav --trace a.jsonl");
    let read = |name| std::fs::read_to_string(folder.path(name)).unwrap();
    assert!(read("a.jsonl").contains(r#""text":"Oi""#) && read("a.jsonl").contains("pt-BR/hi.wav"));
    assert!(read("out/game.h").contains("BANK_LANGUAGE_PT_BR") && read("out/game.h").contains("BANK_SOUND_BYE"));

    let built: Value = serde_json::from_str(&succeed(&folder, "build . -o out/game.dsb --json").out).unwrap();
    assert_eq!(built["banks"], json!(["out/game.dsb", "out/game.en.dsb", "out/game.pt-BR.dsb"]));
    for source in ["dalsegno.toml", "lines.csv", "pt-BR/hi.wav"] {
        assert!(
            built["sources"].as_array().unwrap().iter().any(|it| it.as_str().unwrap().ends_with(source)),
            "{built}"
        );
    }

    let report: Value = serde_json::from_str(&succeed(&folder, "check . --json").out).unwrap();
    assert_eq!(report["lacks"][1], json!({ "language": "pt-BR", "kind": "text", "keys": ["bye"] }));
    assert!(succeed(&folder, "check .").out.contains("pt-BR lacks audio for:\n  bye"));
    fail(&folder, "check . --deny-warnings", 1, &["lacks audio"]);

    std::fs::remove_file(folder.path("out/game.pt-BR.dsb")).unwrap();
    fail(&folder, "render out/game.dsb --timeline a.timeline -o a.wav", 1, &["a.timeline:1:", "game.pt-BR.dsb"]);
}
