//! Sound effects, ambience and the mix.

mod ambience;
mod buses;
mod crowds;
mod emitters;
mod groups;
mod options;
mod patches;
mod polyphony;
mod scripting;
mod shaping;

use dalsegno_tests::*;

/// The level of a test tone from a centred mono sound.
const CENTRED: f64 = -9.03;

/// A project with `tick.wav`, and a tone of a tenth of a second for each hundred Hz up to `900.wav`.
fn sounds(toml: &str) -> Project {
    let add = |project: Project, hz: u32| project.wav(&format!("{hz}.wav"), &tone(hz.into(), 0.1));
    (100..=900).step_by(100).fold(Project::new(toml).wav("tick.wav", &impulse()), add)
}

/// A timeline of one call so many times, `step` frames apart.
fn repeated(call: &str, times: usize, step: usize) -> String {
    (0..times).map(|count| format!("{}f {call}\n", count * step)).collect()
}

fn samples(heard: &Rendering) -> Vec<&str> {
    heard.texts("sound_start", "sample").into_iter().map(|(_, sample)| sample).collect()
}

/// Fails on any click but the onset of a test tone, whose slope starts at once.
#[track_caller]
fn assert_smooth(heard: &Rendering) {
    let starts = heard.frames("sound_start");
    for side in [&heard.left, &heard.right] {
        let is_onset = |click: &usize| starts.iter().any(|start| (*start..start + 4).contains(click));
        assert_eq!(clicks(side).into_iter().filter(|click| !is_onset(click)).collect::<Vec<_>>(), [0; 0]);
    }
}
