//! PlayStation ADPCM, decoded as published captures of the console show it to be.
//!
//! A block's first byte holds its filter (high nibble) and shift, its second the loop flags, and the other fourteen
//! a signed nibble for each frame, low nibble first.

/// Bytes in a block.
pub const BLOCK_BYTES: usize = 16;

/// Frames in a block.
pub const BLOCK_FRAMES: usize = 28;

/// One block of one channel.
pub type Block = [u8; BLOCK_BYTES];

/// The decoder's whole state: its last output, and the one before.
pub type History = [i16; 2];

/// Each filter's weights on a [`History`], in 64ths. Filters 5 to 15 predict zero.
pub const FILTERS: [[i32; 2]; 5] = [[0, 0], [60, 0], [115, -52], [98, -55], [122, -60]];

/// The weights that a block's first byte names.
#[inline]
pub fn weights(header: u8) -> [i32; 2] {
    FILTERS.get(usize::from(header >> 4)).copied().unwrap_or_default()
}

/// What the filter expects next. The rounding matters: a filter's feedback multiplies its bias by up to 64.
#[inline]
pub fn predict(weights: [i32; 2], history: [i32; 2]) -> i32 {
    (((history[0] * weights[0]) >> 5) + ((history[1] * weights[1]) >> 5)) >> 1
}

/// What a block adds to the prediction on one of its frames.
#[inline]
pub fn residual(block: &Block, frame: usize) -> i32 {
    let nibble = i32::from(((block[2 + frame / 2] >> (frame % 2 * 4)) << 4) as i8) >> 4;
    match block[0] & 15 {
        shift @ 0..=12 => nibble << (12 - shift),
        _ => (nibble >> 3) << 7,
    }
}

/// Decodes one block and moves the history on. Any 16 bytes are a valid block.
#[inline]
pub fn decode_block(block: &Block, history: &mut History) -> [i16; BLOCK_FRAMES] {
    let weights = weights(block[0]);
    let mut samples = [0; BLOCK_FRAMES];
    for (frame, sample) in samples.iter_mut().enumerate() {
        let sum = residual(block, frame) + predict(weights, history.map(i32::from));
        *sample = sum.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        *history = [*sample, history[0]];
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_block_decodes_and_clamps() {
        let block = 0x4400_17de_9abc_4523_01fe_dcba_9889_6745_u128.to_be_bytes();
        let expected = [
            1792, 3672, 4807, 4952, 3396, 39, -4134, -9198, -12379, -13951, -14222, -13520, -12184, -10551, -9203,
            -7908, -7472, -7598, -9015, -11342, -15218, -20169, -25973, -32652, -32768, -30317, -25792, -19720,
        ];
        let mut history = [0, 0];
        assert_eq!(decode_block(&block, &mut history), expected);
        assert_eq!(history, [-19720, -25792]);
    }

    #[test]
    fn reserved_shifts_keep_the_sign_and_reserved_filters_predict_nothing() {
        let mut block = [0x78; BLOCK_BYTES];
        block[0] = 0x5d;
        assert_eq!(decode_block(&block, &mut [9000, 9000])[..4], [-128, 0, -128, 0]);
    }
}
