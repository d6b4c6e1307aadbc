//! Which of the game's calls can change what the music will do. In doubt, a call can.
//!
//! A game moves emitters, plays footsteps and writes an engine's `rpm` many times a second. If each of those made a
//! forecast stale, none would be worth keeping.

use std::collections::HashSet;

use dalsegno_format::bank::{Bank, Index, Op, Script, Sound, Target};
use dalsegno_format::command::{Command, Subject};
use dalsegno_format::name::NameId;

#[derive(Default)]
pub(super) struct Influence {
    /// The registers that the music goes by.
    read: HashSet<NameId>,
    /// The registers that any script writes.
    written: HashSet<NameId>,
    /// The sounds that act on the music, play one that does, or are watched by it.
    sounds: HashSet<NameId>,
    /// Players, sequences and buses.
    music: HashSet<NameId>,
}

/// The registers that a script reads or, with `writes`, those that it writes.
fn registers<'a>(bank: &'a Bank, script: &'a Script, writes: bool) -> impl Iterator<Item = NameId> + 'a {
    script.code.iter().filter_map(move |op| match *op {
        Op::Get(Target::Register(index)) if !writes => Some(bank.registers[index as usize].name.id()),
        Op::Set(Target::Register(index))
        | Op::Sweep(Target::Register(index), _)
        | Op::Bind(Target::Register(index), _)
            if writes =>
        {
            Some(bank.registers[index as usize].name.id())
        }
        _ => None,
    })
}

fn acts_on_music(op: &Op) -> bool {
    match op {
        Op::Set(target) | Op::Sweep(target, _) | Op::Bind(target, _) => {
            matches!(target, Target::Parts(..) | Target::Tempo)
        }
        Op::Goto
        | Op::Call
        | Op::Switch { .. }
        | Op::SwitchFading { .. }
        | Op::Start(_)
        | Op::Stop(_)
        | Op::Pause
        | Op::Resume => true,
        _ => false,
    }
}

impl Influence {
    pub(super) fn of(banks: &[&Bank]) -> Self {
        let mut all = Self::default();
        all.music.insert(NameId::MAIN);
        for bank in banks {
            let players = bank.players.iter().map(|it| (&it.name, it.script));
            for (name, script) in players.chain(bank.sequences.iter().map(|it| (&it.name, it.script))) {
                all.music.insert(name.id());
                script.inspect(|script| all.follow(banks, bank, *script));
            }
            all.music.extend(bank.buses.iter().map(|bus| bus.name.id()));
            bank.scripts.iter().for_each(|script| all.written.extend(registers(bank, script, true)));
            let held = bank.sequences.iter().flat_map(|it| &it.register_curves);
            all.written.extend(held.map(|(index, _)| bank.registers[*index as usize].name.id()));
        }
        let (mut followed, mut known) = (HashSet::new(), None);
        while known.replace(all.size()) != Some(all.size()) {
            for (at, bank) in banks.iter().enumerate() {
                for sound in &bank.sounds {
                    if !followed.contains(&(at, sound.name.id())) && all.steers(bank, sound) {
                        followed.insert((at, sound.name.id()));
                        all.sounds.insert(sound.name.id());
                        sound.script.inspect(|script| all.follow(banks, bank, *script));
                        let chosen_by = sound.layers.iter().map(|it| it.register);
                        let chosen_by = chosen_by.chain(sound.scatter.iter().filter_map(|it| it.register));
                        all.read.extend(chosen_by.map(|index| bank.registers[index as usize].name.id()));
                    }
                }
            }
        }
        all
    }

    fn size(&self) -> usize {
        self.read.len() + self.sounds.len()
    }

    /// Adds all that a script goes by.
    fn follow(&mut self, banks: &[&Bank], bank: &Bank, index: Index) {
        let script = &bank.scripts[index as usize];
        self.read.extend(registers(bank, script, false));
        for pair in script.code.windows(2).filter(|pair| matches!(pair[1], Op::Playing | Op::Play { wait: true })) {
            let symbol = if let Op::Push(symbol) = pair[0] { bank.symbols.get(symbol as usize) } else { None };
            let sounds = banks.iter().flat_map(|bank| &bank.sounds).map(|sound| sound.name.id());
            self.sounds.extend(sounds.filter(|name| symbol.is_none_or(|symbol| symbol.id() == *name)));
        }
    }

    fn steers(&self, bank: &Bank, sound: &Sound) -> bool {
        let by_script = |index: Index| {
            let (script, starts) =
                (&bank.scripts[index as usize], &bank.indexes.scripts[index as usize].effects.starts);
            script.code.iter().any(acts_on_music)
                || registers(bank, script, true).any(|register| self.read.contains(&register))
                || self.sounds.iter().any(|other| starts.has(*other))
        };
        self.sounds.contains(&sound.name.id())
            || sound.script.is_some_and(by_script)
            || sound.inner_sounds().any(|index| self.sounds.contains(&bank.sounds[index as usize].name.id()))
    }

    /// `is_repeat` says that a write gives a register the value that the game last gave it.
    pub(super) fn reaches_music(&self, command: &Command, is_repeat: bool) -> bool {
        // A handle or an emitter may stand for any sound.
        let any_sound = !self.sounds.is_empty();
        match *command {
            Command::Set { register, .. } => {
                self.read.contains(&register) && (!is_repeat || self.written.contains(&register))
            }
            Command::SetLocal { register, .. } => self.read.contains(&register),
            Command::Play { sound, .. } => self.sounds.contains(&sound),
            Command::Stop { subject, .. } | Command::Pause(subject) | Command::Resume(subject) => {
                any_sound || matches!(subject, Subject::Name(name) if self.music.contains(&name))
            }
            Command::Remove { .. } | Command::SetSound { .. } | Command::SeekSound { .. } => any_sound,
            Command::Silence { .. }
            | Command::Note { .. }
            | Command::Move { .. }
            | Command::Aim { .. }
            | Command::Occlude { .. }
            | Command::Send { .. }
            | Command::Listener { .. }
            | Command::RemoveListener(_)
            | Command::SetBus { .. }
            | Command::SetKnob { .. }
            | Command::Snapshot { .. }
            | Command::Release { .. } => false,
            _ => true,
        }
    }
}
