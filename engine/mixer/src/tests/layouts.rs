//! Speakers all round, headphones, and changing from one layout to another.

use dalsegno_format::run::{Bearing, Lowpass, Sends};

use super::*;
use crate::Remix;

/// Where each channel's speaker stands, in degrees to the right.
const RINGS: [(Layout, &[Option<f64>]); 3] = [
    (Layout::Quad, &[Some(-45.0), Some(45.0), Some(-135.0), Some(135.0)]),
    (Layout::Surround51, &[Some(-30.0), Some(30.0), Some(0.0), None, Some(-110.0), Some(110.0)]),
    (
        Layout::Surround71,
        &[Some(-30.0), Some(30.0), Some(0.0), None, Some(-150.0), Some(150.0), Some(-90.0), Some(90.0)],
    ),
];

fn rig(layout: Layout, channels: &[Vec<i16>]) -> Rig {
    Rig::with(&MixerSettings { layout, ..settings(Quality::Sinc) }, pcm_bank(channels))
}

fn bearing(right: f64, up: f64) -> Bearing {
    let (right, up) = (right.to_radians(), up.to_radians());
    [right.sin() * up.cos(), up.sin(), right.cos() * up.cos()].map(|axis| axis as f32)
}

/// A voice at full level, panned as the conductor would.
fn placed(rig: &Rig, bearing: Bearing) -> Run {
    let gain =
        Direction::of_pan(if bearing[0].abs() <= 1.0 { bearing[0] } else { 0.0 }, rig.bank.samples[0].channels).into();
    Run { placed: true, bearing, gain, gain_after: gain, ..rig.voice() }
}

/// Each channel's last sample.
fn latest(rig: &Rig) -> Vec<f64> {
    rig.channels.iter().filter_map(|channel| channel.last().copied()).collect()
}

#[test]
fn a_circling_source_keeps_its_power_never_clicks_and_peaks_in_the_right_speaker() {
    for (layout, ring) in RINGS.into_iter().chain([(Layout::Mono, &[][..]), (Layout::Headphones, &[][..])]) {
        let mut rig = rig(layout, &[tone(375.0, RATE)]);
        let mut run = placed(&rig, bearing(-180.0, 0.0));
        // It goes round in a second and a half, in steps as a game's frames would make.
        for degrees in (-180..180).step_by(5) {
            run = Run { position: run.position, fresh: run.fresh, ..placed(&rig, bearing(degrees.into(), 0.0)) };
            rig.play(&mut run, 8);
        }
        let channels = &rig.channels[..layout.channels()];
        assert!(channels.iter().all(|channel| worst_click(&channel[400..], 375.0) < 0.0005), "{layout:?}");
        let powers: Vec<Vec<_>> =
            channels.iter().map(|channel| channel[64..].chunks_exact(QUANTUM).map(power).collect()).collect();
        for quantum in 2..powers[0].len() {
            let total = decibels(powers.iter().map(|channel| channel[quantum]).sum::<f64>() / 0.125);
            let (wanted, within) = match layout {
                Layout::Mono => (-3.01, 0.01),
                Layout::Headphones => (0.0, 1.5),
                _ => (0.0, 0.1),
            };
            assert!((total - wanted).abs() < within, "{layout:?} in {quantum}: {total}");
        }
        for (powers, speaker) in powers.iter().zip(ring) {
            let loudest = (0..powers.len()).max_by(|a, b| powers[*a].total_cmp(&powers[*b])).unwrap();
            assert_eq!((powers[loudest] > 0.0).then(|| (loudest / 8 * 5) as f64 - 180.0), *speaker, "{layout:?}");
        }
    }
}

#[test]
fn height_spread_and_nonsense_go_to_all_speakers_at_the_same_power() {
    let nonsense = [[f32::NAN; 3], [f32::INFINITY, 0.0, 0.0], [1e-30; 3]];
    for (layout, ring) in RINGS {
        for bearing in [bearing(0.0, 90.0), [0.0; 3], bearing(70.0, -50.0), [0.3, 0.0, 0.2], [0.0, 0.0, 50.0]]
            .into_iter()
            .chain(nonsense)
        {
            let mut rig = rig(layout, &[vec![16384]]);
            rig.play(&mut placed(&rig, bearing), 1);
            assert!((power(&latest(&rig)) * ring.len() as f64 - 0.25).abs() < 1e-5, "{layout:?} {bearing:?}");
            let all_sound =
                latest(&rig).iter().zip(ring).all(|(sample, speaker)| (*sample > 0.02) == speaker.is_some());
            assert_eq!(all_sound, bearing[2] != 50.0, "{layout:?} {bearing:?}");
        }
    }
}

