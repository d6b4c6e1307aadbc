//! A region as its opcodes describe it, and the zone that it becomes.

use std::collections::BTreeMap;

use dalsegno_format::bank::{
    Envelope, EnvelopeShape, EnvelopeStage, Looping, ModCurve, ModInput, ModSource, ModTarget, Modulator, OPEN, Zone,
};
use dalsegno_format::channel::Channel;

use super::samples::SampleInfo;
use super::value::{OpcodeError, Value};
use crate::Message;
use crate::instrument::Reading;

/// An SFZ decay or release is over in the time given, and ours ends after 80 of the 96 dB that it is timed by.
const FALL_STRETCH: f32 = 96.0 / 80.0;

/// What `<control>` sets.
#[derive(Default)]
pub struct Controls {
    pub default_path: String,
    /// Goes before that.
    pub prefix: String,
    /// By notes, and by octaves.
    offsets: [i32; 2],
    /// What controllers start at.
    initial: BTreeMap<u8, u8>,
    /// The key switch whose regions play until one is struck.
    switch: Option<u8>,
}

impl Controls {
    pub fn key_offset(&self) -> i32 {
        self.offsets[0] + 12 * self.offsets[1]
    }

    pub fn set(&mut self, pattern: &str, number: u8, value: Value) -> Result<(), OpcodeError> {
        match pattern {
            "default_path" => self.default_path = value.written.trim_matches('"').to_owned(),
            "prefix_sfz_path" => self.prefix = value.written.trim_matches('"').to_owned(),
            "note_offset" => self.offsets[0] = value.whole()?.clamp(-127, 127) as i32,
            "octave_offset" => self.offsets[1] = value.whole()?.clamp(-10, 10) as i32,
            "set_ccN" => drop(self.initial.insert(number, value.seven_bits()?)),
            "set_hdccN" => drop(self.initial.insert(number, (value.number()?.clamp(0.0, 1.0) * 127.0).round() as u8)),
            _ => return Err(OpcodeError::Unknown),
        }
        Ok(())
    }

    fn at_start(&self, controller: u8) -> u8 {
        self.initial.get(&controller).copied().unwrap_or_else(|| Channel::new(false).controller(controller))
    }
}

/// What a scope's opcodes have set.
#[derive(Clone)]
pub struct Region {
    /// All that maps straight onto a zone.
    pub zone: Zone,
    pub sample: Option<SampleInfo>,
    pub keys: [i32; 2],
    /// `None` takes the sample's own.
    pub root: Option<f32>,
    pub transpose: f32,
    pub delay: f32,
    /// In dB, from the global scope, the master and the group.
    pub scope_gains: [f32; 3],
    pub looping: Option<Looping>,
    pub loop_points: [Option<u32>; 2],
    pub cutoff: Option<f32>,
    pub low_pass: bool,
    pub off_by_release: bool,
    pub bend: Option<[f32; 2]>,
    pub velocity_tracking: f32,
    /// Levels at some velocities.
    pub velocity_curve: BTreeMap<u8, f32>,
    /// For gain, pan and cutoff: the key at which nothing changes, and the change for each key.
    pub key_tracking: [(u8, f32); 3],
    /// The range of each cross-fade, by what it reads and whether it fades out.
    pub fades: Vec<((ModInput, bool), [u8; 2])>,
    /// Whether fades by key, by velocity and by controller keep the power, and not the gain.
    pub equal_power: [bool; 3],
    /// The range that each controller must lie in.
    pub conditions: BTreeMap<u8, [u8; 2]>,
    /// The opcodes whose conditions do not hold when a channel starts.
    pub unmet: Vec<String>,
    pub default_switch: Option<u8>,
}

impl Default for Region {
    fn default() -> Self {
        let envelope = Envelope { shape: EnvelopeShape::Decibels, ..Envelope::default() };
        let mut zone = Zone { modulators: Vec::new(), off_fade: Some(0.006), ..Zone::new(0, 60.0, envelope) };
        zone.patch.mod_envelopes.iter_mut().for_each(|source| source.envelope.sustain = 0.0);
        zone.patch.lfos.iter_mut().for_each(|lfo| lfo.frequency = 0.0);
        Self {
            zone,
            sample: None,
            keys: [0, 127],
            root: Some(60.0),
            transpose: 0.0,
            delay: 0.0,
            scope_gains: [0.0; 3],
            looping: None,
            loop_points: [None; 2],
            cutoff: None,
            low_pass: true,
            off_by_release: false,
            bend: None,
            velocity_tracking: 1.0,
            velocity_curve: BTreeMap::new(),
            key_tracking: [(60, 0.0); 3],
            fades: Vec::new(),
            equal_power: [true; 3],
            conditions: BTreeMap::new(),
            unmet: Vec::new(),
            default_switch: None,
        }
    }
}

