//! The system exclusive messages of GM, GS and XG that change what is heard.

/// Whose rules a bank select follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standard {
    /// GM, GM2 and GS, which do not contradict one another.
    #[default]
    General,
    Xg,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Reset(Standard),
    DrumPart {
        channel: u8,
        drums: bool,
    },
    KeyShift {
        channel: u8,
        semitones: i8,
    },
    /// In hundredths of a cent.
    FineTuning(i32),
    /// In semitones.
    CoarseTuning(i8),
    Volume(u8),
    /// For each channel whose bit is set: the cents of the keys of an octave, from C.
    ScaleTuning {
        channels: u16,
        cents: [Option<i8>; 12],
    },
    KeyTuning,
}

fn scale_tuning(channels: u16, first_key: u8, values: impl Iterator<Item = i8>) -> System {
    let mut cents = [None; 12];
    cents.iter_mut().skip(first_key.into()).zip(values).for_each(|(key, value)| *key = Some(value));
    System::ScaleTuning { channels, cents }
}

/// A 14-bit tuning of up to a semitone each way, in hundredths of a cent.
pub fn fine_tuning(high: u8, low: u8) -> i32 {
    ((i32::from(high) << 7 | i32::from(low)) - 8192) * 10_000 / 8192
}

/// Reads what lies between `F0` and `F7`.
pub fn parse(body: &[u8]) -> Option<System> {
    if !body.is_ascii() {
        return None;
    }
    let centred = |value: u8| value.cast_signed() - 64;
    // Roland numbers the tenth channel's part first.
    let gs_channel = |block: u8| match block & 15 {
        0 => 9,
        part @ 1..10 => part - 1,
        part => part,
    };
    Some(match *body {
        [0x7e, _, 0x09, 1 | 3, ..] | [0x41, _, 0x42, 0x12, 0x40 | 0, 0, 0x7f, ..] => System::Reset(Standard::General),
        [0x43, _, 0x4c, 0, 0, 0x7e | 0x7f, ..] => System::Reset(Standard::Xg),
        [0x7f, _, 0x04, 1, _, level, ..]
        | [0x41, _, 0x42, 0x12, 0x40, 0, 4, level, ..]
        | [0x43, _, 0x4c, 0, 0, 4, level, ..] => System::Volume(level),
        [0x7f, _, 0x04, 3, low, high, ..] => System::FineTuning(fine_tuning(high, low)),
        [0x41, _, 0x42, 0x12, 0x40, 0, 0, a, b, c, d, ..] | [0x43, _, 0x4c, 0, 0, 0, a, b, c, d, ..] => {
            let tenths = [a, b, c, d].iter().fold(0, |sum, nibble| sum << 4 | i32::from(nibble & 15));
            System::FineTuning((tenths.min(0x7ff) - 0x400) * 10)
        }
        [0x7f, _, 0x04, 4, _, shift, ..]
        | [0x41, _, 0x42, 0x12, 0x40, 0, 5, shift, ..]
        | [0x43, _, 0x4c, 0, 0, 6, shift, ..] => System::CoarseTuning(centred(shift)),
        [0x41, _, 0x42, 0x12, 0x40, block @ 0x10..0x20, parameter, ref values @ .., _checksum] => {
            let channel = gs_channel(block);
            match (parameter, values) {
                (0x15, &[mode, ..]) => System::DrumPart { channel, drums: mode != 0 },
                (0x16, &[shift, ..]) => System::KeyShift { channel, semitones: centred(shift) },
                (0x40..0x4c, _) => scale_tuning(1 << channel, parameter - 0x40, values.iter().copied().map(centred)),
                _ => return None,
            }
        }
        [0x43, _, 0x4c, 8, channel @ 0..16, 7, mode, ..] => System::DrumPart { channel, drums: mode != 0 },
        [0x43, _, 0x4c, 8, channel @ 0..16, 8, shift, ..] => System::KeyShift { channel, semitones: centred(shift) },
        [0x43, _, 0x4c, 8, channel @ 0..16, parameter @ 0x41..0x4d, cents, ..] => {
            scale_tuning(1 << channel, parameter - 0x41, std::iter::once(centred(cents)))
        }
        [0x7e | 0x7f, _, 0x08, form @ (8 | 9), high, middle, low, ref values @ ..] => {
            let channels = u16::from(high & 3) << 14 | u16::from(middle) << 7 | u16::from(low);
            let fine = |&[high, low]: &[u8; 2]| (f64::from(fine_tuning(high, low)) / 100.0).round() as i8;
            match form {
                8 => scale_tuning(channels, 0, values.iter().copied().map(centred)),
                _ => scale_tuning(channels, 0, values.as_chunks().0.iter().map(fine)),
            }
        }
        [0x7e | 0x7f, _, 0x08, 1 | 2 | 4..=7, ..] => System::KeyTuning,
        _ => return None,
    })
}
