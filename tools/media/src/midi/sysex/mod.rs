//! The system exclusive messages of GM, GS and XG.

mod addresses;
mod message;

pub use self::message::{PartSetting, Standard, System, centred, fine_tuning};

/// Reads what lies between `F0` and `F7`. A message that cannot change what is heard gives nothing.
pub fn parse(body: &[u8]) -> Vec<System> {
    vec![match *body {
        _ if !body.is_ascii() => System::Unsupported("a system exclusive message with a byte above 127"),
        [0x7e | 0x7f, _, ref message @ ..] => return universal(body[0] == 0x7f, message),
        [0x41, _, 0x42, 0x12, high, middle, low, ref values @ .., _checksum] => {
            return write([high, middle, low], [0x40, 0, 0], values, addresses::gs);
        }
        [0x43, device, 0x4c, _, _, high, middle, low, ref values @ .., _checksum] if device < 0x10 => {
            return write([high, middle, low], [0; 3], values, addresses::xg);
        }
        [0x43, _, 0x4c, high, middle, low, ref values @ ..] => {
            return write([high, middle, low], [0; 3], values, addresses::xg);
        }
        // Nothing at all, Roland's display, and a request for data.
        [] | [0x41, _, 0x45, ..] | [0x41, _, _, 0x11, ..] => return Vec::new(),
        _ => System::Unsupported("a system exclusive message outside GM, GS and XG"),
    }]
}

/// GS and XG messages write values to consecutive addresses. The master tuning takes four.
fn write(address: [u8; 3], tuning: [u8; 3], values: &[u8], read: fn([u8; 3], u8) -> Option<System>) -> Vec<System> {
    let (nibbles, rest) = values.split_at_checked(4).filter(|_| address == tuning).unwrap_or((&[], values));
    let tenths = nibbles.iter().fold(0, |sum, nibble| sum << 4 | i32::from(nibble & 15));
    let tuning = (!nibbles.is_empty()).then(|| System::FineTuning((tenths.min(0x7ff) - 0x400) * 10));
    let places = (address[2] + nibbles.len() as u8..128).map(|low| [address[0], address[1], low]);
    tuning.into_iter().chain(places.zip(rest).filter_map(|(address, value)| read(address, *value))).collect()
}

fn universal(is_real_time: bool, message: &[u8]) -> Vec<System> {
    vec![match (is_real_time, message) {
        (false, [0x09, 1, ..]) => System::Reset(Standard::Gm1),
        (false, [0x09, 3, ..]) => System::Reset(Standard::General),
        // General MIDI off, and DLS on.
        (false, [0x09, 2, ..] | [0x0a, 1, ..]) => System::AllowBanks,
        (true, &[0x04, 1, _, level, ..]) => System::Volume(level),
        (true, &[0x04, 3, low, high, ..]) => System::FineTuning(fine_tuning(high, low)),
        (true, &[0x04, 4, _, shift, ..]) => System::CoarseTuning(centred(shift)),
        (_, &[0x08, form @ (8 | 9), high, middle, low, ref values @ ..]) => {
            let channels = u16::from(high & 3) << 14 | u16::from(middle) << 7 | u16::from(low);
            let fine = |&[high, low]: &[u8; 2]| (f64::from(fine_tuning(high, low)) / 100.0).round() as i8;
            let cents = |key: usize| match form {
                8 => values.get(key).copied().map(centred),
                _ => values.as_chunks().0.get(key).map(fine),
            };
            System::ScaleTuning { channels, cents: std::array::from_fn(cents) }
        }
        (_, [0x08, 1 | 2 | 4..=7, ..]) => System::Unsupported("a tuning program"),
        // Requests, identities, time code, and the control of shows and machines.
        (false, [0x06 | 0x08, ..]) | (true, [0x01..=0x03 | 0x05..=0x07, ..]) => return Vec::new(),
        (true, [0x04, 5, ..]) => System::Unsupported(addresses::EFFECT),
        _ => System::Unsupported("a universal system exclusive message other than a reset, a volume or a tuning"),
    }]
}
