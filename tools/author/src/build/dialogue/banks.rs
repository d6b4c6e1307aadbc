//! The bank of each language.

use dalsegno_format::bank::{About, Bank, Bus, Contents, Speech};
use dalsegno_format::name::NameId;

use super::Lines;
use crate::Message;
use crate::build::finish::into_bank;
use crate::build::messages::Messages;
use crate::build::request::LoopUse;
use crate::build::samples::Samples;
use crate::project::value::At;

/// A line that has no audio lasts for so many letters a second, and at least one second.
const READING_SPEED: f64 = 15.0;

/// Builds them, and gives each line in `main` a silence as long as the longest that any language takes over it.
pub(in crate::build) fn build_languages(
    messages: &mut Messages,
    lines: &Lines,
    (main, main_samples): (&mut Contents, &mut Samples),
    budget: Option<&At<u64>>,
) -> Result<Vec<Bank>, Vec<Message>> {
    let (mut banks, mut longest) = (Vec::new(), vec![0.0_f64; lines.rows.len()]);
    for (language, own) in lines.languages.iter().zip(&lines.takes) {
        let (mut samples, mut takes) = (main_samples.for_another_bank(), Vec::new());
        for (own, first) in own.iter().zip(&lines.takes[0]) {
            let files = if own.is_empty() { first } else { own };
            takes.push(
                files.iter().map(|file| (samples.want_file(file.clone(), LoopUse::Never), 1.0)).collect::<Vec<_>>(),
            );
        }
        let encoded = samples.encode(&[], messages);
        messages.stop_on_errors()?;
        for (longest, takes) in longest.iter_mut().zip(&takes) {
            let samples = takes.iter().map(|(index, _)| &encoded[*index as usize].audio.sample);
            *longest = samples.map(|sample| f64::from(sample.frames) / sample.rate).fold(*longest, f64::max);
        }
        let named = lines.rows.iter().map(|(_, row)| NameId::of(&row.key)).zip(takes);
        let mut takes: Vec<_> = named.filter(|(_, takes)| !takes.is_empty()).collect();
        takes.sort_by_key(|(name, _)| *name);
        let About { ref name, voices, music_voices, profile, .. } = main.about;
        let mut contents = Contents {
            about: About {
                name: format!("{name}.{language}").into(),
                voices,
                music_voices,
                profile,
                ..About::default()
            },
            buses: Bus::standard(),
            speech: Some(Speech { of: name.clone(), language: language.as_str().into(), takes }),
            ..Contents::default()
        };
        let audio = samples.lay_out(&encoded, &mut contents, messages);
        banks.push(into_bank(messages, &contents, audio, budget)?);
    }
    for ((sound, row), longest) in lines.rows.iter().zip(longest) {
        let letters = row.texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        let seconds = if longest > 0.0 { longest } else { (letters as f64 / READING_SPEED).max(1.0) };
        main.sounds[*sound as usize].samples = vec![(main_samples.want_silence(seconds), 1.0)];
    }
    Ok(banks)
}
