//! Checks a bank once, so that playing it can index and compute without checking again.

use std::ops::Range;

use super::*;
use crate::time::{MAX_TICK, Tick};

/// Gains are refused past this many dB, so that no chain of them overflows.
const LOUDEST: f32 = 96.0;
/// Ops in the expression of one `when` or `bind`, which keeps checking and indexing linear.
const MAX_EXPRESSION: usize = 1 << 14;

/// Hundreds of checks pass this on, and it fits in registers.
type Check = Result<(), Box<str>>;

#[inline(never)]
fn require(holds: bool, fault: &str) -> Check {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn each<T>(table: &[T], noun: &str, check: impl Fn(&T) -> Check) -> Check {
    #[inline(never)]
    fn each_index(len: usize, noun: &str, check: &dyn Fn(usize) -> Check) -> Check {
        (0..len).try_for_each(|index| check(index).map_err(|fault| format!("{noun} {index}: {fault}").into()))
    }
    each_index(table.len(), noun, &|index| check(&table[index]))
}

fn within<T>(table: &[T], indices: impl IntoIterator<Item = Index>) -> Check {
    require(indices.into_iter().all(|index| (index as usize) < table.len()), "it refers to something that is missing")
}

fn between(low: f32, high: f32, values: impl IntoIterator<Item = f32>) -> Check {
    require(values.into_iter().all(|value| (low..=high).contains(&value)), "a number is out of range")
}

fn gains(values: impl IntoIterator<Item = f32>) -> Check {
    between(f32::MIN, LOUDEST, values)
}

fn not_negative(values: impl IntoIterator<Item = f32>) -> Check {
    between(0.0, 1e9, values)
}

fn in_order(mut ticks: impl Iterator<Item = Tick>) -> Check {
    let rising = ticks.try_fold(0, |last, tick| (last..=MAX_TICK).contains(&tick).then_some(tick));
    require(rising.is_some(), "its events are out of order or out of range")
}

pub(super) fn contents(bank: &Contents, resident: u64, streamed: u64) -> Check {
    bank.about.room.iter().try_for_each(room).and(between(-24.0, 0.0, bank.about.ceiling))?;
    each(&bank.registers, "register", |it| {
        not_negative([it.hold, it.smooth]).and(between(0.0, 127.0, [it.default.into()]))
    })?;
    let headers = bank.vorbis_headers.len();
    each(&bank.packed, "packed audio", |it| require(it.is_valid(headers, streamed), "it is out of range"))?;
    require(bank.decoded_length() <= MAX_DECODED_BYTES, "its packed audio decodes to more than 4 GiB")?;
    each(&bank.samples, "sample", |it| sample(it, [resident, bank.decoded_length()], streamed, headers))?;
    each(&bank.instruments, "instrument", |it| Ok(it.validate(&bank.samples)?))?;
    each(&bank.instrument_buses, "instrument's bus", |it| within(&bank.buses, [it.1]))?;
    each(&bank.scripts, "script", |it| script(bank, it))?;
    each(&bank.sequences, "sequence", |it| sequence(bank, it))?;
    each(&bank.players, "player", |it| within(&bank.sequences, it.sequence).and(within(&bank.scripts, it.script)))?;
    each(&bank.transitions, "transition", |it| within(&bank.sequences, it.via.into_iter().chain(it.into)))?;
    require(super::dialogue::is_valid(bank), "its dialogue or its markers are out of range")?;
    each(&bank.pitch_maps, "pitch map", pitch_map)?;
    each(&bank.sounds, "sound", |it| sound(bank, it))?;
    buses(&bank.buses)?;
    each(&bank.snapshots, "snapshot", |it| {
        within(&bank.buses, it.settings.iter().map(|setting| setting.0))?;
        it.settings.iter().try_for_each(|&(_, param, value)| bus_setting(param, value))?;
        it.trims
            .iter()
            .try_for_each(|&(bus, trim)| within(&bank.buses, [bus]).and(between(-1000.0, LOUDEST, [trim])))?;
        it.knobs.iter().try_for_each(|&(bus, _, value)| within(&bank.buses, [bus]).and(between(-1e9, 1e9, [value])))?;
        it.room.iter().try_for_each(room).and(not_negative([it.fade]))
    })?;
    each(&bank.curves, "curve", |it| {
        between(-1e12, 1e12, it.points.iter().flatten().copied())?;
        require(!it.points.is_empty() && it.points.is_sorted_by(|a, b| a[0] <= b[0]), "its points are out of order")
    })?;
    each(&bank.lists, "list", |it| require((1..=MAX_CHOICES).contains(&it.elements.len()), "it is empty or too long"))
}

fn sample(sample: &Sample, [resident, decoded]: [u64; 2], streamed: u64, headers: usize) -> Check {
    require((1.0..=1e7).contains(&sample.rate) && (1..=2).contains(&sample.channels), "its format is impossible")?;
    let looped = sample.looped.as_ref();
    require(looped.is_none_or(|it| it.start < it.end && it.end <= sample.frames), "its loop lies outside it")?;
    let holds = |bytes: &Range<u64>, per_channel: u64| {
        let length = per_channel * u64::from(sample.channels);
        let is_decoded = bytes.start >= resident && resident.is_multiple_of(2);
        let fits = bytes.end <= resident + if is_decoded { decoded } else { 0 }
            && bytes.end.checked_sub(bytes.start) == Some(length);
        require(fits && bytes.start.is_multiple_of(2), "its audio is not where it should be")
    };
    match &sample.codec {
        Codec::Pcm16 => holds(&sample.bytes, u64::from(sample.frames) * 2),
        Codec::Adpcm(history) => {
            let blocks = sample.frames.div_ceil(28) as usize;
            let checkpoints = blocks.div_ceil(AdpcmHistory::STRIDE) * usize::from(sample.channels);
            require(history.checkpoints.len() == checkpoints, "its decoder history is incomplete")?;
            require(looped.is_none_or(|it| it.start % 28 == 0 && it.end % 28 == 0), "its loop is not on blocks")?;
            holds(&sample.bytes, blocks as u64 * 16)
        }
        Codec::Stream(stream) => {
            require(sample.bytes.start <= sample.bytes.end && sample.bytes.end <= streamed, "its stream is missing")?;
            stream.validate(sample)?;
            if let StreamEncoding::SharedVorbis(vorbis) = stream.encoding {
                require(vorbis.is_valid(headers), "its Vorbis headers are missing")?;
            }
            stream.heads.iter().try_for_each(|head| holds(&head.bytes, head.frames.len() as u64 * 2))
        }
    }
}

fn sequence(bank: &Contents, sequence: &Sequence) -> Check {
    let shortest = sequence.time.origin() + Tick::from(sequence.looped);
    require((shortest..=MAX_TICK).contains(&sequence.end), "its length is out of range")?;
    require(sequence.loop_start.is_none_or(|start| (0..sequence.end).contains(&start)), "its loop is out of range")?;
    gains(sequence.stem_gains.iter().map(|(_, gain)| *gain))?;
    require(sequence.parts.len() <= MAX_PARTS, "it has too many parts")?;
    within(&bank.scripts, sequence.script).and(within(&bank.buses, [sequence.bus])).and(gains([sequence.gain]))?;
    each(&sequence.parts, "part", |part| match part.source {
        PartSource::Stem { sample } => within(&bank.samples, [sample]),
        PartSource::Midi { .. } => Ok(()),
    })?;
    in_order(sequence.notes.iter().map(|it| it.tick))?;
    in_order(sequence.controls.iter().map(|it| it.tick))?;
    in_order(sequence.markers.iter().map(|it| it.tick))?;
    in_order(sequence.chords.iter().map(|it| it.0))?;
    require(sequence.register_curves.len() <= MAX_REGISTER_CURVES, "its controllers hold too many registers")?;
    each(&sequence.register_curves, "controller", |(register, points)| {
        within(&bank.registers, [*register]).and(in_order(points.iter().map(|it| it.0)))?;
        require(points.iter().all(|it| it.1 < 128), "it is out of range")
    })?;
    each(&sequence.notes, "note", |note| {
        let source = sequence.parts.get(usize::from(note.part)).map(|part| part.source);
        let playable = note.key < 128 && note.velocity < 128 && (0..=MAX_TICK).contains(&note.length);
        require(playable && matches!(source, Some(PartSource::Midi { .. })), "it is out of range")
    })?;
    each(&sequence.controls, "control", |change| {
        let range = change.control.range().ok_or("there is no such controller")?;
        require(range.contains(&change.value), "it is out of range")
    })
}

fn pitch_map(map: &PitchMap) -> Check {
    if let Held::Glide(seconds) = map.held {
        not_negative([seconds])?;
    }
    let sound = match &map.tones {
        Tones::Scale(tones) => tones.is_sorted_by(|a, b| a < b) && tones.last().is_some_and(|last| *last < 12),
        Tones::Table(keys) => keys.len() == 128 && keys.iter().all(|key| *key < 128),
    };
    require(sound, "its tones are out of order or out of range")
}

fn sound(bank: &Contents, sound: &Sound) -> Check {
    require(sound.samples.len() <= MAX_CHOICES, "it has too many samples")?;
    within(&bank.samples, sound.samples.iter().map(|(sample, _)| *sample))?;
    between(f32::MIN_POSITIVE, 1e12, sound.samples.iter().map(|(_, weight)| *weight))?;
    within(&bank.buses, sound.bus).and(within(&bank.scripts, sound.script))?;
    sends(&bank.buses, &sound.sends, MAX_SOUND_SENDS).and(scene(sound))?;
    gains(sound.gain).and(between(-240.0, 240.0, sound.pitch)).and(between(-1.0, 1.0, sound.pan))?;
    not_negative([sound.cooldown, sound.distance.near, sound.distance.far, sound.distance.doppler])?;
    not_negative(sound.offset).and(within(&bank.sounds, sound.fixed_layers.iter().copied()))?;
    between(-240.0, 240.0, sound.tuning.iter().flat_map(|it| &it.roots).map(|it| it.1))?;
    if let Rolloff::Curve(curve) = sound.distance.rolloff {
        within(&bank.curves, [curve])?;
    }
    each(&sound.layers, "layer", |it| {
        within(&bank.sounds, [it.sound]).and(within(&bank.registers, [it.register]))?;
        within(&bank.curves, [it.curve])
    })?;
    require(sound.scatter.len() <= MAX_SCATTER, "it scatters too many sounds")?;
    each(&sound.scatter, "scatter", |it| {
        within(&bank.sounds, [it.sound]).and(within(&bank.registers, it.register))?;
        within(&bank.curves, it.curve).and(not_negative(it.distance.into_iter().flatten().chain([it.density])))
    })
}

fn scene(Sound { cone, spread, occlusion, distance, .. }: &Sound) -> Check {
    let Occlusion { gain, lowpass, sends } = occlusion.unwrap_or_default();
    between(-144.0, 24.0, [gain, sends, distance.sends]).and(between(0.0, 1.0, distance.reverb))?;
    between(10.0, OPEN, [lowpass, distance.lowpass.unwrap_or(OPEN)]).and(not_negative([*spread]))?;
    let Some(Cone { inner, outer, gain, lowpass }) = *cone else { return Ok(()) };
    between(0.0, 360.0, [inner, outer]).and(between(-144.0, 0.0, [gain])).and(between(10.0, OPEN, [lowpass]))
}

fn buses(buses: &[Bus]) -> Check {
    let standard = Bus::standard();
    let names = |buses: &[Bus]| buses.iter().take(standard.len()).map(|bus| bus.name.id()).collect::<Vec<_>>();
    require(names(buses) == names(&standard), "the standard buses are missing")?;
    require(buses.iter().skip(1).all(|bus| bus.parent.is_some()), "a bus has no parent")?;
    require(cycle_among(buses).is_none(), "a bus feeds itself")?;
    each(buses, "bus", |bus| {
        BusParam::ALL.into_iter().try_for_each(|param| bus_setting(param, bus.settings[param]))?;
        within(buses, bus.parent).and(sends(buses, &bus.sends, MAX_SENDS))?;
        between(0.0, 1.0, [bus.centre, bus.lfe])?;
        require(bus.effects.len() <= MAX_EFFECTS, "it has too many effects")?;
        each(&bus.effects, "effect", |it| effect(buses, it))?;
        require(bus.ducks.len() <= MAX_DUCKS, "too many buses duck it")?;
        each(&bus.ducks, "duck", |it| {
            within(buses, [it.by]).and(between(-1000.0, 0.0, [it.gain])).and(not_negative([it.attack, it.release]))
        })
    })
}

fn sends(buses: &[Bus], sends: &[(Index, f32)], most: usize) -> Check {
    require(sends.len() <= most, "it has too many sends")?;
    sends.iter().try_for_each(|&(to, level)| within(buses, [to]).and(between(SEND.least, SEND.most, [level])))
}

fn effect(buses: &[Bus], effect: &Effect) -> Check {
    let settings = effect.kind.settings();
    require(effect.values.len() <= settings.len(), "it has settings that this version does not know")?;
    settings.iter().zip(&effect.values).try_for_each(|(it, value)| between(it.least, it.most, [*value]))?;
    within(buses, effect.sidechain)?;
    require(effect.response.is_some() == (effect.kind == EffectKind::Convolution), "its response is out of place")?;
    let Some(Response { rate, channels }) = &effect.response else { return Ok(()) };
    let frames = channels.first().map_or(0, Vec::len);
    let fits = (1..=2).contains(&channels.len()) && channels.iter().all(|channel| channel.len() == frames);
    let is_short = frames > 0 && frames as f32 <= LONGEST_RESPONSE * *rate as f32;
    require(fits && is_short && RESPONSE_RATES.contains(rate), "its response is impossible")?;
    channels.iter().try_for_each(|channel| between(-LOUDEST_RESPONSE, LOUDEST_RESPONSE, channel.iter().copied()))
}

fn bus_setting(param: BusParam, value: f32) -> Check {
    match param {
        BusParam::Gain => gains([value]),
        BusParam::Lowpass => between(1.0, 1e9, [value]),
        BusParam::Reverb | BusParam::Chorus => between(0.0, 1.0, [value]),
    }
}

fn room(room: &Room) -> Check {
    between(0.1, 30.0, [room.decay]).and(between(0.0, 1.0, [room.damping, room.size]))?;
    between(0.0, 0.1, [room.predelay]).and(gains([room.gain]))
}

fn script(bank: &Contents, script: &Script) -> Check {
    require(script.variables.len() <= MAX_VARIABLES && script.handlers.len() <= MAX_HANDLERS, "it is too large")?;
    require(script.sources.is_sorted_by_key(|source| source.pc), "its sources are out of order")?;
    within(&script.files, script.sources.iter().map(|source| source.file))?;
    in_order(script.entries.iter().map(|entry| entry.0))?;
    // Tested one by one, the optimiser compares a `None`'s payload before its tag: harmless, but valgrind reports it.
    let latest = script.sources.iter().map(|source| source.tick.unwrap_or(0).cast_unsigned()).fold(0, u64::max);
    in_order([latest.cast_signed()].into_iter())?;
    // Expressions may not share ops, so that a small file cannot ask for the same long one again and again.
    let unspent = std::cell::Cell::new(script.code.len());
    let expression = |pc: u32| {
        let ops = script.code.get(pc as usize..).unwrap_or_default();
        let length = ops.iter().take(unspent.get().min(MAX_EXPRESSION)).take_while(|op| op.is_expression()).count();
        unspent.set(unspent.get() - length);
        require(ops.get(length) == Some(&Op::Yield), "an expression does not end")
    };
    each(&script.handlers, "handler", |handler| match handler.trigger {
        Trigger::When { condition, .. } => expression(condition),
        Trigger::Every(_) | Trigger::Stop => Ok(()),
    })?;
    let target = |target| match target {
        Target::Register(index) => within(&bank.registers, [index]),
        Target::Variable(slot) => within(&script.variables, [slot.into()]),
        Target::Parts(set, _) => within(&script.part_sets, [set]),
        Target::Knob(bus, at) => {
            let count = |it: &Bus| it.effects.iter().fold(it.sends.len(), |sum, it| sum + it.kind.settings().len());
            require(
                bank.buses.get(bus as usize).is_some_and(|it| usize::from(at) < count(it)),
                "there is no such setting",
            )
        }
        Target::Bus(index, _) => within(&bank.buses, [index]),
        Target::Own(_) | Target::Tempo => Ok(()),
    };
    // A jump past the end halts, and the stack is safe however it is used, so neither needs a check.
    each(&script.code, "op", |op| match *op {
        Op::Get(it) | Op::Set(it) | Op::Sweep(it, _) => target(it),
        Op::Bind(it, pc) => target(it).and(expression(pc)),
        Op::Curve(index) => within(&bank.curves, [index]),
        Op::Element(index) | Op::Pick(index) => within(&bank.lists, [index]),
        Op::Count(counter) | Op::Repeat { counter, .. } => require(usize::from(counter) < MAX_LOOP_DEPTH, "too deep"),
        Op::At(tick) | Op::Seek { tick, .. } => in_order([tick].into_iter()),
        _ => Ok(()),
    })
}
