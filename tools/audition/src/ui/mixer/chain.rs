//! All the settings of one bus, in the order of its signal: effects, low-pass and sends.

use dalsegno_format::bank::{Bus, BusParam, Effect, EffectKind, Index, MAX_EFFECTS, MAX_SENDS, Measure, cycle_among};
use eframe::egui::{self, Align, Layout, RichText, Ui};

use super::console::{Console, Patch};
use super::plots;
use crate::ui::names;
use crate::ui::theme::{self, ACCENT, AMBER, CARD, FAINT, TEXT, faint};

pub fn show(ui: &mut Ui, console: &mut Console, index: Index) {
    let bus = console.bus(index);
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            add_send(ui, console, index);
            add_effect(ui, console, index);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| names::label(ui, bus.name.text(), ACCENT));
        })
    });
    egui::ScrollArea::vertical().id_salt(("chain", bus.name.id())).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        let mut patches: Vec<_> = console.knobs(index).iter().map(|knob| console.knob(index, knob)).collect();
        let chain: Vec<_> =
            bus.effects.iter().map(|it| (it, Vec::from_iter(patches.drain(..it.kind.settings().len())))).collect();
        let heard =
            |patches: &[Patch]| patches.iter().map(|it| it.dial.live.unwrap_or(it.dial.value)).collect::<Vec<_>>();
        let all: Vec<_> = chain.iter().map(|(effect, patches)| (effect.kind, heard(patches))).collect();
        for (at, (effect, patches)) in chain.iter().enumerate() {
            card(ui, |ui| {
                title(ui, console, index, effect);
                let name = format!("{} {}", bus.name, effect.name);
                if let Some([hz, gain]) = plots::show(ui, &name, effect, (&all, at), console.scene.rate) {
                    console.turn(&patches[0], hz);
                    patches.get(2).inspect(|patch| console.turn(patch, gain));
                }
                settings(ui, console, index, effect, patches);
            });
        }
        card(ui, |ui| {
            for (param, label) in
                [(BusParam::Lowpass, "low-pass"), (BusParam::Chorus, "chorus"), (BusParam::Reverb, "reverb")]
            {
                let mut patch = console.param(index, param);
                patch.dial.name += " setting";
                console.row(ui, &patch, label);
            }
            for (mut patch, (to, _)) in patches.into_iter().zip(&bus.sends) {
                patch.dial.name += " setting";
                console.row(ui, &patch, &format!("send to {}", console.bus(*to).name));
            }
        });
        for duck in &bus.ducks {
            names::label(ui, &format!("Ducks {:.1} dB under {}", -duck.gain, console.bus(duck.by).name), FAINT);
        }
    });
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::Frame::new().fill(CARD).corner_radius(4.0).inner_margin(5.0).show(ui, contents);
}

fn type_of(kind: EffectKind) -> &'static str {
    EffectKind::NAMED.iter().find(|named| named.1 == kind).map_or("reverb", |named| named.0)
}

fn title(ui: &mut Ui, console: &mut Console, index: Index, effect: &Effect) {
    let (bus, name) = (console.bus(index).name.text(), effect.name.text());
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let remove = ui.add(egui::Button::new(faint("remove").small()).frame_when_inactive(false));
            if theme::named(remove, egui::Role::Button, format!("Remove {name}")).clicked() {
                let outcome = console.shell.edits.remove_effect(bus, name);
                console.shell.report(outcome);
            }
            if name != type_of(effect.kind) {
                ui.label(faint(type_of(effect.kind)).small());
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| names::label(ui, name, TEXT));
        })
    });
}

fn settings(ui: &mut Ui, console: &mut Console, index: Index, effect: &Effect, patches: &[Patch]) {
    if effect.kind == EffectKind::Compressor {
        let reduction = console.scene.levels.strip(console.bus(index).name.id()).map_or(0.0, |it| it.meter.reduction);
        let label =
            effect.sidechain.map_or("gain reduction".to_owned(), |by| format!("reduction by {}", console.bus(by).name));
        let (rect, _) =
            theme::gauge(ui, reduction / 24.0, CARD.lerp_to_gamma(AMBER, 0.4), &label, &format!("{reduction:.1} dB"));
        let response = ui.interact(rect, ui.scope_id().with(effect.name.id()), egui::Sense::hover());
        theme::named(response, egui::Role::Label, format!("Gain reduction: {reduction:.1} dB"));
    }
    // A delay has its length in seconds or in beats, and shows whichever that is.
    let counts_beats = effect.kind == EffectKind::Delay && patches[1].dial.value > 0.0;
    for (setting, patch) in effect.kind.settings().iter().zip(patches) {
        if setting.name != if counts_beats { "time" } else { "beats" } {
            console.row(ui, patch, if setting.measure == Measure::Hertz { "frequency" } else { setting.name });
        }
    }
    if patches.iter().any(|patch| patch.dial.live.is_some()) && !counts_beats {
        ui.label(RichText::new("A script, a snapshot or the game has moved it").small().color(AMBER));
    }
}

fn add_effect(ui: &mut Ui, console: &mut Console, index: Index) {
    // A convolution needs a file, which is named in the project.
    let (bus, kinds) =
        (console.bus(index), EffectKind::NAMED.iter().filter(|named| named.1 != EffectKind::Convolution));
    let kinds: Vec<_> = kinds.map(|named| named.0.to_owned()).collect();
    let Some(at) = names::menu(ui, "Add effect", bus.effects.len() < MAX_EFFECTS, || kinds.clone()) else { return };
    let (kind, is_free) =
        (&kinds[at], |name: &String| bus.effects.iter().all(|it| !it.name.text().eq_ignore_ascii_case(name)));
    let name = (2..).map(|number| format!("{kind}{number}")).find(is_free).filter(|_| !is_free(kind));
    let name = name.map(|name| format!(", name = \"{name}\"")).unwrap_or_default();
    let outcome = console.shell.edits.add_effect(bus.name.text(), &format!("{{ type = \"{kind}\"{name} }}"));
    console.shell.report(outcome);
}

fn add_send(ui: &mut Ui, console: &mut Console, index: Index) {
    let (bus, buses, mut open) = (console.bus(index), &console.scene.bank.buses, Vec::new());
    let list = || {
        let mut routes: Vec<_> = buses
            .iter()
            .map(|bus| Bus {
                effects: bus.effects.iter().filter(|effect| effect.sidechain.is_some()).cloned().collect(),
                sends: bus.sends.clone(),
                ..Bus::plain("", bus.parent)
            })
            .collect();
        for to in
            (0..buses.len() as Index).filter(|to| bus.parent != Some(*to) && bus.sends.iter().all(|it| it.0 != *to))
        {
            routes[index as usize].sends.push((to, 0.0));
            open.extend(cycle_among(&routes).is_none().then(|| buses[to as usize].name.to_string()));
            routes[index as usize].sends.pop();
        }
        open.clone()
    };
    if let Some(at) = names::menu(ui, "Add send", bus.parent.is_some() && bus.sends.len() < MAX_SENDS, list) {
        let outcome = console.shell.edits.add_send(bus.name.text(), &open[at]);
        console.shell.report(outcome);
    }
}
