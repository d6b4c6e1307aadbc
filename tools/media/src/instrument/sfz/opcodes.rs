//! What each opcode does to a region.

use dalsegno_format::bank::{
    EnvelopeStage, Looping, MAX_MODULATORS, ModInput, ModSource, ModTarget, Modulator, NoteTrigger, Patch,
};

use super::region::Region;
use super::value::{OpcodeError, Value};

const AT_START: OpcodeError =
    OpcodeError::Unsupported("only the regions that would play when a channel starts are kept");

/// An opcode's name with `N` for each number in it, and the last of those numbers.
pub fn pattern(name: &str) -> (String, u8) {
    if ["ampeg_vel2", "pitcheg_vel2", "fileg_vel2", "effect"].iter().any(|start| name.starts_with(start)) {
        return (name.to_owned(), 0);
    }
    let (mut pattern, mut number) = (String::new(), 0_u8);
    for letter in name.chars() {
        match letter.to_digit(10) {
            Some(digit) if pattern.ends_with('N') => number = number.saturating_mul(10).saturating_add(digit as u8),
            Some(digit) => (pattern, number) = (pattern + "N", digit as u8),
            None => pattern.push(letter),
        }
    }
    (pattern, number)
}

pub fn set(region: &mut Region, pattern: &str, number: u8, value: Value) -> Result<(), OpcodeError> {
    let mut outcome = Err(OpcodeError::Unknown);
    for attempt in [choice, key_switch, playback, tone, condition, fade, setting] {
        if matches!(outcome, Err(OpcodeError::Unknown)) {
            outcome = attempt(region, pattern, number, value);
        }
    }
    if region.zone.modulators.len() > MAX_MODULATORS {
        return Err(OpcodeError::Refused(format!("a region has more than the limit of {MAX_MODULATORS} modulators")));
    }
    outcome
}

/// Which notes play a region, and what it silences.
fn choice(region: &mut Region, pattern: &str, _: u8, value: Value) -> Result<(), OpcodeError> {
    let zone = &mut region.zone;
    match pattern {
        "lokey" => region.keys[0] = value.key()?,
        "hikey" => region.keys[1] = value.key()?,
        "key" => (region.keys, region.root) = ([value.key()?; 2], Some(value.key()? as f32)),
        "lovel" => zone.velocities[0] = value.seven_bits()?,
        "hivel" => zone.velocities[1] = value.seven_bits()?,
        "lorand" => zone.chance[0] = value.number()?,
        "hirand" => zone.chance[1] = value.number()?,
        "seq_length" => zone.turns = value.whole()?.clamp(1, 65_535) as u16,
        "seq_position" => zone.turn = value.whole()?.clamp(1, 65_535) as u16 - 1,
        "rt_decay" | "rtdecay" => zone.held_decay = value.number()?.max(0.0),
        "group" | "polyphony_group" => zone.group = value.whole()? as u32,
        "off_by" | "offby" => zone.off_by = value.whole()? as u32,
        "off_time" => zone.off_fade = Some(value.number()?),
        "off_mode" | "offmode" => region.off_by_release = value.word() == "normal",
        "trigger" => {
            let word = value.word();
            zone.trigger = match word.as_str() {
                "release" => NoteTrigger::Release,
                "release_key" => NoteTrigger::KeyUp,
                _ => NoteTrigger::Attack,
            };
            mark(region, pattern, word != "legato");
            match word.as_str() {
                "attack" | "release" | "release_key" => {}
                "first" | "legato" => return Err(OpcodeError::Unsupported("every note counts as a first note")),
                _ => return Err(OpcodeError::Value("is not `attack`, `release`, `release_key`, `first` or `legato`")),
            }
        }
        _ => return Err(OpcodeError::Unknown),
    }
    Ok(())
}

