//! Decides which instrument plays each program, and keeps the zones that the music reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use dalsegno_format::bank::{Contents, Control, DRUM_BANK, Index, Instrument, LOW_BANK, Looping, MAX_ZONES, Zone};

use super::cache::Cache;
use super::encode::Encoded;
use super::key_switches::{Keyboard, Switches};
use super::messages::Messages;
use super::names::Kind;
use super::presets::{Candidate, InstrumentFile, SAMPLES_OWN_ROOT, ZoneAudio, banks_for, describe};
use super::reach::{Notes, Slot, notes_by_slot, slot_of};
use super::request::{LoopUse, Recipe};
use super::resolver::Resolver;
use super::samples::Samples;
use super::zones::candidates;
use crate::Message;
use crate::project::keys;
use crate::project::value::Text;

/// All that can play a note, but for the starter set.
pub(super) struct Available {
    pub declared: BTreeMap<Slot, Candidate>,
    soundfont: Option<InstrumentFile>,
    /// Whether to keep what no sequence of the project reaches.
    general_midi: bool,
    for_game: BTreeMap<Slot, ForGame>,
}

/// What the project says of the notes that the game plays on an instrument.
struct ForGame {
    is_playable: bool,
    bus: Option<Index>,
    /// For one of the soundfont's or the starter set's.
    name: Option<Text>,
}

/// Where an instrument comes from.
#[derive(Clone, Copy, PartialEq)]
enum Provider {
    Project,
    Soundfont,
    Starter,
}

pub(super) fn gather_instruments(resolver: &mut Resolver, cache: &Cache, project: &keys::File) -> Available {
    let mut declared = BTreeMap::<Slot, Candidate>::new();
    let mut for_game = BTreeMap::new();
    for (name, written) in project.instruments.iter() {
        let (is_playable, bus) = (written.playable, resolver.optional_index(Kind::Bus, &written.bus));
        if written.is_borrowed() {
            let bank = if written.drums { DRUM_BANK } else { written.bank.map_or(0, |bank| bank.0.into()) };
            let slot = (bank, written.program.as_ref().map_or(0, |program| program.0));
            if for_game.insert(slot, ForGame { is_playable, bus, name: Some(name.clone()) }).is_some() {
                let fault = format!("`{}` claims {}, as another instrument does", name.value, describe(slot));
                resolver.messages.error(&name.span, fault);
            }
            continue;
        }
        for (slot, candidate) in candidates(resolver, cache, name, written) {
            if let Some(ForGame { name: Some(other), .. }) =
                for_game.insert(slot, ForGame { is_playable, bus, name: None })
            {
                let fault = format!("`{}` and `{}` both claim {}", name.value, other.value, describe(slot));
                resolver.messages.error(&name.span, fault);
            }
            if candidate.zones.len() > MAX_ZONES {
                let count = candidate.zones.len();
                resolver
                    .messages
                    .error(&name.span, format!("an instrument has {MAX_ZONES} zones at most, and this has {count}"));
            }
            if let Some(other) = declared.insert(slot, candidate) {
                resolver
                    .messages
                    .error(&name.span, format!("`{}` and `{}` both claim {}", name.value, other.name, describe(slot)));
            }
        }
    }
    Available {
        declared,
        general_midi: project.bank.general_midi,
        for_game,
        soundfont: project.bank.soundfont.as_ref().and_then(|path| InstrumentFile::open(resolver, cache, path)),
    }
}

pub(super) fn add_reached_instruments(
    messages: &mut Messages,
    cache: &Cache,
    samples: &mut Samples,
    contents: &mut Contents,
    available: &Available,
    scripted: &dalsegno_lang::Reach,
) {
    let (mut switches, mut keyboards) = (Switches::default(), BTreeMap::new());
    for sequence in &mut contents.sequences {
        for change in sequence.controls.iter_mut().filter(|change| change.control == Control::Program) {
            let (bank, program) = slot_of(change.value);
            change.value = i32::from(available.bank_for((bank, program))) * 128 + i32::from(program);
        }
        switches.take_from(sequence, |slot| *keyboards.entry(slot).or_insert_with(|| available.keyboard(slot)));
    }
    let mut chosen = BTreeMap::<Slot, (Provider, Notes)>::new();
    let usual = [0, DRUM_BANK].into_iter().flat_map(|bank| (0..128).map(move |program| (bank, program)));
    let all = usual
        .chain(available.declared.keys().copied())
        .filter(|_| available.general_midi)
        .map(|slot| (slot, Notes::ALL));
    for (asked, notes) in notes_by_slot(contents, scripted.programs.iter().copied()).into_iter().chain(all) {
        let (provider, slot) = available.choose(asked);
        chosen.entry(slot).or_insert((provider, Notes::default())).1.join(&notes);
    }
    for (asked, wish) in &available.for_game {
        let (provider, slot) = available.choose(*asked);
        if let Some(name) = wish.name.as_ref().filter(|_| slot != *asked) {
            messages.error(&name.span, format!("nothing has {}", describe(*asked)));
        } else if wish.is_playable {
            chosen.insert(slot, (provider, Notes::ALL));
        }
    }
    for (slot, (provider, notes)) in chosen {
        let preset = |file: &InstrumentFile| file.preset(slot).map(|preset| file.candidate(preset));
        let from_file = match (provider, &available.soundfont) {
            (Provider::Project, _) => None,
            (Provider::Soundfont, soundfont) => soundfont.as_ref().and_then(preset),
            (Provider::Starter, soundfont) => {
                let text = format!("this has no {}, so the starter set plays it", describe(slot));
                messages.all.extend(soundfont.as_ref().map(|soundfont| Message::warning(&soundfont.name, text)));
                preset(&InstrumentFile { name: "".into(), cached: cache.starter() })
            }
        };
        let Some(candidate) = from_file.as_ref().or(available.declared.get(&slot)) else { continue };
        let reached = candidate.zones.iter().filter(|(zone, _)| notes.sound(zone));
        let reached = reached.filter_map(|(zone, audio)| {
            Some((Zone { key_switches: switches.narrow(zone.key_switches)?, ..zone.clone() }, audio))
        });
        let zones = reached.map(|(zone, audio)| with_sample(messages, samples, zone, audio)).collect();
        let wish = available.for_game.get(&slot);
        let name =
            wish.and_then(|wish| wish.name.as_ref()).map_or(candidate.name.as_str(), |name| name.as_str()).into();
        contents.instrument_buses.extend(wish.and_then(|wish| Some((contents.instruments.len() as Index, wish.bus?))));
        let (bank, program) = slot;
        contents.instruments.push(Instrument { name, bank, program, zones });
    }
}

