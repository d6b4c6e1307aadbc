//! Each script in `tests/language` states what playing it must give.
//!
//! It belongs to the sequence `main`, unless it says `//: player` or `//: sound`. Other `//:` lines are the game's calls.
//! `//= SECONDS EVENT ...` lists every `emit`, and every event of each other kind that it mentions, to the frame.
//! `//~ SECONDS DB` is the level there, against that at the start.

use dalsegno_tests::*;

const PROJECT: &str = r#"
registers = { x = {}, y = { out = true }, place = { values = { jungle = 0, cave = 1 } } }
curves = { ramp = [[0, 0], [10, 100]] }
lists = { numbers = [10, 20, 30], places = ["early", "late"], maps = ["triad"] }
pitchmaps.triad = { root = "C", steps = [0, 4, 7] }
snapshots.quiet = { music = { gain = -6.0 } }
samples."tone.wav" = { loop = true }
sounds.hit = { samples = "hit.wav" }
sequences.other = { midi = "other.mid" }
sequences.sting = { midi = "sting.mid" }
instruments.loud = { program = 0, zones = [{ sample = "tone.wav", root = 60 }] }
instruments.soft = { extends = "loud", program = 1, gain = -6.0 }
"#;

/// Four bars at 120: a long note in each, and one drum.
fn project(owner: &str, script: &str) -> Project {
    let bars = |midi: Midi| {
        [60, 62, 64, 65].into_iter().zip(0..).fold(midi, |midi, (key, bar)| midi.note(f64::from(bar) * 4.0, 3.0, key))
    };
    let own = match owner {
        "player" => "sequences.main = { midi = 'main.mid' }\nplayers.main = { script = 'test.dsg' }",
        "sound" => "sequences.main = { midi = 'main.mid' }\nsounds.voice = { script = 'test.dsg' }",
        _ => "sequences.main = { midi = 'main.mid', script = 'test.dsg' }",
    };
    Project::new(&format!("{PROJECT}{own}"))
        .file("test.dsg", script)
        .midi(
            "main.mid",
            &bars(Midi::new().track("lead", 1)).track("drums", 10).velocity(1).note(0.0, 0.1, 36).end(16.0),
        )
        .midi("other.mid", &Midi::new().marker(8.0, "middle").end(16.0))
        .midi("sting.mid", &Midi::new().end(2.0))
        .wav("tone.wav", &tone(440.0, 0.1))
        .wav("hit.wav", &tone(880.0, 0.25))
}

/// How what a script gave differs from what it states.
fn faults(script: &str) -> String {
    let stated = |mark: &'static str| script.lines().filter_map(move |line| line.strip_prefix(mark));
    let owner = stated("//: ").find(|line| ["player", "sound"].contains(line)).unwrap_or("sequence");
    let start = if owner == "sound" { "0 play voice" } else { "0 start main" };
    let timeline: Vec<_> = std::iter::once(start).chain(stated("//: ").filter(|line| *line != owner)).collect();
    let options =
        Options { seconds: Some(8.1), quality: Some(dalsegno::Quality::Linear), dry: true, ..Options::default() };
    let rendering = project(owner, script).render_with(&timeline.join("\n"), options);

    let mut faults = String::new();
    let kinds = stated("//= ").filter_map(|line| line.split(' ').nth(1)).chain(["emit", "error"]);
    for kind in kinds.collect::<std::collections::BTreeSet<_>>() {
        let describe = |event: &&serde_json::Value| {
            let fields = ["name", "sound", "channel", "key", "value"].into_iter().filter_map(|field| event.get(field));
            let fields: String = fields.map(|value| format!(" {value}").replace('"', "")).collect();
            format!("{} {kind}{fields}", event["frame"].as_f64().unwrap() / RATE as f64)
        };
        let given: Vec<_> = rendering.events(kind).iter().map(describe).collect();
        let wanted: Vec<_> = stated("//= ").filter(|line| line.split(' ').nth(1) == Some(kind)).collect();
        if given != wanted {
            faults += &format!("  wanted {wanted:?}\n  got    {:?}\n", &given[..given.len().min(20)]);
        }
    }
    let level_at = |seconds: f64| level(rendering.during(seconds..seconds + 0.2));
    for (seconds, wanted) in stated("//~ ").filter_map(|line| line.split_once(' ')) {
        let given = level_at(seconds.parse().unwrap()) - level_at(0.25);
        if (given - wanted.parse::<f64>().unwrap()).abs() > 0.15 {
            faults += &format!("  wanted {wanted} dB at {seconds}, got {given:.2}\n");
        }
    }
    faults
}

#[test]
fn each_script_does_what_it_states() {
    let (mut count, mut wrong) = (0, String::new());
    for path in in_repository("tests/language").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let script = std::fs::read_to_string(&path).unwrap();
        assert!(script.contains("//=") || script.contains("//~"), "{} states nothing", path.display());
        let faults = faults(&script);
        wrong += &if faults.is_empty() { faults } else { format!("{}\n{faults}", path.display()) };
        count += 1;
    }
    assert!(count > 0 && wrong.is_empty(), "\n{wrong}");
}
