//! Recorded parts, kept on the transport's clock.
//!
//! A stem that starts where another has run out *joins* it: it follows on from that one's last frame exactly, even if the
//! transport is up to a frame away, and both get the edges that the resampler needs.

use super::performance::Performance;
use super::playback::{Opening, Playback};
use crate::conductor::cause::Cause;
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{PlaybackId, VoiceId};
use crate::conductor::voices::{Claim, Role, Status, Stem};
use crate::voice::{Ending, Entrance, Progress, Voice};
use dalsegno_format::bank::{Codec, Index, PartSource, Sample, Sequence};
use dalsegno_format::event::EventKind;
use dalsegno_format::run::{FRAME, MAX_STEP, Position};
use dalsegno_format::time::{SECOND, Tick};

/// No join moves a stem further from the transport than this.
pub const MOST_DRIFT: i64 = MAX_STEP as i64;

/// Each stem's part and sample.
pub fn stems_of(sequence: &Sequence) -> impl Iterator<Item = (u8, Index)> {
    let stem = |(part, index): (&dalsegno_format::bank::Part, u8)| match part.source {
        PartSource::Stem { sample } => Some((index, sample)),
        PartSource::Midi { .. } => None,
    };
    sequence.parts.iter().zip(0..=u8::MAX).filter_map(stem)
}

/// The stem of `to` that carries on from a part of `from`: the one of its name, or else a new one in its place.
pub fn counterpart(from: &Sequence, part: u8, to: &Sequence) -> Option<(u8, Index)> {
    let name = |sequence: &Sequence, part: u8| sequence.parts[usize::from(part)].name.id();
    let named = |sequence, wanted| stems_of(sequence).find(|it| name(sequence, it.0) == wanted);
    let in_its_place = || stems_of(to).nth(stems_of(from).position(|it| it.0 == part)?);
    named(to, name(from, part)).or_else(|| in_its_place().filter(|it| named(from, name(to, it.0)).is_none()))
}

/// A sequence's start and its first bar are onsets, which no ramp may blunt.
pub fn is_onset(sequence: &Sequence, tick: Tick) -> bool {
    tick == 0 || tick == sequence.time.origin()
}

/// The frame of a stem that is nearest to a tick.
pub fn frame_at(sample: &Sample, sequence: &Sequence, tick: Tick) -> u32 {
    libm::round(sequence.time.seconds_at(tick) * sample.rate) as u32
}

/// Where a stem is at a time of the transport. At the output's rate that is a whole frame, which is copied as it is.
fn position_at(sample: &Sample, time: i128, rate: u32) -> Position {
    if sample.rate == f64::from(rate) {
        return ((time / SECOND).clamp(0, u32::MAX.into()) as Position) * FRAME;
    }
    exact_position(sample, time, rate) as Position
}

/// The same unrounded, and below zero up to half a frame before the start.
fn exact_position(sample: &Sample, time: i128, rate: u32) -> f64 {
    (time - HALF_FRAME) as f64 / SECOND as f64 * sample.rate / f64::from(rate) * FRAME as f64
}

/// How far a playback's first stem is ahead of its transport, which a save must keep.
pub fn drift(cx: ContextRef, id: PlaybackId, playback: &Playback) -> i64 {
    let drift_of = |voice: Voice| {
        let sample = &cx.banks.get(playback.sequence.bank).samples[voice.sample() as usize];
        let drift = voice.position().wrapping_sub(position_at(sample, playback.transport.time, cx.clock.rate)) as i64;
        (drift.unsigned_abs() <= MOST_DRIFT as u64).then_some(drift)
    };
    let stems = cx.voices.of_playback(id).filter(|it| playback.stems_placed && matches!(it.role, Role::Stem { .. }));
    stems.filter_map(|it| it.to_save(cx.clock.now)).find_map(drift_of).unwrap_or(playback.drift)
}

/// A recording keeps pace by changing its step, at once, since any smoothing would leave it behind.
pub fn keep_pace(on: &mut Performance, voice: VoiceId) {
    let cents = (1200.0 * libm::log2(on.playback.transport.pace as f64 / SECOND as f64)) as f32;
    let own = &on.cx.voices[voice].voice;
    let is_stretched = on.sequence.stretches && cents != 0.0;
    if (own.glide_cents(), own.is_stretched()) != (cents, is_stretched) {
        on.cx.change_voice(voice, |voice| {
            voice.glide(cents, cents, 0);
            voice.stretch(is_stretched);
        });
    }
}

