//! What the module tells the page: a run of notes, each a list that begins with its kind. `src/notes.ts` reads them.

use dalsegno::{Entry, EntryKind, Event, EventKind, Sound};

use crate::refusal::Refusal;
use crate::value::{BYTES, END, FALSE, LIST, NUMBER, RECORD, TEXT, TRUE};

/// It keeps its memory from one message to the next.
#[derive(Default)]
pub struct Notes(pub Vec<u8>);

impl Notes {
    #[inline(never)]
    fn put(&mut self, tag: u8, bytes: &[u8]) -> &mut Self {
        self.0.push(tag);
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn begin(&mut self, kind: &str) -> &mut Self {
        self.list().text(kind)
    }

    /// Begins the answer to a call.
    pub fn reply(&mut self, serial: u64) -> &mut Self {
        self.begin("reply").number(serial as f64)
    }

    pub fn refusal(&mut self, serial: u64, call: &str, refusal: &Refusal) {
        let (kind, message) = &*refusal.0;
        self.begin("refusal").number(serial as f64).text(call).text(kind).text(message).end();
    }

    pub fn list(&mut self) -> &mut Self {
        self.put(LIST, &[])
    }

    pub fn record(&mut self) -> &mut Self {
        self.put(RECORD, &[])
    }

    pub fn end(&mut self) -> &mut Self {
        self.put(END, &[])
    }

    pub fn flag(&mut self, flag: bool) -> &mut Self {
        self.put(if flag { TRUE } else { FALSE }, &[])
    }

    #[inline(never)]
    pub fn number(&mut self, number: f64) -> &mut Self {
        self.put(NUMBER, &number.to_le_bytes())
    }

    #[inline(never)]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.put(TEXT, &(text.len() as u32).to_le_bytes()).0.extend_from_slice(text.as_bytes());
        self
    }

    /// So many bytes, to be filled.
    pub fn bytes(&mut self, length: usize) -> &mut [u8] {
        let start = self.put(BYTES, &(length as u32).to_le_bytes()).0.len().next_multiple_of(4);
        self.0.resize(start + length, 0);
        &mut self.0[start..]
    }

    /// Fields of a record, whose `keys` have spaces between them.
    #[inline(never)]
    pub fn numbers(&mut self, keys: &str, numbers: &[f64]) -> &mut Self {
        keys.split(' ').zip(numbers).for_each(|(key, number)| _ = self.text(key).number(*number));
        self
    }

    #[inline(never)]
    fn texts(&mut self, keys: &str, texts: &[&str]) -> &mut Self {
        keys.split(' ').zip(texts).for_each(|(key, text)| _ = self.text(key).text(text));
        self
    }

    pub fn event(&mut self, event: &Event) -> &mut Self {
        let Event { name, player, sequence, source, reason, emitter, sample, text, speaker, .. } = event;
        self.record().texts(
            "kind name player sequence source reason emitter sample text speaker",
            &[event_kind(event.kind), name, player, sequence, source, reason, emitter, sample, text, speaker],
        );
        let Event { frame, sound, value, bar, beat, key, velocity, channel, length, seconds, .. } = *event;
        self.numbers("frame sound", &[frame as f64, sound.map_or(0, Sound::to_bits) as f64]);
        self.numbers("value bar beat seconds", &[value.into(), bar.into(), beat.into(), seconds]);
        self.numbers("key velocity channel length", &[key.into(), velocity.into(), channel.into(), length.into()]).end()
    }

    pub fn entry(&mut self, entry: &Entry) {
        let Entry { kind, name, bank, owner, doc, .. } = entry;
        self.record().texts("kind name bank owner doc", &[entry_kind(*kind), name, bank, owner, doc]);
        self.numbers("value seconds", &[entry.value.into(), entry.seconds]);
        self.text("local").flag(entry.local).text("out").flag(entry.out).text("looping").flag(entry.looping).end();
    }
}

fn event_kind(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Beat => "beat",
        EventKind::Bar => "bar",
        EventKind::Marker => "marker",
        EventKind::Emit => "emit",
        EventKind::Register => "register",
        EventKind::SequenceStart => "sequenceStart",
        EventKind::SequenceEnd => "sequenceEnd",
        EventKind::Jump => "jump",
        EventKind::SoundStart => "soundStart",
        EventKind::SoundEnd => "soundEnd",
        EventKind::SoundStolen => "soundStolen",
        EventKind::SoundBlocked => "soundBlocked",
        EventKind::Error => "error",
        EventKind::Starved => "starved",
        EventKind::NoteOn => "noteOn",
        EventKind::NoteOff => "noteOff",
        EventKind::Subtitle => "subtitle",
        EventKind::Interrupted => "interrupted",
        _ => "other",
    }
}

fn entry_kind(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::Bank => "bank",
        EntryKind::Register => "register",
        EntryKind::Value => "value",
        EntryKind::Sound => "sound",
        EntryKind::Sequence => "sequence",
        EntryKind::Label => "label",
        EntryKind::Part => "part",
        EntryKind::Player => "player",
        EntryKind::Bus => "bus",
        EntryKind::Snapshot => "snapshot",
        _ => "other",
    }
}
