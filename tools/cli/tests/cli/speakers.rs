//! `render --speakers`.

use std::process::Command;

use dalsegno_media::audio;
use dalsegno_tests::*;

use crate::{fail, succeed};

#[test]
fn each_layout_is_written_with_its_channels_and_its_mask() {
    let folder = Project::new("sounds.a = { samples = 'a.wav', bus = 'voice' }\nbuses.voice.centre = 1")
        .wav("a.wav", &tone(1000.0, 0.5))
        .file("t", "engine speakers quad\n0 play a");
    for (option, layout, sounding) in [
        ("--speakers mono", "unknown", &[true][..]),
        ("--speakers headphones", "unknown", &[true; 2]),
        ("--bits 16", "quad", &[true, true, false, false]),
        ("--speakers 5.1 --bits 24", "5.1", &[false, false, true, false, false, false]),
        ("--speakers 7.1", "7.1", &[false, false, true, false, false, false, false, false]),
    ] {
        let run = succeed(&folder, &format!("render . --timeline t -o out.wav {option}"));
        assert!(run.errors.contains("0.50 s") && run.errors.contains("LUFS"), "{}", run.errors);
        let heard = audio::read(&folder.path("out.wav"), &mut Vec::new()).unwrap();
        assert_eq!(heard.channels.iter().map(|channel| peak(channel) > 0.0).collect::<Vec<_>>(), sounding);
        if let Some(ffprobe) = program("ffprobe").filter(|_| sounding.len() > 2) {
            let arguments = "-v error -show_entries stream=channel_layout -of csv=p=0 out.wav".split(' ');
            let said = Command::new(ffprobe).current_dir(folder.folder()).args(arguments).output().unwrap().stdout;
            assert_eq!(String::from_utf8_lossy(&said).trim(), layout);
        }
    }
}

#[test]
fn an_unknown_layout_is_refused_with_those_that_there_are() {
    let folder = Project::new("sounds.a.samples = 'a.wav'").wav("a.wav", &impulse()).file("t", "0 speakers 6.1");
    for (arguments, status) in [("--speakers atmos", 2), ("--timeline t", 1)] {
        fail(&folder, &format!("render . -o out.wav {arguments}"), status, &["5.1"]);
    }
}
