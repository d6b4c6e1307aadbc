//! The calls of a witness, as commands and as text.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use dalsegno_format::bank::{Bank, Index, Register};
use dalsegno_format::command::{Command, Handle, Subject};

use super::calls::{Call, word};
use super::code::Piece;
use super::stage::{self, RATE};

#[derive(Clone, Copy)]
pub enum Line {
    Set(Index, u8),
    Start(Piece),
    /// Starts something else, for a script to count.
    Beside(Piece),
    SetLocal(Index, u8),
    Call(Call),
}

#[derive(Clone)]
pub struct Timeline<'b> {
    bank: &'b Bank,
    piece: Piece,
    /// Each with its frame.
    pub lines: Vec<(u64, Line)>,
    /// The last value that each register had to have.
    pub written: BTreeMap<Index, u8>,
}

impl<'b> Timeline<'b> {
    pub fn new(bank: &'b Bank, piece: Piece) -> Self {
        Self { bank, piece, lines: Vec::new(), written: BTreeMap::new() }
    }

    fn register(&self, index: Index) -> &'b Register {
        &self.bank.registers[index as usize]
    }

    /// Whether scripts do not see some of its writes at once.
    pub fn is_hindered(&self) -> bool {
        self.written.keys().map(|index| self.register(*index)).any(|it| it.hold + it.smooth > 0.0 || it.hysteresis > 0)
    }

    /// Whether the last write of a register has yet to last its `hold` on this frame.
    pub fn is_held(&self, index: Index, frame: u64) -> bool {
        let register = self.register(index);
        let hold = (register.hold * RATE as f32) as u64 * (1 + u64::from(register.hysteresis > 0));
        let mut recent = self.lines.iter().rev().take_while(|(at, _)| hold > 0 && at + hold + 2 > frame);
        recent.any(|(_, line)| matches!(line, Line::Set(it, _) if *it == index))
    }

    /// Makes each write early by its hold time and wide of its hysteresis, and says how much later the start is.
    pub fn allow_for_holds(&mut self) -> u64 {
        let hold = |index| {
            (f64::from(self.register(index).hold + self.register(index).smooth) * f64::from(RATE)).round() as u64
        };
        // A small change gets past a hysteresis only by way of a large one, which has its own time to last.
        let detour =
            |index| if self.register(index).hysteresis > 0 { hold(index) + u64::from(hold(index) > 0) } else { 0 };
        let delay = self.written.keys().map(|index| hold(*index) + detour(*index)).max().unwrap_or(0);
        let (mut lines, mut last) = (Vec::new(), HashMap::new());
        for &(frame, line) in &self.lines {
            let Line::Set(index, value) = line else {
                lines.push((frame + delay, line));
                continue;
            };
            let (frame, register) = (frame + delay - hold(index), self.register(index));
            if (1..=register.hysteresis)
                .contains(&last.insert(index, value).unwrap_or(register.default).abs_diff(value))
            {
                lines.push((frame - detour(index), Line::Set(index, if value < 64 { 127 } else { 0 })));
            }
            lines.push((frame, line));
        }
        lines.sort_by_key(|(frame, _)| *frame);
        self.lines = lines;
        delay
    }

    pub fn command(&self, line: Line) -> Command {
        let (bank, id) = (self.bank, |index| self.register(index).name.id());
        let of = match self.piece {
            Piece::Sound(_) => Subject::Handle(Handle(1)),
            piece => Subject::Name(piece.name(bank).id()),
        };
        match line {
            Line::Set(index, value) => Command::Set { register: id(index), value: value.into() },
            Line::SetLocal(index, value) => Command::SetLocal { of, register: id(index), value: value.into() },
            Line::Beside(piece @ Piece::Sound(_)) => {
                Command::Play { sound: piece.name(bank).id(), handle: None, emitter: None, options: Default::default() }
            }
            Line::Start(piece) | Line::Beside(piece) => stage::start(bank, piece),
            Line::Call(call) => call.command(bank, self.piece),
        }
    }

    fn assignment(&self, index: Index, value: u8, between: &str) -> String {
        let named = self.register(index).values.iter().find(|(_, other)| *other == value);
        format!("{}{between}{}", word(&self.register(index).name), named.map_or(value.to_string(), |(it, _)| word(it)))
    }

    pub fn text(&self, seed: u64, end: u64) -> String {
        let name = |piece: Piece| word(piece.name(self.bank));
        let own = if let Piece::Sound(_) = self.piece { "it".into() } else { name(self.piece) };
        let mut text = format!("engine rate {RATE}\nengine seed {seed}\n");
        for &(frame, line) in &self.lines {
            let line = match line {
                Line::Set(index, value) => format!("set {}", self.assignment(index, value, " ")),
                Line::SetLocal(index, value) => format!("set {own}.{}", self.assignment(index, value, " ")),
                Line::Start(piece @ Piece::Sound(_)) => format!("play {} as it", name(piece)),
                Line::Beside(piece @ Piece::Sound(_)) => format!("play {}", name(piece)),
                Line::Start(piece) | Line::Beside(piece) => format!("start {}", name(piece)),
                Line::Call(call) => call.line(self.bank, self.piece),
            };
            _ = writeln!(text, "{:<10} {line}", format!("{frame}f"));
        }
        _ = writeln!(text, "{:<10} end", format!("{end}f"));
        text
    }

    /// Such as `kills = 1 and location = cave`.
    pub fn values(&self) -> String {
        let values: Vec<_> = self.written.iter().map(|(index, value)| self.assignment(*index, *value, " = ")).collect();
        values.join(" and ")
    }
}
