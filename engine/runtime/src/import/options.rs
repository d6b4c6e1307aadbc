//! What the game says of something that it loads from outside a bank.

use dalsegno_format::name::NameId;

use crate::name::Name;

/// The name of a sound, a sequence or a feed from outside a bank, and how it is to play. Pass a `&str` for the name
/// alone.
///
/// ```
/// # use dalsegno::Import;
/// let import = Import::named("mod/laser").like("gun").bus("weapons");
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Import<'a> {
    pub(crate) name: &'a str,
    pub(crate) bus: Option<Name<'a>>,
    pub(crate) like: Option<Name<'a>>,
    pub(crate) looping: Option<bool>,
}

impl<'a> Import<'a> {
    /// While it is loaded it stands in for any sound or sequence of this name in a bank, and is [like](Self::like) that.
    pub fn named(name: &'a str) -> Self {
        Self { name, bus: None, like: None, looping: None }
    }

    /// Plays on this bus. Otherwise a sound is on `sfx` and a sequence on `music`.
    pub fn bus(self, bus: impl Into<Name<'a>>) -> Self {
        Self { bus: Some(bus.into()), ..self }
    }

    /// Takes the bus, limits, gain and other settings of this sound or sequence in a bank, but not its script.
    pub fn like(self, other: impl Into<Name<'a>>) -> Self {
        Self { like: Some(other.into()), ..self }
    }

    /// Repeats until it is stopped, or does not.
    pub fn looping(self, looping: bool) -> Self {
        Self { looping: Some(looping), ..self }
    }
}

impl<'a> From<&'a str> for Import<'a> {
    fn from(name: &'a str) -> Self {
        Self::named(name)
    }
}

impl<'a> From<&'a String> for Import<'a> {
    fn from(name: &'a String) -> Self {
        Self::named(name)
    }
}

/// An [`Import`]'s options, by hash. A name that no bank has is passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Where it is mixed.
    pub bus: Option<NameId>,
    /// What it takes its settings from.
    pub like: Option<NameId>,
    /// Whether it repeats.
    pub looping: Option<bool>,
}
