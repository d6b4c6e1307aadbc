//! The statements that do something: each is its operands and one op.

use dalsegno_format::bank::{Binary, BusParam, EntryKind, Knob, List, Op, Param, Target, TimeUnit};

use super::assembler::Code;
use super::fraction::{duration, in_decibels, in_parts};
use super::linker::Wanted;
use super::lists;
use super::scope::Scope;
use super::value::{constant, element, number, symbol};
use crate::names::Thing;
use crate::outline::MAIN;
use crate::report::{Problem, Result};
use crate::syntax::{self, Action, Entry, Expr, Named, Switch, Term, Time, Word};

const SEQUENCE: Wanted = Wanted::OneOf(&[Thing::Sequence]);
const SNAPSHOT: Wanted = Wanted::OneOf(&[Thing::Snapshot]);
const PLAYING: Wanted = Wanted::OneOf(&[Thing::Player, Thing::Sequence, Thing::Sound, Thing::Bus]);

/// `defer` keeps an expression for after the code, and gives its mark.
pub fn translate(scope: &mut Scope, action: &Action, defer: impl FnOnce(Code) -> u32) -> Result<(Code, Op)> {
    Ok(match action {
        Action::Var(name, value) => {
            let code = value.as_ref().map_or(Ok(vec![Op::Push(0)]), |value| number(scope, value, None))?;
            (code, Op::Set(Target::Variable(scope.variable(name.text)?)))
        }
        Action::List(name, values) => {
            let values = values.iter().map(|value| number(scope, value, None)).collect::<Result<_>>()?;
            lists::fill(&own_list(scope, name)?, values)
        }
        Action::Set(syntax::Target::Element(list, index), value) => {
            let (slots, index, value) =
                (own_list(scope, list)?, number(scope, index, None)?, number(scope, value, None)?);
            lists::write(scope, &slots, index, value)?
        }
        Action::Set(target, value) => assign(scope, target, value).map(|(code, target)| (code, Op::Set(target)))?,
        Action::Get(name, source) => (vec![Op::Get(resolve_target(scope, source)?)], Op::Set(scope.place(name)?)),
        Action::PitchMap(parts, map) => {
            scope.linker.reach.moves_keys = true;
            let target = Target::Parts(scope.parts(parts)?, Param::PitchMap);
            (map.as_ref().map_or(Ok(vec![Op::Push(-1)]), |map| pitch_map(scope, map))?, Op::Set(target))
        }
        Action::Sweep(target, value, time) => {
            let ((value, target), (time, unit)) = (assign(scope, target, value)?, duration(scope, time)?);
            ([value, time].concat(), Op::Sweep(target, unit))
        }
        Action::Bind(target, value, _) => {
            let (code, target) = assign(scope, target, value)?;
            scope.refuse_first(&value.span)?;
            (Vec::new(), Op::Bind(target, defer(code)))
        }
        Action::Call(sequence) => (symbol(scope, sequence, SEQUENCE)?, Op::Call),
        Action::Switch(switch) => switch_action(scope, switch)?,
        Action::Start(name, grid) => (
            symbol(scope, name, Wanted::OneOf(&[Thing::Sequence, Thing::Player]))?,
            Op::Start(scope.grid(grid, false)?),
        ),
        Action::Stop(name, fade) => timed(scope, name, PLAYING, fade.as_ref(), Op::Stop)?,
        Action::Pause(name) => (symbol(scope, name, PLAYING)?, Op::Pause),
        Action::Resume(name) => (symbol(scope, name, PLAYING)?, Op::Resume),
        Action::End => (Vec::new(), Op::End),
        Action::Play { sound, wait, .. } => {
            if *wait {
                may_wait(scope)?;
            }
            (symbol(scope, sound, Wanted::OneOf(&[Thing::Sound]))?, Op::Play { wait: *wait })
        }
        Action::Move(point, over) => {
            let mut code = point.iter().map(|it| in_parts(scope, it)).collect::<Result<Vec<_>>>()?.concat();
            let unit = append_time(scope, &mut code, over.as_ref())?;
            (code, Op::Move(unit))
        }
        Action::Wait(time) => {
            may_wait(scope)?;
            duration(scope, time).map(|(code, unit)| (code, Op::Wait(unit)))?
        }
        Action::Snapshot(name, over) => timed(scope, name, SNAPSHOT, over.as_ref(), Op::Snapshot)?,
        Action::Release(name, over) => timed(scope, name, SNAPSHOT, over.as_ref(), Op::Release)?,
        Action::Emit(name) => (symbol(scope, name, Wanted::Anything)?, Op::Emit),
    })
}

