//! The instruments that a project declares, from zones or from an instrument file.

use dalsegno_format::bank::{DRUM_BANK, Envelope, EnvelopeShape, Instrument, Looping, OPEN, Zone};
use dalsegno_media::audio;

use super::cache::Cache;
use super::messages::Messages;
use super::presets::{Candidate, InstrumentFile, SAMPLES_OWN_ROOT, ZoneAudio, banks_for, describe};
use super::reach::Slot;
use super::request::LoopUse;
use super::resolver::Resolver;
use crate::project::keys;
use crate::project::value::{At, Level, Text, TextOr};

/// One instrument, or each preset of a file that is taken whole.
pub(super) fn candidates(
    resolver: &mut Resolver,
    cache: &Cache,
    name: &Text,
    written: &keys::Instrument,
) -> Vec<(Slot, Candidate)> {
    let bank = if written.drums { Some(DRUM_BANK) } else { written.bank.map(|bank| bank.0.into()) };
    let program = written.program.as_ref().map(|program| program.0).or(written.drums.then_some(0));
    let fault = match (&written.file, written.zones.is_empty()) {
        _ if written.drums && written.bank.is_some() => "is a drum kit, which has no `bank`",
        (Some(_), false) => "takes `zones` or a `file`, but not both",
        (None, _) if written.preset.is_some() => "names a `preset`, but no `file`",
        (None, true) => "needs `zones` or a `file`",
        (None, false) if program.is_none() => "needs a `program`, or `drums = true`",
        (None, false) => {
            let zones = written.zones.iter().flat_map(|zone| zones_of(resolver, zone, written)).collect();
            return vec![((bank.unwrap_or(0), program.unwrap_or(0)), Candidate { name: name.value.clone(), zones })];
        }
        (Some(path), true) => {
            let Some(file) = InstrumentFile::open(resolver, cache, path) else { return Vec::new() };
            let presets = presets_of(
                &mut resolver.messages,
                &file,
                path,
                written,
                program.map(|program| (bank.unwrap_or(0), program)),
            );
            let alone = presets.len() == 1;
            let candidate = |preset: &Instrument| {
                let mut candidate = file.candidate(preset);
                candidate.zones.iter_mut().for_each(|(zone, _)| adjust(zone, written));
                if alone {
                    candidate.name.clone_from(name);
                }
                let own_bank = if program.is_some() && preset.bank != DRUM_BANK { 0 } else { preset.bank };
                let bank = bank.filter(|_| alone || preset.bank != DRUM_BANK).unwrap_or(own_bank);
                ((bank, program.unwrap_or(preset.program)), candidate)
            };
            return presets.into_iter().map(candidate).collect();
        }
    };
    resolver.messages.error(&name.span, format!("the instrument `{}` {fault}", name.value));
    Vec::new()
}

fn presets_of<'s>(
    messages: &mut Messages,
    file: &'s InstrumentFile,
    path: &Text,
    written: &keys::Instrument,
    slot: Option<Slot>,
) -> Vec<&'s Instrument> {
    let all = &file.cached.library.instruments;
    let numbered = |(bank, program): Slot| {
        // General MIDI 2's names for the kits and for bank 0.
        let usual = [(120, DRUM_BANK), (121, 0)].into_iter().find(|(name, _)| *name == bank).map(|(_, bank)| bank);
        banks_for(bank).chain(usual).find_map(|bank| file.preset((bank, program)))
    };
    let (found, wanted) = match (written.preset.as_deref(), slot) {
        (Some(TextOr::Text(name)), _) => {
            (all.iter().find(|preset| preset.name.text().trim().eq_ignore_ascii_case(name.trim())), name.clone())
        }
        (Some(&TextOr::Value([bank, program])), _) => {
            let slot = (bank, program.try_into().unwrap_or(u8::MAX));
            (numbered(slot), format!("[{bank}, {program}]"))
        }
        (None, Some(slot)) if all.len() > 1 => (numbered(slot), describe(slot)),
        (None, _) => return all.iter().collect(),
    };
    if found.is_none() {
        let span = written.preset.as_ref().map_or(&path.span, |preset| &preset.span);
        let message = messages.document.error(span, format!("`{}` has no preset `{wanted}`", file.name));
        let known = all.iter().map(|preset| preset.name.text());
        messages.report(|_| message.with_help("`dalsegno info` lists a file's presets").suggesting(&wanted, known));
    }
    found.into_iter().collect()
}

