//! Feeds and taps.

use dalsegno::{BusSetting, ErrorKind, Import, Time};

use super::recording::assert_replays;
use super::*;

#[test]
fn a_feed_at_any_rate_sounds_as_the_same_audio_loaded_whole() {
    for rate in [8000, 44_100, 48_000, 192_000] {
        let audio = noise(1, 2 * rate as usize / 5).channels.remove(0);
        let [mut fed, mut whole] = [(); 2].map(|()| Game::new());
        let mut feed = fed.load_feed(Import::named("video").bus("music"), rate, 2, rate / 20).unwrap();
        whole.load_sound("video", dalsegno::Audio::pcm_f32(&audio, rate, 2)).unwrap();
        let mut written = 0;
        fed.play("video").and(whole.play("video")).unwrap();
        for _ in 0..18 {
            written += 2 * feed.write(&audio[written..]);
            [&mut fed, &mut whole].into_iter().for_each(|game| game.pull(480));
        }
        assert_same_bits(&fed.pulled, &whole.pulled);
        assert_eq!(feed.underruns(), 0);
    }
}

#[test]
fn a_feed_that_runs_dry_says_so_and_does_not_step() {
    let mut game = Game::empty(|_| {});
    let mut feed = game.load_feed("chat", 16_000, 1, 1600).unwrap();
    assert_eq!((feed.write(&[0.5; 2000]), feed.fill(), feed.capacity()), (1600, 1600, 1600));
    game.pull(1280);
    assert_eq!(feed.fill(), 1600, "it is read before it plays");
    game.play("chat").unwrap();
    for round in 1..=3 {
        game.pull(9600);
        assert_eq!((feed.fill(), feed.underruns()), (0, round));
        feed.write(&[0.5; 800]);
    }
    let left = &game.left()[2000..];
    assert!(left.array_windows().all(|[a, b]| (a - b).abs() < 0.01) && left.last() == Some(&0.0));
    assert_eq!(onsets(left).len(), 3);
}

#[test]
fn a_feed_keeps_time_out_of_earshot_waits_in_a_pause_and_goes_on_through_a_restore() {
    let mut game = Game::new();
    let mut feed = game.load_feed("chat", 48_000, 1, 96_000).unwrap();
    feed.write(&[300.0, 500.0, 700.0, 900.0].map(|hz| tone(hz, 0.5).channels.remove(0)).concat());
    game.move_emitter("friend", [500.0, 0.0, 0.0]).unwrap();
    let chat = game.play_on("chat", "friend").unwrap();
    let save = game.save().unwrap();
    let hears = |game: &mut Game, hz: f64| {
        game.pulled.clear();
        game.pull(24_000);
        assert_near(pitch(&game.left()[2400..21_600]), hz, 1.0);
    };
    game.pull(24_000);
    assert_eq!(peak(&game.pulled), 0.0);
    game.move_emitter("friend", dalsegno::Position::moving([0.0, 0.0, -1.0], [0.0; 3])).unwrap();
    hears(&mut game, 500.0);
    game.pause(chat).unwrap();
    game.pull(24_000);
    game.resume(chat).unwrap();
    hears(&mut game, 700.0);
    game.restore(save.bytes().unwrap()).unwrap();
    game.move_emitter("friend", dalsegno::Position::moving([0.0, 0.0, -1.0], [0.0; 3])).unwrap();
    hears(&mut game, 900.0);
}

#[test]
fn a_recording_holds_a_feed_but_not_its_audio() {
    let mut game = Game::new();
    let _silent = game.load_feed(Import::named("chat").bus("voice"), 16_000, 1, 1600).unwrap();
    game.play("chat").and(game.play("hum")).unwrap();
    game.pull(1280);
    game.record().unwrap();
    game.load_feed("video", 44_100, 2, 1600).unwrap().write(&[0.25; 1000]);
    game.pull(4800);
    let recording = game.stop_recording().unwrap();
    assert!(recording.contains("load feed chat pcm 16000 1 bus voice") && !recording.contains("data"), "{recording}");
    assert_replays(&recording, &game.pulled, game.renderer.latency(), &Project::empty());

    let project = project();
    let timeline = format!("0 load feed radio \"{}\"\n0.1 play radio", project.path("hum.wav").display());
    let heard = project.render(&timeline, 0.3);
    assert_eq!(onsets(&heard.left), [4801]);
    assert_near(pitch(heard.during(0.1..0.2)), 200.0, 1.0);
}

#[test]
fn feeds_and_taps_give_their_places_back() {
    let mut game = Game::new();
    for _ in 0..3 {
        let feeds: Vec<_> = (0..).map_while(|number| game.load_feed(&format!("f{number}"), 8000, 1, 8).ok()).collect();
        let taps: Vec<_> = (0..).map_while(|_| game.tap("sfx", 128).ok()).collect();
        assert_eq!((feeds.len(), taps.len()), (64, 32));
        (0..64).for_each(|number| game.unload(&format!("f{number}")).unwrap());
        drop(taps);
        game.pull(128);
    }
    assert_eq!(game.load_feed("f", 8000, 3, 8).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(game.tap("nowhere", 128).unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn a_tap_gives_its_buss_samples_and_spectrum() {
    let mut game = Game::new();
    let [mut sfx, mut music, mut small] =
        [("sfx", 9600), ("music", 9600), ("master", 1000)].map(|(bus, size)| game.tap(bus, size).unwrap());
    game.load_sound("sine", dalsegno::Audio::pcm_f32(&tone(1500.0, 1.0).channels[0], 48_000, 1)).unwrap();
    game.set_bus("sfx", BusSetting::Gain(-6.0), Time::Default).and(game.play("sine")).unwrap();
    game.pull(6400);
    let mut samples = vec![1.0; 2 * 9600];
    assert_eq!((music.read(&mut samples), peak(&samples[..2 * 6400]), small.lost()), (6400, 0.0, 5400));
    assert_eq!(sfx.read(&mut samples[..2 * 3000]), 3000);
    assert_same_bits(
        &samples[..2 * 3000].iter().step_by(2).map(|it| it + 0.0).collect::<Vec<_>>(),
        &game.left()[..3000],
    );
    let mut bins = [0.0; 512];
    sfx.spectrum(&mut bins).unwrap();
    assert_near(20.0 * bins[32].log10(), -15.03, 0.02);
    assert!(peak(&bins[..31]).max(peak(&bins[34..])) < 1e-4);
    assert_eq!(small.spectrum(&mut bins[..100]).unwrap_err().kind(), ErrorKind::Argument);
}
