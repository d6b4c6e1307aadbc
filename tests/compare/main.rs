//! Compares two builds of the `dalsegno` command, which it only runs as processes. `scripts/compare` builds both.

mod builds;
mod dice;
mod project;
mod script;
mod timeline;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clap::Parser;
use dalsegno_tests::scores::{choose, score};
use rayon::prelude::*;

use crate::builds::{Builds, Call, files, hash_folder};
use crate::dice::hash;
use crate::timeline::Stage;

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const DEMOS: [&str; 5] = ["jungle", "haunted", "circuit", "duel", "airfield"];
/// Of each run of this many seeds, the first plays a demo and the rest share one random project.
const SEEDS_A_PROJECT: u64 = 6;

/// Checks that two builds give the same banks, samples, traces and findings
#[derive(Parser)]
struct Options {
    /// The other `dalsegno` command
    other: PathBuf,
    /// Our command
    #[arg(long, default_value = "target/debug/dalsegno")]
    ours: PathBuf,
    /// How many random timelines to play
    #[arg(long, default_value_t = 300, default_value_if("quick", "true", "150"))]
    count: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Compare only these
    #[arg(long, value_delimiter = ',', default_value = "random,demos,check")]
    #[arg(default_value_if("quick", "true", "random"))]
    only: Vec<Suite>,
    /// Play only a few random timelines
    #[arg(long)]
    quick: bool,
    /// Stop after about this many differences
    #[arg(long, default_value_t = 5)]
    most: usize,
    /// Keep the files of what is the same too
    #[arg(long)]
    keep: bool,
    /// The repository, for its demos and scores
    #[arg(long, default_value = ".")]
    root: PathBuf,
    /// Where the files go; it is emptied first
    #[arg(skip = "target/compare/run")]
    work: PathBuf,
    /// Where the other build's results are remembered
    #[arg(long, default_value = "target/compare/cache")]
    cache: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    /// Random timelines, on the demos and on random projects
    Random,
    /// The demos' own timelines
    Demos,
    /// The checker's findings on the demos and on tests/scores
    Check,
}

/// What a random timeline plays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Demo(&'static str),
    Project(u64),
}

impl Subject {
    fn of(seed: u64) -> Self {
        match (seed / SEEDS_A_PROJECT, seed % SEEDS_A_PROJECT) {
            (run, 0) => Self::Demo(DEMOS[run as usize % DEMOS.len()]),
            (run, _) => Self::Project(run),
        }
    }
}

struct Comparison {
    options: Options,
    builds: Builds,
    same: AtomicUsize,
    failed: AtomicUsize,
}

impl Comparison {
    /// Runs one case in a folder of its own, which stays if it fails.
    fn case(&self, name: &str, case: impl FnOnce(&Path) -> Outcome<()>) {
        if self.failed.load(Relaxed) >= self.options.most {
            return;
        }
        let folder = self.options.work.join(name);
        let failed_before = self.failed.load(Relaxed);
        match std::fs::create_dir_all(&folder).map_err(Into::into).and_then(|()| case(&folder)) {
            Ok(()) if self.options.keep || self.failed.load(Relaxed) > failed_before => {}
            Ok(()) => _ = std::fs::remove_dir_all(folder),
            Err(error) => {
                self.failed.fetch_add(1, Relaxed);
                println!("{name}: {error}\n");
            }
        }
    }

    /// Whether both builds accept a call. They must agree.
    fn agree(&self, folder: &Path, arguments: &[&str], inputs: u64) -> Outcome<bool> {
        let accepted = self.builds.compare(&Call { folder, arguments, inputs })?;
        self.same.fetch_add(accepted.is_some().into(), Relaxed);
        Ok(accepted != Some(false))
    }

    /// As [`Self::agree`], for a call that would prove nothing if both refused it.
    fn accept(&self, folder: &Path, arguments: &[&str], inputs: u64) -> Outcome<()> {
        let refused = || format!("both builds refuse it: see {}", folder.join("ours").display()).into();
        self.agree(folder, arguments, inputs)?.then_some(()).ok_or_else(refused)
    }

    fn demo(&self, name: &str) -> PathBuf {
        self.options.root.join("soundbanks").join(name)
    }

    /// Builds the project in `folder/NAME/project` into `folder/NAME.dsb`, and gives its header.
    fn build(&self, folder: &Path, name: &str) -> Outcome<String> {
        let own = folder.join(name);
        let arguments = ["build", "../project", "-o", "bank.dsb", "--header", "bank.h"];
        self.accept(&own, &arguments, hash_folder(&own.join("project"))?)?;
        std::fs::rename(own.join("ours/bank.dsb"), folder.join(format!("{name}.dsb")))?;
        Ok(std::fs::read_to_string(own.join("ours/bank.h"))?)
    }

