//! Shares a bank's instruments and sounds out over a VAB's programs.
//!
//! A program has 16 tones and no velocity layers. Each key gets the layer that it is mostly played on, and an
//! instrument with more tones goes on in further programs, between which the SEQ switches from note to note.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use dalsegno_format::bank::{
    Bank, Envelope, Index, Instrument, Looping, ModTarget, Modulator, NoteTrigger, Repeat, Sound, Strike, Zone,
};

use super::lanes::{Edition, Usage, usage};
use super::samples::Samples;
use super::{Losses, tones};
use crate::instrument::vab::{MAX_TONES, Tone};

/// The key of a sound's first sample; each further one is a key higher.
const FIRST_SOUND_KEY: u8 = 60;

/// Tones that will be one program, with the keys that they cover.
#[derive(Default)]
struct Page {
    tones: Vec<Tone>,
    keys: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Programs {
    pub tones: BTreeMap<u8, Vec<Tone>>,
    /// The semitones of a full bend on each instrument.
    pub bend_ranges: BTreeMap<Edition, u8>,
    /// Whether each lane of a sequence has programs of its own.
    pub has_copies: bool,
    by_key: BTreeMap<(Edition, u8), u8>,
    titles: BTreeMap<u8, String>,
}

impl Programs {
    pub fn new(bank: &Bank, samples: &mut Samples, losses: &mut Losses) -> Result<Self, String> {
        let mut programs = match Self::of_instruments(bank, true, samples, losses)? {
            Some(programs) => programs,
            None => {
                let loss = "a VAB has too few programs to give each part its own, so parts on one instrument share \
                            their volume, pan and bend, and end each other's notes";
                losses.add(loss, bank.about.name.text());
                let programs = Self::of_instruments(bank, false, samples, losses)?;
                programs.ok_or("the instruments need more than the 128 programs of a VAB")?
            }
        };
        bank.sounds.iter().for_each(|sound| programs.add_sound(sound, samples, losses));
        Ok(programs)
    }

    /// `None` if they need too many.
    fn of_instruments(
        bank: &Bank,
        has_copies: bool,
        samples: &mut Samples,
        losses: &mut Losses,
    ) -> Result<Option<Self>, String> {
        let (mut programs, mut usage) = (Self { has_copies, ..Self::default() }, usage(bank, has_copies));
        let (played, mut pages) = (usage.keys().map(|edition| edition.instrument).collect::<BTreeSet<_>>(), Vec::new());
        let unplayed = (0..bank.instruments.len() as Index).filter(|index| !played.contains(index));
        usage.extend(unplayed.map(|instrument| (Edition { instrument, semitones: 0, copy: 0 }, Usage::default())));
        for (edition, usage) in usage {
            let instrument = &bank.instruments[edition.instrument as usize];
            let bend = (usage.reach - 1e-6).ceil().clamp(2.0, 127.0) as u8;
            programs.bend_ranges.insert(edition, bend);
            let own = paginate(instrument, edition.semitones, &usage, bend, samples, losses)?.into_iter().enumerate();
            let is_extra = instrument.bank > 0 || edition.copy > 0;
            pages.extend(own.map(|(number, page)| (is_extra || number > 0, edition, instrument, page)));
        }
        // The programs of bank 0 come first, so that they keep their numbers, and of those the ones not tuned.
        pages.sort_by_key(|(is_extra, edition, ..)| (*is_extra, edition.semitones != 0));
        for (_, edition, instrument, page) in pages {
            let mut title = format!("instrument {}", instrument.name.text());
            title.extend((edition.semitones != 0).then(|| format!(", tuned by {:+}", edition.semitones)));
            title.extend((edition.copy > 0).then(|| format!(", copy {}", edition.copy)));
            let Some(number) = programs.add(Some(instrument.program), title, page.tones) else { return Ok(None) };
            programs.by_key.extend(page.keys.into_iter().map(|key| ((edition, key), number)));
        }
        Ok(Some(programs))
    }

    /// The program for a note. One that nothing plays is given a program that is empty on that key, if there is one.
    pub fn playing(&self, instrument: Option<Edition>, key: u8) -> u8 {
        let covers = |tone: &Tone| (tone.keys[0]..=tone.keys[1]).contains(&key);
        let is_silent = |program: &u8| self.tones.get(program).is_none_or(|tones| !tones.iter().any(covers));
        let own = instrument.and_then(|instrument| self.by_key.get(&(instrument, key)).copied());
        own.or_else(|| (0..128).find(is_silent)).unwrap_or(0)
    }

    /// What each program holds, for whoever plays them from code.
    pub fn listing(&self) -> String {
        let mut text = String::from("program  keys     holds\n");
        for (number, title) in &self.titles {
            let keys = || self.tones[number].iter().flat_map(|tone| tone.keys);
            let keys = format!("{}-{}", keys().min().unwrap_or(0), keys().max().unwrap_or(0));
            let _ = writeln!(text, "{number:7}  {keys:7}  {}", title.replace(char::is_control, " "));
        }
        text
    }

    fn add(&mut self, wanted: Option<u8>, title: String, tones: Vec<Tone>) -> Option<u8> {
        let number = wanted.into_iter().chain((0..128).rev()).find(|number| !self.tones.contains_key(number))?;
        self.tones.insert(number, tones);
        self.titles.insert(number, title);
        Some(number)
    }

