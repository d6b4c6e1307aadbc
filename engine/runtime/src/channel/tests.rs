#![allow(clippy::disallowed_methods, reason = "a test may start threads")]

use dalsegno_format::bank::{BusParam, Duration, TimeUnit};
use dalsegno_format::command::{Command, Handle, Placement, Subject};
use dalsegno_format::name::NameId;
use proptest::prelude::*;

use super::log::SLACK;
use super::*;
use crate::ErrorKind;

fn set(register: u64, value: u8) -> Command {
    Command::Set { register: NameId(register), value: value.into() }
}

fn play(number: u64) -> Command {
    Command::Play { sound: NameId(number), handle: None, emitter: None, options: Default::default() }
}

fn stop(number: u64) -> Command {
    Command::Stop { subject: Subject::Handle(Handle(number)), fade: None }
}

fn place(emitter: u64, x: f32) -> Command {
    Command::Move { emitter: NameId(emitter), to: Placement { position: [x, 0.0, 0.0], velocity: None }, forward: None }
}

fn gain(value: f32, seconds: Option<i32>) -> Command {
    let over = seconds.map(|numerator| Duration { numerator, denominator: 1, unit: TimeUnit::Seconds });
    Command::SetBus { bus: NameId(0), param: BusParam::Gain, value, over }
}

fn round(receiver: &mut Receiver<()>) -> Vec<Command> {
    receiver.begin_round();
    let commands = std::iter::from_fn(|| receiver.next()).map(|action| match action {
        Item::Command(command, _) => command,
        _ => panic!("only commands were sent"),
    });
    commands.collect()
}

/// The registers that each `play` saw, and then their last values.
fn observed(commands: &[Command]) -> Vec<[u8; 4]> {
    let (mut registers, mut seen) = ([0; 4], Vec::new());
    for command in commands {
        match *command {
            Command::Set { register, value } => registers[register.0 as usize] = value as u8,
            _ => seen.push(registers),
        }
    }
    seen.push(registers);
    seen
}

#[test]
fn a_call_is_given_once() {
    let (mut sender, mut receiver) = channel(8);
    sender.send(&[set(0, 1)], NOW).unwrap();
    assert_eq!(round(&mut receiver), [set(0, 1)]);
    sender.send(&[play(1)], NOW).unwrap();
    assert_eq!(round(&mut receiver), [play(1)]);
    assert_eq!(round(&mut receiver), []);
}

#[test]
fn writes_and_stops_pass_a_full_ring_in_order() {
    let (mut sender, mut receiver) = channel(2);
    sender.send(&[play(1), play(2)], NOW).unwrap();
    assert_eq!(sender.send(&[play(3)], NOW).unwrap_err().kind(), ErrorKind::Full);
    assert_eq!(sender.send(&[set(0, 1)], 99).unwrap_err().kind(), ErrorKind::Full);
    for number in 0..50_000 {
        sender.send(&[set(0, (number % 100) as u8), stop(number)], NOW).unwrap();
    }
    let got = round(&mut receiver);
    assert_eq!(got[..2], [play(1), play(2)]);
    assert!(got.iter().copied().filter(|c| matches!(c, Command::Stop { .. })).eq((0..50_000).map(stop)));
    assert_eq!(got[got.len() - 2], set(0, 99));
}

#[test]
fn the_log_stays_small_while_the_renderer_sleeps() {
    let (mut sender, _receiver) = channel::<()>(8);
    for number in 0..100_000 {
        sender.send(&[set(number % 4, 1)], NOW).unwrap();
    }
    assert!(sender.logged() <= 8 + SLACK);
    sender.send(&[play(1)], NOW).unwrap();
}

#[test]
fn moves_take_no_room_from_plays_and_each_play_sees_its_own_emitter_placed() {
    let (mut sender, mut receiver) = channel(100);
    for frame in 0..100 {
        (0..500).for_each(|emitter| sender.send(&[place(emitter, frame as f32)], NOW).unwrap());
        sender
            .send(
                &[Command::Play {
                    sound: NameId(frame),
                    handle: None,
                    emitter: Some(NameId(frame % 3)),
                    options: Default::default(),
                }],
                NOW,
            )
            .unwrap();
    }
    assert!(sender.logged() <= 2 * 600 + SLACK);
    let (mut places, mut plays) = ([-1.0; 500], 0);
    for command in round(&mut receiver) {
        match command {
            Command::Move { emitter, to, .. } => places[emitter.0 as usize] = to.position[0],
            Command::Play { sound, emitter: Some(emitter), .. } => {
                assert_eq!((sound.0, places[emitter.0 as usize]), (plays, plays as f32));
                plays += 1;
            }
            _ => panic!("never sent"),
        }
    }
    assert_eq!((plays, places), (100, [99.0; 500]));
}

