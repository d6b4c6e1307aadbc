//! Meters, the scope and the spectrum, the engine's load and memory, and who holds each voice.

use std::sync::Arc;

use dalsegno::Loudness;
use dalsegno_format::bank::Profile;
use eframe::egui::{self, Align2, Stroke, Ui, lerp, pos2};
use realfft::{RealFftPlanner, RealToComplex};

use super::names;
use super::shell::{Shell, Tab};
use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, RAISED, RED, caption, gauge};
use crate::deck::SCOPE;
use crate::levels::Strip;
use crate::scene::Scene;

const PS1_MEMORY: usize = 512 << 10;
/// The quietest level that a meter shows, in dB.
const FLOOR: f32 = -60.0;

/// It keeps the transform of its spectrum.
pub struct Mix(Arc<dyn RealToComplex<f32>>);

impl Default for Mix {
    fn default() -> Self {
        Self(RealFftPlanner::new().plan_fft_forward(SCOPE))
    }
}

fn decibels(gain: f32) -> f32 {
    crate::levels::decibels(gain.max(1e-6))
}

fn share(gain: f32) -> f32 {
    (1.0 - decibels(gain) / FLOOR).clamp(0.0, 1.0)
}

impl Mix {
    pub fn show(&self, ui: &mut Ui, scene: &Scene, heard: &[f32], shell: &mut Shell) {
        ui.spacing_mut().item_spacing.y = 3.0;
        theme::heading(ui, "Mix");
        egui::ScrollArea::vertical().id_salt("meters").max_height(7.0 * 19.0 - 3.0).show(ui, |ui| {
            for Strip { name, meter, .. } in &scene.levels.strips {
                let [peak, rms] = [meter.peak, meter.rms].map(|[left, right]| left.max(right));
                let figure = match (share(peak) > 0.0, meter.reduction >= 0.1) {
                    (true, true) => format!("reduced {:.1}, {:.0} dB", meter.reduction, decibels(peak)),
                    (true, false) => format!("{:.0} dB", decibels(peak)),
                    (false, _) => String::new(),
                };
                let (rect, painter) = gauge(ui, share(rms), CHOSEN, name, &figure);
                if share(peak) > 0.0 {
                    let colour = if peak >= 1.0 { RED } else { ACCENT };
                    let line = rect.left()..=lerp(rect.x_range(), share(peak));
                    painter.hline(line, rect.bottom() - 1.0, Stroke::new(2.0, colour));
                }
            }
        });
        scene.loudness.inspect(|it| loudness(ui, it));
        ui.add_space(3.0);
        scope(ui, heard);
        self.spectrum(ui, scene, heard);
        theme::heading(ui, "Engine");
        gauge(ui, scene.load, CHOSEN, "Render load", &format!("{:.1}%", scene.load * 100.0));
        let bytes = scene.bank.resident_length() + scene.bank.decoded_length() as usize;
        let kibibytes = bytes.div_ceil(1024);
        match scene.bank.about.profile {
            Profile::Ps1 => {
                gauge(ui, bytes as f32 / PS1_MEMORY as f32, CHOSEN, "Sample memory", &format!("{kibibytes} of 512 KiB"))
            }
            Profile::Modern => gauge(ui, 0.0, CHOSEN, "Sample memory", &format!("{kibibytes} KiB")),
        };
        let counts = scene.counts;
        let figure = format!("{} of {}, {} unheard", counts.audible, counts.limit, counts.unheard);
        gauge(ui, counts.audible as f32 / counts.limit.max(1) as f32, CHOSEN, "Voices", &figure);
        Self::voices(ui, scene, shell);
    }