    /// A sound becomes a program with each sample on a key of its own, at the middle of its gain, pitch and pan.
    fn add_sound(&mut self, sound: &Sound, samples: &mut Samples, losses: &mut Losses) {
        let (name, middle) = (sound.name.text(), |[low, high]: [f32; 2]| (low + high) / 2.0);
        losses.add("a VAB holds a sound's samples, but not how they are picked, limited, varied or scripted", name);
        let mut page = Vec::new();
        for (&(sample, _), key) in sound.samples.iter().zip(FIRST_SOUND_KEY..=127) {
            let mut zone = Zone::new(sample, f32::from(key) - middle(sound.pitch), Envelope::adsr(0.0, 0.0, 1.0, 0.01));
            (zone.patch.gain, zone.patch.pan) = (middle(sound.gain), middle(sound.pan));
            zone.looping = if sound.repeat == Repeat::Loop { Looping::Forever } else { Looping::OneShot };
            let stored = if page.len() < MAX_TONES { samples.store(&zone) } else { Err(format!("the rest of {name}")) };
            match stored {
                Ok(stored) => {
                    page.extend(tones::tones(&zone, &stored, key, 2).into_iter().take(MAX_TONES - page.len()))
                }
                Err(reason) => losses.add("samples of sounds that are left out", reason),
            }
        }
        if !page.is_empty() && self.add(None, format!("sound {name}"), page).is_none() {
            losses.add("sounds that are left out, since a VAB has only 128 programs", name);
        }
    }
}

fn paginate(
    instrument: &Instrument,
    semitones: i32,
    usage: &Usage,
    bend: u8,
    samples: &mut Samples,
    losses: &mut Losses,
) -> Result<Vec<Page>, String> {
    let (name, mut pages, mut lost) = (instrument.name.text(), Vec::<Page>::new(), BTreeSet::new());
    if instrument.zones.iter().any(|zone| zone.trigger != NoteTrigger::Attack) {
        lost.insert("a VAB has no samples that a release starts");
    }
    for key in 0..128 {
        let velocities = usage.velocities.get(&key).map_or(&[][..], Vec::as_slice);
        let zones = layer(instrument, key, velocities, &mut lost);
        let mut wanted = Vec::new();
        for zone in zones {
            // A pitch that does not follow the keys takes a tone for each, so it gets only those that are needed.
            let follows_keys = zone.key_tracking == 100.0 && zone.fixed_key.is_none();
            if follows_keys || !velocities.is_empty() || key == zone.keys[0] {
                let stored = samples.store(zone)?;
                let mut zone = zone.clone();
                zone.patch.tune += 100.0 * semitones as f32;
                let follows_send = |it: &Modulator| it.target == ModTarget::Reverb;
                if usage.is_wet && zone.modulators.iter().any(follows_send) {
                    zone.patch.reverb = 1.0;
                }
                lost.extend(tones::losses(&zone, &stored, key, !velocities.is_empty()));
                wanted.extend(tones::tones(&zone, &stored, key, bend));
            }
        }
        if wanted.len() > MAX_TONES {
            lost.insert("a VAB plays at most 16 tones on one key");
            wanted.truncate(MAX_TONES);
        }
        if !wanted.is_empty() && pages.last_mut().is_none_or(|page| !page.take(key, &wanted)) {
            pages.push(Page { tones: wanted, keys: vec![key] });
        }
    }
    lost.into_iter().for_each(|loss| losses.add(loss, name));
    Ok(pages)
}

/// The zones of the velocity layer that this key is mostly played on, or else of the one nearest to 100.
fn layer<'a>(instrument: &'a Instrument, key: u8, played: &[u8], lost: &mut BTreeSet<&str>) -> Vec<&'a Zone> {
    let zones = |velocity| instrument.zones_for(Strike::first(key, velocity));
    let mut played = played.to_vec();
    played.sort_unstable();
    let typical = played.get(played.len() / 2).copied().unwrap_or(100);
    let nearest = |zone: &Zone| typical.max(zone.velocities[0]).min(zone.velocities[1]);
    let candidates = instrument.zones.iter().filter(|zone| zone.covers(key, nearest(zone))).map(nearest);
    let Some(velocity) = candidates.min_by_key(|velocity| velocity.abs_diff(typical)) else { return Vec::new() };
    played.dedup();
    if played.iter().any(|&other| !zones(other).map(|zone| zone.0).eq(zones(velocity).map(|zone| zone.0))) {
        lost.insert("a VAB has no velocity layers, so each key keeps the one that it is mostly played on");
    }
    zones(velocity).map(|(_, zone)| zone).collect()
}

impl Page {
    /// Adds the tones of the next key if they fit, by widening those that are the same on the key below.
    fn take(&mut self, key: u8, wanted: &[Tone]) -> bool {
        let mut tones = self.tones.clone();
        for tone in wanted {
            match tones.iter_mut().find(|old| old.keys[1] + 1 == key && Tone { keys: tone.keys, ..**old } == *tone) {
                Some(old) => old.keys[1] = key,
                None => tones.push(*tone),
            }
        }
        let fits = tones.len() <= MAX_TONES;
        if fits {
            self.tones = tones;
            self.keys.push(key);
        }
        fits
    }
}
