//! Lines of dialogue in several languages, their subtitles, and the markers in samples.

mod markers;
mod table;

use dalsegno_tests::*;
use serde_json::json;

const DIALOGUE: &str = "[dialogue]\nlines = 'lines.csv'\naudio = 'vo/{language}/{key}.*'\nlanguages = ['en', 'fr']\n";

const LINES: &str = "key,speaker,en,fr,de
hello,Anna,\"Hello, you.\",Salut.,Hallo.
bye,Anna,Bye.,Adieu.,
wait,Ben,Wait!,,Halt!
";

/// Each recording is a tone of its own. French lacks the audio of `bye`.
fn project(keys: &str) -> Project {
    Project::new(&format!("{DIALOGUE}subtitles = 'de'\n{keys}"))
        .file("lines.csv", LINES)
        .wav("vo/en/hello.wav", &tone(300.0, 0.5))
        .wav("vo/en/bye.wav", &tone(400.0, 0.25))
        .wav("vo/en/wait.wav", &tone(500.0, 0.3))
        .wav("vo/fr/hello.wav", &tone(600.0, 0.75))
        .wav("vo/fr/Wait.WAV", &tone(800.0, 0.4))
}

fn texts(heard: &Rendering) -> Vec<&str> {
    heard.texts("subtitle", "text").into_iter().map(|(_, text)| text).collect()
}

#[test]
fn voice_and_text_change_apart_and_the_first_language_stands_in() {
    let timeline = "0 play hello\n0.2 language fr text de\n1 play hello\n2 play bye\n3 language fr\n3 play wait
        4 language en text fr\n4 play hello";
    for codec in ["pcm", "vorbis", "stream"] {
        let heard = project(&format!("[bank]\ncodec = '{codec}'")).render(timeline, 4.5);
        // The line that is being spoken goes on as it began.
        for (start, hz) in [(0.25, 300.0), (1.5, 600.0), (2.0, 400.0), (3.0, 800.0), (4.0, 300.0)] {
            assert_near(pitch(heard.during(start + 0.02..start + 0.22)), hz, 0.5);
        }
        assert_eq!(texts(&heard), ["Hello, you.", "Hallo.", "Bye.", "Wait!", "Salut."]);
        assert!(heard.events("error").is_empty() && heard.events("interrupted").is_empty());
    }
}

#[test]
fn a_subtitle_has_its_speaker_emitter_and_length_and_an_interruption_comes_before_the_next() {
    let timeline = "0 play hello as a on anna\n0.1 play wait on anna pitch 12\n1 play bye from 0.05\n1.1 stop bye";
    let heard = project("").render(timeline, 1.5);
    let first = json!({
        "frame": 0, "event": "subtitle", "sound": "hello", "handle": "a", "speaker": "Anna", "text": "Hello, you.",
        "seconds": 0.5, "sample": "vo/en/hello.wav", "emitter": "anna", "reason": "the game asked",
    });
    assert_eq!(*heard.events("subtitle")[0], first);
    let seconds: Vec<_> = heard.events("subtitle").iter().map(|it| it["seconds"].as_f64().unwrap()).collect();
    assert_eq!(seconds, [0.5, 0.15, 0.2]);
    assert_eq!(
        heard.texts("interrupted", "reason"),
        [(4800, "anna speaks one line at a time"), (52_800, "it was stopped")]
    );
    let at_once: Vec<_> = heard.trace.iter().filter(|it| it["frame"] == 4800).map(|it| &it["event"]).collect();
    assert_eq!(at_once, ["sound_stolen", "interrupted", "sound_start", "subtitle"]);
}

