//! What `render` measures, its dither, and `convert`'s effects and compressed formats.

use std::process::Command;

use dalsegno_media::audio;
use dalsegno_tests::*;
use serde_json::Value;

use crate::{command, fail, succeed};

fn read(folder: &Project, name: &str) -> Audio {
    audio::read(&folder.path(name), &mut Vec::new()).unwrap()
}

fn scaled(mut audio: Audio, gain: impl Fn(usize) -> f32) -> Audio {
    audio.channels[0].iter_mut().enumerate().for_each(|(frame, sample)| *sample *= gain(frame));
    audio
}

/// The integrated loudness, its range and the true peak, as ffmpeg measures them.
fn by_ffmpeg(folder: &Project, name: &str) -> Option<[f64; 3]> {
    let mut ffmpeg = Command::new(program("ffmpeg")?);
    ffmpeg.current_dir(folder.folder()).args(["-i", name, "-af", "ebur128=peak=true", "-f", "null", "-"]);
    let said = String::from_utf8(ffmpeg.output().unwrap().stderr).unwrap();
    let words: Vec<_> = said.split_once("Summary:").unwrap().1.split_whitespace().collect();
    Some(["I:", "LRA:", "Peak:"].map(|key| words.windows(2).find(|it| it[0] == key).unwrap()[1].parse().unwrap()))
}

