//! A connection that never waits past a deadline, or for long once it is told to stop.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How often a wait looks at the flag.
const SLICE: Duration = Duration::from_millis(50);

/// One end of a connection.
pub struct Socket {
    stream: TcpStream,
    deadline: Instant,
    is_over: Arc<AtomicBool>,
}

impl Socket {
    /// Reading and writing fail once `is_over` is set.
    pub fn new(stream: TcpStream, is_over: Arc<AtomicBool>) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(SLICE))?;
        stream.set_write_timeout(Some(SLICE))?;
        Ok(Self { stream, deadline: Instant::now(), is_over })
    }

    /// Gives what follows so long in all, however the other end spreads its bytes.
    pub fn within(&mut self, time: Duration) -> &mut Self {
        self.deadline = Instant::now() + time;
        self
    }

    fn keep_trying(&mut self, mut attempt: impl FnMut(&mut TcpStream) -> io::Result<usize>) -> io::Result<usize> {
        while !self.is_over.load(Ordering::Relaxed) {
            if Instant::now() > self.deadline {
                return Err(ErrorKind::TimedOut.into());
            }
            match attempt(&mut self.stream) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                done => return done,
            }
        }
        Err(ErrorKind::ConnectionAborted.into())
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.keep_trying(|stream| stream.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.keep_trying(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
