//! What the game asks about the music.

use super::banks::unknown;
use super::engine::Engine;
use super::forecast::Forecast;
use super::restore_options::RestoreOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::name::Name;
use crate::render::{Change, Choice, MAX_CHOICES};
use crate::song::Song;
use crate::words::Kind;

/// Beats and legs are remembered for this long.
const MOST_LATENCY: f64 = 2.0;

/// Parts of the music, in whichever sequence is playing. Pass a track's name for [`Self::Named`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Parts<'a> {
    /// Every one.
    All,
    /// The tracks of this name. The notes that the game plays have their instrument's.
    Named(Name<'a>),
    /// Those on this MIDI channel, from 1.
    Channel(u16),
}

impl<'a, T: Into<Name<'a>>> From<T> for Parts<'a> {
    fn from(name: T) -> Self {
        Self::Named(name.into())
    }
}

impl Engine {
    /// Where a player is heard to be, whether it is moving or paused, or `None` while it plays nothing. Like the
    /// [`Clock`](crate::Clock), this moves smoothly between buffers and allows for all latency.
    pub fn song<'a>(&self, player: impl Into<Name<'a>>) -> Option<Song> {
        self.song_on(player.into(), self.clock().heard)
    }

    pub(crate) fn song_on(&self, player: Name, frame: u64) -> Option<Song> {
        let state = self.shared().lock();
        let leg = state.status.get().legs.on(state.banks.spelt(player.id), frame)?;
        let (bank, index) = leg.view.sequence;
        // Its bank may just have been replaced.
        let own = state.banks.words.bank(bank).and_then(|bank| bank.sequences.get(index as usize));
        Some(leg.song_on(frame, self.shared().config.rate, own.or_else(|| state.banks.sequence(leg.view.name))?))
    }

    /// Adds a delay of the game's own, from -2 to 2 seconds, to what [`Self::clock`] and [`Self::song`] allow for. This
    /// is for what a player calibrates: wireless headphones add some, and a slow screen takes some away. The audio
    /// itself does not change.
    pub fn set_extra_latency(&self, seconds: f64) -> Result<()> {
        if !(-MOST_LATENCY..=MOST_LATENCY).contains(&seconds) {
            let message = format!("a latency is {seconds} s, but must be from -{MOST_LATENCY} to {MOST_LATENCY}");
            return Err(Error::new(ErrorKind::Argument, message));
        }
        self.shared().lock().latency = libm::round(seconds * f64::from(self.shared().config.rate)) as i64;
        Ok(())
    }

    /// Has the notes of some parts polled as [`NoteOn`](crate::EventKind::NoteOn) and
    /// [`NoteOff`](crate::EventKind::NoteOff), or no longer. Choices add up, and turning [`Parts::All`] off ends them
    /// all. They are the game's own settings, which outlast restores and reloads.
    pub fn report_notes<'a>(&self, parts: impl Into<Parts<'a>>, on: bool) -> Result<()> {
        let state = &mut *self.shared().lock();
        let choice = match parts.into() {
            Parts::All => Choice::All,
            Parts::Named(name) if !on => Choice::Named(state.banks.spelt(name.id)),
            Parts::Named(name) => {
                let known = state.banks.known(Kind::Part, name).or_else(|_| state.banks.known(Kind::Instrument, name));
                Choice::Named(known.map_err(|_| unknown("part", name))?)
            }
            Parts::Channel(channel @ 1..=256) => Choice::Channel((channel - 1) as u8),
            Parts::Channel(_) => return Err(Error::new(ErrorKind::Argument, "channels count from 1 to 256")),
        };
        state.outbox.reserve(false)?;
        if !state.chosen_parts.choose(choice, on) {
            return Err(Error::new(ErrorKind::Argument, format!("at most {MAX_CHOICES} parts can be chosen")));
        }
        state.outbox.post(Change::Notes(choice, on)).map(drop)
    }

    /// Like [`Self::restore`], but some buses play on untouched: the music through a quick-load, say, or through each
    /// frame of a rollback. Registers and the mix go back all the same, and the music reacts to that as it would to the
    /// game's own writes. The registers that it writes for the game stay as they are.
    pub fn restore_with(&self, bytes: &[u8], options: &RestoreOptions) -> Result<()> {
        self.shared().restore_keeping(bytes, false, &options.keep)
    }

    /// Asks what the music will do in the next so many seconds, up to 60, if the game changes nothing. It follows
    /// loops, branches, chance and the calls that are already scheduled, and is exact to the frame.
    pub fn forecast(&self, seconds: f64) -> Result<Forecast> {
        Forecast::new(self.shared().clone(), seconds)
    }
}
