//! Scripts that have more to do than fits in a quantum.

use super::*;

/// A `hog` counts to 100,000 with a wait after every 10,000, and a `runaway` never waits. Each emits when it is done.
fn hogs(script: &str) -> Game {
    let toml = "[registers]\nx = {}\n[sounds.hog]\nscript = 'hog.dsg'\n[sounds.runaway]\nscript = 'runaway.dsg'
        [sounds.tick]\nsamples = 'tick.wav'\npolyphony = 4\n[sequences.main]\nbars = 1\nloop = true\nscript = 'main.dsg'";
    let hog =
        "var n = 0\nloop 10\nloop 10000\nset n n + 1\nloop end\nwait 1 ms\nloop end\nif n == 100000 then emit done";
    let project = Project::new(toml).file("hog.dsg", hog).file("main.dsg", script).wav("tick.wav", &impulse());
    let project = project.file("runaway.dsg", "loop\nplay tick\nif x > 0 then wait 1 s\nloop end");
    let game = Game::empty(|config| config.events = 1 << 16);
    game.load_bytes(project.build().bytes().to_vec()).unwrap();
    game
}

fn frames_of(events: &[Event], name: &str) -> Vec<u64> {
    events.iter().filter(|event| event.name == name).map(|event| event.frame).collect()
}

#[test]
fn work_that_does_not_fit_is_all_done_later_on_the_same_frames_whatever_the_buffer_and_the_music_keeps_time() {
    let [first, second] = [128, 1000].map(|buffer| {
        let mut game = hogs("every beat do emit pulse");
        (0..8).for_each(|_| _ = game.play("hog").unwrap());
        game.start_on("main", dalsegno::Grid::Now).unwrap();
        (0..32_000 / buffer).for_each(|_| game.pull(buffer));
        game.events(EventKind::Emit)
    });
    assert_eq!(first, second);
    // 11 million ops, of which a late quantum takes 300,000.
    let done = frames_of(&first, "done");
    assert!(done.len() == 8 && done.iter().all(|frame| (30 * 128..50 * 128).contains(frame)), "{done:?}");
    // The first is due when the hogs have just taken all that there is.
    assert_eq!(frames_of(&first, "pulse"), [128, 24_000]);
}

#[test]
fn a_runaway_is_spread_over_quanta_and_then_stopped() {
    let mut game = hogs("");
    game.play("runaway").unwrap();
    game.pull(24_000);
    let events: Vec<_> = std::iter::from_fn(|| game.poll()).collect();
    let errors: Vec<_> = events.iter().filter(|event| event.kind == EventKind::Error).collect();
    assert!(errors.len() == 1 && errors[0].source.contains("runaway.dsg"), "{errors:?}");
    let tries = events.iter().filter(|it| matches!(it.kind, EventKind::SoundStart | EventKind::SoundBlocked));
    let frames: Vec<_> = tries.map(|event| event.frame).collect();
    assert!(frames.len() > 2500 && frames.chunk_by(|a, b| a == b).all(|same| same.len() < 1000));
}

#[test]
fn handlers_binds_and_placed_statements_of_a_late_script_wait_and_are_not_lost() {
    let busy = "loop 5000\nset n n + 1\nloop end";
    let script = format!(
        "var n = 0\nvar copy\nbind copy to x\nwhen copy == 5 do emit bound\nat 1:1\n{busy}\nemit placed\nat end\n{busy}\nemit last"
    );
    let mut game = hogs(&format!("every beat do emit pulse\n{script}"));
    (0..60).for_each(|_| _ = game.play("hog").unwrap());
    game.start("main").unwrap();
    game.pull(256);
    game.set("x", 5);
    game.pull(100_000);
    let mut emitted = game.emitted();
    emitted.retain(|name| name != "done");
    emitted.sort();
    assert_eq!(emitted, ["bound", "last", "placed", "placed", "pulse", "pulse", "pulse", "pulse", "pulse"]);
}
