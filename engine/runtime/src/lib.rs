//! An adaptive audio engine for games.

mod mixer;
