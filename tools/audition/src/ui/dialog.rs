//! Asks for a path with the system's file dialog or, where there is none, with a field to type in.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Ui};

use super::theme::{self, AMBER};

/// A dialog that cannot open is reported as one that was cancelled. Nobody cancels this quickly.
const NEVER_OPENED: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Asking {
    /// A file with one of these extensions.
    Open(&'static [&'static str]),
    Save,
    Folder,
}

pub struct Question {
    pub title: &'static str,
    pub asking: Asking,
    /// What is offered.
    pub usual: PathBuf,
}

type Choosing = Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>>;

enum State {
    /// With when it was asked for, and whether it has been seen to stay open.
    OfSystem(Choosing, Instant, bool),
    /// With whether the field has been given the focus.
    Typed(String, bool),
}

/// `T` is what the path is wanted for.
pub struct Dialog<T> {
    pub is_the_systems: bool,
    open: Option<(T, Question, State)>,
}

impl<T> Default for Dialog<T> {
    fn default() -> Self {
        Self { is_the_systems: false, open: None }
    }
}

impl Question {
    fn put_to_system(&self) -> Choosing {
        let whole = std::path::absolute(&self.usual).unwrap_or_default();
        let dialog = rfd::AsyncFileDialog::new().set_title(self.title);
        let dialog = dialog.set_directory(whole.ancestors().find(|it| it.is_dir()).unwrap_or(&whole));
        match self.asking {
            Asking::Open(extensions) => Box::pin(
                dialog.add_filter(extensions.join(", "), extensions).add_filter("All files", &["*"]).pick_file(),
            ),
            Asking::Save => {
                Box::pin(dialog.set_file_name(whole.file_name().unwrap_or_default().to_string_lossy()).save_file())
            }
            Asking::Folder => Box::pin(dialog.set_can_create_directories(true).pick_folder()),
        }
    }

    fn typed(&self) -> State {
        State::Typed(self.usual.display().to_string(), false)
    }

    fn show_field(&self, ui: &Ui, path: &mut String, has_focus: &mut bool) -> Poll<Option<PathBuf>> {
        let (mut confirmed, mut cancelled) = (false, false);
        let modal = egui::Modal::new(egui::Id::unique("file")).show(ui.ctx(), |ui| {
            ui.heading(self.title);
            let field = theme::named(
                ui.add(egui::TextEdit::singleline(path).desired_width(520.0)),
                egui::Role::TextInput,
                "Path",
            );
            if !std::mem::replace(has_focus, true) {
                field.request_focus();
            }
            let replaces = self.asking == Asking::Save && Path::new(path).exists();
            let verb = match self.asking {
                _ if replaces => "Replace",
                Asking::Open(_) => "Open",
                Asking::Save => "Save",
                Asking::Folder => "Choose",
            };
            ui.horizontal(|ui| {
                // Enter alone never replaces a file.
                let entered = !replaces && field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                confirmed = ui.button(verb).clicked() || entered;
                cancelled = ui.button("Cancel").clicked();
                if replaces {
                    ui.colored_label(AMBER, "That file exists.");
                }
            });
        });
        match confirmed || cancelled || modal.should_close() {
            true => Poll::Ready(confirmed.then(|| path.trim().into())),
            false => Poll::Pending,
        }
    }
}

impl<T> Dialog<T> {
    /// One question at a time.
    pub fn ask(&mut self, purpose: T, question: Question) {
        if self.open.is_none() {
            let state = if self.is_the_systems {
                State::OfSystem(question.put_to_system(), Instant::now(), false)
            } else {
                question.typed()
            };
            self.open = Some((purpose, question, state));
        }
    }

    /// Call on every frame. The music and the window go on meanwhile.
    pub fn answer(&mut self, ui: &Ui) -> Option<(T, PathBuf)> {
        let (_, question, state) = self.open.as_mut()?;
        let answer = match state {
            State::Typed(path, has_focus) => question.show_field(ui, path, has_focus),
            State::OfSystem(choosing, since, has_opened) => {
                match choosing.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                    Poll::Ready(None) if !*has_opened => {
                        *state = question.typed();
                        Poll::Pending
                    }
                    answer => {
                        *has_opened = since.elapsed() >= NEVER_OPENED;
                        answer.map(|file| file.map(|file| file.path().to_owned()))
                    }
                }
            }
        };
        let Poll::Ready(path) = answer else { return None };
        self.open.take().map(|(purpose, ..)| purpose).zip(path)
    }
}
