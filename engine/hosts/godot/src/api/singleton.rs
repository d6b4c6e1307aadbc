//! The singleton. Each method only converts its arguments.

use std::sync::Mutex;
use std::time::Duration;

use dalsegno::{Audio, BusSetting, Layout, Listener, Parts, RestoreOptions, Sound};
use godot::classes::AudioStreamPlayer;
use godot::global::Error as Status;
use godot::prelude::*;

use super::event::{DalsegnoEvent, DalsegnoForecast};
use super::readings::{self, SequenceName};
use super::streams::{DalsegnoFeed, DalsegnoTap};
use crate::arguments::{Length, Options, grid, sound_setting};
use crate::bank::{self, DalsegnoBank};
use crate::lock::lock;
use crate::registers::value_for;
use crate::session::{self, Outcome, Refusal, collect, control, engine, status, told};
use crate::sound::DalsegnoSound;
use crate::{nodes, output, pause};

/// A save takes one buffer, so only an audio server that stands still takes this long.
const LONGEST_SAVE: Duration = Duration::from_secs(1);

/// The adaptive audio engine. The game reports its state here, and the composer's bank decides what is heard.
///
/// ```gdscript
/// Dalsegno.load_bank(preload("res://audio/dalsegno.toml"))
/// Dalsegno.start("main")
/// Dalsegno.set_register("numberofenemies", 5)
/// Dalsegno.play("hit")
/// ```
///
/// A time is a number of seconds, or a text such as `"2 beats"` or `"1 bar"`. Left out, it is the bank's own.
///
/// A grid is `"now"`, `"beat"`, `"bar"`, `"end"`, `"marker"`, `"marker NAME"` or a count such as `"4 beats"`.
///
/// A call that is refused prints why, and changes nothing. Signals are sent when their event is heard.
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct Dalsegno {
    sequence_name: Mutex<SequenceName>,
    base: Base<Object>,
}

#[godot_api]
impl Dalsegno {
    /// A beat is heard, in any player.
    #[signal]
    fn beat(event: Gd<DalsegnoEvent>);

    /// A bar begins. It follows the signal of the bar's first beat.
    #[signal]
    fn bar(event: Gd<DalsegnoEvent>);

    /// The music passes a marker, or a sound passes one in its sample.
    #[signal]
    fn marker(event: Gd<DalsegnoEvent>);

    /// One of the composer's scripts ran `emit`.
    #[signal]
    fn emitted(event: Gd<DalsegnoEvent>);

    /// One of the composer's scripts changed a global register.
    #[signal]
    fn register_changed(event: Gd<DalsegnoEvent>);

    /// A sequence begins.
    #[signal]
    fn sequence_started(event: Gd<DalsegnoEvent>);

    /// A sequence is over, though it may ring on.
    #[signal]
    fn sequence_ended(event: Gd<DalsegnoEvent>);

    /// The music jumps to a label, round a loop or by a seek.
    #[signal]
    fn jumped(event: Gd<DalsegnoEvent>);

    /// A sound starts.
    #[signal]
    fn sound_started(event: Gd<DalsegnoEvent>);

    /// A sound is over.
    #[signal]
    fn sound_ended(event: Gd<DalsegnoEvent>);

    /// A sound is fading out to make room for another.
    #[signal]
    fn sound_stolen(event: Gd<DalsegnoEvent>);

    /// A sound was refused by its own limits.
    #[signal]
    fn sound_blocked(event: Gd<DalsegnoEvent>);

    /// A note begins, in a part that `report_notes()` has chosen.
    #[signal]
    fn note_on(event: Gd<DalsegnoEvent>);

    /// A note is let go, in a part that `report_notes()` has chosen.
    #[signal]
    fn note_off(event: Gd<DalsegnoEvent>);

    /// A line of dialogue begins. The event has its `text`, `speaker` and `seconds`.
    #[signal]
    fn subtitle(event: Gd<DalsegnoEvent>);

    /// A line of dialogue was cut short.
    #[signal]
    fn interrupted(event: Gd<DalsegnoEvent>);

    /// Something went wrong, and the rest plays on. Godot's output shows it too.
    #[signal]
    fn failed(event: Gd<DalsegnoEvent>);

    /// A stream was not read in time.
    #[signal]
    fn starved(event: Gd<DalsegnoEvent>);

    /// Loads a bank. One of the same name is replaced, and the music keeps its place.
    #[func]
    fn load_bank(&self, bank: Gd<DalsegnoBank>) -> Status {
        status(bank.bind().load())
    }

