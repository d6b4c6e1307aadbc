//! Downloadable Sounds, levels 1 and 2.

mod connections;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use dalsegno_format::bank::{DRUM_BANK, EnvelopeShape, Instrument, LOW_BANK, Looping, Zone};

use self::connections::Connections;
use super::riff::{List, long, word, zone_at_zero};
use super::{LazyAudio, Library, Reading};
use crate::audio::{self, Audio};
use crate::{Message, text};

/// How a wave is played. A region's own replaces its wave's.
#[derive(Clone)]
struct Playing {
    root: u8,
    /// In cents.
    tune: i16,
    /// In dB.
    gain: f32,
    looped: Option<Range<u32>>,
    looping: Looping,
}

impl Playing {
    const PLAIN: Self = Self { root: 60, tune: 0, gain: 0.0, looped: None, looping: Looping::Off };

    fn read(list: List) -> Option<Self> {
        let chunk = list.chunk(b"wsmp")?;
        let first_loop = chunk.get(long(chunk, 0) as usize..).filter(|_| long(chunk, 16) > 0).unwrap_or_default();
        let (start, length) = (long(first_loop, 8), long(first_loop, 12));
        Some(Self {
            root: word(chunk, 4).min(127) as u8,
            tune: word(chunk, 6) as i16,
            gain: long(chunk, 8) as i32 as f32 / 655_360.0,
            looped: (length > 0).then(|| start..start.saturating_add(length)),
            looping: match long(first_loop, 4) {
                _ if length == 0 => Looping::Off,
                1 => Looping::UntilRelease,
                _ => Looping::Forever,
            },
        })
    }
}

/// A wave's place in the library, how it is played, and its length if that is known without decoding it.
type Wave = (u32, Playing, Option<u32>);

pub fn read(file: &Arc<Vec<u8>>, mut reading: Reading) -> Result<Library, Message> {
    let top = List::of_file(file, &reading)?;
    let waves = read_waves(file, top, &mut reading)?;
    let instruments = top.list(b"lins").ok_or_else(|| top.lacks(b"lins", &reading))?;
    let headers = instruments.lists(&[b"ins "]).filter_map(|list| list.chunk(b"insh"));
    let mut taken: HashSet<_> = headers.map(slot).collect();
    for list in instruments.lists(&[b"ins "]) {
        let header = list.chunk(b"insh").ok_or_else(|| list.lacks(b"insh", &reading))?;
        let (bank, program) = slot(header);
        // Where no instrument has the high byte alone, a song need not send the low one.
        let high = bank % LOW_BANK;
        let bank = if high > 0 && high != bank && taken.insert((high, program)) { high } else { bank };
        let name = name_in(list).unwrap_or_else(|| format!("program {program}"));
        let place = format!("instrument `{name}`");
        let mut made = Instrument { name: name.into(), bank, program, zones: Vec::new() };
        let shared = Connections::of(list, &place, &mut reading)?.unwrap_or_else(Connections::standard);
        for region in list.list(b"lrgn").into_iter().flat_map(|regions| regions.lists(&[b"rgn ", b"rgn2"])) {
            let header = region.chunk(b"rgnh").ok_or_else(|| region.lacks(b"rgnh", &reading))?;
            let Some(Some(wave)) = region.chunk(b"wlnk").and_then(|link| waves.get(long(link, 8) as usize)) else {
                reading.warn(&place, "regions that name a missing wave were left out");
                continue;
            };
            if region.chunk(b"cdl ").is_some() {
                reading.warn(&place, "conditional chunks are not supported; their regions always play");
            }
            let mut zone = zone(header, wave, Playing::read(region));
            let looped = zone.looped.as_ref().or(wave.1.looped.as_ref()).filter(|_| zone.looping != Looping::Off);
            if looped.zip(wave.2).is_some_and(|(looped, frames)| looped.end > frames.saturating_add(1)) {
                reading.warn(&place, "loops that pass the end of their wave are cut short there, or not played");
            }
            let own = Connections::of(region, &place, &mut reading)?;
            own.as_ref().unwrap_or(&shared).apply(&mut zone, &place, &mut reading);
            reading.add_zone(&mut made, zone, file.len())?;
        }
        reading.add_instrument(made);
    }
    if reading.library.instruments.is_empty() {
        return Err(reading.error("the file has no instruments"));
    }
    Ok(reading.library)
}

