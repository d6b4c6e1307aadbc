//! Real cpal output, into a file and into a private sound server.
//!
//! ALSA reads its set-up from the environment, so each test runs its engine in a child process.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use dalsegno_perform::{Failure, Input, Performance, Timeline};

use super::recording::{assert_replays, call_at_random};
use super::*;

const CAPTURE: &str = r#"pcm.!default { type file; slave.pcm { type null }; file "FOLDER/heard.raw"; format raw }"#;

/// In the parent, runs the present test again with this ALSA set-up and gives `None`. In the child, gives its folder.
fn in_child(alsa: &str) -> Option<std::path::PathBuf> {
    if let Some(folder) = std::env::var_os("DALSEGNO_TEST_FOLDER") {
        return Some(folder.into());
    }
    let scratch = Project::empty();
    let (folder, config) = (scratch.folder(), scratch.path("alsa.conf"));
    std::fs::write(&config, alsa.replace("FOLDER", folder.to_str().unwrap())).unwrap();
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]).env("ALSA_CONFIG_PATH", config);
    child.envs(["DALSEGNO_TEST_FOLDER", "HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, folder)));
    let output = child.env("PULSE_SERVER", format!("unix:{}/socket", folder.display())).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    None
}

fn floats(path: &Path) -> Vec<f32> {
    std::fs::read(path).unwrap_or_default().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
}

#[track_caller]
fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let begun = Instant::now();
    while !is_done() {
        assert!(begun.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn play_gives_the_samples_and_the_trace_of_render() {
    let Some(folder) = in_child(CAPTURE) else { return };
    let text = "0 start main\n0.3 play shot\n0.7 save a\n1.01 set place cave\n1.5 restore a\n2.5 stop main fade 1 beat";
    let options = Options { timeline: Some(or_fail(Timeline::parse("t", text))), seed: Some(3), ..Options::default() };
    let (input, mut trace) = (Input::bytes("game.dsb", bank()).unwrap(), Vec::new());
    or_fail(Performance::new(&input, &options)).play(None, Some(&mut trace)).unwrap();
    let (heard, rendered) = (floats(&folder.join("heard.raw")), or_fail(dalsegno_perform::render(&input, &options)));
    let (piece, after) = heard.split_at(rendered.samples.len());
    assert_same_bits(piece, &rendered.samples);
    assert_eq!((peak(after), String::from_utf8(trace).unwrap()), (0.0, rendered.trace));
}

#[test]
fn threads_calling_at_random_on_a_device_are_replayed_to_the_bit() {
    let Some(folder) = in_child(CAPTURE) else { return };
    let engine = Engine::open(&Config::default()).unwrap();
    assert!(engine.device().is_some_and(|device| device.is_default));
    engine.record().and(engine.load_bytes(bank())).and(engine.start("main")).unwrap();
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let (engine, mut roll) = (engine.clone(), dice(seed));
            scope.spawn(move || {
                for _ in 0..500 {
                    call_at_random(&engine, &mut roll);
                    std::thread::sleep(Duration::from_micros(roll(200)));
                }
            });
        }
    });
    let recording = engine.stop_recording().unwrap();
    let recorded = engine.clock().rendered;
    wait_until("it has all been written", || engine.clock().rendered > recorded + 48_000);
    drop(engine);
    assert!(recording.lines().count() > 1000);
    let latency = Game::new().renderer.latency();
    assert_replays(&recording, &floats(&folder.join("heard.raw")), latency, &Project::empty());
}

#[test]
fn a_device_can_be_listed_and_chosen() {
    let second = r#"
        pcm.second { type file; slave.pcm { type null }; file "FOLDER/second.raw"; format raw
                     hint { show on; description "The second" } }"#;
    let Some(folder) = in_child(second) else { return };
    let engine = Engine::open(&Config::default()).unwrap();
    engine.load_bytes(bank()).and(engine.play("hum")).unwrap();
    let device = dalsegno::devices().into_iter().find(|device| device.name == "The second").unwrap();
    assert!(engine.device().is_none() && engine.set_device(Some("third")).is_err());
    let before = engine.clock().rendered;
    engine.set_device(Some(&device.id)).unwrap();
    assert_eq!(engine.device(), Some(device));
    wait_until("it has played", || engine.clock().rendered > before + 96_000);
    drop(engine);
    let left: Vec<_> = floats(&folder.join("second.raw")).into_iter().step_by(2).skip(1000).take(24_000).collect();
    assert_near(pitch(&left), 200.0, 0.5);
}

#[test]
fn with_no_device_time_runs_on_in_silence() {
    let Some(_) = in_child("") else { return };
    let begun = Instant::now();
    let engine = Engine::open(&Config::default()).unwrap();
    let notice = engine.poll().unwrap();
    assert_eq!((notice.kind, &*notice.name, engine.device()), (EventKind::DeviceChanged, "", None));
    engine.load_bytes(bank()).and(engine.start("main")).unwrap();
    wait_until("the second beat", || engine.get("beats") >= Some(2));
    assert!(engine.clock().rendered as f64 <= (begun.elapsed().as_secs_f64() + 0.05) * 48e3);
    let performance = or_fail(Performance::new(&Input::bytes("game.dsb", bank()).unwrap(), &Options::default()));
    assert!(matches!(performance.play(None, None), Err(Failure::NoDevice(_))));
}

