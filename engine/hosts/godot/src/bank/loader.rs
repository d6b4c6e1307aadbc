//! Lets `load()` take a `.dsb` file or a project's `dalsegno.toml`.
//!
//! An import plug-in would claim every `.toml` file of the game, and would miss changes to the files that a project names.

use std::cell::RefCell;

use godot::classes::{IResourceFormatLoader, ResourceLoader};
use godot::global::Error as Status;
use godot::prelude::*;

use super::DalsegnoBank;
use super::project::Project;

const CLASS: &str = "DalsegnoBank";

thread_local! {
    static LOADER: RefCell<Option<Gd<DalsegnoLoader>>> = const { RefCell::new(None) };
}

pub fn add_loader() {
    let loader = DalsegnoLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn remove_loader() {
    if let Some(loader) = LOADER.take() {
        ResourceLoader::singleton().remove_resource_format_loader(&loader);
    }
}

fn is_bank(path: &GString) -> bool {
    path.ends_with(".dsb") || Project::at(&path.to_string()).is_some()
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = ResourceFormatLoader)]
struct DalsegnoLoader;

#[godot_api]
impl IResourceFormatLoader for DalsegnoLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        ["dsb", "toml"].map(GString::from).into()
    }

    fn recognize_path(&self, path: GString, _: StringName) -> bool {
        is_bank(&path)
    }

    fn handles_type(&self, class: StringName) -> bool {
        class == CLASS || class == "Resource"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if is_bank(&path) { CLASS } else { "" }.into()
    }

    fn load(&self, path: GString, original_path: GString, _: bool, _: i32) -> Variant {
        let file = match Project::at(&path.to_string()) {
            // A project with errors still loads, so that the scenes which use it open.
            Some(project) => {
                project.refresh();
                project.bank()
            }
            None if godot::classes::FileAccess::file_exists(&path) => path.to_string(),
            None => return Status::ERR_FILE_NOT_FOUND.to_variant(),
        };
        Gd::from_object(DalsegnoBank { file, source: original_path.to_string() }).to_variant()
    }
}
