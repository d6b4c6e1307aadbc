//! Carries out an attached tool's requests.

use std::sync::{Arc, OnceLock};

use dalsegno_format::command::{Command, Cue};
use dalsegno_format::event::BankSerial;
use dalsegno_format::name::NameId;
use dalsegno_mixer::Layout;

use super::reporter::Reporter;
use crate::bounds::check_numbers;
use crate::channel::NOW;
use crate::error::{Error, ErrorKind, Result};
use crate::game::note::Note;
use crate::game::opened::Opened;
use crate::game::overheard::Overheard;
use crate::game::saves::PendingSave;
use crate::game::shared::Shared;
use crate::game::{importing, record, splice};
use crate::import::{Clip, Import, Material};
use crate::name::{Id, Name};
use crate::protocol::{Form, Image, MAX_BANK_BYTES, MAX_ITEMS, Patch, Reply, Request};
use crate::render::{Job, Relay, Watcher};
use crate::stream::Message;
use crate::timeline::Call;
use crate::words::Kind;

/// Parts that a tool may have silenced at once.
const MAX_SILENCED: usize = 4096;

/// Dropping it undoes all that the tool did only in order to listen.
pub(super) struct Session<'a> {
    shared: &'a Arc<Shared>,
    reporter: Reporter,
    /// What the next load, import or restore takes.
    bytes: Vec<u8>,
    save: Option<PendingSave>,
    silenced: Vec<(NameId, u8)>,
}

fn refusal(text: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Argument, text)
}

fn check_count(count: usize) -> Result<()> {
    if count <= MAX_ITEMS { Ok(()) } else { Err(refusal(format!("a request holds at most {MAX_ITEMS} of anything"))) }
}

fn name(id: NameId) -> Name<'static> {
    Id(id).into()
}

impl<'a> Session<'a> {
    /// `None` if the renderer has too many calls waiting.
    pub(super) fn begin(shared: &'a Arc<Shared>) -> Option<Self> {
        let ((mut watcher, inspector), (relay, relayed)) = (Watcher::new(&shared.config, None), Relay::new());
        watcher.relay = Some(relay);
        let mut state = shared.lock();
        state.outbox.has_room_for_tools().then(|| state.start(Job::Watch(Some(watcher))).ok())??;
        state.overheard = Some(Vec::new());
        let (bytes, save, silenced) = Default::default();
        Some(Self { shared, reporter: Reporter::new(inspector, relayed), bytes, save, silenced })
    }

    /// The reply, and its payload.
    pub(super) fn answer(&mut self, request: Request, payload: Vec<u8>) -> (Reply, Vec<u8>) {
        use Request::*;
        let takes_bytes = matches!(request, Load(_) | Import { .. } | Restore { .. } | Bytes);
        let is_call = !matches!(request, Look { .. } | Override(_) | Names(_) | Describe(_) | Inventory(_) | Bytes);
        if is_call && !self.shared.lock().outbox.has_room_for_tools() {
            return (Reply::Later, Vec::new());
        }
        let is_more = matches!(request, Bytes);
        let outcome = self.carry_out(request, payload);
        let is_kept = outcome.as_ref().map_or_else(|error| error.kind() == ErrorKind::Full, |_| is_more);
        if takes_bytes && !is_kept {
            self.bytes = Vec::new();
        }
        outcome.unwrap_or_else(|error| match error.kind() {
            ErrorKind::Full => (Reply::Later, Vec::new()),
            _ => (Reply::Refused(error.to_string()), Vec::new()),
        })
    }

