//! Listing what banks hold, and the log.

use std::ffi::{c_char, c_void};

use dalsegno::{EntryKind, LogCallback, LogLevel};

use crate::boundary::{dsg_text, null};
use crate::handles::{dsg_engine, with_engine};
use crate::status::dsg_status;

/// For dsg_entry.kind: a bank, which comes before all that it holds.
pub const DSG_ENTRY_BANK: u32 = 1;
/// A register. Its named values follow it.
pub const DSG_ENTRY_REGISTER: u32 = 2;
/// A named value of a register.
pub const DSG_ENTRY_VALUE: u32 = 3;
/// A sound.
pub const DSG_ENTRY_SOUND: u32 = 4;
/// A sequence. Its labels and parts follow it.
pub const DSG_ENTRY_SEQUENCE: u32 = 5;
/// A marker or label in a sequence.
pub const DSG_ENTRY_LABEL: u32 = 6;
/// A track or stem of a sequence.
pub const DSG_ENTRY_PART: u32 = 7;
/// A declared player.
pub const DSG_ENTRY_PLAYER: u32 = 8;
/// A bus.
pub const DSG_ENTRY_BUS: u32 = 9;
/// A snapshot.
pub const DSG_ENTRY_SNAPSHOT: u32 = 10;

/// For a log's `level`: a bank came or went, or the device changed.
pub const DSG_LOG_INFO: u32 = 1;
/// Part of a file was skipped or mended, or a stream was late.
pub const DSG_LOG_WARNING: u32 = 2;
/// Something went wrong, and the rest plays on.
pub const DSG_LOG_ERROR: u32 = 3;

/// One thing in a bank. Fields that do not apply to its kind are empty or 0. Later versions may add fields, and kinds.
#[repr(C)]
pub struct dsg_entry {
    /// How large the library has made it.
    pub size: u32,
    /// A DSG_ENTRY_ constant.
    pub kind: u32,
    /// As the composer wrote it.
    pub name: *const c_char,
    /// The bank that holds it. It is empty for what was loaded from outside a bank.
    pub bank: *const c_char,
    /// A value's register, a label's or part's sequence, or a bus's parent.
    pub owner: *const c_char,
    /// What the composer says of a register.
    pub doc: *const c_char,
    /// The length of a sequence as written, or of a sound's longest sample.
    pub seconds: f64,
    /// A register's default, or a named value's number.
    pub value: i32,
    /// 1 if each sound, emitter and player has its own of this register.
    pub is_local: u32,
    /// 1 if scripts write this register, and the game reads it.
    pub is_out: u32,
    /// 1 if this sound or sequence repeats until it is stopped.
    pub is_looping: u32,
}

/// Takes one entry, which lasts with its texts until it returns. It may call Dalsegno.
pub type dsg_entry_fn = Option<unsafe extern "C" fn(user: *mut c_void, entry: *const dsg_entry)>;

/// Takes one message, which lasts until it returns. It is called on the streams thread or inside dsg_pump, never on two
/// threads at once. It must not call Dalsegno.
pub type dsg_log_fn = Option<unsafe extern "C" fn(user: *mut c_void, level: u32, message: *const c_char)>;

fn terminated(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == 0 { b' ' } else { byte }).chain([0]).collect()
}

/// Calls `each` for everything in the bank of this name before it returns. With a `bank` of NULL it lists every bank,
/// and then all that was loaded from outside one.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_list(
    engine: *mut dsg_engine,
    bank: dsg_text,
    each: dsg_entry_fn,
    user: *mut c_void,
) -> dsg_status {
    let mut entries = Vec::new();
    let status = with_engine(engine, |engine| {
        each.ok_or_else(|| null("each"))?;
        entries = engine.list(bank.optional_name("bank")?)?;
        Ok(())
    });
    for it in entries {
        let texts = [&it.name, &it.bank, &it.owner, &it.doc].map(|text| terminated(text));
        let [name, bank, owner, doc] = texts.each_ref().map(|text| text.as_ptr().cast());
        let kind = match it.kind {
            EntryKind::Bank => DSG_ENTRY_BANK,
            EntryKind::Register => DSG_ENTRY_REGISTER,
            EntryKind::Value => DSG_ENTRY_VALUE,
            EntryKind::Sound => DSG_ENTRY_SOUND,
            EntryKind::Sequence => DSG_ENTRY_SEQUENCE,
            EntryKind::Label => DSG_ENTRY_LABEL,
            EntryKind::Part => DSG_ENTRY_PART,
            EntryKind::Player => DSG_ENTRY_PLAYER,
            EntryKind::Bus => DSG_ENTRY_BUS,
            EntryKind::Snapshot => DSG_ENTRY_SNAPSHOT,
            _ => continue,
        };
        let (size, seconds, value) = (size_of::<dsg_entry>() as u32, it.seconds, it.value.into());
        let [is_local, is_out, is_looping] = [it.local, it.out, it.looping].map(u32::from);
        let entry = dsg_entry { size, kind, name, bank, owner, doc, seconds, value, is_local, is_out, is_looping };
        // SAFETY: the host gave the function to be called with this pointer.
        each.inspect(|each| unsafe { each(user, &raw const entry) });
    }
    status
}

/// Has `log` told of errors, warnings and news within a few milliseconds, whether or not the game polls for events.
/// Once this has returned, the callback before it is not called again. `log` may be NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_set_log(engine: *mut dsg_engine, log: dsg_log_fn, user: *mut c_void) -> dsg_status {
    let user = user.expose_provenance();
    let callback = log.map(|log| -> LogCallback {
        Box::new(move |level, message| {
            let level = match level {
                LogLevel::Info => DSG_LOG_INFO,
                LogLevel::Warning => DSG_LOG_WARNING,
                _ => DSG_LOG_ERROR,
            };
            // SAFETY: the host gave the function to be called with this pointer, on any thread.
            unsafe { log(std::ptr::with_exposed_provenance_mut(user), level, terminated(message).as_ptr().cast()) }
        })
    });
    with_engine(engine, |engine| {
        engine.set_log(callback);
        Ok(())
    })
}
