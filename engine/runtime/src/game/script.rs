//! Writes calls as the lines of a timeline. Every line reads back as exactly the call that it came from.

use std::fmt::Write;

use dalsegno_format::bank::{BusParam, Duration, Entry, Grid, TimeUnit};
use dalsegno_format::command::{Command, Placement, Subject};
use dalsegno_format::name::NameId;
use dalsegno_format::time::Unit;

use super::Loaded;
use crate::words::{Kind, Words};
use crate::{Config, Quality};

/// Rises when an older reader would take a line to mean something else.
pub const RECORDING_VERSION: u32 = 1;

/// The resamplers, as timelines name them.
pub const QUALITIES: [(&str, Quality); 4] =
    [("sinc", Quality::Sinc), ("cubic", Quality::Cubic), ("linear", Quality::Linear), ("spu", Quality::Spu)];

/// Words that could be taken for part of the line where a name stands.
const KEYWORDS: [&str; 7] = ["on", "via", "fade", "at", "in", "same", "beginning"];

/// The settings that bear on the samples.
pub(super) fn heading(config: &Config) -> String {
    let mut text = format!("// Recorded by Dalsegno {}.\n", env!("CARGO_PKG_VERSION"));
    let mut setting = |name: &str, value: &dyn std::fmt::Display| writeln!(text, "engine {name} {value}").ok();
    setting("version", &RECORDING_VERSION);
    setting("seed", &config.seed);
    for (name, value, _) in config.clone().counts() {
        setting(name, value);
    }
    if let Some((name, _)) = QUALITIES.iter().find(|(_, quality)| Some(*quality) == config.quality) {
        setting("quality", name);
    }
    setting("effects", &if config.dry { "off" } else { "on" });
    setting("preload", &"off");
    text
}

pub(super) fn load_line(loaded: &Loaded) -> String {
    let bank = &loaded.linked.bank;
    let name = bank.about.name.text();
    let path = loaded.path.as_ref().map_or_else(|| format!("{name}.dsb"), |path| path.display().to_string());
    format!("load {} as {} checksum {:08x}", quoted(&path), quoted(name), bank.checksum())
}

pub(super) fn restore_line(save: &[u8], everything: bool) -> String {
    let verb = if everything { "restore everything " } else { "restore bytes " };
    save.iter().fold(verb.to_owned(), |mut line, byte| {
        write!(line, "{byte:02x}").ok();
        line
    })
}

/// A name as one word of a line.
pub(super) fn quoted(name: &str) -> String {
    // Outside the Latin, Greek and Cyrillic letters lie forms that a reader tidies into others.
    let is_letter = |c: char| c.is_alphanumeric() && matches!(c, ..'\u{2b0}' | '\u{386}'..'\u{483}');
    let is_keyword = KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(name));
    if !name.is_empty() && !is_keyword && name.chars().all(|c| is_letter(c) || c == '_') {
        return name.to_owned();
    }
    let is_plain = |c: char| is_letter(c) || ((' '..='~').contains(&c) && c != '"' && c != '\\');
    let escaped = name.chars().map(|c| if is_plain(c) { c.to_string() } else { c.escape_unicode().to_string() });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A command as a line of a timeline, without its time.
