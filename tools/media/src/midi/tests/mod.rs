mod controls;
mod framing;
mod loops;
mod notes;
mod timing;

use dalsegno_format::time::{QUARTER, Tick};

use super::*;

/// One of the test files' ticks, at 96 to a quarter note.
const TICK: Tick = QUARTER / 96;

const END: &str = "00 ff2f00";

/// A quarter note on middle C.
const NOTE: &str = "00 903c64 60 803c00";

/// Hexadecimal bytes, with text between single quotes.
fn bytes(written: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, piece) in written.split('\'').enumerate() {
        if index % 2 == 1 {
            bytes.extend(piece.bytes());
        } else {
            let digits = piece.replace(' ', "");
            bytes.extend((0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()));
        }
    }
    bytes
}

fn file_of(format: u16, division: u16, tracks: &[impl AsRef<str>]) -> Vec<u8> {
    let mut file = bytes("'MThd' 00000006");
    file.extend([format, tracks.len() as u16, division].into_iter().flat_map(u16::to_be_bytes));
    for track in tracks {
        let body = bytes(&format!("{} {END}", track.as_ref()));
        file.extend([b"MTrk".as_slice(), &(body.len() as u32).to_be_bytes(), &body].concat());
    }
    file
}

fn file(tracks: &[impl AsRef<str>]) -> Vec<u8> {
    file_of(1, 96, tracks)
}

fn try_arranging(files: &[Vec<u8>], options: &Options) -> Result<(Arrangement, Vec<Message>), Message> {
    let mut warnings = Vec::new();
    let parsed =
        files.iter().enumerate().map(|(index, file)| parse(&format!("song/f{index}.mid"), file, &mut warnings));
    let parsed: Vec<_> = parsed.collect::<Result<_, _>>()?;
    Ok((arrange(&parsed, options, &mut warnings)?, warnings))
}

fn arranged(file: &[u8]) -> (Arrangement, Vec<Message>) {
    try_arranging(&[file.to_vec()], &Options::default()).unwrap()
}

/// Arranges tracks that must give no warning.
fn clean(tracks: &[&str]) -> Arrangement {
    let (arrangement, warnings) = arranged(&file(tracks));
    assert_eq!(warnings, []);
    arrangement
}

/// Each note's start and length, in the file's ticks.
fn spans(arrangement: &Arrangement) -> Vec<(Tick, Tick)> {
    arrangement.sequence.notes.iter().map(|note| (note.tick / TICK, note.length / TICK)).collect()
}

fn refusal(file: Vec<u8>) -> String {
    try_arranging(&[file], &Options::default()).unwrap_err().text.clone()
}
