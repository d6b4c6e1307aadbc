//! The starter set: General MIDI's 128 programs and a drum kit, synthesised, so that any MIDI file plays with nothing
//! to download. A sample is made only when a bank reaches it.

mod drum;
mod families;
mod kit;
mod patch;
mod programs;
#[doc(hidden)]
pub mod signal;
mod spectrum;
#[cfg(test)]
mod tests;
mod tone;

use dalsegno_format::bank::{
    DRUM_BANK, Envelope, EnvelopeShape, Index, Instrument, Lfo, Looping, ModInput, ModSource, ModTarget, Modulator,
    Zone,
};
use dalsegno_media::audio::Audio;
use dalsegno_media::instrument::{LazyAudio, Library};

use self::drum::Drum;
use self::patch::Patch;

/// The keys that are sampled. No note between them moves by more than a major third, so formants stay near their place.
const ROOTS: [u8; 11] = [28, 36, 44, 52, 60, 68, 76, 84, 92, 100, 108];

/// Decibels for every melodic program, and for the kit. They leave a dense arrangement just under full scale.
const MELODIC_GAIN: f32 = -6.5;
const KIT_GAIN: f32 = -8.5;

/// From this program on come noises, which arrangers expect to lie this many decibels under the instruments.
const FIRST_NOISE: u8 = 119;
const NOISE_GAIN: f32 = -6.0;

/// The filter's cutoff in hertz at the highest velocity.
const BRIGHTEST: f32 = 16_000.0;

/// The whole set. This call is quick, as it synthesises nothing.
pub fn library() -> Library {
    let mut library = Library::default();
    for (program, (name, patch)) in (0..).zip(&programs::PROGRAMS) {
        let zone = |root| {
            let sample = add_sample(&mut library, &format!("{name} {root}"), move || tone::synthesise(patch, root));
            let mut zone = melodic_zone(patch, root, sample);
            zone.patch.gain += if program >= FIRST_NOISE { NOISE_GAIN } else { 0.0 };
            zone
        };
        let zones = ROOTS.map(zone).into();
        library.instruments.push(Instrument { name: (*name).into(), bank: 0, program, zones });
    }
    let zones = kit::KIT.iter().map(|drum| drum_zone(drum, add_sample(&mut library, drum.name, || drum.synthesise())));
    let kit = Instrument { name: "drum kit".into(), bank: DRUM_BANK, program: 0, zones: zones.collect() };
    library.instruments.push(kit);
    library
}

fn add_sample(library: &mut Library, name: &str, make: impl Fn() -> Audio + Send + Sync + 'static) -> Index {
    library.samples.push((format!("starter/{name}"), LazyAudio::new(move || Ok(make()))));
    (library.samples.len() - 1) as Index
}

fn melodic_zone(patch: &Patch, root: u8, sample: Index) -> Zone {
    // A patch counts the time to fall by 60 dB, and this shape the time to fall by 96.
    let stage = |seconds: f64| (seconds * 96.0 / 60.0) as f32;
    let (decay, sustain) = patch.decay_at(root).map_or((0.0, 1.0), |decay| (stage(decay), 0.0));
    let envelope = Envelope::adsr(patch.attack as f32, decay, sustain, stage(patch.release));
    let mut zone = Zone::new(sample, f32::from(root), Envelope { shape: EnvelopeShape::Decibels, ..envelope });
    let is_highest = root == ROOTS[ROOTS.len() - 1];
    zone.keys = [if root == ROOTS[0] { 0 } else { root - 3 }, if is_highest { 127 } else { root + 4 }];
    // A mono sample loses 3 dB a side in the centre, and a stereo one nothing.
    zone.patch.gain = MELODIC_GAIN - if tone::is_stereo(patch) { 3.0 } else { 0.0 };
    let ([vibrato, cents], [tremolo, decibels]) = (patch.vibrato.map(|x| x as f32), patch.tremolo.map(|x| x as f32));
    // A player lets the note speak before the vibrato starts; an effect warbles from the first.
    let (delay, fade) = if cents < 50.0 { (0.18, 0.4) } else { (0.0, 0.0) };
    zone.patch.lfos[0] = Lfo { delay, fade, frequency: vibrato, pitch: cents, ..Lfo::default() };
    zone.patch.lfos[1] = Lfo { frequency: tremolo, gain: decibels, ..Lfo::default() };
    let darkest = (2.5 * signal::hertz(f64::from(root))).clamp(650.0, 14_000.0);
    darken_when_soft(&mut zone, darkest);
    zone
}

fn drum_zone(drum: &Drum, sample: Index) -> Zone {
    let mut zone = Zone::new(sample, f32::from(drum.key), Envelope::default());
    zone.keys = [drum.key; 2];
    zone.looping = Looping::OneShot;
    (zone.group, zone.off_by) = (drum.choke.into(), drum.choke.into());
    zone.patch.gain = KIT_GAIN + drum.gain;
    zone.patch.pan = drum.pan;
    darken_when_soft(&mut zone, 5000.0);
    zone
}

/// Closes the filter as the velocity falls, down to `darkest` hertz.
fn darken_when_soft(zone: &mut Zone, darkest: f64) {
    let softness = ModSource { falling: true, ..ModSource::rising(ModInput::Velocity) };
    let cents = 1200.0 * libm::log2(darkest / f64::from(BRIGHTEST));
    zone.patch.cutoff = BRIGHTEST;
    zone.modulators.push(Modulator::new(softness, ModTarget::Cutoff, cents as f32));
}
