//! Trimming, normalising and limiting.

use dalsegno_media::audio::Audio;
use ebur128::{EbuR128, Mode};

/// The limiter's time constants in seconds, before a peak and after it.
const ATTACK: f64 = 0.005;
const RELEASE: f64 = 0.15;

/// Limiting takes loudness away, so the gain is raised and the limiter run again, at most this often.
const ROUNDS: usize = 6;

/// Whatever keeps the peaks down.
pub(super) type Limiters<'a> = dyn Fn(&mut Audio) -> Result<(), String> + 'a;

fn factor(decibels: f64) -> f32 {
    libm::pow(10.0, decibels / 20.0) as f32
}

pub(super) fn peak(audio: &Audio) -> f32 {
    audio.channels.iter().flatten().fold(0.0, |peak, sample| peak.max(sample.abs()))
}

fn amplify(audio: &mut Audio, gain: f32) {
    audio.channels.iter_mut().flatten().for_each(|sample| *sample *= gain);
}

/// Cuts both ends up to the first sample above `threshold` dB, but never into the loop. False if none is above it.
pub(super) fn trim(audio: &mut Audio, threshold: f64) -> bool {
    let threshold = factor(threshold);
    let sounds = |&frame: &usize| audio.channels.iter().any(|samples| samples[frame].abs() > threshold);
    let (Some(first), Some(last)) = ((0..audio.frames()).find(sounds), (0..audio.frames()).rfind(sounds)) else {
        return false;
    };
    let kept = audio.looped.as_ref().map_or(first..last + 1, |l| first.min(l.start)..l.end.max(last + 1));
    audio.channels.iter_mut().for_each(|samples| *samples = samples[kept.clone()].to_vec());
    audio.looped = audio.looped.take().map(|looped| looped.start - kept.start..looped.end - kept.start);
    true
}

/// False if it is silent.
pub(super) fn normalise_peak(audio: &mut Audio, decibels: f64) -> bool {
    let gain = factor(decibels) / peak(audio);
    gain.is_finite().then(|| amplify(audio, gain)).is_some()
}

/// Brings it to `target` LUFS, after the limiters if there are any. False if it is too quiet to measure.
pub(super) fn normalise_loudness(audio: &mut Audio, target: f64, limit: Option<&Limiters>) -> Result<bool, String> {
    let Some(measured) = loudness(audio) else { return Ok(false) };
    amplify(audio, factor(target - measured));
    let Some(limit) = limit else { return Ok(true) };
    let (unlimited, mut extra) = (audio.clone(), 0.0);
    for _ in 0..ROUNDS {
        audio.clone_from(&unlimited);
        amplify(audio, factor(extra));
        limit(audio)?;
        match loudness(audio).map(|reached| target - reached) {
            Some(short) if short > 0.1 && peak(audio) < peak(&unlimited) * factor(extra) => extra += short,
            _ => break,
        }
    }
    Ok(true)
}

/// Integrated loudness by EBU R128. A sound shorter than the standard's window of 0.4 s is measured repeated.
pub(super) fn loudness(audio: &Audio) -> Option<f64> {
    let mut meter = EbuR128::new(audio.channels.len() as u32, audio.rate.round() as u32, Mode::I).ok()?;
    let channels: Vec<_> = audio.channels.iter().map(Vec::as_slice).collect();
    for _ in 0..(0.41 * audio.rate / audio.frames().max(1) as f64).ceil() as usize {
        meter.add_frames_planar_f32(&channels).ok()?;
    }
    meter.loudness_global().ok().filter(|loudness| loudness.is_finite())
}

/// Turns the gain down around each sample above `ceiling` dB, in all channels alike and across the loop's seam.
pub(super) fn limit(audio: &mut Audio, ceiling: f64) {
    let ceiling = factor(ceiling);
    let excess = |frame: usize| 1.0 - ceiling / audio.channels.iter().fold(ceiling, |peak, c| peak.max(c[frame].abs()));
    let mut cuts: Vec<f32> = (0..audio.frames()).map(excess).collect();
    let [attack, release] = [ATTACK, RELEASE].map(|seconds| libm::exp(-1.0 / (seconds * audio.rate)) as f32);
    let spread = |cuts: &mut [f32]| {
        (1..cuts.len()).for_each(|frame| cuts[frame] = cuts[frame].max(fade(cuts[frame - 1], release)));
        (1..cuts.len()).rev().for_each(|frame| cuts[frame - 1] = cuts[frame - 1].max(fade(cuts[frame], attack)));
    };
    spread(&mut cuts);
    if let Some(looped) = &audio.looped {
        let cut = cuts[looped.start].max(cuts[looped.end - 1]);
        (cuts[looped.start], cuts[looped.end - 1]) = (cut, cut);
        spread(&mut cuts);
    }
    for samples in &mut audio.channels {
        samples.iter_mut().zip(&cuts).for_each(|(x, cut)| *x = (*x * (1.0 - cut)).clamp(-ceiling, ceiling));
    }
}

/// Ends at zero, and not among the slow subnormal numbers.
fn fade(cut: f32, by: f32) -> f32 {
    if cut > 1e-8 { cut * by } else { 0.0 }
}
