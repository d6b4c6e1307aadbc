//! A recording that is cut and joined again is the uncut recording, whatever it is resampled by.

use dalsegno::Quality;
use proptest::prelude::*;

use super::*;

const RATES: [u32; 8] = [8000, 11_025, 22_050, 32_000, 44_100, 48_000, 96_000, 192_000];
const QUALITIES: [Quality; 4] = [Quality::Sinc, Quality::Cubic, Quality::Linear, Quality::Spu];

/// Noise in pieces, and how it is played.
#[derive(Clone, Debug)]
struct Case {
    from: u32,
    to: u32,
    quality: Quality,
    codec: &'static str,
    stereo: bool,
    /// The frames in each piece.
    length: usize,
}

/// One way to join pieces. Each letter stands for one piece of noise.
#[derive(Debug)]
struct Way {
    /// What is heard.
    heard: &'static str,
    /// The files, which are named by the pieces in them.
    files: &'static [&'static str],
    /// In it `BAR` stands for a tempo and a metre in which a piece is a bar long, to the nearest frame.
    toml: &'static str,
    script: &'static str,
    timeline: &'static str,
}

const PLAIN: &str = "[sequences.a]\nstems = { s = 'a.wav' }\nscript = 'a.dsg'
    [sequences.b]\nstems = { s = 'b.wav' }\n[sequences.c]\nstems = { other = 'c.wav' }";
const TWO_BARS: &str = "[sequences.a]\nBAR\nbars = 2\nstems = { s = 'ab.wav' }\nscript = 'a.dsg'";
const BASE: Way = Way { heard: "ab", files: &["a", "b", "c"], toml: PLAIN, script: "", timeline: "0 start a" };

const WAYS: [Way; 13] = [
    Way { timeline: "0 start a\n1f switch b on end", ..BASE },
    Way { heard: "abc", timeline: "0 start a\n1f switch c on end via b", ..BASE },
    Way { script: "at end\nswitch b on now", ..BASE },
    Way { script: "every end do switch b on now", ..BASE },
    Way {
        heard: "abca",
        toml: "[sounds.a]\nsamples = ['a.wav', 'b.wav', 'c.wav']\nchain = true\npick = 'inorder'",
        timeline: "0 play a",
        ..BASE
    },
    Way {
        toml: "[sequences.a]\nBAR\nbars = 1\nstems = { s = 'a.wav' }\n[sequences.b]\nstems = { s = 'b.wav' }",
        timeline: "0 start a\n1f switch b on bar",
        ..BASE
    },
    Way {
        heard: "abb",
        toml: "[sequences.a]\nloop = true\nstems = { s = 'a.wav' }\n[sequences.b]\nloop = true\nstems = { s = 'b.wav' }",
        timeline: "0 start a\n1f switch b on end",
        ..BASE
    },
    Way { heard: "aaa", script: "label top\nat end\ngoto top", ..BASE },
    Way { heard: "abb", files: &["ab"], toml: TWO_BARS, script: "at 2:1\nlabel b\nat end\ngoto b", ..BASE },
    Way { heard: "abb", files: &["ab"], toml: TWO_BARS, script: "at 2:1\nloop 2\nat end\nloop end", ..BASE },
    Way {
        heard: "abb",
        files: &["ab"],
        toml: "[registers]\nn = { out = true }
            [sequences.a]\nBAR\nbars = 2\nloop = true\nstems = { s = 'ab.wav' }\nscript = 'a.dsg'",
        script: "label a\nat 2:1\nlabel b\nat end\nset n n + 1\nif n > 0 then goto b else goto a",
        ..BASE
    },
    Way {
        heard: "abb",
        files: &["ab"],
        toml: "[sequences.a]\nBAR\npickup = 1\nbars = 1\nloop = true\nstems = { s = 'ab.wav' }",
        ..BASE
    },
    Way {
        heard: "aab",
        toml: "[sequences.a]\nloop = true\nstems = { s = 'a.wav' }\n[sequences.b]\nstems = { s = 'b.wav' }
            [players.main]\nsequence = 'a'\nscript = 'a.dsg'",
        script: "var passes = 0\nevery end do\nset passes passes + 1\nif passes == 2 then switch b on now\nendevery",
        timeline: "0 start main",
        ..BASE
    },
];

impl Case {
    fn audio(&self, pieces: &str) -> Audio {
        let side = |side: u64| {
            let piece = |letter: u8| noise(2 * u64::from(letter) + side, self.length).channels.remove(0);
            pieces.bytes().flat_map(piece).map(|frame| frame * 2.0).collect()
        };
        Audio { rate: self.from.into(), channels: (0..=self.stereo.into()).map(side).collect(), ..Audio::default() }
    }

