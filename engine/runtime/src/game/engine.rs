//! The game's handle.

use std::io::{Read, Seek};
use std::net::SocketAddr;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use super::importing;
use crate::feed::Feed;
use crate::import::{Audio, Import, Material};
use crate::listen_options::ListenOptions;
use crate::listing::Entry;
use crate::logging::LogCallback;
use crate::play::SoundInfo;
use crate::tap::Tap;
use dalsegno_format::command::Handle;
use dalsegno_mixer::{GameEffect, Layout, Loudness, Meter};

use super::batch::Batch;
use super::controls::Controls;
use super::events::Event;
use super::opened::Opened;
use super::saves::PendingSave;
use super::shared::Shared;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::name::{Id, Name, Sound, Target};
use crate::render::{Gauge, Job, Renderer};
use crate::status::{Clock, Stats};
use crate::words::Kind;

/// The game's handle to an engine. Clone it freely: any thread may use it, and none ever waits for the audio.
///
/// Calls take effect in the order made, on the first frame that has not been rendered. Those that play and change
/// things are listed under [`Controls`].
pub struct Engine {
    /// Declared first: its threads hold the engine too, and must have ended before the last handle lets go.
    #[cfg(feature = "attach")]
    listening: Arc<std::sync::Mutex<Option<super::attach::Listening>>>,
    controls: Controls,
}

impl Engine {
    /// Makes an engine whose audio the host pulls from the [`Renderer`].
    pub fn new(config: &Config) -> Result<(Self, Renderer)> {
        let (shared, renderer) = Shared::new(config)?;
        Ok((
            Self {
                #[cfg(feature = "attach")]
                listening: Arc::default(),
                controls: Controls::immediate(shared),
            },
            renderer,
        ))
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.controls.shared
    }

    /// Collects calls that are to land together, now or on a chosen frame.
    pub fn batch(&self) -> Batch {
        Batch::new(self.shared().clone())
    }

    /// Loads a bank from a file, on the calling thread, and gives the id of its name. Streams are read as they play.
    ///
    /// Several banks may be loaded. One of the same name is replaced, and the music keeps its place.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Id> {
        let path = path.as_ref();
        let loaded = Opened::file(path).and_then(|opened| self.install(opened));
        loaded.map_err(|error| Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    /// Loads a bank from memory without copying its samples, provided that they start on an even address.
    ///
    /// `bytes` is dropped on the engine's streams thread, once the bank is gone and its last voice has ended.
    pub fn load_bytes(&self, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Id> {
        self.install(Opened::bytes(Arc::new(bytes))?)
    }

    /// Loads a bank through the game's own file system. The reader is kept if the bank has streams.
    pub fn load_reader(&self, reader: impl Read + Seek + Send + 'static) -> Result<Id> {
        self.install(Opened::reader(reader)?)
    }

    fn install(&self, opened: Opened) -> Result<Id> {
        self.shared().load(&opened).map(|_| Id(opened.bank.about.name.id()))
    }

    /// Makes a sound from PCM or from a file's bytes, on the calling thread. Pass its name, or an [`Import`].
    ///
    /// It takes no place among [`Config::banks`]. Another import of its name is replaced.
    pub fn load_sound<'a>(&self, import: impl Into<Import<'a>>, audio: Audio) -> Result<Id> {
        let material = audio
            .as_file()
            .map_or_else(|| audio.to_clip().map(Material::Clip), |file| Ok(Material::AudioFile(file)))?;
        importing::load(self.shared(), import.into(), material)
    }

    /// The same for a sequence, from a MIDI file with its markers and commands. It needs the feature `import`, and
    /// plays on the instruments of the loaded bank that has the most.
    pub fn load_sequence<'a>(&self, import: impl Into<Import<'a>>, midi: &[u8]) -> Result<Id> {
        importing::load(self.shared(), import.into(), Material::Midi(midi))
    }

