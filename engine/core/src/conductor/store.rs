//! Collections whose memory is set aside when they are made. A full one refuses; none ever grows or frees.
//!
//! A clone keeps the limit but not the memory, so it is cheap to make and allocates as it grows. `clone_from` keeps
//! the memory, so the audio thread can copy a conductor. The standard derive would not pass that on to fields, which
//! is why whatever holds one of these derives its `Clone` with `educe`.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A list with a limit.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct Bounded<T> {
    items: Vec<T>,
    limit: usize,
}

impl<T> Bounded<T> {
    pub fn new(limit: usize) -> Self {
        Self { items: Vec::with_capacity(limit), limit }
    }

    pub fn spare(&self) -> usize {
        self.limit - self.items.len()
    }

    /// Whether it fitted.
    #[inline(always)]
    pub fn push(&mut self, item: T) -> bool {
        let fits = self.spare() > 0;
        if fits {
            self.items.push(item);
        }
        fits
    }

    /// Whether it fitted.
    pub fn insert(&mut self, at: usize, item: T) -> bool {
        let fits = self.spare() > 0;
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

impl<T: Clone> Bounded<T> {
    /// Sets an item that may lie past the end, but not past the limit. A gap is filled with copies.
    #[inline(always)]
    fn put(&mut self, at: usize, item: T) {
        match self.items.get_mut(at) {
            Some(slot) => *slot = item,
            None => self.items.resize((at + 1).min(self.limit), item),
        }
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

/// A stable sort that allocates nothing, is quick on what is nearly in order, and adds little code for each type.
pub fn sort_by_key<T>(items: &mut [T], key: impl Fn(&T) -> u64) {
    for next in 1..items.len() {
        let own = key(&items[next]);
        if key(&items[next - 1]) > own {
            let place = items[..next].partition_point(|item| key(item) <= own);
            (place..next).rev().for_each(|at| items.swap(at, at + 1));
        }
    }
}

/// Names one occupant of one slot of a [`Pool`]. `K` keeps the keys of different pools apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key<K> {
    slot: u32,
    generation: u32,
    pool: PhantomData<K>,
}

impl<K> Key<K> {
    fn new(slot: u32, generation: u32) -> Self {
        Self { slot, generation, pool: PhantomData }
    }

    pub fn slot(self) -> u32 {
        self.slot
    }
}

/// Slots that are used again. A removed value stays until it is overwritten, so indexing never fails.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct Pool<K, T> {
    values: Bounded<T>,
    /// Odd while the slot is occupied.
    generations: Bounded<u32>,
    free: Bounded<u32>,
    keys: PhantomData<K>,
}

impl<K: Copy, T> Pool<K, T> {
    pub fn new(limit: usize) -> Self {
        let (generations, free) = (Bounded::new(limit), Bounded::new(limit));
        Self { values: Bounded::new(limit), generations, free, keys: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.generations.len() - self.free.len()
    }

    pub fn spare(&self) -> usize {
        self.generations.spare() + self.free.len()
    }

    /// The key that the next value will get.
    pub fn next_key(&self) -> Key<K> {
        match self.free.last() {
            Some(&slot) => Key::new(slot, self.generations[slot as usize].wrapping_add(1)),
            None => Key::new(self.generations.len() as u32, 1),
        }
    }

    /// Inlined, so that a large value is built in its slot and not copied there.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Option<Key<K>>
    where
        T: Clone,
    {
        let slot = self.free.pop().or_else(|| self.generations.push(0).then(|| self.generations.len() as u32 - 1))?;
        self.values.put(slot as usize, value);
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
        Some(Key::new(slot, *generation))
    }

    pub fn remove(&mut self, key: Key<K>) {
        if self.has(key) {
            self.generations[key.slot as usize] = key.generation.wrapping_add(1);
            self.free.push(key.slot);
        }
    }

    /// The slots that have been used and are free. The last is taken first.
    pub fn free_slots(&self) -> &[u32] {
        &self.free
    }

    /// Has the free slots taken lowest first, as in a new pool.
    pub fn sort_free_slots(&mut self) {
        sort_by_key(&mut self.free, |slot| u64::from(!slot));
    }

    /// Has the next value take this slot, if there is one and it is free.
    pub fn prefer(&mut self, slot: u32) {
        while self.generations.len() <= slot as usize && self.generations.push(0) {
            self.free.insert(0, self.generations.len() as u32 - 1);
        }
        // A save lists the free slots in this list's own order, so each is then the first.
        if let Some(at) = self.free.iter().position(|free| *free == slot) {
            self.free.remove(at);
            self.free.push(slot);
        }
    }

    pub fn has(&self, key: Key<K>) -> bool {
        key.generation % 2 == 1 && self.generations[key.slot as usize] == key.generation
    }

    /// The key of whatever is in a slot that has been used.
    pub fn key_at(&self, slot: u32) -> Key<K> {
        Key::new(slot, self.generations[slot as usize])
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key<K>, &T)> {
        let keys = self.generations.iter().zip(0..).map(|(&generation, slot)| Key::new(slot, generation));
        keys.zip(self.values.iter()).filter(|(key, _)| key.generation % 2 == 1)
    }
}

impl<K, T> Index<Key<K>> for Pool<K, T> {
    type Output = T;

    fn index(&self, key: Key<K>) -> &T {
        &self.values[key.slot as usize]
    }
}

impl<K, T> IndexMut<Key<K>> for Pool<K, T> {
    fn index_mut(&mut self, key: Key<K>) -> &mut T {
        &mut self.values[key.slot as usize]
    }
}

/// Walks a pool without borrowing it, so that the walker may change it.
#[derive(Default)]
pub struct Walk(usize);

impl Walk {
    pub fn next<K: Copy, T>(&mut self, pool: &Pool<K, T>) -> Option<Key<K>> {
        self.0 += pool.generations[self.0..].iter().position(|generation| generation % 2 == 1)? + 1;
        Some(pool.key_at(self.0 as u32 - 1))
    }
}

/// A value for every occupant of another part's pool.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct Column<K, T>(Bounded<T>, PhantomData<K>);

impl<K, T> Column<K, T> {
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit), PhantomData)
    }

