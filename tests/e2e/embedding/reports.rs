//! What a game can read: events, registers, the clock, meters and counts.

use dalsegno::{BusSetting, Id, Time};

use super::*;

#[test]
fn events_carry_frames_names_and_causes() {
    let mut game = Game::new();
    game.start("main").unwrap();
    let (first, second) = (game.play("alone").unwrap(), game.play("alone").unwrap());
    game.set("x", 4);
    game.pull(100_000);
    let events: Vec<_> = std::iter::from_fn(|| game.poll()).collect();
    let of = |kind| events.iter().filter(move |event| event.kind == kind);
    assert!(events.is_sorted_by_key(|event| event.frame));
    assert!(of(EventKind::Bar).map(|event| (event.frame, event.bar)).eq([(0, 1), (96_000, 2)]));
    assert!(of(EventKind::Register).map(|event| (&*event.name, event.value)).eq([1, 2, 3, 4, 1].map(|v| ("beats", v))));
    let marker = of(EventKind::Marker).next().unwrap();
    assert_eq!(
        (marker.frame, &*marker.name, marker.id, &*marker.sequence),
        (96_000, "Middle", Id::of("middle"), "main")
    );
    let emit = of(EventKind::Emit).next().unwrap();
    assert!(emit.source.starts_with("main.dsg:2:") && emit.source.contains("emit torn"), "{}", emit.source);
    assert!(emit.reason.contains("x = 4"), "{}", emit.reason);
    let (blocked, ended) = (of(EventKind::SoundBlocked).next().unwrap(), of(EventKind::SoundEnd).next().unwrap());
    assert_eq!((blocked.sound, blocked.reason.contains("polyphony")), (Some(second), true));
    assert_eq!((ended.sound, ended.frame, &*ended.name), (Some(first), 4000, "alone"));
}

#[test]
fn an_event_that_is_polled_as_heard_waits_for_the_clock() {
    let ([mut game, mut twin], mut event) = ([Game::new(), Game::new()], Event::default());
    game.start("main").and(twin.start("main")).and(game.set_extra_latency(0.25)).unwrap();
    twin.pull(100_000);
    let mut beats = Vec::new();
    for _ in 0..100 {
        let before = game.clock().heard;
        game.pull(1000);
        while game.poll_heard_into(&mut event) {
            assert!((before..=game.clock().heard).contains(&event.frame), "{event:?}");
            assert_eq!(twin.poll().as_ref(), Some(&event));
            beats.extend((event.kind == EventKind::Beat).then_some(event.frame));
        }
    }
    assert_eq!(beats, [0, 24_000, 48_000, 72_000]);
    assert_eq!((game.poll_heard(), game.poll().map(|event| event.frame)), (None, Some(96_000)));
}

#[test]
fn lost_events_are_counted_and_change_nothing() {
    let [roomy, cramped] = [1024, 3].map(|room| {
        let mut game = Game::empty(|config| config.events = room);
        game.load_bytes(bank()).and(game.start("main")).unwrap();
        game.pull(100_000);
        game
    });
    assert_same_bits(&roomy.pulled, &cramped.pulled);
    let count = |game: &Game| std::iter::from_fn(|| game.poll()).filter(|event| event.kind != EventKind::Bar).count();
    assert_eq!((roomy.stats().lost_events, count(&cramped)), (0, 3));
    assert_eq!(cramped.stats().lost_events as usize, count(&roomy) - 3);
}

#[test]
fn a_read_sees_a_write_at_once_and_a_script_later() {
    let mut game = Game::new();
    assert_eq!((game.get("place"), game.get("nothing")), (Some(1), None));
    game.set("beats", 99);
    assert_eq!(game.get("beats"), Some(99));
    game.start("main").unwrap();
    game.pull(30_000);
    assert_eq!(game.get("beats"), Some(2));
}

#[test]
fn the_clock_names_the_beat_that_is_heard_and_the_next() {
    let mut game = Game::empty(|config| config.offline = true);
    game.load_bytes(bank()).and(game.start("main")).unwrap();
    assert_eq!(game.clock().beat, None);
    for _ in 0..400 {
        game.pull(601);
        let (clock, heard) = (game.clock(), game.left().len() as u64);
        let (beat, count) = (clock.beat.unwrap(), heard / 24_000);
        assert_eq!((clock.heard, beat.next), (heard, (count + 1) * 24_000));
        assert_eq!((beat.bar as u64, beat.beat as u64), (count / 4 % 2 + 1, count % 4 + 1));
        assert_near(beat.phase, (heard % 24_000) as f64 / 24_000.0, 1e-4);
    }
    game.pause("main").unwrap();
    game.pull(4800);
    assert_eq!(game.clock().beat, None);
}

