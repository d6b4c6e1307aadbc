//! Counts through every combination of the choices that a piece of code makes.

/// Counts through every series of choices, where an earlier choice may change which come after it.
#[derive(Default)]
pub struct Odometer {
    /// What was chosen, and out of how many.
    wheels: Vec<(u64, u64)>,
    next: usize,
}

impl Odometer {
    pub fn choose(&mut self, count: u64) -> u64 {
        if self.next == self.wheels.len() {
            self.wheels.push((0, count));
        }
        self.next += 1;
        self.wheels[self.next - 1].0
    }

    pub fn last_is_spent(&self) -> bool {
        self.wheels.last().is_none_or(|(chosen, count)| chosen + 1 == *count)
    }

    /// Moves on to the next series, if there is one.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while self.wheels.pop_if(|(chosen, count)| *chosen + 1 == *count).is_some() {}
        self.wheels.last_mut().map(|(chosen, _)| *chosen += 1).is_some()
    }
}
