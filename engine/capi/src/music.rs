//! Players and sequences.

use dalsegno::{Grid, Switch};

use crate::boundary::{Foreign, Versioned, dsg_text};
use crate::controls::time;
use crate::handles::{dsg_engine, with_controls};
use crate::status::{Outcome, Refusal, dsg_status};

/// For a `grid`: at once. The default, 0, is this for a start, and for a switch what the bank says or the next bar.
pub const DSG_GRID_NOW: u32 = 1;
/// Every `count` beats from bar 1. A count of 0 is 1.
pub const DSG_GRID_BEATS: u32 = 2;
/// Every `count` bars from bar 1.
pub const DSG_GRID_BARS: u32 = 3;
/// The marker named `marker`, or any if that is NULL.
pub const DSG_GRID_MARKER: u32 = 4;
/// The end of the sequence, or of a loop's pass.
pub const DSG_GRID_END: u32 = 5;

/// For dsg_switch_options.enter: at the start. The default, 0, is where the bank says, or else this.
pub const DSG_ENTER_START: u32 = 1;
/// On the beat that the old sequence has reached.
pub const DSG_ENTER_SAME: u32 = 2;
/// At `label`.
pub const DSG_ENTER_LABEL: u32 = 3;
/// Where the sequence was last left, or else at its start.
pub const DSG_ENTER_LAST: u32 = 4;

/// How to change sequence. What is zero comes from the bank's transitions.
#[repr(C)]
pub struct dsg_switch_options {
    /// Set by DSG_INIT.
    pub size: u32,
    /// When: a DSG_GRID_ constant.
    pub grid: u32,
    /// The beats or bars of that grid.
    pub count: u32,
    /// Where to enter: a DSG_ENTER_ constant.
    pub enter: u32,
    /// The marker of DSG_GRID_MARKER.
    pub marker: dsg_text,
    /// The label of DSG_ENTER_LABEL.
    pub label: dsg_text,
    /// The player, if it is not `main`.
    pub player: dsg_text,
    /// A sequence to play in between.
    pub via: dsg_text,
    /// The length of a cross-fade.
    pub fade: f64,
    /// Its unit, such as DSG_SECONDS.
    pub fade_unit: u32,
    /// Must be 0.
    pub reserved: u32,
    /// How long the old sequence fades out, in place of `fade`.
    pub fade_out: f64,
    /// How long the new one fades in, in place of `fade`.
    pub fade_in: f64,
    /// The unit of `fade_out`.
    pub fade_out_unit: u32,
    /// The unit of `fade_in`.
    pub fade_in_unit: u32,
}

// SAFETY: it holds only numbers and pointers.
unsafe impl Versioned for dsg_switch_options {}

pub(crate) fn read_grid(grid: u32, count: u32, marker: &dsg_text) -> Outcome<Option<Grid<'_>>> {
    let count = u16::try_from(count.max(1)).map_err(|_| Refusal::argument("a grid's count is at most 65535"))?;
    Ok(Some(match grid {
        0 => return Ok(None),
        DSG_GRID_NOW => Grid::Now,
        DSG_GRID_BEATS => Grid::Beats(count),
        DSG_GRID_BARS => Grid::Bars(count),
        DSG_GRID_MARKER => marker.optional_name("marker")?.map_or(Grid::AnyMarker, Grid::Marker),
        DSG_GRID_END => Grid::End,
        _ => return Err(Refusal::argument("`grid` is not a DSG_GRID_ constant")),
    }))
}

impl dsg_switch_options {
    fn apply<'a>(&'a self, switch: Switch<'a>) -> Outcome<Switch<'a>> {
        let switch = read_grid(self.grid, self.count, &self.marker)?.into_iter().fold(switch, Switch::on);
        let switch = self.player.optional_name("player")?.into_iter().fold(switch, Switch::player);
        let switch = self.via.optional_name("via")?.into_iter().fold(switch, Switch::via);
        let switch = switch.fade(time(self.fade, self.fade_unit)?);
        let switch =
            switch.fade_out(time(self.fade_out, self.fade_out_unit)?).fade_in(time(self.fade_in, self.fade_in_unit)?);
        match self.enter {
            0 => Ok(switch),
            DSG_ENTER_START => Ok(switch.at_start()),
            DSG_ENTER_SAME => Ok(switch.at_same()),
            DSG_ENTER_LAST => Ok(switch.at_last()),
            DSG_ENTER_LABEL => Ok(switch.at(self.label.name("label")?)),
            _ => Err(Refusal::argument("`enter` is not a DSG_ENTER_ constant")),
        }
    }
}

/// Opens a player, declared or named after its sequence. Starting one that runs does nothing.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_start(engine: *mut dsg_engine, player: dsg_text) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.start(player.name("player")?)?))
}

/// The same, on a grid of `main`, or else of the oldest player. `marker` may be NULL.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_start_on(
    engine: *mut dsg_engine,
    player: dsg_text,
    grid: u32,
    count: u32,
    marker: dsg_text,
) -> dsg_status {
    with_controls(engine, |engine| {
        Ok(engine.start_on(player.name("player")?, read_grid(grid, count, &marker)?.unwrap_or(Grid::Now))?)
    })
}

/// Changes what a player plays. `options` may be NULL.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_switch(
    engine: *mut dsg_engine,
    sequence: dsg_text,
    options: *const dsg_switch_options,
) -> dsg_status {
    with_controls(engine, |engine| {
        let switch = Switch::to(sequence.name("sequence")?);
        if options.is_null() {
            return Ok(engine.switch(switch)?);
        }
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let options = unsafe { Foreign::new(options, "options") }?.read();
        Ok(engine.switch(options.apply(switch)?)?)
    })
}

/// Makes a player play a sequence, and then go on where it was.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_call(engine: *mut dsg_engine, player: dsg_text, sequence: dsg_text) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.call(player.name("player")?, sequence.name("sequence")?)?))
}

/// Makes a player jump to a label of the sequence that it is playing.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_goto(engine: *mut dsg_engine, player: dsg_text, label: dsg_text) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.goto(player.name("player")?, label.name("label")?)?))
}

/// Silences the tracks or stems of one name in a sequence whatever its scripts say or, with 0, lets them sound.
/// [any thread] [batch]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_silence(engine: *mut dsg_engine, sequence: dsg_text, part: dsg_text, silent: u32) -> dsg_status {
    with_controls(engine, |engine| Ok(engine.silence(sequence.name("sequence")?, part.name("part")?, silent != 0)?))
}
