//! A crate's tree of modules, and where the names in them are defined.

use std::path::{Path, PathBuf};

use crate::source::Text;

pub struct Module {
    pub name: String,
    pub file: PathBuf,
    pub parent: Option<usize>,
    pub text: Text,
}

/// The modules of one crate. The root is the first.
pub struct Tree(pub Vec<Module>);

/// The module that a path leads to, and the item in it unless it leads to the module itself.
pub type Definition<'a> = (usize, Option<&'a str>);

fn parse(file: &Path) -> Vec<syn::Item> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())).items
}

impl Tree {
    /// Reads the crate whose root is this file.
    pub fn read(file: &Path) -> Self {
        let mut tree = Self(Vec::new());
        let root = Module { name: "crate".to_owned(), file: file.into(), parent: None, text: Text::of(&parse(file)) };
        tree.add(root, file.parent().unwrap());
        tree
    }

    fn add(&mut self, mut module: Module, folder: &Path) {
        let (parent, own_file) = (Some(self.0.len()), module.file.clone());
        let children = std::mem::take(&mut module.text.modules);
        self.0.push(module);
        for child in children {
            let name = child.ident.to_string();
            let folder = folder.join(&name);
            let (items, file) = match child.content {
                Some((_, items)) => (items, own_file.clone()),
                None if folder.join("mod.rs").exists() => (parse(&folder.join("mod.rs")), folder.join("mod.rs")),
                None => (parse(&folder.with_extension("rs")), folder.with_extension("rs")),
            };
            self.add(Module { name, file, parent, text: Text::of(&items) }, &folder);
        }
    }

    /// The modules from the root down to this one.
    pub fn line(&self, module: usize) -> Vec<usize> {
        let mut line: Vec<_> = std::iter::successors(Some(module), |module| self.0[*module].parent).collect();
        line.reverse();
        line
    }

    /// Follows a path through imports, globs and re-exports. What lies outside the crate gives `None`.
    pub fn resolve(&self, module: usize, path: &[String]) -> Option<Definition<'_>> {
        self.follow(module, path, false, &mut Vec::new())
    }

    fn follow<'a>(&'a self, from: usize, path: &[String], is_glob: bool, open: &mut Open) -> Option<Definition<'a>> {
        let mut found = (from, None);
        for (at, segment) in path.iter().enumerate() {
            found = match (segment.as_str(), found) {
                (_, (_, Some(_))) => break,
                ("crate", _) => (0, None),
                ("self", _) => found,
                ("super", (module, _)) => (self.0[module].parent?, None),
                (name, (module, _)) => self.look_up(module, name, from, is_glob || at + 1 < path.len(), open)?,
            };
        }
        Some(found)
    }

    /// A module and a function can share a name, so it matters whether more of the path follows.
    fn look_up(
        &self,
        module: usize,
        name: &str,
        from: usize,
        leads_on: bool,
        open: &mut Open,
    ) -> Option<Definition<'_>> {
        let child = self.0.iter().position(|child| child.parent == Some(module) && child.name == name);
        let child = child.map(|child| (child, None));
        if leads_on && child.is_some() || open.iter().any(|(other, asked)| *other == module && asked == name) {
            return child;
        }
        let sees_all = self.line(from).contains(&module);
        let visible = || self.0[module].text.bindings.iter().filter(|binding| sees_all || !binding.is_private);
        open.push((module, name.to_owned()));
        let found = match visible().find(|binding| binding.name == name) {
            Some(binding) => match &binding.path {
                Some(path) => self.follow(module, path, leads_on, open),
                None => Some((module, Some(binding.name.as_str()))),
            },
            None => child.or_else(|| {
                visible().filter(|binding| binding.name == "*").find_map(|glob| {
                    let (other, None) = self.follow(module, glob.path.as_ref()?, true, open)? else { return None };
                    self.look_up(other, name, module, leads_on, open)
                })
            }),
        };
        open.pop();
        found
    }
}

/// The look-ups under way, since globs can lead in a circle.
type Open = Vec<(usize, String)>;
