//! SoundFonts.

use dalsegno_format::bank::{Looping, MAX_MODULATORS, MAX_ZONES, OPEN};

use super::*;

/// Generators, and modulators with their fields in the file's order.
type Bag = (Vec<[i32; 2]>, Vec<[i32; 5]>);

/// One preset, one instrument and one sample of 100 frames, which lies 10 frames into the pool.
pub struct Font {
    preset: Vec<Bag>,
    instrument: Vec<Bag>,
    /// Start, end, loop start, loop end and rate.
    sample: [i32; 5],
    sample_type: i32,
    copies: usize,
}

impl Font {
    fn new(preset: Vec<Bag>, instrument: Vec<Bag>) -> Self {
        Self { preset, instrument, sample: [10, 110, 30, 90, 22_050], sample_type: 1, copies: 1 }
    }

    fn with_zone(generators: &[[i32; 2]], modulators: &[[i32; 5]]) -> Self {
        Self::new(vec![(vec![[41, 0]], vec![])], vec![([generators, &[[53, 0]]].concat(), modulators.to_vec())])
    }

    pub fn bytes(&self) -> Vec<u8> {
        let name = |name: &str| [name.as_bytes(), &[0; 20][name.len()..]].concat();
        let tables = |level: &str, bags: &[Bag]| {
            let (mut starts, mut generators, mut modulators) = (vec![], vec![], vec![]);
            for bag in bags.iter().chain([&(vec![[0; 2]], vec![[0; 5]])]) {
                starts.extend([generators.len() as i32 / 2, modulators.len() as i32 / 5]);
                generators.extend(bag.0.as_flattened());
                modulators.extend(bag.1.as_flattened());
            }
            let tables = [("bag", starts), ("mod", modulators), ("gen", generators)];
            tables.map(|(id, numbers)| chunk(&format!("{level}{id}"), &words(&numbers))).concat()
        };
        let preset = |text, bag| [name(text), words(&[5, 128, bag]), vec![0; 12]].concat();
        let sample = [name("wave"), longs(&self.sample), vec![69, -7_i8 as u8], words(&[0, self.sample_type])].concat();
        let tables = [
            chunk("phdr", &[preset("kit", 0), preset("EOP", self.preset.len() as i32)].concat()),
            tables("p", &self.preset),
            chunk("inst", &[name("drum"), words(&[0]), name("EOI"), words(&[self.instrument.len() as i32])].concat()),
            tables("i", &self.instrument),
            chunk("shdr", &[sample.repeat(self.copies), vec![0; 46]].concat()),
        ];
        let audio = [chunk("smpl", &words(&Vec::from_iter(0..200))), chunk("sm24", &[128; 200])];
        let info = list("LIST", "INFO", &[chunk("ifil", &words(&[2, 4]))]);
        list("RIFF", "sfbk", &[info, list("LIST", "sdta", &audio), list("LIST", "pdta", &tables)])
    }

    fn zones(&self) -> Vec<Zone> {
        parsed("a.sf2", self.bytes()).0.instruments.remove(0).zones
    }
}

/// Global zones on both levels, and three layers of which the last lies outside the preset's keys.
pub fn layered() -> Font {
    let preset = vec![
        (vec![[43, 40 | 80 << 8], [51, 5], [34, 1200]], vec![[0x00c0, 17, 100, 0, 0]]),
        (vec![[51, 1], [58, 1], [41, 0]], vec![[0x00c0, 17, 250, 0, 0]]),
    ];
    let instrument = vec![
        (vec![[52, 20], [34, -2400], [54, 1]], vec![[0x0502, 48, 480, 0, 0]]),
        (vec![[43, 50 << 8], [52, 30], [57, 3], [53, 0], [17, 500]], vec![[0x00c0, 17, 250, 0, 0]]),
        (vec![[43, 51 | 127 << 8], [58, 72], [0, 4], [1, -5], [2, 1], [3, -2], [54, 3], [53, 0]], vec![]),
        (vec![[43, 90 | 127 << 8], [53, 0]], vec![]),
    ];
    Font::new(preset, instrument)
}

#[test]
fn a_preset_adds_to_its_instrument_and_a_zone_replaces_its_global() {
    let (library, warnings) = parsed("a.sf2", layered().bytes());
    let kit = &library.instruments[0];
    assert_eq!((kit.name.text(), kit.bank, kit.program, warnings), ("kit", 128, 5, vec![]));
    let [low, high] = &kit.zones[..] else { panic!("{} zones", kit.zones.len()) };
    assert_eq!((low.keys, low.root, low.patch.tune, low.patch.pan), ([40, 50], 69.0, 123.0, 0.0));
    assert_eq!((high.keys, high.root, high.patch.tune), ([51, 80], 72.0, 113.0));
    assert_eq!((low.patch.envelope.attack, low.patch.envelope.delay, low.patch.cutoff), (0.5, 0.0, OPEN));
    assert!(low.silences(low) && !low.silences(high) && !high.silences(high));
    assert_eq!((low.looping, low.end, &low.looped), (Looping::Forever, None, &None));
    assert_eq!((high.looping, high.patch.start, high.end), (Looping::UntilRelease, 4.0, Some(95)));
    assert_eq!(high.looped, Some(21..78));

    let audio = library.samples[0].1.load().unwrap();
    assert_eq!((audio.rate, audio.frames(), audio.looped), (22_050.0, 100, Some(20..80)));
    assert_eq!(audio.channels[0][0] * 32_768.0, 10.5);
}

