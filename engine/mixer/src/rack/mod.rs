//! The buses' effects and the routes between them, which are built off the audio thread and swapped in whole.

mod build;
mod centre;
mod chain;
mod insert;
mod order;
mod plan;
mod route;

pub use self::build::{RackError, chain_of};
pub use self::chain::Chain;
pub use self::plan::{BusPlan, EffectPlan, GamePlan, RackPlan, SendPlan};
pub use self::route::Purpose;
use self::route::Route;
use crate::lag::Lag;
use crate::settings::MixerSettings;

/// The effects and sends of all of a mixer's buses. Make and drop it off the audio thread.
#[derive(Default)]
pub struct Rack {
    /// By slot.
    pub(crate) nodes: Box<[build::Node]>,
    pub(crate) order: order::Order,
    /// What stands in for the shared room.
    pub(crate) room: Chain,
    pub(crate) has_room: bool,
    /// Frames by which the master's output is late.
    pub(crate) latency: usize,
    /// The rack before, until it is sent away to be freed.
    older: Option<Box<Rack>>,
}

impl Rack {
    /// Builds the effects, and works out in what order the buses are mixed and how long each must wait for the others.
    pub fn new(settings: &MixerSettings, mut plan: RackPlan) -> Result<Box<Self>, RackError> {
        plan.buses.truncate(settings.buses);
        let room = build::room(settings, plan.ps1_room)?;
        let mut nodes = build::nodes(settings, plan.buses)?;
        let order = order::Order::new(&nodes).map_err(|slot| RackError::Cycle(slot as u16))?;
        let latency = build::even_out(settings, &mut nodes, &order.slots);
        Ok(Box::new(Self { nodes, order, room, has_room: plan.ps1_room.is_some(), latency, older: None }))
    }

    /// Takes over whatever can go on sounding from the rack before.
    pub(crate) fn follow(&mut self, mut old: Box<Self>) {
        self.room.carry_on(&mut old.room);
        let count = self.nodes.len();
        for (node, old) in self.nodes.iter_mut().zip(&mut old.nodes) {
            node.chain.carry_on(&mut old.chain);
            node.centre.iter_mut().zip(&old.centre).for_each(|(centre, old)| centre.carry_on(old));
            Lag::carry_on(&mut node.lag, &mut old.lag);
            node.routes.iter_mut().for_each(|route| route.level = 0.0);
            for old in old.routes.iter_mut().filter(|old| old.to < count) {
                if let Some(route) = node.routes.iter_mut().find(|route| route.is_like(old)) {
                    route.level = old.level;
                    Lag::carry_on(&mut route.lag, &mut old.lag);
                } else if !matches!(old.purpose, Purpose::Key(_)) && node.routes.len() < node.routes.capacity() {
                    node.routes.push(Route { is_leaving: true, lag: None, ..*old });
                }
            }
        }
        self.order.admit_leaving(&self.nodes);
        self.older = Some(old);
    }

    /// The racks before, once nothing of them is heard.
    #[inline]
    pub(crate) fn take_older(&mut self) -> Option<Box<Self>> {
        let old = self.older.as_mut()?;
        if self.room.is_fading() || self.nodes.iter().any(|node| node.chain.is_fading()) {
            return None;
        }
        self.room.give_back(&mut old.room);
        self.nodes.iter_mut().zip(&mut old.nodes).for_each(|(node, old)| node.chain.give_back(&mut old.chain));
        self.older.take()
    }

    /// Whether anything in it will still sound with no more input.
    pub(crate) fn rings(&self) -> bool {
        self.room.rings()
            || self.nodes.iter().any(|node| node.chain.rings() || node.is_lagging() || node.has_bass_ringing())
    }
}

impl Drop for Rack {
    /// One at a time, since thousands may have been installed with no quantum between them.
    fn drop(&mut self) {
        while let Some(mut old) = self.older.take() {
            self.older = old.older.take();
        }
    }
}

impl std::fmt::Debug for Rack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rack").field("order", &self.order.slots).finish_non_exhaustive()
    }
}
