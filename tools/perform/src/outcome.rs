//! What comes of a performance.

use std::io;

use dalsegno_lang::Message;

/// How a performance went.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Its length.
    pub frames: u64,
    /// Its largest sample.
    pub peak: f32,
    /// The most that the limiter took off, in dB.
    pub limited: f32,
    /// What went wrong while the rest played on, each once.
    pub faults: Vec<Message>,
}

/// Why a performance stopped short.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The bank or the timeline is at fault.
    #[error("{0}")]
    Input(#[from] Message),
    /// The sink refused the samples.
    #[error("cannot write the audio: {0}")]
    Audio(io::Error),
    /// The trace could not be written.
    #[error("cannot write the trace: {0}")]
    Trace(io::Error),
    /// There is nothing to play on, for this reason.
    #[error("{0}")]
    NoDevice(String),
}

/// Takes interleaved frames as they are made.
pub type Sink<'a> = &'a mut dyn FnMut(&[f32]) -> io::Result<()>;
