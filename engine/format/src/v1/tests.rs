//! `encodings.txt` has a line for each struct and each variant of release 1: its type, its bytes and their meaning.

use std::fmt::{self, Debug};

use super::time::*;
use super::*;
use crate::reader::Reader;
use crate::stored::Stored;

impl Debug for TimeMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TimeMap")
    }
}

fn check<T: Stored + Debug>(bytes: &[u8], meaning: &str) {
    let value: T = T::store(&Reader::new(bytes).read(T::load).expect(meaning));
    assert_eq!((format!("{value:?}").as_str(), value.version()), (meaning, 1));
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

#[test]
fn every_struct_and_variant_keeps_its_bytes() {
    for line in include_str!("encodings.txt").lines() {
        let [name, hex, meaning] = line.splitn(3, ' ').collect::<Vec<_>>().try_into().unwrap();
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        let check = checker! { name;
            About AdpcmHistory BarBeat Binary Body Bus BusParam BusSettings Codec Control ControlChange Course
            Curve Distance Duck Duration Entry EntryKind Envelope EnvelopeShape EnvelopeStage Grid Handler Held
            Instrument Layer Lfo Life Limit List Location Looping Marker Meter ModCurve ModEnvelope ModInput ModSource
            ModTarget Modulator Note NoteTrigger Op Param Part PartId PartSet PartSource Patch Pick PitchMap Place
            Player Profile Progress Purpose Record Register Repeat Rolloff Room Route Sample SavedNote SavedScope
            SavedSwitch SavedThread SavedWait Scatter Script Sequence Snapshot Sound Spot Steering Stream
            StreamEncoding StreamHead StreamPage Target Tempo TimeUnit Tones Transition Trigger Unit Zone
        };
        check(&bytes.collect::<Vec<_>>(), meaning);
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
