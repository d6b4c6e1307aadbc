//! What runs only in Godot's editor.

mod export;
mod files;
pub mod names;
mod plugin;
