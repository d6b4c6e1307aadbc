//! Bytecode: what the control language compiles to.
//!
//! A stack machine on 32-bit integers. The stack is empty between statements, so a waiting thread is only a program
//! counter and its loop counters. A name is an index into the bank's symbols; the op that takes it decides its kind.

use super::{BusParam, Curve, Grid, Index, Knob, List, TimeUnit};
use crate::time::{Tick, Unit};

/// How [`Op::Switch`] is told its [`Entry`](super::Entry).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A label's name is on the stack.
    Label,
    /// See [`Entry::Same`](super::Entry::Same).
    Same,
    /// See [`Entry::Last`](super::Entry::Last).
    Last,
}

/// What a script can set on a part or a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    /// 0 to 127 on controller 7's curve.
    Volume,
    /// 0 to 127, with 64 in the centre.
    Pan,
    /// Cents.
    Pitch,
    /// Hz.
    Lowpass,
    /// Semitones.
    Transpose,
    /// Steps of the pitch map's scale.
    Degrees,
    /// An index into the bank's pitch maps, or -1 for none.
    PitchMap,
    /// 1 or 0.
    Mute,
    /// 0 to 127, or -1 for the file's own.
    Program,
}

impl Param {
    /// Each of them.
    pub const ALL: [Self; 9] = [
        Self::Volume,
        Self::Pan,
        Self::Pitch,
        Self::Lowpass,
        Self::Transpose,
        Self::Degrees,
        Self::PitchMap,
        Self::Mute,
        Self::Program,
    ];
}

/// Something that can be read, set, swept or bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// An index into the bank's registers.
    Register(Index),
    /// A slot of this script.
    Variable(u16),
    /// An index into [`Script::part_sets`](super::Script::part_sets). Reading gives the first part's value.
    Parts(u32, Param),
    /// The sound that this script belongs to, with all that it plays. Only the first six [`Param`]s act on it.
    Own(Param),
    /// A percentage of the written tempo, 1 to 1000.
    Tempo,
    /// An index into the bank's buses. The gain is a level as for [`Param::Volume`], and sends are 0 to 127.
    Bus(Index, BusParam),
    /// A bus, and the place of one of its [`Knob`]s. It is set in parts of its unit, and read in whole ones.
    Knob(Index, u8),
}

/// An operator on two values. Arithmetic wraps, division by 0 gives 0, and a truth is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is its name")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Min,
    Max,
    /// Divides exactly, and gives the result in [`Knob::PARTS`].
    InParts,
    /// Divides exactly, and gives the level for that many dB, as only [`Self::level`] can read it.
    Decibels,
}

impl Binary {
    /// Steps in a level of 1.
    const FINE: f64 = 65536.0;

    /// The level of 0 to 127 that a number stands for. [`Self::Decibels`] gives fractions as the very lowest numbers.
    pub fn level(number: i32) -> f64 {
        Some(f64::from(number.abs_diff(i32::MIN)) / Self::FINE).filter(|level| *level <= 127.0).unwrap_or(number.into())
    }

    /// Computes it.
    #[inline]
    pub fn apply(self, a: i32, b: i32) -> i32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder | Self::InParts | Self::Decibels if b == 0 => 0,
            Self::Decibels => {
                let ratio = libm::exp10f(a as f32 / b as f32 / 40.0).min(1.0);
                i32::MIN + (f64::from(ratio) * 127.0 * Self::FINE) as i32
            }
            Self::InParts => libm::round(f64::from(a) * f64::from(Knob::PARTS) / f64::from(b)) as i32,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Or => (a != 0 || b != 0).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

/// One instruction. Operands are listed in the order pushed; a *time* is a numerator, then a denominator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Gives a constant, or a name.
    Push(i32),
    /// Gives a target's value.
    Get(Target),
    /// Takes two and gives one.
    Binary(Binary),
    /// Takes one and gives 1 if it is 0, else 0.
    Not,
    /// Takes one and gives its size.
    Abs,
    /// Gives the bar, or the beat within it, from 1.
    Position(Unit),
    /// Takes x and gives that curve's value, rounded.
    Curve(Index),
    /// Takes an index and gives that list's element; an index out of range takes the nearer end.
    Element(Index),
    /// Gives an element of that list, but none of the most recent half.
    Pick(Index),
    /// Takes a sound's name and gives how many samples it has.
    CountSamples,
    /// Takes a sound's, sequence's or player's name and gives how many are playing.
    Playing,
    /// Takes two bounds, in either order, and gives a number from one to the other inclusive.
    Random,
    /// Ends the expression of a `when` or `bind`, whose value it takes.
    Yield,

    /// Goes on at that op.
    Jump(u32),
    /// Takes a condition, and goes on at that op if it is 0.
    JumpUnless(u32),
    /// Takes a number of passes and stores it in that counter.
    Count(u8),
    /// Counts a pass off and gives 1 if another remains.
    Repeat {
        /// Which counter.
        counter: u8,
        /// The passes to assume if the loop was entered in its middle.
        passes: u16,
    },
    /// Ends this thread.
    Halt,

