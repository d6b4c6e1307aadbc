//! What is worked out once at load, so that every look-up while playing is a binary search.

use std::collections::BinaryHeap;

use super::{
    Contents, Control, DRUM_BANK, Effects, Grid, Index, KeyControls, KeyParam, Knob, Live, NoteTrigger, Op, Script,
    Sequence, Target, Trigger,
};
use crate::name::{Name, NameId};
use crate::time::Tick;

/// The kinds of thing that are found by name. Each has its own names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is its name")]
pub enum Kind {
    Register,
    Sequence,
    Player,
    PitchMap,
    Sound,
    Bus,
    Snapshot,
}

/// A summary of what an expression reads. Registers share bits, which at worst has it computed again for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reads(pub u64);

impl Reads {
    /// Nothing at all.
    pub const NOTHING: Self = Self(0);
    /// Meets all that reads anything.
    pub const EVERYTHING: Self = Self(u64::MAX);
    /// The bank itself, which a restore may find rebuilt. What draws a random number is left out, or it would draw again.
    pub const BANK: Self = Self(1 << 59);
    /// Any of the script's variables.
    pub const VARIABLES: Self = Self(1 << 60);
    /// The bar or the beat.
    pub const POSITION: Self = Self(1 << 61);
    /// How many of something are playing.
    pub const PLAYING: Self = Self(1 << 62);
    /// Any setting of a part, a sound or a bus.
    pub const PARAMETERS: Self = Self(1 << 63);

    /// One register.
    pub fn register(name: NameId) -> Self {
        Self(1 << (name.0 % 59))
    }

    /// What the expression at `pc` reads.
    pub fn of(contents: &Contents, script: &Script, pc: u32) -> Self {
        let ops = || script.code[pc as usize..].iter().take_while(|op| op.is_expression());
        let mut reads = if ops().any(|op| matches!(op, Op::Random | Op::Pick(_))) { Self::NOTHING } else { Self::BANK };
        for op in ops() {
            reads |= match *op {
                Op::Get(Target::Register(index)) => Self::register(contents.registers[index as usize].name.id()),
                Op::Get(Target::Variable(_)) => Self::VARIABLES,
                Op::Get(_) => Self::PARAMETERS,
                Op::Position(_) => Self::POSITION,
                Op::Playing => Self::PLAYING,
                _ => Self::NOTHING,
            };
        }
        reads
    }

    /// Whether they have anything in common.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOrAssign for Reads {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// What is worked out of a whole bank. Each list runs beside the table of its name.
pub struct Indexes {
    names: [Vec<(NameId, Index)>; 7],
    programs: Vec<((u16, u8), Index)>,
    /// The hash of each sample's name.
    pub sample_names: Vec<NameId>,
    /// For each bus.
    pub knobs: Vec<Vec<Knob>>,
    /// For each instrument.
    pub instruments: Vec<InstrumentIndex>,
    /// For each sequence.
    pub sequences: Vec<SequenceIndex>,
    /// For the notes that the game plays.
    pub live: Live,
    /// The same for each live sequence.
    of_live: SequenceIndex,
    /// For each script.
    pub scripts: Vec<ScriptIndex>,
    /// Of all the scripts together.
    pub effects: Effects,
    /// The scripts of sounds that set anything on the music.
    pub sounds_over_music: Vec<Index>,
    /// Equal for two builds whose instruments have the same zones, on the same samples.
    pub zones_shape: u32,
}

/// What a note can skip on most instruments.
#[derive(Clone, Copy)]
pub struct InstrumentIndex {
    /// A bit for each [`NoteTrigger`] that starts a zone.
    triggers: u8,
    /// Whether chance picks among its zones.
    pub draws: bool,
}

/// What a jump needs of a sequence.
pub struct SequenceIndex {
    /// For each control of each lane, its changes: a jump finds the latest of each without replaying the rest.
    pub histories: Vec<Vec<u32>>,
    /// Whether any control is one key's.
    pub has_key_controls: bool,
    /// Whether any note ends among the changes of its tick.
    pub places_note_offs: bool,
    labels: Vec<(NameId, Index)>,
    /// Equal for two builds with the same notes and programs.
    pub shape: u32,
}

/// What can be told of a script without running it.
pub struct ScriptIndex {
    /// What each handler's condition reads.
    pub handler_reads: Vec<Reads>,
    /// Whether each handler has a `call`.
    pub handler_calls: Vec<bool>,
    /// What all the conditions that have no grid read.
    pub reads: Reads,
    /// Whether any handler waits for a grid.
    pub has_grids: bool,
    /// Whether it has a `when` or an `every`.
    pub listens: bool,
    /// Whether it has a loop, and so may never end.
    pub repeats: bool,
    /// Where a loop's pass can end, in rising order.
    pub pass_ends: Vec<Tick>,
    /// Equal for two builds of a script whose program counters mean the same.
    pub shape: u32,
    /// What it can leave standing.
    pub effects: Effects,
}

fn find<K: Ord>(table: &[(K, Index)], key: &K) -> Option<Index> {
    table.get(table.partition_point(|(other, _)| other < key)).filter(|(other, _)| other == key).map(|entry| entry.1)
}

fn sorted<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<(K, Index)> {
    in_order(keys.zip(0..))
}

/// A heap sort is a tenth of the code of the standard one, which is compiled again for each type.
fn in_order<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<BinaryHeap<_>>().into_sorted_vec()
}