    /// Builds a subject's banks in `folder`.
    fn stage(&self, folder: &Path, subject: Subject) -> Outcome<Stage> {
        let project = |name: &str| folder.join(name).join("project");
        let (names, seconds): (&[&str], _) = match subject {
            Subject::Demo(name) => {
                copy(&self.demo(name), &project("first"), "")?;
                copy(&self.demo(name), &project("changed"), "emit changed\n")?;
                (&["first", "changed"], 6)
            }
            Subject::Project(seed) => {
                project::write(&project("first"), "random", seed, 0)?;
                project::write(&project("changed"), "random", seed, 1)?;
                project::write(&project("beside"), "beside", seed, 2)?;
                (&["first", "changed", "beside"], 5)
            }
        };
        let mut headers = names.iter().map(|name| self.build(folder, name)).collect::<Outcome<Vec<_>>>()?;
        let files = names.iter().map(|name| format!("../{name}.dsb")).collect();
        Ok(Stage { files, header: headers.swap_remove(0), seconds })
    }

    fn render(&self, folder: &Path, bank: &str, timeline: &str, inputs: u64) -> Outcome<()> {
        std::fs::write(folder.join("calls.timeline"), timeline)?;
        let arguments = ["render", bank, "--timeline", "../calls.timeline", "-o", "out.wav", "--trace", "out.jsonl"];
        self.accept(folder, &arguments, hash((inputs, timeline)))
    }

    fn random_timelines(&self) {
        let mut seeds = BTreeMap::<_, Vec<_>>::new();
        for seed in (self.options.first..).take(self.options.count as usize) {
            seeds.entry(Subject::of(seed)).or_default().push(seed);
        }
        seeds.into_iter().rev().par_bridge().for_each(|(subject, seeds)| {
            let name = match subject {
                Subject::Demo(name) => format!("random-{name}"),
                Subject::Project(number) => format!("random-{number}"),
            };
            self.case(&name, |folder| {
                let stage = self.stage(folder, subject)?;
                let bank = |file: &String| std::fs::read(folder.join(file.trim_start_matches("../")));
                let banks = hash(stage.files.iter().map(bank).collect::<Result<Vec<_>, _>>()?);
                for seed in seeds {
                    let render = |own: &Path| self.render(own, "../../first.dsb", &stage.timeline(seed), banks);
                    self.case(&format!("{name}/seed-{seed}"), render);
                }
                Ok(())
            });
        });
    }

    fn demo_timelines(&self) {
        DEMOS.par_iter().for_each(|name| {
            self.case(&format!("demo-{name}"), |folder| {
                copy(&self.demo(name), &folder.join("project"), "")?;
                let timeline = std::fs::read_to_string(self.demo(name).join("demo.timeline"))?;
                self.render(folder, "../project", &timeline, hash_folder(&self.demo(name))?)
            });
        });
    }

    fn check(&self, name: &str, write: impl FnOnce(&Path) -> Outcome<()>) {
        self.case(&format!("check-{name}"), |folder| {
            write(&folder.join("project"))?;
            let arguments = ["check", "../project", "--witness", "witnesses", "--graph", "graph.svg"];
            self.agree(folder, &arguments, hash_folder(&folder.join("project"))?).map(drop)
        });
    }

    fn checks(&self) -> Outcome<()> {
        DEMOS.par_iter().for_each(|name| self.check(name, |project| copy(&self.demo(name), project, "")));
        let scores = self.options.root.join("tests/scores");
        files(&scores)?.par_iter().for_each(|file| {
            for (side, ending) in ["fault", "repair"].into_iter().enumerate() {
                self.check(&format!("{}-{ending}", file.with_extension("").display()), |project| {
                    copy(score(&choose(&std::fs::read_to_string(scores.join(file))?, side)).folder(), project, "")
                });
            }
        });
        Ok(())
    }
}

/// Copies a project, with `opening` put before each of its scripts.
fn copy(from: &Path, to: &Path, opening: &str) -> Outcome<()> {
    for name in files(from)? {
        let opening = if name.extension().is_some_and(|ending| ending == "dsg") { opening } else { "" };
        std::fs::create_dir_all(to.join(&name).parent().unwrap_or(to))?;
        std::fs::write(to.join(&name), [opening.as_bytes(), &std::fs::read(from.join(name))?].concat())?;
    }
    Ok(())
}

fn compare(options: Options) -> Outcome<bool> {
    let builds = Builds::new(&options.ours, &options.other, &options.cache)?;
    if options.work.exists() {
        std::fs::remove_dir_all(&options.work)?;
    }
    let comparison = Comparison { options, builds, same: 0.into(), failed: 0.into() };
    for suite in &comparison.options.only {
        match suite {
            Suite::Random => comparison.random_timelines(),
            Suite::Demos => comparison.demo_timelines(),
            Suite::Check => comparison.checks()?,
        }
    }
    let failed = comparison.failed.into_inner();
    println!("{} calls gave the same results, and {failed} failed", comparison.same.into_inner());
    Ok(failed == 0)
}

fn main() -> ExitCode {
    match compare(Options::parse()) {
        Ok(same) => u8::from(!same).into(),
        Err(error) => {
            eprintln!("error: {error}");
            2.into()
        }
    }
}
