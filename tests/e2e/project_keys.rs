//! What the keys of a project file become in the bank.

use dalsegno_format::bank::{BusParam, Codec, Grid, Repeat, Room, Tones};
use dalsegno_format::name::NameId;
use dalsegno_format::time::{QUARTER, Unit};
use dalsegno_media::audio::Depth;
use dalsegno_tests::*;

fn sample_names(project: &Project) -> Vec<String> {
    project.build().bank.samples.iter().map(|sample| sample.name.clone()).collect()
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean =
        "[registers]\nx = { doc = \"a\\tb\" }\n[sounds.a]\nsamples = [\"sfx/new forêt.wav\"] # it's \"\ngain = -3\n";
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect::<Vec<_>>();
    let variants = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        clean.chars().map(|letter| letter as u8).collect(),
        clean.replace(" = ", "\t=\t").into(),
        clean.replace("sfx/", "sfx\\").into(),
        clean.replace("sfx/", ".\\\\sfx\\\\").into(),
        clean.replace("sfx/new", "SFX/New").into(),
        clean.replace('ê', "e\u{302}").into(),
        clean.replace('ê', "\\u00ea").into(),
        clean.replace("[\"", "[“").replace("\"]", "”]").replace(" -3", "\u{a0}−3").into(),
    ];
    let mut project = Project::new(clean).wav("sfx/new forêt.wav", &impulse());
    let expected = project.build();
    assert_eq!(expected.bank.registers[0].doc, "a\tb");
    for (index, variant) in variants.into_iter().enumerate() {
        project = project.file("dalsegno.toml", variant);
        assert!(project.build().bytes() == expected.bytes(), "variant {index}");
    }
}

#[test]
fn globs_give_audio_files_in_name_order() {
    let mut project = Project::new("[sounds.a]\nsamples = ['a [1]/x [b].wav', 'sfx/**/hit*']\nweights = [1, 5]");
    for name in ["sfx/hit2.wav", "sfx/Hit3.WAV", "sfx/hit1.wav", "sfx/deep/hit0.wav", "a [1]/x [b].wav"] {
        project = project.wav(name, &impulse());
    }
    let project = project.file("sfx/hit1.wav.asd", "").file("sfx/._hit1.wav", "");
    let expected = ["a [1]/x [b].wav", "sfx/hit1.wav", "sfx/hit2.wav", "sfx/Hit3.WAV", "sfx/deep/hit0.wav"];
    assert_eq!(sample_names(&project), expected);
    assert_eq!(project.build().bank.sounds[0].samples, [(0, 1.0), (1, 5.0), (2, 5.0), (3, 5.0), (4, 5.0)]);
}

#[test]
fn extends_merges_tables_and_leaves_templates_out() {
    let toml = "[sounds]
        last = { extends = 'middle', chain = true, distance = { far = 9 } }
        middle = { extends = 'Base', samples = 'a.wav', loop = true }
        base = { gain = [3, -3], distance = { near = 2 } }";
    let bank = Project::new(toml).wav("a.wav", &impulse()).build().bank;
    let [last, middle] = &bank.sounds[..] else { panic!("{:?}", bank.sounds) };
    assert_eq!((last.gain, last.distance.near, last.distance.far), ([-3.0, 3.0], 2.0, 9.0));
    assert_eq!((last.repeat, middle.repeat), (Repeat::Chain, Repeat::Loop));
    assert_eq!(bank.samples[0].bytes, bank.samples[1].bytes, "two uses of one file share its bytes");
}

#[test]
fn the_most_specific_sample_options_win_key_by_key() {
    let toml = "[samples]
        '*.wav' = { codec = 'adpcm', mono = true, rate = 24000 }
        'b.wav' = { codec = 'PCM' }
        [sounds.a]
        samples = '*.wav'";
    let both = stereo(&tone(480.0, 0.1), &tone(480.0, 0.1));
    let bank = Project::new(toml).wav("a.wav", &both).wav("b.wav", &both).build().bank;
    let facts = bank.samples.iter().map(|sample| (sample.codec == Codec::Pcm16, sample.channels, sample.rate));
    assert_eq!(facts.collect::<Vec<_>>(), [(false, 1, 24_000.0), (true, 1, 24_000.0)]);
}

