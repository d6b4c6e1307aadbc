//! Pads for sounds and lines of dialogue, beside the settings and local registers of the chosen one.

use std::collections::HashMap;

use dalsegno_format::bank::{DialogueLine, Index, Kind, Sound};
use dalsegno_format::command::{Command, Handle, Subject};
use dalsegno_format::name::{Name, NameId};
use eframe::egui::{self, Align, Align2, Layout, Panel, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::map::Map;
use super::shell::Shell;
use super::theme::{self, ACCENT, CHOSEN, FAINT, RAISED, TEXT, faint};
use super::{names, registers, sound};
use crate::lock::lock;
use crate::scene::Scene;
use crate::usage::Usage;

/// Pads number their sounds from here, clear of a game's and of those that a timeline names.
const FIRST_HANDLE: u64 = 1 << 61;
/// The least size of a pad.
const PAD: Vec2 = vec2(118.0, 36.0);

#[derive(Default)]
pub struct Pads {
    /// The sound whose registers are shown.
    chosen: Option<Name>,
    map: Map,
    /// What the sliders of local registers were last set to, which each new sound is given.
    locals: HashMap<NameId, u8>,
    played: u64,
}

/// The choice of the voice's language and of the text's.
fn languages(ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
    let dialogue = &scene.bank.dialogue;
    let Some(first) = dialogue.languages.first() else { return };
    let named = |id| dialogue.languages.iter().find(|language| language.id() == id).unwrap_or(first);
    let before = scene.languages.map_or([first; 2], |chosen| chosen.map(named));
    let mut chosen = before;
    ui.horizontal(|ui| {
        for (at, (title, languages)) in
            [("Voice", dialogue.spoken()), ("Text", &dialogue.languages[..])].into_iter().enumerate()
        {
            let all = || languages.iter().map(|language| language.to_string()).collect();
            if dialogue.languages.len() > 4 {
                let title = format!("{title}: {}", chosen[at]);
                chosen[at] =
                    names::menu(ui, &title, !languages.is_empty(), all).map_or(chosen[at], |index| &languages[index]);
                continue;
            }
            ui.label(faint(title));
            for language in languages {
                let button = ui.selectable_value(&mut chosen[at], language, language.text());
                theme::named(button, egui::Role::Button, format!("{title} in {language}"));
            }
        }
    });
    if chosen != before {
        // As a line, so that the voice's bank is loaded for it.
        let [voice, text] = chosen;
        let outcome = lock(&shell.link).obey(&format!("language \"{voice}\" text \"{text}\""));
        shell.report(outcome.map(|()| format!("Lines are now spoken in {voice} and shown in {text}")));
    }
}

impl Pads {
    /// The emitter or sound whose local registers are shown.
    pub fn focus(&self) -> NameId {
        self.map.emitter.or(self.chosen.as_ref().map(Name::id)).unwrap_or_default()
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, usage: &Usage, shell: &mut Shell) {
        let bank = &scene.bank;
        if self.chosen.as_ref().is_none_or(|name| bank.find(Kind::Sound, name.id()).is_none()) {
            self.chosen = bank.sounds.first().map(|sound| sound.name.clone());
        }
        let chosen =
            self.chosen.as_ref().and_then(|name| bank.find(Kind::Sound, name.id())).map(|it| &bank.sounds[it as usize]);
        let frame = |left, top| egui::Frame::new().inner_margin(egui::Margin { left, top, ..Default::default() });
        Panel::right("sound").exact_size(232.0).resizable(false).show_separator_line(false).frame(frame(10, 0)).show(
            ui,
            |ui| {
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match chosen {
                    Some(sound) => self.settings(ui, scene, sound, usage, shell),
                    None => _ = ui.label(faint("This bank has no sounds.")),
                });
            },
        );
        let map = Panel::bottom("map").exact_size((ui.available_height() * 0.42).round()).resizable(false);
        map.show_separator_line(false)
            .frame(frame(0, 8))
            .show(ui, |ui| self.map.show(ui, scene, chosen.map(|it| &it.distance), shell));
        languages(ui, scene, shell);

        let language =
            scene.languages.and_then(|[_, text]| bank.dialogue.languages.iter().position(|it| it.id() == text));
        let words = |line: &DialogueLine| line.text(language.unwrap_or(0) as u8).replace('\n', " ");
        let line = |index: Index| bank.dialogue.line_of(index).map(|line| &bank.dialogue.lines[line as usize]);
        let sounds = names::filtered(ui, "sounds", (0..).zip(&bank.sounds), |(index, sound)| match line(*index) {
            Some(line) => format!("{} {} {}", sound.name, line.speaker, words(line)),
            None => sound.name.to_string(),
        });
        // Whole pads fill the room.
        ui.spacing_mut().item_spacing = Vec2::splat(4.0);
        let room = ui.available_size() + vec2(-4.0, 4.0);
        let counts = (room / (PAD + Vec2::splat(4.0))).floor().max(Vec2::splat(1.0));
        let (size, rows) =
            ((room / counts).floor() - Vec2::splat(4.0), Vec::from_iter(sounds.chunks(counts.x as usize)));
        let area = egui::ScrollArea::vertical().id_salt("pads").max_height(counts.y * (size.y + 4.0) - 4.0);
        area.auto_shrink(false).show_rows(ui, size.y, rows.len(), |ui, shown| {
            for row in &rows[shown] {
                ui.horizontal(|ui| {
                    row.iter()
                        .for_each(|(index, sound)| self.pad(ui, size, scene, (sound, line(*index).map(words)), shell))
                });
            }
        });
    }

    /// A line of dialogue shows its words.
    fn pad(&mut self, ui: &mut Ui, size: Vec2, scene: &Scene, (sound, words): (&Sound, Option<String>), shell: &Shell) {
        let (id, (rect, pad)) = (sound.name.id(), ui.allocate_exact_size(size, Sense::click()));
        let playing = scene.sounds.iter().filter(|it| it.sound == id).count();
        let glow =
            scene.glow(scene.started.get(&id), 0.2) * 0.6 + if pad.hovered() || pad.has_focus() { 0.12 } else { 0.0 };
        let (painter, room) = (ui.painter(), rect.width() - 12.0);
        painter.rect_filled(rect, 4.0, if playing > 0 { CHOSEN } else { RAISED }.lerp_to_gamma(ACCENT, glow));
        if self.chosen.as_ref() == Some(&sound.name) {
            painter.rect_stroke(rect, 4.0, Stroke::new(1.0, ACCENT), StrokeKind::Inside);
        }
        let text = if playing > 1 { format!("{} ×{playing}", sound.name) } else { sound.name.to_string() };
        let (font, small) = (egui::FontId::proportional(13.0), egui::FontId::proportional(11.0));
        let lift = vec2(0.0, if words.is_some() { 7.5 } else { 0.0 });
        painter.text(rect.center() - lift, Align2::CENTER_CENTER, names::fit(painter, &text, &font, room), font, TEXT);
        if let Some(words) = &words {
            painter.text(
                rect.center() + lift,
                Align2::CENTER_CENTER,
                names::fit_sentence(painter, words, &small, room),
                small,
                FAINT,
            );
        }
        let pad = theme::named(pad, egui::Role::Button, format!("Play {}", sound.name));
        if pad.secondary_clicked() {
            self.chosen = Some(sound.name.clone());
            shell.send(Command::Stop { subject: Subject::Name(id), fade: None });
        }
        let words = words.map(|words| format!("“{words}”\n")).unwrap_or_default();
        if pad.on_hover_text(format!("{}\n{words}Right click stops it", sound.name)).clicked() {
            (self.chosen, self.played) = (Some(sound.name.clone()), self.played + 1);
            let (handle, emitter) = (Handle(FIRST_HANDLE + self.played), self.map.emitter);
            // In one go, so that the sound has its registers from its first frame. An emitter keeps its own.
            let mut commands =
                vec![Command::Play { sound: id, handle: Some(handle), emitter, options: Default::default() }];
            let (of, locals) = (Subject::Handle(handle), self.locals.iter().filter(|_| emitter.is_none()));
            commands.extend(locals.map(|(&register, &value)| Command::SetLocal { of, register, value: value.into() }));
            lock(&shell.link).send(&commands);
        }
    }

    fn settings(&mut self, ui: &mut Ui, scene: &Scene, sound: &Sound, usage: &Usage, shell: &mut Shell) {
        let name = &sound.name;
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if theme::named(ui.button("Stop"), egui::Role::Button, format!("Stop {name}")).clicked() {
                    shell.send(Command::Stop { subject: Subject::Name(name.id()), fade: None });
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| names::label(ui, name.text(), ACCENT));
            })
        });
        sound::show(ui, scene, sound, shell);
        ui.add_space(8.0);
        let of = self.focus();
        for (index, register) in scene.bank.registers.iter().enumerate().filter(|(_, register)| register.local) {
            let id = register.name.id();
            let value = scene.locals.get(&id).or(self.locals.get(&id)).copied().unwrap_or(register.default);
            if let Some(value) = registers::control(ui, register, usage.control(&scene.bank, index), value, |_| {}) {
                self.locals.insert(id, value);
                shell.send(Command::SetLocal { of: Subject::Name(of), register: id, value: value.into() });
            }
        }
    }
}
