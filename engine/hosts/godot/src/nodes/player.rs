//! Music with no code.

use dalsegno::{EntryKind, Time};
use godot::init::is_editor_hint;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::bank::DalsegnoBank;
use crate::editor::names::suggest;
use crate::session::{control, status};

/// Loads a bank, and starts its music.
///
/// The bank stays loaded when the node leaves the tree, and unless `stop_on_exit` is set the music plays on into the next
/// scene.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
struct DalsegnoPlayer {
    /// A project's `dalsegno.toml`, or a `.dsb` file. It is loaded when the node enters the tree, unless it is already.
    #[export]
    bank: Option<Gd<DalsegnoBank>>,
    /// The player or the sequence to start when the node is ready. Leave it empty to only load the bank.
    #[export]
    #[init(val = "main".into())]
    player: GString,
    /// Fades that player out when the node leaves the tree.
    #[export]
    stop_on_exit: bool,
    /// How long that takes.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 1.0)]
    exit_fade: f64,
    base: Base<Node>,
}

#[godot_api]
impl INode for DalsegnoPlayer {
    fn enter_tree(&mut self) {
        if let Some(bank) = self.bank.as_ref().filter(|_| !is_editor_hint()) {
            status(bank.bind().load_once());
        }
        self.base_mut().request_ready();
    }

    fn ready(&mut self) {
        if !is_editor_hint() && !self.player.is_empty() {
            control(|controls| Ok(controls.start(&self.player.to_string())?));
        }
    }

    fn exit_tree(&mut self) {
        if !is_editor_hint() && !self.player.is_empty() && self.stop_on_exit {
            control(|controls| Ok(controls.fade_out(&self.player.to_string(), Time::Seconds(self.exit_fade))?));
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        suggest(property, "player", &[EntryKind::Player, EntryKind::Sequence]);
    }
}
