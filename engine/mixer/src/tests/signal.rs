//! That a voice reads the right frames, however it is stored, and that every vector unit gives the same bits.

use dalsegno_format::adpcm::{BLOCK_FRAMES, Block, decode_block};
use dalsegno_format::bank::AdpcmHistory;
use dalsegno_format::run::{Lowpass, MAX_STEP, reach};
use proptest::prelude::*;

use super::*;

const QUALITIES: [Quality; 4] = [Quality::Sinc, Quality::Cubic, Quality::Linear, Quality::Spu];

/// The first `len` frames of a voice's signal, written out.
fn unroll(frames: &[i16], unrolling: Unrolling, len: usize) -> Vec<i16> {
    let Unrolling { start, end, loop_start, loop_end, repeats } = unrolling;
    let passes = std::iter::repeat_n(loop_start..loop_end, repeats as usize).flatten();
    let places = (0..loop_end).chain(passes).chain(loop_end..end).map(|place| frames[place as usize]);
    let mut signal: Vec<_> = places.chain(std::iter::repeat(0)).take(len).collect();
    signal[..(start as usize).min(len)].fill(0);
    signal
}

/// Any bytes are ADPCM; these mostly stay clear of clipping.
fn blocks(count: usize, seed: u64) -> Vec<Block> {
    let bytes: Vec<_> = noise(count * 16, seed).into_iter().map(|value| value as u8).collect();
    let mut blocks = bytes.as_chunks::<16>().0.to_vec();
    for block in blocks.iter_mut().filter(|block| block[1] > 40) {
        block[0] = (block[0] % 5) << 4 | (4 + block[1] % 9);
    }
    blocks
}

fn decode<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<i16> {
    let mut history = [0; 2];
    blocks.into_iter().flat_map(|block| decode_block(block, &mut history)).collect()
}

fn adpcm_bank(channels: &[Vec<Block>], looped: std::ops::Range<usize>, profile: Profile) -> Bank {
    let mut history = AdpcmHistory::default();
    for (channel, blocks) in channels.iter().enumerate() {
        let frames = [vec![0; 2], decode(blocks)].concat();
        let before = |block: usize| [frames[block * BLOCK_FRAMES + 1], frames[block * BLOCK_FRAMES]];
        history.checkpoints.extend((0..blocks.len()).step_by(AdpcmHistory::STRIDE).map(before));
        history.at_loop[channel] = before(looped.start);
    }
    let looped = Some((looped.start * BLOCK_FRAMES) as u32..(looped.end * BLOCK_FRAMES) as u32);
    let sample =
        Sample { looped, codec: Codec::Adpcm(history), ..sample(channels.len(), channels[0].len() * BLOCK_FRAMES) };
    bank_of(sample, channels.concat().into_flattened(), profile)
}

fn steps() -> impl Strategy<Value = u64> {
    prop_oneof![1 => Just(FRAME), 1 => Just(2 * FRAME), 6 => 1..2 * FRAME, 3 => 1..9 * FRAME, 1 => 1..=MAX_STEP]
}

fn unrollings(frames: u32) -> impl Strategy<Value = Unrolling> {
    let repeats = prop_oneof![Just(0), 1..40_u32, Just(Unrolling::FOREVER)];
    let len = prop_oneof![1..6_u32, 1..frames];
    (prop_oneof![Just(0), 0..frames], 0..frames, len, 0..frames, repeats).prop_map(
        move |(start, from, len, tail, repeats)| {
            let loop_end = (from + len).min(frames);
            Unrolling {
                start: start.min(loop_end - 1),
                end: (loop_end + tail).min(frames),
                loop_start: from,
                loop_end,
                repeats,
            }
        },
    )
}

/// Plays three quanta, each in two runs.
fn render(bank: Bank, quality: Quality, change: impl Fn(Run) -> Run, cut: u16) -> Vec<Frame> {
    let mut rig = Rig::with(&settings(quality), bank);
    let mut run = Run { gain: sides([0.25; 2]), gain_after: sides([0.25; 2]), ..change(rig.voice()) };
    for _ in 0..3 {
        for (offset, frames) in [(0, cut), (cut, QUANTUM as u16 - cut)].into_iter().filter(|part| part.1 > 0) {
            (run.offset, run.frames) = (offset, frames);
            rig.run(&mut run);
        }
        rig.finish();
    }
    rig.out
}

