//! What each address of a GS or XG synthesiser sets. A setting that we lack is passed over while it has its usual value.

use dalsegno_format::bank::ToneParam::{
    Attack, Cutoff, Decay, Release, Resonance, VibratoDelay, VibratoDepth, VibratoRate,
};
use dalsegno_format::bank::{KeyParam, ToneParam};

use super::message::{PartSetting, Standard, System, centred};

pub const EFFECT: &str = "a setting of a synthesiser's reverb, chorus or other effect";
const MASTER: &str = "a GS or XG setting other than the master's volume and tuning, a part's or a drum's";
const PART: &str = "a GS or XG part setting such as its channel, key range, detuning or controller depths";
const DRUM: &str = "a GS or XG drum setting other than pitch, level, pan and sends";

pub fn gs(address: [u8; 3], value: u8) -> Option<System> {
    // Roland numbers the tenth channel's part first.
    let channel = match address[1] & 15 {
        0 => 9,
        part @ 1..10 => part - 1,
        part => part,
    };
    Some(match address {
        [0x40 | 0, 0, 0x7f] => System::Reset(Standard::General),
        [0x40, 0, 4] => System::Volume(value),
        [0x40, 0, 5] => System::CoarseTuning(centred(value)),
        [0x40, 0, 6] if value == 64 => return None,
        // The patch's name, the voices kept for each part, and the names of drum maps.
        [0x40, 1, 0..0x20] | [0x41, 0 | 0x10, _] => return None,
        [0x40, 1..=3, _] | [0x40, 0x40..0x50, 0x20..0x80] => System::Unsupported(EFFECT),
        [0x40, 0x10..0x20, place] => return gs_part(channel, place, value),
        [0x40, 0x20..0x30, 0x10] => bend_range(channel, value),
        [0x40, 0x20..0x50, _] => System::Unsupported(PART),
        [0x41, block, key] => {
            let param = match block & 15 {
                2 => KeyParam::Level,
                4 => KeyParam::Pan,
                5 => KeyParam::Reverb,
                6 => KeyParam::Chorus,
                _ => return Some(System::Unsupported(DRUM)),
            };
            System::Drum { map: (block >> 4) + 1, key, param, value }
        }
        _ => System::Unsupported(MASTER),
    })
}

fn gs_part(channel: u8, place: u8, value: u8) -> Option<System> {
    const TONE: [ToneParam; 8] = [VibratoRate, VibratoDepth, Cutoff, Resonance, Attack, Decay, Release, VibratoDelay];
    let setting = match (place, value) {
        (0x00, _) => PartSetting::Bank(Standard::General, 0, value),
        (0x01, _) => PartSetting::Program(value),
        (0x02, _) if value == channel => return None,
        (0x03..=0x12 | 0x23 | 0x24, 1) | (0x14, _) | (0x17, 8) | (0x18 | 0x1d, 0) | (0x1a | 0x1b, 64) | (0x1e, 127) => {
            return None;
        }
        (0x13, _) => PartSetting::Mono(value == 0),
        (0x15, _) => PartSetting::DrumMap(Some(value).filter(|map| *map > 0)),
        (0x16, _) => PartSetting::KeyShift(centred(value)),
        (0x19, _) => PartSetting::Controller(7, value),
        (0x1c, _) => return Some(pan(channel, value)),
        (0x21, _) => PartSetting::Controller(93, value),
        (0x22, _) => PartSetting::Controller(91, value),
        (0x30..0x38, _) => PartSetting::Tone(TONE[usize::from(place - 0x30)], value),
        (0x40..0x4c, _) => PartSetting::ScaleTuning(place - 0x40, centred(value)),
        _ => return Some(System::Unsupported(PART)),
    };
    Some(System::Part(channel, setting))
}

pub fn xg(address: [u8; 3], value: u8) -> Option<System> {
    Some(match address {
        [0, 0, 0x7e | 0x7f] => System::Reset(Standard::Xg),
        [0, 0, 4] => System::Volume(value),
        [0, 0, 5] if value == 0 => return None,
        [0, 0, 6] => System::CoarseTuning(centred(value)),
        [2 | 3, ..] => System::Unsupported(EFFECT),
        // The display.
        [6 | 7, ..] => return None,
        [8, channel @ 0..16, place] => return xg_part(channel, place, value),
        [8..=10, ..] => System::Unsupported(PART),
        [setup @ 0x30..0x40, key, place] => {
            let param = match place {
                0 => KeyParam::Pitch,
                1 => KeyParam::FinePitch,
                2 => KeyParam::Level,
                4 => KeyParam::Pan,
                5 => KeyParam::Reverb,
                6 => KeyParam::Chorus,
                _ => return Some(System::Unsupported(DRUM)),
            };
            System::Drum { map: setup - 0x2f, key, param, value }
        }
        _ => System::Unsupported(MASTER),
    })
}

fn xg_part(channel: u8, place: u8, value: u8) -> Option<System> {
    const TONE: [ToneParam; 8] = [VibratoRate, VibratoDepth, VibratoDelay, Cutoff, Resonance, Attack, Decay, Release];
    let setting = match (place, value) {
        (0x01, _) => PartSetting::Bank(Standard::Xg, 0, value),
        (0x02, _) => PartSetting::Bank(Standard::Xg, 32, value),
        (0x03, _) => PartSetting::Program(value),
        (0x04, _) if value == channel => return None,
        (0x00 | 0x06, _) | (0x09, 8) | (0x0a | 0x0f | 0x14, 0) | (0x0c | 0x0d, 64) | (0x10 | 0x11, 127) => return None,
        (0x05, _) => PartSetting::Mono(value == 0),
        (0x07, 0) => PartSetting::DrumMap(None),
        // Mode 1 is a kit that no drum setup edits, and the setups follow from 2.
        (0x07, _) => PartSetting::DrumMap(Some(value - 1)),
        (0x08, _) => PartSetting::KeyShift(centred(value)),
        (0x0b, _) => PartSetting::Controller(7, value),
        (0x0e, _) => return Some(pan(channel, value)),
        (0x12, _) => PartSetting::Controller(93, value),
        (0x13, _) => PartSetting::Controller(91, value),
        (0x15..0x1d, _) => PartSetting::Tone(TONE[usize::from(place - 0x15)], value),
        (0x23, _) => return Some(bend_range(channel, value)),
        (0x41..0x4d, _) => PartSetting::ScaleTuning(place - 0x41, centred(value)),
        (0x67, _) => PartSetting::Controller(65, value.min(1) * 127),
        (0x68, _) => PartSetting::Controller(5, value),
        _ => return Some(System::Unsupported(PART)),
    };
    Some(System::Part(channel, setting))
}

fn pan(channel: u8, value: u8) -> System {
    match value {
        0 => System::Unsupported("a part's random pan"),
        _ => System::Part(channel, PartSetting::Controller(10, value)),
    }
}

fn bend_range(channel: u8, value: u8) -> System {
    let reversed = System::Unsupported("a bend range below 0");
    value.checked_sub(64).map_or(reversed, |semitones| System::Part(channel, PartSetting::BendRange(semitones)))
}
