//! The conductor's commands, as lines. [`print`] and [`parse`] take them in the same order.

use super::sounds;
use dalsegno_format::bank::{BusParam, Duration, Entry, Grid, Register};
use dalsegno_format::command::{
    Command, Handle, ListenerPlace, MAX_LISTENERS, Placement, PlayOptions, Subject, Switch,
};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

use super::line::{Line, Problem, Word, quoted, show_duration, word_for};
use super::music;
use crate::bounds::audible_or_silent;
use crate::words::{Kind, Words};

pub(super) const VERBS: [&str; 22] = [
    "set", "start", "switch", "call", "goto", "seek", "note", "play", "sound", "stop", "pause", "resume", "move",
    "aim", "occlude", "send", "remove", "listener", "bus", "language", "snapshot", "release",
];

const UNITS: [(&str, Unit); 4] = [("beat", Unit::Beat), ("beats", Unit::Beat), ("bar", Unit::Bar), ("bars", Unit::Bar)];
const OTHER_GRIDS: [(&str, Grid); 3] = [("now", Grid::Now), ("marker", Grid::Marker(None)), ("end", Grid::End)];
const SWITCH_CLAUSES: [&str; 5] = ["on", "via", "fade", "at", "in"];

/// What the names on a line stand for at its time. Whoever answers also judges those that it does not know.
pub trait Names {
    /// Something in a bank, or an emitter.
    fn name(&mut self, kind: Kind, word: &Word) -> NameId;

    /// What a stop, a pause or a local write acts on.
    fn subject(&mut self, word: &Word) -> Subject;

    /// The handle that a sound has been played `as`, if this word is one.
    fn handle(&self, _: &Word) -> Option<Handle> {
        None
    }
    /// A handle for the sound that is played `as` this word.
    fn new_handle(&mut self, word: &Word) -> Handle;

    /// What the loaded banks say of a register.
    fn register(&self, name: NameId) -> Option<&Register>;
}

