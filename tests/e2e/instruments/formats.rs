//! SF3, DLS and SFZ, against the SoundFonts that they were made from and the public SFZ suite.

use dalsegno_media::instrument;

use super::*;

#[test]
fn an_sf3_sounds_as_its_sf2_does() {
    let Some(sf2) = corpus("soundfont-spec-test/sf_spec_test.sf2") else { return };
    let Some(sf3) = corpus("derived-banks/sf_spec_test.sf3") else { return };
    // Speech, a looped tone, a sample with an offset, and a drum.
    let midi = Midi::new().notes(0.0, 4.0, [21, 61, 81, 82]);
    let [plain, packed] = [&sf2, &sf3].map(|font| composed(&midi, font, dry(8.0)));
    assert!(likeness(&plain, &packed) > 0.97, "{}", likeness(&plain, &packed));
    assert_near(cents(pitch(packed.during(2.0..3.0)), pitch(plain.during(2.0..3.0))), 0.0, 1.0);
}

#[test]
fn a_dls_sounds_as_its_sf2_does() {
    let Some(sf2) = corpus("soundfont-spec-test/NRPN test - filter/filter_NRPN_test.sf2") else { return };
    let Some(dls) = corpus("derived-banks/filter_NRPN_test.dls") else { return };
    // The first program's wheel is left alone: it brings in vibrato, a sine in DLS and a triangle in SF2.
    for (program, wheel) in [(0, 0), (1, 80), (2, 80)] {
        let midi =
            Midi::new().program(0.0, program).velocity(90).note(0.0, 3.0, 72).control(1.0, 1, wheel).bend(2.0, 4000);
        let [original, converted] = [&sf2, &dls].map(|font| composed(&midi, font, dry(2.0)));
        assert!(likeness(&original, &converted) > 0.999, "{program}: {}", likeness(&original, &converted));
        assert_near(level(&converted.left), level(&original.left), 0.1);
    }
}

#[test]
fn an_sfz_is_in_tune_with_the_sf2_of_the_same_samples() {
    let Some(stem) = corpus("soundfont-spec-test/sample interpolation test/sample interpolation test.sfz") else {
        return;
    };
    let midi = Midi::new().notes(0.0, 4.0, [91, 52, 57, 62]);
    let [sfz, sf2] = ["sfz", "sf2"].map(|ending| composed(&midi, &stem.with_extension(ending), dry(8.0)));
    for start in [0.1, 2.1, 4.1, 6.1] {
        assert_near(cents(pitch(sfz.during(start..start + 0.5)), pitch(sf2.during(start..start + 0.5))), 0.0, 0.5);
    }
}

#[test]
fn every_file_of_the_sfz_suite_loads_or_names_its_missing_sample() {
    let Some(folder) = corpus("sfz-tests") else { return };
    let (mut clean, mut warned, mut missing, mut others) = (0, 0, 0, Vec::new());
    for path in files_in(&folder, &["sfz"]) {
        let mut warnings = Vec::new();
        match instrument::read(&path, &mut warnings) {
            Ok(library) if warnings.is_empty() => {
                assert!(!library.instruments[0].zones.is_empty(), "{}", path.display());
                clean += 1;
            }
            Ok(_) => warned += 1,
            Err(error) if error.text.contains("no such file") => missing += 1,
            Err(error) => others.push(error),
        }
    }
    println!("{clean} clean, {warned} with warnings, {missing} lack a sample");
    assert!(others.is_empty() && missing <= 46 && clean + warned + missing == 509, "{}", shown(&others));
}

/// Plays one of the suite's basic tests.
fn suite(name: &str, midi: &Midi, seconds: f64) -> Option<Rendering> {
    Some(composed(midi, &corpus(&format!("sfz-tests/sfz1 basic tests/{name}.sfz"))?, dry(seconds)))
}

/// A project whose only instrument is this SFZ text, with tones of 400, 500 and 600 Hz beside it.
fn own(sfz: &str, midi: &Midi, seconds: f64) -> Rendering {
    let files = Project::empty().file("a.sfz", sfz);
    let files =
        [400, 500, 600].iter().fold(files, |files, hz| files.wav(&format!("{hz}.wav"), &tone(f64::from(*hz), 1.0)));
    composed(midi, &files.path("a.sfz"), dry(seconds))
}

#[test]
fn the_suite_loops_and_releases_as_its_comments_say() {
    let Some(looped) = suite("Unsorted/loop points from mono wav", &Midi::new().note(0.0, 8.0, 60), 4.0) else {
        return;
    };
    assert_near(cents(pitch(looped.during(3.0..3.9)), 1000.0), 0.0, 5.0);
    // 110.wav starts at the release, 6.5 dB down for each second that the note was held.
    let [short, long] = [1.0, 3.0].map(|beats| {
        let audio = suite("Unsorted/release trigger", &Midi::new().note(0.0, beats, 60), 2.0).unwrap();
        level_at(audio.during(beats / 2.0 + 0.1..beats / 2.0 + 0.4), 110.0)
    });
    assert_near(short - long, 6.5, 0.1);
}

#[test]
fn round_robins_take_turns_and_random_regions_share_the_notes() {
    let heard = |sfz: &str| -> Vec<f64> {
        let audio = own(sfz, &Midi::new().notes(0.0, 0.5, [60; 24]), 6.0);
        (0..24).map(|note| pitch(&audio.left[note * 12_000..][..5000]).round()).collect()
    };
    let turns = "<group> seq_length=3 <region> sample=400.wav <region> sample=500.wav seq_position=2
        <region> sample=600.wav seq_position=3";
    assert_eq!(heard(turns), [400.0, 500.0, 600.0].repeat(8));
    let drawn = heard("<region> sample=400.wav hirand=0.5 <region> sample=600.wav lorand=0.5");
    let count = |hz| drawn.iter().filter(|heard| **heard == hz).count();
    assert!(count(400.0) >= 5 && count(600.0) >= 5 && count(400.0) + count(600.0) == 24, "{drawn:?}");
}

#[test]
fn an_off_group_silences_a_one_shot_without_a_click() {
    let sfz =
        "<region> sample=400.wav key=60 loop_mode=one_shot group=1 off_by=2 <region> sample=*silence key=62 group=2";
    let audio = own(sfz, &Midi::new().note(0.0, 0.1, 60).note(1.001, 0.1, 62), 1.0);
    assert!(level(audio.during(0.4..0.5)) > -20.0 && peak(audio.during(0.51..1.0)) == 0.0);
    assert_eq!(clicks(audio.during(0.1..1.0)), [0; 0]);
}
