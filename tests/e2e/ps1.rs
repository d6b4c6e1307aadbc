//! ADPCM voices, the `ps1` profile, and the console's files.

use std::path::Path;
use std::process::Command;

use dalsegno::Quality;
use dalsegno_author::build;
use dalsegno_media::audio;
use dalsegno_media::ps1::{self, Decoder, Layout, vag};
use dalsegno_tests::*;

/// One instrument on a looped 480 Hz tone, whose root is key 60.
fn organ(bank: &str, envelope: &str, midi: &Midi) -> Project {
    let toml = format!(
        "bank = {{ name = 'game', {bank} }}\nsequences.main.midi = 'a.mid'
        [instruments.organ]\nprogram = 0\nenvelope = {{ {envelope} }}\nzones = [{{ sample = 'a.wav', root = 60 }}]"
    );
    Project::new(&toml).wav("a.wav", &Audio { looped: Some(333..633), ..tone(480.0, 0.05) }).midi("a.mid", midi)
}

fn dry(project: &Project, timeline: &str, seconds: f64, rate: u32, quality: Option<Quality>) -> Rendering {
    let options = Options { seconds: Some(seconds), rate: Some(rate), quality, dry: true, ..Options::default() };
    project.render_with(timeline, options)
}

fn ffmpeg(file: &Path) -> Option<Vec<i16>> {
    let output =
        Command::new(program("ffmpeg")?).args(["-v", "error", "-i"]).arg(file).args(["-f", "s16le", "-"]).output();
    let output = output.unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)).collect())
}

#[test]
fn an_adpcm_voice_is_decoded_exactly_from_a_bank_three_and_a_half_times_smaller() {
    let audio = stereo(&noise(1, 28_000), &tone(700.0, 28_000.0 / 48_000.0));
    let project = Project::new("samples.'a.wav'.codec = 'adpcm'\nsounds.a.samples = 'a.wav'").wav("a.wav", &audio);
    let bank = project.build().bank;
    let blocks = bank.resident(&bank.samples[0].bytes);
    assert_eq!(blocks.len() as f64 * 3.5, 2.0 * 2.0 * 28_000.0);
    let out = project.render("0 play a", 0.6);
    for (blocks, played) in blocks.as_chunks().0.chunks(1000).zip([&out.left, &out.right]) {
        let decoded = Decoder::Console.decode(blocks, &mut [0, 0]);
        assert!(decoded.iter().zip(played).all(|(&sample, played)| f32::from(sample) / 32768.0 == *played));
    }
}

#[test]
fn an_awkward_loop_plays_in_tune_and_without_a_click_in_both_profiles() {
    for profile in ["modern", "ps1"] {
        let toml = format!(
            "bank.profile = '{profile}'\nsamples.'*'.codec = 'adpcm'\nsounds.a = {{ samples = 'a.wav', loop = true }}"
        );
        let project = Project::new(&toml).wav("a.wav", &Audio { looped: Some(17..1017), ..tone(480.0, 0.05) });
        let out = dry(&project, "0 play a", 2.0, 48_000, None);
        assert_eq!(clicks(out.during(0.01..2.0)), [0_usize; 0], "{profile}");
        assert_near(cents(pitch(out.during(1.0..2.0)), 480.0), 0.0, 0.5);
        assert!(sinad(out.during(1.5..2.0)) > 55.0, "{profile}: {}", sinad(out.during(1.5..2.0)));
    }
}

#[test]
fn the_profile_has_24_voices_and_the_consoles_rate_and_pitch_limit() {
    let chord = (40..70).fold(Midi::new().velocity(30), |midi, key| midi.note(0.0, 2.0, key));
    let project = organ("profile = 'ps1'", "", &chord);
    assert_eq!(project.render("", 0.01).rate, 44_100);
    let out = dry(&project, "", 1.0, 48_000, None);
    let sounds = |key: &i32| level_at(out.during(0.1..0.9), 480.0 * (f64::from(key - 60) / 12.0).exp2()) > -60.0;
    assert_eq!((40..70).filter(sounds).count(), 24);

    // The register stops at 0x3fff, which plays 176,389 frames a second.
    let project = organ("profile = 'ps1'", "", &Midi::new().note(0.0, 2.0, 96));
    let highest = 480.0 * 176_389.0 / project.build().bank.samples[0].rate;
    assert_near(cents(pitch(dry(&project, "", 1.0, 48_000, None).during(0.1..0.9)), highest), 0.0, 0.1);
}

