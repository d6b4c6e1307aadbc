//! Musical time.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::stored::{Stored, frozen};
use crate::time as working;

frozen! {
    struct Tempo { tick: i64, nanos_per_quarter: u64 };
    struct Meter { tick: i64, numerator: u8, denominator: u8 };
    struct BarBeat { bar: i32, beat: i32, ticks: i64 };
    enum Unit { Beat, Bar };
}

type Changes = (Vec<Tempo>, Vec<Meter>);

/// Stored as its [`Changes`]. It is built while it is decoded, because that can fail.
pub struct TimeMap(working::TimeMap);

impl Serialize for TimeMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Changes::store(&(self.0.tempos().collect(), self.0.meters().collect())).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TimeMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (tempos, meters) = Changes::deserialize(deserializer)?.load();
        working::TimeMap::new(&tempos, &meters).map(Self).map_err(serde::de::Error::custom)
    }
}

impl Stored for TimeMap {
    type Working = working::TimeMap;

    fn load(self) -> working::TimeMap {
        self.0
    }

    fn store(working: &working::TimeMap) -> Self {
        Self(working.clone())
    }
}
