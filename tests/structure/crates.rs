//! Which crate may use which, and what each never does. docs/architecture.md gives the reasons.

use std::collections::BTreeSet;

use toml::Table;

use crate::files::{named, root, shown};
use crate::modules::Tree;

/// Each folder, and those whose crates it may name as dependencies. Its tests may use any.
const MAY_USE: &[(&str, &str)] = &[
    ("engine/format", ""),
    ("engine/core", "format"),
    ("engine/mixer", "format"),
    ("engine/runtime", "format core mixer lang media"),
    ("engine/capi", "runtime"),
    ("lang", "format"),
    ("tools/media", "format lang"),
    ("tools/author", "format mixer lang media"),
    ("tools/check", "format core mixer runtime lang media"),
    ("tools/perform", "format core mixer runtime lang media check"),
    ("tools/live", "format runtime lang media author perform"),
    ("tools/audition", "format mixer runtime lang media author check perform live"),
    ("tools/cli", "format mixer runtime lang media author check perform live audition"),
];

/// What a crate's code never mentions, as a segment of a path or as a method.
const NEVER: &[(&str, &[&str])] = &[
    ("engine/format", &["std::thread", "std::fs"]),
    ("engine/core", &["serde", "Serialize", "pcm", "resident", "std::thread", "std::fs"]),
    ("engine/mixer", &["std::thread", "std::fs", "std::io"]),
    ("tools/audition", &["Conductor"]),
    ("tools/cli", &["Conductor"]),
];

fn manifest(folder: &str) -> Table {
    std::fs::read_to_string(root().join(folder).join("Cargo.toml")).unwrap_or_default().parse().unwrap()
}

/// The packages that a crate needs on any platform, other than for its tests.
fn dependencies(manifest: &Table) -> BTreeSet<&str> {
    let targets = manifest.get("target").and_then(|targets| targets.as_table()).into_iter().flat_map(Table::values);
    let tables = targets.filter_map(|target| target.as_table()).chain([manifest]);
    let lists = tables.flat_map(|table| ["dependencies", "build-dependencies"].map(|key| table.get(key)?.as_table()));
    let entries = lists.flatten().flatten();
    entries.map(|(name, entry)| entry.get("package").and_then(|name| name.as_str()).unwrap_or(name)).collect()
}

#[test]
fn each_crate_uses_only_those_that_it_may() {
    let mut broken = String::new();
    for (folder, allowed) in MAY_USE {
        for package in dependencies(&manifest(folder)).into_iter().filter(|name| name.starts_with("dalsegno")) {
            if !allowed.split(' ').any(|name| name == package.strip_prefix("dalsegno-").unwrap_or("runtime")) {
                broken += &format!("{folder} uses {package}\n");
            }
        }
    }
    assert!(broken.is_empty(), "\n{broken}");
}

#[test]
fn every_crate_of_the_product_is_in_the_table() {
    let manifests = ["engine", "lang", "tools"].map(|folder| named(&root().join(folder), &["Cargo.toml"])).concat();
    let mut folders: Vec<_> = manifests.iter().map(|file| shown(file.parent().unwrap()).replace('\\', "/")).collect();
    // The benchmarks and the generator of the C header are workspaces of their own, and are not shipped.
    folders.retain(|folder| !folder.starts_with("tools/bench") && folder != "engine/capi/generate");
    folders.retain(|folder| !folder.starts_with("engine/hosts/"));
    let mut listed: Vec<_> = MAY_USE.iter().map(|(folder, _)| *folder).collect();
    folders.sort();
    listed.sort_unstable();
    assert_eq!(folders, listed);
}

#[test]
fn a_host_uses_only_the_public_api() {
    const HIDDEN: [&str; 4] = ["inspect", "protocol", "timeline", "tools"];
    for file in named(&root().join("engine/hosts"), &["Cargo.toml"]) {
        let folder = file.parent().unwrap();
        let manifest = manifest(&shown(folder));
        let is_inner = |name: &&str| name.starts_with("dalsegno-") && *name != "dalsegno-capi";
        assert_eq!(dependencies(&manifest).into_iter().find(is_inner), None, "{}", shown(&file));
        for module in named(&folder.join("src"), &["lib.rs"]).iter().flat_map(|lib| Tree::read(lib).0) {
            let is_hidden = |path: &&Vec<String>| {
                path[0] == "dalsegno" && HIDDEN.iter().any(|it| path.get(1).is_some_and(|name| name == it))
            };
            assert_eq!(module.text.paths.iter().find(is_hidden), None, "{}", shown(&module.file));
        }
    }
}

#[test]
fn no_crate_does_what_it_never_should() {
    let mut broken = String::new();
    for (folder, banned) in NEVER {
        let manifest = manifest(folder);
        for package in dependencies(&manifest).into_iter().filter(|package| banned.contains(package)) {
            broken += &format!("{folder} uses {package}\n");
        }
        let tree = Tree::read(&named(&root().join(folder).join("src"), &["lib.rs", "main.rs"])[0]);
        for module in &tree.0 {
            let paths = module.text.paths.iter().filter(|path| path.len() > 1).map(|path| path.join("::"));
            for used in paths.chain(module.text.calls.iter().cloned()) {
                if banned.iter().any(|word| format!("::{used}::").contains(&format!("::{word}::"))) {
                    broken += &format!("{} uses {used}\n", shown(&module.file));
                }
            }
        }
    }
    assert!(broken.is_empty(), "\n{broken}");
}

#[test]
fn the_runtime_does_not_expose_the_conductor() {
    let tree = Tree::read(&root().join("engine/runtime/src/lib.rs"));
    let exposing = tree.0.iter().filter(|module| module.text.exposes.contains("Conductor"));
    assert_eq!(exposing.map(|module| shown(&module.file)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_runtime_uses_the_importers_in_one_place_and_can_do_without() {
    let manifest = manifest("engine/runtime");
    let tree = Tree::read(&root().join("engine/runtime/src/lib.rs"));
    for package in ["dalsegno-lang", "dalsegno-media"] {
        assert_eq!(manifest["dependencies"][package]["optional"].as_bool(), Some(true));
        let users = tree.0.iter().filter(|it| it.text.paths.iter().any(|path| path[0] == package.replace('-', "_")));
        let users: Vec<_> = users.map(|module| shown(&module.file).replace('\\', "/")).collect();
        assert_eq!(users, ["engine/runtime/src/import/files/mod.rs"]);
    }
}
