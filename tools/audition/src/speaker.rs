//! Plays the deck a little ahead on a thread of its own, so that the device's callback never waits for the window.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use dalsegno::tools::Speaker;
use dalsegno_format::QUANTUM;

use crate::deck::Deck;
use crate::lock::lock;

/// Seconds between a slider and the device.
const AHEAD: f64 = 0.05;

/// With no device, the speaker still takes samples at the pace of the clock.
pub fn connect(deck: &Arc<Mutex<Deck>>, device: Option<&str>) -> Result<Speaker, String> {
    let mut config = lock(deck).take.config.clone();
    (config.device, config.speakers) = (device.map(str::to_owned), dalsegno::Layout::Stereo);
    let (mut producer, mut consumer) =
        rtrb::RingBuffer::new(2 * ((f64::from(config.rate) * AHEAD) as usize + config.buffer as usize));
    let fill = move |out: &mut [f32], _, _| consumer.pop_partial_slice(out).1.fill(0.0);
    let speaker = Speaker::open(&config, fill, |_| {}).map_err(|error| error.to_string())?;
    let deck = deck.clone();
    let feed = move || {
        while !producer.is_abandoned() {
            if producer.slots() < 2 * QUANTUM {
                std::thread::sleep(Duration::from_millis(2));
            } else {
                let block = lock(&deck).play();
                _ = producer.push_partial_slice(&block);
            }
        }
    };
    std::thread::Builder::new().name("dalsegno-deck".into()).spawn(feed).map_err(|error| error.to_string())?;
    Ok(speaker)
}
