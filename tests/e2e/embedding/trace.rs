//! The trace's format.

use serde_json::json;

use super::*;

#[test]
fn each_event_has_its_fields() {
    let text = "0 start main\n0 set place cave\n0.1 play alone as first\n0.1 play alone\n0.2 set x 1\n\
                1 play shot\n1 play shot\n1 play shot\n1 play shot\n2.1 goto middle\n2.2 switch other on beat";
    let rendering = Rendering::of(built(), text, Options::default());
    let expected = [
        json!({"frame": 0, "event": "sequence_start", "name": "main", "sequence": "main"}),
        json!({"frame": 0, "event": "register", "name": "place", "value": 2, "reason": "the game asked"}),
        json!({"frame": 0, "event": "note_on", "channel": 1, "key": 63, "velocity": 127, "sequence": "main"}),
        json!({"frame": 4800, "event": "sound_start", "sound": "alone", "sample": "noise1.wav", "handle": "first"}),
        json!({"frame": 4800, "event": "sound_blocked", "sound": "alone", "reason": "the sound's polyphony is 1"}),
        json!({"frame": 8800, "event": "sound_end", "sound": "alone"}),
        json!({"frame": 9600, "event": "emit", "name": "torn", "source": "main.dsg:2:16: emit torn"}),
        json!({"frame": 24_000, "event": "beat", "bar": 1, "beat": 2}),
        json!({"frame": 12_000, "event": "note_off", "channel": 1, "key": 63}),
        json!({"frame": 48_000, "event": "sound_stolen", "sound": "shot"}),
        json!({"frame": 96_000, "event": "marker", "name": "Middle"}),
        json!({"frame": 100_800, "event": "jump", "name": "Middle"}),
        json!({"frame": 124_800, "event": "sequence_end", "name": "main"}),
    ];
    for fields in expected {
        let matches =
            |line: &serde_json::Value| fields.as_object().unwrap().iter().all(|(key, value)| line[key] == *value);
        assert!(
            rendering.trace.iter().any(matches),
            "{fields} is not in {:#?}",
            rendering.events(fields["event"].as_str().unwrap())
        );
    }
    assert!(rendering.trace.is_sorted_by_key(|line| line["frame"].as_u64()));
}

#[test]
fn nothing_is_lost_when_a_game_would_have_lost_events() {
    let text = "0 play probe\n".repeat(10_000);
    let rendering = Rendering::of(built(), &text, Options::default());
    assert_eq!(rendering.events("sound_start").len() + rendering.events("sound_blocked").len(), 10_000);
}