    /// Makes a sound whose audio the game writes while it plays, through a ring of `capacity` frames. Play it, stop it
    /// and unload it by its name. It needs the feature `feeds`.
    pub fn load_feed<'a>(
        &self,
        import: impl Into<Import<'a>>,
        rate: u32,
        channels: u32,
        capacity: u32,
    ) -> Result<Feed> {
        importing::feed(self.shared(), import.into(), rate, channels, capacity)
    }

    /// Begins to copy what a bus plays. Up to `capacity` frames wait to be taken. It needs the feature `feeds`.
    pub fn tap<'a>(&self, bus: impl Into<Name<'a>>, capacity: u32) -> Result<Tap> {
        importing::tap(self.shared(), bus.into(), capacity)
    }

    /// All that one bank holds or, with `None`, every bank and then all that was loaded from outside one.
    pub fn list(&self, bank: Option<Name>) -> Result<Vec<Entry>> {
        let list = self.shared().lock().banks.lister(bank)?;
        Ok(list())
    }

    /// Has `log` told of errors, warnings and news within a few milliseconds, whether or not the game polls for events.
    ///
    /// It is called on the streams thread or inside [`Self::pump`], and must not call the engine. Once this has
    /// returned, the one before is not called again.
    pub fn set_log(&self, log: Option<LogCallback>) {
        self.shared().set_log(log);
    }

    /// Unloads the sound or sequence from outside that has this name, or else the bank. What it is playing fades out.
    pub fn unload<'a>(&self, bank: impl Into<Name<'a>>) -> Result<()> {
        self.shared().unload(bank.into())
    }

    /// For a [`Config::pumped`] engine, reads streams ahead and frees the banks that are gone. Call it at least every
    /// 50 ms, outside the audio callback. For any other it only tells the log what waits.
    pub fn pump(&self) {
        self.shared().pump();
    }

    /// Saves the whole musical state, even in mid-note. The bytes can be restored on a rebuilt bank.
    pub fn save(&self) -> Result<PendingSave> {
        PendingSave::new(self.shared().clone())
    }

    /// Goes back to a save, whose banks should be loaded first. A damaged one is refused, and playback is untouched.
    ///
    /// What [`Controls::set_bus`] has set stays as it is, as do the game's pauses of buses: those are the player's
    /// sliders and the pause menu.
    pub fn restore(&self, bytes: &[u8]) -> Result<()> {
        self.shared().restore(bytes, false)
    }

    /// Starts to record a timeline that `dalsegno render` turns into the very samples that the player hears.
    ///
    /// Started in mid-game it begins with a save, from which the live audio also goes on. That dips the sound for a
    /// few milliseconds and cuts the reverb's tail.
    pub fn record(&self) -> Result<()> {
        self.shared().record()
    }

    /// Takes the text that has been recorded since the last time, so that a long recording can go to a file as it
    /// grows. The pieces, with that of [`Self::stop_recording`], make one timeline.
    pub fn take_recording(&self) -> Result<String> {
        let transcript = self.shared().lock().take_recording()?;
        Ok(transcript.into_text())
    }

    /// Ends the recording at the last frame that has been rendered, and gives its text.
    pub fn stop_recording(&self) -> Result<String> {
        let transcript = self.shared().lock().stop_recording()?;
        Ok(transcript.into_text())
    }

    /// Lets the simulator and `dalsegno attach` watch and change the running game, and gives the address.
    ///
    /// It listens on threads of its own until the last handle is dropped, in place of any earlier call. A tool needs the
    /// token, which one of the same user on this machine finds by itself. It needs the feature `attach`.
    pub fn listen(&self, options: &ListenOptions) -> Result<SocketAddr> {
        #[cfg(feature = "attach")]
        {
            self.stop_listening();
            let listening = super::attach::Listening::start(self.shared(), options)?;
            let address = listening.address;
            self.swap_listening(Some(listening));
            Ok(address)
        }
        #[cfg(not(feature = "attach"))]
        {
            _ = options;
            Err(Error::new(ErrorKind::Argument, "the engine was built without `attach`"))
        }
    }

    /// Sends any tool away, and ceases to listen. The banks that it sent play on.
    pub fn stop_listening(&self) {
        #[cfg(feature = "attach")]
        self.swap_listening(None);
    }

    /// The one before ends once the lock has been let go.
    #[cfg(feature = "attach")]
    fn swap_listening(&self, mut listening: Option<super::attach::Listening>) {
        std::mem::swap(&mut *self.listening.lock().unwrap_or_else(std::sync::PoisonError::into_inner), &mut listening);
    }

    /// The next event, if one is waiting. Those that find no room are counted in [`Stats::lost_events`].
    pub fn poll(&self) -> Option<Event> {
        let mut event = Event::default();
        self.poll_into(&mut event).then_some(event)
    }

    /// The same into an event that the game keeps, and whether there was one. Once its texts have grown long enough,
    /// this does not allocate.
    pub fn poll_into(&self, event: &mut Event) -> bool {
        let state = &mut *self.shared().lock();
        state.inbox.poll_into(event, &state.banks, u64::MAX)
    }

    /// Like [`Self::poll`], but an event waits until the [clock](Self::clock) says that it is heard. A light that flashes
    /// on each beat then needs no timer of its own.
    pub fn poll_heard(&self) -> Option<Event> {
        let mut event = Event::default();
        self.poll_heard_into(&mut event).then_some(event)
    }

    /// The same into an event that the game keeps, as with [`Self::poll_into`].
    pub fn poll_heard_into(&self, event: &mut Event) -> bool {
        let heard = self.clock().heard;
        let state = &mut *self.shared().lock();
        state.inbox.poll_into(event, &state.banks, heard)
    }

    /// A global register's value, or `None` if no loaded bank has one of that name.
    pub fn get<'a>(&self, register: impl Into<Name<'a>>) -> Option<u8> {
        let state = self.shared().lock();
        let id = state.banks.spelt(register.into().id);
        let declared = state.banks.register(id).filter(|register| !register.local)?;
        let status = state.status.get();
        let unseen = state.outbox.unseen_write(id, status);
        let rendered = || status.registers.iter().find(|(name, _)| *name == id).map(|(_, value)| *value);
        Some(unseen.or_else(rendered).unwrap_or(declared.default))
    }

    /// Whether a sound, or anything of this name, stands still: by its own pause, or by one of its bus, emitter or player.
    ///
    /// The game's pause or resume of this very target is seen at once, and all else after the next buffer.
    pub fn is_paused<'a>(&self, target: impl Into<Target<'a>>) -> bool {
        let mut state = self.shared().lock();
        let subject = state.banks.subject(target.into());
        state.outbox.unseen_pause(subject).unwrap_or_else(|| state.status.get().paused.has(subject))
    }

    /// What a sound is doing, where it is and how long it is, or `None` once it has ended or been refused.
    ///
    /// The game's own play, seek, pause, resume and stop of it are seen at once, and all else after the next buffer.
    pub fn sound(&self, sound: Sound) -> Option<SoundInfo> {
        let state = self.shared().lock();
        state.outbox.sounds.info(Handle(sound.0), state.status.get(), &state.banks)
    }

    /// What is being heard now, with the limiter's, the device's and the game's own latency allowed for.
    pub fn clock(&self) -> Clock {
        let state = &mut *self.shared().lock();
        let (status, rate) = (state.status.get(), self.shared().config.rate);
        state.last_heard = state.last_heard.max(status.buffer.heard_now(rate));
        let heard = state.last_heard.saturating_add_signed(-state.latency);
        Clock { rate, heard, rendered: status.rendered, beat: status.beats.at(heard.min(status.rendered)) }
    }

    /// A bus's recent level, or `None` if no loaded bank has one of that name. The root is `master`.
    pub fn meter<'a>(&self, bus: impl Into<Name<'a>>) -> Option<Meter> {
        let state = self.shared().lock();
        let id = state.banks.spelt(bus.into().id);
        let rendered = state.status.get().meters.iter().find(|(name, _)| *name == id).map(|(_, meter)| *meter);
        state.banks.has(Kind::Bus, id).then(|| rendered.unwrap_or_default())
    }

    /// What it mixes for.
    pub fn speakers(&self) -> Layout {
        self.shared().speakers()
    }

    /// Mixes for other speakers from now on. Everything plays on through a dip of 5 ms, but the tails of effects end.
    ///
    /// An engine on a device opens that again if the channels differ. A host's buffers keep their channels until it calls
    /// [`Renderer::set_output_speakers`].
    pub fn set_speakers(&self, speakers: Layout) -> Result<()> {
        self.shared().set_speakers(speakers)
    }

    /// Starts afresh to measure the output's [loudness](Self::loudness), or stops. It costs the audio thread some time.
    pub fn measure_loudness(&self, on: bool) -> Result<()> {
        let missing = || Error::new(ErrorKind::Argument, "the engine was built without `loudness`");
        let gauge = on.then(|| gauge(&self.shared().config, self.speakers()).ok_or_else(missing)).transpose()?;
        self.shared().lock().start(Job::Measure(gauge))
    }

    /// The output's loudness and true peak, or `None` unless the renderer is [measuring](Self::measure_loudness).
    pub fn loudness(&self) -> Option<Loudness> {
        self.shared().lock().status.get().loudness
    }

    /// Puts an effect of the game's own on a bus, after the bank's effects and in place of any other of the game's.
    ///
    /// It stays through reloads and restores, and a recording does not hold it. Once it has been replaced or removed, it
    /// is dropped on the streams thread.
    pub fn insert_effect<'a>(&self, bus: impl Into<Name<'a>>, effect: impl GameEffect + 'static) -> Result<()> {
        self.shared().insert_effect(bus.into(), Some(Box::new(effect)))
    }

    /// Fades the game's own effect out of a bus, if it has one.
    pub fn remove_effect<'a>(&self, bus: impl Into<Name<'a>>) -> Result<()> {
        self.shared().insert_effect(bus.into(), None)
    }

    /// Voice counts and the renderer's load.
    pub fn stats(&self) -> Stats {
        let stats = self.shared().lock().status.get().stats;
        #[cfg(feature = "device")]
        let stats = Stats { underruns: self.shared().speaker.get().map_or(0, |speaker| speaker.underruns()), ..stats };
        stats
    }
}

#[cfg(feature = "loudness")]
fn gauge(config: &Config, speakers: Layout) -> Option<Gauge> {
    let mut meter = dalsegno_mixer::LoudnessMeter::new(config.rate, speakers);
    Some(Box::new(move |output| {
        meter.add_quantum(output);
        meter.read()
    }))
}

#[cfg(not(feature = "loudness"))]
fn gauge(_: &Config, _: Layout) -> Option<Gauge> {
    None
}

impl Clone for Engine {
    fn clone(&self) -> Self {
        Self {
            #[cfg(feature = "attach")]
            listening: self.listening.clone(),
            controls: Controls::immediate(self.shared().clone()),
        }
    }
}

impl Deref for Engine {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}