impl Region {
    /// Gives `None` for a region that can never play.
    pub fn into_zone(self, controls: &mut Controls, reading: &mut Reading) -> Option<Zone> {
        let (sample, last) = (self.sample.as_ref()?, self.zone.key_switches.last);
        controls.switch = self.default_switch.or(controls.switch).or(last.map(|[low, _]| low));
        if !self.can_play(controls) {
            return None;
        }
        let mut zone = Zone { sample: sample.index, modulators: self.modulators(controls), ..self.zone.clone() };
        zone.keys = self.keys.map(|key| key.clamp(0, 127) as u8);
        zone.keys_share_turns = zone.turns > 1 && zone.keys[0] < zone.keys[1];
        zone.key_switches.is_default =
            last.zip(controls.switch).is_some_and(|([low, high], key)| (low..=high).contains(&key));
        zone.root = self.root.or(sample.root).unwrap_or(60.0);
        zone.off_fade = zone.off_fade.filter(|_| !self.off_by_release);
        let patch = &mut zone.patch;
        patch.tune += self.transpose * 100.0 + if sample.built_in { (zone.root - 69.0) * 100.0 } else { 0.0 };
        patch.gain += self.scope_gains.iter().sum::<f32>();
        patch.gain += self.amplitude_depths().map(|depth| 20.0 * libm::log10f(depth)).sum::<f32>();
        patch.envelope.delay += self.delay;
        patch.mod_envelopes.iter_mut().for_each(|source| source.envelope.delay += self.delay);
        patch.lfos.iter_mut().for_each(|lfo| lfo.delay += self.delay);
        patch.envelope.decay *= FALL_STRETCH;
        patch.envelope.release *= FALL_STRETCH;
        // With no filter, whatever would move the cutoff must not bring one in.
        patch.cutoff = self.cutoff.filter(|_| self.low_pass).unwrap_or(OPEN);
        if self.cutoff.is_none() || !self.low_pass {
            (patch.resonance, patch.mod_envelopes[1].cutoff, patch.lfos[2].cutoff) = (0.0, 0.0, 0.0);
            use ModTarget::*;
            zone.modulators.retain(|m| !matches!(m.target, Cutoff | Resonance | EnvelopeCutoff(_) | LfoCutoff(_)));
        }

        let own = sample.looped.clone().unwrap_or(0..sample.frames.min(zone.end.unwrap_or(u32::MAX)));
        let looped =
            self.loop_points[0].unwrap_or(own.start)..self.loop_points[1].unwrap_or(own.end).min(sample.frames);
        let has_loop = sample.looped.is_some() || self.loop_points[1].is_some_and(|end| end > 1);
        // An end before the loop's own leaves no loop to play.
        let reached = zone.end.is_none_or(|end| end >= looped.end);
        zone.looping = self.looping.unwrap_or(if has_loop { Looping::Forever } else { Looping::Off });
        if matches!(zone.looping, Looping::Forever | Looping::UntilRelease) {
            if looped.is_empty() {
                let name = reading.name;
                let text = "loops that are empty or lie outside their sample are not played";
                reading.warn_with(text, || Message::warning(name, text));
            }
            if looped.is_empty() || !reached {
                zone.looping = Looping::Off;
            } else if Some(&looped) != sample.looped.as_ref() {
                zone.looped = Some(looped);
            }
        }
        Some(zone)
    }

    fn can_play(&self, controls: &Controls) -> bool {
        self.keys[0].max(0) <= self.keys[1].min(127)
            && self.unmet.is_empty()
            && self.conditions.iter().all(|(number, [low, high])| (*low..=*high).contains(&controls.at_start(*number)))
    }

