//! DLS files.

use dalsegno_format::bank::{DRUM_BANK, Looping};

use super::*;

/// Each connection is a source, a control, a destination, a transform and a scale.
fn articulation(connections: &[[i32; 5]]) -> Vec<u8> {
    let blocks = connections.iter().flat_map(|block| [words(&block[..4]), longs(&[block[4] << 16])].concat());
    list("LIST", "lart", &[chunk("art1", &[longs(&[8, connections.len() as i32]), blocks.collect()].concat())])
}

fn playing(root: i32, centibels: i32, looped: [i32; 3]) -> Vec<u8> {
    chunk("wsmp", &[longs(&[20]), words(&[root, -3]), longs(&[centibels << 16, 0, 1, 16]), longs(&looped)].concat())
}

fn region(keys: [i32; 2], wave: i32, more: &[Vec<u8>]) -> Vec<u8> {
    let link = chunk("wlnk", &longs(&[0, 1, wave]));
    list("LIST", "rgn ", &[chunk("rgnh", &words(&[keys[0], keys[1], 0, 0, 0, 2])), link, more.concat()])
}

/// A kit and two 8-bit waves, which the pool table lists in reverse.
fn file(regions: &[Vec<u8>], shared: &[[i32; 5]]) -> Vec<u8> {
    let header = chunk("insh", &longs(&[regions.len() as i32, i32::MIN, 8]));
    let kit = list("LIST", "ins ", &[header, list("LIST", "lrgn", regions), articulation(shared)]);
    let format = chunk("fmt ", &[words(&[1, 1]), longs(&[11_025, 11_025]), words(&[1, 8])].concat());
    let waves = [31, 50].map(|frames| {
        list("LIST", "wave", &[format.clone(), playing(48, 0, [0, 10, 20]), chunk("data", &vec![192; frames])])
    });
    let table = chunk("ptbl", &longs(&[8, 2, waves[0].len() as i32, 0]));
    list("RIFF", "DLS ", &[list("LIST", "lins", &[kit]), table, list("LIST", "wvpl", &waves)])
}

pub fn articulated() -> Vec<u8> {
    let own = [playing(60, -60, [1, 5, 10]), articulation(&[[0, 0, 0x209, 0, 1200], [0, 0, 0x500, 0, 6900]])];
    let shared =
        [[0, 0, 0x209, 0, -1200], [0, 0, 0x20a, 0, 875], [2, 0, 1, 1, -480], [1, 0, 3, 0, 25], [5, 0, 3, 0, 7]];
    file(&[region([36, 40], 0, &[]), region([41, 41], 1, &own)], &shared)
}

#[test]
fn a_region_takes_its_waves_playing_and_its_instruments_articulation_unless_it_has_its_own() {
    let (library, warnings) = parsed("a.dls", articulated());
    let kit = &library.instruments[0];
    assert_eq!((kit.bank, kit.program, warnings), (DRUM_BANK, 8, vec![]));
    let [plain, own] = &kit.zones[..] else { panic!("{} zones", kit.zones.len()) };
    assert_eq!((plain.sample, plain.keys, plain.velocities, plain.root), (1, [36, 40], [0, 127], 48.0));
    assert_eq!((plain.looping, &plain.looped, plain.patch.tune), (Looping::Forever, &None, -3.0));
    assert_eq!((own.sample, own.root, own.looping, &own.looped), (0, 60.0, Looping::UntilRelease, &Some(5..15)));
    assert_eq!((plain.patch.envelope.release, own.patch.envelope.release), (0.5, 2.0));
    assert_eq!((own.patch.gain - plain.patch.gain, plain.patch.lfos[1].pitch), (-6.0, 25.0));
    assert_near(plain.patch.envelope.sustain, 0.2512);
    // A region with an articulation of its own takes nothing from its instrument's.
    assert_eq!((own.patch.lfos[1].pitch, own.patch.envelope.sustain), (0.0, 1.0));
    assert_near(own.patch.cutoff, 440.0);
    assert_near(own.patch.lfos[1].frequency, 5.0);
    assert!(own.silences(plain) && sounding(plain, 60, 127, &channel(&[])).lowpass.is_none());
    let gain = |velocity| sounding(plain, 60, velocity, &channel(&[])).gain.vector().axes[0];
    assert_near(gain(32) / gain(127), 32.0 / 127.0);

    let audio = library.samples[1].1.load().unwrap();
    assert_eq!((audio.rate, audio.channels, audio.looped), (11_025.0, vec![vec![0.5; 50]], Some(10..30)));
}