    /// The frames of output that so many pieces last.
    fn frames(&self, pieces: f64) -> usize {
        (pieces * self.length as f64 * f64::from(self.to) / f64::from(self.from)) as usize
    }

    /// With a bar that is `excess` of a frame longer than a piece.
    fn project(&self, way: &Way, excess: f64) -> Project {
        let tempo = 60.0 * f64::from(self.from) / (self.length as f64 + excess) / 4.0;
        let toml = way.toml.replace("BAR", &format!("tempo = {tempo:?}\nmeter = '1/16'"));
        let toml = format!("{toml}\n[samples.'*.wav']\ncodec = '{}'", self.codec);
        let project = Project::new(&toml).file("a.dsg", way.script);
        way.files.iter().fold(project, |project, name| project.wav(&format!("{name}.wav"), &self.audio(name)))
    }

    fn render(&self, project: &Project, timeline: &str, pieces: f64) -> Rendering {
        let seconds = Some(self.frames(pieces) as f64 / f64::from(self.to));
        let (rate, quality) = (Some(self.to), Some(self.quality));
        project.render_with(timeline, Options { seconds, rate, quality, ..Options::default() })
    }

    fn uncut(&self, pieces: &str) -> Rendering {
        let project = Project::new("[sequences.main]\nstems = { s = 'all.wav' }").wav("all.wav", &self.audio(pieces));
        self.render(&project, "", pieces.len() as f64 - 0.2)
    }

    fn error(&self, way: &Way, excess: f64) -> f64 {
        let joined = self.render(&self.project(way, excess), way.timeline, way.heard.len() as f64 - 0.2);
        worst_error(&joined, &self.uncut(way.heard))
    }
}

/// The largest difference, in dB against the peak of the noise.
fn worst_error(heard: &Rendering, expected: &Rendering) -> f64 {
    assert!(heard.left.len() == expected.left.len() && peak(&expected.left) > 0.1);
    let pairs = [(&heard.left, &expected.left), (&heard.right, &expected.right)];
    let errors = pairs.into_iter().flat_map(|(heard, expected)| heard.iter().zip(expected));
    20.0 * f64::from(errors.map(|(heard, expected)| (heard - expected).abs()).fold(1e-9, f32::max) / 0.5).log10()
}

/// A whole number of quanta at both rates, give or take a few frames, or else any length.
fn cases() -> impl Strategy<Value = Case> {
    let rate = || prop::sample::select(&RATES[..]);
    let storage = (prop::sample::select(&QUALITIES[..]), prop::sample::select(&["pcm", "stream"][..]), any::<bool>());
    let past_round = prop_oneof![Just(0), -9..9_isize, 0..3000_isize];
    (rate(), rate(), storage, past_round).prop_map(|(from, to, (quality, codec, stereo), past_round)| {
        let is_round = |length: &usize| (length * to as usize).is_multiple_of(128 * from as usize);
        let length = (from as usize / 20..).find(is_round).unwrap().strict_add_signed(past_round);
        Case { from, to, quality, codec, stereo, length }
    })
}

/// Two seconds of CD audio on the default engine, which end on the edge of a quantum.
const USUAL: Case =
    Case { from: 44_100, to: 48_000, quality: Quality::Sinc, codec: "pcm", stereo: true, length: 88_200 / 5 };

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn every_way_to_join_gives_the_uncut_recording(case in cases()) {
        for way in &WAYS {
            let error = case.error(way, 0.0);
            prop_assert!(error < -80.0, "{error:.1} dB: {way:?}");
        }
    }

    #[test]
    fn the_cut_can_be_anywhere(case in cases(), near in 1..200_usize, from_the_end: bool) {
        // A piece lasts at least one frame of the output.
        let near = near.max(case.from.div_ceil(case.to) as usize);
        let (whole, cut) = (case.audio("a"), if from_the_end { case.length - near } else { near });
        let [early, late] = [0..cut, cut..case.length].map(|frames| Audio {
            channels: whole.channels.iter().map(|channel| channel[frames.clone()].to_vec()).collect(),
            ..whole.clone()
        });
        let chain = "[sounds.a]\nsamples = ['a.wav', 'b.wav']\nchain = true\npick = 'inorder'";
        let ways = [Way { timeline: "0 start a\n0 switch b on end", ..BASE }, Way { toml: chain, timeline: "0 play a", ..BASE }];
        // The chain comes round again, which the last frames would hear.
        let (pieces, uncut) = (1.0 - 70.0 / case.length as f64, case.project(&BASE, 0.0));
        for way in ways {
            let project = case.project(&way, 0.0).wav("a.wav", &early).wav("b.wav", &late);
            let error = worst_error(&case.render(&project, way.timeline, pieces), &case.render(&uncut, BASE.timeline, pieces));
            prop_assert!(error < -80.0, "{error:.1} dB: {way:?}");
        }
    }

    #[test]
    fn a_bar_need_not_be_a_whole_number_of_frames(case in cases(), excess in -0.45..0.45_f64) {
        for way in [&WAYS[5], &WAYS[8]].into_iter().filter(|way| case.from != case.to || way.heard == "ab") {
            let error = case.error(way, excess / (way.heard.len() - 1) as f64);
            prop_assert!(error < -80.0, "{error:.1} dB: {way:?}");
        }
    }
}

