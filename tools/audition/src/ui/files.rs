//! Opening a recording, and saving the take as a timeline or as audio.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use dalsegno_author::Message;
use dalsegno_author::build::InputKind;
use dalsegno_media::audio::{Depth, WavSpec, WavWriter};
use dalsegno_media::output::{Output, cannot_write, write_atomically};
use dalsegno_perform::{Input, Options, Performance, Timeline};
use eframe::egui::{Key, Ui};

use super::dialog::{Asking, Dialog, Question};
use super::shell::{Shell, Wish};
use crate::deck::Deck;
use crate::edit::Outcome;
use crate::lock::lock;

/// Something to do with a file.
#[derive(Clone, Copy)]
pub struct Task {
    pub title: &'static str,
    pub key: Key,
    asking: Asking,
    usual_name: &'static str,
    act: fn(&mut Files, &mut Shell, PathBuf) -> Outcome,
}

impl Task {
    /// While a game is attached the take is set aside, and is not what the user has heard.
    pub fn is_offered(&self, is_attached: bool) -> bool {
        !(is_attached && matches!(self.asking, Asking::Save))
    }
}

pub const TASKS: [Task; 3] = [
    Task {
        title: "Open a recording",
        key: Key::O,
        asking: Asking::Open(&["timeline"]),
        usual_name: "demo.timeline",
        act: Files::open,
    },
    Task {
        title: "Save the timeline",
        key: Key::S,
        asking: Asking::Save,
        usual_name: "take.timeline",
        act: Files::save_timeline,
    },
    Task { title: "Save a WAV", key: Key::E, asking: Asking::Save, usual_name: "take.wav", act: Files::save_audio },
];

#[derive(Default)]
pub struct Files {
    pub dialog: Dialog<Task>,
    rendering: Option<JoinHandle<Outcome>>,
}

fn render(input: &Input, timeline: &str, path: &Path) -> Outcome {
    let options = Options { timeline: Some(Timeline::parse("the take", timeline)?), ..Options::default() };
    let (performance, mut output) = (Performance::new(input, &options)?, Output::create(path).map_err(|it| vec![it])?);
    let spec = WavSpec {
        rate: performance.rate(),
        channels: 2,
        depth: Depth::Float,
        looped: None,
        root: None,
        speakers: None,
    };
    let failed = |error| vec![cannot_write(path, &error)];
    let mut writer = WavWriter::new(std::io::BufWriter::new(output.file()), spec).map_err(failed)?;
    let rendered = performance.render(&mut |samples| writer.write(samples), None);
    rendered.map_err(|failure| vec![Message::error(path.display(), failure.to_string())])?;
    writer.finish().map_err(failed)?;
    output.finish().map(|()| format!("Saved {}", path.display())).map_err(|it| vec![it])
}

impl Files {
    pub fn ask(&mut self, task: Task, shell: &Shell) {
        self.dialog
            .ask(task, Question { title: task.title, asking: task.asking, usual: shell.folder.join(task.usual_name) });
    }

    /// Acts on a file that has been chosen, or dropped on the window.
    pub fn take_choice(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let mut dropped = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(project) = dropped.take_if(|path| InputKind::of(path).is_ok()) {
            shell.wish = Some(Wish::Open(project));
        }
        if let Some((task, path)) = self.dialog.answer(ui).or(dropped.map(|path| (TASKS[0], path))) {
            let outcome = (task.act)(self, shell, path);
            shell.report(outcome);
        }
    }

    pub fn finish(&mut self, shell: &mut Shell) {
        if let Some(Ok(outcome)) = self.rendering.take_if(|thread| thread.is_finished()).map(JoinHandle::join) {
            shell.report(outcome);
        }
    }

    fn open(&mut self, shell: &mut Shell, path: PathBuf) -> Outcome {
        let input = lock(&shell.deck).input.clone();
        shell.put_in(Deck::new(input, Some(Timeline::read(&path)?))?);
        Ok(format!("Playing {}", path.display()))
    }

    fn save_timeline(&mut self, shell: &mut Shell, path: PathBuf) -> Outcome {
        let timeline = lock(&shell.deck).timeline_for(&path);
        write_atomically(&path, timeline.as_bytes()).map_err(|message| vec![message])?;
        Ok(format!("Saved {}", path.display()))
    }

    fn save_audio(&mut self, shell: &mut Shell, path: PathBuf) -> Outcome {
        let (timeline, notice) = (lock(&shell.deck).timeline(), format!("Rendering {}", path.display()));
        let input = lock(&shell.deck).input.clone();
        self.rendering = Some(std::thread::spawn(move || render(&input, &timeline, &path)));
        Ok(notice)
    }
}
