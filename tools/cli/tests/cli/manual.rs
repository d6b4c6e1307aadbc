//! Runs the examples in the manual.

use dalsegno::{Config, Engine};
use dalsegno_tests::*;

use crate::succeed;

/// Each fenced block of a page: the words after its fence, and its lines.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = dalsegno_media::text::read(&in_repository("docs").join(page)).unwrap();
    let inside = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    inside.map(|(label, lines)| (label.to_owned(), lines.to_owned())).collect()
}

/// Writes each block labelled `file=NAME`, adds each labelled `append=NAME`, and runs the commands. What would be
/// played is rendered instead. Gives all that the commands said.
fn follow(page: &str, mut folder: Project) -> (Project, String) {
    let mut said = String::new();
    for (label, lines) in blocks(page) {
        if let Some((_, name)) = label.split_once("file=") {
            folder = folder.file(name, lines);
        } else if let Some((_, name)) = label.split_once("append=") {
            let before = std::fs::read_to_string(folder.path(name)).unwrap();
            folder = folder.file(name, before + &lines);
        } else if label == "sh" {
            for line in lines.lines().filter_map(|line| line.strip_prefix("dalsegno ")) {
                let call = line.split(['#', '>']).next().unwrap();
                let call = call
                    .strip_prefix("play")
                    .map_or(call.into(), |rest| format!("render {rest} -o played.wav --rate 8000"));
                said += &succeed(&folder, &call).errors;
            }
        }
    }
    (folder, said)
}

/// Eight bars of calm and eight of battle, as the pages ask for.
fn theme() -> Midi {
    let midi =
        Midi::new().tempo(0.0, 480.0).track("lead", 1).program(0.0, 12).notes(0.0, 4.0, [[60; 8], [72; 8]].concat());
    midi.track("drums", 10).notes(0.0, 4.0, [36; 16]).end(64.0)
}

#[test]
fn the_mix_can_be_rendered() {
    let (folder, said) = follow("mixing.md", Project::empty().wav("pilot.wav", &tone(900.0, 1.5)));
    assert!(!said.contains("warning"), "{said}");
    let heard = dalsegno_media::audio::read(&folder.path("mix.wav"), &mut Vec::new()).unwrap();
    assert!(heard.frames() > 2 * RATE && (0.1..0.9).contains(&peak(&heard.channels[0])));
}

#[test]
fn the_generator_goes_behind_its_wall() {
    let (folder, _) = follow("space.md", Project::empty().wav("generator.wav", &noise(1, RATE)));
    let heard = &dalsegno_media::audio::read(&folder.path("cave.wav"), &mut Vec::new()).unwrap().channels[1];
    assert!(level(&heard[RATE..2 * RATE]) > level(&heard[7 * RATE / 2..4 * RATE]) + 10.0);
}

#[test]
fn the_first_score_can_be_followed_to_the_end() {
    let folder =
        Project::empty().midi("theme.mid", &theme().tempo(0.0, 120.0)).wav("forest/sfx/sword1.wav", &impulse());
    let (folder, said) =
        follow("first-score.md", folder.midi("forest/victory.mid", &Midi::new().program(0.0, 12).note(0.0, 2.0, 84)));
    assert!(!said.contains("warning:"), "{said}");
    let trace = std::fs::read_to_string(folder.path("fight.jsonl")).unwrap();
    let quoted = blocks("first-score.md").into_iter().filter(|(label, _)| label == "json");
    quoted.for_each(|(_, lines)| assert!(trace.contains(&lines), "no {lines}"));
    assert!(trace.contains("victory") && trace.contains("sword"));

    let (engine, mut renderer) = Engine::new(&Config::default()).unwrap();
    let bank = folder.path("forest.dsb");
    let game = || -> dalsegno::Result<()> {
        engine.load(bank)?;
        engine.start("main")?;
        engine.set("enemies", 3);
        engine.play("sword")?;
        Ok(())
    };
    game().unwrap();
    let mut samples = [0.0; 4096];
    renderer.render(&mut samples);
    assert!(peak(&samples) > 0.1);
    let (_, shown) = blocks("first-score.md").into_iter().find(|(label, _)| label == "rust").unwrap();
    assert!(
        shown.lines().skip(2).all(|line| include_str!("manual.rs").contains(line)),
        "the page's calls are those above"
    );
}

#[test]
fn the_examples_of_the_command_line_work() {
    let (folder, _) = follow("cli.md", Project::empty().midi("song.mid", &theme()));
    let page = std::fs::read_to_string(in_repository("docs/cli.md")).unwrap();
    let help = succeed(&folder, "--help").out;
    let commands = help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    commands
        .filter(|name| *name != "help")
        .for_each(|name| assert!(page.contains(&format!("`dalsegno {name}")), "{name}"));
    for command in ["new", "build", "render", "play", "info"] {
        let help = succeed(&folder, &format!("{command} -h")).out;
        let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        flags.for_each(|flag| assert!(page.contains(flag), "{command} {flag} is not in the manual"));
    }
}

#[test]
fn the_examples_of_the_project_file_build_together() {
    let toml: String = blocks("project-file.md").into_iter().map(|(_, lines)| lines).collect();
    let midi = Midi::new().program(0.0, 73).note(0.0, 1.0, 60).channel(10).note(0.0, 1.0, 42);
    let mut project = Project::new(&toml);
    for path in toml.split('"').skip(1).step_by(2) {
        project = match path.rsplit('.').next() {
            Some("wav") => project.wav(&path.replace('*', "1"), &tone(480.0, 0.5)),
            Some("mid") => project.midi(&path.replace('*', "fill1"), &midi),
            Some("sfz") => project.file(path, "<region> sample=*sine"),
            Some("dsg") => project.file(path, "emit hello"),
            _ => project,
        };
    }
    assert_eq!(project.messages(), "");
    assert!(level(&project.render("0 start level\n0 play outdoors\n0.1 snapshot underwater", 0.5).left) > -30.0);
}
