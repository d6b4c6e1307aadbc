//! The measured head, and the differences between the ears that tell where a sound is.
//!
//! The data is the KEMAR set of Bill Gardner and Keith Martin, copyright 1994 MIT Media Laboratory, which is free for any
//! use that cites those authors. Debian's libmysofa1 has it, and libmysofa-utils the program that reads it.

use std::f64::consts::{SQRT_2, TAU};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex64;

const FILE: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";
pub const RATE: u32 = 44_100;
/// The middles of the octaves, in Hz.
pub const OCTAVES: [f64; 7] = [250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0, 16_000.0];

/// What the left and the right ear hear of a click.
pub type Ears = [Vec<f64>; 2];

pub struct Measurement {
    /// To the right, up and ahead.
    pub bearing: [f64; 3],
    pub ears: Ears,
}

/// All 710 directions, from 40 degrees below the horizon up.
pub fn read() -> Result<Vec<Measurement>> {
    let output = Command::new("mysofa2json").arg(FILE).output();
    let output = output.context("the head is left out. To get it:\n  apt-get install libmysofa-utils\n")?;
    let json: serde_json::Value =
        serde_json::from_slice(&output.stdout).with_context(|| format!("cannot read {FILE}"))?;
    let values = |name: &str| serde_json::from_value::<Vec<f64>>(json["Variables"][name]["Values"].clone());
    let (places, responses) = (values("SourcePosition")?, values("Data.IR")?);
    ensure!(places.len() == 710 * 3 && responses.len() == 710 * 1024, "{FILE} is not the set that was expected");
    let measurement = |(place, ears): (&[f64], &[f64])| {
        let (left, up) = (place[0].to_radians(), place[1].to_radians());
        let bearing = [-left.sin() * up.cos(), up.sin(), left.cos() * up.cos()];
        Measurement { bearing, ears: [ears[..512].to_vec(), ears[512..].to_vec()] }
    };
    Ok(places.chunks(3).zip(responses.chunks(1024)).map(measurement).collect())
}

/// The spectrum of frames that are padded to `size`.
pub fn spectrum(planner: &mut RealFftPlanner<f64>, frames: &[f64], size: usize) -> Vec<Complex64> {
    let (mut padded, mut bins) = (frames.to_vec(), vec![Complex64::ZERO; size / 2 + 1]);
    padded.resize(size, 0.0);
    planner.plan_fft_forward(size).process(&mut padded, &mut bins).expect("the lengths fit");
    bins
}

/// For each octave, the dB by which the left ear is the louder and the seconds by which it is the later.
///
/// The time is where the ears' cross-correlation peaks. Above 1.4 kHz hearing follows only the envelope, and so does this.
pub fn cues(planner: &mut RealFftPlanner<f64>, ears: &Ears) -> [[f64; 2]; 7] {
    let ([left, right], bin) = (ears.each_ref().map(|ear| spectrum(planner, ear, 1024)), f64::from(RATE) / 1024.0);
    OCTAVES.map(|middle| {
        let band = (middle / SQRT_2 / bin).ceil() as usize..((middle * SQRT_2 / bin).ceil() as usize).min(left.len());
        let energy = |ear: &[Complex64]| ear[band.clone()].iter().map(Complex64::norm_sqr).sum::<f64>();
        let likeness = |lag: f64| {
            let turn = Complex64::cis(TAU * bin * lag);
            let sum = band.clone().rev().fold(Complex64::ZERO, |sum, at| sum * turn + left[at] * right[at].conj());
            if middle < 1500.0 { (sum * turn.powu(band.start as u32)).re } else { sum.norm() }
        };
        let lags = (-200..=200).map(|step| f64::from(step) * 5e-6).map(|lag| (likeness(lag), lag));
        [
            10.0 * (energy(&left) / energy(&right)).log10(),
            lags.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |it| it.1),
        ]
    })
}
