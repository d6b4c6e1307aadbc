//! Works a zone's modulators into its patch.

use dalsegno_format::bank::{KeyControls, KeyParam, ModCurve, ModInput, ModSource, ModTarget, Patch, Zone};
use dalsegno_format::channel::Channel;
use dalsegno_format::math::{OCTAVES_PER_DB, bounded, exp2, log2};

use super::edits::{drum_pan, edit_drum, edit_tone};

/// What stays the same for the whole of a note.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strike {
    pub key: u8,
    pub velocity: u8,
    /// The reading of [`ModInput::Random`].
    pub random: u8,
    /// What the channel held for this key, if it had changed anything. A drum that rings is not changed again.
    drum: Option<KeyControls>,
}

impl Strike {
    /// The random reading is a hash of the frame, the key and the sample, so a replay draws the same.
    pub fn new(zone: &Zone, key: u8, velocity: u8, channel: &Channel, now: u64) -> Self {
        let mut hash = now ^ (u64::from(key) << 56) ^ (u64::from(zone.sample) << 36);
        for _ in 0..2 {
            hash = (hash ^ (hash >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        let (key, velocity) = (zone.fixed_key.unwrap_or(key), zone.fixed_velocity.unwrap_or(velocity));
        let drum = Some(channel.key).filter(|controls| *controls != KeyControls::default());
        Self { key, velocity, random: (hash >> 57) as u8, drum }
    }

    /// The same note, struck as hard as can be.
    pub fn at_full_velocity(self) -> Self {
        Self { velocity: 127, ..self }
    }

    /// The zone's patch as this note sounds it now. Its `tune` is the whole distance from the sample's own pitch.
    pub fn patch(self, zone: &Zone, channel: &Channel) -> Patch {
        let mut patch = zone.patch;
        patch.tune += (f32::from(self.key) - zone.root) * zone.key_tracking + channel.tuning as f32 * 0.01;
        patch.tune += f32::from(channel.scale[usize::from(self.key % 12)]);
        patch.pan = self.drum.and_then(|drum| drum_pan(drum, self.random)).unwrap_or(patch.pan);
        for modulator in &zone.modulators {
            let mut product = self.read(modulator.source, channel) * self.read(modulator.scale, channel);
            if let (ModInput::Controller(1), ModTarget::LfoPitch(_)) = (modulator.source.input, modulator.target) {
                product *= f32::from(channel.vibrato_range) / 50.0;
            }
            if modulator.target == ModTarget::Amplitude {
                patch.amplitude *= bounded(1.0 - modulator.amount * (1.0 - product), 0.0, 1e3);
            } else if product != 0.0 {
                patch.change(
                    modulator.target,
                    modulator.amount * if modulator.absolute { product.abs() } else { product },
                );
            }
        }
        if let Some(drum) = self.drum {
            edit_drum(&mut patch, drum);
        }
        if channel.tone != [0; _] {
            edit_tone(&mut patch, &channel.tone);
        }
        patch
    }

    #[inline]
    fn read(self, source: ModSource, channel: &Channel) -> f32 {
        let reading = match source.input {
            ModInput::One => return 1.0,
            ModInput::Velocity => f32::from(self.velocity),
            ModInput::Key => f32::from(self.key),
            ModInput::Controller(number) => f32::from(channel.controller(number)),
            ModInput::ControllerOr(number, initial) => f32::from(channel.sent(number).unwrap_or(initial)),
            ModInput::Pressure => f32::from(channel.pressure),
            ModInput::KeyPressure => f32::from(channel.key[KeyParam::Pressure]),
            ModInput::Bend => 64.0 + f32::from(channel.bend) * (1.0 / 128.0),
            ModInput::BendRange => f32::from(channel.bend_range) * 0.01,
            ModInput::Random => f32::from(self.random),
        };
        if source.centred {
            // Seven bits have one step fewer above the centre than below it, so the last is stretched to the end.
            let at_top = reading >= 127.0 && source.input != ModInput::Bend;
            let value = if at_top { 1.0 } else { (reading - 64.0) * (1.0 / 64.0) };
            let size = if source.curve == ModCurve::Switch { 1.0 } else { shape(source.curve, value.abs()) };
            return if (value < 0.0) == source.falling { size } else { -size };
        }
        let [low, high] = source.range.map(f32::from);
        let value = match reading {
            _ if reading >= high => 1.0,
            _ if reading <= low => 0.0,
            _ => (reading - low) / (high - low),
        };
        shape(source.curve, if source.falling { 1.0 - value } else { value })
    }
}

/// The factor that a patch gives its voice.
#[inline]
pub fn gain_of(patch: &Patch) -> f32 {
    let attenuation = bounded(patch.attenuation, 0.0, 96.0);
    let decibels = patch.gain - attenuation - bounded(patch.resonance, 0.0, 96.0) * patch.resonance_loss;
    if attenuation < 96.0 { exp2(decibels * OCTAVES_PER_DB) * bounded(patch.amplitude, 0.0, 1.0) } else { 0.0 }
}

/// Bends a value of 0 to 1.
#[inline]
pub fn shape(curve: ModCurve, value: f32) -> f32 {
    let concave = |rest: f32| bounded(log2(rest) * (-2.0 / 96.0 / OCTAVES_PER_DB), 0.0, 1.0);
    match curve {
        ModCurve::Linear => value,
        ModCurve::Concave => concave(1.0 - value),
        ModCurve::Convex => 1.0 - concave(value),
        ModCurve::Switch => f32::from(u8::from(value >= 0.5)),
        ModCurve::Square => value * value,
        ModCurve::Root => value.sqrt(),
    }
}
