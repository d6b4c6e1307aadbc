//! Plays a recording faster or slower at its own pitch.
//!
//! The conductor moves a stretched voice as it moves any other, and each grain is cut from where its runs say that it
//! is, so nothing can drift. The grains are joined by a phase vocoder with locked peaks (Laroche and Dolson, 1999). It
//! stands between the source and the resampler, works at the recording's rate, and reads ahead, so it adds no delay.

mod input;
mod place;
mod spectra;
mod tables;
mod vocoder;

use dalsegno_format::bank::{Bank, Index, Sample};
use dalsegno_format::gain::Gain;
use dalsegno_format::run::{BankSlot, FRAME, Position, Run, Unrolling};

use self::input::{AHEAD, BLOCK, Input};
use self::place::Place;
use self::spectra::{Cutter, Spectra};
use self::tables::Tables;
use self::vocoder::{BEHIND, Course, Vocoder};
use crate::settings::MixerSettings;
use crate::simd::Unit;
use crate::source::{Source, Window};

/// Voices that can be stretched at once. Any more change their pitch.
const STRETCHERS: usize = 16;
/// The most frames of a recording to one of the output.
const MOST_STEP: Position = 8 * FRAME;
/// Frames past its first at which a voice that joins another may start.
const LATEST_ENTRANCE: f64 = 4.0;

struct Stretcher {
    /// The voice, and what it plays.
    owner: Option<(u32, BankSlot, Index, Unrolling)>,
    /// The quantum of its last run.
    used: u64,
    /// Frames by which the voice has been moved back in its loop.
    unrolled: i64,
    /// Where its next run should start.
    next: Position,
    place: Place,
    input: Input,
    vocoder: Vocoder,
}

pub struct Stretchers {
    all: Vec<Stretcher>,
    /// For each voice, the one that it last had.
    lent: Vec<Option<u8>>,
    spectra: Spectra,
    windows: &'static [Vec<f32>; 3],
    rate: f64,
    quantum: u64,
}

fn in_frames(position: Position) -> f64 {
    position as i64 as f64 / FRAME as f64
}

impl Stretchers {
    pub fn new(settings: &MixerSettings, unit: Unit) -> Self {
        let stretcher = |_| Stretcher {
            owner: None,
            used: 0,
            unrolled: 0,
            next: 0,
            place: Place::at(0.0),
            input: Input::new(),
            vocoder: Vocoder::new(),
        };
        let tables = Tables::get();
        Self {
            all: (0..STRETCHERS.min(settings.voice_slots)).map(stretcher).collect(),
            lent: vec![None; settings.voice_slots],
            spectra: Spectra::new(tables, unit),
            windows: &tables.windows,
            rate: settings.rate.into(),
            // One that has never been used has rested long enough.
            quantum: 2,
        }
    }

    pub fn end_quantum(&mut self) {
        self.quantum += 1;
    }

    /// A voice keeps its stretcher when it is back at its own pace, since its stream has been read ahead.
    #[inline]
    pub fn may_take(&self, run: &Run) -> bool {
        run.is_stretched || (!run.is_edge && self.lent[run.voice as usize].is_some())
    }

    /// The step at which a run is heard at its own pitch.
    fn own_step(&self, run: &Run, sample: &Sample) -> Position {
        if run.is_stretched { libm::round(sample.rate / self.rate * FRAME as f64) as Position } else { run.step }
    }

    /// The edge of a join at the recording's own pitch, unless it is at that already.
    pub fn edge(&self, run: &Run, sample: &Sample) -> Option<Run> {
        let (step, Unrolling { start, end, .. }) = (self.own_step(run, sample).clamp(1, MOST_STEP), run.unrolling);
        let here = in_frames(run.position);
        let seam = f64::from(if here - f64::from(start) < f64::from(end) - here { start } else { end });
        let position = seam + (here - seam) * step as f64 / run.step.max(1) as f64;
        (step != run.step).then_some(Run { position: (position * FRAME as f64) as i64 as Position, step, ..*run })
    }

    /// Finds a voice's stretcher, and says whether that holds the part of the recording where the voice is.
    fn lend(&mut self, run: &Run) -> Option<(usize, bool)> {
        let owner = Some((run.voice, run.bank, run.sample, run.unrolling));
        let own = self.lent[run.voice as usize].take().map(usize::from).filter(|at| self.all[*at].owner == owner);
        let holds = own.is_some_and(|at| self.all[at].find(run));
        let idle = || {
            (0..self.all.len()).min_by_key(|at| self.all[*at].used).filter(|at| self.all[*at].used + 1 < self.quantum)
        };
        let at = own.or_else(idle).filter(|_| holds || run.is_stretched)?;
        self.lent[run.voice as usize] = Some(at as u8);
        (self.all[at].owner, self.all[at].used) = (owner, self.quantum);
        Some((at, holds))
    }

