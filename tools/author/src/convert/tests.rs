use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

use dalsegno_media::audio::{Audio, Depth};

use super::*;

fn tone(hz: f64, frames: usize) -> Audio {
    let samples = (0..frames).map(|frame| (0.5 * (TAU * hz * frame as f64 / 48000.0).cos()) as f32).collect();
    Audio { rate: 48000.0, channels: vec![samples], ..Audio::default() }
}

fn put(path: &Path, audio: &Audio) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    audio::write_wav(fs::File::create(path).unwrap(), audio, Depth::Int16).unwrap();
}

fn job(folder: &Path, inputs: &[&str], output: &str, to: Format) -> Job {
    let inputs = inputs.iter().map(|input| folder.join(input)).collect();
    Job { inputs, output: folder.join(output), to, settings: Settings::default() }
}

/// How many were converted, were up to date, and failed.
fn counts(job: &Job) -> [usize; 3] {
    let report = Batch::new(job, &mut Vec::new()).unwrap().run(false, |_| {});
    [Status::Converted, Status::Skipped, Status::Failed].map(|status| report.count(status))
}

fn converted(audio: Audio, to: Format, settings: Settings) -> (Audio, Figures, Vec<String>) {
    let mut warnings = Vec::new();
    let converted =
        process::convert("a", audio, to, &settings, &Chain::default(), &mut |text| warnings.push(text)).unwrap();
    (audio::decode("a", &converted.bytes, &mut Vec::new()).unwrap(), converted.figures, warnings)
}

fn decibels(samples: &[f32]) -> f64 {
    10.0 * (2.0 * samples.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / samples.len() as f64).log10()
}

#[test]
fn only_what_has_changed_is_converted_again() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    ["a.wav", "b.v2.WAV", "deep/a.wav", ".hidden.wav"].into_iter().for_each(|name| put(&path(name), &tone(440.0, 500)));
    fs::write(path("notes.txt"), "not audio").unwrap();
    // The outputs land among the inputs, and are not taken for inputs the next time.
    let mut job = job(folder.path(), &[".", "*.wav"], ".", Format::Vag);
    assert_eq!(counts(&job), [3, 0, 0]);
    assert!(path("b.v2.vag").exists() && path("deep/a.vag").exists());
    assert_eq!(counts(&job), [0, 3, 0]);
    put(&path("a.wav"), &tone(441.0, 500));
    fs::remove_file(path("deep/a.vag")).unwrap();
    assert_eq!(counts(&job), [2, 1, 0]);
    job.settings.rate = Some(22050);
    assert_eq!(counts(&job), [3, 0, 0]);
    assert_eq!(fs::read_to_string(path(".dalsegno-convert")).unwrap().lines().count(), 3);
}

#[test]
fn bad_files_and_clashes_are_named_and_the_rest_finish() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    for name in ["one/x.wav", "two/X.wav", "one/good.wav", "out/mine.wav"] {
        put(&path(name), &tone(440.0, 500));
    }
    fs::write(path("one/bad.wav"), "RIFF").unwrap();
    let before = fs::read(path("out/mine.wav")).unwrap();
    let mut job = job(folder.path(), &["one", "two/*", "out/mine.wav", "gone.wav", "*.ogg"], "out", Format::Wav);
    job.settings.rate = Some(8000);
    let report = Batch::new(&job, &mut Vec::new()).unwrap().run(false, |_| {});
    let error = |name| report.files.iter().find(|row| Path::new(&row.input) == path(name)).unwrap().error.clone();
    assert!(["one/x.wav", "two/X.wav"].iter().all(|name| error(name).unwrap().contains("would both be written")));
    assert!(error("out/mine.wav").unwrap().contains("will not be overwritten"));
    assert!(["one/bad.wav", "gone.wav", "*.ogg"].iter().all(|name| error(name).is_some()));
    assert_eq!(error("one/good.wav"), None);
    assert_eq!(fs::read(path("out/mine.wav")).unwrap(), before);
    assert_eq!(fs::read_dir(path("out")).unwrap().count(), 3, "good.wav, mine.wav and the ledger");
}

#[test]
fn a_saved_job_still_runs_when_its_folder_has_moved() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join("new [2]"));
    put(&old.join("in/a.wav"), &tone(480.0, 3000));
    let mut job = job(&old, &["in/*.wav"], "out", Format::Vag);
    job.settings = Settings { looped: Some(Loop::Frames(100, 300)), peak: Some(-1.5), ..Settings::default() };
    job.save(&old.join("jobs/a.job")).unwrap();
    assert!(job.save(&old.join("in/a.wav")).unwrap_err().text.contains("not a job"));
    fs::rename(old, &new).unwrap();
    let read = Job::read(&new.join("jobs/a.job")).unwrap();
    assert_eq!((&read.settings, counts(&read)), (&job.settings, [1, 0, 0]));
    assert!(new.join("out/a.vag").exists());
}

