//! Measures building. `large_project 10` makes 10,000 samples, 2,000 sequences and a million notes; `large_project DIR`
//! takes a project that exists. It builds once from nothing, then again as the simulator would after an edit.

use std::path::Path;
use std::time::Instant;

use dalsegno_author::build::{Builder, Options};
use dalsegno_tests::{Midi, Project, noise, or_fail};

fn main() {
    let argument = std::env::args().nth(1).unwrap_or("1".into());
    let made = argument.parse().ok().map(project);
    let folder = made.as_ref().map_or(Path::new(&argument), Project::folder);
    let mut builder = Builder::default();
    for name in ["build", "rebuild"] {
        let (start, cpu) = (Instant::now(), cpu_seconds());
        let bytes = or_fail(builder.build(folder, &Options::default())).bytes().len();
        let (wall, cpu) = (start.elapsed().as_secs_f64(), cpu_seconds() - cpu);
        println!("{name}: {wall:.3} s, {cpu:.2} CPU s, bank {} KiB, peak memory {}", bytes >> 10, peak_memory());
    }
}

/// For each unit of `size`: 1,000 samples of 0.1 s in one folder, and 200 sequences of 500 notes that lead to one another.
fn project(size: usize) -> Project {
    let (sounds, sequences) = (500 * size, 200 * size);
    let mut toml = String::from("registers.x = {}\nlists.all = ['seg*']\nsequences.'seg/*.mid' = {}\n");
    let mut project = Project::empty();
    for index in 0..sounds {
        toml += &format!("[sounds.s{index}]\nsamples = 'sfx/s{index}_*.wav'\n");
        for take in 0..2 {
            project = project.wav(&format!("sfx/s{index}_{take}.wav"), &noise((2 * index + take) as u64, 4800));
        }
    }
    for index in 0..sequences {
        let next = (index + 1) % sequences;
        toml += &format!("[[transitions]]\nfrom = 'seg{index}'\nto = 'seg{next}'\non = 'beat'\n");
        let commands = format!("#play s{index}; if x > 3 then switch seg{next} else switch pick(all)");
        let midi = Midi::new().marker(0.0, "top").marker(4.0, &commands).program(0.0, 12);
        project = project.midi(&format!("seg/seg{index}.mid"), &midi.notes(0.0, 0.25, (48..72).cycle().take(500)));
    }
    project.file("dalsegno.toml", toml)
}

/// As Linux counts it, in hundredths of a second; 0 elsewhere.
fn cpu_seconds() -> f64 {
    let facts = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    facts.split(' ').skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

fn peak_memory() -> String {
    let facts = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    facts.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().into()
}
