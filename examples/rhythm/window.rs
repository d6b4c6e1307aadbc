//! The game's window: `rhythm BANK.dsb`.

use dalsegno::{Config, Engine};
use dalsegno_rhythm::{Game, VIEW};
use eframe::egui::{self, Color32, Key, pos2};

const KEYS: [Key; 4] = [Key::D, Key::F, Key::J, Key::K];
const COLOURS: [Color32; 4] = [Color32::LIGHT_GREEN, Color32::LIGHT_RED, Color32::YELLOW, Color32::LIGHT_BLUE];

struct Window {
    game: Game,
    /// In milliseconds.
    latency: i32,
}

impl Window {
    fn play(&mut self, input: &egui::InputState) -> dalsegno::Result<()> {
        for event in &input.events {
            let egui::Event::Key { key, pressed: true, repeat: false, .. } = event else { continue };
            if let Some(lane) = KEYS.iter().position(|other| other == key) {
                self.game.press(lane)?;
            }
            let change = i32::from(*key == Key::ArrowUp) - i32::from(*key == Key::ArrowDown);
            self.latency = (self.latency + 10 * change).clamp(-200, 500);
        }
        self.game.engine.set_extra_latency(f64::from(self.latency) / 1000.0)?;
        self.game.update()
    }

    fn draw(&self, ui: &mut egui::Ui) {
        let (game, song) = (&self.game, self.game.engine.song("main"));
        let place = song.map_or("no song".to_owned(), |song| format!("bar {}", song.bar));
        ui.heading(format!("{} hits, streak {}, {place}, latency {} ms", game.hits, game.streak, self.latency));
        let (area, painter) = (ui.available_rect_before_wrap().shrink(30.0), ui.painter());
        let spot = |lane: usize, wait: f64| {
            let x = area.left() + area.width() * (lane as f32 + 0.5) / 4.0;
            pos2(x, area.bottom() - area.height() * (wait / VIEW) as f32)
        };
        let pulse = song.map_or(0.0, |song| 1.0 - song.beats.fract() as f32);
        painter.hline(area.x_range(), area.bottom(), (1.0 + 3.0 * pulse, Color32::WHITE));
        for (lane, key) in KEYS.iter().enumerate() {
            painter.circle_stroke(spot(lane, 0.0), 22.0, (2.0, COLOURS[lane]));
            painter.text(spot(lane, 0.0), egui::Align2::CENTER_CENTER, key.name(), Default::default(), Color32::WHITE);
        }
        for (note, wait) in game.in_view() {
            painter.circle_filled(spot(note.lane, wait), 16.0, COLOURS[note.lane]);
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = ui.input(|input| self.play(input)) {
            eprintln!("{error}");
        }
        self.draw(ui);
        ui.ctx().request_repaint();
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let engine = Engine::open(&Config::default())?;
    engine.load(std::env::args_os().nth(1).ok_or("usage: rhythm BANK.dsb")?)?;
    let window = Window { game: Game::new(engine)?, latency: 0 };
    Ok(eframe::run_native("Rhythm", Default::default(), Box::new(|_| Ok(Box::new(window))))?)
}
