//! The cache on disk, and the report of progress.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use dalsegno_author::build::Builder;
use dalsegno_tests::*;

use super::{VORBIS, piece};

fn project() -> Project {
    let toml = "samples.'c.wav'.codec = 'adpcm'\nsounds.all.samples = '[a-c].wav'
        sequences.main = { stems.x = 'stem.wav', script = 'main.dsg' }";
    let project = Project::new(&format!("{VORBIS}{toml}")).file("main.dsg", "at 1:2\nlabel here");
    let add = |project: Project, (name, seed)| project.wav(&format!("{name}.wav"), &piece(seed, 8000.0, 1.2));
    ["a", "b", "c", "stem"].into_iter().zip(0..).fold(project, add)
}

/// Each entry's date and length.
fn entries(project: &Project) -> BTreeMap<PathBuf, (SystemTime, u64)> {
    let files = files_in(&project.path(".dalsegno-cache"), &[]).into_iter().filter(|it| !it.ends_with(".gitignore"));
    files.map(|file| (file.clone(), file.metadata().map(|it| (it.modified().unwrap(), it.len())).unwrap())).collect()
}

/// Builds, and gives the lengths of the entries that were written.
fn written(project: &Project) -> Vec<u64> {
    let before = entries(project);
    project.build();
    entries(project).into_iter().filter(|(file, state)| before.get(file) != Some(state)).map(|it| it.1.1).collect()
}

#[test]
fn only_what_has_new_contents_is_encoded_again() {
    let project = project();
    let first = project.build();
    assert_eq!(entries(&project).len(), 5);
    assert!(written(&project).is_empty() && project.build().bytes() == first.bytes());
    std::fs::rename(project.path("a.wav"), project.path("A.wav")).unwrap();
    assert!(written(&project).is_empty());

    // The same length and date, with other audio.
    let date = project.path("b.wav").metadata().unwrap().modified().unwrap();
    let project = project.wav("b.wav", &piece(9, 8000.0, 1.2));
    std::fs::File::options().write(true).open(project.path("b.wav")).unwrap().set_modified(date).unwrap();
    assert_eq!(written(&project).len(), 1);

    let corrections = written(&project.file("main.dsg", "at 1:3\nlabel here"));
    assert!(matches!(corrections[..], [..2000]), "{corrections:?}");
}

#[test]
fn a_damaged_cache_gives_the_same_bank() {
    let project = project();
    let (first, files) = (project.build(), entries(&project).into_keys().collect::<Vec<_>>());
    let mut flipped = std::fs::read(&files[0]).unwrap();
    *flipped.last_mut().unwrap() ^= 1;
    std::fs::write(&files[0], &flipped).unwrap();
    std::fs::write(&files[1], &flipped[..10]).unwrap();
    std::fs::copy(&files[4], &files[2]).unwrap();
    std::fs::remove_file(&files[3]).and_then(|()| std::fs::create_dir(&files[3])).unwrap();
    assert!(project.build().bytes() == first.bytes() && written(&project).is_empty());

    std::fs::remove_dir_all(project.path(".dalsegno-cache")).unwrap();
    let project = project.file(".dalsegno-cache", "not a folder");
    assert!(project.build().bytes() == first.bytes() && project.messages().is_empty());
}

#[test]
fn a_cached_file_is_warned_of_under_its_present_name() {
    let project = project();
    let whole = std::fs::read(project.path("a.wav")).unwrap();
    let project = project.file("a.wav", &whole[..9000]);
    let warned = project.messages();
    std::fs::rename(project.path("a.wav"), project.path("A.wav")).unwrap();
    assert!(warned.contains("a.wav") && project.messages() == warned.replace("a.wav", "A.wav"), "{warned}");
}

#[test]
fn progress_rises_to_the_number_of_samples() {
    let told = Arc::new(Mutex::new(Vec::new()));
    let listener = told.clone();
    let mut builder = Builder::default().with_progress(move |done, total| listener.lock().unwrap().push((done, total)));
    or_fail(builder.build(project().folder(), &Default::default()));
    let told = told.lock().unwrap();
    assert!(told.is_sorted() && told.first() == Some(&(0, 4)) && told.last() == Some(&(4, 4)), "{told:?}");
}
