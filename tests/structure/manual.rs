//! The manual's pages can all be found, and its links lead somewhere.

use std::path::{Path, PathBuf};

use crate::files::{root, shown};

fn pages() -> Vec<PathBuf> {
    let files = root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// A page without its fenced blocks.
fn prose(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

fn links(page: &Path) -> Vec<String> {
    let targets =
        prose(page).split("](").skip(1).map(|rest| rest.split(')').next().unwrap().to_owned()).collect::<Vec<_>>();
    targets.into_iter().filter(|target| !target.contains("://")).collect()
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading.trim().to_lowercase().replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "").replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages().into_iter().chain([root().join("README.md")]) {
        for link in links(&page) {
            let (file, wanted) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_wanted = |line: &str| line.starts_with('#') && anchor(line.trim_start_matches('#')) == wanted;
            if !target.exists() || !wanted.is_empty() && !prose(&target).lines().any(is_wanted) {
                broken.push(format!("{}: {link}", shown(&page)));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let listed = links(&root().join("README.md"));
    let missing: Vec<_> = pages().iter().map(|page| shown(page)).filter(|page| !listed.contains(page)).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}
