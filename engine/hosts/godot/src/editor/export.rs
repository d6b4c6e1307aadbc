//! Puts each project into an exported game as its banks, and leaves out the files that they were built from.

use std::collections::HashSet;
use std::path::PathBuf;

use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::{EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;

use super::files::find_banks;
use crate::bank::on_disk;
use crate::bank::project::Project;
use crate::settings;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct DalsegnoExport {
    sources: HashSet<PathBuf>,
    /// Whether the last export had to leave a project out.
    pub has_failed: bool,
    base: Base<EditorExportPlugin>,
}

impl DalsegnoExport {
    fn add_banks(&mut self, project: &Project) -> Result<(), String> {
        let build = project.refresh().ok_or("it has errors, which are in the output")?;
        for (index, bank) in build.banks.iter().enumerate() {
            let bytes = std::fs::read(bank).map_err(|error| format!("{}: {error}", bank.display()))?;
            // `bank.fr.dsb` becomes `dalsegno.toml.fr.dsb`, and the project's own path leads to the main bank.
            let name = bank.file_name().unwrap_or_default().to_string_lossy().replacen("bank", &project.0, 1);
            self.base_mut().add_file(&name, &bytes.into(), index == 0);
        }
        Ok(())
    }
}

#[godot_api]
impl IEditorExportPlugin for DalsegnoExport {
    fn get_name(&self) -> GString {
        "Dalsegno".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _: bool, _: GString, _: u32) {
        self.sources.clear();
        self.has_failed = false;
        if settings::get(settings::EXPORT_SOURCES) {
            return;
        }
        for project in find_banks().iter().filter_map(|path| Project::at(path)) {
            let sources = project.refresh().unwrap_or_default().sources;
            self.sources.extend(sources.iter().filter_map(|source| source.canonicalize().ok()));
        }
    }

    fn export_file(&mut self, path: GString, _: GString, _: PackedStringArray) {
        let path = path.to_string();
        if let Some(project) = Project::at(&path) {
            if let Err(error) = self.add_banks(&project) {
                self.has_failed = true;
                let text = format!("{path} is left out: {error}");
                self.base()
                    .get_export_platform()
                    .inspect(|it| it.clone().add_message(ExportMessageType::ERROR, "Dalsegno", &text));
                self.base_mut().skip();
            }
        } else if on_disk(&path).canonicalize().is_ok_and(|file| self.sources.contains(&file)) {
            self.base_mut().skip();
        }
    }

    // Godot requires these three, but calls none unless it is asked to.
    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}