#[test]
fn what_has_no_place_stays_in_front_and_is_not_coloured() {
    let render = |layout| {
        let mut rig = rig(layout, &[noise(900, 1), noise(900, 2)]);
        rig.buses[1].lowpass = 5000.0;
        rig.play(
            &mut Run { gain: sides([0.3, 0.5]), gain_after: sides([0.3, 0.5]), step: step(0.9), ..rig.voice() },
            9,
        );
        rig.channels
    };
    let stereo = render(Layout::Stereo);
    for &(_, layout) in &Layout::NAMED[2..] {
        let out = render(layout);
        assert!(out[..2] == stereo[..2] && out[2..].iter().all(|channel| peak(channel) == 0.0), "{layout:?}");
    }
    let mono = render(Layout::Mono);
    assert!((0..mono[0].len()).all(|at| (mono[0][at] - (stereo[0][at] + stereo[1][at]) / 2.0).abs() < 1e-7));
}

#[test]
fn a_voice_gains_and_loses_its_place_without_a_click() {
    for &(_, layout) in &Layout::NAMED[2..] {
        let mut rig = rig(layout, &[tone(200.0, RATE)]);
        let mut run = placed(&rig, bearing(180.0, 0.0));
        for placed in [false, true, false] {
            run.placed = placed;
            rig.play(&mut run, 7);
        }
        assert!(rig.channels.iter().all(|channel| worst_click(channel, 200.0) < 0.01), "{layout:?}");
        assert!(latest(&rig)[2..].iter().all(|&sample| sample == 0.0));
    }
}

#[test]
fn a_stereo_sample_turns_whole_through_its_filter_and_its_sends() {
    for (degrees, wanted) in
        [(0.0, [1.0, 0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]), (120.0, [0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.0, 1.0])]
    {
        let mut rig = rig(Layout::Surround71, &[vec![8192], vec![4096]]);
        let sends = Sends { buses: [3; 4], levels: [0.0, 1.0, 0.0, 0.0] };
        rig.play(
            &mut Run { lowpass: Some(Lowpass { cutoff: 0.2, q: 0.7 }), sends, ..placed(&rig, bearing(degrees, 0.0)) },
            2,
        );
        assert!(
            latest(&rig).iter().zip(wanted).all(|(found, wanted)| (found - wanted / 2.0).abs() < 1e-5),
            "{:?}",
            latest(&rig)
        );
    }
}

#[test]
fn a_bus_goes_to_the_centre_and_its_bass_to_the_lfe_where_there_are_such() {
    for (hertz, bass) in [(30.0, -6.04), (120.0, -9.03), (1200.0, -46.06)] {
        let mut rig = rig(Layout::Surround51, &[tone(hertz, RATE)]);
        let mut run =
            Run { gain: Direction::of_pan(0.0, 1).into(), gain_after: Direction::of_pan(0.0, 1).into(), ..rig.voice() };
        rig.play(&mut run, 10);
        rig.install(|plan| (plan.buses[1].centre, plan.buses[1].lfe) = (1.0, 0.5));
        rig.play(&mut run, 100);
        let levels: Vec<_> = rig.channels[..6].iter().map(|channel| level(&channel[channel.len() - 4800..])).collect();
        assert!(levels[2].abs() < 0.01 && (levels[3] - bass).abs() < 0.05, "{levels:?}");
        assert!([0, 1, 4, 5].iter().all(|&channel| levels[channel] < -200.0));
        assert!(rig.channels[..6].iter().all(|channel| worst_click(&channel[200..], hertz) < 0.005));
        rig.ring_out();
    }
    let mut rig = rig(Layout::Quad, &[vec![8192]]);
    rig.install(|plan| (plan.buses[1].centre, plan.buses[1].lfe) = (1.0, 1.0));
    rig.play(&mut rig.voice(), 1);
    assert_eq!(latest(&rig), [0.25, 0.25, 0.0, 0.0]);
}