#[test]
fn the_clock_allows_for_the_latency_of_the_output() {
    let mut game = Game::new();
    game.start("main").unwrap();
    game.renderer.set_output_latency(96_000);
    game.pull(130_000);
    let before = std::time::Instant::now();
    game.pull(512);
    let clock = game.clock();
    let earliest = 130_000 - 96_000 - u64::from(game.renderer.latency());
    assert!((earliest..=earliest + (before.elapsed().as_secs_f64() * 48e3) as u64).contains(&clock.heard));
    assert_eq!(clock.beat.unwrap().next, (clock.heard / 24_000 + 1) * 24_000);
    std::thread::sleep(std::time::Duration::from_millis(5));
    assert!(game.clock().heard >= clock.heard + 200);
}

#[test]
fn meters_and_counts_follow_what_plays() {
    let mut game = Game::new();
    game.play("hum").unwrap();
    game.set_bus("master", BusSetting::Gain(-6.0), Time::Seconds(0.0)).unwrap();
    game.pull(96_000);
    let (sfx, master) = (game.meter("sfx").unwrap(), game.meter("master").unwrap());
    let heard = f64::from(peak(&game.left()[48_000..]));
    assert_near(master.peak[0], heard, 0.02 * heard);
    assert_near(master.rms[1], heard / 2_f64.sqrt(), 0.03 * heard);
    assert_near(sfx.peak[0], 2.0 * heard, 0.05 * heard);
    assert_eq!((game.meter("music").unwrap().peak, game.meter("nothing")), ([0.0; 2], None));
    let stats = game.stats();
    assert_eq!((stats.voices, stats.sounds, stats.players, stats.load > 0.0), (1, 1, 0, true));
}

#[test]
fn polling_into_a_kept_event_gives_the_same_and_does_not_allocate_once_warm() {
    let ([mut game, mut twin], mut event) = ([Game::new(), Game::new()], Event::default());
    [&mut event.name, &mut event.player, &mut event.sequence, &mut event.source, &mut event.reason]
        .into_iter()
        .chain([&mut event.emitter, &mut event.sample, &mut event.text, &mut event.speaker])
        .for_each(|text| text.reserve(100));
    for game in [&mut game, &mut twin] {
        game.start("main").and(game.play("shot")).unwrap();
        game.set("x", 5);
        game.set("absent", 1);
        game.pull(100_000);
    }
    let mut kinds = std::collections::HashSet::new();
    while assert_no_alloc::assert_no_alloc(|| game.poll_into(&mut event)) {
        assert_eq!(twin.poll().as_ref(), Some(&event));
        kinds.insert(event.kind);
    }
    assert!(kinds.len() >= 8 && twin.poll().is_none(), "{kinds:?}");
}

#[test]
fn a_pause_can_be_asked_about_at_once_and_reaches_what_lies_under_it() {
    let mut game = Game::new();
    let (hum, other) = (game.play_on("hum", "troll").unwrap(), game.play("hum").unwrap());
    game.start("main").and(game.pause(hum)).unwrap();
    let paused = |game: &Game| {
        let names = ["troll", "hum", "sfx", "main", "master", "absent"].map(|name| game.is_paused(name));
        [game.is_paused(hum), game.is_paused(other)].into_iter().chain(names).map(u8::from).collect::<Vec<_>>()
    };
    assert_eq!(paused(&game), [1, 0, 0, 0, 0, 0, 0, 0]);
    game.pull(128);
    assert_eq!(paused(&game), [1, 0, 1, 1, 0, 0, 0, 0]);
    game.pause("master").unwrap();
    game.pull(128);
    assert_eq!(paused(&game), [1, 1, 1, 1, 1, 1, 1, 0]);
    game.resume("master").unwrap();
    assert!(!game.is_paused("master"));
    game.stop(hum);
    game.pull(1280);
    assert_eq!(paused(&game), [0; 8]);
}