fn by_name(names: Vec<&Name>) -> Result<Vec<(NameId, Index)>, String> {
    let table = sorted(names.iter().map(|name| name.id()));
    match table.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(twins) => Err(format!("two of a kind are named {:?}", names[twins[1].1 as usize].text())),
        None => Ok(table),
    }
}

impl Indexes {
    pub(super) fn new(contents: &Contents) -> Result<Self, String> {
        // In the order of `Kind`.
        let names = [
            by_name(contents.registers.iter().map(|it| &it.name).collect())?,
            by_name(contents.sequences.iter().map(|it| &it.name).collect())?,
            by_name(contents.players.iter().map(|it| &it.name).collect())?,
            by_name(contents.pitch_maps.iter().map(|it| &it.name).collect())?,
            by_name(contents.sounds.iter().map(|it| &it.name).collect())?,
            by_name(contents.buses.iter().map(|it| &it.name).collect())?,
            by_name(contents.snapshots.iter().map(|it| &it.name).collect())?,
        ];
        let scripts: Vec<_> = contents.scripts.iter().map(|script| ScriptIndex::new(contents, script)).collect();
        let mut effects = Effects::default();
        contents
            .scripts
            .iter()
            .for_each(|it| effects.add(contents, it, |target| matches!(target, Target::Bus(..) | Target::Knob(..))));
        let is_over_music = |index: &Index| {
            scripts[*index as usize].effects.writes.iter().any(|it| matches!(it, Target::Parts(..) | Target::Tempo))
        };
        let sample_names: Vec<_> = contents.samples.iter().map(|sample| NameId::of(&sample.name)).collect();
        let mut zones_shape = crc32fast::Hasher::new();
        for zone in contents.instruments.iter().flat_map(|it| &it.zones) {
            zones_shape.update([zone.keys, zone.velocities].as_flattened());
            zones_shape.update(&sample_names[zone.sample as usize].0.to_le_bytes());
        }
        Ok(Self {
            names,
            effects,
            sounds_over_music: contents.sounds.iter().filter_map(|sound| sound.script).filter(is_over_music).collect(),
            zones_shape: zones_shape.finalize(),
            programs: sorted(contents.instruments.iter().map(|it| (it.bank, it.program))),
            sample_names,
            knobs: contents.buses.iter().map(|bus| Knob::all_of(bus, &contents.buses)).collect(),
            instruments: contents.instruments.iter().map(InstrumentIndex::new).collect(),
            sequences: contents.sequences.iter().map(SequenceIndex::new).collect(),
            live: Live::new(contents),
            of_live: SequenceIndex::new(&Sequence::default()),
            scripts,
        })
    }

    pub(super) fn find(&self, kind: Kind, name: NameId) -> Option<Index> {
        find(&self.names[kind as usize], &name)
    }

    pub(super) fn instrument_for(&self, bank: u16, program: u8) -> Option<Index> {
        let fallback = if bank == DRUM_BANK { (DRUM_BANK, 0) } else { (0, program) };
        find(&self.programs, &(bank, program)).or_else(|| find(&self.programs, &fallback))
    }

    /// That of a sequence, be it the bank's own or a live one.
    pub fn sequence(&self, sequence: Index) -> &SequenceIndex {
        self.sequences.get(sequence as usize).unwrap_or(&self.of_live)
    }

    pub(super) fn marker(&self, sequence: Index, name: NameId) -> Option<Index> {
        find(&self.sequences.get(sequence as usize)?.labels, &name)
    }
}

impl InstrumentIndex {
    /// Whether that end of a note is worth a look at the zones.
    pub fn answers(&self, trigger: NoteTrigger) -> bool {
        trigger == NoteTrigger::Attack || self.triggers >> trigger as u8 & 1 == 1
    }

