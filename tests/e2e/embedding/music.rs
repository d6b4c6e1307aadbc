//! The music and the game: where it is, seeking, its notes, the game's own, and calls that wait for a beat.

use dalsegno::{BusSetting, ErrorKind, Grid, Id, Parts, Song, Switch, Time};

use super::*;

const BEAT: u64 = 24_000;

const TOML: &str = "
    [registers]\nx = {}\n[buses.keys]\n[sounds.tick]\nsamples = 'tick.wav'
    [instruments.sine]\nprogram = 0\ngain = -12.0\nplayable = true\nbus = 'keys'
    zones = [{ sample = 'a.wav', root = 69, loop = true }]\nenvelope = { release = 0.01 }
    [instruments.kept]\nprogram = 1\nzones = [{ sample = 'a.wav', key = 40 }, { sample = 'a.wav', key = 41 }]
    [instruments.marimba]\nprogram = 12\nplayable = true
    [sequences.main]\nmidi = 'main.mid'\nloop = true\nscript = 'main.dsg'\ngain = -144.0
    [sequences.waltz]\nmidi = 'waltz.mid'\npickup = 1\ngain = -144.0
    [sequences.ramp]\nstems = { all = 'ramp.wav' }";

/// `main` is two bars at 120 that loop, `waltz` has a pickup and changes its tempo, and `ramp` tells its own place.
fn project() -> Project {
    let main = Midi::new().track("lead", 1).notes(0.0, 1.0, 60..68).marker(4.0, "middle");
    let main = main.track("bass", 2).program(0.0, 1).velocity(90).note(0.0, 3.0, 40).end(8.0);
    let waltz = Midi::new().meter(0.0, 3, 4).tempo(0.0, 60.0).tempo(4.0, 120.0).notes(0.0, 1.0, 70..80).end(10.0);
    let mut ramp = tone(100.0, 2.0);
    ramp.channels[0].iter_mut().enumerate().for_each(|(at, sample)| *sample = at as f32 / 192_000.0);
    Project::new(TOML)
        .midi("main.mid", &main)
        .midi("waltz.mid", &waltz)
        .file("main.dsg", "when x == 1 do tempo 200\nwhen x == 2 do sweep tempo to 50 over 1 s")
        .wav("a.wav", &tone(440.0, 0.1))
        .wav("tick.wav", &impulse())
        .wav("ramp.wav", &ramp)
}

fn built() -> &'static dalsegno_author::build::Built {
    static BUILT: std::sync::OnceLock<dalsegno_author::build::Built> = std::sync::OnceLock::new();
    BUILT.get_or_init(|| project().build())
}

fn game() -> Game {
    let game = Game::empty(|config| (config.offline, config.dry) = (true, true));
    game.load_bytes(built().bytes().to_vec()).unwrap();
    game
}

fn render(timeline: &str, seconds: f64) -> Rendering {
    Rendering::of(built(), timeline, Options { seconds: Some(seconds), ..Options::default() })
}

/// Pulls until this frame is being heard.
fn hear(game: &mut Game, frame: u64) {
    game.pull(frame as usize + game.renderer.latency() as usize - game.pulled.len() / 2);
    assert_eq!(game.clock().heard, frame);
}

fn ticks(game: &Game) -> Vec<u64> {
    game.events(EventKind::SoundStart).iter().map(|event| event.frame).collect()
}

fn tick_on(game: &Game, count: f64) -> dalsegno::Sound {
    let batch = game.batch();
    let tick = batch.play("tick").unwrap();
    batch.submit_on("main", count).unwrap();
    tick
}

#[track_caller]
fn assert_at(song: Option<Song>, seconds: f64, beats: f64, count: f64) {
    let song = song.unwrap();
    let apart = [song.seconds - seconds, song.beats - beats, song.count - count];
    assert!(apart.iter().all(|apart| apart.abs() < 1e-4), "{song:?}");
}

