//! A demo playing beside a metronome, with every sample and event checked.

use dalsegno::Layout;
use dalsegno_format::event::EventKind;
use dalsegno_format::name::NameId;
use dalsegno_perform::{Input, Operation, Rig};
use dalsegno_tests::*;

/// The metronome's beat: 437,956 microseconds, in thousandths of a frame.
const BEAT: u64 = 437_956 * 48;

pub struct Game {
    pub rig: Rig,
    pub input: Input,
    pub loudest: f32,
    demo: String,
    now: u64,
    /// The frame on which the metronome would have begun, had nothing been restored; and that and `now` when saved.
    began: u64,
    saved: Option<(u64, u64)>,
    beats: u64,
}

impl Game {
    pub fn new(demo: &str) -> Self {
        let load = |built: dalsegno_author::build::Built| Input::bytes(demo, built.bytes().to_vec()).unwrap();
        let input = load(built(&in_repository(&format!("soundbanks/{demo}")), &Default::default()));
        let metronome = Project::new("[bank]\nname = 'clock'\n[sequences.metronome]\nmidi = 'beat.mid'\nloop = true");
        let metronome = load(metronome.midi("beat.mid", &Midi::new().tempo(0.0, 137.0).end(1.0)).build());
        let mut config = dalsegno::Config::default();
        (config.offline, config.quality) = (true, Some(dalsegno::Quality::Linear));
        let mut rig = Rig::new(&config, Some(|work| assert_no_alloc::assert_no_alloc(work))).unwrap();
        rig.watch().unwrap();
        for input in [metronome, input.clone()] {
            rig.carry_out(&Operation::Load(Box::new(input))).unwrap();
        }
        for player in ["main", "metronome"] {
            rig.engine.start(player).unwrap();
        }
        Self { rig, input, loudest: 0.0, demo: demo.into(), now: 0, began: 0, saved: None, beats: 0 }
    }

    pub fn reload(&mut self) {
        self.rig.carry_out(&Operation::Load(Box::new(self.input.clone()))).unwrap();
    }

    pub fn save(&mut self) {
        self.rig.carry_out(&Operation::Save("slot".into())).unwrap();
        self.saved = Some((self.began, self.now));
    }

    /// Goes back to the save, if there is one, on all but these buses. The metronome is on `music`.
    pub fn restore(&mut self, keep: &[&str]) {
        let Some((began, then)) = self.saved else { return };
        self.rig.carry_out(&Operation::Restore("slot".into(), keep.iter().copied().map(NameId::of).collect())).unwrap();
        if !keep.contains(&"music") {
            self.began = began + (self.now - then);
        }
    }

    pub fn set_speakers(&mut self, speakers: Layout) {
        self.rig.carry_out(&Operation::Speakers(speakers)).unwrap();
        self.rig.renderer.set_output_speakers(speakers);
    }

    /// Plays half of a forecast, which goes stale if the music departs from it.
    pub fn play_as_forecast(&mut self) {
        let forecast = self.rig.engine.forecast(1.0).unwrap();
        self.play(188);
        assert!(forecast.events().unwrap().iter().any(|event| event.kind == dalsegno::EventKind::Beat));
        assert!(!forecast.is_stale(), "{}: the forecast of {:?} was wrong", self.demo, forecast.frames());
    }

    /// Plays whole quanta, and gives their peak.
    pub fn play(&mut self, quanta: usize) -> f32 {
        let (mut block, mut loudest) = ([0.0; 8 * 128], 0.0_f32);
        let block = &mut block[..128 * self.rig.renderer.channels()];
        for _ in 0..quanta {
            assert_no_alloc::assert_no_alloc(|| self.rig.renderer.render(block));
            assert!(block.iter().all(|sample| sample.abs() <= 1.0));
            loudest = loudest.max(peak(block));
        }
        self.now += 128 * quanta as u64;
        for event in self.rig.events() {
            assert!(!matches!(event.kind, EventKind::Error(_)), "{}: {event:?}", self.demo);
            if matches!(event.kind, EventKind::Beat { .. }) && event.player == Some(NameId::of("metronome")) {
                let past_the_beat = (event.frame - self.began) * 1000 % BEAT;
                assert!(past_the_beat.min(BEAT - past_the_beat) <= 500, "{}: the beat drifted: {event:?}", self.demo);
                self.beats += 1;
            }
        }
        while self.rig.engine.poll().is_some() {}
        self.loudest = self.loudest.max(loudest);
        loudest
    }

    /// Whether the metronome has been beating throughout.
    pub fn has_kept_time(&self) -> bool {
        self.beats > self.now * 900 / BEAT
    }
}
