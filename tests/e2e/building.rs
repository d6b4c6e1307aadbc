//! What a bank keeps, and what building promises.

use dalsegno_author::build::{self, Builder};
use dalsegno_format::bank::{Codec, DRUM_BANK};
use dalsegno_tests::*;

/// Two programs and a kit, of which the MIDI file plays one zone of the first and one drum.
fn orchestra(script: &str) -> Project {
    let toml = "pitchmaps.m.scale = 'major'
        sequences.main = { midi = 'main.mid', script = 'main.dsg' }
        [instruments]
        a = { program = 1, zones = [
            { sample = 'low.wav', keys = [0, 59] },
            { sample = 'soft.wav', keys = [60, 127], velocities = [1, 63] },
            { sample = 'loud.wav', keys = [60, 127], velocities = [64, 127] },
        ] }
        b = { program = 2, zones = { sample = 'other.wav' } }
        kit = { drums = true, zones = [{ key = 36, sample = 'kick.wav' }, { key = 38, sample = 'snare.wav' }] }";
    let midi =
        Midi::new().track("lead", 1).program(0.0, 1).note(0.0, 1.0, 60).program(2.0, 2).channel(10).note(0.0, 1.0, 36);
    let project = Project::new(toml).midi("main.mid", &midi).file("main.dsg", script);
    let names = ["low", "soft", "loud", "other", "kick", "snare"];
    names.into_iter().fold(project, |project, name| project.wav(&format!("{name}.wav"), &tone(480.0, 0.05)))
}

fn kept(script: &str) -> String {
    orchestra(script).build().bank.samples.iter().map(|sample| sample.name.replace(".wav", " ")).collect()
}

#[test]
fn a_bank_keeps_only_the_samples_that_can_be_reached() {
    assert_eq!(kept(""), "loud kick ");
    assert_eq!(kept("pitch all -1200; transpose 10 2"), "loud kick snare ");
    assert_eq!(kept("pitchmap all m"), "low loud kick ");
    assert_eq!(kept("sweep degrees 1 to -3 over 1 bar"), "low loud kick ");
    assert_eq!(kept("program 1 2"), "loud other kick ");
}

#[test]
fn programs_fall_to_the_soundfont_and_then_to_the_starter_set() {
    let midi = Midi::new().program(0.0, 1).note(0.0, 1.0, 60).control(1.0, 0, 8).program(1.0, 1).note(1.0, 1.0, 60);
    let midi = midi.channel(2).note(0.0, 1.0, 60).channel(3).program(0.0, 79).note(0.0, 1.0, 72);
    let toml = "bank.soundfont = 'font.sfz'
        sequences.main.midi = 'a.mid'
        instruments.own = { program = 1, zones = { sample = 'own.wav' } }";
    let project = Project::new(toml).midi("a.mid", &midi.channel(10).program(0.0, 25).note(0.0, 1.0, 36));
    let project =
        project.file("font.sfz", "<region> sample=font.wav").wav("font.wav", &impulse()).wav("own.wav", &impulse());
    let built = project.build();
    let slots: Vec<_> = built.bank.instruments.iter().map(|instrument| (instrument.bank, instrument.program)).collect();
    assert_eq!(slots, [(0, 0), (0, 1), (0, 79), (DRUM_BANK, 0)]);
    assert_eq!([0, 1].map(|index| built.bank.instruments[index].name.text()), ["font", "own"]);
    assert!(shown(&built.warnings).contains("has no program 79, so the starter set plays it"));
    let out = project.render("", 1.0);
    assert_near(level_at(out.during(0.2..0.45), 523.25) - level(out.during(0.2..0.45)), 0.0, 3.0);
}

