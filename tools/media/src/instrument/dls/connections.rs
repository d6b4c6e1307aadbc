//! DLS articulation: each connection sends a source, scaled by a control, to a destination.

use std::collections::BTreeMap;

use dalsegno_format::bank::{EnvelopeStage, MAX_MODULATORS, ModCurve, ModInput, ModSource, ModTarget, Modulator, Zone};

use crate::Message;
use crate::instrument::Reading;
use crate::instrument::riff::{CENTS_PER_CENTIBEL, CURVES, List, MOD_LFO, VIBRATO, long, round_off, word};

const NONE: u16 = 0;
const LFO: u16 = 1;
const VELOCITY: u16 = 2;
const KEY: u16 = 3;
const MOD_ENVELOPE: u16 = 5;
const WHEEL: u16 = 6;
const VIBRATO_LFO: u16 = 9;
const CONTROLLER: u16 = 0x80;
const BEND_RANGE: u16 = 0x100;

const GAIN: u16 = 1;
const PITCH: u16 = 3;
const PAN: u16 = 4;
const SUSTAIN: u16 = 0x20a;
const SHUTDOWN: u16 = 0x20d;
const MOD_SUSTAIN: u16 = 0x30e;
const CUTOFF: u16 = 0x500;

/// A source's transform when it falls on the concave curve, and when it is centred.
const FALLING_CONCAVE: u16 = 0x8400;
const CENTRED: u16 = 0x4000;

/// The transform and the scale for each source, control and destination.
pub struct Connections(BTreeMap<[u16; 3], (u16, f32)>);

impl Connections {
    /// What holds until a file says otherwise.
    pub fn standard() -> Self {
        let no_time = [0x206, 0x207, 0x209, 0x20b, 0x20c, 0x30a, 0x30b, 0x30d, 0x30f, 0x310].map(|to| (to, -32_768.0));
        // Both LFOs run at 5 Hz after 10 ms.
        let lfos = [(0x104, -851.3), (0x105, -7972.6), (0x114, -851.3), (0x115, -7972.6)];
        let levels = [(SUSTAIN, 1000.0), (MOD_SUSTAIN, 1000.0), (CUTOFF, 32_767.0)];
        let constants = no_time.into_iter().chain(lfos).chain(levels).map(|(to, scale)| ([NONE, NONE, to], (0, scale)));
        let routes = [
            ([VELOCITY, NONE, GAIN], (FALLING_CONCAVE, -960.0)),
            ([CONTROLLER + 7, NONE, GAIN], (FALLING_CONCAVE, -960.0)),
            ([CONTROLLER + 11, NONE, GAIN], (FALLING_CONCAVE, -960.0)),
            ([CONTROLLER + 10, NONE, PAN], (CENTRED, 500.0)),
            ([WHEEL, BEND_RANGE, PITCH], (CENTRED, 12_800.0)),
            // The standard sends all, where a SoundFont sends a fifth; one song should suit both kinds of file.
            ([CONTROLLER + 91, NONE, 0x81], (0, 200.0)),
            ([CONTROLLER + 93, NONE, 0x80], (0, 200.0)),
        ];
        Self(constants.chain(routes).collect())
    }

    /// The standard ones, replaced by those of an instrument or a region, if it has an articulation.
    pub fn of(owner: List, place: &str, reading: &mut Reading) -> Result<Option<Self>, Message> {
        let mut found = None;
        for chunk in owner.lists(&[b"lart", b"lar2"]).flat_map(|list| list.all(&[b"art1", b"art2"])) {
            let Self(connections) = found.get_or_insert_with(Self::standard);
            let blocks = chunk.get(long(chunk, 0) as usize..).unwrap_or_default().as_chunks::<12>().0;
            for block in blocks.iter().take(long(chunk, 4) as usize) {
                let scale = long(block, 8) as i32 as f32 / 65_536.0;
                connections.insert([0, 2, 4].map(|at| word(block, at)), (word(block, 6), scale));
                if connections.len() > MAX_MODULATORS {
                    let excess = format!("a region has more than the limit of {MAX_MODULATORS} connections");
                    return Err(reading.error(excess).at(place));
                }
            }
        }
        Ok(found)
    }

    pub fn apply(&self, zone: &mut Zone, place: &str, reading: &mut Reading) {
        for (&route, &(transform, scale)) in &self.0 {
            if connect(zone, route, transform, scale).is_none() && scale != 0.0 {
                let [source, control, destination] = route;
                let name = format!("source {source:#x} with control {control:#x} to destination {destination:#x}");
                reading.warn(place, &format!("connections from {name} are not supported, and were left out"));
            }
        }
        round_off(zone);
    }
}

