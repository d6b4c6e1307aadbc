//! The loops of a SEQ, as Sony's library takes them: one at a time, for all channels.

use std::collections::BTreeSet;

/// The controller whose values mark loops, and those values.
pub(crate) const LOOP_CONTROLLER: u8 = 99;
pub(crate) const LOOP_START: u8 = 20;
pub(crate) const LOOP_END: u8 = 30;

/// The controllers that give a loop's passes: some versions of the library read only one of them.
pub(crate) const LOOP_COUNTS: [u8; 2] = [98, 6];
/// The count that means for ever.
pub(crate) const ENDLESS: u8 = 127;

/// A time that is `None` is that of the next event. The jump lands past the rest after the start, and a counted loop
/// waits out the rest after its end before it jumps.
#[derive(Default)]
struct Loop {
    start: Option<u64>,
    end: Option<u64>,
    passes: Option<u8>,
}

#[derive(Default)]
pub(super) struct Loops {
    open: Option<Loop>,
    closed: Vec<Loop>,
    /// The last value of [`LOOP_CONTROLLER`] opened a loop, so a count is no parameter's.
    awaits_count: bool,
    faults: BTreeSet<&'static str>,
}

impl Loops {
    /// Takes the time of the next event.
    pub fn reach(&mut self, time: u64) {
        let start = self.open.as_mut().map(|open| &mut open.start);
        for unknown in start.into_iter().chain(self.closed.last_mut().map(|last| &mut last.end)) {
            unknown.get_or_insert(time);
        }
    }

    /// Whether a controller belongs to a loop.
    pub fn claims(&mut self, controller: u8, value: u8, time: u64) -> bool {
        if controller == LOOP_CONTROLLER {
            self.awaits_count = value == LOOP_START;
        }
        match (controller, value, &mut self.open) {
            (LOOP_CONTROLLER, LOOP_START, _) => self.drop_open(Some(Loop::default())),
            (LOOP_CONTROLLER, LOOP_END, open) => match open.take() {
                None => _ = self.faults.insert("a loop's end has no start, so it is skipped"),
                Some(Loop { passes: None, .. }) => _ = self.faults.insert("a loop has no count, so it plays once"),
                Some(open) => self.closed.push(Loop { end: (open.passes == Some(ENDLESS)).then_some(time), ..open }),
            },
            (_, _, Some(open)) if LOOP_COUNTS.contains(&controller) && (self.awaits_count || open.passes.is_none()) => {
                open.passes.get_or_insert(value);
            }
            _ => return false,
        }
        true
    }

    fn drop_open(&mut self, next: Option<Loop>) {
        if std::mem::replace(&mut self.open, next).is_some() {
            self.faults.insert("a loop's start has no end, so it is skipped");
        }
    }

    /// The loops as markers with their times, and what was wrong with any.
    pub fn finish(&mut self, time: u64) -> (Vec<(u64, String)>, BTreeSet<&'static str>) {
        self.reach(time);
        self.drop_open(None);
        let mut markers = Vec::new();
        for Loop { start, end, passes } in &self.closed {
            let Some((start, end)) = start.zip(*end).filter(|(start, end)| start < end) else {
                self.faults.insert("a loop has no length, so it is skipped");
                continue;
            };
            let count = passes.filter(|passes| *passes != ENDLESS).map(|passes| format!("={}", passes.max(1)));
            markers.extend([(start, format!("loopStart{}", count.unwrap_or_default())), (end, "loopEnd".to_owned())]);
        }
        (markers, std::mem::take(&mut self.faults))
    }
}
