//! What an effect does, as a curve: by frequency, by level or in time.

use std::f32::consts::PI;

use dalsegno_format::bank::{Effect, EffectKind};
use eframe::egui::{self, Align2, Color32, Painter, Rect, Sense, Stroke, Ui, lerp, pos2, remap_clamp, vec2};
use realfft::num_complex::Complex32;

use crate::levels::decibels;
use crate::ui::scale::{Scale, hertz, level};
use crate::ui::theme::{self, ACCENT, FAINT, RAISED, TEXT, caption};

/// The dB above and below the middle of a filter's plot.
const REACH: f32 = 24.0;

/// Each effect of a chain, with its values.
type Chain = [(EffectKind, Vec<f32>)];

/// A filter's gain at a frequency, in dB, as the mixer's state-variable filter has it. Other effects have none.
fn response(kind: EffectKind, values: &[f32], hz: f32, rate: u32) -> Option<f32> {
    let warped = |hz: f32| (PI * (hz / rate as f32).min(0.49)).tan();
    let (k, a) = (1.0 / values.get(1)?, 10_f32.powf(values.get(2).unwrap_or(&0.0) / 40.0));
    let (shift, k, [input, band, low]) = match kind {
        EffectKind::Lowpass => (1.0, k, [0.0, 0.0, 1.0]),
        EffectKind::Highpass => (1.0, k, [1.0, -k, -1.0]),
        EffectKind::Bell => (1.0, k / a, [1.0, k * (a - 1.0 / a), 0.0]),
        EffectKind::Lowshelf => (1.0 / a.sqrt(), k, [1.0, k * (a - 1.0), a * a - 1.0]),
        EffectKind::Highshelf => (a.sqrt(), k, [a * a, k * (1.0 - a) * a, 1.0 - a * a]),
        _ => return None,
    };
    let s = Complex32::new(0.0, warped(hz) / (warped(values[0]) * shift));
    Some(decibels((input + (band * s + low) / (s * s + k * s + 1.0)).norm()))
}

/// Draws a function of 0 to 1, whose values of 0 to 1 fill the height.
fn trace(painter: &Painter, rect: Rect, colour: Color32, height: impl Fn(f32) -> f32) {
    let point = |x: f32| pos2(lerp(rect.x_range(), x), lerp(rect.bottom()..=rect.top(), height(x).clamp(-0.2, 1.2)));
    let count = rect.width() as usize / 2;
    painter.line((0..=count).map(|at| point(at as f32 / count as f32)).collect(), Stroke::new(1.5, colour));
}

/// Draws the effect at a place in a chain. Gives the frequency and the gain that a filter's point has been dragged to.
pub fn show(ui: &mut Ui, name: &str, effect: &Effect, (chain, at): (&Chain, usize), rate: u32) -> Option<[f32; 2]> {
    let (kind, values) = (effect.kind, &chain[at].1[..]);
    if response(kind, values, 1000.0, rate).is_some() {
        return filter(ui, name, (chain, at), rate);
    } else if matches!(kind, EffectKind::Ps1Reverb(_)) {
        return None;
    }
    let (rect, painter) = theme::well(ui, 56.0);
    let (plot, gain) = (rect.shrink(3.0), |decibels: f32| 10_f32.powf(decibels / 20.0));
    let note = |text: String, corner: Align2| {
        _ = caption(&painter, corner.pos_in_rect(&plot.shrink(1.0)), corner, text, FAINT)
    };
    match (kind, values) {
        (EffectKind::Compressor, &[threshold, ratio, _, _, knee, makeup]) => {
            trace(&painter, plot, RAISED, |x| x);
            trace(&painter, plot, ACCENT, |x| {
                let over = (60.0 * (x - 1.0) - threshold + knee / 2.0).max(0.0);
                let bent = over.min(knee);
                x + (makeup - (1.0 - 1.0 / ratio) * (bent * bent / (2.0 * knee).max(1e-6) + over - bent)) / 60.0
            });
            note("in, -60 to 0 dB".to_owned(), Align2::RIGHT_BOTTOM);
        }
        (EffectKind::Distortion, &[drive, out, mix]) => {
            trace(&painter, plot, RAISED, |x| x);
            trace(&painter, plot, ACCENT, |x| {
                let (dry, driven) = (2.0 * x - 1.0, (2.0 * x - 1.0) * gain(drive));
                (lerp(dry..=gain(out) * driven / driven.hypot(1.0), mix) + 1.0) / 2.0
            });
        }
        (EffectKind::Delay, &[time, _, feedback, mix]) => {
            for echo in 0..10 {
                let height = if echo == 0 { 1.0 - mix } else { mix * feedback.powi(echo - 1) };
                let top = remap_clamp(decibels(height.max(1e-6)), -60.0..=0.0, plot.bottom()..=plot.top());
                let stroke = Stroke::new(3.0, if echo == 0 { FAINT } else { ACCENT });
                painter.vline(plot.left() + 4.0 + echo as f32 * plot.width() / 13.0, top..=plot.bottom(), stroke);
            }
            note(format!("{:.0} ms", time * 1000.0), Align2::RIGHT_TOP);
        }
        (EffectKind::Reverb, &[decay, _, _, predelay, ..]) => {
            let length = ((decay + predelay) / 4.0).ceil() * 4.0;
            trace(&painter, plot, ACCENT, |x| {
                if x * length < predelay { 0.0 } else { (1.0 - (x * length - predelay) / decay).max(0.0) }
            });
            note(format!("60 dB by {length} s"), Align2::RIGHT_TOP);
        }
        _ => {
            let (response, samples) = effect.response.as_ref().and_then(|it| Some((it, it.channels.first()?)))?;
            let near = |x: f32| samples.iter().skip((x * samples.len() as f32) as usize).take(256);
            trace(&painter, plot, ACCENT, |x| {
                (1.0 + decibels(near(x).fold(1e-6, |peak, it| it.abs().max(peak))) / 80.0).max(0.0)
            });
            note(format!("{:.1} s", samples.len() as f32 / response.rate as f32), Align2::RIGHT_TOP);
        }
    }
    None
}

