//! Writes dalsegno.h and the C# bindings or, with `--check`, fails if those in the tree are stale.

mod csharp;

use std::error::Error;
use std::fs;
use std::path::Path;

/// The C interface's files, in the order in which the header presents them.
const SOURCES: &[&str] = &[
    "status",
    "boundary",
    "handles",
    "engine",
    "device",
    "android",
    "render",
    "banks",
    "music",
    "controls",
    "sounds",
    "imports",
    "feeds",
    "callbacks",
    "mix",
    "scene",
    "speakers",
    "dialogue",
    "reports",
    "song",
    "forecast",
    "saves",
    "attach",
];

fn main() -> Result<(), Box<dyn Error>> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut config = cbindgen::Config::from_file(here.join("cbindgen.toml"))?;
    config.header = Some(include_str!("../manual.h").trim_end().to_owned());
    let sources = SOURCES.iter().map(|name| here.join(format!("../src/{name}.rs")));
    let builder = sources.fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut header = Vec::new();
    builder.generate()?.write(&mut header);
    let header = String::from_utf8(header)?;
    let bindings = csharp::translate(&header)?;
    for (path, text) in [("include/dalsegno.h", header), ("csharp/Dalsegno.cs", bindings)] {
        let file = here.join("..").join(path);
        if !std::env::args().any(|argument| argument == "--check") {
            fs::write(file, text)?;
        } else if fs::read_to_string(file)? != text {
            let mend = "cargo run --manifest-path engine/capi/generate/Cargo.toml";
            return Err(format!("engine/capi/{path} is stale; run `{mend}`").into());
        }
    }
    Ok(())
}