    fn carry_out(&mut self, request: Request, payload: Vec<u8>) -> Result<(Reply, Vec<u8>)> {
        let shared = self.shared;
        match request {
            Request::Look { focus, wants_output } => {
                let (report, output) = self.reporter.report(shared, focus, wants_output);
                return Ok((Reply::Report(Box::new(report)), output));
            }
            Request::Names(ids) => {
                let state = check_count(ids.len()).map(|()| shared.lock())?;
                let named = |id| Some((id, state.banks.words.text(Kind::Emitter, id)?.to_owned()));
                return Ok((Reply::Names(ids.into_iter().filter_map(named).collect()), Vec::new()));
            }
            Request::Describe(serial) => {
                let bank = shared.lock().banks.words.bank(serial).cloned().ok_or_else(gone)?;
                let described = (Reply::Tables(bank.extents()), bank.tables());
                self.free(bank);
                return Ok(described);
            }
            Request::Inventory(serial) => {
                let opened = self.opened(serial)?;
                let inventory = Image::of(&opened.bank).inventory();
                self.free(opened);
                return Ok((Reply::Inventory(inventory), Vec::new()));
            }
            Request::Save => {
                let save = self.save.take().map_or_else(|| PendingSave::new(shared.clone()), Ok)?;
                let bytes = save.bytes().map(<[u8]>::to_vec);
                self.save = bytes.is_none().then_some(save);
                return Ok(bytes.map_or((Reply::Later, Vec::new()), |bytes| (Reply::Done, bytes)));
            }
            Request::Send(commands) => self.send(&commands)?,
            Request::Cue(Cue { player, beat, command }) => {
                check_numbers(&command).and_then(|()| shared.lock().send_on(&[command], player, beat))?;
            }
            Request::Override(overrides) => {
                [overrides.held.len(), overrides.muted.len(), overrides.soloed.len(), overrides.drafts.len()]
                    .into_iter()
                    .try_for_each(check_count)?;
                self.reporter.inspector.set_overrides(&overrides);
            }
            Request::Mark => self.mark()?,
            Request::Bytes if payload.is_empty() => self.bytes = Vec::new(),
            Request::Bytes => {
                let length = self.bytes.len() + payload.len();
                if length as u64 > MAX_BANK_BYTES || self.bytes.try_reserve(payload.len()).is_err() {
                    return Err(refusal(format!("the game has no room for {length} bytes")));
                }
                self.bytes.extend_from_slice(&payload);
            }
            Request::Load(patch) => self.load(&patch)?,
            Request::Import { name: text, form, bus, like, looping } => {
                let import = Import { name: &text, bus: bus.map(name), like: like.map(name), looping };
                importing::load(shared, import, self.material(form)?)?;
            }
            Request::Unload(bank) => shared.unload(name(bank))?,
            Request::Restore { everything, keep } => {
                check_count(keep.len())?;
                shared.restore_keeping(&self.bytes, everything, &keep.into_iter().map(name).collect::<Vec<_>>())?;
            }
            Request::Speakers(word) => {
                let layout = Layout::NAMED.iter().find(|(name, _)| *name == word);
                shared.set_speakers(layout.ok_or_else(|| refusal("there is no such layout of speakers"))?.1)?;
            }
        }
        Ok((Reply::Done, Vec::new()))
    }

    fn send(&mut self, commands: &[Command]) -> Result<()> {
        check_count(commands.len())?;
        commands.iter().try_for_each(check_numbers)?;
        if self.silenced.len() > MAX_SILENCED
            && commands.iter().any(|it| matches!(it, Command::Silence { silent: true, .. }))
        {
            return Err(refusal("too many parts are silenced"));
        }
        self.shared.lock().send(commands, NOW)?;
        for command in commands {
            if let Command::Silence { sequence, part, silent } = *command {
                self.silenced.retain(|other| *other != (sequence, part));
                self.silenced.extend(silent.then_some((sequence, part)));
            }
        }
        Ok(())
    }

    /// A tool's recording begins with a save, and not on a fresh stage as the game's own does, so nothing is heard of it.
    fn mark(&self) -> Result<()> {
        let (speakers, result) = (self.shared.speakers(), Arc::new(OnceLock::new()));
        let state = &mut *self.shared.lock();
        state.start(Job::Capture { save: state.banks.empty_save(), result: result.clone() })?;
        let mut notes = Note::opening(&state.banks, &state.outbox);
        notes.extend(
            (speakers != self.shared.config.speakers).then(|| Note::plain(record::line(Call::Speakers(speakers)))),
        );
        state.overheard.get_or_insert_default().push((state.outbox.serial(), Overheard::Opening(notes, result)));
        Ok(())
    }

    fn opened(&self, serial: BankSerial) -> Result<Opened> {
        let state = self.shared.lock();
        state.banks.current().find(|it| it.linked.serial == serial).map(|it| it.opened.clone()).ok_or_else(gone)
    }

    fn load(&self, patch: &Patch) -> Result<()> {
        let base = patch.base.map(|serial| self.opened(serial)).transpose()?;
        let opened = splice::apply(patch, base.as_ref(), &self.bytes);
        // That takes time, in which the game may have let the bank go.
        let outcome = opened.as_ref().map_err(Error::clone).and_then(|opened| {
            self.free(patch.base.map(|serial| self.opened(serial)).transpose()?);
            self.shared.load(opened).map(drop)
        });
        self.free((base, opened));
        outcome
    }

    fn material(&self, form: Form) -> Result<Material<'_>> {
        let Form::Frames { rate, channels, looped, is_feed } = form else { return Ok(Material::Midi(&self.bytes)) };
        crate::import::check_format(rate as u32, channels.into())?;
        let clip = Clip { rate, channels, looped, bytes: self.bytes.clone() };
        Ok(if is_feed { Material::Feed(clip) } else { Material::Clip(clip) })
    }

    /// What may be the last hold on the game's memory is let go where the game expects that.
    fn free(&self, object: impl Send + 'static) {
        self.shared.worker.send(Message::Free(Box::new(object)));
    }
}

fn gone() -> Error {
    Error::new(ErrorKind::UnknownName, "the game has let that bank go")
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        let overheard = state.overheard.take();
        for &(sequence, part) in &self.silenced {
            _ = state.send(&[Command::Silence { sequence, part, silent: false }], NOW);
        }
        drop(state);
        drop(overheard);
    }
}