/// Offers a stem's ending to be joined, if that is here, and says whether it is.
fn offer_ending(on: &mut Performance, voice: VoiceId, part: u8, change: impl FnOnce(Ending) -> Ending) -> bool {
    let Some(ending) = on.cx.voices.ending(voice).filter(|ending| ending.is_near(on.cx.clock.now)) else {
        return false;
    };
    let stem = Stem { player: on.playback.player, playback: on.id, part, voice };
    on.cx.voices.joins_mut().offer(stem, change(ending), on.cx.clock);
    true
}

/// Whether a stem that wraps stands at its seam.
fn is_at_seam(on: &mut Performance, voice: VoiceId) -> bool {
    on.cx.change_voice(voice, |_| ());
    on.cx.voices.ending(voice).is_some_and(|ending| ending.is_near(on.cx.clock.now))
}

/// Ends a stem that wraps as if its recording ran out here.
fn stop_wrapping(on: &mut Performance, voice: VoiceId, part: u8) {
    let now = on.cx.clock.now;
    on.cx.change_voice(voice, |_| ());
    offer_ending(on, voice, part, |ending| ending.stopped_at(now));
    let (voices, mut sink) = on.cx.voices_and_sink();
    voices.end_in(&mut sink, voice, 0);
}

/// Called as the transport leaves its place. From the sequence's end or their own the stems ring on; from anywhere else
/// they go.
pub fn let_go(on: &mut Performance) {
    let was_placed = std::mem::take(&mut on.playback.stems_placed);
    let (at_end, is_over) = (on.playback.transport.tick >= on.sequence.end, on.scope().is_over());
    on.for_voices(|on, voice, role| match role {
        _ if on.cx.voices[voice].status == Status::Leaving && !was_placed => {}
        // One that wraps is dealt with when the transport has landed, if it does.
        Role::Stem { part, wraps: true } if !was_placed || at_end || is_at_seam(on, voice) => {
            is_over.then(|| stop_wrapping(on, voice, part));
        }
        Role::Stem { part, wraps: false } if offer_ending(on, voice, part, |ending| ending) || at_end => {
            on.cx.voices.set_role(voice, Role::Tail { part });
        }
        Role::Stem { .. } => on.cx.cut_voice(voice),
        _ => {}
    });
}

pub fn place(on: &mut Performance) {
    if !std::mem::replace(&mut on.playback.stems_placed, true) {
        stems_of(on.sequence).for_each(|(part, sample)| place_one(on, part, sample));
        on.playback.drift = 0;
    }
}

/// Joins the player's stems that run out here, and says how a stem that would be at `start` follows on from them.
fn join(on: &mut Performance, sample: &Sample, start: Position) -> Option<Entrance> {
    let (transport, banks, clock) = (&on.playback.transport, on.cx.banks, *on.cx.clock);
    let is_copied = sample.rate == f64::from(clock.rate) && transport.pace == SECOND;
    let fits = |ending: &Ending| {
        let run = ending.run();
        banks.get(run.bank).samples[run.sample as usize].rate == sample.rate && is_copied == (ending.slack() == 0)
    };
    let ending = on.cx.voices.joins_mut().make(on.playback.player, clock.now, fits)?;
    let (first, offset) = if is_copied {
        ((start / FRAME) as u32, 0)
    } else {
        let first = frame_at(sample, on.sequence, transport.exact_tick(on.sequence));
        let own = (exact_position(sample, transport.time, clock.rate) - f64::from(first) * FRAME as f64) as i64;
        (first, ending.overshoot(clock.now).clamp(own - ending.slack(), own + ending.slack()))
    };
    Some(ending.entrance(first, offset, clock.quantum_start(), clock.now))
}

