//! The order in which buses are mixed.

use super::build::Node;

const DONE: usize = usize::MAX;

#[derive(Default)]
pub struct Order {
    /// The slots but the master's, each before all that it feeds.
    pub slots: Vec<usize>,
    /// Working memory: how many routes each bus still waits for.
    waiting: Vec<usize>,
}

impl Order {
    /// Fails with a slot that is in a cycle.
    pub fn new(nodes: &[Node]) -> Result<Self, usize> {
        let mut order = Self { slots: Vec::with_capacity(nodes.len()), waiting: vec![0; nodes.len()] };
        order.sort(nodes, false);
        let is_left = |slot: &usize| order.waiting[*slot] != DONE;
        let Some(mut slot) = (0..nodes.len()).find(is_left) else { return Ok(order) };
        // It may only lie downstream of a cycle. Going upstream for long enough ends inside one.
        for _ in nodes {
            let feeds = |from: &usize| nodes[*from].routes.iter().any(|route| route.to == slot);
            slot = (0..nodes.len()).filter(is_left).find(feeds).unwrap_or(slot);
        }
        Err(slot)
    }

    /// Makes way for the routes that are fading out too, unless they and the new ones form a cycle.
    pub fn admit_leaving(&mut self, nodes: &[Node]) {
        if nodes.iter().flat_map(|node| &node.routes).any(|route| route.is_leaving) {
            self.sort(nodes, true);
            if self.slots.len() + 1 < nodes.len() {
                self.sort(nodes, false);
            }
        }
    }

    /// Of the buses that wait for no other, the highest slot goes first, as it does with no rack.
    fn sort(&mut self, nodes: &[Node], with_leaving: bool) {
        let routes = |slot: usize| nodes[slot].routes.iter().filter(|route| with_leaving || !route.is_leaving);
        self.slots.clear();
        self.waiting.fill(0);
        (0..nodes.len()).flat_map(routes).for_each(|route| self.waiting[route.to] += 1);
        while let Some(slot) = self.waiting.iter().rposition(|&count| count == 0) {
            self.waiting[slot] = DONE;
            routes(slot).for_each(|route| self.waiting[route.to] -= 1);
            self.slots.extend((slot > 0).then_some(slot));
        }
    }
}
