//! Many threads against a small engine.

use std::sync::atomic::{AtomicUsize, Ordering};

use dalsegno::ErrorKind;

use super::*;

#[test]
fn four_threads_lose_no_final_value_and_no_request() {
    const PLAYS: usize = 100_000 / 4;
    let toml = "[registers]\nr0 = {}\nr1 = {}\nr2 = {}\nr3 = {}\n[sounds.hit]\nsamples = 'hit.wav'\ngain = -6.0";
    let mut game = Game::empty(|config| (config.voices, config.queue, config.events) = (32, 256, 1 << 14));
    game.load_bytes(Project::new(toml).wav("hit.wav", &noise(1, 2000)).build().bytes().to_vec()).unwrap();
    let (accepted, refused, mut answered) = (AtomicUsize::new(0), AtomicUsize::new(0), 0);
    let call = |engine: Engine, thread: usize| {
        let register = format!("r{thread}");
        for play in 0..PLAYS {
            (0..10).for_each(|write| engine.set(&register, ((play + write) % 100) as i32));
            match engine.play("hit") {
                Ok(_) => accepted.fetch_add(1, Ordering::Relaxed),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Full);
                    std::thread::yield_now();
                    refused.fetch_add(1, Ordering::Relaxed)
                }
            };
        }
        engine.set(&register, 120 + thread as i32);
    };
    let mut listen = |game: &mut Game| {
        game.pull(128);
        assert!(game.pulled.drain(..).all(|sample| (-1.0..=1.0).contains(&sample)));
        assert!(game.stats().voices <= 32);
        let is_answer = |event: &Event| matches!(event.kind, EventKind::SoundStart | EventKind::SoundBlocked);
        answered += std::iter::from_fn(|| game.poll()).filter(is_answer).count();
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|thread| (thread, game.engine.clone()));
        let threads = threads.map(|(thread, engine)| scope.spawn(move || call(engine, thread)));
        while !threads.iter().all(|thread| thread.is_finished()) {
            listen(&mut game);
        }
    });
    (0..100).for_each(|_| listen(&mut game));

    let seen = |thread| game.get(&format!("r{thread}"));
    assert_eq!([0, 1, 2, 3].map(seen), [120, 121, 122, 123].map(Some));
    let (accepted, refused) = (accepted.into_inner(), refused.into_inner());
    assert_eq!((accepted + refused, game.stats().lost_events), (100_000, 0));
    assert_eq!(answered, accepted, "every request that was taken starts, or is reported as blocked");
    game.pull(128);
    assert_eq!((peak(&game.pulled), game.stats().sounds), (0.0, 0));
}
