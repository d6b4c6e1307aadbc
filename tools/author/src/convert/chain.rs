//! Puts audio through the engine's own effects and limiter, and keeps its loop seamless.

use std::ops::RangeInclusive;
use std::path::Path;

use dalsegno_format::bank::{self, EffectKind};
use dalsegno_media::audio::{Audio, MAX_SAMPLES};
use dalsegno_mixer::EffectPlan;

use super::effect::Effect;
use crate::{Message, effects};

/// Those that an engine runs at.
const RATES: RangeInclusive<u32> = 8000..=192_000;

/// A compressor has no tail, but remembers for about so many of its releases.
const RELEASES: f32 = 5.0;

/// The same for the limiter, in seconds.
const LIMITER_MEMORY: f32 = 0.5;

/// Effects with their responses read.
#[derive(Debug, Default)]
pub(super) struct Chain(Vec<bank::Effect>);

impl Chain {
    pub fn new(written: &[Effect], warnings: &mut Vec<Message>) -> Result<Self, Message> {
        let mut chain = Self::default();
        for effect in written {
            let mut read = effect.read().map_err(|fault| Message::error("the effects", fault))?;
            if let Some(file) = read.file {
                let response = effects::response(Path::new(&file.value), warnings);
                let refusal = |fault| Message::error(&file.value, format!("this cannot be a response: {fault}"));
                read.effect.response = Some(response.map_err(refusal)?);
            }
            chain.0.push(read.effect);
        }
        Ok(chain)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The samples of its responses, which its settings only name.
    pub fn responses(&self) -> Vec<u8> {
        let channels = self.0.iter().flat_map(|effect| &effect.response).flat_map(|response| &response.channels);
        channels.flatten().flat_map(|sample| sample.to_le_bytes()).collect()
    }

    pub fn apply(&self, audio: &mut Audio) -> Result<(), String> {
        let (mut plans, mut values, mut memory) = (Vec::new(), Vec::new(), 0.0);
        for effect in &self.0 {
            let (name, kind, response) = (effect.name.id(), effect.kind, effect.response.as_ref());
            plans.push(EffectPlan { name, kind, first_value: values.len(), sidechain: None, response });
            values.extend(&effect.values);
            let mut settings = kind.settings().iter().zip(&effect.values).filter(|_| kind == EffectKind::Compressor);
            memory += settings.find(|(setting, _)| setting.name == "release").map_or(0.0, |(_, it)| RELEASES * it);
        }
        through(audio, memory, &|rate, channels| dalsegno_mixer::process(rate, &plans, &values, None, channels))
    }
}

/// Keeps the true peak under `ceiling` dB.
pub(super) fn limit_true_peak(audio: &mut Audio, ceiling: f64) -> Result<(), String> {
    through(audio, LIMITER_MEMORY, &|rate, channels| {
        dalsegno_mixer::process(rate, &[], &[], Some(ceiling as f32), channels)
    })
}

type Process<'a> = dyn Fn(u32, &mut [Vec<f32>]) -> Result<(), dalsegno_mixer::RackError> + 'a;

/// A loop becomes what is heard once it has gone round for longer than the tail and `memory` seconds. It moves later by
/// that much, so that what leads to it runs on, unless nothing does.
fn through(audio: &mut Audio, memory: f32, process: &Process) -> Result<(), String> {
    let rate = audio.rate.round() as u32;
    if !RATES.contains(&rate) {
        let (lowest, highest) = RATES.into_inner();
        return Err(format!("effects and a ceiling need {lowest} to {highest} Hz, and this is at {rate}; use --rate"));
    }
    let run =
        |mut channels: Vec<Vec<f32>>| process(rate, &mut channels).map(|()| channels).map_err(|it| it.to_string());
    let Some(looped) = audio.looped.clone() else {
        audio.channels = run(std::mem::take(&mut audio.channels))?;
        return Ok(());
    };
    let once = run(audio.channels.iter().map(|channel| channel[..looped.end].to_vec()).collect())?;
    let settling = once[0].len() - looped.end + (memory * rate as f32) as usize;

    let passes = settling.div_ceil(looped.len());
    if (audio.frames() + (passes + 1) * looped.len()) * audio.channels.len() > MAX_SAMPLES {
        return Err(format!("it would exceed the limit of {MAX_SAMPLES} samples"));
    }
    let has_release = looped.end < audio.frames();
    // The limiter looks ahead, so one more pass follows the last that is kept.
    let unroll = |channel: &Vec<f32>| {
        let repeats = channel[looped.clone()].repeat(passes + usize::from(!has_release || looped.start > 0));
        [&channel[..looped.end], &repeats, &channel[looped.end..]].concat()
    };
    let unrolled: Vec<_> = audio.channels.iter().map(unroll).collect();
    let mut made = run(unrolled.clone())?;
    // A limiter that finds nothing to do leaves the loop where it is.
    if made.iter().zip(&unrolled).all(|(made, before)| made.starts_with(before)) {
        return Ok(());
    }
    let (dropped, later) = if looped.start == 0 { (passes * looped.len(), 0) } else { (0, settling) };
    for channel in &mut made {
        channel.drain(..dropped);
        channel.truncate(if has_release { usize::MAX } else { looped.end + later });
    }
    (audio.channels, audio.looped) = (made, Some(looped.start + later..looped.end + later));
    Ok(())
}
