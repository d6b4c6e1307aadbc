//! The reverb's settings and presets.

/// The reverb's settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Room {
    /// Seconds to fall by 60 dB, 0.1 to 30.
    pub decay: f32,
    /// How much sooner the highs die, 0 to 1.
    pub damping: f32,
    /// The spacing of the echoes, 0 to 1.
    pub size: f32,
    /// Seconds before the first echo, 0 to 0.1.
    pub predelay: f32,
    /// The level of its return, in dB.
    pub gain: f32,
}

impl Room {
    /// The rooms that a project can name.
    pub const PRESETS: [(&str, Self); 6] = [
        ("room", Self { decay: 0.6, damping: 0.6, size: 0.25, predelay: 0.004, gain: 0.0 }),
        ("chamber", Self { decay: 1.3, damping: 0.5, size: 0.5, predelay: 0.012, gain: 0.0 }),
        ("hall", Self { decay: 2.2, damping: 0.45, size: 0.8, predelay: 0.022, gain: 0.0 }),
        ("cave", Self { decay: 4.5, damping: 0.3, size: 1.0, predelay: 0.04, gain: 0.0 }),
        ("plate", Self { decay: 1.8, damping: 0.15, size: 0.35, predelay: 0.0, gain: 0.0 }),
        ("outdoors", Self { decay: 0.9, damping: 0.85, size: 1.0, predelay: 0.07, gain: -6.0 }),
    ];
}

impl Default for Room {
    fn default() -> Self {
        Self::PRESETS[1].1
    }
}
