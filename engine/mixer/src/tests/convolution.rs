//! Convolution against a direct sum.

use super::*;

fn convolved(rate: u32, response: &Response, mut channels: [Vec<f32>; 2]) -> [Vec<f32>; 2] {
    let plan = EffectPlan { response: Some(response), ..plan_of(EffectKind::Convolution) };
    crate::process(rate, &[plan], &[], None, &mut channels).unwrap();
    channels
}

#[test]
fn it_is_the_direct_sum_at_any_length_with_no_delay() {
    for (channels, frames) in [(1, 1), (2, 128), (1, 129), (2, 2048), (2, 2049), (1, 7000), (2, 96_000), (1, 600_000)] {
        let response = response(channels, frames);
        // Two bursts, with time to fall asleep between them unless the response is long.
        let input =
            [1, 2].map(|seed| [floats(&noise(2500, seed)), vec![0.0; 12_345], floats(&noise(700, seed + 2))].concat());
        for (side, out) in convolved(48_000, &response, input.clone()).iter().enumerate() {
            let (input, response) = (&input[side], &response.channels[side % channels as usize]);
            assert!(out.len() + 20 > input.len() + frames && out.len() < input.len() + frames);
            for frame in (0..out.len()).step_by(1 + out.len() / 700) {
                let reach = (frame + 1).saturating_sub(frames)..input.len().min(frame + 1);
                let wanted: f64 = reach.map(|at| f64::from(input[at]) * f64::from(response[frame - at])).sum();
                assert!((f64::from(out[frame]) - wanted).abs() < 2e-6, "{frame} of {frames}: {} {wanted}", out[frame]);
            }
        }
    }
}

#[test]
fn a_response_at_another_rate_keeps_its_gain_and_its_time() {
    for (from, to) in [(44_100, 48_000), (96_000, 48_000), (22_050, 192_000), (48_000, 8000), (44_101, 48_000)] {
        let mut frames = vec![0.0; from as usize / 50];
        frames[from as usize / 100] = 0.5;
        let [out, _] = convolved(to, &Response { rate: from, channels: vec![frames] }, [vec![1.0], vec![1.0]]);
        let loudest = (0..out.len()).max_by(|a, b| out[*a].total_cmp(&out[*b])).unwrap();
        assert!(loudest.abs_diff(to as usize / 100) <= 5, "{loudest} at {to}");
        for share in [0.001, 0.1, 0.43] {
            let gain = gain_at(&wide(&out), share * f64::from(from.min(to)), to.into());
            assert!((gain + 6.02).abs() < 0.02, "{from} to {to} at {share}: {gain}");
        }
    }
}

#[test]
fn a_response_with_nothing_usable_in_it_is_silence() {
    for (rate, channels) in
        [(48_000, vec![]), (48_000, vec![vec![]]), (0, vec![vec![1.0]]), (44_100, vec![vec![f32::NAN]])]
    {
        let out = convolved(48_000, &Response { rate, channels }, [vec![1.0; 3], vec![1.0; 3]]);
        assert_eq!(out, [[0.0; 3]; 2]);
    }
}
