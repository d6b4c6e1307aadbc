//! The waves, bodies and family likenesses that the programs are drawn from.

use super::patch::{Formant, HELD, Mode, Patch, Wave};

pub const SAW: Wave = Wave::Ramp { slope: 1.0, even: 1.0 };
pub const SQUARE: Wave = Wave::Ramp { slope: 1.0, even: 0.0 };

pub const fn ramp(slope: f64, even: f64) -> Wave {
    Wave::Ramp { slope, even }
}

pub const fn comb(slope: f64, at: f64) -> Wave {
    Wave::Comb { slope, at }
}

pub const fn fm(ratio: i32, onset: f64, settled: f64) -> Wave {
    Wave::Fm { ratio, index: [onset, settled] }
}

pub const SOUNDBOARD: &[Formant] = &[(45.0, 1.5, -9.0), (500.0, 1.5, 2.0), (2200.0, 1.0, 2.0)];
pub const GUITAR_BOX: &[Formant] = &[(105.0, 0.5, 4.0), (210.0, 0.5, 5.0), (420.0, 0.5, 3.0), (2600.0, 1.2, 4.0)];
pub const CABINET: &[Formant] = &[(130.0, 1.0, 3.0), (550.0, 1.0, -3.0), (2400.0, 1.3, 9.0), (9000.0, 1.4, -20.0)];
pub const VIOLIN: &[Formant] = &[(285.0, 0.3, 5.0), (490.0, 0.5, 6.0), (1400.0, 0.6, -5.0), (2700.0, 0.9, 8.0)];
pub const VIOLA: &[Formant] = &[(225.0, 0.3, 5.0), (390.0, 0.5, 6.0), (1100.0, 0.5, -4.0), (1900.0, 0.9, 6.0)];
pub const CELLO: &[Formant] = &[(105.0, 0.3, 3.0), (200.0, 0.6, 6.0), (420.0, 0.4, 4.0), (1500.0, 0.9, 6.0)];
pub const DOUBLE_BASS: &[Formant] = &[(65.0, 0.4, 2.0), (115.0, 0.7, 5.0), (800.0, 1.0, 4.0)];
pub const AAH: &[Formant] = &[(720.0, 0.6, 15.0), (1150.0, 0.35, 13.0), (1900.0, 0.5, -6.0), (2850.0, 0.35, 15.0)];
pub const OOH: &[Formant] = &[(340.0, 0.7, 12.0), (760.0, 0.4, 8.0), (1600.0, 0.9, -12.0), (2600.0, 0.3, 7.0)];
pub const TRUMPET_BELL: &[Formant] = &[(1250.0, 1.4, 10.0), (2400.0, 0.7, 3.0)];
pub const TROMBONE_BELL: &[Formant] = &[(560.0, 1.5, 9.0), (1500.0, 0.8, 3.0)];
pub const HORN_BELL: &[Formant] = &[(360.0, 1.4, 8.0)];
pub const MUTE: &[Formant] = &[(300.0, 2.0, -9.0), (1800.0, 0.7, 13.0), (4000.0, 0.6, 9.0)];
pub const HIGH_SAX: &[Formant] = &[(800.0, 1.0, 7.0), (2300.0, 0.8, 7.0)];
pub const LOW_SAX: &[Formant] = &[(480.0, 1.0, 7.0), (1600.0, 0.8, 7.0), (3000.0, 0.5, 4.0)];
pub const OBOE: &[Formant] = &[(1150.0, 0.8, 15.0), (3000.0, 0.6, 11.0)];
pub const ENGLISH_HORN: &[Formant] = &[(700.0, 0.8, 13.0), (2000.0, 0.6, 8.0)];
pub const BASSOON: &[Formant] = &[(470.0, 0.9, 16.0), (1150.0, 0.5, 9.0)];
pub const NASAL: &[Formant] = &[(1500.0, 0.8, 9.0), (3400.0, 0.7, 8.0)];

