use super::*;
use crate::conductor::ids::SoundId;
use crate::conductor::testing::{RATE, Rig, contents, id};
use crate::conductor::tree::NewScope;
use dalsegno_format::bank::{Binary, Contents, Grid, Handler, Op, Register, Script, Target};
use dalsegno_format::command::{Command, Subject};
use dalsegno_format::event::{Event, EventKind};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{SECOND, Unit};

/// A world of one register, and no music.
#[derive(Clone, Copy, Default)]
struct Register0 {
    value: u8,
    resting: bool,
}

impl World for Register0 {
    fn register(&self, _: ScopeId, _: Asset, _: u32) -> (NameId, u8) {
        (id("x"), self.value)
    }

    fn read(&self, _: ScopeId, _: Asset, _: Target) -> (i32, usize) {
        (0, 0)
    }

    fn position(&self, _: ScopeId, _: Unit) -> i32 {
        1
    }

    fn count_playing(&self, _: NameId) -> (i32, usize) {
        (0, 0)
    }

    fn is_playing(&self, _: SoundId) -> bool {
        false
    }

    fn name_of(&self, _: ScopeId) -> NameId {
        id("script")
    }

    fn rests(&self, _: ScopeId, _: Option<ScopeId>) -> bool {
        self.resting
    }

    fn listens(&self, _: ScopeId) -> bool {
        !self.resting
    }

    fn pace(&self, _: ScopeId) -> Option<(i128, bool)> {
        None
    }

    fn tick(&self, _: ScopeId) -> Option<Tick> {
        None
    }

    fn event(&self, kind: EventKind, _: ScopeId, _: Cause) -> Event {
        Event {
            frame: 0,
            kind,
            player: None,
            sequence: None,
            sound: None,
            emitter: None,
            sample: None,
            source: None,
            reason: None,
        }
    }
}

const X: Op = Op::Get(Target::Register(0));

fn running(code: &[Op], handlers: &[Handler]) -> (Rig, Scripts, ScriptId) {
    let scripts = vec![Script { code: code.to_vec(), handlers: handlers.to_vec(), ..Script::default() }];
    let registers = vec![Register { name: "x".into(), ..Register::default() }];
    let mut rig = Rig::new(Contents { scripts, registers, symbols: vec!["door".into()], ..contents() });
    let (mut scripts, scope) = (Scripts::new(&rig.sizes, RATE), rig.tree.add_sound(NewScope::default()).unwrap());
    let script = scripts.add(scope.into(), Asset { bank: 0, index: 0 }).unwrap();
    scripts.begin_frame(&rig.clock);
    (rig, scripts, script)
}

fn host(rig: &mut Rig, value: u8) -> Host<'_, Register0> {
    let world = Register0 { value, resting: false };
    Host { world, banks: &rig.banks, random: &mut rig.random, changed: &mut rig.pending.changed, watcher: None }
}

#[test]
fn a_thread_gives_one_action_at_a_time_and_remembers_what_it_read() {
    let set = Op::Set(Target::Tempo);
    let (mut rig, mut scripts, script) =
        running(&[X, Op::Push(3), Op::Binary(Binary::Subtract), set, Op::Push(0), Op::Pause], &[]);
    let mut thread = scripts[script].main;
    let actions = [(); 3].map(|()| scripts.interpreter(script, host(&mut rig, 50)).next_action(&mut thread).unwrap());
    let pause = Action::Command(Command::Pause(Subject::Name(id("door"))));
    assert_eq!(actions, [Some((3, Action::Set(Target::Tempo, 47))), Some((5, pause)), None]);
    assert_eq!(thread.readings.iter().collect::<Vec<_>>(), [(id("x"), 50)]);
}

#[test]
fn a_loop_with_no_wait_is_spinning() {
    let (mut rig, mut scripts, script) = running(&[Op::Jump(0)], &[]);
    let mut thread = scripts[script].main;
    assert_eq!(scripts.interpreter(script, host(&mut rig, 0)).next_action(&mut thread), Err(Halt::Spinning));
}

#[test]
fn a_when_fires_each_time_that_it_comes_true() {
    let when = Handler { trigger: Trigger::When { condition: 1, grid: Grid::Now }, body: 0 };
    let (mut rig, mut scripts, script) = running(&[Op::Halt, X, Op::Yield], &[when]);
    let banks = rig.banks.clone();
    let fired = [0, 5, 6, 0, 1].map(|value| {
        scripts.elapse(1, &Register0::default());
        let mut round =
            scripts.begin_round(script, &banks, (Reads::register(id("x")), Lines::default()), false).unwrap();
        round.next_to_fire(&mut scripts.interpreter(script, host(&mut rig, value))).is_some()
    });
    assert_eq!(fired, [false, true, false, false, true]);
}

#[test]
fn a_wait_stands_still_while_its_script_rests() {
    let (rig, mut scripts, script) = running(&[], &[]);
    let (going, resting) = (Register0::default(), Register0 { resting: true, value: 0 });
    scripts.put_main(Thread { wait: Wait::Time { left: 100 * SECOND, musical: false }, ..scripts[script].main });
    scripts.elapse(60, &going);
    scripts.elapse(1000, &resting);
    assert!(scripts.frames_to_next(&rig.clock, &resting).is_none() && scripts.ready_main(script, &going).is_none());
    scripts.elapse(40, &going);
    assert!(scripts.ready_main(script, &going).is_some());
}

#[test]
fn scripts_that_do_not_fit_in_a_quantum_share_the_next_ones_equally() {
    // 75,000 ops, of which twelve lots do not fit.
    let code = [Op::Repeat { counter: 0, passes: 12_500 }, Op::JumpUnless(3), Op::Jump(0), Op::End];
    let (mut rig, mut scripts, first) = running(&code, &[]);
    let Running { scope, code, .. } = scripts[first];
    let mut threads: Vec<_> = (0..12).map(|_| (scripts.add(scope, code).unwrap(), None)).collect();
    for quantum in 0..4 {
        rig.clock.now = quantum * QUANTUM as u64;
        scripts.begin_frame(&rig.clock);
        for (script, ended) in threads.iter_mut().filter(|(_, ended)| ended.is_none()) {
            let mut thread = scripts[*script].main;
            *ended = scripts.interpreter(*script, host(&mut rig, 0)).next_action(&mut thread).ok().map(|_| quantum);
            scripts.put_main(thread);
        }
    }
    let ended: Vec<_> = threads.iter().map(|(_, ended)| ended.unwrap()).collect();
    assert_eq!(ended, [0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2]);
}
