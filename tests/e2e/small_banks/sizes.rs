//! What takes the room, and budgets.

use dalsegno::{Config, Engine};
use dalsegno_author::sizes::{Ranking, Sizes};
use dalsegno_tests::*;

use super::{VORBIS, piece};

fn project(keys: &str) -> Project {
    let toml = "samples.'c.wav'.codec = 'pcm'\nsounds.all.samples = '[a-c].wav'\nsounds.again.samples = 'b.wav'
        sequences.main.midi = 'a.mid'\ninstruments.bell = { program = 0, zones = { sample = 'd.wav' } }";
    let midi = Midi::new().notes(0.0, 0.25, std::iter::repeat_n(60, 4000));
    let project = Project::new(&format!("{keys}\n{VORBIS}{toml}")).midi("a.mid", &midi);
    let add = |project: Project, (name, seconds)| project.wav(&format!("{name}.wav"), &piece(1, 8000.0, seconds));
    [("a", 12.0), ("b", 9.0), ("c", 4.0), ("d", 1.0)].into_iter().fold(project, add)
}

#[test]
fn the_largest_come_first_on_disk_and_in_memory() {
    let built = project("").build();
    let Sizes { on_disk, in_memory } = Sizes::of(&built.bank);
    let names =
        |ranking: &Ranking| ranking.parts.iter().map(|it| format!("{} {}", it.kind, it.name)).collect::<Vec<_>>();
    assert_eq!(names(&on_disk)[..4], ["sample c.wav", "sequence main", "stream a.wav", "sample b.wav"]);
    assert_eq!(names(&in_memory)[..4], ["sample b.wav", "sequence main", "sample c.wav", "instrument bell"]);
    assert_eq!((on_disk.total, in_memory.parts[0].bytes), (built.bytes().len() as u64, 9 * 8000 * 2));
    assert!(on_disk.parts.iter().any(|part| part.kind == "tables" && part.bytes < 8000), "{on_disk:?}");
}

#[test]
fn the_memory_that_is_reported_is_what_loading_takes() {
    if !is_alone() {
        return;
    }
    let project = project("");
    let built = project.build();
    let (project, (engine, _renderer)) =
        (project.file("a.dsb", built.bytes()), Engine::new(&Config::default()).unwrap());
    let before = memory_in_use();
    engine.load(project.path("a.dsb")).unwrap();
    let (taken, reported) = ((memory_in_use() - before) as f64, Sizes::of(&built.bank).in_memory.total as f64);
    println!("{taken} bytes were taken, and {reported} reported");
    assert_near(taken / reported, 1.0, 0.1);
}

#[test]
fn a_bank_over_its_budget_fails_and_names_the_largest() {
    let needed = Sizes::of(&project("").build().bank).in_memory.total;
    assert_eq!(project(&format!("bank.budget = {needed}")).messages(), "");
    assert!(project(&format!("bank.budget = {}", needed - 1)).messages().contains("1 B over its budget"));
    let messages = project("bank.budget = '0.25 MiB'").messages();
    assert!(messages.contains("budget of 256.0 KiB") && messages.contains("dalsegno.toml:1:"), "{messages}");
    assert!(messages.find("b.wav").unwrap() < messages.find("c.wav").unwrap());
}
