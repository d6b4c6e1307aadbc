//! What one module's text defines, imports and mentions. Code under `#[cfg(test)]` is left out.

use std::collections::BTreeSet;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, Token, UseTree, Visibility};

/// The segments of a path.
pub type Segments = Vec<String>;

/// A name that a module defines or imports. A glob's is `*`.
pub struct Binding {
    pub name: String,
    pub is_private: bool,
    /// Where it is imported from.
    pub path: Option<Segments>,
}

#[derive(Default)]
pub struct Text {
    pub bindings: Vec<Binding>,
    /// Every path that it imports or mentions.
    pub paths: BTreeSet<Segments>,
    /// The names that its patterns bind, which hide those of items.
    pub variables: BTreeSet<String>,
    /// The names of the methods that it calls.
    pub calls: BTreeSet<String>,
    /// The types that it gives inherent methods.
    pub extends: Vec<Segments>,
    /// The names in what its `pub` functions take and give, and those that it re-exports.
    pub exposes: BTreeSet<String>,
    pub modules: Vec<syn::ItemMod>,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_test = |list: &syn::MetaList| list.path.is_ident("cfg") && list.tokens.to_string() == "test";
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(is_test))
}

fn segments(path: &syn::Path) -> Segments {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl Text {
    pub fn of(items: &[Item]) -> Self {
        let mut text = Self::default();
        for item in items {
            let (name, visibility) = match item {
                Item::Const(it) => (&it.ident, &it.vis),
                Item::Enum(it) => (&it.ident, &it.vis),
                Item::Fn(it) => (&it.sig.ident, &it.vis),
                Item::Static(it) => (&it.ident, &it.vis),
                Item::Struct(it) => (&it.ident, &it.vis),
                Item::Trait(it) => (&it.ident, &it.vis),
                Item::Type(it) => (&it.ident, &it.vis),
                Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => (name, &Visibility::Inherited),
                _ => continue,
            };
            text.bind(name.to_string(), visibility, None);
        }
        items.iter().for_each(|item| text.visit_item(item));
        text
    }

    fn bind(&mut self, name: String, visibility: &Visibility, path: Option<Segments>) {
        if let (Visibility::Public(_), Some(path)) = (visibility, &path) {
            self.exposes.extend(path.last().cloned());
        }
        self.paths.extend(path.clone());
        self.bindings.push(Binding { name, is_private: matches!(visibility, Visibility::Inherited), path });
    }

    fn expose(&mut self, visibility: &Visibility, signature: &syn::Signature) {
        if let Visibility::Public(_) = visibility {
            let mut inside = Self::default();
            inside.visit_signature(signature);
            self.exposes.extend(inside.paths.into_iter().flatten());
        }
    }

    fn import(&mut self, before: &[String], tree: &UseTree, visibility: &Visibility) {
        let to = |last: &syn::Ident| match before {
            [_, ..] if last == "self" => before.to_vec(),
            _ => [before, &[last.to_string()]].concat(),
        };
        match tree {
            UseTree::Path(path) => self.import(&to(&path.ident), &path.tree, visibility),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(before, tree, visibility)),
            UseTree::Name(it) => self.bind(to(&it.ident).pop().unwrap(), visibility, Some(to(&it.ident))),
            UseTree::Rename(it) => self.bind(it.rename.to_string(), visibility, Some(to(&it.ident))),
            UseTree::Glob(_) => self.bind("*".to_owned(), visibility, Some(before.to_vec())),
        }
    }
}

impl Visit<'_> for Text {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if !is_for_tests(&module.attrs) {
            self.modules.push(module.clone());
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.import(&[], &item.tree, &item.vis);
        }
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if is_for_tests(&item.attrs) {
            return;
        }
        if let (None, syn::Type::Path(own)) = (&item.trait_, &*item.self_ty) {
            self.extends.push(segments(&own.path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.expose(&item.vis, &item.sig);
        visit::visit_item_fn(self, item);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.expose(&item.vis, &item.sig);
        visit::visit_impl_item_fn(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.insert(segments(path));
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.variables.insert(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.calls.insert(call.method.to_string());
        visit::visit_expr_method_call(self, call);
    }

    /// Most macros take expressions, as `format!` does. What any other takes goes unseen.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}
