//! A project with much of everything, and long names.

use dalsegno_tests::{Midi, Project, noise, tone};

const MIX: &str = "
[bank]
name = 'the_siege_of_the_northern_citadel'
ceiling = -1.0
[buses.music]
gain = -3.0
sends = { great_hall_reverb = -18.0 }
effects = [
  { type = 'compressor', threshold = -36.0, knee = 6.0 },
  { type = 'bell', name = 'room_for_the_dialogue', hz = 2500, gain = -5.0, q = 1.2 },
  { type = 'highshelf', hz = 8000, gain = 4.0 },
  { type = 'highpass', hz = 40 },
  { type = 'delay', time = '3/4 beat', mix = 0.1 },
]
duck = { by = 'voice' }
[buses.great_hall_reverb]
effects = [{ type = 'reverb', preset = 'hall' }]
[buses.radio]
parent = 'voice'
sends = { great_hall_reverb = -9.0, weapons_of_the_defenders_1 = -144.0 }
effects = [{ type = 'highpass', hz = 300 }, { type = 'distortion', drive = 12.0, mix = 0.5 }]
[dialogue]
lines = 'lines.csv'
audio = 'vo/{language}/{key}.*'
languages = ['en', 'fr']
[curves]
how_far_the_gate_muffles_the_courtyard = [[0, 300], [64, 2500], [127, 16000]]
[sequences.'seg/*.mid']
[sequences.main]
midi = 'main.mid'
stems = { orchestra_full_mix_with_the_choir = 'stem.wav', percussion = 'stem.wav' }
loop = true
[[transitions]]
from = 'main'
to = '*_1*'
[sounds.wind_over_the_battlements]
samples = 'wind.wav'
loop = true
bus = 'ambience'
gain = -20.0
";

/// It has `count` sequences, 128 registers and so many `notes` in each of the eight tracks of `main`.
pub fn large(count: usize, notes: usize) -> Project {
    let numbered = |count: usize, line: &dyn Fn(usize) -> String| (1..=count).map(line).collect::<String>();
    let toml = [
        MIX.to_owned(),
        numbered(18, &|n| format!("[buses.weapons_of_the_defenders_{n}]\nparent = 'sfx'\ngain = -{n}.0\n")),
        numbered(8, &|n| format!("[snapshots.inside_the_keep_on_floor_{n}]\nmusic = {{ trim = -{n}.0 }}\n")),
        numbered(60, &|n| format!("[sounds.footstep_on_wet_flagstones_{n:02}]\nsamples = 'sfx/footsteps/hit.wav'\n")),
        "[registers]\nstate_of_the_siege = { values = { quiet = 0, skirmish = 1, the_outer_wall_has_fallen_at_last_to_them = 2 } }\n".into(),
        "gate_is_open = {}\nspeed_of_the_wind = { local = true }\n".into(),
        numbered(125, &|n| format!("defenders_left_on_the_north_wall_{n} = {{ doc = 'Counted once a second' }}\n")),
    ];
    let tune = |notes: usize| (0..notes).map(|note| 48 + (note * 7 % 36) as u8);
    let script = "#every beat do set defenders_left_on_the_north_wall_1 beat";
    let filter =
        "#bind bus ambience lowpass to how_far_the_gate_muffles_the_courtyard(defenders_left_on_the_north_wall_2 + 40)";
    let main = Midi::new()
        .marker(0.0, script)
        .marker(0.0, filter)
        .marker(0.0, "#when gate_is_open do play wind_over_the_battlements");
    let main = main.marker(0.0, "the_long_wait_before_the_dawn").marker(4.0, "first_assault").marker(5.0, "ladders");
    let main = (1..=8).fold(main, |midi, channel| {
        let track = midi.track(&format!("violins_of_the_second_orchestra_{channel}"), channel);
        track.velocity(50).program(0.0, 12).notes(0.0, 0.5, tune(notes).map(|key| key + channel))
    });
    let (segment, hit) = (Midi::new().program(0.0, 12).notes(0.0, 0.25, tune(notes / 7)), tone(700.0, 0.3));
    let mut stem = noise(1, 200_000);
    stem.channels[0].iter_mut().enumerate().for_each(|(at, sample)| *sample *= 0.5 - (at % 24_000) as f32 / 48_000.0);
    let project =
        Project::new(&toml.concat()).midi("main.mid", &main).wav("stem.wav", &stem).wav("wind.wav", &noise(2, 9600));
    let project =
        project.wav("sfx/footsteps/hit.wav", &hit).wav("vo/en/warning.wav", &hit).wav("vo/fr/warning.wav", &hit);
    let project = project
        .file("lines.csv", "key,speaker,en,fr\nwarning,Captain,They have brought up the ladders!,Les échelles !\n");
    (1..count).fold(project, |project, n| project.midi(&format!("seg/assault_on_the_eastern_tower_{n}.mid"), &segment))
}
