//! Which speaker each channel of a CAF file is for.

use crate::audio::Audio;
use crate::audio::chunks::Order::Big;
use crate::buffer::speakers;

// The bits of a WAV file's channel mask. Core Audio's labels are these plus one.
const L: u32 = 0;
const R: u32 = 1;
const C: u32 = 2;
const BASS: u32 = 3;
const BACK_L: u32 = 4;
const BACK_R: u32 = 5;
const INNER_L: u32 = 6;
const INNER_R: u32 = 7;
const BACK: u32 = 8;
const SIDE_L: u32 = 9;
const SIDE_R: u32 = 10;

/// Puts the channels in WAV's order, and names their speakers. A layout that is not known changes nothing.
pub fn apply(chunk: &[u8], audio: &mut Audio) {
    let count = audio.channels.len();
    let Some(places) = places(chunk).filter(|places| places.len() == count) else { return };
    let mask = places.iter().fold(0_u32, |mask, place| mask | 1 << place);
    if mask.count_ones() as usize == count {
        let mut placed: Vec<_> = places.into_iter().zip(std::mem::take(&mut audio.channels)).collect();
        placed.sort_by_key(|(place, _)| *place);
        audio.channels = placed.into_iter().map(|(_, channel)| channel).collect();
        audio.speakers = speakers::stated(mask, count);
    }
}

fn places(chunk: &[u8]) -> Option<Vec<u32>> {
    let (tag, mask) = (Big.u16(chunk, 0)?, Big.u32(chunk, 4)?);
    let named: &[u32] = match tag {
        0 => return chunk.get(12..)?.chunks_exact(20).map(|entry| labelled(Big.u32(entry, 0)?)).collect(),
        1 => return Some((0..32).filter(|bit| mask >> bit & 1 == 1).collect()),
        108 | 132 => &[L, R, BACK_L, BACK_R],
        109 | 118 => &[L, R, BACK_L, BACK_R, C],
        110 => &[L, R, BACK_L, BACK_R, C, BACK],
        113 => &[L, R, C],
        114 => &[C, L, R],
        115 => &[L, R, C, BACK],
        116 => &[C, L, R, BACK],
        117 => &[L, R, C, BACK_L, BACK_R],
        119 => &[L, C, R, BACK_L, BACK_R],
        120 => &[C, L, R, BACK_L, BACK_R],
        121 => &[L, R, C, BASS, BACK_L, BACK_R],
        122 => &[L, R, BACK_L, BACK_R, C, BASS],
        123 => &[L, C, R, BACK_L, BACK_R, BASS],
        124 => &[C, L, R, BACK_L, BACK_R, BASS],
        125 => &[L, R, C, BASS, SIDE_L, SIDE_R, BACK],
        126 => &[L, R, C, BASS, BACK_L, BACK_R, INNER_L, INNER_R],
        127 => &[C, INNER_L, INNER_R, L, R, BACK_L, BACK_R, BASS],
        128 => &[L, R, C, BASS, SIDE_L, SIDE_R, BACK_L, BACK_R],
        129 => &[L, R, BACK_L, BACK_R, C, BASS, INNER_L, INNER_R],
        131 => &[L, R, BACK],
        133 => &[L, R, BASS],
        _ => return None,
    };
    Some(named.to_vec())
}

fn labelled(label: u32) -> Option<u32> {
    label.checked_sub(1).filter(|&place| place < 18)
}
