//! The Reel tab.

use dalsegno_tests::*;

use crate::{Window, wait_for};

#[test]
fn the_reel_lists_each_turn_and_plays_one_after_another() {
    let mut window = Window::open();
    ["Reel", "Make the reel"].into_iter().for_each(|label| window.press(label));
    wait_for(&mut window.harness, "Clips on the reel");
    window.press("main 1:4 to main 2:1");
    let heard = window.listen(4.1);
    assert!(level_at(&heard[..2 * RATE], 440.0) > level_at(&heard[..2 * RATE], 880.0) + 30.0);
    assert!(level_at(&heard[2 * RATE..4 * RATE], 880.0) > level_at(&heard[2 * RATE..4 * RATE], 440.0) + 30.0);
    assert_eq!(peak(&window.listen(0.1)), 0.0);

    window.press("Play on");
    window.listen(4.1);
    assert!(peak(&window.listen(1.0)) > 0.01);
}
