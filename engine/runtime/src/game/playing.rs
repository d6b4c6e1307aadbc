//! What the game is told of one sound: what the renderer last said, and what the calls since will make of that.

use dalsegno_core::conductor::{self, SoundPlace};
use dalsegno_format::bank::{Duration, Grid, TimeUnit};
use dalsegno_format::command::{Command, Handle, Subject};

use super::banks::Banks;
use crate::channel::NOW;
use crate::play::{SoundInfo, SoundState};
use crate::status::Status;

/// The calls that name a handle and have not been carried out.
#[derive(Default)]
pub(super) struct Unseen {
    calls: Vec<Call>,
    /// The status that they were last sifted by.
    sifted: (u64, u64),
}

struct Call {
    handle: Handle,
    serial: u64,
    frame: u64,
    command: Command,
}

fn seconds(time: Duration) -> Option<f64> {
    (time.unit == TimeUnit::Seconds).then(|| f64::from(time.numerator) / f64::from(time.denominator))
}

impl Unseen {
    pub(super) fn note(&mut self, command: Command, serial: u64, frame: u64, status: &Status) {
        let handle = match command {
            Command::Play { handle: Some(handle), .. } => handle,
            _ if frame != NOW => return,
            Command::SeekSound { handle, .. }
            | Command::Pause(Subject::Handle(handle))
            | Command::Resume(Subject::Handle(handle)) => handle,
            // Stops are never refused, so only one that changes the answer is kept.
            Command::Stop { subject: Subject::Handle(handle), .. } => {
                match self.place(handle, status).map(|place| place.state) {
                    None | Some(conductor::SoundState::Stopping) => return,
                    Some(conductor::SoundState::Waiting) => self.calls.retain(|call| call.handle != handle),
                    Some(_) => {}
                }
                handle
            }
            _ => return,
        };
        self.calls.push(Call { handle, serial, frame, command });
    }

    pub(super) fn acknowledge(&mut self, status: &Status) {
        if std::mem::replace(&mut self.sifted, (status.seen, status.rendered)) != self.sifted {
            self.calls.retain(|call| call.serial > status.seen || (call.frame != NOW && call.frame >= status.rendered));
        }
    }

    fn place(&self, handle: Handle, status: &Status) -> Option<SoundPlace> {
        use conductor::SoundState::*;
        let mut place = status.sounds.place(handle, status.rendered);
        for call in self.calls.iter().filter(|call| call.handle == handle) {
            match (call.command, &mut place) {
                (Command::Play { sound, options, .. }, None) => {
                    let waits = call.frame > status.rendered || options.next.is_some_and(|grid| grid != Grid::Now);
                    let new = SoundPlace::new(handle, sound, if waits { Waiting } else { Playing });
                    place = Some(SoundPlace { position: options.from.and_then(seconds).unwrap_or(0.0), ..new });
                }
                (Command::SeekSound { to, .. }, Some(it)) => it.position = seconds(to).unwrap_or(it.position),
                (Command::Stop { .. }, Some(SoundPlace { state: Waiting, .. })) => place = None,
                (Command::Stop { .. }, Some(it)) => it.state = Stopping,
                (Command::Pause(_), Some(it @ SoundPlace { state: Playing, .. })) => it.state = Paused,
                (Command::Resume(_), Some(it @ SoundPlace { state: Paused, .. })) => it.state = Playing,
                _ => {}
            }
        }
        place
    }

    pub(super) fn info(&self, handle: Handle, status: &Status, banks: &Banks) -> Option<SoundInfo> {
        let place = self.place(handle, status)?;
        let length = place.length.unwrap_or_else(|| banks.longest_sample(place.sound));
        let state = match place.state {
            conductor::SoundState::Waiting => SoundState::Waiting,
            conductor::SoundState::Playing => SoundState::Playing,
            conductor::SoundState::Paused => SoundState::Paused,
            conductor::SoundState::Stopping => SoundState::Stopping,
        };
        Some(SoundInfo { state, position: place.position.min(length), length })
    }
}
