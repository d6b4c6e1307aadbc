//! `dalsegno attach`, against a game in this process.

use std::process::Stdio;
use std::time::{Duration, Instant};

use dalsegno::{Config, Engine, ListenOptions};
use dalsegno_tests::*;

use crate::{command, fail};

fn project() -> Project {
    let toml = "registers.x = {}\nsounds.hum = { samples = 'hum.wav', loop = true }";
    Project::new(toml)
        .wav("hum.wav", &tone(200.0, 0.1))
        .file("calls.timeline", "0 set x 7\n0.1 play hum as h\n3600 end")
}

#[test]
fn attach_makes_calls_sends_rebuilds_and_writes_the_trace() {
    let project = project();
    let (engine, mut renderer) = Engine::new(&Config::default()).unwrap();
    let mut options = ListenOptions::default();
    options.folder = Some(project.path("games"));
    engine.load_bytes(project.build().bytes().to_vec()).unwrap();
    let address = engine.listen(&options).unwrap();
    let wrong = command(&project, &format!("attach . --game {address} --token mistaken")).output().unwrap();
    assert!(wrong.status.code() == Some(1) && String::from_utf8_lossy(&wrong.stderr).contains("has another token"));

    let mut tool =
        command(&project, "attach . --timeline calls.timeline --trace t.jsonl").stderr(Stdio::piped()).spawn().unwrap();
    let (began, trace) = (Instant::now(), project.path("t.jsonl"));
    let mut hears = |hz: f64| {
        let mut samples = [0.0; 4096];
        while began.elapsed() < Duration::from_secs(60) {
            renderer.render(&mut samples);
            let left: Vec<_> = samples.iter().copied().step_by(2).collect();
            if level_at(&left, hz) > -12.0 && std::fs::read_to_string(&trace).is_ok_and(|it| it.contains("sound_start"))
            {
                return true;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        false
    };
    let first = hears(200.0);
    let _project = project.wav("hum.wav", &tone(1000.0, 0.1));
    let second = hears(1000.0);
    tool.kill().unwrap();
    let said = String::from_utf8(tool.wait_with_output().unwrap().stderr).unwrap();
    assert!(first && second && said.contains(&format!("on {address}")) && engine.get("x") == Some(7), "{said}");
    let trace = std::fs::read_to_string(trace).unwrap();
    assert!(trace.contains(r#""event":"sound_start","sound":"hum","handle":"h","sample":"hum.wav""#), "{trace}");
}

#[test]
fn attach_says_why_it_cannot() {
    let project = project().file("wrong.timeline", "0 play hun");
    fail(
        &project,
        "attach . --seconds 0.1 --trace t.jsonl",
        1,
        &["no game on this machine is listening", "dsg_listen"],
    );
    fail(&project, "attach . --timeline wrong.timeline", 1, &["wrong.timeline:1", "did you mean `hum`"]);
    fail(&project, "attach . --trace hum.wav", 2, &["hum.wav"]);
}