/// One zone for each file that `sample` gives; they take turns.
fn zones_of(
    resolver: &mut Resolver,
    written: &At<keys::Zone>,
    instrument: &keys::Instrument,
) -> Vec<(Zone, ZoneAudio)> {
    if written.key.is_some() && written.keys.is_some() {
        resolver.messages.error(&written.span, "a zone takes `key` or `keys`, but not both");
    }
    let keys = written.key.map_or_else(|| level_range(&mut resolver.messages, &written.keys), |key| [key.0; 2]);
    let is_one_key = written.key.is_some() || (instrument.drums && keys[0] == keys[1]);
    let root = written.root.map(|root| root as f32).or(is_one_key.then_some(keys[0].into()));
    let mut zone = Zone::new(0, root.unwrap_or(SAMPLES_OWN_ROOT), Envelope::default());
    (zone.keys, zone.velocities) = (keys, level_range(&mut resolver.messages, &written.velocities));
    (zone.group, zone.off_by) = (written.group.0.into(), written.group.0.into());
    adjust(&mut zone, instrument);
    shape(&mut zone, written.gain, written.pitch, written.pan, written.lowpass, &written.envelope);
    let loop_use;
    (zone.looping, loop_use) = match (written.r#loop, written.oneshot.unwrap_or(instrument.drums)) {
        (Some(true), _) => (Looping::Forever, LoopUse::OwnOrWhole),
        (_, true) => (Looping::OneShot, LoopUse::Never),
        (Some(false), false) => (Looping::Off, LoopUse::Never),
        (None, false) => (Looping::Forever, LoopUse::Own),
    };
    if written.r#loop == Some(true) && written.oneshot == Some(true) {
        resolver.messages.error(&written.span, "a zone that loops cannot be a `oneshot`: it would never end");
    }
    let files = resolver.expand(&written.sample, audio::EXTENSIONS);
    zone.turns = files.len().try_into().unwrap_or(u16::MAX);
    let turn = |(turn, file)| (Zone { turn, ..zone.clone() }, ZoneAudio::File(file, loop_use.clone()));
    (0..u16::MAX).zip(files).map(turn).collect()
}

fn level_range(messages: &mut Messages, written: &Option<At<[Level; 2]>>) -> [u8; 2] {
    let Some(At { value: [Level(low), Level(high)], span }) = written else { return [0, 127] };
    if low > high {
        messages.error(span, format!("this range is backwards: write [{high}, {low}]"));
    }
    [*low, *high]
}

fn adjust(zone: &mut Zone, by: &keys::Instrument) {
    shape(zone, by.gain, by.pitch, by.pan, by.lowpass, &by.envelope);
}

fn shape(zone: &mut Zone, gain: f32, pitch: f32, pan: f32, lowpass: Option<f32>, written: &keys::Envelope) {
    let patch = &mut zone.patch;
    patch.gain += gain;
    patch.tune += 100.0 * pitch;
    patch.pan = (patch.pan + pan).clamp(-1.0, 1.0);
    patch.cutoff = lowpass.map_or(patch.cutoff, |hz| hz.min(OPEN));
    let own = patch.envelope;
    patch.envelope = Envelope {
        delay: written.delay.unwrap_or(own.delay),
        attack: written.attack.unwrap_or(own.attack),
        hold: written.hold.unwrap_or(own.hold),
        decay: written.decay.unwrap_or(own.decay),
        sustain: written.sustain.unwrap_or(own.sustain),
        release: written.release.unwrap_or(own.release),
        // A file's own shape measures its times in another way, and must stay while either of them does.
        shape: if written.decay.is_some() && written.release.is_some() { EnvelopeShape::Timed } else { own.shape },
    };
    if patch.envelope != own {
        zone.adsr = None;
    }
}
