//! The renderer's end of an [`Inspector`].

use std::sync::Arc;
use std::sync::atomic::Ordering;

use dalsegno_core::conductor::{Conductor, PlayerView, VoiceView};
use dalsegno_core::link::MAX_LOCALS;
use dalsegno_format::bank::{Codec, Param};
use dalsegno_format::event::Event;
use dalsegno_format::name::NameId;
use dalsegno_mixer::{Loudness, Mixer};
use rtrb::{Producer, RingBuffer};

use super::overrider::{ATTACH, Overrider};
use crate::channel::exchange::{self, Writer};
use crate::config::Config;
use crate::inspect::{Flags, Gains, Inspector, Overrides, Part, Player, Streams, View, Voice};
use crate::status::{meters, refill};

/// Events that may wait for the inspector: some seconds of a busy score.
const EVENTS: usize = 4096;
/// Parts in one view. A player whose parts do not all fit is left out.
const MAX_PARTS: usize = 1024;
/// More than can be in force at once.
const MAX_SNAPSHOTS: usize = 64;
/// Moved settings of effects in one view.
const MAX_KNOBS: usize = 256;

/// Called again and again while the ring of events is full, until another thread has made room.
pub type Wait = Box<dyn FnMut() + Send>;

pub(crate) struct Watcher {
    views: Writer<View>,
    events: Producer<Event>,
    flags: Arc<Flags>,
    wait: Option<Wait>,
    streams: Streams,
    pub(super) overrider: Overrider,
    /// Only for a tool in another process.
    #[cfg(feature = "attach")]
    pub relay: Option<super::relay::Relay>,
}

impl Watcher {
    pub(crate) fn new(config: &Config, wait: Option<Wait>) -> (Box<Self>, Inspector) {
        let capacities = config.capacities();
        let (views, reader) = exchange::exchange(|| View {
            registers: Vec::with_capacity(capacities.registers),
            locals: Vec::with_capacity(MAX_LOCALS),
            buses: Vec::with_capacity(capacities.buses),
            bus_gains: Vec::with_capacity(capacities.buses),
            knobs: Vec::with_capacity(MAX_KNOBS),
            snapshots: Vec::with_capacity(MAX_SNAPSHOTS),
            players: Vec::with_capacity(capacities.players),
            parts: Vec::with_capacity(MAX_PARTS),
            sounds: Vec::with_capacity(capacities.sounds),
            emitters: Vec::with_capacity(capacities.emitters),
            voices: Vec::with_capacity(capacities.voice_slots()),
            ..View::default()
        });
        let ((events, consumer), flags) = (RingBuffer::new(EVENTS), Arc::<Flags>::default());
        let (overrides, far_end) = exchange::exchange(Overrides::default);
        let streams = Streams { limit: config.streams, ..Streams::default() };
        let overrider = Overrider::new(far_end, capacities.registers);
        (
            Box::new(Self {
                views,
                events,
                flags: flags.clone(),
                wait,
                streams,
                overrider,
                #[cfg(feature = "attach")]
                relay: None,
            }),
            Inspector { views: reader, events: consumer, overrides, flags },
        )
    }

    /// Whether its inspector has gone, and its overrides have been undone.
    pub(super) fn is_done(&self) -> bool {
        self.events.is_abandoned() && !self.overrider.is_in_force()
    }

    /// Takes what the inspector now wants.
    pub(super) fn refresh_overrides(&mut self) {
        let is_new = &self.flags.has_new_overrides;
        if self.events.is_abandoned() {
            self.overrider.end();
        } else if is_new.load(Ordering::Relaxed) && is_new.swap(false, Ordering::Acquire) {
            self.overrider.refresh();
        }
    }

    pub(super) fn event(&mut self, event: Event) {
        while let Some(wait) = self.wait.as_mut().filter(|_| self.events.is_full() && !self.events.is_abandoned()) {
            wait();
        }
        if self.events.push(event).is_err() {
            self.flags.lost.fetch_add(1, Ordering::Relaxed);
        }
    }

    pub(super) fn note_starved(&mut self) {
        self.streams.starved = self.streams.starved.saturating_add(1);
    }

