//! Audio to ADPCM, with its loop fitted.

use std::ops::Range;

use dalsegno_format::adpcm::{BLOCK_BYTES, BLOCK_FRAMES, Block, History};
use dalsegno_format::bank::AdpcmHistory;

use super::closure::{encode_forgetful_loop, encode_loop};
use super::decoder::{noise, step};
use super::encode::Encoder;
use super::{Decoder, Effort, Fit};
use crate::buffer::{Audio, to_i16};
use crate::resample::{Fitted, Grid};

/// The most blocks that a loop is moved to let the decoder settle. Each shrinks an error some eight times.
const SETTLING: usize = 4;

/// How often a loop that cannot be closed is tried again one block later, where it begins with another history.
const RETRIES: i32 = 8;

/// How to pack. The defaults suit a bank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// How hard the encoder searches.
    pub effort: Effort,
    /// Whose rounding it tunes for.
    pub decoder: Decoder,
    /// The rate to convert to. Fitting a loop may raise it by up to 3%.
    pub rate: Option<f64>,
    /// How a loop's length is fitted.
    pub fit: Fit,
    /// Where the result will be played.
    pub layout: Layout,
}

/// Where packed audio will be played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// In a bank. The audio is never delayed, since a loop is aligned by moving it later; what follows a loop is kept.
    #[default]
    Bank,
    /// In the console's memory. Silence before the audio aligns a loop, and nothing follows one.
    Voice,
    /// Streamed to the console in chunks of this many blocks, to which a loop is aligned by moving it later.
    Stream(usize),
}

/// Encoded audio.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Packed {
    /// Whole blocks with no flags set: all of the first channel, then all of the next.
    pub bytes: Vec<u8>,
    /// The decoder's state at known blocks.
    pub history: AdpcmHistory,
    /// Its length. Silence fills the rest of the last block.
    pub frames: u32,
    /// The fitted loop.
    pub looped: Option<Range<u32>>,
    /// The rate at which it is in tune.
    pub rate: f64,
    /// Frames of silence put before the audio.
    pub lead_in: u32,
    /// Passes of the source's loop in one of the fitted loop.
    pub passes: u32,
    /// The signal-to-noise ratio of the encoding in dB, or `None` if nothing was lost.
    pub snr: Option<f64>,
}

impl Packed {
    /// Each channel's blocks.
    pub fn channels(&self) -> impl Iterator<Item = &[Block]> {
        self.bytes.as_chunks::<BLOCK_BYTES>().0.chunks((self.frames as usize).div_ceil(BLOCK_FRAMES).max(1))
    }
}

/// Encodes `audio`, fitting its loop to whole blocks. The same input gives the same bytes on every machine.
pub fn pack(audio: &Audio, options: &Options) -> Packed {
    let unit = BLOCK_FRAMES * if let Layout::Stream(blocks) = options.layout { blocks.max(1) } else { 1 };
    let grid = Grid {
        rate: options.rate.unwrap_or(audio.rate),
        frames: unit,
        // A loop of one block has all three flags set, which ffmpeg and vgmstream take for silence.
        shortest: 2 * BLOCK_FRAMES,
        fit: options.fit,
        pad: options.layout == Layout::Voice,
    };
    let mut fitted = Fitted::new(audio, grid);
    let mut encoder = Encoder::new(options.effort, options.decoder);
    let settling = (0..audio.channels.len()).map(|channel| blocks_to_settle(&mut encoder, &fitted, channel)).max();
    fitted.rotate((settling.unwrap_or(0) * BLOCK_FRAMES).next_multiple_of(unit));
    // In a stream's header, a loop that starts at 0 means no loop.
    if matches!(options.layout, Layout::Stream(_)) && fitted.looped.as_ref().is_some_and(|looped| looped.start == 0) {
        fitted.rotate(unit);
    }
    let mut retries = 0;
    let channels = loop {
        let encode = |channel| {
            let target = quantise(fitted.channel(channel, options.layout == Layout::Bank));
            Some((encode_channel(&mut encoder, &target, fitted.looped.clone(), retries)?, target))
        };
        if let Some(channels) = (0..audio.channels.len()).map(encode).collect::<Option<Vec<_>>>() {
            break channels;
        }
        fitted.rotate(unit);
        retries += 1;
    };

    let mut packed = Packed {
        looped: fitted.looped.as_ref().map(|looped| looped.start as u32..looped.end as u32),
        rate: fitted.rate(),
        lead_in: fitted.lead_in as u32,
        passes: fitted.passes as u32,
        ..Packed::default()
    };
    let (mut signal, mut error) = (0.0, 0.0);
    for (channel, (blocks, target)) in channels.into_iter().enumerate() {
        let mut history = History::default();
        for (index, (block, target)) in blocks.iter().zip(target.chunks(BLOCK_FRAMES)).enumerate() {
            if index % AdpcmHistory::STRIDE == 0 {
                packed.history.checkpoints.push(history);
            }
            if channel < 2 && fitted.looped.as_ref().is_some_and(|looped| looped.start == index * BLOCK_FRAMES) {
                packed.history.at_loop[channel] = history;
            }
            signal += noise(&[0; BLOCK_FRAMES], target);
            error += noise(&options.decoder.decode_block(block, &mut history), target);
        }
        packed.frames = target.len() as u32;
        packed.bytes.extend_from_slice(blocks.as_flattened());
    }
    packed.snr = (error > 0.0).then(|| 10.0 * libm::log10(signal / error));
    packed
}

