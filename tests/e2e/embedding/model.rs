//! Seeded random games, at and past every capacity. `DALSEGNO_SEEDS=5000` runs more of them.
//!
//! Two engines get the same calls, and one is also saved, restored and reloaded through a slow reader. They must
//! sound the same, and both are held to a model of what the game has been promised. A new call belongs in [`Model::call`].

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::ThreadId;

use dalsegno::{BusSetting, ErrorKind, Grid, Listener, Play, Sound, SoundSetting, Switch, Time, tools};

use super::*;

const TOML: &str = "
    [bank]\nname = 'game'\n[registers]\nx = {}\nrpm = { local = true, smooth = 0.05 }\nwind = { smooth = 0.2 }\nwheel = { controller = 20, smooth = 0.03 }\n[snapshots.low]\nmusic = { gain = -6.0 }
    [buses.sfx]\nsends = { ambience = -12.0 }\n[buses.far]\n[buses.music]\nduck = { by = 'voice' }
    [sounds.shot]\nsamples = ['a.wav', 'b.wav']\npolyphony = 3\npitch = [-2.0, 2.0]\ngain = [-30.0, -24.0]\nocclusion = { lowpass = 20000 }
    [sounds.line]\ngain = -24.0\n[dialogue]\nlines = 'lines.csv'\naudio = '{key}-{language}*.wav'\nlanguages = ['en', 'fr']
    [sounds.hum]\nsamples = 'a.wav'\nloop = true\ngain = -30.0\nscript = 'hum.dsg'\ncone = {}\nspread = 1.0\nocclusion = { lowpass = 20000 }
    [sounds.rain]\nsamples = ['a.wav', 'b.wav']\nchain = true\ngain = -30.0
    [sounds.bed]\nblend = { register = 'x', sounds = { hum = 0, rain = 127 } }
    [sounds.gun]\nsamples = 'a.wav'\nloop = true\ngain = -30.0\nfade_in = 0.05\nfade_out = 0.1\noffset = [0.0, 0.1]\ntail = 'coin'
    commands = 'var l = [0, 1, 2]; set l[x] wind; bind pitch to l[1] + wind + wheel over 1/2 beat; bind volume to 127 - x / 4 over 80 ms'
    [sounds.coin]\nsamples = 'b.wav'\ngain = -30.0\ntune = 'chord'\npitch = [0.0, 7.0]
    [sounds.blast]\nlayers = ['coin', 'gun']\ncommands = 'run later(coin, beat)'
    [sounds.distant]\nextends = 'rain'\nbus = 'far'
    [instruments.sine]\nprogram = 0\nplayable = true\ngain = -24.0\nzones = [{ sample = 'a.wav', root = 60, loop = true }]
    [sequences.main]\nmidi = 'a.mid'\nscript = 'main.dsg'\nloop = true\n[sequences.other]\nmidi = 'a.mid'\nstems = { pad = 'pad.wav' }\ngain = -24.0\nscript = 'main.dsg'
    [samples.'pad.wav']\ncodec = 'stream'";

/// The main bank, and then those of its languages.
static BANKS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let midi = Midi::new().tempo(0.0, 417.0).notes(0.0, 0.5, 60..68).marker(2.0, "middle").note(0.0, 3.5, 50);
    let midi = midi.control(0.3, 20, 10).control(1.7, 20, 90).marker(3.0, "#chord F#m").end(4.0);
    let project =
        Project::new(TOML).midi("a.mid", &midi).wav("a.wav", &tone(200.0, 0.1)).wav("b.wav", &tone(330.0, 0.3));
    let project = project
        .wav("pad.wav", &tone(150.0, 1.0))
        .file("hum.dsg", "bind pitch to rpm * 10 + random(0, 50)\nmove 1 0 -1 over 0.3 s\nwhen x + random(0, 60) > 90 do volume random(90, 127)\non stop do sweep volume to 0 over 0.1 s");
    let project = project.file("lines.csv", "key,en\nline").wav("line-en.wav", &tone(330.0, 0.3));
    let project = project.wav("line-fr1.wav", &tone(440.0, 0.2)).wav("line-fr2.wav", &tone(550.0, 0.4));
    let built = project.file("main.dsg", "every bar do sweep tempo to 80 + x over 3 beats\nbind pan all to wind over 1 beat\ndefine later(what, grid)\nplay what on grid\nenddefine").build();
    [&built.bank].into_iter().chain(&built.languages).map(|bank| (**bank.bytes().unwrap()).as_ref().to_vec()).collect()
});

/// Once it has been loaded it is slow, and may not be read by the game's thread.
struct SlowReader(Cursor<Vec<u8>>, Arc<OnceLock<ThreadId>>);

impl Read for SlowReader {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if let Some(game) = self.1.get() {
            assert_ne!(*game, std::thread::current().id());
            std::thread::sleep(std::time::Duration::from_micros(300));
        }
        self.0.read(buffer)
    }
}

impl Seek for SlowReader {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(to)
    }
}

