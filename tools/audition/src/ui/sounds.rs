//! Pads for sounds, their local registers, and the emitters from above.

use std::collections::HashMap;

use dalsegno_format::bank::Sound;
use dalsegno_format::command::{Command, Handle, Placement, Subject};
use dalsegno_format::name::{Name, NameId};
use eframe::egui::{self, Align2, Panel, Stroke, Ui, Vec2, vec2};

use super::registers;
use super::shell::Shell;
use super::theme::{self, ACCENT, CHOSEN, FAINT, RAISED, RULE, TEXT, caption, faint};
use crate::lock::lock;
use crate::scene::Scene;

/// Pads number their sounds from here, clear of a game's and of those that a timeline names.
const FIRST_HANDLE: u64 = 1 << 61;
const PAD: Vec2 = vec2(118.0, 34.0);

#[derive(Default)]
pub struct Pads {
    /// The sound whose registers are shown.
    chosen: Option<Name>,
    /// Where pads play from.
    emitter: Option<NameId>,
    /// What the sliders of local registers were last set to, which each new sound is given.
    locals: HashMap<NameId, u8>,
    played: u64,
    /// The map's reach is 10 metres doubled this many times.
    zoom: i32,
    /// What each emitter's slider was last set to.
    occlusions: HashMap<NameId, f32>,
}

