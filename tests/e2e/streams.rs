//! A streamed sample sounds as it does from memory, needs little of it, and never holds up the renderer.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assert_no_alloc::assert_no_alloc;
use dalsegno::{Config, Engine, EventKind, Renderer};
use dalsegno_format::bank::{Codec, Stream, StreamEncoding, StreamPage};
use dalsegno_tests::*;

const SCORE: &str = r#"
    [sequences.main]
    tempo = 120
    bars = 1
    pickup = 1
    loop = true
    stems = { a = "stems/a.EXT", b = "stems/b.EXT" }

    [sequences.fast]
    tempo = 150
    bars = 1
    loop = true
    stems = { a = "stems/b.EXT" }

    [sounds.wind]
    samples = "stems/a.EXT"
    loop = true
    pitch = 7

    [samples."stems/a.EXT"]
    loop = [30001, 70000]
"#;

const TIMELINE: &str = "
    0 start main
    0.3 play wind
    1.1 pause main
    1.4 resume main
    3.6 switch fast on beat at same fade 100 ms
    4.2 save here
    5.3 restore here
";

fn ffmpeg(project: &Project, arguments: &str) -> Option<()> {
    let mut command = Command::new(program("ffmpeg")?);
    assert!(
        command
            .current_dir(project.folder())
            .args(["-v", "error"])
            .args(arguments.split(' '))
            .status()
            .unwrap()
            .success()
    );
    Some(())
}

/// A stereo stem and a mono one at another rate. Their bursts make Vorbis switch between its two block sizes.
fn stems() -> Project {
    let bursts = |seed| {
        let samples = noise(seed, 140_000).channels.remove(0);
        mono(samples.iter().enumerate().map(|(frame, sample)| sample * (1.0 - (frame % 9001) as f32 / 9001.0).powi(4)))
    };
    Project::empty()
        .wav("stems/a.wav", &stereo(&bursts(1), &bursts(2)))
        .wav("stems/b.wav", &Audio { rate: 44_100.0, ..bursts(3) })
}

fn assert_streams_as_from_memory(mut project: Project, extension: &str) {
    let mut renderings = Vec::new();
    for codec in ["pcm", "stream"] {
        let toml = format!("{SCORE}\n[samples.\"stems/*\"]\ncodec = \"{codec}\"").replace("EXT", extension);
        project = project.file("dalsegno.toml", toml);
        let built = project.build();
        for sample in &built.bank.samples {
            let Codec::Stream(stream) = &sample.codec else { continue };
            assert_eq!(stream.encoding == StreamEncoding::Pcm16, extension == "wav");
        }
        assert_eq!(built.bank.streamed().is_empty(), codec == "pcm");
        renderings.push(Rendering::of(&built, TIMELINE, Options { seconds: Some(7.0), ..Options::default() }));
    }
    assert!(level(renderings[0].during(6.0..7.0)) > -40.0);
    assert!(renderings[0] == renderings[1]);
}

#[test]
fn streamed_wav_is_the_same_to_the_bit_as_from_memory() {
    assert_streams_as_from_memory(stems(), "wav");
}

#[test]
fn streamed_vorbis_stays_compressed_and_is_the_same_to_the_bit_as_from_memory() {
    let project = stems();
    if ffmpeg(&project, "-i stems/a.wav -i stems/b.wav -map 0 stems/a.ogg -map 1 stems/b.ogg").is_some() {
        assert_streams_as_from_memory(project, "ogg");
    }
}

fn streamed_stems(files: &[&str], bars: usize) -> String {
    let samples: String = files.iter().map(|file| format!("samples.'{file}'.codec = 'stream'\n")).collect();
    let stems: String = files.iter().enumerate().map(|(index, file)| format!("stems.s{index} = '{file}'\n")).collect();
    format!("{samples}[sequences.main]\ntempo = 120\nbars = {bars}\n{stems}")
}

/// A reader that blocks while the test holds its lock.
struct Disk(Cursor<Vec<u8>>, Arc<Mutex<()>>);

impl Read for Disk {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        drop(self.1.lock());
        self.0.read(bytes)
    }
}

