//! The resamplers. Each turns a window of 16-bit frames into floats where 1 is full scale.
//!
//! They work in integers and convert once at the end. Integer sums can be taken in any order, so each vector kernel
//! gives the bits of the plain function beside it.

mod copy;
mod cubic;
mod fours;
mod linear;
mod sinc;
mod sinc_table;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod sinc_wasm;
mod spu;
mod stride;

use dalsegno_format::run::{FRAME, Run};

use self::sinc_table::Band;
pub use self::sinc_table::MAX_TAPS;
use self::stride::Stride;
use crate::plane::Plane;
use crate::settings::Quality;
use crate::simd::{Unit, vectorized};

/// The tables that the kernels read. They are built once for the process, and never by the render call.
#[derive(Clone, Copy)]
pub struct Tables {
    sinc: &'static sinc_table::Bands,
    spu: &'static spu::Table,
}

impl Tables {
    pub fn get() -> Self {
        Self { sinc: &sinc_table::BANDS, spu: &spu::TABLE }
    }
}

/// One way to resample.
#[derive(Clone, Copy)]
pub enum Kernel {
    Copy,
    Linear,
    Cubic,
    Spu(&'static spu::Table),
    Sinc(&'static Band),
}

impl Kernel {
    #[inline]
    pub fn choose(quality: Quality, run: &Run, tables: Tables) -> Self {
        match quality {
            // The console filters even a voice that it does not resample.
            Quality::Spu => Self::Spu(tables.spu),
            _ if run.step == FRAME && run.position.is_multiple_of(FRAME) => Self::Copy,
            Quality::Linear => Self::Linear,
            Quality::Cubic => Self::Cubic,
            Quality::Sinc => Self::Sinc(tables.sinc.for_step(run.step)),
        }
    }

    /// How many frames each output reads. Its own position lies just after tap `(taps - 1) / 2`.
    #[inline]
    pub fn taps(self) -> usize {
        match self {
            Self::Copy => 1,
            Self::Linear | Self::Cubic | Self::Spu(_) => 4,
            Self::Sinc(band) => band.taps,
        }
    }

    /// Writes the run's outputs, and may write anything in the rest of the last vector.
    #[inline(always)]
    pub fn resample(self, unit: Unit, window: &[i16], run: &Run, out: &mut Plane) {
        let stride = Stride(run);
        match self {
            Self::Copy => {
                vectorized!(unit, simd => copy::vector(simd, window, stride, out), copy::plain(window, stride, out));
            }
            Self::Linear => fours::resample(unit, linear::Linear, window, stride, out),
            Self::Cubic => fours::resample(unit, cubic::Cubic, window, stride, out),
            Self::Spu(table) => fours::resample(unit, table, window, stride, out),
            Self::Sinc(band) => sinc::resample(unit, band, window, stride, out),
        }
    }
}
