//! The sets of speakers that a mixer can feed, and what a bus's planes are for each.
//!
//! With speakers, the planes are the speakers in WAV's order. Mono is mixed as stereo. Headphones have a left and a
//! right plane for what has no place, and then the 16 of third-order ambisonics.

/// Without it every mixer is stereo, and saying so where the others would begin lets the optimiser drop them.
pub const SURROUNDS: bool = cfg!(feature = "surround");
/// Channels in the widest output.
pub const MAX_CHANNELS: usize = 8;
/// Planes of third-order ambisonics.
pub const HARMONICS: usize = 16;
/// Where 5.1 and 7.1 have these.
pub const CENTRE: usize = 2;
pub const LFE: usize = 3;

/// What the player listens on. Channels are in WAV's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Layout {
    /// One channel.
    Mono,
    /// Left and right.
    #[default]
    Stereo,
    /// Left and right, with sounds that have a place filtered as a head would.
    Headphones,
    /// Left, right, back left and back right.
    Quad,
    /// Left, right, centre, LFE, surround left and surround right.
    Surround51,
    /// Left, right, centre, LFE, back left, back right, side left and side right.
    Surround71,
}

impl Layout {
    /// Each, by the name that timelines and the command line use.
    pub const NAMED: &[(&str, Self)] = &[
        ("mono", Self::Mono),
        ("stereo", Self::Stereo),
        ("headphones", Self::Headphones),
        ("quad", Self::Quad),
        ("5.1", Self::Surround51),
        ("7.1", Self::Surround71),
    ];

    /// Channels in its output.
    #[inline(always)]
    pub const fn channels(self) -> usize {
        match self {
            Self::Mono => 1,
            Self::Stereo | Self::Headphones => 2,
            Self::Quad => 4,
            Self::Surround51 => 6,
            Self::Surround71 => 8,
        }
    }

    /// Its speakers, as the channel mask of a WAV file.
    #[doc(hidden)]
    pub const fn mask(self) -> u32 {
        match self {
            Self::Mono => 0x4,
            Self::Stereo | Self::Headphones => 0x3,
            Self::Quad => 0x33,
            Self::Surround51 => 0x3f,
            Self::Surround71 => 0x63f,
        }
    }

    /// The speakers that so many channels stand for, if any do.
    #[doc(hidden)]
    pub const fn of_channels(channels: usize) -> Option<Self> {
        match channels {
            1 => Some(Self::Mono),
            2 => Some(Self::Stereo),
            4 => Some(Self::Quad),
            6 => Some(Self::Surround51),
            8 => Some(Self::Surround71),
            _ => None,
        }
    }

    /// Planes of a bus that are heard. The first two are the left and the right in front.
    #[inline(always)]
    pub(crate) const fn planes(self) -> usize {
        match self {
            Self::Mono => 2,
            Self::Headphones => 2 + HARMONICS,
            _ => self.channels(),
        }
    }

    /// How many of them, from the first, say how loud it is. The first harmonic holds all that has a place.
    #[inline(always)]
    pub(crate) const fn measured(self) -> usize {
        if matches!(self, Self::Headphones) { 3 } else { self.planes() }
    }

    pub(crate) const fn has_centre(self) -> bool {
        SURROUNDS && matches!(self, Self::Surround51 | Self::Surround71)
    }

    /// The planes that a reverb fills, in pairs of left and right. On headphones two unlike signals surround already.
    #[inline(always)]
    pub(crate) const fn reverberant(self) -> &'static [usize] {
        match self {
            _ if !SURROUNDS => &[0, 1],
            Self::Mono | Self::Stereo | Self::Headphones => &[0, 1],
            Self::Quad => &[0, 1, 2, 3],
            Self::Surround51 => &[0, 1, 4, 5],
            Self::Surround71 => &[0, 1, 4, 5, 6, 7],
        }
    }
}