    /// Moves a voice's stretcher on. It gives the run that plays the output, and a way to [`Self::write`] that.
    pub fn advance(&mut self, run: &Run, bank: &Bank, sample: &Sample, source: &mut dyn Source) -> Option<(Run, Made)> {
        let step = Some(self.own_step(run, sample)).filter(|step| (1..=MOST_STEP).contains(step) && run.step > 0)?;
        let (at, holds) = self.lend(run)?;
        let (stretcher, channels) = (&mut self.all[at], if sample.channels == 2 { 2 } else { 1 });
        let begins = !holds || run.fresh || stretcher.next != run.position;
        stretcher.unrolled *= i64::from(holds);
        let (here, pace) = (in_frames(run.position) + stretcher.unrolled as f64, run.step as f64 / step as f64);
        // One that joins another comes in a little before or after its first frame.
        let first = f64::from(run.unrolling.start);
        let onset = if here < first + LATEST_ENTRANCE { first } else { here };
        let start = onset - (onset - here) / pace;
        if !holds {
            stretcher.input.clear(start as i64 - BEHIND - 1);
            stretcher.input.begin_on(onset as i64);
        }
        stretcher.read_ahead(run, bank, channels, source, here as i64 + AHEAD, !holds);
        let window = &self.windows[usize::from(sample.rate < 32_000.0) + usize::from(sample.rate < 16_000.0)];
        let cutter = Cutter { input: &stretcher.input, channels, window };
        if begins {
            stretcher.place = Place::at(start);
            stretcher.vocoder.begin(cutter, stretcher.place.frame, onset as i64);
        }
        let end = (run.unrolling.repeats == 0).then_some(run.unrolling.end.into());
        let course = |place: Place| Course { output: place.frames(), input: here, pace, end };
        let finish = stretcher.vocoder.finish(window.len(), course(stretcher.place));
        let step = match finish {
            Some((last, wait)) => stretcher.place.land(last, wait, step, run.frames),
            None if run.step == FRAME && step == FRAME => stretcher.place.align(run.frames),
            None => step,
        };
        let place = stretcher.place;
        stretcher.place = place.after(Position::from(run.frames) * step);
        stretcher.vocoder.make(&mut self.spectra, cutter, course(place), stretcher.place.frame + BEHIND + 1);
        stretcher.next = run.position.wrapping_add(Position::from(run.frames) * run.step);
        Some((Run { position: place.fraction.into(), step, ..*run }, Made { at, frame: place.frame }))
    }

    /// Writes the window that a run from [`Self::advance`] reads.
    ///
    /// Changes of phase raise the peaks of a loud recording, so it may be halved and the run's gain doubled. A filter
    /// would hear that as a step.
    pub fn write(&self, made: Made, window: &Window, run: &mut Run, channels: &mut [Vec<i16>]) {
        let mut write = |scale| {
            let vocoder = &self.all[made.at].vocoder;
            let read = |(channel, out): (usize, &mut Vec<i16>)| {
                vocoder.read(channel, made.frame + window.first, scale, &mut out[..window.len])
            };
            channels.iter_mut().enumerate().map(read).filter(|is_clipped| *is_clipped).count() > 0
        };
        if write(1.0) && run.lowpass.is_none() {
            write(0.5);
            [run.gain, run.gain_after] =
                [run.gain, run.gain_after].map(|gain| Gain { level: 2.0 * gain.level, ..gain });
        }
    }
}

/// Where a run's output lies.
#[derive(Clone, Copy)]
pub struct Made {
    at: usize,
    frame: i64,
}

impl Stretcher {
    /// Allows for a voice that has been moved back in its loop, and says whether its place has been read.
    fn find(&mut self, run: &Run) -> bool {
        let (pass, back) =
            (run.unrolling.loop_end.saturating_sub(run.unrolling.loop_start), self.next.wrapping_sub(run.position));
        if run.unrolling.repeats == Unrolling::FOREVER
            && back as i64 > 0
            && back.is_multiple_of(Position::from(pass) * FRAME)
        {
            (self.unrolled, self.next) = (self.unrolled + (back / FRAME) as i64, run.position);
        }
        self.input.holds((run.position as i64 >> 32) + self.unrolled)
    }

    /// Asks the source for block after block, as a voice that plays at its own pace would.
    fn read_ahead(
        &mut self,
        run: &Run,
        bank: &Bank,
        channels: usize,
        source: &mut dyn Source,
        until: i64,
        mut fresh: bool,
    ) {
        let mut block = [[0; BLOCK + 1]; 2];
        while self.input.end < until {
            let (first, [left, right]) = (self.input.end - self.unrolled, &mut block);
            let (position, fresh) = ((first << 32) as Position, std::mem::take(&mut fresh));
            let run = Run { position, step: FRAME, offset: 0, frames: BLOCK as u16, fresh, ..*run };
            source.fill(&run, bank, first, left, &mut right[..(BLOCK + 1) * (channels - 1)]);
            self.input.push(&block[..channels]);
        }
    }
}
