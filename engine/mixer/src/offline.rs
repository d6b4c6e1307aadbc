//! Runs a chain of effects over a whole recording.

use dalsegno_format::QUANTUM;
use dalsegno_format::bank::Room;
use dalsegno_format::run::Mix;

use crate::effects::{Context, Effect, INAUDIBLE, LATENCY, Limiter};
use crate::filter;
use crate::layout::Layout;
use crate::rack::{EffectPlan, RackError, chain_of};
use crate::signal::{SENDS, Signal};
use crate::simd::{Unit, VectorUnit};

/// Seconds of tail after which an echo that is all but endless is cut.
const LONGEST_TAIL: usize = 60;

/// Puts channels of one length through effects as a bus would, and adds the tail to them.
///
/// They are taken in pairs, and an odd one stands for both sides. `values` is as `Mix::values`, a beat is half a
/// second, and a compressor listens to its own input. With no `ceiling` nothing is limited.
pub fn process(
    rate: u32,
    effects: &[EffectPlan],
    values: &[f32],
    ceiling: Option<f32>,
    channels: &mut [Vec<f32>],
) -> Result<(), RackError> {
    let effects: Vec<_> = effects.iter().map(|effect| EffectPlan { sidechain: None, ..*effect }).collect();
    let mix = Mix { values, ceiling, ..Mix::plain(&[], Room::default()) };
    let frames = channels.iter().map(Vec::len).max().unwrap_or(0);
    for pair in channels.chunks_mut(2) {
        let made = process_pair(rate, &effects, &mix, [&pair[0], &pair[pair.len() - 1]])?;
        pair.iter_mut().zip(made).for_each(|(channel, made)| *channel = made);
    }
    let end = |channel: &Vec<f32>| channel.iter().rposition(|value| value.abs() > INAUDIBLE).map_or(0, |last| last + 1);
    let frames = channels.iter().map(end).fold(frames, usize::max);
    channels.iter_mut().for_each(|channel| channel.resize(frames, 0.0));
    Ok(())
}

fn process_pair(rate: u32, effects: &[EffectPlan], mix: &Mix, input: [&[f32]; 2]) -> Result<[Vec<f32>; 2], RackError> {
    let (layout, mut filters) = (Layout::Stereo, filter::Batch::new());
    let (mut chain, mut limiter) = (chain_of(effects, rate, layout)?, Limiter::new(layout, rate));
    let context = &mut Context::new(Unit::detect(VectorUnit::Best), layout, rate, mix, &mut filters);
    let ([mut bus, mut spare], mut out) = ([(); 2].map(|()| Signal::new(2, SENDS)), [Vec::new(), Vec::new()]);
    let frames = input[0].len().max(input[1].len());
    for start in (0..frames + LONGEST_TAIL * rate as usize).step_by(QUANTUM) {
        if start < frames {
            for (plane, input) in bus.heard_mut().iter_mut().zip(input) {
                plane.iter_mut().zip(input.iter().skip(start).take(QUANTUM)).for_each(|(to, from)| *to = *from);
            }
        } else if !chain.rings() && limiter.tail() == 0 {
            break;
        }
        context.fresh = start == 0;
        chain.process(context, &mut bus, &mut spare);
        let late = if mix.ceiling.is_some() && start == 0 { LATENCY } else { 0 };
        if mix.ceiling.is_some() {
            limiter.process(context, &mut bus, None);
        }
        out.iter_mut().zip(bus.planes()).for_each(|(out, plane)| out.extend(&plane[late..QUANTUM]));
        bus.clear();
    }
    Ok(out)
}
