//! The grammar of a timeline's calls.

use dalsegno::tools::{Kind, check_numbers};
use dalsegno_format::bank::{BusParam, Duration, Entry, Grid};
use dalsegno_format::command::{Command, Placement, Switch};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

use super::plan::{Planner, Step, register_value};
use super::words::{Problem, Word, Words};

const VERBS: [&str; 22] = [
    "set",
    "start",
    "switch",
    "call",
    "goto",
    "play",
    "stop",
    "pause",
    "resume",
    "move",
    "remove",
    "listener",
    "bus",
    "snapshot",
    "release",
    "silence",
    "unsilence",
    "save",
    "restore",
    "load",
    "unload",
    "end",
];

const BUS_SETTINGS: [(&str, BusParam); 4] = [
    ("gain", BusParam::Gain),
    ("lowpass", BusParam::Lowpass),
    ("reverb", BusParam::Reverb),
    ("chorus", BusParam::Chorus),
];

impl Planner<'_> {
    pub(super) fn add_call(&mut self, words: &mut Words) -> Result<(), Problem> {
        match words.one_of("call", VERBS.map(|verb| (verb, verb)))? {
            verb @ ("silence" | "unsilence") => self.silence(words, verb == "silence")?,
            "save" => {
                let slot = words.next("a name for the save")?.text.to_lowercase();
                self.slots.insert(slot.clone());
                self.add(Step::Save(slot));
            }
            "restore" => self.restore(words)?,
            "load" => {
                let input = self.shelf.fetch(words)?;
                self.load(input);
            }
            "unload" => {
                let bank = words.next("the name of a bank")?;
                self.shelf.take_off(&bank)?;
                self.add(Step::Unload(bank.text.into_owned()));
            }
            "end" => self.plan.end = self.plan.end.or(Some(self.frame)),
            verb => {
                let command = self.command(verb, words)?;
                let line = self.line.clone().unwrap_or_default();
                check_numbers(&command).map_err(|error| Problem::new(line, error.to_string()))?;
                self.add(Step::Command(command));
            }
        }
        words.finish()
    }

    fn command(&mut self, verb: &str, words: &mut Words) -> Result<Command, Problem> {
        const TARGET: &str = "a player, sound, bus, emitter or handle";
        Ok(match verb {
            "set" => self.set(words)?,
            "start" => {
                let player = self.name(Kind::Player, words)?;
                let on = words.clause(&["on"])?.map(|_| self.grid(words)).transpose()?;
                Command::Start { player, on: on.unwrap_or(Grid::Now) }
            }
            "switch" => self.switch(words)?,
            "call" => Command::Call { sequence: self.name(Kind::Sequence, words)?, player: self.player(words)? },
            "goto" => Command::Goto { label: self.name(Kind::Marker, words)?, player: self.player(words)? },
            "play" => {
                let (sound, mut handle, mut emitter) = (self.name(Kind::Sound, words)?, None, None);
                while let Some(keyword) = words.clause(&["as", "on"])? {
                    match keyword {
                        "as" => handle = Some(self.new_handle(&words.next("a name for this sound")?)),
                        _ => emitter = Some(self.emitter(words)?),
                    }
                }
                Command::Play { sound, handle, emitter }
            }
            "stop" => Command::Stop { subject: self.subject(&words.next(TARGET)?), fade: length("fade", words)? },
            "pause" => Command::Pause(self.subject(&words.next(TARGET)?)),
            "resume" => Command::Resume(self.subject(&words.next(TARGET)?)),
            "move" => Command::Move { emitter: self.emitter(words)?, to: placement(words)? },
            "remove" => Command::Remove { emitter: self.emitter(words)? },
            "listener" => {
                let (at, mut forward, mut up) = (placement(words)?, [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]);
                while let Some(keyword) = words.clause(&["forward", "up"])? {
                    *(if keyword == "up" { &mut up } else { &mut forward }) = words.vector()?;
                }
                Command::Listener { at, forward, up }
            }
            "bus" => Command::SetBus {
                bus: self.name(Kind::Bus, words)?,
                param: words.one_of("bus setting", BUS_SETTINGS)?,
                value: words.float("the new value")?,
                over: length("over", words)?,
            },
            "snapshot" => Command::Snapshot { name: self.name(Kind::Snapshot, words)?, over: length("over", words)? },
            _ => Command::Release { name: self.name(Kind::Snapshot, words)?, over: length("over", words)? },
        })
    }

    fn set(&mut self, words: &mut Words) -> Result<Command, Problem> {
        let (owner, name) = self.register_path(words)?;
        let (of, register) = (owner.map(|owner| self.subject(&owner)), self.known(Kind::Register, &name));
        let value = register_value(self.shelf.register(register), &words.next("a value")?)?;
        Ok(of.map_or(Command::Set { register, value }, |of| Command::SetLocal { of, register, value }))
    }

    /// `REGISTER` or `OWNER.REGISTER`, where either may be quoted and a register's own name may hold a dot.
    fn register_path<'a>(&self, words: &mut Words<'a>) -> Result<(Option<Word<'a>>, Word<'a>), Problem> {
        let first = words.next("the name of a register")?;
        let after_dot = |dotted: &Word, dot: usize, words: &mut Words<'a>| match dotted.text.len() - (dot + 1) {
            0 => words.next("the name of a register"),
            _ => Ok(dotted.slice(dot + 1..dotted.text.len())),
        };
        if first.quoted && words.peek().is_some_and(|next| !next.quoted && next.text.starts_with('.')) {
            let dotted = words.next("a dot")?;
            return Ok((Some(first), after_dot(&dotted, 0, words)?));
        }
        match first.text.find('.').filter(|_| !first.quoted && !self.shelf.has(Kind::Register, first.id())) {
            Some(dot) => Ok((Some(first.slice(0..dot)), after_dot(&first, dot, words)?)),
            None => Ok((None, first)),
        }
    }

    fn switch(&mut self, words: &mut Words) -> Result<Command, Problem> {
        let (mut switch, mut player) = (Switch { to: self.name(Kind::Sequence, words)?, ..Switch::default() }, None);
        while let Some(keyword) = words.clause(&["on", "via", "fade", "at", "in"])? {
            match keyword {
                "on" => switch.on = Some(self.grid(words)?),
                "via" => switch.via = Some(self.name(Kind::Sequence, words)?),
                "fade" => switch.fade = Some(words.duration()?),
                "at" if words.take("same") => switch.at = Some(Entry::Same),
                "at" if words.take("beginning") => switch.at = Some(Entry::Start),
                "at" => switch.at = Some(Entry::Label(self.name(Kind::Marker, words)?)),
                _ => player = Some(self.name(Kind::Player, words)?),
            }
        }
        Ok(Command::Switch { player, switch })
    }

    fn player(&mut self, words: &mut Words) -> Result<Option<NameId>, Problem> {
        words.clause(&["in"])?.map(|_| self.name(Kind::Player, words)).transpose()
    }

    fn grid(&mut self, words: &mut Words) -> Result<Grid, Problem> {
        let units = [("beat", Unit::Beat), ("beats", Unit::Beat), ("bar", Unit::Bar), ("bars", Unit::Bar)];
        if words.peek().is_some_and(|word| word.text.starts_with(|c: char| c.is_ascii_digit())) {
            return Ok(Grid::Every(words.integer("a count", 1..=u16::MAX)?, words.one_of("unit", units)?));
        }
        let others = [("now", Grid::Now), ("marker", Grid::Marker(None)), ("end", Grid::End)];
        let grid =
            words.one_of("grid", units.map(|(name, unit)| (name, Grid::Every(1, unit))).into_iter().chain(others))?;
        let is_name = |word: &Word| !["on", "via", "fade", "at", "in"].iter().any(|keyword| word.is(keyword));
        if grid == Grid::Marker(None) && words.peek().is_some_and(is_name) {
            return Ok(Grid::Marker(Some(self.name(Kind::Marker, words)?)));
        }
        Ok(grid)
    }

    /// `SEQUENCE NAME` takes every part of that name, and `SEQUENCE part N` one by its number.
    fn silence(&mut self, words: &mut Words, silent: bool) -> Result<(), Problem> {
        let sequence = self.name(Kind::Sequence, words)?;
        let word = words.next("the name of a track or stem")?;
        let parts = self.shelf.sequence(sequence).map_or(&[][..], |sequence| &sequence.parts);
        let chosen: Vec<u8> = if word.is("part") && !words.is_empty() {
            vec![(words.integer("a part's number", 1..=256_u32)? - 1) as u8]
        } else {
            (0..=u8::MAX).zip(parts).filter(|(_, part)| part.name.id() == word.id()).map(|(index, _)| index).collect()
        };
        if chosen.is_empty() {
            let problem = word.problem(format!("that sequence has no track or stem named `{}`", word.text));
            return Err(problem.suggesting(&word.text, parts.iter().map(|part| part.name.text())));
        }
        chosen.into_iter().for_each(|part| self.add(Step::Command(Command::Silence { sequence, part, silent })));
        Ok(())
    }

    fn restore(&mut self, words: &mut Words) -> Result<(), Problem> {
        let word = words.next("the name of a save")?;
        let slot = word.text.to_lowercase();
        if (word.is("bytes") || word.is("everything")) && !words.is_empty() {
            let digits = words.next("hex digits")?;
            let byte = |at| u8::from_str_radix(digits.text.get(at..at + 2)?, 16).ok();
            let bytes: Option<_> = (0..digits.text.len()).step_by(2).map(byte).collect();
            let save = bytes.ok_or_else(|| word.problem("these are not pairs of hex digits"))?;
            self.add(Step::RestoreBytes { save, everything: word.is("everything") });
        } else if self.slots.contains(&slot) {
            self.add(Step::Restore(slot));
        } else {
            let problem = word.problem(format!("nothing has been saved as `{}` by this time", word.text));
            return Err(problem.suggesting(&slot, self.slots.iter().map(String::as_str)));
        }
        Ok(())
    }
}

/// `KEYWORD LENGTH`, if the line goes on.
fn length(keyword: &'static str, words: &mut Words) -> Result<Option<Duration>, Problem> {
    words.clause(&[keyword])?.map(|_| words.duration()).transpose()
}

fn placement(words: &mut Words) -> Result<Placement, Problem> {
    let position = words.vector()?;
    Ok(Placement { position, velocity: words.take("velocity").then(|| words.vector()).transpose()? })
}
