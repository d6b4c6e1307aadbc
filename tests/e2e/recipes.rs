//! Each recipe is read from docs/recipes.md, given tones for its files, and listened to.

use dalsegno_tests::*;

const PAGE: &str = include_str!("../../docs/recipes.md");

/// The block of this language under a heading.
fn block(title: &str, language: &str) -> String {
    let section = PAGE.split("\n## ").find(|section| section.lines().next() == Some(title)).unwrap();
    section.split("```").find_map(|block| block.strip_prefix(language)).unwrap().to_owned()
}

/// With a tone for each file: its name, its Hz and its seconds.
fn project(title: &str, files: &[(&str, f64, f64)]) -> Project {
    files
        .iter()
        .fold(Project::new(&block(title, "toml")), |all, (name, hz, seconds)| all.wav(name, &tone(*hz, *seconds)))
}

fn hear(title: &str, project: Project, seconds: f64) -> Rendering {
    let built = project.build();
    assert_eq!(shown(&built.warnings), "");
    project.render(&block(title, "timeline"), seconds)
}

fn hear_tones(title: &str, files: &[(&str, f64, f64)], seconds: f64) -> Rendering {
    hear(title, project(title, files), seconds)
}

/// The level of one tone for a tenth of a second.
fn at(heard: &Rendering, seconds: f64, hz: f64) -> f64 {
    level_at(heard.during(seconds..seconds + 0.1), hz)
}

fn are_heard<const N: usize>(heard: &Rendering, seconds: f64, tones: [f64; N]) -> [bool; N] {
    tones.map(|hz| at(heard, seconds, hz) > -30.0)
}

#[test]
fn every_recipe_has_a_test() {
    for title in PAGE.lines().filter_map(|line| line.strip_prefix("## ")) {
        assert!(include_str!("recipes.rs").contains(&format!("\"{title}\"")), "{title}");
    }
}

#[test]
fn an_intro_plays_once_and_a_loop_for_ever() {
    let (title, parts) = ("An intro and a loop", [(300.0, 1.0), (500.0, 1.5), (700.0, 0.5)]);
    let track = mono(parts.into_iter().flat_map(|(hz, seconds)| tone(hz, seconds).channels.remove(0)));
    let heard = hear(title, project(title, &[]).wav("title.wav", &track), 4.2);
    assert_near(pitch(heard.during(0.5..0.9)), 300.0, 0.1);
    assert_near(pitch(heard.during(1.1..4.2)), 500.0, 0.1);
    assert_eq!((heard.frames("jump"), clicks(heard.during(1.1..4.2))), (vec![120_000, 192_000], vec![]));
}

#[test]
fn layers_fade_in_by_intensity() {
    let files = [("pad.wav", 200.0, 2.0), ("drums.wav", 500.0, 2.0), ("brass.wav", 900.0, 2.0)];
    let heard = hear_tones("Layers by intensity", &files, 4.2);
    let layers = [0.0, 2.5, 4.1].map(|seconds| are_heard(&heard, seconds, [200.0, 500.0, 900.0]));
    assert_eq!(layers, [[true, false, false], [true, true, false], [true; 3]]);
    assert_near(at(&heard, 1.45, 500.0) - at(&heard, 2.5, 500.0), -12.0, 0.5);
}

#[test]
fn combat_comes_on_the_beat_and_the_calm_goes_on_where_it_was() {
    let heard = hear_tones("Explore and combat", &[("explore.wav", 300.0, 4.0), ("combat.wav", 700.0, 4.0)], 3.8);
    assert_eq!(heard.texts("sequence_start", "name"), [(0, "explore"), (48_000, "combat"), (144_000, "explore")]);
    assert_near(at(&heard, 1.0, 700.0), at(&heard, 2.0, 700.0), 0.2);
    assert!(heard.numbers("beat", "beat").contains(&(144_000, 3)));
    assert_eq!(are_heard(&heard, 3.6, [300.0, 700.0]), [true, false]);
}

#[test]
fn each_state_has_its_track() {
    let files = [("music/menu.wav", 300.0, 4.0), ("music/forest.wav", 500.0, 4.0), ("music/castle.wav", 700.0, 4.0)];
    let heard = hear_tones("A track for each state", &files, 3.0);
    assert_eq!(heard.texts("sequence_start", "name"), [(0, "menu"), (33_600, "castle"), (96_000, "forest")]);
    assert_eq!(are_heard(&heard, 2.8, [300.0, 500.0, 700.0]), [false, true, false]);
}

const THEME_AND_STING: [(&str, f64, f64); 2] = [("theme.wav", 300.0, 4.0), ("sting.wav", 700.0, 0.5)];

#[test]
fn a_stinger_lands_on_the_beat_over_the_music() {
    let heard = hear_tones("A stinger over the music", &THEME_AND_STING, 1.2);
    assert_eq!(heard.texts("sound_start", "sound")[1], (48_000, "sting"));
    assert_eq!([0.85, 1.0].map(|it| are_heard(&heard, it, [300.0, 700.0])), [[true, false], [true, true]]);
}