/// The keys that choose a region's articulation.
fn key_switch(region: &mut Region, pattern: &str, _: u8, value: Value) -> Result<(), OpcodeError> {
    let own = &mut region.zone.key_switches;
    // -1 takes back what an outer scope said.
    let key = || value.key().map(|key| u8::try_from(key).ok());
    match pattern {
        "sw_last" => own.last = key()?.map(|key| [key; 2]),
        "sw_lolast" => own.last = key()?.map(|low| [low, own.last.map_or(low, |[_, high]| high.max(low))]),
        "sw_hilast" => own.last = key()?.map(|high| [own.last.map_or(high, |[low, _]| low.min(high)), high]),
        "sw_down" => own.down = key()?,
        "sw_up" => own.up = key()?,
        "sw_previous" => own.previous = key()?,
        "sw_default" => region.default_switch = key()?,
        // The switches are those that the regions name.
        "sw_lokey" | "sw_hikey" => {}
        _ => return Err(OpcodeError::Unknown),
    }
    Ok(())
}

/// Which frames are played.
fn playback(region: &mut Region, pattern: &str, _: u8, value: Value) -> Result<(), OpcodeError> {
    match pattern {
        "delay" => region.delay = value.number()?.max(0.0),
        "offset" => region.zone.patch.start = f64::from(value.frame()?),
        "end" => region.zone.end = Some(value.frame_after()?),
        "loop_start" | "loopstart" => region.loop_points[0] = Some(value.frame()?),
        "loop_end" | "loopend" => region.loop_points[1] = Some(value.frame_after()?),
        "loop_mode" | "loopmode" => {
            region.looping = Some(match value.word().as_str() {
                "no_loop" => Looping::Off,
                "one_shot" => Looping::OneShot,
                "loop_continuous" => Looping::Forever,
                "loop_sustain" => Looping::UntilRelease,
                _ => {
                    return Err(OpcodeError::Value(
                        "is not `no_loop`, `one_shot`, `loop_continuous` or `loop_sustain`",
                    ));
                }
            });
        }
        "count" if value.whole()? > 0 => {
            region.looping = Some(Looping::OneShot);
            if value.whole()? > 1 {
                return Err(OpcodeError::Unsupported("the sample plays once"));
            }
        }
        "loop_type" | "looptype" | "direction" if value.word() == "forward" => {}
        "loop_type" | "looptype" | "direction" => return Err(OpcodeError::Unsupported("it plays forward")),
        _ => return Err(OpcodeError::Unknown),
    }
    Ok(())
}

/// Pitch, level and filter, where they are more than one field of the patch.
fn tone(region: &mut Region, pattern: &str, number: u8, value: Value) -> Result<(), OpcodeError> {
    match pattern {
        "pitch_keycenter" if value.word() == "sample" => region.root = None,
        "pitch_keycenter" => region.root = Some(value.key()? as f32),
        "pitch_keytrack" => region.zone.key_tracking = value.number()?,
        "transpose" => region.transpose = value.number()?,
        "bend_down" | "benddown" => region.bend.get_or_insert([-200.0, 200.0])[0] = value.number()?,
        "bend_up" | "bendup" => region.bend.get_or_insert([-200.0, 200.0])[1] = value.number()?,
        "amplitude" => region.zone.patch.amplitude = value.number()? / 100.0,
        "amp_veltrack" => region.velocity_tracking = (value.number()? / 100.0).clamp(-1.0, 1.0),
        "amp_velcurve_N" => drop(region.velocity_curve.insert(number.min(127), value.number()?.clamp(0.0, 1.0))),
        "amp_keycenter" => region.key_tracking[0].0 = value.key_on_keyboard()?,
        "amp_keytrack" => region.key_tracking[0].1 = value.number()?,
        "pan_keycenter" => region.key_tracking[1].0 = value.key_on_keyboard()?,
        "pan_keytrack" => region.key_tracking[1].1 = value.number()? / 100.0,
        "fil_keycenter" => region.key_tracking[2].0 = value.key_on_keyboard()?,
        "fil_keytrack" => region.key_tracking[2].1 = value.number()?,
        "global_volume" => region.scope_gains[0] = value.number()?,
        "master_volume" => region.scope_gains[1] = value.number()?,
        "group_volume" => region.scope_gains[2] = value.number()?,
        "cutoff" => region.cutoff = Some(value.hertz()?.max(1.0)),
        "fil_type" | "filtype" => {
            region.low_pass = value.word().starts_with("lpf");
            if value.word() != "lpf_2p" {
                let effect = if region.low_pass { "a two-pole low-pass is used" } else { "the region has no filter" };
                return Err(OpcodeError::Unsupported(effect));
            }
        }
        _ => return Err(OpcodeError::Unknown),
    }
    Ok(())
}

