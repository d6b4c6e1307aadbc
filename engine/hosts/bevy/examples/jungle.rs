//! Plays the jungle demo with no window. Each bar brings an enemy, who circles the listener and strikes on the beat.
//!
//! ```sh
//! dalsegno build ../../../soundbanks/jungle -o assets/jungle.dsb
//! cargo run --release --example jungle -- 16    # bars
//! ```

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_app::{ScheduleRunnerPlugin, TaskPoolPlugin};
use bevy_asset::prelude::*;
use bevy_dalsegno::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;

#[derive(Component)]
struct Enemy;

#[derive(Resource)]
struct BarsLeft(u32);

fn main() -> AppExit {
    let bars = std::env::args().nth(1).and_then(|bars| bars.parse().ok()).unwrap_or(16);
    App::new()
        // A game with a window has `DefaultPlugins` in place of these.
        .add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TransformPlugin))
        .add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_millis(16)))
        .add_plugins(DalsegnoPlugin::default())
        .insert_resource(BarsLeft(bars))
        .add_systems(Startup, set_up)
        .add_systems(Update, (count_enemies, circle, strike, on_bars, give_up))
        .run()
}

fn set_up(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(MusicPlayer::new(assets.load("jungle.dsb"), "main"));
    commands.spawn(Listener::default());
}

fn count_enemies(enemies: Query<(), With<Enemy>>, audio: Res<Dalsegno>) {
    audio.set("numberofenemies", enemies.count() as i32);
}

fn circle(enemies: Query<&mut Transform, With<Enemy>>) {
    for mut transform in enemies {
        transform.rotate_y(0.02);
        transform.translation = transform.forward() * 3.0;
    }
}

fn strike(mut heard: MessageReader<Heard>, enemies: Query<&Emitter, With<Enemy>>, audio: Res<Dalsegno>) -> Result {
    for beat in heard.read().filter(|heard| heard.kind == EventKind::Beat) {
        if let Some(emitter) = enemies.iter().nth(beat.beat as usize - 1) {
            audio.play_on("hit", emitter)?;
        }
    }
    Ok(())
}

fn on_bars(mut heard: MessageReader<Heard>, mut left: ResMut<BarsLeft>, mut commands: Commands) {
    for bar in heard.read().filter(|heard| heard.kind == EventKind::Bar) {
        println!("bar {} of {}", bar.bar, bar.sequence);
        commands.spawn((Enemy, Emitter::default()));
        left.0 = left.0.saturating_sub(1);
        if left.0 == 0 {
            commands.write_message(AppExit::Success);
        }
    }
}

fn give_up(mut failures: MessageReader<bevy_asset::AssetLoadFailedEvent<Bank>>, mut exit: MessageWriter<AppExit>) {
    for failure in failures.read() {
        eprintln!("{}", failure.error);
        exit.write(AppExit::error());
    }
}
