//! SoundFont modulators, by the specification's sections 8.2 to 8.4 and 9.5.

use dalsegno_format::bank::{ModInput, ModSource, Modulator};

use super::generators::target;
use crate::instrument::Reading;
use crate::instrument::riff::{CURVES, word};

/// A modulator with what makes it the same as another: its source, destination and second source.
pub type Keyed = ([u16; 3], Modulator);

/// The keys of [`Modulator::DEFAULTS`]. The default from velocity to cutoff is left out, as in most players: versions
/// 2.01 and 2.04 disagree about it, and SoundFonts are voiced without it.
const DEFAULT_KEYS: [[u16; 3]; Modulator::DEFAULTS.len()] = [
    [0x0502, 48, 0],
    [0x0587, 48, 0],
    [0x058b, 48, 0],
    [0x028a, 17, 0],
    [0x020e, FINE_TUNE, 0x0010],
    [0x0081, 6, 0],
    [0x000d, 6, 0],
    [0x00db, 16, 0],
    [0x00dd, 15, 0],
];

const FINE_TUNE: u16 = 52;
/// The specification gives its pitch wheel a destination with no number, and some editors use this one.
const INITIAL_PITCH: u16 = 59;

pub fn read(records: &[[u8; 10]], place: &str, reading: &mut Reading) -> Vec<Keyed> {
    let mut modulators = Vec::new();
    for record in records {
        let destination = Some(word(record, 2)).filter(|number| *number != INITIAL_PITCH).unwrap_or(FINE_TUNE);
        let (key, amount) = ([word(record, 0), destination, word(record, 6)], word(record, 4) as i16);
        match convert(key, amount, word(record, 8)) {
            Ok(modulator) => replace(&mut modulators, (key, modulator)),
            Err(_) if amount == 0 => {}
            Err(feature) => reading.warn(place, &format!("{feature} are not supported, and were left out")),
        }
    }
    modulators
}

/// An instrument's modulators replace the defaults that they match, and a preset's add to them.
pub fn merge([instrument_global, instrument, preset_global, preset]: [&[Keyed]; 4]) -> Vec<Modulator> {
    let mut own: Vec<Keyed> = DEFAULT_KEYS.into_iter().zip(Modulator::DEFAULTS).collect();
    instrument_global.iter().chain(instrument).for_each(|keyed| replace(&mut own, *keyed));
    let mut added = preset_global.to_vec();
    preset.iter().for_each(|keyed| replace(&mut added, *keyed));
    own.into_iter().chain(added).map(|(_, modulator)| modulator).collect()
}

fn replace(modulators: &mut Vec<Keyed>, new: Keyed) {
    match modulators.iter_mut().find(|(key, _)| *key == new.0) {
        Some(same) => *same = new,
        None => modulators.push(new),
    }
}

/// The error names the kind of modulator that cannot be played.
fn convert([first, destination, second]: [u16; 3], amount: i16, transform: u16) -> Result<Modulator, String> {
    let (target, unit) = target(destination).ok_or_else(|| match destination {
        0x8000.. => "linked modulators".to_owned(),
        1 | 12 => "modulators of a sample's end".to_owned(),
        2 | 3 | 45 | 50 => "modulators of loop points".to_owned(),
        _ => format!("modulators of generator {destination}"),
    })?;
    let modulator = Modulator::new(source(first)?, target, f32::from(amount) * unit);
    let modulator = Modulator { scale: source(second)?, ..modulator };
    match transform {
        0 => Ok(modulator),
        // The absolute value is taken in the file's unit, whose sign may be the opposite of ours.
        2 => Ok(Modulator { absolute: true, amount: f32::from(amount).abs() * unit, ..modulator }),
        _ => Err(format!("modulators with transform {transform}")),
    }
}

fn source(bits: u16) -> Result<ModSource, String> {
    let input = match bits as u8 {
        0 => ModInput::One,
        2 => ModInput::Velocity,
        3 => ModInput::Key,
        10 => ModInput::KeyPressure,
        13 => ModInput::Pressure,
        14 => ModInput::Bend,
        16 => ModInput::BendRange,
        127 => return Err("linked modulators".to_owned()),
        controller @ 128.. => ModInput::Controller(controller - 128),
        other => return Err(format!("modulators on source {other}")),
    };
    let curve = *CURVES.get(usize::from(bits >> 10)).ok_or_else(|| format!("modulators with curve {}", bits >> 10))?;
    Ok(ModSource { falling: bits & 0x100 != 0, centred: bits & 0x200 != 0, curve, ..ModSource::rising(input) })
}
