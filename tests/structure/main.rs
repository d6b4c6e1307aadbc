//! Checks the shape of the source: which crate uses which, how modules import each other, and where methods lie.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail it by panicking")]

mod crates;
mod files;
mod manual;
mod modules;
mod rules;
mod source;