fn without_loop(run: Run) -> Run {
    Run { unrolling: Unrolling { repeats: 0, ..run.unrolling }, ..run }
}

#[test]
fn a_stereo_sample_at_the_output_rate_comes_out_unchanged_on_its_frame() {
    let mut channels = [noise(1000, 1), noise(1000, 2)];
    channels[0][..2].copy_from_slice(&[i16::MIN, i16::MAX]);
    let mut rig = Rig::with(&settings(Quality::Sinc), pcm_bank(&channels));
    let mut run = Run { offset: 37, frames: 91, ..without_loop(rig.voice()) };
    rig.play(&mut run, 1);
    rig.play(&mut Run { offset: 0, frames: 128, ..run }, 9);
    for (side, frames) in channels.iter().enumerate() {
        let heard: Vec<_> = rig.side(side).iter().map(|value| value * 32768.0).collect();
        let expected = [&[0; 37][..], frames, &[0; 179]].concat();
        assert_eq!(heard, expected.into_iter().map(f64::from).collect::<Vec<_>>());
    }
}

#[test]
fn runs_that_break_the_rules_are_dropped() {
    let mut rig = Rig::new(noise(100, 1));
    let run = rig.voice();
    for mut run in
        [Run { voice: 40, ..run }, Run { sample: 1, ..run }, Run { offset: 1, ..run }, Run { frames: 0, ..run }]
    {
        rig.play(&mut run, 1);
    }
    assert!(rig.out.iter().all(|frame| *frame == [0.0; 2]));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_loop_sounds_like_its_frames_written_out(
        unrolling in unrollings(700), step in steps(), position in 0..900 * FRAME, quality in 0..4_usize, cut in 0..128_u16,
        channels in 1..=2_u64,
    ) {
        let channels: Vec<_> = (0..channels).map(|seed| noise(700, seed)).collect();
        let len = ((position + 400 * step) >> 32) as usize + 500;
        let written: Vec<_> = channels.iter().map(|frames| unroll(frames, unrolling, len)).collect();
        prop_assert_eq!(
            render(pcm_bank(&channels), QUALITIES[quality], |run| Run { unrolling, step, position, ..run }, cut),
            render(pcm_bank(&written), QUALITIES[quality], |run| Run { step, position, ..without_loop(run) }, cut)
        );
    }

    #[test]
    fn two_pieces_with_their_edges_add_up_to_the_whole(step in steps(), quality in 0..4_usize, cut in 1..700_u32) {
        let (frames, quality) = (noise(700, 1), QUALITIES[quality]);
        let position = (u64::from(cut) * FRAME).wrapping_sub(100 * step);
        let play = |frames: &[i16], position| {
            render(pcm_bank(&[frames.to_vec()]), quality, |run| Run { step, position, ..without_loop(run) }, 0)
        };
        let (early, late) = frames.split_at(cut as usize);
        let pieces = [play(early, position), play(late, position.wrapping_sub(u64::from(cut) * FRAME))];
        for (frame, whole) in play(&frames, position).into_iter().enumerate() {
            let [early, late] = [pieces[0][frame][0], pieces[1][frame][0]];
            prop_assert!((early + late - whole[0]).abs() <= 0.26 / 32768.0);
            // The join is on frame 100, and the limiter's delay comes on top.
            let is_far = frame.abs_diff(164) as u64 * step > reach(step) * FRAME;
            prop_assert!(!is_far || early == 0.0 || late == 0.0);
        }
    }

    #[test]
    fn adpcm_sounds_like_its_decoded_frames(
        unrolling in unrollings(80 * 28), step in steps(), position in 0..2500 * FRAME, quality in 0..4_usize,
        cut in 0..128_u16, channels in 1..=2_u64, seed: u32,
    ) {
        let channels: Vec<_> = (0..channels).map(|channel| blocks(80, u64::from(seed) + channel)).collect();
        let decoded: Vec<_> = channels.iter().map(decode).collect();
        let play = |bank| render(bank, QUALITIES[quality], |run| Run { unrolling, step, position, ..run }, cut);
        let bank = adpcm_bank(&channels, unrolling.loop_start as usize / 28..80, Profile::Modern);
        prop_assert_eq!(play(bank), play(pcm_bank(&decoded)));
    }

    #[test]
    fn the_ps1_profile_carries_history_across_the_loop(
        from in 0..4_usize, len in 1..20_usize, step in 1..4 * FRAME, quality in 0..4_usize, cut in 0..128_u16, seed: u64,
    ) {
        let blocks = blocks(from + len, seed);
        let written = decode(blocks[..from].iter().chain(blocks[from..].iter().cycle()).take(70));
        let looping = |run: Run| Run { step, unrolling: Unrolling { loop_start: from as u32 * 28, ..run.unrolling }, ..run };
        prop_assert_eq!(
            render(adpcm_bank(&[blocks], from..from + len, Profile::Ps1), QUALITIES[quality], looping, cut),
            render(pcm_bank(&[written]), QUALITIES[quality], |run| Run { step, ..without_loop(run) }, cut)
        );
    }
}

