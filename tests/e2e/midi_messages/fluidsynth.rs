//! Seeded random streams of channel messages, beside FluidSynth: which notes sound when, at what pitch and level.
//!
//! The streams keep clear of the differences that docs/formats.md explains.

use std::collections::BTreeSet;

use dalsegno_author::starter::signal::Random;
use realfft::RealFftPlanner;

use super::*;

const SEEDS: u64 = 40;
const TICKS: u32 = 60;
/// From one tick that has messages to the next.
const MILLIS: u32 = 200;
/// Far enough apart to be told from one another on any program.
const KEYS: [u8; 6] = [66, 74, 82, 90, 98, 106];

/// Writes messages, and knows what they have left down.
struct Performer {
    random: Random,
    down: BTreeSet<u8>,
    /// Also the keys that a pedal may be holding.
    sounding: BTreeSet<u8>,
    sustain: bool,
    sostenuto: bool,
    mono: bool,
    /// From -1 to 1, and its reach in semitones.
    bend: (f64, u8),
}

impl Performer {
    fn below(&mut self, count: u8) -> u8 {
        (self.random.unit() * f64::from(count)) as u8
    }

    fn between(&mut self, low: u8, high: u8) -> u8 {
        low + self.below(high - low + 1)
    }

    fn tick(&mut self) -> Vec<Vec<u8>> {
        let mut messages = match self.below(12) {
            0 => vec![cc(0, 0), program_change(self.below(2))],
            1 => vec![cc(0, 8), program_change(0)],
            _ => Vec::new(),
        };
        for _ in 0..self.between(1, 6) {
            messages.extend(self.gesture());
            if !self.sustain && !self.sostenuto {
                self.sounding.clone_from(&self.down);
            }
        }
        messages
    }

    /// In mono FluidSynth would later go back to the keys that a channel mode let go, so each gets a note-off too.
    fn end_all(&mut self, mode: u8) -> Vec<Vec<u8>> {
        self.down.clear();
        [cc(mode, 0)].into_iter().chain(KEYS.into_iter().filter(|_| self.mono).map(off)).collect()
    }

    /// The cents by which FluidSynth 2.3 bends too little: it reaches 127/128 of the range.
    fn shortfall(&self) -> f64 {
        self.bend.0 * f64::from(self.bend.1) * 100.0 / 128.0
    }

    fn gesture(&mut self) -> Vec<Vec<u8>> {
        let (key, both_pedals) = (KEYS[usize::from(self.below(6))], self.sustain && self.sostenuto);
        let parameter = |number, low, high| vec![cc(101, 0), cc(100, number), cc(38, low), cc(6, high)];
        vec![match self.below(48) {
            0..20 if self.down.remove(&key) => off(key),
            0..20 if self.mono && (self.sostenuto || !self.down.is_empty()) => return Vec::new(),
            0..20 if self.sounding.insert(key) => {
                self.down.insert(key);
                vec![0x90, key, self.between(64, 127)]
            }
            20..26 if !self.mono => {
                self.sustain = self.below(2) == 1;
                cc(64, self.below(64) + 64 * u8::from(self.sustain))
            }
            26..31 if !both_pedals && !self.mono => {
                self.sostenuto ^= true;
                cc(66, 127 * u8::from(self.sostenuto))
            }
            31 => cc(7, self.between(70, 127)),
            32 => cc(11, self.between(70, 127)),
            33 => cc(10, self.between(16, 112)),
            34 | 35 => {
                let (low, high) = (self.below(128), self.below(128));
                self.bend.0 = (f64::from(high) * 128.0 + f64::from(low)) / 8192.0 - 1.0;
                vec![0xe0, low, high]
            }
            36 => vec![0xd0, self.below(128)],
            37..40 => vec![0xa0, key, self.below(128)],
            40 => {
                self.bend.1 = self.below(7);
                return parameter(0, 0, self.bend.1);
            }
            41 => return parameter(1, self.below(128), self.below(128)),
            42 => return parameter(2, 0, self.between(61, 67)),
            43 | 44 if !both_pedals => return self.end_all(123),
            45 => return self.end_all(120),
            46 => {
                (self.sustain, self.sostenuto, self.bend.0) = (false, false, 0.0);
                return [vec![cc(121, 0)], parameter(1, 0, 64), parameter(2, 0, 64)].concat();
            }
            47 if !self.sustain && !self.sostenuto => {
                self.mono = self.below(3) == 0;
                return self.end_all(127 - u8::from(self.mono));
            }
            _ => return Vec::new(),
        }]
    }
}

