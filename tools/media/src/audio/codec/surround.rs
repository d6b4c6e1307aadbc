//! Vorbis of more than two channels, through lewton. symphonia 0.6 undoes the channels' coupling in the wrong order.

use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{HeaderReadError, IdentHeader, SetupHeader, read_header_ident, read_header_setup};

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

    pub fn append<'a>(&mut self, packet: &[u8], out: impl Iterator<Item = (usize, &'a mut Vec<f32>)>) -> Option<()> {
        let decoded: Vec<Vec<f32>> =
            read_audio_packet_generic(&self.identification, &self.setup, packet, &mut self.overlap).ok()?;
        out.for_each(|(index, channel)| channel.extend(&decoded[index]));
        Some(())
    }
}
