//! Banks as `.dsb` files: a section of postcard for each table, then the resident and the streamed audio.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use crate::bank::{Bank, BankError, Bytes, Contents, Extents, Storage};
use crate::container::{self, Kind, NewSection, Section, Tag};
use crate::reader::Reader;
use crate::stored::Stored;
use crate::{additions, v1, v2};

const BANK: Kind = Kind { magic: Bank::MAGIC, noun: "bank" };
const RESIDENT: Tag = *b"AUDI";
const STREAMED: Tag = *b"STRM";
/// It is empty. Release 1 would call a bank damaged in which a bus comes before its parent, and this has it say why.
const LATE_PARENTS: Tag = *b"BPAR";

/// Makes the functions that write and read the sections of postcard.
///
/// A *table* is always written. An *addition* holds one field that the tables have no place for:
///
/// ```text
/// b"ZKEY" [instruments zones] key_switches: v2::KeySwitches, required = true;
/// ```
///
/// The brackets lead through lists to the items that have the field, and are empty for a field of the contents itself.
/// It is stored as `(number of the item, value)` for each item where it is not its default, and not at all if there is
/// none. It is required if a reader that passed over it would play the bank wrongly.
macro_rules! sections {
    (
        tables { $($tag:literal $table:ident: $type:ty;)* }
        additions { $($new_tag:literal [$($list:ident)*] $($field:ident).+: $new_type:ty, required = $required:literal;)* }
    ) => {
        fn newest_version(tag: &Tag) -> Option<u16> {
            match tag {
                $($tag => Some(<$type>::NEWEST),)*
                $($new_tag => Some(<$new_type>::NEWEST),)*
                &LATE_PARENTS | &RESIDENT | &STREAMED => Some(1),
                _ => None,
            }
        }

        fn encode_tables(contents: &Contents) -> Vec<NewSection<'static>> {
            let sections = [$(Some(NewSection::of::<$type>(*$tag, &contents.$table)),)* $({
                let items = std::iter::once(contents)$(.flat_map(|item| &item.$list))*;
                let values = (0..).zip(items.map(|item| item.$($field).+.to_owned()));
                let usual = <$new_type as Stored>::Working::default();
                let values: Vec<_> = values.filter(|(_, value)| *value != usual).collect();
                let section = NewSection::of::<Vec<(u32, $new_type)>>(*$new_tag, &values);
                (!values.is_empty()).then_some(NewSection { required: $required, ..section })
            },)*];
            sections.into_iter().flatten().collect()
        }

        fn decode_table(contents: &mut Contents, section: &Section, bytes: &[u8]) -> Result<(), BankError> {
            match &section.tag {
                $($tag => contents.$table = section.decode::<$type>(bytes)?,)*
                $($new_tag => {
                    let mut items = std::iter::once(contents)$(.flat_map(|item| &mut item.$list))*.zip(0..);
                    decode_addition(section, bytes, &mut |number, reader| {
                        let (item, _) = items.find(|(_, own)| number == *own)?;
                        item.$($field).+ = <$new_type>::load(reader);
                        Some(())
                    })?;
                })*
                _ => {}
            }
            Ok(())
        }
    };
}

sections! {
    tables {
        b"ABOU" about: v1::About;
        b"REGS" registers: Vec<v1::Register>;
        b"SMPL" samples: Vec<v1::Sample>;
        b"INST" instruments: Vec<v1::Instrument>;
        b"SEQS" sequences: Vec<v1::Sequence>;
        b"PLYR" players: Vec<v1::Player>;
        b"TRAN" transitions: Vec<v1::Transition>;
        b"PMAP" pitch_maps: Vec<v1::PitchMap>;
        b"SNDS" sounds: Vec<v1::Sound>;
        b"BUSS" buses: Vec<v1::Bus>;
        b"SNAP" snapshots: Vec<v1::Snapshot>;
        b"CODE" scripts: Vec<v1::Script>;
        b"SYMS" symbols: Vec<v1::Name>;
        b"CURV" curves: Vec<v1::Curve>;
        b"LIST" lists: Vec<v1::List>;
    }
    additions {
        b"ZTRN" [instruments zones] keys_share_turns: bool, required = false;
        b"ZKEY" [instruments zones] key_switches: v2::KeySwitches, required = true;
        b"IBUS" [] instrument_buses: Vec<(u32, u32)>, required = false;
        b"LOOP" [sequences] loop_start: Option<i64>, required = true;
        b"SGAI" [sequences] stem_gains: Vec<(u8, f32)>, required = true;
        b"STCH" [sequences] stretches: bool, required = true;
        b"FADE" [transitions] fades: [Option<v1::Duration>; 2], required = true;
        b"DIAL" [] dialogue: additions::Dialogue, required = true;
        b"SPCH" [] speech: Option<additions::Speech>, required = true;
        b"SMRK" [] sample_markers: Vec<additions::SampleMarkers>, required = false;
        b"PACK" [] packed: Vec<additions::Packed>, required = true;
        b"VORB" [] vorbis_headers: Vec<Vec<u8>>, required = true;
        b"CEIL" [] about.ceiling: Option<f32>, required = true;
        b"PSRM" [] about.ps1_room: Option<additions::Ps1Room>, required = true;
        b"BEFF" [buses] effects: Vec<additions::Effect>, required = true;
        b"BSND" [buses] sends: Vec<(u32, f32)>, required = true;
        b"BCEN" [buses] centre: f32, required = false;
        b"BLFE" [buses] lfe: f32, required = false;
        b"SSND" [sounds] sends: Vec<(u32, f32)>, required = true;
        b"CONE" [sounds] cone: Option<additions::Cone>, required = true;
        b"SPRD" [sounds] spread: f32, required = true;
        b"OCCL" [sounds] occlusion: Option<additions::Occlusion>, required = false;
        b"DLOW" [sounds] distance.lowpass: Option<f32>, required = true;
        b"DREV" [sounds] distance.reverb: [f32; 2], required = true;
        b"DSND" [sounds] distance.sends: f32, required = true;
        b"STRI" [snapshots] trims: Vec<(u32, f32)>, required = true;
        b"SKNB" [snapshots] knobs: Vec<(u32, v1::NameId, f32)>, required = true;
        b"SMTH" [registers] smooth: f32, required = true;
        b"CTRL" [registers] controller: Option<u8>, required = false;
        b"RCRV" [sequences] register_curves: Vec<(u32, Vec<(i64, u8)>)>, required = true;
        b"CHRD" [sequences] chords: Vec<(i64, u16)>, required = false;
        b"TUNE" [sounds] tuning: Option<additions::Tuning>, required = true;
        b"FDIN" [sounds] fade_in: Option<v1::Duration>, required = true;
        b"FDOU" [sounds] fade_out: Option<v1::Duration>, required = true;
        b"OFFS" [sounds] offset: [f32; 2], required = true;
        b"FLAY" [sounds] fixed_layers: Vec<u32>, required = true;
        b"GLID" [scripts] glides: Vec<additions::Glide>, required = true;
        b"PGRD" [scripts] play_grids: Vec<(u32, v1::Grid)>, required = true;
    }
}