#[test]
fn reverb_surrounds_with_the_power_that_it_has_in_stereo() {
    let tails = |layout| {
        let mut rig = rig(layout, &[noise(4000, 1)]);
        rig.play(&mut Run { reverb: 1.0, ..placed(&rig, bearing(0.0, 0.0)) }, 20);
        (0..150).for_each(|_| rig.finish());
        rig.channels.map(|channel| channel.get(4800..).unwrap_or_default().to_vec())
    };
    let stereo: f64 = tails(Layout::Stereo)[..2].iter().map(|tail| power(tail)).sum();
    for (layout, ring) in RINGS {
        let tails = tails(layout);
        let (around, rest): (Vec<_>, Vec<_>) =
            tails.iter().zip(ring).partition(|(_, at)| at.is_some_and(|at| at != 0.0));
        assert!(rest.iter().all(|(tail, _)| peak(tail) == 0.0));
        for (index, (tail, _)) in around.iter().enumerate() {
            assert!(decibels(power(tail) * around.len() as f64 / stereo).abs() < 1.0, "{layout:?} {index}");
            for (other, _) in &around[..index] {
                let shared = tail.iter().zip(*other).map(|(a, b)| a * b).sum::<f64>() / tail.len() as f64;
                assert!(shared.abs() < 0.2 * power(tail), "{layout:?} {index}");
            }
        }
    }
}

/// What each ear hears of a click from there.
fn ears(rate: u32, right: f64, up: f64) -> [Vec<f64>; 2] {
    let settings = MixerSettings { layout: Layout::Headphones, rate, ..settings(Quality::Sinc) };
    let mut rig = Rig::with(&settings, pcm_bank(&[vec![8192]]));
    rig.play(&mut Run { offset: 127, frames: 1, ..placed(&rig, bearing(right, up)) }, 1);
    rig.ring_out();
    [rig.side(0), rig.side(1)]
}

#[test]
fn on_headphones_the_far_ear_is_later_and_duller_at_any_rate() {
    for rate in [22_050, 44_100, 48_000, 192_000] {
        for degrees in [-120.0, -90.0, -30.0, 0.0, 60.0, 90.0, 180.0_f64] {
            let (ears, rate) = (ears(rate, degrees, 0.0), f64::from(rate));
            let phase = |ear: &[f64]| {
                let part = |wave: fn(f64) -> f64| {
                    (0..ear.len()).map(|at| ear[at] * wave(TAU * 400.0 * at as f64 / rate)).sum()
                };
                f64::atan2(part(f64::sin), part(f64::cos))
            };
            let late = ((phase(&ears[0]) - phase(&ears[1])) / TAU + 0.5).rem_euclid(1.0) - 0.5;
            // Low notes go round a sphere of radius r in 3r/c times the sine.
            let sine = degrees.to_radians().sin();
            assert!(
                (late / 400.0 - 3.0 * 0.0875 / 343.0 * sine).abs() < 70e-6,
                "{degrees} at {rate}: {}",
                late / 400.0
            );
            let band = |ear: &[f64]| {
                (0..16).map(|at| 10_f64.powf(gain_at(ear, 3000.0 + 200.0 * f64::from(at), rate) / 10.0)).sum::<f64>()
            };
            let louder = decibels(band(&ears[1]) / band(&ears[0]));
            assert!(
                if sine.abs() < 0.01 { louder.abs() < 0.01 } else { (6.0..30.0).contains(&(louder * sine.signum())) },
                "{degrees}: {louder}"
            );
            let bass =
                decibels(ears.iter().map(|ear| 10_f64.powf(gain_at(ear, 100.0, rate) / 10.0)).sum::<f64>() * 16.0);
            assert!(bass.abs() < 1.2, "{degrees} at {rate}: {bass}");
        }
    }
}

