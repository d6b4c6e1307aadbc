//! Vorbis of more than two channels, through lewton. symphonia 0.6 undoes the channels' coupling in the wrong order.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{HeaderReadError, IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use symphonia::core::packet::Packet;

const IDENTIFICATION_BYTES: usize = 30;

pub struct Surround {
    identification: IdentHeader,
    setup: SetupHeader,
    overlap: PreviousWindowRight,
}

impl Surround {
    /// `headers` are the identification and the setup, end to end.
    pub fn new(headers: &[u8]) -> Result<Self, HeaderReadError> {
        let (identification, setup) =
            headers.split_at_checked(IDENTIFICATION_BYTES).ok_or(HeaderReadError::EndOfPacket)?;
        let identification = read_header_ident(identification)?;
        let blocks = (identification.blocksize_0, identification.blocksize_1);
        let setup = read_header_setup(setup, identification.audio_channels, blocks)?;
        Ok(Self { identification, setup, overlap: PreviousWindowRight::new() })
    }

    /// Adds a packet's samples to `channels`, which are in WAV's order, unless it is damaged.
    pub fn append(&mut self, packet: &Packet, channels: &mut [Vec<f32>]) -> Option<()> {
        let decoded: Vec<Vec<f32>> =
            read_audio_packet_generic(&self.identification, &self.setup, &packet.data, &mut self.overlap).ok()?;
        for (index, channel) in channels.iter_mut().enumerate() {
            let samples = &decoded[vorbis_channel(index, decoded.len())];
            let end = samples.len().saturating_sub(packet.trim_end.get() as usize);
            channel.extend(samples.get(packet.trim_start.get() as usize..end).unwrap_or_default());
        }
        Some(())
    }
}

/// Vorbis puts the centre between left and right, and the bass last.
fn vorbis_channel(in_wav: usize, count: usize) -> usize {
    match count {
        3 | 5 => [0, 2, 1, 3, 4][in_wav],
        6 => [0, 2, 1, 5, 3, 4][in_wav],
        7 => [0, 2, 1, 6, 5, 3, 4][in_wav],
        8 => [0, 2, 1, 7, 5, 6, 3, 4][in_wav],
        _ => in_wav,
    }
}