pub const TINE: &[Mode] = &[(7.0, 0.12, 0.3), (14.0, 0.08, 0.15)];
pub const CELESTA: &[Mode] = &[(1.0, 1.0, HELD), (2.0, 0.08, 1.5), (4.0, 0.12, 0.6), (9.8, 0.08, 0.15)];
pub const STEEL_BAR: &[Mode] = &[(1.0, 1.0, HELD), (2.76, 0.35, 1.2), (5.4, 0.3, 0.5), (8.93, 0.15, 0.25)];
pub const COMB_TOOTH: &[Mode] = &[(1.0, 1.0, HELD), (2.0, 0.06, 2.0), (6.27, 0.35, 0.5), (17.5, 0.15, 0.12)];
pub const VIBE_BAR: &[Mode] = &[(1.0, 1.0, HELD), (4.0, 0.35, 1.1), (10.0, 0.1, 0.25)];
pub const MARIMBA_BAR: &[Mode] = &[(1.0, 1.0, HELD), (4.0, 0.55, 0.3), (9.9, 0.22, 0.09)];
pub const XYLOPHONE_BAR: &[Mode] = &[(1.0, 1.0, HELD), (3.0, 0.7, 0.35), (6.2, 0.4, 0.14), (10.1, 0.2, 0.07)];
pub const TUBE: &[Mode] = &[
    (0.62, 0.15, HELD),
    (1.0, 0.5, HELD),
    (1.22, 0.25, 6.0),
    (2.0, 1.0, HELD),
    (2.99, 0.7, 4.0),
    (4.16, 0.55, 2.0),
    (5.43, 0.3, 1.0),
    (6.8, 0.2, 0.6),
];
pub const KETTLE: &[Mode] =
    &[(0.82, 0.7, 0.3), (1.0, 1.0, HELD), (1.5, 0.6, 5.0), (1.98, 0.4, 2.5), (2.44, 0.25, 1.2), (2.9, 0.15, 0.7)];
pub const PAN: &[Mode] = &[(1.0, 1.0, HELD), (2.0, 0.8, 4.0), (3.01, 0.35, 1.5), (4.03, 0.2, 0.8), (5.3, 0.1, 0.3)];
pub const COWBELL: &[Mode] = &[(1.0, 1.0, HELD), (2.32, 0.6, 1.0), (3.9, 0.4, 0.4), (5.7, 0.25, 0.2)];
pub const BLOCK: &[Mode] = &[(1.0, 1.0, HELD), (2.57, 0.5, 0.15), (4.6, 0.3, 0.06)];
pub const SKIN: &[Mode] = &[(1.59, 0.5, 0.5), (2.14, 0.35, 0.3), (2.65, 0.2, 0.2)];
pub const DRAWBARS: &[Mode] =
    &[(0.5, 0.5, HELD), (1.0, 1.0, HELD), (1.5, 0.45, HELD), (2.0, 0.6, HELD), (3.0, 0.25, HELD), (4.0, 0.2, HELD)];
pub const PERCUSSIVE_DRAWBARS: &[Mode] =
    &[(0.5, 0.4, HELD), (1.0, 1.0, HELD), (2.0, 0.4, HELD), (3.0, 1.3, 0.7), (4.0, 0.5, 0.4)];
pub const RANKS: &[Mode] =
    &[(0.5, 0.35, HELD), (2.0, 0.6, HELD), (4.0, 0.45, HELD), (6.0, 0.2, HELD), (8.0, 0.25, HELD), (12.0, 0.1, HELD)];
pub const FIFTH: &[Mode] =
    &[(1.5, 0.7, HELD), (3.0, 0.35, HELD), (4.5, 0.23, HELD), (6.0, 0.17, HELD), (7.5, 0.1, HELD)];
pub const SUB_OCTAVE: &[Mode] = &[(0.5, 0.7, HELD), (1.5, 0.2, HELD)];
pub const GLINT: &[Mode] = &[(4.0, 0.4, 2.0), (7.1, 0.25, 1.0), (11.2, 0.12, 0.6)];

pub const PIANO: Patch = Patch::struck(comb(1.3, 0.122), 11.0, 0.3)
    .bright(3600.0, 850.0, 1.1)
    .falls(7.0)
    .stiff(0.0003)
    .body(SOUNDBOARD)
    .unison(2, 2.0)
    .chiff(450.0, 0.9, 0.07);