/// One filter, over the sum of all the chain's.
fn filter(ui: &mut Ui, name: &str, (chain, at): (&Chain, usize), rate: u32) -> Option<[f32; 2]> {
    let ((rect, painter), (kind, values), axis) = (theme::well(ui, 76.0), &chain[at], Scale::HERTZ);
    let x_of = |hz: f32| lerp(rect.x_range(), axis.share(hz));
    let hz_of = |share: f32| axis.travel[0] * (axis.travel[1] / axis.travel[0]).powf(share);
    let own = |hz: f32| response(*kind, values, hz, rate).unwrap_or(0.0);
    painter.hline(rect.x_range(), rect.center().y, Stroke::new(1.0, RAISED));
    for hz in [100.0, 1000.0, 10_000.0] {
        painter.vline(x_of(hz), rect.y_range(), Stroke::new(1.0, RAISED));
        caption(&painter, pos2(x_of(hz) + 3.0, rect.bottom()), Align2::LEFT_BOTTOM, hertz(hz), FAINT);
    }
    let sum = |hz: f32| chain.iter().filter_map(|(kind, values)| response(*kind, values, hz, rate)).sum::<f32>();
    trace(&painter, rect, FAINT.gamma_multiply(0.5), |x| 0.5 + sum(hz_of(x)) / REACH / 2.0);
    trace(&painter, rect, ACCENT, |x| 0.5 + own(hz_of(x)) / REACH / 2.0);

    let plot = ui.interact(rect, ui.scope_id().with((name, "plot")), Sense::hover());
    let probe = plot.hover_pos().map(|pointer| axis.value((pointer.x - rect.left()) / rect.width()));
    let reading = |hz: f32| format!("{} dB at {}", level(own(hz)), axis.show(hz));
    probe.inspect(|hz| _ = caption(&painter, rect.left_top() + vec2(4.0, 2.0), Align2::LEFT_TOP, reading(*hz), TEXT));
    theme::named(plot, egui::Role::Label, format!("{name}: {}", reading(probe.unwrap_or(1000.0))));

    let y = remap_clamp(values.get(2).copied().unwrap_or(0.0), -REACH..=REACH, rect.bottom()..=rect.top());
    let from = pos2(x_of(values[0]), y);
    let to = theme::handle(ui, from, &format!("Point of {name}"), vec2(2.0, rect.height() / REACH / 4.0)).1?;
    let gain = Scale::GAIN.round(remap_clamp(to.y, rect.bottom()..=rect.top(), -REACH..=REACH));
    let hz = if to.x == from.x { values[0] } else { axis.value((to.x - rect.left()) / rect.width()) };
    Some([hz, gain])
}
