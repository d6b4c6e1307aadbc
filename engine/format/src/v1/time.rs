//! Musical time.

use serde::{Serialize, Serializer};

use crate::reader::Reader;
use crate::stored::{Stored, frozen};
use crate::time as working;

frozen! {
    struct Tempo { tick: i64, nanos_per_quarter: u64 };
    struct Meter { tick: i64, numerator: u8, denominator: u8 };
    struct BarBeat { bar: i32, beat: i32, ticks: i64 };
    enum Unit { Beat, Bar };
}

type Changes = (Vec<Tempo>, Vec<Meter>);

/// Stored as its [`Changes`].
pub struct TimeMap(working::TimeMap);

impl Serialize for TimeMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Changes::store(&(self.0.tempos().collect(), self.0.meters().collect())).serialize(serializer)
    }
}

impl Stored for TimeMap {
    type Working = working::TimeMap;

    fn load(reader: &mut Reader) -> working::TimeMap {
        let (tempos, meters) = Changes::load(reader);
        working::TimeMap::new(&tempos, &meters).unwrap_or_else(|_| reader.fail())
    }

    fn store(working: &working::TimeMap) -> Self {
        Self(working.clone())
    }
}
