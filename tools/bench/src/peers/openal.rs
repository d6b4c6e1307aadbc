//! OpenAL Soft on a loopback device, with no HRTF, limiter or sends.

use std::ffi::{CStr, c_char};
use std::ptr::null;

use anyhow::{Context, Result, ensure};

use super::{Handle, function};
use crate::engine::workspace;
use crate::scene::{SAMPLE_FRAMES, SAMPLE_RATE, Scene};
use crate::{BLOCK, Player, RATE};

const ATTRIBUTES: [[i32; 2]; 8] = [
    [0x1990, 0x1501],      // stereo
    [0x1991, 0x1406],      // float
    [0x1007, RATE as i32], // rate
    [0x1010, 512],         // mono sources
    [0x1992, 0],           // HRTF
    [0x199a, 0],           // limiter
    [0x20003, 0],          // sends
    [0, 0],
];
const PITCH: i32 = 0x1003;
const POSITION: i32 = 0x1004;
const LOOPING: i32 = 0x1007;
const BUFFER: i32 = 0x1009;
const GAIN: i32 = 0x100a;
const SAMPLE_OFFSET: i32 = 0x1025;
const FORMAT_MONO16: i32 = 0x1101;
const NUM_RESAMPLERS: i32 = 0x1210;
const SOURCE_RESAMPLER: i32 = 0x1212;
const RESAMPLER_NAME: i32 = 0x1213;
const VERSION: i32 = 0xb002;

pub struct Library(&'static libloading::Library);

impl Library {
    /// From the path in the variable `OPENAL`, or else from under the benchmarks' target folder.
    pub fn load() -> Result<Self> {
        let prefix = workspace("openal");
        let path = std::env::var_os("OPENAL").unwrap_or_else(|| prefix.join("lib/libopenal.so.1").into());
        super::open(path).map(Self).with_context(|| {
            format!(
                "OpenAL Soft is left out. To get it:\n  micromamba create -y -p {} -c conda-forge openal-soft=1.25\n",
                prefix.display()
            )
        })
    }

    /// The device is never closed: there are only a few, and they last as long as the benchmark.
    pub fn play(&self, scene: &Scene, resampler: &str) -> Result<Player> {
        let al = self.0;
        // SAFETY: the types are those of al.h, alc.h and alext.h, and each pointer is good for its call.
        unsafe {
            let device = call!(al, alcLoopbackOpenDeviceSOFT(null::<c_char>()) -> Handle);
            let context = call!(al, alcCreateContext(device, ATTRIBUTES.as_ptr()) -> Handle);
            ensure!(
                call!(al, alcMakeContextCurrent(context) -> u8) != 0 && !context.is_null(),
                "OpenAL gave no context"
            );
            let version = CStr::from_ptr(call!(al, alGetString(VERSION) -> *const c_char)).to_string_lossy();
            ensure!(
                version.contains("ALSOFT 1.25"),
                "the goals are set against OpenAL Soft 1.25, and this is {version}"
            );

            // Its resamplers' numbers differ between versions.
            let name_of = call!(al, alGetProcAddress(c"alGetStringiSOFT".as_ptr()) -> Option<extern "C" fn(i32, i32) -> *const c_char>);
            let name_of = name_of.context("OpenAL does not name its resamplers")?;
            let resampler = (0..call!(al, alGetInteger(NUM_RESAMPLERS) -> i32))
                .find(|&index| CStr::from_ptr(name_of(RESAMPLER_NAME, index)).to_bytes() == resampler.as_bytes())
                .with_context(|| format!("OpenAL has no resampler called {resampler}"))?;

            let mut buffers = vec![0_i32; scene.samples.len()];
            call!(al, alGenBuffers(buffers.len() as i32, buffers.as_mut_ptr()));
            for (&buffer, sample) in buffers.iter().zip(&scene.samples) {
                call!(al, alBufferData(buffer, FORMAT_MONO16, sample.as_ptr(), 2 * sample.len() as i32, SAMPLE_RATE));
            }
            for voice in &scene.voices {
                let (mut source, pan) = (0_u32, voice.pan as f32);
                call!(al, alGenSources(1_i32, &raw mut source));
                let offset = (voice.offset * SAMPLE_FRAMES as f64) as i32;
                for (key, value) in [
                    (BUFFER, buffers[voice.sample]),
                    (LOOPING, 1),
                    (SOURCE_RESAMPLER, resampler),
                    (SAMPLE_OFFSET, offset),
                ] {
                    call!(al, alSourcei(source, key, value));
                }
                call!(al, alSourcef(source, PITCH, voice.pitch as f32));
                call!(al, alSourcef(source, GAIN, voice.gain as f32));
                call!(al, alSource3f(source, POSITION, pan, 0.0_f32, -(1.0 - pan * pan).sqrt()));
                call!(al, alSourcePlay(source));
            }
            ensure!(call!(al, alGetError() -> i32) == 0, "OpenAL refused the scene");
            let render = function::<unsafe extern "C" fn(Handle, *mut f32, i32)>(al, "alcRenderSamplesSOFT");
            Ok(Box::new(move |out| render(device, out.as_mut_ptr(), BLOCK as i32)))
        }
    }
}
