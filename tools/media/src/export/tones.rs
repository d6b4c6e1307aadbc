//! A zone as the tones of a VAB.

use dalsegno_format::bank::{Looping, ModInput, ModTarget, OPEN, Zone, console_words};

use super::samples::Stored;
use crate::instrument::vab::{RATE, Tone};

/// Semitones above its centre at which a voice reaches the console's highest pitch.
const HIGHEST: f64 = 24.0;

/// A release that never moves, for a sample that stops itself.
const SLOWEST_RELEASE: u16 = 0x1f;

/// The tones that play `zone` on one key: two for a stereo sample. `bend` is their range in semitones.
pub(super) fn tones(zone: &Zone, stored: &Stored, key: u8, bend: u8) -> Vec<Tone> {
    let centre = f64::from(key) - pitch(zone, stored, key);
    let steps = (centre.clamp(0.0, 255.0) * 128.0).round() as u32;
    let level = level(zone).min(1.0).sqrt();
    let [attack, release] = zone.adsr.unwrap_or_else(|| console_words(&zone.patch.envelope));
    let pans = if stored.samples.len() == 1 { vec![zone.patch.pan] } else { vec![-1.0, 1.0] };
    let tone = |(sample, pan): (usize, f32)| Tone {
        keys: [key; 2],
        sample,
        centre: steps.div_ceil(128) as u8,
        fine: (steps.next_multiple_of(128) - steps) as u8,
        volume: (127.0 * level).round() as u8,
        pan: (64.0 + 63.5 * pan.clamp(-1.0, 1.0)).floor() as u8,
        reverb: zone.patch.reverb > 0.0,
        bend: own_bend(zone).unwrap_or([bend; 2]),
        adsr: [attack, release | if zone.looping == Looping::OneShot { SLOWEST_RELEASE } else { 0 }],
    };
    stored.samples.clone().zip(pans).map(tone).collect()
}

/// Semitones above 44.1 kHz.
fn pitch(zone: &Zone, stored: &Stored, key: u8) -> f64 {
    let keys = f64::from(zone.fixed_key.unwrap_or(key)) - f64::from(zone.root);
    (keys * f64::from(zone.key_tracking) + f64::from(zone.patch.tune)) / 100.0 + 12.0 * libm::log2(stored.rate / RATE)
}

fn level(zone: &Zone) -> f32 {
    zone.patch.amplitude * libm::powf(10.0, (zone.patch.gain - zone.patch.attenuation.max(0.0)) / 20.0)
}

/// The reach of a zone that does not follow its channel's bend range.
fn own_bend(zone: &Zone) -> Option<[u8; 2]> {
    let own = zone
        .modulators
        .iter()
        .filter(|m| (m.source.input, m.scale.input, m.target) == (ModInput::Bend, ModInput::One, ModTarget::Tune));
    let reaches: Vec<_> = own.map(|modulator| (modulator.amount.abs() / 100.0).round().min(127.0) as u8).collect();
    reaches.try_into().ok()
}

/// What the zone does that a tone cannot. `played` says whether a sequence has a note on this key.
pub(super) fn losses(zone: &Zone, stored: &Stored, key: u8, played: bool) -> impl Iterator<Item = &'static str> {
    let (patch, pitch) = (&zone.patch, pitch(zone, stored, key));
    let moves = patch.lfos.iter().any(|lfo| [lfo.pitch, lfo.gain] != [0.0; 2]);
    let filters = patch.cutoff < OPEN || zone.modulators.iter().any(|m| m.target == ModTarget::Cutoff);
    let losses = [
        (filters, "a VAB has no filters"),
        (moves || patch.mod_envelopes.iter().any(|e| e.pitch != 0.0), "a VAB has no LFOs or pitch envelopes"),
        (patch.envelope.delay.max(patch.envelope.hold) > 0.005, "a VAB's envelopes have no delay and no hold"),
        (zone.off_by != 0, "a VAB has no groups whose notes silence one another"),
        (zone.turns > 1 || zone.chance != [0.0, 1.0], "a VAB has no round robins, so the first sample always plays"),
        (zone.looping == Looping::UntilRelease, "a VAB's loops go on through the release"),
        (level(zone) > 1.01, "a VAB cannot make a sample louder, so these are too quiet"),
        (stored.samples.len() > 1 && patch.pan != 0.0, "a stereo sample is two tones, which cannot be panned"),
        (played && pitch > HIGHEST, "the console cannot play some notes as high as written"),
        (played && pitch > f64::from(key) + 0.01, "a VAB cannot tune some low keys as high as written"),
    ];
    losses.into_iter().filter(|(applies, _)| *applies).map(|(_, loss)| loss)
}
