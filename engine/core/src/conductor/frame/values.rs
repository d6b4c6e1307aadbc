//! Writing values, at once or by way of a motion.

use super::between;
use super::state::Frame;
use crate::conductor::address::{Address, Cell, Home};
use crate::conductor::banks::Asset;
use crate::conductor::cause::{Asker, Cause};
use crate::conductor::ids::{PlaybackId, PlayerId, ScopeId, ScriptId};
use crate::conductor::motion::{Drive, Glide, Motion, Sweep, Sweeper};
use crate::conductor::params::Value;
use crate::conductor::script::{ACTION_OPS, Halt, Thread};
use crate::conductor::tree::Children;
use crate::conductor::work;
use crate::link::FOLLOW;
use dalsegno_format::bank::{Duration, Param, Reads, Target};
use dalsegno_format::event::{EventKind, Resource};
use dalsegno_format::save::Flight;

/// Binds that still change anything after a frame has gone round this often chase each other in a ring. One that only
/// counts a register up to its top needs half as many.
const MAX_LAPS: u32 = 256;

pub fn read(f: &Frame, address: Address) -> Value {
    match address {
        Address::Variable(script, slot) => Value::Number(f.scripts[script].variables[usize::from(slot)].into()),
        _ => f.reader().value(address).unwrap_or(Value::Number(0.0)),
    }
}

pub fn write_register(f: &mut Frame, cell: Cell, exact: f32, by: Option<ScopeId>, cause: Cause) {
    let before = f.registers.read(cell);
    if f.registers.write(cell, exact) {
        let (name, value) = (f.registers.name(cell), f.registers.read(cell));
        f.cx.pending.changed |= Reads::register(name);
        if value != before {
            f.cx.report(EventKind::Register { name, value, local: matches!(cell, Cell::Local(..)) }, by, cause);
        }
    }
}

/// Changes a value, and leaves any motion on it running.
pub fn write(f: &mut Frame, address: Address, value: Value, by: Option<ScopeId>, cause: Cause) {
    let value = match value {
        Value::PitchMap(_) if address.param() == Some(Param::PitchMap) => value,
        _ => Value::Number(address.clamp(value.number())),
    };
    let (number, old) = (value.number(), read(f, address));
    let narrow = number as f32;
    f.cx.charge(work::WRITE);
    let differs = if let Value::PitchMap(_) = value { old != value } else { old.number() as f32 != narrow };
    match address {
        Address::Register(cell) => return write_register(f, cell, narrow, by, cause),
        Address::Variable(script, slot) => {
            if f.scripts.set_variable(script, slot, number as i32) {
                f.cx.pending.changed |= Reads::VARIABLES;
            }
            return;
        }
        Address::Standing(player, target) => f.players.standing_mut(player).set(target, value),
        Address::ScriptBus(bus, param) => f.desk.set_by_script(bus, param, narrow),
        Address::GameBus(bus, param) => f.desk.set_by_game(bus, param, narrow),
        Address::Knob(bus, name, _) => {
            f.cx.charge(work::looks(3 * (f.cx.banks.knobs(bus).len() + f.desk.knobs().count_moved())));
            f.desk.knobs_mut().set(f.cx.banks, bus, name, narrow);
        }
        _ if !differs => {}
        Address::Part(playback, part, param) => f.playbacks.set_param(f.cx.tree, playback, part, param, value),
        Address::Tempo(playback) => f.playbacks.set_tempo(f.cx.tree, playback, narrow),
        Address::Snapshot(name) => f.desk.snapshots_mut().set_weight(name, narrow),
        Address::Sound(sound, param) => f.sounds.set_param(f.cx.tree, sound, param, value),
        Address::GameSound(sound, param) => f.sounds.set_by_game(f.cx.tree, sound, param, narrow),
        Address::Flight(sound) => {
            if let Some(flight) = f.sounds[sound].flight {
                f.sounds.set_flight(f.cx.tree, sound, Flight { progress: narrow, ..flight });
            }
        }
        Address::Share(sound) => f.sounds.set_share(f.cx.tree, sound, narrow),
        Address::Fade(scope) => {
            f.cx.tree.set_fade(scope, narrow);
            f.cx.tree.queue_steering_below(scope);
        }
    }
    if differs {
        f.cx.pending.changed |= Reads::PARAMETERS;
        match address {
            Address::Tempo(_) => f.cx.charge(work::looks(15 * f.cx.tree.playbacks().len())),
            Address::Sound(sound, _) | Address::Share(sound) => f.cx.charge_for_family(sound.into()),
            _ => {}
        }
    }
}

/// Ends whatever is moving a value.
pub fn end_motion(f: &mut Frame, address: Address) {
    f.cx.charge(work::looks(f.motions.all().len()));
    if let Address::Variable(script, variable) = address {
        f.scripts.set_moving(script, variable, false);
    }
    f.cx.tree.queue_review(f.motions.end(address).and_then(|motion| motion.for_stop()));
}

