//! The score checker, on real projects and against the real renderer.

mod brute_force;
mod planted;
mod reports;
mod waits;

use dalsegno_author::build::Built;
use dalsegno_check::Report;
use dalsegno_tests::*;

/// Makes a project from its `dalsegno.toml` and scripts, with `--- NAME` before each script.
///
/// `NAME.dsg` belongs to the sequence NAME, unless the project file mentions it. Each sequence is four bars at 120, with
/// a note on each beat and the markers `one` to `four`; a leading `loop` makes it go round. `chord.mid` holds four notes.
fn score(text: &str) -> Project {
    let mut sections = text.split("--- ");
    let mut toml = sections.next().unwrap().to_owned();
    let scripts: Vec<_> = sections.map(|section| section.split_once('\n').unwrap_or((section, ""))).collect();
    let mut project = Project::empty();
    for (heading, script) in scripts {
        let (looped, name) = heading.trim().strip_prefix("loop ").map_or((false, heading.trim()), |name| (true, name));
        if !toml.contains(&format!("{name}.dsg")) {
            toml += &format!("\n[sequences.{name}]\nmidi = 'bars.mid'\nscript = '{name}.dsg'\nloop = {looped}");
        }
        project = project.file(&format!("{name}.dsg"), script);
    }
    let keys = if toml.contains("# narrow") { "keys = [48, 72], velocities = [20, 127]" } else { "keys = [0, 127]" };
    toml += &format!(
        "\n[samples.'tone.wav']\nloop = true\n[instruments.tone]\nenvelope = {{ release = 0.01 }}\nprogram = 0\nzones = [{{ sample = 'tone.wav', root = 69, {keys} }}]"
    );
    let markers = ["one", "two", "three", "four"].into_iter().zip(0..);
    let bars = markers.fold(Midi::new(), |midi, (name, bar)| midi.marker(f64::from(bar) * 4.0, name));
    let chord = (1..=4).fold(Midi::new(), |midi, channel| midi.channel(channel).note(0.0, 3.0, 59 + channel));
    project
        .file("dalsegno.toml", toml)
        .midi("bars.mid", &bars.notes(0.0, 1.0, 55..71).end(16.0))
        .midi("chord.mid", &chord.end(4.0))
        .midi("gap.mid", &Midi::new().notes(0.0, 1.0, 60..64).end(16.0))
        .midi("soft.mid", &Midi::new().velocity(10).note(0.0, 1.0, 60))
        .wav("tone.wav", &tone(440.0, 0.025))
}

fn checked(project: &Project) -> Report {
    check(&project.build(), &Default::default())
}

fn check(built: &Built, options: &dalsegno_check::Options) -> Report {
    dalsegno_check::check(&built.name, &built.bank, &built.checks, options)
}

fn names(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.name.as_str()).collect()
}

fn replay(project: &Project, timeline: &str) -> Rendering {
    project.render_with(timeline, Options { quality: Some(dalsegno::Quality::Linear), dry: true, ..Options::default() })
}
