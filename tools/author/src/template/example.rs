//! The music and the sound of a new project.

use std::f32::consts::TAU;
use std::io::Cursor;

use dalsegno_media::audio::{self, Audio, Depth};
use midly::{Format, Header, MetaMessage, MidiMessage, Smf, Timing, TrackEvent, TrackEventKind};

const EIGHTH: u32 = 240;

/// A start and a length in eighths, a key and a velocity.
type Note = (u32, u32, u8, u8);

/// Am, F, C and G, a bar each: the bass, then the tones that the harp breaks.
const CHORDS: [(u8, [u8; 4]); 4] =
    [(45, [57, 64, 69, 72]), (41, [57, 65, 69, 72]), (36, [55, 64, 67, 72]), (43, [55, 62, 67, 71])];

/// Four bars in three layers, and a closing bar.
pub(super) fn midi() -> Vec<u8> {
    let (mut harp, mut bass, mut drums) = (Vec::new(), Vec::new(), Vec::new());
    for (bar, (root, tones)) in (0..).step_by(8).zip(CHORDS) {
        let broken = (bar..).zip([0, 1, 2, 3, 2, 3, 1, 2]);
        harp.extend(broken.map(|(at, tone)| (at, 1, tones[tone], if at % 4 == 0 { 124 } else { 104 })));
        bass.extend([(bar, 3, root, 120), (bar + 3, 3, root, 105), (bar + 6, 2, root + 7, 110)]);
        drums.extend((bar..bar + 8).map(|at| (at, 1, 42, if at % 2 == 0 { 80 } else { 55 })));
        drums.extend([(0, 36), (2, 38), (3, 36), (6, 38)].map(|(at, key)| (bar + at, 1, key, 95)));
    }
    let (root, tones) = CHORDS[0];
    harp.extend(tones.map(|key| (32, 8, key, 105)));
    bass.push((32, 8, root, 115));

    let mut file = Smf::new(Header::new(Format::Parallel, Timing::Metrical((2 * EIGHTH as u16).into())));
    let clock = [MetaMessage::Tempo(500_000.into()), MetaMessage::TimeSignature(4, 2, 24, 8), MetaMessage::EndOfTrack];
    file.tracks.push(clock.map(|meta| TrackEvent { delta: 0.into(), kind: TrackEventKind::Meta(meta) }).into());
    file.tracks.extend([track("harp", 0, 46, &harp), track("bass", 1, 32, &bass), track("drums", 9, 0, &drums)]);
    let mut bytes = Vec::new();
    file.write(&mut bytes).expect("a Vec takes any bytes");
    bytes
}

fn track<'a>(name: &'a str, channel: u8, program: u8, notes: &[Note]) -> Vec<TrackEvent<'a>> {
    let message = |message| TrackEventKind::Midi { channel: channel.into(), message };
    let note = |key: u8, vel: u8| message(MidiMessage::NoteOn { key: key.into(), vel: vel.into() });
    let mut events = vec![
        (0, TrackEventKind::Meta(MetaMessage::TrackName(name.as_bytes()))),
        (0, message(MidiMessage::ProgramChange { program: program.into() })),
        (0, message(MidiMessage::Controller { controller: 7.into(), value: 127.into() })),
    ];
    events.extend(notes.iter().map(|&(at, length, key, _)| (at + length, note(key, 0))));
    events.extend(notes.iter().map(|&(at, _, key, velocity)| (at, note(key, velocity))));
    events.push((40, TrackEventKind::Meta(MetaMessage::EndOfTrack)));
    events.sort_by_key(|(at, _)| *at);
    let mut now = 0;
    let timed = |(at, kind)| TrackEvent { delta: u32::into(EIGHTH * (at - std::mem::replace(&mut now, at))), kind };
    events.into_iter().map(timed).collect()
}

/// A small bell, as a WAV file.
pub(super) fn ping() -> Vec<u8> {
    const RATE: f32 = 48_000.0;
    let sample = |frame: u16| {
        let time = f32::from(frame) / RATE;
        let partial = |hz: f32, decay: f32| libm::sinf(TAU * hz * time) * libm::expf(-decay * time);
        0.5 * partial(1320.0, 18.0) + 0.2 * partial(3643.0, 40.0)
    };
    let bell = Audio { rate: RATE.into(), channels: vec![(0..24_000).map(sample).collect()], ..Audio::default() };
    let mut file = Cursor::new(Vec::new());
    audio::write_wav(&mut file, &bell, Depth::Int16).expect("a Vec takes any bytes");
    file.into_inner()
}
