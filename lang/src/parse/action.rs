//! The statements that do something, as against those that steer.

use dalsegno_format::bank::{Binary, BusParam, MAX_VARIABLES, Param};
use dalsegno_format::name::NameId;

use super::Parser;
use super::cursor::Cursor;
use crate::lex::Kind;
use crate::limits::MAX_CHANNEL;
use crate::names::Thing;
use crate::report::{Problem, Result, Span};
use crate::syntax::{Action, Entry, Expr, Grid, Parts, Switch, Target, Term, Word};

/// The words that a statement can begin with.
#[rustfmt::skip]
pub const COMMANDS: [&str; 48] = [
    "at", "bind", "break", "bus", "call", "channel", "degrees", "elif", "else", "elseif", "emit", "end", "endevery",
    "endif", "endloop", "endon", "endwhen", "every", "get", "goto", "if", "label", "loop", "lowpass", "move", "mute",
    "on", "pan", "pause", "pitch", "pitchmap", "play", "program", "release", "resume", "set", "snapshot", "start", "stop",
    "sweep", "switch", "tempo", "transpose", "unmute", "var", "volume", "wait", "when",
];

const PARAMS: [(&str, Param); 8] = [
    ("volume", Param::Volume),
    ("pan", Param::Pan),
    ("pitch", Param::Pitch),
    ("lowpass", Param::Lowpass),
    ("transpose", Param::Transpose),
    ("degrees", Param::Degrees),
    ("mute", Param::Mute),
    ("program", Param::Program),
];

const BUS_PARAMS: [(&str, BusParam); 4] = [
    ("volume", BusParam::Gain),
    ("lowpass", BusParam::Lowpass),
    ("reverb", BusParam::Reverb),
    ("chorus", BusParam::Chorus),
];

const PLAYING: &str = "a player, sequence, sound or bus";

impl Parser<'_> {
    pub(super) fn action<'a>(&mut self, c: &mut Cursor<'a>) -> Result<Action<'a>> {
        let start = c.here();
        let constant = |value| Expr { span: start.clone(), term: Term::Number(value, 1) };
        Ok(if c.take("var") {
            let name = c.word("a variable's name")?;
            self.variables.insert(name.id());
            if let Some(values) = list(c)? {
                return Ok(Action::List(name, values));
            }
            let valued = c.take("=") || !c.at_statement_end();
            Action::Var(name, if valued { Some(c.expression()?) } else { None })
        } else if c.take("set") {
            let is_name = c.sees_at(1, "=") && !c.sees("tempo") || self.sees_declared(c);
            let target = if is_name { stored(c, "a name")? } else { self.target(c)? };
            c.take("=");
            let value = value_for(c, &target)?;
            Action::Set(target, value)
        } else if c.take("get") {
            let name = c.name("a variable or register")?;
            c.take("=");
            Action::Get(name, self.target(c)?)
        } else if let Some(muted) = c.take_from(&[("mute", 1), ("unmute", 0)]) {
            Action::Set(Target::Parts(self.parts_of(c, &start)?, Param::Mute), constant(muted))
        } else if c.take("pitchmap") {
            let parts = self.parts_of(c, &start)?;
            Action::PitchMap(parts, if c.take("off") { None } else { Some(c.named("a pitch map or `off`")?) })
        } else if c.take("sweep") {
            let target = self.target(c)?;
            has_values_between(&target, &c.since(&start), "sweep")?;
            c.expect("to")?;
            let value = value_for(c, &target)?;
            c.expect("over")?;
            Action::Sweep(target, value, c.time()?)
        } else if c.take("move") {
            if !self.is_sound {
                let problem = Problem::new(&start, "only a sound has a place");
                return Err(problem.help("put this in a sound's script, and `play` that sound"));
            }
            Action::Move(Box::new(c.point()?), c.after("over", Cursor::time)?)
        } else if c.take("bind") {
            let target = self.target(c)?;
            let span = c.since(&start);
            c.expect("to")?;
            let (value, over) = (value_for(c, &target)?, c.after("over", Cursor::time)?);
            if over.is_some() {
                has_values_between(&target, &span, "bind")?;
            }
            Action::Bind(target, value, over)
        } else if let Some(target) = self.parameter(c)? {
            c.take("=");
            match &target {
                Target::Parts(_, Param::Program) if c.take("off") => Action::Set(target, constant(-1)),
                Target::Parts(parts, _) if c.at_statement_end() => return Err(needs_both(parts)),
                _ => value_for(c, &target).map(|value| Action::Set(target, value))?,
            }
        } else {
            return playback(c);
        })
    }

    fn sees_declared(&self, c: &Cursor) -> bool {
        c.peek(0).is_some_and(|token| self.is_declared(NameId::of(token.text)))
    }

    /// Whether a setting such as `presence.hz` comes next, and not a level such as `location.cave`.
    fn sees_knob(&self, c: &Cursor, bus: &Word) -> bool {
        let Some(text) = c.peek(0).filter(|it| matches!(it.kind, Kind::Word | Kind::Quoted)).map(|it| it.text) else {
            return false;
        };
        let own = self.names.find(bus.id(), &[Thing::Bus]).map_or(&[][..], |bus| &self.names.knobs[bus as usize]);
        let is_register = text.split_once('.').is_some_and(|(first, _)| self.names.registers.has(NameId::of(first)));
        let is_dashed = c.sees_at(1, "-") && c.touches(1) && !own.is_empty();
        let is_dotted = text.contains('.') && self.names.knobs.iter().any(|knobs| !knobs.is_empty());
        own.iter().any(|knob| knob.name.id() == NameId::of(text))
            || ((is_dashed || is_dotted) && !is_register && !self.sees_declared(c))
    }

    fn target<'a>(&self, c: &mut Cursor<'a>) -> Result<Target<'a>> {
        // A parameter that lacks its parts can only be a register of that name.
        let bare = !self.is_sound && !c.sees("tempo") && (c.sees_at(1, "to") || c.peek(1).is_none());
        let parameter = if bare && self.sees_declared(c) { None } else { self.parameter(c)? };
        parameter.map_or_else(|| stored(c, "a register, variable or parameter"), Ok)
    }

    fn parameter<'a>(&self, c: &mut Cursor<'a>) -> Result<Option<Target<'a>>> {
        if c.take("tempo") {
            return Ok(Some(Target::Tempo));
        } else if c.take("bus") {
            let bus = c.name("a bus")?;
            if self.sees_knob(c, &bus) {
                return Ok(Some(Target::Knob(bus, c.name("a setting")?)));
            }
            return Ok(Some(Target::Bus(bus, c.take_from(&BUS_PARAMS).unwrap_or(BusParam::Gain))));
        }
        if PARAMS.iter().any(|(word, _)| c.sees_at(1, word)) {
            c.take("channel");
        }
        let start = c.here();
        Ok(match c.take_from(&PARAMS) {
            Some(param) if self.is_sound && !matches!(param, Param::Mute | Param::Program) => Some(Target::Own(param)),
            Some(param) => Some(Target::Parts(self.parts_of(c, &start)?, param)),
            None => None,
        })
    }

    fn parts_of<'a>(&self, c: &mut Cursor<'a>, command: &Span) -> Result<Parts<'a>> {
        const PARTS: &str = "parts (a channel, a range such as `2..4`, a track's name or `all`)";
        if self.is_sound {
            let problem = Problem::new(command, "this acts on the parts of a sequence, and a sound has none");
            return Err(problem.help("a sound's script can set volume, pan, pitch, lowpass, transpose and degrees"));
        }
        let (start, mut parts) = (c.here(), Parts::default());
        loop {
            if c.at_statement_end() || c.sees("to") {
                return Err(c.expected(PARTS, &[]));
            } else if c.take("all") {
                parts.all = true;
            } else if c.sees_kind(Kind::Number) {
                parts.channels.extend(channels(c)?.map(|channel| (channel - 1) as u8));
                parts.channels.sort_unstable();
                parts.channels.dedup();
            } else if c.sees_kind(Kind::Sign) {
                return Err(c.expected(PARTS, &[]));
            } else {
                parts.names.push(c.name(PARTS)?);
            }
            if !c.take(",") {
                return Ok(Parts { span: c.since(&start), ..parts });
            }
        }
    }
}