#[test]
fn a_looping_sound_whose_sample_has_no_loop_repeats_all_of_it() {
    for codec in ["pcm", "adpcm", "stream"] {
        let toml = format!("samples.'a.wav'.codec = '{codec}'\n[sounds.a]\nsamples = 'a.wav'\nloop = true");
        let out = Project::new(&toml).wav("a.wav", &tone(480.0, 0.1)).render("0 play a", 0.6);
        assert_near(cents(pitch(out.during(0.1..0.6)), 480.0), 0.0, 0.5);
        assert!(sinad(out.during(0.1..0.6)) > 50.0, "{codec}");
    }
}

#[test]
fn audio_past_full_scale_is_turned_down_and_not_clipped() {
    let hot = mono(tone(480.0, 0.2).channels[0].iter().map(|sample| sample * 4.0));
    let project = Project::new("sounds.a.samples = 'a.wav'").wav_of("a.wav", &hot, Depth::Float);
    assert!(project.messages().contains("peaks 6.0 dB above full scale"));
    assert!(sinad(&project.render("0 play a", 0.2).left) > 85.0);
}

#[test]
fn six_channels_fold_down_to_two() {
    let mut surround = Audio { channels: vec![vec![0.0; 4800]; 6], ..impulse() };
    surround.channels[5] = tone(480.0, 0.1).channels.remove(0);
    let out =
        Project::new("sounds.a.samples = 'a.wav'").wav_of("a.wav", &surround, Depth::Int24).render("0 play a", 0.1);
    assert_eq!(peak(&out.left), 0.0);
    assert_near(level(&out.right), -9.03, 0.05);
}

#[test]
fn a_sequence_lasts_to_a_whole_beat_unless_it_says_otherwise() {
    let quarters = |keys: &str, midi: Midi| {
        let project = Project::new(&format!("[sequences.a]\nmidi = 'a.mid'\n{keys}")).midi("a.mid", &midi);
        project.build().bank.sequences[0].end as f64 / QUARTER as f64
    };
    let ending = |at| Midi::new().end(at);
    assert_eq!([0.0, 3.5, 4.0, 4.12, 4.125].map(|at| quarters("", ending(at))), [1.0, 4.0, 4.0, 4.0, 5.0]);
    assert_eq!(quarters("", Midi::new().note(4.0, 0.05, 60)), 5.0, "a note that begins in the overhang is played");
    assert_eq!(quarters("", ending(2.2).meter(0.0, 6, 8)), 2.5);
    assert_eq!(quarters("bars = 2\nmeter = '3/4'\npickup = 1", ending(20.0)), 7.0);
    assert_eq!(quarters("bars = 1.5", ending(1.0)), 6.0);
}

#[test]
fn stems_alone_last_as_long_as_the_longest() {
    let toml = "[sequences.a]\ntempo = 97\npickup = 0.5\nstems = { a = 'a.wav', b = 'b.wav' }";
    let bank = Project::new(toml).wav("a.wav", &noise(1, 100)).wav("b.wav", &noise(2, 54_321)).build().bank;
    let sequence = &bank.sequences[0];
    assert_near(sequence.time.seconds_at(sequence.end) * RATE as f64, 54_321.0, 0.001);
    assert_eq!(sequence.time.origin(), QUARTER / 2);
}

#[test]
fn a_glob_makes_sequences_that_can_be_changed_and_extended() {
    let toml = "lists.all = ['s*']
        [sequences]
        'seg/*' = { gain = -2, loop = true }
        s2 = { gain = -5 }
        fast = { extends = 's1', tempo = 200 }";
    let project = Project::new(toml).midi("seg/s1.mid", &Midi::new()).midi("seg/S2.mid", &Midi::new());
    let bank = project.wav("seg/s3.wav", &impulse()).build().bank;
    let facts: Vec<_> = bank.sequences.iter().map(|s| (s.name.text(), s.gain, s.looped, s.parts.len())).collect();
    assert_eq!(facts, [("s1", -2.0, true, 0), ("s3", -2.0, true, 1), ("s2", -5.0, true, 0), ("fast", -2.0, true, 0)]);
    let listed: Vec<_> = bank.lists[0].elements.iter().map(|&symbol| bank.symbols[symbol as usize].text()).collect();
    assert_eq!(listed, ["s1", "s2", "s3"]);
}

