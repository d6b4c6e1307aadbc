//! Voices are judged by the runs that they make.

mod console;
mod notes;
mod properties;
mod samples;

use super::*;
use dalsegno_format::bank::{Codec, Envelope};
use dalsegno_format::run::Run;

const RATE: u32 = 48_000;
const RAMP: usize = 240;

fn sample(frames: u32) -> Sample {
    Sample { name: String::new(), rate: 48_000.0, channels: 2, frames, looped: None, codec: Codec::Pcm16, bytes: 0..0 }
}

fn looped() -> Sample {
    Sample { looped: Some(1000..3000), ..sample(5000) }
}

fn at(now: u64) -> Setting {
    Setting { rate: RATE, profile: Profile::Modern, bank: 0, bus: 0, now }
}

fn playing(sample: &Sample, looping: bool) -> Voice {
    Voice::for_sample(at(0), 0, sample, looping, 0, false, Steering::default())
}

fn full_volume() -> Channel {
    let mut channel = Channel::new(false);
    channel.apply(dalsegno_format::bank::Control::Controller(7), 127);
    channel
}

/// Middle C at full level.
fn note(zone: &Zone) -> Voice {
    Voice::for_note(at(0), zone, &looped(), 60, 127, &full_volume(), Steering::default())
}

fn zone(envelope: Envelope) -> Zone {
    Zone::new(0, 60.0, envelope)
}

/// The runs of the next `frames`.
fn runs(voice: &mut Voice, frames: usize) -> Vec<Run> {
    let mut runs = Vec::new();
    voice.advance(voice.now + frames as u64, 7, |run| runs.push(*run));
    runs
}

/// The gain on each of the next `frames`.
fn gains(voice: &mut Voice, frames: usize) -> Vec<f32> {
    let (start, mut gains) = (voice.now, vec![0.0; frames]);
    while voice.now < start + frames as u64 {
        let quantum = voice.now / 128 * 128;
        voice.advance((quantum + 128).min(start + frames as u64), 0, |run| {
            for frame in 0..run.frames {
                let [first, after] = [run.gain, run.gain_after].map(|gain| axes(gain)[0]);
                let gain = first + (after - first) * f32::from(frame) / f32::from(run.frames);
                gains[(quantum + u64::from(run.offset + frame) - start) as usize] = gain;
            }
        });
    }
    gains
}

fn axes(gain: Gain) -> [f32; 2] {
    gain.vector().axes
}

fn steepest(gains: &[f32]) -> f32 {
    gains.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max)
}

fn cents(run: &Run) -> f64 {
    1200.0 * libm::log2(run.step as f64 / FRAME as f64)
}

#[track_caller]
fn assert_near(measured: impl Into<f64>, expected: f64, tolerance: f64) {
    let measured = measured.into();
    assert!((measured - expected).abs() <= tolerance, "{measured} is not within {tolerance} of {expected}");
}
