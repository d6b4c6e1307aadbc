//! Each score in `tests/scores` has one planted fault, which its first line names. `«fault¦repair»` gives its twin.

use std::path::{Path, PathBuf};

use dalsegno_tests::scores::choose;

use super::*;

/// The first frame on which two plays are heard to differ.
pub fn first_difference(a: &Rendering, b: &Rendering) -> Option<usize> {
    let heard = |play: &Rendering| {
        [play.texts("emit", "name"), play.texts("sequence_start", "name")]
            .concat()
            .iter()
            .map(|(frame, name)| (*frame, name.to_string()))
            .collect::<std::collections::BTreeSet<_>>()
    };
    let in_events = heard(a).symmetric_difference(&heard(b)).map(|(frame, _)| *frame).next();
    in_events.into_iter().chain(a.left.iter().zip(&b.left).position(|(a, b)| a != b)).min()
}

/// Whether the real renderer shows a fault of this kind when it plays the witness.
fn is_shown(kind: &str, project: &Project, timeline: &str) -> bool {
    let (play, built) = (replay(project, timeline), project.build());
    let end = play.left.len();
    match kind {
        "spin" | "overflow" | "missing" => !play.events("error").is_empty(),
        "silence" => peak(&play.left[end - 2 * RATE..]) == 0.0 && peak(&play.left) > 0.0 && !timeline.contains("stop"),
        "trap" => {
            let writes =
                (0..60).map(|n| format!("{}f set x {}\n", end - 7 * RATE + n * RATE / 10, [0, 1, 127][n / 20]));
            (peak(&play.left[end - RATE..]) > 0.0 || play.events("sequence_end").is_empty())
                && first_difference(&play, &replay(project, &(timeline.to_owned() + &writes.collect::<String>())))
                    .is_none()
        }
        "pile-up" => play.events("sound_start").len() >= 4 && play.events("sound_end").is_empty(),
        "no-zone" => play
            .frames("note_on")
            .iter()
            .any(|frame| *frame + 9000 < end && peak(&play.left[frame + 4000..frame + 9000]) == 0.0),
        "voices" => {
            let [ons, offs] = ["note_on", "note_off"].map(|kind| play.frames(kind));
            let held = |now: &usize| ons.partition_point(|on| on <= now) - offs.partition_point(|off| off <= now);
            ons.iter().map(held).any(|held| held > built.bank.about.voices as usize)
        }
        "past-end" => play
            .numbers("register", "value")
            .iter()
            .any(|(_, value)| *value as usize >= built.bank.lists[0].elements.len()),
        "slow" => {
            let write = timeline.lines().rfind(|line| line.contains(" set ")).unwrap();
            let answer = first_difference(&play, &replay(project, &timeline.replace(write, ""))).unwrap();
            let waited = (answer - write.split('f').next().unwrap().parse::<usize>().unwrap()) as f64 / RATE as f64;
            (waited - checked(project).waits[0].seconds).abs() < 0.001
        }
        _ => panic!("a finding of the kind `{kind}` should have no witness"),
    }
}

/// How the checker fails a score or its twin, if it does.
fn failure(path: &Path) -> Option<String> {
    let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let planted = text.lines().next().unwrap().trim_start_matches("# ");
    let (faulty, twin) = (score(&choose(&text, 0)), checked(&score(&choose(&text, 1))));
    let (report, path) = (checked(&faulty), path.display());
    if names(&report) != [planted] || !twin.findings.is_empty() || !twin.proven {
        return Some(format!("{path}: found {:?}, and in its twin {:?}\n", names(&report), names(&twin)));
    }
    let (kind, witness) = (report.findings[0].kind(), &report.findings[0].witness);
    let never_happens = kind.starts_with("un") || kind.starts_with("always");
    let is_right = witness.as_ref().map_or(never_happens, |timeline| is_shown(kind, &faulty, timeline));
    (!is_right).then(|| format!("{path}: not shown by {witness:?}\n"))
}

#[test]
fn each_planted_fault_is_caught_and_shown_and_its_twin_is_clean() {
    let paths: Vec<_> = in_repository("tests/scores").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let wrong: String = std::thread::scope(|scope| {
        let some = |paths: &[PathBuf]| paths.iter().filter_map(|path| failure(path)).collect::<String>();
        let threads: Vec<_> = paths.chunks(12).map(|paths| scope.spawn(move || some(paths))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(wrong.is_empty() && paths.len() >= 30, "\n{wrong}");
}

#[test]
fn the_playstations_memory_is_a_budget() {
    let project = |seconds| {
        Project::new("bank.profile = 'ps1'\nsounds.bed.samples = 'bed.wav'")
            .wav("bed.wav", &tone_at(44_100.0, 440.0, seconds))
    };
    assert!(project(21.0).messages().contains("the `ps1` profile has 512 KiB"));
    assert!(checked(&project(1.0)).findings.is_empty());
}
