//! The effects that a project can put on a bus. None of them delays it.

mod blend;
mod compressor;
mod convolution;
mod distortion;
mod echo;
mod equalizer;
pub mod ps1_presets;
mod ps1_reverb;
mod room;

use dalsegno_format::bank::{EffectKind, Response};

use self::blend::Blend;
use crate::effects::Effect;
use crate::layout::Layout;

/// Makes an effect, with all the memory that it will need.
pub fn build(kind: EffectKind, response: Option<&Response>, rate: u32, layout: Layout) -> Box<dyn Effect> {
    let wet: Box<dyn blend::Wet> = match kind {
        EffectKind::Lowpass
        | EffectKind::Highpass
        | EffectKind::Bell
        | EffectKind::Lowshelf
        | EffectKind::Highshelf => {
            return Box::new(equalizer::Equalizer::new(kind, rate));
        }
        EffectKind::Compressor => return Box::new(compressor::Compressor::new(rate)),
        EffectKind::Distortion => Box::new(distortion::Distortion::default()),
        EffectKind::Delay => Box::new(echo::Echo::new(rate, layout)),
        EffectKind::Reverb => Box::new(room::OwnRoom::new(rate)),
        EffectKind::Convolution => Box::new(convolution::Convolution::new(response, rate)),
        EffectKind::Ps1Reverb(preset) => Box::new(ps1_reverb::Ps1Reverb::new(preset, rate)),
    };
    Box::new(Blend::new(kind, wet, layout))
}
