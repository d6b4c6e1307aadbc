//! Two releases of a small record, to try how a save grows.

use super::*;

mod first {
    use crate::stored::{Stored, frozen};

    pub mod working {
        pub enum Wave {
            Sine,
        }

        pub enum Record {
            Tone(Wave, u8),
        }
    }

    frozen! {
        enum Wave { Sine };
        enum Record { Tone(wave: Wave, key: u8) };
    }
}

mod second {
    use crate::stored::{Stored, frozen};

    pub mod working {
        pub enum Wave {
            Sine,
            Saw,
        }

        pub enum Record {
            Tone(Wave, u8),
            Rest(u8),
        }
    }

    frozen! {
        enum Wave { Sine, Saw since 2 };
        enum Record { Tone(wave: Wave, key: u8), Rest(beats: u8) since 2 };
    }
}

use second::working::{Record::*, Wave::*};

fn bytes(records: &[second::working::Record]) -> Vec<u8> {
    records.iter().flat_map(|record| postcard::to_stdvec(&second::Record::store(record)).unwrap()).collect()
}

#[test]
fn a_save_that_uses_nothing_new_has_the_same_bytes() {
    let records = bytes(&[Tone(Sine, 60), Tone(Sine, 62)]);
    assert_eq!(write::<second::Record>(&records), container::write(&SAVE, &[NewSection::raw(RECORDS, &records)]));
}

#[test]
fn new_kinds_of_record_keep_their_places_and_an_older_reader_skips_them() {
    let records = bytes(&[Rest(1), Tone(Sine, 60), Rest(2), Rest(3), Tone(Sine, 62), Rest(4)]);
    let file = write::<second::Record>(&records);
    assert_eq!(read::<second::Record>(&file).unwrap(), records);
    assert_eq!(read::<first::Record>(&file).unwrap(), bytes(&[Tone(Sine, 60), Tone(Sine, 62)]));
}

#[test]
fn an_older_reader_refuses_a_new_variant_inside_an_old_kind() {
    let records = bytes(&[Tone(Sine, 60), Tone(Saw, 62)]);
    let file = write::<second::Record>(&records);
    assert_eq!(read::<second::Record>(&file).unwrap(), records);
    assert!(matches!(read::<first::Record>(&file), Err(FileError::Unsupported(_))));
}

#[test]
fn a_later_record_that_stands_inside_another_or_past_the_end_is_refused() {
    for place in [1_u32, 4] {
        let later = [&place.to_le_bytes()[..], &bytes(&[Rest(1)])].concat();
        let main = bytes(&[Tone(Sine, 60)]);
        let file = container::write(&SAVE, &[NewSection::raw(RECORDS, &main), NewSection::raw(LATER, &later)]);
        assert!(matches!(read::<second::Record>(&file), Err(FileError::Malformed(_))));
    }
}
