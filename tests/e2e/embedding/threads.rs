//! Which thread reads and frees a bank, and what never has to wait for it.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};

use dalsegno::{ErrorKind, tools};

use super::*;

/// A bank of one looping tone, `high`.
pub(super) fn extra(codec: &str) -> Vec<u8> {
    let toml = "[bank]\nname = 'extra'\n[sounds.high]\nsamples = 'high.wav'\nloop = true";
    let project = Project::new(&format!("{toml}\n[samples.'high.wav']\ncodec = '{codec}'"));
    project.wav("high.wav", &tone(1000.0, 3.0)).build().bytes().to_vec()
}

/// What has become of something that the host lent.
#[derive(Default)]
struct Loan {
    dropped_on: OnceLock<ThreadId>,
    /// Reads and the drop wait while the test holds this.
    disk: Mutex<()>,
    is_waiting: AtomicBool,
}

impl Loan {
    fn wait(&self) {
        self.is_waiting.store(true, Ordering::SeqCst);
        drop(self.disk.lock());
        self.is_waiting.store(false, Ordering::SeqCst);
    }
}

struct Lent(Cursor<Vec<u8>>, Arc<Loan>);

fn lend(bytes: Vec<u8>) -> (Lent, Arc<Loan>) {
    let loan = Arc::<Loan>::default();
    (Lent(Cursor::new(bytes), loan.clone()), loan)
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        self.0.get_ref()
    }
}

impl Read for Lent {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.1.wait();
        self.0.read(bytes)
    }
}

impl Seek for Lent {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.1.wait();
        self.1.dropped_on.set(thread::current().id()).unwrap();
    }
}

#[test]
fn an_unloaded_bank_fades_and_is_freed_on_another_thread_while_another_plays_on() {
    let (mut game, (bytes, loan)) = (Game::new(), lend(extra("pcm")));
    let id = game.load_bytes(bytes).unwrap();
    game.play("hum").and(game.play("high")).unwrap();
    game.pull(9600);
    game.unload(id).unwrap();
    tools::flush(&game);
    assert_eq!(loan.dropped_on.get(), None);
    game.pull(19_200);
    assert_eq!(game.play("high").unwrap_err().kind(), ErrorKind::UnknownName);
    tools::flush(&game);
    assert_ne!(*loan.dropped_on.get().unwrap(), thread::current().id());
    let left = game.left();
    assert!(level_at(&left[..9600], 1000.0) > -12.0 && level_at(&left[14_400..], 1000.0) < -70.0);
    assert!(level_at(&left[14_400..], 200.0) > -30.0);
    assert_eq!(clicks(&left[100..]), [0; 0]);
}

/// Were any call to wait, it would wait for ever, since this thread holds the disk.
#[test]
fn no_call_waits_for_a_read_or_a_release_however_the_bank_goes() {
    let ways: [fn(&Game); 3] = [
        |game| game.unload("extra").unwrap(),
        |game| _ = game.load_bytes(extra("pcm")).unwrap(),
        |game| game.unload("extra").and(game.record()).unwrap(),
    ];
    for (way, streams) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let (mut game, (lent, loan)) = (Game::new(), lend(extra(if streams { "stream" } else { "pcm" })));
        if streams { game.load_reader(lent) } else { game.load_bytes(lent) }.unwrap();
        let disk = loan.disk.lock();
        game.play("high").unwrap();
        game.pull(128);
        while streams && !loan.is_waiting.load(Ordering::SeqCst) {
            thread::yield_now();
        }
        way(&game);
        for value in 0..40 {
            game.pull(512);
            game.set("x", value);
            game.play("tick").and(game.save()).map(drop).unwrap();
            game.poll();
        }
        assert_eq!((game.get("x"), loan.dropped_on.get()), (Some(39), None));
        drop(disk);
        tools::flush(&game);
        assert_ne!(*loan.dropped_on.get().unwrap(), thread::current().id());
    }
}

#[test]
fn a_refused_bank_is_dropped_outside_the_lock() {
    struct Calling(Vec<u8>, Engine);
    impl AsRef<[u8]> for Calling {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    impl Drop for Calling {
        fn drop(&mut self) {
            self.1.set("x", 7);
        }
    }
    let game = Game::empty(|config| config.banks = 1);
    game.load_bytes(bank()).unwrap();
    assert_eq!(game.load_bytes(Calling(extra("pcm"), game.clone())).unwrap_err().kind(), ErrorKind::Bank);
    assert_eq!(game.get("x"), Some(7));
}

#[test]
fn a_pumped_engine_streams_and_frees_on_the_hosts_thread() {
    let (mut game, (file, loan)) = (Game::empty(|config| config.pumped = true), lend(extra("stream")));
    let mut resident = Game::empty(|_| {});
    game.load_reader(file).and(resident.load_bytes(extra("pcm"))).unwrap();
    game.play("high").and(resident.play("high")).unwrap();
    for _ in 0..80 {
        game.pull(2400);
        game.pump();
    }
    resident.pull(80 * 2400);
    assert_same_bits(&game.pulled, &resident.pulled);
    game.unload("extra").unwrap();
    game.pull(2400);
    assert_eq!((game.events(EventKind::Starved), loan.dropped_on.get()), (vec![], None));
    game.pump();
    assert_eq!(loan.dropped_on.get(), Some(&thread::current().id()));
}

#[test]
fn dropping_the_engine_frees_its_banks() {
    let (mut game, (file, loan)) = (Game::new(), lend(extra("stream")));
    game.load_reader(file).and(game.play("high")).unwrap();
    game.pull(4800);
    drop(game);
    assert!(loan.dropped_on.get().is_some());
}

#[test]
fn offline_a_stream_is_never_starved_by_reloads() {
    // A reload cross-fades, so the same reloads from memory are the measure.
    let render = |codec| {
        let (mut game, bank) = (Game::empty(|config| config.offline = true), extra(codec));
        game.load_reader(Cursor::new(bank.clone())).and(game.play("high")).unwrap();
        for round in 0..200 {
            game.pull(round % 7 * 128);
            game.load_reader(Cursor::new(bank.clone())).unwrap();
            game.pull(640);
            tools::flush(&game);
        }
        assert_eq!(game.events(EventKind::Starved), []);
        game.pulled
    };
    assert_same_bits(&render("stream"), &render("pcm"));
}

#[test]
fn a_bank_is_freed_though_the_game_makes_no_further_call() {
    let (mut game, (bytes, loan)) = (Game::new(), lend(extra("pcm")));
    game.load_bytes(bytes).and(game.play("high")).and(game.unload("extra")).unwrap();
    game.pull(4800);
    while loan.dropped_on.get().is_none() {
        thread::yield_now();
    }
    assert_ne!(loan.dropped_on.get(), Some(&thread::current().id()));
}
