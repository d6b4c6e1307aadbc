//! The channel's own source, built again over loom's atomics and run in every order that they allow.
#![allow(clippy::duplicate_mod, dead_code, reason = "it is a second build of the same files")]
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "a test may lock")]

#[path = "../exchange.rs"]
mod exchange;
#[path = "../log.rs"]
mod log;
#[path = "../queue.rs"]
mod queue;
mod shared;

use dalsegno_format::command::Command;
use dalsegno_format::name::NameId;
use loom::thread;

use self::queue::{Item, NOW, Receiver, channel};

fn set(register: u64, value: u8) -> Command {
    Command::Set { register: NameId(register), value: value.into() }
}

fn play(number: u64) -> Command {
    Command::Play { sound: NameId(number), handle: None, emitter: None, options: Default::default() }
}

/// `None` stands for a call that is no command.
fn round(receiver: &mut Receiver<()>) -> Vec<Option<Command>> {
    receiver.begin_round();
    let command = |item| if let Item::Command(command, _) = item { Some(command) } else { None };
    std::iter::from_fn(|| receiver.next()).map(command).collect()
}

#[test]
fn an_exchange_never_goes_back_and_ends_with_the_latest() {
    loom::model(|| {
        let (mut writer, mut reader) = exchange::exchange(|| 0);
        let writing = thread::spawn(move || (1..=3).for_each(|value| writer.publish(|old| *old = value)));
        let mut read = || {
            reader.refresh();
            *reader.get()
        };
        let seen = [read(), read(), read()];
        writing.join().unwrap();
        assert!(seen.is_sorted(), "{seen:?}");
        assert_eq!([read(), read()], [3, 3]);
    });
}

#[test]
fn calls_come_once_in_order_and_a_batch_comes_whole() {
    loom::model(|| {
        let (mut sender, mut receiver) = channel(2);
        let sending = thread::spawn(move || {
            sender.send(&[set(0, 1), play(1), set(0, 2)], NOW).unwrap();
            sender.post(()).unwrap();
            sender.send(&[set(1, 3)], NOW).unwrap();
        });
        let mut rounds = vec![round(&mut receiver), round(&mut receiver)];
        sending.join().unwrap();
        rounds.push(round(&mut receiver));
        assert_eq!(rounds.concat(), [Some(set(0, 1)), Some(play(1)), Some(set(0, 2)), None, Some(set(1, 3))]);
        assert!(rounds.iter().find(|round| !round.is_empty()).unwrap().len() >= 3, "{rounds:?}");
    });
}

#[test]
fn nothing_is_lost_when_the_log_is_acknowledged_or_the_ring_is_full() {
    loom::model(|| {
        let (mut sender, mut receiver) = channel(1);
        let (mut status, mut seen) = exchange::exchange(|| 0);
        let sending = thread::spawn(move || {
            sender.send(&[set(0, 1), play(1)], NOW).unwrap();
            seen.refresh();
            sender.acknowledge(*seen.get());
            sender.send(&[set(0, 2)], NOW).unwrap();
            sender.send(&[set(1, 3), play(2)], NOW).is_ok()
        });
        let mut got = round(&mut receiver);
        status.publish(|seen| *seen = receiver.seen());
        got.extend(round(&mut receiver));
        let had_room = sending.join().unwrap();
        got.extend(round(&mut receiver));
        let all = [set(0, 1), play(1), set(0, 2), set(1, 3), play(2)].map(Some);
        assert_eq!(got, all[..if had_room { 5 } else { 3 }]);
    });
}
