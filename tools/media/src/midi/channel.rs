//! Follows one MIDI channel, and turns messages that depend on what came before into plain values.

use std::collections::BTreeMap;

use dalsegno_format::bank::{Control, ControlChange, KeyParam};
use dalsegno_format::time::Tick;
use midly::MidiMessage;

use super::parameters::Entry;
use super::state::{State, VOLUME, initial};
use super::sysex::{PartSetting, Standard, System, centred};

pub const PORTAMENTO_FROM: u8 = 84;

/// What Reset All Controllers resets, by MIDI's recommended practice 15.
const PERFORMANCE_CONTROLLERS: [u8; 7] = [1, 11, 33, 64, 65, 66, 67];

/// Where the changes of all channels are gathered.
#[derive(Default)]
pub struct Changes {
    /// Those of the message in hand.
    pub tick: Tick,
    pub track: usize,
    pub controls: Vec<ControlChange>,
    /// The features that were met and cannot be played, each with the track and tick where it first was.
    pub unsupported: BTreeMap<&'static str, (usize, Tick)>,
}

impl Changes {
    pub fn push(&mut self, lane: u16, control: Control, value: i32) {
        self.controls.push(ControlChange { tick: self.tick, lane, control, value });
    }

    pub fn skip(&mut self, feature: &'static str) {
        self.unsupported.entry(feature).or_insert((self.track, self.tick));
    }
}

pub struct Channel {
    pub lane: u16,
    /// 0 to 15.
    number: u8,
    /// The latest value of each control that has been set.
    values: BTreeMap<Control, i32>,
    state: State,
}

impl Channel {
    pub fn new(lane: u16, number: u8) -> Self {
        Self { lane, number, values: BTreeMap::new(), state: State::new(number, Standard::default()) }
    }

    pub fn is_drums(&self) -> bool {
        self.state.drum_map.is_some()
    }

    pub fn is_mono(&self) -> bool {
        self.latest(Control::Mono) > 0
    }

    pub fn is_down(&self, pedal: u8) -> bool {
        self.latest(Control::Controller(pedal)) >= 64
    }

    fn latest(&self, control: Control) -> i32 {
        self.values.get(&control).copied().unwrap_or(initial(control))
    }

    pub fn receive(&mut self, message: MidiMessage, out: &mut Changes) {
        match message {
            MidiMessage::Controller { controller, value } => self.controller(controller.into(), value.into(), out),
            MidiMessage::PitchBend { bend } => self.set(Control::Bend, bend.as_int().into(), out),
            MidiMessage::ChannelAftertouch { vel } => self.set(Control::Pressure, vel.as_int().into(), out),
            MidiMessage::Aftertouch { key, vel } => {
                self.change(Control::Key(key.into(), KeyParam::Pressure), vel.as_int().into(), out);
            }
            MidiMessage::ProgramChange { program } => self.change_program(program.into(), out),
            MidiMessage::NoteOn { .. } | MidiMessage::NoteOff { .. } => {}
        }
    }

    pub fn system(&mut self, message: System, out: &mut Changes) {
        match message {
            System::Reset(standard) => {
                self.state = State::new(self.number, standard);
                self.reset(|_| true, out);
            }
            System::AllowBanks if self.state.standard == Standard::Gm1 => self.state.standard = Standard::General,
            System::FineTuning(tuning) => self.state.master_fine = tuning,
            System::CoarseTuning(semitones) => self.state.master_coarse = semitones,
            System::Volume(level) => {
                self.state.master_volume = level;
                self.refresh(Control::Controller(VOLUME), out);
            }
            System::Part(channel, setting) if channel == self.number => self.part_setting(setting, out),
            System::ScaleTuning { channels, cents } if channels >> self.number & 1 == 1 => {
                let settings = (0..).zip(cents).filter_map(|(key, cents)| Some(PartSetting::ScaleTuning(key, cents?)));
                settings.for_each(|setting| self.part_setting(setting, out));
            }
            System::Drum { map, key, param, value } if self.state.drum_map == Some(map) => {
                self.edit_drum(key, param, value, out);
            }
            System::AllowBanks
            | System::ScaleTuning { .. }
            | System::Part(..)
            | System::Drum { .. }
            | System::Unsupported(_) => {}
        }
        self.retune(out);
    }