#[test]
fn a_stinger_takes_the_place_of_the_music() {
    let heard = hear_tones("A stinger in place of the music", &THEME_AND_STING, 2.1);
    let tones = [0.85, 1.1, 1.6].map(|seconds| are_heard(&heard, seconds, [300.0, 700.0]));
    assert_eq!(tones, [[true, false], [false, true], [true, false]]);
    assert_eq!(heard.numbers("beat", "beat").last(), Some(&(96_000, 4)));
}

#[test]
fn a_coin_rings_in_key() {
    let chords = [(0.0, [48, 52, 55]), (2.0, [50, 53, 57])];
    let midi = chords
        .iter()
        .fold(Midi::new(), |midi, (at, keys)| keys.iter().fold(midi, |it, key| it.note(*at * 2.0, 4.0, *key)));
    let title = "A coin that rings in key";
    let heard = hear(title, project(title, &[("coin.wav", 4000.0, 0.3)]).midi("theme.mid", &midi), 2.8);
    // C and then A, where the file is just above B.
    assert_eq!(
        [0.55, 2.55].map(|it| are_heard(&heard, it, [4186.0, 4000.0, 3520.0])),
        [[true, false, false], [false, false, true]]
    );
}

#[test]
fn each_walker_has_a_surface() {
    let names = ["steps/grass1.wav", "steps/grass2.wav", "steps/stone1.wav"];
    let heard = hear_tones("Footsteps by surface", &names.map(|name| (name, 500.0, 0.1)), 0.6);
    let mut steps: Vec<_> = heard.texts("sound_start", "sample").into_iter().map(|(_, sample)| sample).collect();
    steps.retain(|sample| !sample.is_empty());
    assert!(steps.len() == 3 && steps[1] == names[2] && steps[0] != steps[2], "{steps:?}");
    assert!(steps[0].contains("grass") && steps[2].contains("grass") && peak(heard.during(0.2..0.3)) > 0.1);
}

#[test]
fn a_gun_ends_in_its_tail() {
    let heard = hear_tones("A gun with a tail", &[("gun_loop.wav", 200.0, 0.1), ("gun_tail.wav", 900.0, 0.4)], 1.1);
    let tones = [0.35, 0.6, 0.95].map(|seconds| are_heard(&heard, seconds, [200.0, 900.0]));
    assert_eq!(tones, [[true, false], [false, true], [false, false]]);
}

#[test]
fn an_engine_revs_with_no_step() {
    let heard = hear_tones("An engine", &[("engine/idle.wav", 100.0, 0.5), ("engine/roar.wav", 300.0, 0.5)], 1.0);
    assert_near(pitch(heard.during(0.2..0.5)), 100.0, 0.1);
    assert_near(pitch(heard.during(0.75..1.0)), 600.0, 0.1);
    assert_eq!(clicks(heard.during(0.1..1.0)), [0; 0]);
}

#[test]
fn a_radio_keeps_the_middle_of_a_voice() {
    let title = "A radio voice";
    let heard = hear(title, project(title, &[]).wav("pilot.wav", &noise(1, 24_000)), 0.5);
    let band =
        |hz: f64| (0..20).map(|step| level_at(heard.during(0.1..0.4), hz + 4.0 * f64::from(step))).sum::<f64>() / 20.0;
    assert!(band(1200.0) > band(40.0) + 10.0 && band(1200.0) > band(12_000.0) + 20.0);
}

#[test]
fn a_line_is_spoken_and_subtitled_in_each_language() {
    let title = "Dialogue in two languages";
    let project = project(title, &[("vo/en/hello.wav", 300.0, 0.3), ("vo/fr/hello.wav", 700.0, 0.3)]);
    let heard = hear(title, project.file("lines.csv", block(title, "csv").trim_start()), 1.3);
    assert_eq!(heard.texts("subtitle", "text"), [(0, "Hello."), (48_000, "Salut.")]);
    assert_eq!([0.1, 1.1].map(|it| are_heard(&heard, it, [300.0, 700.0])), [[true, false], [false, true]]);
}

#[test]
fn a_pause_menu_stills_the_world() {
    let files = [("theme.wav", 300.0, 2.0), ("alarm.wav", 700.0, 0.1), ("click.wav", 1500.0, 0.2)];
    let heard = hear_tones("A pause menu", &files, 2.0);
    let tones = [0.3, 0.85, 1.8].map(|seconds| are_heard(&heard, seconds, [700.0, 1500.0]));
    assert_eq!(tones, [[true, false], [false, true], [true, false]]);
    assert_near(at(&heard, 1.2, 300.0) - at(&heard, 1.8, 300.0), -9.0, 0.2);
}

#[test]
fn water_dulls_a_sound_and_gives_it_back() {
    let heard = hear_tones("Under water", &[("alarm.wav", 4000.0, 0.1)], 2.1);
    let [above, under, again] = [0.3, 1.3, 2.0].map(|seconds| at(&heard, seconds, 4000.0));
    assert!(under < above - 20.0 && (again - above).abs() < 2.0, "{above} {under} {again}");
}

#[test]
fn mastering_holds_the_ceiling() {
    let heard = hear_tones("Mastering", &[("blast.wav", 200.0, 0.5)], 0.5);
    assert_near(20.0 * peak(&heard.left).log10(), -1.2, 0.2);
}
