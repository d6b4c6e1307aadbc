//! Damaged text gives messages or a valid bank, and never a panic.

use dalsegno_lang::{Program, Registers};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::bank::*;
use crate::manual::examples;

#[rustfmt::skip]
const DEBRIS: &[&str] = &[
    "", "\n", ";", " ", "(", ")", "[", "]", "\"", "”", "−", "é", "\0", "#", ",", ".", "..", "0", "99999999999999999999",
    "-2147483648", "/0", " else ", "\nendif\n", "\nloop\n", "\nloop kills\n", "\nloop end\n", "\nbreak\n", "\nat 3:2\n",
    "\nat end\n", "\nlabel a\n", "\ngoto a\n", "\nif kills then\n", "\nwhen rpm do\n", "\nendwhen\n", " pick(areas) ",
];
const MARKERS: &[&str] = &["a", "[", "]", "loopStart=2", "loopEnd", "#else", "#endif", "#loop end", "#gotoo a", "#é=1"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_examples_are_survived(
        example in select(examples()),
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(DEBRIS)), 1..4),
        markers in prop::collection::vec((1..3_u32, 1..19_i64, select(MARKERS)), 0..3),
        as_event: bool,
        by_use: bool,
    ) {
        let mut text = example.files[0].text.clone();
        for (place, length, debris) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), debris);
        }
        let mut program = if as_event { Program::new(MAIN) } else { file(example.owner, &text) };
        program.events.extend(markers.into_iter().map(|(track, number, text)| marker(track, bar(number), text)));
        program.events.extend(as_event.then(|| marker(1, bar(2), &format!("#{text}"))));
        for message in build(program, if by_use { Registers::ByUse } else { Registers::Declared }).1.messages {
            prop_assert!(message.excerpt.is_some() && message.to_string().contains("test."));
        }
    }
}
