//! Joins the packets of a compressed file into audio, each at its place in time.

use super::codec::{self, Decoder};
use super::gaps::Gaps;
use super::{Audio, Decoded, MAX_SAMPLES, Report};
use crate::Message;

/// Samples that one byte may decode to. Pure silence from the usual encoders stays under half of it.
const MAX_EXPANSION: usize = 4096;

/// No codec's packet is longer.
const MAX_PACKET_FRAMES: u64 = 1 << 16;

pub struct Packets {
    decoder: Decoder,
    audio: Audio,
    file_bytes: usize,
    pub gaps: Gaps,
    /// The frame at which each packet that could not be decoded starts.
    damaged: Vec<usize>,
    count: usize,
    /// Those that look like HE-AAC, if it is AAC at a rate that could be the lower half of that.
    high_bands: Option<usize>,
}

impl Packets {
    pub fn new(decoder: Decoder, file_bytes: usize) -> Self {
        let Decoder { rate, channels, speakers, .. } = decoder;
        Self {
            audio: Audio { rate: rate.into(), channels: vec![Vec::new(); channels], speakers, ..Audio::default() },
            file_bytes,
            gaps: Gaps::up_to(file_bytes.saturating_mul(MAX_EXPANSION).min(MAX_SAMPLES) / channels),
            damaged: Vec::new(),
            count: 0,
            high_bands: (decoder.encoding == "AAC" && rate <= 24_000).then_some(0),
            decoder,
        }
    }

    pub fn frames(&self) -> usize {
        self.audio.frames()
    }

    /// Makes the audio so far end at this timestamp, if it falls short.
    pub fn fill_to(&mut self, timestamp: i64) {
        self.gaps.fill_to(timestamp, &mut self.audio);
    }

    /// Decodes a packet. If it is damaged, `frames` of silence keep the rest in time.
    pub fn push(&mut self, packet: &[u8], frames: u64, report: &Report) -> Result<(), Message> {
        if self.decoder.append(packet, &mut self.audio.channels).is_none() {
            self.damaged.push(self.frames());
            let end = self.frames() + frames.min(MAX_PACKET_FRAMES) as usize;
            self.audio.channels.iter_mut().for_each(|channel| channel.resize(end, 0.0));
        }
        self.count += 1;
        self.high_bands = self.high_bands.map(|count| count + usize::from(codec::ends_in_high_band(packet)));
        report.check_size(self.decoder.channels, self.frames())?;
        if self.frames() * self.decoder.channels / MAX_EXPANSION > self.file_bytes {
            return Err(
                report.error(format!("the file decodes to more than the limit of {MAX_EXPANSION} samples a byte"))
            );
        }
        Ok(())
    }

    pub fn finish(self, container: &'static str, report: &mut Report) -> Result<Decoded, Message> {
        if self.high_bands.is_some_and(|count| count > 3 && count > self.count / 2) {
            return Err(report.unsupported(codec::HIGH_EFFICIENCY));
        }
        self.gaps.warn(report);
        if let Some(first) = self.damaged.first() {
            report.warn(format!("{} damaged packets were silenced, the first at frame {first}", self.damaged.len()));
        }
        Ok(Decoded { audio: self.audio, container, encoding: self.decoder.encoding })
    }
}

/// Takes off what the encoder added: `delay` frames before the audio, and all past its stated length.
pub fn trim(audio: &mut Audio, delay: usize, stated: Option<usize>, report: &mut Report) {
    for channel in &mut audio.channels {
        channel.drain(..delay.min(channel.len()));
        channel.truncate(stated.unwrap_or(usize::MAX));
    }
    check_length(audio, stated.unwrap_or(0), report);
}

pub fn check_length(audio: &Audio, stated: usize, report: &mut Report) {
    if stated > audio.frames() {
        report.warn(format!("the file is cut short or damaged: it holds {} of its {stated} frames", audio.frames()));
    }
}
