//! Each subcommand, when all is well.

use dalsegno_tests::*;
use serde_json::{Value, json};

use crate::{command, run, succeed};

fn json_of(project: &Project, arguments: &str) -> Value {
    serde_json::from_str(&run(project, arguments).out).unwrap()
}

fn read(project: &Project, name: &str) -> Vec<u8> {
    std::fs::read(project.path(name)).unwrap()
}

#[test]
fn a_new_project_is_sound_and_follows_its_register() {
    let folder = Project::empty();
    succeed(&folder, "new game");
    succeed(&folder, "check game --deny-warnings");
    let built = built(&folder.path("game"), &Default::default());
    let options = || Options { rate: Some(8000), dry: true, ..Options::default() };
    let drums =
        |out: &Rendering| out.numbers("note_on", "channel").iter().filter(|(_, channel)| *channel == 10).count();
    let calm = Rendering::of(&built, "", options());
    let played = Rendering::of(&built, &String::from_utf8(read(&folder, "game/demo.timeline")).unwrap(), options());
    assert_eq!((drums(&calm), drums(&played), played.frames("sound_start").len()), (0, 48, 2));
    assert!(level(&calm.left) > -30.0 && calm.left.len() > 18 * 8000);
}

#[test]
fn a_project_from_a_midi_file_declares_the_registers_that_it_uses() {
    let midi = Midi::new().note(0.0, 1.0, 60).marker(0.0, "#if danger > 3 then mute 1");
    let folder = Project::empty().midi("it's.mid", &midi).file("it's.dsg", "volume 1 health");
    for place in ["game", "."] {
        succeed(&folder, &format!("new {place} --from it's.mid"));
        let registers = &json_of(&folder, &format!("info {place} --json"))["registers"];
        let mut names: Vec<_> = registers.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
        names.sort_unstable();
        assert_eq!(names, ["danger", "health"]);
    }
}

#[test]
fn registers_are_declared_though_a_command_names_a_sequence_that_is_not() {
    let midi = Midi::new().note(0.0, 1.0, 60).marker(0.0, "#if enemies > 3 then mute 1");
    let folder = Project::empty().midi("a.mid", &midi.marker(0.0, "#when kills == 1 do call stinger"));
    assert!(succeed(&folder, "new game --from a.mid").errors.contains("`stinger`"));
    let toml = [read(&folder, "game/dalsegno.toml"), b"[sequences.stinger]\nbars = 1".into()].concat();
    let folder = folder.file("game/dalsegno.toml", toml);
    succeed(&folder, "build game -o a.dsb");
}

fn small() -> Project {
    let toml =
        "registers.place.values = { cave = 1 }\nsequences.only.stems.a = 'a.wav'\nsequences.only.script = 'a.dsg'";
    Project::new(toml)
        .wav("a.wav", &stereo(&noise(1, 4800), &noise(2, 4800)))
        .file("a.dsg", "if place == cave then mute a")
}

#[test]
fn every_kind_of_input_renders_the_same() {
    let project = small();
    succeed(&project, "build . -o out/a.dsb --header out/a.h");
    assert!(read(&project, "out/a.dsb") == project.build().bytes());
    assert!(String::from_utf8(read(&project, "out/a.h")).unwrap().to_lowercase().contains("cave"));
    let renders = [".", "dalsegno.toml --block 97", "out/a.dsb"].map(|input| {
        assert_eq!(succeed(&project, &format!("render {input} -o out/a.wav --trace out/a.jsonl")).out, "");
        (read(&project, "out/a.wav"), read(&project, "out/a.jsonl"))
    });
    assert!(renders[0] == renders[1] && renders[0] == renders[2]);
    assert!(String::from_utf8_lossy(&renders[0].1).contains("sequence_start"));
}

#[test]
fn render_writes_the_depth_rate_and_length_asked_for() {
    let project = small();
    let render = |flags: &str| {
        succeed(&project, &format!("render . -o out.wav {flags}"));
        hound::WavReader::open(project.path("out.wav")).unwrap()
    };
    let source = &noise(1, 4800).channels[0];
    let float: Vec<f32> = render("").into_samples().step_by(2).map(Result::unwrap).collect();
    assert!(float[..4800] == *source);
    for bits in [16, 24] {
        let whole = render(&format!("--bits {bits} --seconds 0.1")).into_samples::<i32>().step_by(2);
        assert!(whole.map(|sample| sample.unwrap() as f32 / (1 << (bits - 1)) as f32).eq(source.iter().copied()));
    }
    let other = render("--rate 22050 --seconds 2 --quality linear --set place=cave");
    assert_eq!((other.spec().sample_rate, other.spec().channels, other.duration()), (22_050, 2, 44_100));
    assert!(other.into_samples::<f32>().all(|sample| sample.unwrap() == 0.0));
}

