//! The compiler of Dalsegno's control language.
#![forbid(unsafe_code)]

mod message;

pub use message::{Details, Message, Severity, suggest};
