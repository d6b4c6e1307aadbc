//! A recording replays to the very samples that were heard.

use dalsegno::{BusSetting, ErrorKind, Grid, Id, Play, Position, Quality, Sound, SoundSetting, Switch, Time};
use dalsegno_perform::{Input, Performance, Timeline};

use super::*;

const EMITTERS: [&str; 8] =
    ["troll", "on", "a \"b\" \\u{41} // c", "#0123456789abcdef", "@1", "", "e\u{301}\n“ｘ”", "a.b=c,"];

/// Makes one call of any kind. Some are refused, and some name what is not there.
pub(super) fn call_at_random(engine: &Engine, roll: &mut impl FnMut(u64) -> u64) {
    let batch = engine.batch();
    let emitter = EMITTERS[roll(8) as usize];
    let handle = Sound::from_bits(roll(40));
    let mut float = || (roll(1 << 24) as f32 / 1e6 - 8.0) * [1.0, 1e-9, 1e-40][roll(3) as usize];
    let [here, there] = [(); 2].map(|()| [float(), float(), float()]);
    let length = roll(1000) as f64 / 997.0;
    let time = [Time::Default, Time::Seconds(length), Time::Beats(1.0 / 3.0), Time::Bars(length)][roll(4) as usize];
    let grids = [Grid::Now, Grid::BEAT, Grid::Bars(2), Grid::AnyMarker, Grid::Marker("middle".into()), Grid::End];
    let (grid, sequence) = (grids[roll(6) as usize], ["main", "other"][roll(2) as usize]);
    let registers = ["x", "place", "odd \"name\".é", "not there"];
    match roll(22) {
        0 | 1 => batch.set(registers[roll(4) as usize], roll(4) as i32),
        2 => batch.set_local(handle, "rpm", roll(128) as i32),
        3 => batch.set_local(emitter, "rpm", roll(128) as i32),
        4 => batch.stop(handle),
        kind => drop(match kind {
            5 if length < 0.3 => batch.play("shot").map(drop),
            5 if length < 0.6 => {
                let play = Play::new("hum").gain(here[0]).pitch(here[1]).from(time).fade(time).looping(false);
                batch.play_with(play.next(grid).with("rpm", here[2])).map(drop)
            }
            5 if length < 0.8 => batch.control(handle, SoundSetting::Pitch(here[0]), time),
            5 => batch.seek_sound(handle, time),
            6 => batch.play_on("hum", emitter).map(drop),
            7 => batch.play_on("shot", Id::from_bits(roll(3))).map(drop),
            8 => batch.move_emitter(emitter, here),
            9 => batch.move_emitter(emitter, Position::moving(here, there)),
            10 => batch.remove_emitter(emitter),
            11 => batch.move_listener(here, there, [0.0, 1.0, 0.0]),
            12 => batch.set_bus("music", BusSetting::Gain(here[0]), time),
            13 => batch.set_bus("sfx", BusSetting::Reverb(length as f32), time),
            14 => batch.snapshot("muffled", time),
            15 => batch.release("muffled", time),
            16 => batch.switch(Switch::to(sequence).on(grid).fade(time).at_same().player("main")),
            17 => batch.switch(Switch::to("main").on(grid).via("other").at("middle")),
            18 => batch.start_on(sequence, grid).and(batch.silence("main", "lead", roll(3) == 0)),
            19 => batch.call("main", "other").and(batch.goto("main", "middle")),
            20 => batch.pause(handle).and(batch.resume("hum")),
            _ => batch.fade_out(emitter, time),
        }),
    }
    batch.submit_at(if roll(4) == 0 { engine.clock().rendered + roll(5000) } else { 0 }).ok();
}

/// Checks that `recording` gives what was pulled from the engine, from the frame on which it began.
#[track_caller]
pub(super) fn assert_replays(recording: &str, pulled: &[f32], latency: u32, folder: &Project) {
    std::fs::write(folder.path("game.timeline"), recording).unwrap();
    let timeline = Some(or_fail(Timeline::read(&folder.path("game.timeline"))));
    let options =
        Options { timeline, guard: Some(|work| assert_no_alloc::assert_no_alloc(work)), ..Options::default() };
    let replay = or_fail(dalsegno_perform::render(&Input::bytes("game.dsb", bank()).unwrap(), &options)).samples;
    let origin = recording.split("engine's frame ").nth(1).and_then(|rest| rest.split('.').next()).unwrap();
    let speakers =
        dalsegno::Layout::NAMED.iter().find(|(name, _)| recording.contains(&format!("engine speakers {name}")));
    let channels = speakers.map_or(2, |(_, layout)| layout.channels());
    let heard = &pulled[channels * (origin.parse::<usize>().unwrap() + latency as usize)..];
    let shared = heard.len().min(replay.len());
    assert!(shared + channels * (128 + latency as usize) > replay.len(), "the replay is longer than what was heard");
    assert_same_bits(&heard[..shared], &replay[..shared]);
}

