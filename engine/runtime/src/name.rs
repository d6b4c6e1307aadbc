//! How a game names things: by text, or by the hash of that text.

use std::fmt;

use dalsegno_format::command::{Handle, Subject};
use dalsegno_format::name::NameId;

/// The 64-bit hash of a name. Letter case does not matter, and the hash never changes, so games may store it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) NameId);

impl Id {
    /// Hashes a name.
    pub fn of(name: &str) -> Self {
        Self(NameId::of(name))
    }

    /// Takes a hash made earlier. For an emitter any number will do, such as an entity's.
    pub const fn from_bits(bits: u64) -> Self {
        Self(NameId(bits))
    }

    /// The hash as a number.
    pub const fn to_bits(self) -> u64 {
        self.0.0
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:016x}", self.to_bits())
    }
}

/// A name in a call. Pass a `&str`, a `&String` or an [`Id`].
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub(crate) id: NameId,
    /// Kept so that messages and recordings can quote a name that no bank holds.
    pub(crate) text: Option<&'a str>,
}

impl<'a> From<&'a str> for Name<'a> {
    fn from(text: &'a str) -> Self {
        Self { id: NameId::of(text), text: Some(text) }
    }
}

impl<'a> From<&'a String> for Name<'a> {
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl From<Id> for Name<'_> {
    fn from(id: Id) -> Self {
        Self { id: id.0, text: None }
    }
}

/// One playing sound. Once the sound has ended, calls that name it do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sound(pub(crate) u64);

impl Sound {
    /// Takes back a number from [`Self::to_bits`].
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The handle as a number, which is never 0.
    pub const fn to_bits(self) -> u64 {
        self.0
    }
}

/// What a call acts on. Pass a [`Sound`], or the name of a player, sequence, sound, emitter or bus.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Target<'a> {
    /// One playing sound.
    Sound(Sound),
    /// Everything of this name.
    Name(Name<'a>),
}

impl Target<'_> {
    pub(crate) fn lower(self) -> Subject {
        match self {
            Self::Sound(sound) => Subject::Handle(Handle(sound.0)),
            Self::Name(name) => Subject::Name(name.id),
        }
    }
}

impl From<Sound> for Target<'_> {
    fn from(sound: Sound) -> Self {
        Self::Sound(sound)
    }
}

impl<'a, T: Into<Name<'a>>> From<T> for Target<'a> {
    fn from(name: T) -> Self {
        Self::Name(name.into())
    }
}
