//! `dalsegno check`

use std::path::{Path, PathBuf};

use dalsegno_author::Message;
use dalsegno_author::build::Lack;
use dalsegno_check::{Finding, Report, ScoreGraph};
use dalsegno_media::output::{cannot_write, spare_inputs, write_atomically};
use serde_json::{Value, json};

use crate::console::{Failure, Outcome, print, say, tell};
use crate::input::{InputArguments, build_showing_progress};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: InputArguments,
    /// Print the findings as JSON, on standard output
    #[arg(long)]
    json: bool,
    /// Fail on warnings too, and so on anything that is not proven
    #[arg(long)]
    deny_warnings: bool,
    /// Write a timeline here for each finding that can happen
    #[arg(long, value_name = "DIR")]
    witness: Option<PathBuf>,
    /// Draw the score's sections and conditions as SVG
    #[arg(long, value_name = "X.svg")]
    graph: Option<PathBuf>,
    /// Steps that one exploration of a small project may take before the check says "not proven"
    #[arg(long, value_name = "N", default_value_t = dalsegno_check::Options::default().steps)]
    steps: u64,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (messages, lacks, report) = match build_showing_progress(&arguments.input.path, &arguments.input.options()?) {
        Ok(built) => {
            let report = dalsegno_check::check(
                &built.name,
                &built.bank,
                &built.checks,
                &dalsegno_check::Options { steps: arguments.steps },
            );
            if let Some(path) = &arguments.graph {
                spare_inputs(path, &built.files)?;
                write_atomically(path, ScoreGraph::of(&built.bank).to_svg(|row| report.is_unheard(row)).as_bytes())?;
            }
            (built.warnings, built.lacks, Some(report))
        }
        Err(messages) => (messages, Vec::new(), None),
    };
    let findings = report.as_ref().map_or(&[][..], |report| &report.findings);
    let witnesses: Vec<_> =
        findings.iter().map(|it| write_witness(arguments.witness.as_deref(), it)).collect::<Outcome<_>>()?;
    let all = messages.iter().chain(findings.iter().map(|finding| &finding.message));
    let errors = all.clone().filter(|message| message.is_error()).count();
    let warnings = all.count() - errors;

    if arguments.json {
        let named =
            findings.iter().zip(&witnesses).map(|(finding, witness)| finding_as_json(finding, witness.as_deref()));
        let messages: Vec<_> = messages.iter().map(as_json).chain(named).collect();
        let report = report.clone().unwrap_or_default();
        let waits = report.waits.iter().map(
            |it| json!({ "register": it.register, "beats": it.beats, "seconds": it.seconds, "proven": it.is_proven }),
        );
        let outcome = json!({
            "errors": errors,
            "warnings": warnings,
            "proven": report.proven,
            "assumes": report.assumes,
            "exhaustive": report.is_exhaustive,
            "states": report.states,
            "started": report.started,
            "messages": messages,
            "lacks": lacks,
            "allowed": report.allowed.iter().map(|finding| &finding.name).collect::<Vec<_>>(),
            "waits": waits.collect::<Vec<_>>(),
        });
        print(format_args!("{outcome:#}"))?;
    } else {
        tell(&messages);
        for (finding, witness) in findings.iter().zip(&witnesses) {
            let shown =
                witness.as_ref().map_or(String::new(), |path| format!("to hear it: --timeline {}\n", path.display()));
            say(format_args!("{}\n{shown}", finding.message));
        }
        for Lack { language, kind, keys } in &lacks {
            print(format_args!("{language} lacks {kind} for:\n  {}", keys.join("\n  ")))?;
        }
        report.as_ref().map_or(Ok(()), print_waits)?;
        say(verdict(report.as_ref(), errors, warnings));
    }
    if errors > 0 || (arguments.deny_warnings && warnings > 0) { Err(Failure::Input(Vec::new())) } else { Ok(()) }
}

fn write_witness(folder: Option<&Path>, finding: &Finding) -> Outcome<Option<PathBuf>> {
    let Some((folder, timeline)) = folder.zip(finding.witness.as_ref()) else { return Ok(None) };
    std::fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    let path = folder.join(format!("{}.timeline", finding.name.replace(':', ".")));
    write_atomically(&path, format!("// Shows {}\n{timeline}", finding.name).as_bytes())?;
    Ok(Some(path))
}

fn print_waits(report: &Report) -> Outcome {
    let Some(width) = report.waits.iter().map(|wait| wait.register.chars().count()).max() else { return Ok(()) };
    print("longest wait from a write to its answer:")?;
    report.waits.iter().try_for_each(|wait| {
        let caveat = if wait.is_proven { "" } else { " (the longest that was found)" };
        print(format_args!("  {:width$}  {wait}{caveat}", wait.register))
    })
}

fn verdict(report: Option<&Report>, errors: usize, warnings: usize) -> String {
    let counts = format!("errors: {errors}, warnings: {warnings}");
    let Some(report) = report else { return counts };
    let allowed =
        if report.allowed.is_empty() { String::new() } else { format!(", allowed: {}", report.allowed.len()) };
    let outcome = match (report.proven, errors + warnings, report.is_exhaustive) {
        (false, ..) => return format!("{counts}{allowed}; not proven after {} states", report.states),
        (true, 0, true) => format!("clean in all {} states", report.states),
        (true, _, true) => format!("checked all {} states", report.states),
        (true, 0, false) => "clean".into(),
        (true, _, false) => "no other fault can happen".into(),
    };
    let assumed: String = report.assumes.iter().map(|sentence| format!("\n  - {sentence}")).collect();
    let missed = match report.is_exhaustive {
        true => "",
        false => {
            "\nnot every state had to be visited for that, so what never plays, or stops answering, may go unreported"
        }
    };
    format!("{counts}{allowed}; {outcome}, provided that{assumed}{missed}")
}

fn finding_as_json(finding: &Finding, witness: Option<&Path>) -> Value {
    let mut value = as_json(&finding.message);
    value["name"] = json!(finding.name);
    value["kind"] = json!(finding.kind());
    value["witness"] = json!(witness.map(|path| path.display().to_string()));
    value
}

fn as_json(message: &Message) -> Value {
    json!({
        "severity": if message.is_error() { "error" } else { "warning" },
        "file": message.file,
        "line": message.line_column.map(|(line, _)| line),
        "column": message.line_column.map(|(_, column)| column),
        "place": message.place,
        "message": message.text,
        "source": message.excerpt.as_ref().map(|(line, _)| line),
        "help": message.help,
    })
}
