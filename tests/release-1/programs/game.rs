// A game in Rust. With release 1 it made `every.save` and `recording.timeline`.

use dalsegno::{BusSetting, Config, Engine, EventKind, Grid, Position, Renderer, Switch, Time};

pub struct Played {
    /// Interleaved stereo at 8 kHz, from the engine's frame 0.
    pub heard: Vec<f32>,
    pub save: Vec<u8>,
    pub recording: String,
    /// The frame and name of each sequence that started.
    pub started: Vec<(u64, String)>,
}

fn listen(renderer: &mut Renderer, heard: &mut Vec<f32>, frames: usize) {
    let from = heard.len();
    heard.resize(from + 2 * frames, 0.0);
    renderer.render(&mut heard[from..]);
}

pub fn play(bank: &[u8]) -> dalsegno::Result<Played> {
    let mut config = Config::default();
    (config.rate, config.seed, config.offline) = (8000, 5, true);
    let (engine, mut renderer) = Engine::new(&config)?;
    let mut heard = Vec::new();
    engine.load_bytes(bank.to_vec())?;

    let batch = engine.batch();
    batch.start("main")?;
    batch.start_on("drone", Grid::Now)?;
    batch.move_listener([0.0, 0.0, 1.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0])?;
    batch.move_emitter("car", Position::moving([-6.0, 0.0, -3.0], [4.0, 0.0, 0.0]))?;
    let motor = batch.play_on("motor", "car")?;
    for bed in ["bed", "wood", "wind"] {
        batch.play(bed)?;
    }
    batch.submit()?;
    listen(&mut renderer, &mut heard, 4096);
    engine.set("danger", 80);
    engine.set_local(motor, "rpm", 90);
    engine.pause("menu")?;
    listen(&mut renderer, &mut heard, 4096);
    engine.play("line")?;
    engine.set("place", 1);
    engine.snapshot("under", Time::Default)?;
    engine.set_bus("ambience", BusSetting::Gain(-3.0), Time::Seconds(1.0))?;
    listen(&mut renderer, &mut heard, 640);

    let pending = engine.save()?;
    engine.record()?;
    listen(&mut renderer, &mut heard, 8192);
    let save = pending.bytes().unwrap_or_default().to_vec();
    engine.fade_out(motor, Time::Beats(1.0))?;
    engine.switch(Switch::to("battle").on(Grid::BEAT).at("top"))?;
    engine.release("under", std::time::Duration::from_millis(200))?;
    listen(&mut renderer, &mut heard, 8192);

    let recording = engine.stop_recording()?;
    let events = std::iter::from_fn(|| engine.poll()).filter(|event| event.kind == EventKind::SequenceStart);
    let started = events.map(|event| (event.frame, event.name)).collect();
    heard.drain(..2 * renderer.latency() as usize);
    Ok(Played { heard, save, recording, started })
}
