//! SYNTH as whole processes: from a MIDI file and a sound font to a WAV file.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use dalsegno_bench::{print_table, race};

use crate::engine::workspace;
use crate::goals::Goals;
use crate::synth::{FOLDER, FONT, SONGS};

const ROUNDS: usize = 3;

/// The CPU seconds of all the children that have ended, in the kernel too.
fn children_time() -> f64 {
    // SAFETY: zeros make a valid `rusage`, and it is a valid place for the result.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6).sum()
}

fn time(command: &mut Command) -> Result<f64> {
    let before = children_time();
    let status =
        command.stdout(Stdio::null()).stderr(Stdio::null()).status().with_context(|| format!("{command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(children_time() - before)
}

pub fn run(goals: &mut Goals) -> Result<()> {
    let Some(dalsegno) = std::env::var_os("DALSEGNO") else {
        eprintln!("Whole processes are left out. For them, let DALSEGNO name a release build of the command.");
        return Ok(());
    };
    std::fs::create_dir_all(workspace("data"))?;
    let (wav, mut rows, mut worst) = (workspace("data/song.wav"), Vec::new(), f64::INFINITY);
    for song in SONGS {
        let midi = format!("{FOLDER}/{song}.mid");
        let mut commands = [Command::new(&dalsegno), Command::new("fluidsynth")];
        commands[0].args(["render", &midi, "--soundfont", FONT, "--bits", "16", "-o"]).arg(&wav);
        commands[1].args(["-ni", "-r", "48000", "-F"]).arg(&wav).args([FONT, &midi]);
        commands.iter_mut().try_for_each(|command| time(command).map(drop))?;
        let times = race(ROUNDS, &mut commands.map(|mut command| move || time(&mut command).expect("it has run once")));
        worst = worst.min(times[1] / times[0]);
        rows.push(vec![song.into(), format!("{:.2}", times[0]), format!("{:.2}", times[1])]);
    }
    print_table("Whole processes", &["CPU seconds", "Dalsegno, sinc", "FluidSynth"], &rows);
    goals.at_least("SYNTH, sinc, from file to WAV: times the speed of FluidSynth, worst song", 5.0, Some(worst));
    Ok(())
}
