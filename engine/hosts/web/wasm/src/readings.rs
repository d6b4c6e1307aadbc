//! What the page can read without waiting: the clock, songs, registers, meters and counts.

use dalsegno::{Engine, Entry, EntryKind, Id, Stats};

use crate::notes::Notes;

/// The names that are loaded.
#[derive(Default)]
pub struct Readings {
    /// With the value that the page was last told.
    registers: Vec<(Named, Option<u8>)>,
    buses: Vec<Named>,
    /// Those that are declared, and the sequences, after which one may be named.
    players: Vec<Named>,
}

struct Named(Id, String);

impl Readings {
    pub fn new(entries: &[Entry]) -> Self {
        let named = |name: &str| Named(Id::of(name), name.into());
        // A `switch` can open `main` though no bank has it.
        let mut readings = Self { players: vec![named("main")], ..Self::default() };
        for entry in entries {
            let new = named(&entry.name);
            let list = match entry.kind {
                EntryKind::Bus => &mut readings.buses,
                EntryKind::Player | EntryKind::Sequence => &mut readings.players,
                EntryKind::Register if !entry.local => {
                    readings.registers.push((new, None));
                    continue;
                }
                _ => continue,
            };
            if list.iter().all(|other| other.0 != new.0) {
                list.push(new);
            }
        }
        readings
    }

    /// Adds its fields to a record.
    pub fn report(&mut self, engine: &Engine, notes: &mut Notes) {
        let Stats { voices, virtual_voices, sounds, players, lost_events, .. } = engine.stats();
        let counts = [voices.into(), virtual_voices.into(), sounds.into(), players.into(), lost_events as f64];
        notes.text("stats").record().numbers("voices virtualVoices sounds players lostEvents", &counts).end();
        if let Some(it) = engine.loudness() {
            let levels = [it.momentary, it.short_term, it.integrated, it.true_peak].map(f64::from);
            notes.text("loudness").record().numbers("momentary shortTerm integrated truePeak", &levels).end();
        }
        self.report_music(engine, notes);

        notes.text("registers").list();
        for (Named(id, name), told) in &mut self.registers {
            if let Some(value) = engine.get(*id).filter(|value| told.replace(*value) != Some(*value)) {
                notes.list().text(name).number(value.into()).end();
            }
        }
        notes.end().text("meters").list();
        for Named(id, name) in &self.buses {
            let it = engine.meter(*id).unwrap_or_default();
            notes.list().text(name);
            for level in [it.peak[0], it.peak[1], it.rms[0], it.rms[1], it.reduction] {
                notes.number(level.into());
            }
            notes.end();
        }
        notes.end();
    }

    fn report_music(&self, engine: &Engine, notes: &mut Notes) {
        let clock = engine.clock();
        notes.text("moment").record().numbers("heard rendered", &[clock.heard as f64, clock.rendered as f64]);
        if let Some(it) = clock.beat {
            let place = [it.bar.into(), it.beat.into(), it.phase.into(), it.next as f64];
            notes.text("beat").record().numbers("bar beat phase next", &place).end();
        }
        notes.text("songs").list();
        for Named(id, name) in &self.players {
            let Some(it) = engine.song(*id) else { continue };
            let sequence = self.players.iter().find(|named| named.0 == it.sequence).map_or("", |named| &named.1);
            let place = [it.seconds, it.length, it.beats, it.count, it.bar.into(), it.beat.into(), it.tempo];
            notes.list().text(name).record().numbers("seconds length beats count bar beat tempo", &place);
            notes.text("sequence").text(sequence).text("paused").flag(it.paused).end().end();
        }
        notes.end().end();
    }
}
