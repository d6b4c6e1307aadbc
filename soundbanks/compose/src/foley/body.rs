//! Blows, breath and pulse.

use dalsegno_author::starter::signal::{Filter, sine};

use super::{Clip, RATE, arch, dying};

/// A blade through the air and into wood. Each take is a little higher.
pub fn chop(take: u64) -> Clip {
    let size = 0.85 + 0.12 * take as f64;
    let (mut air, mut wood) = (Filter::default(), Filter::new(1300.0 * size, 2.0, RATE));
    Clip::once(0.4, take, |time, noise| {
        air.tune(900.0 + 30_000.0 * time.min(0.08), 2.0, RATE);
        let swish = air.step(noise).band * arch(time / 0.09);
        let since = (time - 0.06).max(0.0);
        let knock =
            sine(150.0 * size * since) * dying(since, 0.25) + 0.5 * sine(410.0 * size * since) * dying(since, 0.12);
        let splinters = wood.step(if since > 0.0 { noise * dying(since, 0.15) } else { 0.0 }).band;
        0.7 * swish + knock + 2.5 * splinters
    })
}

/// In through the teeth, and out more slowly from the chest. Its length is whole blocks of ADPCM.
pub fn breathing() -> Clip {
    const RATE: f64 = 14_000.0;
    let mut tract = [Filter::default(); 2];
    Clip::cycle(RATE, 4.2, 1, |time, noise| {
        let (inward, outward) = (arch(time / 1.5), arch(((time - 1.6) / 2.3).max(0.0).sqrt()));
        let mouth = 620.0 + 520.0 * inward + 130.0 * outward;
        tract[0].tune(mouth, 4.0, RATE);
        tract[1].tune(2.1 * mouth, 6.0, RATE);
        let flow = noise * (0.6 * inward + outward);
        tract[0].step(flow).band + 0.6 * tract[1].step(flow).band
    })
}

/// Sixty beats a minute, each of two thuds, with an upper partial that small speakers can play.
pub fn heartbeat() -> Clip {
    let thud = |since: f64, hertz: f64| {
        let since = since.max(0.0);
        let turns = hertz * (since + 0.02 * (1.0 - dying(since, 0.15)));
        (sine(turns) + 0.4 * sine(2.3 * turns) * dying(since, 0.25)) * arch((since / 0.3).sqrt()) * dying(since, 0.5)
    };
    Clip::cycle(8400.0, 1.0, 0, |time, _| thud(time, 52.0) + 0.7 * thud(time - 0.3, 64.0))
}
