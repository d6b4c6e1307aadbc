//! Each limit that the manual states, from both sides.

use crate::bank::*;

fn holds_at(limit: usize, script: impl Fn(usize) -> String) {
    assert_eq!(messages(PLAYER, &script(limit)), [""; 0]);
    let refusal = messages(PLAYER, &script(limit + 1));
    assert!(refusal.len() == 1 && refusal[0].contains("the limit of"), "{refusal:?}");
}

#[test]
fn sizes() {
    holds_at(4 << 20, |bytes| format!("//{}", "x".repeat(bytes - 2)));
    holds_at(16_384, |bytes| format!("emit {}", "x".repeat(bytes - 5)));
    holds_at(256, |values| format!("set kills rpm{}", "+1".repeat(values - 1)));
    holds_at(128, |variables| (0..variables).map(|n| format!("var v{n}\n")).collect());
    holds_at(1024, |handlers| "every bar do end\n".repeat(handlers));
}

#[test]
fn nesting() {
    holds_at(64, |depth| format!("set kills {}1{}", "(".repeat(depth), ")".repeat(depth)));
    holds_at(64, |depth| format!("set kills {}rpm", "not ".repeat(depth)));
    holds_at(64, |depth| format!("{}end", "if kills then ".repeat(depth)));
    holds_at(16, |depth| "loop 2\n".repeat(depth) + &"loop end\n".repeat(depth));
    holds_at(64, |values| format!("set kills {}rpm{}", "rpm+(".repeat(values - 1), ")".repeat(values - 1)));
}

#[test]
fn nested_divisions_in_a_time_cannot_grow_without_bound() {
    let script = |depth| format!("wait {}rpm{} s", "1/(1+".repeat(depth), ")".repeat(depth));
    assert_eq!(messages(PLAYER, &script(4)), [""; 0]);
    assert!(messages(PLAYER, &script(60))[0].contains("too large or too fine"));
}

#[test]
fn messages_stop_at_a_hundred() {
    let said = |lines| messages(PLAYER, &"play nothing\n".repeat(lines));
    assert_eq!((said(100).len(), said(50_000).len()), (100, 101));
    assert!(said(101)[100].contains("the rest are not shown"));
}

#[test]
fn a_long_chain_of_branches_and_labels_needs_no_deep_stack() {
    let chain: String = (0..20_000).map(|n| format!("else if rpm == {n} then\nlabel l{n}\ngoto last\n")).collect();
    assert_eq!(messages(MAIN, &format!("at 1\nif kills then\n{chain}endif\nlabel last")), [""; 0]);
}
