//! Whatever a zone holds and whatever is done to its voice, the runs keep their promises.

use proptest::prelude::*;

use super::*;
use dalsegno_format::bank::{
    Control, EnvelopeShape, EnvelopeStage, Instrument, ModInput, ModSource, ModTarget, Modulator,
};
use dalsegno_format::run::MAX_STEP;

#[derive(Clone, Debug)]
enum Deed {
    Advance(usize),
    Skip(u64),
    Steer([f32; 4]),
    Control(u8, i32),
    Glide(f32, u32),
    Release,
    Fade(u32),
    Park(bool),
    Unpark,
}

fn number() -> impl Strategy<Value = f32> {
    prop_oneof![4 => 0.0..0.05_f32, 2 => -2.0..2.0_f32, 2 => -5000.0..5000.0_f32, 1 => -4e9..4e9_f32, 1 => Just(0.0)]
}

fn deed() -> impl Strategy<Value = Deed> {
    prop_oneof![
        8 => (0..700_usize).prop_map(Deed::Advance),
        1 => prop_oneof![0..2000_u64, 0..1_u64 << 44].prop_map(Deed::Skip),
        2 => prop::array::uniform4(prop_oneof![9 => number(), 1 => Just(f32::NAN), 1 => Just(f32::INFINITY)]).prop_map(Deed::Steer),
        1 => (0..12_u8, -9..200).prop_map(|(number, value)| Deed::Control(number, value)),
        1 => (number(), 0..900_u32).prop_map(|(cents, frames)| Deed::Glide(cents, frames)),
        1 => Just(Deed::Release),
        1 => (0..9000_u32).prop_map(Deed::Fade),
        2 => any::<bool>().prop_map(Deed::Park),
        3 => Just(Deed::Unpark),
    ]
}

fn any_zone() -> impl Strategy<Value = Zone> {
    use {EnvelopeStage::*, ModTarget::*};
    let stages = [Delay, Attack, Hold, Decay, Sustain, Release]
        .into_iter()
        .flat_map(|stage| [Stage(0, stage), Stage(1, stage), StageCents(0, stage)]);
    let others = [
        Start,
        Tune,
        Gain,
        Attenuation,
        Amplitude,
        Pan,
        Cutoff,
        Resonance,
        Reverb,
        EnvelopePitch(1),
        EnvelopeCutoff(1),
        EnvelopePitch(9),
    ];
    let lfos = [LfoDelay(0), LfoFade(0), LfoFrequency(0), LfoPitch(0), LfoCutoff(0), LfoGain(0)];
    let target = prop::sample::select(stages.chain(others).chain(lfos).collect::<Vec<_>>());
    let input = prop::sample::select(vec![ModInput::One, ModInput::Random, ModInput::Controller(1)]);
    let modulator = (input, target, number())
        .prop_map(|(input, target, amount)| Modulator::new(ModSource::rising(input), target, amount));
    let looping = prop::sample::select(vec![Looping::Off, Looping::Forever, Looping::UntilRelease, Looping::OneShot]);
    let shape = prop::sample::select(vec![EnvelopeShape::Timed, EnvelopeShape::Decibels, EnvelopeShape::Convex]);
    let places = (prop::option::of(0..6000_u32), prop::option::of((0..6000_u32, 0..6000_u32)));
    let adsr = prop::option::weighted(0.2, any::<[u16; 2]>());
    (prop::collection::vec(modulator, 0..12), looping, shape, places, adsr).prop_map(
        |(extra, looping, shape, (end, points), adsr)| {
            let plain = zone(Envelope { shape, ..Envelope::default() });
            let modulators = [plain.modulators.clone(), extra].concat();
            Zone { looping, end, looped: points.map(|(start, end)| start..end), adsr, modulators, ..plain }
        },
    )
}

fn check(run: &Run) {
    assert!(run.frames > 0 && run.offset + run.frames <= 128 && (1..=MAX_STEP).contains(&run.step), "{run:?}");
    assert!(
        axes(run.gain).iter().chain(&axes(run.gain_after)).all(|gain| gain.is_finite() && !gain.is_subnormal()),
        "{run:?}"
    );
    assert!(run.lowpass.is_none_or(|filter| filter.cutoff > 0.0 && filter.cutoff <= 0.45 && filter.q > 0.7), "{run:?}");
    assert!(run.unrolling.loop_start < run.unrolling.loop_end && run.unrolling.end <= 5000, "{run:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn runs_are_sound_and_gains_never_jump(
        zone in any_zone(), deeds in prop::collection::vec(deed(), 0..30), saved in prop::option::weighted(0.2, any::<(u64, u64, Option<u64>, u32)>()),
    ) {
        Instrument { zones: vec![zone.clone()], ..Instrument::default() }.validate(&[looped()]).unwrap();
        let (mut voice, mut channel, mut last) = (note(&zone), full_volume(), None::<Run>);
        if let Some((position, age, released, rate)) = saved {
            voice.resume(Progress { position, age, released, rate });
        }
        for deed in deeds {
            match deed {
                Deed::Advance(frames) => voice.advance(voice.now + frames as u64, 0, |run| {
                    check(run);
                    assert!(run.fresh || last.is_some_and(|last| (axes(last.gain_after)[0] - axes(run.gain)[0]).abs() <= 1e-6 * axes(run.gain)[0]), "{last:?} {run:?}");
                    last = Some(*run);
                }),
                Deed::Skip(frames) => voice.skip(voice.now + frames),
                Deed::Steer([gain, pan, cents, lowpass]) => voice.steer(Steering { gain, pan, cents, lowpass }),
                Deed::Control(number, value) => {
                    channel.apply(Control::Controller(number), value);
                    voice.follow(&zone, &channel);
                }
                Deed::Glide(cents, frames) => voice.glide(voice.glide_cents(), cents, frames),
                Deed::Release => voice.release(),
                Deed::Fade(frames) => voice.fade_out(frames),
                Deed::Park(frozen) => voice.park(frozen),
                Deed::Unpark => voice.unpark(),
            }
            prop_assert!(voice.loudness().is_finite());
        }
        voice.unpark();
        prop_assert_eq!(voice.is_endless(), voice.ends_at().is_none());
        if let Some(end) = voice.ends_at().filter(|end| *end < 1 << 50) {
            voice.skip(end);
            prop_assert!(voice.is_finished());
        }
    }

    #[test]
    fn a_voice_unheard_for_a_while_is_where_a_heard_one_is(
        stages in prop::array::uniform4(0.0..0.1_f32), cents in -2400.0..2400.0_f32, quanta in (0..60_usize, 1..60_usize),
    ) {
        let mut zone = zone(Envelope::adsr(stages[0], stages[1], 0.5, stages[2]));
        (zone.patch.tune, zone.patch.envelope.delay) = (cents, stages[3]);
        let [mut heard, mut unheard] = [note(&zone), note(&zone)];
        for frames in [quanta.0 * 128, quanta.1 * 128] {
            runs(&mut heard, frames);
            unheard.skip(heard.now);
            heard.release();
            unheard.release();
        }
        prop_assert_eq!(heard.progress(), unheard.progress());
        let stale = |run: Run| Run { fresh: false, ..run };
        prop_assert!(runs(&mut heard, 500).into_iter().map(stale).eq(runs(&mut unheard, 500).into_iter().map(stale)));
    }
}
