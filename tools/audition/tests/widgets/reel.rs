//! The Reel tab.

use dalsegno_tests::*;
use egui_kittest::kittest::Queryable;

use crate::{Window, wait_for};

#[test]
fn the_reel_lists_each_turn_and_plays_one_after_another() {
    let mut window = Window::open();
    ["Reel", "Make the reel"].into_iter().for_each(|label| window.press(label));
    wait_for(&mut window.harness, "Clips on the reel");
    window.press("Play on");
    window.listen(4.1);
    assert!(peak(&window.listen(1.0)) > 0.01);

    window.press("Play on");
    window.harness.get_all_by_label("main 1:4 to main 2:1").next().unwrap().click();
    window.harness.run_steps(3);
    for (seconds, heard, unheard) in [(1.9, 440.0, 880.0), (0.5, 880.0, 440.0)] {
        let samples = window.listen(seconds);
        assert!(level_at(&samples, heard) > level_at(&samples, unheard) + 30.0);
    }
    assert_eq!(peak(&window.listen(2.0)), 0.0);
}
