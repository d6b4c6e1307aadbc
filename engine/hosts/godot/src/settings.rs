//! The add-on's page of the project settings.

use dalsegno::{Config, Layout, Quality};
use godot::classes::{AudioServer, Os, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;

pub const BUS: &str = "dalsegno/output/bus";
pub const KEEP_PLAYING: &str = "dalsegno/pause/keep_playing";
pub const PAUSE_SNAPSHOT: &str = "dalsegno/pause/snapshot";
pub const PIXELS_PER_METER: &str = "dalsegno/2d/pixels_per_meter";
pub const LISTEN: &str = "dalsegno/debug/listen";
pub const COMMAND: &str = "dalsegno/editor/command";
pub const EXPORT_SOURCES: &str = "dalsegno/editor/export_sources";
const HEADPHONES: &str = "dalsegno/output/headphones";
const QUALITY: &str = "dalsegno/engine/quality";
const SEED: &str = "dalsegno/engine/seed";
const DRY: &str = "dalsegno/engine/dry";
const OFFLINE: &str = "dalsegno/engine/offline";

const QUALITIES: [Option<Quality>; 5] =
    [None, Some(Quality::Sinc), Some(Quality::Cubic), Some(Quality::Linear), Some(Quality::Spu)];

fn limits(config: &mut Config) -> [(String, &mut u32); 10] {
    let Config { voices, sounds, players, emitters, registers, buses, banks, streams, queue, events, .. } = config;
    [
        ("voices", voices),
        ("sounds", sounds),
        ("players", players),
        ("emitters", emitters),
        ("registers", registers),
        ("buses", buses),
        ("banks", banks),
        ("streams", streams),
        ("queue", queue),
        ("events", events),
    ]
    .map(|(name, value)| (format!("dalsegno/limits/{name}"), value))
}

/// Gives each setting its default, so that only those that a game changes are saved.
pub fn declare() {
    let plain = |name: &str, default: Variant| add(name, &default, PropertyHint::NONE, "");
    plain(BUS, "Master".to_variant());
    plain(HEADPHONES, false.to_variant());
    plain(KEEP_PLAYING, PackedStringArray::from([GString::from("ui")]).to_variant());
    plain(PAUSE_SNAPSHOT, "".to_variant());
    add(PIXELS_PER_METER, &50.0.to_variant(), PropertyHint::RANGE, "1,1000,1,or_greater");
    plain(LISTEN, true.to_variant());
    add(COMMAND, &"".to_variant(), PropertyHint::GLOBAL_FILE, "");
    plain(EXPORT_SOURCES, false.to_variant());
    add(QUALITY, &0.to_variant(), PropertyHint::ENUM, "As the bank says,Sinc,Cubic,Linear,PlayStation");
    plain(SEED, 0.to_variant());
    plain(DRY, false.to_variant());
    plain(OFFLINE, false.to_variant());
    for (name, default) in limits(&mut Config::default()) {
        add(&name, &default.to_variant(), PropertyHint::RANGE, "1,1024,1,or_greater");
    }
}

fn add(name: &str, default: &Variant, hint: PropertyHint, hint_string: &str) {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(name) {
        settings.set_setting(name, default);
    }
    settings.set_initial_value(name, default);
    settings.set_as_basic(name, true);
    let kind = default.get_type().ord();
    let info = vdict! { "name" => name, "type" => kind, "hint" => hint.ord(), "hint_string" => hint_string };
    settings.add_property_info(&info);
}

/// A setting's value on this platform.
pub fn get<T: FromGodot + Default>(name: &str) -> T {
    ProjectSettings::singleton().get_setting_with_override(name).try_to_relaxed().unwrap_or_else(|error| {
        godot_error!("Dalsegno: the project setting {name} is wrong: {error}");
        T::default()
    })
}

/// The engine's defaults, at the audio server's rate.
pub fn plain_config() -> Config {
    let mut config = Config::default();
    config.rate = AudioServer::singleton().get_mix_rate() as u32;
    config
}

pub fn config() -> Config {
    let mut config = plain_config();
    config.speakers = if get(HEADPHONES) { Layout::Headphones } else { Layout::Stereo };
    config.quality = QUALITIES.get(get::<u32>(QUALITY) as usize).copied().flatten();
    config.seed = get::<i64>(SEED) as u64;
    config.dry = get(DRY);
    // The movie maker mixes faster than streams can be read.
    config.offline = get(OFFLINE) || Os::singleton().has_feature("movie");
    for (name, value) in limits(&mut config) {
        *value = get(&name);
    }
    config
}
