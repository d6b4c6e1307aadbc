//! The recording that a tool keeps of a game.

use super::*;

#[test]
fn a_recording_begun_in_mid_game_replays_and_is_heard_on_a_changed_score() {
    let project = project();
    let mut game = Game::start(&project);
    game.start("main").unwrap();
    game.set("x", 12);
    game.play("shot").unwrap();
    let start = game.pull(10_240).len() + game.renderer.latency() as usize;
    let mut tool = Tool::attach(&project);
    tool.hear(&mut game, 1024);
    game.load_sound("beep", dalsegno::Audio::pcm_i16(&[8000, -8000].repeat(500), 4000, 1)).unwrap();
    game.play("beep").unwrap();
    game.move_emitter("car", [1.0, 0.0, -1.0]).unwrap();
    let hum = game.play_on("hum", "car").unwrap();
    let save = game.save().unwrap();
    for _ in 0..3 {
        game.play("shot").unwrap();
        tool.hear(&mut game, 2048);
    }
    game.restore(save.bytes().unwrap()).unwrap();
    tool.hear(&mut game, 2048);
    game.stop(hum);
    game.unload("beep").unwrap();
    tool.hear(&mut game, 8192);
    // It is the tool's, so it outlasts the game.
    let heard = game.heard.split_off(start);
    drop((save, game));
    wait_until(|| !tool.poll().is_attached());

    let recording = tool.mirror.recording(&input_of(&project), true).unwrap();
    assert!(recording.contains("move car"), "{recording}");
    let replay = project.render_with(&recording, Options::default()).left;
    // A restore fades in.
    let errors: Vec<_> = heard.iter().zip(&replay).skip(512).map(|(one, other)| one - other).collect();
    assert!(errors.len() > 16_000 && peak(&errors) < 1e-4 && peak(&heard) > 0.1, "{}", peak(&errors));

    let project = project.wav("sine.wav", &tone(330.0, 0.1));
    let changed = project.render_with(&tool.mirror.recording(&input_of(&project), true).unwrap(), Options::default());
    assert_near(pitch(&replay[256..1024]), 880.0, 10.0);
    assert_near(pitch(&changed.left[256..1024]), 660.0, 10.0);
}

#[test]
fn the_games_own_recording_is_untouched_and_other_banks_can_be_left_out() {
    let other =
        Project::new("bank.name = 'level'\nsounds.drip.samples = 'drip.wav'").wav("drip.wav", &tone(900.0, 1.0));
    let project = project();
    let mut game = Game::start(&project);
    game.record().unwrap();
    game.start("main").unwrap();
    game.pull(1024);
    let mut tool = Tool::attach(&project);
    game.play("shot").unwrap();
    tool.hear(&mut game, 4096);
    let own = project.render_with(&game.stop_recording().unwrap(), Options::default()).left;
    let heard = &game.heard[game.renderer.latency() as usize..];
    assert!(own.starts_with(heard) && peak(heard) > 0.1);

    game.load_bytes(other.build().bytes().to_vec()).unwrap();
    game.play("drip").unwrap();
    tool.hear(&mut game, 1024);
    game.unload("level").unwrap();
    tool.hear(&mut game, 1024);
    let [whole, without] = [true, false].map(|others| tool.mirror.recording(&input_of(&project), others).unwrap());
    assert!(whole.contains("as level") && whole.contains("unload level") && !without.contains("level"), "{whole}");
    assert!(peak(&project.render_with(&without, Options::default()).left) > 0.1);
}
