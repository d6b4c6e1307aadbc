//! Players, and the defaults for `switch`.

use dalsegno_format::bank::{Duration, Entry, Index, Player, Transition};
use dalsegno_format::name::NameId;
use dalsegno_lang::Owner;

use super::draft::Draft;
use super::names::{Kind, Sorted, is_glob};
use crate::project::keys;
use crate::project::value::{At, Several, Table, TextOr};

/// The longest fade or wait, in seconds.
const LONGEST: f64 = 3600.0;

/// How closely one side of a transition names its sequences.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Exactly,
    ByGlob,
    Any = 3,
}

impl Draft<'_> {
    pub fn add_players(&mut self, players: &Table<keys::Player>) {
        for (name, player) in players.iter() {
            if !player.script.is_empty() {
                let program = self.program(Owner::Player(self.contents.players.len() as Index), &player.script);
                self.programs.push(program);
            }
            // As `start` does, a player with nothing else to go by plays the sequence of its own name.
            let sequence = self.optional_index(Kind::Sequence, &player.sequence);
            let sequence = sequence.or(self.names(Kind::Sequence).index_of(name));
            if sequence.is_none() && player.script.is_empty() {
                self.error(&name.span, format!("the player `{}` needs a `sequence` or a `script`", name.value));
            }
            self.contents.players.push(Player { name: name.as_str().into(), sequence, script: None });
        }
    }

    pub fn add_transitions(&mut self, transitions: &[At<keys::Transition>]) {
        let sequences = Sorted::new(self.names(Kind::Sequence).iter());
        let mut ranked = Vec::new();
        for written in transitions {
            let ((from_naming, from), (to_naming, to)) =
                (self.side(&written.from, &sequences), self.side(&written.to, &sequences));
            let transition = Transition {
                from,
                to,
                on: written
                    .on
                    .as_ref()
                    .and_then(|on| dalsegno_lang::parse_grid(on).map_err(|fault| self.error(&on.span, fault)).ok()),
                via: self.optional_index(Kind::Sequence, &written.via),
                into: self.optional_index(Kind::Sequence, &written.into),
                fade: written.fade.as_ref().and_then(|fade| self.duration(fade)),
                at: written.at.as_ref().map(|at| match at.eq_ignore_ascii_case("same") {
                    true => Entry::Same,
                    false => Entry::Label(NameId::of(at)),
                }),
            };
            ranked.push((from_naming as u8 + to_naming as u8, transition));
        }
        // The sort is stable, so among equals the first still wins.
        ranked.sort_by_key(|(vagueness, _)| *vagueness);
        self.contents.transitions = ranked.into_iter().map(|(_, transition)| transition).collect();
    }

    fn side(&mut self, written: &Several<String>, sequences: &Sorted) -> (Naming, Vec<NameId>) {
        if written.is_empty() || written.iter().any(|name| name.value == "*") {
            return (Naming::Any, Vec::new());
        }
        let mut ids = Vec::new();
        for name in written.iter() {
            let matching = sequences.matching(name);
            match matching.is_empty() {
                true if is_glob(name) => self.error(&name.span, format!("no sequence matches `{}`", name.value)),
                true => _ = self.index(Kind::Sequence, name),
                false => ids.extend(matching.into_iter().map(NameId::of)),
            }
        }
        (if written.iter().any(|name| is_glob(name)) { Naming::ByGlob } else { Naming::Exactly }, ids)
    }

    /// Seconds, or a time in the language's words.
    pub fn duration(&mut self, written: &At<TextOr<f64>>) -> Option<Duration> {
        let outcome = match &written.value {
            TextOr::Value(seconds) if (0.0..=LONGEST).contains(seconds) => Ok(Duration::from_seconds(*seconds)),
            TextOr::Value(seconds) => Err(format!("a time is 0 to {LONGEST} seconds, not {seconds}")),
            TextOr::Text(text) => dalsegno_lang::parse_time(text),
        };
        outcome.map_err(|fault| self.error(&written.span, fault)).ok()
    }

    /// Labels are known only once the scripts are compiled. A transition's must be in something that it leads to.
    pub fn check_entry_labels(&mut self, transitions: &[At<keys::Transition>]) {
        let sequences = Sorted::new(self.names(Kind::Sequence).iter());
        for written in transitions {
            let Some(label) = written.at.as_ref().filter(|at| !at.eq_ignore_ascii_case("same")) else { continue };
            let targets = Several(written.into.clone().map_or(written.to.0.clone(), |into| vec![into]));
            let (naming, targets) = self.side(&targets, &sequences);
            let reached =
                self.contents.sequences.iter().filter(|s| naming == Naming::Any || targets.contains(&s.name.id()));
            let labels: Vec<_> = reached.flat_map(|sequence| &sequence.markers).map(|marker| &marker.name).collect();
            if !labels.iter().any(|known| known.id() == NameId::of(label)) {
                let fault = format!("no sequence that this leads to has a label `{}`", label.value);
                let known = labels.iter().map(|known| known.text()).chain(["same"]);
                let message = self.source.error(&label.span, fault).suggesting(label, known);
                self.report(|_| message);
            }
        }
    }
}
