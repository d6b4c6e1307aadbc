//! One sound's gain, pitch and distance, to be edited beside its pad.

use dalsegno::inspect::{Drafted, SoundKey};
use dalsegno_format::bank::{Rolloff, Sound};
use eframe::egui::Ui;

use super::dial::Dial;
use super::names;
use super::scale::{Law, Scale};
use super::shell::Shell;
use super::theme::FAINT;
use crate::scene::Scene;

const PITCH: Scale = Scale { limits: [-96.0, 96.0], ..Scale::new(Law::Linear, [-24.0, 24.0], "st", 0.0) };

pub fn show(ui: &mut Ui, scene: &Scene, sound: &Sound, shell: &mut Shell) {
    let of = |key| Drafted::Sound(sound.name.id(), key);
    let value = |shell: &Shell, key| shell.edits.value(&scene.bank, of(key)).unwrap_or_default();
    let row = |ui: &mut Ui, label: &str, value, scale| {
        Dial::new(format!("{} {label}", sound.name), value, scale).row(ui, label).1
    };
    for (key, label, scale) in [(SoundKey::Gain, "gain", Scale::GAIN), (SoundKey::Pitch, "pitch", PITCH)] {
        // A range is shown as its middle, and how far a draw may fall to either side.
        let [low, high] = value(shell, key);
        let (middle, reach) = ((low + high) / 2.0, (high - low) / 2.0);
        let moved = row(ui, label, middle, scale).map(|middle| (middle, reach));
        let varying = Scale { limits: [0.0, 48.0], ..Scale::new(Law::Linear, [0.0, 12.0], scale.unit, 0.0) };
        let varied = row(ui, &format!("{label} varies by"), reach, varying).map(|reach| (middle, reach));
        if let Some((middle, reach)) = moved.or(varied) {
            let ends = [middle - reach, middle + reach].map(|end| scale.limit(Scale::SHARE.round(end)));
            shell.edits.turn(&scene.bank, of(key), ends);
        }
    }
    if let Rolloff::Curve(curve) = sound.distance.rolloff {
        names::label(ui, &format!("Distance follows {}", scene.bank.curves[curve as usize].name), FAINT);
        return;
    }
    // Neither may pass the other.
    let [[near, _], [far, _]] = [SoundKey::Near, SoundKey::Far].map(|key| value(shell, key));
    let metres = |default, limits| Scale { limits, ..Scale::new(Law::Logarithmic, [0.1, 2000.0], "m", default) };
    let round = |value: f32| metres(0.0, [0.0; 2]).round(value);
    for (key, label, value, scale) in [
        (SoundKey::Near, "full level up to", near, metres(1.0, [0.001, round(far * 0.98).max(0.001)])),
        (SoundKey::Far, "silent from", far, metres(100.0, [round(near * 1.02).min(1e6), 1e6])),
    ] {
        row(ui, label, value, scale).inspect(|metres| shell.edits.turn(&scene.bank, of(key), [*metres; 2]));
    }
}
