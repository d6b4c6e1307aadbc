//! Hardware faders, and the registers that they have learnt to move.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};

use dalsegno_format::command::Command;
use dalsegno_format::name::{Name, NameId};
use midir::{MidiInput, MidiInputConnection};

use crate::settings::Learnt;

/// A channel, from 0, and a controller.
pub type Fader = (u8, u8);

pub struct Faders {
    pub sender: Sender<[u8; 3]>,
    messages: Receiver<[u8; 3]>,
    ports: Vec<MidiInputConnection<()>>,
    /// Whether real ports are listened to.
    is_live: bool,
    learnt: BTreeMap<Fader, Name>,
    /// The register that the next fader to move will take.
    pub learning: Option<Name>,
}

impl Faders {
    pub fn new() -> Self {
        let (sender, messages) = channel();
        Self { sender, messages, ports: Vec::new(), is_live: false, learnt: BTreeMap::new(), learning: None }
    }

    /// Listens to real ports from now on, whenever there is a fader to hear.
    pub fn connect(&mut self) {
        self.is_live = true;
        self.open_ports();
    }

    /// They are opened afresh, to find what was just plugged in.
    fn open_ports(&mut self) {
        if self.is_live && (self.learning.is_some() || !self.learnt.is_empty()) {
            self.ports.clear();
            let ports = MidiInput::new("Dalsegno").map(|input| input.ports()).unwrap_or_default();
            self.ports = ports.iter().filter_map(|port| self.listen(port)).collect();
        }
    }

    /// Forgets a register's fader and waits for another.
    pub fn learn(&mut self, register: &Name) {
        self.learnt.retain(|_, other| other.id() != register.id());
        self.learning = Some(register.clone()).filter(|_| self.learning.as_ref() != Some(register));
        self.open_ports();
    }

    pub fn recall(&mut self, learnt: &[Learnt]) {
        self.learnt
            .extend(learnt.iter().map(|it| ((it.channel.wrapping_sub(1), it.controller), it.register.as_str().into())));
    }

    pub fn learnt(&self) -> Vec<Learnt> {
        let learnt = |(&(channel, controller), name): (&Fader, &Name)| Learnt {
            register: name.to_string(),
            channel: channel.wrapping_add(1),
            controller,
        };
        self.learnt.iter().map(learnt).collect()
    }

    fn listen(&self, port: &midir::MidiInputPort) -> Option<MidiInputConnection<()>> {
        let sender = self.sender.clone();
        let hear = move |_, bytes: &[u8], (): &mut ()| _ = bytes.try_into().map(|message| sender.send(message));
        MidiInput::new("Dalsegno").ok()?.connect(port, "faders", hear, ()).ok()
    }

    pub fn has_no_port(&self) -> bool {
        self.is_live && self.ports.is_empty()
    }

    pub fn fader_of(&self, register: NameId) -> Option<Fader> {
        self.learnt.iter().find(|(_, other)| other.id() == register).map(|(fader, _)| *fader)
    }

    /// The writes that faders have asked for since the last call.
    pub fn moves(&mut self) -> impl Iterator<Item = Command> {
        self.messages.try_iter().filter(|[status, ..]| status & 0xf0 == 0xb0).filter_map(
            |[status, controller, value]| {
                let fader = (status & 0x0f, controller);
                self.learnt.extend(self.learning.take().map(|register| (fader, register)));
                Some(Command::Set { register: self.learnt.get(&fader)?.id(), value: value.into() })
            },
        )
    }
}
