//! Joins a control to a bus's setting: the project's own, or that of the snapshot which is held.

use dalsegno::inspect::{BusKey, Drafted};
use dalsegno_format::bank::{Bus, BusParam, Index, Knob, SEND};
use dalsegno_format::name::NameId;
use eframe::egui::{Response, Ui};

use crate::scene::Scene;
use crate::ui::dial::Dial;
use crate::ui::scale::Scale;
use crate::ui::shell::Shell;

pub struct Console<'a> {
    pub scene: &'a Scene,
    pub shell: &'a mut Shell,
    snapshot: Option<NameId>,
}

/// A control, and the setting that it moves.
pub struct Patch {
    pub dial: Dial,
    of: Drafted,
    /// What the control shows beside that setting: a fader shows the sum of a gain and a trim.
    offset: f32,
    is_send: bool,
}

impl<'a> Console<'a> {
    pub fn new(scene: &'a Scene, shell: &'a mut Shell) -> Self {
        Self { snapshot: shell.held_snapshot(scene).map(|name| name.id()), scene, shell }
    }

    pub fn bus(&self, index: Index) -> &'a Bus {
        &self.scene.bank.buses[index as usize]
    }

    pub fn knobs(&self, bus: Index) -> &'a [Knob] {
        &self.scene.bank.indexes.knobs[bus as usize]
    }

    fn patch(&self, bus: Index, mut key: BusKey, name: &str, scale: Scale) -> Patch {
        let name = format!("{} {name}", self.bus(bus).name);
        let of = |snapshot, key| Drafted::Bus { snapshot, bus: self.bus(bus).name.id(), key };
        let value = |snapshot, key| self.shell.edits.value(&self.scene.bank, of(snapshot, key)).map(|[value, _]| value);
        let in_snapshot = |key| self.snapshot.and_then(|_| value(self.snapshot, key));
        let (mut shown, mut offset) = (in_snapshot(key).or(value(None, key)).unwrap_or_default(), 0.0);
        if key == BusKey::Param(BusParam::Gain) && self.snapshot.is_some() {
            let trim = in_snapshot(BusKey::Trim).unwrap_or(0.0);
            // A trim follows later changes to the mix, so a snapshot gets one unless it already has a gain.
            (key, offset) = if in_snapshot(key).is_some() { (key, trim) } else { (BusKey::Trim, shown) };
            shown += trim;
        }
        let dial = Dial { is_marked: in_snapshot(key).is_some(), ..Dial::new(name, shown, scale) };
        Patch { dial, of: of(self.snapshot, key), offset, is_send: false }
    }

    pub fn param(&self, bus: Index, param: BusParam) -> Patch {
        let scale = match param {
            BusParam::Gain => Scale::GAIN,
            BusParam::Lowpass => Scale::HERTZ,
            BusParam::Reverb | BusParam::Chorus => Scale::SHARE,
        };
        let mut patch = self.patch(bus, BusKey::Param(param), param.name(), scale);
        let strip = self.scene.levels.strip(self.bus(bus).name.id()).filter(|_| param == BusParam::Gain);
        patch.dial.live = strip.map(|strip| strip.gain()).filter(|live| (live - patch.dial.value).abs() > 0.1);
        patch
    }

    pub fn knob(&self, bus: Index, knob: &Knob) -> Patch {
        let mut patch = self.patch(bus, BusKey::Knob(knob.name.id()), knob.name.text(), Scale::of(knob.setting));
        let live = self.scene.knobs.iter().find(|it| (it.0, it.1) == (self.bus(bus).name.id(), knob.name.id()));
        patch.dial.live = live.map(|it| it.2).filter(|live| *live != patch.dial.value && !knob.counts_beats());
        Patch { is_send: knob.setting.name == SEND.name, ..patch }
    }

    pub fn turn(&mut self, patch: &Patch, to: f32) {
        let Patch { dial, of, offset, .. } = patch;
        let value = if *offset == 0.0 { to } else { dial.scale.round(to - offset) };
        self.shell.edits.turn(&self.scene.bank, *of, [dial.scale.limit(value); 2]);
    }

    /// Acts on what was done to a control, and gives it its menu.
    pub fn obey(&mut self, patch: &Patch, (response, asked): (Response, Option<f32>)) {
        asked.inspect(|value| self.turn(patch, *value));
        let removal = match self.snapshot {
            Some(_) => patch.dial.is_marked.then_some("Take it out of the snapshot"),
            None => patch.is_send.then_some("Remove the send"),
        };
        let Some(removal) = removal else { return };
        response.context_menu(|ui| {
            if ui.button(removal).clicked() {
                let outcome = self.shell.edits.remove(&self.scene.bank, patch.of);
                self.shell.report(outcome);
            }
        });
    }

    pub fn row(&mut self, ui: &mut Ui, patch: &Patch, label: &str) {
        self.obey(patch, patch.dial.row(ui, label));
    }
}
