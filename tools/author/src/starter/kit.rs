//! The drum kit: General MIDI's keys 35 to 81, and the extension around them.

use super::drum::{Drum, Generator, Layer};

const fn tone(hertz: f64, bend: f64, level: f64, seconds: f64) -> Layer {
    (Generator::Tone { hertz, bend }, level, seconds)
}

const fn ring(hertz: f64, level: f64, seconds: f64) -> Layer {
    tone(hertz, 1.0, level, seconds)
}

const fn noise(hertz: f64, q: f64, level: f64, seconds: f64) -> Layer {
    (Generator::Noise { hertz, q }, level, seconds)
}

const fn metal(base: f64, hertz: f64, level: f64, seconds: f64) -> Layer {
    (Generator::Metal { base, hertz }, level, seconds)
}

const KICK: &[Layer] = &[tone(54.0, 3.2, 1.0, 0.42), tone(115.0, 1.8, 0.3, 0.12), noise(2800.0, 0.8, 0.22, 0.025)];
const SNARE: &[Layer] = &[
    tone(185.0, 1.4, 0.9, 0.2),
    tone(335.0, 1.2, 0.4, 0.13),
    noise(3600.0, 0.5, 0.7, 0.3),
    noise(900.0, 1.0, 0.3, 0.1),
];
const RIM: &[Layer] = &[ring(470.0, 0.7, 0.07), ring(1650.0, 0.6, 0.05), noise(2600.0, 1.2, 0.7, 0.04)];
const CLAP: &[Layer] = &[noise(1200.0, 1.8, 1.0, 0.22), noise(3200.0, 1.0, 0.4, 0.12)];
const TOM: &[Layer] = &[
    tone(110.0, 1.5, 1.0, 0.65),
    tone(176.0, 1.4, 0.35, 0.3),
    tone(238.0, 1.3, 0.2, 0.2),
    noise(1700.0, 0.6, 0.3, 0.2),
];
const CLOSED_HAT: &[Layer] = &[metal(317.0, 9000.0, 1.0, 0.11), noise(9500.0, 1.0, 0.6, 0.08)];
const OPEN_HAT: &[Layer] = &[metal(317.0, 8500.0, 1.0, 1.0), noise(9000.0, 1.0, 0.6, 0.7)];
const CRASH: &[Layer] = &[metal(283.0, 5200.0, 0.8, 2.6), noise(7000.0, 0.7, 0.9, 2.1), noise(1300.0, 0.7, 0.4, 0.6)];
const CHINA: &[Layer] = &[metal(211.0, 3000.0, 1.0, 1.7), noise(4500.0, 0.8, 0.7, 1.2), metal(173.0, 900.0, 0.4, 0.7)];
const SPLASH: &[Layer] = &[metal(401.0, 7000.0, 0.8, 1.1), noise(7500.0, 0.8, 1.0, 0.8)];
const RIDE: &[Layer] =
    &[metal(367.0, 6800.0, 0.6, 2.4), metal(193.0, 2600.0, 0.15, 2.0), noise(8500.0, 1.2, 0.9, 0.09)];
const RIDE_BELL: &[Layer] =
    &[ring(742.0, 0.3, 1.4), ring(2470.0, 0.6, 1.5), ring(3310.0, 0.5, 1.1), metal(367.0, 6000.0, 0.6, 1.2)];
const JINGLE: &[Layer] = &[metal(1130.0, 8500.0, 1.0, 0.3), ring(5370.0, 0.3, 0.25), noise(9000.0, 2.0, 0.5, 0.15)];
const COWBELL: &[Layer] =
    &[ring(562.0, 1.0, 0.35), ring(845.0, 0.8, 0.3), ring(1690.0, 0.4, 0.15), metal(562.0, 2600.0, 0.4, 0.1)];
const RATTLE: &[Layer] = &[noise(2700.0, 5.0, 1.0, 0.3), ring(2150.0, 0.3, 0.2)];
const HAND_DRUM: &[Layer] =
    &[tone(215.0, 1.15, 1.0, 0.36), ring(345.0, 0.3, 0.15), ring(520.0, 0.18, 0.09), noise(1900.0, 0.9, 0.25, 0.03)];
const SLAP: &[Layer] = &[tone(330.0, 1.2, 0.9, 0.09), ring(730.0, 0.4, 0.06), noise(2200.0, 0.9, 0.7, 0.05)];
const TIMBALE: &[Layer] =
    &[tone(290.0, 1.1, 1.0, 0.4), ring(655.0, 0.5, 0.35), ring(1130.0, 0.4, 0.25), noise(3200.0, 0.8, 0.5, 0.09)];
