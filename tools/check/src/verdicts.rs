//! Puts what an exploration has found into words, each with a timeline that shows it.

use std::collections::BTreeSet;

use dalsegno_format::bank::{Duration, Index, PartSource, Target, TimeUnit};
use dalsegno_format::event::Fault as Failure;
use dalsegno_format::time::Unit;

use super::code::{self, Piece};
use super::dead_ends::DeadEnd;
use super::explore::{Edge, Graph, Move};
use super::formula::Overrun;
use super::oracle::{Mishap, Study};
use super::pile_ups::PileUp;
use super::report::{Fault, Place, Wait, slug};
use super::roots::Root;
use super::stage::RATE;
use super::survey::Survey;
use super::waits::Span;
use super::witness::{self, Goal};

pub const NOT_PROVEN: &str = "not-proven";

impl Survey<'_> {
    /// Adds a finding with its timeline. One that no timeline is found to show is no more than a warning.
    fn show(&mut self, study: &Study, piece: Piece, moves: &[Move], goal: Goal, mut fault: Fault, is_error: bool) {
        let witness = witness::find(study, self.bank, piece, moves, goal);
        match &witness {
            Some(witness) if !witness.values.is_empty() && !matches!(goal, Goal::Wait(..)) => {
                fault.help = format!("it happens with {}; {}", witness.values, fault.help);
            }
            Some(_) => {}
            None => fault.help += "\nno timeline was found that shows it: it may need rare luck, or never happen",
        }
        let is_error = is_error && (witness.is_some() || matches!(goal, Goal::Wait(..)));
        self.findings.add(fault, is_error, witness.map(|witness| witness.timeline));
    }

    pub fn tell_mishaps(&mut self, study: &Study, root: &Root, graph: &Graph) {
        for &(mishap, node, last) in &graph.mishaps {
            self.has_gaps |= mishap.breaks();
            if !self.told.iter().any(|told| told.is_like(&mishap)) {
                self.told.push(mishap);
                let moves = [graph.moves_to(node), vec![last]].concat();
                let fault = self.describe(study, root, mishap, graph.nodes[node as usize].place);
                self.show(study, root.piece, &moves, Goal::Mishap(mishap), fault, matches!(mishap, Mishap::Fault(..)));
            }
        }
    }

    fn describe<'b>(&self, study: &Study<'b>, root: &Root, mishap: Mishap, near: Option<(Index, i64)>) -> Fault<'b> {
        let (bank, findings) = (study.bank, &self.findings);
        let near = near.map_or(Place::Project, |(sequence, tick)| Place::Music(sequence, tick));
        let statement = |(script, pc): (Index, u32)| {
            bank.scripts[script as usize].source_at(pc).map(|it| Place::Statement(script, it))
        };
        let root_name = slug(root.piece.name(bank).text());
        match mishap {
            Mishap::Fault(failure, at) => {
                // Switches that follow one another in no time fill the engine before it calls them a spin.
                let op = at.and_then(|(script, pc)| bank.scripts[script as usize].code.get(pc as usize));
                let is_relay =
                    matches!((failure, op), (Failure::Full(_), Some(dalsegno_format::bank::Op::Switch { .. })));
                let (kind, text, help) = match if is_relay { Failure::Spin } else { failure } {
                    Failure::Spin => {
                        ("spin", "this can loop with no time passing".into(), "the engine stops the script")
                    }
                    Failure::Full(noun) => (
                        "overflow",
                        format!("this can use up all the engine's {noun}"),
                        "they are opened faster than they end",
                    ),
                    Failure::Unknown(noun, name) => {
                        let name = bank.symbols.iter().find(|symbol| symbol.id() == name).map_or("", |it| it.text());
                        (
                            "missing",
                            format!("this can run when there is no {noun} `{name}`"),
                            "the sequence then playing lacks it",
                        )
                    }
                };
                let subject = at.map_or(root_name, |(script, _)| findings.owner(script));
                Fault { kind, subject, place: at.and_then(statement).unwrap_or(near), text, help: help.into() }
            }
            Mishap::Overrun(script, pc, Overrun { list, index }) => {
                let list = &bank.lists[list as usize];
                Fault {
                    kind: "past-end",
                    subject: format!("{}:{}", findings.owner(script), slug(list.name.text())),
                    place: statement((script, pc)).unwrap_or(near),
                    text: format!(
                        "the index can be {index}, but `{}` runs from 0 to {}",
                        list.name,
                        list.elements.len() - 1
                    ),
                    help:
                        "the nearest end is taken. If that is meant, say so with `min`; or name the register's values"
                            .into(),
                }
            }
            Mishap::NoZone { sequence: index, part } => {
                let (sequence, lost) = (&bank.sequences[index as usize], &study.seen.lost_keys[&(index, part)]);
                let channel = match sequence.parts[usize::from(part)].source {
                    PartSource::Midi { channel, .. } => u32::from(channel) + 1,
                    PartSource::Stem { .. } => 0,
                };
                let first = sequence
                    .notes
                    .iter()
                    .find(|it| it.part == part && lost.iter().any(|(written, _)| *written == it.key));
                let moved =
                    if lost.iter().all(|(written, key)| written == key) { "" } else { " once scripts have moved them" };
                let keys = runs(&lost.iter().map(|(_, key)| *key).collect());
                Fault {
                    kind: "no-zone",
                    subject: format!("{}:{channel}", slug(sequence.name.text())),
                    place: Place::Music(index, first.map_or(0, |note| note.tick)),
                    text: format!("no zone can play some notes of channel {channel}{moved}: key {keys}"),
                    help: "they are silent; widen the keys or velocities of the instrument's zones".into(),
                }
            }
            Mishap::Crowded => Fault {
                kind: "voices",
                subject: root_name,
                place: near,
                text: format!(
                    "the music can hold {} voices at once, and the bank has {}",
                    study.seen.most_voices, bank.about.voices
                ),
                help: "notes are cut short; thin the music, or raise `voices` under `[bank]`".into(),
            },
        }
    }

    /// `reacts` if some write is answered elsewhere in the graph.
    pub fn tell_dead_end(
        &mut self,
        study: &Study,
        root: &Root,
        graph: &Graph,
        entry: &Edge,
        end: DeadEnd,
        reacts: bool,
    ) {
        let bank = study.bank;
        let listens = |piece: &Piece| {
            piece
                .script(bank)
                .is_some_and(|script| study.plan.apart[script as usize].iter().flatten().any(|it| !it.is_empty()))
        };
        let place = graph.nodes[entry.to as usize].place;
        let named = match end {
            DeadEnd::RanOff(index) => Some((index, 0)),
            DeadEnd::Frozen => graph.nodes[entry.from as usize].place,
            DeadEnd::Deaf(_) | DeadEnd::Empty => place,
        };
        let Some((index, tick)) = named else { return };
        let (sequence, is_player) =
            (&bank.sequences[index as usize], |piece: &&Piece| matches!(piece, Piece::Player(_)));
        let is_in_one_section = matches!(end, DeadEnd::Deaf(_));
        let (kind, tick, text, help) = match end {
            DeadEnd::Deaf(playing) => {
                let still =
                    playing.into_iter().map(Piece::Sequence).chain(root.family.iter().filter(is_player).copied());
                if !(reacts || root.family.iter().any(listens)) || still.into_iter().any(|piece| listens(&piece)) {
                    return;
                }
                (
                    "trap",
                    tick,
                    "from here on the music goes round for ever, and no register can change it",
                    "give it a way out",
                )
            }
            DeadEnd::Frozen => (
                "trap",
                tick,
                "the music can be paused here, and then no register can resume it",
                "a sequence's own handlers rest while it is paused, so put the `resume` in a player's script",
            ),
            DeadEnd::Empty if !sequence.notes.is_empty() => (
                "silence",
                tick,
                "from here on the music goes round for ever with no notes",
                "give it a way out, or say `end`",
            ),
            DeadEnd::Empty => return,
            DeadEnd::RanOff(_) => {
                let text = "the music can run off the end here, and fall silent without being told to";
                (
                    "silence",
                    sequence.end,
                    text,
                    "loop it or switch to something; if it is meant to end, say `end` there",
                )
            }
        };
        let section = sequence.markers.iter().rfind(|marker| marker.tick <= tick && is_in_one_section);
        let subject = std::iter::once(&sequence.name).chain(section.map(|it| &it.name)).map(|it| slug(it.text()));
        let subject = subject.collect::<Vec<_>>().join(":");
        if self.findings.all.iter().all(|told| told.name != format!("{kind}:{subject}")) {
            let fault = Fault { kind, subject, place: Place::Music(index, tick), text: text.into(), help: help.into() };
            self.show(study, root.piece, &graph.moves_through(entry), Goal::Place(place), fault, false);
        }
    }

    pub fn tell_pile_up(&mut self, study: &Study, root: &Root, graph: &Graph, pile: PileUp) {
        let (site, sound) = (&study.plan.sites[pile.site as usize], &study.bank.sounds[pile.sound as usize].name);
        let subject = format!("{}:{}", self.findings.owner(site.script), slug(sound.text()));
        if self.findings.all.iter().all(|told| told.name != format!("pile-up:{subject}")) {
            let fault = Fault {
                kind: "pile-up",
                subject,
                place: self.findings.statement(site.script, site.ops.start),
                text: format!("this can play `{sound}` again and again, and it never ends or is stopped"),
                help: "the copies use up the voices; give it a `polyphony`, or `stop` it".into(),
            };
            self.show(study, root.piece, &pile.moves, Goal::Place(graph.nodes[pile.node as usize].place), fault, false);
        }
    }

    fn doubt(&mut self, subject: String, place: Place, why: String, help: &str) {
        if self.findings.all.iter().all(|told| told.name != format!("{NOT_PROVEN}:{subject}")) {
            let text = format!("not proven: {why}");
            self.findings.warn(Fault { kind: NOT_PROVEN, subject, place, text, help: help.into() });
        }
    }

    pub fn tell_unfinished(&mut self, study: &Study, root: &Root, graph: &Graph) {
        self.has_gaps = true;
        let (bank, name) = (study.bank, root.piece.name(study.bank));
        let scripts: BTreeSet<_> = root.family.iter().filter_map(|piece| piece.script(bank)).collect();
        let spreads = study.seen.variables.iter().filter(|((script, _), _)| scripts.contains(script));
        let widest = spreads
            .max_by_key(|(_, (low, high))| low.abs_diff(*high))
            .filter(|(_, (low, high))| low.abs_diff(*high) > 255);
        let start = format!("`{name}` has more than the {} states that were visited", graph.nodes.len());
        match widest {
            Some((&(script, slot), (low, high))) => {
                let code = &bank.scripts[script as usize];
                let pc =
                    code.code.iter().rposition(|op| code::assigned(op) == Some(Target::Variable(slot))).unwrap_or(0);
                let why = format!("{start}; `{}` had run from {low} to {high}", code.variables[usize::from(slot)]);
                let place = self.findings.statement(script, pc as u32);
                self.doubt(
                    slug(name.text()),
                    place,
                    why,
                    "keep the variable small with `%` or `min`, or raise --steps",
                );
            }
            None => {
                let why =
                    format!("{start}, since its players, waits, variables and conditions combine in too many ways");
                self.doubt(
                    slug(name.text()),
                    Place::Project,
                    why,
                    "count waits in beats rather than seconds, or raise --steps",
                );
            }
        }
    }

    pub fn tell_too_wide(&mut self, study: &Study) {
        for site in study.seen.too_wide.iter().map(|id| &study.plan.sites[*id as usize]) {
            self.has_gaps = true;
            let (subject, place) = (
                self.findings.subject(site.script, site.ops.start),
                self.findings.statement(site.script, site.ops.start),
            );
            let why = "this can come out in too many ways to try them all".into();
            self.doubt(subject, place, why, "compute with fewer registers at once, or draw from a smaller range");
        }
    }

    /// Gives each register's wait, and reports those that pass their limit.
    pub fn tell_waits(&mut self, study: &Study, limits: &[(String, Duration)]) -> Vec<Wait> {
        let (bank, followed) = (study.bank, super::unheard::followed_by_sounds(study.bank));
        // Where tempo steers nothing it was left as written, so the slowest that scripts can set is allowed for here.
        let tempos = study.plan.sites.iter().filter(|it| code::assigned(&it.op) == Some(Target::Tempo));
        let slowest_tempo =
            tempos.filter_map(|site| study.seen.listed.get(&site.id)?.first().copied()).fold(100, i32::min).max(1);
        let beats = bank.sequences.iter().flat_map(|sequence| {
            let shortest = sequence.time.meters().map(|meter| f64::from(meter.denominator)).fold(1.0, f64::max);
            sequence.time.tempos().map(move |tempo| tempo.nanos_per_quarter as f64 * 4e-9 / shortest)
        });
        let shortest_beat = beats.min_by(f64::total_cmp).unwrap_or(0.5);
        let mut waits = Vec::new();
        for (register, index) in bank.registers.iter().zip(0..) {
            let name = register.name.text();
            if self.unmeasured.contains(&index) {
                let why = format!("the wait for `{name}` depends on too many other values to measure");
                self.doubt(
                    format!("wait:{}", slug(name)),
                    Place::Project,
                    why,
                    "fewer registers or thresholds in one score are quicker to try",
                );
                continue;
            }
            let slowest = self.slowest.remove(&index);
            let span = slowest.as_ref().map(|it| it.span).or(followed.contains(&index).then(Span::default));
            let hold = f64::from(register.hold);
            let wait = span.map(|span| Wait {
                register: name.to_owned(),
                beats: ((span.beats + hold / shortest_beat) * 100.0).round() / 100.0,
                seconds: ((span.frames / f64::from(RATE) * 100.0 / f64::from(slowest_tempo) + hold) * 1e3).round()
                    / 1e3,
            });
            if let Some((_, limit)) =
                limits.iter().find(|(limited, _)| dalsegno_format::name::NameId::of(limited) == register.name.id())
            {
                let amount = f64::from(limit.numerator) / f64::from(limit.denominator.max(1));
                let meter = slowest
                    .as_ref()
                    .and_then(|it| it.place)
                    .map(|(it, tick)| bank.sequences[it as usize].time.meter_at(tick));
                let (is_over, unit) = match limit.unit {
                    TimeUnit::Seconds => (wait.as_ref().map(|it| it.seconds > amount + 1e-6), "s"),
                    TimeUnit::Musical(Unit::Beat) => (wait.as_ref().map(|it| it.beats > amount + 0.005), "beats"),
                    TimeUnit::Musical(Unit::Bar) => {
                        let beats = amount * meter.map_or(4.0, |meter| meter.numerator.into());
                        (wait.as_ref().map(|it| it.beats > beats + 0.005), "bars")
                    }
                };
                let fault = |text, help: &str, place| Fault {
                    kind: "slow",
                    subject: slug(name),
                    place,
                    text,
                    help: help.into(),
                };
                match (&wait, &slowest) {
                    (Some(wait), _) if is_over == Some(true) => {
                        let unit = if amount == 1.0 && unit != "s" { unit.trim_end_matches('s') } else { unit };
                        let text =
                            format!("the answer to `{name}` can take {wait}, and its `max_wait` is {amount} {unit}");
                        let place = slowest
                            .as_ref()
                            .and_then(|it| it.place)
                            .map_or(Place::Project, |(it, tick)| Place::Music(it, tick));
                        let help = match hold >= wait.seconds / 2.0 {
                            true => "most of that is its `hold`",
                            false => "that is for a write just after this place; read it on a finer grid",
                        };
                        let fault = fault(text, help, place);
                        match &slowest {
                            Some(it) => {
                                self.show(study, it.root, &it.moves, Goal::Wait(it.place, &it.worst), fault, true)
                            }
                            None => self.findings.add(fault, true, None),
                        }
                    }
                    (None, _) if !self.has_gaps => {
                        let text = format!("`{name}` has a `max_wait`, but no write to it is ever answered");
                        self.findings.add(
                            fault(text, "no value of it changes what is heard", Place::Project),
                            true,
                            None,
                        );
                    }
                    _ => {}
                }
            }
            waits.extend(wait);
        }
        waits
    }
}

/// Such as `3, 60 to 72`.
fn runs(keys: &BTreeSet<u8>) -> String {
    let keys: Vec<_> = keys.iter().collect();
    let run = |run: &[&u8]| if let [first, .., last] = run { format!("{first} to {last}") } else { run[0].to_string() };
    keys.chunk_by(|a, b| **a + 1 == **b).map(run).collect::<Vec<_>>().join(", ")
}
