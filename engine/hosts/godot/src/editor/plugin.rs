//! Keeps the game's banks built while the editor is open.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use super::export::DalsegnoExport;
use super::files::find_banks;
use super::names;
use crate::bank::project::Project;

/// Godot looks for changes only when its window gets the focus, and only in the kinds of file that it knows.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct DalsegnoEditor {
    /// Godot's paths of all projects and `.dsb` files.
    paths: Vec<String>,
    /// Builds off the main thread, and says whether any name has changed.
    look: Option<JoinHandle<bool>>,
    last_look: Option<Instant>,
    /// Whether `paths` has changed since a look began.
    has_news: bool,
    export: Option<Gd<DalsegnoExport>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl DalsegnoEditor {
    #[func]
    fn note_files(&mut self) {
        let paths = find_banks();
        self.has_news |= paths != self.paths;
        self.paths = paths;
    }
}

#[godot_api]
impl IEditorPlugin for DalsegnoEditor {
    fn enter_tree(&mut self) {
        let export = DalsegnoExport::new_gd();
        self.base_mut().add_export_plugin(&export);
        self.export = Some(export);
        if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
            files.connect("filesystem_changed", &self.base().callable("note_files"));
        }
    }

    fn process(&mut self, _: f64) {
        if let Some(look) = self.look.take_if(|look| look.is_finished()) {
            self.last_look = Some(Instant::now());
            let shown = || EditorInterface::singleton().get_inspector()?.get_edited_object();
            if let Some(mut shown) = look.join().unwrap_or(false).then(shown).flatten() {
                shown.call_deferred("notify_property_list_changed", &[]);
            }
        }
        if self.look.is_none() && self.last_look.is_none_or(|last| last.elapsed() > BETWEEN_LOOKS) {
            let paths = self.paths.clone();
            self.has_news = false;
            self.look = Some(std::thread::spawn(move || refresh(&paths)));
        }
    }

    fn exit_tree(&mut self) {
        self.look.take().map(JoinHandle::join);
        // `godot --import` quits as soon as it has found the files.
        if self.has_news {
            refresh(&self.paths);
        }
        if let Some(export) = self.export.take() {
            self.base_mut().remove_export_plugin(&export);
            // Godot counts a plug-in's error as a warning, and a build server would then ship a silent game.
            if export.bind().has_failed {
                self.base().get_tree().quit_ex().exit_code(1).done();
            }
        }
    }
}

fn refresh(paths: &[String]) -> bool {
    let built = |project: Project| {
        project.refresh();
        project.bank()
    };
    names::refresh(&paths.iter().map(|path| Project::at(path).map_or_else(|| path.clone(), built)).collect::<Vec<_>>())
}
