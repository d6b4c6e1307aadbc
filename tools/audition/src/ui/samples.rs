//! Looks at one sample, and plays its loop seam or its two codecs.

use dalsegno_format::bank::{Codec, Sample};
use dalsegno_media::audio::Audio;
use eframe::egui::{self, Align2, Panel, Stroke, Ui, lerp, pos2, vec2};

use super::names;
use super::shell::Shell;
use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, caption, faint};
use crate::preview::{self, Excerpt};
use crate::scene::Scene;

/// Frames drawn on each side of a seam.
const NEAR_SEAM: usize = 200;

#[derive(Default)]
pub struct Choice {
    index: usize,
    /// The frames around the seam, and the bank that they were read from.
    seam: (Vec<f32>, Option<u32>),
}

impl Choice {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        let samples = &scene.bank.samples;
        let Some(sample) = samples.get(self.index).or(samples.first()) else {
            ui.label(faint("This bank has no samples."));
            return;
        };
        Panel::left("samples").exact_size(230.0).resizable(false).show_separator_line(false).show(ui, |ui| {
            let listed = names::filtered(ui, "samples", samples, |sample| sample.name.clone());
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, names::ROW, listed.len(), |ui, rows| {
                for other in &listed[rows] {
                    // One file may be in the bank twice, with its loop and without.
                    let title = format!("{}{}", other.name, if other.looped.is_some() { " (loop)" } else { "" });
                    if names::row(ui, &title, std::ptr::eq(*other, sample).then_some(CHOSEN)).clicked() {
                        *self = Self { index: samples.element_offset(other).unwrap_or(0), ..Self::default() };
                    }
                }
            });
        });
        let codec = match sample.codec {
            Codec::Pcm16 if scene.bank.is_packed(sample) => "Vorbis, decoded at load",
            Codec::Pcm16 => "16-bit",
            Codec::Adpcm(_) => "ADPCM",
            Codec::Stream(_) => "streamed",
        };
        let (seconds, size) =
            (f64::from(sample.frames) / sample.rate, (sample.bytes.end - sample.bytes.start).div_ceil(1024));
        let sides = if sample.channels == 1 { "mono" } else { "stereo" };
        names::label(ui, &sample.name, ACCENT);
        ui.label(faint(format!("{codec}, {sides}, {:.0} Hz, {seconds:.2} s, {size} KiB", sample.rate)));
        ui.horizontal(|ui| {
            for (text, as_adpcm, excerpt) in [
                ("PCM", false, Excerpt::From(0.0)),
                ("ADPCM", true, Excerpt::From(0.0)),
                ("Seam in PCM", false, Excerpt::Seam),
                ("Seam in ADPCM", true, Excerpt::Seam),
            ] {
                if ui.button(text).on_hover_text("Holds the take and plays this alone").clicked() {
                    Self::hear(scene, sample, as_adpcm, excerpt, shell);
                }
            }
        });
        self.draw_sample(ui, scene, sample, shell);
    }

    fn hear(scene: &Scene, sample: &Sample, as_adpcm: bool, excerpt: Excerpt, shell: &mut Shell) {
        let audio = preview::in_codec(&scene.bank, sample, &shell.folder, as_adpcm).map_err(|message| vec![message]);
        let outcome = audio
            .and_then(|audio| preview::render(&preview::excerpt(&audio, excerpt), scene.rate))
            .map(|samples| shell.play_alone(samples, &sample.name));
        shell.report(outcome);
    }

    fn draw_sample(&mut self, ui: &mut Ui, scene: &Scene, sample: &Sample, shell: &mut Shell) {
        if self.seam.1 != Some(scene.bank.checksum()) {
            let audio: Audio = preview::as_stored(&scene.bank, sample, &shell.folder).unwrap_or_default();
            let around = preview::excerpt(&audio, Excerpt::Seam).channels.into_iter().next().unwrap_or_default();
            let near = around.iter().skip((around.len() / 2).saturating_sub(NEAR_SEAM)).take(2 * NEAR_SEAM);
            self.seam = (near.copied().collect(), Some(scene.bank.checksum()));
        }
        let height = (ui.available_height() - 6.0) / 2.0;
        let (rect, painter) = theme::well(ui, height);
        let wave = theme::named(
            ui.interact(rect, ui.scope_id().with("wave"), egui::Sense::click()),
            egui::Role::Button,
            "Waveform",
        );
        if let Some(pointer) = wave.hover_pos() {
            painter.vline(pointer.x, rect.y_range(), Stroke::new(1.0, FAINT));
        }
        if let Some(pointer) = wave.interact_pointer_pos().filter(|_| wave.clicked()) {
            let seconds = f64::from((pointer.x - rect.left()) / rect.width()) * f64::from(sample.frames) / sample.rate;
            Self::hear(scene, sample, matches!(sample.codec, Codec::Adpcm(_)), Excerpt::From(seconds), shell);
        }
        let x_of = |frame: u32| lerp(rect.x_range(), frame as f32 / sample.frames.max(1) as f32);
        if let Some(looped) = &sample.looped {
            painter.rect_filled(
                rect.with_min_x(x_of(looped.start)).with_max_x(x_of(looped.end)),
                0.0,
                CHOSEN.gamma_multiply(0.35),
            );
            caption(
                &painter,
                rect.right_top() + vec2(-4.0, 3.0),
                Align2::RIGHT_TOP,
                format!("loop {} to {}", looped.start, looped.end),
                FAINT,
            );
        }
        let frame_at = |column: usize| f64::from(sample.frames) * column as f64 / f64::from(rect.width());
        let outline = shell.outlines.of(&scene.bank, sample, &shell.folder);
        for column in 0..rect.width() as usize {
            let peak = outline.peak(frame_at(column), frame_at(column + 1));
            let half = (peak * (rect.height() / 2.0 - 16.0)).max(0.5);
            painter.vline(
                rect.left() + column as f32,
                rect.center().y - half..=rect.center().y + half,
                Stroke::new(1.0, ACCENT),
            );
        }
        let ((rect, painter), seam) = (theme::well(ui, height), &self.seam.0);
        let scale = (rect.height() / 2.0 - 16.0) / seam.iter().fold(1e-4, |peak, sample| sample.abs().max(peak));
        let point = |(at, sample): (usize, &f32)| {
            pos2(lerp(rect.x_range(), at as f32 / seam.len() as f32), rect.center().y - sample * scale)
        };
        painter.vline(rect.center().x, rect.y_range(), Stroke::new(1.0, AMBER));
        painter.line(seam.iter().enumerate().map(point).collect(), Stroke::new(1.5, ACCENT));
        let words = if sample.looped.is_some() { "the loop's seam" } else { "the seam, if all of it repeats" };
        caption(&painter, rect.center_top() + vec2(6.0, 3.0), Align2::LEFT_TOP, words, AMBER);
    }
}
