//! Reads audio and MIDI files with the importers and the compiler that build banks. Nothing else in the engine uses them.

mod instruments;
mod names;

use std::sync::Arc;

use dalsegno_format::bank::{Bank, Bus, Contents, Kind, Sequence};
use dalsegno_lang::{Message, Owner, Program, Registers, TextEvent};
use dalsegno_media::{audio, midi};

use super::clip::Clip;
use super::contents::{asked_bus, find, mention_bus, unusable};
use super::options::Options;
use crate::error::Result;

fn one_line(message: &Message) -> String {
    let help = message.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    format!("{}: {}{help}", message.location(), message.text)
}

fn check_size(name: &str, file: &[u8], most: u64) -> Result<()> {
    match file.len() as u64 > most {
        true => Err(unusable(format!("{name}: the file is larger than the limit of {} MiB", most >> 20))),
        false => Ok(()),
    }
}

pub(in crate::import) fn decode(name: &str, file: &[u8], warnings: &mut Vec<String>) -> Result<Clip> {
    check_size(name, file, audio::MAX_BYTES)?;
    let mut messages = Vec::new();
    let audio = audio::decode(name, file, &mut messages).map_err(|error| unusable(one_line(&error)))?;
    warnings.extend(messages.iter().map(one_line));
    let audio::Audio { rate, channels, looped, .. } = audio.into_stereo_or_mono();
    if channels.iter().all(Vec::is_empty) {
        return Err(unusable(format!("{name}: the file holds no audio")));
    }
    let mut bytes = Vec::with_capacity(2 * channels.len() * channels[0].len());
    channels.iter().flatten().for_each(|sample| bytes.extend(audio::to_i16(*sample).to_le_bytes()));
    Ok(Clip { rate, channels: channels.len() as u8, looped: looped.map(|it| it.start as u32..it.end as u32), bytes })
}

pub(in crate::import) fn sequence(
    mut contents: Contents,
    file: &[u8],
    options: Options,
    banks: &[Arc<Bank>],
    warnings: &mut Vec<String>,
) -> Result<Bank> {
    let (name, mut messages) = (contents.about.name.clone(), Vec::new());
    check_size(name.text(), file, midi::MAX_BYTES)?;
    let (mut sequence, program, controllers) =
        read(name.text(), file, &mut messages).map_err(|error| unusable(one_line(&error)))?;
    let model = find(banks, Kind::Sequence, options.like.unwrap_or(name.id()));
    let like = model.map(|(bank, index)| (bank, &bank.sequences[index]));
    let own_bus = like.map(|(bank, it)| mention_bus(&mut contents, &bank.buses[it.bus as usize].name));
    sequence.bus = asked_bus(&mut contents, options.bus, banks).or(own_bus).unwrap_or(Bus::MUSIC);
    (sequence.gain, sequence.priority) = like.map_or((0.0, 64), |(_, it)| (it.gain, it.priority));
    sequence.looped = options.looping.or(like.map(|(_, it)| it.looped)).unwrap_or(false);
    contents.sequences.push(Sequence { name: name.clone(), end: midi::whole_beats(&sequence), ..sequence });

    let has_commands = program.events.iter().any(|event| event.text.contains('#'));
    if has_commands || banks.iter().any(|bank| !controllers.curves(&bank.registers).is_empty()) {
        names::borrow(&mut contents, banks);
    }
    contents.sequences[0].register_curves = controllers.curves(&contents.registers);
    let compiled = dalsegno_lang::compile(&mut contents, &[program], Registers::Declared);
    names::give_back(&mut contents);
    messages.extend(compiled.messages);
    if let Some(error) = messages.iter().find(|message| message.is_error()) {
        return Err(unusable(one_line(error)));
    }
    warnings.extend(messages.iter().map(one_line));

    let built = match instruments::lender(banks) {
        Some(lender) => {
            warnings.extend(instruments::borrow(&mut contents, lender, &compiled.reach.programs));
            lender.with_contents(contents)
        }
        None if contents.sequences[0].notes.is_empty() => Bank::new(contents, Vec::new()),
        None => return Err(unusable(format!("{name}: no loaded bank has instruments; {}", instruments::ADVICE))),
    };
    built.map_err(|error| unusable(format!("{name}: {error}")))
}

fn read(
    name: &str,
    file: &[u8],
    messages: &mut Vec<Message>,
) -> std::result::Result<(Sequence, Program, midi::Controllers), Message> {
    let midi = midi::parse(name, file, messages)?;
    if midi.own_instruments.is_some() {
        messages.push(Message::warning(name, "the instruments in the file are passed over, and a bank's are used"));
    }
    let mut program = Program::new(Owner::Sequence(0));
    program.ticks_per_quarter = midi.ticks_per_quarter().map_or(program.ticks_per_quarter, u32::from);
    let arrangement = midi::arrange(&[midi], &midi::Options::default(), messages)?;
    program.events.extend(arrangement.texts.into_iter().map(|event| TextEvent {
        file: name.to_owned(),
        track: event.track as u32,
        tick: event.tick,
        marker: event.kind != midi::TextKind::Text,
        text: event.text,
    }));
    Ok((arrangement.sequence, program, arrangement.controllers))
}
