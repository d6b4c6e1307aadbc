//! What SoundFonts and DLS files have in common: their container, and the units of their synthesiser.

use std::ops::Range;

use dalsegno_format::bank::{
    Envelope, EnvelopeShape, EnvelopeStage, Lfo, ModCurve, ModEnvelope, ModTarget, OPEN, Patch, Zone,
};

use super::{Reading, SOUNDFONT_GAIN};
use crate::Message;
use crate::audio::chunks::{Chunk, Order, chunks};

/// The vibrato's place among a patch's LFOs.
pub const VIBRATO: u8 = 0;
/// The modulation LFO's.
pub const MOD_LFO: u8 = 1;

/// The curves in the order that both formats number them.
pub const CURVES: [ModCurve; 4] = [ModCurve::Linear, ModCurve::Concave, ModCurve::Convex, ModCurve::Switch];

/// Cents of a factor in one centibel.
pub const CENTS_PER_CENTIBEL: f32 = 19.931_568;

/// The contents of a RIFF file or of one of its lists.
#[derive(Clone, Copy)]
pub struct List<'a> {
    file: &'a [u8],
    pub body: &'a [u8],
}

impl<'a> List<'a> {
    /// The top level. The length in the file's header is often wrong, so it is not used.
    pub fn of_file(file: &'a [u8], reading: &Reading) -> Result<Self, Message> {
        let list = Self { file, body: file.get(12..).unwrap_or_default() };
        match list.chunks().find(|chunk| chunk.id == *b"LIST" && !chunk.is_whole()) {
            Some(cut) => Err(reading
                .error(format!("the file is cut short: a list of {} bytes has only {}", cut.stated, cut.body.len()))
                .at(list.place(cut.body))),
            None => Ok(list),
        }
    }

    fn chunks(self) -> impl Iterator<Item = Chunk<'a>> {
        chunks(self.body, Order::Little)
    }

    pub fn chunk(self, id: &[u8; 4]) -> Option<&'a [u8]> {
        self.chunks().find(|chunk| chunk.id == *id).map(|chunk| chunk.body)
    }

    /// The chunks with one of these names.
    pub fn all(self, ids: &[&[u8; 4]]) -> impl Iterator<Item = &'a [u8]> {
        self.chunks().filter(move |chunk| ids.contains(&&chunk.id)).map(|chunk| chunk.body)
    }

    /// The lists of one of these kinds.
    pub fn lists(self, kinds: &[&[u8; 4]]) -> impl Iterator<Item = Self> {
        let lists = self.all(&[b"LIST"]).filter_map(<[u8]>::split_first_chunk);
        lists.filter(move |(kind, _)| kinds.contains(kind)).map(move |(_, body)| Self { body, ..self })
    }

    pub fn list(self, kind: &[u8; 4]) -> Option<Self> {
        self.lists(&[kind]).next()
    }

    /// Where a part of the file lies in it.
    pub fn range(self, part: &[u8]) -> Range<usize> {
        let start = part.as_ptr().addr() - self.file.as_ptr().addr();
        start..start + part.len()
    }

    pub fn place(self, part: &[u8]) -> String {
        format!("byte {}", self.range(part).start)
    }

    /// The error for a chunk or list that should be in this one.
    pub fn lacks(self, id: &[u8; 4], reading: &Reading) -> Message {
        reading.error(format!("the `{}` chunk is missing or damaged", id.escape_ascii())).at(self.place(self.body))
    }
}

/// The 16-bit number at `at`, or 0 past the end.
pub fn word(bytes: &[u8], at: usize) -> u16 {
    Order::Little.u16(bytes, at).unwrap_or(0)
}

/// The 32-bit number at `at`, or 0 past the end.
pub fn long(bytes: &[u8], at: usize) -> u32 {
    Order::Little.u32(bytes, at).unwrap_or(0)
}

/// A zone with every setting at the formats' zero: times are one second, and frequencies that of key 0.
pub fn zone_at_zero(sample: u32, root: u8, mod_shape: EnvelopeShape) -> Zone {
    const KEY_ZERO: f32 = 8.175_799;
    let envelope = |shape| Envelope { delay: 1.0, hold: 1.0, shape, ..Envelope::adsr(1.0, 1.0, 1.0, 1.0) };
    let lfo = Lfo { delay: 1.0, frequency: KEY_ZERO, sine: false, ..Lfo::default() };
    let patch = Patch {
        gain: SOUNDFONT_GAIN,
        cutoff: KEY_ZERO,
        resonance_loss: 0.5,
        envelope: envelope(EnvelopeShape::Decibels),
        mod_envelopes: [ModEnvelope { envelope: envelope(mod_shape), pitch: 0.0, cutoff: 0.0 }, ModEnvelope::default()],
        lfos: [lfo, lfo, Lfo::default()],
        ..Patch::default()
    };
    Zone { patch, modulators: Vec::new(), ..Zone::new(sample, f32::from(root), Envelope::default()) }
}

/// The formats' least delay or hold of the level, a millisecond, stands for none, so that a note starts on its frame.
/// Their highest cutoff stands for no filter.
pub fn round_off(zone: &mut Zone) {
    let patch = &mut zone.patch;
    for (number, stage) in [(0, EnvelopeStage::Delay), (0, EnvelopeStage::Hold), (1, EnvelopeStage::Delay)] {
        let target = ModTarget::StageCents(number, stage);
        let is_fixed = !zone.modulators.iter().any(|modulator| modulator.target == target && modulator.amount != 0.0);
        if let Some(seconds) = patch.field(target).filter(|seconds| **seconds < 0.0011 && is_fixed) {
            *seconds = 0.0;
        }
    }
    if patch.cutoff > 19_900.0 {
        patch.cutoff = patch.cutoff.max(OPEN);
    }
}
