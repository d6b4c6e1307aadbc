//! The calls of a restless game, on whatever a bank has.

use dalsegno::{Engine, Grid, Listener, Play, Result, Sound, SoundSetting, Time};
use dalsegno_format::bank::{Bank, Knob};
use fastrand::Rng;

/// A sound from outside the bank, since some demos have none of their own.
pub const IMPORT: &str = "laser";

pub struct Caller<'a> {
    bank: &'a Bank,
    /// The latest sounds that were played with options. Many have ended, or were lost in a restore.
    held: [Option<Sound>; 4],
}

impl<'a> Caller<'a> {
    pub fn new(bank: &'a Bank) -> Self {
        Self { bank, held: [None; 4] }
    }

    /// One of the everyday calls, and one of the rest.
    pub fn make_a_move(&mut self, engine: &Engine, dice: &mut Rng) {
        self.everyday(engine, dice).unwrap();
        match dice.u8(..4) {
            0 => self.one_sound(engine, dice),
            1 => self.music(engine, dice),
            2 => self.scene(engine, dice),
            _ => self.values(engine, dice),
        }
        .unwrap();
    }

    fn everyday(&self, engine: &Engine, dice: &mut Rng) -> Result<()> {
        let (emitter, register, value) = (emitter(dice), dice.choice(&self.bank.registers).unwrap(), value(dice));
        match (dice.u8(..37), self.sound(dice)) {
            (0, _) => engine.pause("main")?,
            (1..=4, _) => engine.resume("main")?,
            (5, _) => engine.stop("main"),
            (6..=8, _) => engine.start("main")?,
            (9..=13, Some(sound)) => _ = engine.play_on(sound, emitter)?,
            (14..=18, Some(sound)) => engine.stop(sound),
            (19, Some(_)) => engine.remove_emitter(emitter)?,
            (20..=22, _) => engine.move_emitter(emitter, [value, 0.0, 1.0])?,
            _ if register.local => engine.set_local(emitter, register.name.text(), value as i32),
            _ => engine.set(register.name.text(), value as i32),
        }
        Ok(())
    }

    fn one_sound(&mut self, engine: &Engine, dice: &mut Rng) -> Result<()> {
        let settings = [
            SoundSetting::Gain(between(dice, -60.0, 12.0)),
            SoundSetting::Pitch(between(dice, -24.0, 24.0)),
            SoundSetting::Pan(between(dice, -1.0, 1.0)),
            SoundSetting::Lowpass(between(dice, 100.0, 20_000.0)),
        ];
        let (slot, name) = (dice.usize(..self.held.len()), self.sound(dice).unwrap_or(IMPORT));
        match (dice.u8(..4), self.held[slot]) {
            (0 | 1, Some(sound)) => engine.control(sound, dice.choice(settings).unwrap(), time(dice)),
            (2, Some(sound)) => engine.seek_sound(sound, Time::Seconds(dice.f64() * 3.0)),
            (_, before) => {
                self.held[slot] = Some(engine.play_with(self.options(name, dice))?);
                before.map_or(Ok(()), |sound| engine.fade_out(sound, time(dice)))
            }
        }
    }

