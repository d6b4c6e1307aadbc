//! Reading timelines, and rendering from them.

use dalsegno_perform::{Input, Performance, Timeline};

use super::*;

fn until_silent(timeline: &str) -> Rendering {
    Rendering::of(built(), timeline, Options::default())
}

fn outcome(options: Options) -> String {
    let rendered = dalsegno_perform::render(&Input::bytes("game.dsb", bank()).unwrap(), &options);
    rendered.map_or_else(|errors| shown(&errors), |rendered| format!("{} frames", rendered.report.frames))
}

fn refusal(timeline: &str) -> String {
    match Timeline::parse("test.timeline", timeline) {
        Ok(timeline) => outcome(Options { timeline: Some(timeline), ..Options::default() }),
        Err(errors) => shown(&errors),
    }
}

#[test]
fn times_land_on_their_frames_in_any_order_and_at_any_rate() {
    let text = "0.5 play tick\n1001f play tick\n0 play tick\n750ms play tick\n1e-1 play tick\n1 s play tick";
    assert_eq!(onsets(&until_silent(text).left), [0, 1001, 4800, 24_000, 36_000, 48_000]);
    let slower = Rendering::of(built(), text, Options { rate: Some(44_100), ..Options::default() });
    assert_eq!(slower.frames("sound_start"), [0, 1001, 4410, 22_050, 33_075, 44_100]);
}

#[test]
fn a_render_ends_with_its_last_sound_whatever_the_block() {
    let text = "0 start other\n0.2 play shot\n0.2 snapshot muffled\n0.9 save a\n0.9001 restore a";
    let [first, others @ ..] = [1, 97, 256, 96_000]
        .map(|block| Rendering::of(built(), text, Options { block: Some(block), ..Options::default() }));
    assert!(others.iter().all(|other| *other == first));
    assert!(first.left.len() > 48_000 && (first.left.last() != Some(&0.0) || first.right.last() != Some(&0.0)));
    assert_eq!(until_silent("0.5 play alone").left.len(), 28_000);
    assert_eq!(until_silent("0 play tick\n2 set x 1").left.len(), 96_000);
    assert_eq!(until_silent("0 play hum\n1000f end\n1 play tick").left.len(), 1000);
}

#[test]
fn a_short_render_is_the_start_of_a_long_one() {
    let text = "0 start main\n0 bus master gain 30\n23990f play shot\n24010f play shot";
    let [short, long] = [0.5, 1.0]
        .map(|seconds| Rendering::of(built(), text, Options { seconds: Some(seconds), ..Options::default() }));
    assert_same_bits(&short.left, &long.left[..24_000]);
    assert_eq!(short.frames("sound_start"), [23_990]);
}

#[test]
fn what_would_never_end_is_refused() {
    for text in ["0 start main", "0 play hum", "0 play hum as h\n1 stop h\n2 play hum"] {
        assert!(refusal(text).contains("never end") && refusal(text).contains("--seconds"), "{text}");
    }
    assert!(outcome(Options::default()).contains("never end"));
    assert!(refusal("0 start main\n0 play hum\n1 stop main\n1 stop sfx").ends_with("frames"));
}

#[test]
fn a_timeline_as_people_type_it_plays_the_same() {
    let clean = "0 set place 2\n0 start other\n0.25 play hum as h on \"big troll\"\n0.25 move \"big troll\" 1 0 -2\n\
                 0.5 set h.rpm 90\n0.5 set \"big troll\".rpm 3\n0.75 stop h fade 0.25 s";
    let typed = "\u{feff}# my test\r\n\r\n0\tSET Place = Cave;\r\n0s Start Other// go\r\n  .25 play hum on “big troll” as H\r\n\
                 0.250 move \"Big Troll\" 1.0, 0, −2\r\n500 ms set h.RPM=90\r\n0.5\u{a0}set \"big troll\".\"rpm\" 3\r36000f stop h fade 250ms ";
    let (clean, typed) = (until_silent(clean), until_silent(typed));
    assert_same_bits(&clean.right, &typed.right);
}

