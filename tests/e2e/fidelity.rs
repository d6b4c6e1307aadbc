//! The audio is exact: in time, in pitch, and to the bit however it is asked for.

use dalsegno::{Quality, VectorUnit};
use dalsegno_tests::*;

/// `main` plays `midi` on one sample, unchanged at key 69.
fn one_sample(sample: &Audio, midi: &Midi, keys: &str) -> Project {
    let toml = format!(
        "instruments.a = {{ program = 0, zones = {{ sample = 'a.wav', root = 69 }} }}
        [sequences.main]\nmidi = 'main.mid'\n{keys}"
    );
    Project::new(&toml).wav("a.wav", sample).midi("main.mid", midi)
}

/// The seconds in a quarter note, as a MIDI file holds that tempo.
fn quarter(per_minute: f64) -> f64 {
    (60e6 / per_minute).round() / 1e6
}

#[test]
fn notes_start_on_their_exact_frame() {
    let beats = [0.0, 0.125, 1.0 / 3.0, 0.5 + 1.0 / 960.0, 1.0, 1.75, 2.0, 2.5, 3.0 + 7.0 / 960.0];
    let midi = beats.iter().fold(Midi::new().tempo(0.0, 120.0).tempo(2.0, 75.0), |midi, &at| midi.note(at, 0.05, 69));
    let out = one_sample(&impulse(), &midi, "").render("777f start main", 2.0);
    let frame = |at: f64| 777 + (at.min(2.0) * 24_000.0 + (at - 2.0).max(0.0) * 38_400.0).round() as usize;
    assert_eq!(onsets(&out.left), beats.map(frame));
    assert_eq!(out.frames("note_on"), beats.map(frame));
    assert!(beats.iter().all(|&at| out.left[frame(at)] == peak(&out.left)), "each starts at full level");
}

#[test]
fn four_hundred_passes_drift_by_at_most_a_frame() {
    let note = Midi::new().tempo(0.0, 1337.3).note(0.0, 0.25, 69).end(1.0);
    let scripted = note.clone().marker(0.0, "#loop").marker(1.0, "#loop end");
    for project in [one_sample(&impulse(), &note, "loop = true"), one_sample(&impulse(), &scripted, "")] {
        let heard = onsets(&project.render("", 400.5 * quarter(1337.3)).left);
        assert_eq!(heard.len(), 401);
        for (pass, &frame) in heard.iter().enumerate() {
            assert_near(frame as f64, pass as f64 * quarter(1337.3) * RATE as f64, 1.0);
        }
    }
}

#[test]
fn a_sound_comes_out_as_it_went_in() {
    let both = stereo(&noise(1, 5000), &noise(2, 5000));
    let project = Project::new("sounds.two.samples = 'two.wav'\nsounds.one.samples = 'one.wav'");
    let out =
        project.wav("two.wav", &both).wav("one.wav", &noise(1, 5000)).render("33f play two\n6000f play one", 0.25);
    assert!(out.left[33..5033] == both.channels[0] && out.right[33..5033] == both.channels[1]);
    assert!(peak(&out.left[..33]) == 0.0 && peak(&out.left[5033..6000]) == 0.0);
    assert_near(level(&out.right[6000..11_000]) - level(&both.channels[0]), -3.0103, 0.001);
}

/// Resampling, loops, filters, ADPCM, a stream, sweeps, steals, effects and the limiter, all at once.
fn busy_scene() -> (Project, &'static str) {
    let toml = "bank = { voices = 12, room = 'hall' }
        registers.x = {}
        sequences.main = { midi = 'main.mid', loop = true, stems = { bed = 'bed.wav' } }
        samples = { 'hit.wav'.codec = 'adpcm', 'bed.wav'.codec = 'stream' }
        sounds.hit = { samples = 'hit.wav', pitch = [-20, 20], pan = [-1, 1], gain = 14, polyphony = 2 }
        buses = { music = { reverb = 0.3, chorus = 0.3 }, sfx.lowpass = 3000 }";
    let midi =
        Midi::new().tempo(0.0, 333.3).marker(0.0, "#bind lowpass 1 to 500 + 40 * x; sweep pan 1 to 0 over 3 beats");
    let midi = midi.program(0.0, 12).notes(0.0, 0.25, (60..72).chain([96])).bend(1.1, 3000).channel(10).notes(
        0.0,
        0.5,
        [36, 42],
    );
    let project = Project::new(toml).midi("main.mid", &midi).wav("hit.wav", &noise(1, 9000));
    let timeline =
        "0 start main\n1001f play hit\n0.1 play hit\n0.11 play hit\n12345f set x 90\n0.9 stop main fade 0.2 s";
    (project.wav("bed.wav", &Audio { rate: 44_100.0, ..noise(2, 40_000) }), timeline)
}

