//! The demo soundbanks: each plays its scene, and is fit to be heard.

mod effects;
mod mastering;

use dalsegno_author::build::Built;
use dalsegno_tests::*;

/// Builds a demo, which must give no warning.
fn demo(name: &str) -> Built {
    let built = built(&in_repository(&format!("soundbanks/{name}")), &Default::default());
    assert_eq!(shown(&built.warnings), "");
    assert!(built.bytes().len() < 1 << 20, "{name} is not compressed");
    built
}

/// Renders a demo's own timeline to its end, and checks the audio.
fn performance(name: &str, built: &Built) -> Rendering {
    let timeline = std::fs::read_to_string(in_repository(&format!("soundbanks/{name}/demo.timeline"))).unwrap();
    let heard = Rendering::of(built, &timeline, options(None));
    assert_eq!(heard.events("error"), [] as [&serde_json::Value; 0]);
    assert!((55 * RATE..75 * RATE).contains(&heard.left.len()), "it should last about a minute");
    mastering::check(name, &heard, &excerpt(built, "", 20.0));
    let quieter = format!("{}\n{timeline}", mastering::turning_down());
    mastering::check_limiting(name, &Rendering::of(built, &quieter, options(None)));
    heard
}

fn excerpt(built: &Built, timeline: &str, seconds: f64) -> Rendering {
    Rendering::of(built, timeline, options(Some(seconds)))
}

/// The measures assume [`RATE`], which is not the `ps1` profile's own.
fn options(seconds: Option<f64>) -> Options {
    Options { seconds, rate: Some(RATE as u32), ..Options::default() }
}

/// The name in each event of one kind, with its time in bars of four beats.
fn in_bars<'a>(heard: &'a Rendering, kind: &str, tempo: f64) -> Vec<(f64, &'a str)> {
    let bars = |frame: usize| (frame as f64 / RATE as f64 * tempo / 240.0 * 1000.0).round() / 1000.0;
    heard.texts(kind, "name").into_iter().map(|(frame, name)| (bars(frame), name)).collect()
}

/// The frame, channel and key of each note.
fn notes(heard: &Rendering) -> Vec<(usize, i64, i64)> {
    let (channels, keys) = (heard.numbers("note_on", "channel"), heard.numbers("note_on", "key"));
    channels.into_iter().zip(keys).map(|((frame, channel), (_, key))| (frame, channel, key)).collect()
}

/// Each value that a register takes.
fn values(heard: &Rendering, register: &str) -> Vec<(usize, i64)> {
    let named = heard.texts("register", "name").into_iter().map(|(_, name)| name == register);
    heard.numbers("register", "value").into_iter().zip(named).filter(|(_, named)| *named).map(|pair| pair.0).collect()
}

#[test]
fn jungle_adds_layers_then_plays_its_stinger_and_changes_area_by_a_fill() {
    let heard = performance("jungle", &demo("jungle"));
    let bar_of = |frame: usize| (frame as f64 / RATE as f64 * 112.0 / 240.0 + 0.001).floor();
    let entry = |channel, key: Option<i64>| {
        let found = notes(&heard).into_iter().find(|note| note.1 == channel && key.is_none_or(|key| note.2 == key));
        bar_of(found.unwrap().0)
    };
    let (bass, surdo, horn) = (entry(1, None), entry(10, Some(87)), entry(3, None));
    assert_eq!([bass, surdo, horn], [3.0, 5.0, 6.0]);

    let jumps = in_bars(&heard, "jump", 112.0);
    assert_eq!([jumps[0], jumps[jumps.len() - 1]], [(8.0, "battle"), (16.0, "calm")]);
    let order = [(0.0, "jungle"), (18.0, "stinger"), (21.0, "fill"), (22.0, "river"), (26.0, "fill"), (27.0, "cave")];
    assert_eq!(in_bars(&heard, "sequence_start", 112.0), order);

    // The pan flute was stopped before the theme's third bar, and takes it up there.
    let resumed = notes(&heard).into_iter().filter(|note| note.1 == 2 && bar_of(note.0) == 19.0);
    assert_eq!(resumed.map(|note| note.2).collect::<Vec<_>>(), [76, 79, 76, 74, 72]);
}

