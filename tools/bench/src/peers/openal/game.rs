//! GAME in OpenAL Soft with EFX. Air absorption is its filter by distance, and the stems are queued as they play. It has
//! no effects on a bus, so the stems are heard only through a send to an equalizer, which feeds a compressor.

use anyhow::{Result, ensure};
use dalsegno::Layout;

use super::{BUFFER, Library, POSITION, SOURCE_RESAMPLER};
use crate::peers::{Handle, function};
use crate::scene::{SAMPLE_RATE, Scene};
use crate::world::{self, REACH, SEND, STEMS, World};
use crate::{BLOCK, Player};

const VELOCITY: i32 = 0x1006;
const BUFFERS_PROCESSED: i32 = 0x1016;
const REFERENCE_DISTANCE: i32 = 0x1020;
const FORMAT_STEREO16: i32 = 0x1103;
const EFFECT_TYPE: i32 = 0x8001;
const REVERB: i32 = 0x0001;
const COMPRESSOR: i32 = 0x000b;
const EQUALIZER: i32 = 0x000c;
const SLOT_EFFECT: i32 = 0x0001;
const SLOT_TARGET: i32 = 0x199c;
const FILTER_TYPE: i32 = 0x8001;
const LOWPASS: i32 = 0x0001;
const LOWPASS_GAIN: i32 = 0x0001;
const DIRECT_FILTER: i32 = 0x20005;
const SEND_FILTER: i32 = 0x20006;
const AIR_ABSORPTION: i32 = 0x20007;

/// Samples in each of a stem's four buffers.
const PAGE: usize = 8192;
/// More than can play at once.
const SHOTS: usize = 20;

pub fn play(library: &Library, scene: &Scene, resampler: &str, mut world: World) -> Result<Player> {
    let (al, (device, context)) = (library.0, library.open(Layout::Stereo, crate::RATE, 1)?);
    let (resampler, stem) = (library.resampler(resampler)?, world::stem(scene));
    // SAFETY: the types are those of al.h, alext.h and efx.h, and each pointer is good for its call.
    unsafe {
        let make = |generate: &str| {
            let mut name = 0_u32;
            function::<unsafe extern "C" fn(i32, *mut u32)>(al, generate)(1, &raw mut name);
            name
        };
        let [hall, cave, equalizer, compressor] = [REVERB, REVERB, EQUALIZER, COMPRESSOR].map(|kind| {
            let (effect, slot) = (make("alGenEffects"), make("alGenAuxiliaryEffectSlots"));
            call!(al, alEffecti(effect, EFFECT_TYPE, kind));
            call!(al, alAuxiliaryEffectSloti(slot, SLOT_EFFECT, effect));
            slot
        });
        call!(al, alAuxiliaryEffectSloti(equalizer, SLOT_TARGET, compressor));
        let [sent, shut] = [10_f32.powf(SEND / 20.0), 0.0].map(|gain| {
            let filter = make("alGenFilters");
            call!(al, alFilteri(filter, FILTER_TYPE, LOWPASS));
            call!(al, alFilterf(filter, LOWPASS_GAIN, gain));
            filter
        });

        let (shot, buffers) =
            (library.buffer(&world::shot(scene)), Vec::from_iter(scene.samples.iter().map(|it| library.buffer(it))));
        let mut sources: Vec<_> =
            scene.voices[..world.start().len()].iter().map(|it| library.looping(it, &buffers, resampler)).collect();
        sources.extend([(); SHOTS].map(|()| make("alGenSources")));
        for (index, &source) in sources.iter().enumerate() {
            call!(al, alSourcef(source, REFERENCE_DISTANCE, REACH[0]));
            call!(al, alSourcef(source, AIR_ABSORPTION, 1.0_f32));
            call!(al, alSource3i(source, SEND_FILTER, [hall, cave][index % 2], 0_i32, sent));
        }
        let mut shots: Vec<_> = sources.split_off(world.start().len()).into_iter().map(|source| (source, 0)).collect();
        for &(source, _) in &shots {
            call!(al, alSourcei(source, BUFFER, shot));
            call!(al, alSourcei(source, SOURCE_RESAMPLER, resampler));
        }

        let mut page = 0;
        let mut queue = move |source: u32, buffer: u32| {
            page = (page + 1) % (stem.len() / PAGE);
            call!(
                al,
                alBufferData(buffer, FORMAT_STEREO16, stem[page * PAGE..].as_ptr(), 2 * PAGE as i32, SAMPLE_RATE)
            );
            call!(al, alSourceQueueBuffers(source, 1_i32, &raw const buffer));
        };
        let stems = [(); STEMS].map(|()| make("alGenSources"));
        for source in stems {
            call!(al, alSourcei(source, SOURCE_RESAMPLER, resampler));
            call!(al, alSourcei(source, DIRECT_FILTER, shut));
            call!(al, alSource3i(source, SEND_FILTER, equalizer, 0_i32, 0_i32));
            (0..4).for_each(|_| queue(source, make("alGenBuffers")));
            call!(al, alSourcePlay(source));
        }
        ensure!(call!(al, alGetError() -> i32) == 0, "OpenAL refused the game");

        let render = function::<unsafe extern "C" fn(Handle, *mut f32, i32)>(al, "alcRenderSamplesSOFT");
        let set = function::<unsafe extern "C" fn(u32, i32, *const f32)>(al, "alSourcefv");
        let get = function::<unsafe extern "C" fn(u32, i32, *mut i32)>(al, "alGetSourcei");
        let start = function::<unsafe extern "C" fn(u32)>(al, "alSourcePlay");
        let make_current = function::<unsafe extern "C" fn(Handle) -> u8>(al, "alcMakeContextCurrent");
        let [defer, process] =
            ["alcSuspendContext", "alcProcessContext"].map(|it| function::<unsafe extern "C" fn(Handle)>(al, it));
        Ok(Box::new(move |out| {
            make_current(context);
            if let Some(frame) = world.frame() {
                // Without this each of a source's two changes is sent on by itself.
                defer(context);
                if let Some(emitter) = frame.shot {
                    shots.rotate_left(1);
                    shots[0].1 = emitter;
                    start(shots[0].0);
                }
                for (source, emitter) in sources.iter().copied().zip(0..).chain(shots.iter().copied()) {
                    set(source, POSITION, frame.bodies[emitter][0].as_ptr());
                    set(source, VELOCITY, frame.bodies[emitter][1].as_ptr());
                }
                process(context);
                for source in stems {
                    let (mut played, mut buffer) = (0, 0_u32);
                    get(source, BUFFERS_PROCESSED, &raw mut played);
                    for _ in 0..played {
                        call!(al, alSourceUnqueueBuffers(source, 1_i32, &raw mut buffer));
                        queue(source, buffer);
                    }
                }
            }
            render(device, out.as_mut_ptr(), BLOCK as i32);
        }))
    }
}
