//! Which speaker each channel is for, and the mix down to stereo. A mask has a bit for each speaker, as in a WAV file.

use std::f32::consts::FRAC_1_SQRT_2;

const LEFT: [f32; 2] = [1.0, 0.0];
const RIGHT: [f32; 2] = [0.0, 1.0];
const CENTRE: [f32; 2] = [FRAC_1_SQRT_2; 2];
const BASS: [f32; 2] = [0.0; 2];
const FAR_LEFT: [f32; 2] = [FRAC_1_SQRT_2, 0.0];
const FAR_RIGHT: [f32; 2] = [0.0, FRAC_1_SQRT_2];
const FAR_CENTRE: [f32; 2] = [0.5; 2];

/// What each speaker gives to left and right, by its bit.
#[rustfmt::skip]
const GAINS: [[f32; 2]; 18] = [
    LEFT, RIGHT, CENTRE, BASS,
    FAR_LEFT, FAR_RIGHT, // back
    LEFT, RIGHT, // beside the centre
    FAR_CENTRE, // back
    FAR_LEFT, FAR_RIGHT, // sides
    FAR_CENTRE, // overhead
    FAR_LEFT, FAR_CENTRE, FAR_RIGHT, // above the front
    FAR_LEFT, FAR_CENTRE, FAR_RIGHT, // above the back
];

/// A file's mask, if it names any speaker. One or two channels are always mono or stereo.
pub fn stated(mask: u32, channels: usize) -> Option<u32> {
    Some(mask & ((1 << GAINS.len()) - 1)).filter(|&mask| mask != 0 && channels > 2)
}

/// The mask that a FLAC file keeps in a tag.
pub fn in_tags(tags: &[(String, String)], channels: usize) -> Option<u32> {
    let (_, value) = tags.iter().find(|(key, _)| key.eq_ignore_ascii_case("WAVEFORMATEXTENSIBLE_CHANNEL_MASK"))?;
    stated(u32::from_str_radix(value.to_ascii_lowercase().strip_prefix("0x")?, 16).ok()?, channels)
}

fn usual(channels: usize) -> u32 {
    match channels {
        3 => 0x7,
        4 => 0x33,
        5 => 0x37,
        6 => 0x3f,
        7 => 0x70f,
        8 => 0x63f,
        _ => 0,
    }
}

/// Channels that have no speaker go left and right in turn. The result never clips.
pub fn mix_down(channels: &[Vec<f32>], mask: Option<u32>) -> Vec<Vec<f32>> {
    let mask = mask.unwrap_or(usual(channels.len()));
    let placed = GAINS.into_iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1).map(|(_, gains)| gains);
    let mut mixed = vec![vec![0.0; channels.first().map_or(0, Vec::len)]; 2];
    for (channel, gains) in channels.iter().zip(placed.chain([LEFT, RIGHT].into_iter().cycle())) {
        for (side, gain) in mixed.iter_mut().zip(gains) {
            side.iter_mut().zip(channel).for_each(|(sum, sample)| *sum += sample * gain);
        }
    }
    let peak = mixed.iter().flatten().fold(1.0_f32, |peak, sample| peak.max(sample.abs()));
    mixed.iter_mut().flatten().for_each(|sample| *sample /= peak);
    mixed
}
