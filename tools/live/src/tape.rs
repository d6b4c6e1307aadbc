//! The game's calls since it was attached to, kept by the tool, so that they outlast a crash.

use std::collections::{HashSet, VecDeque};
use std::fmt::Write;

use dalsegno::Config;
use dalsegno::protocol::{Landed, Said, Topic};
use dalsegno::timeline::{Call, Setting};
use dalsegno::tools::Words;
use dalsegno_format::bank::Bank;
use dalsegno_format::name::NameId;

/// A new reel is begun after so many calls or seconds, and the oldest is dropped once there are so many.
pub(crate) const REEL_CALLS: usize = 125_000;
pub(crate) const REEL_SECONDS: u64 = 450;
const REELS: usize = 9;

/// It can be played without those before it.
struct Reel {
    frame: u64,
    opening: Vec<Said>,
    calls: Vec<(u64, Landed)>,
}

#[derive(Default)]
pub(crate) struct Tape {
    reels: VecDeque<Reel>,
}

impl Tape {
    pub(crate) fn add(&mut self, frame: u64, call: Landed) {
        if let Landed::Opening(opening) = call {
            self.reels.drain(..(self.reels.len() + 1).saturating_sub(REELS));
            self.reels.push_back(Reel { frame, opening, calls: Vec::new() });
        } else if self.reels.back().is_some_and(|reel| reel.calls.len() > 4 * REEL_CALLS) {
            // The game has not begun the reel that it was asked for.
            self.reels.clear();
        } else if let Some(reel) = self.reels.back_mut() {
            reel.calls.push((frame, call));
        }
    }

    /// The frame on which it begins, once it has.
    pub(crate) fn start(&self) -> Option<u64> {
        self.reels.front().map(|reel| reel.frame)
    }

    /// Whether it ever loads the bank of this name.
    pub(crate) fn loads(&self, name: NameId) -> bool {
        let is_load = |said: &Said| said.topic == Topic::Load(name);
        let mut calls = self.reels.iter().flat_map(|reel| &reel.calls);
        self.reels.iter().flat_map(|reel| &reel.opening).any(is_load)
            || calls.any(|(_, call)| matches!(call, Landed::Said(said) if is_load(said)))
    }

    /// A recording up to `end`, in which the `own` banks stand for every build of theirs. It can leave out any other.
    pub(crate) fn text(
        &self,
        config: &Config,
        end: u64,
        words: &Words,
        own: &[&Bank],
        with_others: bool,
    ) -> Option<String> {
        let first = self.reels.front()?;
        let mut text = String::from("// Taken from the running game.\n");
        let settings = [Setting::Version].into_iter().chain(Setting::all_of(config)).chain([Setting::Preload(false)]);
        settings.for_each(|setting| _ = writeln!(text, "{setting}"));
        let mut shelf = Shelf { own, with_others, loaded: HashSet::new() };
        let mut write = |frame: u64, lines: &str| {
            lines.lines().for_each(|line| _ = writeln!(text, "{}f {line}", frame.saturating_sub(first.frame)));
        };
        first.opening.iter().for_each(|said| write(first.frame, &shelf.lines(said)));
        let mut last = end;
        for (frame, call) in self.reels.iter().flat_map(|reel| &reel.calls) {
            match call {
                Landed::Command(command) => write(*frame, &Call::Command(*command).print(words)),
                Landed::Said(said) => write(*frame, &shelf.lines(said)),
                Landed::Opening(_) => {}
            }
            last = last.max(*frame);
        }
        write(last, &Call::End.print(words));
        Some(text)
    }
}

/// What a recording has loaded so far.
struct Shelf<'a> {
    own: &'a [&'a Bank],
    with_others: bool,
    loaded: HashSet<NameId>,
}

impl Shelf<'_> {
    /// They are empty for a call that is left out.
    fn lines(&mut self, Said { topic, text }: &Said) -> String {
        let is_kept = match *topic {
            Topic::Load(name) if let Some(bank) = self.own.iter().find(|bank| bank.about.name.id() == name) => {
                return if self.loaded.insert(name) { load_line(bank) } else { String::new() };
            }
            Topic::Load(_) if !self.with_others => false,
            Topic::Load(name) | Topic::Import(name) => {
                self.loaded.insert(name);
                true
            }
            Topic::Unload(name) => self.loaded.remove(&name),
            Topic::Other => true,
        };
        if is_kept { text.clone() } else { String::new() }
    }
}

fn load_line(bank: &Bank) -> String {
    let (name, checksum) = (bank.about.name.text(), bank.checksum());
    let path = format!("{name}.dsb");
    Call::LoadRecorded { path: path.as_str().into(), name: name.into(), checksum, digits: 0..0 }
        .print(&Words::default())
}