#[test]
fn a_zone_takes_its_root_from_the_zone_the_project_or_the_file() {
    let heard = |zone: &str, options: &str| {
        let toml = format!(
            "sequences.main.midi = 'a.mid'\nsamples.'a.wav' = {{ {options} }}
            instruments.a = {{ program = 0, zones = {{ sample = 'a.wav', {zone} }} }}"
        );
        let project = Project::new(&toml).midi("a.mid", &Midi::new().note(0.0, 1.0, 69));
        let out = project.wav("a.wav", &Audio { root: Some(57.0), ..tone(400.0, 1.0) }).render("", 0.25);
        pitch(out.during(0.05..0.25)).round()
    };
    assert_eq!([heard("", ""), heard("", "root = 81"), heard("root = 69", "root = 81")], [800.0, 200.0, 400.0]);
    assert_eq!([heard("key = 69", ""), heard("pitch = -12", "rate = 11025")], [400.0, 400.0]);
}

#[test]
fn the_same_sources_give_the_same_bytes_wherever_they_lie() {
    let anywhere = || {
        let toml = "sequences.main = { midi = 'a.mid', script = 'a.dsg' }\ninstruments.a.file = 'in/a.sfz'\nsounds.a.samples = 'in/*.wav'";
        let midi = Midi::new().marker(0.0, "#mute 2").note(0.0, 1.0, 60).channel(2).program(0.0, 12).note(0.0, 1.0, 60);
        let project =
            Project::new(toml).midi("a.mid", &midi).file("a.dsg", "transpose 1 1").wav("in/a.wav", &impulse());
        let project = project.file("in/a.sfz", "<region> sample=a.wav");
        let options = build::Options { soundfont: Some(project.path("in/a.sfz")), script: Some(project.path("a.dsg")) };
        [project.build(), built(&project.path("a.mid"), &options)].map(|built| built.bytes().to_vec())
    };
    assert!(anywhere() == anywhere());
}

#[test]
fn a_rebuild_decodes_only_what_has_changed() {
    let project = Project::new("sounds.a.samples = '*.wav'").wav("a.wav", &noise(1, 99)).wav("b.wav", &noise(2, 99));
    let mut builder = Builder::default();
    let mut rebuild = |project: &Project| or_fail(builder.build(project.folder(), &build::Options::default()));
    let first = rebuild(&project);

    // Garbage of the same size and date goes unnoticed only if the file is not read again.
    let before = project.path("a.wav").metadata().unwrap();
    let project = project.file("a.wav", vec![0; before.len() as usize]).wav("b.wav", &noise(3, 50));
    let file = std::fs::File::options().write(true).open(project.path("a.wav")).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
    let second = rebuild(&project);
    assert_eq!(second.bank.pcm(&second.bank.samples[0]), first.bank.pcm(&first.bank.samples[0]));
    assert_eq!(second.bank.samples[1].frames, 50);
}

#[test]
fn a_failed_build_still_says_what_to_watch() {
    let project =
        Project::new("sounds.a = { samples = 'sfx/*.wav', script = 'missing.dsg' }").wav("sfx/a.wav", &impulse());
    let mut builder = Builder::default();
    assert!(builder.build(project.folder(), &build::Options::default()).is_err());
    assert_eq!(builder.files(), ["dalsegno.toml", "missing.dsg", "sfx", "sfx/a.wav"].map(|name| project.path(name)));
}

#[test]
fn the_ps1_profile_holds_512_kib_and_lists_the_largest_past_that() {
    let project = |blocks: usize| {
        let toml = "bank.profile = 'ps1'\nsamples.'*'.effort = 'fast'\nsounds.a.samples = '*.wav'";
        Project::new(toml).wav("small.wav", &noise(1, 28 * 64)).wav("wide.wav", &mono(vec![0.0; 28 * blocks]))
    };
    let bank = project(511 * 64).build().bank;
    assert_eq!((bank.about.voices, bank.resident_length()), (24, 512 * 1024));
    assert!(bank.samples.iter().all(|sample| matches!(sample.codec, Codec::Adpcm(_))));
    let messages = project(511 * 64 + 1).messages();
    assert!(
        messages.contains("take 513 KiB") && messages.find("wide.wav") < messages.find("1 KiB  small.wav"),
        "{messages}"
    );
}
