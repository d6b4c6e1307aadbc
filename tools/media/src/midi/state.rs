//! What one MIDI channel remembers, from which its program, tuning and volume are worked out.

use dalsegno_format::bank::{Control, DRUM_BANK, LOW_BANK};

use super::parameters::Parameters;
use super::sysex::Standard;

pub const VOLUME: u8 = 7;

/// All that a system reset restores.
pub struct State {
    pub standard: Standard,
    /// For a drum part, the map whose settings it follows.
    pub drum_map: Option<u8>,
    /// The high and low bytes of a bank select.
    pub bank: (Option<u8>, u8),
    program: u8,
    pub volume: u8,
    pub master_volume: u8,
    /// In hundredths of a cent.
    pub master_fine: i32,
    pub master_coarse: i8,
    pub key_shift: i8,
    pub parameters: Parameters,
}

impl State {
    /// `number` is the channel's, from 0.
    pub fn new(number: u8, standard: Standard) -> Self {
        Self {
            standard,
            drum_map: (number == 9).then_some(1),
            bank: (None, 0),
            program: 0,
            volume: 100,
            master_volume: 127,
            master_fine: 0,
            master_coarse: 0,
            key_shift: 0,
            parameters: Parameters::default(),
        }
    }

    /// Takes controller 0 or 32.
    pub fn select_bank(&mut self, controller: u8, value: u8) {
        match controller {
            0 => self.bank.0 = Some(value),
            _ => self.bank.1 = value,
        }
    }

    pub fn change_program(&mut self, program: u8) {
        self.program = program;
        self.drum_map = match (self.standard, self.bank.0) {
            (_, Some(120)) | (Standard::Xg, Some(126 | 127)) => self.drum_map.or(Some(2)),
            (_, Some(121)) | (Standard::Xg, Some(_)) => None,
            _ => self.drum_map,
        };
    }

    fn program(&self) -> i32 {
        let bank = match (self.standard, self.bank) {
            _ if self.drum_map.is_some() => DRUM_BANK,
            (_, (Some(121), low)) | (Standard::Xg, (None | Some(0), low)) => low.into(),
            (_, (high, low)) => u16::from(high.unwrap_or(0)) + LOW_BANK * u16::from(low),
        };
        i32::from(bank) * 128 + i32::from(self.program)
    }

    fn tuning(&self) -> i32 {
        // Transposing the whole piece leaves the drums alone.
        let master = if self.drum_map.is_some() { 0 } else { i32::from(self.master_coarse) };
        (master + i32::from(self.key_shift)) * 10_000 + self.master_fine + self.parameters.tuning()
    }

    /// The value of a control that is worked out from several messages, or else its first value.
    pub fn value(&self, control: Control) -> i32 {
        match control {
            Control::Program => self.program(),
            Control::Tuning => self.tuning(),
            Control::BendRange => self.parameters.bend_range(),
            Control::VibratoRange => self.parameters.vibrato_range(),
            // Both volumes follow one power law, so they multiply.
            Control::Controller(VOLUME) => (i32::from(self.volume) * i32::from(self.master_volume) + 63) / 127,
            _ => initial(control),
        }
    }
}

/// The first value of a control that one message sets.
pub fn initial(control: Control) -> i32 {
    match control {
        Control::Controller(8 | 10 | 70..=79) => 64,
        Control::Controller(11) => 127,
        Control::Key(_, param) => param.initial().into(),
        _ => 0,
    }
}
