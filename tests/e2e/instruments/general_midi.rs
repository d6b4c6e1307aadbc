//! Real game music on a real SoundFont.

use std::path::PathBuf;

use midly::{MidiMessage, Smf, TrackEventKind};

use super::*;

/// The notes in a file, by a reader other than ours.
fn written_notes(song: &Path) -> usize {
    let bytes = std::fs::read(song).unwrap();
    let is_note =
        |kind| matches!(kind, TrackEventKind::Midi { message: MidiMessage::NoteOn { vel, .. }, .. } if vel > 0);
    Smf::parse(&bytes).unwrap().tracks.iter().flatten().filter(|event| is_note(event.kind)).count()
}

/// Renders the whole song, and returns how like FluidSynth's its first minute is.
fn compare(song: &Path, font: &Path) -> Option<f64> {
    let mut ours = played(song, font, Options { dry: true, ..Options::default() });
    let (notes, loudest) = (ours.events("note_on").len(), peak(&ours.left).max(peak(&ours.right)));
    assert_eq!(notes, written_notes(song), "{}", song.display());
    assert_eq!(notes, ours.events("note_off").len(), "{}", song.display());
    let theirs = fluidsynth(song, font, 60.0)?;
    ours.left.resize(theirs.left.len(), 0.0);
    ours.right.resize(theirs.right.len(), 0.0);
    let (likeness, louder) = (likeness(&ours, &theirs), level(&ours.left) - level(&theirs.left));
    let name = song.file_stem().unwrap().display();
    println!("{name:32} {notes:6} notes, correlation {likeness:.4}, {louder:+.2} dB, peak {loudest:.2}");
    assert_near(louder, 0.0, 1.0);
    Some(likeness)
}

fn check(songs: impl IntoIterator<Item = PathBuf>) {
    let Some(font) = installed(TIMGM6MB) else { return };
    let results: Vec<_> = songs.into_iter().filter_map(|song| Some((compare(&song, &font)?, song))).collect();
    assert!(results.iter().all(|(likeness, _)| *likeness >= 0.97), "{results:?}");
}

#[test]
fn two_songs_have_every_note_and_sound_as_on_fluidsynth() {
    let Some(folder) = installed(OPENMSX) else { return };
    check(["tttheme2.mid", "coconut_run2.mid"].map(|name| folder.join(name)));
}

#[test]
#[ignore = "takes minutes"]
fn every_song_has_every_note_and_sounds_as_on_fluidsynth() {
    let Some(folder) = installed(OPENMSX) else { return };
    let mut songs: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    songs.retain(|song| song.extension().is_some_and(|ending| ending == "mid"));
    songs.sort();
    assert_eq!(songs.len(), 31);
    check(songs);
}