pub(super) fn print(command: &Command, words: &Words) -> String {
    let name = |kind, id| show_name(kind, id, words);
    let subject = |subject| match subject {
        Subject::Handle(handle) => format!("@{}", handle.0),
        Subject::Name(id) => name(Kind::Player, id),
    };
    let grid = |grid| show_grid(grid, words);
    let in_player = |player| clause(" in", player, |id| name(Kind::Player, id));
    let length = |keyword, length| clause(keyword, length, show_duration);
    match *command {
        Command::Set { register, value } => format!("set {} {value}", name(Kind::Register, register)),
        Command::SetLocal { of, register, value } => {
            format!("set {}.{} {value}", subject(of), name(Kind::Register, register))
        }
        Command::Start { player, on } => {
            format!("start {}{}", name(Kind::Player, player), clause(" on", Some(on).filter(|&g| g != Grid::Now), grid))
        }
        Command::Switch { player, switch } => [
            format!("switch {}", name(Kind::Sequence, switch.to)),
            clause(" on", switch.on, grid),
            clause(" via", switch.via, |id| name(Kind::Sequence, id)),
            length(" fade", switch.fade),
            length(" fade out", switch.fades[0]),
            length(" fade in", switch.fades[1]),
            clause(" at", switch.at, |entry| match entry {
                Entry::Start => "beginning".to_owned(),
                Entry::Same => "same".to_owned(),
                Entry::Last => "last".to_owned(),
                Entry::Label(id) => name(Kind::Marker, id),
            }),
            in_player(player),
        ]
        .concat(),
        Command::Call { player, sequence } => format!("call {}{}", name(Kind::Sequence, sequence), in_player(player)),
        Command::Locate { player, bar, after } => {
            format!("seek {} {}", name(Kind::Player, player), music::show_place(bar, after))
        }
        Command::Goto { player, label } => format!("goto {}{}", name(Kind::Marker, label), in_player(player)),
        Command::Play { sound, handle, emitter, options } => format!(
            "play {}{}{}{}{}",
            name(Kind::Sound, sound),
            clause(" as", handle.map(Subject::Handle), subject),
            clause(" on", emitter, |id| name(Kind::Emitter, id)),
            sounds::show_options(&options),
            clause(" next", options.next, grid)
        ),
        Command::SetSound { subject: what, param, value, over } => {
            format!("sound {} {} {value}{}", subject(what), word_for(param, &sounds::SETTINGS), length(" over", over))
        }
        Command::SeekSound { handle, to } => format!("seek @{} {}", handle.0, show_duration(to)),
        Command::Stop { subject: what, fade } => format!("stop {}{}", subject(what), length(" fade", fade)),
        Command::Note { instrument, key, velocity, length: frames } => {
            format!("note {} {key} {velocity}{}", name(Kind::Instrument, instrument), length(" for", frames))
        }
        Command::Pause(what) => format!("pause {}", subject(what)),
        Command::Resume(what) => format!("resume {}", subject(what)),
        Command::Move { emitter, to, forward } => {
            format!(
                "move {} {}{}",
                name(Kind::Emitter, emitter),
                show_placement(to),
                clause(" forward", forward, show_vector)
            )
        }
        Command::Aim { emitter, forward } => format!("aim {} {}", name(Kind::Emitter, emitter), show_vector(forward)),
        Command::Occlude { emitter, amount } => format!("occlude {} {amount}", name(Kind::Emitter, emitter)),
        Command::Send { emitter, bus, level } => {
            format!("send {} {} {level}", name(Kind::Emitter, emitter), name(Kind::Bus, bus))
        }
        Command::Remove { emitter } => format!("remove {}", name(Kind::Emitter, emitter)),
        Command::Listener { number, place } => [
            format!(
                "listener{} {}",
                clause("", Some(number).filter(|it| *it > 0), |it| it.to_string()),
                show_placement(place.at)
            ),
            clause(" forward", place.forward, show_vector),
            clause(" up", place.up, show_vector),
            clause(" from", place.from, show_vector),
        ]
        .concat(),
        Command::RemoveListener(number) => format!("listener {number} off"),
        Command::SetBus { bus, param, value, over } => {
            format!("bus {} {} {value}{}", name(Kind::Bus, bus), param.name(), length(" over", over))
        }
        Command::SetKnob { bus, knob, value, over } => {
            let is_plain = |text: &&str| text.split('.').all(|part| !quoted(part).starts_with('"'));
            let knob = match words.text(Kind::Knob, knob).filter(|text| text.contains('.')) {
                Some(text) if is_plain(&text) => text.to_owned(),
                Some(text) => quoted(text),
                None => format!("#{:016x}", knob.0),
            };
            format!("bus {} {knob} {value}{}", name(Kind::Bus, bus), length(" over", over))
        }
        Command::Language { voice, text } => {
            let text = clause(" text", Some(text).filter(|text| *text != voice), |id| name(Kind::Language, id));
            format!("language {}{text}", name(Kind::Language, voice))
        }
        Command::Snapshot { name: id, over } => {
            format!("snapshot {}{}", name(Kind::Snapshot, id), length(" over", over))
        }
        Command::Release { name: id, over } => format!("release {}{}", name(Kind::Snapshot, id), length(" over", over)),
        // `Call` reads this one, since a part may also go by name.
        Command::Silence { sequence, part, silent } => {
            format!("{} {} part {}", silence_verb(silent), name(Kind::Sequence, sequence), u32::from(part) + 1)
        }
    }
}

/// Reads what follows `play`. The first values of local registers come beside the command.
pub(super) fn play(line: &mut Line, names: &mut dyn Names) -> Result<(Command, Vec<(NameId, f32)>), Problem> {
    let sound = name(Kind::Sound, line, names)?;
    let (mut handle, mut emitter, mut options, mut locals) = (None, None, PlayOptions::default(), Vec::new());
    while let Some(keyword) = line.clause(&sounds::CLAUSES)? {
        match keyword {
            "as" => {
                let word = line.word("a name for this sound")?;
                handle = Some(numbered_handle(&word).unwrap_or_else(|| names.new_handle(&word)));
            }
            "on" => emitter = Some(name(Kind::Emitter, line, names)?),
            "next" => options.next = Some(grid_before(&sounds::CLAUSES, line, names)?),
            "with" => {
                let register = name(Kind::Register, line, names)?;
                locals.push((register, register_value(names.register(register), &line.word("a value")?)?));
            }
            _ => sounds::read_option(keyword, line, &mut options)?,
        }
    }
    Ok((Command::Play { sound, handle, emitter, options }, locals))
}