#[derive(Default)]
struct Model {
    /// Each sound that has been played and has yet to be refused or to end, and whether it has started.
    open: BTreeMap<u64, bool>,
    played: Vec<Sound>,
    x: u8,
    paused_buses: BTreeSet<&'static str>,
    errors_due: usize,
}

impl Model {
    /// Makes one call of any kind. Only a full queue may refuse it, and then it has no effect.
    fn call(&mut self, game: &Engine, roll: &mut impl FnMut(u64) -> u64) -> dalsegno::Result<()> {
        let (number, place) = (roll(9), [(); 3].map(|()| roll(400) as f32 / 100.0 - 2.0));
        let (near, far) = (format!("near{number}"), format!("far{number}"));
        let sound = *self.played.get(roll(self.played.len() as u64 + 1) as usize).unwrap_or(&Sound::from_bits(1 << 40));
        let (name, bus) = (
            ["shot", "line", "hum", "rain", "bed", "gun", "coin", "blast"][roll(8) as usize],
            ["sfx", "music"][roll(2) as usize],
        );
        let (time, grid) =
            (Time::Seconds(roll(30) as f64 / 100.0), [Grid::Now, Grid::BEAT, Grid::End][roll(3) as usize]);
        let sequence = ["main", "other"][roll(2) as usize];
        match roll(24) {
            0 | 1 => self.note(game.play(name)?),
            2 => {
                let play = Play::new(name).gain(place[0]).pitch(place[1]).from(time).with("rpm", place[2].abs());
                let play = [play.clone().fade(time), play.clone().looping(number < 2), play.next(grid)];
                self.note(game.play_with(play[roll(3) as usize].clone())?);
            }
            3 | 4 => self.note(game.play_on(name, &near)?),
            5 => game
                .move_emitter(&far, [500.0, 0.0, 0.0])
                .and_then(|()| game.play_on("distant", &far))
                .map(|it| self.note(it))?,
            6 if number < 3 => game.aim_emitter(&near, [place[0], place[1], 1.0]).expect("aims merge"),
            6 if number < 6 => game.occlude(&near, roll(3) as f32 / 2.0).expect("amounts merge"),
            7 if number < 3 => {
                game.send(&near, "ambience", [-9.0, f32::NEG_INFINITY][roll(2) as usize]).expect("sends merge")
            }
            8 if number < 2 => game.remove_listener(1)?,
            8 if number < 5 => {
                game.place_listener(1, Listener::new(place, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]).measuring_from([0.0; 3]))?
            }
            6 | 7 => game.move_emitter(&near, place).expect("moves merge"),
            8 => game.move_listener(place, [place[0], 0.0, -1.0], [0.0, 1.0, 0.0])?,
            9 => game.remove_emitter(&near).and(game.remove_emitter(&far))?,
            10 if number < 4 => game.set("wind", roll(128) as i32),
            10 => {
                self.x = roll(128) as u8;
                game.set("x", self.x.into());
            }
            11 if number < 3 => game.control(sound, SoundSetting::Gain(place[0]), time).expect("settings merge"),
            11 if number < 5 => game.seek_sound(sound, time)?,
            11 if number < 7 => game.set_local_float(sound, "rpm", place[0].abs())?,
            11 => game.set_local(sound, "rpm", roll(128) as i32),
            12 => game.stop(sound),
            13 => game.fade_out(name, time)?,
            14 => game.pause(sound).and(game.resume(name))?,
            15 if number < 2 => game.pause(bus).map(|()| _ = self.paused_buses.insert(bus))?,
            15 => game.resume(bus).map(|()| _ = self.paused_buses.remove(bus))?,
            16 if number < 4 => {
                game.set_bus_value("sfx", "sends.ambience", place[0] - 9.0, time).expect("settings merge")
            }
            16 => game.set_bus(bus, BusSetting::Gain(place[0]), time).expect("settings merge"),
            17 if number < 4 => game.snapshot("low", time)?,
            17 => game.release("low", time)?,
            18 => game.start_on(sequence, grid)?,
            19 => game.switch(Switch::to(sequence).on(grid).fade(time))?,
            20 if number < 3 => game.seek("main", time)?,
            20 if number < 6 => {
                game.play_note("sine", 60 + number as u8, 40 * roll(3) as u8, [time, Time::Default][roll(2) as usize])?
            }
            21 if number < 5 => {
                let batch = game.batch();
                let sound = batch.play(name)?;
                batch.submit_on("main", roll(120) as f64 / 4.0).map(|()| self.note(sound))?;
            }
            20 => game.call("main", "other")?,
            21 => game.goto("main", "middle")?,
            22 if number > 4 => game.set_language(["en", "fr"][number as usize % 2], "en")?,
            22 => game.silence("main", "1", number < 2).unwrap_or_default(),
            _ => {
                self.errors_due += 1;
                game.stop("not there");
            }
        }
        Ok(())
    }

    fn calls(&mut self, count: u64, game: &Engine, roll: &mut impl FnMut(u64) -> u64) {
        for _ in 0..count {
            self.call(game, roll).unwrap_or_else(|error| assert_eq!(error.kind(), ErrorKind::Full, "{error}"));
        }
    }

    fn note(&mut self, sound: Sound) {
        self.open.insert(sound.to_bits(), false);
        self.played.push(sound);
    }

    /// After the audio has caught up with the calls.
    fn check(&mut self, game: &Game) {
        while let Some(event) = game.poll() {
            let handle = event.sound.map(Sound::to_bits);
            match (event.kind, handle) {
                (EventKind::SoundStart, Some(handle)) => *self.open.get_mut(&handle).expect("it is open") = true,
                (EventKind::SoundEnd, Some(handle)) => assert_eq!(self.open.remove(&handle), Some(true)),
                (EventKind::SoundBlocked, Some(handle)) => assert_eq!(self.open.remove(&handle), Some(false)),
                (EventKind::Error, _) if event.reason.contains("no running player") => {}
                (EventKind::Error, _) if event.reason.contains("there is no") => self.errors_due -= 1,
                (EventKind::Error, _) => assert!(event.reason.contains("no room for"), "{event:?}"),
                _ => {}
            }
        }
        for sound in &self.played {
            let has_started = game.sound(*sound).map(|info| info.state != dalsegno::SoundState::Waiting);
            assert_eq!(has_started, self.open.get(&sound.to_bits()).copied());
        }
        assert!(self.open.values().filter(|started| **started).count() <= game.stats().sounds as usize);
        assert_eq!((self.errors_due, game.get("x"), game.stats().lost_events), (0, Some(self.x), 0));
        for bus in ["sfx", "music"] {
            assert_eq!(game.is_paused(bus), self.paused_buses.contains(bus));
        }
        assert_eq!(game.meter("far").unwrap().peak, [0.0; 2], "a distant sound is heard");
    }
}