fn may_wait(scope: &Scope) -> Result<()> {
    if scope.sequence().is_some() && scope.unit.outline.links[scope.index].thread == MAIN {
        let problem = Problem::new(&scope.current().span, "a sequence's own commands cannot wait");
        return Err(problem.help("place what follows later in the music, or move this into a handler"));
    }
    Ok(())
}

fn timed(
    scope: &mut Scope,
    name: &Named,
    wanted: Wanted,
    time: Option<&Time>,
    op: fn(Option<TimeUnit>) -> Op,
) -> Result<(Code, Op)> {
    let mut code = symbol(scope, name, wanted)?;
    let unit = append_time(scope, &mut code, time)?;
    Ok((code, op(unit)))
}

fn append_time(scope: &mut Scope, code: &mut Code, time: Option<&Time>) -> Result<Option<TimeUnit>> {
    let Some(time) = time else { return Ok(None) };
    let (time, unit) = duration(scope, time)?;
    code.extend(time);
    Ok(Some(unit))
}

fn switch_action(scope: &mut Scope, switch: &Switch) -> Result<(Code, Op)> {
    let mut code = symbol(scope, &switch.to, SEQUENCE)?;
    if let Some(via) = &switch.via {
        code.extend(symbol(scope, via, SEQUENCE)?);
    }
    let fade = append_time(scope, &mut code, switch.fade.as_ref())?;
    let [out, into] = &switch.fades;
    let fades = [append_time(scope, &mut code, out.as_ref())?, append_time(scope, &mut code, into.as_ref())?];
    if let Some(Entry::Label(label)) = &switch.at {
        let destination = match (&switch.to, label) {
            (Named::Literal(to), _) => scope.linker.names.find(to.id(), &[Thing::Sequence]),
            (Named::From(..), Named::Literal(label)) => {
                let label = scope.linker.names.symbols.intern(label.text);
                scope.check(&switch.to, Wanted::Bearing(label)).map(|()| None)?
            }
            (Named::From(..), Named::From(..)) => None,
        };
        code.extend(symbol(scope, label, Wanted::Label(destination))?);
    }
    let at = switch.at.as_ref().map(|at| match at {
        Entry::Label(_) => EntryKind::Label,
        Entry::Same => EntryKind::Same,
        Entry::Last => EntryKind::Last,
    });
    let grid = switch.on.as_ref().map(|grid| scope.grid(grid, false)).transpose()?;
    let via = switch.via.is_some();
    Ok((
        code,
        if fades == [None; 2] { Op::Switch { grid, via, fade, at } } else { Op::SwitchFading { grid, via, fades, at } },
    ))
}

/// Code that gives a pitch map's index.
fn pitch_map(scope: &mut Scope, map: &Named) -> Result<Code> {
    const MAP: &[Thing] = &[Thing::PitchMap];
    scope.check(map, Wanted::OneOf(MAP))?;
    let (list, index) = match map {
        Named::Literal(word) => return Ok(vec![Op::Push(scope.linker.names.resolve(word, MAP)? as i32)]),
        Named::From(list, index) => (scope.list(list, true)?, index.as_deref()),
    };
    let (names, lists) = (&scope.linker.names, &mut scope.linker.bank.lists);
    let indices = *scope.linker.map_lists.entry(list).or_insert_with(|| {
        let map_of = |symbol: &i32| names.find(names.symbols.names().get(*symbol as usize)?.id(), MAP);
        let List { name, elements, .. } = &lists[list as usize];
        let elements = elements.iter().map(|symbol| map_of(symbol).map_or(-1, |map| map as i32)).collect();
        lists.push(List { name: name.clone(), holds_names: false, elements });
        lists.len() as u32 - 1
    });
    element(scope, indices, index)
}

fn own_list(scope: &Scope, name: &Word) -> Result<Vec<u16>> {
    scope.own_list(name).ok_or_else(|| {
        Problem::new(&name.span, format!("this script has no list of its own called `{}`", name.text))
            .help(format!("declare it with `var {}[8]`; those under `[lists]` cannot be written", name.text))
    })
}