#[test]
fn each_mistake_is_shown_with_its_place_and_a_hint() {
    let cases = [
        ("start main", "1:1", "is not a time"),
        ("1,5 start main", "1:1", "with a point"),
        ("-1 start main", "1:1", "is not a time"),
        ("nan start main", "1:1", "is not a time"),
        ("1e30 start main", "1:6", "at most"),
        ("0", "1:1", "expected a call"),
        ("0 strat main", "1:3", "did you mean `start`?"),
        ("\n0 play tikc", "2:8", "did you mean `tick`?"),
        ("0 set place cvae", "1:13", "did you mean `cave`?"),
        ("0 set x 1,5", "1:9", "neither a number"),
        ("0 play hum pan 2", "1:3", "from -1 to 1"),
        ("0 set x", "1:7", "expected a value"),
        ("0 play hum as left\n1 stop lfet", "2:8", "did you mean `left`?"),
        ("0 switch other on baar", "1:19", "did you mean `bar`?"),
        ("0 switch other on 0 bars", "1:19", "from 1 to"),
        ("0 stop main fade 1/0 s", "1:18", "expected a length"),
        ("0 move troll 1 NaN 0", "1:16", "a number"),
        ("0 bus sfx reverb 2", "1:3", "from 0 to 1"),
        ("0 pause main main", "1:14", "unexpected `main`"),
        ("0 play \"tick", "1:8", "not closed"),
        ("1 save a\n0 restore a", "2:11", "nothing has been saved"),
        ("0 restore bytes 00ff", "1:3", "save"),
        ("0 load absent.dsb", "1:8", "cannot load"),
        ("0 unload game\n1 play tick", "2:8", "no sound named `tick`"),
        ("engine rate 5", "1:13", "from 8000"),
        ("engine version 2", "1:16", "newer"),
    ];
    for (text, place, hint) in cases {
        let said = refusal(text);
        assert!(said.contains(&format!("test.timeline:{place}")) && said.contains(hint), "{text}\n{said}");
    }
    assert_eq!(refusal(&"nonsense\n".repeat(100_000)).matches("error").count(), 20);
}

#[test]
fn set_writes_before_the_first_line_and_is_checked() {
    let with = |name: &str, value: &str| Options {
        set: vec![(name.into(), value.into())],
        seconds: Some(0.1),
        ..Options::default()
    };
    assert_eq!(Rendering::of(built(), "", with("Place", "cave")).numbers("note_on", "key"), [(0, 63)]);
    assert_eq!(Rendering::of(built(), "0 play probe", with("x", "1")).texts("emit", "name"), [(0, "one")]);
    assert!(outcome(with("plaec", "1")).contains("did you mean `place`?"));
    assert!(outcome(with("rpm", "1")).contains("local"));
    assert!(outcome(Options { seconds: Some(f64::NAN), ..Options::default() }).contains("--seconds"));
}

#[test]
fn a_sink_that_fails_stops_the_render() {
    let options = Options { seconds: Some(80_000.0), ..Options::default() };
    let performance = or_fail(Performance::new(&Input::bytes("game.dsb", bank()).unwrap(), &options));
    let failure = performance.render(&mut |_| Err(std::io::ErrorKind::StorageFull.into()), None);
    assert!(matches!(failure, Err(dalsegno_perform::Failure::Audio(_))));
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig::with_cases(500))]
    #[test]
    fn no_line_panics(words in proptest::collection::vec(
        "set|stop|switch|restore|bytes|silence|part|fade|on|main|x|h\\.|\\.|\"é\"|\"\\\\u\\{|@1|é.é|1\\.é|[0-9./#é\"-]{1,4}", 0..7
    )) {
        let timeline = Timeline::parse("t", &format!("0 {}\n{}", words.join(" "), words.concat()));
        let timeline = timeline.or_else(|_| Timeline::parse("t", &format!("0 {}", words.join(" ")))).ok();
        static INPUT: std::sync::LazyLock<Input> = std::sync::LazyLock::new(|| Input::bytes("b", bank()).unwrap());
        let checked = Performance::new(&INPUT, &Options { timeline, ..Options::default() });
        proptest::prop_assert!(checked.err().is_none_or(|errors| shown(&errors).contains("t:1:")));
    }
}

#[test]
fn a_grid_where_an_emitter_stands_is_warned_of() {
    let warnings = |text: &str| {
        let options = Options { timeline: Some(or_fail(Timeline::parse("t", text))), ..Options::default() };
        shown(or_fail(Performance::new(&Input::bytes("game.dsb", bank()).unwrap(), &options)).warnings())
    };
    for grid in ["beat", "Bar", "marker", "end", "now"] {
        let said = warnings(&format!("0 start main\n1 play tick as t on {grid}"));
        assert!(said.contains(&format!("`{grid}` is taken for an emitter")) && said.contains("t:2:21"), "{said}");
    }
    assert_eq!(warnings("0 play tick on \"beat\"\n0 move bar 1 2 3\n0 play tick on bar\n0 play tick on troll"), "");
}
