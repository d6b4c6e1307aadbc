//! Turns a SEQ's channel messages into the MIDI that sounds as they do under Sony's library.
//!
//! That finds voices by their program and not by their channel, and a key-on ignores the wheel.

use std::collections::{BTreeMap, BTreeSet};

use midly::{MidiMessage, PitchBend};

/// The library reads only the wheel's high byte.
pub(crate) const WHEEL_CENTRE: u8 = 64;
/// The steps to a full bend, down and up.
pub(crate) const WHEEL_REACH: [u8; 2] = [64, 63];

const EXPRESSION: u8 = 11;
const REVERB: u8 = 91;

struct Channel {
    program: u8,
    wheel: u8,
    expression: u8,
}

#[derive(Default)]
pub(super) struct Library {
    channels: BTreeMap<u8, Channel>,
    /// The channel of each note that is held, by its key and program.
    held: BTreeMap<(u8, u8), Vec<u8>>,
    /// Expression is a setting of the program.
    volumes: BTreeMap<u8, u8>,
    reverb: Option<u8>,
    out: Vec<(u8, MidiMessage)>,
    /// What acts on the console and not here.
    pub skipped: BTreeSet<&'static str>,
}

impl Library {
    /// The messages, with their channels, that one event comes to.
    pub fn receive(&mut self, status: u8, first: u8, second: u8) -> Vec<(u8, MidiMessage)> {
        let number = status & 15;
        let program = self.channel(number).program;
        match (status >> 4, first, second) {
            (8, key, _) | (9, key, 0) => self.key_off(number, program, key),
            (9, key, velocity) => {
                self.bend(number, WHEEL_CENTRE);
                self.express(number);
                self.held.entry((key, program)).or_default().push(number);
                self.out.push((number, MidiMessage::NoteOn { key: key.into(), vel: velocity.into() }));
            }
            (0xb, EXPRESSION, volume) => {
                self.volumes.insert(program, volume);
                self.on_program(program).into_iter().for_each(|number| self.express(number));
            }
            (0xb, REVERB, depth) => {
                self.reverb = Some(depth);
                self.channels.keys().for_each(|number| self.out.push(controller(*number, REVERB, depth)));
            }
            (0xb, 64, 64..) => {
                _ = self.skipped.insert("the pedal, which on the console only slows releases, is skipped")
            }
            (0xb, 121, _) => {
                self.choose(number, number);
                self.out.extend([controller(number, 7, 127), controller(number, 10, 64)]);
            }
            (0xb, 6 | 7 | 10 | 98..=101, value) => self.out.push(controller(number, first, value)),
            (0xc, program, _) => self.choose(number, program),
            (0xe, _, wheel) => self.on_program(program).into_iter().for_each(|number| self.bend(number, wheel)),
            // The library ignores the rest, but for controller 0, which chooses a VAB and is no MIDI bank.
            _ => {}
        }
        std::mem::take(&mut self.out)
    }

    /// A channel starts at full volume on the program of its own number, and the tenth is no drum kit.
    fn channel(&mut self, number: u8) -> &mut Channel {
        self.channels.entry(number).or_insert_with(|| {
            let program = (number, MidiMessage::ProgramChange { program: number.into() });
            self.out.extend([controller(number, 0, 121), program, controller(number, 7, 127)]);
            self.out.extend(self.reverb.map(|depth| controller(number, REVERB, depth)));
            Channel { program: number, wheel: WHEEL_CENTRE, expression: 127 }
        })
    }

    fn on_program(&self, program: u8) -> Vec<u8> {
        self.channels.iter().filter(|(_, channel)| channel.program == program).map(|(number, _)| *number).collect()
    }

    fn choose(&mut self, number: u8, program: u8) {
        self.channel(number).program = program;
        self.out.push((number, MidiMessage::ProgramChange { program: program.into() }));
    }

    /// It ends every note on that key and program. If there is none, the console would leave a note of the channel's
    /// earlier program hanging, and that ends instead.
    fn key_off(&mut self, number: u8, program: u8, key: u8) {
        let mut on_key = self.held.range((key, 0)..=(key, 127));
        let earlier = on_key.find(|(_, channels)| channels.first() == Some(&number)).map(|(found, _)| *found);
        let ended = self.held.remove(&(key, program)).or_else(|| self.held.remove(&earlier?));
        let off = MidiMessage::NoteOff { key: key.into(), vel: 0.into() };
        self.out.extend(ended.into_iter().flatten().map(|number| (number, off)));
    }

    fn bend(&mut self, number: u8, wheel: u8) {
        if std::mem::replace(&mut self.channel(number).wheel, wheel) != wheel {
            let steps = i32::from(wheel) - i32::from(WHEEL_CENTRE);
            let bend = PitchBend::from_int((steps * 8192 / i32::from(WHEEL_REACH[usize::from(steps > 0)])) as i16);
            self.out.push((number, MidiMessage::PitchBend { bend }));
        }
    }

    fn express(&mut self, number: u8) {
        let program = self.channel(number).program;
        let volume = self.volumes.get(&program).copied().unwrap_or(127);
        if std::mem::replace(&mut self.channel(number).expression, volume) != volume {
            self.out.push(controller(number, EXPRESSION, volume));
        }
    }
}

fn controller(channel: u8, number: u8, value: u8) -> (u8, MidiMessage) {
    (channel, MidiMessage::Controller { controller: number.into(), value: value.into() })
}
