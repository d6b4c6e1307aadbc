//! What a bank holds. Tables refer to one another by index, and to anything a game may name by hash.

mod code;
mod control;
mod dialogue;
mod effect;
mod effects;
mod index;
mod instrument;
mod live;
mod loaded;
mod mix;
mod op;
mod packed;
mod pitch_map;
mod room;
mod routing;
mod sample;
mod sequence;
mod sound;
mod tables;
mod timing;
mod validate;

pub use self::{
    code::*, control::*, dialogue::*, effect::*, effects::*, index::*, instrument::*, live::*, loaded::*, mix::*,
    op::*, packed::*, pitch_map::*, room::*, routing::*, sample::*, sequence::*, sound::*, tables::*, timing::*,
};
use crate::name::Name;

/// An index into one of the tables of [`Contents`].
pub type Index = u32;

/// Everything in a bank but the audio itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// The bank's name and needs.
    pub about: About,
    /// What the game reports and reads.
    pub registers: Vec<Register>,
    /// Where each piece of audio lies, and how it loops.
    pub samples: Vec<Sample>,
    /// What notes are played on.
    pub instruments: Vec<Instrument>,
    /// Each instrument on which the game's own notes go to another bus than `music`, and that bus.
    pub instrument_buses: Vec<(Index, Index)>,
    /// Pieces of music.
    pub sequences: Vec<Sequence>,
    /// Declared players. Any sequence can also be started as a player of its own name.
    pub players: Vec<Player>,
    /// Defaults for `switch`. The first that matches wins, so the most specific come first.
    pub transitions: Vec<Transition>,
    /// Scales and tables for `pitchmap`.
    pub pitch_maps: Vec<PitchMap>,
    /// Sound effects and ambience.
    pub sounds: Vec<Sound>,
    /// They begin with [`Bus::standard`].
    pub buses: Vec<Bus>,
    /// Named states of the mix.
    pub snapshots: Vec<Snapshot>,
    /// Compiled scripts.
    pub scripts: Vec<Script>,
    /// The names that scripts mention. On the VM's stack a name is its index here.
    pub symbols: Vec<Name>,
    /// Curves for scripts and sounds.
    pub curves: Vec<Curve>,
    /// Lists for scripts.
    pub lists: Vec<List>,
    /// Its lines, and their text in every language.
    pub dialogue: Dialogue,
    /// If it is one language's bank, the lines' audio.
    pub speech: Option<Speech>,
    /// For the samples of sounds and lines that have any, in the order of those.
    pub sample_markers: Vec<SampleMarkers>,
    /// The audio that is decoded at load.
    pub packed: Vec<Packed>,
    /// Each is an identification header and then a set-up header, which all that was encoded alike shares.
    pub vorbis_headers: Vec<Vec<u8>>,
}

impl Contents {
    /// A sample's markers.
    pub fn markers_of(&self, sample: Index) -> &[(u32, Name)] {
        let at = self.sample_markers.binary_search_by_key(&sample, |it| it.sample);
        at.map_or(&[], |at| &self.sample_markers[at].markers)
    }

    /// Whether its place does more to any sound than change its level, direction and pitch, or any script moves one.
    pub fn has_scene(&self) -> bool {
        let is_shaped = |Sound { cone, spread, distance, .. }: &Sound| {
            cone.is_some() || *spread > 0.0 || distance.changes_more_than_level()
        };
        self.sounds.iter().any(is_shaped)
            || self.scripts.iter().flat_map(|it| &it.code).any(|op| matches!(op, Op::Move(_)))
    }

    /// Whether anything glides, follows a controller, or is tuned to the music.
    pub fn needs_follow(&self) -> bool {
        self.registers.iter().any(|it| it.smooth > 0.0 || it.controller.is_some())
            || self.scripts.iter().any(|it| !it.glides.is_empty())
            || self.sounds.iter().any(|it| it.tuning.is_some())
    }

    /// Whether any bus comes before its parent, as only a standard one does.
    pub fn has_late_parents(&self) -> bool {
        self.buses.iter().zip(0..).any(|(bus, index)| bus.parent > Some(index))
    }

    /// Whether its mix is more than a tree of gains and low-passes with one shared room.
    pub fn has_effects(&self) -> bool {
        let has_sends = self.sounds.iter().any(|sound| !sound.sends.is_empty());
        has_sends || self.buses.iter().any(Bus::has_knobs) || self.about.ps1_room.is_some() || self.has_late_parents()
    }

    /// What its PlayStation reverbs take of the console's sound memory.
    pub fn ps1_reverb_bytes(&self) -> usize {
        let effects = self.buses.iter().flat_map(|bus| &bus.effects);
        let rooms = effects.filter_map(|it| if let EffectKind::Ps1Reverb(room) = it.kind { Some(room) } else { None });
        rooms.chain(self.about.ps1_room).map(|room| room.bytes() as usize).sum()
    }
}

/// A bank's name and needs.
#[derive(Clone, Debug, PartialEq)]
pub struct About {
    /// Loading a bank of the same name replaces this one.
    pub name: Name,
    /// How many voices may be audible at once.
    pub voices: u32,
    /// How many of them sound effects can never take from the music.
    pub music_voices: u32,
    /// Which machine the bank imitates.
    pub profile: Profile,
    /// The room that every send shares. Where several banks give one, the last loaded holds.
    pub room: Option<Room>,
    /// Takes the place of that room, of whose settings only the gain then counts.
    pub ps1_room: Option<Ps1Room>,
    /// The highest true peak of the output, in dB. Where several banks give one, the lowest holds.
    pub ceiling: Option<f32>,
}

impl Default for About {
    fn default() -> Self {
        Self {
            name: "bank".into(),
            voices: 256,
            music_voices: 128,
            profile: Profile::Modern,
            room: None,
            ps1_room: None,
            ceiling: None,
        }
    }
}

/// Which machine a bank imitates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Profile {
    /// No limits but the engine's.
    #[default]
    Modern,
    /// The PlayStation's interpolation, envelopes, pitch limit and ADPCM history.
    Ps1,
}

/// A named value of 0 to 127.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Register {
    /// Registers of one name in several banks are one register.
    pub name: Name,
    /// What it means, for tools and generated headers.
    pub doc: String,
    /// Its value until it is first written.
    pub default: u8,
    /// Names for some of its values.
    pub values: Vec<(Name, u8)>,
    /// Scripts write it and the game reads it.
    pub out: bool,
    /// Each sound, emitter and player has its own.
    pub local: bool,
    /// Scripts see a write by the game only once it differs by more than this from what they see, or is 0 or 127.
    pub hysteresis: u8,
    /// Scripts see a change by the game only once it has lasted this many seconds.
    pub hold: f32,
    /// The seconds that it takes to reach what the game or a controller writes.
    pub smooth: f32,
    /// The MIDI controller that writes it. Only the readers of MIDI files go by this: see [`Sequence::register_curves`].
    pub controller: Option<u8>,
}
