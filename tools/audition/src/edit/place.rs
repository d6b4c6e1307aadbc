//! Where a setting is: in a bank, and in the project file.

use dalsegno::inspect::{BusKey, Draft, Drafted, SoundKey};
use dalsegno_format::bank::{Bank, Index, Kind, Knob, SEND};
use dalsegno_format::name::NameId;

use super::splice::{self, Refusal, Step};

pub fn keys(keys: &[&str]) -> Vec<Step> {
    keys.iter().map(|key| Step::Key((*key).to_owned())).collect()
}

fn knob(bank: &Bank, bus: Index, name: NameId) -> Option<&Knob> {
    bank.indexes.knobs[bus as usize].iter().find(|knob| knob.name.id() == name)
}

/// What a bank says of a setting. A snapshot may say nothing.
pub fn value_in(bank: &Bank, of: Drafted) -> Option<[f32; 2]> {
    let (snapshot, bus, key) = match of {
        Drafted::Bus { snapshot, bus, key } => (snapshot, bank.find(Kind::Bus, bus)?, key),
        Drafted::Sound(sound, key) => {
            let sound = &bank.sounds[bank.find(Kind::Sound, sound)? as usize];
            return Some(match key {
                SoundKey::Gain => sound.gain,
                SoundKey::Pitch => sound.pitch,
                SoundKey::Near => [sound.distance.near; 2],
                SoundKey::Far => [sound.distance.far; 2],
            });
        }
    };
    let value = match (snapshot, key) {
        (Some(name), _) => {
            let mut changes = bank.snapshots[bank.find(Kind::Snapshot, name)? as usize].changes();
            changes.find(|change| (change.0, change.1) == (bus, key))?.2
        }
        (None, BusKey::Param(param)) => bank.buses[bus as usize].settings[param],
        (None, BusKey::Knob(name)) => knob(bank, bus, name)?.value,
        (None, BusKey::Trim) => return None,
    };
    Some([value; 2])
}

/// A setting's place in the file.
pub struct Place {
    pub title: String,
    pub path: Vec<Step>,
    /// It is a line of dialogue, which may have no entry yet.
    is_line: bool,
}

fn written([low, high]: [f32; 2]) -> String {
    // Levels keep their point, as the manual writes them, and frequencies have none.
    let number = |value: f32| if value >= 100.0 { value.to_string() } else { format!("{:?}", value + 0.0) };
    if low == high { number(low) } else { format!("[{}, {}]", number(low), number(high)) }
}

impl Place {
    pub fn of(bank: &Bank, of: Drafted) -> Option<Self> {
        let (snapshot, index, key) = match of {
            Drafted::Bus { snapshot, bus, key } => (snapshot, bank.find(Kind::Bus, bus)?, key),
            Drafted::Sound(sound, key) => {
                let index = bank.find(Kind::Sound, sound)?;
                let name = bank.sounds[index as usize].name.text();
                let key: &[&str] = match key {
                    SoundKey::Gain => &["gain"],
                    SoundKey::Pitch => &["pitch"],
                    SoundKey::Near => &["distance", "near"],
                    SoundKey::Far => &["distance", "far"],
                };
                let (title, path) = (format!("{name} {}", key.join(".")), keys(&[&["sounds", name], key].concat()));
                return Some(Self { title, path, is_line: bank.dialogue.line_of(index).is_some() });
            }
        };
        let bus = bank.buses[index as usize].name.text();
        let (mut path, suffix) = match snapshot {
            Some(name) => {
                let name = bank.snapshots[bank.find(Kind::Snapshot, name)? as usize].name.text();
                (keys(&["snapshots", name, bus]), format!(" in {name}"))
            }
            None => (keys(&["buses", bus]), String::new()),
        };
        let (name, rest) = match key {
            BusKey::Trim => ("trim", None),
            BusKey::Param(param) => (param.name(), None),
            BusKey::Knob(name) => {
                let knob = knob(bank, index, name)?;
                let (name, is_send) = (knob.name.text(), knob.setting.name == SEND.name);
                let (first, last) = if is_send { name.split_once('.') } else { name.rsplit_once('.') }?;
                let in_chain = [keys(&["effects"]), vec![Step::Effect(first.to_owned())], keys(&[last])].concat();
                (name, Some(if is_send || snapshot.is_some() { keys(&[first, last]) } else { in_chain }))
            }
        };
        path.extend(rest.unwrap_or_else(|| keys(&[name])));
        Some(Self { title: format!("{bus} {name}{suffix}"), path, is_line: false })
    }

    /// A delay's `time`, if this is its `beats`. Either can give its length in beats, and only one may.
    pub fn rival(&self) -> Option<Vec<Step>> {
        let (last, effect) = self.path.split_last()?;
        (*last == Step::Key("beats".to_owned())).then(|| [effect, &keys(&["time"])].concat())
    }

    pub fn write(&self, text: &str, draft: Draft) -> Result<String, Refusal> {
        let mut text = text.to_owned();
        // Only a line with no entry of its own takes the settings of `[dialogue]` unasked.
        if self.is_line && !splice::has(&text, &self.path[..2]) {
            let extends = [&self.path[..2], &keys(&["extends"])].concat();
            text = splice::set(&text, &extends, splice::get(&text, &keys(&["dialogue", "extends"])))?;
        }
        let text = splice::set(&text, &self.path, Some(&written(draft.values)))?;
        self.rival().map_or(Ok(text.clone()), |time| splice::set(&text, &time, None))
    }
}
