//! What a GS or XG file changes in a part's tone, and in single drums. The standards give directions but few sizes.

use dalsegno_format::bank::{KeyControls, KeyParam, Patch, ToneParam};
use dalsegno_format::math::exp2;

/// Steps that double a cutoff or an envelope's time.
const STEPS_TO_DOUBLE: f32 = 16.0;
/// A time is scaled as if it were this much longer, so that an instant attack can be slowed too.
const SHORTEST: f32 = 0.005;

pub fn edit_tone(patch: &mut Patch, steps: &[i8; ToneParam::COUNT]) {
    let step = |param: ToneParam| f32::from(steps[param as usize]);
    let factor = |param| exp2(step(param) / STEPS_TO_DOUBLE);
    if step(ToneParam::Cutoff) != 0.0 {
        patch.cutoff *= factor(ToneParam::Cutoff);
    }
    patch.resonance += step(ToneParam::Resonance) / 4.0;
    let envelope = &mut patch.envelope;
    let stages = [
        (&mut envelope.attack, ToneParam::Attack),
        (&mut envelope.decay, ToneParam::Decay),
        (&mut envelope.release, ToneParam::Release),
    ];
    for (seconds, param) in stages.into_iter().filter(|(_, param)| step(*param) != 0.0) {
        *seconds = ((*seconds + SHORTEST) * factor(param) - SHORTEST).max(0.0);
    }
    // The first LFO is the modulation wheel's vibrato, and an instrument may have its own on another.
    let depth = step(ToneParam::VibratoDepth);
    for (_, lfo) in patch.lfos.iter_mut().enumerate().filter(|(number, lfo)| *number == 0 || lfo.pitch != 0.0) {
        lfo.frequency *= exp2(step(ToneParam::VibratoRate) / 64.0);
        lfo.delay = (lfo.delay + 0.02 * step(ToneParam::VibratoDelay)).max(0.0);
        lfo.pitch *= 1.0 + depth.min(0.0) / 64.0;
    }
    patch.lfos[0].pitch += depth.max(0.0).copysign(patch.lfos[0].pitch);
}

pub fn edit_drum(patch: &mut Patch, drum: KeyControls) {
    let value = |param| f32::from(drum[param]);
    let share = |param| value(param) / 127.0;
    patch.tune += 100.0 * value(KeyParam::Pitch) + value(KeyParam::FinePitch);
    patch.amplitude *= share(KeyParam::Level) * share(KeyParam::Level);
    patch.reverb *= share(KeyParam::Reverb);
    patch.chorus *= share(KeyParam::Chorus);
}

/// A drum's own place, before the channel's pan moves it. `random` is 0 to 127.
pub fn drum_pan(drum: KeyControls, random: u8) -> Option<f32> {
    let place = match drum[KeyParam::Pan] {
        ..0 => return None,
        0 => f32::from(random.max(1)),
        place => f32::from(place),
    };
    Some((place - 64.0) / 63.0)
}