/// Conditions on the channel. Ignoring them would sound every articulation at once.
fn condition(region: &mut Region, pattern: &str, number: u8, value: Value) -> Result<(), OpcodeError> {
    match pattern {
        "loccN" => region.conditions.entry(number).or_insert([0, 127])[0] = value.seven_bits()?,
        "hiccN" => region.conditions.entry(number).or_insert([0, 127])[1] = value.seven_bits()?,
        "lochan" if value.whole()? <= 1 => return Ok(()),
        "hichan" if value.whole()? >= 16 => return Ok(()),
        "lochan" | "hichan" => return Err(OpcodeError::Unsupported("the region plays on every channel")),
        "on_loccN" | "on_hiccN" | "start_loccN" | "start_hiccN" => mark(region, pattern, value.whole()? < 0),
        "lobend" | "lochanaft" | "lopolyaft" => mark(region, pattern, value.number()? <= 0.0),
        "hibend" | "hichanaft" | "hipolyaft" => mark(region, pattern, value.number()? >= 0.0),
        "lobpm" => mark(region, pattern, value.number()? <= 120.0),
        "hibpm" => mark(region, pattern, value.number()? > 120.0),
        _ => return Err(OpcodeError::Unknown),
    }
    Err(AT_START)
}

fn mark(region: &mut Region, pattern: &str, holds: bool) {
    region.unmet.retain(|unmet| unmet != pattern);
    region.unmet.extend((!holds).then(|| pattern.to_owned()));
}

fn fade(region: &mut Region, pattern: &str, number: u8, value: Value) -> Result<(), OpcodeError> {
    if let Some(kind) = ["xf_keycurve", "xf_velcurve", "xf_cccurve"].iter().position(|name| *name == pattern) {
        region.equal_power[kind] = value.word() != "gain";
        return Ok(());
    }
    let (direction, rest) = pattern.split_once('_').ok_or(OpcodeError::Unknown)?;
    let falling = ["xfin", "xfout"].iter().position(|name| *name == direction).ok_or(OpcodeError::Unknown)? == 1;
    let end = ["lo", "hi"].iter().position(|name| rest.starts_with(name)).ok_or(OpcodeError::Unknown)?;
    let (input, reading) = match &rest[2..] {
        "key" => (ModInput::Key, value.key_on_keyboard()?),
        "vel" => (ModInput::Velocity, value.seven_bits()?),
        "ccN" => (controller(number)?.input, value.seven_bits()?),
        _ => return Err(OpcodeError::Unknown),
    };
    let index = region.fades.iter().position(|(fade, _)| *fade == (input, falling)).unwrap_or_else(|| {
        region.fades.push(((input, falling), [if falling { 127 } else { 0 }; 2]));
        region.fades.len() - 1
    });
    region.fades[index].1[end] = reading;
    Ok(())
}

/// One field of the patch, or a modulator of it.
fn setting(region: &mut Region, pattern: &str, number: u8, value: Value) -> Result<(), OpcodeError> {
    if let Some((target, unit)) = target(pattern) {
        return put(&mut region.zone.patch, target, value.number()? * unit);
    }
    let before = |endings: &[&str]| endings.iter().find_map(|ending| pattern.strip_suffix(ending));
    let (name, source) = if let Some(name) = before(&["_onccN", "_ccN", "ccN"]) {
        (name.to_owned(), controller(number)?)
    } else if let Some(name) = before(&["_chanaft", "chanaft"]) {
        (name.to_owned(), ModSource::rising(ModInput::Pressure))
    } else if let Some(name) = before(&["_polyaft", "polyaft"]) {
        (name.to_owned(), ModSource::rising(ModInput::KeyPressure))
    } else if pattern.contains("_vel2") {
        (pattern.replace("vel2", ""), ModSource::rising(ModInput::Velocity))
    } else {
        let name = before(&["_veltrack", "_random"]).ok_or(OpcodeError::Unknown)?;
        let input = if pattern.ends_with("_random") { ModInput::Random } else { ModInput::Velocity };
        let name =
            [("amp", "volume"), ("fil", "cutoff")].iter().find(|(short, _)| *short == name).map_or(name, |n| n.1);
        (name.to_owned(), ModSource { centred: pattern == "pitch_random", ..ModSource::rising(input) })
    };
    let (target, unit) = match name.as_str() {
        "offset" => (ModTarget::Start, 1.0),
        "cutoff" => (ModTarget::Cutoff, 1.0),
        "amplitude" => (ModTarget::Amplitude, 0.01),
        "delay" => (ModTarget::Stage(0, EnvelopeStage::Delay), 1.0),
        name => target(name).ok_or(OpcodeError::Unknown)?,
    };
    let modulators = &mut region.zone.modulators;
    modulators.retain(|earlier| (earlier.source, earlier.target) != (source, target));
    modulators.push(Modulator::new(source, target, value.number()? * unit));
    Ok(())
}