#[test]
fn a_glob_may_pass_through_a_folder_with_brackets() {
    let folder = tempfile::tempdir().unwrap();
    ["a1.wav", "a2.wav"].iter().for_each(|name| put(&folder.path().join("SFX [v2]/in").join(name), &tone(480.0, 99)));
    let path = folder.path().join("jobs/a.job");
    job(folder.path(), &["SFX [v2]/in/a[1].*"], "out", Format::Vag).save(&path).unwrap();
    assert_eq!(counts(&Job::read(&path).unwrap()), [1, 0, 0]);
}

#[test]
fn an_output_of_another_format_is_an_input_unless_its_source_is_one() {
    let folder = tempfile::tempdir().unwrap();
    let counts = |input, output, to| counts(&job(folder.path(), &[input], output, to));
    put(&folder.path().join("raw/a.wave"), &tone(440.0, 500));
    assert_eq!([counts("raw", "out", Format::Wav), counts("out", "out", Format::Vag)], [[1, 0, 0]; 2]);
    assert_eq!(counts("out", "out", Format::Vag), [0, 1, 0]);
    assert_eq!([counts("raw", "raw", Format::Wav), counts("raw", "raw", Format::Vag)], [[1, 0, 0]; 2]);
}

#[test]
fn a_search_names_the_audio_that_cannot_be_decoded() {
    let folder = tempfile::tempdir().unwrap();
    put(&folder.path().join("in/a.wav"), &tone(440.0, 500));
    fs::write(folder.path().join("in/a.WV"), b"wvpk").unwrap();
    put(&folder.path().join("in/a.m4a"), &tone(440.0, 500));
    let job = job(folder.path(), &["in", "in/*"], "out", Format::Vag);
    let [foreign, copy] = &Batch::new(&job, &mut Vec::new()).unwrap().refused[..] else {
        panic!("two files are refused")
    };
    assert!(foreign.file.ends_with("a.WV") && foreign.text.contains("WavPack") && foreign.help.is_some(), "{foreign}");
    assert!(copy.file.ends_with("a.m4a") && copy.text.contains("would both be written"), "{copy}");
    assert_eq!(counts(&job), [1, 0, 2]);
}

#[test]
fn a_job_may_name_its_folders_with_backslashes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.job");
    let cases = [
        (r"build\new", "build/new"),
        (r"build\psx", "build/psx"),
        (r"build\\temp\\", "build/temp"),
        (r"build\temp\", "build/temp"),
        (r"\\server\new", "//server/new"),
    ];
    for (written, meant) in cases {
        let lines = format!("version = 1\ninputs = [\"{written}\", \"b\"]\noutput = \"{written}\" # \"\nto = \"vag\"");
        fs::write(&path, lines).unwrap();
        assert_eq!(Job::read(&path).unwrap(), job(folder.path(), &[meant, "b"], meant, Format::Vag), "{written}");
    }
}

#[test]
fn a_change_of_rate_keeps_the_speakers() {
    let audio = Audio { channels: vec![vec![0.5; 100]; 3], speakers: Some(0xb), ..tone(0.0, 0) };
    let (audio, ..) = converted(audio, Format::Wav, Settings { rate: Some(22050), ..Settings::default() });
    assert_eq!(audio.speakers, Some(0xb));
}

#[test]
fn a_faulty_job_is_refused_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.job");
    let faults = [
        ("version = 2", "only version 1"),
        ("version = 1\nlodness = -14", "did you mean `loudness`"),
        ("version = 1\nrate = 22", "from 1000 to 384000"),
        ("version = 1\npeak = -0,5", "decimal comma"),
        ("version = 1\nloop = [9, 3]", "end after it starts"),
    ];
    for (lines, expected) in faults {
        fs::write(&path, format!("inputs = ['a']\noutput = 'b'\nto = 'wav'\n{lines}")).unwrap();
        let error = Job::read(&path).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(error.line_column.unwrap().0, 3 + lines.lines().count());
    }
}

#[test]
fn changing_the_rate_keeps_the_pass_band_and_stops_aliases() {
    let at_22k = |hz| {
        let settings = Settings { rate: Some(22050), bits: Some(32), ..Settings::default() };
        converted(tone(hz, 9600), Format::Wav, settings).0.channels.remove(0)
    };
    let passed = at_22k(9800.0);
    let error = |frame: usize| passed[frame] - (0.5 * (TAU * 9800.0 * frame as f64 / 22050.0).cos()) as f32;
    assert_eq!(passed.len(), 4410);
    assert!(decibels(&(200..4200).map(error).collect::<Vec<_>>()) < -90.0);
    assert!(decibels(&at_22k(11_100.0)[200..4200]) < -100.0);
}

#[test]
fn a_short_loop_stays_seamless_and_in_tune_at_a_new_rate_in_every_format() {
    for to in [Format::Wav, Format::Vag, Format::Vagi] {
        let audio = Audio { looped: Some(33..133), root: Some(70.5), ..tone(480.0, 2000) };
        let (audio, figures, _) = converted(audio, to, Settings { rate: Some(22050), ..Settings::default() });
        let cycles = audio.looped.clone().unwrap().len() as f64 * 480.0 / audio.rate;
        let cents = 1200.0 * (cycles.round() / cycles).log2();
        assert!(cents.abs() < 0.25 && (cents - figures.cents.unwrap()).abs() < 0.001, "{figures:?}");
        assert!(figures.seam.unwrap() < -50.0 && figures.loop_cents.unwrap().abs() < 0.05, "{figures:?}");
        assert_eq!(figures.looped, audio.looped.map(|looped| [looped.start, looped.end]));
        assert_eq!(audio.root, (to == Format::Wav).then_some(70.5));
    }
}

