//! What MIDI's messages do to the sound, on a SoundFont of sine waves.

mod edits;
mod fluidsynth;
mod pedals;
mod rmid;

use std::f64::consts::TAU;

use dalsegno_tests::*;

/// What key 60 sounds on program 0.
const HZ: f64 = 480.0;
/// Program 0 stops at once, and this one rings for seconds.
const RINGING: u8 = 2;

/// A message as it is sent, and its time in milliseconds.
type Timed = (u32, Vec<u8>);

fn on(key: u8) -> Vec<u8> {
    vec![0x90, key, 100]
}

fn off(key: u8) -> Vec<u8> {
    vec![0x80, key, 0]
}

fn cc(number: u8, value: u8) -> Vec<u8> {
    vec![0xb0, number, value]
}

fn program_change(number: u8) -> Vec<u8> {
    vec![0xc0, number]
}

fn sysex(body: &[u8]) -> Vec<u8> {
    [&[0xf0, body.len() as u8 + 1], body, &[0xf7]].concat()
}

fn at(millis: u32, messages: impl IntoIterator<Item = Vec<u8>>) -> Vec<Timed> {
    messages.into_iter().map(|message| (millis, message)).collect()
}

/// A file with a tick to the millisecond, which lasts at least two seconds.
fn file_of(tracks: &[&[Timed]]) -> Vec<u8> {
    let mut file = [&b"MThd\0\0\0\x06\0\x01\0"[..], &[tracks.len() as u8], &500_u16.to_be_bytes()].concat();
    for track in tracks {
        let end = (track.last().map_or(0, |(millis, _)| *millis).max(2000), vec![0xff, 0x2f, 0]);
        let (mut body, mut now) = (Vec::new(), 0);
        for (millis, message) in track.iter().chain([&end]) {
            let delta = millis - std::mem::replace(&mut now, *millis);
            body.extend([0x80 | (delta >> 7) as u8, delta as u8 & 127].iter().chain(message));
        }
        file.extend([&b"MTrk"[..], &(body.len() as u32).to_be_bytes(), &body].concat());
    }
    file
}

fn chunk(id: &str, body: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn list(id: &str, kind: &str, chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(id, &[kind.as_bytes(), &chunks.concat()].concat())
}

/// Each preset is a bank, a program, semitones above [`HZ`] and a release in timecents. Key pressure takes off up to
/// 6 dB, and channel pressure raises the pitch by up to 40 cents in place of its vibrato.
fn font_of(presets: &[[i32; 4]]) -> Vec<u8> {
    let words = |numbers: &[i32]| -> Vec<u8> { numbers.iter().flat_map(|it| (*it as u16).to_le_bytes()).collect() };
    let name = |name: &str| [name.as_bytes(), &[0; 20][name.len()..]].concat();
    let (mut headers, mut bags, mut generators) = (Vec::new(), Vec::new(), Vec::new());
    for (&[bank, number, semitones, release], index) in presets.iter().chain([&[0; 4]]).zip(0..) {
        headers.extend([name(&format!("sine {index}")), words(&[number, bank, index]), vec![0; 12]].concat());
        bags.extend(words(&[3 * index, 0]));
        generators.extend(words(&[51, semitones, 38, release + 12_000, 41, 0]));
    }
    generators.truncate(12 * presets.len());
    generators.extend([0; 4]);
    let places = [0, 400, 100, 300, RATE as u32].map(u32::to_le_bytes).concat();
    let tables = [
        chunk("phdr", &headers),
        chunk("pbag", &bags),
        chunk("pmod", &[0; 10]),
        chunk("pgen", &generators),
        chunk("inst", &[name("sine"), words(&[0]), name("EOI"), words(&[1])].concat()),
        chunk("ibag", &words(&[0, 0, 2, 3])),
        chunk("imod", &words([[10, 48, 60, 0, 0], [13, 6, 0, 0, 0], [13, 52, 40, 0, 0], [0; 5]].as_flattened())),
        chunk("igen", &words(&[54, 1, 53, 0, 0, 0])),
        chunk("shdr", &[name("sine"), places, vec![60, 0], words(&[0, 1]), vec![0; 46]].concat()),
    ];
    let wave = (0..400).map(|frame| (16_000.0 * (TAU * f64::from(frame) / 100.0).sin()).round() as i32);
    let audio = chunk("smpl", &words(&wave.chain([0; 46]).collect::<Vec<_>>()));
    let info = [chunk("ifil", &words(&[2, 1])), chunk("isng", b"EMU8000\0"), chunk("INAM", b"sines\0")];
    list("RIFF", "sfbk", &[list("LIST", "INFO", &info), list("LIST", "sdta", &[audio]), list("LIST", "pdta", &tables)])
}

/// Program 1 is three semitones up, bank 8 five, and the drums an octave.
fn font() -> Vec<u8> {
    const SHORT: i32 = -8000;
    font_of(&[[0, 0, 0, SHORT], [0, 1, 3, SHORT], [0, RINGING.into(), 0, 2400], [8, 0, 5, SHORT], [128, 0, 12, SHORT]])
}

fn song_of(tracks: &[&[Timed]]) -> Project {
    let toml = "bank.soundfont = 'sines.sf2'\nsequences.main = { midi = 'main.mid', script = 'main.dsg' }";
    Project::new(toml).file("sines.sf2", font()).file("main.mid", file_of(tracks)).file("main.dsg", "")
}

fn dry(project: &Project, timeline: &str, seconds: f64) -> Rendering {
    project.render_with(timeline, Options { seconds: Some(seconds), dry: true, ..Options::default() })
}

/// Two seconds of one track.
fn play(track: &[Vec<Timed>]) -> Rendering {
    dry(&song_of(&[&track.concat()]), "", 2.0)
}

/// The keys of program 0 that sound in the fifth of a second from `seconds`.
fn keys_at(heard: &Rendering, seconds: f64) -> Vec<u8> {
    let sounds = |key: &u8| level_at(heard.during(seconds..seconds + 0.2), hz_of(f64::from(*key))) > -70.0;
    [60, 64, 67, 72].into_iter().filter(sounds).collect()
}

fn hz_of(key: f64) -> f64 {
    HZ * ((key - 60.0) / 12.0).exp2()
}

/// The key of program 0 that has the pitch which is heard.
fn key_heard(samples: &[f32]) -> f64 {
    60.0 + cents(pitch(samples), HZ) / 100.0
}
