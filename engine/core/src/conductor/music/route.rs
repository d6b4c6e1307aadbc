//! Working out a switch: what the transitions make of it, and where it enters.

use super::places::LastPlaces;
use super::playback::Opening;
use super::player::Waiting;
use super::timing::Timing;
use crate::conductor::banks::Banks;
use crate::conductor::cause::Cause;
use dalsegno_format::bank::{Bank, Entry, Grid, Index, Kind};
use dalsegno_format::command::Switch;
use dalsegno_format::name::NameId;
use dalsegno_format::run::BankSlot;
use dalsegno_format::save::Route;
use dalsegno_format::time::{Tick, Unit};

/// Fills in what a switch leaves out, from the first transition of `bank` that matches, and says which that is.
pub fn complete(switch: Switch, from: Option<NameId>, bank: &Bank, cause: Cause) -> (Waiting, Option<Index>) {
    let matches = |names: &[NameId], name| names.is_empty() || names.contains(&name);
    let mut transitions = bank.transitions.iter().zip(0..);
    let usual = from.and_then(|from| transitions.find(|(it, _)| matches(&it.from, from) && matches(&it.to, switch.to)));
    let (usual, index) = usual.unzip();
    let name_of = |index: Index| bank.sequences[index as usize].name.id();
    let entry = switch.at.or(usual.and_then(|it| it.at)).unwrap_or(Entry::Start);
    let plays = usual.and_then(|it| it.into).map_or(switch.to, name_of);
    let fade = |side: usize| switch.fades[side].or(switch.fade).or(usual.and_then(|it| it.fades[side].or(it.fade)));
    let waiting = Waiting {
        route: Route { plays, counts_as: switch.to, entry, beats_before: 0 },
        via: switch.via.or(usual.and_then(|it| it.via).map(name_of)),
        grid: switch.on.or(usual.and_then(|it| it.on)).unwrap_or(Grid::Every(1, Unit::Bar)),
        fade_out: fade(0),
        fade_in: fade(1),
        behind: None,
        cause,
    };
    (waiting, index)
}

/// Where a route enters its sequence, for a player of the bank `own` that comes `from` a tick of a playback.
pub fn opening(
    banks: &Banks,
    places: &LastPlaces,
    own: BankSlot,
    route: Route,
    from: Option<(Timing, Tick)>,
) -> Option<Opening> {
    let asset = banks.find(Kind::Sequence, route.plays, Some(own))?;
    Some(match (route.entry, from) {
        (Entry::Label(label), _) => match banks.get(asset.bank).label(asset.index, label) {
            Some(marker) => Opening { pc: marker.pc, ..Opening::at(banks, asset, marker.tick) },
            None => Opening::at(banks, asset, 0),
        },
        (Entry::Last, _) => match banks.get(asset.bank).label(asset.index, NameId::of(Entry::LAST)) {
            Some(marker) => Opening { pc: marker.pc, ..Opening::at(banks, asset, marker.tick) },
            None => Opening::at(
                banks,
                asset,
                places.get(route.plays).filter(|it| *it < banks.sequence(asset).end).unwrap_or(0),
            ),
        },
        (Entry::Same, Some((from, at))) => {
            let (old, new) = (&from.sequence.time, banks.sequence(asset));
            let beat = old.count_at(Unit::Beat, at);
            let beats = new.time.count_at(Unit::Beat, new.end - 1) + 1;
            let line = new.time.start_of(Unit::Beat, beat.wrapping_add(route.beats_before).max(0) % beats.max(1));
            let into_beat = i128::from(at - old.start_of(Unit::Beat, beat));
            let into_beat =
                into_beat * i128::from(new.time.meter_at(line).beat()) / i128::from(old.meter_at(at).beat());
            Opening::at(banks, asset, line + into_beat as Tick)
        }
        _ => Opening::at(banks, asset, 0),
    })
}

impl Waiting {
    /// What a switch comes to for a player of the bank `own` that is playing `from`.
    pub fn of(banks: &Banks, own: BankSlot, switch: Switch, from: NameId) -> Option<Self> {
        let to = banks.find(Kind::Sequence, switch.to, Some(own))?;
        Some(complete(switch, Some(from), banks.get(to.bank), Cause::NONE).0)
    }

    /// The route that it takes first, which is its transition's if it has one.
    pub fn first_route(&self) -> Route {
        self.via.map_or(self.route, |via| Route { plays: via, entry: Entry::Start, ..self.route })
    }

    /// Where that enters.
    pub fn opening(&self, banks: &Banks, places: &LastPlaces, own: BankSlot, from: (Timing, Tick)) -> Option<Opening> {
        opening(banks, places, own, self.first_route(), Some(from))
    }
}
