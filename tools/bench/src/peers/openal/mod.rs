//! OpenAL Soft on a loopback device, with no limiter. Its HRTF is third-order ambisonics, as ours is.

pub mod game;

use std::ffi::{CStr, c_char};
use std::ptr::null;

use anyhow::{Context, Result, ensure};
use dalsegno::Layout;
use dalsegno_bench::head::{self, Ears};

use super::{Handle, function};
use crate::engine::workspace;
use crate::scene::{Orbit, SAMPLE_FRAMES, SAMPLE_RATE, Scene, Voice};
use crate::{BLOCK, Player, RATE};

pub const CUBIC: &str = "Cubic Spline";
pub const SINC: &str = "23rd order Sinc (fast)";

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
        if std::env::var_os("ALSOFT_CONF").is_none() {
            std::fs::create_dir_all(workspace("data"))?;
            std::fs::write(workspace("data/alsoft.conf"), "[general]\nhrtf-mode = ambi3\n")?;
            // SAFETY: no other thread of the benchmark reads the environment.
            unsafe { std::env::set_var("ALSOFT_CONF", workspace("data/alsoft.conf")) };
        }
        super::open(path).map(Self).with_context(|| {
            format!(
                "OpenAL Soft is left out. To get it:\n  micromamba create -y -p {} -c conda-forge openal-soft=1.25\n",
                prefix.display()
            )
        })
    }

    /// Makes a context current. The device is never closed: there are only a few, and they last as long as the benchmark.
    fn open(&self, speakers: Layout, rate: u32, sends: i32) -> Result<(Handle, Handle)> {
        let attributes: [[i32; 2]; 8] = [
            [0x1990, if speakers == Layout::Surround51 { 0x1504 } else { 0x1501 }], // channels
            [0x1991, 0x1406],                                                       // float
            [0x1007, rate as i32],                                                  // rate
            [0x1010, 512],                                                          // mono sources
            [0x1992, (speakers == Layout::Headphones).into()],                      // HRTF
            [0x199a, 0],                                                            // limiter
            [0x20003, sends],                                                       // sends
            [0, 0],
        ];
        let al = self.0;
        // SAFETY: the types are those of al.h, alc.h and alext.h, and each pointer is good for its call.
        unsafe {
            let device = call!(al, alcLoopbackOpenDeviceSOFT(null::<c_char>()) -> Handle);
            let context = call!(al, alcCreateContext(device, attributes.as_ptr()) -> Handle);
            ensure!(
                call!(al, alcMakeContextCurrent(context) -> u8) != 0 && !context.is_null(),
                "OpenAL gave no context"
            );
            let version = CStr::from_ptr(call!(al, alGetString(VERSION) -> *const c_char)).to_string_lossy();
            ensure!(
                version.contains("ALSOFT 1.25"),
                "the goals are set against OpenAL Soft 1.25, and this is {version}"
            );
            Ok((device, context))
        }
    }

    /// What each ear hears of a click from each bearing, at the measured head's rate.
    pub fn clicks(&self, bearings: &[[f64; 3]]) -> Result<Vec<Ears>> {
        let (al, (device, _)) = (self.0, self.open(Layout::Headphones, head::RATE, 0)?);
        let (mut click, mut buffer, mut source) = ([0_i16; 2048], 0_i32, 0_u32);
        click[1024] = 16384;
        // SAFETY: as in `open`.
        unsafe {
            call!(al, alGenBuffers(1_i32, &raw mut buffer));
            call!(al, alBufferData(buffer, FORMAT_MONO16, click.as_ptr(), 4096_i32, head::RATE));
            call!(al, alGenSources(1_i32, &raw mut source));
            call!(al, alSourcei(source, BUFFER, buffer));
            let ears = |&[right, up, ahead]: &[f64; 3]| {
                let mut out = [[0.0_f32; 2]; 3072];
                call!(al, alSource3f(source, POSITION, right as f32, up as f32, -ahead as f32));
                call!(al, alSourcePlay(source));
                call!(al, alcRenderSamplesSOFT(device, out.as_mut_ptr(), 3072_i32));
                [0, 1].map(|ear| out[1000..1512].iter().map(|frame| frame[ear].into()).collect())
            };
            Ok(bearings.iter().map(ears).collect())
        }
    }

    /// Its resamplers' numbers differ between versions.
    fn resampler(&self, name: &str) -> Result<i32> {
        // SAFETY: as in `open`.
        unsafe {
            let name_of = call!(self.0, alGetProcAddress(c"alGetStringiSOFT".as_ptr()) -> Option<extern "C" fn(i32, i32) -> *const c_char>);
            let name_of = name_of.context("OpenAL does not name its resamplers")?;
            (0..call!(self.0, alGetInteger(NUM_RESAMPLERS) -> i32))
                .find(|&index| CStr::from_ptr(name_of(RESAMPLER_NAME, index)).to_bytes() == name.as_bytes())
                .with_context(|| format!("OpenAL has no resampler called {name}"))
        }
    }

    fn buffer(&self, mono: &[i16]) -> i32 {
        let mut buffer = 0_i32;
        // SAFETY: as in `open`.
        unsafe {
            call!(self.0, alGenBuffers(1_i32, &raw mut buffer));
            call!(self.0, alBufferData(buffer, FORMAT_MONO16, mono.as_ptr(), 2 * mono.len() as i32, SAMPLE_RATE));
        }
        buffer
    }

    /// Starts a voice, and gives its source.
    fn looping(&self, voice: &Voice, buffers: &[i32], resampler: i32) -> u32 {
        let (al, mut source, pan) = (self.0, 0_u32, voice.pan as f32);
        let offset = (voice.offset * SAMPLE_FRAMES as f64) as i32;
        // SAFETY: as in `open`.
        unsafe {
            call!(al, alGenSources(1_i32, &raw mut source));
            for (key, value) in
                [(BUFFER, buffers[voice.sample]), (LOOPING, 1), (SOURCE_RESAMPLER, resampler), (SAMPLE_OFFSET, offset)]
            {
                call!(al, alSourcei(source, key, value));
            }
            call!(al, alSourcef(source, PITCH, voice.pitch as f32));
            call!(al, alSourcef(source, GAIN, voice.gain as f32));
            call!(al, alSource3f(source, POSITION, pan, 0.0_f32, -(1.0 - pan * pan).sqrt()));
            call!(al, alSourcePlay(source));
        }
        source
    }

    /// With an `orbit`, the voices move as it says.
    pub fn play(&self, scene: &Scene, resampler: &str, speakers: Layout, orbit: Option<Orbit>) -> Result<Player> {
        let (al, (device, context)) = (self.0, self.open(speakers, RATE, 0)?);
        let (resampler, buffers) =
            (self.resampler(resampler)?, Vec::from_iter(scene.samples.iter().map(|it| self.buffer(it))));
        let sources: Vec<_> = scene.voices.iter().map(|voice| self.looping(voice, &buffers, resampler)).collect();
        // SAFETY: as in `open`.
        unsafe {
            ensure!(call!(al, alGetError() -> i32) == 0, "OpenAL refused the scene");
            let render = function::<unsafe extern "C" fn(Handle, *mut f32, i32)>(al, "alcRenderSamplesSOFT");
            let Some(mut orbit) = orbit else {
                return Ok(Box::new(move |out| render(device, out.as_mut_ptr(), BLOCK as i32)));
            };
            let place = function::<unsafe extern "C" fn(u32, i32, f32, f32, f32)>(al, "alSource3f");
            let make_current = function::<unsafe extern "C" fn(Handle) -> u8>(al, "alcMakeContextCurrent");
            let mut frames = vec![0.0; speakers.channels() * BLOCK];
            Ok(Box::new(move |out| {
                make_current(context);
                sources.iter().zip(orbit.moves()).for_each(|(&source, &[x, y, z])| place(source, POSITION, x, y, z));
                render(device, frames.as_mut_ptr(), BLOCK as i32);
                out.copy_from_slice(&frames[..2 * BLOCK]);
            }))
        }
    }
}