fn play_at_random(game: &mut Game, seed: u64, calls: usize) {
    let mut roll = dice(seed);
    for _ in 0..calls {
        call_at_random(game, &mut roll);
        game.pull(roll(700) as usize);
    }
}

#[test]
fn every_call_and_setting_replays_with_restores_and_other_banks() {
    let changed = project().wav("hum.wav", &tone(300.0, 0.1)).build().bytes().to_vec();
    let extra = Project::new("[bank]\nname = 'an \"extra\"'\n[sounds.high]\nsamples = 'high.wav'\nloop = true");
    let extra = extra.wav("high.wav", &tone(1000.0, 0.1)).build().bytes().to_vec();
    let folder = Project::empty().file("changed.dsb", &changed).file("more banks/extra.dsb", extra);
    let mut game = Game::empty(|config| {
        (config.rate, config.seed, config.voices, config.quality) = (44_100, u64::MAX - 1, 6, Some(Quality::Cubic));
    });
    game.record().unwrap();
    game.pull(300);
    game.load_bytes(bank()).and(game.start("main")).unwrap();
    play_at_random(&mut game, 1, 200);
    let (save, mut text) = (game.save().unwrap(), game.take_recording().unwrap());
    let extra = game.load(folder.path("more banks/extra.dsb")).unwrap();
    game.play("high").unwrap();
    play_at_random(&mut game, 2, 100);
    game.load_bytes(changed).unwrap();
    play_at_random(&mut game, 3, 100);
    game.unload(extra).and(game.restore(save.bytes().unwrap())).unwrap();
    play_at_random(&mut game, 4, 100);
    text += &game.stop_recording().unwrap();
    assert_replays(&text, &game.pulled, game.renderer.latency(), &folder);
}

#[test]
fn a_recording_begun_late_replays_and_so_does_the_next() {
    let mut game = Game::new();
    game.start("main").unwrap();
    for seed in 0..4 {
        play_at_random(&mut game, seed, 100);
        game.load_bytes(bank()).and(game.record()).unwrap();
        assert_eq!(game.record().unwrap_err().kind(), ErrorKind::Recording);
        play_at_random(&mut game, seed + 10, 100);
        let text = game.stop_recording().unwrap();
        assert_replays(&text, &game.pulled, game.renderer.latency(), &Project::empty());
    }
}

#[test]
fn beginning_late_keeps_the_beat_and_does_not_click() {
    let mut game = Game::new();
    game.start("main").and(game.silence("main", "lead", true)).and(game.play("hum")).unwrap();
    game.pull(30_100);
    game.record().unwrap();
    game.pull(50_000);
    assert!(game.events(EventKind::Beat).iter().map(|event| event.frame).eq([0, 24_000, 48_000, 72_000]));
    let left = game.left();
    assert_eq!(clicks(&left[100..]), [0; 0]);
    assert_near(level(&left[32_000..]), level(&left[..30_000]), 0.1);
}

#[test]
fn a_recording_plays_on_a_changed_score_with_a_warning() {
    let mut game = Game::new();
    game.record().and(game.play("hum")).unwrap();
    game.pull(9600);
    let timeline = Some(or_fail(Timeline::parse("game.timeline", &game.stop_recording().unwrap())));
    let changed = project().wav("hum.wav", &tone(300.0, 0.1)).build().bytes().to_vec();
    let (input, options) = (Input::bytes("changed", changed).unwrap(), Options { timeline, ..Options::default() });
    assert!(shown(or_fail(Performance::new(&input, &options)).warnings()).contains("not the bank that was recorded"));
    let left: Vec<_> = or_fail(dalsegno_perform::render(&input, &options)).samples.into_iter().step_by(2).collect();
    assert_near(pitch(&left), 300.0, 0.5);
}

/// `DALSEGNO_RECORDINGS=300` makes it long.
#[test]
fn offline_recordings_with_streams_and_reloads_replay() {
    let folder = Project::empty().file("extra.dsb", super::threads::extra("stream"));
    for seed in 0..std::env::var("DALSEGNO_RECORDINGS").map_or(6, |count| count.parse().unwrap()) {
        let (mut game, mut roll) = (Game::empty(|config| (config.offline, config.streams) = (true, 3)), dice(seed));
        game.load_bytes(bank()).and(game.load(folder.path("extra.dsb"))).and(game.play("high")).unwrap();
        game.pull(roll(2) as usize * 9000);
        let mut save = game.record().and(game.save()).unwrap();
        for _ in 0..60 {
            game.pull(128 + roll(1500) as usize);
            match roll(9) {
                0..=2 => game.load(folder.path("extra.dsb")).map(drop),
                3 => game.play("high").map(drop).or(game.load_bytes(bank()).map(drop)),
                4 => game.unload("extra").or(Ok(())),
                5 => game.save().map(|new| save = new),
                6 => game.restore(save.bytes().unwrap()),
                _ => {
                    call_at_random(&game, &mut roll);
                    Ok(())
                }
            }
            .unwrap();
        }
        assert_eq!(game.events(EventKind::Starved), [], "seed {seed}");
        assert_replays(&game.stop_recording().unwrap(), &game.pulled, game.renderer.latency(), &folder);
    }
}

