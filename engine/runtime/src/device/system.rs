//! The system's sound devices, through cpal.

use std::sync::atomic::Ordering::Relaxed;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, SampleFormat, SizedSample, StreamConfig};

use super::adapter::{Adapter, IS_ALSA, Plug};
use super::backend::{Backend, Device};

pub(super) struct System {
    host: cpal::Host,
    /// The chosen device as it was last found.
    chosen: Option<(Device, cpal::Device)>,
}

pub(super) fn list() -> Vec<Device> {
    // A thread of its own leaves the caller's COM apartment and ALSA error handler as they were.
    let listing = std::thread::Builder::new().spawn(|| System::new().outputs().map(|(device, _)| device).collect());
    listing.ok().and_then(|thread| thread.join().ok()).unwrap_or_default()
}

/// ALSA prints its complaints on standard error, and would do so at every look for a device. This sends
/// the present thread's to a fresh buffer.
fn hush_alsa() {
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler().ok();
}

/// On Windows cpal keeps an enumerator for the whole process in the COM apartment of the thread that first asks for a
/// device, and crashes once that thread has ended: <https://github.com/RustAudio/cpal/issues/1302>.
fn begin_on_a_lasting_thread() {
    static BEGUN: std::sync::Once = std::sync::Once::new();
    BEGUN.call_once(|| {
        let (done, wait) = std::sync::mpsc::channel::<()>();
        let keep = move || {
            std::panic::catch_unwind(|| cpal::default_host().default_output_device()).ok();
            drop(done);
            loop {
                std::thread::park();
            }
        };
        std::thread::Builder::new().name("dalsegno-com".into()).spawn(keep).ok();
        wait.recv().ok();
    });
}

fn describe(device: &cpal::Device, default: Option<&cpal::DeviceId>) -> Option<Device> {
    let id = device.id().ok()?;
    let name = device.description().map_or_else(|_| id.to_string(), |description| description.name().to_owned());
    Some(Device { is_default: default == Some(&id), id: id.to_string(), name })
}

impl System {
    pub(super) fn new() -> Self {
        if cfg!(windows) {
            begin_on_a_lasting_thread();
        }
        hush_alsa();
        Self { host: cpal::default_host(), chosen: None }
    }

    fn outputs(&self) -> impl Iterator<Item = (Device, cpal::Device)> {
        let default = self.host.default_output_device().and_then(|device| device.id().ok());
        let devices = self.host.output_devices().into_iter().flatten();
        devices.filter_map(move |device| Some((describe(&device, default.as_ref())?, device)))
    }
}

impl Backend for System {
    type Stream = cpal::Stream;

    fn find(&mut self, choice: Option<&str>) -> Option<Device> {
        hush_alsa();
        let Some(choice) = choice else {
            let device = self.host.default_output_device()?;
            return describe(&device, device.id().ok().as_ref());
        };
        let found = self.outputs().find(|(device, _)| device.answers_to(choice))?;
        Some(self.chosen.insert(found).0.clone())
    }

    fn open(&mut self, device: &Device, plug: Plug) -> Result<cpal::Stream, String> {
        hush_alsa();
        let chosen = self.chosen.as_ref().filter(|(chosen, _)| chosen.id == device.id).map(|(_, found)| found.clone());
        let device = chosen.or_else(|| self.host.default_output_device()).ok_or("it has gone")?;
        let native = device.default_output_config().map_err(|error| error.to_string())?;
        // Asking CoreAudio for a rate would change the device's own, for every program.
        // Only ALSA, whose devices take any number of channels and favour two, needs to be asked for more.
        let channels = match plug.speakers.channels() as u16 {
            ..=2 => 2,
            more if IS_ALSA => more,
            _ => native.channels(),
        };
        let exact = (SampleFormat::F32, channels, plug.rate);
        let exact = Some(exact).filter(|_| !cfg!(target_vendor = "apple") || native.sample_rate() == plug.rate);
        let formats = exact.into_iter().chain([(native.sample_format(), native.channels(), native.sample_rate())]);
        let mut trouble = String::new();
        for (format, channels, sample_rate) in formats {
            for buffer_size in [BufferSize::Fixed(plug.buffer), BufferSize::Default] {
                match start(&device, format, StreamConfig { channels, sample_rate, buffer_size }, plug.clone()) {
                    Ok(stream) => return Ok(stream),
                    Err(error) => trouble = error.to_string(),
                }
            }
        }
        Err(trouble)
    }
}

type Started = Result<cpal::Stream, cpal::Error>;

fn start(device: &cpal::Device, format: SampleFormat, config: StreamConfig, plug: Plug) -> Started {
    let build = match format {
        SampleFormat::F32 => build::<f32>,
        SampleFormat::F64 => build::<f64>,
        SampleFormat::I8 => build::<i8>,
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::U8 => build::<u8>,
        SampleFormat::U16 => build::<u16>,
        SampleFormat::U24 => build::<cpal::U24>,
        SampleFormat::U32 => build::<u32>,
        _ => return Err(cpal::Error::new(cpal::ErrorKind::UnsupportedConfig)),
    };
    let stream = build(device, config, plug)?;
    stream.play()?;
    Ok(stream)
}

fn build<T: SizedSample + FromSample<f32>>(device: &cpal::Device, config: StreamConfig, plug: Plug) -> Started {
    // Full scale itself would wrap round in the 24-bit types.
    let highest = if T::FORMAT.is_float() { 1.0 } else { 1.0 - f32::EPSILON };
    let health = plug.health.clone();
    let mut adapter = Adapter::new(plug, config.sample_rate, config.channels.into());
    let fill = move |out: &mut [T], info: &cpal::OutputCallbackInfo| {
        let times = info.timestamp();
        let delay = times.playback.saturating_duration_since(times.callback);
        adapter.fill(out, delay, |sample| T::from_sample(sample.min(highest)));
    };
    // Other errors come by the hundred thousand from sick and healthy streams alike, and tell nothing.
    let on_error = move |error: cpal::Error| match error.kind() {
        cpal::ErrorKind::StreamInvalidated | cpal::ErrorKind::DeviceNotAvailable => health.broken.store(true, Relaxed),
        cpal::ErrorKind::Xrun => health.ran_dry.store(true, Relaxed),
        _ => {}
    };
    device.build_output_stream(config, fill, on_error, None)
}
