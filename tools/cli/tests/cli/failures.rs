//! Bad input gives a clear message and status 1, a wrong call gives status 2, and neither touches any file.

use dalsegno_tests::*;

use crate::{fail, succeed};

fn project(script: &str) -> Project {
    let toml = "registers.enemies = {}\n[sequences.main]\nmidi = 'a.mid'\nscript = 'a.dsg'";
    let project = Project::new(toml).midi("a.mid", &Midi::new().note(0.0, 1.0, 60)).file("a.dsg", script);
    project.file("out.wav", "an earlier render").file("out.dsb", "an earlier bank")
}

#[test]
fn errors_in_the_sources_name_their_place() {
    let marked = |text| project("").midi("a.mid", &Midi::new().track("lead", 1).note(0.0, 9.0, 60).marker(5.0, text));
    let cases: [(Project, &[&str]); 6] = [
        (
            project("").file("dalsegno.toml", "sequences.main.midi = 'b.mid'"),
            &["dalsegno.toml:1:23", "no file `b.mid`"],
        ),
        (project("").file("a.mid", "MThd"), &["a.mid"]),
        (project("\nvolume 1 (3 +"), &["a.dsg:2:", "volume 1 (3 +"]),
        (project("set enemis 1"), &["a.dsg:1:5", "`enemies`?"]),
        (project("at 1:1\nlabel a; goto a"), &["a.dsg:2:"]),
        (marked("#goto nowhere"), &["a.mid", "track 2", "2:2", "goto nowhere"]),
    ];
    for (project, words) in cases {
        for command in
            ["check .", "build . -o out.dsb --header out.h", "render . -o out.wav --trace t", "play .", "info ."]
        {
            fail(&project, command, 1, words);
        }
    }
}

#[test]
fn a_damaged_bank_is_refused() {
    let mut folder = project("");
    let good = folder.build().bytes().to_vec();
    let flipped = |at: usize| good.iter().enumerate().map(|(index, byte)| byte ^ u8::from(index == at)).collect();
    for bytes in [Vec::new(), good[..20].to_vec(), good[..good.len() / 2].to_vec(), flipped(0), flipped(good.len() / 2)]
    {
        folder = folder.file("bad.dsb", bytes);
        for command in ["render bad.dsb -o out.wav", "info bad.dsb", "check bad.dsb"] {
            fail(&folder, command, 1, &["bad.dsb"]);
        }
    }
}

#[test]
fn what_cannot_be_done_is_said() {
    let folder = project("at 1:1\nloop\nat 2:1\nloop end").file("t", "0 start mian").file("empty/x", "");
    fail(&folder, "render nowhere -o out.wav", 1, &["nowhere", "no such file"]);
    fail(&folder, "render empty -o out.wav", 1, &["no dalsegno.toml", "dalsegno new"]);
    fail(&folder, "render a.dsg -o out.wav", 1, &["--script"]);
    fail(&folder, "render a.mid -o out.wav --soundfont gm.sf2", 1, &["no file `gm.sf2`"]);
    fail(&folder, "render . -o out.wav --trace new.jsonl", 1, &["--seconds"]);
    fail(&folder, "render . -o out.wav --seconds 20000", 1, &["a WAV file holds"]);
    fail(&folder, "render . -o out.wav --timeline t", 1, &["t:1:", "`main`?"]);
    fail(&folder, "render . -o out.wav --set enemis=1", 1, &["`enemies`?"]);
    fail(&folder, "render . -o empty --seconds 1", 1, &["is a folder"]);
    fail(&folder, "build . -o out.dsb --header a.mid/x.h", 1, &["cannot write"]);
    fail(&folder, "new .", 1, &["exists already"]);
    fail(&folder, "new game --from t", 1, &["MIDI"]);
}

#[test]
fn a_wrong_call_has_status_2() {
    let folder = project("").file("t", "0 start main").file("empty/x", "");
    for flags in
        ["--bits 8", "--rate 0", "--block 0", "--seconds -1", "--seconds nan", "--set enemies", "--set enemies=128"]
    {
        fail(&folder, &format!("render . -o out.wav {flags}"), 2, &[flags.split(' ').next().unwrap()]);
    }
    fail(&folder, "render . -o out.wav --seconds 1,5", 2, &["decimal point"]);
    fail(&folder, "render .", 2, &["--output"]);
    fail(&folder, "rendr .", 2, &["render"]);
    fail(&folder, "check . --script a.dsg", 2, &["bare MIDI"]);
    fail(&folder, "render . -o out.wav --trace ./out.wav", 2, &["two outputs"]);
    for header in ["empty/../y.dsb", "unmade/../y.dsb"] {
        fail(&folder, &format!("build . -o y.dsb --header {header}"), 2, &["two outputs"]);
    }
    fail(&folder, "build . -o unmade/../a.mid", 2, &["one of the inputs"]);
    for output in ["build . -o ./a.mid", "build . -o x --header dalsegno.toml", "render . -o x --timeline t --trace t"]
    {
        fail(&folder, output, 2, &["one of the inputs"]);
    }
}

#[test]
fn a_spin_at_run_time_is_reported_and_the_file_is_written() {
    let folder = project("at 1:1\nlabel a\nif enemies > 0 then goto a");
    let said = succeed(&folder, "render . -o out.wav --set enemies=1 --seconds 0.2").errors;
    assert!(said.contains("a.dsg:3"), "{said}");
    let samples = hound::WavReader::open(folder.path("out.wav")).unwrap().into_samples().map(Result::unwrap);
    assert!(peak(&samples.collect::<Vec<f32>>()) > 0.01);
}

#[test]
#[cfg(unix)]
fn a_signal_ends_a_render_and_leaves_no_unfinished_file() {
    use std::os::unix::process::ExitStatusExt;

    let folder = project("at 1:1\nloop\nat 2:1\nloop end");
    let drafts = || files_in(folder.folder(), &["part"]).len();
    for signal in [2, 15] {
        let mut render = crate::command(&folder, "render . -o out.wav --trace t --seconds 5000").spawn().unwrap();
        while drafts() < 2 {
            assert_eq!(render.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        std::process::Command::new("sh").args(["-c", &format!("kill -{signal} {}", render.id())]).status().unwrap();
        assert_eq!((render.wait().unwrap().signal(), drafts()), (Some(signal), 0));
        assert_eq!(std::fs::read(folder.path("out.wav")).unwrap(), b"an earlier render");
    }
}

#[test]
fn a_failed_new_leaves_nothing_in_the_way_of_the_next() {
    let folder = Project::empty().file("game/sfx", "a file where a folder is needed");
    fail(&folder, "new game", 1, &["cannot write"]);
    assert_eq!(std::fs::read_dir(folder.path("game")).unwrap().count(), 1);
    std::fs::remove_file(folder.path("game/sfx")).unwrap();
    succeed(&folder, "new game");
    // This is all that a run which was killed can have written.
    std::fs::remove_file(folder.path("game/dalsegno.toml")).unwrap();
    succeed(&folder, "new game");
    succeed(&folder, "build game -o game.dsb");
}
