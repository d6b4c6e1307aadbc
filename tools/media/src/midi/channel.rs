//! Follows one MIDI channel, and turns messages that depend on what came before into plain values.

use std::collections::{BTreeMap, BTreeSet};

use dalsegno_format::bank::{Control, ControlChange, DRUM_BANK, LOW_BANK};
use dalsegno_format::time::Tick;
use midly::MidiMessage;

use super::sysex::{Standard, System, fine_tuning};

const VOLUME: u8 = 7;
const PORTAMENTO_FROM: u8 = 84;

/// What Reset All Controllers resets, by MIDI's recommended practice 15.
const PERFORMANCE_CONTROLLERS: [u8; 7] = [1, 11, 33, 64, 65, 66, 67];

/// The registered parameters that we follow, by their number.
const BEND_RANGE: usize = 0;
const FINE_TUNING: usize = 1;
const COARSE_TUNING: usize = 2;
const VIBRATO_RANGE: usize = 5;

/// Where the changes of all channels are gathered.
#[derive(Default)]
pub struct Changes {
    pub controls: Vec<ControlChange>,
    /// The features that were met and cannot be played.
    pub unsupported: BTreeSet<&'static str>,
}

pub struct Channel {
    pub lane: u16,
    /// 0 to 15.
    number: u8,
    /// The latest value of each control that has been set.
    values: BTreeMap<Control, i32>,
    state: State,
}

/// All that a system reset restores.
struct State {
    standard: Standard,
    drums: bool,
    /// The high and low bytes of a bank select.
    bank: (Option<u8>, u8),
    program: u8,
    volume: u8,
    master_volume: u8,
    /// In hundredths of a cent.
    master_fine: i32,
    master_coarse: i8,
    key_shift: i8,
    /// The high and low bytes of the chosen parameter's number.
    parameter: [u8; 2],
    is_registered: bool,
    /// No data has come since the parameter was chosen.
    awaits_high: bool,
    /// A low byte of data that came before its high byte, which would otherwise clear it.
    early_low: u8,
    registered: [[u8; 2]; 6],
}

impl State {
    fn new(number: u8, standard: Standard) -> Self {
        Self {
            standard,
            drums: number == 9,
            bank: (None, 0),
            program: 0,
            volume: initial(Control::Controller(VOLUME)) as u8,
            master_volume: 127,
            master_fine: 0,
            master_coarse: 0,
            key_shift: 0,
            parameter: [127; 2],
            is_registered: true,
            awaits_high: true,
            early_low: 0,
            registered: [[2, 0], [64, 0], [64, 0], [0, 0], [0, 0], [0, 64]],
        }
    }

    fn program(&self) -> i32 {
        let bank = match (self.standard, self.bank) {
            _ if self.drums => DRUM_BANK,
            (_, (Some(121), low)) | (Standard::Xg, (None | Some(0), low)) => low.into(),
            (_, (high, low)) => u16::from(high.unwrap_or(0)) + LOW_BANK * u16::from(low),
        };
        i32::from(bank) * 128 + i32::from(self.program)
    }

    fn tuning(&self) -> i32 {
        let [high, low] = self.registered[FINE_TUNING];
        // Transposing the whole piece leaves the drums alone.
        let master = if self.drums { 0 } else { i32::from(self.master_coarse) };
        let semitones = master + i32::from(self.key_shift) + i32::from(self.registered[COARSE_TUNING][0]) - 64;
        semitones * 10_000 + self.master_fine + fine_tuning(high, low)
    }

    /// The value of a control that is worked out from several messages, or else its first value.
    fn value(&self, control: Control) -> i32 {
        match control {
            Control::Program => self.program(),
            Control::Tuning => self.tuning(),
            Control::BendRange => {
                let [semitones, cents] = self.registered[BEND_RANGE];
                i32::from(semitones) * 100 + i32::from(cents)
            }
            Control::VibratoRange => {
                let [semitones, fraction] = self.registered[VIBRATO_RANGE];
                i32::from(semitones) * 100 + (i32::from(fraction) * 100 + 64) / 128
            }
            // Both volumes follow one power law, so they multiply.
            Control::Controller(VOLUME) => (i32::from(self.volume) * i32::from(self.master_volume) + 63) / 127,
            _ => initial(control),
        }
    }
}

fn initial(control: Control) -> i32 {
    match control {
        Control::Controller(VOLUME) => 100,
        Control::Controller(8 | 10 | 70..=79) => 64,
        Control::Controller(11) => 127,
        _ => 0,
    }
}

impl Channel {
    pub fn new(lane: u16, number: u8) -> Self {
        Self { lane, number, values: BTreeMap::new(), state: State::new(number, Standard::default()) }
    }

    pub fn is_drums(&self) -> bool {
        self.state.drums
    }

    pub fn receive(&mut self, tick: Tick, message: MidiMessage, out: &mut Changes) {
        match message {
            MidiMessage::Controller { controller, value } => {
                self.controller(tick, controller.into(), value.into(), out)
            }
            MidiMessage::PitchBend { bend } => self.set(tick, Control::Bend, bend.as_int().into(), out),
            MidiMessage::ChannelAftertouch { vel } => self.set(tick, Control::Pressure, vel.as_int().into(), out),
            MidiMessage::ProgramChange { program } => {
                let state = &mut self.state;
                state.program = program.into();
                state.drums = match (state.standard, state.bank.0) {
                    (_, Some(120)) | (Standard::Xg, Some(126 | 127)) => true,
                    (_, Some(121)) | (Standard::Xg, Some(_)) => false,
                    _ => state.drums,
                };
                self.refresh(tick, Control::Program, out);
                self.retune(tick, out);
            }
            MidiMessage::Aftertouch { .. } => _ = out.unsupported.insert("polyphonic key pressure"),
            MidiMessage::NoteOn { .. } | MidiMessage::NoteOff { .. } => {}
        }
    }