/// Reads what follows any other of [`VERBS`].
pub(super) fn parse(verb: &str, line: &mut Line, names: &mut dyn Names) -> Result<Command, Problem> {
    const TARGET: &str = "a player, sound, bus, emitter or handle";
    Ok(match verb {
        "set" => {
            let (owner, word) = register_path(line, names)?;
            let (of, register) = (owner.map(|owner| subject(&owner, names)), names.name(Kind::Register, &word));
            let value = register_value(names.register(register), &line.word("a value")?)?;
            of.map_or(Command::Set { register, value }, |of| Command::SetLocal { of, register, value })
        }
        "start" => {
            let player = name(Kind::Player, line, names)?;
            let on = line.clause(&["on"])?.map(|_| grid(line, names)).transpose()?;
            Command::Start { player, on: on.unwrap_or(Grid::Now) }
        }
        "switch" => switch(line, names)?,
        "call" => Command::Call { sequence: name(Kind::Sequence, line, names)?, player: in_player(line, names)? },
        "goto" => Command::Goto { label: name(Kind::Marker, line, names)?, player: in_player(line, names)? },
        "seek" => {
            let word = line.word("a player or a handle")?;
            if let Some(handle) = numbered_handle(&word).or_else(|| names.handle(&word)) {
                return Ok(Command::SeekSound { handle, to: line.duration()? });
            }
            let (player, (bar, after)) = (names.name(Kind::Player, &word), music::place(line)?);
            Command::Locate { player, bar, after }
        }
        "sound" => {
            let subject = subject(&line.word("a handle, sound or emitter")?, names);
            let param = line.one_of("setting of a sound", sounds::SETTINGS)?;
            Command::SetSound { subject, param, value: sounds::read_value(param, line)?, over: length("over", line)? }
        }
        "stop" => Command::Stop { subject: subject(&line.word(TARGET)?, names), fade: length("fade", line)? },
        "note" => {
            let (instrument, key) = (name(Kind::Instrument, line, names)?, line.integer("a key", 0..=127)?);
            let velocity = if line.take("off") { 0 } else { line.integer("a velocity", 0..=127)? };
            Command::Note { instrument, key, velocity, length: length("for", line)? }
        }
        "pause" => Command::Pause(subject(&line.word(TARGET)?, names)),
        "resume" => Command::Resume(subject(&line.word(TARGET)?, names)),
        "move" => {
            let emitter = name(Kind::Emitter, line, names)?;
            let (mut to, mut forward) = (Placement { position: line.vector()?, velocity: None }, None);
            while let Some(keyword) = line.clause(&["velocity", "forward"])? {
                *(if keyword == "forward" { &mut forward } else { &mut to.velocity }) = Some(line.vector()?);
            }
            Command::Move { emitter, to, forward }
        }
        "aim" => Command::Aim { emitter: name(Kind::Emitter, line, names)?, forward: line.vector()? },
        "occlude" => Command::Occlude { emitter: name(Kind::Emitter, line, names)?, amount: line.float("an amount")? },
        "send" => {
            let (emitter, bus) = (name(Kind::Emitter, line, names)?, name(Kind::Bus, line, names)?);
            Command::Send { emitter, bus, level: value_or_silence(line)? }
        }
        "remove" => Command::Remove { emitter: name(Kind::Emitter, line, names)? },
        "listener" => listener(line)?,
        "bus" => {
            let bus = name(Kind::Bus, line, names)?;
            if line.peek().is_some_and(|word| word.hash().is_some() || word.text.contains('.')) {
                let (knob, value) = (name(Kind::Knob, line, names)?, value_or_silence(line)?);
                return Ok(Command::SetKnob { bus, knob, value, over: length("over", line)? });
            }
            let param = line.one_of("bus setting", BusParam::ALL.map(|it| (it.name(), it)))?;
            let value = if param == BusParam::Gain { value_or_silence(line)? } else { line.float("the new value")? };
            Command::SetBus { bus, param, value, over: length("over", line)? }
        }
        "language" => {
            let voice = name(Kind::Language, line, names)?;
            let text = line.clause(&["text"])?.map(|_| name(Kind::Language, line, names)).transpose()?;
            Command::Language { voice, text: text.unwrap_or(voice) }
        }
        "snapshot" => Command::Snapshot { name: name(Kind::Snapshot, line, names)?, over: length("over", line)? },
        _ => Command::Release { name: name(Kind::Snapshot, line, names)?, over: length("over", line)? },
    })
}