#[test]
fn the_profile_dulls_the_treble_as_the_consoles_interpolation_does() {
    for (hz, loss) in [(5000.0, 0.7), (10_000.0, 2.6), (15_000.0, 5.3)] {
        let toml = "bank.profile = 'ps1'\nsounds.a.samples = 'a.wav'";
        let project = Project::new(toml).wav("a.wav", &tone_at(44_100.0, hz, 0.2));
        let [console, clean] =
            [None, Some(Quality::Sinc)].map(|quality| dry(&project, "0 play a", 0.2, 44_100, quality));
        assert_near(level(clean.during(0.05..0.15)) - level(console.during(0.05..0.15)), loss, 0.1);
    }
}

#[test]
fn the_profile_sustains_on_the_consoles_sixteen_levels() {
    let held = |profile, sustain| {
        let project = organ(profile, &format!("decay = 0.05, sustain = {sustain}"), &Midi::new().note(0.0, 2.0, 60));
        level(dry(&project, "", 1.0, 48_000, None).during(0.5..0.9))
    };
    assert_near(held("profile = 'modern'", 0.27) - held("profile = 'modern'", 0.51), -5.52, 0.05);
    assert_near(held("profile = 'ps1'", 0.27) - held("profile = 'ps1'", 0.51), -6.02, 0.05);
}

#[test]
fn ffmpeg_gives_exactly_the_samples_that_we_predict_for_it() {
    let square = mono((0..5000).map(|frame| if frame / 37 % 2 == 0 { 1.0 } else { -1.0 }));
    let short_loop = Audio { looped: Some(5..25), ..tone(2400.0, 0.01) };
    for audio in [noise(3, 5000), square, short_loop, Audio { looped: Some(17..1017), ..tone(480.0, 0.05) }] {
        let packed =
            ps1::pack(&audio, &ps1::Options { decoder: Decoder::Ffmpeg, layout: Layout::Voice, ..Default::default() });
        let file = vag::write_voice("a", &packed);
        let Some(decoded) = ffmpeg(&Project::empty().file("a.vag", &file).path("a.vag")) else { return };
        assert!(decoded == Decoder::Ffmpeg.decode(file[48..].as_chunks().0, &mut [0, 0]));
        assert!(decoded[28..].starts_with(&Decoder::Ffmpeg.decode(packed.channels().next().unwrap(), &mut [0, 0])));
    }
}

#[test]
fn a_vag_from_elsewhere_differs_from_ffmpegs_reading_only_by_rounding_and_plays_as_a_sample() {
    let Some(path) = corpus("psn00bsdk/3dfx.vag") else { return };
    let mut warnings = Vec::new();
    let ours = audio::read(&path, &mut warnings).unwrap();
    assert_eq!((ours.rate, ours.frames(), &ours.looped, warnings), (44_100.0, 398_776, &None, vec![]));
    let project = Project::new("sounds.a.samples = 'a.vag'").file("a.vag", std::fs::read(&path).unwrap());
    let out = dry(&project, "0 play a", 2.0, 44_100, None);
    assert_near(level(&out.left), level(&ours.channels[0][..88_200]) - 3.01, 0.02);
    let Some(theirs) = ffmpeg(&path) else { return };
    let differences = ours.channels[0].iter().zip(theirs).map(|(ours, theirs)| ours - f32::from(theirs) / 32768.0);
    assert!(peak(&differences.collect::<Vec<_>>()) * 32768.0 <= 102.0);
}

/// Exports a bank, and builds its first SEQ on its VAB. Also gives the warnings.
fn round_trip(original: &build::Built) -> (build::Built, String) {
    let export = dalsegno_media::export::export("game", &original.bank).unwrap();
    let folder = export.files.iter().fold(Project::empty(), |folder, (name, bytes)| folder.file(name, bytes));
    let options = build::Options { soundfont: Some(folder.path(&export.files[0].0)), script: None };
    (built(&folder.path(&export.files[2].0), &options), shown(&export.warnings))
}

/// Renders both, and checks that they start and end the same notes on the same frames.
fn compare(original: &build::Built, back: &build::Built, seconds: f64) -> [Rendering; 2] {
    let options = || Options {
        seconds: Some(seconds),
        rate: Some(48_000),
        quality: Some(Quality::Cubic),
        dry: true,
        ..Options::default()
    };
    let renderings = [original, back].map(|built| Rendering::of(built, "", options()));
    for kind in ["note_on", "note_off"] {
        let [first, second] = renderings.each_ref().map(|out| {
            let fields =
                |event: &&serde_json::Value| ["frame", "channel", "key", "velocity"].map(|f| event[f].as_i64());
            let mut notes: Vec<_> = out.events(kind).iter().map(fields).collect();
            notes.sort_unstable();
            notes
        });
        assert!(first.len() > 4);
        assert_eq!(first, second, "{kind}");
    }
    renderings
}