    fn new(instrument: &super::Instrument) -> Self {
        let triggers = instrument.zones.iter().fold(0, |all, zone| all | 1 << zone.trigger as u8);
        Self { triggers, draws: instrument.zones.iter().any(|zone| zone.chance != [0.0, 1.0]) }
    }
}

impl SequenceIndex {
    pub(super) fn new(sequence: &Sequence) -> Self {
        let changes = sorted(sequence.controls.iter().map(|change| (change.lane, change.control)));
        let histories = changes.chunk_by(|a, b| a.0 == b.0).map(|same| same.iter().map(|change| change.1).collect());
        let labels = sorted(sequence.markers.iter().map(|marker| marker.name.id()));
        let has_key_controls = sequence.controls.iter().any(|change| matches!(change.control, Control::Key(..)));
        let places_note_offs = sequence.controls.iter().any(|change| matches!(change.control, Control::NoteOff(_)));
        let notes = sequence
            .notes
            .iter()
            .map(|it| [it.tick, it.length, i64::from_le_bytes([it.part, it.key, it.velocity, 0, 0, 0, 0, 0])]);
        let programs = sequence
            .controls
            .iter()
            .filter(|it| it.control == Control::Program)
            .map(|it| [it.tick, it.lane.into(), it.value.into()]);
        let mut shape = crc32fast::Hasher::new();
        notes.chain(programs).for_each(|numbers| shape.update(numbers.map(i64::to_le_bytes).as_flattened()));
        Self { histories: histories.collect(), has_key_controls, places_note_offs, labels, shape: shape.finalize() }
    }

    /// What the changes before the one numbered `next` have set for one key of a lane.
    pub fn key_controls(&self, sequence: &Sequence, lane: u16, key: u8, next: usize) -> KeyControls {
        let change = |index: u32| &sequence.controls[index as usize];
        let wanted = (lane, Control::Key(key, KeyParam::ALL[0]));
        let first = self.histories.partition_point(|it| (change(it[0]).lane, change(it[0]).control) < wanted);
        let mut controls = KeyControls::default();
        for history in self.histories[first..].iter().take(KeyParam::ALL.len()) {
            if let Some(latest) =
                history[..history.partition_point(|it| (*it as usize) < next)].last().map(|it| change(*it))
                && let Control::Key(own, param) = latest.control
                && (latest.lane, own) == (lane, key)
            {
                controls[param] = latest.value as i8;
            }
        }
        controls
    }
}

impl ScriptIndex {
    fn new(contents: &Contents, script: &Script) -> Self {
        let (mut handler_reads, mut reads, mut has_grids) = (Vec::new(), Reads::NOTHING, false);
        for handler in &script.handlers {
            let mut own = Reads::NOTHING;
            match handler.trigger {
                Trigger::When { condition, grid: Grid::Now } => own = Reads::of(contents, script, condition),
                Trigger::When { .. } | Trigger::Every(_) => has_grids = true,
                Trigger::Stop => {}
            }
            reads |= own;
            handler_reads.push(own);
        }
        let (mut pass_ends, mut place) = (Vec::new(), 0);
        for op in &script.code {
            match *op {
                Op::At(tick) => place = tick,
                Op::EndPass => pass_ends.push(place),
                _ => {}
            }
        }
        let pass_ends = in_order(pass_ends.into_iter());
        let mut shape = crc32fast::Hasher::new_with_initial(script.code.len() as u32);
        for source in &script.sources {
            shape.update(&source.pc.to_le_bytes());
            shape.update(&source.tick.unwrap_or(-1).to_le_bytes());
            shape.update(source.text.as_bytes());
        }
        let listens = script.handlers.iter().any(|handler| handler.trigger != Trigger::Stop);
        let goes_back = |(op, here): (&Op, u32)| matches!(*op, Op::Jump(pc) | Op::JumpUnless(pc) if pc <= here);
        let repeats = !pass_ends.is_empty() || script.code.iter().zip(0..).any(goes_back);
        let calls = |handler: &super::Handler| {
            script.code.iter().skip(handler.body as usize).find(|op| matches!(op, Op::Call | Op::Halt))
                == Some(&Op::Call)
        };
        let handler_calls = script.handlers.iter().map(calls).collect();
        let mut effects = Effects::default();
        effects.add(contents, script, |target| !matches!(target, Target::Register(_) | Target::Variable(_)));
        Self {
            effects,
            handler_calls,
            handler_reads,
            reads,
            has_grids,
            listens,
            repeats,
            pass_ends,
            shape: shape.finalize(),
        }
    }
}
