//! Names and handles.

use serde::{Deserialize, Serialize};

use crate::stored::Stored;
use crate::{command, name};

/// Only the text is stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Name(String);

impl Stored for Name {
    type Working = name::Name;

    fn load(self) -> name::Name {
        self.0.into()
    }

    fn store(working: &name::Name) -> Self {
        Self(working.text().to_owned())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NameId(u64);

impl Stored for NameId {
    type Working = name::NameId;

    fn load(self) -> name::NameId {
        name::NameId(self.0)
    }

    fn store(working: &name::NameId) -> Self {
        Self(working.0)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Handle(u64);

impl Stored for Handle {
    type Working = command::Handle;

    fn load(self) -> command::Handle {
        command::Handle(self.0)
    }

    fn store(working: &command::Handle) -> Self {
        Self(working.0)
    }
}
