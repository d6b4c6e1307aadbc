//! SFZ files.

use std::fs;

use dalsegno_format::bank::{Looping, MAX_ZONES, NoteTrigger};
use dalsegno_media::audio::{Audio, Depth, write_wav};

use super::*;

pub const VARIED: &str = "// A comment
#define $KEY 40
#define $KEY2 d#3
<control> set_cc20=127 octave_offset=0
<global> volume=-6 ampeg_release=0.5 /* <region> sample=*sine
*/ <master> sample=*sine tune=10
<group> group=1 off_by=2 seq_length=2 cutoff=480 fil_keytrack=100 amplitude_oncc20=100
<region> key=$KEY seq_position=2 tune=20<region>lokey=$KEY2 hikey=Bb4 lovel=5 trigger=release rt_decay=3 // lokey=1
<group> pitchlfo_depth=5 pitchlfo_freq=4 fileg_depth=1200 xfin_lovel=1 xfin_hivel=101 amp_veltrack=0
<region> loop_mode=loop_sustain loop_start=112 loop_end=223 offset=9 end=499 lorand=0.25 ampeg_vel2attack=0
<master> <region> sample=*silence amp_velcurve_64=1 amp_velcurve_127=0.5 bend_up=1200
";

fn zones(text: &str) -> Vec<Zone> {
    parsed("a.sfz", text).0.instruments.remove(0).zones
}

#[test]
fn regions_inherit_from_the_headers_above_them() {
    let (library, warnings) = parsed("Soft Piano.sfz", VARIED);
    assert_eq!((library.instruments[0].name.text(), library.samples.len(), warnings), ("Soft Piano", 2, vec![]));
    let [first, second, third, fourth] = &library.instruments[0].zones[..] else { panic!() };
    assert_eq!((first.keys, first.root, first.turn, first.turns), ([40, 40], 40.0, 1, 2));
    assert_eq!((second.keys, second.velocities, second.turn), ([51, 70], [5, 127], 0));
    assert_eq!((second.trigger, second.held_decay, second.group, second.off_by), (NoteTrigger::Release, 3.0, 1, 2));
    assert_eq!((third.group, third.chance, third.patch.start, third.end), (0, [0.25, 1.0], 9.0, Some(500)));
    assert_eq!((third.looping, &third.looped), (Looping::UntilRelease, &Some(112..224)));
    assert_eq!((third.patch.tune - fourth.patch.tune, fourth.patch.gain), (10.0, -6.0));
}

#[test]
fn opcodes_are_heard_as_they_are_written() {
    let zones = zones(VARIED);
    let gain = |zone: usize, velocity, controllers: &[_]| {
        sounding(&zones[zone], 60, velocity, &channel(controllers)).gain.vector().axes[0] / 0.501_187
    };
    assert_near(gain(0, 127, &[]), 1.0);
    assert_near(gain(0, 64, &[(20, 32)]), (64.0 * 64.0 * 32.0) / 127.0_f32.powi(3));
    assert_near(gain(2, 26, &[]), 0.5);
    for (velocity, expected) in [(32, 0.5005), (64, 1.0), (106, 2.0 / 3.0), (127, 0.5)] {
        assert_near(gain(3, velocity, &[]), expected);
    }
    assert_near(sounding(&zones[0], 72, 127, &channel(&[])).lowpass.unwrap().cutoff, 0.02);
    assert!(sounding(&zones[2], 72, 127, &channel(&[])).lowpass.is_none());

    let mut voice = strike(&zones[0], 60, 127, &channel(&[]));
    voice.skip(1000);
    voice.release();
    assert_eq!(voice.ends_at(), Some(25_000));
}

#[test]
fn what_cannot_be_played_is_named_once() {
    let text = "<group> sample=*sine <region> lobend=24 eq1_gain=3 <region> eq2_gain=3 key=9
        <region> locc64=64 <region> hicc64=63 key=10 cutoff=90 fil_type=hpf_2p <region> sample=*saw <curve> v000=1";
    let (library, warnings) = parsed("a.sfz", text);
    let zones = &library.instruments[0].zones;
    assert_eq!(zones.iter().map(|zone| (zone.keys[0], zone.patch.cutoff)).collect::<Vec<_>>(), [(9, 2e4), (10, 2e4)]);
    let named = ["lobend", "eq1_gain", "locc64", "hicc64", "hpf_2p", "*saw", "<curve>"];
    assert!(warnings.len() == named.len() && warnings.iter().zip(named).all(|(text, name)| text.contains(name)));
}

#[test]
fn a_value_that_cannot_be_read_is_named_and_left_out() {
    for (text, cause) in
        [("volume=-6dB", "a number"), ("pan=nan", "a number"), ("key=c#", "a key"), ("loop_mode=on", "`no_loop`")]
    {
        let (library, warnings) = parsed("a.sfz", format!("<region> sample=*sine {text}"));
        assert_eq!(library.instruments[0].zones, zones("<region> sample=*sine"));
        assert!(warnings.len() == 1 && warnings[0].contains(&format!("is not {cause}")), "{warnings:?}");
    }
    assert_eq!(zones("<region> sample=*sine cutoff=a5")[0].patch.cutoff, 880.0);
}

