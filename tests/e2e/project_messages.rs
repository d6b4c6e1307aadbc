//! Every message about a project file. In each case `@` marks the place that the message must name.

use dalsegno_author::build::{Options, build};
use dalsegno_tests::*;

fn files() -> Project {
    let sfz = "<region> sample=a.wav";
    let song = Midi::new().marker(0.0, "verse").note(0.0, 1.0, 60);
    let project = Project::empty().wav("a.wav", &tone(480.0, 0.1)).wav("sfx/hit.wav", &impulse()).file("one.sfz", sfz);
    project
        .midi("a.mid", &song)
        .midi("seg/a.mid", &song)
        .wav("empty.wav", &mono([]))
        .wav("quiet.wav", &steady(0.0, 0.001))
}

/// Each case is a project file with `|` for its line ends, then words that the first message must hold.
#[track_caller]
fn assert_messages(are_errors: bool, cases: &[(&str, &[&str])]) {
    let (mut project, mut wrong) = (files(), String::new());
    for (marked, words) in cases {
        let marked = marked.replace('|', "\n");
        project = project.file("dalsegno.toml", marked.replace('@', ""));
        let outcome = build(project.folder(), &Options::default());
        let failed = outcome.is_err();
        let messages = outcome.map_or_else(|messages| messages, |built| built.warnings);
        let place = marked.split_once('@').map(|(before, _)| {
            (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1)
        });
        let is_right = |first: &dalsegno_author::Message| {
            let said = format!("{} {} {}", first.file, first.text, first.help.as_deref().unwrap_or(""));
            first.line_column == place && words.iter().all(|word| said.contains(word))
        };
        if failed != are_errors || messages.len() != 1 || !is_right(&messages[0]) {
            wrong += &format!("\n{marked}\nshould give {words:?}, but gave:\n{}", shown(&messages));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn syntax() {
    assert_messages(
        true,
        &[
            ("[buses.a]|gain = @-3,5", &["`-3,5` has a decimal comma", "write `-3.5`"]),
            ("[instruments.a]|envelope = { attack = @0,01, decay = 1 }", &["decimal comma", "`0.01`"]),
            ("[sounds.a]|bus = @sfx", &["in quotes"]),
            ("```toml@|[bank]|```", &["Markdown"]),
            ("[buses.a]|gain = 1|@gain = 2", &["duplicate key"]),
        ],
    );
}

#[test]
fn keys_types_and_ranges() {
    assert_messages(
        true,
        &[
            ("[@sound.a]", &["unknown key `sound`", "did you mean `sounds`?"]),
            ("[sounds.a]|@gian = 1", &["unknown key `gian` in `sounds.a`", "did you mean `gain`?"]),
            ("[sounds.a]|@volume = 1", &["did you mean `gain`?"]),
            ("[players.a]|@zzz = 1", &["the keys here are commands, script, sequence"]),
            ("[snapshots.a]|sfx = { @lowpas = 1 }", &["`snapshots.a.sfx`", "`lowpass`?"]),
            ("[sounds.a]|pick = @'norepaet'", &["`\"random\"`, `\"norepeat\"` or `\"inorder\"`", "`norepeat`?"]),
            ("[buses.a]|gain = @nan", &["a number from -144 to 48, not nan"]),
            ("[sounds.a]|gain = [0, @inf]", &["`sounds.a.gain[1]`"]),
            ("[sounds.a]|cooldown = @-1", &["from 0 to 3600, not -1"]),
            ("[sounds.a]|pan = @[-1,0,5]", &["a list of 2, not a list of 3", "decimal comma"]),
            ("[buses.a]|gain = @'0,5'", &["decimal comma"]),
            ("[buses.a]|gain = @'3'", &["leave out the quotes"]),
            ("[bank]|voices = @1.5", &["a whole number from 1 to 4096"]),
            ("[bank]|name = @''", &["`bank.name` must be text"]),
            ("[registers]|a = { default = @128 }", &["from 0 to 127"]),
            ("[lists]|a = [@9999999999]", &["`lists.a[0]`"]),
            ("[curves]|a = [[0, @1e300]]", &["`curves.a[0][1]`"]),
            ("@[transitions]|on = 'bar'", &["[[transitions]]"]),
            ("[buses.a]|duck = @{ gain = -3 }", &["needs the key `by`"]),
        ],
    );
}

#[test]
fn names() {
    assert_messages(
        true,
        &[
            ("[registers]|rpm = {}|@RPM = {}", &["`RPM` and `rpm` are one name"]),
            ("[registers]|@'' = {}", &["cannot be empty"]),
            ("[registers]|a = { values = { x = 0, @X = 1 } }", &["one name"]),
            ("[registers]|a = { values = { cave = 0 }, default = @'cav' }", &["not among the `values`", "`cave`?"]),
            ("[sounds.a]|samples = 'a.wav'|bus = @'sxf'", &["there is no bus called `sxf`", "`sfx`?"]),
            ("[sounds.step]|[sounds.b]|extends = @'stpe'", &["no sound called `stpe` to extend", "`step`?"]),
            ("[sounds.a]|extends = @'b'|[sounds.b]|extends = 'A'", &["`a` extends itself: a -> b -> a"]),
            ("[instruments.a]|extends = @'a'", &["the instrument `a` extends itself: a -> a"]),
            ("[snapshots.a]|@musik = { gain = 0 }", &["no bus called `musik`", "`music`?"]),
        ],
    );
}

#[test]
fn paths_and_samples() {
    let played = |options: &str| format!("[samples]|{options}|[sounds.a]|loop = true|samples = ['a.wav', 'quiet.wav']");
    assert_messages(
        true,
        &[
            ("[sounds.a]|samples = [@'sfx/hti.wav']", &["there is no file `sfx/hti.wav`", "`hit.wav`?"]),
            ("[sounds.a]|samples = @'sfx'", &["`sfx` is a folder"]),
            ("[sounds.a]|samples = @'sfx/*.ogg'", &["no file matches `sfx/*.ogg`"]),
            ("[sounds.a]|samples = 'empty.wav'", &["empty.wav", "holds no audio"]),
            ("[samples.@'b.wav']", &["there is no file `b.wav`"]),
            ("[samples.'a.wav']|loop = @[9, 9]", &["the second is greater"]),
            (&played("'a.wav' = { loop = [0, 4801] }"), &["a.wav", "frame 4801", "only 4800 frames"]),
            (&played("'quiet.wav' = { loop = 'auto' }"), &["quiet.wav", "finds no loop"]),
            ("[bank]|profile = 'ps1'|[samples.'a.wav']|codec = @'pcm'", &["has no `pcm`"]),
            ("[bank]|profile = 'ps1'|voices = @25", &["24 voices at most"]),
            ("[bank]|voices = 8|music_voices = @9", &["more than the bank's 8 voices"]),
        ],
    );
}

#[test]
fn sounds_and_buses() {
    let leaf = "|[sounds.b]|samples = 'a.wav'|[sounds.c]|extends = 'b'|[registers]|r = {}|[curves]|k = [[0, 0]]";
    let scatter = "{ sound = 'b', density = 1 },".repeat(dalsegno_format::bank::MAX_SCATTER);
    let ducks = "{ by = 'sfx' },".repeat(dalsegno_format::bank::MAX_DUCKS);
    assert_messages(
        true,
        &[
            ("[sounds.@a]|samples = 'a.wav'|loop = true|chain = true", &["not both"]),
            ("[sounds.a]|samples = 'a.wav'|weights = @[1, 2]", &["2 weights for 1 samples"]),
            ("[sounds.a]|samples = 'a.wav'|distance = @{ near = 200 }", &["`far` (100) must lie beyond `near` (200)"]),
            ("[sounds.@a]|scatter = { sound = 'a', density = 1 }", &["`a` plays itself: a -> a"]),
            (
                &format!("[sounds.a]|blend = {{ register = 'r', sounds = {{ b = 1, @c = 1 }} }}{leaf}"),
                &["both stand at 1"],
            ),
            (
                &format!("[sounds.a]|scatter = {{ sound = 'b', density = 1, curve = @'k' }}{leaf}"),
                &["needs a `register`"],
            ),
            (&format!("[sounds.a]|scatter = [{scatter} @{{ sound = 'b', density = 1 }}]{leaf}"), &["others at most"]),
            (&format!("[buses.a]|duck = [{ducks} @{{ by = 'sfx' }}]"), &["others at most"]),
            ("[buses.@a]|parent = 'b'|[buses.b]|parent = 'a'", &["`a` feeds itself: a -> b -> a"]),
            ("[buses.master]|parent = @'sfx'", &["`master` is the root"]),
            ("[buses.music]|duck = { by = @'master' }", &["under its own sounds"]),
        ],
    );
}

#[test]
fn tables_for_scripts() {
    let long = format!("[lists]|@a = [{}]", "0,".repeat(65_537));
    assert_messages(
        true,
        &[
            ("[curves]|@a = []", &["has no points"]),
            ("[curves]|a = [[5, 0], @[4, 1]]", &["x falls from 5 to 4"]),
            ("[lists]|@a = []", &["1 to 65536 elements"]),
            (&long, &["1 to 65536 elements"]),
            ("[lists]|a = [1, @'b']", &["names or numbers, not both"]),
            ("[lists]|a = [@'b*']", &["matches `b*`"]),
            ("[pitchmaps.@a]|root = 'C'", &["one of `scale`, `steps` and `table`"]),
            ("[pitchmaps.a]|scale = @'dorain'", &["no scale called `dorain`", "`dorian`?"]),
            ("[pitchmaps.a]|scale = 'major'|root = @'H'", &["`H` is not a note"]),
            ("[pitchmaps.a]|steps = @[2, 2, 1, 2, 2, 2, 1]", &["must rise", "[0, 2, 4, 5, 7, 9, 11]"]),
            ("[pitchmaps.a]|table = @[1, 2]", &["a list of 128, not a list of 2"]),
        ],
    );
}

#[test]
fn instruments() {
    let zone = |keys: &str| format!("[instruments.a]|program = 0|zones = [{keys}]");
    let streamed = zone("{ sample = 'a.wav' }") + "|[sequences.a]|midi = 'a.mid'|[samples.'a.wav']|codec = 'stream'";
    assert_messages(
        true,
        &[
            ("[instruments.@a]|program = 1", &["needs `zones` or a `file`"]),
            ("[instruments.@a]|zones = { sample = 'a.wav' }", &["needs a `program`"]),
            ("[instruments.@a]|file = 'one.sfz'|zones = { sample = 'a.wav' }", &["not both"]),
            ("[instruments.@a]|preset = 'x'", &["no `file`"]),
            ("[instruments.@a]|drums = true|bank = 1", &["has no `bank`"]),
            ("[instruments.a]|file = 'one.sfz'|preset = @'oen'", &["has no preset `oen`", "`one`?"]),
            ("[instruments.a]|file = 'one.sfz'|[instruments.@b]|file = 'one.sfz'", &["both claim program 0"]),
            (&zone("{ sample = 'a.wav', keys = @[9, 3] }"), &["write [3, 9]"]),
            (&zone("@{ sample = 'a.wav', key = 1, keys = [1, 1] }"), &["`key` or `keys`"]),
            (&zone("@{ sample = 'a.wav', loop = true, oneshot = true }"), &["never end"]),
            (&streamed, &["an instrument plays `a.wav`, so it cannot be a stream"]),
        ],
    );
}

#[test]
fn sequences_and_transitions() {
    let transition = |keys: &str| format!("[sequences.main]|midi = 'a.mid'|[[transitions]]|{keys}");
    let stems: String = (0..257).map(|stem| format!("s{stem} = 'a.wav',")).collect();
    assert_messages(
        true,
        &[
            ("[sequences.@a]|tempo = 90", &["needs `midi`, `stems` or `bars`"]),
            ("[sequences.a]|bars = 1|meter = @'4/3'", &["`4/3` is not a metre"]),
            ("[sequences.@a]|bars = 100000|meter = '255/1'", &["lasts too long"]),
            ("[sequences.@a]|pickup = 1|stems = { a = 'a.wav' }", &["end before its pickup"]),
            (&format!("[sequences.@a]|bars = 1|stems = {{ {stems} }}"), &["256 parts at most"]),
            ("[sequences.@'**/*.mid']", &["`seg/a.mid` and `a.mid` would both be called `a`"]),
            ("[sequences.@'b.mid']", &["there is no file `b.mid`"]),
            ("[players.@a]", &["needs a `sequence` or a `script`"]),
            (&transition("to = @'mian'"), &["no sequence called `mian`", "`main`?"]),
            (&transition("from = @'x*'"), &["no sequence matches `x*`"]),
            (&transition("on = @'bra'"), &["bar"]),
            (&transition("fade = @-1"), &["0 to 3600 seconds"]),
            (&transition("at = @'vers'"), &["has a label `vers`", "`verse`?"]),
        ],
    );
}

#[test]
fn warnings() {
    assert_messages(
        false,
        &[
            ("[sounds.@a]|gain = 1", &["plays nothing"]),
            ("[samples.@'amb/*.wav']|mono = true", &["no file matches `amb/*.wav`"]),
        ],
    );
}

#[test]
fn what_is_just_within_a_limit_builds() {
    let stems: String = (0..256).map(|stem| format!("s{stem} = 'a.wav',")).collect();
    let scatter = "{ sound = 'b', density = 1 },".repeat(dalsegno_format::bank::MAX_SCATTER);
    let ducks = "{ by = 'sfx' },".repeat(dalsegno_format::bank::MAX_DUCKS);
    let toml = format!(
        "lists.a = [{}]\nsequences.a.stems = {{ {stems} }}\nbuses.a.duck = [{ducks}]
        sounds = {{ a.scatter = [{scatter}], b = {{ samples = 'a.wav', loop = true }} }}\nsamples.'a.wav'.loop = [0, 4800]",
        "0,".repeat(65_536)
    );
    assert_eq!(files().file("dalsegno.toml", toml).messages(), "");
}

#[test]
fn the_limits_on_zones_and_on_a_sounds_samples_hold_from_both_sides() {
    let zones = |count| format!("[instruments.a]\nprogram = 0\nzones = [{}]", "{ sample = 'a.wav' },".repeat(count));
    let samples = |count| format!("sounds.a.samples = [{}]", "'a.wav',".repeat(count));
    let messages = |toml: String| Project::new(&toml).wav("a.wav", &impulse()).messages();
    assert_eq!([zones(16_384), samples(65_536)].map(messages), ["", ""]);
    assert!(messages(zones(16_385)).contains("16384 zones at most"));
    assert!(messages(samples(65_537)).contains("65536 samples at most"));
}

#[test]
fn deep_nesting_is_refused_and_a_long_chain_of_extends_is_not() {
    assert!(Project::new(&format!("lists.a = {}", "[".repeat(100_000))).messages().starts_with("error"));
    let chain: String = (0..5000).map(|link| format!("s{link}.extends = 's{}'\n", link + 1)).collect();
    let project = files().file("dalsegno.toml", format!("[sounds]\n{chain}s5000.samples = 'a.wav'"));
    assert_eq!(project.build().bank.sounds[0].samples.len(), 1);
}

#[test]
fn all_errors_come_at_once_up_to_a_hundred() {
    for mistake in ["gian = 0", "samples = 'b.wav'"] {
        let errors = |count: usize| {
            let toml: String = (0..count).map(|n| format!("[sounds.s{n}]\n{mistake}\n")).collect();
            build(Project::new(&toml).folder(), &Options::default()).unwrap_err().len()
        };
        assert_eq!([errors(3), errors(500)], [3, 100]);
    }
}

#[test]
fn what_would_be_hidden_or_lost_is_named() {
    assert_messages(true, &[("[registers]|@Beat = {}", &["the music's position"])]);
    let project =
        Project::new("[sequences.main]\nmidi = 'a.mid'\nbars = 1").midi("a.mid", &Midi::new().notes(0.0, 1.0, 60..66));
    assert!(project.messages().contains("2 of the notes of `main` begin after these bars"));
}
