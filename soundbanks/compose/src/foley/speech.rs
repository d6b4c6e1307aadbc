//! Wordless speech: a buzz through the three resonances of a mouth.

use dalsegno_author::starter::signal::{Filter, sine};

use super::{Clip, RATE, arch};

/// The first three formants, in hertz.
const VOWELS: [(char, [f64; 3]); 5] = [
    ('a', [730.0, 1150.0, 2500.0]),
    ('e', [520.0, 1850.0, 2500.0]),
    ('i', [300.0, 2250.0, 3000.0]),
    ('o', [500.0, 850.0, 2450.0]),
    ('u', [330.0, 850.0, 2250.0]),
];

/// A mouth that is all but shut, as at the start of `b`, `d` or `m`.
const CLOSED: [f64; 3] = [250.0, 1300.0, 2400.0];

pub struct Speaker {
    /// The pitch of plain speech.
    pub hertz: f64,
    /// Scales the formants: a smaller throat has higher ones.
    pub throat: f64,
}

/// One syllable, written as a consonant, one or two vowels, and its rise in semitones: `hei+4`.
struct Syllable {
    consonant: char,
    vowels: Vec<[f64; 3]>,
    semitones: f64,
}

impl Syllable {
    fn parse(word: &str) -> Self {
        let (letters, rise) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
        let formants = |letter| VOWELS.iter().find(|(vowel, _)| *vowel == letter).map(|(_, formants)| *formants);
        let consonant = letters.chars().next().unwrap_or('h');
        Self {
            consonant,
            vowels: letters.chars().filter_map(formants).collect(),
            semitones: rise.parse().unwrap_or(0.0),
        }
    }

    fn seconds(&self) -> f64 {
        0.05 + 0.13 * self.vowels.len() as f64
    }
}

/// Says a line of syllables. `temper` runs from 0 to 1, and makes the voice higher, quicker and rougher.
pub fn say(speaker: &Speaker, line: &str, temper: f64) -> Clip {
    let syllables: Vec<Syllable> = line.split_whitespace().map(Syllable::parse).collect();
    let pace = 1.0 + 0.2 * temper;
    let (mut mouth, mut teeth) = ([Filter::default(); 3], Filter::new(4800.0, 1.5, RATE));
    let (mut formants, mut semitones, mut turns) = (CLOSED, 0.0, 0.0);
    Clip::once(syllables.iter().map(Syllable::seconds).sum::<f64>() / pace + 0.03, line.len() as u64, |time, noise| {
        let mut into = time * pace;
        let reached = syllables.iter().find(|syllable| {
            into -= syllable.seconds();
            into < 0.0
        });
        let Some(syllable) = reached else { return 0.0 };
        let (into, left) = (into + syllable.seconds(), -into);
        let is_hissed = "hskt".contains(syllable.consonant);
        let vowel = syllable.vowels[(((into - 0.05) / 0.13) as usize).min(syllable.vowels.len() - 1)];
        let target = if into < 0.035 && !is_hissed { CLOSED } else { vowel };
        formants = std::array::from_fn(|n| formants[n] + (target[n] - formants[n]) * 45.0 / RATE);
        semitones += (syllable.semitones - 6.0 * into - semitones) * 22.0 / RATE;

        let hertz = speaker.hertz * libm::exp2((semitones + 5.0 * temper) / 12.0) * (1.0 + 0.008 * sine(23.0 * time));
        turns = (turns + hertz / RATE).fract();
        let onset = if is_hissed { into - 0.04 } else { into };
        let voicing = arch((onset / 0.09).min(0.5)) * arch((left / 0.08).min(0.5));
        let growl = 1.0 + 0.45 * temper * sine(41.0 * time);
        let hiss = noise * arch(into / 0.07);
        let source = voicing * (growl * sawtooth(turns, hertz / RATE) + 0.08 * noise)
            + if syllable.consonant == 'h' { 0.3 * hiss } else { 0.0 };
        let sibilance = teeth.step(if is_hissed && syllable.consonant != 'h' { 0.12 * hiss } else { 0.0 }).band;
        let resonate = |n: usize| {
            mouth[n].tune(formants[n] * speaker.throat, [6.0, 11.0, 14.0][n], RATE);
            mouth[n].step(source).band * [1.0, -0.9 - 0.5 * temper, 0.6 + 0.6 * temper][n]
        };
        (0..3).map(resonate).sum::<f64>() + sibilance
    })
}

/// Breathes a line of syllables, slowly and with no voice.
pub fn whisper(line: &str) -> Clip {
    const SYLLABLE: f64 = 0.36;
    let syllables: Vec<Syllable> = line.split_whitespace().map(Syllable::parse).collect();
    let (mut mouth, mut teeth, mut formants) = ([Filter::default(); 3], Filter::new(5500.0, 2.0, RATE), CLOSED);
    Clip::once(SYLLABLE * syllables.len() as f64, line.len() as u64, |time, noise| {
        let (at, progress) = ((time / SYLLABLE) as usize, (time / SYLLABLE).fract());
        let Some(Syllable { consonant, vowels, .. }) = syllables.get(at) else { return 0.0 };
        let target = vowels[(progress * vowels.len() as f64) as usize];
        formants = std::array::from_fn(|n| formants[n] + (target[n] - formants[n]) * 30.0 / RATE);
        let hiss = match consonant {
            's' => arch(progress / 0.5),
            'h' => 0.0,
            _ => arch(progress / 0.2),
        };
        let resonate = |n: usize| {
            mouth[n].tune(1.1 * formants[n], [5.0, 9.0, 11.0][n], RATE);
            mouth[n].step(noise * arch(progress)).band * [0.5, -1.0, 0.8][n]
        };
        (0..3).map(resonate).sum::<f64>() + 0.5 * teeth.step(noise * hiss).band
    })
}

/// A sawtooth whose edge is rounded over one sample each side, so that little of it aliases.
fn sawtooth(turns: f64, step: f64) -> f64 {
    let (after, before) = ((1.0 - turns / step).max(0.0), (1.0 - (1.0 - turns) / step).max(0.0));
    2.0 * turns - 1.0 + after * after - before * before
}
