//! Saves, restores and reloads of an engine that is full, and more emitters than it can hold.

use super::*;

fn fires() -> Project {
    let toml = "[registers]\nx = { default = 100 }\n[sounds.fire]\nsamples = ['300.wav', '500.wav', '700.wav']\nloop = true
        gain = -50.0\npitch = [-1.0, 1.0]\ndistance = { near = 1, far = 50 }\n[sounds.tended]\nextends = 'fire'\nscript = 'fire.dsg'
        [sounds.shot]\nsamples = 'long.wav'";
    sounds(toml)
        .file("fire.dsg", "bind volume to x\nwhen x > 0 do\nwait 9 s\nendwhen")
        .wav("long.wav", &tone(200.0, 1.0))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// The same moment reached by each way, with what that way says on frame 12,800.
fn ways(project: &Project) -> [String; 4] {
    let bank = project.path("same.dsb");
    std::fs::write(&bank, project.build().bytes()).unwrap();
    let (restore, reload) = ("12800f save s\n12800f restore s\n", format!("12800f load \"{}\"\n", bank.display()));
    let soon_after = restore.replace("12800", "12928");
    [restore.repeat(3), format!("{restore}{soon_after}"), reload.repeat(3), format!("{reload}{soon_after}")]
}

#[test]
fn every_sound_of_a_full_engine_can_have_a_script_and_goes_on_through_restores_and_reloads() {
    let (project, plays) = (fires(), lines(512, |number| format!("{}f play tended", number * 8)));
    let straight = project.render(&format!("{plays}0.35 set x 50"), 0.5);
    assert_eq!((straight.frames("sound_start").len(), straight.frames("error")), (512, vec![]));
    for way in ways(&project) {
        let heard = project.render(&format!("{plays}{way}0.35 set x 50"), 0.5);
        let others = ["sound_end", "sound_blocked", "error"].map(|kind| heard.frames(kind).len());
        assert_eq!((heard.frames("sound_start").len(), others), (512, [0; 3]), "{way}");
        let apart: Vec<_> = heard.left.iter().zip(&straight.left).map(|(a, b)| a - b).collect();
        assert!(peak(&apart[13_400..]) < 1e-6 && peak(&straight.left) > 1e-3, "{way}: {}", peak(&apart[13_400..]));
    }
}

#[test]
fn distant_emitters_stay_distant_even_when_they_have_been_removed() {
    let project = fires();
    let far = lines(510, |number| format!("0 move e{number} 200 0 {number}\n0 play fire on e{number}"));
    let removed = "0 move gone 0 0 500\n0 play shot on gone\n0.1 remove gone\n0.1 move gone 0 0 0\n";
    for way in ways(&project) {
        let heard = project.render(&format!("{far}{removed}{way}"), 0.4);
        assert_eq!(
            (peak(&heard.left), heard.frames("sound_end"), heard.frames("error")),
            (0.0, vec![], vec![]),
            "{way}"
        );
    }
}

#[test]
fn past_the_limit_an_idle_emitter_gives_way_and_nothing_plays_unplaced() {
    let far = lines(6, |number| format!("0.0{number} move e{number} 500 0 0"));
    let timeline = format!("engine emitters 4\n{far}0.1 play shot on e0\n0.2 move near 0 0 0\n0.2 play shot on near");
    let heard = fires().render(&timeline, 0.3);
    assert_eq!((heard.frames("sound_blocked"), heard.frames("sound_start")), (vec![4800], vec![9600]));
    assert!(peak(heard.during(0.0..0.2)) == 0.0 && peak(heard.during(0.2..0.3)) > 0.1);
    assert_eq!(heard.texts("error", "message"), [(1920, "the engine has no room for more emitters")]);
}

#[test]
fn a_bus_that_the_game_paused_is_its_own_setting_but_a_scripts_pause_is_saved() {
    let project = sounds("[sounds.hum]\nsamples = '500.wav'\nloop = true\n[sounds.hush]\nscript = 'hush.dsg'")
        .file("hush.dsg", "pause sfx");
    let is_heard =
        |lines: &str| peak(project.render(&format!("0 play hum\n{lines}\n0.3 restore s"), 0.5).during(0.4..0.5)) > 0.0;
    assert!(is_heard("0.1 pause sfx\n0.1 save s\n0.2 resume sfx"));
    assert!(!is_heard("0.1 save s\n0.2 pause sfx"));
    assert!(!is_heard("0.1 play hush\n0.15 save s\n0.2 resume sfx"));
    assert!(is_heard("0.1 save s\n0.2 play hush"));
}

#[test]
fn a_layer_that_was_stopped_and_a_stem_that_was_outranked_stay_silent_through_restores_and_reloads() {
    let layered = "[registers]\nx = { default = 64 }\n[sounds.low]\nsamples = '300.wav'\nloop = true
        [sounds.high]\nsamples = '700.wav'\nloop = true\n[sounds.bed]\nblend = { register = 'x', sounds = { low = 0, high = 127 } }";
    let crowded = "[sequences.main]\nmidi = 'a.mid'\nstems = { pad = 'long.wav' }
        [instruments.sine]\nprogram = 0\ngain = -24.0\nzones = [{ sample = '500.wav', root = 60, loop = true }]";
    for (toml, calls) in [(layered, "0 play bed\n0.1 stop high\n"), (crowded, "engine voices 1\n0 start main\n")] {
        let project = sounds(toml).wav("long.wav", &tone(200.0, 1.0)).midi("a.mid", &Midi::new().note(0.1, 4.0, 60));
        let straight = project.render(calls, 0.5);
        for way in ways(&project) {
            let heard = project.render(&format!("{calls}{way}"), 0.5);
            let apart: Vec<_> = heard.left.iter().zip(&straight.left).map(|(a, b)| a - b).collect();
            assert!(peak(&apart[13_400..]) < 1e-5 && peak(&straight.left[13_400..]) > 1e-3, "{calls}{way}");
        }
    }
}
