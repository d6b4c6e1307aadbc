//! Stored types that came after release 1. Once a release has written one, it is as fixed as those of [`crate::v1`].

use crate::bank as working;
use crate::stored::{Stored, frozen};

frozen! {
    struct KeySwitches { last: Option<[u8; 2]>, is_default: bool, down: Option<u8>, up: Option<u8>, previous: Option<u8> };
    enum ToneParam { VibratoRate, VibratoDepth, VibratoDelay, Cutoff, Resonance, Attack, Decay, Release };
    enum KeyParam { Pressure, Pitch, FinePitch, Level, Pan, Reverb, Chorus };
}