/// The bank and program in an instrument's header. General MIDI 2 has its kits under a high byte of 120, and its other
/// instruments under 121.
fn slot(header: &[u8]) -> (u16, u8) {
    let locale = long(header, 4);
    let bank = match [locale as u16 >> 8 & 127, locale as u16 & 127] {
        _ if locale >> 31 == 1 => DRUM_BANK,
        [120, _] => DRUM_BANK,
        [121, low] => low,
        [high, low] => high + LOW_BANK * low,
    };
    (bank, long(header, 8) as u8 & 127)
}

fn zone(header: &[u8], (sample, usual, _): &Wave, own: Option<Playing>) -> Zone {
    let playing = own.unwrap_or_else(|| usual.clone());
    let mut zone = zone_at_zero(*sample, playing.root, EnvelopeShape::Linear);
    let [low_key, high_key, low_velocity, high_velocity] = [0, 2, 4, 6].map(|at| word(header, at).min(127) as u8);
    zone.keys = [low_key, high_key];
    // Level 1 has no velocity ranges, and its files may leave them at zero.
    zone.velocities = [low_velocity, if high_velocity == 0 { 127 } else { high_velocity }];
    zone.group = u32::from(word(header, 10));
    zone.off_by = zone.group;
    zone.patch.tune = f32::from(playing.tune);
    zone.patch.gain += playing.gain;
    zone.patch.lfos.iter_mut().for_each(|lfo| lfo.sine = true);
    zone.looping = playing.looping;
    zone.looped = playing.looped.filter(|looped| Some(looped) != usual.looped.as_ref());
    zone
}

/// Adds the waves to the library, and lists them as the pool table does.
fn read_waves(file: &Arc<Vec<u8>>, top: List, reading: &mut Reading) -> Result<Vec<Option<Wave>>, Message> {
    let pool = top.list(b"wvpl").ok_or_else(|| top.lacks(b"wvpl", reading))?;
    let table = top.chunk(b"ptbl").ok_or_else(|| top.lacks(b"ptbl", reading))?;
    let mut by_offset = HashMap::new();
    for (index, wave) in (0..).zip(pool.lists(&[b"wave"])) {
        let playing = Playing::read(wave).unwrap_or(Playing::PLAIN);
        let name = name_in(wave).unwrap_or_else(|| format!("wave {index}"));
        let (file, body, file_name, place) =
            (Arc::clone(file), top.range(wave.body), reading.name.to_owned(), format!("wave `{name}`"));
        // The table counts to each list's header, which takes 12 bytes.
        by_offset.insert(body.start - 12 - top.range(pool.body).start, (index, playing.clone(), pcm_frames(wave)));
        let load = move || decode(&file_name, &file[body.clone()], &playing).map_err(|error| error.at(&place));
        reading.library.samples.push((name, LazyAudio::new(load)));
    }
    let offsets = table.get(long(table, 0) as usize..).unwrap_or_default().as_chunks::<4>().0;
    Ok(offsets.iter().map(|offset| by_offset.get(&(long(offset, 0) as usize)).cloned()).collect())
}

/// The length of a wave that is not compressed.
fn pcm_frames(wave: List) -> Option<u32> {
    let format = wave.chunk(b"fmt ").filter(|format| word(format, 0) == 1)?;
    (wave.chunk(b"data")?.len() as u32).checked_div(word(format, 12).into())
}

/// A wave holds the chunks of a WAV file.
fn decode(name: &str, chunks: &[u8], playing: &Playing) -> Result<Audio, Message> {
    let wav = [b"RIFF", &(chunks.len() as u32).saturating_add(4).to_le_bytes(), b"WAVE", chunks].concat();
    let mut audio = audio::decode(name, &wav, &mut Vec::new())?.into_stereo_or_mono();
    let looped = playing.looped.as_ref().map(|looped| looped.start as usize..audio.frames().min(looped.end as usize));
    audio.looped = looped.filter(|looped| !looped.is_empty());
    audio.root = Some(f64::from(playing.root) - f64::from(playing.tune) / 100.0);
    Ok(audio)
}

fn name_in(list: List) -> Option<String> {
    let name = list.list(b"INFO")?.chunk(b"INAM")?;
    Some(text::decode_field(&name[..name.len().min(256)])).filter(|name| !name.is_empty())
}
