//! The ways in which games have marked loops with controllers.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use dalsegno_format::time::Tick;

use super::{TextEvent, TextKind};

/// Which controllers mark a MIDI file's loop. Each also has other meanings, so none is assumed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LoopControllers {
    /// No controller does.
    #[default]
    None,
    /// Controller 111 starts the loop, which ends with the file.
    RpgMaker,
    /// Controller 110 starts it and 111 ends it.
    Hmi,
    /// Controller 116 starts a loop of as many passes as its value, 0 for ever; 117 ends it, and below 64 leaves it.
    Xmi,
    /// Controller 118 starts it, with a count like XMI's, and 119 ends it. Without them, 116 and 117 do.
    Emidi,
    /// Controller 2 starts it and 4 ends it, both with the value 0.
    Touhou,
}

/// A controller that the convention claims.
pub struct Mark {
    pub file: usize,
    pub track: usize,
    pub tick: Tick,
    pub controller: u8,
    pub value: u8,
}

impl LoopControllers {
    pub(super) fn claims(self, controller: u8, value: u8) -> bool {
        match self {
            Self::None => false,
            Self::RpgMaker => controller == 111,
            Self::Hmi => matches!(controller, 110 | 111),
            Self::Xmi => matches!(controller, 116 | 117),
            Self::Emidi => matches!(controller, 116..=119),
            Self::Touhou => matches!(controller, 2 | 4) && value == 0,
        }
    }

    /// Turns one file's marks, in order of tick, into loop markers. An open loop closes at `end`.
    pub(super) fn markers(self, marks: &[Mark], end: Tick, warn: &mut Warn) -> Vec<TextEvent> {
        let has_song_loop = marks.iter().any(|mark| mark.controller == 118);
        match self {
            Self::None => Vec::new(),
            Self::RpgMaker => single(marks, marks.last(), None, end, warn),
            Self::Hmi if marks.iter().all(|mark| mark.controller == 111) => {
                if let Some(first) = marks.first() {
                    warn(first, "there is no controller 110, so this 111 starts the loop, as in RPG Maker".into());
                }
                single(marks, marks.first(), None, end, warn)
            }
            Self::Hmi => single(marks, first(marks, 110), Some(111), end, warn),
            Self::Touhou => single(marks, first(marks, 2), Some(4), end, warn),
            Self::Emidi if has_song_loop => nested(marks, 118, false, end, warn),
            Self::Xmi | Self::Emidi => nested(marks, 116, self == Self::Xmi, end, warn),
        }
    }
}

/// Takes a warning, and the mark that it is about.
pub type Warn<'a> = dyn FnMut(&Mark, String) + 'a;

const UNCLOSED: &str = "this loop has no end, so it ends with the file";
const EMPTY: &str = "this loop does not end after its start, so it is ignored";

fn first(marks: &[Mark], controller: u8) -> Option<&Mark> {
    marks.iter().find(|mark| mark.controller == controller)
}

fn marker(owner: &Mark, tick: Tick, text: &str) -> TextEvent {
    TextEvent { file: owner.file, track: owner.track, tick, kind: TextKind::Marker, text: text.into() }
}

/// One endless loop. Without a controller that `closes` it, it is meant to end with the file.
fn single(marks: &[Mark], start: Option<&Mark>, closes: Option<u8>, end: Tick, warn: &mut Warn) -> Vec<TextEvent> {
    let Some(start) = start else {
        warn_of_rest(marks, &[], warn);
        return Vec::new();
    };
    // A controller at the very start is as likely to be a reset.
    let mut ends = marks.iter().filter(|mark| Some(mark.controller) == closes && mark.tick > 0);
    let close = ends.clone().find(|mark| mark.tick > start.tick).or(ends.next());
    let last = close.map_or(end, |close| close.tick);
    if last <= start.tick {
        // That is how RPG Maker's jingles are made to play once.
        warn(
            start,
            if close.is_some() { EMPTY } else { "this loop starts where the file ends, so it plays once" }.into(),
        );
        return Vec::new();
    }
    if closes.is_some() && close.is_none() {
        warn(start, UNCLOSED.into());
    }
    warn_of_rest(marks, &[Some(start), close].into_iter().flatten().collect::<Vec<_>>(), warn);
    vec![marker(start, start.tick, "loopStart"), marker(start, last, "loopEnd")]
}

/// Counted loops, which the controller after `opens` closes. With `breaks`, a value below 64 there leaves the loop.
fn nested(marks: &[Mark], opens: u8, breaks: bool, end: Tick, warn: &mut Warn) -> Vec<TextEvent> {
    // Many files repeat their marks in every track, so only one track's are followed.
    let opener = first(marks, opens).map(|mark| mark.track);
    let mut closers = marks.iter().filter(|mark| mark.controller == opens + 1).map(|mark| mark.track);
    let closer = closers.clone().find(|track| Some(*track) == opener).or(closers.next());
    let (mut markers, mut open, mut followed) = (Vec::new(), Vec::new(), Vec::new());
    let mut close = |markers: &mut Vec<_>, (start, index): (&Mark, usize), tick: Tick, mark: Option<&Mark>| {
        if tick <= start.tick {
            markers.truncate(index);
            return warn(start, EMPTY.into());
        }
        match mark {
            Some(mark) if breaks && mark.value < 64 => markers.push(marker(start, tick, "#break")),
            Some(_) => {}
            None => warn(start, UNCLOSED.into()),
        }
        markers.push(marker(start, tick, "loopEnd"));
    };
    for mark in marks {
        if mark.controller == opens && Some(mark.track) == opener {
            open.push((mark, markers.len()));
            let passes = if mark.value > 0 { format!("={}", mark.value) } else { String::new() };
            markers.push(marker(mark, mark.tick, &format!("loopStart{passes}")));
            followed.push(mark);
        } else if let Some(start) = open.pop_if(|_| mark.controller == opens + 1 && Some(mark.track) == closer) {
            close(&mut markers, start, mark.tick, Some(mark));
            followed.push(mark);
        }
    }
    open.into_iter().rev().for_each(|start| close(&mut markers, start, end, None));
    warn_of_rest(marks, &followed, warn);
    markers
}

/// Warns of the marks that were not followed, and are not copies of any that were.
fn warn_of_rest(marks: &[Mark], followed: &[&Mark], warn: &mut Warn) {
    let followed: HashSet<_> = followed.iter().map(|mark| (mark.tick, mark.controller)).collect();
    let mut rest = marks.iter().filter(|mark| !followed.contains(&(mark.tick, mark.controller)));
    if let Some(first) = rest.next() {
        let more = match rest.count() {
            0 => String::new(),
            count => format!(", as are {count} more"),
        };
        warn(
            first,
            format!("controller {} here is no part of a loop that plays, and is ignored{more}", first.controller),
        );
    }
}