#[test]
fn a_game_that_runs_on_while_the_renderer_sleeps_needs_no_more_memory() {
    let (mut sender, mut receiver) = channel(64);
    let listener = Command::Listener { number: 0, place: Default::default() };
    // The fade that is under way at the end starts from this.
    sender.send(&[gain(-60.0, None)], NOW).unwrap();
    for frame in 0..20_000 {
        let local = Command::SetLocal { of: Subject::Name(NameId(1)), register: NameId(0), value: 1.0 };
        sender.send(&[place(1, frame as f32), local, listener, gain(0.0, Some(2)), stop(7), set(0, 1)], NOW).unwrap();
    }
    assert!(sender.logged() <= 2 * 80 + SLACK);
    let got = round(&mut receiver);
    assert!(got[0] == gain(-60.0, None) && got.contains(&place(1, 19_999.0)) && got.contains(&gain(0.0, Some(2))));
}

#[test]
fn a_fade_keeps_its_start_and_a_save_keeps_all_before_it_when_the_log_is_swept() {
    let (mut sender, mut receiver) = channel(8);
    sender.send(&[place(1, 1.0), place(1, 2.0)], NOW).unwrap();
    sender.post(()).unwrap();
    sender.send(&[gain(-3.0, None), gain(-60.0, None), gain(-1.0, Some(1)), gain(0.0, Some(2))], NOW).unwrap();
    (0..2 * SLACK).for_each(|_| sender.send(&[place(1, 3.0)], NOW).unwrap());
    receiver.begin_round();
    let command = |item| if let Item::Command(command, _) = item { Some(command) } else { None };
    let got: Vec<_> = std::iter::from_fn(|| receiver.next()).map(command).take(5).collect();
    let kept = [gain(-60.0, None), gain(0.0, Some(2)), place(1, 3.0)].map(Some);
    assert_eq!((&got[..2], &got[2..]), (&[Some(place(1, 2.0)), None][..], &kept[..]));
}

#[test]
fn batches_are_whole_and_values_never_go_back_between_threads() {
    const LAST: u64 = 30_000;
    let (mut sender, mut receiver) = channel(16);
    let digits = |count: u64| [0, 1, 2].map(|place| set(place, (count >> (7 * place)) as u8 & 127));
    let writer = std::thread::spawn(move || {
        let mut plays = Vec::new();
        for count in 1..=LAST {
            sender.send(&digits(count), NOW).unwrap();
            if count % 7 == 0 && sender.send(&[play(count)], NOW).is_ok() {
                plays.push(count);
            }
        }
        plays
    });
    let (mut registers, mut count, mut plays) = ([0; 3], 0, Vec::new());
    let read = |registers: &[u64; 3]| registers[0] | registers[1] << 7 | registers[2] << 14;
    while count < LAST {
        for command in round(&mut receiver) {
            match command {
                Command::Set { register, value } => registers[register.0 as usize] = value as u64,
                Command::Play { sound, .. } => {
                    assert_eq!(read(&registers), sound.0);
                    plays.push(sound.0);
                }
                _ => panic!("never sent"),
            }
        }
        assert!(read(&registers) >= count);
        count = read(&registers);
        std::thread::yield_now();
    }
    assert_eq!(plays, writer.join().unwrap());
}

proptest! {
    #[test]
    fn each_play_sees_the_writes_before_it(steps in prop::collection::vec((0..12u64, 0..128u8), 0..400)) {
        let (mut sender, mut receiver) = channel(12);
        let (mut sent, mut got) = (Vec::new(), Vec::new());
        for (step, value) in steps {
            match step {
                0 => {
                    got.extend(round(&mut receiver));
                    prop_assert_eq!(observed(&got), observed(&sent));
                }
                1 => sender.acknowledge(receiver.seen()),
                _ => {
                    let command = if step < 5 { play(step) } else { set(step % 4, value) };
                    if sender.send(&[command], NOW).is_ok() {
                        sent.push(command);
                    }
                }
            }
        }
    }
}
