//! Random scores of jumps, checked against a few lines that try every value of both registers at every bar line.

use std::collections::{BTreeSet, HashSet};

use dalsegno_author::build;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LABELS: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Clone, Copy, Debug)]
struct Jump {
    form: usize,
    numbers: [i32; 2],
    counts: bool,
    to: usize,
}

impl Jump {
    fn condition(&self) -> String {
        let [m, n] = self.numbers;
        match self.form {
            0 => format!("x > {m}"),
            1 => format!("x < {m} and y > {n}"),
            2 => format!("x + y == {}", m + n),
            3 => format!("x % 16 == {} or v == 1", m % 20),
            4 => format!("x - y > {} and v != 2", m - n),
            _ => format!("not (y <= {n} or v == 0)"),
        }
    }

    fn holds(&self, x: i32, y: i32, v: i32) -> bool {
        let [m, n] = self.numbers;
        [x > m, x < m && y > n, x + y == m + n, x % 16 == m % 20 || v == 1, x - y > m - n && v != 2, y > n && v != 0]
            [self.form]
    }
}

/// The findings, as a kind and a line or bar.
fn by_brute_force(bars: &[Vec<Jump>]) -> BTreeSet<(String, usize)> {
    let (mut waiting, mut reached) = (vec![(0, 0)], HashSet::from([(0, 0)]));
    let (mut heard, mut truths) = ([false; 4], [[false; 2]; 8]);
    while let Some(start) = waiting.pop() {
        for (x, y) in (0..128).flat_map(|x| (0..128).map(move |y| (x, y))) {
            let ((mut bar, mut v), mut jumps) = (start, 0);
            let mut decide = |bar: usize, v, (at, jump): &(usize, &Jump)| {
                truths[bar * 2 + at][usize::from(jump.holds(x, y, v))] = true;
                jump.holds(x, y, v)
            };
            while let Some((_, jump)) = bars[bar].iter().enumerate().find(|jump| decide(bar, v, jump)) {
                (bar, v, jumps) = (jump.to, (v + i32::from(jump.counts)) % 3, jumps + 1);
                if jumps > 4 * 3 {
                    return BTreeSet::from([("spin".to_owned(), 0)]);
                }
            }
            heard[bar] = true;
            waiting.extend(Some(((bar + 1) % 4, v)).filter(|next| reached.insert(*next)));
        }
    }
    let constant =
        (0..8).filter(|at| truths[*at][0] != truths[*at][1]).map(|at| (format!("always-{}", truths[at][1]), at));
    constant
        .chain(
            (0..4).filter(|bar| !heard[*bar] && (*bar == 0 || heard[bar - 1])).map(|bar| ("unheard".to_owned(), bar)),
        )
        .collect()
}

fn jump() -> impl Strategy<Value = Jump> {
    (0..6_usize, [0..150, 0..150], any::<bool>(), 0..4_usize).prop_map(|(form, numbers, counts, to)| Jump {
        form,
        numbers,
        counts,
        to,
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_checker_agrees_with_brute_force(mut bars in prop::collection::vec(prop::collection::vec(jump(), 0..3), 4)) {
        // Four lines a bar, so that a finding's line says which jump it is.
        let mut script = "var v\n".to_owned();
        for (bar, jumps) in bars.iter_mut().enumerate() {
            jumps.retain(|jump| jump.to != bar || jump.counts);
            script += &format!("at {}:1\nlabel {}\n", bar + 1, LABELS[bar]);
            for jump in jumps.iter().map(Some).chain([None; 2]).take(2) {
                let line = |it: &Jump| format!("if {} then set v (v + {}) % 3; goto {}", it.condition(), u8::from(it.counts), LABELS[it.to]);
                script += &(jump.map_or(String::new(), line) + "\n");
            }
        }
        let project = score(&format!("registers = {{ x = {{}}, y = {{}} }}\n--- loop main\n{script}"));
        let report = check(&built(project.folder(), &build::Options::default()), &dalsegno_check::Options { steps: 20_000 });
        let found = report.findings.iter().filter_map(|finding| {
            let place = match (finding.kind(), finding.message.line_column) {
                ("spin", _) => 0,
                ("always-true" | "always-false", Some((line, _))) => (line - 4) / 4 * 2 + line % 4,
                ("unheard", _) => ["one", "two", "three", "four"].iter().position(|name| finding.name.ends_with(name)).unwrap(),
                ("trap" | "unread" | "unreached", _) => return None,
                _ => panic!("{}", finding.message),
            };
            Some((finding.kind().to_owned(), place))
        });
        prop_assert_eq!(found.collect::<BTreeSet<_>>(), by_brute_force(&bars), "{}", script);
        prop_assert!(report.findings.iter().all(|finding| finding.kind() != "spin" || finding.witness.is_some()));
    }
}