/// Asks for a zone's sample, and points the zone at it.
fn with_sample(messages: &mut Messages, samples: &mut Samples, mut zone: Zone, audio: &ZoneAudio) -> Zone {
    let file = match audio {
        ZoneAudio::File(file, loop_use) => {
            zone.sample =
                samples.want_file_as(file.clone(), samples.storage.recipe(&file.name, loop_use.clone(), true));
            file.name.as_str()
        }
        ZoneAudio::Library(InstrumentFile { name, cached }) => {
            let mut recipe = samples.storage.recipe(name, LoopUse::Own, true);
            if recipe.codec != keys::Codec::Pcm || recipe.rate.is_some() {
                recipe.loop_use = match (zone.looping, zone.looped.take()) {
                    (Looping::Off | Looping::OneShot, _) => LoopUse::Never,
                    (_, looped) => looped.map_or(LoopUse::Own, LoopUse::Exactly),
                };
            }
            zone.sample = samples.want_from(cached, zone.sample, recipe);
            name
        }
    };
    if let Recipe { codec: keys::Codec::Stream, .. } | Recipe { stream: Some(true), .. } =
        samples.requests[zone.sample as usize].recipe
    {
        let error =
            Message::error(&messages.document.name, format!("an instrument plays `{file}`, so it cannot be a stream"));
        messages.report(|_| error.with_help("give it `stream = false` under [samples]"));
    }
    zone
}

/// Tells each zone what became of its sample.
pub(super) fn fit_zones(samples: &mut Samples, contents: &mut Contents, encoded: &[Arc<Encoded>]) {
    for zone in contents.instruments.iter_mut().flat_map(|instrument| &mut instrument.zones) {
        let (request, encoded) = (&samples.requests[zone.sample as usize], &encoded[zone.sample as usize]);
        if zone.root == SAMPLES_OWN_ROOT {
            zone.root = request.root.or(encoded.root).unwrap_or(60.0) as f32;
        }
        let stretch = encoded.audio.sample.rate / encoded.source_rate;
        zone.patch.start *= stretch;
        // A fitted loop may lie past where the zone ended.
        let refitted = request.recipe.codec == keys::Codec::Adpcm || request.recipe.rate.is_some();
        let loop_end = encoded.audio.sample.looped.as_ref().filter(|_| refitted).map_or(0, |looped| looped.end);
        zone.end = zone.end.map(|end| ((f64::from(end) * stretch).round() as u32).max(loop_end));
        zone.patch.gain += encoded.lowered;
    }
}

impl Available {
    /// The low byte of a bank select is kept only where an instrument needs it.
    fn bank_for(&self, (asked, program): Slot) -> u16 {
        let in_font = |slot| self.soundfont.as_ref().is_some_and(|soundfont| soundfont.preset(slot).is_some());
        let has = |bank: &u16| self.declared.contains_key(&(*bank, program)) || in_font((*bank, program));
        banks_for(asked).find(has).unwrap_or(asked % LOW_BANK)
    }

    fn keyboard(&self, asked: Slot) -> Keyboard {
        let keyboard = match self.choose(asked) {
            (Provider::Project, slot) => {
                self.declared.get(&slot).map(|it| Keyboard::of(it.zones.iter().map(|it| &it.0)))
            }
            (Provider::Soundfont, slot) => {
                self.soundfont.as_ref().and_then(|it| it.preset(slot)).map(|it| Keyboard::of(it.zones.iter()))
            }
            (Provider::Starter, _) => None,
        };
        keyboard.unwrap_or_default()
    }

    /// The engine falls back from a missing bank to bank 0, and from a missing kit to kit 0; this chooses so that it
    /// then finds the right one. The starter set has every program of bank 0, and kit 0.
    fn choose(&self, asked: Slot) -> (Provider, Slot) {
        use Provider::{Project, Soundfont, Starter};
        let usual = if asked.0 == DRUM_BANK { (DRUM_BANK, 0) } else { (0, asked.1) };
        let order = match asked.0 {
            DRUM_BANK => [(Project, asked), (Soundfont, asked), (Project, usual), (Soundfont, usual)],
            _ => [(Project, asked), (Project, usual), (Soundfont, asked), (Soundfont, usual)],
        };
        let has = |(provider, slot): &(Provider, Slot)| match provider {
            Project => self.declared.contains_key(slot),
            _ => self.soundfont.as_ref().is_some_and(|soundfont| soundfont.preset(*slot).is_some()),
        };
        order.into_iter().find(has).unwrap_or((Starter, usual))
    }
}
