//! The recipe for one melodic program, and a short way to write it.

/// The harmonics that a patch starts from, before its brightness and body shape them.
#[derive(Clone, Copy)]
pub enum Wave {
    /// None: the patch is all modes or noise.
    Silent,
    /// Harmonic `k` has `1 / k^slope`, and even ones are scaled by `even`: 1 is a sawtooth, 0 a square.
    Ramp { slope: f64, even: f64 },
    /// A string struck at this fraction of its length, or a pulse of this width.
    Comb { slope: f64, at: f64 },
    /// A sine whose phase is moved by its harmonic `ratio`, with an index that runs from one value to the other.
    Fm { ratio: i32, index: [f64; 2] },
}

/// A sine at any ratio to the fundamental: `(ratio, level, ring)`. In `ring` seconds it loses 60 dB more than the
/// whole note does.
pub type Mode = (f64, f64, f64);

/// The ring of a mode that lasts as long as the note.
pub const HELD: f64 = f64::INFINITY;

/// A resonance that stays put as the pitch moves: `(hertz, width in octaves, decibels)`.
pub type Formant = (f64, f64, f64);

/// A band of noise, as it is at middle C.
#[derive(Clone, Copy)]
pub struct Noise {
    pub hertz: f64,
    pub q: f64,
    /// Beside the tone's RMS.
    pub level: f64,
}

/// One instrument. Times are seconds, and frequencies are those at middle C.
#[derive(Clone, Copy)]
pub struct Patch {
    pub wave: Wave,
    /// Where the harmonics roll off at the onset, and once the note has settled.
    pub brightness: [f64; 2],
    /// How long the timbre takes to settle. The loop starts there.
    pub settle: f64,
    /// Decibels of emphasis where the harmonics roll off.
    pub resonance: f64,
    /// Decibels lost while it settles, on top of the envelope: a struck string's quick first decay.
    pub fall: f64,
    /// A stiff string's partials lie sharp of the harmonics by this coefficient.
    pub stiffness: f64,
    pub body: &'static [Formant],
    pub modes: &'static [Mode],
    /// How many play in unison. Four or more sit apart, in stereo.
    pub players: usize,
    /// Cents between the first player and the furthest.
    pub detune: f64,
    /// Cents off pitch at the onset.
    pub scoop: f64,
    /// The noise of the onset, and how long it lasts.
    pub chiff: Option<(Noise, f64)>,
    /// The noise that goes on: breath or bow.
    pub hiss: Option<Noise>,
    pub attack: f64,
    /// The time to fall by 60 dB. Without one the note holds.
    pub decay: Option<f64>,
    pub release: f64,
    /// Hertz and cents.
    pub vibrato: [f64; 2],
    /// Hertz and decibels.
    pub tremolo: [f64; 2],
}

impl Patch {
    /// A note that holds for as long as its key does.
    pub const fn held(wave: Wave, attack: f64, release: f64) -> Self {
        Self {
            wave,
            brightness: [20_000.0; 2],
            settle: 0.1,
            resonance: 0.0,
            fall: 0.0,
            stiffness: 0.0,
            body: &[],
            modes: &[],
            players: 1,
            detune: 0.0,
            scoop: 0.0,
            chiff: None,
            hiss: None,
            attack,
            decay: None,
            release,
            vibrato: [5.5, 0.0],
            tremolo: [5.0, 0.0],
        }
    }

    /// A note that is struck or plucked, and dies away.
    pub const fn struck(wave: Wave, decay: f64, release: f64) -> Self {
        Self { settle: 0.7, ..Self::held(wave, 0.0, release) }.dies(decay)
    }

    /// A bar, bell or skin, which is nothing but its modes.
    pub const fn ringing(modes: &'static [Mode], decay: f64, release: f64) -> Self {
        Self::struck(Wave::Silent, decay, release).modes(modes)
    }

    pub const fn wave(self, wave: Wave) -> Self {
        Self { wave, ..self }
    }

    pub const fn bright(self, onset: f64, settled: f64, settle: f64) -> Self {
        Self { brightness: [onset, settled], settle, ..self }
    }

    pub const fn resonant(self, resonance: f64) -> Self {
        Self { resonance, ..self }
    }

    pub const fn falls(self, fall: f64) -> Self {
        Self { fall, ..self }
    }

    pub const fn stiff(self, stiffness: f64) -> Self {
        Self { stiffness, ..self }
    }

    pub const fn body(self, body: &'static [Formant]) -> Self {
        Self { body, ..self }
    }

    pub const fn modes(self, modes: &'static [Mode]) -> Self {
        Self { modes, ..self }
    }

    pub const fn unison(self, players: usize, detune: f64) -> Self {
        Self { players, detune, ..self }
    }

    pub const fn scoop(self, scoop: f64) -> Self {
        Self { scoop, ..self }
    }

    pub const fn chiff(self, hertz: f64, level: f64, seconds: f64) -> Self {
        Self { chiff: Some((Noise { hertz, q: 0.9, level }, seconds)), ..self }
    }

    pub const fn hiss(self, hertz: f64, q: f64, level: f64) -> Self {
        Self { hiss: Some(Noise { hertz, q, level }), ..self }
    }

    pub const fn swell(self, attack: f64, release: f64) -> Self {
        Self { attack, release, ..self }
    }

    pub const fn dies(self, decay: f64) -> Self {
        Self { decay: Some(decay), ..self }
    }

    pub const fn vibrato(self, hertz: f64, cents: f64) -> Self {
        Self { vibrato: [hertz, cents], ..self }
    }

    pub const fn tremolo(self, hertz: f64, decibels: f64) -> Self {
        Self { tremolo: [hertz, decibels], ..self }
    }

    /// The decay of the note at `key`: it halves every two octaves up.
    pub fn decay_at(&self, key: u8) -> Option<f64> {
        self.decay.map(|decay| decay * libm::exp2((60.0 - f64::from(key)) / 24.0).min(1.6))
    }
}