    /// Ends a sequence's set-up: the main thread goes on wherever playback entered.
    Enter,
    /// Waits until the playhead is at or past that tick. Only for a sequence's main thread.
    At(Tick),
    /// The playhead is on a line of [`Grid::End`]. Stands at a placed `loop end`, and before a placed backward `goto`.
    EndPass,
    /// Moves the playhead, for a placed `loop end` or `break`. Only for a sequence's main thread.
    Seek {
        /// Where the playhead goes.
        tick: Tick,
        /// Where the thread goes on.
        pc: u32,
    },
    /// Takes a label's name. The playhead and the main thread of this sequence, or of the one that this player is
    /// playing, go there. A handler or player's script then goes on with its next statement.
    Goto,

    /// Takes a value and sets the target, which ends any sweep or bind on it.
    Set(Target),
    /// Takes a value and a time, and moves the target there.
    Sweep(Target, TimeUnit),
    /// The target follows the expression at that op, which ends in [`Op::Yield`]. See [`Script::glides`](super::Script::glides).
    Bind(Target, u32),

    /// Takes a sequence's name, and plays it before going on with the present one.
    Call,
    /// Takes a sequence's name, then as the fields say: another to go by, a time, and a label's name.
    Switch {
        /// When.
        grid: Option<Grid>,
        /// Whether a sequence to go by is given.
        via: bool,
        /// The unit of the fade, if one is given.
        fade: Option<TimeUnit>,
        /// Where to enter.
        at: Option<EntryKind>,
    },
    /// As [`Self::Switch`], with a time to fade out and then one to fade in.
    #[expect(missing_docs, reason = "they are those of `Switch`")]
    SwitchFading { grid: Option<Grid>, via: bool, fades: [Option<TimeUnit>; 2], at: Option<EntryKind> },
    /// Takes a player's or sequence's name, and opens it on the next line of the grid.
    Start(Grid),
    /// Takes a player's, sequence's, sound's or bus's name, and a time if there is a unit.
    Stop(Option<TimeUnit>),
    /// Takes a name as for [`Op::Stop`].
    Pause,
    /// Takes a name as for [`Op::Stop`].
    Resume,
    /// Ends this sequence, player or sound.
    End,
    /// Takes a sound's name and plays it. See [`Script::play_grids`](super::Script::play_grids).
    Play {
        /// The thread goes on only once the sound has ended.
        wait: bool,
    },
    /// Takes a time, and waits.
    Wait(TimeUnit),
    /// Takes a snapshot's name, and a time if there is a unit.
    Snapshot(Option<TimeUnit>),
    /// Takes the same, and lifts the snapshot.
    Release(Option<TimeUnit>),
    /// Takes a name and reports it to the game.
    Emit,
    /// Takes x, y and z in [`Knob::PARTS`] of a metre, and a time if there is a unit, and moves this sound there.
    Move(Option<TimeUnit>),
}

impl Op {
    /// Whether it only computes a value. The expression of a `when` or `bind` holds no other op.
    #[inline]
    pub fn is_expression(self) -> bool {
        self.stack_effect().1 == 1 && !matches!(self, Self::Repeat { .. })
    }

    /// Its value, if that follows from its operands and the bank's tables alone. `pop` gives the last operand first.
    /// The engine and the score checker both compute with this.
    #[inline(always)]
    pub fn compute(self, curves: &[Curve], lists: &[List], mut pop: impl FnMut() -> i32) -> Option<i32> {
        Some(match self {
            Self::Push(value) => value,
            Self::Binary(operator) => {
                let right = pop();
                operator.apply(pop(), right)
            }
            Self::Not => (pop() == 0).into(),
            Self::Abs => pop().wrapping_abs(),
            Self::Curve(curve) => libm::roundf(curves[curve as usize].at(pop() as f32)) as i32,
            Self::Element(list) => {
                let elements = &lists[list as usize].elements;
                elements[(pop().max(0) as usize).min(elements.len() - 1)]
            }
            _ => return None,
        })
    }

    /// How many values it takes from the stack, and how many it gives.
    pub fn stack_effect(self) -> (usize, usize) {
        let time = |unit: Option<TimeUnit>| if unit.is_some() { 2 } else { 0 };
        match self {
            Self::Push(_) | Self::Get(_) | Self::Position(_) | Self::Pick(_) | Self::Repeat { .. } => (0, 1),
            Self::Not | Self::Abs | Self::Curve(_) | Self::Element(_) | Self::CountSamples | Self::Playing => (1, 1),
            Self::Binary(_) | Self::Random => (2, 1),
            Self::Jump(_) | Self::Halt | Self::Enter | Self::At(_) | Self::EndPass | Self::Seek { .. } => (0, 0),
            Self::Bind(..) | Self::End => (0, 0),
            Self::Yield | Self::JumpUnless(_) | Self::Count(_) | Self::Goto | Self::Set(_) | Self::Call => (1, 0),
            Self::Start(_) | Self::Pause | Self::Resume | Self::Play { .. } | Self::Emit => (1, 0),
            Self::Wait(_) => (2, 0),
            Self::Sweep(..) => (3, 0),
            Self::Move(unit) => (3 + time(unit), 0),
            Self::Stop(unit) | Self::Snapshot(unit) | Self::Release(unit) => (1 + time(unit), 0),
            Self::SwitchFading { via, fades: [out, into], at, .. } => {
                (1 + usize::from(via) + time(out) + time(into) + usize::from(at == Some(EntryKind::Label)), 0)
            }
            Self::Switch { via, fade, at, .. } => {
                (1 + usize::from(via) + time(fade) + usize::from(at == Some(EntryKind::Label)), 0)
            }
        }
    }
}