/// Starts a motion in place of any other on its address, and says whether it fitted.
pub fn start_motion(f: &mut Frame, address: Address, drive: Drive) -> bool {
    end_motion(f, address);
    if let Address::Variable(script, variable) = address {
        f.scripts.set_moving(script, variable, true);
    }
    let started = f.motions.start(address, drive, f.cx.clock.now);
    if !started {
        f.cx.report_full(Resource::Motions, None, Cause::NONE);
    }
    started
}

/// Moves a value in a straight line, and says whether that is under way. If not, it is there already.
pub fn sweep(f: &mut Frame, address: Address, to: f64, frames: u64, by: Option<Sweeper>) -> bool {
    let sweep = Sweep::new([read(f, address).number(), address.clamp(to)], 0, frames, by);
    let moving = frames > 0 && start_motion(f, address, Drive::Sweep(sweep));
    if !moving {
        end_motion(f, address);
        write(f, address, to.into(), None, Cause::NONE);
    }
    moving
}

/// Acts on each value that a script means by `target`.
fn for_addresses(f: &mut Frame, script: ScriptId, target: Target, mut act: impl FnMut(&mut Frame, Address)) {
    let (scope, code) = (f.scripts[script].scope, f.scripts[script].code);
    f.cx.charge(work::looks(f.reader().looks_for(scope, code, target)));
    match (target, scope) {
        (Target::Variable(slot), _) => act(f, Address::Variable(script, slot)),
        (Target::Parts(..) | Target::Tempo, ScopeId::Player(player)) => {
            // Until it is set, what stands is whatever the sequence has now.
            let present = f.reader().address_of(scope, code, target).map(|address| read(f, address));
            f.players.standing_mut(player).renew(target, present);
            act(f, Address::Standing(player, target));
            let mut children = Children::of(f.cx.tree, scope);
            while let Some(child) = children.next(f.cx.tree) {
                if let Some(id) = child.playback().filter(|id| !f.cx.tree[*id].is_over()) {
                    f.reader().addresses_in(id, code, target).for_each(|address| act(f, address));
                }
            }
        }
        (Target::Parts(..) | Target::Tempo, _) => {
            if let Some(id) = f.cx.tree.music_of(scope) {
                f.reader().addresses_in(id, code, target).for_each(|address| act(f, address));
            }
        }
        _ => f.reader().address_of(scope, code, target).into_iter().for_each(|address| act(f, address)),
    }
}

pub fn set_target(f: &mut Frame, script: ScriptId, target: Target, value: i32, asker: Asker) {
    let code = f.scripts[script].code;
    let value = |address: Address| match (target, u32::try_from(value)) {
        (Target::Parts(_, Param::PitchMap), Ok(index)) => Value::PitchMap(Asset { index, ..code }),
        _ => Value::Number(address.in_own_units(value)),
    };
    for_addresses(f, script, target, |f, address| {
        end_motion(f, address);
        write(f, address, value(address), asker.scope, asker.cause);
    });
}

pub fn sweep_target(f: &mut Frame, script: ScriptId, target: Target, (to, over): (i32, Duration), asker: Asker) {
    let (frames, by) =
        (f.playbacks.frames_in(f.cx.as_ref(), over, asker.scope), Sweeper { script, for_stop: asker.for_stop });
    for_addresses(f, script, target, |f, address| _ = sweep(f, address, address.in_own_units(to), frames, Some(by)));
}

/// The drive of a bind to the expression at `pc`.
pub fn bind_to(f: &Frame, script: ScriptId, pc: u32) -> Drive {
    let code = f.scripts[script].code;
    let reads = Reads::of(f.cx.banks.get(code.bank), f.cx.banks.script(code), pc);
    Drive::Bind { script, pc, reads, overdue: false, glide: None }
}

pub fn bind_target(f: &mut Frame, script: ScriptId, target: Target, pc: u32) {
    let drive = bind_to(f, script, pc);
    let glide = f.cx.banks.script(f.scripts[script].code).glide_at(pc).filter(|_| FOLLOW);
    let is_same = |old| matches!(old, Drive::Bind { script: by, pc: at, .. } if (by, at) == (script, pc));
    for_addresses(f, script, target, |f, address| {
        // A loop comes to the statement again, and must not disturb the glide.
        if glide.is_some() && f.motions.drive_of(address).is_some_and(is_same) {
            return;
        }
        let started = start_motion(f, address, drive);
        let at = started.then(|| f.motions.all().len() - 1);
        if !follow_bind(f, address, (script, pc), at.filter(|_| glide.is_some_and(|it| !it.starts_there)))
            && let Some(at) = at
        {
            f.motions.set_overdue(at, true);
        }
    });
}

