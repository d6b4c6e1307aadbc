//! From a note to the voices of the zones that it sounds.

use super::parts::PORTAMENTO;
use super::performance::Performance;
use crate::conductor::cause::Cause;
use crate::conductor::context::Context;
use crate::conductor::ids::{PlaybackId, VoiceId};
use crate::conductor::params::decibels_to_gain;
use crate::conductor::voices::{Claim, Role, Status};
use crate::conductor::work;
use crate::voice::Voice;
use dalsegno_format::bank::{Index, NoteTrigger, Strike, Zone};
use dalsegno_format::event::EventKind;
use dalsegno_format::save::Purpose;

/// The zones that a note sounds even when its quantum has no time left.
const SURE_ZONES: u8 = 32;

/// A note that has started and has not been let go.
#[derive(Clone, Copy, Debug)]
pub struct HeldNote {
    pub playback: PlaybackId,
    pub serial: u64,
    pub part: u8,
    /// Its part's, for events.
    pub channel: u8,
    pub written: u8,
    /// The key that its voices were started on.
    pub struck: u8,
    /// The key that it has glided to since.
    pub key: u8,
    pub velocity: u8,
    /// By the transport's `elapsed`. `None` once only a pedal holds it.
    pub ends: Option<i128>,
    pub sostenuto: bool,
    pub instrument: Option<Index>,
    pub started: u64,
}

/// Starts a voice for each zone that a note's start or end sounds, and says how many there are.
pub fn sound_zones(on: &mut Performance, note: &HeldNote, trigger: NoteTrigger) -> u8 {
    let (Some(index), bank, mut count) = (note.instrument, on.bank, 0_u8) else { return 0 };
    let (instrument, traits) = (&bank.instruments[index as usize], bank.indexes.instruments[index as usize]);
    if !traits.answers(trigger) || (trigger != NoteTrigger::Attack && on.cx.is_overworked()) {
        return 0;
    }
    on.cx.charge(work::looks(instrument.zones.len()));
    let name = on.scope().name;
    let chance = if traits.draws { on.cx.random.deck(Purpose::Notes, name).fraction() as f32 } else { 0.0 };
    let part = on.part(note.part);
    let (turns, previous_key, [last_switch, held_switch]) = (part.turns, part.last_key, part.channel.switches());
    let (key, velocity, chance) = (note.struck, note.velocity, chance.min(0.999_999));
    let strike = Strike { key, velocity, trigger, turns: &turns, chance, last_switch, held_switch, previous_key };
    let held = on.cx.clock.seconds_since(note.started);
    for (at, zone) in instrument.zones_for(strike) {
        if count >= SURE_ZONES && on.cx.is_overworked() {
            break;
        }
        if zone.group != 0 {
            on.cx.charge(work::looks(on.cx.voices.of_music().len()));
            choke(on, note, zone);
        }
        sound_zone(on, note, index, at, decibels_to_gain(-zone.held_decay * held));
        count = count.saturating_add(1);
    }
    count
}

pub fn sound_zone(on: &mut Performance, note: &HeldNote, instrument: Index, zone: usize, trim: f32) -> Option<VoiceId> {
    let HeldNote { part, serial, struck, velocity, .. } = *note;
    let role = Role::Note { part, note: serial, key: struck, velocity, instrument, zone: zone as u16, trim };
    let zone = &on.bank.instruments[instrument as usize].zones[zone];
    let (steering, sample) = (on.steering_for(on.steering(), role), &on.bank.samples[zone.sample as usize]);
    let (priority, paused, own) =
        (on.sequence.priority, on.scope().suspended, on.channel_for(part, note.written, struck));
    let channel = own.as_ref().unwrap_or(&on.parts.get(on.id, part).channel);
    let claim = Claim { scope: on.id.into(), role, priority, persistent: false, paused };
    let added =
        on.cx.add_voice(claim, |setting| Voice::for_note(setting, zone, sample, struck, velocity, channel, steering));
    added.inspect_err(|reason| on.report(EventKind::VoiceStolen, Cause::because(*reason))).ok()
}

/// Silences what earlier notes on the same channel began and a new zone excludes, as a closed hi-hat does.
fn choke(on: &mut Performance, note: &HeldNote, new: &Zone) {
    let (parts, bank) = (&on.sequence.parts, on.bank);
    on.for_voices(|on, voice, role| {
        let Role::Note { part, note: serial, instrument, zone, .. } = role else { return };
        let old = &bank.instruments[instrument as usize].zones[usize::from(zone)];
        let same_channel = parts[usize::from(part)].source == parts[usize::from(note.part)].source;
        if serial != note.serial && same_channel && new.silences(old) {
            on.cx.change_voice(voice, |voice| voice.choke(old));
        }
    });
}

/// Portamento.
pub fn slide_into(on: &mut Performance, note: &HeldNote) {
    let part = on.part_mut(note.part);
    let (last, switched_on) = (part.last_key.replace(note.key), part.pedal(PORTAMENTO));
    let from = part.slide_from.take().or(last.filter(|_| switched_on));
    // Controller 5 has no standard scale. This one runs from nothing through 0.3 s at 64 to about 5 s.
    let time = f32::from(part.channel.controller(5));
    let Some(from) = from.filter(|from| *from != note.key && time > 0.0) else { return };
    let frames = on.cx.clock.frames(0.02 * (libm::exp2f(time / 16.0) - 1.0)) as u32;
    let cents = (f32::from(from) - f32::from(note.key)) * 100.0;
    change_voices_of(on.cx, note, |voice| voice.glide(cents, 0.0, frames));
}

pub fn change_voices_of(cx: &mut Context, note: &HeldNote, mut change: impl FnMut(&mut Voice)) {
    cx.charge(work::looks(cx.voices.of_music().len()));
    for at in 0..cx.voices.of_music().len() {
        let id = cx.voices.of_music()[at];
        let it = &cx.voices[id];
        let is_own = matches!(it.role, Role::Note { note: serial, .. } if serial == note.serial);
        // A voice that is being cut keeps its course, so that it adds up with one that a restore ramps in.
        if is_own && it.scope == note.playback.into() && it.status != Status::Leaving {
            cx.change_voice(id, &mut change);
        }
    }
}

/// Passes this frame's controller changes on to the voices of their parts, and to no others.
pub fn follow_channels(on: &mut Performance, held: &[HeldNote]) {
    if !std::mem::take(&mut on.playback.channels_moved) {
        return;
    }
    let held = if on.index().has_key_controls { held } else { &[] };
    on.for_voices(|on, voice, role| {
        if let Role::Note { part, note, key, instrument, zone, .. } = role
            && on.part(part).channel_moved
        {
            let zone = &on.bank.instruments[instrument as usize].zones[usize::from(zone)];
            let held = held.iter().find(|it| it.serial == note);
            on.cx.charge(work::PATCH + work::looks(4 * zone.modulators.len()));
            // Voices come out of a pause when they are steered, in an order that a save keeps.
            let paused = on.cx.voices[voice].status == Status::Paused;
            let own = on.channel_for(part, held.map_or(key, |it| it.written), key);
            let channel = own.as_ref().unwrap_or(&on.parts.get(on.id, part).channel);
            on.cx.change_level(voice, paused, |voice| voice.follow(zone, channel));
        }
    });
    on.parts.indices(on.id).for_each(|part| on.part_mut(part).channel_moved = false);
}
