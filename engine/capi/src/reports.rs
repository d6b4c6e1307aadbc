//! What the game reads: events, registers, the clock, meters and counts.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use dalsegno::{Engine, Event, EventKind, Sound};

use crate::boundary::{Foreign, Versioned, dsg_text, null};
use crate::controls::dsg_sound;
use crate::handles::{self, Object, dsg_engine, with_engine};
use crate::lent;
use crate::status::{Outcome, Refusal, dsg_status, guarded};
use crate::texts::{Kept, Poll, Poller};

/// The kinds of event. Later versions may add more, so ignore any that you do not know.
#[repr(u32)]
pub enum dsg_event_kind {
    /// None of those below.
    DSG_EVENT_OTHER = 0,
    /// A beat began in some player.
    DSG_EVENT_BEAT = 1,
    /// A bar began. It follows the bar's first beat, on the same frame.
    DSG_EVENT_BAR = 2,
    /// The music passed a marker, or a sound one of its sample's.
    DSG_EVENT_MARKER = 3,
    /// A script ran `emit`.
    DSG_EVENT_EMIT = 4,
    /// A script changed a global register.
    DSG_EVENT_REGISTER = 5,
    /// A sequence began.
    DSG_EVENT_SEQUENCE_START = 6,
    /// A sequence is over, though it may ring on.
    DSG_EVENT_SEQUENCE_END = 7,
    /// The music jumped: to the label named, round a loop, or by a seek.
    DSG_EVENT_JUMP = 8,
    /// A sound started, or a chain went on to its next sample.
    DSG_EVENT_SOUND_START = 9,
    /// A sound that started is over, for whatever reason.
    DSG_EVENT_SOUND_END = 10,
    /// A sound is fading out to make room for another.
    DSG_EVENT_SOUND_STOLEN = 11,
    /// A sound was refused. No end follows.
    DSG_EVENT_SOUND_BLOCKED = 12,
    /// Something went wrong, and the rest plays on.
    DSG_EVENT_ERROR = 13,
    /// The stream named was not read in time. It comes back in its right place.
    DSG_EVENT_STARVED = 14,
    /// The audio moved to the device named or, if the name is empty, there is none and time runs on in silence.
    DSG_EVENT_DEVICE_CHANGED = 15,
    /// A note of the part named began. See dsg_report_notes.
    DSG_EVENT_NOTE_ON = 16,
    /// It was let go.
    DSG_EVENT_NOTE_OFF = 17,
    /// A line of dialogue began, or goes on after a restore. It follows the line's DSG_EVENT_SOUND_START.
    DSG_EVENT_SUBTITLE = 18,
    /// A line was cut short, and `reason` says why. This comes before the subtitle of any line that takes its place.
    DSG_EVENT_INTERRUPTED = 19,
}

/// Something that happened. Fields that do not apply to its kind are 0 or "", and never NULL. Its texts last
/// as long as the engine, so an event may be copied and kept.
#[repr(C)]
pub struct dsg_event {
    /// Set by DSG_INIT.
    pub size: u32,
    /// What happened.
    pub kind: dsg_event_kind,
    /// When. An event can be polled before it is heard, except by dsg_poll_heard.
    pub frame: u64,
    /// The hash of `name`.
    pub id: u64,
    /// The sound that it is about, if the game played it.
    pub sound: dsg_sound,
    /// The marker, sequence, sound, register or other thing that it is about.
    pub name: *const c_char,
    /// The player that it happened in.
    pub player: *const c_char,
    /// The sequence that it happened in.
    pub sequence: *const c_char,
    /// The statement that caused it, and where that was written.
    pub source: *const c_char,
    /// Why it happened or, for an error, what went wrong.
    pub reason: *const c_char,
    /// A register's new value.
    pub value: i32,
    /// The bar of a beat, from 1.
    pub bar: i32,
    /// The beat within that bar, from 1.
    pub beat: i32,
    /// Always 0.
    pub reserved: u32,
    /// A note's key, as it sounds.
    pub key: u32,
    /// A note's velocity.
    pub velocity: u32,
    /// A note's MIDI channel, from 1.
    pub channel: u32,
    /// The frames that a note or a beat will last if the tempo holds, or 0 for a note that the game is holding.
    pub length: u32,
    /// The emitter of the sound that it is about or that it happened in.
    pub emitter: *const c_char,
    /// The path, in its project, of the sample that this sound picked.
    pub sample: *const c_char,
    /// A line's text.
    pub text: *const c_char,
    /// Who says it.
    pub speaker: *const c_char,
    /// The hash of `emitter`.
    pub emitter_id: u64,
    /// How long a line has to go, if it is left alone.
    pub seconds: f64,
}

