//! Edits that are heard at once, as drafts, and written to the project file when the hand lets go.

mod file;
mod place;
mod splice;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::Instant;

use dalsegno::inspect::{Draft, Drafted};
use dalsegno_author::Message;
use dalsegno_format::bank::{Bank, Curve, SEND};

use self::file::{Change, ProjectFile};
use self::place::{Place, keys, value_in};
use self::splice::{Refusal, Step};

/// What to tell the user.
pub type Outcome = Result<String, Vec<Message>>;

/// How far a draft has come.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It is being moved from this value, if it had any.
    InHand(Option<[f32; 2]>),
    Written(Instant),
    /// The latest bank has it. It stays until the next, since a game may take a moment to load this one.
    Built,
}

pub struct Edits {
    file: ProjectFile,
    drafts: Vec<(Draft, Stage)>,
}

impl Edits {
    pub fn new(input: PathBuf) -> Self {
        Self { file: ProjectFile::new(input), drafts: Vec::new() }
    }

    /// What the engine should hear in place of its bank's values.
    pub fn drafts(&self) -> Vec<Draft> {
        self.drafts.iter().map(|(draft, _)| *draft).collect()
    }

    pub fn value(&self, bank: &Bank, of: Drafted) -> Option<[f32; 2]> {
        let draft = self.drafts.iter().find(|(draft, _)| draft.of == of);
        draft.map(|(draft, _)| draft.values).or_else(|| value_in(bank, of))
    }

    fn put(&mut self, draft: Draft, stage: Stage) {
        self.drafts.retain(|(other, _)| other.of != draft.of);
        self.drafts.drain(..(self.drafts.len() + 1).saturating_sub(Draft::MOST));
        self.drafts.push((draft, stage));
    }

    /// Moves a setting. [`Self::let_go`] writes it.
    pub fn turn(&mut self, bank: &Bank, of: Drafted, values: [f32; 2]) {
        let held = self.drafts.iter().find(|(draft, stage)| draft.of == of && matches!(stage, Stage::InHand(_)));
        self.put(Draft { of, values }, held.map_or(Stage::InHand(self.value(bank, of)), |(_, stage)| *stage));
    }

    /// Writes all that has been moved, as one edit.
    pub fn let_go(&mut self, bank: &Bank) -> Option<Outcome> {
        let (mut change, mut places) = (Change::default(), Vec::new());
        for (draft, stage) in self.drafts.extract_if(.., |(_, stage)| matches!(stage, Stage::InHand(_))) {
            let (Stage::InHand(before), Some(place)) = (stage, Place::of(bank, draft.of)) else { continue };
            change.drafts[0].extend(before.map(|values| Draft { values, ..draft }));
            change.drafts[1].push(draft);
            change.paths.extend([place.path.clone()].into_iter().chain(place.rival()));
            places.push((place, draft));
        }
        change.title = places.iter().map(|(place, _)| place.title.as_str()).collect::<Vec<_>>().join(" and ");
        let edit =
            |text: &str| places.iter().try_fold(text.to_owned(), |text, (place, draft)| place.write(&text, *draft));
        (!places.is_empty()).then(|| self.write(change, &edit))
    }

    fn write(&mut self, change: Change, edit: &dyn Fn(&str) -> Result<String, Refusal>) -> Outcome {
        if self.file.change(change.clone(), edit).map_err(|message| vec![message])? {
            self.hear(&change);
        }
        Ok(format!("Wrote {}", change.title))
    }

    fn hear(&mut self, Change { drafts: [before, after], .. }: &Change) {
        self.drafts.retain(|(draft, _)| before.iter().all(|other| other.of != draft.of));
        after.iter().for_each(|draft| self.put(*draft, Stage::Written(Instant::now())));
    }

