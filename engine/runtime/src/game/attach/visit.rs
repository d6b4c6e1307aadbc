//! One tool's visit, from its hello to its end.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Arc, Mutex, TryLockError};
use std::time::Duration;

use super::session::Session;
use crate::game::shared::Shared;
use crate::logging::LogLevel;
use crate::protocol::{self, Answer, Hello, Limits, Request, Socket, VERSION};
use crate::timeline::Setting;

/// How long a caller has to say who it is.
const GREETING: Duration = Duration::from_secs(2);
/// A tool that asks nothing for this long, or does not take its reply, has hung. What it holds is then let go.
const SILENCE: Duration = Duration::from_secs(10);

/// What a visit talks through.
trait Line: Read + Write {
    fn allow(&mut self, _time: Duration) {}

    fn rest(&mut self, _time: Duration) {}
}

impl Line for Socket {
    fn allow(&mut self, time: Duration) {
        self.within(time);
    }

    fn rest(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}

/// Any other stream, which is never waited for.
trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

impl Line for &mut dyn Stream {}

/// Serves whatever a stream says as a tool with this token, on this thread.
pub(crate) fn serve(shared: &Arc<Shared>, token: &str, mut stream: impl Read + Write) {
    Host::new(shared.clone(), "game".into(), token.into()).visit(&mut (&mut stream as &mut dyn Stream));
}

pub(super) struct Host {
    shared: Arc<Shared>,
    name: String,
    token: String,
    /// Held by the one tool that is attached.
    seat: Mutex<()>,
}

impl Host {
    pub(super) fn new(shared: Arc<Shared>, name: String, token: String) -> Self {
        Self { shared, name, token, seat: Mutex::new(()) }
    }

    pub(super) fn receive(&self, mut socket: Socket) {
        self.visit(&mut socket);
    }

    fn visit(&self, line: &mut impl Line) {
        line.allow(GREETING);
        let Ok((Hello { magic: Hello::MAGIC, version, token }, _)) = protocol::receive(line, Limits::HELLO) else {
            return;
        };
        let mut refuse = |answer, why: &str| {
            self.log(LogLevel::Warning, &format!("a tool was turned away: {why}"));
            _ = protocol::send(line, Limits::REPLY, &answer, &[]);
        };
        if !is_same(&token, &self.token) {
            return refuse(Answer::WrongToken, "its token is wrong");
        }
        if version != VERSION {
            return refuse(Answer::OtherVersion(VERSION.into()), "it is of another version");
        }
        let _seat = match self.seat.try_lock() {
            Ok(seat) => seat,
            Err(TryLockError::Poisoned(seat)) => seat.into_inner(),
            Err(TryLockError::WouldBlock) => return refuse(Answer::Busy, "another is attached"),
        };
        let frame = self.shared.lock().status.get().rendered;
        let Some(mut session) = Session::begin(&self.shared) else {
            return refuse(Answer::Busy, "the renderer is not taking calls");
        };
        let settings = Setting::all_of(&self.shared.config).iter().map(|setting| format!("{setting}\n")).collect();
        self.log(LogLevel::Info, "a tool has attached");
        let Err(error) = converse(line, &Answer::Welcome { name: self.name.clone(), settings, frame }, &mut session);
        drop(session);
        match error.kind() {
            ErrorKind::InvalidData | ErrorKind::TimedOut => {
                self.log(LogLevel::Warning, &format!("the tool was sent away: {error}"));
            }
            _ => self.log(LogLevel::Info, "the tool has detached"),
        }
    }

    fn log(&self, level: LogLevel, text: &str) {
        self.shared.lock().journal.add(level, || text.into());
    }
}

fn converse(line: &mut impl Line, welcome: &Answer, session: &mut Session) -> io::Result<std::convert::Infallible> {
    protocol::send(line, Limits::REPLY, welcome, &[])?;
    loop {
        line.allow(SILENCE);
        let (request, payload) = protocol::receive(line, Limits::REQUEST)?;
        let pause = pause_after(&request);
        let (reply, payload) = session.answer(request, payload);
        line.allow(SILENCE);
        protocol::send(line, Limits::REPLY, &reply, &payload)?;
        line.rest(pause);
    }
}

/// Keeps a tool that asks without cease from crowding the renderer or the game's lock.
fn pause_after(request: &Request) -> Duration {
    Duration::from_micros(match request {
        Request::Bytes => 0,
        Request::Send(commands) => 500 + 100 * commands.len().min(protocol::MAX_ITEMS) as u64,
        Request::Look { .. } | Request::Cue(_) | Request::Names(_) | Request::Describe(_) | Request::Inventory(_) => {
            1000
        }
        Request::Override(_) | Request::Import { .. } | Request::Unload(_) => 2000,
        Request::Mark | Request::Load(_) | Request::Save | Request::Restore { .. } | Request::Speakers(_) => 20_000,
    })
}

/// Its time says nothing of where they differ.
fn is_same(one: &str, other: &str) -> bool {
    let differences =
        one.bytes().zip(other.bytes()).fold(0, |sum, (one, other)| std::hint::black_box(sum | one ^ other));
    differences == 0 && one.len() == other.len()
}