/// SFZ numbers some other inputs as controllers.
fn controller(number: u8) -> Result<ModSource, OpcodeError> {
    Ok(match number {
        0..128 => ModSource::rising(ModInput::Controller(number)),
        128 => ModSource::centred(ModInput::Bend),
        129 => ModSource::rising(ModInput::Pressure),
        130 => ModSource::rising(ModInput::KeyPressure),
        131 => ModSource::rising(ModInput::Velocity),
        133 => ModSource::rising(ModInput::Key),
        135 => ModSource::rising(ModInput::Random),
        136 => ModSource::centred(ModInput::Random),
        _ => return Err(OpcodeError::Unsupported("that input stays at 0")),
    })
}

/// The field that an opcode sets, and what one of its units is there.
fn target(name: &str) -> Option<(ModTarget, f32)> {
    use EnvelopeStage::*;
    use ModTarget::*;
    let (owner, field) = name.split_once('_').unwrap_or(("", name));
    let envelope = ["ampeg", "pitcheg", "fileg"].iter().position(|name| *name == owner).map(|number| number as u8);
    let lfo = ["pitchlfo", "amplfo", "fillfo"].iter().position(|name| *name == owner).map(|number| number as u8);
    Some(match (field, envelope, lfo) {
        ("volume" | "gain", ..) if owner.is_empty() => (Gain, 1.0),
        ("tune" | "pitch", ..) if owner.is_empty() => (Tune, 1.0),
        ("pan", ..) if owner.is_empty() => (Pan, 0.01),
        ("resonance", ..) if owner.is_empty() => (Resonance, 1.0),
        ("effect1", ..) if owner.is_empty() => (Reverb, 0.01),
        ("effect2", ..) if owner.is_empty() => (Chorus, 0.01),
        ("delay", Some(number), _) => (Stage(number, Delay), 1.0),
        ("attack", Some(number), _) => (Stage(number, Attack), 1.0),
        ("hold", Some(number), _) => (Stage(number, Hold), 1.0),
        ("decay", Some(number), _) => (Stage(number, Decay), 1.0),
        ("sustain", Some(number), _) => (Stage(number, Sustain), 0.01),
        ("release", Some(number), _) => (Stage(number, Release), 1.0),
        ("depth", Some(1), _) => (EnvelopePitch(1), 1.0),
        ("depth", Some(2), _) => (EnvelopeCutoff(2), 1.0),
        ("delay", _, Some(number)) => (LfoDelay(number), 1.0),
        ("fade", _, Some(number)) => (LfoFade(number), 1.0),
        ("freq", _, Some(number)) => (LfoFrequency(number), 1.0),
        ("depth", _, Some(0)) => (LfoPitch(0), 1.0),
        ("depth", _, Some(1)) => (LfoGain(1), 1.0),
        ("depth", _, Some(2)) => (LfoCutoff(2), 1.0),
        _ => return None,
    })
}

fn put(patch: &mut Patch, target: ModTarget, value: f32) -> Result<(), OpcodeError> {
    *patch.field(target).ok_or(OpcodeError::Unknown)? = value;
    Ok(())
}