#[test]
fn in_real_time_a_recording_begun_in_the_middle_of_streams_replays() {
    let folder = Project::empty().file("extra.dsb", super::threads::extra("stream"));
    let mut game = Game::empty(|config| config.pumped = true);
    game.load_bytes(bank()).and(game.load(folder.path("extra.dsb"))).unwrap();
    let first = game.play("high").unwrap();
    for buffer in 0..100 {
        match buffer {
            // The voices that go on then have other slots than a fresh engine gives them.
            5 | 30 => game.play("high").map(drop).unwrap(),
            35 => game.stop(first),
            70 => game.record().unwrap(),
            _ => {}
        }
        game.pull(1024);
        game.pump();
    }
    assert_replays(&game.stop_recording().unwrap(), &game.pulled, game.renderer.latency(), &folder);
}

#[test]
fn a_recording_has_no_gap_however_many_writes_wait() {
    let mut game = Game::new();
    game.record().and(game.play("hum")).unwrap();
    for (rounds, writes) in [(1, 30_000), (1000, 100)] {
        for round in 0..rounds {
            (0..writes).for_each(|sound| game.set_local(dalsegno::Sound::from_bits(sound), "rpm", round % 100));
            game.resume("hum").unwrap();
        }
        game.pull(2400);
    }
    let recording = game.stop_recording().unwrap();
    assert_eq!(recording.matches(".rpm").count(), 130_000);
    assert_replays(&recording, &game.pulled, game.renderer.latency(), &Project::empty());
}

/// So many frames of a game with 30 moving emitters, as a recording has them.
fn moving_emitters(frames: u64) -> String {
    let moves =
        (0..frames * 30).map(|it| format!("{}f move enemy{} {} 0.84743375 2.377462\n", it / 30 * 800, it % 30, it % 7));
    format!("engine version 1\n0f play hum on enemy7\n{}", moves.collect::<String>())
}

#[test]
fn a_long_recording_replays_in_memory_that_does_not_grow() {
    if !is_alone() {
        return;
    }
    let input = Input::bytes("game.dsb", bank()).unwrap();
    let most_memory = |frames| {
        let folder = Project::empty().file("long.timeline", moving_emitters(frames));
        let (before, mut most, mut loudest) = (memory_in_use(), 0, 0.0_f32);
        let timeline = Some(or_fail(Timeline::read(&folder.path("long.timeline"))));
        let options = Options { timeline, seconds: Some(frames as f64 / 60.0), ..Options::default() };
        let mut sink = |samples: &[f32]| {
            (most, loudest) = (most.max(memory_in_use()), peak(samples));
            Ok(())
        };
        or_fail(Performance::new(&input, &options)).render(&mut sink, None).unwrap();
        assert!(loudest > 0.01);
        most - before
    };
    let (short, long) = (most_memory(1000), most_memory(6000));
    assert!(long < short + (512 << 10), "{short} {long}");
}

#[test]
fn a_long_file_plays_and_is_blamed_as_the_same_text_is_in_memory() {
    let (text, input) = (moving_emitters(1000), Input::bytes("game.dsb", bank()).unwrap());
    for ending in ["", "0.5 stop hum\n", "799999f stop hum fade 1 s\nengine seed 3", "800000f plya hum\n", "x play\n"] {
        let text = text.clone() + ending;
        let folder = Project::empty().file("t", text.replace('\n', "\r\n"));
        let name = folder.path("t").display().to_string();
        let [file, memory] = [Timeline::read(&folder.path("t")), Timeline::parse(&name, &text)].map(|timeline| {
            let (timeline, set) = (Some(timeline?), vec![("x".to_owned(), "1".to_owned())]);
            let options = Options { timeline, set, seconds: Some(17.0), rate: Some(48_000), ..Options::default() };
            dalsegno_perform::render(&input, &options).map(|rendered| (rendered.samples, rendered.trace))
        });
        assert!(file == memory && file.is_ok() != ending.contains(['y']), "{ending}: {:?}", file.err());
    }
}
