//! The settings of a zone that modulators can move.

use super::modulator::{EnvelopeStage, ModTarget};
use crate::bank::OPEN;
use crate::math::{OCTAVES_PER_CENT, bounded, exp2};

/// How a zone sounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// The first frame that it plays.
    pub start: f64,
    /// In cents.
    pub tune: f32,
    /// In dB.
    pub gain: f32,
    /// Further dB taken off. With its modulators it never counts as less than 0, and 96 is silence.
    pub attenuation: f32,
    /// A further factor, 0 to 1.
    pub amplitude: f32,
    /// From -1 to 1.
    pub pan: f32,
    /// The low-pass in Hz; see [`OPEN`].
    pub cutoff: f32,
    /// The height of its peak in dB.
    pub resonance: f32,
    /// The dB of level lost for each dB of resonance; SoundFonts lose a half.
    pub resonance_loss: f32,
    /// The send to the room, 0 to 1.
    pub reverb: f32,
    /// The send to the chorus, 0 to 1.
    pub chorus: f32,
    /// Shapes the level. The sample itself waits for its delay.
    pub envelope: Envelope,
    /// Envelopes for pitch and cutoff.
    pub mod_envelopes: [ModEnvelope; 2],
    /// The first is the vibrato that the modulation wheel deepens.
    pub lfos: [Lfo; 3],
}

impl Default for Patch {
    fn default() -> Self {
        Self {
            start: 0.0,
            tune: 0.0,
            gain: 0.0,
            attenuation: 0.0,
            amplitude: 1.0,
            pan: 0.0,
            cutoff: OPEN,
            resonance: 0.0,
            resonance_loss: 0.0,
            reverb: 0.0,
            chorus: 0.0,
            envelope: Envelope::default(),
            mod_envelopes: Default::default(),
            lfos: Default::default(),
        }
    }
}

impl Patch {
    /// Moves a field as a modulator would. [`ModTarget::Amplitude`] is no sum, and is left alone.
    pub fn change(&mut self, target: ModTarget, change: f32) {
        use ModTarget::*;
        if target == Start {
            self.start += f64::from(change);
        }
        let Some(field) = self.field(target) else { return };
        match target {
            Cutoff | StageCents(..) | LfoDelayCents(_) | LfoFrequencyCents(_) => {
                *field = bounded(*field * exp2(change * OCTAVES_PER_CENT), 0.0, 1e9);
            }
            _ => *field += change,
        }
    }

    /// The field that a target names, if it is one that sums.
    pub fn field(&mut self, target: ModTarget) -> Option<&mut f32> {
        use ModTarget::*;
        let mod_envelope = |number: u8| usize::from(number).wrapping_sub(1);
        Some(match target {
            Start | Amplitude => return None,
            Tune => &mut self.tune,
            Gain => &mut self.gain,
            Attenuation => &mut self.attenuation,
            Pan => &mut self.pan,
            Cutoff => &mut self.cutoff,
            Resonance => &mut self.resonance,
            Reverb => &mut self.reverb,
            Chorus => &mut self.chorus,
            Stage(number, stage) | StageCents(number, stage) => {
                let envelope = match number {
                    0 => &mut self.envelope,
                    _ => &mut self.mod_envelopes.get_mut(mod_envelope(number))?.envelope,
                };
                match stage {
                    EnvelopeStage::Delay => &mut envelope.delay,
                    EnvelopeStage::Attack => &mut envelope.attack,
                    EnvelopeStage::Hold => &mut envelope.hold,
                    EnvelopeStage::Decay => &mut envelope.decay,
                    EnvelopeStage::Sustain => &mut envelope.sustain,
                    EnvelopeStage::Release => &mut envelope.release,
                }
            }
            EnvelopePitch(number) => &mut self.mod_envelopes.get_mut(mod_envelope(number))?.pitch,
            EnvelopeCutoff(number) => &mut self.mod_envelopes.get_mut(mod_envelope(number))?.cutoff,
            LfoFade(number) => &mut self.lfos.get_mut(usize::from(number))?.fade,
            LfoDelay(number) | LfoDelayCents(number) => &mut self.lfos.get_mut(usize::from(number))?.delay,
            LfoFrequency(number) | LfoFrequencyCents(number) => &mut self.lfos.get_mut(usize::from(number))?.frequency,
            LfoPitch(number) => &mut self.lfos.get_mut(usize::from(number))?.pitch,
            LfoCutoff(number) => &mut self.lfos.get_mut(usize::from(number))?.cutoff,
            LfoGain(number) => &mut self.lfos.get_mut(usize::from(number))?.gain,
        })
    }

