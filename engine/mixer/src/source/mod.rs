//! Where a voice's frames come from: 16-bit PCM, ADPCM, or a stream that the runtime reads.

mod adpcm;
mod pcm;
mod planar;
mod window;

use dalsegno_format::bank::Bank;
use dalsegno_format::run::Run;

pub use self::adpcm::Adpcm;
pub use self::pcm::Pcm;
pub use self::window::Window;

/// Supplies the frames of the samples of one codec. It is asked once for each run, and may not wait or allocate.
pub trait Source {
    /// Writes the run's unrolled signal from frame `first` on, which may be negative, to all of `left` and `right`.
    /// `right` is empty for a mono sample.
    fn fill(&mut self, run: &Run, bank: &Bank, first: i64, left: &mut [i16], right: &mut [i16]);
}