#[test]
fn haunted_climbs_the_diminished_scale_within_the_consoles_memory() {
    let built = demo("haunted");
    assert!(built.bank.resident_length() < 512 * 1024);
    let heard = performance("haunted", &built);
    let loops: Vec<_> = heard.texts("sound_start", "sound");
    let (loops, whispers) = loops.split_at(3);
    assert_eq!(loops, [(0, "breathing"), (0, "heartbeat"), (0, "ghosts")]);
    assert!(whispers.len() > 10 && whispers.iter().all(|(frame, sound)| *sound == "whisper" && *frame > 19 * RATE));

    let enemies = values(&heard, "numberofenemies");
    let written = notes(&excerpt(&built, "", 60.0));
    let mut moved = 0;
    for ((frame, channel, key), (_, _, written)) in notes(&heard).into_iter().zip(written) {
        let count = enemies.iter().rfind(|(since, _)| *since <= frame).map_or(0, |(_, count)| *count as usize);
        let up_the_scale = (written..).filter(|key| key % 3 != 1).nth(count).unwrap();
        assert_eq!(key, if channel == 10 { written } else { up_the_scale }, "at frame {frame}");
        moved += usize::from(key != written);
    }
    assert!(moved > 150, "only {moved} notes moved");
}

#[test]
fn circuit_plays_a_charged_piece_for_15_seconds_and_counts_throughout() {
    let built = demo("circuit");
    let heard = performance("circuit", &built);
    let at = |seconds: usize, name| (seconds * RATE, name);
    assert_eq!(
        heard.texts("sequence_start", "name"),
        [at(0, "main"), at(10, "grid"), at(30, "foundry"), at(50, "summit")]
    );
    assert_eq!(heard.texts("sequence_end", "name")[..3], [at(25, "grid"), at(45, "foundry"), at(65, "summit")]);

    // Three charged pieces of 32 beats, and 26 seconds at 96 a minute.
    let beats = values(&heard, "beats");
    assert_eq!(beats.len(), 3 * 32 + 42);
    assert!(beats.iter().zip((1..=4).cycle()).all(|((_, beat), count)| *beat == count), "{beats:?}");

    let quieter = mastering::turning_down();
    for place in ["tunnel", "skyway", "arcade", "reactor"] {
        let charged =
            excerpt(&built, &format!("{quieter}\n0 set location {place}\n0 set chargedup 1\n0 start main"), 15.1);
        assert_eq!(charged.texts("sequence_end", "name"), [at(15, place)]);
        mastering::check_limiting(place, &charged);
    }
}

#[test]
fn duel_joins_segments_in_time_and_in_layers_and_bridges_by_direction() {
    let built = demo("duel");
    assert_eq!(built.bank.sequences.len(), 220);
    let heard = performance("duel", &built);
    let (melodies, chain): (Vec<_>, Vec<_>) =
        in_bars(&heard, "sequence_start", 132.0).into_iter().partition(|(_, name)| name.contains("melody"));
    let (bridges, grounds): (Vec<_>, Vec<_>) = chain.iter().copied().partition(|(_, name)| name.starts_with("from_"));

    // The stumble at 32.5 seconds is not among them.
    let turns = [
        (6.0, "from_even_to_advantage"),
        (11.0, "from_advantage_to_winning"),
        (16.0, "from_winning_to_advantage"),
        (21.0, "from_advantage_to_pressed"),
        (26.0, "from_pressed_to_losing"),
        (31.0, "from_losing_to_winning"),
    ];
    assert_eq!(bridges, turns);
    for [(start, name), (next, _)] in chain.array_windows() {
        assert_eq!(next - start, if name.starts_with("from_") { 1.0 } else { 2.0 }, "{name} leaves a gap");
    }
    let moods = |segments: &[(f64, &str)]| {
        segments.iter().map(|(bar, name)| (*bar, name.split('_').next().map(String::from))).collect::<Vec<_>>()
    };
    assert_eq!(moods(&melodies), moods(&grounds));
    assert!(melodies.array_windows().chain(grounds.array_windows()).all(|[a, b]| a.1 != b.1), "a segment repeats");
}