#[test]
fn an_export_read_back_plays_the_same_notes_at_the_same_pitch_and_level() {
    let midi = (Midi::new().note(0.0, 1.0, 60).marker(1.0, "#loop 3").velocity(70).note(1.0, 1.0, 67))
        .control(2.0, 7, 80)
        .tempo(2.0, 100.0)
        .bend(2.0, 4096)
        .note(2.0, 1.0, 48)
        .marker(3.0, "#loop end")
        .track("second", 3)
        .control(0.0, 10, 20)
        .note(3.0, 1.0, 72)
        .note(4.0 + 1.0 / 3.0, 1.0, 55);
    let original = organ("profile = 'ps1'", "attack = 0.02, decay = 0.1, sustain = 0.5, release = 0.05", &midi).build();
    let (back, warnings) = round_trip(&original);
    assert_eq!(warnings, "");
    let [first, second] = compare(&original, &back, 6.0);
    assert_eq!(first.frames("note_on").len(), 9);
    for start in first.frames("note_on") {
        let [a, b] = [&first, &second].map(|out| &out.left[start + 9600..start + 21_600]);
        assert_near(cents(pitch(b), pitch(a)), 0.0, 1.5);
        assert_near(level(b), level(a), 0.2);
    }
}

#[test]
fn coarse_tuning_and_a_full_bend_are_exported_in_tune() {
    let parameter =
        |midi: Midi, at, number, value| midi.control(at, 101, 0).control(at, 100, number).control(at, 6, value);
    let coarse = |midi, at, semitones: i8| parameter(midi, at, 2, (64 + semitones) as u8);
    let midi = coarse(Midi::new(), 0.0, 12).note(0.0, 1.0, 48).note(1.0, 1.0, 48).bend(1.0, 1024).bend(2.0, 0);
    let midi = coarse(coarse(midi, 2.0, -7), 3.1, -5).note(2.0, 1.0, 60).note(3.0, 1.0, 60);
    let midi = parameter(midi.track("bent", 2), 0.0, 0, 12).bend(4.0, 8191).note(4.0, 1.0, 48);
    let original = organ("profile = 'ps1'", "release = 0.01", &midi).build();
    let [first, second] = compare(&original, &round_trip(&original).0, 3.0);
    for start in first.frames("note_on") {
        let [a, b] = [&first, &second].map(|out| &out.left[start + 9600..start + 21_600]);
        assert_near(cents(pitch(b), pitch(a)), 0.0, 3.0);
    }
}

#[test]
fn a_kit_of_more_than_16_drums_and_an_endless_loop_survive_and_the_losses_are_named() {
    let midi = (Midi::new().channel(10).notes(0.0, 0.25, 35..59).marker(2.0, "Top").marker(6.0, "#goto Top"))
        .marker(1.0, "#if danger > 3 then mute 10")
        .control(0.0, 1, 90);
    let project = Project::new("registers.danger = {}\nsequences.main.midi = 'a.mid'\nsounds.hit.samples = 'a.wav'");
    let original = project.midi("a.mid", &midi).wav("a.wav", &impulse()).build();
    let (back, warnings) = round_trip(&original);
    for lost in ["`if danger > 3", "register danger", "no markers", "left out: 1", "sound's samples"] {
        assert!(warnings.contains(lost), "{lost} is not in {warnings}");
    }
    assert!(back.bank.instruments.len() > 1);
    let [first, second] = compare(&original, &back, 7.0);
    for start in first.frames("note_on").into_iter().take(40) {
        assert_near(level(&second.left[start..start + 6000]), level(&first.left[start..start + 6000]), 4.0);
    }
}

#[test]
fn real_music_on_a_real_soundfont_keeps_its_notes() {
    let (Some(soundfont), Some(folder)) = (installed(TIMGM6MB), installed(OPENMSX)) else { return };
    let original =
        built(&folder.join("coconut_run2.mid"), &build::Options { soundfont: Some(soundfont), script: None });
    let [first, second] = compare(&original, &round_trip(&original).0, 15.0);
    assert_near(level(&second.left), level(&first.left), 2.0);
}
