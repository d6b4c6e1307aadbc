//! Writes the table of letters that have two Unicode forms. The library's own tables would be ten times the size.

use std::collections::BTreeSet;
use std::path::PathBuf;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::compose;

fn main() -> std::io::Result<()> {
    // Korean syllables follow a formula instead.
    let letters = ('\u{c0}'..'\u{ac00}').chain('\u{10000}'..'\u{20000}');
    let pair = |letter: char| {
        let mut parts: Vec<_> = std::iter::once(letter).nfd().collect();
        let last = parts.pop()?;
        let first = parts.into_iter().nfc().next()?;
        (compose(first, last)? == letter).then(|| u64::from(first) << 42 | u64::from(last) << 21 | u64::from(letter))
    };
    let table: Vec<_> = letters.filter_map(pair).collect::<BTreeSet<_>>().into_iter().collect();
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    std::fs::write(folder.join("compositions.rs"), format!("&{table:?}"))
}
