//! Names and handles.

use serde::Serialize;

use crate::reader::Reader;
use crate::stored::Stored;
use crate::{command, name};

/// Only the text is stored.
#[derive(Debug, Serialize)]
pub struct Name(String);

impl Stored for Name {
    type Working = name::Name;

    fn load(reader: &mut Reader) -> name::Name {
        String::load(reader).into()
    }

    fn store(working: &name::Name) -> Self {
        Self(working.text().to_owned())
    }
}

#[derive(Debug, Serialize)]
pub struct NameId(u64);

impl Stored for NameId {
    type Working = name::NameId;

    fn load(reader: &mut Reader) -> name::NameId {
        let stored = name::NameId(u64::load(reader));
        (reader.rename)(stored)
    }

    fn store(working: &name::NameId) -> Self {
        Self(working.0)
    }
}

#[derive(Debug, Serialize)]
pub struct Handle(u64);

impl Stored for Handle {
    type Working = command::Handle;

    fn load(reader: &mut Reader) -> command::Handle {
        command::Handle(u64::load(reader))
    }

    fn store(working: &command::Handle) -> Self {
        Self(working.0)
    }
}
