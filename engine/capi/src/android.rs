//! Android's Java VM and Context, without which its sound devices cannot be found.

use std::ffi::c_void;

use crate::boundary::null;
use crate::status::{dsg_status, guarded};

#[cfg(all(target_os = "android", feature = "device"))]
pub(crate) mod context {
    use std::ffi::c_void;
    use std::sync::OnceLock;

    use jni::objects::JObject;
    use jni::{JavaVM, jni_sig, jni_str};

    use crate::status::{Outcome, Refusal, dsg_status};

    /// ndk-context panics if it is set twice, or read before it is set.
    static IS_SET: OnceLock<()> = OnceLock::new();

    /// # Safety
    /// `java_vm` is the process's `JavaVM *`, and `context` a reference that this thread may use.
    pub(super) unsafe fn set(java_vm: *mut c_void, context: *mut c_void) -> Outcome {
        // SAFETY: the caller vouches for it.
        let vm = unsafe { JavaVM::from_raw(java_vm.cast()) };
        // The application outlives its activities, and keeping it keeps none of them from being freed.
        let application = vm.attach_current_thread(|env| {
            // SAFETY: the caller vouches for it, and a `JObject` does not delete its reference.
            let context = unsafe { JObject::from_raw(env, context.cast()) };
            let (name, signature) = (jni_str!("getApplicationContext"), jni_sig!("()Landroid/content/Context;"));
            let application = env.call_method(&context, name, signature, &[])?.l()?;
            env.new_global_ref(application)
        });
        let application = application
            .map_err(|error| Refusal::argument(format!("`context` is not an android.content.Context: {error}")))?;
        if application.is_null() {
            return Err(Refusal::argument("`context` has no application yet; wait for onCreate"));
        }
        // SAFETY: it runs once, before anything reads it, and the global reference is never deleted.
        IS_SET
            .get_or_init(|| unsafe { ndk_context::initialize_android_context(java_vm, application.into_raw().cast()) });
        Ok(())
    }

    pub(crate) fn require() -> Outcome {
        let advice = "on Android, call dsg_set_android_context before opening or listing sound devices";
        IS_SET.get().copied().ok_or(Refusal(dsg_status::DSG_ERROR_DEVICE, advice.into()))
    }
}

#[cfg(not(all(target_os = "android", feature = "device")))]
pub(crate) mod context {
    use std::ffi::c_void;

    use crate::status::{Outcome, Refusal, dsg_status};

    pub(super) unsafe fn set(_: *mut c_void, _: *mut c_void) -> Outcome {
        Err(Refusal(dsg_status::DSG_ERROR_DEVICE, "this library was not built for Android's sound devices".into()))
    }

    pub(crate) fn require() -> Outcome {
        Ok(())
    }
}

/// On Android, call this before dsg_engine_open or dsg_list_device, which are refused until then. `java_vm` is the
/// JavaVM pointer, and `context` a jobject for any Context, such as the activity. A local reference will do, as only
/// the application's context is kept. Calling it again changes nothing. An engine from dsg_engine_create has no need
/// of it. Elsewhere, and in a library without sound devices, it returns DSG_ERROR_DEVICE.
/// [any thread]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dsg_set_android_context(java_vm: *mut c_void, context: *mut c_void) -> dsg_status {
    guarded(|| match (java_vm.is_null(), context.is_null()) {
        (true, _) => Err(null("java_vm")),
        (_, true) => Err(null("context")),
        // SAFETY: the header binds the caller to a JavaVM and a live reference.
        _ => unsafe { context::set(java_vm, context) },
    })
}
