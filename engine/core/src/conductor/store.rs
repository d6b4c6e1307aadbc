//! Collections whose room is set aside when they are made. A full one refuses; none ever grows or frees.
//!
//! A clone keeps the limit but not the room, so it is cheap to make and allocates as it grows.

use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A list with a limit.
#[derive(Clone, Debug)]
pub(super) struct Bounded<T> {
    items: Vec<T>,
    limit: usize,
}

impl<T> Bounded<T> {
    pub fn new(limit: usize) -> Self {
        Self { items: Vec::with_capacity(limit), limit }
    }

    pub fn room(&self) -> usize {
        self.limit - self.items.len()
    }

    /// Whether there was room.
    #[inline(always)]
    pub fn push(&mut self, item: T) -> bool {
        let fits = self.room() > 0;
        if fits {
            self.items.push(item);
        }
        fits
    }

    /// Whether there was room.
    pub fn insert(&mut self, at: usize, item: T) -> bool {
        let fits = self.room() > 0;
        if fits {
            self.items.insert(at, item);
        }
        fits
    }

    pub fn pop(&mut self) -> Option<T> {
        self.items.pop()
    }

    pub fn remove(&mut self, at: usize) -> T {
        self.items.remove(at)
    }

    pub fn swap_remove(&mut self, at: usize) -> T {
        self.items.swap_remove(at)
    }

    pub fn retain(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.items.retain_mut(keep);
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }
}

impl<T> Deref for Bounded<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Bounded<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

/// Names one occupant of one slot of a [`Pool`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub slot: u32,
    generation: u32,
}

/// Slots that are used again. A removed value stays until it is overwritten, so indexing never fails.
#[derive(Clone, Debug)]
pub(super) struct Pool<T> {
    values: Bounded<T>,
    /// Odd while the slot is occupied.
    generations: Bounded<u32>,
    free: Bounded<u32>,
}

impl<T> Pool<T> {
    pub fn new(limit: usize) -> Self {
        Self { values: Bounded::new(limit), generations: Bounded::new(limit), free: Bounded::new(limit) }
    }

    pub fn len(&self) -> usize {
        self.values.len() - self.free.len()
    }

    pub fn room(&self) -> usize {
        self.values.room() + self.free.len()
    }

    /// The key that the next value will get.
    pub fn next_key(&self) -> Key {
        match self.free.last() {
            Some(&slot) => Key { slot, generation: self.generations[slot as usize].wrapping_add(1) },
            None => Key { slot: self.values.len() as u32, generation: 1 },
        }
    }

    /// Inlined, so that a large value is built in its slot and not copied there.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Option<Key> {
        let slot = match self.free.pop() {
            Some(slot) => {
                self.values[slot as usize] = value;
                slot
            }
            None => (self.values.push(value) && self.generations.push(0)).then(|| self.values.len() as u32 - 1)?,
        };
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
        Some(Key { slot, generation: *generation })
    }

    pub fn remove(&mut self, key: Key) {
        if self.has(key) {
            self.generations[key.slot as usize] = key.generation.wrapping_add(1);
            self.free.push(key.slot);
        }
    }

    pub fn has(&self, key: Key) -> bool {
        key.generation % 2 == 1 && self.generations[key.slot as usize] == key.generation
    }

    /// The key of whatever is in a slot that has been used.
    pub fn key_at(&self, slot: u32) -> Key {
        Key { slot, generation: self.generations[slot as usize] }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        let keys = self.generations.iter().zip(0..).map(|(&generation, slot)| Key { slot, generation });
        keys.zip(self.values.iter()).filter(|(key, _)| key.generation % 2 == 1)
    }
}

impl<T> Index<Key> for Pool<T> {
    type Output = T;

    fn index(&self, key: Key) -> &T {
        &self.values[key.slot as usize]
    }
}

impl<T> IndexMut<Key> for Pool<T> {
    fn index_mut(&mut self, key: Key) -> &mut T {
        &mut self.values[key.slot as usize]
    }
}

/// Walks a pool without borrowing it, so that the walker may change it.
#[derive(Default)]
pub(super) struct Walk(usize);

impl Walk {
    pub fn next<T>(&mut self, pool: &Pool<T>) -> Option<Key> {
        self.0 += pool.generations[self.0..].iter().position(|generation| generation % 2 == 1)? + 1;
        Some(pool.key_at(self.0 as u32 - 1))
    }
}

/// A sorted table.
#[derive(Clone, Debug)]
pub(super) struct Lookup<K, V>(Bounded<(K, V)>);

impl<K: Ord + Copy, V: Copy> Lookup<K, V> {
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit))
    }

    fn search(&self, key: K) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |entry| entry.0)
    }

    pub fn get(&self, key: K) -> Option<V> {
        self.search(key).ok().map(|at| self.0[at].1)
    }

    pub fn set(&mut self, key: K, value: V) {
        match self.search(key) {
            Ok(at) => self.0[at].1 = value,
            Err(at) if at == self.0.len() => _ = self.0.push((key, value)),
            Err(at) => _ = self.0.insert(at, (key, value)),
        }
    }

    pub fn remove(&mut self, key: K) {
        if let Ok(at) = self.search(key) {
            self.0.remove(at);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn first(&self) -> Option<K> {
        self.0.first().map(|entry| entry.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, V)> {
        self.0.iter().copied()
    }
}
