//! Instruments that a project declares, as they are heard.

use dalsegno_tests::*;

fn playing(instruments: &str, midi: &Midi) -> Project {
    Project::new(&format!("sequences.main.midi = 'a.mid'\n[instruments]\n{instruments}")).midi("a.mid", midi)
}

#[test]
fn a_zone_shapes_its_note_on_top_of_its_instrument() {
    let instrument =
        "a = { program = 0, gain = -2, pan = -0.5, envelope = { attack = 0.1, decay = 0.1, sustain = 1 }, zones = [
        { sample = 'a.wav', loop = true, gain = -4, pan = -0.5, envelope = { sustain = 0.5, release = 0.2 } }] }";
    let midi = Midi::new().control(0.0, 7, 127).note(0.0, 1.0, 60);
    let out = playing(instrument, &midi).wav("a.wav", &steady(0.5, 0.01)).render("", 0.8);
    let at = |seconds| out.left[out.frame(seconds)] / 0.5 / 10_f32.powf(-6.0 / 20.0);
    for (seconds, expected) in [(0.05, 0.5), (0.1, 1.0), (0.2, 0.5), (0.49, 0.5), (0.71, 0.0)] {
        assert_near(at(seconds), expected, 0.02);
    }
    assert!(at(0.6) > 0.05 && peak(&out.right) < 1e-6);
}

#[test]
fn a_kit_plays_its_drums_whole_in_turn_and_chokes_a_group() {
    let kit = "kit = { drums = true, zones = [
        { key = 38, sample = 'snare*.wav' }, { keys = [46, 46], sample = 'open.wav', group = 1 },
        { key = 42, sample = 'closed.wav', group = 1 }] }";
    let hits = [(0.0, 38), (1.0, 38), (2.0, 46), (3.0, 42)];
    let midi = hits.into_iter().fold(Midi::new().channel(10), |midi, (at, key)| midi.note(at, 0.01, key));
    let project = playing(kit, &midi).wav("snare1.wav", &tone(200.0, 0.4)).wav("snare2.wav", &tone(300.0, 0.4));
    let out = project.wav("open.wav", &tone(1000.0, 2.0)).wav("closed.wav", &tone(700.0, 0.4)).render("", 2.0);
    let heard = [0.0, 0.5, 1.0, 1.5].map(|start| out.during(start + 0.2..start + 0.4));
    assert_eq!(heard.map(|samples| pitch(samples).round()), [200.0, 300.0, 1000.0, 700.0]);
    assert!(level_at(heard[3], 1000.0) < -90.0);
}

#[test]
fn a_preset_of_a_file_can_serve_another_program() {
    let Some(soundfont) = installed(TIMGM6MB) else { return };
    let render = |program: u8, keys: &str| {
        let instrument = format!("a = {{ file = '{}', {keys} }}", soundfont.display());
        playing(&instrument, &Midi::new().program(0.0, program).note(0.0, 1.0, 69)).render("", 0.3).left
    };
    let violin = render(40, "");
    assert!(level(&violin) > -50.0);
    for (program, keys) in
        [(40, "program = 40"), (5, "program = 5, preset = [0, 40]"), (5, "program = 5, preset = 'violin'")]
    {
        assert!(render(program, keys) == violin, "{keys}");
    }
    assert!(render(5, "program = 5") != violin);
}
