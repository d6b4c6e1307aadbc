//! Recorded parts, kept on the transport's clock.

use super::performance::Performance;
use super::playback::Opening;
use crate::conductor::cause::Cause;
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::context::Context;
use crate::conductor::ids::VoiceId;
use crate::conductor::voices::{Claim, Role, Status};
use crate::voice::Voice;
use dalsegno_format::bank::{Codec, Index, PartSource, Sample, Sequence};
use dalsegno_format::event::EventKind;
use dalsegno_format::run::{FRAME, Position};
use dalsegno_format::time::SECOND;

/// Each stem's part and sample.
fn stems_of(sequence: &Sequence) -> impl Iterator<Item = (u8, Index)> {
    let stem = |(part, index): (&dalsegno_format::bank::Part, u8)| match part.source {
        PartSource::Stem { sample } => Some((index, sample)),
        PartSource::Midi { .. } => None,
    };
    sequence.parts.iter().zip(0..=u8::MAX).filter_map(stem)
}

/// Where a stem is at a time of the transport. At the output's rate that is a whole frame, which is copied as it is.
fn position_at(sample: &Sample, time: i128, rate: u32) -> Position {
    let rate = f64::from(rate);
    if sample.rate == rate {
        return ((time / SECOND).clamp(0, u32::MAX.into()) as Position) * FRAME;
    }
    ((time - HALF_FRAME).max(0) as f64 / SECOND as f64 * sample.rate / rate * FRAME as f64) as Position
}

/// A recording can only keep pace by changing its pitch. It does so at once, since any smoothing would leave it behind.
pub fn keep_pace(on: &mut Performance, voice: VoiceId) {
    let cents = (1200.0 * libm::log2(on.playback.transport.pace as f64 / SECOND as f64)) as f32;
    if on.cx.voices[voice].voice.glide_cents() != cents {
        on.cx.change_voice(voice, |voice| voice.glide(cents, cents, 0));
    }
}

/// Called as the transport leaves its place. From the sequence's end the stems ring on; from anywhere else they go.
pub fn let_go(on: &mut Performance) {
    if !std::mem::take(&mut on.playback.stems_placed) {
        return;
    }
    let (at_end, is_over) = (on.playback.transport.tick >= on.sequence.end, on.scope().is_over());
    on.for_voices(|on, voice, role| match role {
        // One that wraps is dealt with when the transport has landed, if it does.
        Role::Stem { wraps: true, .. } if at_end && !is_over => {}
        Role::Stem { wraps: true, .. } if at_end => {
            let (voices, mut sink) = on.cx.voices_and_sink();
            voices.end_in(&mut sink, voice, 0);
        }
        Role::Stem { part, .. } if at_end => on.cx.voices.set_role(voice, Role::Tail { part }),
        Role::Stem { .. } => on.cx.cut_voice(voice),
        _ => {}
    });
}

pub fn place(on: &mut Performance) {
    if !std::mem::replace(&mut on.playback.stems_placed, true) {
        stems_of(on.sequence).for_each(|(part, sample)| place_one(on, part, sample));
    }
}

fn place_one(on: &mut Performance, part: u8, index: Index) {
    let (sequence, sample, rate) = (on.sequence, &on.bank.samples[index as usize], on.cx.clock.rate);
    let transport = &on.playback.transport;
    let (start, length) = (position_at(sample, transport.time, rate), Position::from(sample.frames) * FRAME);
    let pass = position_at(sample, transport.time_at(sequence, sequence.end) + HALF_FRAME, rate);
    let (paused, has_played) = (on.scope().rests(), transport.elapsed > 0);
    // Its start and its first bar are onsets, which no ramp may blunt.
    let from_the_top = [0, sequence.time.origin()].contains(&transport.exact_tick(sequence));
    let (mut is_in_place, mut overlaps) = (false, false);
    on.for_voices(|on, voice, role| match role {
        Role::Stem { part: own, wraps: true } if own == part && on.cx.voices[voice].status != Status::Leaving => {
            let apart = on.cx.change_voice(voice, |voice| voice.position()).abs_diff(start);
            is_in_place = apart.min(length.abs_diff(apart)) < FRAME;
            if !is_in_place {
                on.cx.cut_voice(voice);
                overlaps = true;
            }
        }
        Role::Stem { part: own, .. } | Role::Tail { part: own } if own == part => {
            overlaps |= !from_the_top && !on.cx.change_voice(voice, |voice| voice.is_finished());
        }
        _ => {}
    });
    if is_in_place || start >= length {
        return;
    }
    // A loop whose length is no whole number of frames would leave a gap of one frame now and then.
    let can_wrap = sample.looped.is_none() && !matches!(sample.codec, Codec::Adpcm(_)) && sequence.time.origin() == 0;
    let wraps = can_wrap && sequence.looped && on.playback.may_wrap() && pass.abs_diff(length) <= 2 * FRAME;
    // Where the last pass has just run out, the composer's own join is left alone.
    let ramp_in = overlaps || !(from_the_top || has_played);
    let role = Role::Stem { part, wraps };
    let steering = on.steering_for(on.steering(), role);
    let claim = Claim { scope: on.id.into(), role, priority: sequence.priority, persistent: true, paused };
    match on.cx.add_voice(claim, |setting| Voice::for_sample(setting, index, sample, wraps, start, ramp_in, steering)) {
        Ok(voice) => keep_pace(on, voice),
        Err(reason) => on.report(EventKind::VoiceStolen, Cause::because(reason)),
    }
}

/// Takes up a stem that was ringing on when it was saved.
pub fn restore_tail(on: &mut Performance, part: u8, position: Position) {
    let PartSource::Stem { sample: index } = on.sequence.parts[usize::from(part)].source else { return };
    let (role, sample) = (Role::Tail { part }, &on.bank.samples[index as usize]);
    let (steering, priority, paused) =
        (on.steering_for(on.steering(), role), on.sequence.priority, on.scope().suspended);
    let claim = Claim { scope: on.id.into(), role, priority, persistent: true, paused };
    _ = on.cx.add_voice(claim, |setting| Voice::for_sample(setting, index, sample, false, position, true, steering));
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