    /// Loads the spoken lines of one of a bank's languages. Then call `set_language()`.
    #[func]
    fn load_language(&self, bank: Gd<DalsegnoBank>, language: GString) -> Status {
        status(bank.bind().load_language(&language.to_string()))
    }

    /// Unloads the bank, sound, sequence or feed of this name. What it is playing fades out.
    #[func]
    fn unload(&self, name: GString) -> Status {
        status(bank::unload(&name.to_string()))
    }

    /// Everything that is loaded, each with its `kind`, `name`, `bank`, `owner`, `doc`, `value`, `seconds`, `local`, `out`
    /// and `loop`. Name a bank to list only that.
    #[func]
    fn list(&self, #[opt(default = "")] bank: GString) -> Array<VarDictionary> {
        let bank = bank.to_string();
        let entries = told(engine().list((!bank.is_empty()).then(|| (&bank).into())));
        entries.iter().flatten().map(readings::entry).collect()
    }

    /// Writes a global register: a number from 0 to 127, which may have a fraction, or the name of one of its values.
    #[func]
    fn set_register(&self, register: GString, value: Variant) -> Status {
        let register = &register.to_string();
        let unknown =
            || Refusal(Status::ERR_DOES_NOT_EXIST, format!("no global register named `{register}` is loaded"));
        control(|controls| {
            engine().get(register).ok_or_else(unknown)?;
            Ok(controls.set_float(register, value_for(register, &value)?)?)
        })
    }

    /// Writes a local register of a player, or of the sounds or the emitter of a name.
    #[func]
    fn set_local(&self, target: GString, register: GString, value: Variant) -> Status {
        control(|controls| {
            Ok(controls.set_local_float(
                &target.to_string(),
                &register.to_string(),
                value_for(&register.to_string(), &value)?,
            )?)
        })
    }

    /// A global register's value, or -1 if no loaded bank has it.
    #[func]
    fn get_register(&self, register: GString) -> i32 {
        engine().get(&register.to_string()).map_or(-1, i32::from)
    }

    /// Starts a player, at once or on a grid of the music that is playing. Starting one that runs does nothing.
    #[func]
    fn start(&self, #[opt(default = "main")] player: GString, #[opt(default = "now")] on: GString) -> Status {
        control(|controls| Ok(controls.start_on(&player.to_string(), grid(&on.to_string())?)?))
    }

    /// Changes what a player plays. The options are `player`, `on` (a grid), `via` (a sequence), `fade`, `fade_in` and
    /// `fade_out` (times), and `at` (`"start"`, `"same"`, `"last"` or a label).
    #[func]
    fn switch_to(&self, sequence: GString, #[opt(default = Options::default())] options: Options) -> Status {
        control(|controls| options.switch(controls, &sequence.to_string()))
    }

    /// Makes a player play a sequence, and then go on where it was.
    #[func]
    fn call_sequence(&self, player: GString, sequence: GString) -> Status {
        control(|controls| Ok(controls.call(&player.to_string(), &sequence.to_string())?))
    }

    /// Makes a player jump to a label in its sequence.
    #[func]
    fn goto_label(&self, player: GString, label: GString) -> Status {
        control(|controls| Ok(controls.goto(&player.to_string(), &label.to_string())?))
    }

    /// Moves a player to a time from the start of its sequence.
    #[func]
    fn seek(&self, player: GString, to: Length) -> Status {
        control(|controls| Ok(controls.seek(&player.to_string(), to.time()?)?))
    }

    /// Silences a track or a stem of a sequence, or lets it sound again.
    #[func]
    fn silence(&self, sequence: GString, part: GString, #[opt(default = true)] silent: bool) -> Status {
        control(|controls| Ok(controls.silence(&sequence.to_string(), &part.to_string(), silent)?))
    }

    /// Plays a sound. The options are `gain` (dB), `pitch` (semitones), `pan`, `lowpass` (Hz), `from` and `fade` (times),
    /// `loop`, `next` (a grid), `with` (a dictionary of local registers) and `on` (the name of an emitter).
    #[func]
    fn play(&self, sound: GString, #[opt(default = Options::default())] options: Options) -> Gd<DalsegnoSound> {
        DalsegnoSound::play(&sound, None, &options)
    }

    /// The sound that has this handle, as after a restore.
    #[func]
    fn get_sound(&self, handle: i64) -> Gd<DalsegnoSound> {
        DalsegnoSound::restored(Sound::from_bits(handle as u64))
    }

    /// Plays a note on an instrument. With no length it is held until its key is played with a velocity of 0.
    #[func]
    fn play_note(
        &self,
        instrument: GString,
        key: u8,
        velocity: u8,
        #[opt(default = Length::default())] length: Length,
    ) -> Status {
        control(|controls| Ok(controls.play_note(&instrument.to_string(), key, velocity, length.time()?)?))
    }

