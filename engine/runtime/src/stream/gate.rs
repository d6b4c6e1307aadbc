//! Fades a stream out before its audio runs dry, and in again once there is more.

use dalsegno_format::run::Unrolling;

/// The length of both fades, in the sample's frames.
const FADE: i64 = 256;

/// How far past a window the gate looks.
pub const LOOK_AHEAD: usize = 2 * FADE as usize;

/// A voice that starts where no head is must wait for a read. That counts as starving only after this many frames.
const PATIENCE: i64 = 2048;

/// A gain that depends only on the unrolled frame, so that windows which overlap agree.
#[derive(Clone, Copy)]
pub struct Gate {
    /// Where a fade in begins.
    rise: Option<i64>,
    /// Where a fade out has ended.
    fall: Option<i64>,
    /// The first frame of the last window.
    last: Option<i64>,
    /// It starts in the middle of a voice that is already sounding.
    starts_shut: bool,
    is_reported: bool,
}

impl Gate {
    pub fn open() -> Self {
        Self { rise: None, fall: None, last: None, starts_shut: false, is_reported: false }
    }

    pub fn shut() -> Self {
        Self { starts_shut: true, ..Self::open() }
    }

    /// Shapes the window from `first`, of which `ready` frames are at hand. Returns whether the stream has just starved.
    pub fn pass(&mut self, first: i64, ready: usize, pass: Option<i64>, out: [&mut [i16]; 2]) -> bool {
        let (end, ready_end) = (first + out[0].len() as i64, first + ready as i64);
        let last = self.last.replace(first);
        // A voice in an endless loop is now and then moved back by whole passes.
        if let Some((back, pass)) =
            last.map(|last| last - first).filter(|&back| back > Unrolling::MARGIN.into()).zip(pass)
        {
            self.rise.iter_mut().chain(&mut self.fall).for_each(|frame| *frame -= (back + pass - 1) / pass * pass);
        }
        let runs_dry = ready_end < end + FADE;
        let mut has_starved = false;
        match self.fall {
            None if last.is_none() && (runs_dry || self.starts_shut) => self.fall = Some(first),
            None if runs_dry => (self.fall, has_starved) = (Some(ready_end), true),
            None => self.rise = self.rise.filter(|rise| rise + FADE > first),
            Some(fall) if fall <= first && ready_end >= end + LOOK_AHEAD as i64 => {
                (self.rise, self.fall, self.is_reported) = (Some(end), None, false);
            }
            Some(fall) => has_starved = !self.is_reported && first - fall > PATIENCE,
        }
        self.is_reported |= has_starved;
        if self.rise.or(self.fall).is_some() {
            for (frame, sample) in out.into_iter().flat_map(|channel| (first..).zip(channel)) {
                let (risen, left) =
                    (self.rise.map_or(FADE, |rise| frame - rise), self.fall.map_or(FADE, |fall| fall - frame));
                *sample = (i64::from(*sample) * risen.min(left).clamp(0, FADE) / FADE) as i16;
            }
        }
        has_starved
    }
}
