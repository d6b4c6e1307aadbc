//! Lines of dialogue: which bank speaks one, and what the game is told of it.

use crate::conductor::banks::{Asset, Banks};
use crate::conductor::cause::Cause;
use crate::conductor::context::Context;
use crate::conductor::ids::SoundId;
use crate::link::Linked;
use dalsegno_format::bank::{Index, Speech};
use dalsegno_format::event::{Caption, EventKind, Noun};
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BankSlot, FRAME};
use dalsegno_format::save::{Record, Save};

/// What the game has chosen. By default that is no language, so the first is spoken and shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Languages {
    pub voice: NameId,
    pub text: NameId,
}

fn line_of(banks: &Banks, sound: Asset) -> Option<Index> {
    cfg!(feature = "dialogue").then(|| banks.get(sound.bank).dialogue.line_of(sound.index))?
}

/// The loaded banks that speak a main bank's lines.
fn speeches<'a>(banks: &'a Banks, main: &Linked) -> impl Iterator<Item = (BankSlot, &'a Speech)> + use<'a> {
    let name = main.about.name.id();
    let all = banks.loaded().filter_map(|linked| Some((linked.slot, linked.speech.as_ref()?)));
    all.filter(move |(_, speech)| speech.of.id() == name)
}

/// A line's recording of this name, in whichever loaded language has it.
pub fn recording(banks: &Banks, sound: Asset, sample: NameId) -> Option<Asset> {
    line_of(banks, sound)?;
    speeches(banks, banks.get(sound.bank)).find_map(|(bank, speech)| {
        let names = &banks.get(bank).indexes.sample_names;
        let takes = speech.takes_of(banks.sound(sound).name.id())?;
        takes.iter().find(|take| names[take.0 as usize] == sample).map(|&(index, _)| Asset { bank, index })
    })
}

impl Languages {
    pub fn capture(self, save: &mut Save) {
        if self != Self::default() {
            save.push(&Record::Languages { voice: self.voice, text: self.text });
        }
    }

    /// Of the loaded banks that speak a main bank's lines: the chosen language's, or the first's, or else the newest.
    fn speech<'a>(self, banks: &'a Banks, main: &Linked) -> Option<(BankSlot, &'a Speech)> {
        let first = main.dialogue.languages.first().map(|language| language.id());
        let rank = |speech: &Speech| (speech.language.id() == self.voice, Some(speech.language.id()) == first);
        speeches(banks, main).max_by_key(|(_, speech)| rank(speech))
    }

    /// The samples that a sound picks from, and the bank that they lie in.
    pub fn samples_of(self, banks: &Banks, sound: Asset) -> (BankSlot, &[(Index, f32)]) {
        let spoken = line_of(banks, sound).and_then(|_| {
            let (slot, speech) = self.speech(banks, banks.get(sound.bank))?;
            Some((slot, speech.takes_of(banks.sound(sound).name.id())?))
        });
        spoken.unwrap_or((sound.bank, &banks.sound(sound).samples))
    }

    fn caption(self, banks: &Banks, sound: Asset) -> Option<Caption> {
        let (line, main) = (line_of(banks, sound)?, banks.get(sound.bank));
        let place = |language: NameId| main.dialogue.languages.iter().position(|it| it.id() == language);
        let language = place(self.text).or_else(|| place(self.speech(banks, main)?.1.language.id()));
        Some(Caption { bank: main.serial, line, language: language.unwrap_or(0) as u8 })
    }

    /// Call when a sound's voice has started, or has been restored.
    pub fn report_subtitle(self, cx: &mut Context, id: SoundId, sound: Asset, cause: Cause) {
        let Some((caption, voice)) = self.caption(cx.banks, sound).zip(cx.voices.of_sound(id)) else { return };
        let (it, main) = (&cx.voices[voice], cx.banks.get(sound.bank));
        let sample = &cx.banks.get(it.bank).samples[it.voice.sample() as usize];
        let seconds = match it.voice.ends_at() {
            Some(end) => cx.clock.until(end) as f64 / f64::from(cx.clock.rate),
            None => f64::from(sample.frames.saturating_sub((it.voice.position() / FRAME) as u32)) / sample.rate,
        };
        cx.report(EventKind::Subtitle { sound: cx.tree[id].name, caption, seconds: seconds as f32 }, id, cause);
        if self.speech(cx.banks, main).is_none() {
            let chosen = main.dialogue.spoken().iter().min_by_key(|language| language.id() != self.voice);
            chosen.inspect(|language| cx.report_unknown(Noun::LanguageBank, language.id(), id, cause));
        }
    }

    /// Call when a sound that has started is ended before its time.
    pub fn report_interruption(self, cx: &mut Context, id: SoundId, sound: Asset, cause: Cause) {
        if let Some(caption) = self.caption(cx.banks, sound) {
            cx.report(EventKind::Interrupted { sound: cx.tree[id].name, caption }, id, cause);
        }
    }
}
