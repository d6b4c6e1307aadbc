use super::*;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::clock::HALF_FRAME;
use crate::conductor::ids::{PlaybackId, PlayerId};
use crate::conductor::params::Value;
use crate::conductor::testing::{BEAT, Rig, contents, id};
use dalsegno_format::bank::{Contents, Control, ControlChange, Duration, Kind, Param, TimeUnit};
use dalsegno_format::command::Switch;
use dalsegno_format::event::EventKind;
use dalsegno_format::time::{QUARTER, Unit};

struct Music {
    rig: Rig,
    players: Players,
    playbacks: Playbacks,
    player: PlayerId,
    playback: PlaybackId,
}

impl Music {
    /// Playing `a`.
    fn new(contents: Contents) -> Self {
        let mut rig = Rig::new(contents);
        let (mut players, mut playbacks) = (Players::new(rig.sizes.players), Playbacks::new(&rig.sizes));
        let opening = Opening::at(&rig.banks, rig.asset(Kind::Sequence, "a"), 0);
        let cx = &mut rig.cx();
        let player = players.add(cx, id("main"), Plan::empty(0), None, Asker::GAME).unwrap();
        let playback = playbacks.add(cx, player, &opening).unwrap();
        players.make_current(cx, &mut playbacks, player, Some(playback));
        Self { rig, players, playbacks, player, playback }
    }

    /// Plays this frame, and goes on to the next that has anything due.
    fn play(&mut self) -> Vec<EventKind> {
        let cx = &mut self.rig.cx();
        self.playbacks.end_due_notes(cx, self.playback);
        self.playbacks.play(cx, self.playback);
        let frames = self.playbacks.frames_to_next(cx.as_ref(), |_| None, |_| false).unwrap();
        cx.clock.now += frames;
        self.playbacks.elapse(cx, frames);
        self.rig.take_events()
    }

    fn frame_of(&mut self, is_wanted: impl Fn(&EventKind) -> bool) -> u64 {
        (0..9).find_map(|_| Some(self.rig.clock.now).filter(|_| self.play().iter().any(&is_wanted))).unwrap()
    }
}

#[test]
fn a_note_ends_on_the_key_that_it_began_on_whatever_is_transposed() {
    let mut music = Music::new(contents());
    music.playbacks.set_param(&mut music.rig.tree, music.playback, 0, Param::Transpose, Value::Number(2.0));
    assert_eq!(music.frame_of(|it| matches!(it, EventKind::NoteOn { key: 62, written: 60, voices: 1, .. })), 0);
    music.playbacks.set_param(&mut music.rig.tree, music.playback, 0, Param::Transpose, Value::Number(5.0));
    assert_eq!(music.frame_of(|it| matches!(it, EventKind::NoteOff { key: 62, .. })), BEAT / 2);
}

#[test]
fn the_pedal_holds_a_note_until_it_is_lifted() {
    let mut contents = contents();
    let pedal = |tick, value| ControlChange { tick, lane: 0, control: Control::Controller(64), value };
    contents.sequences[0].controls = vec![pedal(0, 127), pedal(2 * QUARTER, 0)];
    assert_eq!(Music::new(contents).frame_of(|it| matches!(it, EventKind::NoteOff { .. })), 2 * BEAT);
}

#[test]
fn tempo_changes_the_length_of_beats_but_not_of_seconds() {
    let mut music = Music::new(contents());
    music.playbacks.set_tempo(&mut music.rig.tree, music.playback, 200.0);
    let one = |unit| Duration { numerator: 1, denominator: 1, unit };
    let lengths = [TimeUnit::Musical(Unit::Beat), TimeUnit::Seconds];
    let lengths = lengths.map(|unit| music.playbacks.frames_in(music.rig.cx().as_ref(), one(unit), None));
    assert_eq!(lengths, [BEAT / 2, 2 * BEAT]);
    assert_eq!(music.frame_of(|it| matches!(it, EventKind::Beat { beat: 3, .. })), BEAT);
}

#[test]
fn a_switch_waits_for_the_bar_and_one_to_what_is_playing_takes_it_back() {
    let mut music = Music::new(contents());
    music.play();
    let request = |music: &mut Music, to| {
        let switch = Switch { to: id(to), ..Switch::default() };
        music.players.request_switch(&mut music.rig.cx(), &music.playbacks, music.player, switch, Cause::GAME)
    };
    let due =
        |music: &mut Music| music.players.due_change(music.rig.cx().as_ref(), &music.playbacks, music.playback, false);
    assert!(request(&mut music, "b"));
    while due(&mut music).is_none() {
        music.play();
    }
    assert_eq!((music.rig.clock.now, due(&mut music).unwrap().1), (4 * BEAT, HALF_FRAME));
    assert!(!request(&mut music, "a") && due(&mut music).is_none());
}
