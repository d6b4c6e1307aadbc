//! Players: opening them, finding them, and what their scripts carry from one sequence to the next.

use arrayvec::ArrayVec;

use super::Lines;
use super::playback::Opening;
use super::switch::Waiting;
use crate::conductor::banks::Asset;
use crate::conductor::commands::Asker;
use crate::conductor::motion::Aim;
use crate::conductor::scope::{Life, Owner, Scope};
use crate::conductor::script::frames_for;
use crate::conductor::step::{Cause, Step};
use crate::conductor::store::Key;
use crate::conductor::targets::Params;
use dalsegno_format::bank::{Grid, Index, Kind, Target};
use dalsegno_format::event::EventKind;
use dalsegno_format::name::NameId;
use dalsegno_format::time::SECOND;

/// Different settings of parts that a player's script keeps in force. Past that, the oldest is forgotten.
pub(in crate::conductor) const MAX_STANDING: usize = 64;

#[derive(Clone, Debug)]
pub(in crate::conductor) struct Player {
    pub scope: Scope,
    pub current: Option<Key>,
    pub plan: Plan,
    /// It has been started, and waits for this grid of its starter's music.
    pub awaiting: Option<(Grid, Cause)>,
    pub waiting: Option<Waiting>,
    /// The lines of the playbacks that it has left on this frame.
    pub passed: Lines,
    /// What its script has set, oldest first.
    pub standing: ArrayVec<(Target, f64), MAX_STANDING>,
    /// Changes of sequence and wraps in one quantum, and which quantum that is.
    pub hops: (u32, u64),
}

/// What a player starts with, in its own bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::conductor) struct Plan {
    pub bank: u8,
    pub first: Option<Index>,
    pub script: Option<Index>,
}

impl Plan {
    fn first(self) -> Option<Asset> {
        self.first.map(|index| Asset { bank: self.bank, index })
    }
}

impl Player {
    pub fn shut(&mut self) {
        (self.current, self.awaiting, self.waiting) = (None, None, None);
    }

    pub fn standing_value(&self, target: Target) -> f64 {
        let usual = if let Target::Parts(_, param) = target { Params::default()[param].into() } else { 100.0 };
        self.standing.iter().find(|it| it.0 == target).map_or(usual, |it| it.1)
    }

    pub fn set_standing(&mut self, target: Target, value: f64) {
        self.standing.iter_mut().filter(|it| it.0 == target).for_each(|it| it.1 = value);
    }
}

