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
fn regions_take_what_they_lack_from_their_wave_and_their_instrument() {
    let (library, warnings) = parsed("a.dls", articulated());
    let kit = &library.instruments[0];
    assert_eq!((kit.bank, kit.program, warnings), (DRUM_BANK, 8, vec![]));
    let [plain, own] = &kit.zones[..] else { panic!("{} zones", kit.zones.len()) };
    assert_eq!((plain.sample, plain.keys, plain.velocities, plain.root), (1, [36, 40], [0, 127], 48.0));
    assert_eq!((plain.looping, &plain.looped, plain.patch.tune), (Looping::Forever, &None, -3.0));
    assert_eq!((own.sample, own.root, own.looping, &own.looped), (0, 60.0, Looping::UntilRelease, &Some(5..15)));
    assert_eq!((plain.patch.envelope.release, own.patch.envelope.release), (0.5, 2.0));
    assert_eq!((own.patch.gain - plain.patch.gain, own.patch.lfos[1].pitch), (-6.0, 25.0));
    assert_near(own.patch.envelope.sustain, 0.2512);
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
    let (_, warnings) = parsed("a.dls", file(&regions, &[[7, 0, 3, 0, 100]]));
    assert!(matches!(&warnings[..], [a, b] if a.contains("source 0x7") && b.contains("missing wave")), "{warnings:?}");
}

#[test]
fn connections_are_limited() {
    let with = |count| file(&[region([0, 9], 0, &[])], &Vec::from_iter((0..count).map(|n| [0x80 + n, 0, 3, 0, 1])));
    assert_eq!(parsed("a.dls", with(104)).0.instruments[0].zones.len(), 1);
    assert!(refusal("a.dls", with(105)).contains("limit of 128 connections"));
}
