//! What a MIDI channel is told, apart from its notes.

use std::ops::RangeInclusive;

use crate::time::Tick;

/// The value of a control of key switches where there is none.
pub const NO_SWITCH: i32 = -1;

/// A new value for one control of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ControlChange {
    /// Where it takes effect.
    pub tick: Tick,
    /// See [`PartSource::Midi`].
    pub lane: u16,
    /// What changes.
    pub control: Control,
    /// Its unit depends on the control.
    pub value: i32,
}

/// The state of a MIDI channel, one value each. Messages whose meaning depends on what came before (RPNs, bank
/// select, resets, all notes off) are resolved when the bank is built, so a jump needs only each latest value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Control {
    /// A controller, 0 to 127.
    Controller(u8),
    /// `bank * 128 + program`. Drum parts have [`super::DRUM_BANK`], which the tenth channel of a port starts with.
    Program,
    /// -8192 to 8191.
    Bend,
    /// Cents at full bend; 200 at first.
    BendRange,
    /// Hundredths of a cent: the channel's and the master's tuning together.
    Tuning,
    /// Channel pressure, 0 to 127.
    Pressure,
    /// Cents by which one key of each octave, from 0 for C to 11, is out of equal temperament: -100 to 100.
    ScaleTuning(u8),
    /// Cents of vibrato at the modulation wheel's top; 50 at first. It scales whatever depth an instrument gives that.
    VibratoRange,
    /// The key of the latest key switch, or [`NO_SWITCH`].
    KeySwitch,
    /// The same for the latest that is still held.
    HeldSwitch,
    /// 1 where a new note ends those that a pedal holds.
    Mono,
    /// A step of -64 to 63 away from the instrument's own setting.
    Tone(ToneParam),
    /// A value for one key.
    Key(u8, KeyParam),

    // The rest have no value. Each acts once, where it stands, and a jump passes over it.
    /// The next note starts here, ahead of the rest of this tick's changes.
    NoteOn,
    /// The notes on this key that end on this tick end here, and not ahead of its changes.
    NoteOff(u8),
    /// The lane falls silent at once, whatever the pedals and the envelopes.
    SoundOff,
    /// The sostenuto pedal, just pressed, does not catch the notes whose keys are up.
    SostenutoOnHeldKeys,
}

/// What GS and XG let a file change in the sound of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "each is its name")]
pub enum ToneParam {
    VibratoRate,
    VibratoDepth,
    VibratoDelay,
    Cutoff,
    Resonance,
    Attack,
    Decay,
    Release,
}

impl ToneParam {
    /// How many there are.
    pub const COUNT: usize = Self::Release as usize + 1;
}

/// What a channel holds for each key. All but the pressure are a drum's, and are settled when it is struck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum KeyParam {
    /// Polyphonic pressure, 0 to 127.
    Pressure,
    /// Semitones, -64 to 63.
    Pitch,
    /// Cents, -64 to 63.
    FinePitch,
    /// 0 to 127, by the law of a channel's volume.
    Level,
    /// 1 to 127 from left to right, 0 for a random place, and -1 for the instrument's own.
    Pan,
    /// The share of the send, 0 to 127.
    Reverb,
    /// Likewise.
    Chorus,
}

impl KeyParam {
    /// Every one, in order.
    pub const ALL: [Self; 7] =
        [Self::Pressure, Self::Pitch, Self::FinePitch, Self::Level, Self::Pan, Self::Reverb, Self::Chorus];

    /// The value that changes nothing.
    pub const fn initial(self) -> i8 {
        match self {
            Self::Pressure | Self::Pitch | Self::FinePitch => 0,
            Self::Level | Self::Reverb | Self::Chorus => 127,
            Self::Pan => -1,
        }
    }
}

/// The value of each [`KeyParam`] for one key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyControls([i8; KeyParam::ALL.len()]);

impl Default for KeyControls {
    fn default() -> Self {
        Self(KeyParam::ALL.map(KeyParam::initial))
    }
}

impl std::ops::Index<KeyParam> for KeyControls {
    type Output = i8;

    fn index(&self, param: KeyParam) -> &i8 {
        &self.0[param as usize]
    }
}

impl std::ops::IndexMut<KeyParam> for KeyControls {
    fn index_mut(&mut self, param: KeyParam) -> &mut i8 {
        &mut self.0[param as usize]
    }
}

impl Control {
    /// The values that it can have, if it is a control at all.
    pub(super) fn range(self) -> Option<RangeInclusive<i32>> {
        Some(match self {
            Self::Controller(128..) | Self::Key(128.., _) | Self::NoteOff(128..) => return None,
            Self::Tone(_) | Self::Key(_, KeyParam::Pitch | KeyParam::FinePitch) => -64..=63,
            Self::Key(_, KeyParam::Pan) => -1..=127,
            Self::Controller(_) | Self::Pressure | Self::Key(..) => 0..=127,
            Self::Program => 0..=(1 << 23) - 1,
            Self::Bend => -8192..=8191,
            Self::BendRange => 0..=25_600,
            Self::Tuning => -2_560_000..=2_560_000,
            Self::ScaleTuning(_) => -100..=100,
            Self::VibratoRange => 0..=12_800,
            Self::KeySwitch | Self::HeldSwitch => NO_SWITCH..=127,
            Self::Mono => 0..=1,
            Self::NoteOn | Self::NoteOff(_) | Self::SoundOff | Self::SostenutoOnHeldKeys => 0..=0,
        })
    }
}
