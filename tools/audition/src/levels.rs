//! The voices and the buses at one moment, and each gain on the way from a sample to the master.

use dalsegno::Meter;
use dalsegno::inspect::{self, BusGains, Gains};
use dalsegno::tools::{Kind, Words};
use dalsegno_format::bank::{PartSource, Sequence};
use dalsegno_format::name::NameId;

use crate::link::Reading;

#[derive(Default)]
pub struct Levels {
    /// By holder, and then oldest first.
    pub voices: Vec<Voice>,
    pub strips: Vec<Strip>,
}

#[derive(Clone)]
pub struct Voice {
    pub serial: u64,
    pub holder: String,
    pub sample: String,
    pub is_music: bool,
    pub state: &'static str,
    pub bus: NameId,
    /// Its gain as it enters its bus.
    pub loudness: f32,
    gains: Gains,
}

pub struct Strip {
    pub name: String,
    pub gains: BusGains,
    pub meter: Meter,
    is_muted: bool,
    is_soloed: bool,
}

/// One cause of a voice's level.
pub struct Stage {
    /// The bus that it belongs to, if not to the voice.
    pub bus: Option<String>,
    pub name: &'static str,
    pub decibels: f32,
}

pub fn decibels(gain: f32) -> f32 {
    20.0 * gain.log10()
}

pub fn part_name(sequence: &Sequence, index: usize) -> String {
    match sequence.parts.get(index).map(|part| (part.name.text(), part.source)) {
        Some(("", PartSource::Midi { channel, .. })) => format!("channel {}", u32::from(channel) + 1),
        part => part.map(|(name, _)| name.to_owned()).unwrap_or_default(),
    }
}

fn voice(voice: &inspect::Voice, words: &Words) -> Voice {
    Voice {
        serial: voice.serial,
        holder: match voice.part {
            Some(part) => {
                let part = words.sequence(voice.holder).map(|sequence| part_name(sequence, part.into()));
                format!("{} / {}", words.name(Kind::Sequence, voice.holder), part.unwrap_or_default())
            }
            None => words.name(Kind::Sound, voice.holder),
        },
        sample: words.sample(voice.sample.0, voice.sample.1).unwrap_or_default().to_owned(),
        is_music: voice.part.is_some(),
        state: match (voice.audible, voice.paused, voice.released) {
            (true, _, false) => "",
            (true, _, true) => "released",
            (false, true, _) => "paused",
            (false, false, _) => "virtual",
        },
        bus: voice.bus,
        loudness: voice.loudness,
        gains: voice.gains,
    }
}

impl Strip {
    /// What its gain comes to, in dB.
    pub fn gain(&self) -> f32 {
        let BusGains { own, snapshots, script, game, duck, .. } = self.gains;
        own + snapshots + script + game + duck
    }
}

impl Levels {
    pub fn of(Reading { view, words, overrides, .. }: &Reading) -> Self {
        let mut voices: Vec<_> = view.voices.iter().map(|it| voice(it, words)).collect();
        voices.sort_by(|a, b| (a.is_music, &a.holder, a.serial).cmp(&(b.is_music, &b.holder, b.serial)));
        let strip = |(&(id, meter), &gains): (&(NameId, Meter), _)| Strip {
            name: words.name(Kind::Bus, id),
            gains,
            meter,
            is_muted: overrides.muted.contains(&id),
            is_soloed: overrides.soloed.contains(&id),
        };
        Self { voices, strips: view.buses.iter().zip(&view.bus_gains).map(strip).collect() }
    }

    pub fn strip(&self, bus: NameId) -> Option<&Strip> {
        self.strips.iter().find(|strip| strip.gains.bus == bus)
    }

    /// All that a voice passes through by way of its own bus, in order. What changes nothing is left out, but for the
    /// first gain of the voice and of each bus.
    pub fn stages(&self, voice: &Voice) -> Vec<Stage> {
        let Gains {
            source,
            velocity,
            controllers,
            envelope,
            blend,
            script,
            game,
            above,
            fade,
            distance,
            occlusion,
            pan,
        } = voice.gains;
        let of = |music, sound| if voice.is_music { music } else { sound };
        let mut own = vec![
            (of("Instrument or stem", "Sound's gain"), source),
            ("Velocity", velocity),
            ("Volume and expression", controllers),
            ("Envelope", envelope),
            ("Layer", blend),
            ("Script's volume", script),
            (of("Mute or solo", "Game"), game),
            (of("Sequence's gain", "Sounds that play it"), above),
            ("Fade", fade),
            ("Distance and cone", distance),
            ("Occlusion", occlusion),
            ("Pan, on the louder side", pan),
        ];
        let product: f32 = own.iter().map(|(_, gain)| gain).product();
        own.extend((product > 1e-4).then(|| ("Still on its way", voice.loudness / product)));
        own.extend(
            [("Paused", "paused"), ("Virtual", "virtual")].map(|(name, state)| (name, f32::from(voice.state != state))),
        );

        let mut stages = Vec::new();
        let mut add = |bus: Option<&Strip>, gains: &[(&'static str, f32)]| {
            let shown = gains.iter().enumerate().filter(|(at, (_, decibels))| *at == 0 || decibels.abs() >= 0.05);
            stages.extend(shown.map(|(_, &(name, decibels))| Stage {
                bus: bus.map(|it| it.name.clone()),
                name,
                decibels,
            }));
        };
        add(None, &own.into_iter().map(|(name, gain)| (name, decibels(gain))).collect::<Vec<_>>());
        let above = std::iter::successors(self.strip(voice.bus), |strip| self.strip(strip.gains.parent?));
        let way: Vec<_> = above.take(self.strips.len()).collect();
        let is_left_out = self.strips.iter().any(|it| it.is_soloed) && !way.iter().any(|it| it.is_soloed);
        for (at, strip) in way.into_iter().enumerate() {
            let BusGains { own, snapshots, script, game, duck, parent, .. } = strip.gains;
            let silence = |is_silent: bool| decibels(f32::from(!is_silent));
            let gains = [
                ("Fader", own),
                ("Snapshots", snapshots),
                ("Script", script),
                ("Game", game),
                ("Duck", duck),
                (if parent.is_some() { "Compressors" } else { "Compressors and limiter" }, -strip.meter.reduction),
                ("Mute", silence(strip.is_muted)),
                ("Another bus's solo", silence(is_left_out && at == 0)),
            ];
            add(Some(strip), &gains);
        }
        stages
    }

    /// The sum of its stages, in dB.
    pub fn total(&self, voice: &Voice) -> f32 {
        self.stages(voice).iter().map(|stage| stage.decibels).sum()
    }
}