/// What is being heard now. Frames count from the engine's first.
#[repr(C)]
pub struct dsg_clock {
    /// Set by DSG_INIT.
    pub size: u32,
    /// Frames a second.
    pub rate: u32,
    /// The frame that is leaving the speakers. It moves smoothly between buffers, and never back unless
    /// dsg_set_extra_latency adds to the delay.
    pub heard: u64,
    /// The first frame that has not been rendered, and so the earliest on which a call can land.
    pub rendered: u64,
    /// The frame on which the next beat falls, if the tempo holds.
    pub next_beat: u64,
    /// 1 while `main`, or else the oldest player, is heard. Otherwise `next_beat` and the rest are 0.
    pub has_beat: u32,
    /// From 1; a pickup lies in bar 0.
    pub bar: i32,
    /// From 1, within the bar.
    pub beat: i32,
    /// How much of the beat has passed, from 0 to 1.
    pub phase: f32,
}

/// A bus's recent level, where 1 is full scale.
#[repr(C)]
pub struct dsg_meter {
    /// Set by DSG_INIT.
    pub size: u32,
    /// The left channel's peak.
    pub peak_left: f32,
    /// The right channel's.
    pub peak_right: f32,
    /// The left channel's RMS.
    pub rms_left: f32,
    /// The right channel's.
    pub rms_right: f32,
    /// The dB that its compressors take off, and on the master the limiter too.
    pub reduction: f32,
}

/// How busy the engine is.
#[repr(C)]
pub struct dsg_stats {
    /// Set by DSG_INIT.
    pub size: u32,
    /// Voices that are being mixed.
    pub voices: u32,
    /// Voices that keep their place but are not heard.
    pub virtual_voices: u32,
    /// Sounds that are playing.
    pub sounds: u32,
    /// Players that are open.
    pub players: u32,
    /// Time spent rendering over the time rendered, in about the last half second. Near 1 the audio breaks up.
    pub load: f32,
    /// Events that were dropped because too many were waiting to be polled.
    pub lost_events: u64,
    /// How often the engine's own device has said that it ran dry. It is 0 where the host pulls the audio.
    pub underruns: u64,
}

// SAFETY: it is only ever written, so its `kind` is never made from a caller's bytes.
unsafe impl Versioned for dsg_event {}
// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_clock {}
// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_meter {}
// SAFETY: it holds only numbers.
unsafe impl Versioned for dsg_stats {}

fn kind(kind: EventKind) -> dsg_event_kind {
    use dsg_event_kind::*;
    match kind {
        EventKind::Beat => DSG_EVENT_BEAT,
        EventKind::Bar => DSG_EVENT_BAR,
        EventKind::Marker => DSG_EVENT_MARKER,
        EventKind::Emit => DSG_EVENT_EMIT,
        EventKind::Register => DSG_EVENT_REGISTER,
        EventKind::SequenceStart => DSG_EVENT_SEQUENCE_START,
        EventKind::SequenceEnd => DSG_EVENT_SEQUENCE_END,
        EventKind::Jump => DSG_EVENT_JUMP,
        EventKind::SoundStart => DSG_EVENT_SOUND_START,
        EventKind::SoundEnd => DSG_EVENT_SOUND_END,
        EventKind::SoundStolen => DSG_EVENT_SOUND_STOLEN,
        EventKind::SoundBlocked => DSG_EVENT_SOUND_BLOCKED,
        EventKind::Error => DSG_EVENT_ERROR,
        EventKind::Starved => DSG_EVENT_STARVED,
        EventKind::DeviceChanged => DSG_EVENT_DEVICE_CHANGED,
        EventKind::NoteOn => DSG_EVENT_NOTE_ON,
        EventKind::NoteOff => DSG_EVENT_NOTE_OFF,
        EventKind::Subtitle => DSG_EVENT_SUBTITLE,
        EventKind::Interrupted => DSG_EVENT_INTERRUPTED,
        _ => DSG_EVENT_OTHER,
    }
}

pub(crate) fn event_for(event: &Event, texts: Kept) -> dsg_event {
    let [name, player, sequence, source, sample, text, speaker, reason, emitter] = texts;
    dsg_event {
        size: 0,
        kind: kind(event.kind),
        frame: event.frame,
        id: event.id.to_bits(),
        sound: event.sound.map_or(0, Sound::to_bits),
        name,
        player,
        sequence,
        source,
        reason,
        value: event.value.into(),
        bar: event.bar,
        beat: event.beat,
        reserved: 0,
        key: event.key.into(),
        velocity: event.velocity.into(),
        channel: event.channel.into(),
        length: event.length,
        emitter,
        sample,
        text,
        speaker,
        emitter_id: event.emitter_id.to_bits(),
        seconds: event.seconds,
    }
}