/// The choice of the voice's language and of the text's.
fn languages(ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
    let dialogue = &scene.bank.dialogue;
    let Some(first) = dialogue.languages.first() else { return };
    let named = |id| dialogue.languages.iter().find(|language| language.id() == id).unwrap_or(first);
    let before = scene.languages.map_or([first; 2], |chosen| chosen.map(named));
    let mut chosen = before;
    for (at, (title, languages)) in
        [("Voice", dialogue.spoken()), ("Text", &dialogue.languages[..])].into_iter().enumerate()
    {
        ui.horizontal_wrapped(|ui| {
            ui.label(faint(title));
            for language in languages {
                let button = ui.selectable_value(&mut chosen[at], language, language.text());
                theme::named(button, egui::Role::Button, format!("{title} in {language}"));
            }
        });
    }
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
        self.emitter.or(self.chosen.as_ref().map(Name::id)).unwrap_or_default()
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        Panel::right("place").exact_size(250.0).resizable(false).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.map(ui, scene, shell);
                self.locals(ui, scene, shell);
            });
        });
        if scene.bank.sounds.is_empty() {
            ui.label(faint("This bank has no sounds."));
        }
        languages(ui, scene, shell);
        let sounds = shell.filtered(ui, &scene.bank.sounds, |sound| sound.name.text());
        let rows: Vec<_> = sounds.chunks(((ui.available_width() / (PAD.x + 6.0)) as usize).max(1)).collect();
        egui::ScrollArea::vertical().id_salt("pads").auto_shrink(false).show_rows(
            ui,
            PAD.y,
            rows.len(),
            |ui, shown| {
                for row in &rows[shown] {
                    ui.horizontal(|ui| row.iter().for_each(|sound| self.pad(ui, scene, sound, shell)));
                }
            },
        );
    }

    fn pad(&mut self, ui: &mut Ui, scene: &Scene, sound: &Sound, shell: &Shell) {
        let id = sound.name.id();
        let playing = scene.sounds.iter().filter(|it| it.sound == id).count();
        let fill = if playing > 0 { CHOSEN } else { RAISED }
            .lerp_to_gamma(ACCENT, scene.glow(scene.started.get(&id), 0.2) * 0.6);
        let text = if playing > 1 { format!("{} ×{playing}", sound.name) } else { sound.name.to_string() };
        let pad = ui.add_sized(PAD, egui::Button::new(text).fill(fill).truncate());
        let pad = theme::named(pad, egui::Role::Button, format!("Play {}", sound.name));
        if pad.secondary_clicked() {
            shell.send(Command::Stop { subject: Subject::Name(id), fade: None });
        }
        if pad.on_hover_text(format!("{}\nRight click stops it", sound.name)).clicked() {
            (self.chosen, self.played) = (Some(sound.name.clone()), self.played + 1);
            let (handle, emitter) = (Handle(FIRST_HANDLE + self.played), self.emitter);
            // In one go, so that the sound has its registers from its first frame. An emitter keeps its own.
            let mut commands =
                vec![Command::Play { sound: id, handle: Some(handle), emitter, options: Default::default() }];
            let (of, locals) = (Subject::Handle(handle), self.locals.iter().filter(|_| emitter.is_none()));
            commands.extend(locals.map(|(&register, &value)| Command::SetLocal { of, register, value: value.into() }));
            lock(&shell.link).send(&commands);
        }
    }

    fn locals(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        let Some(name) = self.chosen.clone() else {
            ui.label(faint("Press a pad to play a sound."));
            return;
        };
        ui.horizontal(|ui| {
            ui.label(egui::RichText::new(name.text()).color(ACCENT));
            if theme::named(ui.button("Stop"), egui::Role::Button, format!("Stop {name}")).clicked() {
                shell.send(Command::Stop { subject: Subject::Name(name.id()), fade: None });
            }
        });
        let of = self.focus();
        for register in scene.bank.registers.iter().filter(|register| register.local) {
            let id = register.name.id();
            let value = scene.locals.get(&id).or(self.locals.get(&id)).copied().unwrap_or(register.default);
            if let Some(value) = registers::slider(ui, register, value, |_| {}) {
                self.locals.insert(id, value);
                shell.send(Command::SetLocal { of: Subject::Name(of), register: id, value: value.into() });
            }
        }
    }

    fn map(&mut self, ui: &mut Ui, scene: &Scene, shell: &mut Shell) {
        self.emitter.take_if(|chosen| scene.emitters.iter().all(|emitter| emitter.id != *chosen));
        ui.horizontal_wrapped(|ui| {
            ui.label(faint("Play from"));
            ui.selectable_value(&mut self.emitter, None, "nowhere");
            for emitter in &scene.emitters {
                ui.selectable_value(&mut self.emitter, Some(emitter.id), &emitter.name);
            }
        });
        ui.horizontal(|ui| {
            if ui.button("Add an emitter").clicked() {
                let is_free = |name: &String| scene.emitters.iter().all(|emitter| emitter.name != *name);
                let name = (1..).map(|number| format!("emitter{number}")).find(is_free).unwrap_or_default();
                let outcome = lock(&shell.link).obey(&format!("move {name} 0 0 -5"));
                self.emitter = Some(NameId::of(&name));
                shell.report(outcome.map(|()| format!("Pads now play from {name}")));
            }
            self.zoom = (self.zoom + i32::from(ui.button("Wider").clicked())
                - i32::from(ui.button("Closer").clicked()))
            .clamp(-2, 8);
        });
        if let Some(emitter) = self.emitter {
            let amount = self.occlusions.entry(emitter).or_default();
            if ui.add(egui::Slider::new(amount, 0.0..=1.0).text("Occlusion")).changed() {
                shell.send(Command::Occlude { emitter, amount: *amount });
            }
        }
        let (rect, painter) = theme::well(ui, 220.0);
        let reach = 10.0 * (self.zoom as f32).exp2();
        let (centre, scale) = (rect.center(), (rect.height() / 2.0 - 6.0) / reach);
        let spot = |[x, _, z]: [f32; 3]| rect.shrink(8.0).clamp(centre + vec2(x, z) * scale);
        [0.5, 1.0]
            .into_iter()
            .for_each(|ring| _ = painter.circle_stroke(centre, reach * ring * scale, Stroke::new(1.0, RULE)));
        caption(&painter, rect.left_top() + vec2(4.0, 3.0), Align2::LEFT_TOP, format!("{reach} m"), FAINT);
        painter.arrow(centre + vec2(0.0, 8.0), vec2(0.0, -18.0), Stroke::new(2.0, TEXT));
        for position in scene.sounds.iter().filter_map(|sound| sound.position) {
            painter.circle_stroke(spot(position), 8.0, Stroke::new(1.0, ACCENT));
        }
        for emitter in &scene.emitters {
            let (at, name) = (spot(emitter.position), format!("Emitter {}", emitter.name));
            caption(&painter, at + vec2(0.0, 9.0), Align2::CENTER_TOP, &emitter.name, TEXT);
            if let (_, Some(to)) = theme::handle(ui, at, &name, Vec2::splat(4.0))
                && to != at
            {
                let way = (rect.clamp(to) - centre) / scale;
                let to = Placement { position: [way.x, emitter.position[1], way.y], velocity: None };
                shell.send(Command::Move { emitter: emitter.id, to, forward: None });
            }
        }
    }
}
