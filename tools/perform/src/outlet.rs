//! Passes samples on to a sink, and holds back silence that may turn out to be the end.

use crate::outcome::{Report, Sink};

pub(crate) struct Outlet<'a> {
    sink: Sink<'a>,
    channels: usize,
    /// Whether silence waits to see if anything follows it.
    trims: bool,
    silence_held: u64,
    pub report: Report,
}

impl<'a> Outlet<'a> {
    pub(crate) fn new(sink: Sink<'a>, channels: usize, trims: bool) -> Self {
        Self { sink, channels, trims, silence_held: 0, report: Report::default() }
    }

    /// Keeps only the silence before frame `until`.
    pub(crate) fn finish(mut self, until: u64) -> std::io::Result<Report> {
        self.silence_held = self.silence_held.min(until.saturating_sub(self.report.frames));
        self.release_silence().map(|()| self.report)
    }

    pub(crate) fn write(&mut self, samples: &[f32]) -> std::io::Result<()> {
        let channels = self.channels;
        let sounding =
            || samples.iter().rposition(|&sample| sample != 0.0).map_or(0, |last| (last / channels + 1) * channels);
        let (sound, silence) = samples.split_at(if self.trims { sounding() } else { samples.len() });
        if !sound.is_empty() {
            self.release_silence()?;
            self.report.peak = sound.iter().fold(self.report.peak, |peak, sample| peak.max(sample.abs()));
            self.report.frames += (sound.len() / channels) as u64;
            (self.sink)(sound)?;
        }
        self.silence_held += (silence.len() / channels) as u64;
        Ok(())
    }

    fn release_silence(&mut self) -> std::io::Result<()> {
        static SILENCE: [f32; 4096] = [0.0; 4096];
        while self.silence_held > 0 {
            let frames = self.silence_held.min((SILENCE.len() / self.channels) as u64);
            (self.sink)(&SILENCE[..self.channels * frames as usize])?;
            self.silence_held -= frames;
            self.report.frames += frames;
        }
        Ok(())
    }
}
