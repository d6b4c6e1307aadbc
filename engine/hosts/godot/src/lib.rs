//! Dalsegno as an add-on for Godot 4. The doc comments of the classes are their reference in Godot's editor.

mod api;
mod arguments;
mod bank;
mod editor;
mod extension;
mod lock;
mod nodes;
mod output;
mod pause;
mod registers;
mod session;
mod settings;
mod sound;