/// The glide that takes a value to `to`: the `present` one if it leads there, and none if the value is there.
pub fn glide_to(f: &Frame, address: Address, to: f64, frames: u64, present: Option<Glide>) -> Option<Glide> {
    // All but variables are stored in 32 bits of floating point.
    let to = if let Address::Variable(..) = address { address.clamp(to) } else { (address.clamp(to) as f32).into() };
    let from = present.map_or_else(|| read(f, address).number(), |glide| glide.position(address));
    present.filter(|glide| glide.to == to).or((from != to && frames > 0).then_some(Glide { from, to, done: 0, frames }))
}

/// Sets the bind that is the motion `at` gliding to a value, and says whether it is on its way.
fn glide_bind(f: &mut Frame, at: usize, value: f64, scope: ScopeId) -> bool {
    let Motion { address, drive: Drive::Bind { script, pc, glide, .. } } = f.motions.all()[at] else { return false };
    let Some(over) = f.cx.banks.script(f.scripts[script].code).glide_at(pc).map(|it| it.over) else { return false };
    let glide = glide_to(f, address, value, f.playbacks.frames_in(f.cx.as_ref(), over, Some(scope)), glide);
    f.motions.set_glide(at, glide);
    glide.is_some()
}

/// It may glide if its motion's place is given. Gives `false` if it has to wait for fuel.
fn follow_bind(f: &mut Frame, address: Address, (script, pc): (ScriptId, u32), at: Option<usize>) -> bool {
    let Some(scope) = f.scripts.scope_of(script) else { return true };
    let mut thread = Thread::new(script, scope, pc);
    match between::evaluate(f, &mut thread, address) {
        Ok(value) if FOLLOW && at.is_some_and(|at| glide_bind(f, at, value, scope)) => {}
        Ok(value) if address.clamp(value) == read(f, address).number() => {}
        Ok(_) if f.cx.pending.laps > MAX_LAPS => f.stop_spinning(&thread),
        Ok(value) => {
            f.scripts.fuel(script).spend_ops(ACTION_OPS);
            let cause = f.scripts.cause_of(f.cx.banks, &thread, pc);
            f.on_account_of(script, |f| write(f, address, value.into(), Some(scope), cause));
        }
        Err(Halt::Spinning) => f.stop_spinning(&thread),
        Err(Halt::Deferred) => return false,
    }
    true
}

fn follow_curve(f: &mut Frame, address: Address, cell: Cell, curve: Asset) {
    write(f, address, f.cx.banks.curve(curve).at(f.registers.exact(cell)).into(), None, Cause::NONE);
}

/// Tells handlers what has changed, and moves whatever follows it.
pub fn follow_changes(f: &mut Frame) {
    let changed = std::mem::take(&mut f.cx.pending.changed);
    if !f.motions.take_overdue() && changed == Reads::NOTHING {
        return;
    }
    f.scripts.alert_handlers(changed);
    for at in 0..f.motions.all().len() {
        let Motion { address, drive } = f.motions.all()[at];
        match drive {
            Drive::Bind { script, pc, reads, overdue, .. } if overdue || reads.meets(changed) => {
                let waits = f.scripts.is_deferred(script) || !follow_bind(f, address, (script, pc), Some(at));
                f.motions.set_overdue(at, waits);
            }
            Drive::Curve { cell, curve }
                if changed.meets(Reads::BANK) || changed.meets(Reads::register(f.registers.name(cell))) =>
            {
                follow_curve(f, address, cell, curve);
            }
            _ => {}
        }
    }
    end_orphaned_motions(f);
}

/// Ends the motions whose value or whose bind's script has gone.
pub fn end_orphaned_motions(f: &mut Frame) {
    f.motions.end_where(|motion| {
        let has_value = match motion.address {
            Address::Register(Cell::Local(Home::Emitter(emitter), _)) => f.space.emitters.has(emitter),
            Address::Variable(script, _) => f.scripts.all().has(script),
            address => address.scope().is_none_or(|scope| f.cx.tree.has(scope)),
        };
        let goes = !has_value || matches!(motion.drive, Drive::Bind { script, .. } if !f.scripts.all().has(script));
        f.cx.tree.queue_review(motion.for_stop().filter(|_| goes));
        goes
    });
}

/// Gives a playback that has just been opened all that its player's script has set.
pub fn apply_standing(f: &mut Frame, player: PlayerId, playback: PlaybackId) {
    let Some(code) = f.cx.tree[player].script.map(|script| f.scripts[script].code) else { return };
    for at in 0..f.players[player].standing.all().len() {
        let (target, value) = f.players[player].standing.all()[at];
        let drive = f.motions.drive_of(Address::Standing(player, target));
        for address in f.reader().addresses_in(playback, code, target) {
            write(f, address, value, None, Cause::NONE);
            match drive {
                Some(drive) => _ = start_motion(f, address, drive),
                None => end_motion(f, address),
            }
        }
    }
}
