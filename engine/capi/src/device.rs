//! Engines that play through a sound device. A library built without one keeps the functions, and refuses them.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::android;
use crate::boundary::{Foreign, Versioned, dsg_text, null};
use crate::engine::{dsg_config, read_config};
use crate::handles::{self, Object, dsg_engine, with_engine};
use crate::status::{Refusal, dsg_status, guarded};

/// A sound device that can play.
#[repr(C)]
pub struct dsg_device {
    /// Set by DSG_INIT.
    pub size: u32,
    /// 1 if the system's default is this one.
    pub is_default: u32,
    /// Stays the same from run to run, so a game may keep it among its settings.
    pub id: *const c_char,
    /// For showing to the player.
    pub name: *const c_char,
}

// SAFETY: it holds only numbers and pointers.
unsafe impl Versioned for dsg_device {}

#[cfg(feature = "device")]
mod system {
    use std::sync::Arc;

    use dalsegno::{Config, Device, Engine};

    use super::dsg_device;
    use crate::lent::{keep, kept, lend};
    use crate::status::Outcome;

    fn describe(key: &'static str, device: &Device) -> dsg_device {
        let [id, name] = lend(key, [&device.id, &device.name]);
        dsg_device { size: 0, is_default: device.is_default.into(), id, name }
    }

    pub(super) fn open(config: &Config) -> Outcome<Engine> {
        Ok(Engine::open(config)?)
    }

    pub(super) fn listed(index: u32) -> Option<dsg_device> {
        if index == 0 {
            keep("devices", Arc::new(dalsegno::devices()));
        }
        Some(describe("listed device", kept::<Vec<Device>>("devices")?.get(index as usize)?))
    }

    pub(super) fn playing(engine: &Engine) -> Option<dsg_device> {
        Some(describe("playing device", &engine.device()?))
    }

    pub(super) fn choose(engine: &Engine, device: Option<&str>) -> Outcome {
        Ok(engine.set_device(device)?)
    }
}

#[cfg(not(feature = "device"))]
mod system {
    use dalsegno::{Config, Engine};

    use super::dsg_device;
    use crate::status::{Outcome, Refusal, dsg_status};

    fn absent<T>() -> Outcome<T> {
        Err(Refusal(dsg_status::DSG_ERROR_DEVICE, "this library was built without sound devices".into()))
    }

    pub(super) fn open(_: &Config) -> Outcome<Engine> {
        absent()
    }

    pub(super) fn listed(_: u32) -> Option<dsg_device> {
        None
    }

    pub(super) fn playing(_: &Engine) -> Option<dsg_device> {
        None
    }

    pub(super) fn choose(_: &Engine, _: Option<&str>) -> Outcome {
        absent()
    }
}

/// Makes an engine that plays through a sound device. It follows the system's default and outlives the loss of a
/// device. While there is none it runs in silence, and looks for one. `config` may be NULL.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_engine_open(
    config: *const dsg_config,
    engine: Option<&mut MaybeUninit<*mut dsg_engine>>,
) -> dsg_status {
    guarded(|| {
        let out = engine.ok_or_else(|| null("engine"))?.write(std::ptr::null_mut());
        android::context::require()?;
        // SAFETY: the header binds the caller to a struct of the size that it states.
        *out = handles::add(Object::engine(system::open(&unsafe { read_config(config) }?)?), std::ptr::null());
        Ok(())
    })
}

/// Lists the devices: count `index` up from 0, which makes a fresh list, until it returns DSG_EMPTY.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_list_device(index: u32, device: *mut dsg_device) -> dsg_status {
    guarded(|| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(device, "device") }?;
        android::context::require()?;
        system::listed(index).map(|device| out.write(device)).ok_or(Refusal::EMPTY)
    })
}

/// The device that is playing, or DSG_EMPTY if there is none.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_get_device(engine: *mut dsg_engine, device: *mut dsg_device) -> dsg_status {
    with_engine(engine, |engine| {
        // SAFETY: the header binds the caller to a struct of the size that it states.
        let out = unsafe { Foreign::new(device, "device") }?;
        system::playing(engine).map(|device| out.write(device)).ok_or(Refusal::EMPTY)
    })
}

/// Moves to the device with this id or name or, with NULL, follows the system's default. While a chosen device is
/// away, the default stands in for it. If it is listed but will not open, DSG_EVENT_ERROR says why.
/// [any thread]
#[unsafe(no_mangle)]
pub extern "C" fn dsg_set_device(engine: *mut dsg_engine, device: dsg_text) -> dsg_status {
    with_engine(engine, |engine| system::choose(engine, device.optional("device")?))
}
