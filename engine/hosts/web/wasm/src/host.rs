//! An engine with its renderer, driven by the page's calls.

use std::ops::Range;
use std::sync::Arc;

use dalsegno::{Audio, Engine, Event, LogCallback, Parts, Renderer, RestoreOptions};

use crate::arguments::{config, import, layout, samples};
use crate::controls::carry_out;
use crate::notes::Notes;
use crate::pending::Pending;
use crate::readings::Readings;
use crate::refusal::Outcome;
use crate::rings::{Rings, TAP_FRAMES};
use crate::sounds::Sounds;
use crate::value::Value;

pub struct Host {
    pub engine: Engine,
    pub renderer: Renderer,
    sounds: Sounds,
    readings: Readings,
    pending: Pending,
    rings: Rings,
    event: Event,
    /// The serial of the latest call.
    seen: u64,
}

/// A bank, where it lies in the message that brought it.
struct Part(Arc<Vec<u8>>, Range<usize>);

impl AsRef<[u8]> for Part {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Host {
    pub fn new(options: &Value, output: &Value, log: LogCallback) -> Outcome<Self> {
        let config = config(options)?;
        let (engine, mut renderer) = Engine::new(&config)?;
        renderer.set_output_speakers(layout(output)?);
        engine.set_log(Some(log));
        let (sounds, readings) = (Sounds::new(config.queue), Readings::new(&[]));
        let (pending, rings, event, seen) = Default::default();
        Ok(Self { engine, renderer, sounds, readings, pending, rings, event, seen })
    }

    /// Carries out one of the calls in `message`. Those that the page waits for get a reply.
    pub fn obey(&mut self, serial: u64, call: &Value, message: &Arc<Vec<u8>>, notes: &mut Notes) -> Outcome {
        let (engine, [a, b, c, d, e, f]) = (&self.engine, [1, 2, 3, 4, 5, 6].map(|index| call.at(index)));
        self.seen = serial;
        match call.at(0).name()? {
            "batch" => self.submit(serial, a.list()?, b, c, notes)?,
            "load" => {
                let bytes = a.bytes()?;
                let start = bytes.as_ptr().addr() - message.as_ptr().addr();
                let id = engine.load_bytes(Part(message.clone(), start..start + bytes.len()))?;
                let entries = engine.list(Some(id.into()))?;
                self.list(notes)?.reply(serial).text(entries.first().map_or("", |bank| &bank.name)).end();
            }
            "loadSound" => {
                let samples = samples(c)?;
                let mut audio = Audio::pcm_f32(&samples, d.word()?, e.word()?);
                if f.given().is_some() {
                    audio = audio.loop_points(f.at(0).word()?..f.at(1).word()?);
                }
                engine.load_sound(import(a, b)?, audio)?;
                self.list(notes)?.reply(serial).end();
            }
            "loadFeed" => {
                self.rings.feeds.push((serial, engine.load_feed(import(a, b)?, c.word()?, d.word()?, e.word()?)?, 0));
                self.list(notes)?.reply(serial).end();
            }
            "unload" => {
                engine.unload(a.name()?)?;
                self.list(notes)?.reply(serial).end();
            }
            "tap" => self.rings.taps.push((serial, engine.tap(a.name()?, TAP_FRAMES as u32)?)),
            "write" => self.rings.write(a.count()?, &samples(b)?),
            "close" => self.rings.close(a.count()?),
            "save" => self.pending.saves.push((serial, engine.save()?)),
            "forecast" => self.pending.forecasts.push((serial, engine.forecast(a.number()?)?, false)),
            "restore" => {
                let keep =
                    b.list()?.iter().try_fold(RestoreOptions::default(), |it, bus| Outcome::Ok(it.keep(bus.name()?)));
                engine.restore_with(a.bytes()?, &keep?)?;
                notes.reply(serial).end();
            }
            "watch" => {
                for sound in a.list()? {
                    self.sounds.watch(self.sounds.sound(sound)?, engine.clock().rendered);
                }
            }
            "record" => engine.record()?,
            "takeRecording" => engine.take_recording().map(|text| _ = notes.reply(serial).text(&text).end())?,
            "stopRecording" => engine.stop_recording().map(|text| _ = notes.reply(serial).text(&text).end())?,
            "isPaused" => {
                let is_paused = engine.is_paused(self.sounds.target(a)?);
                notes.reply(serial).flag(is_paused).end();
            }
            "reportNotes" => engine.report_notes(parts(a)?, b.flag()?)?,
            "measureLoudness" => engine.measure_loudness(a.flag()?)?,
            "setSpeakers" => engine.set_speakers(layout(a)?)?,
            "setExtraLatency" => engine.set_extra_latency(a.number()?)?,
            "flush" => {
                self.report(notes);
                notes.reply(serial).end();
            }
            _ => carry_out(engine, call, &mut self.sounds, notes)?,
        }
        Ok(())
    }

    /// As in a batch of the engine's own, a call that is refused does not hold up the others.
    fn submit(&mut self, serial: u64, calls: &[Value], player: &Value, when: &Value, notes: &mut Notes) -> Outcome {
        let batch = self.engine.batch();
        for call in calls {
            if let Err(refusal) = carry_out(&batch, call, &mut self.sounds, notes) {
                notes.refusal(serial, call.at(0).name()?, &refusal);
            }
        }
        Ok(match (player.given(), when.given()) {
            (Some(player), _) => batch.submit_on(player.name()?, when.number()?),
            (None, Some(frame)) => batch.submit_at(frame.count()?),
            (None, None) => batch.submit(),
        }?)
    }

    /// Tells of all that is loaded now.
    fn list<'a>(&mut self, notes: &'a mut Notes) -> Outcome<&'a mut Notes> {
        let entries = self.engine.list(None)?;
        self.readings = Readings::new(&entries);
        notes.begin("entries").list();
        entries.iter().for_each(|entry| notes.entry(entry));
        Ok(self.report_state(notes.end().end()))
    }

    fn report_state<'a>(&mut self, notes: &'a mut Notes) -> &'a mut Notes {
        notes.begin("state").record().numbers("seen latency", &[self.seen as f64, self.renderer.latency().into()]);
        self.readings.report(&self.engine, notes);
        self.sounds.report(&self.engine, self.engine.clock().rendered, notes.text("sounds"));
        notes.end().end()
    }

    /// Tells of all that has come of rendering since the last time.
    pub fn report(&mut self, notes: &mut Notes) {
        self.report_state(notes);
        while self.engine.poll_into(&mut self.event) {
            notes.begin("event").event(&self.event).end();
        }
        self.pending.report(notes);
        self.rings.report(notes);
    }
}

fn parts<'a>(value: &Value<'a>) -> Outcome<Parts<'a>> {
    Ok(match value {
        Value::Nothing => Parts::All,
        Value::Number(_) => Parts::Channel(value.whole(u16::MAX.into())? as u16),
        _ => value.name()?.into(),
    })
}
