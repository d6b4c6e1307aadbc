//! Apple's IMA ADPCM. symphonia drops the predictor's low seven bits at every block, which Apple's decoder keeps.

/// One channel's block: a header of two bytes, then a nibble for each frame.
pub const BLOCK_BYTES: usize = 34;
pub const BLOCK_FRAMES: usize = 64;

const STEPS: [u16; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
    118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
    1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
    6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767,
];

/// Decodes one channel of blocks that take turns.
pub fn decode(data: &[u8], channel: usize, channels: usize) -> Vec<f32> {
    let (mut samples, mut level, mut index) = (Vec::new(), 0, 0);
    for blocks in data.chunks_exact(BLOCK_BYTES * channels) {
        let block = &blocks[channel * BLOCK_BYTES..][..BLOCK_BYTES];
        let header = i32::from(i16::from_be_bytes([block[0], block[1]]));
        let (stated_level, stated_index) = (header & !127, (header & 127).min(88) as usize);
        if index != stated_index || stated_level.abs_diff(level) > 127 {
            (level, index) = (stated_level, stated_index);
        }
        for nibble in block[2..].iter().flat_map(|byte| [byte & 15, byte >> 4]) {
            let step = i32::from(STEPS[index]);
            let size = (0..3).filter(|bit| nibble & (4 >> bit) != 0).fold(step >> 3, |size, bit| size + (step >> bit));
            level = (if nibble & 8 == 0 { level + size } else { level - size }).clamp(-32768, 32767);
            index = index.saturating_add_signed([-1, -1, -1, -1, 2, 4, 6, 8][usize::from(nibble & 7)]).min(88);
            samples.push(level as f32 / 32768.0);
        }
    }
    samples
}
