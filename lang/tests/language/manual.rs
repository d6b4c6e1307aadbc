//! The examples in docs/language.md compile with no message.

use crate::bank::*;

pub const MANUAL: &str = include_str!("../../../docs/language.md");

/// Each block of ` ```dsg `, which may name `player` or `sound` as its owner.
pub fn examples() -> Vec<dalsegno_lang::Program> {
    let blocks = MANUAL.split("```").filter_map(|block| block.strip_prefix("dsg")?.split_once('\n'));
    let owner =
        |name: &str| [("player", PLAYER), ("sound", SOUND)].iter().find(|it| it.0 == name).map_or(MAIN, |it| it.1);
    blocks.map(|(name, text)| file(owner(name.trim()), text)).collect()
}

#[test]
fn the_manuals_examples_compile() {
    assert_eq!(examples().len(), MANUAL.matches("```").count() / 2);
    for example in examples() {
        assert_eq!(clean(example).scripts.len(), 1);
    }
}