#[test]
fn airfield_scatters_life_runs_its_engine_and_annoys_only_one_mechanic() {
    let heard = performance("airfield", &demo("airfield"));
    let starts = heard.texts("sound_start", "sound");
    for scattered in ["songbird", "forest_bird", "flyby"] {
        assert!(starts.iter().any(|(_, sound)| *sound == scattered), "no {scattered}");
    }
    assert!(starts.iter().all(|(frame, sound)| *sound != "forest_bird" || *frame < 16 * RATE));
    let lines: Vec<_> = starts.iter().filter_map(|(_, sound)| sound.strip_prefix("mechanic_")).collect();
    assert_eq!(lines, ["calm", "calm", "annoyed", "annoyed", "angry", "calm", "angry"]);

    // The engine fires 60 times a second, and full throttle is a fifth above that.
    let fourth_harmonic = |seconds| level_at(heard.during(seconds), 4.0 * 60.0 * 1.498);
    let (near, zoomed_out) = (fourth_harmonic(44.0..45.0), fourth_harmonic(48.0..49.0));
    assert!(near > fourth_harmonic(36.0..37.0) + 6.0 && near > zoomed_out + 6.0, "{near} and {zoomed_out} dB");
    let ended = heard.texts("sound_end", "sound").into_iter().find(|(_, sound)| *sound == "engine").unwrap();
    assert_near(ended.0 as f64 / RATE as f64, 60.0 + 2.5, 0.01);
}

#[test]
fn the_aircraft_crosses_from_one_side_to_the_other_and_falls_in_pitch() {
    let heard = excerpt(&demo("airfield"), "0 play flyby", 10.0);
    let sides = |at: usize| [&heard.left, &heard.right].map(|side| &side[at * RATE..(at + 1) * RATE]);
    let [coming, overhead, going] = [2, 4, 7].map(|at| sides(at).map(level));
    assert!((coming[0] - coming[1]) * (going[0] - going[1]) < -9.0, "{coming:?} {going:?}");
    assert!(overhead[0].max(overhead[1]) > coming[0].max(coming[1]) + 6.0);
    let near = usize::from(coming[1] > coming[0]);
    // Twice the Doppler shift of 60 metres a second, a little off its line.
    assert_near(cents(pitch(sides(2)[near]), pitch(sides(7)[1 - near])), 600.0, 30.0);
}

#[test]
fn the_ghosts_whisper_from_both_sides() {
    let heard = excerpt(&demo("haunted"), "0 set numberofenemies 8\n0 play ghosts", 15.0);
    let leans: Vec<_> = heard
        .left
        .chunks(RATE / 4)
        .zip(heard.right.chunks(RATE / 4))
        .map(|(left, right)| level(left) - level(right))
        .collect();
    assert!(leans.iter().any(|lean| *lean > 5.0) && leans.iter().any(|lean| *lean < -5.0), "{leans:.0?}");
}

#[test]
fn airfields_music_ducks_under_a_line_and_comes_back() {
    let built = demo("airfield");
    let (music, line) = ("0 start main\n", "1 play pilot on amy");
    let [both, music, line] = [&format!("{music}{line}"), music, line].map(|timeline| excerpt(&built, timeline, 5.0));
    let change = |seconds: std::ops::Range<f64>| {
        let sides = both.during(seconds.clone()).iter().zip(line.during(seconds.clone()));
        level(&sides.map(|(both, line)| both - line).collect::<Vec<_>>()) - level(music.during(seconds))
    };
    assert_near(change(1.15..1.3), -10.0, 1.5);
    assert_near(change(4.0..5.0), 0.0, 0.1);
}