    pub fn system(&mut self, tick: Tick, message: System, out: &mut Changes) {
        match message {
            System::Reset(standard) => {
                self.state = State::new(self.number, standard);
                self.reset(tick, |_| true, out);
            }
            System::DrumPart { channel, drums } if channel == self.number => {
                (self.state.drums, self.state.bank) = (drums, (None, 0));
                self.refresh(tick, Control::Program, out);
            }
            System::KeyShift { channel, semitones } if channel == self.number => self.state.key_shift = semitones,
            System::FineTuning(tuning) => self.state.master_fine = tuning,
            System::CoarseTuning(semitones) => self.state.master_coarse = semitones,
            System::Volume(level) => {
                self.state.master_volume = level;
                self.refresh(tick, Control::Controller(VOLUME), out);
            }
            System::ScaleTuning { channels, cents } if channels >> self.number & 1 == 1 && !self.state.drums => {
                for (control, cents) in (0..).map(Control::ScaleTuning).zip(cents) {
                    if let Some(cents) = cents.filter(|&cents| cents != 0 || self.values.contains_key(&control)) {
                        self.set(tick, control, cents.into(), out);
                    }
                }
            }
            System::KeyTuning => _ = out.unsupported.insert("a tuning program"),
            System::DrumPart { .. } | System::KeyShift { .. } | System::ScaleTuning { .. } => {}
        }
        self.retune(tick, out);
    }

    fn controller(&mut self, tick: Tick, number: u8, value: u8, out: &mut Changes) {
        let state = &mut self.state;
        match number {
            0 => state.bank.0 = Some(value),
            32 => state.bank.1 = value,
            VOLUME => {
                state.volume = value;
                self.refresh(tick, Control::Controller(VOLUME), out);
            }
            6 | 38 | 96 | 97 => self.enter_data(tick, number, value, out),
            98..=101 => {
                state.parameter[usize::from(number.is_multiple_of(2))] = value;
                (state.is_registered, state.awaits_high, state.early_low) = (number >= 100, true, 0);
            }
            121 => {
                state.parameter = [127; 2];
                let is_reset = |control| match control {
                    Control::Controller(number) => PERFORMANCE_CONTROLLERS.contains(&number),
                    other => matches!(other, Control::Bend | Control::Pressure),
                };
                self.reset(tick, is_reset, out);
            }
            // The other channel modes end notes, which the notes' lengths already say.
            120.. => {}
            _ => self.set(tick, Control::Controller(number), value.into(), out),
        }
    }

    fn enter_data(&mut self, tick: Tick, number: u8, value: u8, out: &mut Changes) {
        let state = &mut self.state;
        let (true, [0, index @ (0..3 | 5)]) = (state.is_registered, state.parameter) else {
            out.unsupported.extend(match (state.is_registered, state.parameter) {
                (true, _) | (_, [127, 127]) => None,
                (false, _) => Some("a synthesiser's own parameter (NRPN)"),
            });
            return;
        };
        let index = usize::from(index);
        let [high, low] = state.registered[index];
        state.registered[index] = match number {
            6 => [value, std::mem::take(&mut state.early_low)],
            38 => [high, value],
            _ => {
                let step = if number == 96 { 1 } else { -1 };
                let (radix, step) = match index {
                    BEND_RANGE => (100, step),
                    COARSE_TUNING => (128, 128 * step),
                    _ => (128, step),
                };
                let stepped = (i32::from(high) * radix + i32::from(low) + step).clamp(0, 128 * radix - 1);
                [(stepped / radix) as u8, (stepped % radix) as u8]
            }
        };
        if number == 38 && state.awaits_high {
            state.early_low = value;
        }
        state.awaits_high = false;
        let control = match index {
            BEND_RANGE => Control::BendRange,
            VIBRATO_RANGE => Control::VibratoRange,
            _ => Control::Tuning,
        };
        self.refresh(tick, control, out);
    }

    /// Puts back those controls that have been set and that `chosen` picks.
    fn reset(&mut self, tick: Tick, chosen: impl Fn(Control) -> bool, out: &mut Changes) {
        let controls: Vec<_> = self.values.keys().copied().filter(|&control| chosen(control)).collect();
        for control in controls {
            if control != Control::Controller(PORTAMENTO_FROM) {
                self.refresh(tick, control, out);
            }
        }
    }

    fn retune(&mut self, tick: Tick, out: &mut Changes) {
        if self.state.tuning() != self.values.get(&Control::Tuning).copied().unwrap_or(0) {
            self.refresh(tick, Control::Tuning, out);
        }
    }

    fn refresh(&mut self, tick: Tick, control: Control, out: &mut Changes) {
        self.set(tick, control, self.state.value(control), out);
    }

    fn set(&mut self, tick: Tick, control: Control, value: i32, out: &mut Changes) {
        // Portamento control acts on the next note only, so saying it again means something.
        if self.values.insert(control, value) != Some(value) || control == Control::Controller(PORTAMENTO_FROM) {
            out.controls.push(ControlChange { tick, lane: self.lane, control, value });
        }
    }
}