impl Step<'_> {
    pub fn running_player(&self, name: NameId) -> Option<Key> {
        let mut players = self.state.players.iter();
        players.find(|(_, player)| player.scope.name == name && player.scope.life == Life::Live).map(|(key, _)| key)
    }

    /// The player that the game means when it names none: `main`, or else the oldest.
    pub fn lead_player(&self) -> Option<Key> {
        self.state.lead_player()
    }

    /// The playback whose grid and parts a scope's script follows.
    pub fn music_of(&self, owner: Owner) -> Option<Key> {
        self.own_music(owner).or_else(|| match owner {
            Owner::Sound(_) => self.grid_of(None),
            _ => None,
        })
    }

    /// Like [`Self::music_of`], but never music that the scope is no part of.
    pub fn own_music(&self, owner: Owner) -> Option<Key> {
        for above in self.state.lineage(Some(owner)) {
            match above {
                Owner::Playback(key) if above == owner => return Some(key),
                Owner::Player(key) => return self.state.players[key].current,
                _ => {}
            }
        }
        None
    }

    /// The playback whose beats and bars a script, or else the game, counts in.
    pub fn grid_of(&self, owner: Option<Owner>) -> Option<Key> {
        owner.map_or_else(|| self.state.players[self.lead_player()?].current, |owner| self.music_of(owner))
    }

    /// The player that a script's `switch` and `call` act on.
    pub fn player_commanded_by(&self, owner: Owner) -> Option<Key> {
        match owner {
            Owner::Player(key) => Some(key),
            Owner::Playback(key) => Some(&self.state.playbacks[key]).filter(|it| it.is_in_play()).map(|it| it.player),
            Owner::Sound(_) => self.music_of(owner).map(|key| self.state.playbacks[key].player),
        }
    }

    /// The player for the game's `switch` or `call`, which is opened if it is not running.
    pub fn player_for_game(&mut self, name: Option<NameId>, sequence: NameId) -> Option<Key> {
        let running = name.map_or_else(|| self.lead_player(), |name| self.running_player(name));
        running.or_else(|| {
            let name = name.unwrap_or(NameId::MAIN);
            let Some(asset) = self.banks.find(Kind::Sequence, sequence, None) else {
                self.tell_unknown("sequence", sequence, None, Cause::GAME);
                return None;
            };
            let declared = self.banks.find(Kind::Player, name, None).and_then(|_| self.plan_of(name, None));
            let plan = Plan { first: None, ..declared.unwrap_or(Plan { bank: asset.bank, first: None, script: None }) };
            let key = self.new_player(name, plan, Asker::GAME)?;
            self.attach_script(Owner::Player(key), plan.script);
            Some(key)
        })
    }

    /// The player that a name opens: one that is declared, or else one for the sequence of that name.
    pub fn plan_of(&self, name: NameId, own: Option<u8>) -> Option<Plan> {
        let declared = self.banks.find(Kind::Player, name, own).map(|Asset { bank, index }| {
            let player = &self.banks.get(bank).players[index as usize];
            Plan { bank, first: player.sequence, script: player.script }
        });
        let sequence = || self.banks.find(Kind::Sequence, name, own);
        declared.or_else(|| sequence().map(|it| Plan { bank: it.bank, first: Some(it.index), script: None }))
    }

    pub fn new_player(&mut self, name: NameId, plan: Plan, asker: Asker) -> Option<Key> {
        let key = self.state.new_scope(name, plan.bank, asker.owner, None).and_then(|scope| {
            let (current, awaiting, waiting, passed, standing, hops) = Default::default();
            self.state.players.insert(Player { scope, current, plan, awaiting, waiting, passed, standing, hops })
        });
        match key {
            Some(key) => self.state.plant(Owner::Player(key)),
            None => self.tell_full("players", asker.owner, asker.cause),
        }
        key
    }

    pub fn start(&mut self, name: NameId, grid: Grid, asker: Asker) {
        // One whose script has outlived its music starts afresh.
        let is_silent =
            |player: &Player| player.current.is_none() && player.awaiting.is_none() && player.plan.first.is_some();
        match self.running_player(name) {
            Some(key) if is_silent(&self.state.players[key]) && asker.owner != Some(Owner::Player(key)) => {
                self.finish(Owner::Player(key), asker.cause);
            }
            Some(_) => return,
            None => {}
        }
        let Some(plan) = self.plan_of(name, asker.owner.map(|owner| self.state.scope(owner).bank)) else {
            return self.tell_unknown("player or sequence", name, asker.owner, asker.cause);
        };
        if let Some(key) = self.new_player(name, plan, asker) {
            self.state.players[key].awaiting = Some((grid, asker.cause));
            self.begin_if_due(key);
        }
    }

    /// The music that a player waits for before it starts.
    fn leader_of(&self, key: Key) -> Option<Key> {
        let starter = self.state.players[key].scope.parent;
        let oldest =
            || self.state.players.iter().filter(|(_, it)| it.current.is_some()).min_by_key(|it| it.1.scope.serial);
        let leader = self.grid_of(starter).or_else(|| oldest().filter(|_| starter.is_none())?.1.current);
        leader.filter(|leader| self.state.playbacks[*leader].scope.life != Life::Over)
    }

    /// The length of a sequence's pickup on the clock of the music that it is to join.
    pub(super) fn lead_of(&self, sequence: Asset, leader: Key, tempo: f64) -> i128 {
        let map = &self.banks.sequence(sequence).time;
        let own_pace = libm::round(tempo * 1e4) as i128;
        let leader_pace = self.state.playbacks[leader].pace / (SECOND / 1_000_000);
        map.time_at(map.origin()) * i128::from(self.state.rate) / own_pace * leader_pace
    }

    fn lead_at_start(&self, key: Key, leader: Key) -> i128 {
        let Player { scope, plan, .. } = &self.state.players[key];
        let inherited = if scope.parent.is_some() { self.state.playbacks[leader].tempo.into() } else { 100.0 };
        plan.first().map_or(0, |first| self.lead_of(first, leader, inherited))
    }

    pub(super) fn begin_if_due(&mut self, key: Key) {
        let Some((grid, cause)) = self.state.players[key].awaiting else { return };
        let late = match self.leader_of(key) {
            Some(leader) => self.lateness_on(leader, grid, self.lead_at_start(key, leader)),
            None => Some(super::HALF_FRAME),
        };
        let Some(late) = late else { return };
        let player = &mut self.state.players[key];
        let plan = player.plan;
        player.awaiting = None;
        self.attach_script(Owner::Player(key), plan.script);
        if let Some(first) = plan.first() {
            self.open(key, &Opening { late, ..self.opening(first, 0) }, cause);
        }
        self.state.doubt(Owner::Player(key));
    }

    /// The wait for a start or a switch that comes before its grid line, because of a pickup.
    pub(super) fn frames_to_pickup(&self, key: Key) -> Option<u64> {
        let (leader, grid, lead) = match self.state.players[key].awaiting {
            Some((grid, _)) => self.leader_of(key).map(|leader| (leader, grid, self.lead_at_start(key, leader)))?,
            None => self.next_change(key).map(|change| (change.from, change.grid, change.lead))?,
        };
        let playback = &self.state.playbacks[leader];
        (lead > 0 && !playback.rests())
            .then(|| self.time_to_lead_in(leader, grid, lead))?
            .map(|wait| frames_for(wait, playback.pace))
    }

    /// Starts a playback and makes it the player's current one.
    pub(super) fn open(&mut self, player: Key, opening: &Opening, cause: Cause) -> Option<Key> {
        let Some(key) = self.new_playback(player, opening) else {
            self.tell_full("playing sequences", Some(Owner::Player(player)), cause);
            return None;
        };
        self.attach_script(Owner::Playback(key), self.sequence_of(key).script);
        self.make_current(player, Some(key));
        let name = self.state.playbacks[key].scope.name;
        self.tell(EventKind::SequenceStart { name }, Some(Owner::Playback(key)), cause);
        self.apply_standing(player, key);
        Some(key)
    }

    pub(super) fn make_current(&mut self, key: Key, playback: Option<Key>) {
        let state = &mut *self.state;
        let player = &mut state.players[key];
        if let Some(old) = std::mem::replace(&mut player.current, playback) {
            player.passed.merge(&state.playbacks[old].lines);
        }
        if let Some(playback) = playback {
            // Players that this one started follow the new tempo.
            state.set_tempo(playback, state.playbacks[playback].tempo);
        }
        state.changed |= dalsegno_format::bank::Reads::POSITION;
        state.unsettled = true;
        state.doubt(Owner::Player(key));
    }

    /// Makes a target the newest of those that stand.
    pub fn renew_standing(&mut self, player: Key, target: Target, present: Option<f64>) {
        let player = &mut self.state.players[player];
        let value = present.unwrap_or_else(|| player.standing_value(target));
        player.standing.retain(|it| it.0 != target);
        player.standing.drain(..(player.standing.len() + 1).saturating_sub(MAX_STANDING));
        player.standing.push((target, value));
    }

    fn apply_standing(&mut self, player: Key, playback: Key) {
        let Some(script) = self.state.players[player].scope.script else { return };
        for (target, value) in self.state.players[player].standing.clone() {
            let drive = self.state.motion_on(Aim::Standing(player, target)).map(|at| self.state.motions[at].drive);
            for aim in self.aims_in(playback, script, target) {
                self.write(aim, value, None, Cause::NONE);
                match drive {
                    Some(drive) => _ = self.set_moving(aim, drive),
                    None => self.state.still(aim),
                }
            }
        }
    }

    /// Whether a player has nothing to play and nothing left that could give it something.
    pub fn player_is_spent(&self, key: Key) -> bool {
        let (state, player) = (&*self.state, &self.state.players[key]);
        let listens = |script| self.banks.script_index(state.scripts[script].code).listens;
        let has_live_child = || state.children(Owner::Player(key)).any(|child| state.scope(child).life != Life::Over);
        player.current.is_none()
            && player.awaiting.is_none()
            && player.waiting.is_none()
            && !player.scope.script.is_some_and(|script| listens(script) || state.script_is_busy(script))
            && !(player.plan.first.is_none() && has_live_child())
    }

    pub fn player_is_endless(&self, key: Key) -> bool {
        let player = &self.state.players[key];

        let sequence = player.current.map(|key| self.state.playbacks[key].asset()).or(player.plan.first());
        let goes_round = |asset: Asset| {
            let sequence = self.banks.sequence(asset);
            sequence.looped
                || sequence.script.is_some_and(|index| self.banks.script_index(Asset { index, ..asset }).repeats)
        };
        player.plan.script.is_some() || sequence.is_some_and(goes_round)
    }
}

impl crate::conductor::state::State {
    pub fn lead_player(&self) -> Option<Key> {
        let (main, live) = (NameId::MAIN, self.players.iter().filter(|(_, it)| it.scope.life == Life::Live));
        live.min_by_key(|(_, player)| (player.scope.name != main, player.scope.serial)).map(|(key, _)| key)
    }
}
