//! One file's audio, from what was read to the bytes to write.

use std::io::Cursor;

use dalsegno_format::adpcm::{BLOCK_BYTES, BLOCK_FRAMES};
use dalsegno_media::audio::{self, Audio, Depth, Dither, MAX_SAMPLES};
use dalsegno_media::looper::{self, Smoothing};
use dalsegno_media::ps1::{self, Fit, Layout, Packed, vag};
use dalsegno_media::resample::resample;

use super::chain::{self, Chain};
use super::{Figures, Format, Loop, Settings, level};

/// The bytes in a chunk of a VAGi file: one sector of a disc.
const INTERLEAVE: u32 = 2048;

/// The most that a rate may change by, which bounds the resampler's kernel.
const MAX_RATIO: f64 = 1024.0;

/// The highest rate that the console plays.
const CONSOLE_RATE: f64 = 176_389.0;

/// Vorbis's, as in a project.
const QUALITY: f64 = 4.0;

/// A seam above this many dB gets a warning.
const AUDIBLE_SEAM: f64 = -30.0;

pub(super) struct Converted {
    pub bytes: Vec<u8>,
    pub figures: Figures,
    /// Of the seam, if one was asked for and there is a loop.
    pub picture: Option<String>,
}

/// `name` goes in a VAG's header and above a picture.
pub(super) fn convert(
    name: &str,
    audio: Audio,
    to: Format,
    settings: &Settings,
    chain: &Chain,
    warn: &mut dyn FnMut(String),
) -> Result<Converted, String> {
    if audio.frames() == 0 {
        return Err("this file holds no audio".into());
    }
    let to = if to == Format::Vag && settings.channels == Some(2) { Format::Vagi } else { to };
    let mut audio = arrange_channels(audio, to, settings.channels, warn);
    audio.root = settings.root.or(audio.root);
    place_loop(&mut audio, settings, warn)?;
    // Fitting may move the loop, and a click with it, so the seam is measured before as well as after.
    let own_seam = looper::seam(&audio);
    let draw =
        |title: &str, audio: &Audio| settings.pictures.filter(|&on| on).and_then(|_| looper::picture(title, audio));
    let own_picture = draw(&format!("{name}, before conversion"), &audio);
    if let Some(seam) = own_seam.filter(|&seam| seam > AUDIBLE_SEAM) {
        warn(format!("its loop has a click of {seam:.0} dB; use --crossfade or --loop auto"));
    }
    let loop_tuning = looper::tuning(&audio);
    let loop_seconds = audio.looped.as_ref().map(|looped| looped.len() as f64 / audio.rate);

    let rate = settings.rate.map_or(audio.rate, f64::from);
    let chunk = settings.interleave.unwrap_or(INTERLEAVE) as usize / BLOCK_BYTES;
    let layout = if to == Format::Vagi { Layout::Stream(chunk) } else { Layout::Voice };
    let unrolled_to = BLOCK_FRAMES * if to == Format::Vagi { chunk } else { 1 };
    check_size(&audio, rate, (to.is_adpcm() && settings.fit == Some(Fit::Unroll)).then_some(unrolled_to))?;
    // Effects and levels work at the final rate. Otherwise fitting an ADPCM loop changes the rate in the same pass.
    let sets_level = settings.loudness.or(settings.peak).or(settings.limit).or(settings.ceiling).is_some();
    if !to.is_adpcm() || sets_level || !chain.is_empty() || audio.looped.is_none() {
        audio = resample(audio, rate);
    }
    if !chain.is_empty() {
        chain.apply(&mut audio)?;
    }
    set_level(&mut audio, settings, warn)?;
    // Vorbis works in floating point.
    let bits = if to == Format::Ogg { 32 } else { settings.bits.filter(|_| !to.is_adpcm()).unwrap_or(16) };
    let peak = level::peak(&audio);
    if peak > 1.0 && bits < 32 {
        warn(format!("its peak is {:.2} dB over full scale, and clips; use --limit or --peak", 20.0 * peak.log10()));
    }
    let dithered = (settings.dither == Some(true) && bits < 32).then(|| {
        let (mut dithered, mut dither) = (audio.clone(), Dither::new(bits));
        dithered.channels.iter_mut().for_each(|channel| dither.add(channel));
        dithered
    });
    let stored = dithered.as_ref().unwrap_or(&audio);

    let (bytes, heard, snr, lead_in) = if !to.is_adpcm() {
        let bytes = match to {
            Format::Ogg => ogg(stored, settings.quality.unwrap_or(QUALITY))?,
            Format::Flac => audio::write_flac(stored, bits)?,
            _ => wav(stored, bits)?,
        };
        let heard = audio::decode("", &bytes, &mut Vec::new()).map_err(|error| error.text.clone())?;
        let snr = signal_to_noise(&audio, &heard);
        (bytes, heard, snr, 0)
    } else {
        let (effort, decoder) = (settings.effort.unwrap_or_default(), settings.decoder.unwrap_or_default());
        let options = ps1::Options { effort, decoder, rate: Some(rate), fit: settings.fit.unwrap_or_default(), layout };
        let packed = ps1::pack(stored, &options);
        if packed.rate > CONSOLE_RATE {
            warn(format!("the console cannot play {:.0} Hz; use --rate", packed.rate));
        }
        let (bytes, silence) = match layout {
            Layout::Stream(chunk) => (vag::write_stream(name, &packed, chunk), 0),
            _ => (vag::write_voice(name, &packed), BLOCK_FRAMES),
        };
        (bytes, second_pass(&packed, decoder, silence), packed.snr, silence + packed.lead_in as usize)
    };

    // How far the new loop is from lasting a whole number of the old one's passes.
    let passes = heard.looped.as_ref().zip(loop_seconds).map(|(new, old)| new.len() as f64 / heard.rate / old);
    let seam = looper::seam(&heard);
    if let Some(seam) = seam.filter(|&seam| to == Format::Ogg && seam > AUDIBLE_SEAM && own_seam <= Some(AUDIBLE_SEAM))
    {
        warn(format!("Vorbis gives its loop a click of {seam:.0} dB; raise --quality, or have a project encode it"));
    }
    let (seam, picture) = if own_seam > seam { (own_seam, own_picture) } else { (seam, draw(name, &heard)) };
    let figures = Figures {
        bytes: bytes.len() as u64,
        rate: heard.rate as u32,
        channels: heard.channels.len(),
        frames: heard.frames(),
        lead_in,
        looped: heard.looped.as_ref().map(|looped| [looped.start, looped.end]),
        root: audio.root,
        snr: snr.map(tidy),
        seam: seam.map(tidy),
        cents: passes.map(|passes| tidy(1200.0 * (passes.round().max(1.0) / passes).log2())),
        loop_cents: loop_tuning.map(tidy),
    };
    Ok(Converted { bytes, figures, picture })
}

