//! Lays grains of a recording over one another, each cut from where the voice will be when it is heard.

use super::input::{Input, spans};
use super::spectra::{Cutter, Spectra, unturn};
use super::tables::BINS;

/// Frames of output that are kept: a grain, a hop, and the longest window.
const KEPT: usize = 8192;
/// Grains that lie over each frame.
const OVERLAP: usize = 4;
/// What the squares of so many Hann windows add up to.
const SUM: f32 = 1.5;
/// A hit that is further than this from a grain's middle, in grains, is too faint in it to matter.
const HEARD: f64 = 0.43;
/// Frames before its position that a resampler may read.
pub const BEHIND: i64 = 64;

/// Where the voice is in its recording on some frame of the output, and how it moves on.
#[derive(Clone, Copy)]
pub struct Course {
    pub output: f64,
    pub input: f64,
    pub pace: f64,
    /// Where the recording runs out, if it does.
    pub end: Option<i64>,
}

/// What a grain is placed by.
#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Middle,
    /// Every grain that holds a hit puts it on the same frame.
    Hit(i64),
    /// As a hit, and with no turns, so that whatever follows the recording joins it.
    End,
    /// The voice is not being stretched.
    Unstretched,
}

pub struct Vocoder {
    output: [Vec<f32>; 2],
    /// Where the next grain starts in the output. All before that is complete.
    made: i64,
    /// Where it would start in the recording, if it simply followed the last.
    due: i64,
    anchor: Anchor,
    turns: Vec<f32>,
    is_turned: bool,
}

impl Vocoder {
    pub fn new() -> Self {
        let (output, turns) = ([vec![0.0; KEPT], vec![0.0; KEPT]], vec![0.0; 2 * BINS]);
        Self { output, made: 0, due: 0, anchor: Anchor::Middle, turns, is_turned: false }
    }

    /// Goes on from a frame as if all before it had been played as it is. The output counts from the same frame.
    pub fn begin(&mut self, cutter: Cutter, frame: i64, hit: i64) {
        let (len, hop) = (cutter.window.len(), cutter.window.len() / OVERLAP);
        for (channel, output) in self.output[..cutter.channels].iter_mut().enumerate() {
            for at in -BEHIND..(len - hop) as i64 {
                let earlier = || cutter.window[at as usize + hop..].iter().step_by(hop).map(|it| it * it).sum::<f32>();
                let share = if at < 0 { 1.0 } else { earlier() / SUM };
                output[(frame + at).rem_euclid(KEPT as i64) as usize] = share * cutter.input.frame(channel, frame + at);
            }
        }
        (self.made, self.due, self.anchor, self.is_turned) = (frame, frame, Anchor::Hit(hit), false);
        unturn(&mut self.turns);
    }

    /// What places the next grain, and where that then starts in the recording.
    fn place(&self, input: &Input, len: f64, course: Course) -> (Anchor, f64) {
        let here = course.input + (self.made as f64 - course.output) * course.pace;
        let wait = |frame: i64| (frame as f64 - here) / course.pace;
        let off_centre = |hit: i64| (wait(hit) - len / 2.0).abs();
        let nearest = input.hits().min_by(|a, b| off_centre(*a).total_cmp(&off_centre(*b)));
        match (course.end, nearest) {
            _ if course.pace == 1.0 => (Anchor::Unstretched, here),
            (Some(end), _) if wait(end) < len => (Anchor::End, end as f64 - wait(end)),
            (_, Some(hit)) if off_centre(hit) * course.pace.min(1.0) < HEARD * len => {
                (Anchor::Hit(hit), hit as f64 - wait(hit))
            }
            _ => (Anchor::Middle, here + (course.pace - 1.0) * len / 2.0),
        }
    }

    /// Once the recording's last frames have their place in the output: that place, and the frames from here to it that
    /// the voice's clock allows. They differ by a fraction, or by more if the pace has changed since.
    pub fn finish(&self, len: usize, course: Course) -> Option<(f64, f64)> {
        let end = course.end.filter(|_| matches!(self.anchor, Anchor::End | Anchor::Unstretched))?;
        let wait = (end as f64 - course.input) / course.pace;
        (1.0..len as f64).contains(&wait).then_some(((end - self.due + self.made) as f64, wait))
    }

    /// Completes the output up to a frame.
    pub fn make(&mut self, spectra: &mut Spectra, cutter: Cutter, course: Course, until: i64) {
        let (len, hop) = (cutter.window.len(), cutter.window.len() / OVERLAP);
        while self.made < until {
            let (anchor, first) = self.place(cutter.input, len as f64, course);
            let is_new = std::mem::replace(&mut self.anchor, anchor) != anchor;
            let follows =
                (first - self.due as f64).abs() < 1.0 || !is_new && matches!(anchor, Anchor::Hit(_) | Anchor::End);
            let first = if follows { self.due } else { libm::round(first) as i64 }.min(cutter.input.end - len as i64);
            if matches!(anchor, Anchor::End | Anchor::Unstretched) {
                std::mem::take(&mut self.is_turned).then(|| unturn(&mut self.turns));
            } else if self.is_turned || first != self.due {
                self.is_turned = true;
                spectra.cut(cutter, first);
                if first != self.due {
                    spectra.follow(cutter, self.due, &mut self.turns);
                }
                if let (Anchor::Hit(hit), true) = (anchor, is_new) {
                    spectra.make_way(cutter, hit, &mut self.turns);
                }
            }
            for (channel, output) in self.output[..cutter.channels].iter_mut().enumerate() {
                let (grain, scale) = match self.is_turned {
                    true => (spectra.turned(channel, &self.turns), 1.0 / (SUM * BINS as f32)),
                    false => (spectra.plain(cutter, channel, first), 1.0 / SUM),
                };
                spans(self.made + (len - hop) as i64, hop, KEPT)
                    .into_iter()
                    .for_each(|(span, _)| output[span].fill(0.0));
                for (span, at) in spans(self.made, len, KEPT) {
                    for ((sum, frame), weight) in output[span].iter_mut().zip(&grain[at..]).zip(&cutter.window[at..]) {
                        *sum += frame * weight * scale;
                    }
                }
            }
            (self.made, self.due) = (self.made + hop as i64, first + hop as i64);
        }
    }

    /// Writes a channel's output from `first` on, and says whether any of it was too large for 16 bits.
    pub fn read(&self, channel: usize, first: i64, scale: f32, out: &mut [i16]) -> bool {
        /// Adding this leaves the nearest whole number in the lowest bits.
        const ROUNDER: f32 = 12_582_912.0;
        let mut is_clipped = false;
        for (span, at) in spans(first, out.len(), KEPT) {
            for (out, frame) in out[at..].iter_mut().zip(&self.output[channel][span]) {
                let whole = ((frame * scale + ROUNDER).to_bits() as i32).wrapping_sub(ROUNDER.to_bits() as i32);
                *out = whole.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
                is_clipped |= whole != i32::from(*out);
            }
        }
        is_clipped
    }
}
