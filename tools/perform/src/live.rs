//! Sends a performance to a sound device. It is rendered a little ahead, exactly as it would be for a file.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::sleep;
use std::time::Duration;

use dalsegno::tools::Speaker;
use dalsegno::{Config, Layout};
use rtrb::{Consumer, RingBuffer};

use crate::outcome::{Failure, Report, Sink};

/// Nobody is waiting on a reaction, so the device's buffer can be generous.
const BUFFER: u32 = 1024;
const NAP: Duration = Duration::from_millis(1);

pub(super) fn play(
    rate: u32,
    speakers: Layout,
    device: Option<&str>,
    perform: impl FnOnce(Sink) -> Result<Report, Failure>,
) -> Result<Report, Failure> {
    let mut config = Config::default();
    (config.rate, config.buffer, config.device) = (rate, BUFFER, device.map(str::to_owned));
    config.speakers = speakers;
    if let Some(device) = device {
        check_exists(device)?;
    }
    // Half a second.
    let (producer, mut consumer) = RingBuffer::new(rate as usize / 2 * speakers.channels());
    let latency = Arc::new(AtomicU32::new(0));
    let told = latency.clone();
    let fill = move |out: &mut [f32], _, frames: u32| {
        told.store(frames + (out.len() / speakers.channels()) as u32, Ordering::Relaxed);
        drain(&mut consumer, out);
    };
    let speaker = Speaker::open(&config, fill, |_| {}).map_err(|error| Failure::NoDevice(error.to_string()))?;
    // Declared after the speaker so that it goes first: a callback waits for samples until it has gone.
    let mut producer = producer;
    speaker.device().map_err(Failure::NoDevice)?;
    let report = perform(&mut |mut samples| {
        loop {
            samples = producer.push_partial_slice(samples).1;
            if samples.is_empty() {
                return Ok(());
            }
            sleep(5 * NAP);
        }
    })?;
    while producer.slots() < producer.buffer().capacity() {
        sleep(NAP);
    }
    drop(producer);
    sleep(Duration::from_secs_f64(f64::from(latency.load(Ordering::Relaxed) + BUFFER) / f64::from(rate)));
    Ok(report)
}

fn check_exists(choice: &str) -> Result<(), Failure> {
    let devices = dalsegno::devices();
    if devices.iter().any(|device| device.id == choice || device.name.eq_ignore_ascii_case(choice)) {
        return Ok(());
    }
    let known: Vec<_> = devices.iter().map(|device| format!("`{}` ({})", device.id, device.name)).collect();
    let help = if known.is_empty() { "there are none".to_owned() } else { format!("there are {}", known.join(", ")) };
    Err(dalsegno_lang::Message::error("--device", format!("there is no sound device `{choice}`"))
        .with_help(help)
        .into())
}

/// Waits rather than make up silence. A device that is kept waiting has its gap either way, and one that writes to a
/// file, faster than we render, gets none.
fn drain(consumer: &mut Consumer<f32>, mut out: &mut [f32]) {
    loop {
        let is_over = consumer.is_abandoned();
        out = consumer.pop_partial_slice(out).1;
        if out.is_empty() || is_over {
            return out.fill(0.0);
        }
        sleep(NAP);
    }
}
