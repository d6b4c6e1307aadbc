//! What takes the room in a bank, on disk and in memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use bytesize::ByteSize;
use dalsegno_format::bank::{Bank, Codec, Contents, Instrument, Packed, Sample, Script, Sequence};
use serde::Serialize;

/// What the engine keeps for each name that a game can use, in its indexes and for its messages.
const NAME_BYTES: usize = 128;

/// A bank's sizes.
#[derive(Clone, Debug, Serialize)]
pub struct Sizes {
    /// Of its file.
    pub on_disk: Ranking,
    /// Once it is loaded from its file. Audio is counted exactly, and tables by their entries.
    pub in_memory: Ranking,
}

/// A size and what makes it up.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    /// In bytes.
    pub total: u64,
    /// The largest first.
    pub parts: Vec<Part>,
}

/// Something that takes room. It prints as a line of a table.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// `sample`, `stream`, `instrument` (with its samples), `sequence`, `response` (by its bus) or `tables`.
    pub kind: &'static str,
    /// Its name in the project.
    pub name: String,
    /// Its size.
    pub bytes: u64,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>11}  {:10}  {}", ByteSize(self.bytes).to_string(), self.kind, self.name.escape_debug())
    }
}

impl Sizes {
    /// Measures a bank that is as it was built: not yet decoded.
    pub fn of(bank: &Bank) -> Self {
        let mut sizes = BTreeMap::<(&str, &str), [u64; 2]>::new();
        let mut add = |kind, name, [on_disk, in_memory]: [u64; 2]| {
            let size = sizes.entry((kind, name)).or_default();
            *size = [size[0] + on_disk, size[1] + in_memory];
        };
        let (mut owners, mut audio) = (HashMap::new(), Audio::of(bank));
        for instrument in bank.instruments.iter().rev() {
            owners.extend(instrument.zones.iter().map(|zone| (zone.sample, instrument.name.text())));
            let alone = Contents { instruments: vec![instrument.clone()], ..Contents::default() };
            add("instrument", instrument.name.text(), [stored(&alone), instrument_memory(instrument) as u64]);
        }
        for (sample, index) in bank.samples.iter().zip(0..) {
            let kind = if matches!(sample.codec, Codec::Stream(_)) { "stream" } else { "sample" };
            let (kind, name) = owners.get(&index).map_or((kind, sample.name.as_str()), |owner| ("instrument", owner));
            add(kind, name, audio.take(sample));
        }
        for sequence in &bank.sequences {
            let alone = Contents { sequences: vec![sequence.clone()], ..Contents::default() };
            add("sequence", sequence.name.text(), [stored(&alone), sequence_memory(sequence) as u64]);
        }
        for bus in &bank.buses {
            let responses = bus.effects.iter().flat_map(|effect| &effect.response).flat_map(|it| &it.channels);
            add("response", bus.name.text(), [responses.map(|channel| size_of_val(&channel[..]) as u64).sum(); 2]);
        }
        let texts = bank.dialogue.lines.iter().flat_map(|line| line.texts.iter().chain([&line.speaker]));
        let with = |overhead: usize| texts.clone().map(|text| (text.len() + overhead) as u64).sum();
        add("tables", "subtitles", [with(1), with(size_of::<String>())]);
        let file = bank.bytes().map_or(0, |bytes| (**bytes).as_ref().len() as u64);
        let rest = file.saturating_sub(sizes.values().map(|size| size[0]).sum());
        sizes.insert(("tables", "everything else"), [rest, tables_memory(bank) as u64]);
        let ranking = |which: usize| {
            let part = |(&(kind, name), size): (&(&'static str, &str), &[u64; 2])| Part {
                kind,
                name: name.into(),
                bytes: size[which],
            };
            let mut parts: Vec<_> = sizes.iter().map(part).filter(|part| part.bytes > 0).collect();
            parts.sort_by_key(|part| std::cmp::Reverse(part.bytes));
            Ranking { total: parts.iter().map(|part| part.bytes).sum(), parts }
        };
        Self { on_disk: ranking(0), in_memory: ranking(1) }
    }

    /// Both rankings as text, with so many parts of each.
    pub fn table(&self, most: usize) -> String {
        let mut text = String::new();
        for (title, Ranking { total, parts }) in [("on disk", &self.on_disk), ("in memory", &self.in_memory)] {
            text += &format!("{title}: {}\n", ByteSize(*total));
            let (largest, rest) = parts.split_at(if parts.len() > most + 1 { most } else { parts.len() });
            text.extend(largest.iter().map(|part| format!("{part}\n")));
            if !rest.is_empty() {
                let bytes = ByteSize(rest.iter().map(|part| part.bytes).sum());
                text += &format!("{:>11}  in {} more\n", bytes.to_string(), rest.len());
            }
        }
        text
    }
}

/// Counts each stretch of a bank's audio for the first sample that uses it.
struct Audio<'a> {
    /// By where it is decoded to.
    packed: HashMap<u64, &'a Packed>,
    seen_in_memory: HashSet<u64>,
    seen_streamed: HashSet<u64>,
}

