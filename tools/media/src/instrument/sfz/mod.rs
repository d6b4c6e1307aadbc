//! SFZ: an instrument as a text file beside its samples.

mod opcodes;
mod paths;
mod region;
mod samples;
mod syntax;
mod value;

use std::path::Path;

use dalsegno_format::bank::Instrument;

use self::region::{Controls, Region};
use self::samples::Samples;
use self::syntax::{Item, Place, Scanner};
use self::value::{OpcodeError, Value};
use super::{Library, Reading};
use crate::Message;

/// The headers whose opcodes are inherited, from the outside in.
const SCOPES: [&str; 4] = ["global", "master", "group", "region"];
const REGION: usize = 3;

/// What the latest header opened.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    /// Nothing yet.
    Start,
    Control,
    /// One of [`SCOPES`].
    Scope(usize),
    Unsupported,
}

struct Parser<'a> {
    reading: Reading<'a>,
    section: Section,
    /// The scopes that are open, each with all that it inherits.
    open: Vec<(usize, Region)>,
    controls: Controls,
    samples: Samples<'a>,
    instrument: Instrument,
}

/// `folder` is where its paths start. Without one, no other file is opened.
pub fn read<'a>(source: &str, folder: Option<&'a Path>, reading: Reading<'a>) -> Result<Library, Message> {
    let file = reading.name;
    let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut parser = Parser {
        reading,
        section: Section::Start,
        open: Vec::new(),
        controls: Controls::default(),
        samples: Samples::new(folder),
        instrument: Instrument { name: name.into(), ..Instrument::default() },
    };
    let includes = Scanner::run(file, source, folder, &mut |item, place| parser.take(item, place))?;
    parser.close_region()?;
    let Parser { mut reading, instrument, .. } = parser;
    if instrument.zones.is_empty() {
        reading.warn_with("silent", || Message::warning(file, "no region plays a sample, so the instrument is silent"));
    }
    reading.add_instrument(instrument);
    reading.library.files.extend(includes);
    reading.library.files.sort();
    reading.library.files.dedup();
    Ok(reading.library)
}

impl Parser<'_> {
    fn take(&mut self, item: Item, place: &Place) -> Result<(), Message> {
        match item {
            Item::Header(header) => self.open(&header, place)?,
            Item::Opcode(name, value) => self.set(&name, &value, place)?,
            Item::Stray => self.reading.warn_with("stray", || {
                place.warning("this is not an opcode, and was left out").with_help("a comment starts with `//`")
            }),
        }
        Ok(())
    }

    fn open(&mut self, header: &str, place: &Place) -> Result<(), Message> {
        self.close_region()?;
        self.section = if let Some(scope) = SCOPES.iter().position(|name| *name == header) {
            self.open.retain(|(outer, _)| *outer < scope);
            let inherited = self.open.last().map(|(_, region)| region.clone()).unwrap_or_default();
            self.open.push((scope, inherited));
            Section::Scope(scope)
        } else if header == "control" {
            Section::Control
        } else {
            let text = format!("the header <{header}> is not supported, and its opcodes were left out");
            self.reading.warn_with(&text, || place.warning(&text).suggesting(header, SCOPES));
            Section::Unsupported
        };
        Ok(())
    }

    fn close_region(&mut self) -> Result<(), Message> {
        let Some((_, region)) = self.open.pop_if(|(scope, _)| *scope == REGION) else { return Ok(()) };
        match region.into_zone(&mut self.controls, &mut self.reading) {
            Some(zone) => self.reading.add_zone(&mut self.instrument, zone, usize::MAX / 2),
            None => Ok(()),
        }
    }

    fn set(&mut self, name: &str, written: &str, place: &Place) -> Result<(), Message> {
        let value = Value { written, key_offset: self.controls.key_offset() };
        let (pattern, number) = opcodes::pattern(name);
        let is_folder = matches!(name, "default_path" | "prefix_sfz_path");
        let outcome = match (self.section, self.open.last_mut()) {
            (Section::Unsupported, _) => return Ok(()),
            _ if pattern.contains("label") => return Ok(()),
            (Section::Scope(_), Some((_, region))) if name == "sample" => {
                let prefixes = [&*self.controls.prefix, &self.controls.default_path];
                region.sample = self.samples.find(prefixes, written, place, &mut self.reading)?;
                return Ok(());
            }
            (Section::Scope(_), Some((_, region))) if !is_folder => opcodes::set(region, &pattern, number, value),
            (Section::Start, _) if !is_folder => Err(OpcodeError::Unsupported("it stands before any header")),
            _ => self.controls.set(&pattern, number, value),
        };
        // Only a path may hold spaces. The warning of a value that cannot be read already quotes all of it.
        if let Some(surplus) = value.surplus().filter(|_| !is_folder)
            && !matches!(outcome, Err(OpcodeError::Value(_)))
        {
            let text = format!("the value of `{name}` ends at `{}`, so `{surplus}` was left out", value.word());
            let help = "a number takes no unit and no spaces, an opcode needs its `=`, and a comment starts with `//`";
            self.reading.warn_with(&format!("{pattern} surplus"), || place.warning(text).with_help(help));
        }
        let (topic, text) = match outcome {
            Ok(()) => return Ok(()),
            Err(OpcodeError::Unknown) => (pattern, format!("the opcode `{name}` is not supported, and was left out")),
            Err(OpcodeError::Unsupported(effect)) => {
                (format!("{pattern} {effect}"), format!("`{name}={written}` is not supported: {effect}"))
            }
            Err(OpcodeError::Value(fault)) => {
                (format!("{pattern} {fault}"), format!("`{written}` {fault}, so `{name}` was left out"))
            }
            Err(OpcodeError::Refused(cause)) => return Err(place.error(cause)),
        };
        self.reading.warn_with(&topic, || place.warning(text));
        Ok(())
    }
}
