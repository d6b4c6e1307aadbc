//! How long the score checker takes on each demo, once it is built.

use std::path::Path;

use anyhow::{anyhow, ensure};
use dalsegno_author::build;
use dalsegno_bench::{print_table, race, timed};

fn main() -> anyhow::Result<()> {
    let mut rows = Vec::new();
    for demo in ["airfield", "circuit", "duel", "haunted", "jungle"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../soundbanks").join(demo);
        let built = build::build(&folder, &build::Options::default()).map_err(|messages| anyhow!("{}", messages[0]))?;
        let run =
            || dalsegno_check::check(&built.name, &built.bank, &built.checks, &dalsegno_check::Options::default());
        let report = run();
        ensure!(report.proven && report.findings.is_empty(), "{demo} is not clean");
        let seconds = race(3, &mut [|| timed(run)])[0];
        let counts = [built.bank.sequences.len(), report.states].map(|count| count.to_string());
        rows.push([&[demo.to_owned()], &counts[..], &[format!("{seconds:.3}")]].concat());
    }
    print_table("The score checker", &["demo", "sequences", "states", "CPU seconds"], &rows);
    Ok(())
}
