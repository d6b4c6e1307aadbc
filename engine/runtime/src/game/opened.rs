//! A bank that has been read and checked, but not yet given to an engine.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::import::{self, Material, Options, Origin};
use dalsegno_core::link::BASE;
use dalsegno_format::bank::{Bank, BankError, Bytes};

use super::privacy::anonymous;
use super::unpack::{Known, known_from, unpack};
use crate::error::{Error, ErrorKind, Result};
use crate::stream::BankFile;

/// A checked bank, with the means to read its streams. Several engines may load clones of it.
#[derive(Clone)]
pub struct Opened {
    pub(super) bank: Arc<Bank>,
    /// A bank with no streams lets go of its file.
    pub(super) file: Option<SharedFile>,
    /// As a recording says it.
    pub(super) path: Option<String>,
    /// Only for a sound or a sequence from outside a bank.
    pub(super) origin: Option<Arc<Origin>>,
    /// For a bank that a tool has changed, what `file` is pieced together from.
    #[cfg_attr(not(feature = "attach"), expect(dead_code))]
    pub(super) stretches: Option<Arc<[Stretch]>>,
}

impl Opened {
    /// Reads all of a bank but its streams, and decodes what is packed.
    pub fn file(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::new(ErrorKind::Io, error))?;
        let path = std::path::absolute(path).ok().map(|path| anonymous(&path, std::env::home_dir().as_deref()));
        Ok(Self { path, ..Self::reader(file)? })
    }

    /// Uses a bank's bytes in place.
    pub fn bytes(bytes: Bytes) -> Result<Self> {
        Self::new(Bank::from_bytes(bytes.clone()), Cursor::new(SharedBytes(bytes)))
    }

    /// The same for a later build of this bank, of which only the audio that has changed is decoded. `built` is this
    /// one as its file has it.
    pub fn rebuilt(&self, built: &Bank, bytes: Bytes) -> Result<Self> {
        let known = known_from(built, &self.bank);
        Self::knowing(Bank::from_bytes(bytes.clone()), Cursor::new(SharedBytes(bytes)), &known)
    }

    /// Makes the bank of one sound or sequence. `banks` are those that it may borrow from, the oldest first.
    pub fn import(
        name: &str,
        material: Material,
        options: Options,
        banks: &[Arc<Bank>],
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let (bank, origin) = import::build(name, material, options, banks, warnings)?;
        Ok(Self { bank: Arc::new(bank), file: None, path: None, origin: Some(Arc::new(origin)), stretches: None })
    }

    /// See [`BASE`].
    pub(super) fn base() -> Result<Self> {
        Self::new(Bank::new(import::empty(BASE.into()), Vec::new()), io::empty())
    }

    /// Whether it was made by [`Self::import`].
    pub fn is_import(&self) -> bool {
        self.origin.is_some()
    }

    pub(super) fn is_feed(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.fed.is_some())
    }

    pub(super) fn reader(mut reader: impl BankFile + 'static) -> Result<Self> {
        Self::new(Bank::read(&mut reader), reader)
    }

    fn new(bank: std::result::Result<Bank, BankError>, file: impl BankFile + 'static) -> Result<Self> {
        Self::knowing(bank, file, &|_, _| None)
    }

    fn knowing(
        bank: std::result::Result<Bank, BankError>,
        mut file: impl BankFile + 'static,
        known: Known,
    ) -> Result<Self> {
        let kind = |error: &BankError| if matches!(error, BankError::Io(_)) { ErrorKind::Io } else { ErrorKind::Bank };
        let refusal = |error| Error::new(kind(&error), error);
        let mut bank = bank.map_err(refusal)?;
        if cfg!(feature = "vorbis") {
            unpack(&mut bank, &mut file, known).map_err(refusal)?;
        } else if !bank.packed.is_empty() {
            return Err(Error::new(ErrorKind::Bank, "the bank has Vorbis, but the engine was built without `vorbis`"));
        }
        let file = bank.has_streams().then(|| SharedFile::new(file));
        Ok(Self { bank: Arc::new(bank), file, path: None, origin: None, stretches: None })
    }

    /// Fills `bytes` with streamed audio, from so far into it.
    pub fn read_streamed(&self, from: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.file.clone().ok_or(io::ErrorKind::UnexpectedEof)?;
        file.seek(SeekFrom::Start(self.bank.streamed().start + from))?;
        file.read_exact(bytes)
    }

    /// What an import was made from, and how.
    pub fn material(&self) -> Option<(Material<'_>, Options)> {
        let origin = self.origin.as_ref()?;
        let material = match (&origin.midi, &origin.fed) {
            (Some(midi), _) => Material::Midi(midi),
            (_, Some(fed)) => Material::Feed(fed.clone()),
            _ => {
                let it = self.bank.samples.first()?;
                let (looped, bytes) = (it.looped.clone(), self.bank.resident(&it.bytes).to_vec());
                Material::Clip(import::Clip { rate: it.rate, channels: it.channels, looped, bytes })
            }
        };
        Some((material, origin.options))
    }

    /// The bank.
    pub fn bank(&self) -> &Arc<Bank> {
        &self.bank
    }
}

/// Some of a bank's streamed audio, and where to read it.
#[derive(Clone)]
#[cfg_attr(not(feature = "attach"), expect(dead_code))]
pub(super) struct Stretch {
    pub range: std::ops::Range<u64>,
    pub file: SharedFile,
    /// Where it begins in that.
    pub from: u64,
}

/// Lets a cursor read bytes that a bank also uses.
struct SharedBytes(Bytes);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// One reader, of which each clone has its own position.
#[derive(Clone)]
pub(super) struct SharedFile(Arc<Mutex<dyn BankFile>>, u64);

impl SharedFile {
    pub(super) fn new(file: impl BankFile + 'static) -> Self {
        Self(Arc::new(Mutex::new(file)), 0)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.1))?;
        file.read(buffer).inspect(|&count| self.1 += count as u64)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.1 = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.1.checked_add_signed(offset).ok_or(io::ErrorKind::InvalidInput)?,
            SeekFrom::End(_) => self.0.lock().unwrap_or_else(PoisonError::into_inner).seek(to)?,
        };
        Ok(self.1)
    }
}