/// Each sine that sounds in the last 150 ms before the tick after this one: its Hz, and its dB on each side.
fn partials(heard: &Rendering, tick: u32, planner: &mut RealFftPlanner<f64>) -> Vec<[f64; 3]> {
    const SIZE: usize = 1 << 14;
    let frames = heard.frame(f64::from(tick * MILLIS + 40) / 1e3)..heard.frame(f64::from(tick * MILLIS + 190) / 1e3);
    let [left, right] = [&heard.left, &heard.right].map(|side| {
        let (transform, count) = (planner.plan_fft_forward(SIZE), frames.len() as f64);
        // A Gaussian window makes each peak a parabola in dB.
        let weigh = |(at, sample): (usize, &f32)| {
            f64::from(*sample) * (-40.0 * (at as f64 / count - 0.5).powi(2)).exp() * 7.14 / count
        };
        let (mut windowed, mut bins) =
            (side[frames.clone()].iter().enumerate().map(weigh).collect::<Vec<_>>(), transform.make_output_vec());
        windowed.resize(SIZE, 0.0);
        transform.process(&mut windowed, &mut bins).unwrap();
        bins.iter().map(|bin| bin.norm_sqr() + 1e-30).collect::<Vec<_>>()
    });
    let decibels = |power: f64| 10.0 * power.log10();
    let both: Vec<_> = left.iter().zip(&right).map(|(left, right)| decibels(left + right)).collect();
    let peak = |(below, &[a, b, c]): (usize, &[f64; 3])| {
        (b > -68.0 && b > a && b >= c).then(|| {
            let offset = (a - c) / (a - 2.0 * b + c) / 2.0;
            let [left, right] = [&left, &right].map(|side| decibels(side[below + 1]) - (a - c) * offset / 4.0);
            [(below as f64 + 1.0 + offset) * RATE as f64 / SIZE as f64, left, right]
        })
    };
    both.array_windows().enumerate().filter_map(peak).collect()
}

#[test]
fn random_streams_sound_the_same_notes_at_the_same_pitch_and_level() {
    let (mut planner, mut count, mut worst, mut differences) = (RealFftPlanner::new(), 0, [0.0_f64; 2], Vec::new());
    for seed in 0..SEEDS {
        let (down, sounding, sustain, sostenuto, mono) = Default::default();
        let mut performer =
            Performer { random: Random::new(seed), down, sounding, sustain, sostenuto, mono, bend: (0.0, 2) };
        let (ticks, shortfalls): (Vec<_>, Vec<_>) =
            (0..TICKS).map(|tick| (at(tick * MILLIS, performer.tick()), performer.shortfall())).unzip();
        let project = song_of(&[&[ticks.concat(), at(TICKS * MILLIS, [cc(120, 0)])].concat()]);
        let seconds = f64::from(TICKS * MILLIS) / 1e3;
        let Some(theirs) =
            crate::instruments::fluidsynth(&project.path("main.mid"), &project.path("sines.sf2"), seconds)
        else {
            return;
        };
        let ours = dry(&project, "", seconds);
        for tick in 0..TICKS {
            let [ours, theirs] = [&ours, &theirs].map(|heard| partials(heard, tick, &mut planner));
            let apart = ours.iter().zip(&theirs).fold([0.0_f64; 2], |[pitch, level], (a, b)| {
                // Later versions bend the whole way.
                let [whole, short] = [0.0, shortfalls[tick as usize]].map(|less| (cents(a[0], b[0]) - less).abs());
                [pitch.max(whole.min(short)), level.max((a[1] - b[1]).abs()).max((a[2] - b[2]).abs())]
            });
            // FluidSynth rounds a pitch down to a whole cent.
            if ours.len() != theirs.len() || apart[0] > 1.5 || apart[1] > 0.3 {
                let lately: Vec<_> = ticks[tick.saturating_sub(3) as usize..=tick as usize].concat();
                differences.push(format!("seed {seed}, tick {tick}: {ours:.1?}, not {theirs:.1?}, after {lately:?}"));
                break;
            }
            (count, worst) = (count + ours.len(), [0, 1].map(|which| worst[which].max(apart[which])));
        }
    }
    println!("{count} sounding notes agree within {:.2} cents and {:.2} dB", worst[0], worst[1]);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(count > 4000, "{count}");
}