/// To a thousandth, and never a negative zero.
fn tidy(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0 + 0.0
}

fn arrange_channels(audio: Audio, to: Format, channels: Option<u8>, warn: &mut dyn FnMut(String)) -> Audio {
    match channels {
        Some(1) => audio.into_mono(),
        Some(_) => {
            let mut audio = audio.into_stereo_or_mono();
            audio.channels.resize(2, audio.channels[0].clone());
            audio
        }
        None if to == Format::Vag && audio.channels.len() > 1 => {
            warn("a VAG has one channel, so this was mixed down; say --channels 1, or --to vagi to keep them".into());
            audio.into_mono()
        }
        None => audio,
    }
}

/// Trims it too: after a loop in the input's frames is placed, and before one is searched for.
fn place_loop(audio: &mut Audio, settings: &Settings, warn: &mut dyn FnMut(String)) -> Result<(), String> {
    let (wanted, frames) = (settings.looped.unwrap_or(Loop::Own), audio.frames());
    match wanted {
        Loop::Own => {}
        Loop::Frames(start, end) if end <= frames => audio.looped = Some(start..end),
        Loop::Frames(_, end) => return Err(format!("the loop ends at frame {end}, but it has only {frames} frames")),
        Loop::None | Loop::Auto | Loop::Whole => audio.looped = None,
    }
    if settings.trim.is_some_and(|threshold| !level::trim(audio, threshold)) {
        warn("all of it is below the level to trim at, so none was trimmed".into());
    }
    let crossfade = settings.crossfade.map(Smoothing::Crossfade);
    let smoothings: Vec<_> = crossfade.into_iter().chain(settings.rotations.map(Smoothing::Rotations)).collect();
    match wanted {
        Loop::Whole => audio.looped = Some(0..audio.frames()),
        Loop::Auto if smoothings.is_empty() => _ = looper::auto(audio),
        Loop::Auto => audio.looped = looper::find(audio),
        _ => {}
    }
    if audio.looped.is_none() && wanted == Loop::Auto {
        return Err("no loop can be found here: it is too short or too quiet".into());
    } else if audio.looped.is_none() && !smoothings.is_empty() {
        warn("it has no loop to smooth; use --loop".into());
    }
    smoothings.into_iter().for_each(|smoothing| looper::smooth(audio, smoothing));
    Ok(())
}

