//! Builds that follow saves.

use std::fs;

use dalsegno_live::Rebuilder;

use super::*;

#[test]
fn saves_are_followed_after_a_folder_or_the_whole_project_has_been_replaced() {
    let toml = "sounds.hum.samples = 'sfx/deep/hum.wav'";
    let write =
        |project: Project, frames| project.file("p/dalsegno.toml", toml).wav("p/sfx/deep/hum.wav", &noise(1, frames));
    let mut project = write(Project::empty(), 100);
    let (rebuilder, _) = or_fail(Rebuilder::start(&project.path("p"), &Default::default()));
    let builds = |frames: Option<usize>| {
        let length = |built: dalsegno_author::build::Built| built.bank.samples[0].frames as usize;
        wait_until(|| rebuilder.results.try_iter().last().is_some_and(|it| it.outcome.ok().map(length) == frames));
    };
    let mut frames = 100;
    for (folder, is_moved, is_seen_gone) in [("p/sfx/deep", false, false), ("p/sfx", true, true), ("p", false, true)] {
        match is_moved {
            true => fs::rename(project.path(folder), project.path("old")).unwrap(),
            false => fs::remove_dir_all(project.path(folder)).unwrap(),
        }
        if is_seen_gone {
            builds(None);
        }
        frames += 100;
        project = write(project, frames);
        builds(Some(frames));
        // Once all is quiet, only a watch on the new folder can tell of this.
        while rebuilder.results.recv_timeout(Duration::from_millis(300)).is_ok() {}
        frames += 100;
        project = project.wav("p/sfx/deep/hum.wav", &noise(1, frames));
        builds(Some(frames));
    }
}

#[test]
fn a_build_that_is_taken_up_late_does_not_claim_a_later_save() {
    let project = Project::new("sounds.hum.samples = 'hum.wav'").wav("hum.wav", &noise(1, 100));
    let (rebuilder, _) = or_fail(Rebuilder::start(project.folder(), &Default::default()));
    let project = project.wav("hum.wav", &noise(1, 200));
    let first = rebuilder.results.recv().unwrap();
    let saved = std::time::Instant::now();
    let _project = project.wav("hum.wav", &noise(1, 300));
    assert!(first.began < saved);
    wait_until(|| rebuilder.results.try_iter().any(|it| it.began > saved));
}
