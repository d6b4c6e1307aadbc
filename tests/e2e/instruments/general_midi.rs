//! Real game music on a real SoundFont.

use midly::{MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};

use super::*;

/// Songs that miss a correlation of 0.97 as they are written. FluidSynth moves each event by up to 2 ms, which changes
/// the phase between notes in unison. With their events where it can place them, they reach it.
const SHORT_AS_WRITTEN: [&str; 2] = ["mighty_giant_run", "tttheme2"];

/// The notes in a file, by a reader other than ours.
fn written_notes(song: &Path) -> usize {
    let bytes = std::fs::read(song).unwrap();
    let is_note =
        |kind| matches!(kind, TrackEventKind::Midi { message: MidiMessage::NoteOn { vel, .. }, .. } if vel > 0);
    Smf::parse(&bytes).unwrap().tracks.iter().flatten().filter(|event| is_note(event.kind)).count()
}

/// The song with every event moved to a multiple of 4 ms, which is both whole milliseconds and whole blocks of 64 frames.
fn on_fluidsynths_grid(song: &Path) -> Vec<u8> {
    let bytes = std::fs::read(song).unwrap();
    let mut file = Smf::parse(&bytes).unwrap();
    let Timing::Metrical(quarter) = file.header.timing else { panic!("{} has no tempo", song.display()) };
    let mut tempos = vec![(0, 500_000)];
    for track in &mut file.tracks {
        let mut tick = 0;
        for event in track {
            tick += event.delta.as_int();
            if let TrackEventKind::Meta(MetaMessage::Tempo(micros)) = event.kind {
                tempos.push((tick, micros.as_int()));
                // FluidSynth rounds its clock at each change of tempo, even one to the same.
                event.kind = TrackEventKind::Meta(MetaMessage::Text(b""));
            }
        }
    }
    tempos.sort_by_key(|(tick, _)| *tick);
    tempos.push((u32::MAX, 0));
    let step_at = |tick: u32| {
        let spans =
            tempos.windows(2).map(|two| f64::from(two[1].0.min(tick).saturating_sub(two[0].0)) * f64::from(two[0].1));
        (spans.sum::<f64>() / f64::from(quarter.as_int()) / 4000.0).round() as u32
    };
    for track in &mut file.tracks {
        let (mut tick, mut step) = (0, 0);
        for event in track {
            tick += event.delta.as_int();
            let next = step_at(tick);
            event.delta = (next - std::mem::replace(&mut step, next)).into();
        }
    }
    file.header.timing = Timing::Metrical(125.into());
    let mut moved = Vec::new();
    file.write_std(&mut moved).unwrap();
    moved
}

/// How like FluidSynth's the first minute of a rendering is.
fn compare(mut ours: Rendering, song: &Path, font: &Path) -> Option<f64> {
    let theirs = fluidsynth(song, font, 60.0)?;
    ours.left.resize(theirs.left.len(), 0.0);
    ours.right.resize(theirs.right.len(), 0.0);
    assert_near(level(&ours.left), level(&theirs.left), 0.5);
    Some(likeness(&ours, &theirs))
}

fn check(song: &Path) -> Option<()> {
    let (font, name) = (installed(TIMGM6MB)?, song.file_stem().unwrap().to_str().unwrap());
    let whole = played(song, &font, Options { dry: true, ..Options::default() });
    let (notes, loudest) = (written_notes(song), peak(&whole.left).max(peak(&whole.right)));
    assert_eq!(["note_on", "note_off"].map(|kind| whole.events(kind).len()), [notes; 2], "{name}");
    let (as_written, is_short) = (compare(whole, song, &font)?, SHORT_AS_WRITTEN.contains(&name));
    let folder = Project::empty().file("song.mid", on_fluidsynths_grid(song));
    let moved = folder.path("song.mid");
    let on_grid = is_short.then(|| compare(played(&moved, &font, dry(60.0)), &moved, &font)).flatten();
    println!("{name:24} {notes:5} notes, peak {loudest:.2}, correlation {as_written:.4}, on the grid {on_grid:.4?}");
    assert!((as_written >= 0.97 || is_short) && on_grid.is_none_or(|likeness| likeness >= 0.97), "{name}");
    Some(())
}

#[test]
fn every_song_has_every_note_and_sounds_as_on_fluidsynth() {
    let Some(folder) = installed(OPENMSX) else { return };
    let songs = files_in(&folder, &["mid"]);
    assert_eq!(songs.len(), 31);
    std::thread::scope(|scope| {
        for some in songs.chunks(8) {
            scope.spawn(|| some.iter().for_each(|song| _ = check(song)));
        }
    });
}