prop_compose! {
    /// A change to a run, for each of three quanta.
    fn moves()(
        unrolling in unrollings(2000), position in 0..2000 * FRAME, bus in 0..3_u16,
        quanta in proptest::array::uniform3((
            steps(), prop_oneof![Just(0), 0..128_u16], proptest::array::uniform4(0.0..0.4_f32),
            proptest::option::of((0.0001..0.45_f32, prop_oneof![0.5..4.0_f32, Just(44_000.0)])), any::<bool>(),
        )),
    ) -> (Unrolling, u64, u16, [(u64, u16, [f32; 4], Option<(f32, f32)>, bool); 3]) {
        (unrolling, position, bus, quanta)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_vector_unit_gives_the_same_bits(
        voices in proptest::collection::vec(moves(), 1..40), quality in 0..4_usize, stereo: bool, packed: bool,
        gain in 0.0..2.0_f32, lowpass in 100.0..30_000.0_f32,
    ) {
        let channels: Vec<_> = (0..=u64::from(stereo)).map(|seed| blocks(72, seed)).collect();
        let [plain, others @ ..] = UNITS.map(|vector_unit| {
            let decoded: Vec<_> = channels.iter().map(decode).collect();
            let bank = if packed { adpcm_bank(&channels, 0..72, Profile::Modern) } else { pcm_bank(&decoded) };
            let mut rig = Rig::with(&MixerSettings { vector_unit, rate: 8000, ..settings(QUALITIES[quality]) }, bank);
            let start = |(voice, &(unrolling, position, bus, _))| Run { voice, unrolling, position, bus, ..rig.voice() };
            let mut runs: Vec<_> = (0..).zip(&voices).map(start).collect();
            for quantum in 0..3 {
                for (run, voice) in runs.iter_mut().zip(&voices) {
                    let (step, cut, levels, filter, sends) = voice.3[quantum];
                    (run.step, run.gain, run.gain_after) = (step, sides([levels[0], levels[1]]), sides([levels[2], levels[3]]));
                    run.lowpass = filter.map(|(cutoff, q)| Lowpass { cutoff, q });
                    (run.reverb, run.chorus) = if sends { (levels[1], levels[2]) } else { (0.0, 0.0) };
                    for (offset, frames) in [(0, cut), (cut, 128 - cut)].into_iter().filter(|part| part.1 > 0) {
                        (run.offset, run.frames) = (offset, frames);
                        rig.run(run);
                    }
                }
                rig.finish();
                (rig.buses[1].gain, rig.buses[2].lowpass, rig.buses[2].reverb, rig.room.size) = (gain, lowpass, 0.3, 0.1);
            }
            (0..12).for_each(|_| rig.finish());
            (rig.out.as_flattened().iter().map(|value| value.to_bits()).collect::<Vec<_>>(), rig.mixer.meter(0))
        });
        for (other, unit) in others.iter().zip(&UNITS[1..]) {
            prop_assert!(*other == plain, "{:?} differs", unit);
        }
    }
}