    /// Moves the `gain`, `pitch`, `pan` or `lowpass` of all the sounds that play under a name or on an emitter.
    #[func]
    fn control(
        &self,
        target: GString,
        setting: GString,
        value: f32,
        #[opt(default = Length::default())] over: Length,
    ) -> Status {
        let setting = sound_setting(&setting.to_string(), value);
        control(|controls| Ok(controls.control(&target.to_string(), setting?, over.time()?)?))
    }

    /// Stops the player, sequence, sounds, emitter or bus of a name, over a time if one is given.
    #[func]
    fn stop(&self, target: GString, #[opt(default = Length::default())] fade: Length) -> Status {
        control(|controls| Ok(controls.fade_out(&target.to_string(), fade.time()?)?))
    }

    /// Holds everything of a name where it is.
    #[func]
    fn pause(&self, target: GString) -> Status {
        control(|controls| Ok(controls.pause(&target.to_string())?))
    }

    /// Lets everything of a name go on after `pause()`.
    #[func]
    fn resume(&self, target: GString) -> Status {
        control(|controls| Ok(controls.resume(&target.to_string())?))
    }

    /// Whether anything of a name stands still.
    #[func]
    fn is_paused(&self, target: GString) -> bool {
        engine().is_paused(&target.to_string())
    }

    /// Moves a setting of one of the bank's buses: `gain` (dB, for a volume slider), `lowpass`, `reverb`, `chorus`, an
    /// effect's such as `presence.hz`, or a send such as `sends.cave`.
    #[func]
    fn set_bus(
        &self,
        bus: GString,
        setting: GString,
        value: f32,
        #[opt(default = Length::default())] over: Length,
    ) -> Status {
        control(|controls| {
            let (bus, over) = (&bus.to_string(), over.time()?);
            Ok(match &*setting.to_string() {
                "gain" => controls.set_bus(bus, BusSetting::Gain(value), over),
                "lowpass" => controls.set_bus(bus, BusSetting::Lowpass(value), over),
                "reverb" => controls.set_bus(bus, BusSetting::Reverb(value), over),
                "chorus" => controls.set_bus(bus, BusSetting::Chorus(value), over),
                other => controls.set_bus_value(bus, other, value, over),
            }?)
        })
    }

    /// Lays a snapshot of the mix on top of the others.
    #[func]
    fn snapshot(&self, name: GString, #[opt(default = Length::default())] over: Length) -> Status {
        control(|controls| Ok(controls.snapshot(&name.to_string(), over.time()?)?))
    }

    /// Lifts a snapshot.
    #[func]
    fn release(&self, name: GString, #[opt(default = Length::default())] over: Length) -> Status {
        control(|controls| Ok(controls.release(&name.to_string(), over.time()?)?))
    }

    /// Chooses the language that is spoken and, if it differs, that of the subtitles.
    #[func]
    fn set_language(&self, voice: GString, #[opt(default = "")] text: GString) -> Status {
        let text = if text.is_empty() { &voice } else { &text };
        control(|controls| Ok(controls.set_language(&voice.to_string(), &text.to_string())?))
    }

    /// Places an emitter that has no node, in metres.
    #[func]
    fn move_emitter(&self, emitter: GString, position: Vector3) -> Status {
        control(|controls| Ok(controls.move_emitter(&emitter.to_string(), position.to_array())?))
    }

    /// Points an emitter that has no node, for the cones of its sounds.
    #[func]
    fn aim_emitter(&self, emitter: GString, forward: Vector3) -> Status {
        control(|controls| Ok(controls.aim_emitter(&emitter.to_string(), forward.to_array())?))
    }

    /// Says how much lies between an emitter that has no node and the listener, from 0 to 1.
    #[func]
    fn occlude(&self, emitter: GString, amount: f32) -> Status {
        control(|controls| Ok(controls.occlude(&emitter.to_string(), amount)?))
    }

    /// Has an emitter that has no node feed a bus too, at a level in dB. `-INF` takes the send away.
    #[func]
    fn send(&self, emitter: GString, bus: GString, level: f32) -> Status {
        control(|controls| Ok(controls.send(&emitter.to_string(), &bus.to_string(), level)?))
    }

    /// Forgets an emitter that has no node. Its one-shots play out, and its loops stop.
    #[func]
    fn remove_emitter(&self, emitter: GString) -> Status {
        control(|controls| Ok(controls.remove_emitter(&emitter.to_string())?))
    }

