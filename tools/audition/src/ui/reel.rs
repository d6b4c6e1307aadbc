//! Lists every transition, jump and loop seam, the worst first, and plays them.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use dalsegno_author::Message;
use dalsegno_check::Checks;
use dalsegno_media::audio::Audio;
use dalsegno_perform::{Clip, Reel};
use eframe::egui::{self, Panel, RichText, Stroke, Ui, lerp};

use super::names;
use super::shell::Shell;
use super::theme::{self, ACCENT, AMBER, CHOSEN, FAINT, RED, TEXT, faint};
use crate::lock::lock;
use crate::preview;
use crate::scene::Scene;

struct Making {
    thread: JoinHandle<Result<Reel, Vec<Message>>>,
    /// Places that have been tried, and all of them.
    progress: Arc<Mutex<(usize, usize)>>,
}

#[derive(Default)]
pub struct Reeling {
    making: Option<Making>,
    reel: Option<Reel>,
    /// Of the bank that the reel was made from.
    checksum: u32,
    chosen: usize,
    /// Each clip leads on to the next.
    plays_on: bool,
}

impl Reeling {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, checks: &Checks, shell: &mut Shell) {
        if let Some(making) = self.making.take_if(|making| making.thread.is_finished()) {
            let made = making.thread.join().unwrap_or_else(|_| Err(vec![Message::error("the reel", "it failed")]));
            shell.report(made.map(|reel| format!("Clips on the reel: {}", self.reel.insert(reel).clips.len())));
        }
        ui.horizontal(|ui| self.buttons(ui, scene, checks, shell));
        let Some(reel) = &self.reel else {
            ui.label(faint("The reel has a few seconds round every transition, jump and loop seam, the worst first."));
            return;
        };
        let mut wanted = self.list(ui, reel);
        if self.plays_on && lock(&shell.deck).preview.is_empty() {
            wanted = wanted.or(Some(self.chosen + 1));
        }
        match reel.clips.get(self.chosen) {
            Some(clip) => describe(ui, clip, scene, shell),
            None => _ = ui.label(faint("This score has no transitions, jumps or loops.")),
        }
        wanted.inspect(|rank| self.play(*rank, scene, shell));
    }

    fn buttons(&mut self, ui: &mut Ui, scene: &Scene, checks: &Checks, shell: &mut Shell) {
        if let Some(Making { progress, .. }) = &self.making {
            let (done, all) = *lock(progress);
            let words = if all == 0 { "Exploring the score".to_owned() } else { format!("{done} of {all} places") };
            ui.add(egui::ProgressBar::new(done as f32 / all.max(1) as f32).text(words));
            return;
        }
        if ui.button("Make the reel").clicked() {
            let (input, checks, progress) =
                (lock(&shell.deck).input.clone(), checks.clone(), Arc::<Mutex<_>>::default());
            (self.checksum, self.chosen, self.plays_on) = (input.bank().checksum(), 0, false);
            let shared = progress.clone();
            let make =
                move || Reel::make(&input, &checks, &Default::default(), &|done, all| *lock(&shared) = (done, all));
            self.making = Some(Making { thread: std::thread::spawn(make), progress });
        }
        let Some(is_complete) = self.reel.as_ref().map(|reel| reel.is_complete) else { return };
        if ui.toggle_value(&mut self.plays_on, "Play on").on_hover_text("Plays the clips one after another").clicked()
            && self.plays_on
        {
            self.play(self.chosen, scene, shell);
        }
        if self.checksum != scene.bank.checksum() {
            names::label(ui, "The clips play the new build, but are ranked by the old", AMBER);
        } else if !is_complete {
            names::label(ui, "The score could not be explored in full", AMBER);
        }
    }

    /// Gives the rank of the clip that is clicked.
    fn list(&self, ui: &mut Ui, reel: &Reel) -> Option<usize> {
        let mut clicked = None;
        Panel::left("reel").exact_size(290.0).resizable(false).show_separator_line(false).show(ui, |ui| {
            let listed = names::filtered(ui, "clips", reel.clips.iter().enumerate(), |(_, clip)| clip.title());
            ui.spacing_mut().item_spacing.y = 0.0;
            egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, names::ROW, listed.len(), |ui, rows| {
                for &(rank, clip) in &listed[rows] {
                    let noticed = clip.flaws.is_noticed().then_some(RED.gamma_multiply(0.2));
                    let fill = (rank == self.chosen).then_some(CHOSEN).or(noticed);
                    clicked = clicked.or(names::row(ui, &clip.title(), fill).clicked().then_some(rank));
                }
            });
        });
        clicked
    }

    fn play(&mut self, rank: usize, scene: &Scene, shell: &mut Shell) {
        let Some(clip) = self.reel.as_ref().and_then(|reel| reel.clips.get(rank)) else {
            self.plays_on = false;
            return;
        };
        let input = lock(&shell.deck).input.clone();
        let at_the_decks_rate = |samples: Vec<f32>| {
            let channels = (0..2).map(|side| samples.iter().copied().skip(side).step_by(2).collect()).collect();
            preview::render(&Audio { rate: clip.rate.into(), channels, ..Audio::default() }, scene.rate)
        };
        let outcome =
            clip.render(&input).and_then(at_the_decks_rate).map(|samples| shell.play_alone(samples, &clip.title()));
        (self.chosen, self.plays_on) = (rank, self.plays_on && outcome.is_ok());
        shell.report(outcome);
    }
}

fn describe(ui: &mut Ui, clip: &Clip, scene: &Scene, shell: &Shell) {
    names::label(ui, &clip.title(), ACCENT);
    ui.label(faint(clip.summary()));
    ui.horizontal_wrapped(|ui| {
        for (name, figure, weight) in clip.flaws.each() {
            ui.label(RichText::new(format!("{name} {figure}")).color(if weight >= 1.0 { RED } else { FAINT }));
        }
    });
    let (rect, painter) = theme::well(ui, (ui.available_height() - 30.0).min(180.0));
    let (loudest, columns) = (clip.waveform.iter().copied().fold(1e-3, f32::max), clip.waveform.len() as f32);
    for (column, peak) in clip.waveform.iter().enumerate() {
        let (x, half) =
            (lerp(rect.x_range(), (column as f32 + 0.5) / columns), peak / loudest * rect.height() * 0.45 + 0.5);
        painter.vline(x, rect.center().y - half..=rect.center().y + half, Stroke::new(rect.width() / columns, ACCENT));
    }
    painter.vline(lerp(rect.x_range(), clip.turn()), rect.y_range(), Stroke::new(1.5, AMBER));
    let seconds_left = lock(&shell.deck).preview.len() as f32 / 2.0 / scene.rate as f32;
    let played = 1.0 - seconds_left * clip.rate as f32 / (clip.frames.end - clip.frames.start) as f32;
    if seconds_left > 0.0 {
        painter.vline(lerp(rect.x_range(), played), rect.y_range(), Stroke::new(1.0, TEXT));
    }
    names::label(ui, &clip.way(), FAINT);
}
