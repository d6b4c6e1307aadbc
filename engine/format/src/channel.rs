//! The state of one MIDI channel.

use crate::bank::{Control, DRUM_BANK, KeyControls, NO_SWITCH, ToneParam};

/// What a MIDI channel's messages have set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    controllers: [u8; 128],
    /// One bit for each controller that has been set.
    sent: [u32; 4],
    bank: u16,
    program: u8,
    /// 0 to 127.
    pub pressure: u8,
    /// -8192 to 8191.
    pub bend: i16,
    /// In cents.
    pub bend_range: i16,
    /// In hundredths of a cent.
    pub tuning: i32,
    /// Cents, for each key of the octave.
    pub scale: [i8; 12],
    /// In cents.
    pub vibrato_range: i16,
    /// The latest key switch and the latest that is held. Every part has a channel, so they are kept in a byte each.
    switches: [i8; 2],
    /// A new note ends those that a pedal holds.
    pub mono: bool,
    /// The steps of each [`ToneParam`].
    pub tone: [i8; ToneParam::COUNT],
    /// Those of the one key that is being sounded. A table of all keys would be several times the size of the rest, so
    /// they are [looked up](crate::bank::SequenceIndex::key_controls) in the sequence for each note.
    pub key: KeyControls,
}

impl Channel {
    /// A channel as General MIDI starts it.
    pub fn new(drums: bool) -> Self {
        let bank = if drums { DRUM_BANK } else { 0 };
        let mut controllers = [0; 128];
        // Volume, balance, pan and expression; then the sound controllers, which rest at their centre.
        [controllers[7], controllers[8], controllers[10], controllers[11]] = [100, 64, 64, 127];
        controllers[70..80].fill(64);
        let (sent, program, pressure, bend, tuning, scale, mono, tone, key) = Default::default();
        let (bend_range, vibrato_range) = (200, 50);
        Self {
            controllers,
            sent,
            bank,
            program,
            pressure,
            bend,
            bend_range,
            tuning,
            scale,
            vibrato_range,
            mono,
            tone,
            key,
            switches: [NO_SWITCH as i8; 2],
        }
    }

    /// Sets one control. A value past its range counts as the nearest one inside.
    pub fn apply(&mut self, control: Control, value: i32) {
        let seven_bits = value.clamp(0, 127) as u8;
        match control {
            Control::Controller(number @ 0..128) => {
                self.controllers[usize::from(number)] = seven_bits;
                self.sent[usize::from(number / 32)] |= 1 << (number % 32);
            }
            Control::Controller(_) => {}
            Control::Program => {
                let value = value.clamp(0, i32::from(u16::MAX) * 128 + 127);
                (self.bank, self.program) = ((value / 128) as u16, (value % 128) as u8);
            }
            Control::Bend => self.bend = value.clamp(-8192, 8191) as i16,
            Control::BendRange => self.bend_range = value.clamp(0, 12_800) as i16,
            Control::Tuning => self.tuning = value.clamp(-2_000_000, 2_000_000),
            Control::Pressure => self.pressure = seven_bits,
            Control::ScaleTuning(key) => self.scale[usize::from(key % 12)] = value.clamp(-100, 100) as i8,
            Control::VibratoRange => self.vibrato_range = value.clamp(0, 12_800) as i16,
            Control::KeySwitch => self.switches[0] = value.clamp(NO_SWITCH, 127) as i8,
            Control::HeldSwitch => self.switches[1] = value.clamp(NO_SWITCH, 127) as i8,
            Control::Mono => self.mono = value > 0,
            Control::Tone(param) => self.tone[param as usize] = value.clamp(-64, 63) as i8,
            Control::Key(..)
            | Control::NoteOn
            | Control::NoteOff(_)
            | Control::SoundOff
            | Control::SostenutoOnHeldKeys => {}
        }
    }

    /// A controller's value.
    pub fn controller(&self, number: u8) -> u8 {
        self.controllers.get(usize::from(number)).copied().unwrap_or(0)
    }

    /// A controller's value, if it has been set.
    pub fn sent(&self, number: u8) -> Option<u8> {
        (self.sent.get(usize::from(number / 32))? >> (number % 32) & 1 == 1).then(|| self.controller(number))
    }

    /// The latest key switch, and the latest that is still held.
    pub fn switches(&self) -> [Option<u8>; 2] {
        self.switches.map(|key| key.try_into().ok())
    }

    /// The bank and the program.
    pub fn program(&self) -> (u16, u8) {
        (self.bank, self.program)
    }
}
