//! Writes Ogg Vorbis and FLAC files.

use std::io::Cursor;
use std::num::{NonZeroU8, NonZeroU32};

use flac_codec::encode::{FlacChannelWriter, Options};
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

use super::Audio;
use super::codec::vorbis_places;

/// libvorbis takes far longer over one large block than over many small ones.
const FRAMES_AT_ONCE: usize = 1024;

/// The rates that libvorbis has settings for.
const VORBIS_RATES: std::ops::RangeInclusive<u32> = 1000..=200_000;

/// Both formats name the speakers of so many.
const MOST_CHANNELS: usize = 8;

/// The tags that give a file its loop, as most games spell them.
pub fn tags_of_loop(audio: &Audio) -> Vec<(&'static str, String)> {
    let tags = audio.looped.iter().flat_map(|looped| [("LOOPSTART", looped.start), ("LOOPLENGTH", looped.len())]);
    tags.map(|(name, frames)| (name, frames.to_string())).collect()
}

fn count(channels: usize, format: &str) -> Result<NonZeroU8, String> {
    let count = NonZeroU8::new(channels as u8).filter(|_| channels <= MOST_CHANNELS);
    count.ok_or_else(|| format!("{format} holds {MOST_CHANNELS} channels at most, and this has {channels}"))
}

/// An Ogg Vorbis file of channels in WAV's order, at a quality of -1 to 10. The same audio gives the same bytes.
pub fn write_ogg(channels: &[Vec<f32>], rate: u32, quality: f32, tags: &[(&str, String)]) -> Result<Vec<u8>, String> {
    let count = count(channels.len(), "Ogg Vorbis")?;
    let Some(rate) = NonZeroU32::new(rate).filter(|rate| VORBIS_RATES.contains(&rate.get())) else {
        let (lowest, highest) = VORBIS_RATES.into_inner();
        return Err(format!("Vorbis is encoded at {lowest} to {highest} Hz, and this is at {rate}"));
    };
    let mut ordered: Vec<_> = vorbis_places(channels.len()).zip(channels).collect();
    ordered.sort_by_key(|(place, _)| *place);
    // Files that are joined end to end must differ in their serial numbers.
    let mut serial = crc32fast::Hasher::new();
    channels[0].iter().step_by(97).for_each(|sample| serial.update(&sample.to_le_bytes()));
    let encode = || {
        let mut encoder = VorbisEncoderBuilder::new_with_serial(rate, count, Vec::new(), serial.finalize() as i32)
            .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality: quality / 10.0 })
            .comment_tags(tags.iter().map(|(name, value)| (*name, value.as_str())))?
            .build()?;
        for start in (0..channels[0].len()).step_by(FRAMES_AT_ONCE) {
            let frames = start..channels[0].len().min(start + FRAMES_AT_ONCE);
            let block: Vec<_> = ordered.iter().map(|(_, channel)| &channel[frames.clone()]).collect();
            encoder.encode_audio_block(block)?;
        }
        encoder.finish()
    };
    encode().map_err(|error| format!("it cannot be encoded as Vorbis: {error}"))
}

/// A FLAC file of 16 or 24 bits, with the audio's loop and speakers in its tags. A fractional rate is rounded.
pub fn write_flac(audio: &Audio, bits: u8) -> Result<Vec<u8>, String> {
    let (count, rate) = (count(audio.channels.len(), "FLAC")?.get(), audio.rate.round() as u32);
    let speakers = audio.speakers.map(|mask| ("WAVEFORMATEXTENSIBLE_CHANNEL_MASK", format!("0x{mask:04X}")));
    let tags = tags_of_loop(audio).into_iter().chain(speakers);
    let options = tags.fold(Options::default().no_padding(), |options, (name, value)| options.tag(name, value));
    let scale = (1 << (bits - 1)) as f32;
    let rounded = |sample: &f32| (sample * scale).round_ties_even().clamp(-scale, scale - 1.0) as i32;
    let channels: Vec<Vec<_>> = audio.channels.iter().map(|channel| channel.iter().map(rounded).collect()).collect();
    let mut file = Cursor::new(Vec::new());
    FlacChannelWriter::new(&mut file, options, rate, bits.into(), count, Some(audio.frames() as u64))
        .and_then(|mut writer| writer.write(&channels).and_then(|()| writer.finalize()))
        .map_err(|error| format!("it cannot be encoded as FLAC: {error}"))?;
    Ok(file.into_inner())
}