pub(super) fn silence_verb(silent: bool) -> &'static str {
    if silent { "silence" } else { "unsilence" }
}

pub(super) fn show_name(kind: Kind, id: NameId, words: &Words) -> String {
    words.text(kind, id).map_or_else(|| words.name(kind, id), quoted)
}

pub(super) fn name(kind: Kind, line: &mut Line, names: &mut dyn Names) -> Result<NameId, Problem> {
    let word = match kind {
        Kind::Emitter | Kind::Instrument => line.word(&format!("the name of an {}", kind.noun()))?,
        _ => line.word(&format!("the name of a {}", kind.noun()))?,
    };
    Ok(names.name(kind, &word))
}

fn numbered_handle(word: &Word) -> Option<Handle> {
    word.text.strip_prefix('@').filter(|_| !word.quoted)?.parse().ok().map(Handle)
}

fn subject(word: &Word, names: &mut dyn Names) -> Subject {
    numbered_handle(word).map_or_else(|| names.subject(word), Subject::Handle)
}

fn clause<T>(keyword: &str, value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(|value| format!("{keyword} {}", show(value))).unwrap_or_default()
}

/// `KEYWORD LENGTH`, if the line goes on.
fn length(keyword: &'static str, line: &mut Line) -> Result<Option<Duration>, Problem> {
    line.clause(&[keyword])?.map(|_| line.duration()).transpose()
}

/// A number, or `-inf` for so many dB that nothing is heard.
pub(super) fn value_or_silence(line: &mut Line) -> Result<f32, Problem> {
    let is_silent = line.take("-inf") || line.take("-infinity");
    Ok(audible_or_silent(if is_silent { f32::NEG_INFINITY } else { line.float("the new value")? }))
}

fn in_player(line: &mut Line, names: &mut dyn Names) -> Result<Option<NameId>, Problem> {
    line.clause(&["in"])?.map(|_| name(Kind::Player, line, names)).transpose()
}

/// `REGISTER` or `OWNER.REGISTER`, where either may be quoted and a register's own name may hold a dot.
fn register_path<'a>(line: &mut Line<'a>, names: &dyn Names) -> Result<(Option<Word<'a>>, Word<'a>), Problem> {
    let first = line.word("the name of a register")?;
    let after_dot = |dotted: &Word, dot: usize, line: &mut Line<'a>| match dotted.text.len() - (dot + 1) {
        0 => line.word("the name of a register"),
        _ => Ok(dotted.slice(dot + 1..dotted.text.len())),
    };
    if first.quoted && line.peek().is_some_and(|next| !next.quoted && next.text.starts_with('.')) {
        let dotted = line.word("a dot")?;
        return Ok((Some(first), after_dot(&dotted, 0, line)?));
    }
    match first.text.find('.').filter(|_| !first.quoted && names.register(first.id()).is_none()) {
        Some(dot) => Ok((Some(first.slice(0..dot)), after_dot(&first, dot, line)?)),
        None => Ok((None, first)),
    }
}

/// A number, which saturates as a game's does, or one of the register's named values.
pub fn register_value(register: Option<&Register>, word: &Word) -> Result<f32, Problem> {
    let named = register.map_or(&[][..], |register| &register.values);
    let by_name = named.iter().find(|(name, _)| name.id() == word.id()).map(|(_, value)| f32::from(*value));
    let number = word.text.parse::<f64>().ok().filter(|number| number.is_finite());
    number.map(|number| number.clamp(0.0, 127.0) as f32 + 0.0).or(by_name).ok_or_else(|| {
        let problem = word.problem(format!("`{}` is neither a number nor a named value", word.text));
        problem.suggesting(&word.text, named.iter().map(|(name, _)| name.text()))
    })
}

