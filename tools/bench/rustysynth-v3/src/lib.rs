//! rustysynth behind three C functions.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use rustysynth::{MidiFile, MidiFileSequencer, SoundFont, Synthesizer, SynthesizerSettings};

/// Starts a song at 48 kHz with 256 voices. Null if a file cannot be read.
///
/// # Safety
/// Both paths are C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn song_open(
    font: *const c_char,
    midi: *const c_char,
    effects: bool,
) -> Option<Box<MidiFileSequencer>> {
    // SAFETY: the caller's promise.
    let [font, midi] = [font, midi].map(|path| unsafe { CStr::from_ptr(path) });
    let open = |path: &CStr| File::open(path.to_str().ok()?).ok().map(BufReader::new);
    let mut settings = SynthesizerSettings::new(48_000);
    (settings.maximum_polyphony, settings.enable_reverb_and_chorus) = (256, effects);
    let synthesizer = Synthesizer::new(&Arc::new(SoundFont::new(&mut open(font)?).ok()?), &settings).ok()?;
    let mut sequencer = MidiFileSequencer::new(synthesizer);
    sequencer.play(&Arc::new(MidiFile::new(&mut open(midi)?).ok()?), false);
    Some(Box::new(sequencer))
}

/// Renders 256 frames: the left, then the right.
#[unsafe(no_mangle)]
pub extern "C" fn song_render(song: &mut MidiFileSequencer, out: &mut [f32; 512]) {
    let (left, right) = out.split_at_mut(256);
    song.render(left, right);
}

#[unsafe(no_mangle)]
pub extern "C" fn song_close(_song: Box<MidiFileSequencer>) {}
