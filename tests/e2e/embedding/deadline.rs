//! Scripts and scores that have more to do than fits in a quantum.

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

/// The frames of the events of one kind in the first third of a second, which must not depend on the buffer.
fn frames_when_watched(project: &Project, begin: impl Fn(&Game), kind: &str) -> Vec<u64> {
    let bank = project.build().bytes().to_vec();
    let [first, second] = [128, 100].map(|buffer| {
        let mut game = Game::empty(|_| {});
        game.load_bytes(bank.clone()).unwrap();
        let mut inspector = dalsegno::tools::watch(&game, None).unwrap();
        begin(&game);
        let mut frames = Vec::new();
        for _ in 0..16_000 / buffer {
            game.pull(buffer);
            let events = inspector.events();
            frames.extend(events.filter(|it| format!("{:?}", it.kind).starts_with(kind)).map(|it| it.frame));
        }
        assert_eq!(inspector.lost(), 0);
        frames
    });
    assert!(first == second);
    first
}

fn most_in_a_quantum(frames: &[u64]) -> usize {
    frames.chunk_by(|a, b| a / 128 == b / 128).map(<[u64]>::len).max().unwrap()
}

const SINE: &str = "[instruments.sine]\nprogram = 0\nzones = [{ sample = 'a.wav', root = 60, loop = true }]
    [sequences.main]\nmidi = 'a.mid'";

fn notes_struck(count: usize) -> Vec<u64> {
    let pile = (0..count).fold(Midi::new(), |midi, note| midi.note(0.0, 0.5, 30 + (note % 60) as u8));
    let project = Project::new(SINE).midi("a.mid", &pile.note(0.5, 0.1, 100)).wav("a.wav", &tone(200.0, 0.1));
    frames_when_watched(&project, |game| game.start("main").unwrap(), "NoteOn")
}

#[test]
fn a_chord_that_fills_the_engine_is_on_time_and_a_larger_pile_of_notes_is_spread_out_and_then_thinned() {
    assert_eq!(most_in_a_quantum(&notes_struck(256)), 256);
    let spread = notes_struck(1000);
    assert!(spread.len() == 1001 && most_in_a_quantum(&spread) < 600, "{}", most_in_a_quantum(&spread));
    let thinned = notes_struck(20_000);
    let [.., late, next] = thinned[..] else { panic!("there are no notes") };
    assert!(thinned.len() < 20_000 && (4800..5100).contains(&late), "{} notes until {late}", thinned.len());
    assert!((12_000..13_000).contains(&next), "{next}");
}

#[test]
fn chains_of_tiny_samples_take_no_more_than_their_share_of_a_quantum() {
    let project = Project::new("[sounds.buzz]\nsamples = ['a.wav', 'b.wav']\nchain = true");
    let project = project.wav("a.wav", &noise(1, 2)).wav("b.wav", &noise(2, 2));
    let links =
        frames_when_watched(&project, |game| (0..200).for_each(|_| _ = game.play("buzz").unwrap()), "SoundStart");
    // Left alone they would take 12,800.
    assert!((500..2500).contains(&most_in_a_quantum(&links)), "{}", most_in_a_quantum(&links));
}
