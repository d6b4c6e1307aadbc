//! Reads all the text of one owner into one list of statements, in the order in which they stand.

use dalsegno_format::bank::Sequence;
use dalsegno_format::name::NameId;
use dalsegno_format::time::{BarBeat, MAX_TICK, QUARTER, SECOND, Tick, Unit};

use crate::events::{self, Meaning};
use crate::limits::{MAX_FILE, MAX_RUN_DEPTH};
use crate::names::Names;
use crate::order::{self, handler_step};
use crate::outline::Outline;
use crate::parse::Parser;
use crate::procedures::{self, Procedures};
use crate::report::{Line, Problem, Report, Result, Ruler};
use crate::syntax::{Kind, Place, Statement, Word};
use crate::{Owner, Program, ScriptFile};

/// Stands for `at end` until the end is known.
const AT_END: Tick = Tick::MAX;
/// An overhang shorter than this does not lengthen a sequence: a 32nd note.
const OVERHANG: Tick = QUARTER / 8;

struct Reader<'a, 'r> {
    parser: Parser<'r>,
    procedures: &'a Procedures<'a>,
    /// The procedures that are being written out, and how many have been.
    running: (Vec<NameId>, usize),
    ruler: &'r Ruler,
    report: &'r mut Report,
    /// Set-up, and the whole of a player's or sound's script.
    unplaced: Vec<Statement<'a>>,
    /// Set-up that has to stand at 1:1.
    opening: Vec<Statement<'a>>,
    placed: Vec<Statement<'a>>,
}

/// `sequence` is the owner if that is one; its end moves out to the last command.
pub fn read<'a>(
    program: &'a Program,
    sequence: Option<&mut Sequence>,
    (names, procedures): (&Names, &'a Procedures<'a>),
    ruler: &Ruler,
    report: &mut Report,
) -> Vec<Statement<'a>> {
    let parser = Parser::new(names, matches!(program.owner, Owner::Sound(_)));
    let (running, unplaced, opening, placed) = Default::default();
    let mut reader = Reader { parser, procedures, running, ruler, report, unplaced, opening, placed };
    for event in events::distinct(&program.events).filter(|_| sequence.is_some()) {
        match events::classify(event, names) {
            Meaning::Commands => {
                for line in Line::split(&event.file, Some((event.track, event.tick)), &event.text) {
                    reader.event_line(line);
                }
            }
            Meaning::Plain(statements, warning) => {
                reader.placed.extend(statements);
                if let Some((line, problem)) = warning {
                    reader.report.warning(ruler, &line, problem);
                }
            }
        }
    }
    for file in &program.files {
        reader.file(file, sequence.is_some());
    }
    let Reader { mut unplaced, opening: mut placed, placed: rest, .. } = reader;
    if let Some(sequence) = sequence {
        placed.extend(rest);
        fit_to_end(&mut placed, sequence, program.fixed_length, ruler, report);
        unplaced.extend(order::arrange(placed, sequence, ruler, report));
    }
    unplaced
}

