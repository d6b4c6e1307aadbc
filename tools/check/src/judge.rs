//! The verdict on an expectation.

use std::collections::BTreeSet;

use dalsegno_format::name::NameId;

use super::assumptions::Assumption;
use super::blame::{Blame, blame};
use super::promise::Promise;
use super::prover::{Prover, Settled};
use super::report::{Place, slug};
use super::slice::{Detail, Slice};
use super::witness::Route;

/// Proves an expectation, or shows a play that breaks it.
pub fn judge(prover: &mut Prover, promise: &Promise) {
    let score = prover.study.score;
    for root in promise.roots(score) {
        let slice = promise.slice(score, &Slice::core(score, root, Detail::Flow));
        let Settled { graph, assumed, breach } = prover.settle(root, &slice, Some(promise), true);
        let is_settled = breach.is_ok() && graph.obstacle.is_none() && !graph.is_broken();
        let breach = breach.ok().flatten().map(|it| (Route::new(root.piece, it.moves), it.since));
        let tried = || {
            (!is_settled || !assumed.is_empty())
                .then(|| prover.trials(root, Some(promise), BTreeSet::new(), &[], u64::MAX).breach)?
        };
        if let Some((route, since)) = breach.or_else(tried) {
            return prover.verdicts.report_breach(&prover.study, promise, &route, since);
        } else if is_settled {
            prover.verdicts.assumed.merge(&assumed);
            let name = root.piece.name(score.bank);
            if promise.deadline.is_some() && name.id() != NameId::MAIN {
                prover.verdicts.assumed.add(Assumption::Running, format!("`{name}`"));
            }
        } else {
            let Blame { why, advice } = match graph.is_broken() {
                true => Blame { why: "a script can fail on the way".into(), advice: "mend that first".into() },
                false => blame(&prover.study, &slice, &graph),
            };
            let (subject, text) = (
                format!("expect:{}", slug(&promise.written.name)),
                format!("no play was found that breaks this, but {why}"),
            );
            prover.verdicts.not_proven(subject, Place::Key(&promise.written.place), text, &advice);
        }
    }
}
