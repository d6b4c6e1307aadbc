//! An adaptive audio engine for games.
