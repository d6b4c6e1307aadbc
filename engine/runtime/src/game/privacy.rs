//! Keeps the player's name out of a recording, which is made to be sent to others.

use std::path::Path;

/// A bank's path with the home folder written as `~`. If the user's name would still show, only the file's is given.
pub(super) fn anonymous(path: &Path, home: Option<&Path>) -> String {
    let inside = home.and_then(|home| path.strip_prefix(home).ok());
    let shown = inside.map_or_else(|| path.display().to_string(), |inside| format!("~/{}", inside.display()));
    let user = home.and_then(Path::file_name).map(|user| user.to_string_lossy().to_lowercase());
    let folders = inside.unwrap_or(path).parent().unwrap_or(path).to_string_lossy().to_lowercase();
    match user.is_some_and(|user| !folders.contains(&user)) {
        true => shown,
        false => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn no_path_shows_whose_machine_it_is() {
        for (path, home, shown) in [
            ("/home/ada/game/a.dsb", Some("/home/ada"), "~/game/a.dsb"),
            ("/opt/game/a.dsb", Some("/home/ada"), "/opt/game/a.dsb"),
            ("/var/home/ada/game/a.dsb", Some("/home/ada"), "a.dsb"),
            ("/run/media/Ada/disk/a.dsb", Some("/home/ada/"), "a.dsb"),
            ("/home/ada/ada's mods/a.dsb", Some("/home/ada"), "a.dsb"),
            ("/home/ada/game/a.dsb", Some("/"), "a.dsb"),
            ("/home/ada/game/a.dsb", None, "a.dsb"),
        ] {
            assert_eq!(anonymous(Path::new(path), home.map(Path::new)), shown);
        }
    }
}
