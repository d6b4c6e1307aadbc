//! Builds that are sent to a game.

use dalsegno_format::event::EventKind;
use dalsegno_perform::{Options, Performance, Timeline};

use super::*;

#[test]
fn a_saved_score_is_heard_from_the_same_bar_and_no_audio_is_sent() {
    let project = project();
    let (mut game, mut tool) = (Game::start(&project), Tool::attach(&project));
    game.start("main").unwrap();
    assert_near(pitch(&tool.hear(&mut game, 30_720)[25_000..]), 440.0, 0.5);
    let project = project.midi("main.mid", &Midi::new().tempo(0.0, 480.0).track("lead", 1).notes(0.0, 4.0, [81; 16]));
    tool.attachment.set_input(input_of(&project));
    tool.events.clear();
    assert_near(pitch(&tool.hear(&mut game, 8192)[2048..]), 880.0, 0.5);
    let beat =
        |event: &Event| if let EventKind::Beat { bar, beat, .. } = event.kind { Some((bar, beat)) } else { None };
    assert_eq!(tool.events.iter().filter_map(beat).collect::<Vec<_>>(), [(2, 3)]);
    assert!(matches!(tool.sent[..], [1..1500]), "{:?}", tool.sent);
}

/// For two sounds in each kind of storage.
const STORED: &str = "
bank.name = 'game'
samples = { 'packed*.wav' = { codec = 'vorbis' }, 'stream*.wav' = { codec = 'stream' } }
";
const FILES: [&str; 6] = ["plain1", "plain2", "packed1", "packed2", "stream1", "stream2"];
const FRAMES: usize = 24_000;

#[test]
fn only_the_sample_that_changed_is_sent_and_the_game_plays_what_a_fresh_one_would() {
    let sound = |file| format!("sounds.{file} = {{ samples = '{file}.wav', gain = -18.0 }}\n");
    let toml = STORED.to_owned() + &FILES.map(sound).concat();
    let write =
        |project: Project, file: &str, seed| project.wav(&format!("{file}.wav"), &noise(seed, FRAMES + seed as usize));
    let mut project =
        FILES.iter().zip(1..).fold(Project::new(&toml), |project, (file, seed)| write(project, file, seed));
    let mut game = Game::start(&project);
    // The tool has never seen the build that the game has.
    project = write(project, "plain1", 10);
    let mut tool = Tool::attach(&project);
    for (file, seed) in [("stream1", 11), ("packed1", 12), ("stream2", 13), ("stream1", 14)] {
        tool.hear(&mut game, 128);
        project = write(project, file, seed);
        let earlier = Some(tool.attachment.input());
        tool.attachment.set_input(Input::built("game", &project.build().bank, &[], earlier).unwrap());
    }
    tool.hear(&mut game, 128);
    let is_one_file = |bytes: &u64| (2 * FRAMES..4 * FRAMES + 2000).contains(&(*bytes as usize));
    assert!(tool.sent.len() == 5 && tool.sent.iter().all(is_one_file), "{:?}", tool.sent);

    let play = |game: &mut Game| {
        FILES.iter().for_each(|file| _ = game.play(*file).unwrap());
        game.pull(FRAMES)
    };
    let heard = play(&mut game);
    drop(game);
    assert!(play(&mut Game::start(&project)) == heard && level(&heard[FRAMES - 1000..]) > -30.0);
}

#[test]
fn a_bank_is_sent_once_the_game_has_loaded_it_and_a_refusal_leaves_the_last() {
    let project = project();
    let mut game = Game::start(&project);
    game.unload("game").unwrap();
    let project = project.wav("hum.wav", &tone(300.0, 0.1));
    let mut tool = Tool::attach(&project);
    tool.hear(&mut game, 128);
    assert!(tool.sent.is_empty() && game.play("hum").is_err());
    game.load(project.path("game.dsb")).unwrap();
    game.play("hum").unwrap();
    assert_near(pitch(&tool.hear(&mut game, 8192)[2048..]), 300.0, 0.5);

    let buses: String = (0..100).map(|n| format!("buses.b{n} = {{}}\n")).collect();
    tool.attachment.set_input(input_of(&project.file("dalsegno.toml", TOML.to_owned() + &buses)));
    assert!(
        matches!(&tool.poll().poll().troubles[..], [why] if why.contains("the game refused `game`") && why.contains("buses"))
    );
    assert_near(pitch(&game.pull(4096)), 300.0, 0.5);
}

#[test]
fn a_timelines_loads_saves_and_cues_reach_the_game_as_bytes() {
    let other =
        Project::new("bank.name = 'level'\nsounds.drip.samples = 'drip.wav'").wav("drip.wav", &tone(900.0, 1.0));
    let lines = "0 load level.dsb\n0 load sound beep beep.wav\n0 set x 3\n0 save before\n0 set x 9\n0 restore before
        0 start main\n0 play drip\n0 on main beat 0.25 play beep";
    let project = project().file("level.dsb", other.build().bytes()).wav("beep.wav", &tone(1500.0, 1.0));
    let project = project.file("calls.timeline", lines);
    let options =
        Options { timeline: Some(or_fail(Timeline::read(&project.path("calls.timeline")))), ..Options::default() };
    let performance = or_fail(Performance::new(&input_of(&project), &options));
    let (mut game, mut tool) = (Game::start(&project), Tool::attach(&project));
    ["level.dsb", "beep.wav"].iter().for_each(|file| std::fs::remove_file(project.path(file)).unwrap());
    std::thread::scope(|scope| {
        let calls =
            scope.spawn(|| performance.cues().for_each(|cue| tool.attachment.carry_out(&cue.unwrap().operation)));
        wait_until(|| !game.pull(128).is_empty() && calls.is_finished());
    });
    let heard = tool.hear(&mut game, 8192);
    assert!([900.0, 1500.0].iter().all(|hz| level_at(&heard[3392..], *hz) > -20.0));
    assert_eq!(game.get("x"), Some(3));
}
