//! `dalsegno reel`

use dalsegno_tests::*;
use serde_json::Value;

use super::{fail, succeed};

fn clips(project: &Project) -> Vec<Value> {
    let listed: Value = serde_json::from_str(&succeed(project, "reel . -o reel --json").out).unwrap();
    assert_eq!(listed["complete"], true);
    listed["clips"].as_array().unwrap().clone()
}

fn title(clip: &Value) -> String {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    format!("{} {} {}", word(&clip["kind"]), word(&clip["from"]["sequence"]), word(&clip["to"]["sequence"]))
}

fn figure(clip: &Value, name: &str) -> f64 {
    clip[name].as_f64().unwrap()
}

#[test]
fn planted_bad_joins_come_first_each_for_its_own_reason() {
    let toml = "[registers]\nx = {}
        [instruments.sine]\nprogram = 0\nzones = [{ sample = 'even.wav', root = 60, loop = true }]
        [sequences.main]\nstems = { a = 'even.wav' }\nloop = true\nscript = 'main.dsg'
        [sequences.fine]\nstems = { a = 'even.wav' }\nloop = true
        [sequences.clicky]\nstems = { a = 'odd.wav' }\nloop = true
        [sequences.late]\nstems = { a = 'late.wav' }
        [sequences.faint]\nstems = { a = { file = 'even.wav', gain = -18.0 } }\nloop = true
        [sequences.sweet]\nmidi = 'sweet.mid'\nloop = true\nscript = 'sweet.dsg'
        [sequences.sour]\nmidi = 'sour.mid'\n[sequences.fifth]\nmidi = 'fifth.mid'";
    let main = ["fine", "clicky", "late", "faint"]
        .iter()
        .zip(1..)
        .map(|(to, x)| format!("when x == {x} do switch {to} on bar\n"));
    let late = mono(std::iter::repeat_n(0.0, 14_400).chain(tone(300.0, 1.7).channels[0].iter().copied()));
    let held = |key| Midi::new().note(0.0, 4.0, key);
    let project = Project::new(toml)
        .file("main.dsg", main.collect::<String>())
        .file(
            "sweet.dsg",
            "at 1:2\nif x == 1 then switch sour on beat fade 1 s\nif x == 2 then switch fifth on beat fade 1 s",
        )
        .wav("even.wav", &tone(300.0, 2.0))
        .wav("odd.wav", &tone(300.125, 2.0))
        .wav("late.wav", &late)
        .midi("sweet.mid", &held(60))
        .midi("sour.mid", &held(61))
        .midi("fifth.mid", &held(67));
    let clips = clips(&project);
    let titles: Vec<_> = clips.iter().map(title).collect();
    let planted = [
        ("loop clicky clicky", "click", 20.0..90.0),
        ("transition main late", "gap", 0.28..0.32),
        ("transition main faint", "step", -18.5..-17.5),
        ("transition sweet sour", "clash", 0.9..1.1),
    ];
    for (name, measure, range) in planted {
        let rank = titles[..4]
            .iter()
            .position(|it| it == name)
            .unwrap_or_else(|| panic!("{name}: {}", Value::from(&clips[..])));
        assert!(range.contains(&figure(&clips[rank], measure)), "{:#}", clips[rank]);
    }
    for good in ["loop main main", "loop fine fine", "transition main fine", "transition sweet fifth"] {
        let clip = &clips[titles.iter().position(|it| it == good).unwrap_or_else(|| panic!("{good}: {titles:?}"))];
        assert!(["click", "gap", "clash"].iter().all(|it| figure(clip, it) < 0.01), "{clip:#}");
    }
}

