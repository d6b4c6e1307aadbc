//! Audio that the game brings or takes: imports, a feed and a tap.

use dalsegno::{Engine, Feed, Import, Result, Tap};
use dalsegno_format::bank::Bank;
use dalsegno_tests::*;
use fastrand::Rng;

use super::calls::{IMPORT, emitter};

const SEQUENCE: &str = "jingle";
const FEED: &str = "chat";
/// Of the sound and the feed, and the frames in the feed's ring and the tap's.
const FRAMES: u32 = 16_000;

pub struct Outside {
    samples: Vec<f32>,
    midi: Vec<u8>,
    feed: Feed,
    tap: Tap,
    /// Whether a feed has taken more than its ring holds, and a tap has given more than silence.
    has_fed: bool,
    has_tapped: bool,
    written: usize,
}

impl Outside {
    pub fn new(engine: &Engine, bank: &Bank) -> Self {
        let instrument = bank.instruments.iter().find(|it| it.bank == 0).unwrap();
        let midi = Midi::new().program(0.0, instrument.program).notes(0.0, 0.5, [instrument.zones[0].keys[1]; 8]);
        let outside = Self {
            samples: (0..FRAMES / 2).map(|frame| (frame as f32 * 0.2).sin() / 4.0).collect(),
            midi: midi.bytes(),
            feed: load_feed(engine).unwrap(),
            tap: engine.tap("master", FRAMES).unwrap(),
            has_fed: false,
            has_tapped: false,
            written: 0,
        };
        outside.load_sound(engine).and(outside.load_sequence(engine)).unwrap();
        outside
    }

    /// Keeps the feed filled, but not always in time, and the tap drained. Now and then it makes a call.
    pub fn make_a_move(&mut self, engine: &Engine, dice: &mut Rng) {
        self.call(engine, dice).unwrap();
        self.written += self.feed.write(&self.samples);
        self.has_fed |= self.written > self.feed.capacity();

        let mut tapped = [0.0; 4096];
        match dice.bool() {
            true => _ = self.tap.read(&mut tapped),
            false => self.tap.spectrum(&mut tapped[..256]).unwrap(),
        }
        assert!(tapped.iter().all(|sample| sample.is_finite()));
        self.has_tapped |= peak(&tapped) > 0.001;
    }

    pub fn was_heard(&self) -> bool {
        self.has_fed && self.has_tapped
    }

    /// A save names the imports that were playing, so each is loaded again as soon as it has been unloaded.
    fn call(&mut self, engine: &Engine, dice: &mut Rng) -> Result<()> {
        match dice.u8(..48) {
            0 => self.load_sound(engine)?,
            1 => engine.unload(IMPORT).and_then(|()| self.load_sound(engine))?,
            2 => self.load_sequence(engine)?,
            3 => engine.unload(SEQUENCE).and_then(|()| self.load_sequence(engine))?,
            4 => (self.feed, self.written) = (load_feed(engine)?, 0),
            5 => self.tap = engine.tap(dice.choice(["master", "music", "sfx"]).unwrap(), FRAMES)?,
            6 | 7 => _ = engine.play_on(IMPORT, emitter(dice))?,
            8 | 9 => engine.start(SEQUENCE)?,
            10 | 11 => _ = engine.play_on(FEED, emitter(dice))?,
            12 => engine.stop(FEED),
            _ => {}
        }
        Ok(())
    }

    fn load_sound(&self, engine: &Engine) -> Result<()> {
        engine.load_sound(IMPORT, dalsegno::Audio::pcm_f32(&self.samples, FRAMES, 1)).map(drop)
    }

    fn load_sequence(&self, engine: &Engine) -> Result<()> {
        engine.load_sequence(SEQUENCE, &self.midi).map(drop)
    }
}

fn load_feed(engine: &Engine) -> Result<Feed> {
    engine.load_feed(Import::named(FEED).bus("voice"), FRAMES, 1, FRAMES)
}
