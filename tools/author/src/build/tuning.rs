//! The key that each sample of a tuned sound is in.

use dalsegno_format::bank::{Harmony, Index, Tuning};
use dalsegno_media::audio::{self, Audio};

use super::files::Found;
use super::resolver::Resolver;
use super::samples::Samples;
use crate::project::keys;
use crate::project::value::At;

const LOWEST_HZ: f64 = 40.0;
/// A period is clear where the sound differs from itself by less than this share of the mean for shorter lags.
const CLEAR: f64 = 0.15;

/// `files` are the sound's, each with its sample.
pub(super) fn tuning<'a>(
    resolver: &mut Resolver,
    samples: &Samples,
    tune: &At<keys::Tune>,
    files: impl Iterator<Item = (&'a Found, &'a Index)>,
) -> Tuning {
    let mut root = |file: &Found| {
        samples.storage.root(&file.name).or_else(|| {
            // Whatever is wrong with the file is reported when it is encoded.
            let audio = audio::read(&file.path, &mut Vec::new()).ok()?;
            let root = audio.root.or_else(|| key_of(audio));
            if root.is_none() {
                let text = format!("`{}` has no clear pitch to tune: give it a `root` under [samples]", file.name);
                resolver.messages.error(&tune.span, text);
            }
            root
        })
    };
    let to = match tune.value {
        keys::Tune::Chord => Harmony::Chord,
        keys::Tune::Scale => Harmony::Scale,
    };
    Tuning { to, roots: files.filter_map(|(file, sample)| Some((*sample, root(file)? as f32))).collect() }
}

/// The key of the loudest stretch that has a clear one, among the four loudest.
fn key_of(audio: Audio) -> Option<f64> {
    let Audio { rate, channels, .. } = audio.into_mono();
    let mut stretches: Vec<_> = channels[0].chunks(((2.0 * rate / LOWEST_HZ) as usize).max(1)).collect();
    let energy = |stretch: &[f32]| stretch.iter().map(|it| it * it).sum::<f32>();
    stretches.sort_by_cached_key(|stretch| std::cmp::Reverse(energy(stretch).to_bits()));
    let period = stretches.into_iter().take(4).find_map(period_of)?;
    Some(69.0 + 12.0 * (rate / period / 440.0).log2())
}

/// In frames, by the method known as YIN.
fn period_of(stretch: &[f32]) -> Option<f64> {
    let half = stretch.len() / 2;
    let difference =
        |lag| stretch[..half].iter().zip(&stretch[lag..]).map(|(a, b): (&f32, &f32)| f64::from(a - b).powi(2)).sum();
    let differences: Vec<f64> = (0..half).map(difference).collect();
    let mut sum = 0.0;
    let first = (1..half).find(|&lag| {
        sum += differences[lag];
        differences[lag] * (lag as f64) < CLEAR * sum
    })?;
    let bottom_from = |start: usize| {
        let lag = (start.max(1)..half - 1).find(|&lag| differences[lag + 1] >= differences[lag])?;
        let [before, at, after] = [lag - 1, lag, lag + 1].map(|lag| differences[lag]);
        (before > at).then(|| lag as f64 + 0.5 * (before - after) / (before - 2.0 * at + after))
    };
    // A short period is measured more finely over several.
    let period = bottom_from(first)?;
    let count = (half as f64 / period - 1.0).floor().clamp(1.0, 8.0);
    let finer = bottom_from(((count - 0.15) * period) as usize).map(|lag| lag / count);
    Some(finer.filter(|finer| (finer / period - 1.0).abs() < 0.02).unwrap_or(period))
}
