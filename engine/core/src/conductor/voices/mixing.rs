//! What the voices do at the end of each quantum.

use arrayvec::ArrayVec;

use super::allocation::{Role, Status};
use super::{Sink, Voices};
use crate::conductor::clock::{Clock, NEVER};
use crate::output::Output;
use crate::voice::LONGEST_EDGE;
use dalsegno_format::QUANTUM;
use dalsegno_format::bank::{Bank, Codec};
use dalsegno_format::run::{FRAME, Run};

/// Virtual voices brought back in one quantum, since each takes a search of them all.
const REVIVALS: usize = 8;

/// Runs handed over together. Working out many voices in a row lets their waits for memory overlap.
const RUNS_AT_ONCE: usize = 64;

/// Frames between tellings of where a silent stem is: a fraction of what a stream reads ahead.
const FOLLOW_EVERY: u64 = 16 * QUANTUM as u64;

/// Runs that wait to be handed over: each voice's first, and then the others.
///
/// The mixer filters many voices at once, and a voice's second run has to wait for its first. When the game moves all its
/// emitters on one frame every voice has two, which side by side would each be filtered alone.
#[derive(Default)]
struct Runs<'a>([ArrayVec<(Run, &'a Bank), RUNS_AT_ONCE>; 2]);

impl<'a> Runs<'a> {
    #[inline(always)]
    fn push(&mut self, run: &Run, bank: &'a Bank, is_first: bool, out: &mut dyn Output) {
        let list = &mut self.0[usize::from(!is_first)];
        list.push((*run, bank));
        if list.is_full() {
            self.hand_over(out);
        }
    }

    fn hand_over(&mut self, out: &mut dyn Output) {
        for list in self.0.iter_mut().filter(|list| !list.is_empty()) {
            out.runs(list);
            list.clear();
        }
    }
}

impl Voices {
    /// Hands the mixer the rest of the quantum.
    pub fn mix(&mut self, sink: &mut Sink) {
        let (Clock { now, skipping, .. }, banks) = (*sink.clock, sink.banks);
        let mut runs = Runs::default();
        self.closing.clear();
        self.mixed.retain(
            #[inline(always)]
            |id| {
                if !self.all.has(*id) {
                    return false;
                }
                let (it, due) = (&mut self.all[*id], &mut self.dues[id.slot() as usize]);
                if skipping {
                    it.voice.skip(now);
                } else {
                    let (bank, mut is_first) = (banks.get(it.bank), true);
                    it.voice.advance(
                        now,
                        id.slot(),
                        #[inline(always)]
                        |run| runs.push(run, bank, std::mem::take(&mut is_first), sink.out),
                    );
                }
                it.listed = it.voice.is_audible() || it.voice.is_mixed();
                // A sound's end is exact, and moves with its pitch. A note's is merely noticed.
                if !it.listed || (*due != NEVER && it.role == Role::Sample) {
                    *due = it.voice.ends_at().unwrap_or(NEVER);
                    self.next_due = self.next_due.min(*due);
                    if it.persistent && *due <= now.saturating_add(LONGEST_EDGE) {
                        it.scope.sound().inspect(|sound| _ = self.closing.push(*sound));
                    }
                }
                it.listed
            },
        );
        runs.hand_over(sink.out);
        if !self.joins.is_empty() {
            self.ring_out(sink);
        }
        for _ in 0..REVIVALS {
            let Some(id) = self.polyphony.next_to_revive(&self.all) else { break };
            self.change_status(sink, id, Status::Audible);
        }
        if !skipping && now.is_multiple_of(FOLLOW_EVERY) {
            self.follow_silent_streams(sink);
        }
    }

    /// Mixes what the joined recordings spread past their ends.
    fn ring_out(&mut self, sink: &mut Sink) {
        let Clock { now, skipping, .. } = *sink.clock;
        for ending in self.joins.made().filter(|_| !skipping) {
            ending.ring_out(now - QUANTUM as u64..now, |run| sink.out.run(run, sink.banks.get(run.bank)));
        }
        self.joins.forget_before(now);
    }

    /// Tells the streams where each muted or paused stem has got to, so that it can come back on its frame.
    fn follow_silent_streams(&self, sink: &mut Sink) {
        for it in self.of_music.iter().map(|id| &self.all[*id]) {
            let (bank, sample) = (sink.banks.get(it.bank), it.voice.sample());
            if matches!(it.role, Role::Stem { .. } | Role::Tail { .. })
                && !it.voice.is_mixed()
                && matches!(bank.samples[sample as usize].codec, Codec::Stream(_))
            {
                let mut voice = it.voice.clone();
                voice.skip(sink.clock.now);
                sink.out.expect(it.bank, bank, sample, (voice.position() / FRAME) as u32);
            }
        }
    }
}