/// A process that ends with the test.
struct Helper(Child);

impl Drop for Helper {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Starts a sound server on the folder's socket, and records its output until it has half a second of sound.
fn listen_on_a_new_server(folder: &Path, rate: u32) -> (Helper, Vec<f32>) {
    let (server, heard) =
        (start_server(folder, &format!("rate={rate} channels=2")), folder.join(format!("{rate}.raw")));
    let mut recorder = Command::new("parec");
    recorder.args("-d cap.monitor --format=float32le --rate=48000 --channels=1 --latency-msec=20".split(' '));
    let _recorder = Helper(recorder.stdout(std::fs::File::create(&heard).unwrap()).spawn().unwrap());
    let sound = || floats(&heard).into_iter().filter(|sample| *sample != 0.0).collect::<Vec<_>>();
    wait_until("the server plays", || sound().len() > 24_000);
    (server, sound())
}

/// A private server, whose sink `cap` has these settings.
fn start_server(folder: &Path, sink: &str) -> Helper {
    let socket = folder.join("socket");
    std::fs::remove_file(&socket).ok();
    let mut server = Command::new("pulseaudio");
    server.args("-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no".split(' '));
    server.args(["-L", &format!("module-null-sink sink_name=cap format=float32le {sink} norewinds=1")]);
    server.args(["-L", &format!("module-native-protocol-unix socket={} auth-anonymous=1", socket.display())]);
    let server = Helper(server.stderr(Stdio::null()).spawn().unwrap());
    wait_until("the server listens", || socket.exists());
    server
}

#[test]
fn the_audio_resumes_when_a_stopped_sound_server_comes_back() {
    let (Some(_), Some(_)) = (program("pulseaudio"), program("parec")) else { return };
    let Some(folder) = in_child(r#"pcm.!default { type pulse; server "unix:FOLDER/socket"; device cap }"#) else {
        return;
    };
    let mut config = Config::default();
    config.buffer = 2048;
    let engine = Engine::open(&config).unwrap();
    engine.load_bytes(bank()).and(engine.start("main")).and(engine.silence("main", "lead", true)).unwrap();
    engine.set_local(engine.play("hum").unwrap(), "rpm", 120);
    for rate in [48_000, 44_100] {
        let (server, sound) = listen_on_a_new_server(&folder, rate);
        assert_near(pitch(&sound[sound.len() - 4800..]), 400.0, 10.0);
        drop(server);
        wait_until("the loss is noticed", || engine.device().is_none());
    }
    let events: Vec<_> = std::iter::from_fn(|| engine.poll()).collect();
    let of = |kind| events.iter().filter(move |event| event.kind == kind);
    let beats: Vec<_> = of(EventKind::Beat).map(|event| event.frame).collect();
    assert!(beats.len() > 2 && beats.windows(2).all(|pair| pair[1] - pair[0] == 24_000));
    assert!(of(EventKind::DeviceChanged).filter(|event| !event.name.is_empty()).count() >= 2);
}

#[test]
fn each_channel_of_5_1_reaches_its_speaker_through_a_sound_server() {
    const MAP: &str = "front-left,front-right,front-center,lfe,rear-left,rear-right";
    let (Some(_), Some(_)) = (program("pulseaudio"), program("parec")) else { return };
    let Some(folder) = in_child(r#"pcm.!default { type pulse; server "unix:FOLDER/socket"; device cap }"#) else {
        return;
    };
    let (_server, heard) =
        (start_server(&folder, &format!("rate=48000 channels=6 channel_map={MAP}")), folder.join("six.raw"));
    let mut config = Config::default();
    config.buffer = 4096;
    // It begins in stereo, so the device must be opened again.
    let engine = Engine::open(&config).unwrap();
    engine.load_bytes(speakers::project().build().bytes().to_vec()).unwrap();
    engine.set_speakers(dalsegno::Layout::Surround51).unwrap();
    speakers::play_each(&engine);
    let mut recorder = Command::new("parec");
    recorder.args(
        format!("-d cap.monitor --format=float32le --rate=48000 --channels=6 --channel-map={MAP} --latency-msec=20")
            .split(' '),
    );
    let _recorder = Helper(recorder.stdout(std::fs::File::create(&heard).unwrap()).spawn().unwrap());
    // The tones repeat every 0.1 s, so a stretch that is like the one before has no gap in it.
    let steady = || {
        let (heard, tenth) = (floats(&heard), 6 * 4800);
        let stretches: Vec<_> = heard.chunks_exact(tenth).collect();
        let is_steady =
            |pair: &&[&[f32]]| pair[0][3] != 0.0 && pair[0].iter().zip(pair[1]).all(|(a, b)| (a - b).abs() < 1e-4);
        stretches.windows(2).find(is_steady).map(|pair| pair[1].to_vec())
    };
    wait_until("all six play", || steady().is_some());
    speakers::assert_each_in_its_speaker(&steady().unwrap());
}