const AGOGO: &[Layer] = &[ring(660.0, 1.0, 0.45), ring(1530.0, 0.6, 0.3), ring(2580.0, 0.35, 0.15)];
const SHAKE: &[Layer] = &[noise(7000.0, 1.4, 1.0, 0.13)];
const SHORT_WHISTLE: &[Layer] = &[ring(2450.0, 1.0, 0.3), ring(2485.0, 0.5, 0.3), noise(2450.0, 6.0, 0.3, 0.3)];
const LONG_WHISTLE: &[Layer] = &[ring(2100.0, 1.0, 1.1), ring(2133.0, 0.5, 1.1), noise(2100.0, 6.0, 0.3, 1.1)];
const SCRAPE: &[Layer] = &[noise(2500.0, 4.0, 1.0, 0.04), noise(1100.0, 5.0, 0.5, 0.04)];
const CLAVE: &[Layer] = &[ring(2450.0, 1.0, 0.12), noise(3500.0, 1.0, 0.2, 0.01)];
const BLOCK: &[Layer] = &[ring(860.0, 1.0, 0.11), ring(2210.0, 0.4, 0.05), noise(2400.0, 1.0, 0.4, 0.012)];
const HIGH_CUICA: &[Layer] = &[tone(640.0, 0.55, 1.0, 0.3), tone(1280.0, 0.55, 0.3, 0.3)];
const LOW_CUICA: &[Layer] = &[tone(260.0, 1.9, 1.0, 0.5), tone(520.0, 1.9, 0.4, 0.5)];
const MUTED_TRIANGLE: &[Layer] = &[ring(4130.0, 1.0, 0.14), ring(6710.0, 0.7, 0.12), ring(9420.0, 0.6, 0.1)];
const TRIANGLE: &[Layer] =
    &[ring(1490.0, 0.2, 1.5), ring(4130.0, 1.0, 1.8), ring(6710.0, 0.7, 1.5), ring(9420.0, 0.6, 1.2)];
const BELL_TREE: &[Layer] =
    &[tone(3900.0, 1.6, 0.6, 1.5), tone(5730.0, 1.5, 0.6, 1.3), metal(1270.0, 8000.0, 0.7, 1.4)];
const MUTED_SURDO: &[Layer] = &[tone(88.0, 1.4, 1.0, 0.17), noise(700.0, 0.8, 0.2, 0.04)];
const SURDO: &[Layer] = &[tone(70.0, 1.3, 1.0, 0.95), ring(112.0, 0.3, 0.4), noise(600.0, 0.8, 0.2, 0.05)];
const ZAP: &[Layer] = &[tone(160.0, 25.0, 1.0, 0.13)];
const SCRATCH: &[Layer] = &[tone(330.0, 3.0, 0.6, 0.25), noise(1500.0, 2.5, 1.0, 0.22)];
const BEEP: &[Layer] = &[ring(1050.0, 1.0, 0.04), ring(3150.0, 0.33, 0.04), ring(5250.0, 0.2, 0.04)];