impl<'a> Audio<'a> {
    fn of(bank: &'a Bank) -> Self {
        let (mut place, mut packed) = (bank.resident_length() as u64, HashMap::new());
        for piece in &bank.packed {
            packed.insert(place, piece);
            place += 2 * piece.samples();
        }
        Self { packed, seen_in_memory: HashSet::new(), seen_streamed: HashSet::new() }
    }

    /// Its bytes on disk and in memory.
    fn take(&mut self, sample: &Sample) -> [u64; 2] {
        let (places, tables, mut on_disk) = match &sample.codec {
            Codec::Pcm16 => (vec![&sample.bytes], 0, 0),
            Codec::Adpcm(history) => (vec![&sample.bytes], size_of_val(&history.checkpoints[..]), 0),
            Codec::Stream(stream) => {
                let tables = size_of_val(&stream.pages[..]) + size_of_val(&stream.heads[..]);
                (stream.heads.iter().map(|head| &head.bytes).collect(), tables, self.streamed(&sample.bytes))
            }
        };
        let mut in_memory = tables as u64;
        for place in places {
            if !self.seen_in_memory.insert(place.start) {
                continue;
            }
            in_memory += place.end - place.start;
            on_disk += match self.packed.get(&place.start).copied() {
                None => place.end - place.start,
                Some(packed) => {
                    let corrections = postcard::to_stdvec(&packed.corrections).map_or(0, |bytes| bytes.len() as u64);
                    corrections + if sample.codec == Codec::Pcm16 { self.streamed(&packed.bytes) } else { 0 }
                }
            };
        }
        [on_disk, in_memory]
    }

    fn streamed(&mut self, bytes: &Range<u64>) -> u64 {
        if self.seen_streamed.insert(bytes.start) { bytes.end - bytes.start } else { 0 }
    }
}

/// The bytes that tables add to a file.
fn stored(contents: &Contents) -> u64 {
    let length = |contents: &Contents| contents.to_file(&[], &[]).len() as u64;
    length(contents) - length(&Contents::default())
}

fn instrument_memory(instrument: &Instrument) -> usize {
    instrument.zones.iter().map(|zone| size_of_val(zone) + size_of_val(&zone.modulators[..])).sum()
}

fn sequence_memory(sequence: &Sequence) -> usize {
    let Sequence { notes, controls, parts, markers, .. } = sequence;
    // Each change is also listed in its control's history.
    let events = size_of_val(&notes[..]) + size_of_val(&controls[..]) + 4 * controls.len();
    events + size_of_val(sequence) + NAME_BYTES * (1 + parts.len() + markers.len())
}

fn tables_memory(bank: &Bank) -> usize {
    let script = |script: &Script| {
        let texts = script.sources.iter().map(|source| size_of_val(source) + source.text.len()).sum::<usize>();
        size_of_val(script) + size_of_val(&script.code[..]) + texts
    };
    let names = bank.sounds.len() + bank.registers.len() + bank.buses.len() + bank.symbols.len();
    let sizes = [
        NAME_BYTES * names,
        size_of_val(&bank.packed[..]) + bank.vorbis_headers.iter().map(Vec::len).sum::<usize>(),
        bank.samples.iter().map(|sample| size_of_val(sample) + sample.name.len()).sum(),
        bank.sounds.iter().map(|sound| size_of_val(sound) + size_of_val(&sound.samples[..])).sum(),
        bank.scripts.iter().map(script).sum(),
        bank.speech.iter().flat_map(|it| &it.takes).map(|line| size_of_val(line) + size_of_val(&line.1[..])).sum(),
        bank.sample_markers.iter().flat_map(|it| &it.markers).map(|it| size_of_val(it) + it.1.text().len()).sum(),
        bank.curves.iter().map(|curve| size_of_val(&curve.points[..])).sum(),
        bank.lists.iter().map(|list| size_of_val(&list.elements[..])).sum(),
    ];
    sizes.into_iter().sum()
}
