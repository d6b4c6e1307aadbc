//! Plays a bank as a game would, from a timeline: into samples and a trace, or through a sound device.

mod backlog;
mod excerpt;
mod input;
#[cfg(feature = "device")]
mod live;
mod options;
mod outcome;
mod outlet;
mod performance;
mod reel;
mod rig;
mod runner;
mod timeline;
mod trace;

pub use self::input::Input;
pub use self::options::{Guard, Options};
pub use self::outcome::{Failure, Report, Sink};
pub use self::performance::{Performance, Rendered, render};
pub use self::reel::{Clip, Flaws, Reel};
pub use self::rig::Rig;
pub use self::timeline::{Cue, MAX_SECONDS, Operation, Timeline};
pub use self::trace::write as write_event;

#[cfg(not(feature = "device"))]
mod live {
    use crate::outcome::{Failure, Report, Sink};

    pub(super) fn play(
        _: u32,
        _: dalsegno::Layout,
        _: Option<&str>,
        _: impl FnOnce(Sink) -> Result<Report, Failure>,
    ) -> Result<Report, Failure> {
        Err(Failure::NoDevice("this program was built without sound devices".into()))
    }
}
