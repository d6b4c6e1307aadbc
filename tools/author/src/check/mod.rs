//! The score checker.

mod code;
mod picture;

pub use picture::{Arrow, Card, Row, RowKind, ScoreGraph};