#[test]
fn the_song_is_followed_through_a_loop_a_pause_and_a_switch() {
    let mut game = game();
    assert_eq!(game.song("main"), None);
    game.start("main").unwrap();
    hear(&mut game, 3 * BEAT / 2);
    assert_at(game.song("main"), 0.75, 1.5, 1.5);
    let Song { sequence, length, bar, beat, tempo, paused, .. } = game.song("main").unwrap();
    assert_eq!((sequence, length, bar, beat, tempo, paused), (Id::of("main"), 4.0, 1, 2, 120.0, false));
    // The renderer is round the loop before the speakers are.
    hear(&mut game, 8 * BEAT - 6);
    assert_at(game.song("main"), 4.0 - 0.000_125, 8.0 - 0.000_25, 8.0 - 0.000_25);
    hear(&mut game, 9 * BEAT);
    assert_at(game.song("main"), 0.5, 1.0, 9.0);

    let batch = game.batch();
    batch.pause("main").unwrap();
    batch.submit_at(9 * BEAT + 6000).unwrap();
    batch.resume("main").unwrap();
    batch.switch(Switch::to("waltz").on(Grid::BAR)).unwrap();
    batch.submit_at(11 * BEAT + 6000).unwrap();
    hear(&mut game, 9 * BEAT + 5990);
    assert!(!game.song("main").unwrap().paused);
    hear(&mut game, 11 * BEAT);
    assert_at(game.song("main"), 0.625, 1.25, 9.25);
    assert!(game.song("main").unwrap().paused);
    // The pickup, which is a second long, leads to the next bar.
    hear(&mut game, 14 * BEAT + 12_000);
    let song = game.song("main").unwrap();
    assert_eq!((song.sequence, song.bar, song.beat, song.tempo), (Id::of("waltz"), 1, 1, 60.0));
    assert_at(Some(song), 1.25, 0.25, 11.25);
    hear(&mut game, 30 * BEAT);
    assert_eq!(game.song("main"), None);
}

#[test]
fn latency_of_the_games_own_moves_the_clock_and_the_song_even_through_a_sweep() {
    let mut game = game();
    game.start("main").unwrap();
    game.set("x", 2);
    hear(&mut game, 30_000);
    let (then, beat) = (game.song("main").unwrap(), game.clock().beat.unwrap());
    hear(&mut game, 54_000);
    game.set_extra_latency(0.5).unwrap();
    assert_eq!((game.clock().heard, game.clock().beat.unwrap().beat), (30_000, beat.beat));
    assert_at(game.song("main"), then.seconds, then.beats, then.count);
    assert!((then.seconds - (0.625 - 0.25 * 0.625 * 0.625)).abs() < 2e-3, "{then:?}");
    game.set_extra_latency(-0.01).unwrap();
    assert_eq!(game.clock().heard, 54_480);
    assert!([2.5, f64::NAN].iter().all(|it| game.set_extra_latency(*it).unwrap_err().kind() == ErrorKind::Argument));
}

#[test]
fn a_seek_goes_to_a_time_or_a_beat_and_lets_go_of_the_notes() {
    let first_note = |player: &str, place: &str| {
        let heard = render(&format!("0 start {player}\n0.1 seek {player} {place}"), 1.2);
        assert_eq!(heard.texts("jump", "name")[0], (4800, "seek"));
        assert_eq!(heard.frames("note_off")[0], 4800);
        heard.numbers("note_on", "key").into_iter().find(|(frame, key)| *frame >= 4800 && *key != 40).unwrap()
    };
    assert_eq!(first_note("main", "2:2"), (4800, 65));
    assert_eq!(first_note("main", "1:2.5"), (16_800, 62));
    assert_eq!(first_note("main", "1.5"), (4800, 63));
    assert_eq!(first_note("main", "5.25 s"), (16_800, 63), "past the end of a loop");
    assert_eq!(first_note("main", "3 beats"), (4800, 63));
    assert_eq!(first_note("waltz", "0:3"), (4800, 70));
    assert_eq!(first_note("waltz", "1 bar"), (4800, 74));
    assert_eq!(first_note("waltz", "4.5 s"), (4800, 75));
    assert_eq!(render("0 start waltz\n0.1 seek waltz 99:1", 0.2).frames("sequence_end"), [4800]);
}

#[test]
fn a_seek_moves_stems_and_works_at_the_start_and_in_a_pause() {
    let place = |heard: &Rendering, seconds: f64| heard.left[heard.frame(seconds)] / whole() * 4.0;
    fn whole() -> f32 {
        render("0 start ramp", 1.1).left[48_000] * 4.0
    }
    let heard = render(
        "0 start ramp\n0 seek ramp 1.5\n0.2 pause ramp\n0.3 seek ramp 0.25\n0.3 song ramp\n0.5 resume ramp",
        0.7,
    );
    assert!((place(&heard, 0.1) - 1.6).abs() < 1e-3 && (place(&heard, 0.6) - 0.35).abs() < 1e-3);
    assert_eq!(peak(heard.during(0.25..0.5)), 0.0);
    let song = heard.events("song")[0];
    assert!((song["seconds"].as_f64().unwrap() - 0.25).abs() < 1e-4 && song["paused"] == true, "{song}");
}