fn place_one(on: &mut Performance, part: u8, index: Index) {
    let (sequence, sample, rate) = (on.sequence, &on.bank.samples[index as usize], on.cx.clock.rate);
    let transport = &on.playback.transport;
    let (start, length) = (position_at(sample, transport.time, rate), Position::from(sample.frames) * FRAME);
    let pass = position_at(sample, transport.time_at(sequence, sequence.end) + HALF_FRAME, rate);
    let (paused, runs_on) = (on.scope().rests(), on.playback.runs_on);
    let from_the_top = is_onset(sequence, transport.exact_tick(sequence));
    // The frame on which a loop comes round may lie just before its start.
    let in_loop = match exact_position(sample, transport.time, rate) {
        early @ ..0.0 if sample.rate != f64::from(rate) => length.saturating_add_signed(early as i64),
        _ => start,
    };
    let (mut is_in_place, mut overlaps) = (false, false);
    on.for_voices(|on, voice, role| match role {
        Role::Stem { part: own, wraps: true } if own == part && on.cx.voices[voice].status != Status::Leaving => {
            let apart = position_now(on, voice, sample).abs_diff(in_loop);
            let apart = apart.min(length.abs_diff(apart));
            is_in_place = apart < FRAME;
            // A loop that has strayed from the transport is cross-faded back.
            if apart > 4 * MOST_DRIFT as Position && is_at_seam(on, voice) {
                stop_wrapping(on, voice, part);
            } else if !is_in_place {
                on.cx.cut_voice(voice);
                overlaps = true;
            }
        }
        Role::Stem { part: own, .. } | Role::Tail { part: own } if own == part && !on.cx.voices.joins().has(voice) => {
            overlaps |= !from_the_top && !on.cx.change_voice(voice, |voice| voice.is_finished());
        }
        _ => {}
    });
    if is_in_place || start >= length {
        return;
    }
    // A loop whose length is no whole number of frames would leave a gap of one frame now and then.
    let can_wrap = sample.looped.is_none() && !matches!(sample.codec, Codec::Adpcm(_)) && sequence.restart() == 0;
    let wraps = can_wrap && sequence.looped && on.playback.may_wrap() && pass.abs_diff(length) <= 2 * FRAME;
    // Where the last pass has just run out, the composer's own join is left alone.
    let ramp_in = overlaps || !(from_the_top || runs_on);
    let entrance = if ramp_in { None } else { join(on, sample, start) };
    let start = start.saturating_add_signed(on.playback.drift);
    let role = Role::Stem { part, wraps };
    let steering = on.steering_for(on.steering(), role);
    let claim = Claim { scope: on.id.into(), role, priority: sequence.priority, persistent: true, paused };
    let make = |setting| {
        let mut voice = Voice::for_sample(setting, index, sample, wraps, start, ramp_in, steering);
        entrance.inspect(|entrance| voice.join(*entrance));
        voice
    };
    match on.cx.add_voice(claim, make) {
        Ok(voice) => keep_pace(on, voice),
        Err(reason) => on.report(EventKind::VoiceStolen, Cause::because(reason)),
    }
}

/// Playing a resampled voice up to now would cut its run, and so change how its positions are rounded.
fn position_now(on: &mut Performance, voice: VoiceId, sample: &Sample) -> Position {
    match on.cx.voices[voice].to_save(on.cx.clock.now) {
        Some(copy) if sample.rate != f64::from(on.cx.clock.rate) => copy.position(),
        _ => on.cx.change_voice(voice, |voice| voice.position()),
    }
}

/// Takes up a stem that was ringing on when it was saved.
pub fn restore_tail(on: &mut Performance, part: u8, progress: Progress) {
    let PartSource::Stem { sample: index } = on.sequence.parts[usize::from(part)].source else { return };
    let (role, sample) = (Role::Tail { part }, &on.bank.samples[index as usize]);
    let (steering, priority, paused) =
        (on.steering_for(on.steering(), role), on.sequence.priority, on.scope().suspended);
    let claim = Claim { scope: on.id.into(), role, priority, persistent: true, paused };
    _ = on.cx.add_voice(claim, |setting| {
        let mut voice = Voice::for_sample(setting, index, sample, false, 0, false, steering);
        voice.resume(progress);
        voice
    });
}

/// Tells the streams where a sequence will be entered, so that they can read ahead.
pub fn expect(cx: &mut Context, opening: &Opening) {
    let (bank, sequence) = (cx.banks.get(opening.sequence.bank), cx.banks.sequence(opening.sequence));
    let time = sequence.time.time_at(opening.tick) * i128::from(cx.clock.rate);
    for (_, sample) in stems_of(sequence) {
        let frame = position_at(&bank.samples[sample as usize], time, cx.clock.rate) / FRAME;
        cx.out.expect(opening.sequence.bank, bank, sample, frame as u32);
    }
}
