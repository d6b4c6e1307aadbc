use std::f64::consts::TAU;
use std::sync::MutexGuard;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::adapter::{Adapter, Plug};
use super::*;

/// A system whose devices the test changes, and whose streams it pulls by hand.
#[derive(Default)]
struct Machine {
    /// Each with its rate; the first is the default.
    devices: Vec<(&'static str, u32)>,
    stream: Option<(Adapter, Plug)>,
    opened: usize,
    /// It is listed, but will not open.
    busy: Option<&'static str>,
    panics: bool,
    news: Vec<News>,
}

#[derive(Clone, Default)]
struct Pretend(Arc<Mutex<Machine>>);

impl Backend for Pretend {
    type Stream = ();

    fn find(&mut self, choice: Option<&str>) -> Option<Device> {
        let panics = self.machine().panics;
        assert!(!panics, "a damaged configuration");
        let (id, _) = *self.machine().devices.iter().find(|(id, _)| choice.is_none_or(|choice| choice == *id))?;
        Some(Device { id: id.into(), name: id.into(), is_default: false })
    }

    fn open(&mut self, device: &Device, plug: Plug) -> std::result::Result<(), String> {
        let mut machine = self.machine();
        let (_, rate) = *machine.devices.iter().find(|(id, _)| *id == device.id).ok_or("gone")?;
        if machine.busy == Some(&device.id) {
            return Err("it is busy".into());
        }
        machine.stream = Some((Adapter::new(plug.clone(), rate, 2), plug));
        machine.opened += 1;
        Ok(())
    }
}

impl Pretend {
    fn machine(&self) -> MutexGuard<'_, Machine> {
        self.0.lock().unwrap()
    }

    fn pull(&self, frames: usize) -> Vec<f32> {
        pull(&mut self.machine().stream.as_mut().unwrap().0, 2 * frames)
    }

    fn invalidate(&self) {
        self.machine().stream.as_ref().unwrap().1.health.broken.store(true, Relaxed);
    }
}

fn pull(adapter: &mut Adapter, samples: usize) -> Vec<f32> {
    let mut out = vec![f32::NAN; samples];
    adapter.fill(&mut out, Duration::ZERO, |sample| sample);
    out
}

/// A sine at 48 kHz on the left, and half of it on the right.
fn tone(hz: f64) -> Arc<Feed> {
    let mut frames = 0_u32..;
    Feed::new(move |out, _, _| {
        for (frame, index) in out.chunks_exact_mut(2).zip(&mut frames) {
            let sample = 0.5 * (TAU * hz * f64::from(index) / 48e3).sin() as f32;
            frame.copy_from_slice(&[sample, 0.5 * sample]);
        }
    })
}

/// The amplitude of the left channel at `hz`, and that of all else, over the last tenth of a second.
fn measure(stereo: &[f32], hz: f64, rate: u32) -> (f64, f64) {
    let left: Vec<f64> = stereo.iter().step_by(2).rev().take(rate as usize / 10).map(|&sample| sample.into()).collect();
    let angle = |index: usize| TAU * hz * index as f64 / f64::from(rate);
    let mean = |of: &dyn Fn(usize) -> f64| (0..left.len()).map(of).sum::<f64>() / left.len() as f64;
    let (sine, cosine) = (2.0 * mean(&|i| left[i] * angle(i).sin()), 2.0 * mean(&|i| left[i] * angle(i).cos()));
    let rest = mean(&|i| (left[i] - sine * angle(i).sin() - cosine * angle(i).cos()).powi(2));
    (sine.hypot(cosine), (2.0 * rest).sqrt())
}

fn adapter(hz: f64, rate: u32, channels: usize) -> Adapter {
    Adapter::new(
        Plug { feed: tone(hz), health: Arc::default(), rate: 48_000, buffer: 512, speakers: Layout::Stereo },
        rate,
        channels,
    )
}

fn speaker(system: &Pretend, choice: Option<&str>) -> Speaker {
    speaker_of(system, choice, tone(1000.0))
}

fn speaker_of(system: &Pretend, choice: Option<&str>, feed: Arc<Feed>) -> Speaker {
    let (own, told) = (system.clone(), system.clone());
    let config = Config { device: choice.map(str::to_owned), ..Config::default() };
    Speaker::open_on(move || own.clone(), &config, feed, Box::new(move |news| told.machine().news.push(news))).unwrap()
}

