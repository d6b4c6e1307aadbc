//! Procedures, which every script of a bank shares. A `run` is replaced by the lines of one, with its arguments
//! written in, so the bytecode, saves and the checker know nothing of them.

mod definition;
mod texts;

use std::collections::HashMap;

use dalsegno_format::name::NameId;

use self::definition::Procedure;
pub use self::definition::split;
use self::texts::Texts;
use crate::Program;
use crate::limits::{MAX_FILE, MAX_RUN_BYTES, MAX_RUN_LINES};
use crate::report::{Line, Problem, Report, Result, Ruler};
use crate::syntax::Word;

pub struct Procedures<'a> {
    all: HashMap<NameId, Procedure<'a>>,
    texts: Texts,
}

impl<'a> Procedures<'a> {
    /// Those of every file. One that several owners share counts once.
    pub fn of(programs: &'a [Program], report: &mut Report) -> Self {
        let (mut all, ruler) = (HashMap::new(), Ruler { time: Default::default(), ticks_per_quarter: 1 });
        for file in programs.iter().flat_map(|program| &program.files).filter(|file| file.text.len() <= MAX_FILE) {
            for lines in split(file).1 {
                if let Err(problem) = Procedure::of(&lines).and_then(|it| add(&mut all, it, &ruler)) {
                    report.error(&ruler, &lines[0], problem);
                }
            }
        }
        Self { texts: Texts::new(if all.is_empty() { 0 } else { MAX_RUN_LINES }, MAX_RUN_BYTES), all }
    }

    /// The lines that a `run` stands for. It stands at `place`, and `number` tells it from the others of its script.
    pub fn lines_for(&self, name: &Word, arguments: &[String], place: &str, number: usize) -> Result<Vec<Line<'_>>> {
        let procedure = self.find(name, arguments.len())?;
        let keep = |text: Option<String>| {
            text.and_then(|text| self.texts.keep(text)).ok_or_else(|| {
                let limits = format!("{MAX_RUN_LINES} lines or {} MiB", MAX_RUN_BYTES >> 20);
                Problem::new(&name.span, format!("written out, the procedures pass the limit of {limits}"))
                    .help("use a `loop` in place of many `run`s, and compute a long argument first, with `var`")
            })
        };
        let run = Some(keep(Some(format!("`{}` as {place} runs it", name.text)))?);
        procedure
            .written_out(arguments, number)
            .map(|(line, text)| Ok(Line { text: keep(text)?, run, ..line }))
            .collect()
    }

    fn find(&self, name: &Word, arguments: usize) -> Result<&Procedure<'a>> {
        let Some(procedure) = self.all.get(&name.id()) else {
            let problem = Problem::new(&name.span, format!("there is no procedure called `{}`", name.text));
            let known = self.all.values().map(|it| it.name.text);
            return Err(problem.help("`define` it in any script of the project").suggesting(name.text, known));
        };
        if procedure.parameters.len() != arguments {
            let wanted = procedure.parameters.len();
            let noun = if wanted == 1 { "argument" } else { "arguments" };
            let problem = Problem::new(&name.span, format!("`{}` takes {wanted} {noun}, not {arguments}", name.text));
            return Err(problem.help(format!("it is `{}`", procedure.heading.text.trim())));
        }
        Ok(procedure)
    }
}

fn add<'a>(all: &mut HashMap<NameId, Procedure<'a>>, procedure: Procedure<'a>, ruler: &Ruler) -> Result<()> {
    let (name, own) = (procedure.name.clone(), procedure.heading);
    let first = all.entry(name.id()).or_insert(procedure).heading;
    if (first.file, first.number) != (own.file, own.number) {
        let problem = Problem::new(&name.span, "there is another procedure of this name");
        return Err(problem.help(format!("it is at {}", ruler.locate(&first))));
    }
    Ok(())
}