#[test]
fn on_headphones_front_back_and_above_have_colours_of_their_own() {
    let colours = [(0.0, 0.0), (180.0, 0.0), (0.0, 80.0), (0.0, -40.0)].map(|(right, up)| {
        let [left, _] = ears(48_000, right, up);
        (2..24).map(|at| gain_at(&left, 500.0 * f64::from(at), RATE)).collect::<Vec<_>>()
    });
    for (index, colour) in colours.iter().enumerate() {
        for other in &colours[..index] {
            let apart = power(&colour.iter().zip(other).map(|(a, b)| a - b).collect::<Vec<_>>()).sqrt();
            assert!(apart > 3.0, "{index}: {apart}");
        }
    }
}

#[test]
fn every_layout_gives_the_same_bits_on_every_unit_through_every_effect() {
    let response = response(2, 2500);
    for &(_, layout) in Layout::NAMED {
        let render = |vector_unit| {
            let mut rig = Rig::with(
                &MixerSettings { vector_unit, layout, ..settings(Quality::Sinc) },
                pcm_bank(&[noise(999, 1)]),
            );
            let effects = every_effect(&mut rig, &response);
            rig.install(|plan| (plan.buses[1].effects, plan.buses[2].lfe) = (effects, 0.5));
            (rig.buses[2].lowpass, rig.buses[2].reverb) = (9000.0, 0.3);
            let mut run = placed(&rig, [0.0; 3]);
            for turn in 0..12 {
                (run.bearing, run.frames) = (bearing(f64::from(turn) * 50.0, 20.0), 128 - 9 * (turn % 2));
                rig.play(&mut run, 2);
            }
            assert!(rig.channels[..layout.channels()].iter().all(|channel| peak(channel) > 1e-5), "{layout:?}");
            rig.channels
        };
        let plain = render(UNITS[0]);
        assert!(UNITS[1..].iter().all(|&unit| render(unit) == plain), "{layout:?}");
    }
}

#[test]
fn a_voice_goes_on_in_another_layout_and_fades_in_there() {
    let mut rig = rig(Layout::Stereo, &[tone(375.0, RATE)]);
    let mut run = Run { position: 32 * FRAME, ..placed(&rig, bearing(110.0, 0.0)) };
    rig.play(&mut run, 3);
    let mut other = Mixer::new(&MixerSettings { layout: Layout::Surround51, ..rig.settings });
    assert_no_alloc(|| rig.mixer.take_layout(&mut other));
    rig.play(&mut run, 5);
    assert!(worst_click(&rig.channels[5], 375.0) < 0.005 && level(&rig.channels[5][256..]).abs() < 0.01);
}

#[test]
fn a_remix_gives_each_signal_to_the_nearest_speaker() {
    let frame = [0.01, 0.02, 0.04, 0.5, 0.08, 0.16, 0.1, 0.2];
    let near = |level: f32| level * std::f32::consts::FRAC_1_SQRT_2;
    let centre = near(0.04);
    let cases: [(Layout, Layout, &[f32]); 8] = [
        (Layout::Surround51, Layout::Stereo, &[0.01 + centre + near(0.08), 0.02 + centre + near(0.16)]),
        (Layout::Surround71, Layout::Surround51, &[0.01, 0.02, 0.04, 0.5, 0.18, 0.36]),
        (Layout::Surround51, Layout::Quad, &[0.01 + centre, 0.02 + centre, 0.08, 0.16]),
        (Layout::Surround51, Layout::Mono, &[0.015 + centre + near(0.12)]),
        (Layout::Quad, Layout::Surround71, &[0.01, 0.02, 0.0, 0.0, 0.04, 0.5, 0.0, 0.0]),
        (Layout::Headphones, Layout::Quad, &[0.01, 0.02, 0.0, 0.0]),
        (Layout::Mono, Layout::Surround51, &[0.01, 0.01, 0.0, 0.0, 0.0, 0.0]),
        (Layout::Mono, Layout::Mono, &[0.01]),
    ];
    for (from, to, wanted) in cases {
        for (channel, wanted) in wanted.iter().enumerate() {
            let found = Remix::new(from, to).channel(&frame[..from.channels()], channel);
            assert!((found - wanted).abs() < 1e-5, "{from:?} to {to:?}, {channel}: {found}");
        }
    }
}
