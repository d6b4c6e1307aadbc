//! Tells apart the kinds of AAC that symphonia does not decode.

use symphonia::core::codecs::audio::AudioCodecParameters;

pub const HIGH_EFFICIENCY: &str = "HE-AAC";

const LOW_COMPLEXITY: usize = 2;

fn bits(bytes: &[u8], at: usize, count: usize) -> Option<usize> {
    (at..at + count)
        .try_fold(0, |number, bit| Some(number << 1 | usize::from(bytes.get(bit / 8)? >> (7 - bit % 8) & 1)))
}

/// The name of a kind that cannot be decoded.
pub fn refusal(parameters: &AudioCodecParameters) -> Option<&'static str> {
    const SURROUND: &str = "AAC of more than two channels";
    let Some(config) = &parameters.extra_data else {
        return parameters.channels.as_ref().is_none_or(|channels| channels.count() > 2).then_some(SURROUND);
    };
    // A rate outside the table of sixteen is spelt out.
    let after_rate = if bits(config, 5, 4)? == 15 { 33 } else { 9 };
    match (bits(config, 0, 5)?, bits(config, after_rate, 4)?) {
        (5 | 29, _) => Some(HIGH_EFFICIENCY),
        (LOW_COMPLEXITY, 1 | 2) => None,
        (LOW_COMPLEXITY, _) => Some(SURROUND),
        _ => Some("AAC of another profile than LC"),
    }
}

/// Whether a packet seems to end in the element that holds HE-AAC's upper octave. A header need not tell of that, and
/// symphonia would leave it out without a word. By chance it is true of about one plain packet in seventy.
pub fn ends_in_high_band(packet: &[u8]) -> bool {
    const FILL: usize = 6;
    // The packet ends with three ones, and zeros up to a whole byte.
    let Some(end) = packet.last().and_then(|last| (packet.len() * 8).checked_sub(last.trailing_zeros() as usize + 3))
    else {
        return false;
    };
    (1..270).any(|length| {
        let (header, size) =
            if length < 15 { (FILL << 4 | length, 7) } else { ((FILL << 4 | 15) << 8 | (length - 14), 15) };
        end.checked_sub(length * 8 + size).is_some_and(|start| {
            matches!(bits(packet, start + size, 4), Some(13 | 14)) && bits(packet, start, size) == Some(header)
        })
    })
}
