//! The kinds of effect that a bus can have, and their settings.

use super::Room;

/// Effects in one bus's chain.
pub const MAX_EFFECTS: usize = 16;

/// The longest recorded response, in seconds.
pub const LONGEST_RESPONSE: f32 = 20.0;

/// The longest delay, in seconds. One that follows the tempo is halved until it fits.
pub const LONGEST_DELAY: f32 = 4.0;

/// What an effect does. [`Self::settings`] lists what can be moved while it plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    /// Takes away what lies above `hz`.
    Lowpass,
    /// Takes away what lies below `hz`.
    Highpass,
    /// Lifts or cuts round `hz`.
    Bell,
    /// Lifts or cuts below `hz`.
    Lowshelf,
    /// Lifts or cuts above `hz`.
    Highshelf,
    /// Turns the bus down while it, or its side-chain, is loud.
    Compressor,
    /// Rounds off the peaks.
    Distortion,
    /// Echoes. While `beats` is above zero it takes the place of `time`.
    Delay,
    /// A [`Room`] of its own.
    Reverb,
    /// A recorded [`Response`].
    Convolution,
    /// The PlayStation's reverb.
    Ps1Reverb(Ps1Room),
}

/// What a setting is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Hz, which move by ratios.
    Hertz,
    /// dB.
    Decibels,
    /// Seconds.
    Seconds,
    /// A plain number.
    Number,
}

/// One number of an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// Its key in a project, and its word in a script.
    pub name: &'static str,
    /// Its unit.
    pub measure: Measure,
    /// The least that it can be. The mixer takes anything lower, or NaN, as this.
    pub least: f32,
    /// The most.
    pub most: f32,
    /// What it is unless it is given.
    pub default: f32,
}

const fn setting(name: &'static str, measure: Measure, [least, most]: [f32; 2], default: f32) -> Setting {
    Setting { name, measure, least, most, default }
}

const HZ: Setting = setting("hz", Measure::Hertz, [10.0, 20_000.0], 1000.0);
const Q: Setting = setting("q", Measure::Number, [0.1, 30.0], std::f32::consts::FRAC_1_SQRT_2);
const BOOST: Setting = setting("gain", Measure::Decibels, [-48.0, 48.0], 0.0);
/// The level of the wet signal.
const GAIN: Setting = setting("gain", Measure::Decibels, [-120.0, 40.0], 0.0);
/// The wet signal's share. The dry signal has the rest.
const MIX: Setting = setting("mix", Measure::Number, [0.0, 1.0], 1.0);

const COMPRESSOR: [Setting; 6] = [
    setting("threshold", Measure::Decibels, [-80.0, 0.0], -20.0),
    setting("ratio", Measure::Number, [1.0, 100.0], 4.0),
    setting("attack", Measure::Seconds, [0.0, 2.0], 0.01),
    setting("release", Measure::Seconds, [0.001, 10.0], 0.1),
    setting("knee", Measure::Decibels, [0.0, 24.0], 0.0),
    setting("makeup", Measure::Decibels, [-48.0, 48.0], 0.0),
];
const DISTORTION: [Setting; 3] = [setting("drive", Measure::Decibels, [0.0, 60.0], 12.0), GAIN, MIX];
const DELAY: [Setting; 4] = [
    setting("time", Measure::Seconds, [0.001, LONGEST_DELAY], 0.25),
    setting("beats", Measure::Number, [0.0, 16.0], 0.0),
    setting("feedback", Measure::Number, [0.0, 0.99], 0.3),
    Setting { default: 0.5, ..MIX },
];
const USUAL: Room = Room::PRESETS[1].1;
const REVERB: [Setting; 6] = [
    setting("decay", Measure::Seconds, [0.1, 30.0], USUAL.decay),
    setting("damping", Measure::Number, [0.0, 1.0], USUAL.damping),
    setting("size", Measure::Number, [0.0, 1.0], USUAL.size),
    setting("predelay", Measure::Seconds, [0.0, 0.1], USUAL.predelay),
    GAIN,
    MIX,
];

impl EffectKind {
    /// The most settings that any kind has.
    pub const MAX_SETTINGS: usize = 6;

    /// Each `type` that a project can name. The PlayStation's reverb is a `reverb` with one of its presets.
    pub const NAMED: [(&str, Self); 10] = [
        ("lowpass", Self::Lowpass),
        ("highpass", Self::Highpass),
        ("bell", Self::Bell),
        ("lowshelf", Self::Lowshelf),
        ("highshelf", Self::Highshelf),
        ("compressor", Self::Compressor),
        ("distortion", Self::Distortion),
        ("delay", Self::Delay),
        ("reverb", Self::Reverb),
        ("convolution", Self::Convolution),
    ];

    /// Its settings, in the order of their values. Banks number a bus's knobs through these lists, so none of them
    /// may ever change. A new setting needs a new kind.
    pub const fn settings(self) -> &'static [Setting] {
        match self {
            Self::Lowpass | Self::Highpass => &[HZ, Q],
            Self::Bell | Self::Lowshelf | Self::Highshelf => &[HZ, Q, BOOST],
            Self::Compressor => &COMPRESSOR,
            Self::Distortion => &DISTORTION,
            Self::Delay => &DELAY,
            Self::Reverb => &REVERB,
            Self::Convolution | Self::Ps1Reverb(_) => &[GAIN, MIX],
        }
    }
}

impl Room {
    /// As the values of an [`EffectKind::Reverb`] that is all wet.
    pub fn values(self) -> [f32; 6] {
        [self.decay, self.damping, self.size, self.predelay, self.gain, MIX.default]
    }
}

/// A preset of the PlayStation's reverb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "these are the console's own names")]
pub enum Ps1Room {
    Room,
    StudioSmall,
    StudioMedium,
    StudioLarge,
    Hall,
    HalfEcho,
    SpaceEcho,
    ChaosEcho,
    Delay,
}

impl Ps1Room {
    /// As a project names them.
    pub const NAMED: [(&str, Self); 9] = [
        ("ps1_room", Self::Room),
        ("ps1_studio_small", Self::StudioSmall),
        ("ps1_studio_medium", Self::StudioMedium),
        ("ps1_studio_large", Self::StudioLarge),
        ("ps1_hall", Self::Hall),
        ("ps1_half_echo", Self::HalfEcho),
        ("ps1_space_echo", Self::SpaceEcho),
        ("ps1_chaos_echo", Self::ChaosEcho),
        ("ps1_delay", Self::Delay),
    ];

    /// What it takes of the console's sound memory.
    pub const fn bytes(self) -> u32 {
        [0x26C0, 0x1F40, 0x4840, 0x6FE0, 0xADE0, 0x3C00, 0xF6C0, 0x18040, 0x18040][self as usize]
    }
}

/// What a place or a device makes of one click. It is used at the level at which it was recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// Frames a second. The mixer resamples it to its own.
    pub rate: u32,
    /// One for both sides, or the left's and the right's. Full scale is 1.
    pub channels: Vec<Vec<f32>>,
}