#[test]
fn only_the_chosen_parts_notes_are_polled() {
    let mut game = game();
    let notes = |game: &mut Game| {
        game.pull(4 * BEAT as usize);
        let events = std::iter::from_fn(|| game.poll()).filter(|it| it.key > 0);
        events.map(|it| (it.kind, it.frame, it.name, it.channel, it.key, it.velocity, it.length)).collect::<Vec<_>>()
    };
    game.start("main").unwrap();
    game.report_notes("bass", true).unwrap();
    let bass = |kind, frame, length| (kind, frame, "bass".to_owned(), 2, 40, 90, length);
    assert_eq!(notes(&mut game), [bass(EventKind::NoteOn, 0, 72_000), bass(EventKind::NoteOff, 72_000, 0)]);
    game.report_notes("bass", false).unwrap();
    game.report_notes(Parts::Channel(1), true).unwrap();
    game.load_bytes(built().bytes().to_vec()).unwrap();
    let lead = notes(&mut game);
    assert!(lead.len() >= 7 && lead.iter().all(|note| note.2 == "lead"), "{lead:?}");
    game.report_notes(Parts::All, false).unwrap();
    assert_eq!(notes(&mut game), []);
    assert_eq!(game.report_notes("viola", true).unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn the_games_notes_sound_on_their_frames_at_their_pitches() {
    let heard = render(
        "0.1 note sine 81 127 for 0.2\n0.5 note sine 57 127\n0.9 note sine 57 off\n1.2 note marimba 72 100 for 1/4 beat",
        1.5,
    );
    assert!((pitch(heard.during(0.12..0.28)) - 880.0).abs() < 1.0);
    assert!((pitch(heard.during(0.52..0.88)) - 220.0).abs() < 1.0);
    assert_eq!([0.0..0.1, 0.35..0.5, 0.95..1.2].map(|span| peak(heard.during(span)) < 1e-4), [true; 3]);
    assert!(peak(heard.during(1.2..1.25)) > 0.01);
    assert_eq!(heard.texts("note_off", "part"), [(14_400, "sine"), (43_200, "sine"), (63_600, "marimba")]);
    assert_eq!(heard.events("beat").len() + heard.events("sequence_start").len() + heard.events("error").len(), 0);
}

#[test]
fn the_games_notes_obey_buses_pauses_stops_and_saves() {
    let straight = render("0 note sine 69 127\n0 note sine 76 90 for 0.5", 0.7);
    let restored =
        render("0 note sine 69 127\n0 note sine 76 90 for 0.5\n0.2 save a\n0.25 stop sine\n14208f restore a", 0.8);
    let apart: Vec<_> =
        straight.during(0.21..0.7).iter().zip(restored.during(0.306..0.796)).map(|(a, b)| a - b).collect();
    assert!(peak(&apart) < 1e-4 && peak(straight.during(0.6..0.7)) > 0.05, "{}", peak(&apart));
    assert_eq!(peak(restored.during(0.27..0.29)), 0.0);

    let mut game = game();
    let level = |game: &mut Game| {
        game.pull(2400);
        game.pulled.clear();
        game.pull(2400);
        peak(&game.pulled)
    };
    game.play_note("sine", 69, 127, Time::Default).unwrap();
    let full = level(&mut game);
    game.set_bus("keys", BusSetting::Gain(-20.0), Time::Default).unwrap();
    game.load_bytes(built().bytes().to_vec()).unwrap();
    assert!((level(&mut game) / full - 0.1).abs() < 1e-3);
    game.pause("keys").unwrap();
    assert_eq!(level(&mut game), 0.0);
    game.resume("keys").unwrap();
    assert!(level(&mut game) > 0.0);
    game.stop("keys");
    assert_eq!((level(&mut game), game.stats().players, game.clock().beat), (0.0, 0, None));

    assert!(game.play_note("kept", 40, 100, Time::Default).is_ok());
    let refused = game.play_note("kept", 41, 100, Time::Default).unwrap_err();
    assert!(refused.to_string().contains("`playable`"), "{refused}");
    assert_eq!(game.play_note("sine", 128, 1, Time::Default).unwrap_err().kind(), ErrorKind::Argument);
    assert_eq!(game.play_note("tuba", 60, 1, Time::Default).unwrap_err().kind(), ErrorKind::UnknownName);
}

#[test]
fn calls_on_a_beat_move_with_loops_pauses_and_tempo() {
    let mut game = game();
    game.start("main").unwrap();
    for count in [0.0, 1.0 + 1.0 / 3.0, 8.0, 9.5, 12.0] {
        tick_on(&game, count);
    }
    let batch = game.batch();
    batch.pause("main").unwrap();
    batch.submit_on("main", 9.0).unwrap();
    batch.resume("main").unwrap();
    batch.submit_at(9 * BEAT + 1000).unwrap();
    batch.set("x", 1);
    batch.submit_on("main", 10.0).unwrap();
    game.pull(12 * BEAT as usize);
    let frames = [0, 32_000, 8 * BEAT, 9 * BEAT + 13_000, 11 * BEAT + 1000];
    assert_eq!(ticks(&game), frames);
    assert!(frames.iter().all(|frame| game.left()[*frame as usize] > 0.1));
    let late = game.clock().rendered;
    tick_on(&game, 3.0);
    game.pull(256);
    assert_eq!(ticks(&game), [late]);
}

#[test]
fn a_call_on_a_beat_can_be_cancelled_and_goes_with_its_player() {
    let mut game = game();
    let blocked = |game: &mut Game| {
        game.pull(256);
        game.events(EventKind::SoundBlocked).iter().map(|event| event.sound.unwrap()).collect::<Vec<_>>()
    };
    let early = tick_on(&game, 1.0);
    assert_eq!(blocked(&mut game), [early], "no such player is running");
    game.start("main").unwrap();
    let [one, other] = [1.0, 2.0].map(|count| tick_on(&game, count));
    game.stop(one);
    assert_eq!(blocked(&mut game), [one]);
    let batch = game.batch();
    (0..1023).for_each(|_| batch.set("x", 0));
    batch.submit_on("main", 5.0).unwrap();
    batch.set("x", 0);
    assert_eq!(batch.submit_on("main", 5.0).unwrap_err().kind(), ErrorKind::Full);
    assert_eq!(batch.submit_on("main", f64::NAN).unwrap_err().kind(), ErrorKind::Argument);
    game.stop("main");
    assert_eq!(blocked(&mut game), [other]);
    game.start("main").unwrap();
    batch.submit_on("main", 5.0).unwrap();
}

#[test]
fn a_save_holds_the_count_of_beats_and_the_calls_that_wait() {
    let mut first = game();
    first.start("main").unwrap();
    let tick = tick_on(&first, 10.5);
    first.pull(128 * 1600);
    let save = first.save().unwrap();
    first.pull(128);
    let mut game = game();
    game.start("main").unwrap();
    (0..5).for_each(|_| _ = game.batch().play("tick"));
    let dropped = tick_on(&game, 1.0);
    game.restore(save.bytes().unwrap()).unwrap();
    game.pull(128);
    assert_eq!(game.events(EventKind::SoundBlocked).iter().map(|it| it.sound).collect::<Vec<_>>(), [Some(dropped)]);
    // A recording begins with a save and a restore of its own.
    game.record().unwrap();
    hear(&mut game, 9 * BEAT - 128 * 1600);
    assert_at(game.song("main"), 0.5, 1.0, 9.0);
    game.pull(2 * BEAT as usize);
    let events: Vec<_> = std::iter::from_fn(|| game.poll()).filter(|it| it.sound.is_some()).collect();
    assert_eq!((events[0].kind, events[0].sound), (EventKind::SoundStart, Some(tick)));
    assert_eq!(events[0].frame, 21 * BEAT / 2 - 128 * 1600);
}

#[test]
fn all_of_it_is_recorded_and_replayed() {
    let mut game = game();
    game.record().unwrap();
    game.start("main").unwrap();
    tick_on(&game, 1.0 / 3.0);
    game.pull(5000);
    game.play_note("marimba", 60, 100, Time::Beats(0.5)).unwrap();
    game.seek("main", Time::Bars(1.5)).unwrap();
    let batch = game.batch();
    batch.play_note("sine", 70, 80, Time::Seconds(0.1)).unwrap();
    batch.submit_on("main", 1.75).unwrap();
    game.pull(30_000);
    let (text, heard) = (game.stop_recording().unwrap(), game.left());
    assert!(
        text.contains("on main beat 1.75 note sine 70 80 for 0.1 s") && text.contains("seek main 1.5 bars"),
        "{text}"
    );
    let replay = Rendering::of(built(), &text, Options::default());
    assert_same_bits(&replay.left[..30_000], &heard[..30_000]);
}
