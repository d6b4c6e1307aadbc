//! Waits for tools to call.

use std::cell::Cell;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::visit::Host;
use crate::error::{Error, ErrorKind, Result};
use crate::game::shared::Shared;
use crate::listen_options::ListenOptions;
use crate::logging::LogLevel;
use crate::protocol::{Notice, Posted, Socket, usual_folder};

/// One call is taken in this time, which also slows down whoever guesses at the token.
const POLL: Duration = Duration::from_millis(50);
/// Those that are attached or have yet to say who they are. Any more wait in the system's queue.
const MAX_CALLERS: usize = 8;
const TOKEN_BYTES: std::ops::RangeInclusive<usize> = 8..=128;
/// Characters in a game's name.
const MAX_NAME: usize = 64;

thread_local!(static IS_VISIT: Cell<bool> = const { Cell::new(false) });

/// Dropping it sends the tool away, and waits for the threads to end.
pub(crate) struct Listening {
    pub address: SocketAddr,
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
    posted: Option<Posted>,
}

impl Listening {
    pub(crate) fn start(shared: &Arc<Shared>, options: &ListenOptions) -> Result<Self> {
        let token = options.token.clone().map_or_else(new_token, check_token)?;
        let wanted = options.address.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
        let failed = |error| Error::new(ErrorKind::Io, format!("cannot listen on {wanted}: {error}"));
        let listener = TcpListener::bind(wanted).map_err(failed)?;
        let address = listener.set_nonblocking(true).and_then(|()| listener.local_addr()).map_err(failed)?;
        let notice = Notice { name: name_of(options), address: from_this_machine(address), token };
        let posted = match post(&notice, options) {
            Ok(posted) => Some(posted),
            // A tool can be told the game's own token, as on a console with no home folder.
            Err(_) if options.token.is_some() => None,
            Err(error) => return Err(error),
        };
        let (host, is_over) = (Host::new(shared.clone(), notice.name, notice.token), Arc::<AtomicBool>::default());
        let flag = is_over.clone();
        let thread = thread::Builder::new().name("dalsegno listener".into());
        let thread = thread.spawn(move || take_calls(&listener, &host, &flag)).map_err(failed)?;
        shared.lock().journal.add(LogLevel::Info, || format!("listening for tools on {address}"));
        Ok(Self { address, is_over, thread: Some(thread), posted })
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.posted = None;
        self.is_over.store(true, Ordering::Relaxed);
        // In a pumped engine a tool's load frees what is the host's, which may hold the engine's last handle.
        if let Some(thread) = self.thread.take().filter(|_| !IS_VISIT.get()) {
            thread.thread().unpark();
            thread.join().ok();
        }
    }
}

fn take_calls(listener: &TcpListener, host: &Host, is_over: &Arc<AtomicBool>) {
    thread::scope(|scope| {
        let mut visits: Vec<thread::ScopedJoinHandle<()>> = Vec::new();
        while !is_over.load(Ordering::Relaxed) {
            visits.extract_if(.., |visit| visit.is_finished()).for_each(|visit| _ = visit.join());
            if visits.len() < MAX_CALLERS
                && let Ok(socket) = listener.accept().and_then(|(stream, _)| Socket::new(stream, is_over.clone()))
            {
                let visit = move || {
                    IS_VISIT.set(true);
                    host.receive(socket);
                };
                visits.extend(thread::Builder::new().name("dalsegno tool".into()).spawn_scoped(scope, visit));
            }
            thread::park_timeout(POLL);
        }
        visits.into_iter().for_each(|visit| _ = visit.join());
    });
}

fn post(notice: &Notice, options: &ListenOptions) -> Result<Posted> {
    let homeless = || Error::new(ErrorKind::Io, "there is no home folder in which to leave the token; give one");
    let folder = options.folder.clone().or_else(usual_folder).ok_or_else(homeless)?;
    let failed = |error| format!("{}: cannot leave the token here: {error}", folder.display());
    notice.post(&folder).map_err(|error| Error::new(ErrorKind::Io, failed(error)))
}

fn from_this_machine(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

fn name_of(options: &ListenOptions) -> String {
    let program = || Some(std::env::current_exe().ok()?.file_stem()?.to_string_lossy().into_owned());
    let name = options.name.clone().or_else(program).unwrap_or_else(|| "game".into());
    name.chars().filter(|letter| !letter.is_control()).take(MAX_NAME).collect()
}

fn check_token(token: String) -> Result<String> {
    if TOKEN_BYTES.contains(&token.len()) && !token.contains(char::is_control) {
        return Ok(token);
    }
    let (least, most) = TOKEN_BYTES.into_inner();
    Err(Error::new(ErrorKind::Argument, format!("a token must have {least} to {most} bytes, on one line")))
}

#[cfg(not(target_family = "wasm"))]
fn new_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| Error::new(ErrorKind::Io, format!("cannot make a token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

#[cfg(target_family = "wasm")]
fn new_token() -> Result<String> {
    Err(Error::new(ErrorKind::Io, "a browser cannot listen"))
}
