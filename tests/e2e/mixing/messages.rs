//! What is said of a mistake in the mix, and where.

use super::*;

/// `@` marks the place that the one error must name, and `|` ends a line.
#[test]
fn a_project_is_refused_at_the_line_that_is_wrong() {
    let on_a = |effects: &str| format!("[buses.a]|effects = [{effects}]");
    let snapshot = |change: &str| format!("[buses.a]|effects = [{{ type = 'bell' }}]|[snapshots.s]|a = {{ {change} }}");
    let cases = [
        (on_a("{ type = @'bel' }"), "did you mean `bell`"),
        (on_a("@{ hz = 300 }"), "needs the key `type`"),
        (on_a("{ type = 'bell', @freq = 300 }"), "did you mean `hz`"),
        (on_a("{ type = 'bell', hz = @nan }"), "from 10 to 20000"),
        (on_a("{ type = 'bell', gain = @-100 }"), "from -48 to 48"),
        (on_a("{ type = 'lowpass', @gain = 3 }"), "lowpass has no setting `gain`; it has hz, q"),
        (on_a("{ type = 'bell', @sidechain = 'sfx' }"), "no setting `sidechain`"),
        (on_a("{ type = 'reverb', preset = 'ps1_hall', @decay = 3 }"), "it has gain, mix"),
        (on_a("{ type = 'delay', time = @'1 bar' }"), "beats, not bars"),
        (on_a("{ type = 'delay', time = @'5 s' }"), "from 0.001 to 4"),
        (on_a("{ type = 'bell' }, @{ type = 'bell' }"), "give one a `name`"),
        (on_a("{ type = 'bell', name = @'gain' }"), "a key of its bus"),
        (on_a("@{ type = 'convolution' }"), "needs the `file`"),
        (on_a("{ type = 'convolution', file = @'gone.wav' }"), "gone.wav"),
        (on_a("{ type = 'convolution', file = @'silent.wav' }"), "it is silent"),
        (on_a("{ type = 'convolution', file = @'long.wav' }"), "20 s at most"),
        (on_a("{ type = 'convolution', file = @'text.wav' }"), "cannot be a response"),
        (on_a("{ type = 'compressor', sidechain = @'vioce' }"), "did you mean `voice`"),
        (on_a("{ type = 'compressor', sidechain = @'master' }"), "master -> a -> master"),
        (on_a("{ type = 'compressor', sidechain = @'a' }"), "a -> a"),
        ("[buses.a]|sends = { @b = 0 }|[buses.b]|parent = 'a'".into(), "`a` feeds itself: a -> b -> a"),
        ("[buses.master]|sends = { @sfx = 0 }".into(), "master -> sfx -> master"),
        ("[buses.@sfx]|parent = 'a'|[buses.a]|parent = 'sfx'".into(), "sfx -> a -> sfx"),
        ("[buses.sfx]|parent = 'a'|duck = { by = @'a' }|[buses.a]".into(), "duck under its own sounds"),
        ("[buses.a]|sends = { sfx = @30 }".into(), "from -144 to 24"),
        ("[sounds.s]|samples = 'long.wav'|sends = { @cave = 0 }".into(), "no bus called `cave`"),
        ("[bank]|ceiling = @1.0".into(), "from -24 to 0"),
        (snapshot("@bel = { gain = 1 }"), "did you mean `bell`"),
        (snapshot("bell = { gain = @50 }"), "from -48 to 48"),
        (snapshot("@trimm = -6"), "did you mean `trim`"),
        (snapshot("sends = { @sfx = -6 }"), "has no send to `sfx`"),
        ("[snapshots.s]|room = @'ps1_hall'".into(), "cannot fade"),
    ];
    let long = Audio { rate: 1000.0, ..mono([0.1; 21_000]) };
    let mut project =
        Project::empty().wav("silent.wav", &steady(0.0, 0.01)).wav("long.wav", &long).file("text.wav", "no");
    let mut wrong = String::new();
    for (marked, words) in cases {
        let marked = marked.replace('|', "\n");
        project = project.file("dalsegno.toml", marked.replace('@', ""));
        let before = marked.split_once('@').unwrap().0;
        let place = format!(":{}:{}", before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().len() + 1);
        let said = project.messages();
        if !said.contains(&place) || !said.contains(words) || said.matches("error").count() != 1 {
            wrong += &format!("\n{marked}\nshould give `{words}` at {place}, but gave:\n{said}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_script_is_told_what_a_bus_has() {
    for (script, words) in [
        ("bus radio presence.gian -6", "did you mean `presence.gain`"),
        ("sweep bus sfx presence.hz to 800 over 1 s", "the bus `sfx` has no setting `presence.hz`"),
        ("bus radio presence.q 40.5", "40.5 is out of range, and acts as 30"),
        ("bus radio presence.gain -6 dB", "unit, which is left out"),
    ] {
        let said = project(&format!("{RADIO}[sounds.knob]\nscript = 'knob.dsg'")).file("knob.dsg", script).messages();
        assert!(said.contains(words) && said.contains("knob.dsg:1:"), "{said}");
    }
}
