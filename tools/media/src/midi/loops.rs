//! The ways in which games have marked loops with controllers.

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
    pub(super) fn markers(self, marks: &[Mark], end: Tick) -> Vec<TextEvent> {
        let has_song_loop = marks.iter().any(|mark| mark.controller == 118);
        let (opens, closes) = match self {
            Self::None => return Vec::new(),
            Self::RpgMaker => (111, None),
            Self::Hmi => (110, Some(111)),
            Self::Emidi if has_song_loop => (118, Some(119)),
            Self::Xmi | Self::Emidi => (116, Some(117)),
            Self::Touhou => (2, Some(4)),
        };
        let is_counted = matches!(self, Self::Xmi | Self::Emidi);
        // Many files repeat their marks in every track, so only the first track that opens a loop is followed.
        let Some(first) = marks.iter().find(|mark| mark.controller == opens) else { return Vec::new() };
        let marker =
            |tick, text| TextEvent { file: first.file, track: first.track, tick, kind: TextKind::Marker, text };
        let (mut markers, mut depth) = (Vec::new(), 0);
        let own = marks.iter().filter(|mark| mark.track == first.track || !is_counted);
        for mark in own {
            if mark.controller == opens && (is_counted || markers.is_empty()) {
                let passes = if is_counted && mark.value > 0 { format!("={}", mark.value) } else { String::new() };
                markers.push(marker(mark.tick, format!("loopStart{passes}")));
                depth += 1;
            } else if Some(mark.controller) == closes && depth > 0 && mark.tick > first.tick {
                if self == Self::Xmi && mark.value < 64 {
                    markers.push(marker(mark.tick, "#break".into()));
                }
                markers.push(marker(mark.tick, "loopEnd".into()));
                depth -= 1;
            }
        }
        markers.extend((0..depth).map(|_| marker(end, "loopEnd".into())));
        markers
    }
}
