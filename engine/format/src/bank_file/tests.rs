use std::io::Cursor;
use std::sync::Arc;

use super::*;
use crate::bank::{Bus, Codec, Sample, Sound};

fn contents() -> Contents {
    let (name, codec) = ("tick.wav".to_owned(), Codec::Pcm16);
    Contents {
        samples: vec![Sample { name, rate: 48_000.0, channels: 1, frames: 2, looped: None, codec, bytes: 0..4 }],
        sounds: vec![Sound { name: "tick".into(), samples: vec![(0, 1.0)], ..Sound::default() }],
        buses: Bus::standard(),
        ..Contents::default()
    }
}

fn file() -> Vec<u8> {
    contents().to_file(&[1, 0, 255, 255], b"streamed")
}

fn refusal(file: Vec<u8>) -> String {
    Bank::from_bytes(Arc::new(file)).unwrap_err().to_string()
}

#[test]
fn both_loaders_give_back_what_was_written() {
    let file = file();
    for bank in [Bank::from_bytes(Arc::new(file.clone())).unwrap(), Bank::read(Cursor::new(&file)).unwrap()] {
        assert_eq!(*bank, contents());
        assert_eq!(bank.pcm(&bank.samples[0]), [1, -1]);
        assert_eq!(&file[bank.streamed().start as usize..], b"streamed");
    }
}

#[test]
fn audio_is_used_in_place_unless_it_lies_at_an_odd_address() {
    struct Shifted(Vec<u8>);
    impl AsRef<[u8]> for Shifted {
        fn as_ref(&self) -> &[u8] {
            &self.0[1..]
        }
    }
    let bytes = Arc::new(file());
    let bank = Bank::from_bytes(bytes.clone()).unwrap();
    assert!(bytes.as_ptr_range().contains(&bank.pcm(&bank.samples[0]).as_ptr().cast()));
    let bank = Bank::from_bytes(Arc::new(Shifted([vec![0], file()].concat()))).unwrap();
    assert_eq!(bank.pcm(&bank.samples[0]), [1, -1]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let file = file();
    for length in 0..file.len() {
        assert!(Bank::from_bytes(Arc::new(file[..length].to_vec())).is_err());
        assert!(Bank::read(Cursor::new(&file[..length])).is_err());
    }
}

#[test]
fn a_changed_byte_is_refused_or_lies_in_padding() {
    for at in 0..file().len() {
        let mut file = file();
        file[at] ^= 0x10;
        if let Ok(bank) = Bank::from_bytes(Arc::new(file)) {
            assert_eq!((&*bank, bank.pcm(&bank.samples[0])), (&contents(), &[1, -1][..]));
        }
    }
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let mut file = file();
    let entry = file.windows(4).position(|tag| tag == b"CURV").unwrap();
    file[entry..entry + 4].copy_from_slice(b"NEWS");
    container::reseal(&mut file);
    assert!(refusal(file.clone()).contains("later version of Dalsegno: the section `NEWS`"));
    file[entry + 6] = 0;
    container::reseal(&mut file);
    assert_eq!(*Bank::from_bytes(Arc::new(file)).unwrap(), contents());
}

#[test]
fn tables_that_do_not_hold_together_are_refused_by_place() {
    let mut contents = contents();
    assert!(refusal(contents.to_file(&[0; 2], &[])).contains("sample 0: its audio is not where it should be"));
    contents.sounds[0].samples[0].0 = 1;
    assert!(refusal(contents.to_file(&[0; 4], &[])).contains("sound 0: it refers to something that is missing"));
}

/// A later release, were a sound's priority and a duck's gain new to it.
mod later {
    use super::*;

    sections! {
        tables {}
        additions {
            b"PRIO" [sounds] priority: u8, required = false;
            b"DUCK" [buses ducks] gain: f32, required = true;
        }
    }

    fn with_ducks(gains: [f32; 2], priority: u8) -> Contents {
        let mut contents = contents();
        contents.sounds[0].priority = priority;
        for (bus, gain) in contents.buses[1..].iter_mut().zip(gains) {
            bus.ducks.push(crate::bank::Duck { by: Bus::VOICE, gain, attack: 0.0, release: 0.0 });
        }
        contents
    }

    fn file(gains: [f32; 2], priority: u8) -> Vec<u8> {
        let mut sections = super::encode_tables(&with_ducks([0.0; 2], 0));
        sections.extend(encode_tables(&with_ducks(gains, priority)));
        sections.extend([NewSection::raw(RESIDENT, &[0; 4]), NewSection::raw(STREAMED, &[])]);
        container::write(&BANK, &sections)
    }

    fn read_over(mut contents: Contents, file: &[u8]) -> Result<Contents, BankError> {
        for section in container::read_table(&BANK, file, file.len() as u64)? {
            if newest_version(&section.tag).is_some() {
                decode_table(&mut contents, &section, section.of(file))?;
            }
        }
        Ok(contents)
    }

    #[test]
    fn a_bank_that_uses_no_addition_has_the_same_bytes() {
        assert_eq!(file([0.0; 2], 0), with_ducks([0.0; 2], 0).to_file(&[0; 4], &[]));
    }

    #[test]
    fn additions_come_back_on_their_own_items() {
        let file = file([0.0, -6.0], 9);
        assert_eq!(read_over(with_ducks([0.0; 2], 0), &file).unwrap(), with_ducks([0.0, -6.0], 9));
        assert!(read_over(contents(), &file).unwrap_err().to_string().contains("the section `DUCK`"));
    }

    #[test]
    fn an_older_reader_skips_an_addition_unless_it_is_required() {
        assert_eq!(*Bank::from_bytes(Arc::new(file([0.0; 2], 9))).unwrap(), with_ducks([0.0; 2], 0));
        assert!(refusal(file([-6.0, 0.0], 0)).contains("later version of Dalsegno: the section `DUCK`"));
    }
}
