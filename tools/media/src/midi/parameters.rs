//! Registered and non-registered parameters: which one is chosen, and what data entry does to it.

use dalsegno_format::bank::{Control, KeyParam, ToneParam};

use super::sysex::fine_tuning;

/// The registered parameters that we follow, by their number.
const BEND_RANGE: usize = 0;
const FINE_TUNING: usize = 1;
const COARSE_TUNING: usize = 2;
const VIBRATO_RANGE: usize = 5;

const NONE: [u8; 2] = [127; 2];

/// What some data has done.
pub enum Entry {
    Nothing,
    /// This control is to be worked out again.
    Registered(Control),
    Tone(ToneParam, u8),
    Drum(u8, KeyParam, u8),
    Unsupported(&'static str),
}

pub struct Parameters {
    /// The high and low bytes of each kind's number. Choosing one of a kind leaves the other kind's alone.
    registered_number: [u8; 2],
    other_number: [u8; 2],
    is_registered: bool,
    /// No data has come since the parameter was chosen.
    awaits_high: bool,
    /// A low byte of data that came before its high byte, which would otherwise clear it.
    early_low: u8,
    registered: [[u8; 2]; 6],
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            registered_number: NONE,
            other_number: NONE,
            is_registered: true,
            awaits_high: true,
            early_low: 0,
            registered: [[2, 0], [64, 0], [64, 0], [0, 0], [0, 0], [0, 64]],
        }
    }
}

impl Parameters {
    /// Takes controller 98 to 101.
    pub fn choose(&mut self, controller: u8, value: u8) {
        (self.is_registered, self.awaits_high, self.early_low) = (controller >= 100, true, 0);
        let number = if self.is_registered { &mut self.registered_number } else { &mut self.other_number };
        number[usize::from(controller.is_multiple_of(2))] = value;
    }

    pub fn choose_none(&mut self) {
        (self.registered_number, self.other_number) = (NONE, NONE);
    }

    /// Takes controller 6, 38, 96 or 97.
    pub fn enter(&mut self, controller: u8, value: u8) -> Entry {
        match (self.is_registered, self.registered_number) {
            (false, _) => non_registered(self.other_number, controller, value),
            (true, [0, index @ (0..3 | 5)]) => Entry::Registered(self.register(index.into(), controller, value)),
            (true, [127, _] | [_, 127]) => Entry::Nothing,
            (true, _) => Entry::Unsupported("an RPN other than bend range, tuning and modulation depth range"),
        }
    }

    fn register(&mut self, index: usize, controller: u8, value: u8) -> Control {
        let [high, low] = self.registered[index];
        self.registered[index] = match controller {
            6 => [value, std::mem::take(&mut self.early_low)],
            38 => [high, value],
            _ => {
                let step = if controller == 96 { 1 } else { -1 };
                let (radix, step) = match index {
                    BEND_RANGE => (100, step),
                    COARSE_TUNING => (128, 128 * step),
                    _ => (128, step),
                };
                let stepped = (i32::from(high) * radix + i32::from(low) + step).clamp(0, 128 * radix - 1);
                [(stepped / radix) as u8, (stepped % radix) as u8]
            }
        };
        if controller == 38 && self.awaits_high {
            self.early_low = value;
        }
        self.awaits_high = false;
        match index {
            BEND_RANGE => Control::BendRange,
            VIBRATO_RANGE => Control::VibratoRange,
            _ => Control::Tuning,
        }
    }

    pub fn set_bend_range(&mut self, semitones: u8) {
        self.registered[BEND_RANGE] = [semitones, 0];
    }

    /// In cents.
    pub fn bend_range(&self) -> i32 {
        let [semitones, cents] = self.registered[BEND_RANGE];
        i32::from(semitones) * 100 + i32::from(cents)
    }

    /// In cents.
    pub fn vibrato_range(&self) -> i32 {
        let [semitones, fraction] = self.registered[VIBRATO_RANGE];
        i32::from(semitones) * 100 + (i32::from(fraction) * 100 + 64) / 128
    }

    /// In hundredths of a cent.
    pub fn tuning(&self) -> i32 {
        let [high, low] = self.registered[FINE_TUNING];
        (i32::from(self.registered[COARSE_TUNING][0]) - 64) * 10_000 + fine_tuning(high, low)
    }
}

/// Those that GS and XG share. Their values are the high byte alone.
fn non_registered(number: [u8; 2], controller: u8, value: u8) -> Entry {
    let entry = match number {
        [1, 0x08] => Entry::Tone(ToneParam::VibratoRate, value),
        [1, 0x09] => Entry::Tone(ToneParam::VibratoDepth, value),
        [1, 0x0a] => Entry::Tone(ToneParam::VibratoDelay, value),
        [1, 0x20] => Entry::Tone(ToneParam::Cutoff, value),
        [1, 0x21] => Entry::Tone(ToneParam::Resonance, value),
        [1, 0x63] => Entry::Tone(ToneParam::Attack, value),
        [1, 0x64] => Entry::Tone(ToneParam::Decay, value),
        [1, 0x66] => Entry::Tone(ToneParam::Release, value),
        [0x18, key] => Entry::Drum(key, KeyParam::Pitch, value),
        [0x19, key] => Entry::Drum(key, KeyParam::FinePitch, value),
        [0x1a, key] => Entry::Drum(key, KeyParam::Level, value),
        [0x1c, key] => Entry::Drum(key, KeyParam::Pan, value),
        [0x1d, key] => Entry::Drum(key, KeyParam::Reverb, value),
        [0x1e, key] => Entry::Drum(key, KeyParam::Chorus, value),
        NONE => return Entry::Nothing,
        _ => return Entry::Unsupported("an NRPN other than those of GS and XG for a part's tone or a drum"),
    };
    match controller {
        6 => entry,
        38 => Entry::Nothing,
        _ => Entry::Unsupported("the increment or decrement of an NRPN"),
    }
}
