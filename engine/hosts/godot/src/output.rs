//! The way into Godot's audio server: a hidden `AudioStreamPlayer`, whose endless stream is the renderer.
//!
//! The server lets go of its playbacks only after extensions are unloaded, and crashes if one of them is an extension's.
//! So it is given Godot's own polyphonic playback, which lets go of ours when it is told to.

use std::cell::RefCell;
use std::sync::Mutex;
use std::time::Duration;

use dalsegno::{Layout, Renderer};
use godot::classes::native::AudioFrame;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{
    AudioServer, AudioStreamPlayback, AudioStreamPlaybackPolyphonic, AudioStreamPlayer, AudioStreamPolyphonic, Engine,
    IAudioStream, IAudioStreamPlayback,
};
use godot::meta::conv::RawPtr;
use godot::prelude::*;

use crate::lock::lock;
use crate::settings;

/// The frames that Godot's mixer reads ahead of what it plays.
const LOOKAHEAD: u32 = 64;

/// No driver that is running waits longer between its mixes.
const LONGEST_BUFFER: Duration = Duration::from_millis(250);

static WAITING: Mutex<Option<Renderer>> = Mutex::new(None);

#[derive(Default)]
struct Output {
    player: Option<InstanceId>,
    carrier: Option<Gd<AudioStreamPlaybackPolyphonic>>,
}

thread_local! {
    static OUTPUT: RefCell<Output> = RefCell::default();
}

/// Keeps a renderer until the main thread connects it.
pub fn offer(renderer: Renderer) {
    *lock(&WAITING) = Some(renderer);
}

pub fn tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// Adds the player to the tree if it is not there yet.
pub fn player() -> Option<Gd<AudioStreamPlayer>> {
    if let Some(id) = OUTPUT.with_borrow(|output| output.player) {
        return Gd::try_from_instance_id(id).ok();
    }
    let (mut root, mut player) = (tree()?.get_root()?, AudioStreamPlayer::new_alloc());
    player.set_name("Dalsegno");
    player.set_stream(&AudioStreamPolyphonic::new_gd());
    player.set_bus(&settings::get::<StringName>(settings::BUS));
    // The engine pauses its own buses, so that a menu can still be heard.
    player.set_process_mode(ProcessMode::ALWAYS);
    root.add_child_ex(&player).internal(InternalMode::FRONT).done();
    OUTPUT.with_borrow_mut(|output| output.player = Some(player.instance_id()));
    Some(player)
}

/// Starts to play the renderer that has been offered, once the tree runs.
pub fn connect() {
    let Some(mut player) = godot::init::is_main_thread().then(player).flatten().filter(|it| it.is_inside_tree()) else {
        return;
    };
    let Some(mut renderer) = lock(&WAITING).take() else { return };
    let server = AudioServer::singleton();
    renderer.set_output_speakers(Layout::Stereo);
    renderer.set_output_latency(LOOKAHEAD + (server.get_output_latency() * f64::from(server.get_mix_rate())) as u32);
    player.play();
    let carrier = player.get_stream_playback().map(Gd::cast::<AudioStreamPlaybackPolyphonic>);
    let playback = Gd::from_object(DalsegnoPlayback { renderer });
    carrier.clone().map(|mut carrier| carrier.play_stream(&Gd::from_object(DalsegnoStream { playback })));
    OUTPUT.with_borrow_mut(|output| output.carrier = carrier);
}

pub fn disconnect() {
    lock(&WAITING).take();
    let Output { player, carrier } = OUTPUT.take();
    if let Some(player) = player.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()) {
        player.free();
    }
    let Some(mut carrier) = carrier else { return };
    carrier.stop();
    // Unless the server mixes once more, it reports the carrier as leaked.
    let (server, stopped) = (AudioServer::singleton(), std::time::Instant::now());
    while server.get_time_since_last_mix() > stopped.elapsed().as_secs_f64() && stopped.elapsed() < LONGEST_BUFFER {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[derive(GodotClass)]
#[class(no_init, tool, internal, base = AudioStream)]
struct DalsegnoStream {
    playback: Gd<DalsegnoPlayback>,
}

#[godot_api]
impl IAudioStream for DalsegnoStream {
    fn instantiate_playback(&self) -> Option<Gd<AudioStreamPlayback>> {
        Some(self.playback.clone().upcast())
    }

    fn is_monophonic(&self) -> bool {
        true
    }
}

#[derive(GodotClass)]
#[class(no_init, tool, internal, base = AudioStreamPlayback)]
struct DalsegnoPlayback {
    renderer: Renderer,
}

#[godot_api]
impl IAudioStreamPlayback for DalsegnoPlayback {
    fn start(&mut self, _: f64) {}

    fn stop(&mut self) {}

    fn is_playing(&self) -> bool {
        true
    }

    fn get_playback_position(&self) -> f64 {
        0.0
    }

    #[allow(unsafe_code)]
    unsafe fn mix_rawptr(&mut self, buffer: RawPtr<*mut AudioFrame>, _: f32, frames: i32) -> i32 {
        // SAFETY: Godot lends so many frames for the call, and each is two floats, left and then right.
        let samples = unsafe { std::slice::from_raw_parts_mut(buffer.ptr().cast(), 2 * frames as usize) };
        self.renderer.render(samples);
        frames
    }
}