#[test]
fn the_bits_depend_on_neither_the_buffer_nor_the_vector_unit() {
    let (project, timeline) = busy_scene();
    let built = project.build();
    for quality in [Quality::Sinc, Quality::Cubic, Quality::Linear, Quality::Spu] {
        let render = |block, vector_unit| {
            let options = Options {
                seconds: Some(1.2),
                quality: Some(quality),
                block: Some(block),
                vector_unit,
                ..Options::default()
            };
            let out = Rendering::of(&built, timeline, options);
            assert!(peak(&out.left) > 0.5);
            (out.left.iter().chain(&out.right).map(|sample| sample.to_bits()).collect::<Vec<_>>(), out.trace)
        };
        let plain = render(256, VectorUnit::Plain);
        for (block, unit) in
            [1, 97, 256, 96_000].into_iter().zip([VectorUnit::Best, VectorUnit::Baseline].into_iter().cycle())
        {
            assert!(render(block, unit) == plain, "{quality:?} in blocks of {block} on {unit:?}");
        }
    }
}

/// A 16-bit tone at 44.1 kHz and -6 dB, played at `ratio` times its pitch.
fn pitched(hz: f64, ratio: f64) -> Vec<f32> {
    let toml = format!("sounds.a = {{ samples = 'a.wav', pan = -1, pitch = {} }}", 12.0 * ratio.log2());
    Project::new(&toml).wav("a.wav", &tone_at(44_100.0, hz, 1.0)).render("0 play a", 0.45).during(0.05..0.45).to_vec()
}

#[test]
fn sinc_is_clean_to_80_db() {
    let (clean, folded) = (pitched(10_000.0, 1.31), pitched(15_000.0, 2.0));
    println!("SINAD {:.1} dB, alias {:.1} dB", sinad(&clean), level(&folded) + 6.02);
    assert_near(level(&clean), -6.02, 0.1);
    assert!(sinad(&clean) >= 80.0, "{}", sinad(&clean));
    assert!(level(&folded) + 6.02 <= -80.0, "{}", level(&folded) + 6.02);
}

#[test]
fn pitch_is_within_a_tenth_of_a_cent() {
    let notes = [(33, 0), (57, 0), (69, 0), (70, 0), (69, -8192), (64, 1234), (100, 4096), (117, 0)];
    let midi = (0..)
        .zip(notes)
        .fold(Midi::new(), |midi, (at, (key, bend))| midi.bend(at.into(), bend).note(at.into(), 0.95, key));
    let looped = Audio { looped: Some(0..2205), ..tone_at(44_100.0, 440.0, 0.05) };
    let out = one_sample(&looped, &midi, "").render("", 4.0);
    for (at, (key, bend)) in (0..).zip(notes) {
        let (start, expected) =
            (f64::from(at) / 2.0, 100.0 * (f64::from(key) - 69.0) + 200.0 * f64::from(bend) / 8192.0);
        let error = cents(pitch(out.during(start + 0.05..start + 0.45)), 440.0) - expected;
        println!("key {key}, bend {bend}: {error:.5} cents");
        assert_near(error, 0.0, 0.1);
    }
}

#[test]
fn a_zone_with_no_envelope_ends_without_a_click() {
    let out = one_sample(&tone(440.0, 1.0), &Midi::new().note(0.0, 0.501, 69), "").render("", 0.5);
    assert_eq!(clicks(&out.left[10..]), [0; 0]);
    assert_eq!(peak(out.during(0.3..0.5)), 0.0);
}
