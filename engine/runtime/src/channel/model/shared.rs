//! Stand-ins for crossbeam's cell and rtrb's ring, with their memory orderings. The values themselves lie behind locks
//! that loom does not see, so only the atomics order anything.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use loom::sync::atomic::AtomicUsize;
use loom::sync::atomic::Ordering::{AcqRel, Acquire, Release};

pub struct AtomicCell<T>(AtomicUsize, Mutex<Vec<Option<T>>>);

impl<T> AtomicCell<T> {
    pub fn new(value: T) -> Self {
        Self(AtomicUsize::new(0), Mutex::new(vec![Some(value)]))
    }

    pub fn swap(&self, value: T) -> T {
        let mut values = self.1.lock().unwrap();
        values.push(Some(value));
        let index = values.len() - 1;
        drop(values);
        let old = self.0.swap(index, AcqRel);
        self.1.lock().unwrap()[old].take().unwrap()
    }
}

pub struct RingBuffer<T> {
    pushed: AtomicUsize,
    popped: AtomicUsize,
    capacity: usize,
    values: Mutex<VecDeque<T>>,
}

pub struct Producer<T> {
    ring: Arc<RingBuffer<T>>,
    pushed: usize,
}

pub struct Consumer<T> {
    ring: Arc<RingBuffer<T>>,
    popped: usize,
    front: Option<T>,
}

impl<T> RingBuffer<T> {
    #[expect(clippy::new_ret_no_self, reason = "as rtrb's")]
    pub fn new(capacity: usize) -> (Producer<T>, Consumer<T>) {
        let (pushed, popped) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let ring = Arc::new(Self { pushed, popped, capacity, values: Mutex::default() });
        (Producer { ring: ring.clone(), pushed: 0 }, Consumer { ring, popped: 0, front: None })
    }
}

impl<T> Producer<T> {
    pub fn slots(&self) -> usize {
        self.ring.capacity - (self.pushed - self.ring.popped.load(Acquire))
    }

    pub fn push(&mut self, value: T) -> Result<(), T> {
        if self.slots() == 0 {
            return Err(value);
        }
        self.ring.values.lock().unwrap().push_back(value);
        self.pushed += 1;
        self.ring.pushed.store(self.pushed, Release);
        Ok(())
    }
}

impl<T> Consumer<T> {
    pub fn peek(&mut self) -> Result<&T, ()> {
        if self.front.is_none() && self.ring.pushed.load(Acquire) > self.popped {
            self.front = self.ring.values.lock().unwrap().pop_front();
        }
        self.front.as_ref().ok_or(())
    }

    pub fn pop(&mut self) -> Result<T, ()> {
        self.peek()?;
        self.popped += 1;
        self.ring.popped.store(self.popped, Release);
        self.front.take().ok_or(())
    }
}
