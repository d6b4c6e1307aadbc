//! Sends between buses, the game's effects, latency, and changing one rack for another.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dalsegno_format::run::Sends;

use super::*;
use crate::{GameEffect, GamePlan, RackError, SendPlan};

/// Turns its bus upside down and delays it, and counts its calls.
struct Late(Vec<VecDeque<f32>>, Arc<AtomicUsize>);

impl GameEffect for Late {
    fn process(&mut self, channels: &mut [&mut [f32]]) {
        self.1.fetch_add(1, Ordering::Relaxed);
        for (channel, line) in channels.iter_mut().zip(&mut self.0) {
            for frame in channel.iter_mut() {
                line.push_back(-*frame);
                *frame = line.pop_front().unwrap();
            }
        }
    }
}

fn late(latency: usize, calls: &Arc<AtomicUsize>) -> Option<GamePlan> {
    let lines = [(); 2].map(|()| VecDeque::from(vec![0.0; latency + 1]));
    let lines = lines.map(|mut line| line.pop_back().map(|_| line).unwrap());
    Some(GamePlan { serial: latency as u64, latency, effect: Some(Box::new(Late(lines.into(), calls.clone()))) })
}

fn sends(buses: [u16; 2], levels: [f32; 2]) -> Sends {
    Sends { buses: [buses[0], 0, buses[1], 0], levels: [levels[0], 0.0, levels[1], 0.0] }
}

fn output(rig: &Rig, bus: usize) -> f32 {
    rig.mixer.bus_output(bus).map_or(0.0, |[left, _]| left[0])
}

#[test]
fn a_send_follows_the_gains_that_it_would_otherwise_pass_by() {
    let mut rig = Rig::new(vec![16384]);
    rig.values = vec![-6.0206];
    // Bus 3 goes under bus 1, beside bus 2.
    rig.buses[3].parent = 1;
    rig.install(|plan| plan.buses[2].sends = [3, 4].map(|to| SendPlan { to, value: 0 }).into());
    (rig.buses[1].gain, rig.buses[2].gain, rig.buses[0].gain) = (0.25, 0.5, 0.5);
    rig.play(&mut rig.voice(), 1);
    assert!((output(&rig, 3) - 0.125).abs() < 1e-6 && (output(&rig, 4) - 0.03125).abs() < 1e-6);

    rig.values[0] = -120.0;
    rig.ring_out();
    for lowpass in [None, Some(dalsegno_format::run::Lowpass { cutoff: 0.2, q: 0.7 })] {
        let mut run = Run { sends: sends([3, 4], [0.5, 0.25]), lowpass, ..rig.voice() };
        rig.play(&mut run, 1 + usize::from(lowpass.is_some()));
        assert!((output(&rig, 3) - 0.125).abs() < 1e-6 && (output(&rig, 4) - 0.015625).abs() < 1e-6);
    }
}

#[test]
fn a_voices_sends_come_go_and_move_without_a_click() {
    let mut rig = Rig::new(tone(200.0, RATE));
    (rig.buses[3].gain, rig.buses[4].gain) = (0.5, -0.5);
    let mut run = rig.voice();
    for (sent, decibels) in [(sends([3, 0], [1.0, 0.0]), 3.52), (sends([4, 4], [0.5, 0.5]), -6.02), (Sends::NONE, 0.0)]
    {
        rig.play(&mut run, 7);
        run.sends = sent;
        rig.play(&mut run, 20);
        assert!((level(&rig.side(0)[rig.out.len() - 64 - 1200..]) - decibels).abs() < 0.01);
    }
    assert!(worst_click(&rig.side(0), 200.0) < 0.005 && rig.mixer.bus_output(4).is_none());
}

#[test]
fn a_cycle_is_refused_with_a_bus_that_is_in_it() {
    let listener = EffectPlan { sidechain: Some(1), ..plan_of(EffectKind::Compressor) };
    type Change<'a> = &'a dyn Fn(&mut [BusPlan]);
    let cases: [(Change, &[u16]); 5] = [
        (&|buses| buses[1].parent = 2, &[1, 2]),
        (&|buses| buses[1].sends = vec![SendPlan { to: 2, value: 0 }], &[1, 2]),
        (&|buses| buses[3].sends = vec![SendPlan { to: 3, value: 0 }], &[3]),
        (&|buses| buses[0].sends = vec![SendPlan { to: 3, value: 0 }], &[0, 3]),
        (&|buses| buses[2].effects = vec![listener], &[1, 2]),
    ];
    for (change, inside) in cases {
        let mut buses = Vec::from([0, 0, 1, 0].map(|parent| BusPlan { parent, ..BusPlan::default() }));
        change(&mut buses);
        let error = Rack::new(&settings(Quality::Sinc), RackPlan { buses, ps1_room: None }).unwrap_err();
        assert!(inside.iter().any(|&slot| error == RackError::Cycle(slot)), "{error:?}");
    }
}