#[test]
fn a_clip_is_what_its_timeline_plays_and_comes_from_the_worst_place() {
    let toml = "[registers]\nx = { hold = 0.3 }\n[sequences.main]\nstems = { a = 'main.wav' }\nscript = 'main.dsg'
        [sequences.other]\nstems = { a = 'other.wav' }\n[sequences.sting]\nstems = { a = 'other.wav' }";
    let dipping = tone(300.0, 8.0).channels.remove(0).into_iter().enumerate();
    let dipping = mono(dipping.map(|(at, it)| if at / 96_000 == 2 { it / 10.0 } else { it }));
    let project = Project::new(toml)
        .file("main.dsg", "when x == 1 do switch other on bar\nlabel top\nat 2:1: if x == 2 then call sting\nat 4:3: if x == 3 then goto top")
        .wav("main.wav", &dipping)
        .wav("other.wav", &tone(300.0, 2.0));
    let clips = clips(&project);
    let mut titles: Vec<_> = clips.iter().map(title).collect();
    titles.sort();
    for wanted in ["jump main main", "transition main other", "transition main sting", "transition sting main"] {
        assert!(titles.contains(&wanted.to_owned()), "{titles:?}");
    }
    let clip = clips.iter().find(|it| title(it) == "transition main other").unwrap();
    // The end of each bar, and bar 1 itself when the jump comes while the switch is waiting.
    assert!(clip["from"]["at"] == "3:4" && clip["places"] == 5, "{clip:#}");

    succeed(&project, &format!("render . --timeline {} --bits 16 -o whole.wav", clip["timeline"].as_str().unwrap()));
    let read =
        |name: &str| dalsegno_media::audio::read(&project.path(name), &mut Vec::new()).unwrap().channels.remove(0);
    let (whole, part) = (read("whole.wav"), read(clip["audio"].as_str().unwrap()));
    let start = ((figure(clip, "seconds") - 2.0) * 48e3).round() as usize;
    assert!(part.len() == 192_000 && part[1000..191_000] == whole[start + 1000..start + 191_000]);
}

#[test]
fn names_stay_text_on_the_page_and_are_plain_in_file_names() {
    let toml =
        "[bank]\nname = '<script>&'\n[sequences.'<img src=x onerror=\"a\">']\nstems = { a = 'a.wav' }\nloop = true";
    let project = Project::new(toml).wav("a.wav", &tone(300.0, 2.0));
    let audio = clips(&project)[0]["audio"].as_str().unwrap().to_owned();
    let page = std::fs::read_to_string(project.path("reel/index.html")).unwrap();
    assert!(
        !page.contains("<img") && !page.contains("<script") && page.contains("&lt;img src=x onerror=&quot;a&quot;&gt;")
    );
    assert!(audio.starts_with("reel/001-_img_src_x") && page.contains(&format!("src=\"{}\"", &audio[5..])));
    fail(&project, "reel . -o a.wav", 1, &["a.wav", "cannot"]);
}

#[test]
fn each_label_that_a_switch_enters_at_has_its_clip() {
    let toml = "[registers]\nx = {}\n[sequences.b]\nstems = { a = 'a.wav' }\nscript = 'b.dsg'
        [sequences.main]\nstems = { a = 'a.wav' }\nloop = true\nscript = 'main.dsg'";
    let project = Project::new(toml)
        .wav("a.wav", &tone(300.0, 8.0))
        .file("main.dsg", "when x == 1 do switch b at p on end\nwhen x == 2 do switch b at q on end")
        .file("b.dsg", "at 2:1\nlabel p\nat 3:1\nlabel q");
    let clips = clips(&project);
    let entries = clips.iter().filter(|it| title(it) == "transition main b").map(|it| it["to"]["at"].as_str().unwrap());
    assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(entries)), ["2:1", "3:1"]);
}

#[test]
fn drums_on_any_port_do_not_clash() {
    let toml = "[registers]\nx = {}\n[sequences.b]\nmidi = 'b.mid'
        [sequences.main]\nmidi = 'main.mid'\nloop = true\nscript = 'main.dsg'
        [instruments.kit]\ndrums = true\nprogram = 0\nzones = [{ sample = 'a.wav', root = 60, loop = true }]";
    // A bar of one note on channel 10 of the second port.
    let bar = |key: u8| {
        let track = [0, 0xff, 0x21, 1, 1, 0, 0x99, key, 100, 0x8f, 0, 0x89, key, 0, 0, 0xff, 0x2f, 0];
        [&b"MThd\0\0\0\x06\0\0\0\x01\x01\xe0MTrk\0\0\0\x12"[..], &track].concat()
    };
    let project = Project::new(toml)
        .wav("a.wav", &tone(300.0, 2.0))
        .file("main.mid", bar(60))
        .file("b.mid", bar(61))
        .file("main.dsg", "at 1:2\nif x == 1 then switch b on beat fade 1 s");
    let clips = clips(&project);
    assert_eq!(figure(clips.iter().find(|it| title(it) == "transition main b").unwrap(), "clash"), 0.0);
}
