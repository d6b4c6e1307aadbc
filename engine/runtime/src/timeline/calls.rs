//! All that can follow a line's time.

use std::borrow::Cow;

use super::imports::{ImportKind, ImportLine};
use dalsegno_format::command::{Command, Cue};
use dalsegno_format::name::NameId;
use dalsegno_mixer::Layout;

use super::commands::{self, Names};
use super::line::{Line, Problem, Word, quoted, word_for};
use super::music::{self, Question};
use crate::bounds::{check_beat, check_numbers};
use crate::words::{Kind, Words};

const VERBS: [&str; 13] = [
    "data",
    "silence",
    "unsilence",
    "song",
    "forecast",
    "latency",
    "on",
    "save",
    "restore",
    "load",
    "unload",
    "speakers",
    "end",
];

/// What one line says.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Call<'a> {
    /// Anything that the conductor does.
    Command(Command),
    /// Plays a sound, with first values for its local registers.
    PlayWith { play: Command, locals: Vec<(NameId, f32)> },
    /// Silences every part of one name, or lets them sound.
    Silence { sequence: NameId, parts: Word<'a>, silent: bool },
    /// The same, on a beat of a player.
    Cue(Cue),
    /// Asks about the music.
    Ask(Question),
    /// Saves under this name.
    Save(Word<'a>),
    /// Restores what was saved under this name, but leaves these buses playing.
    Restore(Word<'a>, Vec<NameId>),
    /// Restores a save that the line holds, with the game's own settings of buses if `everything` is set.
    RestoreBytes { save: Cow<'a, [u8]>, everything: bool, keep: Vec<NameId> },
    /// Loads a bank's file.
    Load(Word<'a>),
    /// Loads the bank that a game had. The checksum was written at `digits`.
    LoadRecorded { path: Word<'a>, name: Word<'a>, checksum: u32, digits: std::ops::Range<usize> },
    /// Loads a sound or a sequence from outside a bank.
    Import(ImportLine<'a>),
    /// More of the bytes of the next such line.
    Data(Cow<'a, [u8]>),
    /// Unloads the import or the bank of this name.
    Unload(Word<'a>),
    /// Mixes for other speakers.
    Speakers(Layout),
    /// Ends the performance.
    End,
}

impl<'a> Call<'a> {
    /// The line, without its time.
    pub fn print(&self, words: &Words) -> String {
        let kept = |buses: &[NameId]| -> String {
            buses.iter().map(|bus| format!(" keep {}", commands::show_name(Kind::Bus, *bus, words))).collect()
        };
        match self {
            Self::Command(command) => commands::print(command, words),
            Self::PlayWith { play, locals } => {
                locals.iter().fold(commands::print(play, words), |line, (register, value)| {
                    format!("{line} with {} {value}", commands::show_name(Kind::Register, *register, words))
                })
            }
            Self::Silence { sequence, parts, silent } => {
                let sequence = commands::show_name(Kind::Sequence, *sequence, words);
                format!("{} {sequence} {}", commands::silence_verb(*silent), quoted(&parts.text))
            }
            Self::Cue(Cue { player, beat, command }) => {
                format!(
                    "on {} beat {beat} {}",
                    commands::show_name(Kind::Player, *player, words),
                    commands::print(command, words)
                )
            }
            Self::Ask(Question::Song(player)) => format!("song {}", commands::show_name(Kind::Player, *player, words)),
            Self::Ask(Question::Forecast(seconds)) => format!("forecast {seconds}"),
            Self::Ask(Question::Latency(seconds)) => format!("latency {seconds}"),
            Self::Save(slot) => format!("save {}", quoted(&slot.text)),
            Self::Restore(slot, keep) => format!("restore {}{}", quoted(&slot.text), kept(keep)),
            Self::RestoreBytes { save, everything, keep } => {
                with_hex(if *everything { "restore everything " } else { "restore bytes " }, save) + &kept(keep)
            }
            Self::Import(import) => import.print(words),
            Self::Data(bytes) => with_hex("data ", bytes),
            Self::Load(path) => format!("load {}", quoted(&path.text)),
            Self::LoadRecorded { path, name, checksum, .. } => {
                format!("load {} as {} checksum {checksum:08x}", quoted(&path.text), quoted(&name.text))
            }
            Self::Unload(bank) => format!("unload {}", quoted(&bank.text)),
            Self::Speakers(speakers) => format!("speakers {}", word_for(*speakers, Layout::NAMED)),
            Self::End => "end".to_owned(),
        }
    }

    /// Reads a call, and leaves on the line whatever follows it.
    pub fn parse(line: &mut Line<'a>, names: &mut dyn Names) -> Result<Self, Problem> {
        let whole = line.span();
        Ok(match line.one_of("call", commands::VERBS.iter().chain(&VERBS).map(|&verb| (verb, verb)))? {
            verb @ ("silence" | "unsilence") => {
                let (sequence, silent) = (commands::name(Kind::Sequence, line, names)?, verb == "silence");
                let parts = line.word("the name of a track or stem")?;
                if !parts.is("part") || line.is_empty() {
                    return Ok(Self::Silence { sequence, parts, silent });
                }
                let part = (line.integer("a part's number", 1..=256_u32)? - 1) as u8;
                Self::Command(Command::Silence { sequence, part, silent })
            }
            "on" => {
                let player = commands::name(Kind::Player, line, names)?;
                line.one_of("word", [("beat", ())])?;
                let (beat, rest) = (music::beat(line)?, line.span());
                check_beat(beat).map_err(|error| Problem::new(whole, error.to_string()))?;
                let is_nested = line.peek().is_some_and(|word| word.text.eq_ignore_ascii_case("on"));
                match (!is_nested).then(|| Self::parse(line, names)).transpose()? {
                    Some(Self::Command(command)) => Self::Cue(Cue { player, beat, command }),
                    _ => return Err(Problem::new(rest, "this cannot wait for a beat")),
                }
            }
            "song" => Self::Ask(Question::Song(commands::name(Kind::Player, line, names)?)),
            "forecast" => Self::Ask(Question::Forecast(music::seconds(line, 60.0)?)),
            "latency" => Self::Ask(Question::Latency(music::seconds(line, 2.0)?)),
            "play" => {
                let (play, locals) = commands::play(line, names)?;
                check_numbers(&play).map_err(|error| Problem::new(whole, error.to_string()))?;
                if locals.is_empty() { Self::Command(play) } else { Self::PlayWith { play, locals } }
            }
            "save" => Self::Save(line.word("a name for the save")?),
            "restore" => restore(line, names)?,
            "load" => load(line, names)?,
            "data" => Self::Data(hex(line)?.into()),
            "unload" => Self::Unload(line.word("the name of a bank")?),
            "speakers" => Self::Speakers(line.one_of("layout", Layout::NAMED.iter().copied())?),
            "end" => Self::End,
            verb => {
                let command = commands::parse(verb, line, names)?;
                check_numbers(&command).map_err(|error| Problem::new(whole, error.to_string()))?;
                Self::Command(command)
            }
        })
    }
}

/// `keep BUS`, any number of times. One `keep` may also have several buses.
fn kept_buses(line: &mut Line, names: &mut dyn Names) -> Result<Vec<NameId>, Problem> {
    let mut buses = Vec::new();
    while line.take("keep") || !(buses.is_empty() || line.is_empty()) {
        buses.push(commands::name(Kind::Bus, line, names)?);
    }
    Ok(buses)
}

fn restore<'a>(line: &mut Line<'a>, names: &mut dyn Names) -> Result<Call<'a>, Problem> {
    let word = line.word("the name of a save")?;
    if !(word.is("bytes") || word.is("everything")) || line.peek().is_none_or(|next| next.is("keep")) {
        return Ok(Call::Restore(word, kept_buses(line, names)?));
    }
    let save = hex(line).map_err(|problem| Problem { span: word.span.clone(), ..problem })?.into();
    let everything = word.is("everything");
    Ok(Call::RestoreBytes { save, everything, keep: if everything { Vec::new() } else { kept_buses(line, names)? } })
}

fn with_hex(start: &str, bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|it| b"0123456789abcdef"[usize::from(it)]);
    start.chars().chain(digits.map(char::from)).collect()
}

fn hex(line: &mut Line) -> Result<Vec<u8>, Problem> {
    let digits = line.word("hex digits")?;
    let byte = |at| u8::from_str_radix(digits.text.get(at..at + 2)?, 16).ok();
    let bytes: Option<_> = (0..digits.text.len()).step_by(2).map(byte).collect();
    bytes.ok_or_else(|| digits.problem("these are not pairs of hex digits"))
}

fn load<'a>(line: &mut Line<'a>, names: &mut dyn Names) -> Result<Call<'a>, Problem> {
    let path = line.word("the path of a bank")?;
    if let Some(kind) = ImportKind::said_by(&path, line) {
        return ImportLine::parse(kind, line, names).map(Call::Import);
    }
    if line.clause(&["as"])?.is_none() {
        return Ok(Call::Load(path));
    }
    let name = line.word("the name of the bank")?;
    line.one_of("word", [("checksum", ())])?;
    let digits = line.word("eight hex digits")?;
    let checksum = u32::from_str_radix(&digits.text, 16).map_err(|_| digits.problem("expected eight hex digits"))?;
    Ok(Call::LoadRecorded { path, name, checksum, digits: digits.span })
}