/// Silence that counts its frames, and does this each time.
fn counter(mut each_time: impl FnMut() + Send + 'static) -> (Arc<Feed>, Arc<AtomicU64>) {
    let frames = Arc::<AtomicU64>::default();
    let counted = frames.clone();
    let fill = move |out: &mut [f32], _, _| {
        out.fill(0.0);
        each_time();
        counted.fetch_add(out.len() as u64 / 2, Relaxed);
    };
    (Feed::new(fill), frames)
}

fn troubles(system: &Pretend) -> Vec<String> {
    let trouble = |news: &News| if let News::Trouble(text) = news { Some(text.clone()) } else { None };
    system.machine().news.iter().filter_map(trouble).collect()
}

#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let begun = Instant::now();
    while !is_done() {
        assert!(begun.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn is_on(speaker: &Speaker, id: &str) -> bool {
    speaker.device().is_ok_and(|device| device.id == id)
}

#[test]
fn another_rate_keeps_pitch_and_level_and_adds_nothing() {
    for (hz, rate) in [(1000.0, 44_100), (17_000.0, 44_100), (17_000.0, 96_000), (1000.0, 8000), (5000.0, 192_000)] {
        let mut adapter = adapter(hz, rate, 2);
        let out: Vec<_> =
            [2, 194, rate as usize / 2].into_iter().flat_map(|samples| pull(&mut adapter, samples)).collect();
        let (level, rest) = measure(&out, hz, rate);
        assert!(
            (level - 0.5).abs() < 0.001 && rest < 0.5 * 10_f64.powf(-85.0 / 20.0),
            "{hz} at {rate}: {level} {rest}"
        );
    }
    let folded = pull(&mut adapter(23_000.0, 44_100, 2), 20_000);
    assert!(folded[2000..].iter().all(|sample| sample.abs() < 0.5 * 10_f32.powf(-85.0 / 20.0)));
}

#[test]
fn mono_gets_both_sides_and_surround_the_front_pair() {
    let stereo = pull(&mut adapter(1000.0, 48_000, 2), 2 * 3000);
    let (mono, surround) =
        (pull(&mut adapter(1000.0, 48_000, 1), 3000), pull(&mut adapter(1000.0, 48_000, 6), 6 * 3000));
    for ((pair, mono), six) in stereo.chunks(2).zip(mono).zip(surround.chunks(6)) {
        assert_eq!((mono, six), (0.75 * pair[0], &[pair[0], pair[1], 0.0, 0.0, 0.0, 0.0][..]));
    }
}

#[test]
fn it_follows_a_new_default_and_a_new_rate() {
    let system = Pretend::default();
    system.machine().devices = vec![("speakers", 48_000)];
    let speaker = speaker(&system, None);
    assert!(is_on(&speaker, "speakers"));
    system.machine().devices.insert(0, ("headset", 16_000));
    wait_until(|| is_on(&speaker, "headset"));
    assert!(measure(&system.pull(4000), 1000.0, 16_000).0 > 0.499);

    system.machine().devices[0].1 = 44_100;
    let opened = system.machine().opened;
    system.invalidate();
    wait_until(|| system.machine().opened > opened);
    assert!(measure(&system.pull(9000), 1000.0, 44_100).0 > 0.499);
}

#[test]
fn the_default_stands_in_while_a_chosen_device_is_away() {
    let system = Pretend::default();
    system.machine().devices = vec![("speakers", 48_000), ("headset", 48_000)];
    let speaker = speaker(&system, Some("headset"));
    assert!(is_on(&speaker, "headset"));
    // Its callbacks never come, which is all that says that it has gone.
    system.machine().devices.pop();
    wait_until(|| is_on(&speaker, "speakers"));
    system.machine().devices.push(("headset", 48_000));
    wait_until(|| is_on(&speaker, "headset"));
    assert!(speaker.choose(Some("piano")).is_err());
    speaker.choose(None).unwrap();
    wait_until(|| is_on(&speaker, "speakers"));
}

#[test]
fn a_device_that_stays_listed_but_will_not_open_is_reported_once_and_taken_up_later() {
    let system = Pretend::default();
    system.machine().devices = vec![("speakers", 48_000), ("headset", 48_000)];
    system.machine().busy = Some("headset");
    let speaker = speaker(&system, Some("headset"));
    assert!(is_on(&speaker, "speakers"));
    system.machine().devices.insert(0, ("television", 48_000));
    wait_until(|| is_on(&speaker, "television"));
    assert_eq!(troubles(&system), ["cannot open `headset`: it is busy"]);
    speaker.choose(Some("headset")).unwrap();
    assert_eq!(troubles(&system).len(), 2);
    system.machine().busy = None;
    let back = News::Changed { name: "headset".into(), reason: "the chosen device is back".into() };
    // The stand-in is kept alive, so that only a survey can end it.
    wait_until(|| system.pull(16).len() == 32 && system.machine().news.contains(&back));
    assert!(is_on(&speaker, "headset"));
}

#[test]
fn a_panic_in_the_system_is_reported_while_time_runs_on_and_a_device_is_found_later() {
    let (system, (feed, frames)) = (Pretend::default(), counter(|| {}));
    *system.machine() = Machine { devices: vec![("speakers", 48_000)], panics: true, ..Machine::default() };
    let speaker = speaker_of(&system, None, feed);
    assert!(speaker.device().is_err() && speaker.choose(Some("speakers")).is_err());
    wait_until(|| frames.load(Relaxed) > 4800);
    assert_eq!(troubles(&system), ["the system's sound library failed: a damaged configuration"]);
    system.machine().panics = false;
    wait_until(|| is_on(&speaker, "speakers"));
}

#[test]
fn a_panic_in_the_callback_is_reported_and_costs_one_buffer() {
    let (system, panics) = (Pretend::default(), Arc::new(AtomicBool::new(false)));
    system.machine().devices = vec![("speakers", 48_000)];
    let asked = panics.clone();
    let (feed, frames) = counter(move || assert!(!asked.swap(false, Relaxed)));
    let _speaker = speaker_of(&system, None, feed);
    panics.store(true, Relaxed);
    assert_eq!(system.pull(100), [0.0; 200]);
    wait_until(|| system.pull(100).len() == 200 && !troubles(&system).is_empty());
    assert!(troubles(&system)[0].contains("rendering panicked") && frames.load(Relaxed) >= 100);
}

#[test]
fn closing_does_not_wait_for_rendering_that_can_never_catch_up() {
    let (feed, frames) = counter(|| std::thread::sleep(Duration::from_millis(20)));
    let speaker = speaker_of(&Pretend::default(), None, feed.clone());
    wait_until(|| frames.load(Relaxed) > 4800);
    // It is answered between two buffers, as closing is.
    assert!(speaker.choose(Some("piano")).is_err());
    drop(speaker);
    assert_eq!(Arc::strong_count(&feed), 1);
}

#[test]
fn an_underrun_is_counted_once_however_often_it_is_told() {
    let plug = Plug { feed: tone(1000.0), health: Arc::default(), rate: 48_000, buffer: 512, speakers: Layout::Stereo };
    let mut adapter = Adapter::new(plug.clone(), 48_000, 2);
    for told in [0, 3, 0, 1] {
        (0..told).for_each(|_| plug.health.ran_dry.store(true, Relaxed));
        pull(&mut adapter, 64);
    }
    assert_eq!(plug.feed.underruns.load(Relaxed), 2);
}

#[test]
fn surround_reaches_any_device_in_its_order_and_at_its_rate() {
    let (wav, stereo) = ([0.01, 0.02, 0.04, 0.5, 0.08, 0.16], [0.094_85, 0.161_42]);
    let own = if adapter::IS_ALSA { [0.01, 0.02, 0.08, 0.16, 0.04, 0.5] } else { wav };
    for (rate, wanted) in
        [(48_000, &own[..]), (44_100, &own), (48_000, &stereo), (96_000, &[stereo[0], stereo[1], 0.0])]
    {
        let feed = Feed::new(move |out, _, _| out.chunks_mut(6).for_each(|frame| frame.copy_from_slice(&wav)));
        let plug = Plug { feed, health: Arc::default(), rate: 48_000, buffer: 512, speakers: Layout::Surround51 };
        let out = pull(&mut Adapter::new(plug, rate, wanted.len()), 1500 * wanted.len());
        let last = &out[out.len() - wanted.len()..];
        assert!(last.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-4), "{last:?}");
    }
}
