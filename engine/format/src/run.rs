//! What the conductor hands to the mixer: stretches of samples, and the state of the buses.

use crate::bank::{Index, Room};
use crate::gain::Gain;

/// Where an engine keeps a bank. A later bank may have the slot once this one is gone.
pub type BankSlot = u16;

/// A place in a voice's unrolled signal, in frames with 32 bits of fraction.
///
/// The top bit is a sign: a recording that joins another leads in from before its first frame.
pub type Position = u64;

/// One whole frame as a [`Position`], and the step of a voice that is not resampled.
pub const FRAME: Position = 1 << 32;

/// The largest step: six octaves up.
pub const MAX_STEP: Position = 64 * FRAME;

/// The most frames that a resampler reads on one side of its position at this step.
pub const fn reach(step: Position) -> u64 {
    if step <= FRAME { 8 } else { 64 }
}

/// The signal that a voice reads: silence, the sample from `start`, passes of its loop, the rest up to `end`, silence.
///
/// Frame `n` of it is frame `n` of the sample while `n < loop_end`. Then the loop repeats `repeats` times, and the
/// tail follows. To keep positions small, a voice in an endless loop is moved back by whole passes, but never to
/// within [`Self::MARGIN`] frames of `loop_end`, so a window around it sees the same frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unrolling {
    /// The first frame that is not silence.
    pub start: u32,
    /// The frame after the sample's last.
    pub end: u32,
    /// The loop's first frame.
    pub loop_start: u32,
    /// The frame after the loop's last.
    pub loop_end: u32,
    /// Passes after the first: 0 with no loop, or [`Self::FOREVER`].
    pub repeats: u32,
}

impl Unrolling {
    /// An endless loop.
    pub const FOREVER: u32 = u32::MAX;
    /// More frames than any resampler reads on one side of its position.
    pub const MARGIN: u32 = 256;
}

/// A two-pole low-pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lowpass {
    /// The cutoff over the output rate, above 0 and at most 0.45.
    pub cutoff: f32,
    /// The resonance; 0.707 has no peak.
    pub q: f32,
}

/// One voice over part of a quantum, at one pitch, with a gain that moves in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    /// The voice's slot, under which the mixer may keep filter and decoder state.
    pub voice: u32,
    /// Whatever the mixer keeps for this slot is out of date: the voice is new, or was not being mixed.
    pub fresh: bool,
    /// It belongs to no voice, and only supplies what the resampler spreads across a join. It is always fresh.
    pub is_edge: bool,
    /// Its step changes its pace and not its pitch.
    pub is_stretched: bool,
    /// The slot of the bank that holds the sample.
    pub bank: BankSlot,
    /// An index into that bank's samples.
    pub sample: Index,
    /// How the sample loops.
    pub unrolling: Unrolling,
    /// Where the first frame is read.
    pub position: Position,
    /// How far each frame moves on; above 0 and at most [`MAX_STEP`].
    pub step: Position,
    /// The first frame of the quantum that it covers.
    pub offset: u16,
    /// How many it covers; at least one.
    pub frames: u16,
    /// Its level and direction on the first frame.
    pub gain: Gain,
    /// The same on the frame after the last.
    pub gain_after: Gain,
    /// It comes from a place in the world, so a stereo sample moves there whole rather than lose its far channel.
    pub placed: bool,
    /// Its filter, if it has one.
    pub lowpass: Option<Lowpass>,
    /// The engine's slot for its bus.
    pub bus: u16,
    /// Its own send to the room, 0 to 1, which also passes through the gains of its bus and those above.
    pub reverb: f32,
    /// Its own send to the chorus, likewise.
    pub chorus: f32,
    /// Its sends to other buses.
    pub sends: Sends,
    /// Where it is, if it is `placed`.
    pub bearing: Bearing,
}

/// A run's sends to other buses. The mixer glides to each level, and fades out a send that has gone.
///
/// A send is taken after the run's gain, filter and direction. It also follows the gain of the run's bus, and of each
/// bus above that which it would not otherwise pass through.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sends {
    /// The slot of each bus, in any order.
    pub buses: [u16; Self::MOST],
    /// As factors. Zero is no send.
    pub levels: [f32; Self::MOST],
}

impl Sends {
    /// How many one run can have.
    pub const MOST: usize = 4;
    /// None at all.
    pub const NONE: Self = Self { buses: [0; Self::MOST], levels: [0.0; Self::MOST] };
}

/// The way from the listener to a sound: to the right, up and ahead. The mixer glides to it.
///
/// Its length is 1 for a point, and falls to 0 as the sound spreads all round. Stereo and mono do not read it, but go
/// by the run's gain alone. The other layouts take only the loudness from that.
pub type Bearing = [f32; 3];

/// How the buses stand in one quantum. The mixer glides from the last quantum's values to these.
#[derive(Clone, Copy, Debug)]
pub struct Mix<'a> {
    /// By slot. The master is first, and a parent comes before its children.
    pub buses: &'a [BusMix],
    /// The reverb's settings.
    pub room: Room,
    /// The effects' settings, each in its own unit, and the buses' sends in dB. The mixer's rack says which is where.
    pub values: &'a [f32],
    /// Seconds in a beat, for delays that follow the tempo.
    pub beat: f32,
    /// The highest true peak of the output, in dB, from -24 to 0. With none, only samples are limited, to full scale.
    pub ceiling: Option<f32>,
}

impl<'a> Mix<'a> {
    /// One with no effects and no ceiling, at 120 beats a minute.
    pub fn plain(buses: &'a [BusMix], room: Room) -> Self {
        Self { buses, room, values: &[], beat: 0.5, ceiling: None }
    }
}

/// One bus in one quantum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BusMix {
    /// The slot that it feeds; the master names itself.
    pub parent: u16,
    /// As a factor.
    pub gain: f32,
    /// In Hz; see [`crate::bank::OPEN`].
    pub lowpass: f32,
    /// The send to the room, taken after its filter and gain and scaled by the gains above it.
    pub reverb: f32,
    /// The send to the chorus, likewise.
    pub chorus: f32,
}