fn switch(line: &mut Line, names: &mut dyn Names) -> Result<Command, Problem> {
    let (mut switch, mut player) = (Switch { to: name(Kind::Sequence, line, names)?, ..Switch::default() }, None);
    while let Some(keyword) = line.clause(&SWITCH_CLAUSES)? {
        match keyword {
            "on" => switch.on = Some(grid(line, names)?),
            "via" => switch.via = Some(name(Kind::Sequence, line, names)?),
            "fade" if line.take("out") => switch.fades[0] = Some(line.duration()?),
            "fade" if line.take("in") => switch.fades[1] = Some(line.duration()?),
            "fade" => switch.fade = Some(line.duration()?),
            "at" if line.take("last") => switch.at = Some(Entry::Last),
            "at" if line.take("same") => switch.at = Some(Entry::Same),
            "at" if line.take("beginning") => switch.at = Some(Entry::Start),
            "at" => switch.at = Some(Entry::Label(name(Kind::Marker, line, names)?)),
            _ => player = Some(name(Kind::Player, line, names)?),
        }
    }
    Ok(Command::Switch { player, switch })
}

/// A grid as a timeline writes it.
pub fn show_grid(grid: Grid, words: &Words) -> String {
    match grid {
        Grid::Now => "now".to_owned(),
        Grid::Every(1, unit) => word_for(unit, &UNITS).to_owned(),
        Grid::Every(count, unit) => format!("{count} {}s", word_for(unit, &UNITS)),
        Grid::Marker(marker) => format!("marker{}", clause("", marker, |id| show_name(Kind::Marker, id, words))),
        Grid::End => "end".to_owned(),
    }
}

/// Whether a word where an emitter stands may have been meant for a grid.
pub fn is_grid(word: &Word) -> bool {
    UNITS.iter().map(|(unit, _)| *unit).chain(OTHER_GRIDS.map(|(grid, _)| grid)).any(|grid| word.is(grid))
}

fn grid(line: &mut Line, names: &mut dyn Names) -> Result<Grid, Problem> {
    grid_before(&SWITCH_CLAUSES, line, names)
}

/// None of the `clauses` that may follow it is taken for a marker's name.
fn grid_before(clauses: &[&str], line: &mut Line, names: &mut dyn Names) -> Result<Grid, Problem> {
    if line.peek().is_some_and(|word| word.text.starts_with(|c: char| c.is_ascii_digit())) {
        return Ok(Grid::Every(line.integer("a count", 1..=u16::MAX)?, line.one_of("unit", UNITS)?));
    }
    let grid =
        line.one_of("grid", UNITS.map(|(name, unit)| (name, Grid::Every(1, unit))).into_iter().chain(OTHER_GRIDS))?;
    let is_name = |word: &Word| !clauses.iter().any(|keyword| word.is(keyword));
    if grid == Grid::Marker(None) && line.peek().is_some_and(is_name) {
        return Ok(Grid::Marker(Some(name(Kind::Marker, line, names)?)));
    }
    Ok(grid)
}

/// Rust prints the shortest digits that read back as the same float.
fn show_vector([x, y, z]: [f32; 3]) -> String {
    format!("{x} {y} {z}")
}

fn show_placement(placement: Placement) -> String {
    show_vector(placement.position) + &clause(" velocity", placement.velocity, show_vector)
}

/// A listener's number comes first, where there are not just the three numbers of a position.
fn listener(line: &mut Line) -> Result<Command, Problem> {
    let is_numbered = matches!(line.count_numbers(), 1 | 4);
    let number = if is_numbered { line.integer("a listener's number", 0..=MAX_LISTENERS as u8 - 1)? } else { 0 };
    if is_numbered && line.take("off") {
        return Ok(Command::RemoveListener(number));
    }
    let mut place = ListenerPlace::default();
    place.at.position = line.vector()?;
    while let Some(keyword) = line.clause(&["velocity", "forward", "up", "from"])? {
        *match keyword {
            "velocity" => &mut place.at.velocity,
            "forward" => &mut place.forward,
            "up" => &mut place.up,
            _ => &mut place.from,
        } = Some(line.vector()?);
    }
    Ok(Command::Listener { number, place })
}