    /// Call it for each key as soon as the pool has given that.
    #[inline(always)]
    pub fn put(&mut self, key: Key<K>, value: T)
    where
        T: Clone,
    {
        self.0.put(key.slot as usize, value);
    }
}

impl<K, T> Index<Key<K>> for Column<K, T> {
    type Output = T;

    fn index(&self, key: Key<K>) -> &T {
        &self.0[key.slot as usize]
    }
}

impl<K, T> IndexMut<Key<K>> for Column<K, T> {
    fn index_mut(&mut self, key: Key<K>) -> &mut T {
        &mut self.0[key.slot as usize]
    }
}

/// A value for some occupants of another part's pool. The next occupant of a slot does not inherit it.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct SparseColumn<K, T>(Bounded<Option<(Key<K>, T)>>);

impl<K: Copy + PartialEq, T: Copy> SparseColumn<K, T> {
    pub fn new(limit: usize) -> Self {
        Self(Bounded::new(limit))
    }

    pub fn get(&self, key: Key<K>) -> Option<&T> {
        self.0.get(key.slot as usize)?.as_ref().filter(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    pub fn set(&mut self, key: Key<K>, value: Option<T>) {
        while self.0.len() <= key.slot as usize && self.0.push(None) {}
        if let Some(slot) = self.0.get_mut(key.slot as usize) {
            *slot = value.map(|value| (key, value));
        }
    }

    #[cfg(feature = "explore")]
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flatten().map(|entry| &mut entry.1)
    }
}

/// A sorted table.
#[derive(Debug, educe::Educe)]
#[educe(Clone)]
pub struct Lookup<K, V>(Bounded<(K, V)>);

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
        // Handles only rise, so a new one needs no search.
        if self.0.last().is_none_or(|last| last.0 < key) {
            self.0.push((key, value));
            return;
        }
        match self.search(key) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => _ = self.0.insert(at, (key, value)),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(K, V) -> bool) {
        self.0.retain(|(key, value)| keep(*key, *value));
    }

    pub fn remove(&mut self, key: K) {
        if let Ok(at) = self.search(key) {
            self.0.remove(at);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, V)> {
        self.0.iter().copied()
    }
}
