//! `codec = "vorbis"`: what is stored, how it sounds, and what it costs.

mod cache;
mod seams;
mod sizes;

use dalsegno::{Config, Engine};
use dalsegno_format::bank::{Bank, Codec, Sample};
use dalsegno_media::audio::write_ogg;
use dalsegno_tests::*;

const VORBIS: &str = "bank.codec = 'vorbis'\n";

/// Something like music: partials that come and go, over a little hiss.
fn piece(seed: u64, rate: f64, seconds: f64) -> Audio {
    let hiss = noise(seed, (rate * seconds) as usize).channels.remove(0);
    let sample = |(frame, hiss): (usize, f32)| {
        let (time, sine) = (frame as f64 / rate, |cycles: f64| (std::f64::consts::TAU * cycles).sin());
        let partial = |hz: f64| 0.15 * (1.0 + 0.5 * sine(time * hz / 97.0)) * sine(time * hz + seed as f64 / 7.0);
        (partial(110.0) + partial(331.0) + partial(1240.0)) as f32 + 0.02 * hiss
    };
    Audio { rate, ..mono(hiss.into_iter().enumerate().map(sample)) }
}

fn ogg(audio: &Audio, quality: f32) -> Vec<u8> {
    write_ogg(&audio.channels, audio.rate as u32, quality, &[]).unwrap()
}

/// How far the difference of two signals lies below the second, in dB.
fn error(heard: &[f32], expected: &[f32]) -> f64 {
    level(&heard.iter().zip(expected).map(|(a, b)| a - b).collect::<Vec<_>>()) - level(expected)
}

fn storage(bank: &Bank) -> Vec<&str> {
    let word = |sample: &Sample| match sample.codec {
        Codec::Stream(_) => "streamed",
        _ if bank.is_packed(sample) => "decoded",
        _ => "resident",
    };
    bank.samples.iter().map(word).collect()
}

#[test]
fn long_audio_streams_and_the_rest_is_decoded_at_load() {
    let toml = "samples.'asked.wav'.stream = true\nsamples.'held.wav'.stream = false\nsamples.'exact.wav'.codec = 'pcm'
        sounds.all.samples = ['short.wav', 'long.wav', 'asked.wav', 'held.wav', 'exact.wav', 'tiny.wav']
        sequences.main.midi = 'a.mid'\ninstruments.pad = { program = 0, zones = { sample = 'long.wav' } }";
    let (short, long) = (piece(1, 8000.0, 10.0), piece(1, 8000.0, 10.01));
    let project = Project::new(&format!("{VORBIS}{toml}")).wav("tiny.wav", &noise(1, 20));
    let project = project.wav("short.wav", &short).wav("asked.wav", &short).wav("exact.wav", &short);
    let project =
        project.wav("long.wav", &long).wav("held.wav", &long).midi("a.mid", &Midi::new().notes(0.0, 1.0, [60]));
    let bank = project.build().bank;
    assert_eq!(storage(&bank), ["decoded", "streamed", "streamed", "decoded", "resident", "resident", "decoded"]);
    assert_eq!(bank.vorbis_headers.len(), 1);
}

#[test]
fn wav_music_is_eight_times_smaller_and_its_stems_stay_in_phase() {
    let (long, short) = (stereo(&piece(1, 44_100.0, 10.5), &piece(2, 44_100.0, 10.5)), piece(3, 44_100.0, 2.0));
    let mut project = Project::empty().wav("a.wav", &long).wav("b.wav", &short);
    let [(pcm_bytes, pcm), (bytes, heard)] = ["", VORBIS].map(|codec| {
        let toml = format!("{codec}sequences.main.stems = {{ a = 'a.wav', b = 'b.wav' }}\nsequences.main.gain = -6");
        project = std::mem::replace(&mut project, Project::empty()).file("dalsegno.toml", toml);
        let built = project.build();
        (built.bytes().len(), Rendering::of(&built, "", Options { seconds: Some(1.5), ..Options::default() }))
    });
    assert!(bytes * 8 < pcm_bytes, "{bytes} of {pcm_bytes}");
    // Either stem a frame late would leave an error of -22 dB.
    assert!(error(&heard.left, &pcm.left) < -27.0, "{}", error(&heard.left, &pcm.left));
}

