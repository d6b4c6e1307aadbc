//! GAME in kira. Each emitter is a spatial track with a fixed low-pass. It has no Doppler, and its streams are read on
//! threads that are not timed.

use std::convert::Infallible;

use anyhow::{Context, Result};
use kira::effect::compressor::CompressorBuilder;
use kira::effect::eq_filter::{EqFilterBuilder, EqFilterKind};
use kira::effect::filter::FilterBuilder;
use kira::effect::reverb::ReverbBuilder;
use kira::sound::streaming::{Decoder, StreamingSoundData};
use kira::track::{SendTrackBuilder, SpatialTrackBuilder, TrackBuilder};
use kira::{AudioManager, AudioManagerSettings, Capacities, Frame, Tween};

use super::{Offline, looping, mono, sound};
use crate::Player;
use crate::scene::{SAMPLE_RATE, Scene};
use crate::world::{self, BANDS, EMITTERS, REACH, SEND, STEMS, World};

struct Stem {
    samples: Vec<i16>,
    next: usize,
}

impl Decoder for Stem {
    type Error = Infallible;

    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn num_frames(&self) -> usize {
        self.samples.len() / 2
    }

    fn decode(&mut self) -> Result<Vec<Frame>, Infallible> {
        let frames = self.samples.as_chunks::<2>().0[self.next..].iter().take(4096);
        self.next += frames.len();
        Ok(frames.map(|[left, right]| Frame::new(f32::from(*left), f32::from(*right)) / 32768.0).collect())
    }

    fn seek(&mut self, index: usize) -> Result<usize, Infallible> {
        self.next = index;
        Ok(index)
    }
}

pub fn play(scene: &Scene, mut world: World) -> Result<Player> {
    let capacities = Capacities { sub_track_capacity: EMITTERS + 1, ..Capacities::default() };
    let mut manager = AudioManager::<Offline>::new(AudioManagerSettings { capacities, ..Default::default() })?;
    let listener = manager.add_listener([0.0_f32; 3], [0.0_f32, 0.0, 0.0, 1.0])?;
    let mut room = || manager.add_send_track(SendTrackBuilder::new().with_effect(ReverbBuilder::new().mix(1.0)));
    let rooms = [room()?, room()?];

    let band = |(hz, gain): (f32, f32)| EqFilterBuilder::new(EqFilterKind::Bell, f64::from(hz), gain, 0.707);
    let music = BANDS.into_iter().map(band).fold(TrackBuilder::new(), TrackBuilder::with_effect);
    let mut music = manager.add_sub_track(music.with_effect(CompressorBuilder::new().threshold(-30.0).ratio(4.0)))?;
    for _ in 0..STEMS {
        let stem = StreamingSoundData::from_decoder(Stem { samples: world::stem(scene), next: 0 });
        music.play(stem.loop_region(..)).ok().context("kira refused a stem")?;
    }

    let (samples, mut emitters) = (scene.samples.iter().map(|sample| mono(sample)).collect::<Vec<_>>(), Vec::new());
    for (index, (voice, &[at, _])) in scene.voices.iter().zip(world.start()).enumerate() {
        let track = SpatialTrackBuilder::new().distances(REACH).with_send(&rooms[index % 2], SEND);
        let mut track =
            manager.add_spatial_sub_track(&listener, at, track.with_effect(FilterBuilder::new().cutoff(6000.0)))?;
        track.play(looping(voice, &samples)).ok().context("kira refused a sound")?;
        emitters.push(track);
    }
    let shot = sound(mono(&world::shot(scene)));
    let mut renderer = manager.backend_mut().0.take().context("kira gave no renderer")?;
    Ok(Box::new(move |out| {
        let _keep = (&manager, &listener, &rooms, &music);
        if let Some(frame) = world.frame() {
            emitters
                .iter_mut()
                .zip(frame.bodies)
                .for_each(|(track, &[at, _])| track.set_position(at, Tween::default()));
            frame.shot.map(|at| emitters[at].play(shot.clone()).expect("there is room"));
        }
        renderer.on_start_processing();
        renderer.process(out, 2);
    }))
}
