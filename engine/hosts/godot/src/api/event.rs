//! Events and forecasts, as objects.

use dalsegno::{Event, EventKind, Forecast};
use godot::prelude::*;

use crate::sound::DalsegnoSound;

/// The signal that tells of each kind of event.
pub fn signal_of(kind: EventKind) -> Option<&'static str> {
    Some(match kind {
        EventKind::Beat => "beat",
        EventKind::Bar => "bar",
        EventKind::Marker => "marker",
        EventKind::Emit => "emitted",
        EventKind::Register => "register_changed",
        EventKind::SequenceStart => "sequence_started",
        EventKind::SequenceEnd => "sequence_ended",
        EventKind::Jump => "jumped",
        EventKind::SoundStart => "sound_started",
        EventKind::SoundEnd => "sound_ended",
        EventKind::SoundStolen => "sound_stolen",
        EventKind::SoundBlocked => "sound_blocked",
        EventKind::Error => "failed",
        EventKind::Starved => "starved",
        EventKind::NoteOn => "note_on",
        EventKind::NoteOff => "note_off",
        EventKind::Subtitle => "subtitle",
        EventKind::Interrupted => "interrupted",
        _ => return None,
    })
}

/// Something that happened in the music or to a sound.
///
/// Every signal of [Dalsegno] has one. Properties that do not apply to its kind are empty or 0.
#[derive(GodotClass)]
#[class(no_init)]
pub struct DalsegnoEvent {
    /// The name of the signal that tells of it, such as `beat`.
    #[var(no_set)]
    kind: StringName,
    /// When, in the frames of `Dalsegno.get_clock()`.
    #[var(no_set)]
    frame: i64,
    /// The marker, sequence, sound, register or part that it is about.
    #[var(no_set)]
    name: GString,
    /// The sound that it is about or happened in, if the game played that.
    #[var(no_set)]
    sound: Option<Gd<DalsegnoSound>>,
    /// A register's new value.
    #[var(no_set)]
    value: u8,
    /// The bar of a beat, from 1.
    #[var(no_set)]
    bar: i32,
    /// The beat within that bar, from 1.
    #[var(no_set)]
    beat: i32,
    /// A note's key.
    #[var(no_set)]
    key: u8,
    /// A note's velocity.
    #[var(no_set)]
    velocity: u8,
    /// A note's MIDI channel, from 1.
    #[var(no_set)]
    channel: u16,
    /// The frames that a note or a beat will last if the tempo holds.
    #[var(no_set)]
    length: u32,
    /// The player that it happened in.
    #[var(no_set)]
    player: GString,
    /// The sequence that it happened in.
    #[var(no_set)]
    sequence: GString,
    /// The statement that caused it, and where that was written.
    #[var(no_set)]
    source: GString,
    /// Why it happened, or what went wrong.
    #[var(no_set)]
    reason: GString,
    /// The emitter of the sound. For an emitter node this is the node's path.
    #[var(no_set)]
    emitter: GString,
    /// The file of the sample that the sound picked.
    #[var(no_set)]
    sample: GString,
    /// The text of a line of dialogue.
    #[var(no_set)]
    text: GString,
    /// Who says the line.
    #[var(no_set)]
    speaker: GString,
    /// The seconds that the line has to go.
    #[var(no_set)]
    seconds: f64,
}

impl DalsegnoEvent {
    pub fn of(event: &Event) -> Gd<Self> {
        let Event { name, player, sequence, source, reason, emitter, sample, text, speaker, .. } = event;
        let [name, player, sequence, source, reason, emitter, sample, text, speaker] =
            [name, player, sequence, source, reason, emitter, sample, text, speaker].map(GString::from);
        let Event { value, bar, beat, key, velocity, channel, length, .. } = *event;
        Gd::from_object(Self {
            kind: signal_of(event.kind).unwrap_or_default().into(),
            frame: event.frame as i64,
            name,
            sound: event.sound.map(DalsegnoSound::of),
            value,
            bar,
            beat,
            key,
            velocity,
            channel,
            length,
            player,
            sequence,
            source,
            reason,
            emitter,
            sample,
            text,
            speaker,
            seconds: event.seconds,
        })
    }
}

/// What the music will do in the next few seconds, if the game changes nothing.
///
/// `Dalsegno.forecast()` gives one. It is ready a frame or two later.
#[derive(GodotClass)]
#[class(no_init)]
pub struct DalsegnoForecast {
    pub forecast: Forecast,
}

#[godot_api]
impl DalsegnoForecast {
    /// Whether it has been made.
    #[func]
    fn is_ready(&self) -> bool {
        self.forecast.events().is_some()
    }

    /// The notes, beats, markers and jumps to come, in order.
    #[func]
    fn get_events(&self) -> Array<Gd<DalsegnoEvent>> {
        self.forecast.events().unwrap_or_default().iter().map(DalsegnoEvent::of).collect()
    }

    /// The first frame that it covers.
    #[func]
    fn get_start(&self) -> i64 {
        self.forecast.frames().start as i64
    }

    /// The frame after the last that it covers.
    #[func]
    fn get_end(&self) -> i64 {
        self.forecast.frames().end as i64
    }

    /// Whether it can no longer be trusted, because the game has changed something or its time has passed.
    #[func]
    fn is_stale(&self) -> bool {
        self.forecast.is_stale()
    }
}
