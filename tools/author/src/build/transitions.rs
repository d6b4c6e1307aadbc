//! Players, and the defaults for `switch`.

use dalsegno_format::bank::{Contents, Entry, Index, Player, Transition};
use dalsegno_format::name::NameId;
use dalsegno_lang::{Owner, Program};

use super::names::{Kind, Sorted, is_glob};
use super::resolver::Resolver;
use crate::project::keys;
use crate::project::value::{At, Several, Table};

/// How closely one side of a transition names its sequences.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    Exactly,
    ByGlob,
    Any = 3,
}

pub(super) fn add_players(
    resolver: &mut Resolver,
    contents: &mut Contents,
    programs: &mut Vec<Program>,
    players: &Table<keys::Player>,
) {
    for (name, player) in players.iter() {
        let has_script = !player.script.is_empty() || player.commands.is_some();
        if has_script {
            let program =
                resolver.program(Owner::Player(contents.players.len() as Index), &player.script, &player.commands);
            programs.push(program);
        }
        // As `start` does, a player with nothing else to go by plays the sequence of its own name.
        let sequence = resolver.optional_index(Kind::Sequence, &player.sequence);
        let sequence = sequence.or(resolver.names(Kind::Sequence).index_of(name));
        if sequence.is_none() && !has_script {
            resolver
                .messages
                .error(&name.span, format!("the player `{}` needs a `sequence` or a `script`", name.value));
        }
        contents.players.push(Player { name: name.as_str().into(), sequence, script: None });
    }
}

pub(super) fn add_transitions(resolver: &mut Resolver, contents: &mut Contents, transitions: &[At<keys::Transition>]) {
    let sequences = Sorted::new(resolver.names(Kind::Sequence).iter());
    let mut ranked = Vec::new();
    for written in transitions {
        let ((from_naming, from), (to_naming, to)) =
            (side(resolver, &written.from, &sequences), side(resolver, &written.to, &sequences));
        let transition = Transition {
            from,
            to,
            on: written.on.as_ref().and_then(|on| {
                dalsegno_lang::parse_grid(on).map_err(|fault| resolver.messages.error(&on.span, fault)).ok()
            }),
            via: resolver.optional_index(Kind::Sequence, &written.via),
            into: resolver.optional_index(Kind::Sequence, &written.into),
            fade: written.fade.as_ref().and_then(|fade| resolver.duration(fade)),
            fades: [&written.fade_out, &written.fade_in].map(|fade| resolver.duration(fade.as_ref()?)),
            at: written.at.as_ref().map(|at| entry(at)),
        };
        ranked.push((from_naming as u8 + to_naming as u8, transition));
    }
    // The sort is stable, so among equals the first still wins.
    ranked.sort_by_key(|(vagueness, _)| *vagueness);
    contents.transitions = ranked.into_iter().map(|(_, transition)| transition).collect();
}

fn entry(at: &str) -> Entry {
    match at.to_ascii_lowercase().as_str() {
        "same" => Entry::Same,
        "last" => Entry::Last,
        _ => Entry::Label(NameId::of(at)),
    }
}

fn side(resolver: &mut Resolver, written: &Several<String>, sequences: &Sorted) -> (Naming, Vec<NameId>) {
    if written.is_empty() || written.iter().any(|name| name.value == "*") {
        return (Naming::Any, Vec::new());
    }
    let mut ids = Vec::new();
    for name in written.iter() {
        let matching = sequences.matching(name);
        match matching.is_empty() {
            true if is_glob(name) => {
                resolver.messages.error(&name.span, format!("no sequence matches `{}`", name.value))
            }
            true => _ = resolver.index(Kind::Sequence, name),
            false => ids.extend(matching.into_iter().map(NameId::of)),
        }
    }
    (if written.iter().any(|name| is_glob(name)) { Naming::ByGlob } else { Naming::Exactly }, ids)
}

/// Labels are known only once the scripts are compiled. A transition's must be in something that it leads to.
pub(super) fn check_entry_labels(
    resolver: &mut Resolver,
    contents: &mut Contents,
    transitions: &[At<keys::Transition>],
) {
    let sequences = Sorted::new(resolver.names(Kind::Sequence).iter());
    for written in transitions {
        let Some(label) = written.at.as_ref().filter(|at| matches!(entry(at), Entry::Label(_))) else { continue };
        let targets = Several(written.into.clone().map_or(written.to.0.clone(), |into| vec![into]));
        let (naming, targets) = side(resolver, &targets, &sequences);
        let reached = contents.sequences.iter().filter(|s| naming == Naming::Any || targets.contains(&s.name.id()));
        let labels: Vec<_> = reached.flat_map(|sequence| &sequence.markers).map(|marker| &marker.name).collect();
        if !labels.iter().any(|known| known.id() == NameId::of(label)) {
            let fault = format!("no sequence that this leads to has a label `{}`", label.value);
            let known = labels.iter().map(|known| known.text()).chain(["same", "last"]);
            let message = resolver.messages.document.error(&label.span, fault).suggesting(label, known);
            resolver.messages.report(|_| message);
        }
    }
}
