//! What the supervisor tells the rest of the engine.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::backend::Device;

/// What a speaker has to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum News {
    /// It plays on the device of this name or, if that is empty, on none.
    Changed { name: String, reason: String },
    /// Something has failed, and it plays on as it can.
    Trouble(String),
}

/// What a speaker plays on or, if nothing, why not.
pub(super) type Outcome = Result<Device, String>;

/// How the supervisor speaks to the rest.
pub(super) struct Teller {
    pub outcome: Arc<Mutex<Outcome>>,
    pub tell: Box<dyn FnMut(News) + Send>,
    /// Trouble that lasts is told once.
    pub last_trouble: Option<String>,
}

pub(super) fn lock(outcome: &Mutex<Outcome>) -> MutexGuard<'_, Outcome> {
    outcome.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Teller {
    /// With no `why`, this is the first outcome, of which only a failure is news.
    pub(super) fn show(&mut self, outcome: Outcome, why: Option<&str>) {
        let before = std::mem::replace(&mut *lock(&self.outcome), outcome.clone());
        match (outcome, why) {
            (Ok(device), Some(why)) if before.as_ref().ok() != Some(&device) => {
                (self.tell)(News::Changed { name: device.name, reason: why.to_owned() });
            }
            (Err(reason), _) if before.is_ok() || why.is_none() => {
                (self.tell)(News::Changed { name: String::new(), reason });
            }
            _ => {}
        }
    }

    pub(super) fn complain(&mut self, trouble: &str) {
        if self.last_trouble.replace(trouble.to_owned()).as_deref() != Some(trouble) {
            (self.tell)(News::Trouble(trouble.to_owned()));
        }
    }
}