/// Refuses what would grow too large, by its rate or by unrolling its loop to a multiple of so many frames.
fn check_size(audio: &Audio, rate: f64, unrolled_to: Option<usize>) -> Result<(), String> {
    let ratio = rate / audio.rate;
    if !(1.0 / MAX_RATIO..=MAX_RATIO).contains(&ratio) || rate < 1.0 {
        return Err(format!("its rate of {} Hz cannot be converted to {rate:.0} Hz", audio.rate));
    }
    let unrolled = audio.looped.as_ref().zip(unrolled_to.filter(|_| ratio == 1.0)).and_then(|(looped, unit)| {
        (1..).map(|passes| passes * looped.len()).find(|length| length.is_multiple_of(unit))
    });
    match (audio.frames() as f64 * ratio + unrolled.unwrap_or(0) as f64) * audio.channels.len() as f64 {
        samples if samples > MAX_SAMPLES as f64 => Err(format!("it would exceed the limit of {MAX_SAMPLES} samples")),
        _ => Ok(()),
    }
}

fn set_level(audio: &mut Audio, settings: &Settings, warn: &mut dyn FnMut(String)) -> Result<(), String> {
    let limit = |audio: &mut Audio| {
        settings.limit.inspect(|ceiling| level::limit(audio, *ceiling));
        settings.ceiling.map_or(Ok(()), |ceiling| chain::limit_true_peak(audio, ceiling))
    };
    let limiters = settings.limit.or(settings.ceiling).map(|_| &limit as &level::Limiters);
    let is_measured = match settings.loudness {
        Some(target) => level::normalise_loudness(audio, target, limiters)?,
        None => settings.peak.is_none_or(|peak| level::normalise_peak(audio, peak)),
    };
    if !is_measured {
        warn("it is too quiet to measure, so its level was left alone".into());
    }
    let Some(target) = settings.loudness.filter(|_| is_measured) else { return limit(audio) };
    if let Some(reached) = limiters.and_then(|_| level::loudness(audio)).filter(|reached| target - reached > 0.5) {
        warn(format!("under the limiter it reaches only {reached:.1} LUFS"));
    }
    Ok(())
}

fn wav(audio: &Audio, bits: u8) -> Result<Vec<u8>, String> {
    let depth = match bits {
        16 => Depth::Int16,
        24 => Depth::Int24,
        _ => Depth::Float,
    };
    let mut bytes = Cursor::new(Vec::new());
    audio::write_wav(&mut bytes, audio, depth).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}

fn ogg(audio: &Audio, quality: f64) -> Result<Vec<u8>, String> {
    audio::write_ogg(&audio.channels, audio.rate.round() as u32, quality as f32, &audio::tags_of_loop(audio))
}

fn signal_to_noise(clean: &Audio, stored: &Audio) -> Option<f64> {
    let pairs = clean.channels.iter().flatten().zip(stored.channels.iter().flatten());
    let square = |x: f32| f64::from(x).powi(2);
    let (signal, noise) = pairs.fold((0.0, 0.0), |(s, n), (&a, &b)| (s + square(a), n + square(a - b)));
    Some(10.0 * f64::log10(signal / noise)).filter(|ratio| ratio.is_finite())
}

/// What the console plays after `silence`, with the loop as it sounds the second time round.
fn second_pass(packed: &Packed, decoder: ps1::Decoder, silence: usize) -> Audio {
    let looped = packed.looped.as_ref().map(|looped| looped.start as usize..looped.end as usize);
    let play = |blocks| {
        let mut history = [0, 0];
        let mut samples = decoder.decode(blocks, &mut history);
        if let Some(looped) = &looped {
            let pass: &[_] = &blocks[looped.start / BLOCK_FRAMES..];
            samples[looped.clone()].copy_from_slice(&decoder.decode(pass, &mut history));
        }
        std::iter::repeat_n(0, silence).chain(samples).map(|sample| f32::from(sample) / 32768.0).collect()
    };
    let channels = packed.channels().map(play).collect();
    let looped = looped.map(|looped| looped.start + silence..looped.end + silence);
    Audio { rate: packed.rate.round(), channels, looped, root: None, speakers: None }
}
