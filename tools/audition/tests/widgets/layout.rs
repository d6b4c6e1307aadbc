//! On a crowded project, no words run into others or out of their panel.

use eframe::egui::{Key, Rect, Shape, vec2};

use crate::Window;
use crate::large::large;

/// Each piece of text in sight, with where it would be and where it is allowed to be.
fn gather(shape: &Shape, clip: Rect, texts: &mut Vec<(String, Rect, Rect)>) {
    match shape {
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| gather(shape, clip, texts)),
        Shape::Text(text) if clip.intersects(text.visual_bounding_rect().shrink(1.0)) && !text.galley.is_empty() => {
            texts.push((text.galley.text().to_owned(), text.visual_bounding_rect().shrink(1.0), clip));
        }
        _ => {}
    }
}

#[test]
fn no_text_is_clipped_or_overlaps_on_any_tab_at_any_size() {
    let mut window = Window::on(large(20, 70));
    ["Sounds", "Add an emitter", "Play wind_over_the_battlements"].into_iter().for_each(|label| window.press(label));
    window.enter("Command", "snapshot inside_the_keep_on_floor_2");
    window.listen(0.6);
    window.harness.remove_cursor();
    let mut faults = Vec::new();
    for (size, scale) in [(vec2(1280.0, 720.0), 1.0), (vec2(1280.0, 720.0), 2.0), (vec2(1100.0, 640.0), 1.0)] {
        window.harness.set_pixels_per_point(scale);
        window.harness.step();
        window.harness.set_size(size);
        // The graph is a canvas that scrolls both ways.
        for key in [Key::F1, Key::F3, Key::F4, Key::F5, Key::F6, Key::F7] {
            window.key(key);
            let mut texts = Vec::new();
            window.harness.output().shapes.iter().for_each(|it| gather(&it.shape, it.clip_rect, &mut texts));
            assert!(texts.len() > 50);
            for (at, (text, rect, clip)) in texts.iter().enumerate() {
                let mut fault = |what: &str| faults.push(format!("{size} × {scale}, {key:?}: `{text}` {what}"));
                if rect.left() < clip.left() || rect.right() > clip.right() {
                    fault("is clipped");
                }
                let meets = |other: &&(_, Rect, Rect)| other.1.intersect(other.2).intersects(rect.intersect(*clip));
                texts[..at].iter().filter(meets).for_each(|other| fault(&format!("runs into `{}`", other.0)));
            }
            if !texts.iter().any(|(text, ..)| text.starts_with("de") && text.contains('…') && text.ends_with("_2")) {
                faults.push(format!("{size} × {scale}, {key:?}: a long register has lost its end"));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));

    window.harness.set_size(vec2(1280.0, 720.0));
    window.key(Key::F6);
    assert!(!window.shows("Bus ambience"));
    window.press("Hide the buses under sfx");
    assert!(window.shows("Bus ambience") && !window.shows("Bus weapons"));

    // With too little room it scrolls.
    window.harness.set_size(vec2(200.0, 100.0));
    [Key::F1, Key::F3, Key::F6, Key::F7].into_iter().for_each(|key| window.key(key));
    assert!(window.shows("Charts"));
}
