//! The scenes that the engine was made for.

use super::*;

#[test]
fn a_stinger_pauses_the_piece_which_resumes_where_it_was() {
    let main = Midi::new().notes(0.0, 1.0, 60..68).track("drums", 10).notes(0.0, 1.0, [36; 8]);
    let main = main.track("pad", 2).note(0.0, 8.0, 45).end(8.0);
    let project = score(
        "[registers]\nnumberofenemies = {}\nkills = {}
        [sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'\n[sequences.stinger]\nmidi = 'stinger.mid'",
    );
    let script = "when numberofenemies == 0 and kills == 1 on beat do call stinger
        bind mute drums to numberofenemies < 2";
    let project = project.midi("main.mid", &main).midi("stinger.mid", &pulse(84, 2)).file("main.dsg", script);
    let heard =
        project.render("0 start main\n0.4 set numberofenemies 2\n1.2 set numberofenemies 0\n1.2 set kills 1", 6.0);

    let on_channel = |channel| {
        let notes = keys(&heard).into_iter().zip(heard.numbers("note_on", "channel"));
        notes.filter(|(_, (_, own))| *own == channel).map(|(note, _)| note).collect::<Vec<_>>()
    };
    assert_eq!(on_channel(1), on_beats(0, &[60, 61, 62, 84, 84, 63, 64, 65, 66, 67]));
    assert_eq!(on_channel(10), on_beats(1, &[36, 36]));
    assert!(heard.numbers("note_off", "key").contains(&(3 * BEAT, 45)), "the held pad is released");
    assert!(level_at(heard.during(1.0..1.4), hertz(45)) > -30.0);
    assert!(level_at(heard.during(1.55..1.95), hertz(45)) < -90.0);
    assert_eq!(heard.texts("sequence_end", "name"), [(5 * BEAT, "stinger"), (10 * BEAT, "main")]);
    let stinger = heard.events("sequence_start")[1];
    assert!(stinger["reason"].as_str().unwrap().contains("kills = 1"), "{stinger}");
}

fn areas(fill_beats: usize) -> Project {
    score(
        "[registers]\nlocation = {}\n[lists]\nareas = ['jungle', 'cave', 'river']
        [sequences.'area/*.mid']\nloop = true\n[sequences.fill]\nmidi = 'fill.mid'
        [players.level]\nsequence = 'jungle'\nscript = 'level.dsg'",
    )
    .file("level.dsg", "every 4 beats do switch areas[location] via fill")
    .midi("area/jungle.mid", &pulse(60, 8))
    .midi("area/cave.mid", &pulse(62, 8))
    .midi("area/river.mid", &pulse(64, 8))
    .midi("fill.mid", &Midi::new().channel(10).notes(0.0, 1.0, vec![36; fill_beats]).end(fill_beats as f64))
}

#[test]
fn an_area_is_reached_by_a_fill_on_the_next_fourth_beat() {
    let heard = areas(2).render("0 start level\n0.7 set location 1", 5.0);
    assert_eq!(starts(&heard), [(0, "jungle"), (BAR, "fill"), (BAR + 2 * BEAT, "cave")]);
    assert_eq!(keys(&heard), on_beats(0, &[60, 60, 60, 60, 36, 36, 62, 62, 62, 62]));
    assert_eq!(onsets(heard.during(1.9..2.9)), [4800, 4800 + BEAT]);
}

#[test]
fn a_change_of_area_during_the_fill_is_not_lost() {
    for fill_beats in [2, 4, 8] {
        let heard = areas(fill_beats).render("0 start level\n0.7 set location 1\n2.2 set location 2", 12.0);
        assert_eq!(starts(&heard).last().unwrap().1, "river");
        let keys = keys(&heard);
        assert!(keys.iter().enumerate().all(|(beat, note)| note.0 == beat * BEAT), "{keys:?}");
        assert!(keys.iter().all(|note| note.1 != 62), "the cave was left before it was heard");
    }
}

#[test]
fn dread_moves_the_harmony_by_degrees_over_untouched_drums_and_ambience() {
    let main = Midi::new().notes(0.0, 1.0, [60; 8]).track("drums", 10).notes(0.0, 1.0, [36; 8]).end(8.0);
    let project = score(
        "[registers]\nnumberofenemies = {}\n[pitchmaps.dread]\nroot = 'C'\nscale = 'diminished'
        [sounds.breath]\nsamples = 'breath.wav'\nloop = true\nbus = 'ambience'
        [sequences.main]\nmidi = 'main.mid'\nscript = 'main.dsg'",
    );
    let script = "play breath\npitchmap all dread; bind degrees all to numberofenemies";
    let project = project.midi("main.mid", &main).file("main.dsg", script).wav("breath.wav", &tone(100.0, 0.1));
    let writes: String = (1..8).map(|beat| format!("{}f set numberofenemies {beat}\n", beat * BEAT)).collect();
    let heard = project.render(&format!("0 start main\n{writes}"), 4.5);

    let scale = [60, 62, 63, 65, 66, 68, 69, 71];
    let (drums, harmony): (Vec<_>, Vec<_>) = keys(&heard).into_iter().partition(|note| note.1 == 36);
    assert_eq!((harmony, drums), (on_beats(0, &scale), on_beats(0, &[36; 8])));
    for (beat, key) in scale.into_iter().enumerate() {
        let note = &heard.left[beat * BEAT + 480..][..11_000];
        assert_near(level_at(note, hertz(key as u8)), -25.2, 0.3);
        assert_near(level_at(note, 100.0), -9.03, 0.1);
    }
    assert_eq!(peak(heard.during(4.1..4.5)), 0.0, "the loop ends with the sequence that played it");
}

#[test]
fn a_charge_plays_the_piece_for_its_place_while_the_beats_count_on() {
    let mut project = score(
        "[registers]\nchargedup = {}\nlocation = {}\nbeats = { out = true }\n[lists]\ncharges = ['charge*']
        [sequences.calm]\nmidi = 'calm.mid'\nloop = true\n[sequences.'charge/*.mid']
        [players.main]\nsequence = 'calm'\nscript = 'main.dsg'",
    )
    .file("main.dsg", "when chargedup on bar do call charges[location]\nevery beat do set beats beat")
    .midi("calm.mid", &Midi::new().notes(0.0, 1.0, 48..56).end(8.0));
    for piece in 0..7 {
        // Eight bars at 128 are fifteen seconds.
        project = project.midi(&format!("charge/charge{piece}.mid"), &pulse(70 + piece, 32).tempo(0.0, 128.0));
    }
    for place in [0, 3, 6] {
        let heard = project.render(&format!("0 start main\n0 set location {place}\n1 set chargedup 1"), 19.0);
        assert_eq!(starts(&heard), [(0, "calm"), (BAR, format!("charge{place}").as_str())]);
        let back = BAR + 15 * RATE;
        assert_eq!(keys(&heard)[36..], [0, 1, 2, 3].map(|beat| (back + beat * BEAT, 52 + beat as i64)));
        let written = heard.numbers("register", "value").into_iter().zip(heard.texts("register", "name"));
        let beats: Vec<_> = written.filter(|(_, name)| name.1 == "beats").map(|(write, _)| write).collect();
        let notes = keys(&heard).into_iter().enumerate();
        assert_eq!(beats, notes.map(|(beat, note)| (note.0, beat as i64 % 4 + 1)).collect::<Vec<_>>());
    }
}

#[test]
fn a_duel_joins_220_segments_in_time_and_in_layers_without_repeats() {
    let mut project = score(
        "[lists]\nmelodies = ['melody*']\nbasses = ['bass*']\n[sequences.'seg/*.mid']
        [players.main]\nsequence = 'melody000'\nscript = 'main.dsg'\n[players.low]\nsequence = 'bass000'\nscript = 'low.dsg'",
    )
    .file("main.dsg", "start low\nevery end do switch pick(melodies) on end")
    .file("low.dsg", "every end do switch pick(basses) on end");
    for number in 0..220 {
        let (name, key) = if number < 120 { ("melody", 72) } else { ("bass", 40) };
        let segment = pulse(key, 4 + 4 * (number % 2)).tempo(0.0, 997.0);
        project = project.midi(&format!("seg/{name}{:03}.mid", number % 120), &segment);
    }
    let heard = project.render("0 start main", 30.0);
    let beat = 60_181.0 * 0.048;
    for (layer, key, avoided) in [("melody", 72, 60), ("bass", 40, 50)] {
        let picks: Vec<_> =
            starts(&heard).into_iter().skip(2).filter(|it| it.1.starts_with(layer)).map(|it| it.1).collect();
        assert!(picks.len() > 70);
        for window in picks.windows(avoided + 1) {
            assert!(!window[1..].contains(&window[0]), "{} came back too soon", window[0]);
        }
        let notes: Vec<_> = keys(&heard).into_iter().filter(|note| note.1 == key).map(|note| note.0).collect();
        assert_eq!(notes, (0..499).map(|count| (f64::from(count) * beat).round() as usize).collect::<Vec<_>>());
    }
}

fn duel(register: &str) -> Project {
    let toml = format!(
        "[registers]\nfight = {register}\n[lists]\nstates = ['advantage', 'winning']
        [sequences.'seg/*.mid']\nloop = true\n[players.main]\nsequence = 'advantage'\nscript = 'main.dsg'
        [[transitions]]\non = 'end'
        [[transitions]]\nfrom = 'advantage'\nto = 'winning'\non = 'end'\nvia = 'rise'
        [[transitions]]\nfrom = 'winning'\nto = 'advantage'\non = 'end'\nvia = 'fall'\ninto = 'shaken'"
    );
    let segments = [("advantage", 8), ("winning", 8), ("rise", 4), ("fall", 4), ("shaken", 4)];
    let project = score(&toml).file("main.dsg", "every beat do switch states[fight / 64]");
    segments.iter().fold(project, |project, (name, beats)| project.midi(&format!("seg/{name}.mid"), &pulse(60, *beats)))
}

#[test]
fn a_change_of_state_waits_for_the_phrase_and_its_direction_picks_the_music() {
    let heard = duel("{}").render("0 start main\n0.3 set fight 100\n7 set fight 10", 18.0);
    let expected = [(0, "advantage"), (2, "rise"), (3, "winning"), (5, "fall"), (6, "shaken")];
    assert_eq!(starts(&heard), expected.map(|(bar, name)| (bar * BAR, name)));
}

#[test]
fn a_state_that_goes_back_before_the_phrase_ends_changes_nothing() {
    let heard = duel("{}").render("0 start main\n0.3 set fight 100\n2 set fight 10", 9.0);
    assert_eq!(starts(&heard), [(0, "advantage")]);
}

#[test]
fn hysteresis_keeps_a_wavering_register_still() {
    let writes = "0 set fight 60\n1 set fight 65\n2 set fight 56\n3 set fight 66\n4 set fight 61\n5 set fight 0";
    let heard = duel("{ hysteresis = 5 }").render(&format!("0 start main\n{writes}"), 6.0);
    assert_eq!(heard.numbers("register", "value"), [(0, 60), (3 * RATE, 66), (5 * RATE, 0)]);
}

#[test]
fn a_hold_time_hides_what_does_not_last() {
    let writes = "1 set fight 100\n1.5 set fight 0\n2 set fight 70\n2.5 set fight 90";
    let heard = duel("{ hold = 1.0 }").render(&format!("0 start main\n{writes}"), 4.0);
    assert_eq!(heard.numbers("register", "value"), [(3 * RATE, 90)]);
}

#[test]
fn a_guitar_changes_samples_by_velocity_and_program_under_dense_bends() {
    let toml = "
        [instruments.open]\nprogram = 0\nenvelope = { attack = 0.005, release = 0.005 }
        zones = [
          { sample = 'soft.wav', root = 69, velocities = [1, 79], loop = true },
          { sample = 'hard.wav', root = 69, velocities = [80, 127], loop = true },
        ]
        [instruments.muted]\nextends = 'open'\nprogram = 1\nzones = [{ sample = 'muted.wav', root = 69, loop = true }]
        [sequences.main]\nmidi = 'main.mid'";
    let notes =
        Midi::new().velocity(60).note(0.0, 1.9, 69).velocity(110).note(2.0, 1.9, 69).program(4.0, 1).note(4.0, 1.9, 69);
    // Each note is bent up a tone over its first beat, in steps of a millisecond, and stays there.
    let steps =
        (0..3).flat_map(|note| (0..=480).map(move |step| (f64::from(note * 960 + step) / 480.0, step * 8191 / 480)));
    let main = steps.fold(notes, |midi, (at, bend)| midi.bend(at, bend as i16));
    let tones = [("soft.wav", 300.0), ("hard.wav", 500.0), ("muted.wav", 700.0)];
    let project = tones.iter().fold(Project::new(toml), |project, (name, hz)| project.wav(name, &tone(*hz, 0.1)));
    let heard = project.midi("main.mid", &main).render("", 3.0);
    for (second, (_, hz)) in tones.into_iter().enumerate() {
        let at = second as f64;
        assert_near(cents(pitch(heard.during(at + 0.55..at + 0.9)), hz), 200.0, 0.1);
        assert_near(cents(pitch(heard.during(at + 0.2..at + 0.3)), hz), 100.0, 3.0);
    }
    assert_eq!(clicks(&heard.left), [0; 0]);
}