/// Saves and restores, or reloads, on one frame.
fn disturb(game: &mut Game, roll: &mut impl FnMut(u64) -> u64) {
    tools::take_calls(&mut game.renderer);
    for _ in 0..=roll(2) {
        if roll(2) == 0 {
            let loaded_by = Arc::new(OnceLock::new());
            game.load_reader(SlowReader(Cursor::new(BANKS[0].clone()), loaded_by.clone())).unwrap();
            loaded_by.set(std::thread::current().id()).unwrap();
        } else {
            let save = game.save().unwrap();
            tools::take_calls(&mut game.renderer);
            game.restore(save.bytes().unwrap()).unwrap();
        }
    }
}

fn play(seed: u64) {
    let mut roll = dice(seed);
    let mut size = |small: u64| if roll(3) == 0 { 64 } else { 1 + roll(small) as u32 };
    let sizes = (size(12), size(12), size(3), size(5), 8 * size(4));
    let mut games = [(); 2].map(|()| {
        let game = Game::empty(|config| {
            (config.voices, config.sounds, config.players, config.emitters, config.queue) = sizes;
            (config.seed, config.dry, config.offline, config.events) = (seed, true, true, 1 << 14);
        });
        BANKS.iter().for_each(|bank| _ = game.load_bytes(bank.clone()).unwrap());
        (game, Model::default())
    });
    for turn in 0..40 {
        let (calls, calls_seed, quanta) = ([1, 3, 3, 60][roll(4) as usize], roll(1 << 30), 4 + roll(30) as usize);
        // A save may be made in the middle of a quantum, and after other calls on its frame.
        let (frames, last_calls) = (roll(2) * roll(128), roll(2) * roll(4));
        for (game, model) in &mut games {
            let roll = &mut dice(calls_seed);
            model.calls(calls, game, roll);
            game.pull(128 * quanta);
            model.check(game);
            let frame = tools::frame(&game.renderer) + frames;
            tools::run_until(&mut game.renderer, frame);
            model.calls(last_calls, game, roll);
        }
        let [(straight, _), (disturbed, _)] = &mut games;
        if roll(3) == 0 {
            disturb(disturbed, &mut roll);
        }
        // The cross-fade and the limiter's delay are passed over.
        let [one, other] = [&mut *straight, &mut *disturbed].map(|game| {
            game.pull(128 * 5);
            game.pulled.clear();
            game.pull(128 * 3);
            (game.stats().sounds, game.pulled.clone())
        });
        let apart: Vec<_> = one.1.iter().zip(&other.1).map(|(a, b)| a - b).collect();
        assert!(
            one.0 == other.0 && peak(&apart) < 1e-5,
            "turn {turn}: {} and {} sounds, {} apart",
            one.0,
            other.0,
            peak(&apart)
        );
    }
    for (game, model) in &mut games {
        game.stop("master");
        game.pull(48_000);
        model.check(game);
        assert_eq!((model.open.len(), game.stats().sounds, game.stats().voices, game.stats().players), (0, 0, 0, 0));
    }
}

#[test]
fn a_game_cannot_hurt_the_engine_through_saves_and_reloads() {
    let seeds = std::env::var("DALSEGNO_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let failed: Vec<_> = (0..seeds).filter(|seed| std::panic::catch_unwind(|| play(*seed)).is_err()).collect();
    assert_eq!(failed, [0; 0], "these seeds fail");
}
