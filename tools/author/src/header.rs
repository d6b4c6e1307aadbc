//! The C header of a bank: a constant for each name that a game may use.

use std::collections::HashSet;
use std::fmt::Write;

use dalsegno_format::bank::{Contents, Knob, Op};
use dalsegno_format::name::{Name, NameId};

/// C99 promises to tell macros apart by only 63 characters. This leaves room for a hash after a name.
const MAX_STEM: usize = 46;
/// Comments are cut to this, well inside the 4095 characters that C99 promises for a line.
const MAX_COMMENT: usize = 300;

/// Writes the header, which is plain ASCII and valid C99 and C++ whatever the names are.
///
/// Each name gives a string for the calls that take one, and a `_ID` for comparing with events.
pub fn generate(bank: &Contents) -> String {
    let prefix = match stem(bank.about.name.text()) {
        stem if stem.starts_with(|c: char| c.is_ascii_alphabetic()) => format!("{stem:.20}"),
        stem => format!("BANK_{stem:.15}"),
    };
    let prefix = prefix.trim_end_matches('_');
    let guard = format!("{prefix}_DSB_{:08X}_H", bank.about.name.id().0 as u32);
    let mut header = Header { text: String::new(), taken: HashSet::from([guard.clone()]) };
    header
        .line(format!("/* The names in the bank {}, from `dalsegno build --header`.", comment(bank.about.name.text())));
    header.line("   Pass a name to any call that takes one. Compare its _ID with the id of an event. */".into());
    header.line(format!("#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n"));
    header.name(&format!("{prefix}_BANK"), &bank.about.name);
    for register in &bank.registers {
        header.line(String::new());
        if !register.doc.is_empty() {
            header.line(format!("/* {} */", comment(&register.doc)));
        }
        let constant = header.name(&joined(&format!("{prefix}_REGISTER"), &register.name), &register.name);
        for (name, value) in &register.values {
            let constant = header.claim(&joined(&constant, name), name.id());
            header.line(format!("#define {constant} {value}"));
        }
    }
    let markers = bank.sequences.iter().flat_map(|sequence| &sequence.markers);
    let knobs: Vec<_> = bank.buses.iter().flat_map(|bus| Knob::all_of(bus, &bank.buses)).collect();
    let groups = [
        ("SEQUENCE", bank.sequences.iter().map(|sequence| &sequence.name).collect()),
        ("PLAYER", bank.players.iter().map(|player| &player.name).collect()),
        ("SOUND", bank.sounds.iter().map(|sound| &sound.name).collect()),
        ("BUS", bank.buses.iter().map(|bus| &bus.name).collect()),
        ("SETTING", knobs.iter().map(|knob| &knob.name).collect()),
        ("SNAPSHOT", bank.snapshots.iter().map(|snapshot| &snapshot.name).collect()),
        ("MARKER", markers.map(|marker| &marker.name).collect()),
        ("LANGUAGE", bank.dialogue.languages.iter().collect()),
        ("EMIT", emitted(bank)),
    ];
    for (kind, mut names) in groups.into_iter().filter(|(_, names)| !names.is_empty()) {
        // Plain names choose first, so that adding an odd one never renames them.
        names.sort_by_cached_key(|name| (stem(name.text()) != name.text().to_uppercase(), name.text().to_lowercase()));
        names.dedup_by_key(|name| name.id());
        header.line(String::new());
        for name in names {
            header.name(&joined(&format!("{prefix}_{kind}"), name), name);
        }
    }
    header.text + "\n#endif\n"
}

struct Header {
    text: String,
    taken: HashSet<String>,
}

impl Header {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").ok();
    }

    fn name(&mut self, wanted: &str, name: &Name) -> String {
        let constant = self.claim(wanted, name.id());
        self.line(format!("#define {constant} {}", literal(name)));
        self.line(format!("#define {constant}_ID UINT64_C(0x{:016x})", name.id().0));
        constant
    }

    /// `wanted`, with part of the hash after it if it is too long or is taken.
    fn claim(&mut self, wanted: &str, id: NameId) -> String {
        let short = wanted[..wanted.len().min(MAX_STEM)].trim_end_matches('_');
        let hashed = (0..).map(|retry| format!("{short}_{:08X}", (id.0 as u32).wrapping_add(retry)));
        let mut choices = (wanted.len() <= 60).then(|| wanted.to_owned()).into_iter().chain(hashed);
        let is_free = |choice: &String| !self.taken.contains(choice) && !self.taken.contains(&format!("{choice}_ID"));
        let constant = choices.find(is_free).unwrap_or_default();
        self.taken.extend([format!("{constant}_ID"), constant.clone()]);
        constant
    }
}

/// The names that `emit` is given outright.
fn emitted(bank: &Contents) -> Vec<&Name> {
    let pairs = bank.scripts.iter().flat_map(|script| script.code.windows(2));
    let symbols = pairs.filter_map(|pair| if let [Op::Push(symbol), Op::Emit] = pair { Some(*symbol) } else { None });
    symbols.filter_map(|symbol| bank.symbols.get(symbol as usize)).collect()
}

/// The ASCII letters and digits of `text` in capitals, with one underscore for each stretch of anything else.
fn stem(text: &str) -> String {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    runs.collect::<Vec<_>>().join("_").to_ascii_uppercase()
}

fn joined(prefix: &str, name: &Name) -> String {
    match stem(name.text()) {
        stem if stem.is_empty() => format!("{prefix}_{:08X}", name.id().0 as u32),
        stem => format!("{prefix}_{stem}"),
    }
}

/// A name as a C string. One that a C string cannot hold is given by its hash, which the C interface also takes.
fn literal(name: &Name) -> String {
    let text = name.text();
    if text.contains('\0') || text.len() > MAX_COMMENT || (text.starts_with('#') && text.len() == 17) {
        return format!("\"#{:016x}\"", name.id().0);
    }
    // Octal escapes have a fixed length, and an escaped `?` makes no trigraph.
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\?".contains(&byte);
    let escaped =
        text.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Text that cannot close or open a comment, join lines or make a trigraph.
fn comment(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_graphic() && c != '*' && c != '\\';
    let text: String = text.chars().take(MAX_COMMENT).map(|c| if is_plain(c) { c } else { ' ' }).collect();
    text.replace("??", "? ?").replace("??", "? ?")
}