    fn options(&self, sound: &'a str, dice: &mut Rng) -> Play<'a> {
        (0..3).fold(Play::new(sound), |play, _| match dice.u8(..10) {
            0 => play.gain(between(dice, -24.0, 6.0)),
            1 => play.pitch(between(dice, -12.0, 12.0)),
            2 => play.pan(between(dice, -1.0, 1.0)),
            3 => play.lowpass(between(dice, 100.0, 8000.0)),
            4 => play.from(Time::Seconds(dice.f64())),
            5 => play.fade(time(dice)),
            6 => play.looping(dice.bool()),
            7 => play.next(dice.choice([Grid::BEAT, Grid::BAR]).unwrap()),
            8 if let Some(local) = self.bank.registers.iter().find(|it| it.local) => {
                play.with(local.name.text(), value(dice))
            }
            _ => play.on(emitter(dice)),
        })
    }

    fn music(&self, engine: &Engine, dice: &mut Rng) -> Result<()> {
        let instrument = dice.choice(&self.bank.instruments).unwrap();
        match dice.u8(..8) {
            0 => {
                engine.start("main")?;
                let to = [Time::Seconds(dice.f64() * 30.0), Time::Bars(dice.f64() * 8.0)];
                engine.seek("main", dice.choice(to).unwrap())
            }
            1..=3 if let Some(zone) = dice.choice(&instrument.zones) => {
                let (key, velocity) = (dice.u8(zone.keys[0]..=zone.keys[1]), zone.velocities[1]);
                engine.play_note(instrument.name.text(), key, velocity, time(dice))
            }
            4 | 5 => engine.fade_out(instrument.name.text(), time(dice)),
            _ => {
                let (player, batch) = (dice.choice(["main", "metronome"]).unwrap(), engine.batch());
                let register = self.bank.registers.iter().find(|it| !it.local).unwrap();
                batch.set(register.name.text(), value(dice) as i32);
                batch.play(IMPORT)?;
                let count = engine.song(player).map_or(0.0, |song| song.count);
                engine.start(player)?;
                batch.submit_on(player, count + f64::from(dice.u8(..16)) / 2.0)
            }
        }
    }

    fn scene(&self, engine: &Engine, dice: &mut Rng) -> Result<()> {
        let (emitter, turn) = (emitter(dice), between(dice, 0.0, std::f32::consts::TAU));
        let (forward, place) = ([turn.sin(), 0.0, turn.cos()], [(); 3].map(|()| between(dice, -20.0, 20.0)));
        let listener = Listener::new(place, forward, [0.0, 1.0, 0.0]);
        // The last four, since an emitter can have no more sends than that. A demo's own buses come last.
        let room = self.bank.buses[self.bank.buses.len() - dice.usize(1..=4)].name.text();
        match dice.u8(..7) {
            0 => engine.aim_emitter(emitter, forward),
            1 => engine.occlude(emitter, dice.f32()),
            2 => engine.send(emitter, room, between(dice, -24.0, 0.0)),
            3 => engine.send(emitter, room, f32::NEG_INFINITY),
            4 => engine.place_listener(dice.u8(..4), listener),
            5 => engine.place_listener(dice.u8(..4), listener.measuring_from([0.0; 3])),
            _ => engine.remove_listener(dice.u8(1..4)),
        }
    }

    /// A register's fraction, or an effect's setting from anywhere in its range.
    fn values(&self, engine: &Engine, dice: &mut Rng) -> Result<()> {
        let register = dice.choice(&self.bank.registers).unwrap();
        match (dice.u8(..4), dice.choice(knobs(self.bank))) {
            (0, Some((bus, knob))) => {
                let value = between(dice, knob.setting.least, knob.setting.most);
                engine.set_bus_value(bus, knob.name.text(), value, time(dice))
            }
            (1, Some((bus, knob))) => engine.set_bus_value(bus, knob.name.text(), knob.value, time(dice)),
            _ if register.local => engine.set_local_float(emitter(dice), register.name.text(), value(dice)),
            _ => engine.set_float(register.name.text(), value(dice)),
        }
    }

    fn sound(&self, dice: &mut Rng) -> Option<&'a str> {
        dice.choice(&self.bank.sounds).map(|sound| sound.name.text())
    }
}

/// Each setting of an effect, and each send, with its bus.
pub fn knobs(bank: &Bank) -> Vec<(&str, &Knob)> {
    let buses = bank.buses.iter().zip(&bank.indexes.knobs);
    buses.flat_map(|(bus, knobs)| knobs.iter().map(|knob| (bus.name.text(), knob))).collect()
}

pub fn emitter(dice: &mut Rng) -> &'static str {
    dice.choice(["a", "b", "c"]).unwrap()
}

/// For a register. Most scores turn on small numbers.
fn value(dice: &mut Rng) -> f32 {
    dice.choice([2.0, 8.0, 128.0]).unwrap() * dice.f32()
}

fn time(dice: &mut Rng) -> Time {
    let length = dice.f64() * 2.0;
    dice.choice([Time::Default, Time::Seconds(length), Time::Beats(length)]).unwrap()
}

fn between(dice: &mut Rng, least: f32, most: f32) -> f32 {
    (least + (most - least) * dice.f32()).min(most)
}
