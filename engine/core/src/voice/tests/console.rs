//! The PlayStation profile, against the console's rules taken one tick at a time.

use proptest::prelude::*;

use super::*;
use crate::voice::console::Adsr;

/// The level after each tick.
fn tick_by_tick([first, second]: [u16; 2], key_off: usize, ticks: usize) -> Vec<i32> {
    let bits = |word: u16, at: u16, count: u16| i32::from(word >> at & ((1 << count) - 1));
    // Whether it is exponential, whether it falls, the shift and the step.
    let phases = [
        (bits(first, 15, 1), 0, bits(first, 10, 5), bits(first, 8, 2)),
        (1, 1, bits(first, 4, 4), 0),
        (bits(second, 15, 1), bits(second, 14, 1), bits(second, 8, 5), bits(second, 6, 2)),
        (bits(second, 5, 1), 1, bits(second, 0, 5), 0),
    ];
    let (mut phase, mut level, mut counter) = (0, 0, 0);
    let tick = |tick| {
        if tick == key_off {
            (phase, counter) = (3, 0);
        }
        let (exponential, falls, shift, step) = phases[phase];
        let mut delta = if falls == 1 { step - 8 } else { 7 - step } << (11 - shift).max(0);
        let mut increment = 32_768 >> (shift - 11).max(0);
        match shift {
            _ if exponential == 1 && falls == 1 => delta = (delta * level) >> 15,
            _ if exponential == 0 || level <= 0x6000 => {}
            ..10 => delta /= 4,
            10 => (delta, increment) = (delta / 2, increment / 2),
            _ => increment /= 4,
        }
        counter += if shift == 31 && (step == 3 || phase == 3) { 0 } else { increment.max(1) };
        if counter >= 32_768 {
            (counter, level) = (0, (level + delta).clamp(0, 32_767));
        }
        if (phase == 0 && level == 32_767) || (phase == 1 && level <= (bits(first, 0, 4) + 1) * 2048) {
            (phase, counter) = (phase + 1, 0);
        }
        level
    };
    (0..ticks).map(tick).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn stretches_of_steps_equal_single_ticks(
        first: u16, second: u16, slow_attack: bool, release in 7..32_u16, key_off in 0..20_000_u64, stride in 1..3000_usize,
    ) {
        let words = [if slow_attack { first } else { first & !0x4000 }, second & !31 | release];
        let expected = tick_by_tick(words, key_off as usize + 1, 30_000);
        let mut adsr = Adsr::new(words, 44_100);
        adsr.release(key_off);
        let end = adsr.end();
        for age in (0..30_000).step_by(stride) {
            prop_assert_eq!(adsr.at(age as u64) * 32_768.0, expected[age] as f32, "age {}", age);
            prop_assert_eq!(adsr.is_over(), age as u64 >= end);
        }
    }
}

#[test]
fn the_fastest_envelope_is_the_one_captured_from_a_console() {
    let mut adsr = Adsr::new([0x000f, 0x1fc0], 44_100);
    assert_eq!(
        [0, 1, 2, 3, 9999].map(|age| adsr.at(age) * 32_768.0),
        [14_336.0, 28_672.0, 32_767.0, 16_383.0, 16_383.0]
    );
}

fn on_console(zone: &Zone, key: u8) -> Voice {
    let setting = Setting { rate: 44_100, profile: Profile::Ps1, ..at(0) };
    Voice::for_note(
        setting,
        zone,
        &Sample { rate: 44_100.0, ..looped() },
        key,
        127,
        &full_volume(),
        Steering::default(),
    )
}

#[test]
fn pitch_is_a_whole_register_value_below_the_limit() {
    let register = |key| runs(&mut on_console(&zone(Envelope::default()), key), 1)[0].step as f64 / f64::from(1 << 20);
    assert_eq!([60, 61, 83, 84, 127].map(register), [4096.0, 4340.0, 15_464.0, 16_383.0, 16_383.0]);
}

#[test]
fn a_plain_envelope_becomes_the_nearest_that_the_console_has() {
    let mut voice = on_console(&zone(Envelope::adsr(0.1, 0.2, 0.5, 0.4)), 60);
    let held = gains(&mut voice, 44_100);
    assert_near(held.iter().position(|gain| *gain > 0.999).unwrap() as f64, 4410.0, 500.0);
    assert_near(held[44_099], 0.5, 0.001);
    voice.release();
    assert_near((voice.ends_at().unwrap() - 44_100) as f64 / 44_100.0, 0.4, 0.12);

    assert!(gains(&mut on_console(&zone(Envelope::default()), 60), 9000)[2..].iter().all(|gain| *gain > 0.999));
    assert!(!on_console(&zone(Envelope::adsr(0.0, 0.5, 0.0, 0.1)), 60).is_endless());
}
