//! Music with no code.

use dalsegno::{EntryKind, Time};
use godot::classes::notify::NodeNotification;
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
    /// The player or the sequence to start once the scene is ready. Leave it empty to only load the bank.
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
impl DalsegnoPlayer {
    /// It is deferred, so that the scene's own `_ready` can first load banks and write registers.
    #[func(rename = _start)]
    fn start(&self) {
        if !self.player.is_empty() && self.base().is_inside_tree() {
            control(|controls| Ok(controls.start(&self.player.to_string())?));
        }
    }
}

#[godot_api]
impl INode for DalsegnoPlayer {
    /// A script's own `_ready` would take the place of one here, but not of a notification.
    fn on_notification(&mut self, what: NodeNotification) {
        if is_editor_hint() {
            return;
        }
        match what {
            NodeNotification::ENTER_TREE => {
                self.bank.as_ref().map(|bank| status(bank.bind().load_once()));
                self.base_mut().call_deferred("_start", &[]);
            }
            NodeNotification::EXIT_TREE if self.stop_on_exit && !self.player.is_empty() => {
                control(|controls| Ok(controls.fade_out(&self.player.to_string(), Time::Seconds(self.exit_fade))?));
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        suggest(property, "player", &[EntryKind::Player, EntryKind::Sequence]);
    }
}