/// A register, a variable, or an element of a script's own list.
fn stored<'a>(c: &mut Cursor<'a>, what: &str) -> Result<Target<'a>> {
    let name = c.name(what)?;
    let Some(index) = c.after("[", Cursor::expression)? else { return Ok(Target::Name(name)) };
    c.expect("]").map(|()| Target::Element(name, Box::new(index)))
}

/// What follows the name in `var l[4]` or `var l = [1, 2]`.
fn list<'a>(c: &mut Cursor<'a>) -> Result<Option<Vec<Expr<'a>>>> {
    let zero = Expr { span: c.here(), term: Term::Number(0, 1) };
    let mut values = Vec::new();
    if c.take("[") {
        values.resize(c.integer("a list's length", 1..=MAX_VARIABLES as i64)? as usize, zero);
    } else if c.sees_at(1, "[") && c.take("=") {
        while values.is_empty() && c.take("[") || c.take(",") {
            values.push(c.expression()?);
        }
    } else {
        return Ok(None);
    }
    c.expect("]").map(|()| Some(values))
}

fn has_values_between(target: &Target, span: &Span, command: &str) -> Result<()> {
    if matches!(target, Target::Parts(_, Param::Mute | Param::Program)) {
        let problem = Problem::new(span, "this has no values in between to sweep through");
        return Err(problem.help(format!("to fade a part, {command} its `volume`")));
    }
    Ok(())
}

/// What a target is given. A volume may be in dB.
fn value_for<'a>(c: &mut Cursor<'a>, target: &Target) -> Result<Expr<'a>> {
    let value = c.expression()?;
    let is_level =
        matches!(target, Target::Parts(_, Param::Volume) | Target::Own(Param::Volume) | Target::Bus(_, BusParam::Gain));
    if !(is_level && c.take("db")) {
        return Ok(value);
    }
    let (span, one) = (c.since(&value.span), Expr { span: value.span.clone(), term: Term::Number(1, 1) });
    Ok(Expr { span, term: Term::Binary(Binary::Decibels, Box::new([value, one])) })
}