    fn spectrum(&self, ui: &mut Ui, scene: &Scene, heard: &[f32]) {
        let hann = |at: usize| 1.0 - (std::f32::consts::TAU * at as f32 / SCOPE as f32).cos();
        let mut windowed: Vec<_> = heard.iter().enumerate().map(|(at, sample)| sample * hann(at)).collect();
        let mut bins = self.0.make_output_vec();
        _ = self.0.process(&mut windowed, &mut bins);
        let (rect, painter) = theme::well(ui, 72.0);
        // Ten octaves from 20 Hz.
        let bin_at = |column: usize| {
            (20.0 * (10.0 * column as f32 / rect.width()).exp2() * SCOPE as f32 / scene.rate as f32) as usize
        };
        for column in (0..rect.width() as usize).step_by(2) {
            let band = bins.iter().take(bin_at(column + 2) + 1).skip(bin_at(column));
            let level = decibels(band.map(|bin| bin.norm()).fold(0.0, f32::max) * 2.0 / SCOPE as f32);
            let top = lerp(rect.y_range(), (level / -90.0).clamp(0.0, 1.0));
            painter.vline(rect.left() + column as f32, top..=rect.bottom(), Stroke::new(2.0, CHOSEN));
        }
        for (hz, text) in [(100.0_f32, "100"), (1000.0, "1k"), (10_000.0, "10k")] {
            caption(
                &painter,
                pos2(lerp(rect.x_range(), (hz / 20.0).log2() / 10.0), rect.top() + 1.0),
                Align2::CENTER_TOP,
                text,
                FAINT,
            );
        }
    }

    fn voices(ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        let (text, colour) = match scene.last_steal.as_ref().filter(|entry| scene.glow(Some(&entry.frame), 4.0) > 0.0) {
            Some(entry) => (format!("Just now: {}", entry.text), AMBER),
            None => ("No steals or refusals just now".to_owned(), FAINT),
        };
        let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 14.0), egui::Sense::hover());
        names::paint(ui.painter(), rect.left_center(), Align2::LEFT_CENTER, &text, rect.width(), colour);
        theme::named(response, egui::Role::Label, text);
        let (voices, height) = (&scene.levels.voices, (ui.available_height() / 19.0).floor() * 19.0 - 3.0);
        let area = egui::ScrollArea::vertical().id_salt("voices").max_height(height).min_scrolled_height(16.0);
        area.auto_shrink(false).show_rows(ui, 16.0, voices.len(), |ui, rows| {
            for voice in &voices[rows] {
                let colour = if voice.state.is_empty() { CHOSEN } else { RAISED };
                let (rect, _) = gauge(ui, share(voice.loudness), colour, &voice.holder, voice.state);
                let response = ui.interact(rect, ui.scope_id().with(voice.serial), egui::Sense::click());
                let response = theme::named(response, egui::Role::Button, format!("Voice: {}", voice.holder));
                if response.on_hover_text(format!("{}\nClick to see why it is this loud", voice.sample)).clicked() {
                    (shell.tab, shell.voice, shell.cursor) = (Tab::Profiler, Some(voice.serial), None);
                }
            }
        });
    }
}

/// The bar is the last three seconds.
fn loudness(ui: &mut Ui, loudness: &Loudness) {
    let figure = |level: f32| if level > -100.0 { format!("{level:.1}") } else { "-".to_owned() };
    let text = format!("{} LUFS, {} dBTP", figure(loudness.integrated), figure(loudness.true_peak));
    let colour = if loudness.true_peak > 0.0 { RED } else { CHOSEN };
    gauge(ui, (1.0 - loudness.short_term / FLOOR).clamp(0.0, 1.0), colour, "Output", &text);
}

fn scope(ui: &mut Ui, heard: &[f32]) {
    const SHOWN: usize = 1024;
    let (rect, painter) = theme::well(ui, 52.0);
    // Starting on a rising zero keeps a steady tone still.
    let start = (2 * SHOWN..3 * SHOWN).find(|at| heard[at - 1] < 0.0 && heard[*at] >= 0.0).unwrap_or(2 * SHOWN);
    let point = |at: usize| {
        let height = (heard[start + at] * 1.5).clamp(-1.0, 1.0) * rect.height() / 2.0;
        pos2(lerp(rect.x_range(), at as f32 / SHOWN as f32), rect.center().y - height)
    };
    painter.line((0..SHOWN).step_by(3).map(point).collect(), Stroke::new(1.0, ACCENT));
}
