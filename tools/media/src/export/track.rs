//! The bytes of a SEQ file.

use std::collections::BTreeMap;

use dalsegno_format::time::{Meter, QUARTER, Tempo, Tick};

use crate::midi::seq::{LOOP_CONTROLLER, LOOP_COUNTS, LOOP_END, LOOP_START, MAGIC};

/// The longest wait before an event: four bytes of seven bits.
const MAX_DELTA: Tick = (1 << 28) - 1;

/// Each method gives `None` if its event follows a rest that is too long.
pub(super) struct Track {
    /// The time of the next event.
    pub tick: Tick,
    bytes: Vec<u8>,
    resolution: Tick,
    /// The time of the last, in the file's ticks.
    written: Tick,
    /// For running status.
    status: Option<u8>,
    /// The last byte of each message that sets a state, by the bytes before it.
    sent: BTreeMap<Vec<u8>, u8>,
}

fn micros(tempo: Tempo) -> [u8; 3] {
    let [_, bytes @ ..] = (((tempo.nanos_per_quarter + 500) / 1000).clamp(1, 0xff_ffff) as u32).to_be_bytes();
    bytes
}

impl Track {
    pub fn new(resolution: Tick, tempo: Tempo, meter: Meter) -> Self {
        let mut bytes = [MAGIC, &[0, 0, 0, 1], &(resolution as u16).to_be_bytes(), &micros(tempo)].concat();
        bytes.extend([meter.numerator, meter.denominator.ilog2() as u8]);
        Self { tick: 0, bytes, resolution, written: 0, status: None, sent: BTreeMap::new() }
    }

    pub fn event(&mut self, event: &[u8]) -> Option<()> {
        let unit = QUARTER / self.resolution;
        let delta = Some((self.tick + unit / 2) / unit - self.written).filter(|&delta| delta <= MAX_DELTA)?;
        self.written += delta;
        let groups = [21, 14, 7].into_iter().filter(|shift| delta >> shift > 0);
        self.bytes.extend(groups.map(|shift| (delta >> shift) as u8 | 128).chain([delta as u8 & 127]));
        self.bytes.extend(&event[usize::from(self.status == Some(event[0]))..]);
        // Players disagree on the running status after a meta-event and after a jump, so it is never used there.
        self.status = (!matches!(event, [0xff, ..] | [0xb0, LOOP_CONTROLLER, _])).then_some(event[0]);
        Some(())
    }

    /// Sends a message that sets a state, unless that would change nothing.
    pub fn state(&mut self, event: &[u8]) -> Option<()> {
        let (&value, key) = event.split_last()?;
        if self.sent.insert(key.to_vec(), value) == Some(value) { Some(()) } else { self.event(event) }
    }

    /// Sends it even so.
    pub fn restate(&mut self, event: &[u8]) -> Option<()> {
        self.sent.remove(event.split_last()?.1);
        self.state(event)
    }

    pub fn tempo(&mut self, tempo: Tempo) -> Option<()> {
        self.event(&[&[0xff, 0x51][..], &micros(tempo)].concat())
    }

    /// The jump lands here with whatever the loop's end left behind, so every state has to be said again.
    pub fn loop_start(&mut self, passes: u8, tempo: Tempo) -> Option<()> {
        self.event(&[0xb0, LOOP_CONTROLLER, LOOP_START])?;
        LOOP_COUNTS.into_iter().try_for_each(|controller| self.event(&[0xb0, controller, passes]))?;
        self.sent.clear();
        self.tempo(tempo)
    }

    /// The library waits out the rest that follows a counted loop before each jump, so the tempo follows with none.
    pub fn loop_end(&mut self, tempo: Tempo) -> Option<()> {
        self.event(&[0xb0, LOOP_CONTROLLER, LOOP_END])?;
        self.tempo(tempo)
    }

    pub fn finish(mut self, end: Tick) -> Option<Vec<u8>> {
        self.tick = self.tick.max(end);
        self.event(&[0xff, 0x2f, 0]).map(|()| self.bytes)
    }
}