#[test]
fn transitions_are_sorted_most_specific_first() {
    let toml = "sequences = { a1.bars = 1, a2.bars = 1, b.bars = 1 }
        transitions = [
            { on = '1 bar' }, { from = '*', to = 'b', on = '2 bars' }, { from = 'b', on = '3 bars' },
            { from = 'a*', to = 'b', on = '4 bars' }, { from = 'a1', to = 'b', on = '5 bars' },
        ]";
    let bank = Project::new(toml).build().bank;
    let order: Vec<_> = bank.transitions.iter().map(|transition| transition.on).collect();
    assert_eq!(order, [5, 4, 2, 3, 1].map(|bars| Some(Grid::Every(bars, Unit::Bar))));
    assert_eq!(bank.transitions[1].from, ["a1", "a2"].map(NameId::of));
}

#[test]
fn buses_may_be_declared_in_any_order_and_by_any_name() {
    let toml = "buses = { inner.parent = 'room', room.parent = 'sfx', Music.gain = -3 }
        snapshots.a = { room = { lowpass = 800 }, fade = 2 }";
    let bank = Project::new(toml).build().bank;
    let tree: Vec<_> = bank.buses[5..].iter().map(|bus| (bus.name.text(), bus.parent)).collect();
    assert_eq!((tree, bank.buses[1].settings.gain), (vec![("room", Some(2)), ("inner", Some(5))], -3.0));
    assert_eq!((&bank.snapshots[0].settings[..], bank.snapshots[0].fade), (&[(5, BusParam::Lowpass, 800.0)][..], 2.0));
}

#[test]
fn each_room_preset_can_be_named_and_changed() {
    for (name, preset) in Room::PRESETS {
        let bank =
            Project::new(&format!("bank.room = '{name}'\nsnapshots.a.room = {{ preset = '{name}', decay = 9 }}"))
                .build()
                .bank;
        assert_eq!((bank.about.room, bank.snapshots[0].room), (Some(preset), Some(Room { decay: 9.0, ..preset })));
    }
}

#[test]
fn scales_start_on_their_root() {
    let toml =
        "[pitchmaps]\na = { root = 'Bb', scale = 'Minor-Pentatonic' }\nb = { root = 70, steps = [0, 3, 5, 7, 10, 12] }";
    for map in &Project::new(toml).build().bank.pitch_maps {
        assert_eq!(map.tones, Tones::Scale(vec![1, 3, 5, 8, 10]));
    }
}

#[test]
fn a_blend_shares_out_the_whole_power_at_every_value() {
    let toml = "registers.r = {}
        [sounds]
        a.samples = 'a.wav'
        b.extends = 'a'
        c.extends = 'a'
        all.blend = { register = 'r', sounds = { c = 100, a = 10, b = 40 } }";
    let bank = Project::new(toml).wav("a.wav", &impulse()).build().bank;
    let powers = |value: f32| {
        bank.sounds[3].layers.iter().map(|layer| bank.curves[layer.curve as usize].at(value)).collect::<Vec<_>>()
    };
    assert_eq!(
        [0.0, 25.0, 40.0, 127.0].map(powers),
        [[127., 0., 0.], [63.5, 63.5, 0.], [0., 127., 0.], [0., 0., 127.]]
    );
}

#[test]
fn controllers_mark_a_loop_only_where_the_project_says_so() {
    let midi = Midi::new().note(0.0, 0.5, 60).control(1.0, 111, 0).note(1.0, 0.5, 62).end(2.0);
    let keys = |setting: &str| {
        let toml = format!(
            "instruments.a = {{ program = 0, zones.sample = 'a.wav' }}\n[sequences.a]\nmidi = 'a.mid'\n{setting}"
        );
        let out = Project::new(&toml).midi("a.mid", &midi).wav("a.wav", &impulse()).render("", 1.9);
        out.numbers("note_on", "key").into_iter().map(|(_, key)| key).collect::<Vec<_>>()
    };
    assert_eq!([keys(""), keys("loop_controllers = 'rpgmaker'")], [vec![60, 62], vec![60, 62, 62, 62]]);
}

#[test]
fn a_streamed_stem_keeps_a_head_at_bar_one_and_at_each_label() {
    let toml = "samples.'a.wav'.codec = 'stream'\nsequences.a = { stems.a = 'a.wav', pickup = 1, script = 'a.dsg' }";
    let bank = Project::new(toml).wav("a.wav", &noise(1, 3 * RATE)).file("a.dsg", "at 2:1\nlabel b").build().bank;
    let Codec::Stream(stream) = &bank.samples[0].codec else { panic!("{:?}", bank.samples) };
    let is_kept = |frame: u32| stream.heads.iter().any(|head| head.frames.contains(&frame));
    assert_eq!([0, 24_000, 72_000, 120_000].map(is_kept), [true, true, false, true]);
}
