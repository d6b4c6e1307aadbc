//! `encodings.txt` has a line for each struct and each variant of release 1: its type, its bytes and their meaning.
//! `encodings-2.txt` has the same for release 2, each after the version that it asks of its section.

use std::fmt::{self, Debug};

use super::command::*;
use super::time::*;
use super::*;
use crate::additions::*;
use crate::reader::Reader;
use crate::stored::Stored;
use crate::v2::*;

impl Debug for TimeMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TimeMap")
    }
}

fn check<T: Stored + Debug>(bytes: &[u8], meaning: &str, version: u16) {
    let value: T = T::store(&Reader::new(bytes).read(T::load).expect(meaning));
    assert_eq!((format!("{value:?}").as_str(), value.version()), (meaning, version));
    assert_eq!(postcard::to_stdvec(&value).unwrap(), bytes, "{meaning}");
    assert!((0..bytes.len()).all(|length| Reader::new(&bytes[..length]).read(T::load).is_none()), "{meaning}");
}

macro_rules! checker {
    ($name:expr; $($type:ident)*) => {
        match $name {
            $(stringify!($type) => check::<$type>,)*
            other => panic!("there is no type {other}"),
        }
    };
}

fn check_line(line: &str, version: u16) {
    let [name, hex, meaning] = line.splitn(3, ' ').collect::<Vec<_>>().try_into().unwrap();
    let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
    let check = checker! { name;
        About AdpcmHistory BarBeat Binary Body Bus BusParam BusSettings Codec Command Cone Control ControlChange
        Course Cue Curve Dialogue DialogueLine Distance Duck Duration Effect EffectKind Entry EntryKind Envelope
        EnvelopeShape EnvelopeStage Flight Glide Grid Handler Harmony Held Instrument KeyParam KeySwitches Layer Lfo
        Life Limit Line List ListenerPlace Location Looping Marker Meter ModCurve ModEnvelope ModInput ModSource
        ModTarget Modulator Note NoteTrigger Occlusion Op Packed Param Part PartId PartSet PartSource Patch Pick
        PitchMap Place Placement PlayOptions Player Pool Profile Progress Ps1Room Purpose Queue Ramp Ramps Record
        Register Repeat Response Rolloff Room Route Sample SampleMarkers SavedListener SavedNote SavedScope
        SavedSwitch SavedThread SavedWait Scatter Script Sequence Snapshot Sound SoundParam Speech Spot Status
        Steering Stream StreamEncoding StreamHead StreamPage Subject Switch Target Tempo TimeUnit ToneParam Tones
        Tracking Transition Trigger Tuning Unit Vorbis Zone
    };
    check(&bytes.collect::<Vec<_>>(), meaning, version);
}

#[test]
fn every_struct_and_variant_keeps_its_bytes() {
    include_str!("encodings.txt").lines().for_each(|line| check_line(line, 1));
}

#[test]
fn every_struct_and_variant_of_release_2_keeps_its_bytes() {
    for (version, line) in include_str!("encodings-2.txt").lines().map(|line| line.split_once(' ').unwrap()) {
        check_line(line, version.parse().unwrap());
    }
}

/// A bank holds an effect's values, and numbers a bus's knobs, by their places in these lists.
#[test]
fn every_kind_of_effect_keeps_its_settings_in_order() {
    use crate::bank::{EffectKind::*, Ps1Room};

    let kinds = crate::bank::EffectKind::NAMED.map(|(_, kind)| kind).into_iter();
    for kind in kinds.chain(Ps1Room::NAMED.map(|(_, room)| Ps1Reverb(room))) {
        let kept = match kind {
            Lowpass | Highpass => "hz Hertz, q Number",
            Bell | Lowshelf | Highshelf => "hz Hertz, q Number, gain Decibels",
            Compressor => {
                "threshold Decibels, ratio Number, attack Seconds, release Seconds, knee Decibels, makeup Decibels"
            }
            Distortion => "drive Decibels, gain Decibels, mix Number",
            Delay => "time Seconds, beats Number, feedback Number, mix Number",
            Reverb => "decay Seconds, damping Number, size Number, predelay Seconds, gain Decibels, mix Number",
            Convolution | Ps1Reverb(_) => "gain Decibels, mix Number",
        };
        let settings: Vec<_> = kind.settings().iter().map(|it| format!("{} {:?}", it.name, it.measure)).collect();
        assert_eq!(settings.join(", "), kept, "{kind:?}");
    }
}

#[test]
fn what_postcard_would_refuse_is_refused() {
    fn is_refused<T: Stored>(bytes: &[u8]) -> bool {
        Reader::new(bytes).read(T::load).is_none()
    }
    assert!(is_refused::<Unit>(&[2]) && is_refused::<Option<u8>>(&[2, 0]) && is_refused::<Name>(&[1, 0xff]));
    assert!(is_refused::<Vec<Zone>>(&[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 0]));
    assert!(is_refused::<TimeMap>(&[0, 0]));
}