    /// A controller on `amplitude` multiplies it, from silence up to its depth. The depth goes in the gain.
    fn amplitude_depths(&self) -> impl Iterator<Item = f32> {
        let own = self.zone.modulators.iter().filter(|modulator| modulator.target == ModTarget::Amplitude);
        own.map(|modulator| modulator.amount.abs()).filter(|depth| *depth > 0.0)
    }

    fn modulators(&self, controls: &Controls) -> Vec<Modulator> {
        let mut modulators = self.zone.modulators.clone();
        for modulator in &mut modulators {
            if matches!(modulator.target, ModTarget::Stage(0, EnvelopeStage::Decay | EnvelopeStage::Release)) {
                modulator.amount *= FALL_STRETCH;
            } else if modulator.target == ModTarget::Amplitude && modulator.amount != 0.0 {
                modulator.amount = 1.0;
            }
        }
        for (target, (centre, per_key)) in
            [ModTarget::Gain, ModTarget::Pan, ModTarget::Cutoff].into_iter().zip(self.key_tracking)
        {
            modulators.extend(Modulator::key_tracking(target, centre, per_key));
        }
        for &((input, falling), range) in &self.fades {
            let kind = [ModInput::Key, ModInput::Velocity].iter().position(|kind| *kind == input).unwrap_or(2);
            let curve = if self.equal_power[kind] { ModCurve::Root } else { ModCurve::Linear };
            // A fade out with no width still plays at its edge.
            let range = if falling && range[0] >= range[1] { [range[1], range[1] + 1] } else { range };
            modulators.push(Modulator::new(
                ModSource { input, range, falling, centred: false, curve },
                ModTarget::Amplitude,
                1.0,
            ));
        }
        for modulator in &mut modulators {
            if let ModInput::Controller(number) = modulator.source.input
                && let Some(initial) = controls.initial.get(&number)
            {
                modulator.source.input = ModInput::ControllerOr(number, *initial);
            }
        }
        // Volume, pan, expression, the wheel and the sends work as usual, unless the file gives them that job itself.
        let loudness = [ModTarget::Gain, ModTarget::Amplitude, ModTarget::Attenuation];
        let same_job = |a: ModTarget, b: ModTarget| a == b || (loudness.contains(&a) && loudness.contains(&b));
        modulators.extend(Modulator::DEFAULTS.into_iter().filter(|usual| match usual.source.input {
            ModInput::Bend => self.bend.is_none(),
            input @ ModInput::Controller(7 | 10 | 11 | 91 | 93) => {
                !self.zone.modulators.iter().any(|own| own.source.input == input && same_job(own.target, usual.target))
            }
            _ => false,
        }));
        modulators.extend(self.bend.into_iter().flat_map(|[down, up]| Modulator::bend(-down, up)));
        modulators.extend(self.velocity_modulators());
        modulators
    }

    fn velocity_modulators(&self) -> Vec<Modulator> {
        let (velocity, depth) = (ModSource::rising(ModInput::Velocity), self.velocity_tracking);
        if self.velocity_curve.is_empty() {
            let source = ModSource { curve: ModCurve::Square, falling: depth < 0.0, ..velocity };
            return vec![Modulator::new(source, ModTarget::Amplitude, depth.abs())];
        }
        let mut points = BTreeMap::from([(0, 0.0), (127, 1.0)]);
        points.extend(&self.velocity_curve);
        let level = |level: f32| (1.0 - depth.abs() * (1.0 - if depth < 0.0 { 1.0 - level } else { level })).max(1e-3);
        let points: Vec<(u8, f32)> = points.into_iter().map(|(velocity, at)| (velocity, level(at))).collect();
        // Each stretch of the curve is a factor that is 1 above it and the ratio of its ends below it.
        let stretch = |pair: &[(u8, f32)]| {
            let source = ModSource { range: [pair[0].0, pair[1].0], ..velocity };
            Modulator::new(source, ModTarget::Amplitude, 1.0 - pair[0].1 / pair[1].1)
        };
        let top = points.last().map_or(1.0, |(_, level)| *level);
        let whole = Modulator::new(ModSource { range: [128, 255], ..velocity }, ModTarget::Amplitude, 1.0 - top);
        points.windows(2).map(stretch).chain([whole]).collect()
    }
}
