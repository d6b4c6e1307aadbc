//! Warns of messages that MIDI gives a meaning, that are left to the instrument, and that none here responds to.

use std::collections::{BTreeSet, HashSet};

use dalsegno_format::bank::{Contents, Control, ControlChange, KeyParam, ModInput};
use dalsegno_format::channel::Channel;

use super::messages::Messages;
use crate::project::keys;
use crate::project::value::Table;

/// Balance, the soft, legato and second hold pedals, and the sound controllers.
const MEANT_TO_BE_HEARD: [u8; 12] = [8, 67, 68, 69, 71, 72, 73, 74, 75, 76, 77, 78];

pub(super) fn warn(messages: &mut Messages, contents: &Contents, written: &Table<keys::Sequence>) {
    let modulators = contents.instruments.iter().flat_map(|it| &it.zones).flat_map(|zone| &zone.modulators);
    let read: HashSet<_> = (modulators.flat_map(|it| [it.source.input, it.scale.input]))
        .map(|input| if let ModInput::ControllerOr(number, _) = input { ModInput::Controller(number) } else { input })
        .collect();
    let at_rest = Channel::new(false);
    let unanswered = |change: &ControlChange| match change.control {
        Control::Key(_, KeyParam::Pressure) if !read.contains(&ModInput::KeyPressure) => Some(None),
        Control::Controller(number) if MEANT_TO_BE_HEARD.contains(&number) => {
            let is_moved = change.value != i32::from(at_rest.controller(number));
            let writes_register = contents.registers.iter().any(|register| register.controller == Some(number));
            (is_moved && !writes_register && !read.contains(&ModInput::Controller(number))).then_some(Some(number))
        }
        _ => None,
    };
    for (sequence, (name, _)) in contents.sequences.iter().zip(written.iter()) {
        let found: BTreeSet<_> = sequence.controls.iter().filter_map(unanswered).collect();
        let word = |number: Option<u8>| number.map_or("key pressure".into(), |number| format!("controller {number}"));
        if !found.is_empty() {
            let list = found.into_iter().map(word).collect::<Vec<_>>().join(", ");
            messages.warn(&name.span, format!("no instrument responds to what `{}` sends: {list}", name.value));
        }
    }
}
