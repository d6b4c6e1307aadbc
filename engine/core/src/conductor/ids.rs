//! How the conductor's parts name one another's things.

use super::store::Key;

macro_rules! ids {
    ($($id:ident $marker:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $marker {}
        pub type $id = Key<$marker>;
    )*};
}

ids! {
    PlayerId OfPlayer,
    PlaybackId OfPlayback,
    SoundId OfSound,
    ScriptId OfScript,
    EmitterId OfEmitter,
    VoiceId OfVoice,
}

/// A node of the tree of what is playing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScopeId {
    Player(PlayerId),
    Playback(PlaybackId),
    Sound(SoundId),
}

macro_rules! scopes {
    ($($id:ident $variant:ident $getter:ident,)*) => {$(
        impl From<$id> for ScopeId {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }

        impl From<$id> for Option<ScopeId> {
            fn from(id: $id) -> Self {
                Some(id.into())
            }
        }

        impl ScopeId {
            pub fn $getter(self) -> Option<$id> {
                if let Self::$variant(id) = self { Some(id) } else { None }
            }
        }
    )*};
}

scopes! {
    PlayerId Player player,
    PlaybackId Playback playback,
    SoundId Sound sound,
}
