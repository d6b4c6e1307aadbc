//! A bank as one VAB file and a SEQ file for each sequence, with a list of all that they cannot hold.

mod channel;
mod lanes;
mod loops;
mod programs;
mod releases;
mod samples;
mod sequence;
mod tones;
mod track;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use dalsegno_format::bank::{Bank, Bus};

use self::programs::Programs;
use self::samples::Samples;
use crate::Message;
use crate::instrument::vab;

/// The names that one warning gives; the rest are counted.
const NAMES_SHOWN: usize = 5;

/// What [`export`] makes.
#[derive(Debug)]
pub struct Export {
    /// Each file's name and bytes: the VAB, a text that lists its programs, then the SEQs.
    pub files: Vec<(String, Vec<u8>)>,
    /// One for each kind of thing that was left out or changed.
    pub warnings: Vec<Message>,
}

/// Exports a bank, which messages call `name`. It fails if the instruments do not fit in one VAB file.
pub fn export(name: &str, bank: &Bank) -> Result<Export, Message> {
    let refuse = |text| Message::error(name, text).with_help("use fewer or shorter samples, or split the project");
    let (mut losses, mut samples) = (Losses::default(), Samples::new(bank));
    let programs = Programs::new(bank, &mut samples, &mut losses).map_err(refuse)?;
    samples.check_budget(&mut losses);

    let mut taken = HashSet::new();
    let stem = file_stem(bank.about.name.text(), &mut HashSet::new());
    let mut files = vec![
        (format!("{stem}.vab"), vab::write(&programs.tones, &samples.blocks)),
        (format!("{stem}.programs.txt"), programs.listing().into_bytes()),
    ];
    for sequence in &bank.sequences {
        let bytes = sequence::write(bank, sequence, &programs, &mut losses);
        let title = sequence.name.text();
        let bytes =
            bytes.ok_or_else(|| Message::error(name, format!("`{title}` has a rest too long for a SEQ file")))?;
        files.push((format!("{}.seq", file_stem(title, &mut taken)), bytes));
    }

    let logic = "neither format holds the game's logic, so these are left out";
    bank.registers.iter().for_each(|register| losses.add(logic, format!("register {}", register.name.text())));
    let scripted = bank.players.iter().filter(|player| player.script.is_some());
    scripted.for_each(|player| losses.add(logic, format!("player {}", player.name.text())));
    bank.snapshots.iter().for_each(|snapshot| losses.add(logic, format!("snapshot {}", snapshot.name.text())));
    if !bank.transitions.is_empty() {
        losses.add(logic, "transitions");
    }
    let standard = Bus::standard();
    for bus in bank.buses.iter().filter(|bus| !standard.contains(bus)) {
        losses.add("the console has no buses, so their settings are left out", bus.name.text());
    }
    Ok(Export { files, warnings: losses.warnings(name) })
}

/// A name that is safe on any file system, and differs from those before it by more than case.
fn file_stem(name: &str, taken: &mut HashSet<String>) -> String {
    let is_unsafe = |c: char| !(c.is_alphanumeric() || c == '-' || c == ' ');
    let safe: String = name.replace(is_unsafe, "_").chars().take(60).collect();
    let mut stem = if safe.is_empty() { "_".into() } else { safe };
    while !taken.insert(stem.to_lowercase()) {
        stem = format!("{stem}_{}", taken.len());
    }
    stem
}

/// What was lost, and by whom.
#[derive(Default)]
struct Losses(BTreeMap<String, BTreeSet<String>>);

impl Losses {
    fn add(&mut self, what: &str, whose: impl Into<String>) {
        self.0.entry(what.into()).or_default().insert(whose.into());
    }

    fn warnings(self, file: &str) -> Vec<Message> {
        let warning = |(what, whose): (String, BTreeSet<String>)| {
            let mut names: Vec<_> = whose.iter().take(NAMES_SHOWN).cloned().collect();
            names.extend((whose.len() > NAMES_SHOWN).then(|| format!("and {} more", whose.len() - NAMES_SHOWN)));
            Message::warning(file, format!("{what}: {}", names.join(", ")))
        };
        self.0.into_iter().map(warning).collect()
    }
}
