//! Saves, restores and reloads of the control state.

use super::*;

const TOML: &str = "
    [bank]\nname = 'game'\n[registers]\nx = {}\nrpm = { local = true }\n[snapshots.low]\nmusic = { gain = -6.0 }
    [sounds.motor]\nsamples = 'hum.wav'\nloop = true\nscript = 'motor.dsg'\ngain = -12.0
    [sounds.blip]\nsamples = ['tick.wav', 'sine.wav', 'hum.wav']\npitch = [-3.0, 3.0]\ngain = -20.0
    [sequences.a]\nmidi = 'a.mid'\nscript = 'a.dsg'\nloop = true\nstems = { bed = 'bed.wav' }\ngain = -12.0
    [sequences.b]\nmidi = 'b.mid'\nloop = true\n[players.main]\nsequence = 'a'\nscript = 'main.dsg'";

fn theme() -> Midi {
    Midi::new()
        .tempo(0.0, 131.0)
        .notes(0.0, 0.5, 60..76)
        .marker(4.0, "second")
        .track("pad", 2)
        .note(0.0, 7.5, 50)
        .end(8.0)
}

fn game() -> Project {
    score(TOML)
        .midi("a.mid", &theme())
        .midi("b.mid", &pulse(80, 4))
        .file("a.dsg", "var n = 0\nevery bar do set n n + 1; transpose 1 n + random(0, 3)\nat 1:2\nsweep volume pad to 60 over 6 beats")
        .file("main.dsg", "when x == 1 do call b\nloop\nplay blip\nwait 333 ms\nloop end")
        .file("motor.dsg", "bind pitch to rpm * 10")
        .wav("hum.wav", &tone(100.0, 0.1))
        .wav("bed.wav", &tone(150.0, 3.0))
}

/// The events of a stretch, with frames counted from its start.
fn events(heard: &Rendering, from: usize, frames: usize) -> Vec<String> {
    let within = heard
        .trace
        .iter()
        .filter(|event| (from + 1..from + frames).contains(&(event["frame"].as_u64().unwrap() as usize)));
    let told = within.filter(|event| event["event"] != "sound_end").map(|event| {
        let mut event = event.clone();
        event["frame"] = (event["frame"].as_u64().unwrap() - from as u64).into();
        event.as_object_mut().unwrap().retain(|key, _| key != "source" && key != "reason");
        event.to_string()
    });
    let mut told: Vec<_> = told.collect();
    told.sort();
    told
}

#[test]
fn a_restore_goes_on_as_the_save_did_from_the_middle_of_notes_sweeps_calls_and_waits() {
    let opening = "0 start main\n0 play motor as m\n0.2 set m.rpm 40\n0.3 snapshot low over 2 s";
    for (lines, saved) in [
        ("", 57_600),
        ("0.7 set x 1", 57_600),
        ("1 switch b on 2 bars fade 1 s", 57_600),
        ("1 switch b on beat fade 2 s", 96_000),
    ] {
        let (restored, length) = (saved + 128 * 2000, 200_000);
        let timeline =
            format!("{opening}\n{lines}\n{saved}f save s\n300000f set x 9\n300000f stop m\n{restored}f restore s");
        let heard = game().render(&timeline, 12.0);
        assert_eq!(events(&heard, restored, length), events(&heard, saved, length), "{lines}");
        let [first, again] = [saved, restored].map(|from| &heard.left[from + 1000..from + length]);
        let apart: Vec<_> = first.iter().zip(again).map(|(a, b)| a - b).collect();
        assert!(peak(&apart) < 2e-3, "{lines}: {}", peak(&apart));
    }
}

#[test]
fn a_save_made_on_the_frame_of_a_restore_is_whole() {
    let once = game().render("0 start main\n1 save s\n2 restore s", 4.0);
    assert_eq!(
        keys(&game().render("0 start main\n1 save s\n2 restore s\n2 save s\n2 restore s", 4.0)).last(),
        keys(&once).last()
    );
}

#[test]
fn saving_changes_nothing_that_is_heard() {
    let saves: String = (1..40).map(|count| format!("{}f save s\n", count * 4321)).collect();
    assert!(game().render(&format!("0 start main\n{saves}"), 4.0) == game().render("0 start main", 4.0));
}

/// Renders `game` and reloads it as `rebuilt` after 2.4 s, which is in bar 2.
fn reloaded(rebuilt: Project) -> Rendering {
    let bank = rebuilt.path("rebuilt.dsb");
    std::fs::write(&bank, rebuilt.build().bytes()).unwrap();
    game().render(&format!("0 start main\n0 play motor as m\n2.4 load \"{}\"\n3 set m.rpm 120", bank.display()), 6.0)
}

#[test]
fn a_reload_that_moves_every_index_is_not_heard() {
    let more = "[registers]\naaa = {}\nab = { local = true }";
    let toml =
        TOML.replace("[registers]", more) + "\n[sounds.aaa]\nsamples = 'bed.wav'\n[sequences.aaa]\nmidi = 'b.mid'";
    let instruments = std::fs::read_to_string(score("").path("dalsegno.toml")).unwrap();
    let heard = reloaded(game().file("dalsegno.toml", toml + &instruments));
    let straight = game().render("0 start main\n0 play motor as m\n3 set m.rpm 120", 6.0);
    assert_eq!(events(&heard, 0, 6 * RATE), events(&straight, 0, 6 * RATE));
    assert_eq!(heard.frames("sound_end"), straight.frames("sound_end"));
    let apart: Vec<_> = heard.left.iter().zip(&straight.left).map(|(a, b)| a - b).collect();
    assert!(peak(&apart) < 2e-3, "{}", peak(&apart));
}

#[test]
fn a_reload_keeps_its_place_by_label_and_takes_up_a_changed_script() {
    let longer = Midi::new().tempo(0.0, 131.0).notes(4.0, 0.5, 90..106).marker(8.0, "second").end(12.0);
    let heard = reloaded(game().midi("a.mid", &longer).file("a.dsg", "transpose 1 -40"));
    let straight = game().render("0 start main", 6.0);
    let after = |heard: &Rendering| keys(heard).into_iter().filter(|note| note.0 > 115_200).take(3).collect::<Vec<_>>();
    assert_eq!(after(&heard), after(&straight).iter().zip(61..).map(|(note, key)| (note.0, key)).collect::<Vec<_>>());
}