/// Gives `None` for a connection that cannot be played.
fn connect(zone: &mut Zone, [source, control, destination]: [u16; 3], transform: u16, scale: f32) -> Option<()> {
    let depth = match (source, destination) {
        (LFO, PITCH) => Some((ModTarget::LfoPitch(MOD_LFO), 1.0)),
        (LFO, GAIN) => Some((ModTarget::LfoGain(MOD_LFO), 0.1)),
        (LFO, CUTOFF) => Some((ModTarget::LfoCutoff(MOD_LFO), 1.0)),
        (VIBRATO_LFO, PITCH) => Some((ModTarget::LfoPitch(VIBRATO), 1.0)),
        (VIBRATO_LFO, GAIN) => Some((ModTarget::LfoGain(VIBRATO), 0.1)),
        (VIBRATO_LFO, CUTOFF) => Some((ModTarget::LfoCutoff(VIBRATO), 1.0)),
        (MOD_ENVELOPE, PITCH) => Some((ModTarget::EnvelopePitch(1), 1.0)),
        (MOD_ENVELOPE, CUTOFF) => Some((ModTarget::EnvelopeCutoff(1), 1.0)),
        _ => None,
    };
    match [source, control, destination] {
        [KEY, NONE, PITCH] => zone.key_tracking = scale / 128.0,
        // A channel's tuning always applies.
        [0x101, NONE, PITCH] | [0x102 | KEY, NONE, 5] => {}
        [NONE, NONE, GAIN] => zone.patch.gain += scale * 0.1,
        [NONE, NONE, SHUTDOWN] => zone.off_fade = Some(libm::exp2f(scale / 1200.0).min(10.0)),
        // The highest value means no filter, whatever else is sent to it.
        [NONE, NONE, CUTOFF] if scale >= 32_767.0 => zone.patch.cutoff = 1e9,
        [NONE, NONE, _] => {
            let (target, unit) = target(destination)?;
            let from_full = if matches!(destination, SUSTAIN | MOD_SUSTAIN) { scale - 1000.0 } else { scale };
            zone.patch.change(target, from_full * unit);
        }
        _ => {
            let (target, unit) = depth.or_else(|| target(destination))?;
            let mut first = if depth.is_some() { ModSource::ONE } else { shaped(source, transform >> 10)? };
            let second = shaped(control, transform >> 4)?;
            // Level 1 has one transform for the whole connection: a concave curve that always falls.
            if transform & 15 == 1 && first.curve == ModCurve::Linear {
                (first.curve, first.falling) = (ModCurve::Concave, true);
            }
            first.centred |= source == WHEEL || (source == CONTROLLER + 10 && destination == PAN);
            // The standard's inputs reach 127/128 where ours reach 1.
            let reach = if control == BEND_RANGE || source == KEY { 127.0 / 128.0 } else { 1.0 };
            match (first.input, second.input) {
                (ModInput::One, ModInput::One) => zone.patch.change(target, scale * unit),
                _ => zone
                    .modulators
                    .push(Modulator { scale: second, ..Modulator::new(first, target, scale * unit * reach) }),
            }
        }
    }
    Some(())
}

/// `bits` has the curve in its low four, then whether the source is centred, then whether it falls.
fn shaped(source: u16, bits: u16) -> Option<ModSource> {
    let input = match source {
        NONE => ModInput::One,
        VELOCITY => ModInput::Velocity,
        KEY => ModInput::Key,
        WHEEL => ModInput::Bend,
        7 => ModInput::KeyPressure,
        8 => ModInput::Pressure,
        CONTROLLER..BEND_RANGE => ModInput::Controller((source - CONTROLLER) as u8),
        BEND_RANGE => ModInput::BendRange,
        _ => return None,
    };
    let curve = *CURVES.get(usize::from(bits & 15))?;
    Some(ModSource { curve, centred: bits & 16 != 0, falling: bits & 32 != 0, ..ModSource::rising(input) })
}

/// What a destination moves, and what one of its units is there.
fn target(destination: u16) -> Option<(ModTarget, f32)> {
    use EnvelopeStage::*;
    use ModTarget::*;
    let time = |envelope, stage| (StageCents(envelope, stage), 1.0);
    Some(match destination {
        GAIN => (Attenuation, -0.1),
        PITCH => (Tune, 1.0),
        PAN => (Pan, 0.002),
        0x80 => (Chorus, 0.001),
        0x81 => (Reverb, 0.001),
        0x104 => (LfoFrequencyCents(MOD_LFO), 1.0),
        0x105 => (LfoDelayCents(MOD_LFO), 1.0),
        0x114 => (LfoFrequencyCents(VIBRATO), 1.0),
        0x115 => (LfoDelayCents(VIBRATO), 1.0),
        0x206 => time(0, Attack),
        0x207 => time(0, Decay),
        0x209 => time(0, Release),
        // In thousandths of 96 dB.
        SUSTAIN => (StageCents(0, Sustain), 0.96 * CENTS_PER_CENTIBEL),
        0x20b => time(0, Delay),
        0x20c => time(0, Hold),
        0x30a => time(1, Attack),
        0x30b => time(1, Decay),
        0x30d => time(1, Release),
        MOD_SUSTAIN => (Stage(1, Sustain), 0.001),
        0x30f => time(1, Delay),
        0x310 => time(1, Hold),
        CUTOFF => (Cutoff, 1.0),
        0x501 => (Resonance, 0.1),
        _ => return None,
    })
}
