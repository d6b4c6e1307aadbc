//! Statements as parsed. Blocks stay flat, as openers and closers, because one may span events and files.

use dalsegno_format::bank::{Binary, BusParam, Param};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{Tick, Unit};

use crate::report::{Line, Span};

#[derive(Clone, Debug)]
pub struct Statement<'a> {
    pub line: Line<'a>,
    pub span: Span,
    /// Its place. Set-up has none, nor has anything in a player's or a sound's script.
    pub tick: Option<Tick>,
    /// It comes from a plain marker such as `Chorus` or `loopStart`, and not from a command.
    pub plain: bool,
    pub kind: Kind<'a>,
}

#[derive(Clone, Debug)]
pub enum Kind<'a> {
    At(Place),
    If(Expr<'a>),
    ElseIf(Expr<'a>),
    Else,
    Loop(Option<Expr<'a>>),
    When(Expr<'a>, Grid<'a>),
    Every(Grid<'a>),
    OnStop,
    Close(Block),
    Break,
    Label(Word<'a>),
    Goto(Named<'a>),
    /// A procedure and the text of each argument. Reading puts the procedure's statements in its place.
    Run(Word<'a>, Vec<String>),
    /// A bit for each pitch class, from C.
    Chord(u16),
    Do(Action<'a>),
}

impl Kind<'_> {
    pub fn opens(&self) -> Option<Block> {
        match self {
            Self::If(_) => Some(Block::If),
            Self::Loop(_) => Some(Block::Loop),
            Self::When(..) => Some(Block::When),
            Self::Every(_) => Some(Block::Every),
            Self::OnStop => Some(Block::OnStop),
            _ => None,
        }
    }
}

/// A statement after which the next one runs.
#[derive(Clone, Debug)]
pub enum Action<'a> {
    Var(Word<'a>, Option<Expr<'a>>),
    /// A script's own list, with a value for each element.
    List(Word<'a>, Vec<Expr<'a>>),
    Set(Target<'a>, Expr<'a>),
    Get(Word<'a>, Target<'a>),
    PitchMap(Parts<'a>, Option<Named<'a>>),
    Sweep(Target<'a>, Expr<'a>, Time<'a>),
    Bind(Target<'a>, Expr<'a>, Option<Time<'a>>),
    Call(Named<'a>),
    Switch(Box<Switch<'a>>),
    Start(Named<'a>, Grid<'a>),
    Stop(Named<'a>, Option<Time<'a>>),
    Pause(Named<'a>),
    Resume(Named<'a>),
    End,
    Play {
        sound: Named<'a>,
        on: Option<Grid<'a>>,
        wait: bool,
    },
    Move(Box<[Expr<'a>; 3]>, Option<Time<'a>>),
    Wait(Time<'a>),
    Snapshot(Named<'a>, Option<Time<'a>>),
    Release(Named<'a>, Option<Time<'a>>),
    Emit(Named<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    If,
    Loop,
    When,
    Every,
    OnStop,
}

impl Block {
    /// What opens it and what closes it.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::If => ("if", "endif"),
            Self::Loop => ("loop", "loop end"),
            Self::When => ("when", "endwhen"),
            Self::Every => ("every", "endevery"),
            Self::OnStop => ("on stop", "endon"),
        }
    }

    pub fn is_handler(self) -> bool {
        !matches!(self, Self::If | Self::Loop)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Place {
    BarBeat {
        bar: i64,
        beat: i64,
        ticks: i64,
    },
    /// As a fraction.
    Seconds(i64, i64),
    End,
}

/// A name as written.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    /// In quotes, where it is never one of the language's own words.
    pub quoted: bool,
}

impl Word<'_> {
    pub fn id(&self) -> NameId {
        NameId::of(self.text)
    }

    pub fn is(&self, keyword: &str) -> bool {
        !self.quoted && self.text.eq_ignore_ascii_case(keyword)
    }
}

/// What stands where a name is wanted.
#[derive(Clone, Debug)]
pub enum Named<'a> {
    Literal(Word<'a>),
    /// A list's element: the one at an index, or else a pick.
    From(Word<'a>, Option<Box<Expr<'a>>>),
}

#[derive(Clone, Debug)]
pub struct Expr<'a> {
    pub span: Span,
    pub term: Term<'a>,
}

#[derive(Clone, Debug)]
pub enum Term<'a> {
    /// A numerator over a power of ten.
    Number(i64, i64),
    Name(Named<'a>),
    Binary(Binary, Box<[Expr<'a>; 2]>),
    Random(Box<[Expr<'a>; 2]>),
    Not(Box<Expr<'a>>),
    Abs(Box<Expr<'a>>),
    Curve(Word<'a>, Box<Expr<'a>>),
    Count(Named<'a>),
    Playing(Named<'a>),
}

#[derive(Clone, Debug)]
pub struct Time<'a> {
    pub amount: Expr<'a>,
    pub unit: TimeWord,
}

#[derive(Clone, Copy, Debug)]
pub enum TimeWord {
    Musical(Unit),
    Milliseconds,
    Seconds,
}

#[derive(Clone, Debug)]
pub enum Grid<'a> {
    Now,
    Every(u16, Unit),
    Marker(Option<Word<'a>>),
    End,
}

#[derive(Clone, Debug, Default)]
pub struct Parts<'a> {
    pub span: Span,
    pub all: bool,
    /// From 0.
    pub channels: Vec<u8>,
    pub names: Vec<Word<'a>>,
}

#[derive(Clone, Debug)]
pub enum Target<'a> {
    Name(Word<'a>),
    /// One of a script's own lists, and an index.
    Element(Word<'a>, Box<Expr<'a>>),
    Parts(Parts<'a>, Param),
    Own(Param),
    Tempo,
    Bus(Word<'a>, BusParam),
    /// A bus, and a setting of one of its effects or a send.
    Knob(Word<'a>, Word<'a>),
}

#[derive(Clone, Debug)]
pub struct Switch<'a> {
    pub to: Named<'a>,
    pub on: Option<Grid<'a>>,
    pub via: Option<Named<'a>>,
    pub fade: Option<Time<'a>>,
    /// Out, and in.
    pub fades: [Option<Time<'a>>; 2],
    pub at: Option<Entry<'a>>,
}

#[derive(Clone, Debug)]
pub enum Entry<'a> {
    Label(Named<'a>),
    Same,
    Last,
}