/// In order of key. The pans are the audience's view.
pub static KIT: [Drum; 61] = [
    Drum::new(27, "high q", ZAP, -7.0, 0.0),
    Drum::new(28, "slap", CLAP, -6.0, 0.0).tuned(1.7),
    Drum::new(29, "scratch push", SCRATCH, -8.0, -0.15).soft(0.02).choke(7),
    Drum::new(30, "scratch pull", SCRATCH, -8.0, -0.15).soft(0.02).choke(7).tuned(0.7),
    Drum::new(31, "sticks", RIM, -7.0, 0.0).tuned(1.8),
    Drum::new(32, "square click", BEEP, -10.0, 0.0),
    Drum::new(33, "metronome click", BLOCK, -8.0, 0.0).tuned(1.5),
    Drum::new(34, "metronome bell", AGOGO, -10.0, 0.0).tuned(3.0),
    Drum::new(35, "deep kick", KICK, -1.0, 0.0).tuned(0.88),
    Drum::new(36, "kick", KICK, -1.0, 0.0),
    Drum::new(37, "side stick", RIM, -2.0, 0.0),
    Drum::new(38, "snare", SNARE, 0.0, 0.0),
    Drum::new(39, "clap", CLAP, -4.0, -0.15).strokes(4, 0.009),
    Drum::new(40, "tight snare", SNARE, 0.0, 0.0).tuned(1.2),
    Drum::new(41, "low floor tom", TOM, -3.0, -0.45).tuned(0.67),
    Drum::new(42, "closed hi-hat", CLOSED_HAT, -9.0, 0.3).choke(1),
    Drum::new(43, "high floor tom", TOM, -3.0, -0.3).tuned(0.8),
    Drum::new(44, "pedal hi-hat", CLOSED_HAT, -12.0, 0.3).choke(1).tuned(0.8).soft(0.006),
    Drum::new(45, "low tom", TOM, -3.5, -0.12),
    Drum::new(46, "open hi-hat", OPEN_HAT, -15.0, 0.3).choke(1),
    Drum::new(47, "low middle tom", TOM, -4.0, 0.08).tuned(1.19),
    Drum::new(48, "high middle tom", TOM, -4.0, 0.25).tuned(1.41),
    Drum::new(49, "crash", CRASH, -8.0, 0.3).soft(0.002),
    Drum::new(50, "high tom", TOM, -4.0, 0.42).tuned(1.68),
    Drum::new(51, "ride", RIDE, -16.0, -0.3),
    Drum::new(52, "china", CHINA, -10.0, -0.35),
    Drum::new(53, "ride bell", RIDE_BELL, -17.0, -0.3),
    Drum::new(54, "tambourine", JINGLE, -10.0, 0.2).strokes(2, 0.012),
    Drum::new(55, "splash", SPLASH, -8.0, -0.15),
    Drum::new(56, "cowbell", COWBELL, -7.0, 0.3),
    Drum::new(57, "second crash", CRASH, -8.0, -0.35).soft(0.002).tuned(0.87),
    Drum::new(58, "vibraslap", RATTLE, -11.0, -0.5).strokes(14, 0.03),
    Drum::new(59, "second ride", RIDE, -16.0, -0.4).tuned(0.88),
    Drum::new(60, "high bongo", HAND_DRUM, -6.0, 0.5).tuned(2.2),
    Drum::new(61, "low bongo", HAND_DRUM, -6.0, 0.5).tuned(1.6),
    Drum::new(62, "muted conga", SLAP, -5.0, -0.4),
    Drum::new(63, "high conga", HAND_DRUM, -5.0, -0.4).tuned(1.2),
    Drum::new(64, "low conga", HAND_DRUM, -5.0, -0.3).tuned(0.9),
    Drum::new(65, "high timbale", TIMBALE, -6.0, 0.3).tuned(1.3),
    Drum::new(66, "low timbale", TIMBALE, -6.0, 0.3).tuned(0.9),
    Drum::new(67, "high agogo", AGOGO, -11.0, -0.5).tuned(1.335),
    Drum::new(68, "low agogo", AGOGO, -11.0, -0.5),
    Drum::new(69, "cabasa", SHAKE, -9.0, -0.5).soft(0.015).tuned(1.2),
    Drum::new(70, "maracas", SHAKE, -12.0, -0.55).soft(0.004),
    Drum::new(71, "short whistle", SHORT_WHISTLE, -10.0, 0.5).soft(0.03).choke(2),
    Drum::new(72, "long whistle", LONG_WHISTLE, -11.0, 0.5).soft(0.05).choke(2),
    Drum::new(73, "short guiro", SCRAPE, -11.0, 0.45).strokes(7, 0.011).choke(3),
    Drum::new(74, "long guiro", SCRAPE, -11.0, 0.45).strokes(18, 0.018).choke(3),
    Drum::new(75, "claves", CLAVE, -10.0, 0.3),
    Drum::new(76, "high wood block", BLOCK, -7.0, 0.5).tuned(1.26),
    Drum::new(77, "low wood block", BLOCK, -7.0, 0.5).tuned(0.9),
    Drum::new(78, "muted cuica", HIGH_CUICA, -11.0, -0.3).soft(0.03).choke(4),
    Drum::new(79, "open cuica", LOW_CUICA, -10.0, -0.3).soft(0.03).choke(4),
    Drum::new(80, "muted triangle", MUTED_TRIANGLE, -15.0, -0.6).choke(5),
    Drum::new(81, "open triangle", TRIANGLE, -17.0, -0.6).choke(5),
    Drum::new(82, "shaker", SHAKE, -13.0, 0.45).soft(0.022).tuned(0.85),
    Drum::new(83, "sleigh bells", JINGLE, -12.0, 0.5).strokes(4, 0.03).tuned(0.7),
    Drum::new(84, "bell tree", BELL_TREE, -16.0, 0.6).soft(0.04),
    Drum::new(85, "castanets", BLOCK, -8.0, -0.45).strokes(2, 0.018).tuned(2.3),
    Drum::new(86, "muted surdo", MUTED_SURDO, -3.0, -0.2).choke(6),
    Drum::new(87, "open surdo", SURDO, -3.0, -0.2).choke(6),
];