fn quantise(samples: Vec<f32>) -> Vec<i16> {
    samples.into_iter().map(to_i16).collect()
}

/// `None` if the loop cannot be closed, unless this is the last try. Each try accepts more noise than the one before.
fn encode_channel(
    encoder: &mut Encoder,
    target: &[i16],
    looped: Option<Range<usize>>,
    retries: i32,
) -> Option<Vec<Block>> {
    let mut history = History::default();
    let Some(looped) = looped else { return Some(encoder.encode(target, &mut history)) };
    let mut blocks = encoder.encode(&target[..looped.start], &mut history);
    let pass = &target[looped.clone()];
    let closed = encode_loop(encoder, pass, &mut history, 2.0 + f64::from(retries * retries) / 4.0);
    blocks.extend(closed.or_else(|| (retries == RETRIES).then(|| encode_forgetful_loop(encoder, pass, &mut history)))?);
    blocks.extend(encoder.encode(&target[looped.end..], &mut history));
    Some(blocks)
}

/// How many blocks later the loop must start for the decoder to enter it as it will leave it, to within one step.
/// That is none where the lead-in already matches the loop's end, and a few after an abrupt onset.
fn blocks_to_settle(encoder: &mut Encoder, fitted: &Fitted, channel: usize) -> usize {
    let Some(looped) = &fitted.looped else { return 0 };
    let around = |frame: usize, blocks_before: usize| {
        let first = frame.saturating_sub(blocks_before * BLOCK_FRAMES);
        let samples = quantise(fitted.endless(channel, first.saturating_sub(2)..frame + SETTLING * BLOCK_FRAMES));
        // Two frames of history, then the blocks.
        if first == 0 { [vec![0, 0], samples].concat() } else { samples }
    };
    let (entry, exit) = (around(looped.start, SETTLING), around(looped.end, 1));
    let history = |samples: &[i16]| [samples[1], samples[0]];
    let entry_blocks = encoder.encode(&entry[2..], &mut history(&entry));
    let entered = [&entry[..2], &encoder.decoder.decode(&entry_blocks, &mut history(&entry))].concat();
    let exit_blocks = encoder.encode(&exit[2..], &mut history(&exit));
    let matches = |&moved: &usize| {
        let before_end = |samples: &[i16]| history(&samples[samples.len() - 2 - (SETTLING - moved) * BLOCK_FRAMES..]);
        let tolerance = step(exit_blocks[moved][0]).min(step(exit_blocks[moved + 1][0]));
        before_end(&entered).iter().zip(before_end(&exit)).all(|(a, b)| i32::from(a.abs_diff(b)) <= tolerance)
    };
    (0..SETTLING).find(matches).unwrap_or(SETTLING)
}