#[test]
fn a_higher_quality_is_larger_and_closer() {
    let project = Project::empty().wav("a.wav", &piece(1, 48e3, 1.0));
    let outcome = |keys: &str| {
        std::fs::write(project.path("dalsegno.toml"), format!("{keys}\nsounds.a.samples = 'a.wav'")).unwrap();
        (project.build().bank.streamed().count(), project.render("0 play a", 1.0).left)
    };
    let (_, exact) = outcome("");
    let qualities = ["bank.quality = -1", "", "bank.quality = -1\nsamples.'*.wav'.quality = 10"];
    let outcomes = qualities.map(|quality| outcome(&format!("{VORBIS}{quality}")));
    assert!(outcomes.is_sorted_by(|a, b| a.0 < b.0 && error(&a.1, &exact) > error(&b.1, &exact) + 1.0));
}

#[test]
fn an_ogg_is_kept_even_if_it_peaks_over_full_scale() {
    for (gain, seconds) in [(1.0, 1.0), (2.2, 1.0), (1.0, 0.05)] {
        let mut audio = piece(1, 48e3, seconds);
        audio.channels[0].iter_mut().for_each(|sample| *sample *= gain);
        let project = Project::empty().file("a.ogg", ogg(&audio, 2.0));
        let renderings = ["codec = 'pcm'", "codec = 'stream'", "codec = 'vorbis'", "codec = 'vorbis', stream = true"];
        let renderings = renderings.map(|keys| {
            let toml = format!("samples.'a.ogg' = {{ {keys} }}\nsounds.a = {{ samples = 'a.ogg', loop = true }}");
            std::fs::write(project.path("dalsegno.toml"), toml).unwrap();
            let streamed = project.build().bank.streamed().count();
            assert!(keys.contains("pcm") || (1..audio.frames() / 2).contains(&streamed), "{keys}: {streamed} bytes");
            assert_eq!(project.messages().contains("turned down"), gain > 1.0);
            project.render("0 play a", 1.2)
        });
        assert!(peak(&renderings[0].left) > 0.2 && renderings.iter().all(|it| *it == renderings[0]));
    }
}

#[test]
fn an_ogg_is_encoded_again_only_if_it_must_change_or_is_asked_to_shrink() {
    let file = ogg(&stereo(&piece(1, 48e3, 1.0), &piece(2, 48e3, 1.0)), 8.0);
    let project = Project::empty().file("a.ogg", file);
    let size = |keys: &str| {
        std::fs::write(project.path("dalsegno.toml"), format!("{VORBIS}{keys}\nsounds.a.samples = 'a.ogg'")).unwrap();
        project.build().bank.streamed().count()
    };
    let kept = size("");
    assert_eq!([size("bank.quality = 0"), size("samples.'a.ogg'.quality = 9")], [kept; 2]);
    assert!(size("samples.'a.ogg'.quality = 0") < kept / 2 && size("samples.'a.ogg'.mono = true") < kept / 2);
}

#[test]
fn the_starter_set_is_packed_and_sounds_as_it_did() {
    let midi = Midi::new().program(0.0, 48).notes(0.0, 4.0, [60]);
    let [pcm, vorbis] =
        ["", VORBIS].map(|codec| Project::new(&format!("{codec}sequences.main.midi = 'a.mid'")).midi("a.mid", &midi));
    assert!(vorbis.build().bytes().len() * 4 < pcm.build().bytes().len());
    let error = error(&vorbis.render("", 2.0).left, &pcm.render("", 2.0).left);
    assert!((-60.0..-12.0).contains(&error), "{error}");
}

#[test]
fn damaged_vorbis_is_refused_at_load() {
    let project = Project::new(&format!("{VORBIS}sounds.a.samples = 'a.wav'")).wav("a.wav", &piece(1, 48e3, 0.2));
    let mut file = project.build().bytes().to_vec();
    let (engine, _renderer) = Engine::new(&Config::default()).unwrap();
    engine.load_reader(std::io::Cursor::new(file.clone())).unwrap();
    let place = file.len() - 100;
    file[place] ^= 1;
    let error = engine.load_reader(std::io::Cursor::new(file)).unwrap_err().to_string();
    assert!(error.contains("damaged") && error.contains("Vorbis"), "{error}");
}

#[test]
fn storage_that_cannot_be_had_is_an_error_on_its_line() {
    for (keys, fault) in [
        ("bank.quality = 11", "from -1 to 10"),
        ("bank = { profile = 'ps1', codec = 'vorbis' }", "keeps its samples as `adpcm`"),
        ("samples.'a.wav' = { codec = 'adpcm', stream = true }", "`adpcm` cannot stream"),
        ("samples.'a.wav' = { codec = 'stream', stream = false }", "contradicts"),
        ("bank.budget = 'plenty'", "a budget is a number of bytes"),
    ] {
        let messages = Project::new(&format!("sounds.a.samples = 'a.wav'\n{keys}")).wav("a.wav", &impulse()).messages();
        assert!(messages.contains(fault) && messages.contains("dalsegno.toml:2:"), "{messages}");
    }
}