fn needs_both(parts: &Parts) -> Problem {
    Problem::new(&parts.span, "this needs both parts and a value").help("as in `volume 3 100` or `volume all 100`")
}

fn channels(c: &mut Cursor) -> Result<std::ops::RangeInclusive<i64>> {
    let start = c.here();
    let first = c.integer("a channel", 1..=MAX_CHANNEL)?;
    if c.sees("-") && c.touches(0) && c.touches(1) {
        return Err(Problem::new(&c.here(), "a range is written with two dots").help("as in `2..4`"));
    }
    let last = c.after("..", |c| c.integer("a channel", 1..=MAX_CHANNEL))?.unwrap_or(first);
    if last < first {
        return Err(
            Problem::new(&c.since(&start), "this range runs backwards").help(format!("write `{last}..{first}`"))
        );
    }
    Ok(first..=last)
}

fn playback<'a>(c: &mut Cursor<'a>) -> Result<Action<'a>> {
    Ok(if c.take("call") {
        Action::Call(c.named("a sequence")?)
    } else if c.take("switch") {
        Action::Switch(Box::new(switch(c)?))
    } else if c.take("start") {
        Action::Start(c.named("a player or sequence")?, c.after("on", Cursor::grid)?.unwrap_or(Grid::Now))
    } else if c.take("stop") {
        if c.at_statement_end() {
            return Err(c.expected(PLAYING, &[]).help("`end` ends this sequence or sound"));
        }
        Action::Stop(c.named(PLAYING)?, c.after("fade", Cursor::time)?)
    } else if c.take("pause") {
        Action::Pause(c.named(PLAYING)?)
    } else if c.take("resume") {
        Action::Resume(c.named(PLAYING)?)
    } else if c.take("end") {
        Action::End
    } else if c.take("play") {
        let (sound, on) = (c.named("a sound")?, c.after("on", Cursor::grid)?);
        Action::Play { sound, on, wait: c.after("and", |c| c.expect("wait"))?.is_some() }
    } else if c.take("wait") {
        Action::Wait(c.time()?)
    } else if c.take("snapshot") {
        Action::Snapshot(c.named("a snapshot")?, c.after("over", Cursor::time)?)
    } else if c.take("release") {
        Action::Release(c.named("a snapshot")?, c.after("over", Cursor::time)?)
    } else if c.take("emit") {
        Action::Emit(c.named("an event's name")?)
    } else {
        return Err(no_command(c));
    })
}

fn no_command(c: &Cursor) -> Problem {
    let Some(token) = c.peek(0).filter(|token| token.kind == Kind::Word) else { return c.expected("a command", &[]) };
    let problem = Problem::new(&token.span, format!("`{}` is not a command", token.text));
    if c.sees_at(1, "=") {
        problem.help(format!("to give it a value, write `set {} = ...`", token.text))
    } else if c.sees_at(1, ":") {
        problem.help(format!("to name this place, write `label {}`", token.text))
    } else if c.sees("channel") {
        problem.help("a parameter comes next, as in `channel volume 3 100`")
    } else {
        problem.suggesting(token.text, COMMANDS.into_iter().chain(["run", "chord", "define", "enddefine"]))
    }
}

fn switch<'a>(c: &mut Cursor<'a>) -> Result<Switch<'a>> {
    let mut switch =
        Switch { to: c.named("a sequence")?, on: None, via: None, fade: None, fades: [None, None], at: None };
    while !c.at_statement_end() {
        let option = c.here();
        let repeated = if c.take("on") {
            switch.on.replace(c.grid()?).is_some()
        } else if c.take("via") {
            switch.via.replace(c.named("a sequence")?).is_some()
        } else if c.take("fade") {
            // A register may be called `in` or `out`.
            let is_amount = c.peek(1).is_none_or(|it| it.kind == Kind::Sign && it.text != "(")
                || crate::lex::UNITS.iter().flat_map(|spellings| spellings.iter()).any(|unit| c.sees_at(1, unit));
            match if is_amount { None } else { c.take_from(&[("out", 0), ("in", 1)]) } {
                Some(side) => switch.fades[side].replace(c.time()?).is_some() || switch.fade.is_some(),
                None => switch.fade.replace(c.time()?).is_some() || switch.fades.iter().any(Option::is_some),
            }
        } else if c.take("at") {
            let entry = if c.take("same") {
                Entry::Same
            } else if !c.sees_at(1, "[") && c.take("last") {
                Entry::Last
            } else {
                Entry::Label(c.named("a label, `same` or `last`")?)
            };
            switch.at.replace(entry).is_some()
        } else {
            let problem = c.expected("`on`, `via`, `fade` or `at`", &["on", "via", "fade", "at"]);
            return Err(match &switch.to {
                crate::syntax::Named::Literal(word) if word.is("to") => {
                    problem.help("write `switch NAME`, with no `to`")
                }
                _ => problem,
            });
        };
        if repeated {
            return Err(Problem::new(&option, "this option is given twice").help("keep one of them"));
        }
    }
    Ok(switch)
}
