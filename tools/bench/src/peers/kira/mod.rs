//! kira, with a backend that hands its renderer over.

pub mod game;

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::{Context, Result};
use kira::backend::{Backend, Renderer};
use kira::sound::static_sound::{StaticSoundData, StaticSoundSettings};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings, Frame};

use crate::scene::{SAMPLE_FRAMES, SAMPLE_RATE, Scene, Voice};
use crate::{Player, RATE};

struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

fn mono(sample: &[i16]) -> Arc<[Frame]> {
    sample.iter().map(|&frame| Frame::from_mono(f32::from(frame) / 32768.0)).collect()
}

fn sound(frames: Arc<[Frame]>) -> StaticSoundData {
    StaticSoundData { sample_rate: SAMPLE_RATE, frames, settings: StaticSoundSettings::new(), slice: None }
}

fn looping(voice: &Voice, samples: &[Arc<[Frame]>]) -> StaticSoundData {
    sound(samples[voice.sample].clone())
        .loop_region(..)
        .start_position(voice.offset * SAMPLE_FRAMES as f64 / f64::from(SAMPLE_RATE))
        .playback_rate(voice.pitch)
        .volume(20.0 * voice.gain.log10() as f32)
}

pub fn play(scene: &Scene) -> Result<Player> {
    let main_track_builder = MainTrackBuilder::new().sound_capacity(scene.voices.len());
    let mut manager = AudioManager::<Offline>::new(AudioManagerSettings { main_track_builder, ..Default::default() })?;
    let samples: Vec<_> = scene.samples.iter().map(|sample| mono(sample)).collect();
    for voice in &scene.voices {
        manager.play(looping(voice, &samples).panning(voice.pan as f32)).ok().context("kira refused a sound")?;
    }
    let mut renderer = manager.backend_mut().0.take().context("kira gave no renderer")?;
    Ok(Box::new(move |out| {
        let _keep = &manager;
        renderer.on_start_processing();
        renderer.process(out, 2);
    }))
}
