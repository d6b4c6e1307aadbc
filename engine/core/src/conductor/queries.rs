//! What can be read of a conductor. Nothing here allocates.

use super::Conductor;
use super::address::{Cell, Home};
use super::ids::{PlayerId, ScopeId};
use super::music::{Part, Players};
use super::params::decibels_to_gain;
use super::view::{Counts, PlayerView, SongView, SoundPlace, SoundView, VoiceView};
use super::voices::Role;
use crate::link::{BASE_SLOT, Linked};
use crate::voice::Channel;
use dalsegno_format::bank::Param;
use dalsegno_format::command::{Cue, Subject};
use dalsegno_format::name::NameId;
use dalsegno_format::run::{BankSlot, Position};
use dalsegno_format::view::{BusGains, Gains};

impl Conductor {
    /// The loaded banks, oldest first.
    pub fn banks(&self) -> impl Iterator<Item = &Linked> {
        self.banks.loaded()
    }

    /// What scripts see of a global register.
    pub fn register(&self, name: NameId) -> Option<u8> {
        let registers = &self.state.registers;
        registers.global_slot(name).map(|slot| registers.read(Cell::Global(slot)))
    }

    /// The same for every global register, in order of id.
    pub fn registers(&self) -> impl Iterator<Item = (NameId, u8)> {
        self.state.registers.view()
    }

    /// Differs whenever [`Self::registers`] might.
    pub fn registers_revision(&self) -> u64 {
        self.state.registers.revision()
    }

    /// A local register of the emitter of that name, or else of the newest sound of that name.
    pub fn local_register(&self, of: NameId, register: NameId) -> Option<u8> {
        let (tree, registers) = (&self.state.tree, &self.state.registers);
        let newest = || tree.sounds().iter().filter(|(_, it)| it.name == of).max_by_key(|(_, it)| it.serial);
        let home =
            self.state.space.emitters.find(of).map(Home::Emitter).or_else(|| Some(tree.home_of(newest()?.0.into())))?;
        Some(registers.read(Cell::Local(home, registers.local_slot(register)?)))
    }

    /// Every bus, with its slot.
    pub fn buses(&self) -> impl Iterator<Item = (NameId, u16)> {
        self.banks.buses().names()
    }

    /// The name of the bus in a slot.
    pub fn bus_name(&self, slot: u16) -> NameId {
        self.banks.buses().get(slot).name.unwrap_or_default()
    }

    /// The snapshots in force, lowest first, each with its weight from 0 to 1.
    pub fn snapshots(&self) -> &[(NameId, f32)] {
        self.state.desk.snapshots().view()
    }

    /// How much is playing.
    pub fn counts(&self) -> Counts {
        let (tree, voices) = (&self.state.tree, &self.state.voices);
        let (audible, notes) = (voices.audible().len(), self.state.playbacks.count_notes());
        let (sounds, players) = (tree.sounds().len(), tree.players().len());
        Counts { audible, unheard: voices.len() - audible, limit: voices.limit(), sounds, players, notes }
    }

    /// The handles and names of all that stands still, by a pause of its own or above it. Some come more than once.
    pub fn paused(&self) -> impl Iterator<Item = Subject> {
        let (tree, buses) = (&self.state.tree, self.banks.buses());
        let scopes = tree.has_any_suspended().then(|| tree.scopes()).into_iter().flatten().map(|id| &tree[id]);
        let scopes = scopes.filter(|scope| scope.suspended && !scope.is_over()).flat_map(|scope| {
            let emitter = scope.emitter.map(|emitter| Subject::Name(self.state.space.emitters[emitter].name));
            [Some(Subject::Name(scope.name)), scope.handle.map(Subject::Handle), emitter].into_iter().flatten()
        });
        let buses = buses.names().filter(move |(_, slot)| tree.is_bus_paused(*slot, buses));
        scopes.chain(buses.map(|(name, _)| Subject::Name(name)))
    }

