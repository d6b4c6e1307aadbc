//! Changes a sample's rate and fits its loop to a grid, in one pass that treats the loop as a periodic signal.

mod sinc;

use std::ops::Range;

use sinc::Sinc;

use crate::buffer::Audio;

/// The most that fitting may raise the rate: half a semitone, so that it takes little from a voice's range.
const MAX_STRETCH: f64 = 1.03;

/// A loop whose length is off by less than this (a quarter of a cent) needs no correction of its rate.
const IN_TUNE: f64 = 1.44e-4;

/// The frames that are worth spending to leave a sample's rate and values as they are.
const RESAMPLING_COST: f64 = 64.0;

/// The frames over which a moved loop end fades into what followed the old one.
const SPLICE: usize = 32;

/// How a loop's length is made a whole number of blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// By repeating it, by resampling it and correcting the rate, or both: whichever is smallest.
    #[default]
    Smallest,
    /// Only by repeating it, so that the rate stays as it is.
    Unroll,
}

/// `audio` at another rate. Its loop stays seamless, and a short one is repeated until it is also in tune.
pub fn resample(audio: Audio, rate: f64) -> Audio {
    if rate == audio.rate {
        return audio;
    }
    let fitted = Fitted::new(&audio, Grid { rate, frames: 1, shortest: 1, fit: Fit::Unroll, pad: false });
    let channels = (0..audio.channels.len()).map(|channel| fitted.channel(channel, true)).collect();
    Audio { rate, channels, looped: fitted.looped.clone(), root: audio.root, speakers: audio.speakers }
}

/// What the result must be like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    /// The rate to aim for.
    pub rate: f64,
    /// The loop's start and length are multiples of this.
    pub frames: usize,
    /// The shortest loop allowed.
    pub shortest: usize,
    pub fit: Fit,
    /// Whether to align the start with silence before the audio, or else by moving the loop later.
    pub pad: bool,
}

/// A sample as it will be after fitting. Nothing is computed until a stretch of it is asked for.
pub(crate) struct Fitted<'a> {
    audio: &'a Audio,
    source_loop: Option<Range<usize>>,
    /// Passes of the source's loop in one of ours.
    pub passes: usize,
    /// This many of our frames last as long as that many of the source's.
    ratio: (u64, u64),
    sinc: Option<Sinc>,
    /// Frames of silence before the audio.
    pub lead_in: usize,
    pub looped: Option<Range<usize>>,
}

impl<'a> Fitted<'a> {
    pub fn new(audio: &'a Audio, grid: Grid) -> Self {
        let source_loop = audio.looped.clone().map(|l| l.start..l.end.min(audio.frames())).filter(|l| !l.is_empty());
        let (passes, ratio) = match &source_loop {
            Some(looped) => {
                let (passes, length) = fit_length(looped, grid.rate / audio.rate, grid);
                (passes, (length as u64, (passes * looped.len()) as u64))
            }
            None => (1, ((grid.rate * 1e6).round().max(1.0) as u64, (audio.rate * 1e6).round().max(1.0) as u64)),
        };
        let sinc = (ratio.0 != ratio.1).then(|| Sinc::new(ratio.0 as f64 / ratio.1 as f64));
        let mut fitted = Self { audio, source_loop, passes, ratio, sinc, lead_in: 0, looped: None };
        if let Some(looped) = &fitted.source_loop {
            let periodic = fitted.scale(looped.start);
            let start = periodic.next_multiple_of(grid.frames);
            fitted.lead_in = if grid.pad { start - periodic } else { 0 };
            fitted.looped = Some(start..start + ratio.0 as usize);
        }
        fitted
    }

    /// The rate at which it is exactly in tune.
    pub fn rate(&self) -> f64 {
        if self.sinc.is_some() { self.audio.rate * self.ratio.0 as f64 / self.ratio.1 as f64 } else { self.audio.rate }
    }

    /// Moves the loop later, which changes nothing that is heard while it loops.
    pub fn rotate(&mut self, frames: usize) {
        self.looped = self.looped.take().map(|looped| looped.start + frames..looped.end + frames);
    }

    /// These frames of a channel whose loop never ends.
    pub fn endless(&self, channel: usize, frames: Range<usize>) -> Vec<f32> {
        let (Some(sinc), Some(looped)) = (&self.sinc, &self.source_loop) else {
            return self.render(channel, frames, usize::MAX);
        };
        // On the first pass the kernel reaches back before the loop, so the loop is read from a later one.
        let split = (self.lead_in + self.scale(looped.start)).clamp(frames.start, frames.end);
        let later = self.scale(sinc.reach).next_multiple_of(self.ratio.0 as usize);
        let parts = [frames.start..split, split + later..frames.end + later];
        parts.map(|part| self.render(channel, part, usize::MAX)).concat()
    }

