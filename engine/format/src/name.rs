//! Names as 64-bit hashes, so that the renderer never handles text.

use serde::{Deserialize, Serialize};

/// The FNV-1a hash of a name's lower-case UTF-8. Games store these, so the function never changes: the two
/// Unicode forms of a name have two hashes, which the runtime takes to the one that a bank holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NameId(pub u64);

impl NameId {
    /// The hash of "main", which is looked for in every quantum.
    pub const MAIN: Self = Self(0x1f59_62a2_ce98_03c8);

    /// Stands where there is no name.
    pub const NONE: Self = Self(0);

    /// Hashes a name without allocating. Letter case does not matter.
    pub fn of(name: &str) -> Self {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for letter in name.chars().flat_map(char::to_lowercase) {
            for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        }
        Self(hash)
    }
}

/// A name as its author wrote it, with its hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    text: String,
    id: NameId,
}

impl Name {
    /// The name as written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The hash by which it is looked up.
    pub fn id(&self) -> NameId {
        self.id
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self { id: NameId::of(&text), text }
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Default for Name {
    fn default() -> Self {
        "".into()
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hash_is_fnv1a_of_the_lower_case() {
        assert_eq!(NameId::of("FooBar"), NameId(0x8594_4171_f739_67e8));
        assert_eq!(NameId::of("main"), NameId::MAIN);
        assert_eq!(NameId::of("FORÊT"), NameId::of("forêt"));
    }
}