    /// Places one of the listeners 0 to 3 with no node. It faces along -Z.
    #[func]
    fn place_listener(&self, number: u8, transform: Transform3D) -> Status {
        let [at, forward, up] =
            [transform.origin, -transform.basis.col_c(), transform.basis.col_b()].map(|it| it.to_array());
        control(|controls| nodes::place_listener(controls, number, Listener::new(at, forward, up)))
    }

    /// Takes away one of the listeners 1 to 3.
    #[func]
    fn remove_listener(&self, number: u8) -> Status {
        control(|controls| Ok(controls.remove_listener(number)?))
    }

    /// Runs a function, and makes all its calls land on one frame: the next, or the one that is given.
    #[func]
    fn batch(&self, calls: Callable, #[opt(default = 0)] frame: i64) -> Status {
        let batch = collect(&calls);
        status(if frame > 0 { batch.submit_at(frame as u64) } else { batch.submit() })
    }

    /// Runs a function, and makes all its calls land when the `count` of a player's `get_song()` comes to this number of beats.
    #[func]
    fn batch_on_beat(&self, calls: Callable, player: GString, count: f64) -> Status {
        status(collect(&calls).submit_on(&player.to_string(), count))
    }

    /// What is being heard: `rate`, the frames `heard` and `rendered`, and if `has_beat` the `bar`, the `beat`, its `phase`
    /// from 0 to 1 and the frame of the `next_beat`.
    #[func]
    fn get_clock(&self) -> VarDictionary {
        readings::clock(engine().clock())
    }

    /// Where a player is heard to be: its `sequence`, `seconds`, `length`, `beats`, `count`, `bar`, `beat`, `tempo` and
    /// `paused`. It is empty while the player plays nothing.
    #[func]
    fn get_song(&self, #[opt(default = "main")] player: GString) -> VarDictionary {
        let engine = engine();
        let Some(song) = engine.song(&player.to_string()) else { return VarDictionary::new() };
        readings::song(song, lock(&self.sequence_name).of(&engine, song.sequence))
    }

    /// Delays the signals and the clock by -2 to 2 seconds, as a player calibrates for wireless headphones.
    #[func]
    fn set_extra_latency(&self, seconds: f64) -> Status {
        status(engine().set_extra_latency(seconds))
    }

    /// Has `note_on` and `note_off` sent for the tracks of a name, for a MIDI channel's number or, with `null`, for all.
    #[func]
    fn report_notes(&self, parts: Variant, #[opt(default = true)] on: bool) -> Status {
        let name = parts.to_string();
        let other = || if parts.is_nil() { Parts::All } else { Parts::from(&name) };
        status(engine().report_notes(parts.try_to().map_or_else(|_| other(), Parts::Channel), on))
    }

    /// Asks what the music will do in the next so many seconds, up to 60.
    #[func]
    fn forecast(&self, seconds: f64) -> Option<Gd<DalsegnoForecast>> {
        told(engine().forecast(seconds)).map(|forecast| Gd::from_object(DalsegnoForecast { forecast }))
    }

    /// The `peak` and `rms` of one of the bank's buses, left and right, and the `reduction` of its compressors in dB. It is
    /// empty if there is no such bus.
    #[func]
    fn get_meter(&self, #[opt(default = "master")] bus: GString) -> VarDictionary {
        engine().meter(&bus.to_string()).map(readings::meter).unwrap_or_default()
    }

    /// Starts afresh to measure the output's loudness, or stops.
    #[func]
    fn measure_loudness(&self, #[opt(default = true)] on: bool) -> Status {
        status(engine().measure_loudness(on))
    }

    /// The `momentary`, `short_term` and `integrated` loudness in LUFS and the `true_peak`, while they are measured.
    #[func]
    fn get_loudness(&self) -> VarDictionary {
        engine().loudness().map(readings::loudness).unwrap_or_default()
    }