    /// Lets go of the drafts that a build has overtaken.
    pub fn follow_build(&mut self, bank: &Bank, began: Instant) {
        self.drafts.retain_mut(|(draft, stage)| match *stage {
            Stage::Written(when) if when <= began => {
                *stage = Stage::Built;
                value_in(bank, draft.of) == Some(draft.values)
            }
            Stage::Built => false,
            Stage::InHand(_) | Stage::Written(_) => true,
        });
    }

    fn set(&mut self, title: String, path: Vec<Step>, value: Option<&str>, heard: Option<Draft>) -> Outcome {
        let change = Change { title, paths: vec![path.clone()], drafts: [Vec::from_iter(heard), Vec::new()] };
        self.write(change, &|text| splice::set(text, &path, value))
    }

    /// Takes a setting out of a snapshot, or a send from its bus.
    pub fn remove(&mut self, bank: &Bank, of: Drafted) -> Outcome {
        let Some(Place { title, path, .. }) = Place::of(bank, of) else { return Ok(String::new()) };
        self.set(title, path, None, self.value(bank, of).map(|values| Draft { of, values }))
    }

    pub fn add_send(&mut self, bus: &str, to: &str) -> Outcome {
        self.set(format!("{bus} {}.{to}", SEND.name), keys(&["buses", bus, SEND.name, to]), Some("-12.0"), None)
    }

    /// `effect` is its table, as TOML.
    pub fn add_effect(&mut self, bus: &str, effect: &str) -> Outcome {
        let path = keys(&["buses", bus, "effects"]);
        let change = Change { title: format!("{bus} effects"), paths: vec![path.clone()], ..Change::default() };
        self.write(change, &|text| splice::push(text, &path, effect))
    }

    pub fn remove_effect(&mut self, bus: &str, effect: &str) -> Outcome {
        let chain = keys(&["buses", bus, "effects"]);
        let path = [chain.clone(), vec![Step::Effect(effect.to_owned())]].concat();
        let change = Change { title: format!("{bus} effects"), paths: vec![chain.clone()], ..Change::default() };
        let is_alone = |text: &str| splice::get(text, &chain).is_some_and(|chain| chain.starts_with('{'));
        self.write(change, &|text| splice::set(text, if is_alone(text) { &chain } else { &path }, None))
    }

    /// Writes the numbers in which `points` differ from the curve's.
    pub fn move_points(&mut self, curve: &Curve, points: &[[f32; 2]]) -> Outcome {
        let whole = keys(&["curves", curve.name.text()]);
        let numbers = (0..points.len()).flat_map(|point| [(point, 0), (point, 1)]);
        let numbers =
            numbers.filter(|&(point, axis)| curve.points.get(point).map(|it| it[axis]) != Some(points[point][axis]));
        let path =
            |steps: &[usize]| whole.iter().cloned().chain(steps.iter().copied().map(Step::Item)).collect::<Vec<_>>();
        let numbers: Vec<_> =
            numbers.map(|(point, axis)| (path(&[point, axis]), points[point][axis].to_string())).collect();
        let paths = numbers.iter().map(|(path, _)| path.clone()).collect();
        self.write(Change { title: curve.name.to_string(), paths, ..Change::default() }, &|text| {
            if !splice::has(text, &path(&[points.len() - 1])) || splice::has(text, &path(&[points.len()])) {
                return Err("the file no longer has it as it was built");
            }
            numbers.iter().try_fold(text.to_owned(), |text, (path, number)| splice::set(&text, path, Some(number)))
        })
    }

    /// What [`Self::undo`] would act on.
    pub fn next(&self, again: bool) -> Option<&str> {
        self.file.next(again)
    }

    /// Undoes the last edit, or with `again` redoes it.
    pub fn undo(&mut self, again: bool) -> Option<Outcome> {
        let change = self.file.undo(again)?.inspect(|change| self.hear(change)).map_err(|message| vec![message]);
        Some(change.map(|change| format!("{} {}", if again { "Redid" } else { "Undid" }, change.title)))
    }
}
