//! Opus, through opus-pure. symphonia finds its packets, but has no decoder for them.

use opus_pure::{MAX_PACKET_SAMPLES, OpusMSDecoder};

use crate::Message;
use crate::audio::Report;
use crate::audio::chunks::Order;

/// Whatever the rate of its source, Opus counts and decodes at this one.
pub const RATE: u32 = 48_000;

pub const UNPLACED_OPUS: &str = "Opus whose channels are not mono, stereo or the usual surround";

#[derive(Default)]
pub struct OpusHeader {
    pub channels: usize,
    /// Frames to drop from the start.
    pub pre_skip: usize,
    /// In 256ths of a decibel.
    gain: i16,
    family: u8,
    /// The counts of streams and of stereo streams, then each channel's place among them.
    mapping: Vec<u8>,
}

impl OpusHeader {
    /// For a container that keeps no header.
    pub fn plain(channels: usize) -> Self {
        Self { channels, ..Self::default() }
    }

    pub fn read(bytes: &[u8], report: &Report) -> Result<Self, Message> {
        let read = |body: &[u8]| {
            // MP4 has version 0, and the other byte order.
            let order = if *body.first()? == 0 { Order::Big } else { Order::Little };
            Some(Self {
                family: *body.get(10)?,
                channels: body[1].into(),
                pre_skip: order.u16(body, 2)?.into(),
                gain: order.u16(body, 8)?.cast_signed(),
                mapping: body[11..].to_vec(),
            })
        };
        bytes.strip_prefix(b"OpusHead").and_then(read).ok_or_else(|| report.damaged("the Opus header is cut short"))
    }
}

pub struct Opus {
    decoder: OpusMSDecoder,
    gain: f32,
    interleaved: Vec<f32>,
}

impl Opus {
    pub fn new(header: &OpusHeader) -> Option<Self> {
        let decoder = OpusMSDecoder::new(RATE as i32, header.channels, header.family).ok()?;
        let layout = decoder.layout();
        let usual = [&[layout.nb_streams as u8, layout.nb_coupled_streams as u8], &layout.mapping[..]].concat();
        (header.family == 0 || header.mapping.starts_with(&usual)).then(|| Self {
            decoder,
            gain: libm::powf(10.0, f32::from(header.gain) / (20.0 * 256.0)),
            interleaved: vec![0.0; MAX_PACKET_SAMPLES * header.channels],
        })
    }

    pub fn append<'a>(&mut self, packet: &[u8], out: impl Iterator<Item = (usize, &'a mut Vec<f32>)>) -> Option<()> {
        let stated = opus_pure::packet::samples_48k(packet).ok()?;
        let frames = self.decoder.decode(packet, stated, &mut self.interleaved).ok()?;
        let decoded = self.interleaved.chunks_exact(self.decoder.channels()).take(frames);
        out.for_each(|(index, channel)| channel.extend(decoded.clone().map(|frame| frame[index] * self.gain)));
        Some(())
    }
}