#[test]
fn words_after_a_value_are_named() {
    for (value, surplus) in [("key=69", "tune 100"), ("ampeg_attack=5", "ms"), ("offset=48", "000 ; hi")] {
        let (library, warnings) = parsed("a.sfz", format!("<region> sample=*sine {value} {surplus}"));
        assert_eq!(library.instruments[0].zones, zones(&format!("<region> sample=*sine {value}")));
        assert!(warnings.len() == 1 && warnings[0].contains(&format!("`{surplus}` was left out")), "{warnings:?}");
    }
    let spaced = "<control> default_path=My Samples/ label_cc1=Mod wheel <region> sample=*sine key=60 / middle C";
    assert_eq!(parsed("a.sfz", spaced).1, [""; 0]);
}

#[test]
fn broken_text_is_an_error_at_its_place() {
    for (text, cause) in [
        ("volume=-3,5", "decimal comma"),
        ("key=$KICK", "#define"),
        ("<group", "lacks its `>`"),
        ("/* open", "never closed"),
        ("#include keys.sfz", "needs quotes"),
    ] {
        let message = refusal("a.sfz", format!("<region>\n{text}\n"));
        assert!(message.contains(cause) && message.contains("a.sfz:2:1"), "{message}");
    }
}

/// Writes the files, and reads the first.
fn on_disk(files: &[(&str, &[u8])]) -> Result<(Library, Vec<Audio>), String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let library = read(&folder.path().join(files[0].0), &mut Vec::new()).map_err(|error| error.to_string())?;
    let audio = library.samples.iter().map(|(_, audio)| audio.load().unwrap()).collect();
    Ok((library, audio))
}

#[test]
fn paths_from_another_system_are_found() {
    let audio =
        Audio { rate: 8000.0, channels: vec![vec![0.5; 90]], looped: Some(10..50), root: Some(57.0), speakers: None };
    let mut wav = std::io::Cursor::new(Vec::new());
    write_wav(&mut wav, &audio, Depth::Int16).unwrap();
    let main = "\u{feff}<control>\tdefault_path=SAMPLES\\\r\n#define $N é 1\r\n#include \"Maps\\KEYS.sfz\"\r\n";
    let main: Vec<u8> = main.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let keys = "<region> sample=Not$N.WAV pitch_keycenter=sample\n<region> sample=..\\samples/not$N.wav loop_start=20";
    let files = [("a.SFZ", &main[..]), ("maps/keys.sfz", keys.as_bytes()), ("samples/noté 1.wav", wav.get_ref())];
    let (library, loaded) = on_disk(&files).unwrap();
    let zones = &library.instruments[0].zones;
    assert_eq!((loaded, library.files.len()), (vec![audio], 2));
    assert_eq!((zones[0].root, zones[0].looping, &zones[0].looped), (57.0, Looping::Forever, &None));
    assert_eq!((zones[1].root, &zones[1].looped), (60.0, &Some(20..50)));

    let missing = on_disk(&files[..2]).unwrap_err();
    assert!(missing.contains("no such file") && missing.contains("keys.sfz:1:10"), "{missing}");
}

#[test]
fn each_limit_holds_from_both_sides() {
    let nested = |depth: usize| {
        let file = |n: usize| {
            (format!("{n}.sfz"), if n < depth { format!("#include \"{}.sfz\"", n + 1) } else { String::new() })
        };
        let files: Vec<_> = (0..=depth).map(file).collect();
        on_disk(&files.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>())
    };
    assert!(nested(32).is_ok() && nested(33).unwrap_err().contains("limit of 32"));

    let repeated =
        |count, text: &str| on_disk(&[("a.sfz", "#include \"b\"\n".repeat(count).as_bytes()), ("b", text.as_bytes())]);
    assert!(repeated(20_000, "").is_ok() && repeated(20_001, "").unwrap_err().contains("limit of 20000 includes"));
    let comment = "/".repeat(1 << 20);
    assert!(repeated(63, &comment).is_ok() && repeated(64, &comment).unwrap_err().contains("limit of 64 MiB"));

    let doubled = |times| format!("#define $A 0\n{}<region> sample=*sine key=$A", "#define $A $A$A\n".repeat(times));
    assert!(zones(&doubled(12)).len() == 1 && refusal("a.sfz", doubled(13)).contains("limit of 4096 bytes"));

    let regions = |count| format!("<group> sample=*sine {}", "<region>".repeat(count));
    assert_eq!(zones(&regions(MAX_ZONES)).len(), MAX_ZONES);
    assert!(refusal("a.sfz", regions(MAX_ZONES + 1)).contains("limit of 16384 zones"));
}
