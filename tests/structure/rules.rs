//! The rules inside a crate.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use crate::files::{named, root, shown};
use crate::modules::Tree;

/// A type whose methods need more files than this is several types.
const MOST_FILES: usize = 3;

/// Each set of sibling modules that import one another, directly or by way of the others, with one cause of each link.
fn circles(tree: &Tree) -> Vec<String> {
    let mut links = BTreeMap::new();
    for (user, module) in tree.0.iter().enumerate() {
        for path in &module.text.paths {
            let Some((owner, item)) = tree.resolve(user, path) else { continue };
            if path.len() == 1 && (item.is_none() || module.text.variables.contains(&path[0])) {
                continue;
            }
            if let Some((from, to)) = tree.line(user).into_iter().zip(tree.line(owner)).find(|(from, to)| from != to) {
                let cause = format!("{} uses {}", shown(&module.file), path.join("::"));
                links.entry((from as u32, to as u32)).or_insert(cause);
            }
        }
    }
    let describe = |circle: Vec<petgraph::graph::NodeIndex>| {
        let has = |module: u32| circle.contains(&module.into());
        let name = |module: u32| &tree.0[module as usize].name;
        let inside = links.iter().filter(|((from, to), _)| has(*from) && has(*to));
        inside.map(|((from, to), cause)| format!("{} -> {}: {cause}\n", name(*from), name(*to))).collect()
    };
    let graph = DiGraph::<(), ()>::from_edges(links.keys().copied());
    tarjan_scc(&graph).into_iter().filter(|circle| circle.len() > 1).map(describe).collect()
}

/// Each type that has inherent methods in too many files.
fn spread_types(tree: &Tree) -> Vec<String> {
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (user, module) in tree.0.iter().enumerate() {
        for definition in module.text.extends.iter().filter_map(|path| tree.resolve(user, path)) {
            files.entry(definition).or_default().insert(shown(&module.file));
        }
    }
    let spread = files.into_iter().filter(|(_, files)| files.len() > MOST_FILES);
    spread.map(|((_, name), files)| format!("{} has methods in {files:?}\n", name.unwrap_or_default())).collect()
}

fn hold_everywhere(rule: fn(&Tree) -> Vec<String>) {
    let roots = named(&root(), &["lib.rs", "main.rs"]);
    let broken: Vec<_> = roots.iter().flat_map(|file| rule(&Tree::read(file))).collect();
    assert!(roots.len() > 10 && broken.is_empty(), "\n{}", broken.join("\n"));
}

#[test]
fn no_siblings_import_each_other_in_a_circle() {
    hold_everywhere(circles);
}

#[test]
fn no_type_has_methods_in_more_than_three_files() {
    hold_everywhere(spread_types);
}

fn planted(files: &[(&str, &str)]) -> Tree {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Tree::read(&folder.path().join("lib.rs"))
}

#[test]
fn a_circle_is_found_however_it_is_spelt() {
    let count = |b: &str| {
        let lib = format!(
            "mod a {{ pub struct A; pub fn f(_: crate::b::B) {{}} }} pub use a::*; mod b {{ pub struct B; {b} }}"
        );
        circles(&planted(&[("lib.rs", &lib)])).len()
    };
    for circle in [
        "use crate::a::A;",
        "use super::{A as Other};",
        "use super::*; fn g(_: A) {}",
        "mod inner { fn g() { println!(\"{}\", crate::f()) } }",
    ] {
        assert_eq!(count(circle), 1, "{circle}");
    }
    for none in ["", "use super::*; fn g(f: u8) -> u8 { f }", "#[cfg(test)] mod tests { use crate::A; }"] {
        assert_eq!(count(none), 0, "{none}");
    }
}

#[test]
fn methods_are_counted_by_their_type_and_not_by_its_name() {
    let count = |last| {
        let more = "use crate::T; impl T {}";
        let lib = "mod a; mod b; mod c; struct T; impl T {}";
        spread_types(&planted(&[("lib.rs", lib), ("a.rs", more), ("b.rs", more), ("c.rs", last)])).len()
    };
    assert_eq!(["impl super::T {}", "struct T; impl T {}", "impl Copy for super::T {}"].map(count), [1, 0, 0]);
}
