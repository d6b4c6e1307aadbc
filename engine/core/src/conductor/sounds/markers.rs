//! Reports the markers in a sound's sample as its voice passes them.

use crate::conductor::banks::Banks;
use crate::conductor::cause::Cause;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::SoundId;
use crate::conductor::store::Walk;
use crate::voice::Travel;
use dalsegno_format::QUANTUM;
use dalsegno_format::event::EventKind;
use dalsegno_format::name::Name;
use dalsegno_format::run::{FRAME, Position};

/// The markers of a shorter loop are reported once: they would crowd out every other event.
const SHORTEST_LOOP: f64 = 0.05;

/// A sound whose sample has markers, as it stands now.
struct Marked<'a> {
    markers: &'a [(u32, Name)],
    /// The first frame whose markers are yet to be reported.
    from: u32,
    travel: Travel,
}

impl<'a> Marked<'a> {
    fn of(cx: ContextRef, banks: &'a Banks, id: SoundId) -> Option<Self> {
        let from = cx.tree[id].markers_from.filter(|_| !cx.tree[id].is_over())?;
        let it = &cx.voices[cx.voices.of_sound(id)?];
        let (bank, sample) = (banks.get(it.bank), it.voice.sample());
        let mut travel = it.to_save(cx.clock.now)?.travel();
        let shortest = SHORTEST_LOOP * bank.samples[sample as usize].rate;
        travel.looped.take_if(|[start, end]| f64::from(*end - *start) < shortest);
        Some(Self { markers: bank.markers_of(sample), from, travel })
    }

    /// How many markers lie before a frame.
    fn before(&self, frame: u32) -> usize {
        self.markers.partition_point(|(at, _)| *at < frame)
    }

    /// The next frame of the sample at which to look. A loop is looked at twice a pass, so that no pass is missed.
    fn next_look(&self) -> Option<u32> {
        let next = self.markers.get(self.before(self.from)).map(|(frame, _)| *frame);
        let Some([start, end]) = self.travel.looped else { return next };
        Some(next.unwrap_or(end).min(end).min(self.from + (end - start) / 2))
    }
}

fn may_have_any(cx: ContextRef) -> bool {
    cfg!(feature = "dialogue") && cx.tree.has_markers()
}

/// Reports each that has been reached.
pub fn report_markers(cx: &mut Context) {
    if !may_have_any(cx.as_ref()) {
        return;
    }
    let mut sounds = Walk::default();
    cx.tree.forget_markers();
    while let Some(id) = sounds.next(cx.tree.sounds()) {
        let Some(it) = Marked::of(cx.as_ref(), cx.banks, id) else { continue };
        let reached = (it.travel.position / FRAME) as u32 + 1;
        let (stretches, from) = match it.travel.looped {
            Some([start, end]) if reached < it.from => ([[it.from, end], [start, reached]], reached),
            _ => ([[it.from, reached], [0, 0]], reached.max(it.from)),
        };
        for number in stretches.into_iter().flat_map(|[from, to]| it.before(from)..it.before(to)) {
            cx.report(
                EventKind::SampleMarker { name: it.markers[number].1.id(), number: number as u32 },
                id,
                Cause::NONE,
            );
        }
        cx.tree.set_markers_from(id, Some(from));
    }
}

/// How long it is until one may be reached.
pub fn frames_to_marker(cx: ContextRef) -> Option<u64> {
    let wait = |(id, _)| {
        let it = Marked::of(cx, cx.banks, id).filter(|it| it.travel.step > 0)?;
        let way = (Position::from(it.next_look()?) * FRAME).saturating_sub(it.travel.position);
        Some(way.div_ceil(it.travel.step).min(if it.travel.is_steady { u64::MAX } else { QUANTUM as u64 }))
    };
    may_have_any(cx).then(|| cx.tree.sounds().iter().filter_map(wait).min())?
}
