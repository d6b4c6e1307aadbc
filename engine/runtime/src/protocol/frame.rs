//! Messages on a stream: two lengths of four little-endian bytes, the message as postcard, and any raw bytes after it.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most bytes in a message, and in what follows it.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// As postcard.
    pub message: u32,
    /// Raw.
    pub payload: u32,
}

impl Limits {
    /// For what comes before the token has been checked.
    pub const HELLO: Self = Self { message: 512, payload: 0 };
    /// For what a game is sent.
    pub const REQUEST: Self = Self { message: 1 << 20, payload: 1 << 20 };
    /// For what a tool is sent. The largest are a report with imports in it, and a bank's tables.
    pub const REPLY: Self = Self { message: 64 << 20, payload: 256 << 20 };

    fn check(self, message: usize, payload: usize) -> io::Result<()> {
        match [(message, self.message), (payload, self.payload)].into_iter().find(|(it, most)| *it > *most as usize) {
            Some((length, most)) => Err(nonsense(format!("a message has {length} bytes, and the most is {most}"))),
            None => Ok(()),
        }
    }
}

fn nonsense(text: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, text)
}

/// Sends nothing if the other end would refuse it.
pub fn send(to: &mut impl Write, limits: Limits, message: &impl Serialize, payload: &[u8]) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = frame.len() - 8;
    limits.check(length, payload.len())?;
    frame[..4].copy_from_slice(&(length as u32).to_le_bytes());
    frame[4..8].copy_from_slice(&(payload.len() as u32).to_le_bytes());
    to.write_all(&frame)?;
    to.write_all(payload)?;
    to.flush()
}

/// A message and its payload. One that is too long is refused before it is read.
pub fn receive<T: DeserializeOwned>(from: &mut impl Read, limits: Limits) -> io::Result<(T, Vec<u8>)> {
    let mut lengths = [[0; 4]; 2];
    from.read_exact(lengths.as_flattened_mut())?;
    let [message, payload] = lengths.map(|length| u32::from_le_bytes(length) as usize);
    limits.check(message, payload)?;
    match postcard::take_from_bytes(&read(from, message)?) {
        Ok((message, [])) => Ok((message, read(from, payload)?)),
        _ => Err(nonsense("a message makes no sense".into())),
    }
}

/// Memory is taken as the bytes come, and not on the sender's word.
fn read(from: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(1 << 20));
    from.take(length as u64).read_to_end(&mut bytes)?;
    if bytes.len() == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
