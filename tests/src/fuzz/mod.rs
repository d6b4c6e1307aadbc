//! The bodies of the fuzz targets, which libFuzzer drives from `fuzz/` and a seeded test drives in CI.
//!
//! Each gives its bytes to one parser, and then builds and renders whatever that accepted. A finding is a panic, a
//! hang, an allocation while rendering, a wild sample, an invalid bank or memory out of proportion.

mod attach;
mod files;
mod score;

pub use self::files::with_ogg_checksums;
use crate::{ALLOCATOR, files_in, in_repository};

/// What any input may use, and what each of its bytes may add. A byte of FLAC can be 4096 samples, held twice over.
const MEMORY: (usize, usize) = (128 << 20, 32 << 10);

/// One parser under test.
#[derive(Clone, Copy)]
pub struct Target {
    /// Its binary, and its folder of seeds.
    pub name: &'static str,
    body: fn(&[u8]) -> Option<f32>,
}

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "language", body: score::language },
    Target { name: "timeline", body: score::timeline },
    Target { name: "bank", body: score::bank },
    Target { name: "save", body: score::save },
    Target { name: "attach", body: attach::either_end },
    Target { name: "midi", body: |bytes| files::music("a.mid", bytes) },
    Target { name: "seq", body: |bytes| files::music("a.seq", bytes) },
    Target { name: "vag", body: files::audio },
    Target { name: "wav", body: files::audio },
    Target { name: "aiff", body: files::audio },
    Target { name: "compressed", body: |bytes| files::audio(&with_ogg_checksums(bytes)) },
    Target { name: "mp4", body: files::audio },
    Target { name: "caf", body: files::audio },
    Target { name: "sf2", body: |bytes| files::instruments("a.sf2", bytes) },
    Target { name: "sfz", body: |bytes| files::instruments("a.sfz", bytes) },
    Target { name: "dls", body: |bytes| files::instruments("a.dls", bytes) },
    Target { name: "vab", body: |bytes| files::instruments("a.vab", bytes) },
];

impl Target {
    /// Panics if there is none.
    pub fn named(name: &str) -> Self {
        *TARGETS.iter().find(|target| target.name == name).unwrap()
    }

    /// Sound inputs. Banks, saves and messages are made afresh, so that they are always of the present version.
    pub fn seeds(self) -> Vec<Vec<u8>> {
        match self.name {
            "bank" => score::bank_seeds(),
            "save" => score::save_seeds(),
            "attach" => attach::seeds(),
            name => {
                let files = files_in(&in_repository("fuzz/seeds").join(name), &[]);
                files.iter().map(|file| std::fs::read(file).unwrap()).collect()
            }
        }
    }

    /// Gives the peak of what was rendered, if anything was. It limits the whole process's memory, so it must run alone.
    pub fn run(self, bytes: &[u8]) -> Option<f32> {
        ALLOCATOR.set_limit(ALLOCATOR.allocated() + MEMORY.0 + MEMORY.1 * bytes.len()).unwrap();
        let peak = (self.body)(bytes);
        ALLOCATOR.set_limit(usize::MAX).unwrap();
        peak
    }
}

/// Whether some text could name a file outside its own folder, which a fuzzer has no business to open.
fn names_a_path(bytes: &[u8]) -> bool {
    dalsegno_media::text::tidy(&dalsegno_media::text::decode(bytes)).contains(['/', '\\', ':'])
}
