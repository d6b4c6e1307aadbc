//! Other speakers than stereo: pulled by a host, changed while playing, recorded and replayed.

use dalsegno::{Controls, GameEffect, Layout};

use super::*;

/// Each channel's pitch in [`project`]'s 5.1, in WAV's order.
pub(super) const PITCHES: [f64; 6] = [400.0, 600.0, 900.0, 60.0, 1300.0, 1700.0];

/// A tone for each speaker of 5.1. Two go there by their buses, and four by their places.
pub(super) fn project() -> Project {
    let mut toml = String::from("[buses.voice]\ncentre = 1.0\n[buses.bass]\nlfe = 1.0\n");
    for (channel, bus) in ["sfx", "sfx", "voice", "bass", "sfx", "sfx"].into_iter().enumerate() {
        toml += &format!("[sounds.s{channel}]\nsamples = '{channel}.wav'\nloop = true\ngain = -12.0\nbus = '{bus}'\n");
    }
    let add = |project: Project, (channel, hertz)| project.wav(&format!("{channel}.wav"), &tone(hertz, 0.1));
    PITCHES.into_iter().enumerate().fold(Project::new(&toml), add)
}

pub(super) fn play_each(game: &Controls) {
    for (channel, degrees) in [(0, -30.0_f32), (1, 30.0), (4, -110.0), (5, 110.0)] {
        let (emitter, (right, ahead)) = (format!("e{channel}"), degrees.to_radians().sin_cos());
        game.move_emitter(&emitter, [right, 0.0, -ahead]).unwrap();
        game.play_on(&format!("s{channel}"), &emitter).unwrap();
    }
    game.play("s2").and(game.play("s3")).unwrap();
}

/// Each channel of 0.1 s has its own tone, and none of the others' but for the bass in front.
#[track_caller]
pub(super) fn assert_each_in_its_speaker(frames: &[f32]) {
    for channel in 0..6 {
        let heard: Vec<_> = frames.iter().copied().skip(channel).step_by(6).collect();
        for (other, hertz) in PITCHES.into_iter().enumerate() {
            let level = level_at(&heard, hertz);
            let wanted = if other == channel {
                -18.5..-17.9
            } else if other == 3 && channel < 2 {
                -21.2..-20.9
            } else {
                -400.0..-70.0
            };
            assert!(wanted.contains(&level.max(-300.0)), "{hertz} Hz is at {level} dB in channel {channel}");
        }
    }
}

fn game(speakers: Layout) -> Game {
    let game = Game::empty(|config| config.speakers = speakers);
    game.load_bytes(project().build().bytes().to_vec()).unwrap();
    game
}

#[test]
fn a_host_pulls_each_sound_from_its_speaker_in_buffers_of_any_size() {
    let [whole, cut] = [9600, 96].map(|buffer| {
        let mut game = game(Layout::Surround51);
        play_each(&game);
        (0..9600 / buffer).for_each(|_| game.pull(buffer));
        game.pulled
    });
    assert_same_bits(&whole, &cut);
    assert_each_in_its_speaker(&whole[6 * 4800..]);
}

#[test]
fn everything_plays_on_without_a_click_as_the_speakers_change() {
    let mut game = game(Layout::Stereo);
    game.renderer.set_output_speakers(Layout::Surround51);
    game.move_emitter("e", [1.0, 0.0, 0.5]).and(game.play_on("s0", "e")).unwrap();
    game.pull(2000);
    for &(_, speakers) in Layout::NAMED.iter().chain(Layout::NAMED.iter().rev()) {
        game.set_speakers(speakers).unwrap();
        game.pull(1500);
        assert!(game.speakers() == speakers && peak(&game.pulled[game.pulled.len() - 3000..]) > 0.05, "{speakers:?}");
    }
    for channel in 0..6 {
        let heard: Vec<_> = game.pulled.iter().copied().skip(channel).step_by(6).skip(500).collect();
        let bend = heard.windows(3).map(|three| (three[0] - 2.0 * three[1] + three[2]).abs()).fold(0.0, f32::max);
        assert!(bend < 0.003, "{bend} in channel {channel}");
    }
    game.stop("master");
    game.pull(2000);
    game.set_speakers(Layout::Surround51).unwrap();
    play_each(&game);
    game.pull(9600);
    assert_each_in_its_speaker(&game.pulled[game.pulled.len() - 6 * 4800..]);
}

#[test]
fn a_games_effect_and_the_meters_outlive_changes_that_come_all_at_once() {
    struct Halve;
    impl GameEffect for Halve {
        fn process(&mut self, channels: &mut [&mut [f32]]) {
            channels.iter_mut().flat_map(|channel| channel.iter_mut()).for_each(|sample| *sample *= 0.5);
        }
    }
    let mut game = game(Layout::Stereo);
    game.measure_loudness(true).and(game.insert_effect("master", Halve)).and(game.play("s2")).unwrap();
    game.pull(1000);
    game.set_speakers(Layout::Quad).and(game.insert_effect("voice", Halve)).unwrap();
    game.set_speakers(Layout::Headphones).and(game.set_speakers(Layout::Surround71)).unwrap();
    game.pull(24_000);
    assert_near(level_at(&game.left()[19_000..23_800], 900.0), -33.07, 0.1);
    assert_near(game.loudness().unwrap().momentary, -33.3, 0.3);
}

#[test]
fn a_recording_replays_the_speakers_and_their_changes() {
    let mut game = Game::empty(|config| config.speakers = Layout::Quad);
    game.load_bytes(bank()).and(game.set_speakers(Layout::Headphones)).and(game.start("main")).unwrap();
    game.pull(3000);
    game.record().and(game.move_emitter("e", [1.0, 1.0, 1.0])).and(game.play_on("hum", "e")).unwrap();
    for speakers in [Layout::Surround71, Layout::Mono, Layout::Quad] {
        game.pull(3333);
        game.set_speakers(speakers).and(game.play("shot")).unwrap();
    }
    game.pull(3000);
    let recording = game.stop_recording().unwrap();
    assert!(recording.contains("engine speakers quad\n") && recording.contains("f speakers 7.1\n"), "{recording}");
    super::recording::assert_replays(&recording, &game.pulled, game.renderer.latency(), &Project::empty());
}