    fn part_setting(&mut self, setting: PartSetting, out: &mut Changes) {
        match setting {
            PartSetting::Bank(standard, controller, value) => {
                self.state.standard = standard;
                self.state.select_bank(controller, value);
            }
            PartSetting::Program(program) => self.change_program(program, out),
            PartSetting::Controller(number, value) => self.controller(number, value, out),
            PartSetting::DrumMap(map) => {
                (self.state.drum_map, self.state.bank) = (map, (None, 0));
                self.follow_program(out);
            }
            PartSetting::Mono(mono) => self.change(Control::Mono, mono.into(), out),
            PartSetting::KeyShift(semitones) => self.state.key_shift = semitones,
            PartSetting::BendRange(semitones) => {
                self.state.parameters.set_bend_range(semitones);
                self.refresh(Control::BendRange, out);
            }
            PartSetting::Tone(param, value) => self.change(Control::Tone(param), centred(value).into(), out),
            PartSetting::ScaleTuning(_, _) if self.is_drums() => {}
            PartSetting::ScaleTuning(key, cents) => self.change(Control::ScaleTuning(key), cents.into(), out),
        }
    }

    fn change_program(&mut self, program: u8, out: &mut Changes) {
        self.state.change_program(program);
        self.follow_program(out);
        self.retune(out);
    }

    /// A new kit starts with its own settings.
    fn follow_program(&mut self, out: &mut Changes) {
        self.refresh(Control::Program, out);
        self.reset(|control| matches!(control, Control::Key(_, param) if param != KeyParam::Pressure), out);
    }

    fn controller(&mut self, number: u8, value: u8, out: &mut Changes) {
        match number {
            0 | 32 if self.state.standard != Standard::Gm1 => self.state.select_bank(number, value),
            0 | 32 if value > 0 => out.skip("a bank select after General MIDI 1 System On"),
            VOLUME => {
                self.state.volume = value;
                self.refresh(Control::Controller(VOLUME), out);
            }
            6 | 38 | 96 | 97 => match self.state.parameters.enter(number, value) {
                Entry::Nothing => {}
                Entry::Registered(control) => self.refresh(control, out),
                Entry::Tone(param, value) => self.part_setting(PartSetting::Tone(param, value), out),
                Entry::Drum(key, param, value) if self.is_drums() => self.edit_drum(key, param, value, out),
                Entry::Drum(..) => out.skip("a drum's NRPN on a melodic part"),
                Entry::Unsupported(feature) => out.skip(feature),
            },
            98..=101 => self.state.parameters.choose(number, value),
            121 => {
                self.state.parameters.choose_none();
                let is_reset = |control| match control {
                    Control::Controller(number) => PERFORMANCE_CONTROLLERS.contains(&number),
                    other => matches!(other, Control::Bend | Control::Pressure | Control::Key(_, KeyParam::Pressure)),
                };
                self.reset(is_reset, out);
            }
            126 | 127 => self.change(Control::Mono, (number == 126).into(), out),
            // The other channel modes end notes, which the notes' lengths already say.
            0 | 32 | 120.. => {}
            _ => self.set(Control::Controller(number), value.into(), out),
        }
    }

    fn edit_drum(&mut self, key: u8, param: KeyParam, value: u8, out: &mut Changes) {
        let is_offset = matches!(param, KeyParam::Pitch | KeyParam::FinePitch);
        self.change(Control::Key(key, param), if is_offset { centred(value).into() } else { value.into() }, out);
    }

    /// Puts back those controls that have been set and that `chosen` picks.
    fn reset(&mut self, chosen: impl Fn(Control) -> bool, out: &mut Changes) {
        let controls: Vec<_> = self.values.keys().copied().filter(|&control| chosen(control)).collect();
        for control in controls.into_iter().filter(|control| *control != Control::Controller(PORTAMENTO_FROM)) {
            self.refresh(control, out);
        }
        // Hundreds of keys' controls would otherwise be looked at again by every later reset.
        self.values.retain(|control, value| !matches!(control, Control::Key(..)) || *value != initial(*control));
    }

    fn retune(&mut self, out: &mut Changes) {
        self.change(Control::Tuning, self.state.value(Control::Tuning), out);
    }

    fn refresh(&mut self, control: Control, out: &mut Changes) {
        self.set(control, self.state.value(control), out);
    }

    /// As [`Self::set`], but a control that has never left its first value is not mentioned.
    fn change(&mut self, control: Control, value: i32, out: &mut Changes) {
        if value != self.latest(control) {
            self.set(control, value, out);
        }
    }

    fn set(&mut self, control: Control, value: i32, out: &mut Changes) {
        // Portamento control acts on the next note only, so saying it again means something.
        if self.values.insert(control, value) != Some(value) || control == Control::Controller(PORTAMENTO_FROM) {
            out.push(self.lane, control, value);
        }
    }
}