/// Converts with effects, whose words must stay together.
#[track_caller]
fn convert(folder: &Project, arguments: &str, effects: &[&str]) -> String {
    let mut command = command(folder, &format!("convert {arguments}"));
    let output = command.args(effects.iter().flat_map(|effect| ["--effect", effect])).output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn render_measures_what_ffmpeg_does() {
    // At a quarter of the rate, with every sample 3 dB under the crest.
    let crests = mono((0..8 * RATE).map(|frame| if frame % 4 < 2 { 0.5 } else { -0.5 }));
    let swell = scaled(crests, |frame| 0.1 + 0.9 * (frame as f32 / (8 * RATE) as f32 * std::f32::consts::PI).sin());
    let folder = Project::new("sequences.main.stems.a = 'a.wav'").wav("a.wav", &stereo(&swell, &swell));
    let run = succeed(&folder, "render . -o out.wav --json");
    let json: Value = serde_json::from_str(&run.out).unwrap();
    let figure = |key: &str| json[key].as_f64().unwrap();
    assert_eq!([figure("seconds"), figure("peak"), figure("limited")], [8.0, -6.02, 0.0]);
    assert_near(figure("true_peak"), -3.01, 0.2);
    assert!(run.errors.contains("dBTP") && run.errors.contains("LUFS"), "{}", run.errors);
    if let Some([lufs, range, true_peak]) = by_ffmpeg(&folder, "out.wav") {
        assert_near(figure("lufs"), lufs, 0.1);
        // The tolerance of EBU Tech 3342. The crate takes a block each second, and ffmpeg ten.
        assert_near(figure("range"), range, 1.0);
        assert_near(figure("true_peak"), true_peak, 0.2);
    }
}

#[test]
fn render_reports_the_limiters_work_and_has_no_level_for_silence() {
    let toml = "bank.ceiling = -3\nsequences.main = { stems.a = 'a.wav', gain = 9.02 }\nsounds.a.samples = 'a.wav'";
    let rising = scaled(tone(440.0, 0.6), |frame| (frame.min(28_799 - frame) as f32 / 4800.0).min(1.0));
    let folder = Project::new(toml).wav("a.wav", &stereo(&rising, &rising)).file("late.timeline", "9 play a");
    let json =
        |more| serde_json::from_str::<Value>(&succeed(&folder, &format!("render . -o out.wav --json {more}")).out);
    let (loud, silent) = (json("").unwrap(), json("--timeline late.timeline --seconds 0.5").unwrap());
    assert_near(loud["limited"].as_f64().unwrap(), 6.0, 0.3);
    assert_near(loud["true_peak"].as_f64().unwrap(), -3.15, 0.15);
    assert!(["peak", "true_peak", "lufs"].iter().all(|key| silent[key].is_null()), "{silent}");
}

#[test]
fn dither_keeps_a_tone_that_rounding_loses() {
    let quiet = "sequences.main = { stems.a = 'a.wav', gain = -70 }\nbuses.master.gain = -24";
    let folder = Project::new(quiet).wav("a.wav", &stereo(&tone(1000.0, 1.0), &tone(1000.0, 1.0)));
    let heard = |more: &str| {
        succeed(&folder, &format!("render . -o out.wav --bits 16 --seconds 1 {more}"));
        read(&folder, "out.wav").channels.remove(0)
    };
    let dithered = heard("--dither");
    assert!(peak(&heard("")) == 0.0 && dithered == heard("--dither --block 77"));
    assert_near(level_at(&dithered, 1000.0), -100.0, 0.5);
    fail(&folder, "render . -o out.wav --dither", 2, &["--bits 16"]);
}

#[test]
fn flac_loses_nothing_and_ogg_keeps_length_loop_and_channels() {
    let looped = Audio { looped: Some(1000..3000), ..stereo(&tone(480.0, 0.2), &noise(1, 9600)) };
    let six = Audio { channels: (1..7).map(|n| tone(30.0 * n as f64, 0.5).channels.remove(0)).collect(), ..mono([]) };
    let folder =
        Project::empty().wav("in/looped.wav", &looped).wav("in/six.wav", &six).wav("in/tick.wav", &noise(2, 5));
    for to in ["flac -o flac", "flac -o deep --bits 24", "ogg -o ogg", "vorbis -o small --quality -1"] {
        succeed(&folder, &format!("convert in --to {to}"));
    }
    for name in ["looped", "six", "tick"] {
        let [wav, flac, deep, ogg] =
            ["in/*.wav", "flac/*.flac", "deep/*.flac", "ogg/*.ogg"].map(|it| read(&folder, &it.replace('*', name)));
        assert!(wav.channels == flac.channels && wav.channels == deep.channels && wav.looped == flac.looped, "{name}");
        assert_eq!((ogg.frames(), &ogg.looped), (wav.frames(), &wav.looped));
    }
    for (channel, n) in read(&folder, "ogg/six.ogg").channels.iter().zip(1..) {
        assert_near(pitch(channel), 30.0 * f64::from(n), 0.5);
    }
    let size = |name| folder.path(name).metadata().unwrap().len();
    assert!(size("small/looped.ogg") < size("ogg/looped.ogg") && size("flac/six.flac") < size("in/six.wav") / 3);
    if let Some(flac) = program("flac") {
        let mut test = Command::new(flac);
        assert!(test.args(["-stw"]).args(files_in(folder.folder(), &["flac"])).status().unwrap().success());
    }
    fail(&folder, "convert in -o out --to flac --bits 32", 2, &["16 or 24"]);
}

#[test]
fn convert_gives_what_the_same_effects_do_on_a_bus() {
    let effects = [
        "{ type = 'highpass', hz = 300 }",
        "{ type = 'compressor', threshold = -30 }",
        "{ type = 'convolution', file = 'room.wav', mix = 0.5 }",
    ];
    let toml = format!("sequences.main.stems.a = 'in/a.wav'\nbuses.music.effects = [{}]", effects.join(", "));
    let folder = Project::new(&toml).wav("in/a.wav", &stereo(&noise(1, 9600), &noise(2, 9600)));
    let folder = folder.wav("room.wav", &scaled(noise(3, 2400), |_| 0.1));
    let call = "in -o out --to wav --bits 32 --job jobs/a.job";
    let said = convert(&folder, call, &["highpass hz=300", effects[1], "convolution file=room.wav mix=0.5"]);
    let (converted, heard) = (read(&folder, "out/a.wav").channels.remove(0), folder.render("", 0.3).left);
    // The response adds 2400 frames, and the filter rings on a little.
    assert!((11_900..13_000).contains(&converted.len()), "{said}");
    assert!(converted.iter().zip(&heard).all(|(a, b)| (a - b).abs() < 1e-5) && peak(&converted) > 0.01);

    assert!(std::fs::read_to_string(folder.path("jobs/a.job")).unwrap().contains("\"../room.wav\""));
    assert!(convert(&folder, "--job jobs/a.job", &[]).contains("0 converted, 1 up to date"));
    let folder = folder.wav("room.wav", &impulse());
    assert!(convert(&folder, "--job jobs/a.job", &[]).contains("1 converted"));
}

#[test]
fn a_loop_stays_seamless_through_effects() {
    let whole = Audio { looped: Some(0..4800), ..tone(220.0, 0.1) };
    let inner = Audio { looped: Some(2400..7200), ..tone(220.0, 0.2) };
    let folder = Project::empty().wav("in/whole.wav", &whole).wav("in/inner.wav", &inner);
    convert(&folder, "in -o out --to wav --ceiling -9", &["delay time=0.033 feedback=0.5", "compressor release=0.02"]);
    assert_eq!(read(&folder, "out/whole.wav").frames(), 4800);
    for name in ["out/whole.wav", "out/inner.wav"] {
        let audio = read(&folder, name);
        let (looped, samples) = (audio.looped.unwrap(), &audio.channels[0]);
        let played = [&samples[looped.start.saturating_sub(100)..looped.end], &samples[looped.clone()]].concat();
        assert!(looped.len() == 4800 && peak(&played) > 0.05 && clicks(&played).is_empty(), "{name}");
    }
}

#[test]
fn a_ceiling_holds_between_samples_while_the_loudness_is_reached() {
    let folder =
        Project::empty().wav("a.wav", &scaled(noise(1, RATE), |frame| if frame % 9600 < 480 { 1.0 } else { 0.3 }));
    succeed(&folder, "convert a.wav -o out --to wav --loudness -12 --ceiling -2");
    if let Some([lufs, _, true_peak]) = by_ffmpeg(&folder, "out/a.wav") {
        assert_near(lufs, -12.0, 0.3);
        assert_near(true_peak, -2.3, 0.4);
    }
}

#[test]
fn a_bad_effect_is_refused_before_anything_is_written() {
    let job =
        |effect| format!("version = 1\ninputs = ['a.wav']\noutput = 'out'\nto = 'wav'\neffects = [\n{effect},\n]");
    for (effect, fault) in [
        ("{ type = 'lowpass', hz = 1 }", "`hz` must be from 10"),
        ("{ type = 'lowpass', drive = 1 }", "no setting `drive`"),
        ("{ type = 'compressor', sidechain = 'voice' }", "no `sidechain`"),
        ("{ type = 'delay', time = '1 beat' }", "no tempo"),
    ] {
        let folder = Project::empty().wav("a.wav", &impulse()).file("a.job", job(effect));
        fail(&folder, "convert --job a.job", 1, &["a.job:6:", fault]);
        assert!(convert(&folder, "a.wav -o out --to wav", &[effect]).contains(fault) && !folder.path("out").exists());
    }
    let folder =
        Project::empty().wav("a.wav", &impulse()).file("a.job", job("{ type = 'convolution', file = 'no.wav' }"));
    fail(&folder, "convert --job a.job", 1, &["no.wav", "cannot be a response"]);
    fail(&folder, "convert a.wav -o out --to wav --effect flanger", 2, &["the types are"]);
}
