//! The General MIDI numbers that the demos use.

/// Programs, from 0.
pub mod program {
    pub const TINE_PIANO: u8 = 4;
    pub const HARPSICHORD: u8 = 6;
    pub const GLOCKENSPIEL: u8 = 9;
    pub const MUSIC_BOX: u8 = 10;
    pub const VIBRAPHONE: u8 = 11;
    pub const MARIMBA: u8 = 12;
    pub const ACCORDION: u8 = 21;
    pub const NYLON_GUITAR: u8 = 24;
    pub const UPRIGHT_BASS: u8 = 32;
    pub const FINGERED_BASS: u8 = 33;
    pub const SAWTOOTH_BASS: u8 = 38;
    pub const SQUARE_BASS: u8 = 39;
    pub const VIOLIN: u8 = 40;
    pub const CELLO: u8 = 42;
    pub const TREMOLO_STRINGS: u8 = 44;
    pub const PIZZICATO: u8 = 45;
    pub const HARP: u8 = 46;
    pub const TIMPANI: u8 = 47;
    pub const STRINGS: u8 = 48;
    pub const SLOW_STRINGS: u8 = 49;
    pub const SYNTH_STRINGS: u8 = 50;
    pub const VOICES: u8 = 53;
    pub const TRUMPET: u8 = 56;
    pub const TROMBONE: u8 = 57;
    pub const HORN: u8 = 60;
    pub const BRASS: u8 = 61;
    pub const SYNTH_BRASS: u8 = 62;
    pub const OBOE: u8 = 68;
    pub const CLARINET: u8 = 71;
    pub const FLUTE: u8 = 73;
    pub const PAN_FLUTE: u8 = 75;
    pub const SQUARE_LEAD: u8 = 80;
    pub const SAWTOOTH_LEAD: u8 = 81;
    pub const CHIFF_LEAD: u8 = 83;
    pub const CHARANG: u8 = 84;
    pub const VOICE_LEAD: u8 = 85;
    pub const WARM_PAD: u8 = 89;
    pub const POLYSYNTH: u8 = 90;
    pub const CRYSTAL: u8 = 98;
    pub const KALIMBA: u8 = 108;
}

/// Keys of the drum kit.
pub mod drum {
    pub const KICK: u8 = 36;
    pub const SIDE_STICK: u8 = 37;
    pub const SNARE: u8 = 38;
    pub const CLAP: u8 = 39;
    pub const FLOOR_TOM: u8 = 41;
    pub const HAT: u8 = 42;
    pub const LOW_TOM: u8 = 45;
    pub const OPEN_HAT: u8 = 46;
    pub const HIGH_TOM: u8 = 48;
    pub const CRASH: u8 = 49;
    pub const TAMBOURINE: u8 = 54;
    pub const BONGO: u8 = 60;
    pub const MUTED_CONGA: u8 = 62;
    pub const HIGH_CONGA: u8 = 63;
    pub const LOW_CONGA: u8 = 64;
    pub const CLAVES: u8 = 75;
    pub const HIGH_BLOCK: u8 = 76;
    pub const LOW_BLOCK: u8 = 77;
    pub const SHAKER: u8 = 82;
    pub const SURDO: u8 = 87;
}