pub const ELECTRIC_PIANO: Patch = Patch::struck(fm(1, 1.7, 0.55), 8.0, 0.25).falls(3.0).chiff(700.0, 0.3, 0.03);
pub const ORGAN: Patch = Patch::held(Wave::Silent, 0.004, 0.07).unison(2, 6.0).chiff(2200.0, 0.4, 0.015);
pub const FREE_REED: Patch = Patch::held(comb(1.1, 0.29), 0.03, 0.12).bright(1500.0, 3800.0, 0.12);
pub const GUITAR: Patch =
    Patch::struck(comb(1.5, 0.17), 5.0, 0.22).falls(5.0).scoop(8.0).body(GUITAR_BOX).chiff(1800.0, 0.5, 0.025);
pub const ELECTRIC_GUITAR: Patch = GUITAR.body(CABINET).dies(6.5);
pub const DRIVEN_GUITAR: Patch = ELECTRIC_GUITAR.falls(1.0).dies(22.0).unison(2, 5.0).vibrato(5.2, 5.0);
pub const BASS: Patch = Patch::struck(comb(1.55, 0.21), 4.5, 0.12).falls(3.0).scoop(10.0).chiff(1400.0, 0.25, 0.025);
pub const SYNTH_BASS: Patch = Patch::struck(SAW, 14.0, 0.08).falls(2.0);
pub const PLUCKED: Patch = Patch::struck(comb(1.15, 0.11), 3.0, 0.35).falls(6.0).scoop(18.0).chiff(2500.0, 0.7, 0.025);
pub const BOWED: Patch = Patch::held(SAW, 0.05, 0.25)
    .bright(1400.0, 3000.0, 0.2)
    .scoop(-14.0)
    .chiff(2200.0, 0.2, 0.12)
    .hiss(2400.0, 0.7, 0.022)
    .vibrato(5.7, 13.0);
pub const STRINGS: Patch =
    Patch::held(SAW, 0.07, 0.55).bright(1400.0, 2700.0, 0.25).body(VIOLA).unison(5, 11.0).hiss(2400.0, 0.7, 0.02);
pub const CHOIR: Patch = Patch::held(ramp(1.4, 1.0), 0.12, 0.55)
    .bright(1500.0, 2800.0, 0.2)
    .scoop(-25.0)
    .unison(5, 13.0)
    .hiss(1800.0, 1.0, 0.03);
pub const BRASS: Patch = Patch::held(ramp(0.85, 1.0), 0.018, 0.16)
    .bright(450.0, 2300.0, 0.1)
    .scoop(-40.0)
    .falls(1.5)
    .hiss(1500.0, 0.8, 0.008)
    .vibrato(5.3, 5.0);
pub const SAX: Patch = Patch::held(ramp(1.0, 0.8), 0.02, 0.13)
    .bright(900.0, 2500.0, 0.1)
    .scoop(-35.0)
    .hiss(2600.0, 0.8, 0.03)
    .vibrato(5.1, 10.0);
pub const REED: Patch = SAX.wave(SAW).scoop(-12.0).hiss(2200.0, 0.8, 0.01).vibrato(5.4, 6.0);
pub const PIPE: Patch = Patch::held(ramp(1.5, 0.9), 0.035, 0.16)
    .bright(500.0, 1000.0, 0.16)
    .scoop(-14.0)
    .chiff(1300.0, 0.4, 0.12)
    .hiss(1300.0, 1.0, 0.04)
    .vibrato(5.1, 8.0)
    .tremolo(5.1, 0.7);
pub const LEAD: Patch = Patch::held(SAW, 0.003, 0.1).bright(7000.0, 4200.0, 0.25).unison(2, 7.0).vibrato(5.6, 5.0);
pub const PAD: Patch = Patch::held(SAW, 0.35, 1.1).bright(500.0, 1100.0, 0.7).unison(5, 12.0);
pub const BLANK: Patch = Patch::held(Wave::Silent, 0.02, 0.3);
