//! Who gives way when there are too many.

use super::*;

/// Loops named after their pitch, `a` at 100 Hz and so on, each with keys of its own.
fn loops(head: &str, keys: &[&str]) -> Project {
    let sound = |((keys, name), number)| format!("[sounds.{name}]\nsamples = 'long{number}.wav'\n{keys}\n");
    let toml: String = keys.iter().zip('a'..).zip(1..).map(sound).collect();
    let add =
        |project: Project, number: usize| project.wav(&format!("long{number}.wav"), &quiet(100.0 * number as f64));
    (1..=keys.len()).fold(Project::new(&format!("{head}\n{toml}")), add)
}

/// Two seconds of a tone that is 12 dB below the usual, so that several stay clear of the limiter.
fn quiet(hz: f64) -> Audio {
    mono(tone(hz, 2.0).channels[0].iter().map(|sample| sample / 4.0))
}

/// The sounds that are heard around a time, by their letters.
fn audible(heard: &Rendering, at: f64) -> String {
    let is_heard =
        |(_, number): &(char, u32)| level_at(heard.during(at - 0.1..at + 0.1), 100.0 * f64::from(*number)) > -70.0;
    ('a'..).zip(1..=6).filter(is_heard).map(|(name, _)| name).collect()
}

#[test]
fn steal_fades_the_oldest_out() {
    let heard = loops("", &["polyphony = 2"])
        .render("0 play a as h1\n0.1013 play a as h2\n0.2031 play a as h3\n0.3 play a", 1.0);
    assert_eq!(heard.texts("sound_stolen", "handle"), [(9749, "h1"), (14_400, "h2")]);
    assert_eq!(heard.frames("sound_end"), [9749 + 240, 14_400 + 240]);
    assert!(heard.texts("sound_stolen", "reason")[0].1.contains("polyphony is 2"));
    assert_smooth(&heard);
}

#[test]
fn block_refuses_the_newest_until_there_is_room() {
    let heard = loops("", &["polyphony = 1\nlimit = 'block'"]).render("0 play a\n1 play a\n2.1 play a", 3.0);
    assert_eq!((heard.frames("sound_start"), heard.frames("sound_blocked")), (vec![0, 100_800], vec![RATE]));
    assert_near(level(heard.during(1.1..1.9)), CENTRED - 12.04, 0.05);
}

#[test]
fn a_bus_limits_all_that_is_on_and_below_it() {
    let timeline = "0 play a\n0 play b\n0.1 play d\n0.5013 play c";
    for (limit, expected) in [("steal", "bcd"), ("block", "abd")] {
        let head = format!("[buses.sfx]\npolyphony = 2\nlimit = '{limit}'\n[buses.inner]\nparent = 'sfx'");
        let heard = loops(&head, &["", "bus = 'inner'", "bus = 'inner'", "bus = 'ambience'"]).render(timeline, 1.0);
        assert_eq!(audible(&heard, 0.8), expected);
        assert_smooth(&heard);
    }
}

#[test]
fn the_engine_steals_by_priority_then_audibility_then_age() {
    let cases = [
        (["priority = 90\ngain = -20.0", "priority = 10", "", ""], "acd"),
        (["", "", "gain = -20.0", ""], "abd"),
        (["", "", "", ""], "bcd"),
        (["", "", "", "priority = 10"], "abc"),
    ];
    for (keys, expected) in cases {
        let heard = loops("[bank]\nvoices = 3", &keys).render("0 play a\n0.1 play b\n0.2 play c\n0.5013 play d", 1.0);
        assert_eq!(audible(&heard, 0.8), expected, "{keys:?}");
        assert_smooth(&heard);
    }
}

fn with_music(bank: &str, midi: &Midi, keys: &[&str]) -> Project {
    let head = format!(
        "[bank]\n{bank}\n[sequences.main]\nmidi = 'main.mid'\npriority = 10
        [instruments.sine]\nprogram = 0\nenvelope = {{ attack = 0.005, release = 20.0 }}
        zones = [{{ key = 60, sample = 'e.wav' }}, {{ key = 61, sample = 'f.wav' }}, {{ key = 62, sample = 'long1.wav' }}]"
    );
    loops(&head, keys).midi("main.mid", midi).wav("e.wav", &quiet(500.0)).wav("f.wav", &quiet(600.0))
}

#[test]
fn a_released_note_gives_way_before_an_older_and_quieter_one() {
    let midi = Midi::new().velocity(60).note(0.0, 4.0, 60).velocity(127).note(0.5, 0.25, 61).note(1.0, 3.0, 62);
    let heard = with_music("voices = 2", &midi, &[""]).render("", 1.0);
    assert_eq!((audible(&heard, 0.39), audible(&heard, 0.8)), ("ef".into(), "ae".into()));
}

#[test]
fn music_keeps_and_takes_back_its_reserved_voices() {
    let midi = Midi::new().note(0.0, 4.0, 60).note(2.0, 2.0, 61);
    let timeline = "0 start main\n0.1 play a\n0.2 play b\n0.3 play c\n1.3 play d";
    let heard = with_music("voices = 3\nmusic_voices = 2", &midi, &["priority = 127"; 4]).render(timeline, 2.0);
    assert_eq!([0.7, 1.15, 1.6].map(|at| audible(&heard, at)), ["bce", "cef", "def"]);
    let heard = with_music("voices = 3\nmusic_voices = 0", &midi, &["priority = 127"; 4]).render(timeline, 2.0);
    assert_eq!(audible(&heard, 0.7), "abc");
}

#[test]
fn a_loop_that_is_crowded_out_or_too_far_to_hear_comes_back_in_the_right_place() {
    let toml = "[bank]\nvoices = 1\n[sounds.bed]\nsamples = 'bed.wav'\nloop = true\npitch = 1.3
        [sounds.shot]\nsamples = '900.wav'\npriority = 100";
    let project = sounds(toml).wav("bed.wav", &noise(3, 10_007));
    let straight = project.render("0 play bed on e\n0 move e 0 0 0", 2.0);
    for lines in ["0.5 play shot", "0.3 move e 0 0 900\n0.7 move e 0 0 0"] {
        let heard = project.render(&format!("0 play bed on e\n0 move e 0 0 0\n{lines}"), 2.0);
        assert!(heard.during(0.52..0.58) != straight.during(0.52..0.58));
        assert!(heard.during(0.75..2.0) == straight.during(0.75..2.0), "{lines}");
        assert_eq!(heard.frames("sound_stolen"), [0; 0]);
    }
}

#[test]
fn a_loop_that_cannot_be_heard_takes_no_voice() {
    let project = loops("[bank]\nvoices = 1", &["loop = true\npriority = 127", ""]);
    let heard = project.render("0 move far 0 0 900\n0 play a on far\n0.1 play b", 1.0);
    assert_eq!(audible(&heard, 0.5), "b");
}