    /// Fills a view, if one has been asked for.
    pub(super) fn answer(
        &mut self,
        conductor: &Conductor,
        mixer: &Mixer,
        frame: u64,
        load: f32,
        loudness: Option<Loudness>,
    ) {
        if !self.flags.wants_view.swap(false, Ordering::Acquire) {
            return;
        }
        let focus = NameId(self.flags.focus.load(Ordering::Relaxed));
        self.views.publish(|view| {
            (view.frame, view.counts, view.load, view.loudness) = (frame, conductor.counts(), load, loudness);
            refill(&mut view.registers, conductor.registers());
            refill(&mut view.buses, meters(conductor, mixer));
            refill(&mut view.snapshots, conductor.snapshots().iter().copied());
            refill(&mut view.sounds, conductor.sounds());
            refill(&mut view.emitters, conductor.emitters());
            refill(&mut view.voices, voices(conductor));
            fill_locals(&mut view.locals, conductor, focus);
            fill_players(view, conductor);
            if ATTACH {
                refill(&mut view.bus_gains, conductor.bus_gains());
                refill(&mut view.knobs, conductor.moved_knobs());
                let streams =
                    |voice: &VoiceView| matches!(voice.bank.samples[voice.sample as usize].codec, Codec::Stream(_));
                let playing = conductor.voices().filter(|voice| voice.audible && streams(voice)).count() as u32;
                (view.streams, view.listener) = (Streams { playing, ..self.streams }, conductor.listener());
            }
        });
    }
}

fn voices(conductor: &Conductor) -> impl Iterator<Item = Voice> {
    conductor.voices().map(|voice| Voice {
        serial: voice.serial,
        holder: voice.holder,
        part: voice.part,
        sample: (voice.bank.serial, voice.sample),
        audible: voice.audible,
        paused: voice.paused,
        released: voice.released,
        loudness: voice.loudness,
        gains: if ATTACH { conductor.gains(&voice) } else { Gains::UNITY },
        bus: conductor.bus_name(voice.bus),
    })
}

fn fill_locals(locals: &mut Vec<(NameId, u8)>, conductor: &Conductor, of: NameId) {
    locals.clear();
    let declared = conductor.banks().flat_map(|bank| &bank.registers).filter(|register| register.local);
    for name in declared.map(|register| register.name.id()) {
        if locals.len() < locals.capacity() && locals.iter().all(|(other, _)| *other != name) {
            locals.extend(conductor.local_register(of, name).map(|value| (name, value)));
        }
    }
}

fn fill_players(View { players, parts, .. }: &mut View, conductor: &Conductor) {
    parts.clear();
    let player = |view: PlayerView| {
        let own = parts.len()..parts.len() + view.bank.sequences.get(view.sequence as usize)?.parts.len();
        if own.end > parts.capacity() {
            return None;
        }
        let mut keys = Keys::WRITTEN;
        parts.extend((0..own.len()).map(|index| part(conductor, &view, index as u8, &mut keys)));
        Some(Player {
            name: view.player,
            sequence: (view.bank.serial, view.sequence),
            tick: view.tick,
            place: view.place,
            tempo: view.tempo,
            paused: view.paused,
            caller: view.caller,
            waiting: view.waiting,
            parts: own,
        })
    };
    refill(players, conductor.players().filter_map(player));
}

/// Where the keys of the last part that was moved sound, and the settings that put them there. Working them out for
/// every part would take most of a view's time.
struct Keys {
    settings: [f32; 3],
    sounding: [u8; 128],
}

impl Keys {
    const PARAMS: [Param; 3] = [Param::PitchMap, Param::Degrees, Param::Transpose];
    const WRITTEN: Self = {
        let (mut sounding, mut key) = ([0; 128], 0);
        while key < sounding.len() {
            (sounding[key], key) = (key as u8, key + 1);
        }
        Self { settings: [-1.0, 0.0, 0.0], sounding }
    };
}

fn part(conductor: &Conductor, player: &PlayerView, index: u8, moved: &mut Keys) -> Part {
    let param = |param| conductor.part_param(player, index, param).unwrap_or(0.0);
    let settings = Keys::PARAMS.map(param);
    let is_moved = settings != Keys::WRITTEN.settings;
    if is_moved && settings != moved.settings {
        *moved =
            Keys { settings, sounding: std::array::from_fn(|key| conductor.sounding_key(player, index, key as u8)) };
    }
    Part {
        level: param(Param::Volume) / 127.0 * (1.0 - param(Param::Mute)),
        silenced: conductor.is_silenced(player, index),
        keys: if is_moved { moved.sounding } else { Keys::WRITTEN.sounding },
    }
}
