//! `convert` and `export`.

use dalsegno_media::audio;
use dalsegno_tests::*;
use serde_json::Value;

use crate::{fail, run, succeed};

fn folder() -> Project {
    let flute = Audio { looped: Some(1001..3001), root: Some(71.0), ..tone(480.0, 0.2) };
    Project::empty().wav("in/flute.wav", &flute).wav("in/hit.wav", &noise(1, 3000))
}

#[test]
fn one_bad_file_is_named_and_the_others_finish() {
    let folder = folder().file("in/bad.wav", "no audio");
    let run = run(&folder, "convert in -o out --to vag --json --pictures");
    assert!(run.status == Some(1) && run.errors.contains("bad.wav"), "{}", run.errors);
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let [bad, flute, hit] = &report["files"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&bad["status"], &flute["status"], &hit["status"]], ["failed", "converted", "converted"]);
    assert_eq!(flute["bytes"], folder.path("out/flute.vag").metadata().unwrap().len());
    assert!(flute["snr"].as_f64().unwrap() > 55.0 && flute["seam"].as_f64().unwrap() < -60.0 && hit["seam"].is_null());
    assert!(folder.path("out/flute.seam.svg").exists() && !folder.path("out/bad.vag").exists());
    assert!(succeed(&folder, "info out/flute.vag").out.contains("loop: ["));
}

#[test]
fn a_job_is_saved_rerun_and_overridden() {
    let folder = folder();
    let rate = || audio::read(&folder.path("out/hit.wav"), &mut Vec::new()).unwrap().rate;
    succeed(&folder, "convert in/*.wav -o out --to wav --rate 22050 --trim -50 --peak -1 --job jobs/a.job");
    assert!(succeed(&folder, "convert --job jobs/a.job").out.contains("0 converted, 2 up to date"));
    assert!(succeed(&folder, "convert --job jobs/a.job --rate 8000").out.contains("2 converted"));
    assert_eq!(rate(), 8000.0);
    succeed(&folder, "convert --job jobs/a.job");
    assert_eq!(rate(), 22050.0);
    assert!(succeed(&folder, "info jobs/a.job").out.contains("trim = -50"));
}

#[test]
fn a_wrong_call_changes_nothing() {
    let folder = folder();
    fail(&folder, "convert in --to vag", 2, &["--output"]);
    fail(&folder, "convert in -o out --to vag --loop 9:3", 2, &["end after it starts"]);
    fail(&folder, "convert in -o out --to vag --rate 44", 2, &["--rate must be from 1000"]);
    fail(&folder, "convert in -o out --to vag --loop 0:99999", 1, &["has only 3000 frames"]);
    fail(&folder, "convert in -o in --to wav", 1, &["will not be overwritten"]);
    fail(&folder, "convert in -o unmade/../in --to wav", 1, &["will not be overwritten"]);
    for option in ["--loudness -18,5", "--trim -18,5", "--peak=-18,5", "--root 18,5"] {
        fail(&folder, &format!("convert in -o out --to wav {option}"), 2, &["decimal comma", "18.5`"]);
    }
}

#[test]
fn an_export_can_be_described_and_rendered() {
    let folder = Project::empty().midi("song.mid", &Midi::new().program(0.0, 12).notes(0.0, 0.5, [60, 64, 67]));
    assert!(succeed(&folder, "export song.mid --psx psx").errors.contains("a VAB has no filters"));
    assert!(succeed(&folder, "info psx/song.vab").out.contains("program 12"));
    std::fs::copy(folder.path("psx/song.vab"), folder.path("song.bank")).unwrap();
    assert!(succeed(&folder, "info song.bank").out.contains("program 12"));
    succeed(&folder, "info psx/song.seq");
    succeed(&folder, "render psx/song.seq --soundfont psx/song.vab -o back.wav --dry");
    assert!(level(&audio::read(&folder.path("back.wav"), &mut Vec::new()).unwrap().channels[0][..24_000]) > -40.0);
}

#[test]
fn every_option_of_convert_is_in_the_manual() {
    let page = std::fs::read_to_string(in_repository("docs/convert.md")).unwrap();
    let help = succeed(&Project::empty(), "convert -h").out;
    let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
    flags.for_each(|flag| assert!(page.contains(flag.trim_end_matches(',')), "{flag} is not in the manual"));
}
