//! Decides which instrument plays each program, and keeps the zones that the music reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use dalsegno_format::bank::{DRUM_BANK, Instrument, Looping, MAX_ZONES, Zone};

use super::cache::Shelf;
use super::draft::Draft;
use super::encode::{Encoded, LoopUse};
use super::files::Found;
use super::reach::{Notes, Slot, notes_by_slot};
use crate::Message;
use crate::project::keys;
use crate::project::value::Text;

/// An instrument that the bank may need.
pub(super) struct Candidate {
    pub name: String,
    pub zones: Vec<(Zone, ZoneAudio)>,
}

/// What a zone plays.
#[derive(Clone)]
pub(super) enum ZoneAudio {
    File(Found, LoopUse),
    /// The zone's own index is into this instrument file's samples.
    Shelf(OpenShelf),
}

/// An instrument file, and its name in the project.
#[derive(Clone)]
pub(super) struct OpenShelf {
    pub name: Arc<str>,
    pub shelf: Arc<Shelf>,
}

impl OpenShelf {
    pub fn candidate(&self, preset: &Instrument) -> Candidate {
        let zones = preset.zones.iter().map(|zone| (zone.clone(), ZoneAudio::Shelf(self.clone()))).collect();
        Candidate { name: preset.name.text().to_owned(), zones }
    }

    fn preset(&self, slot: Slot) -> Option<&Instrument> {
        self.shelf.library.instruments.iter().find(|preset| (preset.bank, preset.program) == slot)
    }
}

/// All that can play a note, but for the starter set.
pub(super) struct Orchestra {
    declared: BTreeMap<Slot, Candidate>,
    soundfont: Option<OpenShelf>,
}

/// Stands for a zone's root until its sample has been read.
pub(super) const SAMPLES_OWN_ROOT: f32 = -1e9;

/// Where an instrument comes from.
#[derive(Clone, Copy, PartialEq)]
enum Provider {
    Project,
    Soundfont,
    Starter,
}

impl Draft<'_> {
    pub fn gather_instruments(&mut self, project: &keys::File) -> Orchestra {
        let mut declared = BTreeMap::<Slot, Candidate>::new();
        for (name, written) in project.instruments.iter() {
            for (slot, candidate) in self.candidates(name, written) {
                if candidate.zones.len() > MAX_ZONES {
                    let count = candidate.zones.len();
                    self.error(
                        &name.span,
                        format!("an instrument has {MAX_ZONES} zones at most, and this has {count}"),
                    );
                }
                if let Some(other) = declared.insert(slot, candidate) {
                    self.error(
                        &name.span,
                        format!("`{}` and `{}` both claim {}", name.value, other.name, describe(slot)),
                    );
                }
            }
        }
        Orchestra { declared, soundfont: project.bank.soundfont.as_ref().and_then(|path| self.open_shelf(path)) }
    }

    pub fn open_shelf(&mut self, path: &Text) -> Option<OpenShelf> {
        let file = self.find(path)?;
        let shelf = self.keep(self.cache.shelf(&file.path))?;
        shelf.library.files.iter().for_each(|path| self.files.watch(path));
        self.messages.extend(shelf.warnings.iter().cloned());
        Some(OpenShelf { name: file.name.into(), shelf })
    }

    pub fn add_reached_instruments(&mut self, orchestra: &Orchestra, scripted: &dalsegno_lang::Reach) {
        let mut chosen = BTreeMap::<Slot, (Provider, Notes)>::new();
        for (asked, notes) in notes_by_slot(&self.contents, scripted.programs.iter().copied()) {
            let (provider, slot) = orchestra.choose(asked);
            chosen.entry(slot).or_insert((provider, Notes::default())).1.join(&notes);
        }
        for (slot, (provider, notes)) in chosen {
            let preset = |shelf: &OpenShelf| shelf.preset(slot).map(|preset| shelf.candidate(preset));
            let from_file = match (provider, &orchestra.soundfont) {
                (Provider::Project, _) => None,
                (Provider::Soundfont, soundfont) => soundfont.as_ref().and_then(preset),
                (Provider::Starter, soundfont) => {
                    let text = format!("this has no {}, so the starter set plays it", describe(slot));
                    self.messages.extend(soundfont.as_ref().map(|soundfont| Message::warning(&soundfont.name, text)));
                    preset(&OpenShelf { name: "".into(), shelf: self.cache.starter() })
                }
            };
            let Some(candidate) = from_file.as_ref().or(orchestra.declared.get(&slot)) else { continue };
            let reached = candidate.zones.iter().filter(|(zone, _)| notes.sound(zone));
            let zones = reached.map(|(zone, audio)| self.with_sample(zone.clone(), audio)).collect();
            let (name, (bank, program)) = (candidate.name.as_str().into(), slot);
            self.contents.instruments.push(Instrument { name, bank, program, zones });
        }
    }

    /// Asks for a zone's sample, and points the zone at it.
    fn with_sample(&mut self, mut zone: Zone, audio: &ZoneAudio) -> Zone {
        let file = match audio {
            ZoneAudio::File(file, loop_use) => {
                zone.sample = self.want_file(file.clone(), loop_use.clone());
                file.name.as_str()
            }
            ZoneAudio::Shelf(OpenShelf { name, shelf }) => {
                let mut recipe = self.recipe(name, LoopUse::Own);
                if recipe.codec != keys::Codec::Pcm || recipe.rate.is_some() {
                    recipe.loop_use = match (zone.looping, zone.looped.take()) {
                        (Looping::Off | Looping::OneShot, _) => LoopUse::Never,
                        (_, looped) => looped.map_or(LoopUse::Own, LoopUse::Exactly),
                    };
                }
                zone.sample = self.want_from(shelf, zone.sample, recipe);
                name
            }
        };
        if self.samples.requests[zone.sample as usize].recipe.codec == keys::Codec::Stream {
            let error =
                Message::error(&self.source.name, format!("an instrument plays `{file}`, so it cannot be a stream"));
            self.report(|_| error.with_help("give it `codec = \"pcm\"` or `\"adpcm\"` under [samples]"));
        }
        zone
    }

    /// Tells each zone what became of its sample.
    pub fn fit_zones(&mut self, encoded: &[Arc<Encoded>]) {
        for zone in self.contents.instruments.iter_mut().flat_map(|instrument| &mut instrument.zones) {
            let (request, encoded) = (&self.samples.requests[zone.sample as usize], &encoded[zone.sample as usize]);
            if zone.root == SAMPLES_OWN_ROOT {
                zone.root = request.root.or(encoded.root).unwrap_or(60.0) as f32;
            }
            let stretch = encoded.sample.rate / encoded.source_rate;
            zone.patch.start *= stretch;
            // A fitted loop may lie past where the zone ended.
            let refitted = request.recipe.codec == keys::Codec::Adpcm || request.recipe.rate.is_some();
            let loop_end = encoded.sample.looped.as_ref().filter(|_| refitted).map_or(0, |looped| looped.end);
            zone.end = zone.end.map(|end| ((f64::from(end) * stretch).round() as u32).max(loop_end));
            zone.patch.gain += encoded.lowered;
        }
    }
}

impl Orchestra {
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

pub(super) fn describe((bank, program): Slot) -> String {
    match bank {
        0 => format!("program {program}"),
        DRUM_BANK => format!("drum kit {program}"),
        _ => format!("program {program} of bank {bank}"),
    }
}