#[test]
fn a_bare_midi_file_takes_a_soundfont_and_a_script() {
    let folder = Project::empty().midi("song.mid", &Midi::new().note(0.0, 1.0, 60)).file("song.dsg", "transpose 1 up");
    let folder = folder.file("other/b.dsg", "transpose 1 -12").file("other/a.sfz", "<region> sample=a.wav");
    let folder = folder.wav("other/a.wav", &tone(400.0, 1.0));
    let heard = |flags: &str| {
        succeed(&folder, &format!("render song.mid -o out.wav --seconds 0.4 --soundfont other/a.sfz {flags}"));
        let samples = hound::WavReader::open(folder.path("out.wav")).unwrap().into_samples().step_by(2);
        pitch(&samples.map(Result::unwrap).collect::<Vec<f32>>()).round()
    };
    assert_eq!([heard(""), heard("--set up=12"), heard("--script other/b.dsg")], [400.0, 800.0, 200.0]);
}

#[test]
#[cfg(target_os = "linux")]
fn play_with_no_device_writes_a_file_and_says_where() {
    let project = small();
    let said = succeed(&project, "play .").errors;
    let path = said.split_once("wrote ").and_then(|(_, rest)| rest.rsplit_once(" (")).unwrap().0;
    succeed(&project, "render . -o out.wav");
    assert!(read(&project, path) == read(&project, "out.wav"));
}

#[test]
fn info_describes_each_kind_of_file() {
    let project = small().midi("a.mid", &Midi::new().note(0.0, 1.0, 60)).file("a.sfz", "<region> sample=a.wav");
    let project = project.file("a.timeline", "0 start only\n2.5 set place 1");
    succeed(&project, "build . -o a.dsb");
    let project = project.file("slot", std::fs::read(in_repository("tests/release-1/tones/game.save")).unwrap());
    std::fs::copy(project.path("a.mid"), project.path("b.mid")).unwrap();
    succeed(&project, "export b.mid --psx .");
    std::fs::rename(project.path("b.vab"), project.path("gm.bank")).unwrap();
    assert_eq!(json_of(&project, "info gm.bank --json")["kind"], "instruments");
    let kinds = [("a.dsb", "bank"), (".", "bank"), ("a.mid", "midi"), ("a.wav", "audio"), ("a.sfz", "instruments")];
    for (file, kind) in kinds.into_iter().chain([("a.timeline", "timeline"), ("a.dsg", "script"), ("slot", "save")]) {
        assert_eq!(json_of(&project, &format!("info {file} --json"))["kind"], kind);
        assert!(succeed(&project, &format!("info {file}")).out.lines().count() > 1, "{file}");
    }
    let bank = json_of(&project, "info a.dsb --json");
    assert_eq!((&bank["sequences"][0]["seconds"], &bank["samples"][0]["frames"]), (&json!(0.1), &json!(4800)));
}

#[test]
fn check_reports_as_json_and_can_deny_warnings() {
    let project = Project::new("[sounds.nothing]");
    assert_eq!(["check .", "check . --deny-warnings"].map(|line| run(&project, line).status), [Some(0), Some(1)]);
    let report = json_of(&project.file("dalsegno.toml", "\n[bnak]"), "check . --json");
    assert_eq!([&report["errors"], &report["messages"][0]["line"], &report["messages"][0]["column"]], [1, 2, 2]);
}

#[test]
fn check_writes_a_witness_that_render_plays_and_a_graph() {
    let script = "at 1:2\nlabel a\nif danger == 7 then goto a";
    let folder = Project::empty().midi("a.mid", &Midi::new().note(0.0, 2.0, 60)).file("a.dsg", script);
    let report = json_of(&folder, "check a.mid --json --witness found --graph a.svg");
    assert_eq!(
        [&report["errors"], &report["messages"][0]["kind"]],
        [&serde_json::json!(1), &serde_json::json!("spin")]
    );
    let witness = report["messages"][0]["witness"].as_str().unwrap();
    assert!(succeed(&folder, &format!("render a.mid -o a.wav --dry --timeline {witness}")).errors.contains("a.dsg:3"));
    assert!(String::from_utf8(read(&folder, "a.svg")).unwrap().contains("if danger == 7: goto a"));
}

#[test]
fn completions_and_the_schema_are_printed_even_to_a_closed_pipe() {
    let folder = Project::empty();
    assert!(succeed(&folder, "completions bash").out.contains("--deny-warnings"));
    assert!(json_of(&folder, "schema")["properties"]["sounds"].is_object());
    for (arguments, status) in [("schema", 0), ("completions zsh", 0), ("check nowhere", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = command(&folder, arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}
