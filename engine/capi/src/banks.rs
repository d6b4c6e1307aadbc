//! Loading and unloading banks.

use std::ffi::c_void;
use std::io::{self, Read, Seek, SeekFrom};
use std::mem::MaybeUninit;

use crate::boundary::{self, dsg_text, null, offer};
use crate::handles::{dsg_engine, with_engine};
use crate::status::dsg_status;

/// Called once, when the engine has finished with what `user` stands for, or has refused it: on the engine's streams
/// thread, or inside the call that gives it, loads, pumps or destroys. It must not call Dalsegno.
pub type dsg_release_fn = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// Reads up to `length` bytes from `offset` in a bank's file. Returns how many, or a negative number if it failed.
/// It is called inside the load and then on the streams thread, never on two at once. It must not call Dalsegno.
pub type dsg_read_fn =
    Option<unsafe extern "C" fn(user: *mut c_void, offset: u64, buffer: *mut c_void, length: usize) -> i64>;

/// Something of the host's, which is given back when this is dropped.
pub(crate) struct Lease {
    pub release: dsg_release_fn,
    pub user: *mut c_void,
}

// SAFETY: the header says that the callbacks are called on any thread.
unsafe impl Send for Lease {}
// SAFETY: nothing can be done with a shared one.
unsafe impl Sync for Lease {}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the host gave it to be called once with this pointer.
            unsafe { release(self.user) }
        }
    }
}

struct Memory {
    /// They last only as long as the lease, beyond which no reference to them is given out.
    bytes: &'static [u8],
    _lease: Lease,
}

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

struct Reader {
    read: unsafe extern "C" fn(*mut c_void, u64, *mut c_void, usize) -> i64,
    lease: Lease,
    length: u64,
    position: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        // SAFETY: the buffer has that much room, and the host gave the function to be called with this pointer.
        let count = unsafe { (self.read)(self.lease.user, self.position, buffer.as_mut_ptr().cast(), wanted) };
        let count = usize::try_from(count).ok().filter(|&count| count <= wanted);
        count
            .inspect(|&count| self.position += count as u64)
            .ok_or_else(|| io::Error::other("the game's reader failed"))
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, offset) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::Current(offset) => (self.position, offset),
            SeekFrom::End(offset) => (self.length, offset),
        };
        self.position = from.checked_add_signed(offset).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Loads a bank from a file, on the calling thread. Several may be loaded. One of the same name is replaced, and
/// the music keeps its place. `id`, which may be NULL, gets the hash of the bank's name.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_load(engine: *mut dsg_engine, path: dsg_text, id: Option<&mut MaybeUninit<u64>>) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.load(path.text("path")?).map(|bank| offer(id, bank.to_bits()))?))
}

/// The same from memory, whose samples are not copied if it starts on an even address. It must stay unchanged until
/// `release` is called or, if that is NULL, until the engine is destroyed.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_load_memory(
    engine: *mut dsg_engine,
    bytes: *const c_void,
    length: usize,
    release: dsg_release_fn,
    user: *mut c_void,
    id: Option<&mut MaybeUninit<u64>>,
) -> dsg_status {
    let _lease = Lease { release, user };
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to keep them until the lease ends.
        let bytes = unsafe { boundary::bytes(bytes.cast(), length) }?;
        Ok(engine.load_bytes(Memory { bytes, _lease }).map(|bank| offer(id, bank.to_bits()))?)
    })
}

/// The same through the game's own file system, for a file of `length` bytes. `release` may be NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_load_reader(
    engine: *mut dsg_engine,
    read: dsg_read_fn,
    length: u64,
    release: dsg_release_fn,
    user: *mut c_void,
    id: Option<&mut MaybeUninit<u64>>,
) -> dsg_status {
    let lease = Lease { release, user };
    with_engine(engine, |engine| {
        let reader = Reader { read: read.ok_or_else(|| null("read"))?, lease, length, position: 0 };
        Ok(engine.load_reader(reader).map(|bank| offer(id, bank.to_bits()))?)
    })
}

/// Unloads the sound or sequence from outside that has this name, or else the bank. What it is playing fades out.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_unload(engine: *mut dsg_engine, bank: dsg_text) -> dsg_status {
    with_engine(engine, |engine| Ok(engine.unload(bank.name("bank")?)?))
}

/// For an engine made with dsg_config.pumped, reads streams ahead and frees the banks that are gone. Call it at least
/// every 50 ms. For any other engine it only tells the log what waits.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_pump(engine: *mut dsg_engine) -> dsg_status {
    with_engine(engine, |engine| {
        engine.pump();
        Ok(())
    })
}
