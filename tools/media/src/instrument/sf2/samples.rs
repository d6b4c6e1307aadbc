//! A SoundFont's sample headers, and the audio behind them.

use std::ops::Range;
use std::sync::Arc;

use crate::audio::{self, Audio};
use crate::instrument::riff::{List, long, word};
use crate::instrument::{LazyAudio, Reading};
use crate::{Message, text};

const IN_ROM: u16 = 0x8000;
const COMPRESSED: u16 = 0x10;

/// Headers may share audio, but each becomes a sample of its own, so this bounds the memory that they can take.
const MAX_SHARING: usize = 32;

/// A sample that can be played.
pub struct Header {
    /// Its place in the library.
    pub index: u32,
    pub frames: u32,
    /// From its start. They may lie outside it.
    pub loop_points: [i64; 2],
    pub root: u8,
    /// In cents.
    pub correction: i8,
}

impl Header {
    /// Its loop, kept inside it; empty if it has none.
    pub fn looped(&self) -> Range<u32> {
        let [start, end] = self.loop_points.map(|point| point.clamp(0, i64::from(self.frames)) as u32);
        start..end
    }
}

/// Adds the samples to the library. Each record of the file gives a header, or the reason why it has none.
pub fn read(
    file: &Arc<Vec<u8>>,
    top: List,
    tables: List,
    reading: &mut Reading,
) -> Result<Vec<Result<Header, String>>, Message> {
    let records = tables.chunk(b"shdr").ok_or_else(|| tables.lacks(b"shdr", reading))?.as_chunks::<46>().0;
    let data = top.list(b"sdta");
    let pool = data.and_then(|data| data.chunk(b"smpl")).unwrap_or(&top.body[..0]);
    let low_bytes = data.and_then(|data| data.chunk(b"sm24")).filter(|low| low.len() >= pool.len() / 2);
    let mut allowance = pool.len() * MAX_SHARING;
    let mut headers = Vec::new();
    for record in &records[..records.len().saturating_sub(1)] {
        let name = text::decode_field(&record[..20]);
        let [start, end, loop_start, loop_end, rate] = [20, 24, 28, 32, 36].map(|at| long(record, at) as usize);
        let compressed = word(record, 44) & COMPRESSED != 0;
        // A compressed sample is placed in bytes, and its loop is counted from its own start.
        let (width, origin) = if compressed { (1, 0) } else { (2, start as i64) };
        // Some editors end the last sample one frame past the pool.
        let end = if end == pool.len() / width + 1 { end - 1 } else { end };
        let stored = pool.get(start.saturating_mul(width)..end.saturating_mul(width));
        let stored = match stored {
            _ if word(record, 44) & IN_ROM != 0 => Err("samples in a sound card's ROM are not supported".to_owned()),
            None => Err(format!("sample `{name}` lies outside the file's audio")),
            Some([]) => Err(format!("sample `{name}` is empty")),
            Some(_) if !(1..=768_000).contains(&rate) => Err(format!("sample `{name}` has a rate of {rate} Hz")),
            Some(stored) => Ok(stored),
        };
        let stored = match stored {
            Ok(stored) => stored,
            Err(fault) => {
                headers.push(Err(fault));
                continue;
            }
        };
        allowance = allowance.checked_sub(stored.len()).ok_or_else(|| {
            let excess = format!("the samples use the same audio more than the limit of {MAX_SHARING} times over");
            reading.error(excess).at(tables.place(record))
        })?;
        let header = Header {
            index: reading.library.samples.len() as u32,
            frames: if compressed { ogg_frames(stored) } else { (end - start) as u32 },
            loop_points: [loop_start as i64 - origin, loop_end as i64 - origin],
            root: if record[40] < 128 { record[40] } else { 60 },
            correction: record[41] as i8,
        };
        let stored = StoredSample {
            file: Arc::clone(file),
            names: (reading.name.to_owned(), format!("sample `{name}`")),
            stored: top.range(stored),
            low_bytes: low_bytes.and_then(|low| low.get(start..end)).map(|low| top.range(low)),
            compressed,
            rate: rate as f64,
            looped: header.looped(),
            root: f64::from(header.root) - f64::from(header.correction) / 100.0,
        };
        let (file, ogg) = (Arc::clone(file), if compressed { stored.stored.clone() } else { 0..0 });
        let audio = LazyAudio::new(move || stored.load()).in_file(move || Ok(file[ogg.clone()].to_vec()));
        reading.library.samples.push((name, audio));
        headers.push(Ok(header));
    }
    Ok(headers)
}

/// The length that the last page of an Ogg stream states.
fn ogg_frames(stream: &[u8]) -> u32 {
    let last_page = stream.windows(5).rposition(|bytes| bytes == b"OggS\0");
    last_page.map_or(0, |page| long(stream, page + 6))
}

/// All that it takes to decode one sample later.
struct StoredSample {
    file: Arc<Vec<u8>>,
    /// The file's, and the sample's.
    names: (String, String),
    stored: Range<usize>,
    low_bytes: Option<Range<usize>>,
    compressed: bool,
    rate: f64,
    looped: Range<u32>,
    root: f64,
}

impl StoredSample {
    fn load(&self) -> Result<Audio, Message> {
        let stored = &self.file[self.stored.clone()];
        let channels = if self.compressed { self.decompress(stored)? } else { vec![self.pcm(stored)] };
        let mut audio = Audio { rate: self.rate, channels, looped: None, root: Some(self.root), speakers: None };
        let looped = self.looped.start as usize..audio.frames().min(self.looped.end as usize);
        audio.looped = Some(looped).filter(|looped| !looped.is_empty());
        Ok(audio)
    }

    fn pcm(&self, stored: &[u8]) -> Vec<f32> {
        let high = stored.as_chunks().0.iter().map(|bytes| f32::from(i16::from_le_bytes(*bytes)) / 32_768.0);
        let low = self.low_bytes.clone().map_or(&[][..], |range| &self.file[range]);
        high.zip(low.iter().chain(std::iter::repeat(&0)))
            .map(|(high, low)| high + f32::from(*low) / 8_388_608.0)
            .collect()
    }

    /// A sample that decodes only in part is an error: its loop and length could not be trusted.
    fn decompress(&self, stored: &[u8]) -> Result<Vec<Vec<f32>>, Message> {
        let (file, sample) = &self.names;
        let mut faults = Vec::new();
        let audio = audio::decode(file, stored, &mut faults).map_err(|error| error.at(sample))?;
        match faults.first() {
            Some(fault) => Err(Message::error(file, &fault.text).at(sample)),
            None => Ok(audio.channels),
        }
    }
}