    /// The counts of `voices`, `virtual_voices`, `sounds`, `players` and `lost_events`, and the `load` from 0 to 1.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        readings::stats(engine().stats())
    }

    /// Mixes for headphones, on which sounds come from all round, or for stereo speakers.
    #[func]
    fn set_headphones(&self, on: bool) -> Status {
        status(engine().set_speakers(if on { Layout::Headphones } else { Layout::Stereo }))
    }

    /// Whether it mixes for headphones.
    #[func]
    fn is_on_headphones(&self) -> bool {
        engine().speakers() == Layout::Headphones
    }

    /// The node that plays the whole mix. Change its `bus` or `volume_db`, but leave it playing.
    #[func]
    fn get_output(&self) -> Option<Gd<AudioStreamPlayer>> {
        output::player()
    }

    /// Saves all that is playing, even in mid-note. It waits for the audio server to mix one buffer.
    #[func]
    fn save(&self) -> PackedByteArray {
        output::connect();
        let bytes = || -> Outcome<_> {
            let late = || Refusal(Status::ERR_TIMEOUT, "the audio server is not mixing, so nothing was saved".into());
            engine().save()?.wait(LONGEST_SAVE).map(PackedByteArray::from).ok_or_else(late)
        };
        told(bytes()).unwrap_or_default()
    }

    /// Goes back to a save, whose banks must be loaded. The buses in `keep` play on untouched.
    #[func]
    fn restore(
        &self,
        bytes: PackedByteArray,
        #[opt(default = &PackedStringArray::new())] keep: PackedStringArray,
    ) -> Status {
        let keep: Vec<_> = keep.as_slice().iter().map(GString::to_string).collect();
        let options = keep.iter().fold(RestoreOptions::default(), RestoreOptions::keep);
        status(engine().restore_with(bytes.as_slice(), &options).map(|()| {
            nodes::follow_restore();
            pause::follow_restore();
        }))
    }

    /// Starts to record a timeline, which `dalsegno render` turns into the very samples that the player hears.
    #[func]
    fn record(&self) -> Status {
        status(engine().record())
    }

    /// Takes the text that has been recorded since the last time, and records on.
    #[func]
    fn take_recording(&self) -> String {
        told(engine().take_recording()).unwrap_or_default()
    }

    /// Ends the recording, and gives the rest of its text.
    #[func]
    fn stop_recording(&self) -> String {
        told(engine().stop_recording()).unwrap_or_default()
    }

    /// Makes a sound from the bytes of an audio file. The options are `bus`, `like` (a sound to take settings from) and
    /// `loop`.
    #[func]
    fn load_sound(
        &self,
        name: GString,
        file: PackedByteArray,
        #[opt(default = Options::default())] options: Options,
    ) -> Status {
        status(options.import(&name, |import| engine().load_sound(import, Audio::file(file.as_slice()))))
    }

    /// Makes a sound from interleaved samples of -1 to 1, with the options of `load_sound()`.
    #[func]
    fn load_samples(
        &self,
        name: GString,
        samples: PackedFloat32Array,
        rate: u32,
        channels: u32,
        #[opt(default = Options::default())] options: Options,
    ) -> Status {
        let audio = Audio::pcm_f32(samples.as_slice(), rate, channels);
        status(options.import(&name, |import| engine().load_sound(import, audio)))
    }

    /// Makes a sequence from the bytes of a MIDI file, with the options of `load_sound()`.
    #[func]
    fn load_sequence(
        &self,
        name: GString,
        midi: PackedByteArray,
        #[opt(default = Options::default())] options: Options,
    ) -> Status {
        status(options.import(&name, |import| engine().load_sequence(import, midi.as_slice())))
    }

    /// Makes a sound whose audio a script writes while it plays. Up to `capacity` frames can wait.
    #[func]
    fn load_feed(
        &self,
        name: GString,
        rate: u32,
        channels: u32,
        capacity: u32,
        #[opt(default = Options::default())] options: Options,
    ) -> Option<Gd<DalsegnoFeed>> {
        let feed = told(options.import(&name, |import| engine().load_feed(import, rate, channels, capacity)))?;
        Some(Gd::from_object(DalsegnoFeed { feed }))
    }

    /// Begins to copy what one of the bank's buses plays. Up to `capacity` frames can wait.
    #[func]
    fn tap(&self, bus: GString, #[opt(default = 16384)] capacity: u32) -> Option<Gd<DalsegnoTap>> {
        told(engine().tap(&bus.to_string(), capacity)).map(|tap| Gd::from_object(DalsegnoTap { tap }))
    }

    /// Lets the simulator attach, and gives the address. A debug run does this by itself, for its own machine. To be
    /// reached from another, give an address such as `"0.0.0.0:7340"` and a secret token.
    #[func]
    fn listen(&self, #[opt(default = "")] address: GString, #[opt(default = "")] token: GString) -> String {
        let listening = || -> Outcome<_> {
            let given = |text: &GString| Some(text.to_string()).filter(|text| !text.is_empty());
            let wrong = |_| Refusal::argument(format!("`{address}` is no address such as 0.0.0.0:7340"));
            let mut options = session::listen_options();
            options.address = given(&address).map(|text| text.parse()).transpose().map_err(wrong)?;
            options.token = given(&token);
            Ok(engine().listen(&options)?.to_string())
        };
        told(listening()).unwrap_or_default()
    }

    /// Sends the simulator away, and ceases to listen.
    #[func]
    fn stop_listening(&self) {
        engine().stop_listening();
    }
}
