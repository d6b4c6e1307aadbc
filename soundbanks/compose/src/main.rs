//! Writes the MIDI and audio files of the demo soundbanks into their folders: `cargo run -p dalsegno-compose`.

mod airfield;
mod circuit;
mod duel;
mod foley;
mod gm;
mod harmony;
mod haunted;
mod jungle;
mod notation;
mod part;
mod rhythm;
mod score;

use std::path::PathBuf;
use std::{fs, io};

/// A path under `soundbanks/`, and what belongs there.
struct File {
    path: String,
    bytes: Vec<u8>,
}

fn files() -> impl Iterator<Item = File> {
    [jungle::files, haunted::files, circuit::files, duel::files, airfield::files, rhythm::files]
        .into_iter()
        .flat_map(|files| files())
}

fn soundbanks() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn main() -> io::Result<()> {
    for file in files() {
        let path = soundbanks().join(&file.path);
        if fs::read(&path).ok().as_ref() != Some(&file.bytes) {
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(&path, &file.bytes)?;
            println!("wrote {}", file.path);
        }
    }
    Ok(())
}

#[test]
fn the_committed_files_are_what_this_program_writes() {
    let files: Vec<File> = files().collect();
    let is_stale = |file: &&File| fs::read(soundbanks().join(&file.path)).ok().as_ref() != Some(&file.bytes);
    let stale: Vec<_> = files.iter().filter(is_stale).map(|file| &file.path).collect();
    assert!(stale.is_empty(), "run `cargo run -p dalsegno-compose` to write {stale:?}");

    let folders: std::collections::BTreeSet<_> =
        files.iter().filter_map(|file| file.path.rsplit_once('/')).map(|p| p.0).collect();
    let is_media = |entry: &fs::DirEntry| entry.path().extension().is_some_and(|kind| kind == "mid" || kind == "wav");
    let present = folders.iter().flat_map(|folder| fs::read_dir(soundbanks().join(folder)).unwrap().flatten());
    assert_eq!(present.filter(is_media).count(), files.len(), "some file is not written by this program");
    assert!(files.iter().map(|file| file.bytes.len()).sum::<usize>() < 15_000_000);
}
