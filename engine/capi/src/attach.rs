//! Letting tools attach.

use dalsegno::ListenOptions;

use crate::boundary::{Foreign, Versioned, dsg_text};
use crate::handles::{dsg_engine, with_engine};
use crate::status::{Outcome, Refusal, dsg_status};

/// Where and how a game listens for tools. NULL picks the default, which is given in brackets.
#[repr(C)]
pub struct dsg_listen_options {
    /// Set by DSG_INIT.
    pub size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// An IP address and a port, such as "0.0.0.0:7340" (a free port on loopback, which no other machine can reach).
    pub address: dsg_text,
    /// What a tool must know: 8 to 128 bytes, on one line (a new random one).
    pub token: dsg_text,
    /// What tools call the game (the name of the program).
    pub name: dsg_text,
    /// Where it leaves its address and token for the user's tools (where they look).
    pub folder: dsg_text,
}

// SAFETY: it holds only numbers and pointers.
unsafe impl Versioned for dsg_listen_options {}

fn read(given: &dsg_listen_options) -> Outcome<ListenOptions> {
    let (mut options, address) = (ListenOptions::default(), given.address.optional("options.address")?);
    let wrong = |_| Refusal::argument("`options.address` is not an IP address and a port, such as 0.0.0.0:7340");
    options.address = address.map(str::parse).transpose().map_err(wrong)?;
    options.token = given.token.optional("options.token")?.map(Into::into);
    options.name = given.name.optional("options.name")?.map(Into::into);
    options.folder = given.folder.optional("options.folder")?.map(Into::into);
    Ok(options)
}

/// Lets the simulator and `dalsegno attach` watch and change the running game. `options` may be NULL. It listens on
/// threads of its own until the engine is destroyed, in place of any earlier call. A tool needs the token, which one of
/// the same user on this machine finds by itself. A library built without DALSEGNO_ATTACH gives DSG_ERROR_ARGUMENT.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_listen(engine: *mut dsg_engine, options: *const dsg_listen_options) -> dsg_status {
    with_engine(engine, |engine| {
        let options = match options.is_null() || cfg!(not(feature = "attach")) {
            true => ListenOptions::default(),
            // SAFETY: the header binds the caller to a struct of the size that it states.
            false => read(&unsafe { Foreign::new(options, "options") }?.read())?,
        };
        Ok(engine.listen(&options).map(drop)?)
    })
}

/// Sends any tool away, and ceases to listen. The banks that it sent play on.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_stop_listening(engine: *mut dsg_engine) -> dsg_status {
    with_engine(engine, |engine| {
        engine.stop_listening();
        Ok(())
    })
}
