//! What the files of release 1 hold, field by field. The working types of the same names say what each means.
//!
//! Nothing here is reordered, retyped or taken out. [`frozen`](crate::stored::frozen) says how a type can grow.

mod bank;
mod code;
mod command;
mod instrument;
mod names;
mod record;
mod time;

pub use self::{bank::*, code::*, instrument::*, names::*, record::*};

#[cfg(test)]
mod tests;