pub fn command_line(command: &Command, words: &Words) -> String {
    let name = |kind, id: NameId| words.text(kind, id).map_or_else(|| words.name(kind, id), quoted);
    let subject = |subject| match subject {
        Subject::Handle(handle) => format!("@{}", handle.0),
        Subject::Name(id) => name(Kind::Player, id),
    };
    let grid = |grid| match grid {
        Grid::Now => "now".to_owned(),
        Grid::Every(1, unit) => noun(unit).to_owned(),
        Grid::Every(count, unit) => format!("{count} {}s", noun(unit)),
        Grid::Marker(marker) => format!("marker{}", clause("", marker, |id| name(Kind::Marker, id))),
        Grid::End => "end".to_owned(),
    };
    let in_player = |player| clause(" in", player, |id| name(Kind::Player, id));
    match *command {
        Command::Set { register, value } => format!("set {} {value}", name(Kind::Register, register)),
        Command::SetLocal { of, register, value } => {
            format!("set {}.{} {value}", subject(of), name(Kind::Register, register))
        }
        Command::Start { player, on } => {
            format!("start {}{}", name(Kind::Player, player), clause(" on", Some(on).filter(|&g| g != Grid::Now), grid))
        }
        Command::Switch { player, switch } => [
            format!("switch {}", name(Kind::Sequence, switch.to)),
            clause(" on", switch.on, grid),
            clause(" via", switch.via, |id| name(Kind::Sequence, id)),
            clause(" fade", switch.fade, duration),
            clause(" at", switch.at, |entry| match entry {
                Entry::Start => "beginning".to_owned(),
                Entry::Same => "same".to_owned(),
                Entry::Label(id) => name(Kind::Marker, id),
            }),
            in_player(player),
        ]
        .concat(),
        Command::Call { player, sequence } => format!("call {}{}", name(Kind::Sequence, sequence), in_player(player)),
        Command::Goto { player, label } => format!("goto {}{}", name(Kind::Marker, label), in_player(player)),
        Command::Silence { sequence, part, silent } => {
            let verb = if silent { "silence" } else { "unsilence" };
            format!("{verb} {} part {}", name(Kind::Sequence, sequence), u32::from(part) + 1)
        }
        Command::Play { sound, handle, emitter } => format!(
            "play {}{}{}",
            name(Kind::Sound, sound),
            clause(" as", handle.map(Subject::Handle), subject),
            clause(" on", emitter, |id| name(Kind::Emitter, id))
        ),
        Command::Stop { subject: what, fade } => format!("stop {}{}", subject(what), clause(" fade", fade, duration)),
        Command::Pause(what) => format!("pause {}", subject(what)),
        Command::Resume(what) => format!("resume {}", subject(what)),
        Command::Move { emitter, to } => format!("move {} {}", name(Kind::Emitter, emitter), placement(to)),
        Command::Remove { emitter } => format!("remove {}", name(Kind::Emitter, emitter)),
        Command::Listener { at, forward, up } => {
            format!("listener {} forward {} up {}", placement(at), vector(forward), vector(up))
        }
        Command::SetBus { bus, param, value, over } => {
            let param = match param {
                BusParam::Gain => "gain",
                BusParam::Lowpass => "lowpass",
                BusParam::Reverb => "reverb",
                BusParam::Chorus => "chorus",
            };
            format!("bus {} {param} {value}{}", name(Kind::Bus, bus), clause(" over", over, duration))
        }
        Command::Snapshot { name: id, over } => {
            format!("snapshot {}{}", name(Kind::Snapshot, id), clause(" over", over, duration))
        }
        Command::Release { name: id, over } => {
            format!("release {}{}", name(Kind::Snapshot, id), clause(" over", over, duration))
        }
    }
}

fn clause<T>(keyword: &str, value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(|value| format!("{keyword} {}", show(value))).unwrap_or_default()
}

fn noun(unit: Unit) -> &'static str {
    match unit {
        Unit::Beat => "beat",
        Unit::Bar => "bar",
    }
}

fn duration(Duration { numerator, denominator, unit }: Duration) -> String {
    let unit = match unit {
        TimeUnit::Musical(unit) => noun(unit),
        TimeUnit::Seconds => "",
    };
    if 1_000_000_i32.checked_rem(denominator) == Some(0) {
        format!("{} {unit}s", f64::from(numerator) / f64::from(denominator))
    } else {
        format!("{numerator}/{denominator} {unit}s")
    }
}

/// Rust prints the shortest digits that read back as the same float.
fn vector([x, y, z]: [f32; 3]) -> String {
    format!("{x} {y} {z}")
}

fn placement(placement: Placement) -> String {
    vector(placement.position) + &clause(" velocity", placement.velocity, vector)
}
