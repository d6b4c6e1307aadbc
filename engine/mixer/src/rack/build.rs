//! Turns a plan into chains and routes, and evens out their latency.

use dalsegno_format::bank::{EffectKind, Ps1Room};

use super::centre::Centre;
use super::chain::Chain;
use super::insert::Insert;
use super::plan::{BusPlan, EffectPlan};
use super::route::{Purpose, Route};
use crate::effects::{Effect, MAX_LATENCY};
use crate::lag::Lag;
use crate::layout::Layout;
use crate::settings::MixerSettings;
use crate::signal::{SENDS, Signal};

/// Routes of the rack before that can fade out on one bus. Any more are cut.
const LEAVING_ROUTES: usize = 8;

/// Why a rack cannot be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RackError {
    /// The bus in this slot would feed, or listen to, itself.
    Cycle(u16),
    /// There are effects, and the mixer was built without the feature `effects`.
    NoEffects,
}

impl std::fmt::Display for RackError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cycle(_) => "a bus would feed itself, by way of parents, sends or side-chains",
            Self::NoEffects => "a bus has effects, but the engine was built without `effects`",
        })
    }
}

impl std::error::Error for RackError {}

/// One bus's part of a rack.
pub struct Node {
    pub parent: usize,
    /// Holds back the voices that play on it, to meet what comes from other buses.
    pub lag: Option<Lag>,
    pub chain: Chain,
    /// If the layout has a centre and an LFE.
    pub centre: Option<Centre>,
    /// That of the chain.
    latency: usize,
    pub routes: Vec<Route>,
}

impl Node {
    #[inline]
    pub fn has_bass_ringing(&self) -> bool {
        self.centre.as_ref().is_some_and(Centre::rings)
    }

    pub fn is_lagging(&self) -> bool {
        self.lag.iter().chain(self.routes.iter().flat_map(|route| &route.lag)).any(|lag| lag.tail() > 0)
    }
}

#[cfg(feature = "effects")]
fn effect(plan: &EffectPlan, rate: u32, layout: Layout) -> Result<Box<dyn Effect>, RackError> {
    Ok(crate::inserts::build(plan.kind, plan.response, rate, layout))
}

#[cfg(not(feature = "effects"))]
fn effect(_: &EffectPlan, _: u32, _: Layout) -> Result<Box<dyn Effect>, RackError> {
    Err(RackError::NoEffects)
}

fn inserts(effects: &[EffectPlan], rate: u32, layout: Layout) -> Result<Vec<Insert>, RackError> {
    let mut inserts = Vec::new();
    for plan in effects {
        let built = effect(plan, rate, layout)?;
        inserts.push(Insert::built_in(plan, built, plan.sidechain.map(|_| Signal::new(layout.planes(), 0))));
    }
    Ok(inserts)
}

pub fn chain_of(effects: &[EffectPlan], rate: u32, layout: Layout) -> Result<Chain, RackError> {
    inserts(effects, rate, layout).map(Chain::new)
}

pub fn room(settings: &MixerSettings, preset: Option<Ps1Room>) -> Result<Chain, RackError> {
    let (name, first_value, sidechain, response) = Default::default();
    let plan = preset.map(|it| EffectPlan { name, kind: EffectKind::Ps1Reverb(it), first_value, sidechain, response });
    chain_of(plan.as_slice(), settings.rate, settings.layout)
}

/// A slot that is not in the plan is taken for the master's.
pub fn nodes(settings: &MixerSettings, buses: Vec<BusPlan>) -> Result<Box<[Node]>, RackError> {
    let (count, mut nodes, mut routes) = (buses.len(), Vec::new(), Vec::new());
    let slot = |slot: u16| if usize::from(slot) < count { usize::from(slot) } else { 0 };
    for (own, bus) in buses.into_iter().enumerate() {
        routes.extend((own > 0).then_some((own, slot(bus.parent), Purpose::Parent)));
        routes.extend(bus.sends.iter().map(|send| (own, slot(send.to), Purpose::Send(send.value))));
        for (index, effect) in bus.effects.iter().enumerate() {
            routes.extend(effect.sidechain.map(|from| (slot(from), own, Purpose::Key(index))));
        }
        let mut inserts = inserts(&bus.effects, settings.rate, settings.layout)?;
        let latency = bus.game.as_ref().map_or(0, |game| game.latency.min(MAX_LATENCY));
        inserts.extend(bus.game.map(|game| Insert::of_game(game, latency)));
        let parent = if own == 0 { 0 } else { slot(bus.parent) };
        let centre = settings.layout.has_centre().then(|| Centre::new(bus.centre, bus.lfe, settings.rate));
        nodes.push(Node { parent, lag: None, chain: Chain::new(inserts), centre, latency, routes: Vec::new() });
    }
    for (from, to, purpose) in routes {
        let level = f32::from(purpose == Purpose::Parent);
        nodes[from].routes.push(Route { to, purpose, is_leaving: false, level, lag: None });
    }
    nodes.iter_mut().for_each(|node| node.routes.reserve_exact(LEAVING_ROUTES));
    Ok(nodes.into())
}

/// Delays each way into a bus to match the slowest. Gives the latency of the master's output.
pub fn even_out(settings: &MixerSettings, nodes: &mut [Node], order: &[usize]) -> usize {
    let (planes, mut arrivals) = (settings.layout.planes() + SENDS, vec![0; nodes.len()]);
    for &slot in order {
        for route in &nodes[slot].routes {
            arrivals[route.to] = usize::max(arrivals[route.to], arrivals[slot] + nodes[slot].latency);
        }
    }
    for (node, &arrival) in nodes.iter_mut().zip(&arrivals) {
        node.lag = Lag::new(arrival, planes);
        for route in &mut node.routes {
            route.lag = Lag::new(arrivals[route.to] - arrival - node.latency, planes);
        }
    }
    nodes.first().map_or(0, |master| arrivals[0] + master.latency)
}