fn resolve_target(scope: &mut Scope, target: &syntax::Target) -> Result<Target> {
    Ok(match target {
        syntax::Target::Name(name) => scope.place(name)?,
        syntax::Target::Element(list, index) => {
            lists::known_element(&own_list(scope, list)?, &number(scope, index, None)?).ok_or_else(|| {
                Problem::new(&index.span, "here the index must be a plain number").help("only `set` can compute it")
            })?
        }
        syntax::Target::Parts(parts, param) => Target::Parts(scope.parts(parts)?, *param),
        syntax::Target::Own(param) => Target::Own(*param),
        syntax::Target::Tempo => Target::Tempo,
        syntax::Target::Knob(bus, knob) => {
            scope.linker.names.resolve_knob(bus, knob).map(|it| Target::Knob(it.0, it.1))?
        }
        syntax::Target::Bus(bus, param) => Target::Bus(scope.linker.names.resolve(bus, &[Thing::Bus])?, *param),
    })
}

/// The value of a `set`, `sweep` or `bind`, and its target.
fn assign(scope: &mut Scope, target: &syntax::Target, value: &Expr) -> Result<(Code, Target)> {
    let target = resolve_target(scope, target)?;
    if let Term::Binary(Binary::Decibels, operands) = &value.term {
        return Ok((in_decibels(scope, &operands[0])?, target));
    }
    if let Target::Knob(bus, at) = target {
        let (code, setting) =
            (in_parts(scope, value)?, scope.linker.names.knobs[bus as usize][usize::from(at)].setting);
        let (least, most) = (setting.least, setting.most);
        let number = constant(&code).map(|parts| (f64::from(parts) / f64::from(Knob::PARTS)) as f32);
        if let Some(number) = number.filter(|number| !(least..=most).contains(number)) {
            let text = format!("{number} is out of range, and acts as {}", number.clamp(least, most));
            scope.warn(Problem::new(&value.span, text).help(format!("it goes from {least} to {most}")));
        }
        return Ok((code, target));
    }
    let code = number(scope, value, if let Target::Register(index) = target { Some(index) } else { None })?;
    if let (Some(number), Some((low, high, meaning))) = (constant(&code), range(target))
        && !(low..=high).contains(&number)
    {
        let text = format!("{number} is out of range, and acts as {}", number.clamp(low, high));
        scope.warn(Problem::new(&value.span, text).help(meaning));
    }
    let reach = &mut scope.linker.reach;
    match (target, code.as_slice()) {
        (Target::Parts(_, Param::Transpose | Param::Degrees), _) => reach.moves_keys = true,
        (Target::Parts(_, Param::Program), [Op::Push(number)]) => reach.programs.extend(program(*number)),
        (Target::Parts(_, Param::Program), [.., Op::Element(list) | Op::Pick(list)]) => {
            reach
                .programs
                .extend(scope.linker.bank.lists[*list as usize].elements.iter().filter_map(|it| program(*it)));
        }
        (Target::Parts(_, Param::Program), _) => reach.programs.extend(0..128),
        _ => {}
    }
    Ok((code, target))
}

fn program(number: i32) -> Option<u8> {
    u8::try_from(number.min(127)).ok()
}

/// The values that a target can hold, and what they mean.
fn range(target: Target) -> Option<(i32, i32, &'static str)> {
    const LEVEL: (i32, i32, &str) =
        (0, 127, "a level is 0 to 127, and 127 changes nothing; decibels are written `-6 dB`");
    match target {
        Target::Register(_) => Some((0, 127, "a register holds 0 to 127; a variable holds 32 bits")),
        Target::Tempo => Some((1, 1000, "tempo is a percentage of the written tempo, from 1 to 1000")),
        Target::Bus(_, BusParam::Gain) => Some(LEVEL),
        Target::Bus(_, BusParam::Reverb | BusParam::Chorus) => Some((0, 127, "a send is 0 to 127")),
        Target::Parts(_, param) | Target::Own(param) => match param {
            Param::Volume => Some(LEVEL),
            Param::Pan => Some((0, 127, "pan is 0 to 127, with 64 in the centre")),
            Param::Program => Some((-1, 127, "programs count from 0 to 127")),
            _ => None,
        },
        Target::Variable(_) | Target::Bus(..) | Target::Knob(..) => None,
    }
}
