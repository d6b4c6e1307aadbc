//! EARS: how far the differences between the ears, on headphones, are from the measured head's.

use anyhow::Result;
use dalsegno::{Layout, Play, Quality, VectorUnit};
use dalsegno_bench::head::{self, Ears, OCTAVES, cues};
use dalsegno_bench::print_table;
use realfft::RealFftPlanner;

use crate::engine::{Game, build_scene, config};
use crate::goals::Goals;
use crate::peers::openal;
use crate::scene::{Scene, Voice};

/// Whether a bearing, to the right, up and ahead, is in a region.
type Region = fn([f64; 3]) -> bool;

const REGIONS: [(&str, Region); 6] = [
    ("all", |_| true),
    ("ahead", |[_, up, ahead]| up.abs() < 0.4 && ahead > 0.7),
    ("beside", |[_, up, ahead]| up.abs() < 0.4 && ahead.abs() <= 0.7),
    ("behind", |[_, up, ahead]| up.abs() < 0.4 && ahead < -0.7),
    ("above", |[_, up, _]| up >= 0.4),
    ("below", |[_, up, _]| up <= -0.4),
];

fn clicks(bearings: &[[f64; 3]]) -> Result<Vec<Ears>> {
    let click = (0..2048).map(|frame| if frame == 0 { 16384 } else { 0 }).collect();
    let voices = vec![Voice { sample: 0, pitch: 1.0, gain: 1.0, pan: 0.0, offset: 0.0 }];
    let bank = build_scene(&Scene { name: "click", samples: vec![click], voices }, "pcm", "", &[])?;
    let mut config = config(Quality::Sinc, VectorUnit::Best, 1);
    (config.rate, config.speakers) = (head::RATE, Layout::Headphones);
    let ears = |&[right, up, ahead]: &[f64; 3]| {
        let (mut game, mut out) = (Game::new(&config, &bank)?, [[0.0; 2]; 512]);
        game.engine.move_emitter("e", [right as f32, up as f32, -ahead as f32])?;
        game.engine.play_with(Play::new("v0").on("e"))?;
        game.renderer.render(out.as_flattened_mut());
        Ok([0, 1].map(|ear| out.iter().map(|frame| frame[ear].into()).collect()))
    };
    bearings.iter().map(ears).collect()
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let (Ok(head), Ok(library)) = (head::read().inspect_err(tell), openal::Library::load().inspect_err(tell)) else {
        return Ok(());
    };
    let (bearings, planner) = (head.iter().map(|it| it.bearing).collect::<Vec<_>>(), &mut RealFftPlanner::new());
    let wanted: Vec<_> = head.iter().map(|it| cues(planner, &it.ears)).collect();
    let found = [clicks(&bearings)?, library.clicks(&bearings)?]
        .map(|all| all.iter().map(|it| cues(planner, it)).collect::<Vec<_>>());
    let octaves = OCTAVES.map(|hertz| format!("{hertz} Hz"));
    for (cue, title, scale, digits) in [(0, "Level, dB", 1.0, 1), (1, "Time, µs", 1e6, 0)] {
        let errors = |is_in: Region, octave: usize| {
            let inside: Vec<_> = (0..head.len()).filter(|at| is_in(bearings[*at])).collect();
            let error = |found: &[[[f64; 2]; 7]], at: usize| (found[at][octave][cue] - wanted[at][octave][cue]).abs();
            found
                .each_ref()
                .map(|found| scale * inside.iter().map(|at| error(found, *at)).sum::<f64>() / inside.len() as f64)
        };
        let row = |(name, is_in): (&str, Region)| {
            let cells = (0..7)
                .map(|octave| errors(is_in, octave))
                .map(|[ours, theirs]| format!("{ours:.digits$} / {theirs:.digits$}"));
            [name.to_owned()].into_iter().chain(cells).collect()
        };
        let header: Vec<_> = [title].into_iter().chain(octaves.iter().map(String::as_str)).collect();
        print_table("EARS: mean error, ours / OpenAL Soft's", &header, &REGIONS.map(row));
        let worst =
            (0..7).map(|octave| errors(REGIONS[0].1, octave)).map(|[ours, theirs]| ours / theirs).fold(0.0, f64::max);
        goals.at_most(&format!("EARS, {title}: our error over OpenAL Soft's, in the worst octave"), 1.0, worst);
    }
    Ok(())
}

fn tell(error: &anyhow::Error) {
    eprintln!("{error:#}");
}