impl Seek for Disk {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

fn render_left(renderer: &mut Renderer, frames: usize) -> Vec<f32> {
    let mut buffer = vec![0.0; 2 * frames];
    assert_no_alloc(|| renderer.render(&mut buffer));
    buffer.into_iter().step_by(2).collect()
}

#[test]
fn a_starved_stream_is_reported_and_rejoins_in_time_without_a_click() {
    let stem = tone(441.3, 60.0);
    let built = Project::new(&streamed_stems(&["a.wav"], 30)).wav("a.wav", &stereo(&stem, &stem)).build();
    let ((engine, mut renderer), disk) = (Engine::new(&Config::default()).unwrap(), Arc::new(Mutex::new(())));
    engine.load_reader(Disk(Cursor::new(built.bytes().to_vec()), disk.clone())).unwrap();
    let blocked = disk.lock();
    engine.start("main").unwrap();
    render_left(&mut renderer, 0);
    let latency = renderer.latency() as usize;
    let mut heard = render_left(&mut renderer, RATE + latency).split_off(latency);
    assert!(peak(&heard[..RATE / 5]) > 0.49 && peak(&heard[RATE / 2..]) == 0.0);
    let starved: Vec<_> =
        std::iter::from_fn(|| engine.poll()).filter(|event| event.kind == EventKind::Starved).collect();
    assert!(matches!(&starved[..], [event] if event.name == "a.wav"), "{starved:?}");

    drop(blocked);
    let is_back =
        |heard: &[f32]| heard.iter().zip(&stem.channels[0]).rev().take(500).all(|(a, b)| (a - b).abs() < 1e-4);
    while !is_back(&heard) {
        assert!(heard.len() < 50 * RATE, "the stream never came back");
        std::thread::sleep(Duration::from_millis(5));
        heard.extend(render_left(&mut renderer, 256));
    }
    assert_eq!(clicks(&heard[10..]), [0; 0]);
}

#[test]
fn live_a_muted_layer_and_a_switch_at_same_come_in_on_their_frame() {
    let toml = format!(
        "{SCORE}\n[samples.\"stems/*\"]\ncodec = 'stream'\n[players.level]\nsequence = 'main'\nscript = 'a.dsg'"
    );
    let script =
        "mute a\nwhen bar = 1 and beat = 2 on beat do\n unmute a\n wait 1 ms\n switch fast on beat at same\nendwhen";
    let built = stems().file("dalsegno.toml", toml.replace("EXT", "wav")).file("a.dsg", script).build();
    let render = |offline| {
        let mut config = Config::default();
        config.offline = offline;
        let (engine, mut renderer) = Engine::new(&config).unwrap();
        engine.load_bytes(built.bytes().to_vec()).unwrap();
        engine.start("level").unwrap();
        let in_real_time = |_| {
            std::thread::sleep(Duration::from_millis(if offline { 0 } else { 20 }));
            render_left(&mut renderer, RATE / 50)
        };
        let heard: Vec<_> = (0..90).flat_map(in_real_time).collect();
        assert!(
            std::iter::from_fn(|| engine.poll())
                .any(|event| event.kind == EventKind::SequenceStart && event.name == "fast")
        );
        heard
    };
    assert!(render(false) == render(true));
}

/// The most that loading and playing some stems adds to the heap, with so many labels that their heads fill their budget.
fn memory_to_stream(project: &Project, files: &[&str], seconds: usize) -> usize {
    let labels: String = (0..40).map(|label| format!("at {}:1\nlabel l{label}\n", 1 + label * seconds / 80)).collect();
    let toml = streamed_stems(files, seconds / 2) + "script = 'main.dsg'";
    std::fs::write(project.path("dalsegno.toml"), toml).unwrap();
    std::fs::write(project.path("main.dsg"), labels).unwrap();
    let built = project.build();
    let is_compressed = built.bytes().len() < files.len() * seconds * RATE;
    assert_eq!(is_compressed, files[0].ends_with("ogg"));
    std::fs::write(project.path("long.dsb"), built.bytes()).unwrap();

    let mut config = Config::default();
    config.offline = true;
    let ((engine, mut renderer), mut buffer) = (Engine::new(&config).unwrap(), vec![0.0; 2 * RATE]);
    let (before, mut most) = (memory_in_use(), 0);
    engine.load(project.path("long.dsb")).unwrap();
    engine.start("main").unwrap();
    for _ in 0..seconds {
        assert_no_alloc(|| renderer.render(&mut buffer));
        assert!(peak(&buffer[..RATE / 2]) > 0.05);
        assert!(std::iter::from_fn(|| engine.poll()).all(|event| event.kind != EventKind::Starved));
        most = most.max(memory_in_use().saturating_sub(before));
    }
    println!("{seconds} s of {files:?} take {} KiB", most >> 10);
    most
}

#[test]
fn a_ten_minute_stem_needs_under_a_mebibyte_of_buffers() {
    if !is_alone() {
        return;
    }
    let project = stems();
    let Some(()) = ffmpeg(&project, "-stream_loop 206 -i stems/a.wav -t 600 -c copy long.wav") else { return };
    assert!(memory_to_stream(&project, &["long.wav"], 600) < 1 << 20);

    // Ten minutes are too slow to encode here, and only the seek table grows with the length.
    ffmpeg(&project, "-stream_loop 13 -i stems/a.wav -t 40 first.ogg");
    std::fs::copy(project.path("first.ogg"), project.path("second.ogg")).unwrap();
    let table = 560 * RATE / Stream::PAGE as usize * size_of::<StreamPage>();
    // The Vorbis decoder's codebooks are shared by all stems, and come on top of each one's buffers.
    let one = memory_to_stream(&project, &["first.ogg"], 40);
    let buffers = memory_to_stream(&project, &["first.ogg", "second.ogg"], 40) - one;
    assert!(buffers + table < 1 << 20 && one - buffers < 2 << 20);
}