#[test]
fn every_way_to_the_output_is_as_late_as_the_slowest() {
    let (mut rig, calls) = (Rig::new(vec![1024]), Arc::default());
    rig.values = vec![0.0];
    rig.install(|plan| {
        (plan.buses[2].game, plan.buses[1].game, plan.buses[3].game) =
            (late(300, &calls), late(7, &calls), late(50, &calls));
        plan.buses[2].sends = vec![SendPlan { to: 4, value: 0 }];
    });
    assert_eq!(rig.mixer.latency(), 64 + 307);
    for (bus, sent, wanted) in [(0, 0.0, 1.0), (1, 0.0, -1.0), (2, 0.5, -0.5), (3, 0.0, -1.0), (4, 0.5, 0.5)] {
        rig.out.clear();
        rig.play(&mut Run { bus, offset: 100, frames: 1, sends: sends([3, 0], [sent, 0.0]), ..rig.voice() }, 1);
        rig.ring_out();
        let heard: Vec<_> = rig.side(0).into_iter().enumerate().filter(|it| it.1 != 0.0).collect();
        assert_eq!(heard, [(100, wanted / 32.0)], "from {bus}");
    }
    let so_far = calls.load(Ordering::Relaxed);
    (0..10).for_each(|_| rig.finish());
    assert_eq!(calls.load(Ordering::Relaxed), so_far);
}

#[test]
fn a_games_effect_outlives_racks_and_mixers_and_is_freed_once_it_has_gone() {
    let (mut rig, calls) = (Rig::new(vec![1024]), Arc::default());
    let kept = || Some(GamePlan { serial: 0, latency: 0, effect: None });
    rig.install(|plan| plan.buses[1].game = late(0, &calls));
    rig.install(|plan| plan.buses[1].game = kept());
    rig.play(&mut rig.voice(), 2);
    let mut next = Rig::new(vec![1024]);
    next.install(|plan| plan.buses[1].game = kept());
    assert_no_alloc(|| next.mixer.take_game_effects(&mut rig.mixer));
    next.play(&mut next.voice(), 2);
    assert_eq!((output(&rig, 0), output(&next, 0)), (-0.03125, -0.03125));
    (0..2).for_each(|_| next.install(|_| {}));
    next.play(&mut next.voice(), 5);
    assert_eq!((output(&next, 0), Arc::strong_count(&calls)), (0.03125, 1));
}

#[test]
fn a_rack_that_changes_nothing_keeps_every_bit_and_every_tail() {
    let response = response(2, 4000);
    let render = |has_effects: bool, installs: &[usize]| {
        let mut rig = Rig::new(noise(777, 1));
        let effects = if has_effects { every_effect(&mut rig, &response) } else { Vec::new() };
        let mut runs =
            [1, 2, 3, 4].map(|bus| Run { bus, voice: bus.into(), step: step(0.3 * f64::from(bus)), ..rig.voice() });
        rig.buses[0].gain = 0.1;
        for quantum in 0..60 {
            if installs.contains(&quantum) {
                rig.install(|plan| plan.buses[1].effects = effects.clone());
            }
            runs.iter_mut().filter(|_| quantum < 30).for_each(|run| rig.run(run));
            rig.finish();
        }
        rig.out
    };
    assert!(render(false, &[]) == render(false, &[10, 20]));
    assert!(render(true, &[0]) == render(true, &[0, 10, 11, 40]));
}

#[test]
fn effects_sends_and_parents_come_and_go_without_a_click() {
    let mut rig = Rig::new(tone(200.0, RATE));
    let (cut, shelf) = (rig.effect(EffectKind::Highpass, &[]), rig.effect(EffectKind::Lowshelf, &[("gain", -12.0)]));
    let (mut run, sent) = (rig.voice(), SendPlan { to: 4, value: rig.values.len() });
    rig.values.push(0.0);
    rig.buses[4].gain = 0.5;
    type Change<'a> = &'a dyn Fn(&mut RackPlan);
    let changes: [(Change, f64); 6] = [
        (&|plan| plan.buses[1].effects = vec![shelf], -11.95),
        (&|plan| plan.buses[1].effects = vec![cut], -28.0),
        (&|plan| plan.buses[2].sends = vec![sent], 3.52),
        (&|plan| plan.buses[2].parent = 4, -6.02),
        (&|_| {}, 0.0),
        (&|plan| plan.buses[0].effects = vec![shelf, cut], -39.95),
    ];
    rig.play(&mut run, 7);
    for (change, decibels) in changes {
        rig.install(change);
        rig.play(&mut run, 23);
        let found = level(&rig.side(0)[rig.out.len() - 64 - 1200..]);
        assert!((found - decibels).abs() < 0.05, "{found}, not {decibels}");
    }
    assert!(worst_click(&rig.side(0), 200.0) < 0.01, "{}", worst_click(&rig.side(0), 200.0));
}