/// Has `read_value` read each value into the item of that number. All additions share this code, to keep it small.
#[inline(never)]
fn decode_addition(
    section: &Section,
    bytes: &[u8],
    read_value: &mut dyn FnMut(u32, &mut Reader) -> Option<()>,
) -> Result<(), BankError> {
    section.verify(bytes)?;
    let read_all = |reader: &mut Reader| {
        (0..reader.take::<usize>())
            .try_for_each(|_| read_value(reader.take(), reader).filter(|()| !reader.has_failed()))
    };
    Reader::new(bytes).read(read_all).flatten().ok_or_else(|| section.undecodable())
}

fn is_wanted(section: &Section) -> Result<bool, BankError> {
    section.is_wanted(newest_version(&section.tag))
}

impl Contents {
    /// The bytes of a bank file.
    pub fn to_file(&self, resident: &[u8], streamed: &[u8]) -> Vec<u8> {
        let mut sections = encode_tables(self);
        if self.has_late_parents() {
            sections.push(NewSection::raw(LATE_PARENTS, &[]));
        }
        sections.extend([NewSection::raw(RESIDENT, resident), NewSection::raw(STREAMED, streamed)]);
        container::write(&BANK, &sections)
    }
}

impl Bank {
    /// The first bytes of every bank.
    pub const MAGIC: [u8; 8] = *b"DSGBANK\0";

    /// Validates a whole file and uses its audio where it lies, unless that is at an odd address.
    pub fn from_bytes(bytes: Bytes) -> Result<Self, BankError> {
        let file = (*bytes).as_ref();
        let sections = container::read_table(&BANK, file, file.len() as u64)?;
        let (mut contents, mut storage) = (Contents::default(), Storage::new(&sections));
        for section in sections {
            if !is_wanted(&section)? {
                continue;
            }
            let place = section.range.start as usize..section.range.end as usize;
            let own = &file[place.clone()];
            match section.tag {
                RESIDENT if own.as_ptr().addr().is_multiple_of(2) => {
                    section.verify(own)?;
                    storage.resident = (bytes.clone(), place);
                }
                RESIDENT => section.verify(own).map(|()| storage.hold(own.to_vec()))?,
                STREAMED => storage.streamed = section.verify(own).map(|()| section.range)?,
                _ => decode_table(&mut contents, &section, own)?,
            }
        }
        storage.file = Some(bytes);
        Self::assemble(contents, storage)
    }

    /// Its tables as a file with no audio.
    pub fn tables(&self) -> Vec<u8> {
        self.to_file(&[], &[])
    }

    /// Validates what [`Self::tables`] gave. The bank is silent until it is given its audio.
    pub fn from_tables(file: &[u8], extents: Extents) -> Result<Self, BankError> {
        let mut contents = Contents::default();
        for section in container::read_table(&BANK, file, file.len() as u64)? {
            if is_wanted(&section)? {
                decode_table(&mut contents, &section, section.of(file))?;
            }
        }
        Self::assemble(contents, Storage::silent(extents))
    }

    /// Reads and validates all but the streamed audio, which stays where it is.
    pub fn read(mut file: impl Read + Seek) -> Result<Self, BankError> {
        let length = file.seek(SeekFrom::End(0))?;
        let mut read = |range: &Range<u64>| -> std::io::Result<Vec<u8>> {
            let mut bytes = vec![0; (range.end.min(length) - range.start) as usize];
            file.seek(SeekFrom::Start(range.start))?;
            file.read_exact(&mut bytes).map(|()| bytes)
        };
        let table_length = container::table_length(&BANK, &read(&(0..container::HEADER as u64))?)?;
        let sections = container::read_table(&BANK, &read(&(0..table_length as u64))?, length)?;
        let (mut contents, mut storage) = (Contents::default(), Storage::new(&sections));
        for section in sections {
            if !is_wanted(&section)? {
                continue;
            }
            match section.tag {
                RESIDENT => {
                    let audio = read(&section.range)?;
                    section.verify(&audio)?;
                    storage.hold(audio);
                }
                STREAMED => storage.streamed = section.range,
                _ => decode_table(&mut contents, &section, &read(&section.range)?)?,
            }
        }
        Self::assemble(contents, storage)
    }
}

#[cfg(test)]
mod tests;