#[test]
fn what_cannot_be_played_is_named_once() {
    let regions = [region([0, 9], 0, &[]), region([0, 9], 0, &[]), region([0, 9], 2, &[])];
    let (_, warnings) = parsed("a.dls", file(&regions, &[[4, 0, 3, 0, 100]]));
    assert!(matches!(&warnings[..], [a, b] if a.contains("source 0x4") && b.contains("missing wave")), "{warnings:?}");
}

#[test]
fn connections_are_limited() {
    let with = |count| file(&[region([0, 9], 0, &[])], &Vec::from_iter((0..count).map(|n| [0x80 + n, 0, 3, 0, 1])));
    assert_eq!(parsed("a.dls", with(104)).0.instruments[0].zones.len(), 1);
    assert!(refusal("a.dls", with(105)).contains("limit of 128 connections"));
}

/// An instrument for each high byte, low byte and root key, all on program 0 and on one 480 Hz wave.
fn banks(instruments: &[[i32; 3]]) -> Vec<u8> {
    let instrument = |&[high, low, root]: &[i32; 3]| {
        let regions = list("LIST", "lrgn", &[region([0, 127], 0, &[playing(root, 0, [0, 0, 100])])]);
        list("LIST", "ins ", &[chunk("insh", &longs(&[1, high << 8 | low, 0])), regions])
    };
    let format = chunk("fmt ", &[words(&[1, 1]), longs(&[48_000, 96_000]), words(&[2, 16])].concat());
    let cycle = (0..100).map(|frame| (9000.0 * (f64::from(frame) * std::f64::consts::TAU / 100.0).sin()) as i32);
    let wave = list("LIST", "wave", &[format, chunk("data", &words(&cycle.collect::<Vec<_>>()))]);
    let instruments = list("LIST", "lins", &instruments.iter().map(instrument).collect::<Vec<_>>());
    list("RIFF", "DLS ", &[instruments, chunk("ptbl", &longs(&[8, 1, 0])), list("LIST", "wvpl", &[wave])])
}

#[test]
fn both_bytes_of_a_bank_select_and_general_midi_2s_banks_choose_an_instrument() {
    use dalsegno_tests::{Midi, Project, cents, pitch};
    let root_heard = |keys: &str, file: &[u8], channel, [high, low]: [u8; 2]| {
        let midi = Midi::new().channel(channel).control(0.0, 0, high).control(0.0, 32, low).program(0.0, 0);
        let project = Project::new(&format!("sequences.main.midi = 'a.mid'\n{keys}")).file("a.dls", file);
        let out = project.midi("a.mid", &midi.note(0.0, 1.0, 60)).render("", 0.3);
        60 - (cents(pitch(out.during(0.1..0.3)), 480.0) / 100.0).round() as i32
    };
    let font = "bank.soundfont = 'a.dls'";
    let file = banks(&[[1, 1, 63], [0, 0, 60], [0, 1, 61], [1, 0, 62], [2, 5, 64], [0, 7, 65]]);
    let selects = [[0, 0], [0, 1], [1, 0], [1, 1], [1, 9], [2, 5], [2, 0], [7, 0], [0, 9], [9, 9]];
    assert_eq!(selects.map(|select| root_heard(font, &file, 1, select)), [60, 61, 62, 63, 62, 64, 64, 65, 60, 60]);

    let file = banks(&[[121, 0, 60], [121, 1, 61], [120, 0, 62]]);
    let selects = [(1, [121, 0]), (1, [0, 0]), (1, [121, 1]), (10, [120, 0]), (10, [0, 0])];
    assert_eq!(selects.map(|(channel, select)| root_heard(font, &file, channel, select)), [60, 60, 61, 62, 62]);
    let named = "instruments.a = { file = 'a.dls', preset = [121, 0], program = 0 }";
    assert_eq!(root_heard(named, &file, 1, [0, 0]), 60);
}

#[test]
fn key_pressure_is_a_source_here_and_in_sfz() {
    let dls = parsed("a.dls", file(&[region([0, 127], 0, &[])], &[[7, 0, 1, 0, -60]]));
    let sfz =
        ["volume_polyaft", "volume_oncc130"].map(|name| parsed("a.sfz", format!("<region> sample=*sine {name}=-6")));
    let mut pressed = channel(&[]);
    pressed.key[dalsegno_format::bank::KeyParam::Pressure] = 127;
    for (library, warnings) in sfz.into_iter().chain([dls]) {
        let gain = |channel| sounding(&library.instruments[0].zones[0], 60, 127, channel).gain.vector().axes[0];
        assert_near(gain(&pressed) / gain(&channel(&[])), 0.5012);
        assert_eq!(warnings, [""; 0]);
    }
}