    /// Where `main` is, or else the oldest player.
    pub fn clock(&self) -> Option<PlayerView<'_>> {
        self.player(self.state.tree.lead_player()?)
    }

    /// The players that are playing a sequence.
    pub fn players(&self) -> impl Iterator<Item = PlayerView<'_>> {
        self.state.tree.players().iter().filter_map(|(id, _)| self.player(id))
    }

    /// The commands that are waiting for a beat.
    pub fn cues(&self) -> &[Cue] {
        self.state.cues.all()
    }

    /// Where each player that is playing a sequence stands, in brief.
    pub fn songs(&self) -> impl Iterator<Item = SongView> {
        let cx = self.state.context(&self.banks);
        cx.tree.players().iter().filter_map(move |(id, _)| Players::song(cx, &self.state.playbacks, id))
    }

    fn player(&self, id: PlayerId) -> Option<PlayerView<'_>> {
        self.state.players.view(self.state.context(&self.banks), &self.state.playbacks, id)
    }

    fn part(&self, player: &PlayerView, part: u8) -> Option<&Part> {
        let has_part = usize::from(part) < player.bank.sequences[player.sequence as usize].parts.len();
        has_part.then(|| self.state.playbacks.part(player.playback, part))
    }

    /// What scripts have set on one part of what a player plays, as they would read it.
    pub fn part_param(&self, player: &PlayerView, part: u8, param: Param) -> Option<f32> {
        self.part(player, part).map(|part| part.params.get(param).number() as f32)
    }

    /// The channel of one part of what a player plays.
    pub fn part_channel(&self, player: &PlayerView, part: u8) -> Option<&Channel> {
        self.part(player, part).map(|part| &part.channel)
    }

    /// The key that a note of that part would sound on now.
    pub fn sounding_key(&self, player: &PlayerView, part: u8, written: u8) -> u8 {
        self.part(player, part).map_or(written, |part| part.key_for(&self.banks, written % 128))
    }

    /// Whether that part has been silenced for auditioning.
    pub fn is_silenced(&self, player: &PlayerView, part: u8) -> bool {
        self.state.playbacks.is_silenced(self.state.tree[player.playback].name, part)
    }

    /// The emitters that have been placed, and where.
    pub fn emitters(&self) -> impl Iterator<Item = (NameId, [f32; 3])> {
        self.state.space.view()
    }

    /// Every voice.
    pub fn voices(&self) -> impl Iterator<Item = VoiceView<'_>> {
        self.state.voices.view(&self.banks, |scope| self.state.tree[scope].name)
    }

    /// Why one of them is as loud as it is.
    pub fn gains(&self, voice: &VoiceView) -> Gains {
        let (state, it) = (&self.state, self.state.voices.in_slot(voice.slot));
        let (mut gains, mut note) = (Gains::UNITY, None);
        match (it.scope, it.role.part()) {
            (ScopeId::Sound(id), _) => gains = state.sounds.gains(state.context(&self.banks), &state.space, id),
            (ScopeId::Playback(id), Some(index)) => {
                let (sequence, part) =
                    (self.banks.sequence(state.playbacks[id].sequence), state.playbacks.part(id, index));
                gains.source = decibels_to_gain(sequence.gain_of(index));
                if let Role::Note { instrument, zone, trim, .. } = it.role {
                    gains.source = trim;
                    note = Some((&voice.bank.instruments[instrument as usize].zones[usize::from(zone)], &part.channel));
                }
                (gains.script, gains.above) = (part.params.steering().gain, decibels_to_gain(sequence.gain));
                gains.game = f32::from(!state.playbacks.is_silenced(state.tree[id].name, index));
            }
            _ => {}
        }
        let [above, fade] = state.tree.gains_above(it.scope);
        it.voice.explain(Gains { above: gains.above * above, fade, ..gains }, note)
    }

    /// What each bus's gain is made of, in the order of [`Self::buses`].
    pub fn bus_gains(&self) -> impl Iterator<Item = BusGains> {
        self.buses().map(|bus| self.state.desk.gains(self.banks.buses(), bus))
    }

    /// The settings of effects and the sends that are not as their banks give them, by bus and name.
    pub fn moved_knobs(&self) -> impl Iterator<Item = (NameId, NameId, f32)> {
        self.buses().flat_map(|(bus, slot)| {
            let values = self.state.desk.knobs().values().iter().skip(self.banks.buses().get(slot).first_value);
            let moved = self.banks.knobs(slot).iter().zip(values).filter(|(knob, value)| knob.value != **value);
            moved.map(move |(knob, value)| (bus, knob.name.id(), *value))
        })
    }

    /// Where the first listener is.
    pub fn listener(&self) -> [f32; 3] {
        self.state.space.beside_listener([0.0; 3])
    }

    /// Where each sound that has a handle is, in the order of those.
    pub fn sound_places(&self) -> impl Iterator<Item = SoundPlace> {
        super::sounds::places(&self.state.sounds, self.state.context(&self.banks))
    }

    /// The slot of each imported sound that is playing unheard, and how far it has come. Passes of a loop may count.
    pub fn unheard_imports(&self) -> impl Iterator<Item = (BankSlot, Position)> {
        let (tree, voices, now) = (&self.state.tree, &self.state.voices, self.state.clock.now);
        let imports = tree.sounds().iter().filter(|(_, it)| it.bank > BASE_SLOT && !it.suspended);
        let unheard =
            imports.filter_map(|(id, _)| Some(&voices[voices.of_sound(id)?])).filter(|it| !it.voice.is_mixed());
        unheard.map(move |it| {
            let travel = it.voice.travel();
            (it.bank, travel.position.wrapping_add(travel.step.wrapping_mul(now.saturating_sub(travel.frame))))
        })
    }

    /// The last frame on which anything happened.
    pub fn last_change(&self) -> u64 {
        self.state.clock.synced
    }

    /// Every playing sound.
    pub fn sounds(&self) -> impl Iterator<Item = SoundView> {
        self.state.sounds.view(&self.state.tree, &self.state.space)
    }
}
