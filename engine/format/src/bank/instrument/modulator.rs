//! Modulators: how a note and its channel move a patch.

/// Moves `target` by `amount` times two sources.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modulator {
    /// What drives it.
    pub source: ModSource,
    /// What scales it.
    pub scale: ModSource,
    /// What it moves.
    pub target: ModTarget,
    /// In the target's unit.
    pub amount: f32,
    /// The product of the sources loses its sign.
    pub absolute: bool,
}

impl Modulator {
    /// What General MIDI and SoundFonts expect of every instrument.
    pub const DEFAULTS: [Self; 9] = [
        Self::loudness(ModInput::Velocity),
        Self::loudness(ModInput::Controller(7)),
        Self::loudness(ModInput::Controller(11)),
        Self::new(ModSource::centred(ModInput::Controller(10)), ModTarget::Pan, 1.0),
        Self {
            scale: ModSource::rising(ModInput::BendRange),
            ..Self::new(ModSource::centred(ModInput::Bend), ModTarget::Tune, 12_700.0)
        },
        Self::new(ModSource::rising(ModInput::Controller(1)), ModTarget::LfoPitch(0), 50.0),
        Self::new(ModSource::rising(ModInput::Pressure), ModTarget::LfoPitch(0), 50.0),
        Self::new(ModSource::rising(ModInput::Controller(91)), ModTarget::Reverb, 0.2),
        Self::new(ModSource::rising(ModInput::Controller(93)), ModTarget::Chorus, 0.2),
    ];

    /// A modulator with one source.
    pub const fn new(source: ModSource, target: ModTarget, amount: f32) -> Self {
        Self { source, scale: ModSource::ONE, target, amount, absolute: false }
    }

    /// A bend with its own reach each way, in cents, for use in place of the default on [`ModInput::Bend`].
    pub const fn bend(down: f32, up: f32) -> [Self; 2] {
        let wheel = ModSource::rising(ModInput::Bend);
        [
            Self::new(ModSource { range: [0, 64], falling: true, ..wheel }, ModTarget::Tune, -down),
            Self::new(ModSource { range: [64, 128], ..wheel }, ModTarget::Tune, up),
        ]
    }

    /// Moves `target` by `per_key` for each key above `centre`, and the other way below it.
    pub const fn key_tracking(target: ModTarget, centre: u8, per_key: f32) -> [Self; 2] {
        let key = ModSource::rising(ModInput::Key);
        [
            Self::new(ModSource { range: [0, centre], falling: true, ..key }, target, -per_key * centre as f32),
            Self::new(ModSource { range: [centre, 127], ..key }, target, per_key * (127.0 - centre as f32)),
        ]
    }

    /// The level follows the square of the input.
    const fn loudness(input: ModInput) -> Self {
        let source = ModSource { curve: ModCurve::Concave, falling: true, ..ModSource::rising(input) };
        Self::new(source, ModTarget::Attenuation, 96.0)
    }
}

/// An input, shaped into a value of 0 to 1 or of -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModSource {
    /// What is read, on a scale of 0 to 127.
    pub input: ModInput,
    /// The readings that give 0 and 1; it is flat beyond them. A centred source ignores this.
    pub range: [u8; 2],
    /// It runs from 1 down.
    pub falling: bool,
    /// It runs from -1 to 1, with 0 at a reading of 64.
    pub centred: bool,
    /// Its shape.
    pub curve: ModCurve,
}

impl ModSource {
    /// Always 1.
    pub const ONE: Self = Self::rising(ModInput::One);

    /// A straight line from 0 to 1.
    pub const fn rising(input: ModInput) -> Self {
        Self { input, range: [0, 127], falling: false, centred: false, curve: ModCurve::Linear }
    }

    /// A straight line from -1 to 1.
    pub const fn centred(input: ModInput) -> Self {
        Self { centred: true, ..Self::rising(input) }
    }
}

/// What a modulator reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModInput {
    /// Nothing: the source is 1, whatever its shape.
    One,
    /// The note's velocity.
    Velocity,
    /// The note's key.
    Key,
    /// A controller.
    Controller(u8),
    /// A controller, and the value that it has until the channel is sent one.
    ControllerOr(u8, u8),
    /// Channel pressure.
    Pressure,
    /// The pitch wheel, from 0 to just under 128.
    Bend,
    /// The wheel's reach in semitones.
    BendRange,
    /// A value that differs from note to note.
    Random,
    /// Polyphonic pressure on the note's key.
    KeyPressure,
}

/// The shape of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModCurve {
    /// A straight line.
    Linear,
    /// The SoundFont's slow start: falling, on 96 dB of attenuation, it makes the level the input's square.
    Concave,
    /// Its mirror image.
    Convex,
    /// The low end for the first half, then the high end.
    Switch,
    /// The square.
    Square,
    /// The square root, for cross-fades at equal power.
    Root,
}

/// A field of a [`super::Patch`]. The modulator adds to it in the field's own unit, unless said otherwise.
///
/// Envelopes are numbered 0 for the level's and from 1 for the others. They, the start, and the delays and fades of
/// LFOs are settled when the note starts; the rest follow the controllers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModTarget {
    /// The first frame.
    Start,
    /// The pitch.
    Tune,
    /// The gain.
    Gain,
    /// The attenuation.
    Attenuation,
    /// Multiplies the amplitude by `1 - amount * (1 - source)`.
    Amplitude,
    /// The pan.
    Pan,
    /// The cutoff, in cents.
    Cutoff,
    /// The resonance.
    Resonance,
    /// The send to the room.
    Reverb,
    /// The send to the chorus.
    Chorus,
    /// Adds to a stage of an envelope.
    Stage(u8, EnvelopeStage),
    /// Multiplies a stage of an envelope, in cents: 1200 doubles it.
    StageCents(u8, EnvelopeStage),
    /// An envelope's depth of pitch.
    EnvelopePitch(u8),
    /// An envelope's depth of cutoff.
    EnvelopeCutoff(u8),
    /// An LFO's delay.
    LfoDelay(u8),
    /// An LFO's fade.
    LfoFade(u8),
    /// An LFO's delay, in cents.
    LfoDelayCents(u8),
    /// An LFO's frequency.
    LfoFrequency(u8),
    /// An LFO's frequency, in cents.
    LfoFrequencyCents(u8),
    /// An LFO's depth of pitch.
    LfoPitch(u8),
    /// An LFO's depth of cutoff.
    LfoCutoff(u8),
    /// An LFO's depth of gain.
    LfoGain(u8),
}

/// A field of an [`super::Envelope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EnvelopeStage {
    /// The wait.
    Delay,
    /// The rise.
    Attack,
    /// The time at the peak.
    Hold,
    /// The first fall.
    Decay,
    /// The level while held.
    Sustain,
    /// The last fall.
    Release,
}
