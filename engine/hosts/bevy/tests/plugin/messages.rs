//! Events arrive as messages, when they are heard.

use crate::game::*;

/// Each message, with the frames that had been rendered when it came.
#[derive(Resource, Default)]
struct Received(Vec<(u64, Heard)>);

fn receive(mut heard: MessageReader<Heard>, audio: Res<Dalsegno>, mut received: ResMut<Received>) {
    received.0.extend(heard.read().map(|heard| (audio.clock().rendered, heard.clone())));
}

#[test]
fn a_message_waits_for_the_speakers_and_names_its_entity() {
    const DELAY: u64 = 4800;
    let mut game = Game::new();
    game.app.init_resource::<Received>().add_systems(Update, receive);
    game.audio().set_extra_latency(DELAY as f64 / 48_000.0).unwrap();
    let bank = game.load("game.dsb");
    game.spawn(MusicPlayer::new(bank.clone(), "main"));
    let entity = game.spawn((Emitter::default(), SoundPlayer::new(bank, "beep")));
    game.play(50);
    let delay = DELAY + game.latency() as u64;
    let received = &game.app.world().resource::<Received>().0;
    let of = |kind| received.iter().filter(move |(_, heard)| heard.kind == kind);
    assert_eq!(
        of(EventKind::Beat).map(|(_, beat)| (beat.beat, beat.entity)).take(2).collect::<Vec<_>>(),
        [(1, None), (2, None)]
    );
    assert_eq!(
        of(EventKind::SoundEnd).map(|(_, end)| (&*end.name, end.entity)).collect::<Vec<_>>(),
        [("beep", Some(entity))]
    );
    for (rendered, heard) in received.iter().filter(|(_, heard)| heard.frame > 0) {
        assert!((delay..=delay + 2 * STEP as u64).contains(&(rendered - heard.frame)), "{heard:?} at {rendered}");
    }
}

#[test]
#[should_panic = "Dalsegno cannot start: `rate` is 5"]
fn a_bad_configuration_says_what_is_wrong() {
    let mut config = Config::default();
    config.rate = 5;
    Game::with(|_| DalsegnoPlugin::new(config));
}
