//! The operands of one statement.

use dalsegno_format::bank::{Duration, MAX_STACK, TimeUnit};

/// No code can break it: an empty one gives 0, and a full one drops what is pushed.
pub struct Stack {
    values: [i32; MAX_STACK],
    depth: usize,
}

impl Stack {
    pub const EMPTY: Self = Self { values: [0; MAX_STACK], depth: 0 };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.depth == 0
    }

    pub fn clear(&mut self) {
        self.depth = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, value: i32) {
        if let Some(free) = self.values.get_mut(self.depth) {
            (*free, self.depth) = (value, self.depth + 1);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> i32 {
        let Some(&top) = self.values.get(self.depth.wrapping_sub(1)) else { return 0 };
        self.depth -= 1;
        top
    }

    pub fn pop_time(&mut self, unit: TimeUnit) -> Duration {
        let denominator = self.pop();
        Duration { numerator: self.pop(), denominator, unit }
    }
}