    /// Every number in it.
    pub(super) fn numbers(&self) -> impl Iterator<Item = f32> {
        let level = [self.gain, self.attenuation, self.amplitude, self.pan, self.reverb, self.chorus];
        let tone = [self.start as f32, self.tune, self.cutoff, self.resonance, self.resonance_loss];
        let envelopes = [self.envelope, self.mod_envelopes[0].envelope, self.mod_envelopes[1].envelope];
        (level.into_iter().chain(tone))
            .chain(envelopes.into_iter().flat_map(|e| [e.delay, e.attack, e.hold, e.decay, e.sustain, e.release]))
            .chain(self.mod_envelopes.into_iter().flat_map(|m| [m.pitch, m.cutoff]))
            .chain(self.lfos.into_iter().flat_map(|l| [l.delay, l.fade, l.frequency, l.pitch, l.cutoff, l.gain]))
    }
}

/// A level of 0 to 1 over the life of a note. Times are seconds, and count as at most [`Self::LONGEST`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Envelope {
    /// At 0.
    pub delay: f32,
    /// Rising to 1.
    pub attack: f32,
    /// At 1.
    pub hold: f32,
    /// Falling to the sustain level.
    pub decay: f32,
    /// The level while the note is held, 0 to 1.
    pub sustain: f32,
    /// Falling to 0.
    pub release: f32,
    /// How it falls, and what `decay` and `release` measure.
    pub shape: EnvelopeShape,
}

impl Envelope {
    /// The most seconds in one stage; a SoundFont can ask for 102.
    pub const LONGEST: f32 = 200.0;

    /// The usual four stages, each of which lasts just as long as it says.
    pub const fn adsr(attack: f32, decay: f32, sustain: f32, release: f32) -> Self {
        Self { delay: 0.0, attack, hold: 0.0, decay, sustain, release, shape: EnvelopeShape::Timed }
    }
}

impl Default for Envelope {
    /// Full level from the first frame to the release.
    fn default() -> Self {
        Self::adsr(0.0, 0.0, 1.0, 0.0)
    }
}

/// How an envelope falls. It rises in a straight line unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvelopeShape {
    /// Quickly at first and then gently, along a parabola, arriving after just the time given.
    Timed,
    /// By 96 dB in the time given, as a struck string does. It ends 60 to 80 dB down, out of hearing.
    Decibels,
    /// In a straight line that would cover the whole range in the time given.
    Linear,
    /// As [`Self::Linear`], after an attack on the SoundFont's convex curve.
    Convex,
}

/// An envelope for pitch and cutoff.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ModEnvelope {
    /// Its course.
    pub envelope: Envelope,
    /// Cents at its peak.
    pub pitch: f32,
    /// Cents at its peak.
    pub cutoff: f32,
}

/// A slow wave between -1 and 1 that starts upward from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lfo {
    /// Seconds before it starts.
    pub delay: f32,
    /// Seconds in which it then grows to its full depth.
    pub fade: f32,
    /// In Hz.
    pub frequency: f32,
    /// A sine, or else a triangle.
    pub sine: bool,
    /// Cents at its peak.
    pub pitch: f32,
    /// Cents at its peak.
    pub cutoff: f32,
    /// dB at its peak.
    pub gain: f32,
}

impl Default for Lfo {
    fn default() -> Self {
        Self { delay: 0.0, fade: 0.0, frequency: 5.5, sine: true, pitch: 0.0, cutoff: 0.0, gain: 0.0 }
    }
}
