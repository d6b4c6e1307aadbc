//! Small scores written as one text, such as those in `tests/scores`.

use crate::{Midi, Project, tone};

/// One side of each `«fault¦repair»` in a text: 0 is the fault, and 1 the repair.
pub fn choose(text: &str, side: usize) -> String {
    let chosen = |(index, piece): (usize, &str)| {
        if index % 2 == 1 { piece.split('¦').nth(side).unwrap().to_owned() } else { piece.to_owned() }
    };
    text.split(['«', '»']).enumerate().map(chosen).collect()
}

/// Makes a project from its `dalsegno.toml` and scripts, with `--- NAME` before each script.
///
/// `NAME.dsg` belongs to the sequence NAME, unless the project file mentions it. Each sequence is four bars at 120, with
/// a note on each beat and the markers `one` to `four`; a leading `loop` makes it go round. `chord.mid` holds four notes.
pub fn score(text: &str) -> Project {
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
