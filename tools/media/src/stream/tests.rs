use super::*;

fn silence(frames: usize) -> Audio {
    Audio { rate: 48_000.0, channels: vec![vec![0.0; frames]; 2], ..Audio::default() }
}

#[test]
fn heads_cover_the_start_the_loop_and_each_entry() {
    let audio = Audio { looped: Some(100_000..200_000), ..silence(300_000) };
    let expected = [0..17_000, 99_744..112_000, 199_744..212_000, 298_744..300_000];
    assert_eq!(head_frames(&pack(&audio, None, &[]).sample, &[299_000, 5000, 100_000, 400_000], usize::MAX), expected);
}

#[test]
fn many_entries_share_one_budget_and_the_first_are_served() {
    let entries: Vec<_> = (1..500).rev().map(|index| index * 4000).collect();
    let packed = pack(&silence(2_000_000), None, &entries);
    let Codec::Stream(stream) = &packed.sample.codec else { panic!("not a stream") };
    assert_eq!(stream.validate(&packed.sample), Ok(()));
    assert!(packed.resident.len() <= HEAD_BYTES);
    for entry in [0].iter().chain(&entries[..20]) {
        assert!(stream.heads.iter().any(|head| head.frames.start <= *entry && entry + 2400 <= head.frames.end));
    }
}
