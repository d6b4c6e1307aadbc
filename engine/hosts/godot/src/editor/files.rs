//! Where the game's banks are.

use godot::classes::EditorInterface;
use godot::prelude::*;

/// Godot's paths of all the projects and `.dsb` files that its editor has seen.
pub fn find_banks() -> Vec<String> {
    let files = EditorInterface::singleton().get_resource_filesystem();
    let (mut folders, mut paths) = (Vec::from_iter(files.and_then(|files| files.get_filesystem())), Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend((0..folder.get_subdir_count()).filter_map(|at| folder.get_subdir(at)));
        let banks = (0..folder.get_file_count()).filter(|&at| folder.get_file_type(at) == "DalsegnoBank");
        paths.extend(banks.map(|at| folder.get_file_path(at).to_string()));
    }
    paths
}
