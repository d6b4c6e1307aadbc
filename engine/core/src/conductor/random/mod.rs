//! Random choices. Each chooser draws from a stream of its own, so one more gunshot never changes the music.

#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;

use super::clock::Clock;
use super::restoring::Restoring;
use super::store::{Key, Lookup, Pool};
use dalsegno_format::bank::{Pick, Spread};
use dalsegno_format::name::NameId;
use dalsegno_format::save::{MAX_RECENT, Purpose, Record, Save};

/// One stream, and what its chooser remembers.
#[derive(Clone, Debug, PartialEq)]
pub struct Deck {
    id: (Purpose, NameId),
    seed: u64,
    /// Oldest first.
    recent: ArrayVec<u16, MAX_RECENT>,
    /// The frame before which its sound may not start again.
    cool_at: u64,
    used: u64,
}

#[derive(educe::Educe)]
#[educe(Clone)]
pub struct Random {
    seed: u64,
    uses: u64,
    all: Pool<(), Deck>,
    by_id: Lookup<(Purpose, NameId), Key<()>>,
    rehearsing: bool,
    /// What a rehearsal last drew from.
    copy: Option<Deck>,
}

/// The finaliser of SplitMix64.
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

impl Random {
    pub fn new(seed: u64, limit: usize) -> Self {
        let (all, by_id) = (Pool::new(limit.max(1)), Lookup::new(limit.max(1)));
        Self { seed, uses: 0, all, by_id, rehearsing: false, copy: None }
    }

    /// In a rehearsal, draws come from a copy of their deck, which will deal the same again.
    pub fn rehearse(&mut self, rehearsing: bool) {
        (self.rehearsing, self.copy) = (rehearsing, None);
    }

    /// The deck for one chooser. When there are too many, the one that has lain unused the longest is forgotten.
    pub fn deck(&mut self, purpose: Purpose, name: NameId) -> &mut Deck {
        let id = (purpose, name);
        if self.rehearsing {
            return self.copy_of(id);
        }
        self.uses = self.uses.wrapping_add(1);
        let key = self.by_id.get(id).unwrap_or_else(|| self.put(self.new_deck(id)));
        self.all[key].used = self.uses;
        &mut self.all[key]
    }

    #[cold]
    fn copy_of(&mut self, id: (Purpose, NameId)) -> &mut Deck {
        let real = || self.by_id.get(id).map_or_else(|| self.new_deck(id), |key| self.all[key].clone());
        let copy = self.copy.clone().filter(|copy| copy.id == id).unwrap_or_else(real);
        self.copy.insert(copy)
    }

    fn new_deck(&self, id @ (purpose, name): (Purpose, NameId)) -> Deck {
        // A deck that was forgotten must not deal the same again.
        let age = if self.all.spare() == 0 { self.uses } else { 0 };
        let seed = scramble(scramble(self.seed ^ age) ^ name.0).wrapping_add(purpose as u64);
        Deck { id, seed, recent: ArrayVec::new(), cool_at: 0, used: 0 }
    }

    fn put(&mut self, deck: Deck) -> Key<()> {
        let stalest = || self.all.iter().min_by_key(|(_, deck)| deck.used).map(|(key, _)| key);
        if let Some(old) = self.by_id.get(deck.id).or_else(|| (self.all.spare() == 0).then(stalest).flatten()) {
            self.by_id.remove(self.all[old].id);
            self.all.remove(old);
        }
        let id = deck.id;
        let key = self.all.insert(deck).unwrap_or_else(|| self.all.key_at(0));
        self.by_id.set(id, key);
        key
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
    }

    pub fn capture(&self, save: &mut Save, clock: &Clock) {
        // The seed is in the header.
        let Self { all, seed: _, uses: _, by_id: _, rehearsing: _, copy: _ } = self;
        for (_, &Deck { id: (purpose, name), seed, ref recent, cool_at, used: _ }) in all.iter() {
            save.push(&Record::Deck { purpose, name, seed, recent: recent.clone(), cooling: clock.until(cool_at) });
        }
    }

    pub fn restore(&mut self, record: Record, restoring: &Restoring) {
        if let Record::Deck { purpose, name, seed, recent, cooling } = record {
            self.put(Deck { id: (purpose, name), seed, recent, cool_at: restoring.frame_in(cooling), used: 0 });
        }
    }

    /// Forgets every deck but those of the choosers whose names are `kept`.
    pub fn clear(&mut self, kept: &dyn Fn(NameId) -> bool) {
        self.by_id.retain(|(_, name), key| {
            kept(name) || {
                self.all.remove(key);
                false
            }
        });
    }
}

impl Deck {
    pub fn is_cooling(&self, now: u64) -> bool {
        now < self.cool_at
    }

    pub fn cool_until(&mut self, frame: u64) {
        self.cool_at = frame;
    }

    /// From 0 up to but not including 1.
    pub fn fraction(&mut self) -> f64 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (scramble(self.seed) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn within(&mut self, [low, high]: Spread) -> f32 {
        low + (high - low) * self.fraction() as f32
    }

    /// From one bound to the other, inclusive.
    pub fn integer(&mut self, a: i32, b: i32) -> i32 {
        let count = f64::from(a.abs_diff(b)) + 1.0;
        (i64::from(a.min(b)) + (self.fraction() * count) as i64) as i32
    }

    /// One of `count` choices, of which there is at least one.
    pub fn pick(&mut self, how: Pick, count: usize, weight: impl Fn(usize) -> f32) -> usize {
        let remembered = match how {
            Pick::Random => 0,
            Pick::NoRepeat => (count / 2).min(MAX_RECENT),
            Pick::InOrder => 1,
        };
        self.recent.drain(..self.recent.len().saturating_sub(remembered));
        let choice = match how {
            Pick::InOrder => self.recent.last().map_or(0, |last| (usize::from(*last) + 1) % count),
            Pick::Random | Pick::NoRepeat => self.weighted(count, weight),
        };
        if remembered > 0 {
            self.recent.drain(..(self.recent.len() + 1).saturating_sub(remembered));
            self.recent.push(choice as u16);
        }
        choice
    }

    fn weighted(&mut self, count: usize, weight: impl Fn(usize) -> f32) -> usize {
        let mut barred = ArrayVec::<u16, MAX_RECENT>::new();
        self.recent.iter().for_each(|&choice| barred.insert(barred.partition_point(|&lower| lower < choice), choice));
        let allowed = || (0..count).filter(|choice| barred.binary_search(&(*choice as u16)).is_err());
        let mut left = self.fraction() * allowed().map(|choice| f64::from(weight(choice))).sum::<f64>();
        let reached = allowed().find(|choice| {
            left -= f64::from(weight(*choice));
            left < 0.0
        });
        reached.or_else(|| allowed().next_back()).unwrap_or(0)
    }
}