#[test]
fn a_whole_file_loop_is_still_one_at_a_new_rate() {
    let settings = Settings { rate: Some(44100), looped: Some(Loop::Whole), ..Settings::default() };
    let (audio, ..) = converted(tone(480.0, 4800), Format::Wav, settings);
    assert_eq!((audio.frames(), &audio.looped), (4410, &Some(0..4410)));
    let ideal = |frame: usize| (0.5 * (TAU * 480.0 * frame as f64 / 44100.0).cos()) as f32;
    assert!(audio.channels[0].iter().enumerate().all(|(frame, sample)| (sample - ideal(frame)).abs() < 5e-5));
}

#[test]
fn a_click_is_reported_wherever_fitting_moves_it() {
    for to in [Format::Wav, Format::Vag, Format::Vagi] {
        let settings = Settings { rate: Some(22050), looped: Some(Loop::Frames(0, 2050)), ..Settings::default() };
        let (_, figures, warnings) = converted(tone(480.0, 4800), to, settings.clone());
        assert!(figures.seam.unwrap() > 0.0 && warnings[0].contains("--crossfade"), "{figures:?}");
        let (_, figures, warnings) = converted(tone(480.0, 4800), to, Settings { crossfade: Some(0.02), ..settings });
        assert!(figures.seam.unwrap() < -50.0 && warnings.is_empty(), "{figures:?}");
    }
}

#[test]
fn levels_reach_their_targets() {
    let level = |frames, settings| converted(tone(1000.0, frames), Format::Wav, settings);
    // In one channel, a sine of 1 kHz at full scale reads -3.01 LUFS.
    for frames in [48000, 480] {
        let (audio, ..) = level(frames, Settings { loudness: Some(-23.0), ..Settings::default() });
        assert!((decibels(&audio.channels[0]) + 20.0).abs() < 0.1);
    }
    let (audio, ..) = level(480, Settings { peak: Some(-12.0), ..Settings::default() });
    assert!((level::peak(&audio) - 0.2512).abs() < 1e-4);
    let (.., warnings) = level(480, Settings { loudness: Some(0.0), ..Settings::default() });
    assert!(warnings[0].contains("clips"));
}

#[test]
fn the_limiter_holds_its_ceiling_with_no_step_at_the_seam() {
    let mut audio = Audio { looped: Some(0..96000), ..tone(1000.0, 96000) };
    let swell = |frame: usize| 1.0 + 2.0 * (-((frame as f32 - 94000.0) / 500.0).powi(2)).exp();
    audio.channels[0].iter_mut().enumerate().for_each(|(frame, sample)| *sample *= swell(frame));
    let (audio, figures, _) = converted(audio, Format::Wav, Settings { limit: Some(-1.0), ..Settings::default() });
    assert!((0.88..=0.8913).contains(&level::peak(&audio)));
    assert!((decibels(&audio.channels[0][48000..72000]) + 6.02).abs() < 0.01);
    assert!(figures.seam.unwrap() < -60.0, "{figures:?}");
}

#[test]
fn trimming_moves_the_loop_and_dither_keeps_what_rounding_loses() {
    let mut audio = Audio { looped: Some(1100..1600), ..tone(480.0, 500) };
    audio.channels[0] = [&[0.0; 1000][..], &audio.channels[0], &[0.0; 1000]].concat();
    let (audio, ..) = converted(audio, Format::Wav, Settings { trim: Some(-60.0), ..Settings::default() });
    assert_eq!((audio.frames(), audio.looped, audio.channels[0][0]), (600, Some(100..600), 0.5));

    let faint = Audio { channels: vec![vec![0.25 / 32768.0; 20000]], ..tone(0.0, 0) };
    let (audio, ..) = converted(faint, Format::Wav, Settings { dither: Some(true), ..Settings::default() });
    assert!((audio.channels[0].iter().sum::<f32>() * 32768.0 / 20000.0 - 0.25).abs() < 0.02);
}

#[test]
fn stereo_is_mixed_down_for_a_voice_only_with_a_warning_or_on_request() {
    let stereo = || Audio { channels: vec![vec![0.5; 100], vec![0.0; 100]], ..tone(0.0, 0) };
    for (channels, expected, warned) in [(None, 1, 1), (Some(1), 1, 0), (Some(2), 2, 0)] {
        let (audio, _, warnings) = converted(stereo(), Format::Vag, Settings { channels, ..Settings::default() });
        assert_eq!((audio.channels.len(), warnings.len()), (expected, warned));
        assert!((audio.channels[0][90] - 0.25 * expected as f32).abs() < 0.01);
    }
}
