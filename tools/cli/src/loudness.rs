//! Measures what `render` writes, by EBU R 128.

use std::fmt;

use dalsegno_perform::Report;
use ebur128::{EbuR128, Mode};
use serde::Serialize;

/// Silence that lets the last frames through the filter which finds peaks between samples.
const FLUSH_FRAMES: usize = 64;

pub struct Meter(EbuR128);

/// Levels are in dB. There is none of silence, and no loudness of under 0.4 s.
#[derive(Serialize)]
pub struct Measures {
    seconds: f64,
    peak: Option<f64>,
    true_peak: Option<f64>,
    lufs: Option<f64>,
    range: Option<f64>,
    /// The limiter's deepest gain reduction.
    limited: f64,
}

impl Meter {
    pub fn new(channels: u32, rate: u32) -> Result<Self, ebur128::Error> {
        let mut meter = EbuR128::new(channels, rate, Mode::I | Mode::LRA | Mode::TRUE_PEAK)?;
        // The library knows the speakers of up to six channels.
        if channels == 8 {
            use ebur128::Channel::*;
            meter.set_channel_map(&[Left, Right, Center, Unused, Mp135, Mm135, Mp090, Mm090])?;
        }
        Ok(Self(meter))
    }

    /// Takes whole interleaved frames.
    pub fn add(&mut self, samples: &[f32]) {
        // It fails only on part of a frame.
        _ = self.0.add_frames_f32(samples);
    }

    pub fn finish(mut self, report: &Report) -> Measures {
        let (lufs, range) = (self.0.loudness_global().ok(), self.0.loudness_range().ok());
        self.add(&vec![0.0; FLUSH_FRAMES * self.0.channels() as usize]);
        let true_peak = (0..self.0.channels()).flat_map(|channel| self.0.true_peak(channel)).fold(0.0, f64::max);
        let tidy = |value: f64| value.is_finite().then(|| (value * 100.0).round() / 100.0 + 0.0);
        let decibels = |level: f64| tidy(20.0 * level.log10());
        Measures {
            seconds: report.frames as f64 / f64::from(self.0.rate()),
            peak: decibels(report.peak.into()),
            true_peak: decibels(true_peak),
            lufs: lufs.and_then(tidy),
            range: range.and_then(tidy),
            limited: tidy(report.limited.into()).unwrap_or(0.0),
        }
    }
}

impl fmt::Display for Measures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s", self.seconds)?;
        let Some((peak, true_peak)) = self.peak.zip(self.true_peak) else { return write!(f, ", silent") };
        write!(f, ", peak {peak:.1} dB, true peak {true_peak:.1} dBTP")?;
        if let Some((lufs, range)) = self.lufs.zip(self.range) {
            write!(f, ", {lufs:.1} LUFS, range {range:.1} LU")?;
        }
        if self.limited > 0.0 { write!(f, ", limited by {:.1} dB", self.limited) } else { Ok(()) }
    }
}
