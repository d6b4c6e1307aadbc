//! Instruments.

use std::ops::Range;

use super::names::Name;
use crate::bank as working;
use crate::stored::{Stored, frozen};

frozen! {
    struct Instrument { name: Name, bank: u16, program: u8, zones: Vec<Zone> };
    struct Zone {
        keys: [u8; 2], velocities: [u8; 2], trigger: NoteTrigger, turn: u16, turns: u16, chance: [f32; 2],
        group: u32, off_by: u32, off_fade: Option<f32>, held_decay: f32,
        sample: u32, end: Option<u32>, looped: Option<Range<u32>>, looping: Looping,
        root: f32, key_tracking: f32, fixed_key: Option<u8>, fixed_velocity: Option<u8>,
        adsr: Option<[u16; 2]>, patch: Patch, modulators: Vec<Modulator>,
    } later { keys_share_turns, key_switches };
    enum NoteTrigger { Attack, Release, KeyUp since 2 };
    enum Looping { Off, Forever, UntilRelease, OneShot };

    struct Patch {
        start: f64, tune: f32, gain: f32, attenuation: f32, amplitude: f32, pan: f32,
        cutoff: f32, resonance: f32, resonance_loss: f32, reverb: f32, chorus: f32,
        envelope: Envelope, mod_envelopes: [ModEnvelope; 2], lfos: [Lfo; 3],
    };
    struct Envelope { delay: f32, attack: f32, hold: f32, decay: f32, sustain: f32, release: f32, shape: EnvelopeShape };
    enum EnvelopeShape { Timed, Decibels, Linear, Convex };
    struct ModEnvelope { envelope: Envelope, pitch: f32, cutoff: f32 };
    struct Lfo { delay: f32, fade: f32, frequency: f32, sine: bool, pitch: f32, cutoff: f32, gain: f32 };

    struct Modulator { source: ModSource, scale: ModSource, target: ModTarget, amount: f32, absolute: bool };
    struct ModSource { input: ModInput, range: [u8; 2], falling: bool, centred: bool, curve: ModCurve };
    enum ModInput {
        One, Velocity, Key, Controller(number: u8), ControllerOr(number: u8, until_sent: u8), Pressure, Bend,
        BendRange, Random, KeyPressure since 2,
    };
    enum ModCurve { Linear, Concave, Convex, Switch, Square, Root };
    enum ModTarget {
        Start, Tune, Gain, Attenuation, Amplitude, Pan, Cutoff, Resonance, Reverb, Chorus,
        Stage(envelope: u8, stage: EnvelopeStage), StageCents(envelope: u8, stage: EnvelopeStage),
        EnvelopePitch(envelope: u8), EnvelopeCutoff(envelope: u8),
        LfoDelay(lfo: u8), LfoFade(lfo: u8), LfoDelayCents(lfo: u8), LfoFrequency(lfo: u8), LfoFrequencyCents(lfo: u8),
        LfoPitch(lfo: u8), LfoCutoff(lfo: u8), LfoGain(lfo: u8),
    };
    enum EnvelopeStage { Delay, Attack, Hold, Decay, Sustain, Release };
}
