//! The PlayStation's reverb, against the published formula worked in whole numbers.

use dalsegno_format::bank::Ps1Room;

use super::*;
use crate::inserts::ps1_presets::{HALF_BAND, registers};

/// What the console gives at 44,100 Hz, if its memory had so many more bits.
fn console(room: Ps1Room, input: &[Vec<i16>; 2], finer: u32) -> [Vec<f64>; 2] {
    #[rustfmt::skip]
    let [
        d_apf1, d_apf2, iir, comb1, comb2, comb3, comb4, wall, apf1, apf2, l_same, r_same, l_comb1, r_comb1, l_comb2, r_comb2,
        dl_same, dr_same, l_diff, r_diff, l_comb3, r_comb3, l_comb4, r_comb4, dl_diff, dr_diff, l_apf1, r_apf1, l_apf2, r_apf2,
        l_in, r_in,
    ] = registers(room).map(i64::from);
    let times = |value: i64, volume: i64| value * i64::from(volume as i16) / 0x8000;
    let filtered = |signal: &[i64], at: usize| {
        let frame = |back: usize| at.checked_sub(back).map_or(0, |at| signal[at]);
        let pairs =
            HALF_BAND.iter().enumerate().map(|(n, tap)| i64::from(*tap) * (frame(18 - 2 * n) + frame(20 + 2 * n)));
        (pairs.sum::<i64>() + 0x4000 * frame(19)) as f64 / 32768.0
    };
    let input = input.each_ref().map(|side| side.iter().map(|&frame| i64::from(frame) << finer).collect::<Vec<_>>());
    let (mut ram, mut made) = (vec![0; room.bytes() as usize / 2], [(); 2].map(|()| vec![0; input[0].len()]));
    for at in (0..input[0].len()).step_by(2) {
        let place = |address: i64, back: i64| {
            (at as i64 / 2 + 4 * address - back).rem_euclid(i64::from(room.bytes() / 2)) as usize
        };
        let [left, right] =
            [(0, l_in), (1, r_in)].map(|(side, volume)| times(filtered(&input[side], at) as i64, volume));
        for (to, from, input) in
            [(l_same, dl_same, left), (r_same, dr_same, right), (l_diff, dr_diff, left), (r_diff, dl_diff, right)]
        {
            let before = ram[place(to, 1)];
            ram[place(to, 0)] = (times(input + times(ram[place(from, 0)], wall) - before, iir) + before)
                .clamp(-0x8000 << finer, 0x7fff << finer);
        }
        let sides = [
            ([l_comb1, l_comb2, l_comb3, l_comb4], [l_apf1, l_apf2]),
            ([r_comb1, r_comb2, r_comb3, r_comb4], [r_apf1, r_apf2]),
        ];
        for (side, (combs, passes)) in sides.into_iter().enumerate() {
            let mut out = combs
                .into_iter()
                .zip([comb1, comb2, comb3, comb4])
                .map(|(at, volume)| times(ram[place(at, 0)], volume))
                .sum();
            for (address, (delay, volume)) in passes.into_iter().zip([(d_apf1, apf1), (d_apf2, apf2)]) {
                let delayed = ram[place(address - delay, 0)];
                ram[place(address, 0)] = i64::clamp(out - times(delayed, volume), -0x8000 << finer, 0x7fff << finer);
                out = times(ram[place(address, 0)], volume) + delayed;
            }
            made[side][at] = out.clamp(-0x8000 << finer, 0x7fff << finer);
        }
    }
    made.map(|side| (0..side.len()).map(|at| 2.0 * filtered(&side, at) / f64::from(0x8000 << finer)).collect())
}

#[test]
fn each_preset_is_the_consoles_to_within_its_rounding() {
    let input =
        [1, 2].map(|seed| [noise(4000, seed).iter().map(|frame| frame / 3).collect(), vec![0; 44_000]].concat());
    for (name, room) in Ps1Room::NAMED {
        let (mut ours, plan) = (input.each_ref().map(|side| floats(side)), plan_of(EffectKind::Ps1Reverb(room)));
        crate::process(44_100, &[plan], &[], None, &mut ours).unwrap();
        for (finer, least) in [(0, 40.0), (12, 85.0)] {
            for (ours, theirs) in ours.iter().zip(console(room, &input, finer)) {
                // Our filters are padded to whole vectors, which makes them later.
                let error: Vec<_> =
                    ours[9..].iter().zip(&theirs).map(|(ours, theirs)| f64::from(*ours) - theirs).collect();
                let snr = decibels(power(&theirs) / power(&error));
                assert!(snr > least, "{name} with {finer} more bits: {snr}");
            }
        }
    }
}

#[test]
fn it_keeps_its_times_and_its_level_at_any_rate() {
    for rate in [8000, 22_050, 44_100, 48_000, 192_000] {
        let out = through(rate, EffectKind::Ps1Reverb(Ps1Room::Delay), &[], &[0.5]);
        let loudest = (0..out.len()).max_by(|a, b| out[*a].abs().total_cmp(&out[*b].abs())).unwrap();
        assert!((loudest as f64 / f64::from(rate) - 0.7435).abs() < 0.004, "{loudest} at {rate}");
        assert!((gain_at(&out, 1000.0, rate.into()) + 6.02).abs() < 0.05, "at {rate}");
    }
}

#[test]
fn it_can_stand_in_for_the_shared_room() {
    let mut rig = Rig::new(tone(1000.0, RATE));
    rig.room.gain = -6.0;
    rig.install(|plan| plan.ps1_room = Some(Ps1Room::Delay));
    rig.play(&mut Run { reverb: 0.5, ..rig.voice() }, 100);
    rig.ring_out();
    let out = rig.side(1);
    assert!(level(&out[..12_000]).abs() < 0.01 && peak(&out[13_000..35_000]) == 0.0);
    assert!((level(&out[36_000..48_000]) + 12.02).abs() < 0.05 && sinad(&out[36_000..48_000], 1000.0) > 70.0);
}
