//! Mixes the part of a join that lies before the quantum in which it is made.
//!
//! A join can supply its edges only as far back as its own quantum. So at the end of each, what is about to follow a
//! recording that is running out is foreseen, and leads in.

use arrayvec::ArrayVec;

use super::foresight::{self, Destination};
use super::state::Frame;
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::ids::PlaybackId;
use crate::conductor::music::stems;
use crate::conductor::params::decibels_to_gain;
use crate::conductor::store::Walk;
use crate::conductor::voices::{Role, Status};
use crate::voice::{Ending, LONGEST_EDGE};
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Index;
use dalsegno_format::gain::Gain;
use dalsegno_format::run::{BankSlot, Run};

/// Stems of one playback that lead in at once.
const STEMS: usize = 32;

/// What follows an ending.
struct Follower {
    bank: BankSlot,
    sample: Index,
    first: u32,
    bus: u16,
    /// Against the gain of what it follows.
    gain: f32,
}

#[inline]
pub fn lead_in(f: &mut Frame) {
    if !f.cx.voices.closing().is_empty() && !f.cx.clock.skipping {
        lead_in_links(f);
    }
    if f.cx.clock.wake <= f.cx.clock.now.saturating_add(LONGEST_EDGE) && !f.cx.clock.skipping {
        lead_in_music(f);
    }
}

#[inline(never)]
fn lead_in_links(f: &mut Frame) {
    for at in 0..f.cx.voices.closing().len() {
        let id = f.cx.voices.closing()[at];
        let ending = f.cx.voices.of_sound(id).and_then(|voice| f.cx.voices.ending(voice));
        if let Some(ending) = ending.filter(|ending| ending.edges().start < f.cx.clock.now)
            && let Some(sample) = f.sounds.next_link(&mut f.cx, id)
        {
            let &Run { bank, bus, .. } = ending.run();
            mix(f, &ending, Follower { bank, sample, first: 0, bus, gain: 1.0 });
        }
    }
}

#[inline(never)]
fn lead_in_music(f: &mut Frame) {
    let mut players = Walk::default();
    while let Some(player) = players.next(f.cx.tree.players()) {
        if let Some(id) = f.cx.tree[player].current.filter(|id| !f.cx.tree[*id].rests())
            && stems::stems_of(f.cx.banks.sequence(f.playbacks[id].sequence)).next().is_some()
        {
            lead_in_stems(f, id);
        }
    }
}

fn lead_in_stems(f: &mut Frame, id: PlaybackId) -> Option<()> {
    let (voices, now) = (&*f.cx.voices, f.cx.clock.now);
    let playing = voices.of_music().iter().filter_map(|&voice| match voices[voice].role {
        Role::Stem { part, .. } if voices[voice].scope == id.into() && voices[voice].status == Status::Audible => {
            Some((part, voices.ending(voice)?))
        }
        _ => None,
    });
    let near = playing.chain(voices.joins().open(id)).filter(|(_, ending)| ending.edges().contains(&now));
    let endings: ArrayVec<_, STEMS> = near.take(STEMS).collect();

    let (music, (_, first)) = (f.playbacks.timing(f.cx.as_ref(), id), endings.first()?);
    let (transport, from) = (&music.playback.transport, f.cx.banks.sequence(music.playback.sequence));
    let time = |distance: i64| i128::from(distance) * transport.pace / i128::from(first.run().step);
    let end =
        transport.time + transport.pace * i128::from(now - f.cx.clock.synced) - HALF_FRAME - time(first.overshoot(now));
    let margin = time(2 * first.slack()).max(HALF_FRAME);
    let ticks = music.tick_at(end - margin).max(transport.tick + 1)..=music.tick_at(end + margin);
    let Destination { sequence, tick, is_jump } =
        foresight::destination(f, id, Some(ticks).filter(|it| !it.is_empty())?)?;

    let to = f.cx.banks.sequence(sequence);
    // Anywhere else a new playback ramps in.
    if !is_jump && !stems::is_onset(to, tick) {
        return None;
    }
    for (part, ending) in endings {
        let stays = is_jump && tick == 0 && ending.run().unrolling.repeats > 0;
        if let Some((next, sample)) = stems::counterpart(from, part, to).filter(|_| !stays) {
            let first = stems::frame_at(&f.cx.banks.get(sequence.bank).samples[sample as usize], to, tick);
            let (bus, gain) = (
                f.cx.banks.bus_slot(sequence.bank, to.bus),
                decibels_to_gain(to.gain + to.gain_of(next) - from.gain - from.gain_of(part)),
            );
            mix(f, &ending, Follower { bank: sequence.bank, sample, first, bus, gain });
        }
    }
    Some(())
}

/// Mixes both edges of a join in the quantum that has just ended.
fn mix(f: &mut Frame, ending: &Ending, Follower { bank, sample, first, bus, gain }: Follower) {
    let (old, new) = (f.cx.banks.get(ending.run().bank), f.cx.banks.get(bank));
    let (ended, follows) = (&old.samples[ending.run().sample as usize], &new.samples[sample as usize]);
    if (ended.rate, ended.channels) != (follows.rate, follows.channels) {
        return;
    }
    let quantum = f.cx.clock.now - QUANTUM as u64..f.cx.clock.now;
    ending.ring_out(quantum.clone(), |run| f.cx.out.run(run, old));
    if let Some(run) = ending.lead_in(quantum, first..follows.frames) {
        let gain = Gain { level: run.gain.level * gain, ..run.gain };
        f.cx.out.run(&Run { bank, sample, bus, gain, gain_after: gain, ..run }, new);
    }
}
