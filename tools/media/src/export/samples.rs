//! A bank's samples as a VAB holds them: mono, and each with the one loop that its flags give it.

use std::collections::HashMap;
use std::ops::Range;

use dalsegno_format::adpcm::{BLOCK_BYTES, Block};
use dalsegno_format::bank::{Bank, Codec, Index, Looping, Sample, Zone};

use super::Losses;
use crate::audio::Audio;
use crate::instrument::vab;
use crate::ps1::{Options, pack, voice};

/// The most bytes of samples that Sony's library loads from one VAB.
const BUDGET: usize = 0x7e000;

/// The part of a sample that a zone plays.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Cut {
    sample: Index,
    frames: Range<u32>,
    looped: Option<Range<u32>>,
}

/// A cut's place in the VAB.
#[derive(Clone)]
pub(super) struct Stored {
    /// One sample for each channel.
    pub samples: Range<usize>,
    pub rate: f64,
}

pub(super) struct Samples<'a> {
    bank: &'a Bank,
    stored: HashMap<Cut, Stored>,
    names: Vec<&'a str>,
    pub blocks: Vec<Vec<Block>>,
}

impl<'a> Samples<'a> {
    pub fn new(bank: &'a Bank) -> Self {
        Self { bank, stored: HashMap::new(), names: Vec::new(), blocks: Vec::new() }
    }

    /// Stores what a zone plays, unless that has been done, or says why it cannot be.
    pub fn store(&mut self, zone: &Zone) -> Result<Stored, String> {
        let sample = &self.bank.samples[zone.sample as usize];
        let loops = matches!(zone.looping, Looping::Forever | Looping::UntilRelease);
        let end = zone.end.map_or(sample.frames, |end| end.min(sample.frames));
        let looped = zone.looped.clone().or(sample.looped.clone()).map(|looped| looped.start..looped.end.min(end));
        let looped = looped.filter(|looped| loops && !looped.is_empty());
        let start = (zone.patch.start as u32).min(looped.as_ref().map_or(end, |looped| looped.start));
        let cut = Cut { sample: zone.sample, frames: start..end, looped };
        if let Some(stored) = self.stored.get(&cut) {
            return Ok(stored.clone());
        }
        let too_long = || format!("{} is longer than the 512 KiB of a sample in a VAB", sample.name);
        if matches!(sample.codec, Codec::Stream(_)) {
            return Err(format!("{} is streamed", sample.name));
        } else if self.blocks.len() + usize::from(sample.channels) > vab::MAX_SAMPLES {
            return Err(format!("a VAB holds {} samples, and {} is one too many", vab::MAX_SAMPLES, sample.name));
        } else if (cut.looped.as_ref().map_or(end, |looped| looped.end) - start) as usize > vab::MAX_BLOCKS * 28 {
            return Err(too_long());
        }
        let (channels, rate) = self.encode(sample, &cut);
        if channels.iter().any(|blocks| blocks.len() > vab::MAX_BLOCKS) {
            return Err(too_long());
        }
        let stored = Stored { samples: self.blocks.len()..self.blocks.len() + channels.len(), rate };
        self.names.extend(channels.iter().map(|_| sample.name.as_str()));
        self.blocks.extend(channels);
        self.stored.insert(cut, stored.clone());
        Ok(stored)
    }

    /// ADPCM that is played whole goes in as it is, and so is not encoded twice.
    fn encode(&self, sample: &Sample, cut: &Cut) -> (Vec<Vec<Block>>, f64) {
        let count = usize::from(sample.channels);
        let channels: Vec<Vec<f32>> = if let Codec::Adpcm(_) = sample.codec {
            let blocks = self.bank.resident(&sample.bytes).as_chunks().0;
            let channels = blocks.chunks((blocks.len() / count).max(1));
            if cut.frames == (0..sample.frames) && (cut.looped.is_none() || cut.looped == sample.looped) {
                return (channels.map(|blocks| voice::flagged(blocks, cut.looped.as_ref())).collect(), sample.rate);
            }
            channels.map(voice::samples).collect()
        } else {
            let channels = self.bank.pcm(sample).chunks((sample.frames as usize).max(1));
            channels.map(|samples| samples.iter().map(|&sample| f32::from(sample) / 32768.0).collect()).collect()
        };
        let (start, end) = (cut.frames.start as usize, cut.frames.end as usize);
        let audio = Audio {
            rate: sample.rate,
            channels: channels.iter().map(|samples| samples[start..end].to_vec()).collect(),
            looped: cut.looped.as_ref().map(|looped| looped.start as usize - start..looped.end as usize - start),
            root: None,
            speakers: None,
        };
        let packed = pack(&audio, &Options::default());
        (packed.channels().map(|blocks| voice::flagged(blocks, packed.looped.as_ref())).collect(), packed.rate)
    }

    pub fn check_budget(&self, losses: &mut Losses) {
        let mut sizes = HashMap::new();
        for (name, blocks) in self.names.iter().zip(&self.blocks) {
            *sizes.entry(*name).or_insert(0) += blocks.len() * BLOCK_BYTES;
        }
        let total: usize = sizes.values().sum();
        if total > BUDGET {
            let mut sizes: Vec<_> = sizes.into_iter().map(|(name, size)| (size, name)).collect();
            sizes.sort_unstable_by(|a, b| b.cmp(a));
            let largest: Vec<_> = sizes.iter().take(5).map(|(size, name)| format!("{name} ({size})")).collect();
            let what = format!("the samples take {total} bytes, and the console loads at most {BUDGET}; the largest");
            losses.add(&what, largest.join(", "));
        }
    }
}
