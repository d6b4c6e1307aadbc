//! Takes up each rebuild, and shows what was wrong with it.

use std::path::PathBuf;

use dalsegno_author::Message;
use dalsegno_author::build::Built;
use dalsegno_check::Checks;
use dalsegno_live::Rebuilder;
use dalsegno_perform::Input;
use eframe::egui::{self, RichText, Ui};

use super::names;
use super::shell::Shell;
use super::theme::{AMBER, RED, WELL};
use crate::Options;
use crate::lock::lock;

pub struct Builds {
    rebuilder: Rebuilder,
    /// The input, as messages name it.
    name: String,
    /// The last build's errors and warnings.
    messages: Vec<Message>,
    /// A build that is held back, and the file that looks half written.
    held_back: Option<(Built, PathBuf)>,
    /// Of the bank that is playing, and of its languages.
    checksums: Vec<u32>,
    /// What the last good build says to the checker.
    pub checks: Checks,
}

fn checksums(built: &Built) -> Vec<u32> {
    [&built.bank].into_iter().chain(&built.languages).map(|bank| bank.checksum()).collect()
}

impl Builds {
    /// Builds once, and begins to watch.
    pub fn start(options: &Options) -> Result<(Self, Built), Vec<Message>> {
        let (rebuilder, built) = Rebuilder::start(&options.input, &options.build)?;
        let (name, messages) = (options.input.display().to_string(), built.warnings.clone());
        Ok((
            Self {
                rebuilder,
                name,
                messages,
                held_back: None,
                checksums: checksums(&built),
                checks: built.checks.clone(),
            },
            built,
        ))
    }

    pub fn input_of(&self, built: &Built, earlier: Option<&Input>) -> Result<Input, Vec<Message>> {
        Input::built(&self.name, &built.bank, &built.languages, earlier).map_err(|message| vec![message])
    }

    /// Has the latest build play, if there is a new one and it is sound.
    pub fn take(&mut self, shell: &mut Shell) {
        let Some(rebuilt) = self.rebuilder.results.try_iter().last() else { return };
        self.held_back = None;
        match (rebuilt.outcome, rebuilt.half_written) {
            (Ok(built), Some(file)) => self.held_back = Some((built, file)),
            (Ok(built), None) => {
                shell.edits.follow_build(&built.bank, rebuilt.began);
                self.adopt(built, format!("Rebuilt in {} ms", rebuilt.took.as_millis()), shell);
            }
            (Err(messages), _) => {
                self.messages = messages;
                shell.notice = ("The build failed; the last good bank plays on".to_owned(), true);
            }
        }
    }

    fn adopt(&mut self, built: Built, notice: String, shell: &mut Shell) {
        self.checks.clone_from(&built.checks);
        // A file beside the sources, or one that was saved unchanged, is no reason to disturb the music.
        let is_same = self.checksums == checksums(&built);
        if is_same && built.warnings == self.messages {
            return;
        }
        let earlier = lock(&shell.deck).input.clone();
        let outcome =
            self.input_of(&built, Some(&earlier)).map(|input| (!is_same).then(|| lock(&shell.link).load(input)));
        shell.report(outcome.map(|_| notice));
        (self.checksums, self.messages) = (checksums(&built), built.warnings);
    }

    pub fn show(&mut self, ui: &mut Ui, shell: &mut Shell) {
        if let Some((_, file)) = &self.held_back {
            let name = file.file_name().unwrap_or_default().display();
            let text = format!("{name} looks half written; the last good bank plays on.");
            let load = ui.horizontal(|ui| (ui.button("Load it anyway"), names::label(ui, &text, AMBER)).0).inner;
            if let Some((built, _)) = self.held_back.take_if(|_| load.clicked()) {
                self.adopt(built, "Loaded".to_owned(), shell);
            }
        }
        let text =
            |it: &Message| RichText::new(it.to_string()).monospace().color(if it.is_error() { RED } else { AMBER });
        let show = |ui: &mut Ui| {
            let area = egui::ScrollArea::vertical().id_salt("messages").max_height(110.0).auto_shrink([false, true]);
            area.show(ui, |ui| self.messages.iter().for_each(|message| _ = ui.label(text(message))));
        };
        if self.messages.iter().any(Message::is_error) {
            egui::Frame::new().fill(WELL).inner_margin(6.0).corner_radius(3.0).show(ui, show);
        } else if !self.messages.is_empty() {
            ui.collapsing(RichText::new(format!("Warnings: {}", self.messages.len())).color(AMBER), show);
        }
    }
}