#[test]
fn the_usual_rates_join_on_the_edge_of_a_quantum_and_beside_it() {
    for (way, length) in WAYS.iter().flat_map(|way| [0, 1, 50].map(|more| (way, USUAL.length + more))) {
        let error = Case { length, ..USUAL }.error(way, 0.0);
        assert!(error < -120.0, "{error:.1} dB at {length}: {way:?}");
    }
}

#[test]
fn a_join_is_kept_by_a_save_or_a_reload_on_either_side_of_it() {
    let (way, case) = (&WAYS[5], Case { length: 17_641, ..USUAL });
    let (project, uncut) = (case.project(way, 0.4), case.uncut(way.heard));
    std::fs::write(project.path("same.dsb"), project.build().bytes()).unwrap();
    let reload = format!("load \"{}\"", project.path("same.dsb").display());
    for frame in [case.frames(0.5), case.frames(1.0) - 300, case.frames(1.0) + 300, case.frames(1.5)] {
        for calls in [reload.clone(), format!("save here\n{frame}f restore here")] {
            let heard = case.render(&project, &format!("{}\n{frame}f {calls}", way.timeline), 1.8);
            let error = worst_error(&heard, &uncut);
            assert!(error < -80.0, "{error:.1} dB with `{calls}` on {frame}");
        }
    }
}

#[test]
fn a_recording_that_nothing_joins_ends_on_its_frame() {
    let heard = USUAL.render(&USUAL.project(&BASE, 0.0), BASE.timeline, 2.0);
    assert_near(heard.left.iter().rposition(|frame| *frame != 0.0).unwrap() as f64, USUAL.frames(1.0) as f64, 1.0);
}

#[test]
fn looking_ahead_finds_the_random_picks_and_changes_none() {
    let chain = "[sounds.a]\nsamples = ['a.wav', 'b.wav', 'c.wav']\nchain = true";
    let way = Way { toml: chain, timeline: "0 play a", ..BASE };
    let picks = |case: &Case| {
        let heard = case.render(&case.project(&way, 0.0), way.timeline, 7.8);
        (heard.texts("sound_start", "sample").into_iter().map(|(_, file)| &file[..1]).collect::<String>(), heard)
    };
    let (case, (unforeseen, _)) =
        (Case { length: 2352, ..USUAL }, picks(&Case { length: 2400, from: 48_000, ..USUAL }));
    let (pieces, heard) = picks(&case);
    assert_eq!((pieces.len(), &pieces), (8, &unforeseen));
    assert!(worst_error(&heard, &case.uncut(&pieces)) < -120.0);
}

#[test]
fn a_muted_layer_is_not_heard_at_a_join() {
    let toml =
        "[sequences.a]\nstems = { s = 'a.wav', t = 'c.wav' }\n[sequences.b]\nstems = { t = 'c.wav', s = 'b.wav' }
        [players.main]\nsequence = 'a'\nscript = 'a.dsg'";
    let way = Way { toml, script: "mute t\nswitch b on end", timeline: "0 start main", ..BASE };
    assert!(USUAL.error(&way, 0.0) < -120.0);
}

#[test]
fn pieces_that_are_all_a_little_short_still_keep_time() {
    let toml = "[sequences.a]\nBAR\nbars = 1\nstems = { s = 'a.wav' }\nscript = 'a.dsg'";
    let (way, case) = (Way { toml, script: "label top\nat end\ngoto top", ..BASE }, Case { length: 4410, ..USUAL });
    let mut tick = Audio { rate: 44_100.0, ..mono(vec![0.0; 4410]) };
    tick.channels[0][100] = 0.5;
    let heard = case.render(&case.project(&way, 0.4).wav("a.wav", &tick), way.timeline, 39.8);
    let last_pass = case.frames(39.0);
    let loudest = (last_pass..heard.left.len()).max_by(|a, b| heard.left[*a].total_cmp(&heard.left[*b])).unwrap();
    assert_near(loudest as f64, (39.0 * 4410.4 + 100.0) * 48_000.0 / 44_100.0, 1.6);
}