#[test]
fn every_event_of_a_sound_names_its_emitter_and_its_sample() {
    let toml = "sounds.a = { samples = '?.wav', pick = 'inorder', polyphony = 1, script = 'a.dsg' }
        sounds.b = { samples = '1.wav', cooldown = 9 }";
    let project =
        Project::new(toml).wav("1.wav", &tone(300.0, 0.2)).wav("2.wav", &tone(300.0, 0.2)).file("a.dsg", "emit hi");
    let heard =
        project.render("0 play a on left\n0.1 play a on right\n0.2 remove right\n0.5 play b\n0.6 play b on left", 0.65);
    let facts = |kind| {
        heard
            .events(kind)
            .iter()
            .map(|it| format!("{} {}", it["emitter"], it["sample"]).replace('"', ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(facts("sound_start"), ["left 1.wav", "right 2.wav", "null 1.wav"]);
    assert_eq!([facts("sound_end"), facts("emit")], [["left 1.wav", "right 2.wav"]; 2]);
    assert_eq!([facts("sound_stolen"), facts("sound_blocked")], [["left 1.wav"], ["left null"]]);
}

#[test]
fn a_script_waits_for_each_line_as_long_as_its_language_takes() {
    let keys = "[lists]\ntalk = ['h*', 'wait']\n[sounds.chat]\nscript = 'chat.dsg'";
    let project = project(keys).file("chat.dsg", "play talk[0] and wait\nplay wait and wait\nplay bye");
    for (language, starts) in [("en", [0, 24_000, 38_400]), ("fr", [0, 36_000, 55_200])] {
        let heard = project.render(&format!("0 language {language}\n0 play chat on anna"), 1.5);
        assert_eq!(heard.texts("subtitle", "emitter"), starts.map(|frame| (frame, "anna")));
    }
    let built = project.build();
    let report = dalsegno_check::check("a", &built.bank, &built.checks, &Default::default());
    assert!(report.proven && report.findings.is_empty(), "{:?}", report.findings);
    assert!(project.file("chat.dsg", "play helo").messages().contains("`hello`"));
}

#[test]
fn lines_are_on_the_voice_bus_with_the_keys_of_their_template_or_their_own() {
    let keys = "extends = 'speech'\n[sounds.speech]\ngain = -6\n[sounds.wait]\nextends = 'speech'\nbus = 'sfx'
        [buses.all]\ngain = -1\n[buses.voice]\ngain = -10\nparent = 'all'";
    let heard = project(keys).render("0 play hello\n1 play wait", 1.3);
    assert_near(level(heard.during(0.1..0.3)), -9.03 - 17.0, 0.05);
    assert_near(level(heard.during(1.1..1.2)), -9.03 - 6.0, 0.05);
}

#[test]
fn a_restore_goes_on_in_the_middle_of_a_line_in_its_language() {
    let timeline =
        "0 language fr text de\n0 play hello\n0.25 save a\n0.3 language en\n1 play wait\n1.1 restore a\n2 play wait";
    let heard = project("").render(timeline, 2.3);
    assert_eq!(texts(&heard), ["Hallo.", "Wait!", "Hallo.", "Halt!"]);
    assert_eq!((&heard.events("subtitle")[2]["seconds"], heard.frames("interrupted")), (&json!(0.5), vec![52_800]));
    assert!(heard.during(1.12..1.6) == heard.during(0.27..0.75));
}

#[test]
fn a_line_with_no_recording_is_silent_for_as_long_as_it_takes_to_read() {
    let heard =
        project("").file("lines.csv", format!("{LINES}new,Ben,{}", "word ".repeat(6) + "!")).render("0 play new", 3.0);
    assert_eq!((peak(&heard.left), heard.events("error").len()), (0.0, 0));
    assert_near(heard.frames("sound_end")[0] as f64, 2.1 * 48e3, 2.0);
}

#[test]
fn each_language_is_a_bank_of_its_own_and_its_lacks_are_listed() {
    let built = project("").wav("vo/fr/helo.wav", &impulse()).build();
    let samples =
        |bank: &dalsegno_format::bank::Bank| bank.samples.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    assert_eq!(built.languages.iter().map(|bank| bank.about.name.text()).collect::<Vec<_>>(), ["bank.en", "bank.fr"]);
    assert_eq!(samples(&built.languages[1]), ["vo/fr/hello.wav", "vo/en/bye.wav", "vo/fr/Wait.WAV"]);
    assert!(built.bytes().len() < 2000);
    let lacks: Vec<_> =
        built.lacks.iter().map(|it| format!("{} {} {}", it.language, it.kind, it.keys.join(" "))).collect();
    assert_eq!(lacks, ["fr audio bye", "fr text wait", "de text bye"]);
    let warnings = shown(&built.warnings);
    assert!(
        warnings.contains("`fr` lacks audio for 1 of 3 lines: bye") && warnings.contains("no line: vo/fr/helo.wav")
    );
    assert!(project("budget = '110 kB'").messages().contains("`bank.fr` needs"));
}

#[test]
fn a_key_finds_its_takes_whatever_its_pattern() {
    for (pattern, files, expected) in [
        ("{language}/{key}_*.wav", "en/a_1 en/a_2 en/a_b_1", "en/a_1 en/a_2|en/a_b_1|"),
        ("**/vo_{key}-{language}.wav", "x/y/vo_a-en vo_a_b-en x/vo_a-fr", "x/y/vo_a-en|vo_a_b-en|"),
        ("{language}\\{key}/*", "en/a/1 en/a/2 en/act/a/1", "en/a/1 en/a/2||en/act/a/1"),
        ("./{language}/{key}.wav", "en/A en/act/a", "en/A||en/act/a"),
    ] {
        let toml = format!("dialogue = {{ lines = 'l.csv', audio = '{pattern}', languages = 'en' }}");
        let project = Project::new(&toml).file("l.csv", "key,speaker,en\na\na_b\nact/a");
        let built = files.split(' ').fold(project, |it, name| it.wav(&format!("{name}.wav"), &impulse())).build();
        let (bank, speech) = (&built.languages[0], built.languages[0].speech.as_ref().unwrap());
        let takes = ["a", "a_b", "act/a"].map(|key| {
            let takes = speech.takes_of(dalsegno_format::name::NameId::of(key)).unwrap_or_default().iter();
            takes.map(|it| bank.samples[it.0 as usize].name.replace(".wav", "")).collect::<Vec<_>>().join(" ")
        });
        assert_eq!(takes.join("|"), expected, "{pattern}");
    }
}

#[test]
fn keys_that_make_no_sense_are_errors_on_their_lines() {
    for (from, to, fault) in [
        ("'fr'", "'../fr'", "dalsegno.toml:4:"),
        ("'fr'", "'EN'", "a name of its own"),
        ("{key}", "*", "needs `{key}` once"),
        ("{language}", "en", "needs `{language}`"),
        ("lines.csv", "line.csv", "there is no file"),
        ("]\nlines", "]\nextends = 'nothing'\nlines", "no sound called `nothing`"),
        ("[dialogue]", "sounds.bye.samples = 'vo/en/bye.wav'\n[dialogue]", "lines.csv:3:"),
    ] {
        let messages = project("").file("dalsegno.toml", DIALOGUE.replace(from, to)).messages();
        assert!(messages.contains("error") && messages.contains(fault), "{messages}");
    }
}
