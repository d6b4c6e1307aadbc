//! Sounds in saves and fingerprints.

use super::instance::{Instance, Request, WHOLE};
use super::{Sounds, Start};
use crate::conductor::banks::Asset;
use crate::conductor::cause::Cause;
use crate::conductor::context::{Context, ContextRef};
use crate::conductor::ids::{ScopeId, SoundId};
use crate::conductor::space::{Space, tame};
use crate::voice::{Progress, Steering};
use dalsegno_format::bank::{Kind, Repeat};
use dalsegno_format::command::PlayOptions;
use dalsegno_format::math::bounded;
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BankSlot, FRAME};
use dalsegno_format::save::{Record, Save, SavedScope, Spot};

impl Sounds {
    pub fn capture(&self, save: &mut Save, cx: ContextRef, id: SoundId, scope: SavedScope) {
        // Every sound is saved as one that is to begin once its children are back.
        let Instance {
            drawn,
            tuned,
            params,
            share,
            offset,
            flight,
            has_played,
            draws,
            options,
            sound: _,
            begun: _,
            cause: _,
        } = self.all[id];
        if options != PlayOptions::default() {
            save.push(&Record::PlayOptions(options));
        }
        let of = scope.id;
        save.push(&Record::Sound { scope, handle: cx.tree[id].handle, drawn, offset, has_played });
        if self.deferred == Some(id) {
            save.push(&Record::Deferred(of));
        }
        flight.inspect(|flight| save.push(&Record::Flight(of, *flight)));
        draws.inspect(|draws| save.push(&Record::Draws { of, draws: *draws }));
        if tuned != 0.0 {
            save.push(&Record::Tuned { of, cents: tuned });
        }
        if cx.tree[id].is_tail {
            save.push(&Record::IsTail(of));
        }
        params.changed().for_each(|(param, value)| value.capture(save, Spot::Sound(of, param), cx.banks));
        if share != WHOLE {
            save.push(&Record::Value(Spot::Share(of), share.into()));
        }
    }

    pub fn capture_voice(&self, save: &mut Save, cx: ContextRef, id: SoundId) {
        let Some(it) = cx.voices.of_sound(id).map(|voice| &cx.voices[voice]) else { return };
        if let Some(voice) = it.to_save(cx.clock.now) {
            let sample = cx.banks.get(it.bank).indexes.sample_names[voice.sample() as usize];
            save.push(&Record::SampleVoice { of: cx.tree[id].serial, sample, progress: voice.progress() });
            it.capture(save, &voice);
        }
    }

    pub fn capture_layers(&self, save: &mut Save, cx: ContextRef, id: SoundId) {
        let sound = self.sound(cx.banks, id);
        if self.all[id].begun && !(sound.layers.is_empty() && sound.fixed_layers.is_empty()) {
            save.push(&Record::Layers(self.layers_shape(cx, id)));
        }
    }

    /// Equal for two builds in which a sound has the same sounds as layers.
    pub fn layers_shape(&self, cx: ContextRef, id: SoundId) -> u32 {
        let sounds = &cx.banks.get(self.all[id].sound.bank).sounds;
        let sound = self.sound(cx.banks, id);
        let layers = sound.layers.iter().map(|layer| layer.sound).chain(sound.fixed_layers.iter().copied());
        let names = layers.map(|index| sounds[index as usize].name.id());
        names.fold(0, |shape, name| shape.wrapping_add(name.0 as u32))
    }

    /// Makes a saved sound again, from its own `bank` if that is loaded.
    pub fn restore(
        &mut self,
        cx: &mut Context,
        (parent, bank): (Option<ScopeId>, Option<BankSlot>),
        (name, request): (NameId, Request),
        (drawn, has_played): (Steering, bool),
    ) -> Option<SoundId> {
        let request = Request { offset: request.offset.map(tame), ..request };
        let id = self.add(cx, cx.banks.find(Kind::Sound, name, bank)?, request, parent, Cause::RESTORED)?;
        let [gain, pan, cents] = tame([drawn.gain, drawn.pan, drawn.cents]);
        let drawn = Steering { gain: gain.max(0.0), pan, cents, ..Steering::default() };
        self.change(cx.tree, id, |it| (it.drawn, it.has_played) = (drawn, has_played));
        Some(id)
    }

    /// The sound's ranges may have changed, and it keeps its place in them.
    pub fn restore_draws(&mut self, cx: &mut Context, id: SoundId, draws: [f32; 3]) {
        let ranges = cx.banks.drafts.ranges(self.sound(cx.banks, id));
        self.change(cx.tree, id, |it| it.set_draws(ranges, draws.map(|draw| bounded(draw, 0.0, 1.0))));
    }

    pub fn restore_voice(
        &self,
        cx: &mut Context,
        space: &Space,
        id: SoundId,
        sample: NameId,
        progress: Progress,
    ) -> Option<()> {
        let (bank, samples) = self.languages.samples_of(cx.banks, self.all[id].sound);
        let names = &cx.banks.get(bank).indexes.sample_names;
        let sound = self.sound(cx.banks, id);
        // A one-shot whose sample is gone goes on in another. A loop takes another from its start, when it begins.
        let stand_in = samples.first().filter(|_| self.all[id].repeat(sound) == Repeat::Once);
        let asset = |&(index, _): &(_, f32)| Asset { bank, index };
        let same = samples.iter().find(|it| names[it.0 as usize] == sample).map(asset);
        // A line ends in the language that it began in.
        let same = same.or_else(|| super::speech::recording(cx.banks, self.all[id].sound, sample));
        let sample = same.or(stand_in.map(asset))?;
        // A sound has one voice, and one that waits gets it when it starts.
        let has_room = cx.voices.of_sound(id).is_none() && !self.all[id].is_waiting();
        let voice = has_room.then(|| self.start_sample(cx, space, id, sample, Start::At(progress.position)))?.ok()?;
        cx.change_voice(voice, |voice| voice.resume(progress));
        cx.tree.set_markers_from(id, cx.tree[id].markers_from.map(|_| progress.position.div_ceil(FRAME) as u32));
        if !cx.tree[id].is_over() {
            self.languages.report_subtitle(cx, id, self.all[id].sound, Cause::RESTORED);
        }
        Some(())
    }

    #[cfg(feature = "explore")]
    pub fn fingerprint(
        &self,
        cx: ContextRef,
        id: SoundId,
        digest: &crate::conductor::digest::Digest,
        h: &mut impl std::hash::Hasher,
    ) {
        // No script can read the rest.
        let Instance {
            params,
            has_played,
            options,
            cause: _,
            sound: _,
            drawn: _,
            tuned: _,
            share: _,
            offset: _,
            flight: _,
            begun: _,
            draws: _,
        } = &self.all[id];
        let ends = cx.voices.of_sound(id).and_then(|voice| cx.voices[voice].voice.ends_at());
        std::hash::Hash::hash(&(ends.map(|frame| digest.frames(cx.clock.until(frame))), has_played, options.next), h);
        digest.params(params, |param| crate::conductor::address::Address::Sound(id, param), h);
    }
}