impl<'a> Reader<'a, '_> {
    fn parse(&mut self, line: Line<'a>) -> Vec<Statement<'a>> {
        if self.report.is_full() {
            return Vec::new();
        }
        let parsed = self.parser.line(line).and_then(|parsed| {
            let mut statements = Vec::with_capacity(parsed.len());
            for statement in parsed {
                match &statement.kind {
                    Kind::Run(name, arguments) => statements.extend(self.write_out(&statement, name, arguments)?),
                    _ => statements.push(statement),
                }
            }
            Ok(statements)
        });
        parsed.map_err(|problem| self.report.error(self.ruler, &line, problem)).unwrap_or_default()
    }

    /// The statements that a `run` stands for, all in its own place.
    fn write_out(&mut self, run: &Statement, name: &Word, arguments: &[String]) -> Result<Vec<Statement<'a>>> {
        if self.running.0.contains(&name.id()) {
            return Err(Problem::new(&name.span, "a procedure cannot run itself").help("use a `loop`"));
        } else if self.running.0.len() == MAX_RUN_DEPTH {
            let text = format!("procedures run one another deeper than the limit of {MAX_RUN_DEPTH}");
            return Err(Problem::new(&name.span, text));
        }
        self.running.1 += 1;
        let lines = self.procedures.lines_for(name, arguments, &self.ruler.locate(&run.line), self.running.1)?;
        let errors = self.report.errors;
        self.running.0.push(name.id());
        let statements: Vec<_> = lines.into_iter().flat_map(|line| self.parse(line)).collect();
        self.running.0.pop();
        match stands_alone(&statements, self.ruler) {
            _ if self.report.errors > errors => {}
            Ok(()) => return Ok(statements.into_iter().map(|it| Statement { tick: run.tick, ..it }).collect()),
            Err((index, problem)) => self.report.error(self.ruler, &statements[index].line, problem),
        }
        Ok(Vec::new())
    }

    fn event_line(&mut self, line: Line<'a>) {
        for statement in self.parse(line) {
            if matches!(statement.kind, Kind::At(_)) {
                let problem = Problem::new(&statement.span, "`at` is for .dsg files");
                self.report.error(self.ruler, &line, problem.help("move the event itself to that place"));
            } else {
                self.placed.push(statement);
            }
        }
    }

    fn file(&mut self, file: &'a ScriptFile, in_sequence: bool) {
        if file.text.len() > MAX_FILE {
            let text = format!("this script is larger than the limit of {} MiB", MAX_FILE >> 20);
            self.report.errors += 1;
            return self.report.messages.push(crate::Message::error(&file.name, text));
        }
        let (mut set_up, mut tick, mut handlers) = (Vec::new(), None, 0_usize);
        for line in procedures::split(file).0 {
            for statement in self.parse(line) {
                if let Kind::At(place) = statement.kind {
                    match self.tick_of(place, &statement, in_sequence, std::mem::take(&mut handlers) > 0) {
                        Ok(place) => tick = Some(place),
                        Err(problem) => self.report.error(self.ruler, &line, problem),
                    }
                    continue;
                }
                handlers = handlers.saturating_add_signed(handler_step(&statement.kind));
                if tick.is_some() { &mut self.placed } else { &mut set_up }.push(Statement { tick, ..statement });
            }
        }
        if in_sequence {
            let tick = Some(self.ruler.time.origin());
            let opening = set_up.split_off(end_of_set_up(&set_up));
            self.opening.extend(opening.into_iter().map(|statement| Statement { tick, ..statement }));
        }
        self.unplaced.extend(set_up);
    }

    fn tick_of(&self, place: Place, at: &Statement, in_sequence: bool, in_handler: bool) -> Result<Tick> {
        let refuse = |text: String, help: &str| Err(Problem::new(&at.span, text).help(help));
        if !in_sequence {
            return refuse("`at` is only for a sequence's script".into(), "use `wait`, `when` or `every` here");
        } else if in_handler {
            return refuse("`at` cannot stand in a handler".into(), "close the handler first, or use `wait` in it");
        }
        let (bar, beat, ticks) = match place {
            Place::BarBeat { bar, beat, ticks } => (bar, beat, ticks),
            Place::Seconds(over, under) => {
                let tick = (over / under < 1_000_000)
                    .then(|| self.ruler.time.tick_at(SECOND * i128::from(over) / i128::from(under)));
                let tick = tick.filter(|tick| *tick <= MAX_TICK - 4 * QUARTER);
                return tick.map_or_else(
                    || refuse("this lies past the longest sequence there can be".into(), "check the time"),
                    Ok,
                );
            }
            Place::End => return Ok(AT_END),
        };
        let (time, resolution) = (&self.ruler.time, Tick::from(self.ruler.ticks_per_quarter));
        let on_beat = time.tick_of(BarBeat { bar: bar as i32, beat: beat as i32, ticks: 0 });
        let (next_bar, beat_length) = (time.start_of(Unit::Bar, bar), time.meter_at(on_beat).beat());
        let tick = on_beat + ticks * QUARTER / resolution;
        if tick < 0 {
            refuse("this lies before the start of the sequence".into(), "bars count from 1, and bar 0 is a pickup")
        } else if tick > MAX_TICK - 4 * QUARTER {
            refuse("this lies past the longest sequence there can be".into(), "check the bar's number")
        } else if on_beat >= next_bar {
            let beats = time.bar_beat(next_bar - 1).beat;
            refuse(format!("bar {bar} has only {beats} beats"), "a beat is the metre's denominator")
        } else if tick - on_beat >= beat_length {
            let most = beat_length * resolution / QUARTER;
            refuse(format!("a beat here has only {most} ticks"), "ticks count from 0, at the MIDI file's resolution")
        } else {
            Ok(tick)
        }
    }
}

/// A procedure has no places of its own, and its blocks end inside it.
fn stands_alone(statements: &[Statement], ruler: &Ruler) -> std::result::Result<(), (usize, Problem)> {
    if let Some(index) = statements.iter().position(|statement| matches!(statement.kind, Kind::At(_))) {
        let problem = Problem::new(&statements[index].span, "`at` cannot stand in a procedure");
        return Err((index, problem.help("put it before the `run`")));
    }
    Outline::of(statements, ruler).map(drop)
}

/// A label needs a place, and so does a block that placed lines close: set-up ends before either.
fn end_of_set_up(statements: &[Statement]) -> usize {
    let (mut depth, mut handlers, mut outermost) = (0_usize, 0, 0);
    for (index, statement) in statements.iter().enumerate() {
        if depth == 0 {
            outermost = index;
        }
        handlers += handler_step(&statement.kind);
        match statement.kind {
            Kind::Label(_) if handlers == 0 => return outermost,
            Kind::Close(_) => depth = depth.saturating_sub(1),
            _ => depth += usize::from(statement.kind.opens().is_some()),
        }
    }
    if depth == 0 { statements.len() } else { outermost }
}

/// Sorts by tick, and settles where the sequence ends and what lies past it.
fn fit_to_end(placed: &mut Vec<Statement>, sequence: &mut Sequence, fixed: bool, ruler: &Ruler, report: &mut Report) {
    let last = placed.iter().filter_map(|statement| statement.tick).filter(|tick| *tick != AT_END).max();
    if let Some(last) = last.filter(|last| !fixed && *last >= sequence.end + OVERHANG) {
        sequence.end = sequence.time.line_after(Unit::Beat, 1, last - OVERHANG);
    }
    let end = sequence.end;
    placed.sort_by_key(|statement| statement.tick);
    let (mut handlers, mut warned) = (0, false);
    placed.retain_mut(|statement| {
        let step = handler_step(&statement.kind);
        handlers += step;
        if statement.tick == Some(AT_END) || statement.tick < Some(end + OVERHANG) {
            statement.tick = statement.tick.min(Some(end));
            return true;
        }
        let is_label = matches!(statement.kind, Kind::Label(_));
        if handlers == 0
            && step == 0
            && !(statement.plain && (is_label || matches!(statement.kind, Kind::Chord(_))))
            && !std::mem::replace(&mut warned, true)
        {
            let text = format!("the sequence ends at {}, so nothing from here on runs", ruler.name(end));
            let problem = Problem::new(&statement.span, text).help("move it, or raise `bars` in dalsegno.toml");
            report.warning(ruler, &statement.line, problem);
        }
        !is_label || handlers > 0 && !statement.plain
    });
    placed.sort_by_key(|statement| statement.tick);
}