    /// A channel up to the end of its loop, and with `tail` also what follows that.
    pub fn channel(&self, channel: usize, tail: bool) -> Vec<f32> {
        let repeated = self.source_loop.as_ref().map_or(0, |looped| (self.passes - 1) * looped.len());
        let end = self.lead_in + self.scale(self.audio.frames() + repeated);
        let (Some(looped), Some(source_loop)) = (&self.looped, &self.source_loop) else {
            return self.render(channel, 0..end, 1);
        };
        let mut samples = self.endless(channel, 0..looped.end);
        if tail && end > looped.end {
            let mut tail = self.render(channel, looped.end..end, self.passes);
            if self.sinc.is_some() || looped.start != self.lead_in + self.scale(source_loop.start) {
                let going_on = self.endless(channel, looped.end..looped.end + SPLICE);
                for (frame, (sample, from)) in tail.iter_mut().zip(going_on).enumerate() {
                    *sample = from + (*sample - from) * frame as f32 / SPLICE as f32;
                }
            }
            samples.append(&mut tail);
        }
        samples
    }

    fn scale(&self, source_frames: usize) -> usize {
        (source_frames as u128 * u128::from(self.ratio.0)).div_ceil(self.ratio.1.into()) as usize
    }

    fn render(&self, channel: usize, frames: Range<usize>, passes: usize) -> Vec<f32> {
        let first = frames.start as i64 - self.lead_in as i64;
        let Some(sinc) = &self.sinc else {
            return self.unroll(channel, first..first + frames.len() as i64, passes);
        };
        // Positions are exact fractions, so that every pass of the loop comes out the same.
        let (ours, theirs, reach) = (self.ratio.0, self.ratio.1, sinc.reach as i64);
        let locate = |frame: i64| {
            let place = i128::from(frame) * i128::from(theirs);
            (place.div_euclid(ours.into()) as i64, place.rem_euclid(ours.into()) as u64)
        };
        let ((start, mut remainder), (end, _)) = (locate(first), locate(first + frames.len() as i64));
        let source = self.unroll(channel, start + 1 - reach..end + 1 + reach, passes);
        let mut index = 0;
        let next = |_| {
            let sample = sinc.read(&source[index..], remainder as f64 / ours as f64);
            index += ((remainder + theirs) / ours) as usize;
            remainder = (remainder + theirs) % ours;
            sample
        };
        frames.map(next).collect()
    }

    /// Frames of the source with its loop played `passes` times, and silence on both sides.
    fn unroll(&self, channel: usize, frames: Range<i64>, passes: usize) -> Vec<f32> {
        let samples = &self.audio.channels[channel];
        let at = |frame: usize| match &self.source_loop {
            Some(looped) if frame >= looped.end => {
                frame - ((frame - looped.start) / looped.len()).min(passes - 1) * looped.len()
            }
            _ => frame,
        };
        frames
            .map(|frame| usize::try_from(frame).ok().and_then(|f| samples.get(at(f)).copied()).unwrap_or(0.0))
            .collect()
    }
}

/// How many passes of the source's loop go into ours, and how long ours is.
fn fit_length(looped: &Range<usize>, ratio: f64, grid: Grid) -> (usize, usize) {
    let mut best: Option<(f64, usize, usize)> = None;
    for passes in 1.. {
        let ideal = (passes * looped.len()) as f64 * ratio;
        if best.is_some_and(|(size, ..)| size <= looped.start as f64 * ratio + ideal) {
            break;
        }
        let units = ideal / grid.frames as f64;
        let length = if grid.fit == Fit::Unroll { units.round() } else { (units - 1e-9).ceil() } as usize * grid.frames;
        let stretch = length as f64 / ideal;
        let allowed = match grid.fit {
            Fit::Smallest => stretch <= MAX_STRETCH,
            Fit::Unroll => stretch == 1.0 || (ratio != 1.0 && (stretch - 1.0).abs() < IN_TUNE),
        };
        let penalty = if length == passes * looped.len() { 0.0 } else { RESAMPLING_COST };
        let size = looped.start as f64 * ratio * stretch + length as f64 + penalty;
        if allowed && length >= grid.shortest && best.is_none_or(|(smallest, ..)| size < smallest) {
            best = Some((size, passes, length));
        }
    }
    best.map_or((1, looped.len()), |(_, passes, length)| (passes, length))
}