#[test]
fn modulators_replace_within_a_level_and_add_across_levels() {
    let zones = layered().zones();
    let gain = |zone: usize, velocity, pedal| {
        sounding(&zones[zone], 60, velocity, &channel(&[(64, pedal)])).gain.vector().axes
    };
    assert_near(gain(0, 32, 0)[1] / gain(0, 127, 0)[1], 32.0 / 127.0);
    assert_eq!(gain(0, 127, 127)[0], 0.0);
    assert_near(gain(1, 127, 127)[0] / gain(1, 127, 0)[0], std::f32::consts::FRAC_1_SQRT_2);
}

#[test]
fn what_cannot_be_played_is_named_once() {
    let odd = [[0x0081, 0x8001, 5, 0, 0], [0x007f, 8, 5, 0, 0], [0x000b, 8, 5, 0, 0], [0x0081, 2, 5, 0, 0]];
    let (_, warnings) = parsed("a.sf2", Font::with_zone(&[], &odd).bytes());
    let named = ["linked modulators", "modulators on source 11", "modulators of loop points"];
    assert_eq!(warnings, named.map(|feature| format!("{feature} are not supported, and were left out")));

    for (font, cause) in [
        (Font { sample_type: 0x8001, ..layered() }, "ROM"),
        (Font { sample: [10, 300, 0, 0, 22_050], ..layered() }, "`wave` lies outside"),
        (Font { sample: [10, 110, 0, 0, 0], ..layered() }, "rate of 0 Hz"),
        (Font { copies: 0, ..layered() }, "missing sample"),
    ] {
        let (library, warnings) = parsed("a.sf2", font.bytes());
        assert!(library.instruments[0].zones.is_empty() && warnings.len() == 1 && warnings[0].contains(cause));
    }
}

#[test]
fn a_bad_loop_is_mended_or_dropped_with_a_warning() {
    for (first, last, looped) in
        [(90, 30, Some(20..80)), (30, 500, Some(20..100)), (400, 500, Some(0..100)), (30, 30, None)]
    {
        let font = |mode| Font { sample: [10, 110, first, last, 22_050], ..Font::with_zone(&[[54, mode]], &[]) };
        let (library, warnings) = parsed("a.sf2", font(1).bytes());
        let (zone, own) = (&library.instruments[0].zones[0], library.samples[0].1.load().unwrap().looped);
        let played = zone.looped.clone().map(|it| it.start as usize..it.end as usize).or(own);
        assert_eq!((played, warnings.len()), (looped, 1), "{first} to {last}");
        assert_eq!(parsed("a.sf2", font(0).bytes()).1, [""; 0]);
    }
}

#[test]
fn a_file_cut_short_is_refused_with_the_place() {
    let whole = layered().bytes();
    let message = refusal("a.sf2", &whole[..whole.len() - 9]);
    assert!(message.contains("cut short") && message.contains("a.sf2, byte 672"), "{message}");
}

#[test]
fn each_limit_holds_from_both_sides() {
    let grid = |count| Font::new(vec![(vec![[41, 0]], vec![]); 128], vec![(vec![[53, 0]], vec![]); count]);
    assert_eq!(grid(128).zones().len(), MAX_ZONES);
    assert!(refusal("a.sf2", grid(129).bytes()).contains("limit of 16384 zones"));

    let modulated = |count| Font::with_zone(&[], &Vec::from_iter((0..count).map(|n| [0x80 + n, 8, 1, 0, 0])));
    assert_eq!(modulated(119).zones()[0].modulators.len(), MAX_MODULATORS);
    assert!(refusal("a.sf2", modulated(120).bytes()).contains("limit of 128 modulators"));

    assert_eq!(parsed("a.sf2", Font { copies: 64, ..layered() }.bytes()).0.samples.len(), 64);
    assert!(refusal("a.sf2", Font { copies: 65, ..layered() }.bytes()).contains("limit of 32 times over"));

    let apart = |count| {
        Font::new(vec![(vec![[43, 0], [41, 0]], vec![]); count], vec![(vec![[43, 0x0101], [53, 0]], vec![]); count])
    };
    assert!(apart(2000).zones().is_empty());
    assert!(refusal("a.sf2", apart(2200).bytes()).contains("more layers than the limit"));
}
