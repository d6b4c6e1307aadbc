//! What Godot calls as it starts, on each frame, and as it ends.
#![allow(unsafe_code)]

use godot::init::{InitStage, is_editor_hint};
use godot::prelude::*;

use crate::{api, bank, output, pause, session, settings, sound};

struct Extension;

#[gdextension]
// SAFETY: Godot's objects are only touched on its main thread, apart from the playback and a bank's own file.
unsafe impl ExtensionLibrary for Extension {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Scene => {
                settings::declare();
                bank::add_loader();
            }
            // Nothing can be added to the root while the first scene gets ready, and that may already ask for a save.
            InitStage::MainLoop if !is_editor_hint() => {
                session::engine();
                output::player();
            }
            _ => {}
        }
    }

    fn on_main_loop_frame() {
        if let Some(engine) = session::running() {
            output::connect();
            pause::follow_tree(&engine);
            api::emit_signals(&engine);
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        match stage {
            InitStage::MainLoop => {
                api::disconnect_signals();
                sound::forget_sounds();
                output::disconnect();
                session::end();
            }
            InitStage::Scene => bank::remove_loader(),
            _ => {}
        }
    }
}