fn unknown(noun: &str, name: &dsg_text) -> Outcome {
    Err(Refusal(dsg_status::DSG_ERROR_UNKNOWN_NAME, format!("no {noun} named `{}` is loaded", name.text(noun)?).into()))
}

/// The next event, or DSG_EMPTY if none is waiting. It allocates only to keep a name that it has not met before.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_poll(engine: *mut dsg_engine, event: *mut dsg_event) -> dsg_status {
    // SAFETY: the header binds the caller to a struct of the size that it states.
    unsafe { poll(engine, event, Engine::poll_into) }
}

/// Like dsg_poll, but an event waits until the clock says that it is heard. A light that flashes on each beat then needs
/// no timer of its own.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_poll_heard(engine: *mut dsg_engine, event: *mut dsg_event) -> dsg_status {
    // SAFETY: the header binds the caller to a struct of the size that it states.
    unsafe { poll(engine, event, Engine::poll_heard_into) }
}

/// # Safety
/// `event` is NULL, or a struct of the size that it states.
unsafe fn poll(engine: *mut dsg_engine, event: *mut dsg_event, poll: Poll) -> dsg_status {
    guarded(|| {
        let object = handles::find(engine, "engine")?;
        let Object::Engine(engine, shared) = &*object else {
            return Err(handles::mistaken(&object, "engine", "is not an engine itself"));
        };
        // SAFETY: the caller vouches for it.
        let out = unsafe { Foreign::new(event, "event") }?;
        let mut poller = handles::lock(shared);
        let (event, texts) = poller.get_or_insert_with(Poller::new).poll(engine, poll).ok_or(Refusal::EMPTY)?;

        // A thread may read its last event even after the engine has gone.
        lent::keep("event", shared.clone());
        out.write(event_for(event, texts));
        Ok(())
    })
}

/// Reads a global register.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_get(engine: *mut dsg_engine, name: dsg_text, value: Option<&mut MaybeUninit<i32>>) -> dsg_status {
    with_engine(engine, |engine| {
        let out = value.ok_or_else(|| null("value"))?.write(0);
        let Some(value) = engine.get(name.name("name")?) else { return unknown("global register", &name) };
        *out = value.into();
        Ok(())
    })
}

/// Sets `paused` to 1 if anything of this name stands still, by its own pause or by one of its bus, emitter or player,
/// and else to 0. The game's pause or resume of this very name is seen at once, and all else after the next buffer.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_is_paused(
    engine: *mut dsg_engine,
    target: dsg_text,
    paused: Option<&mut MaybeUninit<u32>>,
) -> dsg_status {
    with_engine(engine, |engine| {
        let out = paused.ok_or_else(|| null("paused"))?.write(0);
        *out = engine.is_paused(target.name("target")?).into();
        Ok(())
    })
}

/// dsg_is_paused for one sound.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_sound_is_paused(
    engine: *mut dsg_engine,
    sound: dsg_sound,
    paused: Option<&mut MaybeUninit<u32>>,
) -> dsg_status {
    with_engine(engine, |engine| {
        paused.ok_or_else(|| null("paused"))?.write(engine.is_paused(Sound::from_bits(sound)).into());
        Ok(())
    })
}

/// What is being heard now, with the limiter's, the device's and the game's own latency allowed for.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_get_clock(engine: *mut dsg_engine, clock: *mut dsg_clock) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(clock, "clock") }?;
        let dalsegno::Clock { rate, heard, rendered, beat, .. } = engine.clock();
        let has_beat = beat.is_some().into();
        let dalsegno::Beat { bar, beat, phase, next: next_beat, .. } = beat.unwrap_or_default();
        out.write(dsg_clock { size: 0, rate, heard, rendered, next_beat, has_beat, bar, beat, phase });
        Ok(())
    })
}

/// A bus's recent level. The root is "master".
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_get_meter(engine: *mut dsg_engine, bus: dsg_text, meter: *mut dsg_meter) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(meter, "meter") }?;
        let Some(meter) = engine.meter(bus.name("bus")?) else { return unknown("bus", &bus) };
        let ([peak_left, peak_right], [rms_left, rms_right]) = (meter.peak, meter.rms);
        out.write(dsg_meter { size: 0, peak_left, peak_right, rms_left, rms_right, reduction: meter.reduction });
        Ok(())
    })
}

/// Voice counts and the renderer's load.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_get_stats(engine: *mut dsg_engine, stats: *mut dsg_stats) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(stats, "stats") }?;
        let dalsegno::Stats { voices, virtual_voices, sounds, players, load, lost_events, underruns, .. } =
            engine.stats();
        out.write(dsg_stats { size: 0, voices, virtual_voices, sounds, players, load, lost_events, underruns });
        Ok(())
    })
}
