//! Measures what can be wrong with a turn. Each measure is taken against the music round it, so that a drum on the
//! downbeat is no click, and a rest in sparse music no gap.

use std::fmt;

use ebur128::{EbuR128, Mode};

/// The edge of a step that is a hundredth of the music's peak. Anything fainter is not taken for a click.
const FAINTEST_CLICK: f32 = 0.02;
/// Music with no loudness counts as this, in LUFS.
const SILENCE: f64 = -70.0;
/// Seconds over which the loudness on each side is measured.
const LOUDNESS: f64 = 1.5;
/// A block of a gap has this much of the loudest block's power at most: -40 dB.
const QUIET: f32 = 1e-4;

/// What was measured of one turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flaws {
    /// By how many dB a click stands out from the sharpest sounds near it.
    pub click: f32,
    /// The change in loudness, in LU.
    pub step: f32,
    /// Seconds of silence, beyond the longest rest on either side.
    pub gap: f32,
    /// Seconds for which old notes sound a semitone from new ones, summed over the pairs.
    pub clash: f32,
}

impl Flaws {
    /// Of interleaved stereo, which turns on this frame and on those of `others`.
    pub(super) fn measure(samples: &[f32], turn: usize, others: &[usize], rate: u32, clash: f32) -> Self {
        let (frames, second) = (samples.as_chunks().0, rate as usize);
        let span = ((LOUDNESS * f64::from(rate)) as usize).min(turn).max(1);
        let [before, after] =
            [turn.saturating_sub(span)..turn, turn..turn + span].map(|it| loudness(&frames[it], rate));
        Self {
            click: click(frames, turn, others, second),
            step: (after - before) as f32,
            gap: gap(frames, turn, others, second),
            clash,
        }
    }

    /// Each measure's name and figure, and its weight: 1 is where most listeners would notice.
    pub fn each(&self) -> [(&'static str, String, f32); 4] {
        [
            ("click", format!("{:.0} dB", self.click), self.click / 6.0),
            ("step", format!("{:+.1} LU", self.step), (self.step.abs() - 3.0).max(0.0) / 4.0),
            ("gap", format!("{:.0} ms", self.gap * 1e3), self.gap / 0.08),
            ("clash", format!("{:.1} s", self.clash), self.clash / 0.5),
        ]
    }

    /// What the clips are ranked by. No one measure can drown the others.
    pub fn badness(&self) -> f32 {
        self.each().iter().map(|(.., weight)| weight.ln_1p()).sum()
    }

    /// Whether any measure would be noticed.
    pub fn is_noticed(&self) -> bool {
        self.each().iter().any(|(.., weight)| *weight >= 1.0)
    }
}

/// The measures that would be noticed, such as `click 18 dB, gap 250 ms`.
impl fmt::Display for Flaws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noticed = self.each().into_iter().filter(|(.., weight)| *weight >= 1.0);
        f.write_str(&noticed.map(|(name, figure, _)| format!("{name} {figure}")).collect::<Vec<_>>().join(", "))
    }
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn loudness(frames: &[[f32; 2]], rate: u32) -> f64 {
    let measure = || {
        let mut meter = EbuR128::new(2, rate, Mode::S)?;
        meter.add_frames_f32(frames.as_flattened())?;
        meter.loudness_window((frames.len() as u64 * 1000 / u64::from(rate)).max(1) as u32)
    };
    measure().unwrap_or(SILENCE).max(SILENCE)
}

/// A click is over at once, while the noise of a drum or of a note's attack goes on.
fn click(frames: &[[f32; 2]], turn: usize, others: &[usize], second: usize) -> f32 {
    let third_difference = |[a, b, c, d]: &[[f32; 2]; 4]| {
        (0..2).map(|side| (d[side] - 3.0 * c[side] + 3.0 * b[side] - a[side]).abs()).fold(0.0, f32::max)
    };
    let mut edges: Vec<_> = frames.array_windows().map(third_difference).collect();
    let len = edges.len();
    let round = |middle: usize, ms: usize| {
        middle.saturating_sub(ms * second / 1000).min(len)..(middle + ms * second / 1000).min(len)
    };
    // A short loop would hide its click behind the same click of the pass before.
    others.iter().filter(|other| !round(turn, 10).contains(other)).for_each(|other| edges[round(*other, 1)].fill(0.0));
    let Some(at) = round(turn, 10).max_by(|a, b| edges[*a].total_cmp(&edges[*b])) else { return 0.0 };
    let sharpest = |ms| round(at, ms).filter(|it| !round(at, 1).contains(it)).map(|it| edges[it]).fold(0.0, f32::max);
    // Edges half as sharp as the music's own attacks are masked by them, or are such attacks.
    let usual = sharpest(50).max(sharpest(2000) / 2.0).max(FAINTEST_CLICK * peak(frames.as_flattened()).max(0.01));
    (20.0 * (edges[at] / usual).log10()).max(0.0)
}

fn gap(frames: &[[f32; 2]], turn: usize, others: &[usize], second: usize) -> f32 {
    let block = second / 200;
    let power = |block: &[[f32; 2]]| block.as_flattened().iter().map(|sample| sample * sample).sum::<f32>();
    let powers: Vec<_> = frames.chunks(block).map(power).collect();
    let quiet = QUIET * powers.iter().copied().fold(0.0, f32::max);
    let (mut start, mut at_turn, mut elsewhere) = (0, 0, 0);
    for run in powers.chunk_by(|a, b| (*a <= quiet) == (*b <= quiet)) {
        let touches = |frame: &usize| (start..start + run.len() + 4).contains(&(frame / block + 2));
        if run[0] <= quiet && touches(&turn) {
            at_turn = at_turn.max(run.len());
        } else if run[0] <= quiet && !others.iter().any(touches) {
            elsewhere = elsewhere.max(run.len());
        }
        start += run.len();
    }
    (at_turn.saturating_sub(elsewhere) * block) as f32 / second as f32
}
