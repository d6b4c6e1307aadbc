//! The C interface of Dalsegno. Its manual is `include/dalsegno.h`, which `generate/` makes from these files.
#![allow(unsafe_code, reason = "this is the C ABI")]
#![allow(non_camel_case_types, reason = "types have the names that C sees")]

mod android;
mod attach;
mod banks;
mod boundary;
mod callbacks;
mod controls;
mod device;
mod dialogue;
mod engine;
mod feeds;
mod forecast;
mod handles;
mod imports;
mod lent;
mod mix;
mod music;
#[cfg(no_backtrace)]
mod no_backtrace;
mod patience;
mod render;
mod reports;
mod saves;
mod scene;
mod song;
mod sounds;
mod speakers;
mod status;
mod texts;
